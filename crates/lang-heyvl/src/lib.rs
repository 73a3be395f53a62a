//! Reads HeyVL, the language of the Caesar verifier, as programs of `certes-expectation`.
//!
//! ```
//! use certes_lang_heyvl::Script;
//! use certes_lang_heyvl::expectation::{Budget, Options, Pool, Solver, Verdict};
//! use certes_lang_heyvl::Source;
//!
//! let text = "proc coin() -> (heads: Bool) pre 0.6 post [heads] { heads = flip(0.5) }";
//! let script = Script::parse(&Source::new("coin.heyvl", text))?;
//!
//! // The budget can carry a token that cancels the work.
//! let (pool, budget) = (Pool::new(Solver::discover()?), Budget::unlimited());
//! let report = script.program().prove_with(&Options::new().with_only("coin"), &pool, &budget);
//! assert!(matches!(report.verdict("coin"), Some(Verdict::Refuted(_))));
//!
//! let steps = script.program().explain("coin", &budget)?;
//! assert_eq!(&text[steps[0].span.range()], "heads = flip(0.5)");
//! assert_eq!(steps[0].expectation.to_string(), "0.5");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `assurance` and `jani` turn on those of [`expectation`].

mod ast;
mod lexer;
mod lower;
mod parser;
mod script;

#[doc(no_inline)]
pub use certes_expectation as expectation;
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Outline, Source, Span};
pub use script::Script;

type Result<T> = std::result::Result<T, Diagnostic>;

fn error<T>(source: &Source, span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(message).at(source, span))
}
