//! Checks TLA+ specifications under TLC's configurations, with no JVM.
//!
//! ```
//! use certes_lang_tla::{Budget, Config, Instance, Options, Source, Specification, Verdict};
//!
//! let module = r"
//! ---- MODULE Tank ----
//! EXTENDS Naturals
//! CONSTANT Size
//! VARIABLE level
//! Fill(amount) == level < Size /\ level' = level + amount
//! Spec == level = 0 /\ [][\E amount \in 1..2 : Fill(amount)]_level
//! NoSpill == level <= Size
//! ====";
//! let specification = Specification::parse(&Source::new("Tank.tla", module), &[]);
//! let config = Config::new(&Source::new("Tank.cfg", "SPECIFICATION Spec INVARIANT NoSpill"));
//!
//! let budget = Budget::unlimited();
//! let mut instance = Instance::new(&specification, &config.with_constant("Size", 3), &budget)?;
//! let report = instance.check(&Options::default(), &budget)?;
//! let Ok(Verdict::Refuted(Some(trace))) = report.findings()[0].verdict() else { panic!("it spills") };
//! assert_eq!(trace.actions, [Some("Fill(2)".into()), Some("Fill(2)".into())]);
//! assert_eq!(trace.states[2][0].text, "4");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Specification`] is the text with its names resolved. An [`Instance`] fixes its constants, and can
//! [check](Instance::check) what the configuration asks, [follow](Instance::follow) a log, or yield a
//! [`Model`] for any other question that `certes-model-check` can answer. The feature `assurance` turns its
//! findings into claims.

mod check;
#[cfg(feature = "assurance")]
mod claims;
mod compile;
mod conformance;
mod eval;
mod fault;
mod instance;
mod model;
mod parser;
mod plan;
mod program;
mod report;
mod resolve;
mod restriction;
mod settings;
mod specification;
mod state;
mod symmetry;
mod trace;
mod value;

#[cfg(feature = "assurance")]
#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_model_check::{
    self as model_check, Budget, CancelToken, Progress, StopReason, Vacuity, Verdict,
};
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Location, Outline, Severity, Source, Span};
pub use check::Options;
pub use conformance::{Difference, Followed, Nearest, Pace};
pub use fault::Fault;
pub use instance::Instance;
pub use model::{Action, Atom, Model};
pub use report::{Failure, Finding, Kind, Report, Search};
pub use restriction::Restriction;
#[doc(no_inline)]
pub use serde_json;
pub use settings::Config;
pub use specification::Specification;
pub use state::State;
pub use trace::{Reading, Trace};
