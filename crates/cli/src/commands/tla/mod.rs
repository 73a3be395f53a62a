//! `check` and `weaken` on TLA+ specifications.

mod conformance;
mod session;
mod sweep;
mod timed;

use std::path::{Path, PathBuf};

use certes_base::Budget;
use certes_lang_tla::{Options, Pace};
use certes_syntax::{Diagnostic, Severity};

use self::session::Session;
use super::model::ModelOptions;
use crate::report::Report;
use crate::subject::Origin;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "TLA+")]
pub(super) struct CheckOptions {
    /// Decide whether this log, in JSON Lines or CSV, is a behaviour of the model, or a run of the controller
    #[arg(long, value_name = "LOG", conflicts_with = "mtl")]
    pub(super) trace: Option<PathBuf>,
    /// Allow steps that the log has no row for, if they change nothing that it records
    #[arg(long, requires = "trace")]
    hidden_steps: bool,
    /// Require each row of the log to be exactly one step on, with no stuttering
    #[arg(long, requires = "trace", conflicts_with = "hidden_steps")]
    lockstep: bool,
    /// Go on after a violation, until every property has its verdict
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    keep_going: bool,
    /// Store 64 bits for each state in place of the state, at a small risk that each claim states
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    fingerprints: bool,
}

impl CheckOptions {
    pub(super) fn has_options_of_its_own(&self) -> bool {
        self.hidden_steps || self.lockstep || self.keep_going || self.fingerprints
    }

    fn pace(&self) -> Pace {
        match (self.lockstep, self.hidden_steps) {
            (true, _) => Pace::Lockstep,
            (_, true) => Pace::HiddenSteps,
            _ => Pace::EveryStep,
        }
    }
}

pub(super) fn check(
    file: &Path,
    (options, own): (&ModelOptions, &CheckOptions),
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut session = Session::open(file, options)?;
    let log = own.trace.as_ref().map(|path| session.read(path)).transpose()?;
    session.sweep(options, budget, |session, instance| match &log {
        Some(log) => conformance::check(session, instance, log, own.pace(), budget),
        None => {
            let options =
                Options::default().with_keep_going(own.keep_going).with_fingerprints(own.fingerprints);
            let report = instance.check(&options, budget)?;
            session.add_report(&report);
            Ok(())
        }
    })
}

/// The specification as a subject for requirements.
pub(super) fn open(file: &Path, options: &ModelOptions) -> Result<Box<dyn Origin>, Diagnostic> {
    let session = Session::open(file, options)?;
    match session.specification.diagnostics().iter().find(|each| each.severity() != Severity::Warning) {
        Some(error) => Err(error.clone()),
        None => Ok(Box::new(session)),
    }
}
