//! Each job of the `certes` command as one call, which takes [`Options`] and a [`Budget`] and gives a [`Report`].
//! [`report`] renders that as text, JSON, CSV, a page or SARIF.
//!
//! ```
//! use certes_driver::{Budget, Driver, Options, Source};
//!
//! let model = Source::new("job.smv", "MODULE main VAR left : 0..5;
//!     ASSIGN init(left) := 5; next(left) := max(left - 1, 0);");
//! let mut options = Options::default();
//! options.requirements.formula = Some("F[0,3] left = 0".into());
//!
//! let report = Driver::new().weaken(model, &options, &Budget::unlimited());
//! assert_eq!(report.rows()[0].formula(), Some("F[0,5] left = 0"));
//! assert!(certes_driver::report::text(&report).starts_with("weakened: [0,3] fails"));
//! ```
//!
//! No call fails or prints: whatever goes wrong is a diagnostic in the report. The built-in languages are the
//! features `smv`, `tla`, `scan`, `heyvl`, `logika` and `external`, which like `recordings` are on by default. To add one of your
//! own, implement [`Language`].

mod assure;
mod certificate;
mod dossier;
mod driver;
mod findings;
mod gate;
mod job;
mod language;
mod languages;
mod logs;
mod options;
mod premises;
mod question;
mod requirement;
mod solvers;
mod subject;
mod sweep;
mod timing;
mod vary;

#[doc(no_inline)]
pub use certes_assurance as assurance;
#[doc(no_inline)]
pub use certes_base::{Budget, CancelToken, Progress, Span, StopReason};
#[doc(no_inline)]
pub use certes_lasso::{log, mtl};
#[doc(no_inline)]
pub use certes_model_check as model_check;
#[doc(no_inline)]
pub use certes_report::{self as report, Report, Verdict};
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Source};
pub use certificate::Certified;
pub use driver::{Driver, Input};
pub use findings::{Failure, Findings};
pub use job::Job;
pub use language::{Format, Language, Reading};
pub use logs::Log;
pub use options::{
    AssuranceOptions, Dialect, Engine, Explain, GateOptions, LogOptions, ModelOptions, Options, Pace,
    ProofOptions, RequirementOptions, Search, SolverOptions, WeakeningOptions,
};
pub use question::Questions;
pub use subject::{Atoms, Basis, Subject};
