//! Turns counterexamples and logs into timing diagrams.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::ops::Range;

use certes_lasso::mtl::{Atom, Formula, Interval, Node, Polarity, Subformula, Temporal, Truth};
use certes_lasso::{Marking, Trace};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::{Map, Value};

use super::diagram::{Diagram, Level, Row};
use super::{Anchored, Numbered, left_out, prose, verdict_badge};
use crate::claim::Claim;
use crate::exhibits::{Run, Scene};
use crate::results::{Results, plain};
use crate::verdict::Verdict;
use crate::witness::{Part, Witness};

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
        let length = witness.length();
        let last = length.checked_sub(1)?;
        let cycle = witness.loop_start.map(|start| start as u64..length).filter(|cycle| !cycle.is_empty());
        let failure = (ends_badly && cycle.is_none()).then_some((last, "fails here"));
        let focus = cycle.as_ref().map_or(last, |cycle| cycle.start).saturating_sub(3)..length;
        let diagram = Diagram { focus, cycle, failure, ..Diagram::default() };
        let mut figure = Self { diagram, story: Vec::new(), length, witness: witness.clone() };
        figure.choose_steps(length, MOST_STEPS);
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
            let last = witness.length().checked_sub(1).filter(|_| run.is_cut_short());
            figure.story.extend(last.map(|last| format!("Nothing is known of this run after step {last}.")));
        } else if let Run::Log { name, .. } = &**run {
            figure.story.push(format!("From {name}."));
        }
        let achieved = moved.as_ref().and_then(|moved| Some(moved.context.fill(moved.achieved?)));
        let achieved = achieved.as_ref().and_then(|formula| trace.mark(formula).ok());
        if let Some((moved, step)) =
            moved.as_ref().and_then(|moved| Some((moved, moved.deciding_step(trace)?)))
        {
            let hole = formula.at(&moved.context.path())?;
            figure.blame(trace, &asked, hole, step, moved.achieved);
        } else if let Some((culprit, step)) = asked.violation() {
            figure.blame(trace, &asked, culprit, step, None);
        } else if let Some(gap) = asked.gaps().first() {
            let step = gap.positions.start as u64;
            figure.diagram.focus = step.saturating_sub(3)..step + 1;
            figure
                .story
                .push(format!("At step {step}, the log does not decide `{}`.", label(gap.subformula)));
        }
        let end = if trace.loop_start().is_some() { length.max(figure.diagram.focus.end) } else { length };
        let most = if trace.loop_start().is_some() { MOST_STEPS } else { MOST_OF_A_LOG };
        figure.choose_steps(end, most);
        figure.add_variables();
        let steps = figure.diagram.steps.clone();
        for marking in [Some(&asked), achieved.as_ref()].into_iter().flatten() {
            subformula_rows(&mut figure, marking.formula(), |at, label, is_formula| {
                let levels = marking.stretches(at, steps.clone()).take(MOST_OF_A_LOG as usize);
                Row::new(label, is_formula, levels.map(|(steps, truth)| (steps, truth.into())))
            });
        }
        Some(figure)
    }

    /// Picks what to draw of the steps up to `end`. A run in stretches is drawn whole, however long it is.
    fn choose_steps(&mut self, end: u64, most: u64) {
        let diagram = &mut self.diagram;
        diagram.is_fitted = (1..MOST_STEPS as usize).contains(&self.witness.stretches.len());
        diagram.steps = if diagram.is_fitted { 0..end } else { around(&diagram.focus, end, most) };
    }

    /// Marks the step at which `culprit` is judged, and its windows.
    fn blame(
        &mut self,
        trace: &Trace<Atom>,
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
            let covered = |interval| trace.window(operator, interval, step);
            diagram.add_windows(written, achieved, covered);
            // An until can fail before its window ends, through its left side.
            if fails && operator.under(polarity) == Temporal::Eventually {
                diagram.deadline = Some(covered(written).end).filter(|&late| late < u64::MAX);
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
        let parts = self.witness.parts();
        let mut variables = Vec::new();
        for is_input in [false, true] {
            let values =
                parts.iter().filter_map(|part| if is_input { part.inputs } else { Some(part.state) });
            let names = IndexSet::<_>::from_iter(values.flat_map(Map::keys));
            variables.extend(names.into_iter().map(|name| (name, is_input)));
        }
        if variables.len() > MOST_ROWS {
            let all = variables.len();
            variables.sort_by_cached_key(|&(name, is_input)| {
                let levels = parts.iter().map(|part| level(part, name, is_input));
                let levels = Vec::from_iter(levels.filter(|level| *level != Level::Absent));
                levels.iter().all(|level| *level == levels[0])
            });
            self.story.push(format!("It shows {MOST_ROWS} of {all} variables, those that change first."));
        }
        let drawn = unrolled(&parts, cycle.as_ref(), steps);
        rows.extend(variables.into_iter().take(MOST_ROWS).map(|(name, is_input)| {
            let levels = drawn.iter().map(|(steps, part)| (steps.clone(), level(part, name, is_input)));
            Row::new(name.clone(), false, levels)
        }));
    }

    fn render(&self) -> Markup {
        let steps = &self.diagram.steps;
        let parts = self.witness.parts();
        let has_inputs = parts.iter().any(|part| part.inputs.is_some());
        let line = |(name, value): (&String, &Value)| html! { div { (name) " = " (plain(value)) } };
        html! { figure {
            figcaption {
                @for sentence in &self.story { (prose(sentence)) " " }
                @if let Some(cycle) = &self.diagram.cycle {
                    " After step " (cycle.end - 1) " the run goes back to step " (cycle.start) ", for ever."
                    @if self.witness.time_stops { " Time stops there." }
                }
                @if self.diagram.origin.is_none() && (steps.start > 0 || steps.end < self.length) {
                    " Steps " (steps.start) " to " (steps.end - 1) " are shown, of " (self.length) "."
                }
            }
            (self.diagram.render())
            p.quiet { "A raised line is true, a low line false, and a dashed box unknown." }
            @if !parts.is_empty() {
                details {
                    summary { "The same run as a table" }
                    div.wide { table {
                        thead { tr { th { "Step" } th { "What changes" } @if has_inputs { th { "Then" } } } }
                        tbody { @for (at, part) in parts.iter().enumerate().take(MOST_TABULATED) { tr {
                            td { (part.start) }
                            td.code {
                                @for change in part.changes(at.checked_sub(1).map(|before| parts[before])) { (line(change)) }
                                @if let Some(sequel) = part.sequel() { div.quiet { (sequel) } }
                            }
                            @if let Some(inputs) = part.inputs { td.code { @for input in inputs { (line(input)) } } }
                        } } }
                    } }
                    (left_out(MOST_TABULATED, parts.len(), "steps"))
                }
            }
        } }
    }
}

