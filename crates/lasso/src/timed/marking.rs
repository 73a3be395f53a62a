//! The truth of every subformula at every instant, in the same two passes as on steps.

use std::hash::Hash;
use std::ops::Range;

use certes_base::Budget;
use certes_mtl_core::{Formula, Node, Polarity, Side, Subformula, Truth};

use super::TimedTrace;
use super::grid::Grid;
use super::moment::{Moment, Span};
use super::operators::{self, Forward, Row};
use super::stretches::Stretches;
use crate::TraceError;
use crate::passes::{Pass, Passes};
use crate::track::Junction;

/// The truth of every subformula of a formula throughout a [`TimedTrace`].
///
/// Methods that take a subformula expect one of [`formula`](Self::formula).
#[derive(Clone, Debug)]
pub struct TimedMarking<'a, A> {
    pub(super) frame: Frame<'a>,
    pub(crate) passes: Passes<'a, A, Stretches>,
}

/// All of a trace that operators need beside their operands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<'a> {
    pub(super) grid: &'a Grid,
    pub(super) span: Span,
    pub(super) tick: Option<u64>,
    pub(super) step: Option<u64>,
    pub(super) grants_open: bool,
}

impl<A: Eq + Hash> TimedTrace<A> {
    /// Marks every subformula, at a cost that follows the changes of the atoms and not the lengths of time.
    ///
    /// It begins at the formula's [start](Self::start). It begins at the first row if the formula is refuted
    /// before then, or if a request is seen and its whole deadline passes before then, since the answer may be what
    /// the start has waited for.
    pub fn mark<'a>(
        &'a self,
        formula: &'a Formula<A>,
        budget: &Budget,
    ) -> Result<TimedMarking<'a, A>, TraceError> {
        let whole = self.mark_from(Moment::at(0), formula, budget)?;
        let start = self.start(formula);
        if start == Moment::at(0) || whole.verdict() == Truth::False {
            return Ok(whole);
        }
        let late = self.mark_from(start, formula, budget)?;
        let is_in_doubt =
            !self.grants_open && late.verdict() == Truth::True && whole.has_open_deadline_before(start);
        Ok(if is_in_doubt { whole } else { late })
    }

    /// Where a formula comes to be judged: at the first row, or where files were merged once each has begun whose
    /// states it reads.
    pub fn start(&self, formula: &Formula<A>) -> Moment {
        formula
            .atoms()
            .filter_map(|atom| self.signals.get(atom))
            .map(|signal| signal.start)
            .max()
            .unwrap_or_default()
    }

    /// The moments from which a formula must not be refuted. It has to hold from the last.
    pub(super) fn starts(&self, formula: &Formula<A>) -> Vec<Moment> {
        let mut starts = vec![Moment::at(0), self.start(formula)];
        starts.dedup();
        starts
    }

    pub(super) fn mark_from<'a>(
        &'a self,
        start: Moment,
        formula: &'a Formula<A>,
        budget: &Budget,
    ) -> Result<TimedMarking<'a, A>, TraceError> {
        if formula.intervals().any(|interval| interval.is_metric() && !interval.is_time()) {
            return Err(TraceError::BoundInSteps);
        }
        let span = Span { start, end: self.end() };
        let frame =
            Frame { grid: &self.grid, span, tick: self.tick, step: self.step, grants_open: self.grants_open };
        let has_gaps =
            formula.atoms().filter_map(|atom| self.signals.get(atom)).any(|each| !each.unknown.is_empty());
        let mut bytes = self.heap_bytes();
        let passes =
            Passes::new(formula, has_gaps || !self.grants_open, |at, polarity, below, is_optimistic| {
                let row = self.row(at, polarity, below, frame, is_optimistic)?;
                bytes += row.heap_bytes();
                budget.check()?;
                // The next operator may need a few rows as long while it works.
                budget.check_memory(bytes + 3 * row.heap_bytes())?;
                Ok(row)
            })?;
        Ok(TimedMarking { frame, passes })
    }

    fn row(
        &self,
        at: Subformula<'_, A>,
        polarity: Polarity,
        below: &Pass<Stretches>,
        frame: Frame<'_>,
        is_optimistic: bool,
    ) -> Result<Stretches, TraceError> {
        let span = frame.span;
        let is_negated = polarity == Polarity::Negative;
        let open = is_optimistic || frame.grants_open;
        let operand = |side| below.operand(at, side, polarity);
        Ok(match *at.node() {
            Node::Constant(value) => Stretches::filled(span, value != is_negated),
            Node::First | Node::Last => {
                let grid = frame.grid;
                let row = if matches!(at.node(), Node::First) {
                    grid.rows_before(span.start)
                } else {
                    grid.times().len() - 1
                };
                let holds = Stretches::from_iter([span.clip(grid.row(row)..grid.row(row + 1))]);
                if is_negated { holds.negated(span) } else { holds }
            }
            Node::Atom(ref atom) => {
                let signal = self.signals.get(atom).ok_or_else(|| TraceError::MissingAtom(at.path()))?;
                let with_unknown = is_optimistic != is_negated && !signal.unknown.is_empty();
                let holds = if with_unknown { &signal.holds.or(&signal.unknown) } else { &signal.holds };
                if is_negated { holds.negated(span) } else { holds.within(span) }
            }
            Node::Not => operand(Side::Left).clone(),
            Node::And | Node::Or | Node::Implies => {
                let is_conjunction = Junction::of_node(at.node(), is_negated) == Some(Junction::And);
                let (p, q) = (operand(Side::Left), operand(Side::Right));
                if is_conjunction { p.and(q) } else { p.or(q) }
            }
            Node::Iff => {
                let both = |left, right| {
                    below.signed(at, Side::Left, left).and(below.signed(at, Side::Right, right))
                };
                both(Polarity::Positive, polarity).or(&both(Polarity::Negative, !polarity))
            }
            Node::Rise | Node::Fall => {
                let becomes =
                    if matches!(at.node(), Node::Rise) { Polarity::Positive } else { Polarity::Negative };
                let [old, new] = [!becomes, becomes].map(|sign| below.signed(at, Side::Left, sign));
                if is_negated {
                    // Where one polarity is not shown, the other may hold.
                    frame.grid.edges(&new.negated(span), &old.negated(span), span).negated(span)
                } else {
                    frame.grid.edges(old, new, span)
                }
            }
            Node::Next => match frame.tick {
                Some(tick) => operand(Side::Left).ahead(span, tick, open),
                None => frame.grid.next(operand(Side::Left), span, open),
            },
            Node::Previous | Node::WeakPrevious => {
                let first = matches!(at.node(), Node::WeakPrevious) != is_negated;
                match frame.tick {
                    Some(tick) => operators::behind(operand(Side::Left), span, tick, first),
                    None => frame.grid.previous(operand(Side::Left), span, first),
                }
            }
            Node::Timed(operator, interval) => {
                let forward = Forward::new(operator.under(polarity), interval, span, open);
                let (p, q) = below.operands(at, polarity);
                let holds = forward.apply(p, q);
                match p {
                    Some(p) if forward.has_lead_in() => {
                        let (lead_in, junction) = forward.lead_in(p, frame.step);
                        holds.combine(&lead_in, junction)
                    }
                    _ => holds,
                }
            }
        })
    }
}

