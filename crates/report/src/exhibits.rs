//! What is shown and never saved. Noting an exhibit is cheap: the work waits until it is rendered.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use certes_lasso::log::Time;
use certes_lasso::mtl::{Atom, Context, Formula, Interval, Polarity, Truth};
use certes_lasso::read::{Reading, TimedReading};
use certes_lasso::{Moment, Record, Trace};
use certes_syntax::Span;

use crate::proofs::Sequent;
use crate::witness::Witness;

/// A run of a model, or a recorded one.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a run is always kept in an `Arc`")]
pub enum Run {
    /// A model's.
    Counterexample {
        /// Its atoms.
        trace: Trace<Atom>,
        /// Its states.
        witness: Witness,
    },
    /// A log of steps.
    Log {
        /// Its file.
        name: String,
        /// What was read.
        reading: Reading,
    },
    /// A log with timestamps.
    Timed {
        /// The files that it was merged from.
        files: Vec<String>,
        /// What was read.
        reading: TimedReading,
    },
}

impl Run {
    /// What formulas are judged on.
    pub fn record(&self) -> &dyn Record<Atom> {
        match self {
            Self::Counterexample { trace, .. } | Self::Log { reading: Reading { trace, .. }, .. } => trace,
            Self::Timed { reading, .. } => reading,
        }
    }

    /// How many states or rows it has.
    pub fn rows(&self) -> usize {
        match self {
            Self::Counterexample { trace, .. } | Self::Log { reading: Reading { trace, .. }, .. } => {
                trace.length()
            }
            Self::Timed { reading, .. } => reading.trace.times().len(),
        }
    }

    /// The identifier whose own rows it is made of, if it is a part of a log.
    pub fn identifier(&self) -> Option<&str> {
        match self {
            Self::Counterexample { .. } => None,
            Self::Log { reading, .. } => reading.identifier.as_deref(),
            Self::Timed { reading, .. } => reading.identifier.as_deref(),
        }
    }

    /// Whether it is a model's run that ends where it leaves a constraint. Its trace may then loop on unknown values.
    pub(crate) fn is_cut_short(&self) -> bool {
        matches!(self, Self::Counterexample { witness, .. } if witness.loop_start.is_none())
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

/// A formula on a run.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The run.
    pub run: Arc<Run>,
    /// The formula.
    pub formula: Formula<Atom>,
    /// The bound of it that the run decides.
    pub moved: Option<Moved>,
}

/// A bound that a run decides.
#[derive(Clone, Debug)]
pub struct Moved {
    /// The bound.
    pub context: Context<Atom>,
    /// The strongest interval that the run allows.
    pub achieved: Option<Interval>,
    /// The weakest that it refutes.
    pub refuted: Interval,
}

/// Where a claim stands in its source, as an editor shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Site {
    /// What it says.
    pub statement: String,
    /// Its text.
    pub span: Span,
    /// The name of its procedure.
    pub procedure: Option<Span>,
    /// Whether the user wrote it as a claim of its own, as an invariant clause or a property is.
    pub is_clause: bool,
    /// Computed when it is wanted, since all sequents together take quadratic room.
    pub sequent: Option<Arc<dyn Fn() -> Sequent + Send + Sync>>,
}

impl Site {
    /// That of a clause outside any procedure.
    pub fn new(statement: impl Into<String>, span: Span) -> Self {
        Self { statement: statement.into(), span, procedure: None, is_clause: true, sequent: None }
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("span", &self.span).finish_non_exhaustive()
    }
}

impl Moved {
    /// The step of a run at which the operator makes the difference: the first from the violation on at which the
    /// refuted bound fails and the achieved one does not.
    pub fn deciding_step(&self, trace: &Trace<Atom>) -> Option<u64> {
        let refuted = self.context.fill(self.refuted);
        let refuted = trace.mark(&refuted).ok()?;
        let achieved = self.achieved.map(|interval| self.context.fill(interval));
        let achieved = achieved.as_ref().and_then(|formula| trace.mark(formula).ok());
        let path = self.context.path();
        let hole = refuted.formula().at(&path)?;
        let bad = Truth::from(self.context.polarity() == Polarity::Negative);
        let mended_within = |failing: Range<u64>| {
            let Some(achieved) = &achieved else { return Some(failing.start) };
            let mut within = achieved.stretches(achieved.formula().at(&path)?, failing);
            within.find(|&(_, truth)| truth != bad).map(|(steps, _)| steps.start)
        };
        let (from, length) = (refuted.violation()?.1, trace.length() as u64);
        let all = [from..from + length, 0..from.min(length)].into_iter();
        let all = all.flat_map(|steps| refuted.stretches(hole, steps));
        all.filter(|&(_, truth)| truth == bad).find_map(|(failing, _)| mended_within(failing))
    }
}
