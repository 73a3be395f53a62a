//! Sorted terms, and any SMT-LIB solver over a process pipe.
//!
//! ```
//! use certes_smt_bridge::{Session, Solver, Sort, Status, Term, Value};
//!
//! let x = Term::var("x", Sort::Int);
//! let mut session = Session::new(&Solver::discover()?);
//! session.assert(&(&x * 3).equals(-21).build()?)?;
//! assert_eq!(session.check()?, Status::Sat);
//! assert_eq!(session.value(&x)?, Value::Int((-7).into()));
//!
//! session.push();
//! session.assert(&x.gt(&Term::int(0))?)?;
//! assert_eq!(session.check()?, Status::Unsat);
//! session.pop()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! There are three layers, and each is usable alone:
//!
//! - [`Term`]s are checked, shared and folded as they are built. A [`Model`] evaluates them, a [`Draft`] writes
//!   them with operators, and [`parse`] reads them.
//! - A [`Session`] is one supervised solver process with an assertion stack.
//! - A [`Pool`] answers many independent [`Query`]s on warm processes, with one solver, a race of
//!   several, or two that must agree.
//!
//! A solver that hangs, dies or answers nonsense gives an error or an unknown, never a verdict.
//!
//! With the feature `rsmt2`, terms, sorts and functions implement the printing traits of `rsmt2` 0.16. With
//! `smtlib`, a session is a back end of `smtlib-lowlevel` 0.4.

mod datatype;
mod error;
mod hash;
mod horn;
mod model;
pub mod parse;
mod pool;
mod query;

#[cfg(feature = "rsmt2")]
mod rsmt2_traits;
mod solver;
mod sort;
mod stack;
mod term;
mod theory;
mod value;

#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[doc(no_inline)]
pub use num_bigint::BigInt;
#[doc(no_inline)]
pub use num_rational::BigRational;

pub use datatype::{Constructor, Datatype, DatatypeBuilder};
pub use error::{SolverError, SortError};
pub use horn::{Horn, HornAnswer};
pub use model::{Model, Undetermined};
pub use pool::Pool;
pub use query::{Answer, Query, Response};
#[cfg(fuzzing)]
pub use solver::read_as_every_reply;
pub use solver::{Core, Profile, QueryLimits, Reason, Session, Solver, SolverRun, Status};
pub use sort::{FloatFormat, Sort};
use stack::deeper;
pub use term::{BitOp, Draft, FloatOp, Function, Op, SeqOp, Substitution, Term, View};
pub use theory::Theory;
pub use value::{ArrayValue, BitVector, DataValue, Float, Rounding, SeqValue, Value};