impl<'a, A> TimedMarking<'a, A> {
    /// The formula that was marked.
    pub fn formula(&self) -> &'a Formula<A> {
        self.passes.formula
    }

    /// The positions that it covers.
    pub fn span(&self) -> Range<Moment> {
        self.frame.span.whole()
    }

    /// The formula's value at the first position.
    pub fn verdict(&self) -> Truth {
        self.truth(self.formula().root(), self.frame.span.start)
    }

    /// A subformula's value at a position. It is unknown outside the [span](Self::span).
    pub fn truth(&self, at: Subformula<'_, A>, position: Moment) -> Truth {
        if self.span().contains(&position) {
            self.passes.truth(at, |row| row.contains(position))
        } else {
            Truth::Unknown
        }
    }

    /// The longest stretches over which a subformula keeps its value, from a moment to the end of the span.
    pub fn stretches(
        &self,
        at: Subformula<'a, A>,
        from: Moment,
    ) -> impl Iterator<Item = (Range<Moment>, Truth)> {
        let polarity = self.passes.polarity(at);
        let rows = [self.passes.surely(at, polarity), self.passes.possibly(at, polarity)];
        let Span { start, end } = self.frame.span;
        let stretch_from = move |start: Moment| {
            let change = |row: &&Stretches| {
                row.after(start).first().map(|next| if next.start > start { next.start } else { next.end })
            };
            (start < end).then(|| start..rows.iter().filter_map(change).fold(end, Moment::min))
        };
        let stretches =
            std::iter::successors(stretch_from(from.max(start)), move |last| stretch_from(last.end));
        stretches.map(move |stretch| (stretch.clone(), self.truth(at, stretch.start)))
    }
}
