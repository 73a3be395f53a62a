//! What requirements are judged on: a model in any language, another checker's model, or logs.

pub(crate) mod external;
pub(crate) mod logs;
mod oracle;

use std::rc::Rc;

use certes_assurance::Evidence;
use certes_base::Budget;
use certes_lasso::log::Time;
use certes_lasso::mtl::{Atom, Context, Formula};
use certes_lasso::read::{Reading, TimedReading};
use certes_lasso::{Moment, Outcome, Record, Trace};
use certes_model_check::Verdict as Found;
use certes_syntax::Diagnostic;

pub(crate) use self::oracle::{Checking, OnModel};
use crate::findings::{Basis, Findings};
use crate::requirement::Requirements;
use crate::witness::Witness;

/// A file that has been read, and gives a subject for each setting of its constants.
pub(crate) trait Origin {
    fn findings(&mut self) -> &mut Findings;
    fn with_subject(
        &mut self,
        constants: &[(&str, &str)],
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()>;
}

pub(crate) type Work<'a> = dyn FnMut(&mut dyn Subject, &mut Findings) -> Asked<()> + 'a;

pub(crate) trait Subject {
    fn weaken(&mut self, context: &Context<Atom>) -> Asked<Weakened>;
    /// The verdict, with no word on vacuity, and the run that explains it.
    fn check(&mut self, formula: &Formula<Atom>) -> Asked<(Found<()>, Option<Rc<Run>>)>;
    /// Why a formula that holds may say nothing.
    fn vacuity(&mut self, formula: &Formula<Atom>) -> Asked<Option<Doubt>>;
    /// What the latest answer rests on.
    fn basis(&self) -> (Basis, Evidence);
}

pub(crate) type Asked<T> = Result<T, Box<Failure>>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// One formula cannot be used here. Others may be.
    Formula(Diagnostic),
    /// The subject itself is wrong, and this run shows it.
    Subject(Diagnostic, Option<Witness>),
    /// There is no verdict, through no fault of the input.
    Unfinished(String),
    /// These constants give no model, for this reason.
    Skipped(String),
}

#[derive(Debug)]
pub(crate) enum Doubt {
    Vacuous(String),
    Open(String),
    /// The runs that matter were not checked.
    Unchecked(String),
}

#[derive(Debug)]
pub(crate) struct Weakened {
    pub(crate) outcome: Outcome,
    pub(crate) rounds: Vec<String>,
    /// The run that needs the weakest bound, or for a log that needs none, the log.
    pub(crate) run: Option<Rc<Run>>,
}

#[derive(Debug)]
pub(crate) enum Run {
    Counterexample { trace: Trace<Atom>, witness: Witness },
    Log { name: String, reading: Reading },
    Timed { files: Vec<String>, reading: TimedReading },
}

impl Run {
    /// Whether it is a model's run that ends where it leaves a constraint. Its trace may then loop on unknown values.
    pub(crate) fn is_cut_short(&self) -> bool {
        matches!(self, Self::Counterexample { witness, .. } if witness.loop_start.is_none())
    }

    fn record(&self) -> &dyn Record<Atom> {
        match self {
            Self::Counterexample { trace, .. } | Self::Log { reading: Reading { trace, .. }, .. } => trace,
            Self::Timed { reading, .. } => &reading.trace,
        }
    }

    fn rows(&self) -> usize {
        match self {
            Self::Counterexample { trace, .. } | Self::Log { reading: Reading { trace, .. }, .. } => {
                trace.length()
            }
            Self::Timed { reading, .. } => reading.trace.times().len(),
        }
    }

    pub(crate) fn timed(&self) -> Option<&TimedReading> {
        if let Self::Timed { reading, .. } = self { Some(reading) } else { None }
    }
}

/// A position of a log whose first row is at `origin`, in words that can follow "at".
pub(crate) fn moment_in(origin: Time, moment: Moment) -> String {
    let time = origin.plus(moment.nanoseconds());
    match moment.rank() {
        _ if moment.is_just_after() => format!("just past {time}"),
        0 => time.to_string(),
        earlier => format!("{time} (row {} of that time)", earlier + 1),
    }
}

impl From<Diagnostic> for Box<Failure> {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Subject(diagnostic, None).into()
    }
}

impl Failure {
    pub(crate) fn report(self, findings: &mut Findings) {
        let report = &mut findings.report;
        match self {
            Self::Formula(diagnostic) | Self::Subject(diagnostic, None) => report.add_diagnostic(diagnostic),
            Self::Subject(diagnostic, Some(witness)) => {
                report.add_diagnostic(diagnostic);
                report.text += &format!("This run leads to the error:\n{}", witness.text());
                report.set("witness", serde_json::json!(witness));
            }
            Self::Skipped(why) => report.add_diagnostic(Diagnostic::error(why)),
            Self::Unfinished(why) => {
                report.verdict = report.verdict.max(crate::report::Verdict::Unknown);
                report.add_diagnostic(Diagnostic::warning(why));
            }
        }
    }
}
