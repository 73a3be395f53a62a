//! Traces and their markings, interval weakening on a trace, and the counterexample-guided loop that
//! weakens on a whole model through any checker.
//!
//! ```
//! use certes_lasso::mtl::{Context, Formula, Interval};
//! use certes_lasso::{Outcome, Trace};
//!
//! // Six positions, of which the last five repeat for ever.
//! let trace = Trace::lasso(6, 1)?
//!     .with("call", [false, true, false, false, false, false])?
//!     .with("served", [false, false, false, false, false, true])?;
//!
//! let served = Formula::atom("served").eventually(Interval::new(0, 2)?);
//! let requirement = Formula::atom("call").implies(served).always(Interval::ALL);
//! let context = Context::only_candidate(requirement)?;
//! assert_eq!(trace.weaken(&context)?, Outcome::Weakened(Interval::new(0, 4)?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Trace::mark`] gives the truth of every subformula at every position, and [`Trace::weaken`] the
//!   strongest bound. Both take time linear in the trace and the formula, whatever the widths of the
//!   future intervals.
//! - [`TimedTrace`] does the same for a log with timestamps, in dense time, at a cost that follows its changes.
//! - [`Monitor`] judges a run in steps or in time while it goes on.
//! - [`Weakener`] finds the strongest bound over all runs of a system, by asking an [`Oracle`].
//! - [`Tradeoff`] finds the Pareto front of several bounds, on either.
//! - The feature `log` adds the `read` module, to which `csv`, `jsonl` and `nusmv` add their formats.
//!   `assurance` turns outcomes into claims.

mod blame;
#[cfg(feature = "assurance")]
mod claim;
mod clock;
mod cut_short;
mod marking;
mod oracle;
mod outcome;
mod passes;
#[cfg(feature = "log")]
pub mod read;
mod record;
mod timed;
mod timeline;
mod trace;
mod track;
mod tradeoff;
mod vacuity;
mod weaken;
mod weakener;

pub use blame::{Gap, GapKind};
#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, StopReason};
#[cfg(feature = "log")]
#[doc(no_inline)]
pub use certes_log as log;
#[doc(no_inline)]
pub use certes_mtl_core as mtl;
pub use marking::Marking;
pub use oracle::{Answer, Counterexample, Oracle};
pub use outcome::{Outcome, Reason};
pub use record::{Record, silent_trigger, weaken_runs};
pub use timed::{Census, Lapse, Monitor, Sample, Standing, Violation};
pub use timed::{Moment, Recorder, TimedGap, TimedMarking, TimedTimeline, TimedTrace};
pub use timeline::Timeline;
pub use trace::{Trace, TraceError};
pub use tradeoff::{Front, Point, Tradeoff};
pub use vacuity::Vacuity;
pub use weakener::{Round, RoundResult, WeakenError, Weakener, Weakening};