fn level(part: &Part<'_>, name: &str, is_input: bool) -> Level {
    let values = if is_input { part.inputs } else { Some(part.state) };
    match (values.and_then(|values| values.get(name)), part.counting(name).filter(|_| !is_input)) {
        (None | Some(Value::Null), _) => Level::Absent,
        (Some(Value::Bool(true)), _) => Level::High,
        (Some(Value::Bool(false)), _) => Level::Low,
        (Some(first), Some(counting)) => Level::Value(format!("{} … {}", plain(first), plain(&counting.to))),
        (Some(value), None) => Level::Value(plain(value)),
    }
}

/// The parts that lie on some steps, each with those that it covers. They go round the loop as often as it takes.
fn unrolled<'a>(
    parts: &[Part<'a>],
    cycle: Option<&Range<u64>>,
    steps: &Range<u64>,
) -> Vec<(Range<u64>, Part<'a>)> {
    let mut drawn = Vec::new();
    let mut step = steps.start;
    while step < steps.end && (drawn.len() as u64) < 2 * MOST_STEPS {
        let position = match cycle {
            Some(cycle) if step >= cycle.end => {
                cycle.start + (step - cycle.start) % (cycle.end - cycle.start)
            }
            _ => step,
        };
        let end_of = |part: &Part<'_>| part.start.saturating_add(part.length);
        let Some(part) = parts.get(parts.partition_point(|part| end_of(part) <= position)) else { break };
        let rests = cycle.is_some_and(|cycle| *cycle == (position..position + 1));
        let end =
            if rests { u64::MAX } else { step.saturating_add(end_of(part).saturating_sub(position).max(1)) };
        drawn.push((step..end.min(steps.end), *part));
        step = end;
    }
    drawn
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
