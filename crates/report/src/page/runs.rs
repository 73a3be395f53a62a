//! Turns counterexamples and logs into timing diagrams.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::ops::Range;

use certes_lasso::Marking;
use certes_lasso::mtl::{Atom, Formula, Interval, Node, Polarity, Subformula, Temporal, Truth};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::{Map, Value};

use super::diagram::{Diagram, Level, Row};
use super::{Anchored, Numbered, left_out, prose, verdict_badge};
use crate::claim::Claim;
use crate::exhibits::{Moved, Run, Scene};
use crate::results::{Results, plain};
use crate::verdict::Verdict;
use crate::witness::Witness;

const MOST_FIGURES: usize = 40;
const MOST_OPEN: usize = 3;
const MOST_STEPS: u64 = 2_000;
/// A log has no values to write out, so more of it is drawn where its windows need that.
const MOST_OF_A_LOG: u64 = 20_000;
/// Of signals, and of subformulas.
const MOST_ROWS: usize = 60;
const MOST_TABULATED: usize = 200;
const LONGEST_LABEL: usize = 300;

pub(super) struct Figure {
    pub(super) diagram: Diagram,
    /// Sentences for the caption.
    pub(super) story: Vec<String>,
    /// The stored steps, without further turns of a loop.
    length: u64,
    witness: Witness,
}

pub(super) fn figures(results: &Results<'_>, claims: &[Numbered<'_>]) -> Anchored {
    let has_run =
        |claim: &Claim| claim.scene.is_some() || claim.explanation.witness.is_some() || claim.step.is_some();
    let all = Vec::from_iter(claims.iter().filter(|(_, claim)| has_run(claim)));
    let shown = all.iter().take(MOST_FIGURES);
    let figures =
        Vec::from_iter(shown.filter_map(|&&(number, claim)| Some((number, claim, Figure::of(claim)?))));
    let markup = html! {
        @if let Some(figure) = results.report.witness.as_ref().and_then(|run| Figure::plain(run, true)) {
            h3 { "This run leads to the error" }
            (figure.render())
        }
        @for (rank, (number, claim, figure)) in figures.iter().enumerate() {
            details.run #{"run-" (number)} open[rank < MOST_OPEN] {
                summary {
                    @if claim.verdict != Verdict::Holds { (verdict_badge(claim)) " " }
                    @let shown = claim.scene.as_ref().filter(|shown| shown.moved.is_some() && claim.line.is_none());
                    span.code { @match (shown, &claim.instance) {
                        (Some(shown), Some(instance)) => { (shown.formula) " at " (instance) }
                        (Some(shown), None) => (shown.formula),
                        (None, _) => (claim.name),
                    } }
                }
                (figure.render())
            }
        }
        (left_out(MOST_FIGURES, all.len(), "runs"))
    };
    Anchored { markup, claims: figures.iter().map(|(number, ..)| *number).collect() }
}

/// At most `most` steps to draw out of `0..end`, which hold the start of `focus`.
fn around(focus: &Range<u64>, end: u64, most: u64) -> Range<u64> {
    let length = focus.end - focus.start;
    let shown = (length + length / 10).clamp(MOST_STEPS, most);
    let start = focus.start.saturating_sub(shown.saturating_sub(length) / 2).min(end.saturating_sub(shown));
    start..end.min(start + shown)
}

impl Figure {
    pub(super) fn new(diagram: Diagram, length: u64) -> Self {
        Self { diagram, story: Vec::new(), length, witness: Witness::default() }
    }

    fn of(claim: &Claim) -> Option<Self> {
        if let Some(marked) = claim.scene.as_ref().and_then(Self::marked) {
            return Some(marked);
        }
        // A temporal property or a log is not refuted by one state.
        let is_of_a_state = !matches!(&*claim.kind, "conformance" | "ctl" | "ltl");
        let run = claim.explanation.witness.as_ref().or(claim.step.as_ref())?;
        let mut figure = Self::plain(run, claim.verdict == Verdict::Refuted && is_of_a_state)?;
        if claim.step.is_some() {
            figure
                .story
                .push("This is the step that the proof cannot rule out. No run need reach it.".to_owned());
        }
        Some(figure)
    }

    /// The variables of a witness.
    fn plain(witness: &Witness, ends_badly: bool) -> Option<Self> {
        let length = witness.states.len() as u64;
        let last = length.checked_sub(1)?;
        let cycle = witness.loop_start.map(|start| start as u64..length).filter(|cycle| !cycle.is_empty());
        let failure = (ends_badly && cycle.is_none()).then_some((last, "fails here"));
        let focus = cycle.as_ref().map_or(last, |cycle| cycle.start).saturating_sub(3)..length;
        let diagram = Diagram {
            steps: around(&focus, length, MOST_STEPS),
            focus,
            cycle,
            failure,
            ..Diagram::default()
        };
        let mut figure = Self { diagram, story: Vec::new(), length, witness: witness.clone() };
        figure.add_variables();
        Some(figure)
    }

