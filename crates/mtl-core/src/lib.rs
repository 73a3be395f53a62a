//! Metric temporal logic over discrete time: intervals, formulas, text syntax, contexts, normal
//! forms, the defining semantics, and export to LTL.
//!
//! ```
//! use certes_mtl_core::{Context, Direction, Formula, parse};
//!
//! let requirement = parse("G(call -> F[0,30] served)")?;
//! let context = Context::only_candidate(requirement)?;
//! assert_eq!(context.path().to_string(), "0,1");
//! assert_eq!(context.direction(), Direction::Extend);
//!
//! let relaxed = context.fill(context.interval().extend(12)?);
//! assert_eq!(relaxed.to_string(), "G(call -> F[0,42] served)");
//!
//! // Atoms can be of any type.
//! #[derive(Clone, Debug, PartialEq)]
//! enum Signal { Call, Served }
//! let own: Formula<Signal> = relaxed.map(|atom| match atom.to_string().as_str() {
//!     "call" => Signal::Call,
//!     _ => Signal::Served,
//! });
//! assert_eq!(own.temporal_depth(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Formula`] is stored flat and every operation on it is a loop, so depth never threatens the
//! stack.

mod atom;
mod context;
mod formula;
mod interval;
mod lexer;
pub mod ltl;
mod nnf;
mod operator;
mod parser;
mod path;
mod printer;
pub mod semantics;
mod subformula;
mod template;
mod units;

pub use atom::{Atom, AtomKind, Comparison, Function, Operand};
#[doc(no_inline)]
pub use certes_base::Span;
pub use context::{Context, ContextError};
pub use formula::{Formula, MAX_EXPANSION, TooLarge};
pub use interval::{Direction, Interval, IntervalError};
pub use operator::{Node, Polarity, Temporal};
pub use parser::{MAX_DEPTH, Missing, ParseError, parse};
pub use path::{Path, PathError, Side};
pub use semantics::Truth;
pub use subformula::Subformula;
pub use template::{Bindings, Template};
pub use units::parse_duration;
