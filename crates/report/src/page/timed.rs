//! Turns a log with timestamps into a timing diagram, whose unit is the nanosecond.

use std::ops::Range;

use certes_base::Budget;
use certes_lasso::mtl::{Atom, Formula, Interval, Node, Polarity, Subformula, Temporal, Truth};
use certes_lasso::read::TimedReading;
use certes_lasso::{Moment, TimedMarking};

use super::diagram::{Diagram, Row, Window};
use super::runs::{Figure, label, subformula_rows};
use crate::exhibits::{Moved, moment_in};

/// So many changes are drawn on either side of the focus, unless its windows need more.
const CHANGES_AROUND: usize = 12;
/// And at most so many of one subformula, whatever they need.
const MOST_CHANGES: usize = 20_000;

impl Figure {
    pub(super) fn timed(
        reading: &TimedReading,
        name: &str,
        formula: &Formula<Atom>,
        moved: Option<&Moved>,
    ) -> Option<Self> {
        let mark = |formula| reading.trace.mark(formula, &Budget::unlimited()).ok();
        let asked = mark(formula)?;
        let achieved = moved.and_then(|moved| Some(moved.context.fill(moved.achieved?)));
        let achieved = achieved.as_ref().and_then(mark);
        let refuted = moved.map(|moved| moved.context.fill(moved.refuted));
        let refuted = refuted.as_ref().and_then(mark);

        let mut figure = Self::new(Diagram { origin: Some(reading.origin), ..Diagram::default() }, 0);
        figure.story.push(format!("From {name}."));
        let decided = moved.zip(refuted).and_then(|(moved, refuted)| {
            Some((
                formula.at(&moved.context.path())?,
                deciding_moment(moved, &refuted, achieved.as_ref())?,
                moved.achieved,
            ))
        });
        let mut focus = asked.span().start;
        if let Some((culprit, moment, interval)) =
            decided.or_else(|| asked.violation().map(|(at, moment)| (at, moment, None)))
        {
            focus = moment;
            figure.blame_in_time(&asked, culprit, moment, interval);
        } else if let Some(gap) = asked.gaps().first() {
            focus = gap.stretch.start;
            let at = moment_in(reading.origin, focus);
            figure.story.push(format!("At {at}, the log does not decide `{}`.", label(gap.subformula)));
        }

        let shown = shown(&asked, focus, &figure.diagram.windows);
        let markings = [Some(&asked), achieved.as_ref()].into_iter().flatten();
        let row = |marking: &TimedMarking<'_, Atom>, at, label, is_formula| {
            let stretches = marking.stretches(at, Moment::at(shown.start)).take(MOST_CHANGES);
            let stretches = stretches.map(|(stretch, truth)| {
                (stretch.start.nanoseconds()..stretch.end.nanoseconds(), truth.into())
            });
            Row {
                label,
                is_formula,
                stretches: stretches.take_while(|(times, _)| times.start <= shown.end).collect(),
            }
        };
        for marking in markings {
            subformula_rows(&mut figure, marking.formula(), |at, label, is_formula| {
                row(marking, at, label, is_formula)
            });
        }
        let whole = asked.span().start.nanoseconds()..asked.span().end.nanoseconds();
        if shown.start > whole.start || shown.end < whole.end {
            let [from, to] = [shown.start, shown.end].map(|time| reading.origin.plus(time));
            figure.story.push(format!("It shows the time from {from} to {to}."));
        }
        figure.diagram.focus = shown.clone();
        figure.diagram.steps = shown;
        Some(figure)
    }

    /// Marks the moment at which `culprit` is judged, and its windows.
    fn blame_in_time(
        &mut self,
        asked: &TimedMarking<'_, Atom>,
        culprit: Subformula<'_, Atom>,
        moment: Moment,
        achieved: Option<Interval>,
    ) {
        let polarity = asked.formula().polarities()[culprit.index()].unwrap_or(Polarity::Positive);
        let fails = asked.truth(culprit, moment) == Truth::from(polarity == Polarity::Negative);
        let time = moment.nanoseconds();
        self.diagram.failure = fails.then_some((time, "fails here"));
        if let Node::Timed(operator, written) = *culprit.node() {
            self.diagram.add_windows(written, achieved, |interval| {
                let (near, far) = (interval.lower(), interval.upper().unwrap_or(u64::MAX));
                match operator.is_past() {
                    true => time.saturating_sub(far)..time.saturating_sub(near),
                    false => time + near..far.saturating_add(time),
                }
            });
            if fails && operator.under(polarity) == Temporal::Eventually {
                self.diagram.deadline = written.upper().map(|upper| time + upper);
                self.diagram.failure = Some((time, "the wait starts"));
            }
        }
        let at = self.diagram.origin.map(|origin| moment_in(origin, moment)).unwrap_or_default();
        self.tell_blame(&at, culprit, fails, polarity, achieved);
    }
}

/// The times to draw: the changes near the focus and the finite windows, with a little room on either side.
fn shown(marking: &TimedMarking<'_, Atom>, focus: Moment, windows: &[Window]) -> Range<u64> {
    let end = marking.span().end.nanoseconds();
    let changes = marking.changes_around(focus, CHANGES_AROUND, CHANGES_AROUND + 1);
    let is_last_shown = changes.iter().filter(|&&change| change > focus).count() <= CHANGES_AROUND;
    let last = changes.last().filter(|_| !is_last_shown).map_or(end, |change| change.nanoseconds());
    let mut near = changes.first().unwrap_or(&focus).nanoseconds()..last;

    let finite = windows.iter().map(|window| &window.steps).filter(|times| times.end < u64::MAX);
    let time = focus.nanoseconds();
    let needed = finite.fold(time..time, |all, times| all.start.min(times.start)..all.end.max(times.end));
    // Far changes would squeeze a short window out of sight.
    let room = (needed.end - needed.start) / 2;
    if room > 0 {
        near = needed.start.saturating_sub(room)..needed.end + room;
    }
    let start = near.start.max(marking.span().start.nanoseconds());
    start..near.end.min(end).max(start + 1)
}

/// Where the moved operator makes the difference: the first moment from the violation on at which the refuted
/// bound fails and the achieved one does not.
fn deciding_moment(
    moved: &Moved,
    refuted: &TimedMarking<'_, Atom>,
    achieved: Option<&TimedMarking<'_, Atom>>,
) -> Option<Moment> {
    let (_, from) = refuted.violation()?;
    let path = moved.context.path();
    let hole = refuted.formula().at(&path)?;
    let bad = Truth::from(moved.context.polarity() == Polarity::Negative);
    let mended_within = |failing: Range<Moment>| {
        let Some(achieved) = achieved else { return Some(failing.start) };
        let stretches = achieved.stretches(achieved.formula().at(&path)?, failing.start);
        let mut within = stretches.take_while(|(stretch, _)| stretch.start < failing.end);
        within.find(|&(_, truth)| truth != bad).map(|(stretch, _)| stretch.start)
    };
    let all = refuted.stretches(hole, from).chain(refuted.stretches(hole, refuted.span().start));
    all.filter(|&(_, truth)| truth == bad).find_map(|(failing, _)| mended_within(failing))
}
