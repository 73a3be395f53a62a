//! Complete checking of state machines: invariants, deadlock, CTL and MTL under fairness, and the
//! strongest timing bound that a machine meets.
//!
//! ```
//! use certes_model_check::mtl::{Context, Formula, Interval};
//! use certes_model_check::{Budget, Checker, Model, Outcome, Sink};
//!
//! /// A job of five units, of which one or two are done at each step.
//! struct Job;
//!
//! impl Model for Job {
//!     type State = u8;
//!     type Label = u8;
//!     type Atom = &'static str;
//!     type Error = std::convert::Infallible;
//!
//!     fn initial(&self, out: &mut Sink<u8>) -> Result<(), Self::Error> {
//!         out.push(5);
//!         Ok(())
//!     }
//!
//!     fn successors(&self, &left: &u8, out: &mut Sink<(u8, u8)>) -> Result<(), Self::Error> {
//!         out.extend((1..=left.min(2)).map(|units| (units, left - units)));
//!         Ok(())
//!     }
//!
//!     fn holds(&self, _done: &&str, &left: &u8) -> Result<bool, Self::Error> {
//!         Ok(left == 0)
//!     }
//! }
//!
//! let context = Context::only_candidate(Formula::atom("done").eventually(Interval::new(0, 3)?))?;
//! let found = Checker::new(Job).weaken(&context, &Budget::unlimited())?;
//! assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 5)?));
//! assert_eq!(found.counterexample().unwrap().witness().states(), [5, 4, 3, 2, 1, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! There are two ways in. Implement [`Model`] and use a [`Checker`], or build a typed
//! [`system::System`] and use a [`system::SystemChecker`]. Both are an [`Oracle`] for `certes-lasso`.
//!
//! With no model at all, ask [`satisfiable`], [`implies`] or [`equivalent`], or build a [`system::Specification`].

mod assuming;
mod best_case;
mod checker_api;
#[cfg(feature = "assurance")]
mod claim;
mod conformance;
mod ctl;
mod delay;
mod engine;
mod explicit;
#[cfg(feature = "external")]
pub mod external;
mod graph;
mod model;
mod nearest;
mod property;
mod run;
mod satisfy;
mod sink;
mod sweep;
pub mod system;
mod tableau;
mod verdict;

pub use assuming::Assuming;
pub use best_case::BestCase;
#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[cfg(feature = "log")]
#[doc(no_inline)]
pub use certes_lasso::log;
#[doc(no_inline)]
pub use certes_lasso::{self as lasso, Oracle, Outcome, Reason, Vacuity, Weakening};
#[doc(no_inline)]
pub use certes_mtl_core as mtl;
#[cfg(feature = "smt")]
#[doc(no_inline)]
pub use certes_smt_bridge as smt;
pub use conformance::{Conformance, Follower};
pub use ctl::{Ctl, Quantifier};
pub use delay::{Delay, Extremum};
pub use explicit::Checker;
pub use model::{DeadEnds, Fairness, Merging, Model, Step};
pub use nearest::{Certainty, Nearest, Trial};
#[doc(no_inline)]
pub use num_bigint::{BigInt, BigUint};
#[doc(no_inline)]
pub use num_rational::BigRational;
pub use property::Property;
pub use run::Run;
pub use satisfy::{Satisfiability, equivalent, implies, satisfiable};
pub use sink::Sink;
pub use sweep::{Axis, Sweep, SweepError};
pub use verdict::{CheckError, Stats, Verdict};