    /// A run with the truth of each subformula.
    fn marked(Scene { run, formula, moved }: &Scene) -> Option<Self> {
        let trace = match &**run {
            Run::Counterexample { trace, .. } => trace,
            Run::Log { reading, .. } => &reading.trace,
            Run::Timed { files, reading } => {
                return Self::timed(reading, &files.join(" + "), formula, moved.as_ref());
            }
        };
        let length = trace.length() as u64;
        let asked = trace.mark(formula).ok()?;
        let cycle = trace.loop_start().filter(|_| !run.is_cut_short()).map(|start| start as u64..length);
        let mut figure = Self::new(Diagram { cycle, ..Diagram::default() }, length);
        if let Run::Counterexample { witness, .. } = &**run {
            figure.witness = witness.clone();
            let last = witness.states.len().checked_sub(1).filter(|_| run.is_cut_short());
            figure.story.extend(last.map(|last| format!("Nothing is known of this run after step {last}.")));
        } else if let Run::Log { name, .. } = &**run {
            figure.story.push(format!("From {name}."));
        }
        let fill = |interval| moved.as_ref().map(|moved| moved.context.fill(interval));
        let achieved = moved.as_ref().and_then(|moved| fill(moved.achieved?));
        let achieved = achieved.as_ref().and_then(|formula| trace.mark(formula).ok());
        let refuted = moved.as_ref().and_then(|moved| fill(moved.refuted));
        let refuted = refuted.as_ref().and_then(|formula| trace.mark(formula).ok());
        let decided = moved.as_ref().zip(refuted).and_then(|(moved, refuted)| {
            Some((moved, deciding_step(moved, &refuted, achieved.as_ref(), length)?))
        });
        if let Some((moved, step)) = decided {
            let hole = formula.at(&moved.context.path())?;
            figure.blame(&asked, hole, step, moved.achieved);
        } else if let Some((culprit, step)) = asked.violation() {
            figure.blame(&asked, culprit, step, None);
        } else if let Some(gap) = asked.gaps().first() {
            let step = gap.positions.start as u64;
            figure.diagram.focus = step.saturating_sub(3)..step + 1;
            figure
                .story
                .push(format!("At step {step}, the log does not decide `{}`.", label(gap.subformula)));
        }
        let end = if trace.loop_start().is_some() { length.max(figure.diagram.focus.end) } else { length };
        let most = if trace.loop_start().is_some() { MOST_STEPS } else { MOST_OF_A_LOG };
        figure.diagram.steps = around(&figure.diagram.focus, end, most);
        figure.add_variables();
        let steps = figure.diagram.steps.clone();
        for marking in [Some(&asked), achieved.as_ref()].into_iter().flatten() {
            subformula_rows(&mut figure, marking.formula(), |at, label, is_formula| {
                Row::new(label, is_formula, steps.clone(), |step| marking.truth(at, step).into())
            });
        }
        Some(figure)
    }

    /// Marks the step at which `culprit` is judged, and its windows.
    fn blame(
        &mut self,
        asked: &Marking<'_, Atom>,
        culprit: Subformula<'_, Atom>,
        step: u64,
        achieved: Option<Interval>,
    ) {
        let polarity = asked.formula().polarities()[culprit.index()].unwrap_or(Polarity::Positive);
        let fails = asked.truth(culprit, step) == Truth::from(polarity == Polarity::Negative);
        let diagram = &mut self.diagram;
        diagram.failure = fails.then_some((step, "fails here"));
        diagram.focus = step..step + 1;
        if let Node::Timed(operator, written) = *culprit.node() {
            diagram.add_windows(operator, step, written, achieved);
            // An until can fail before its window ends, through its left side.
            if fails && operator.under(polarity) == Temporal::Eventually {
                diagram.deadline = written.upper().map(|upper| step + upper + 1);
                diagram.failure = Some((step, "the wait starts"));
            }
        }
        diagram.focus = diagram.focus.start.saturating_sub(2)..diagram.focus.end + 2;
        self.tell_blame(&format!("step {step}"), culprit, fails, polarity, achieved);
    }

    pub(super) fn tell_blame(
        &mut self,
        place: &str,
        culprit: Subformula<'_, Atom>,
        fails: bool,
        polarity: Polarity,
        achieved: Option<Interval>,
    ) {
        let state = match (fails, polarity) {
            (true, Polarity::Positive) => "is required and does not hold",
            (true, Polarity::Negative) => "holds and must not",
            (false, _) => "has the least room to spare",
        };
        self.story.push(format!("At {place}, `{}` {state}.", label(culprit)));
        self.story
            .extend(achieved.map(|interval| format!("This run allows nothing stronger than {interval}.")));
    }

