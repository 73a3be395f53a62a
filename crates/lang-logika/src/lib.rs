//! Reads Logika programs, written in Slang, as programs of `certes-vcgen`.
//!
//! ```
//! use certes_lang_logika::Script;
//! use certes_lang_logika::vcgen::{Budget, Pool, Solver, Verdict};
//! use certes_lang_logika::Source;
//!
//! let source = Source::new("half.sc", "val n = Z.random\nassert(n / 2 <= n)\n");
//! let conditions = Script::parse(&source)?.conditions()?;
//! let report = conditions.prove(&Pool::new(Solver::discover()?), &Budget::unlimited());
//!
//! let finding = report.findings().last().expect("there is an assertion");
//! assert_eq!(finding.obligation().statement(), "the assertion `n / 2 <= n` holds");
//! assert!(matches!(finding.verdict(), Verdict::Refuted(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A construct outside the supported subset gives a diagnostic of severity `Unsupported`, with its place.
//!
//! The feature `assurance` turns on that of [`vcgen`].

mod ast;
mod catalog;
mod completion;
mod contract;
mod flatten;
mod lexer;
mod lower;
mod mentions;
mod notation;
mod options;
mod parser;
mod script;
mod shape;
mod types;

#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Outline, Source, Span};
#[doc(no_inline)]
pub use certes_vcgen as vcgen;
pub use completion::Completion;
pub use script::Script;

type Result<T> = std::result::Result<T, Diagnostic>;

fn error<T>(source: &Source, span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(message).at(source, span))
}

/// `what` completes "… is not supported".
fn unsupported<T>(source: &Source, span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Diagnostic::unsupported(format!("{what} is not supported")).at(source, span))
}
