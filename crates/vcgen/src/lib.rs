//! A typed program representation and its proof obligations.
//!
//! ```
//! use certes_vcgen::{Budget, Loop, Pool, Procedure, Program, Solver, Stmt, Type, Var};
//!
//! let [m, n, i, r] = ["m", "n", "i", "r"].map(|name| Var::new(name, Type::Int));
//! let multiply = Procedure::new("multiply")
//!     .parameter(&m)
//!     .parameter(&n)
//!     .result(&r)
//!     .requires(n.ge(0))
//!     .ensures(r.equals(&m * &n))
//!     .body([
//!         Stmt::declare(&i, 0),
//!         Stmt::assign(&r, 0),
//!         Loop::new(i.lt(&n))
//!             .invariant(i.le(&n))
//!             .invariant(r.equals(&m * &i))
//!             .decreases(&n - &i)
//!             .body([Stmt::assign(&r, &r + &m), Stmt::assign(&i, &i + 1)]),
//!     ]);
//!
//! let conditions = Program::builder().procedure(multiply).build()?.conditions()?;
//! assert_eq!(conditions.obligations()[0].name(), "multiply: the invariant `i <= n` holds on entry");
//!
//! let report = conditions.prove(&Pool::new(Solver::discover()?), &Budget::unlimited());
//! assert!(report.holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Program`] is built from [`Procedure`]s, [`Definition`]s of functions and axioms. Bodies are
//!   [`Stmt`]s, or a [`Graph`] of basic blocks. Every part can carry a [`Span`] of your own source.
//! - Its [`Conditions`] need no solver. They list each [`Obligation`] with its [`Sequent`], and the
//!   [`Fact`]s known at any statement.
//! - A [`Report`] has a [`Finding`] for each obligation, with its [`Verdict`]:
//!   a [`Proof`] with what it rests on, a [`Counterexample`], or a state in which only the proof fails.
//! - [`Program::infer`] finds the invariants that loops lack.
//! - The module [`view`] reads a program back, for a pass or an exporter of your own.
//! - [`Program::run`] is the interpreter that replays failures, and [`Program::translate`] gives
//!   expressions to engines that build their own queries.
//!
//! With the feature `assurance`, a report turns into claims of `certes-assurance`.

#[cfg(feature = "assurance")]
mod claims;
mod conditions;
mod encode;
mod error;
mod execute;
mod infer;
mod interpret;
mod program;
mod prove;
mod value;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
use certes_base::deeper;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[doc(no_inline)]
pub use certes_smt_bridge::{self as smt, BigInt, BigRational, Pool, QueryLimits, Solver};

#[cfg(feature = "assurance")]
pub use claims::Claims;
pub use conditions::{Conditions, Fact, Kind, Obligation, Origin, Place, Sequent};
pub use encode::Translation;
pub use error::Error;
pub use infer::{InferOptions, Inferred, InferredLoop};
pub use interpret::{Failure, Halt};
pub use program::{
    BlockId, Clause, DataType, Definition, Expr, Function, Graph, Label, Loop, Notation, Op, Procedure,
    Program, ProgramBuilder, Stmt, Type, Var, view,
};
pub use prove::{
    Counterexample, Doubt, Finding, Gap, Options, Premise, PremiseKind, Proof, Reach, Reason, Report, Verdict,
};
pub use value::Value;
