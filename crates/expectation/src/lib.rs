//! Bounds on expected values of probabilistic programs, with sound rules for loops.
//!
//! ```
//! use certes_expectation::*;
//!
//! // A coin is tossed until it shows heads. That takes at most two tosses on average.
//! let tails = Var::new("tails", Type::Bool);
//! let tosses = Procedure::new("tosses", Direction::Upper).calculus(Calculus::Ert).pre(2).post(0).body([
//!     Stmt::declare(&tails),
//!     Stmt::assign(&tails, true),
//!     Stmt::while_loop(
//!         &tails,
//!         Rule::invariant(tails.expr().iverson() * 2),
//!         [Stmt::tick(1), Stmt::sample(&tails, Distribution::flip(Expr::ratio(1, 2)))],
//!     ),
//! ]);
//! let program = Program::builder().procedure(tosses).build()?;
//!
//! let budget = Budget::unlimited();
//! assert!(program.prove(&Pool::new(Solver::discover()?), &budget).holds());
//! assert_eq!(program.evaluate("tosses", &[], &budget)?, Value::from(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - An *expectation* is an [`Expr`] with values in [0, ∞]. A [`Procedure`] claims that its `pre` bounds the
//!   expected value of its `post`, in a [`Direction`] and under a [`Calculus`]. Each loop has a [`Rule`].
//! - A [`Report`] has a [`Verdict`] for the bound and for each side condition: a [`Proof`] with its
//!   [`Premise`]s, or a [`Counterexample`] to the bound or only to its proof. A rule that cannot give the bound
//!   is [`Verdict::Unsound`].
//! - [`Program::explain`] gives the expectation before each statement, and [`Program::evaluate`] the exact value
//!   of a procedure with finitely many states. Neither needs a solver.
//!
//! | feature | adds |
//! | --- | --- |
//! | `assurance` | a report as claims of `certes-assurance` |
//! | `jani` | export for probabilistic model checkers |
//! | `vcgen` | types and expressions of `certes-vcgen` as those of this crate |

#[cfg(feature = "assurance")]
mod claims;
mod dag;
mod encode;
mod error;
mod evaluate;
mod exact;
#[cfg(feature = "vcgen")]
mod import;
#[cfg(feature = "jani")]
mod jani;
mod program;
mod prove;
mod rational;
mod rules;
#[cfg(test)]
mod tests;
mod transform;
mod value;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
use certes_base::deeper;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[doc(no_inline)]
pub use certes_smt_bridge::{self as smt, BigInt, BigRational, Pool, QueryLimits, Solver};
#[cfg(feature = "vcgen")]
#[doc(no_inline)]
pub use certes_vcgen as vcgen;

#[cfg(feature = "assurance")]
pub use claims::Claims;
pub use error::Error;
#[cfg(feature = "vcgen")]
pub use import::Import;
pub use program::{
    Axiom, Calculus, Choice, Clause, Definition, Direction, Distribution, Expr, Function, Op, Procedure,
    Program, ProgramBuilder, Quantifier, Stmt, Type, Var,
};
pub use prove::{
    Blame, Counterexample, Finding, Kind, Obligation, Options, Premise, Proof, Reason, Report, Side, Verdict,
};
pub use rules::Rule;
pub use transform::Step;
pub use transform::soundness::{Approximation, Unsoundness};
pub use value::Value;
