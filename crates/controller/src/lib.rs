//! Scan-cycle controllers: proofs that hold for every scan, a reference simulator, and generated code that is
//! compared with both.
//!
//! ```
//! use certes_controller::{Budget, Clause, Controller, Expr, Op, Simulator, Solver, Stmt, Type};
//!
//! // A counter of parts that stops at 200.
//! let mut builder = Controller::builder("Counter")?;
//! let part = builder.input("part", Type::Bool)?;
//! let count = builder.output("count", Type::USINT, None)?;
//! let (one, full, now) = (Expr::literal(1, &Type::USINT)?, Expr::literal(200, &Type::USINT)?, Expr::from(&count));
//! let add = Stmt::assign(&count, now.with(Op::Add, one)?)?;
//! builder.push(Stmt::when(now.with(Op::Lt, &full)?.with(Op::And, &part)?, vec![add])?)?;
//! builder.invariant(Clause::new("never overfull", now.with(Op::Le, full)?)?)?;
//! let controller = builder.build()?;
//!
//! assert!(controller.prove(&Solver::discover()?, &Budget::unlimited()).holds());
//!
//! let mut simulator = Simulator::new(&controller);
//! assert_eq!(simulator.scan(&[true.into()])?, []);
//! assert_eq!(simulator.get(&count), Some(&1.into()));
//! assert!(controller.to_rust().contains("pub fn scan(&mut self, inputs: &Inputs)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | prove invariants, contracts, divisors, indices, rules, charts and error bounds | [`Controller::prove`] |
//! | check or weaken a timing requirement, a scan being a tick | [`Controller::checker`] |
//! | run it, or follow a log with it | [`Simulator`], [`Controller::follow`] |
//! | prove external code's contract on all its inputs | [`Function::enumerate`] |
//! | generate code | [`Controller::to_rust`], [`Controller::to_structured_text`] |
//! | compare generated code with the model (feature `validate`) | `Validation` |
//!
//! With the feature `assurance`, each result becomes a claim that says what it rests on. The feature `log`
//! turns on the reader of logs in [`model_check`].

mod checker;
mod circuit;
#[cfg(feature = "assurance")]
mod claims;
mod conformance;
mod generate;
mod interpret;
mod model;
mod obligation;
mod operate;
mod premise;
mod reason;
mod run;
mod sample;
mod simulator;
#[cfg(feature = "validate")]
mod validate;
mod verify;
mod warrant;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[doc(no_inline)]
pub use certes_model_check::{self as model_check, smt, smt::Solver};
#[doc(no_inline)]
pub use num_rational::BigRational;

pub use checker::{CheckError, Checker};
#[cfg(feature = "assurance")]
pub use claims::Claims;
pub use conformance::{Conformance, Observation};
pub use model::{
    ArrayType, BuildError, Callable, Chart, Clause, Controller, ControllerBuilder, Edge, Enumeration, Expr,
    Function, FunctionBuilder, IntType, MAX_ARRAY_LENGTH, MAX_DEPTH, MAX_OPERATIONS, Op, Rule, Step, Stmt,
    Target, Timer, TimerKind, Type, Value, Var,
};
pub use obligation::{Kind, Obligation};
pub use premise::{Premise, PremiseKind};
pub use reason::Reason;
pub use run::{Run, Stretch};
pub use simulator::{Breach, SimulationError, Simulator};
#[cfg(feature = "validate")]
pub use validate::{Agreement, Comparison, Validation};
pub use verify::{Advice, Finding, Options, Proof, Report, Verdict};
pub use warrant::{Warrant, WarrantError};