    fn add_variables(&mut self) {
        let Diagram { steps, cycle, rows, .. } = &mut self.diagram;
        let position = |step: u64| match &*cycle {
            Some(cycle) if step >= cycle.end => {
                cycle.start + (step - cycle.start) % (cycle.end - cycle.start)
            }
            _ => step,
        };
        let mut variables = Vec::new();
        for part in [&self.witness.states, &self.witness.inputs] {
            let names = IndexSet::<_>::from_iter(part.iter().flat_map(Map::keys));
            variables.extend(names.into_iter().map(|name| (part, name)));
        }
        if variables.len() > MOST_ROWS {
            let all = variables.len();
            variables.sort_by_cached_key(|&(part, name)| {
                part.iter().all(|state| state.get(name) == part[0].get(name))
            });
            self.story.push(format!("It shows {MOST_ROWS} of {all} variables, those that change first."));
        }
        rows.extend(variables.into_iter().take(MOST_ROWS).map(|(part, name)| {
            Row::new(name.clone(), false, steps.clone(), |step| {
                match part.get(position(step) as usize).and_then(|state| state.get(name)) {
                    Some(Value::Bool(true)) => Level::High,
                    Some(Value::Bool(false)) => Level::Low,
                    None | Some(Value::Null) => Level::Absent,
                    Some(other) => Level::Value(plain(other)),
                }
            })
        }));
    }

    fn render(&self) -> Markup {
        let steps = &self.diagram.steps;
        let Witness { states, inputs, .. } = &self.witness;
        let changes = |at: usize| {
            let changed =
                states[at].iter().filter(|&(name, value)| at == 0 || states[at - 1].get(name) != Some(value));
            Map::from_iter(changed.map(|(name, value)| (name.clone(), value.clone())))
        };
        let lines = |values: &Map<String, Value>| html! { @for (name, value) in values { div { (name) " = " (plain(value)) } } };
        html! { figure {
            figcaption {
                @for sentence in &self.story { (prose(sentence)) " " }
                @if let Some(cycle) = &self.diagram.cycle {
                    " After step " (cycle.end - 1) " the run goes back to step " (cycle.start) ", for ever."
                }
                @if self.diagram.origin.is_none() && (steps.start > 0 || steps.end < self.length) {
                    " Steps " (steps.start) " to " (steps.end - 1) " are shown, of " (self.length) "."
                }
            }
            (self.diagram.render())
            p.quiet { "A raised line is true, a low line false, and a dashed box unknown." }
            @if !states.is_empty() {
                details {
                    summary { "The same run as a table" }
                    div.wide { table {
                        thead { tr { th { "Step" } th { "What changes" } @if !inputs.is_empty() { th { "Then" } } } }
                        tbody { @for at in 0..states.len().min(MOST_TABULATED) { tr {
                            td { (at) }
                            td.code { (lines(&changes(at))) }
                            @if let Some(inputs) = inputs.get(at) { td.code { (lines(inputs)) } }
                        } } }
                    } }
                    (left_out(MOST_TABULATED, states.len(), "steps"))
                }
            }
        } }
    }
}

/// Adds a row for each subformula that has none yet, atoms first. `row` is given its label, and whether it is more
/// than an atom.
pub(super) fn subformula_rows<'f>(
    figure: &mut Figure,
    formula: &'f Formula<Atom>,
    row: impl Fn(Subformula<'f, Atom>, String, bool) -> Row,
) {
    let rows = &mut figure.diagram.rows;
    let mut seen = HashSet::<_>::from_iter(rows.iter().map(|row| row.label.clone()));
    let is_atom = |at: &Subformula<'_, Atom>| matches!(at.node(), Node::Atom(_));
    let (atoms, others): (Vec<_>, Vec<_>) = formula.subformulas().partition(is_atom);
    for at in atoms.into_iter().chain(others).take(MOST_ROWS).chain([formula.root()]) {
        let label = label(at);
        if seen.insert(label.clone()) {
            rows.push(row(at, label, !is_atom(&at)));
        }
    }
    let note = format!("It shows the whole formula and at most {MOST_ROWS} of its parts.");
    if formula.size() > MOST_ROWS + 1 && !figure.story.contains(&note) {
        figure.story.push(note);
    }
}

/// The step at which the moved operator makes the difference: the first from the violation on at which
/// the refuted bound fails and the achieved one does not.
fn deciding_step(
    moved: &Moved,
    refuted: &Marking<'_, Atom>,
    achieved: Option<&Marking<'_, Atom>>,
    length: u64,
) -> Option<u64> {
    let ((_, from), path) = (refuted.violation()?, moved.context.path());
    let (hole, bad) =
        (refuted.formula().at(&path)?, Truth::from(moved.context.polarity() == Polarity::Negative));
    let mended = achieved.and_then(|marking| Some((marking, marking.formula().at(&path)?)));
    let decides = |&step: &u64| {
        refuted.truth(hole, step) == bad
            && mended.is_none_or(|(marking, hole)| marking.truth(hole, step) != bad)
    };
    (from..from + length).chain(0..from.min(length)).find(decides)
}

/// Stops printing once the label is full, since a subformula can be huge.
pub(super) fn label(at: Subformula<'_, Atom>) -> String {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > LONGEST_LABEL { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut label = Bounded(String::new());
    if write!(label, "{at}").is_err() { label.0 + "…" } else { label.0 }
}
