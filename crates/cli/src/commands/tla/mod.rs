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
use crate::trace_file::FileOptions;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "TLA+")]
pub(super) struct CheckOptions {
    /// Decide whether this log, in any format that `eval` reads, is a behaviour of the model, or a run of the controller
    #[arg(long, value_name = "LOG", conflicts_with = "mtl")]
    pub(super) trace: Option<PathBuf>,
    /// Allow steps that the log has no row for, if they change nothing that it records
    #[arg(long, requires = "trace")]
    hidden_steps: bool,
    /// Require each row of the log to be exactly one step on, with no stuttering
    #[arg(long, requires = "trace", conflicts_with = "hidden_steps")]
    lockstep: bool,
    /// Allow rows of the log that take no step
    #[arg(long, requires = "trace", conflicts_with = "lockstep")]
    stutter: bool,
    /// Go on after a violation, until every property has its verdict
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    keep_going: bool,
    /// Store 64 bits for each state in place of the state, at a small risk that each claim states
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    fingerprints: bool,
}

impl CheckOptions {
    pub(super) fn has_options_of_its_own(&self) -> bool {
        self.hidden_steps || self.lockstep || self.stutter || self.keep_going || self.fingerprints
    }

    fn pace(&self) -> Pace {
        match (self.hidden_steps, self.stutter) {
            _ if self.lockstep => Pace::Lockstep,
            (false, false) => Pace::EveryStep,
            (false, true) => Pace::Stutter,
            (true, false) => Pace::HiddenSteps,
            (true, true) => Pace::HiddenStepsAndStutter,
        }
    }
}

pub(super) fn check(
    file: &Path,
    options: &ModelOptions,
    own: &CheckOptions,
    log: &FileOptions,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut session = Session::open(file, options)?;
    if let Some(path) = &own.trace {
        session.findings.dossier.add_input_within(path, budget);
    }
    // A log is read once, since it may be a pipe.
    let mut table = None;
    session.sweep(options, budget, |session, instance| match &own.trace {
        Some(path) => {
            let table = table.get_or_insert_with(|| log.table(path, instance.log_options(), budget));
            conformance::check(session, instance, path, table, own.pace(), budget)
        }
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
