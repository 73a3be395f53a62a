//! Reads Lustre as Kind 2 and JKind do, and lowers a node to a transition system of `certes-model-check`.
//!
//! ```
//! use certes_lang_lustre::model_check::lasso::Weakener;
//! use certes_lang_lustre::model_check::mtl::{Context, Interval, parse};
//! use certes_lang_lustre::model_check::{Budget, Outcome};
//! use certes_lang_lustre::{Program, Source};
//!
//! let mut model = Program::parse(&Source::new("timer.lus", "
//!     node timer(start: bool) returns (left: subrange [0, 7] of int);
//!     let
//!       left = 0 -> if pre left > 0 then pre left - 1 else if start then 7 else 0;
//!     tel
//! "))?.main_model()?;
//! let text = Source::new("requirement", "G F[0,3] left = 0");
//! let formula = parse(text.text())?.try_map(|atom| model.atom(atom, &text))?;
//!
//! let found = Weakener::new(&Context::only_candidate(formula)?).run(&mut model, &Budget::unlimited())?;
//! assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 7)?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Model::check_all`] answers the properties and contracts in the file itself, and the feature `assurance` turns its
//! findings into claims. An interpreter replays every counterexample. The features `bdd` and `smt` add those engines,
//! and a node with unbounded integers or reals needs the latter.

mod ast;
#[cfg(feature = "smt")]
mod certificates;
#[cfg(feature = "assurance")]
mod claims;
mod data;
mod interpret;
mod lexer;
mod lower;
mod model;
mod outline;
mod parser;
mod program;
mod replay;
mod specification;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_model_check::{self as model_check, Budget, CancelToken, Progress, StopReason, Verdict};
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Outline, Severity, Source, Span};
pub use lower::MAX_EXPRESSIONS;
pub use model::{Condition, Error, Model};
pub use outline::outline;
pub use program::Program;
pub use replay::Instants;
pub use specification::{Finding, Kind, Specification};
