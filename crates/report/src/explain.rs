//! What a run shows about a formula: where it fails, or what it is still waiting for.

use std::sync::Arc;

use certes_base::Budget;
use certes_base::time::spelt;
use certes_lasso::mtl::{Atom, Formula, Node, Subformula};
use certes_lasso::read::TimedReading;
use certes_lasso::{GapKind, Moment, TimedGap, Trace};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::exhibits::{Run, Scene, moment_in};
use crate::witness::Witness;

/// This many gaps are listed, since a log can have one in every other row.
const MOST_LISTED: usize = 1000;

/// What a run shows about a formula.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The run, if it is a model's.
    pub witness: Option<Witness>,
    /// Where the formula fails.
    pub violation: Option<Violation>,
    /// The first of the things that a verdict of unknown hangs on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<Open>,
    /// How many of those there are.
    pub open_count: Option<usize>,
    #[serde(skip)]
    pub(crate) scene: Option<Scene>,
}

/// The part of a formula that is to blame, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Violation {
    /// The part.
    pub formula: String,
    /// The step, or on a timed log the tick if there is one.
    pub step: u64,
    /// On a timed log, the row that is in force.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    /// The time as the log writes it.
    pub time: Option<String>,
    /// The time since the log's first row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nanoseconds: Option<u64>,
    /// The log.
    pub run: Option<String>,
    /// The identifier whose rows were judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identifier: Option<String>,
    /// All that in words which can follow "at".
    #[serde(default)]
    pub place: String,
}

/// Something that a log does not decide.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Open {
    /// The first and the last row that it is about.
    pub rows: (usize, usize),
    /// On a timed log, when it starts and ends.
    pub times: Option<(String, String)>,
    /// What is lacking.
    pub kind: Gap,
    /// The part of the formula that lacks it.
    pub formula: String,
    /// Why, in words that can follow the part.
    #[serde(default)]
    pub cause: String,
    /// Where, in words that can follow "at".
    #[serde(default)]
    pub place: String,
}

/// What a log lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    /// It ends before a deadline.
    Obligation,
    /// A value is not recorded.
    Value,
}

impl Violation {
    pub(crate) fn sentence(&self) -> String {
        // A report of the first release has no words for the place.
        let place = if self.place.is_empty() { &format!("step {}", self.step) } else { &self.place };
        format!("`{}` fails at {place}", self.formula)
    }
}

impl Open {
    fn new(
        kind: GapKind,
        at: Subformula<'_, Atom>,
        rows: (usize, usize),
        place: String,
        empty: &[Atom],
    ) -> Self {
        let kind = if kind == GapKind::OpenObligation { Gap::Obligation } else { Gap::Value };
        let cause = match (kind, at.node()) {
            (Gap::Obligation, _) => "is cut short by the end of the log (see --grant-open)",
            (_, Node::Atom(atom)) if empty.contains(atom) => {
                "is not recorded (if an empty cell means \"as before\" use --sparse, and if it means \"no\" use --events)"
            }
            _ => "is not recorded",
        };
        Self { rows, times: None, kind, formula: at.to_string(), cause: cause.to_owned(), place }
    }

    pub(crate) fn sentence(&self) -> String {
        format!("at {}, `{}` {}", self.place, self.formula, self.cause)
    }
}

impl Explanation {
    /// Judges the formula on the run.
    pub fn of(run: &Arc<Run>, formula: &Formula<Atom>) -> Self {
        let scene = Scene { run: run.clone(), formula: formula.clone(), moved: None };
        let mut found = Self { scene: Some(scene), ..Self::default() };
        match &**run {
            Run::Counterexample { trace, witness } => {
                found.witness = Some(witness.clone());
                found.in_steps(trace, None, &[], formula);
            }
            Run::Log { name, reading } => {
                found.in_steps(&reading.trace, Some(name), &reading.with_empty_cells, formula);
            }
            Run::Timed { files, reading } => found.in_time(reading, files, formula),
        }
        if let Some(violation) = &mut found.violation {
            violation.identifier = run.identifier().map(str::to_owned);
        }
        found
    }

    /// A few words for a table. A model's run needs more than that.
    pub fn brief(&self) -> Option<String> {
        let in_log = self.violation.as_ref().filter(|violation| violation.run.is_some());
        in_log.map(|violation| format!("at {}", violation.place)).or(self.open.first().map(Open::sentence))
    }

    /// With what another explanation leaves open, in place of its own.
    #[must_use]
    pub fn with_open_of(self, other: &Self) -> Self {
        Self { open: other.open.clone(), open_count: other.open_count, ..self }
    }

