//! Reads models in the language of NuSMV 2.7, and lowers them to the transition systems of
//! `certes-model-check`.
//!
//! ```
//! use certes_lang_smv::model_check::mtl::{Context, Interval, parse};
//! use certes_lang_smv::model_check::{Budget, Outcome};
//! use certes_lang_smv::{Model, Source};
//!
//! let mut model = Model::parse(&Source::new("timer.smv", "
//!     MODULE main
//!     VAR left : 0..7;
//!     ASSIGN next(left) := case left = 0 : 0..7; TRUE : left - 1; esac;
//! "))?;
//! let text = Source::new("requirement", "G F[0,3] left = 0");
//! let formula = parse(text.text())?.try_map(|atom| model.atom(atom, &text))?;
//!
//! let found = model.checker().weaken(&Context::only_candidate(formula)?, &Budget::unlimited())?;
//! assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 7)?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Model::check`] answers the specifications in the file itself, and the feature `assurance` turns its findings
//! into claims. The features `bdd` and `smt` add those engines to the explicit one.

mod ast;
#[cfg(feature = "assurance")]
mod claims;
mod dialect;
mod lexer;
mod literal;
mod lower;
mod model;
mod outline;
mod parser;
mod places;
mod report;
mod specification;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_model_check::{self as model_check, Budget, CancelToken, Progress, StopReason, Verdict};
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Outline, Severity, Source, Span};
pub use dialect::parse_ltl;
pub use lower::{MAX_EXPRESSIONS, MAX_NAMES};
pub use model::Model;
pub use outline::outline;
pub use report::{Answer, Finding, Report};
pub use specification::{Kind, Specification};