    /// The truth of each subformula along the run.
    pub(crate) fn timeline(&self) -> Option<String> {
        let Scene { run, formula, .. } = self.scene.as_ref()?;
        Some(match &**run {
            // The loop of a run that is cut short stands for any future, and is not the model's.
            Run::Counterexample { trace, .. } if run.is_cut_short() => {
                trace.mark(formula).ok()?.timeline().without_loop().to_string()
            }
            Run::Counterexample { trace, .. } => trace.mark(formula).ok()?.timeline().to_string(),
            Run::Log { reading, .. } => reading.trace.mark(formula).ok()?.timeline().to_string(),
            Run::Timed { reading, .. } => {
                let marking = reading.trace.mark(formula, &Budget::unlimited()).ok()?;
                marking.timeline().with_labels(|since| reading.origin.plus(since).brief()).to_string()
            }
        })
    }

    fn in_steps(&mut self, trace: &Trace<Atom>, log: Option<&str>, empty: &[Atom], formula: &Formula<Atom>) {
        let Ok(marking) = trace.mark(formula) else { return };
        let of_log = log.map_or(String::new(), |name| format!(" of {name}"));
        self.violation = marking.violation().map(|(culprit, step)| Violation {
            formula: culprit.to_string(),
            step,
            row: None,
            time: None,
            nanoseconds: None,
            run: log.map(str::to_owned),
            identifier: None,
            place: format!("step {step}{of_log}"),
        });
        self.hangs_on(&marking.gaps(), |gap| {
            let (first, last) = (gap.positions.start, gap.positions.end - 1);
            let until = if first == last { String::new() } else { format!(", to step {last}") };
            Open::new(gap.kind, gap.subformula, (first, last), format!("step {first}{of_log}{until}"), empty)
        });
    }

    fn in_time(&mut self, reading: &TimedReading, files: &[String], formula: &Formula<Atom>) {
        let TimedReading { trace, origin, .. } = reading;
        let Ok(marking) = trace.mark(formula, &Budget::unlimited()) else { return };
        let log = files.join(" + ");
        let time = |moment: Moment| origin.plus(moment.nanoseconds()).to_string();
        let place = |moment: Moment| format!("{} in {log}", moment_in(*origin, moment));
        self.violation = marking.violation().map(|(culprit, moment)| Violation {
            formula: culprit.to_string(),
            step: trace.step_at(moment),
            row: Some(trace.row_at(moment)),
            time: Some(time(moment)),
            nanoseconds: Some(moment.nanoseconds()),
            run: Some(log.clone()),
            identifier: None,
            place: place(moment),
        });
        self.hangs_on(&marking.gaps(), |gap| {
            let (start, end) = (gap.stretch.start, gap.stretch.end);
            let is_instant = start.nanoseconds() == end.nanoseconds();
            let until = if is_instant { String::new() } else { format!(", to {}", time(end)) };
            let rows = (trace.row_at(start), trace.row_before(end));
            let open =
                Open::new(gap.kind, gap.subformula, rows, place(start) + &until, &reading.with_empty_cells);
            let is_before_start = open.kind == Gap::Value && end <= trace.start(formula);
            let cause = match dropout(gap, reading, files) {
                Some(dropout) => dropout,
                None if is_before_start => {
                    "has no value yet, while a deadline passes (see --grant-open)".to_owned()
                }
                None => open.cause,
            };
            Open { times: Some((time(start), time(end))), cause, ..open }
        });
    }

    fn hangs_on<G>(&mut self, gaps: &[G], describe: impl Fn(&G) -> Open) {
        self.open = gaps.iter().take(MOST_LISTED).map(describe).collect();
        self.open_count = (!gaps.is_empty()).then_some(gaps.len());
    }
}

/// The dropout in which a value is unknown, in words.
fn dropout(gap: &TimedGap<'_, Atom>, reading: &TimedReading, files: &[String]) -> Option<String> {
    let Node::Atom(atom) = gap.subformula.node() else { return None };
    let dropout = reading.dropout(atom, gap.stretch.clone())?;
    let file = &files[dropout.file];
    let after = reading.origin.plus(dropout.after);
    let pause = match dropout.next {
        Some(next) if reading.origin.has_unit() => {
            format!("has no row for {} after {after}", spelt(next - dropout.after))
        }
        Some(_) => format!("pauses after {after}"),
        None => format!("ends at {after}"),
    };
    Some(format!("is lost in a dropout: {file} {pause} (--gap says how long a row's values last)"))
}
