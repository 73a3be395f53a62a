//! Every violation of a requirement, and how long each request waited.

use std::hash::Hash;
use std::ops::Range;

use certes_base::Budget;
use certes_mtl_core::{Formula, Node, Polarity, Side, Subformula, Temporal};

use super::moment::{Moment, Span};
use super::positions::{Cursor, Positions};
use super::stretches::Stretches;
use crate::passes::Passes;
use crate::track::Junction;
use crate::{TimedMarking, TimedTrace, Trace, TraceError};

/// All that a run shows against a requirement. Amounts are steps or nanoseconds, as the run counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Each longest stretch in which what must always hold does not, in order.
    pub lapses: Vec<Lapse>,
    /// If the requirement has one deadline, the time that each request waited for its answer, in order. A condition
    /// that stays true is one request, until it is answered.
    pub responses: Option<Vec<u64>>,
    /// The time that the deadline allows.
    pub deadline: u64,
    /// How many requests had no answer that the run shows for certain.
    pub unanswered: usize,
}

/// One violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lapse {
    /// When it begins, from the run's start.
    pub start: u64,
    /// How long it lasts.
    pub length: u64,
    /// If it is a missed deadline, how long the request waited at least.
    pub wait: Option<u64>,
}

impl Lapse {
    /// How bad it is beside others.
    pub fn size(self) -> u64 {
        self.wait.unwrap_or(self.length)
    }
}

/// The rows of a marking, whatever they are made of.
struct Rows<'m, 'a, A, R> {
    passes: &'m Passes<'a, A, R>,
    span: Span,
}

impl<A: Eq + Hash> Trace<A> {
    /// Counts the violations of a formula on a log, which has no loop.
    pub fn census(&self, formula: &Formula<A>) -> Result<Census, TraceError> {
        let marking = self.mark(formula)?;
        let span = Span { start: Moment::at(0), end: Moment::at(self.length() as u64) };
        Ok(Rows { passes: &marking.passes, span }.census())
    }
}

impl<A: Eq + Hash> TimedTrace<A> {
    /// Counts the violations of a formula.
    pub fn census(&self, formula: &Formula<A>, budget: &Budget) -> Result<Census, TraceError> {
        Ok(self.mark(formula, budget)?.rows().census())
    }
}

impl<'a, A> TimedMarking<'a, A> {
    fn rows(&self) -> Rows<'_, 'a, A, Stretches> {
        Rows { passes: &self.passes, span: self.frame.span }
    }

    /// Whether some request is certain, and its whole deadline passes before `moment` with no answer that is.
    pub(super) fn has_open_deadline_before(&self, moment: Moment) -> bool {
        self.rows().deadlines().any(|Deadline { at, upper, asked, .. }| {
            let open = asked.without(self.passes.surely(at, self.passes.polarity(at)));
            open.iter().next().is_some_and(|first| first.start.later(upper) < moment)
        })
    }
}

#[cfg(feature = "log")]
impl crate::read::TimedReading {
    /// Counts the violations of a formula. Lengths that are no whole nanoseconds are rounded up.
    pub fn census(
        &self,
        formula: &Formula<certes_mtl_core::Atom>,
        budget: &Budget,
    ) -> Result<Census, TraceError> {
        let (trace, formula, parts) = self.exact(formula)?;
        let mut census = trace.census(&formula, budget)?;
        let waits = census.lapses.iter_mut().flat_map(|lapse| {
            lapse.start /= parts;
            lapse.wait.iter_mut().chain([&mut lapse.length])
        });
        waits
            .chain(census.responses.iter_mut().flatten())
            .chain([&mut census.deadline])
            .for_each(|amount| *amount = amount.div_ceil(parts));
        Ok(census)
    }
}

/// The parts of a formula that must all hold: each body of a `G` with no bound, and the rest at the start. With
/// each comes its polarity, and whether it must always hold.
pub(super) fn conjuncts<A>(formula: &Formula<A>) -> Vec<(Subformula<'_, A>, Polarity, bool)> {
    let mut found = Vec::new();
    let mut pending = vec![(formula.root(), Polarity::Positive)];
    while let Some((at, polarity)) = pending.pop() {
        let operands = [Side::Right, Side::Left]
            .map(|side| at.operand(side).zip(at.node().operand_polarity(side, polarity)));
        match (at.node(), operands) {
            (Node::Timed(operator, interval), [_, Some((body, _))])
                if operator.under(polarity) == Temporal::Always && interval.is_all() =>
            {
                found.push((body, polarity, true));
            }
            (node, _)
                if matches!(node, Node::Not)
                    || Junction::of_node(node, polarity == Polarity::Negative) == Some(Junction::And) =>
            {
                pending.extend(operands.into_iter().flatten());
            }
            _ => found.push((at, polarity, false)),
        }
    }
    found
}

/// A step on the way from a formula's root to an operator, which narrows where that is asked.
pub(super) enum Asking<'a, A> {
    /// Only where this alternative to it, in this polarity, fails.
    Unless(Subformula<'a, A>, Polarity),
    /// From then on.
    Always,
}

/// Where an operator must hold for the formula to, if only connectives and `G` with no bound lie above it.
pub(super) fn askings<A>(operator: Subformula<'_, A>) -> Option<Vec<Asking<'_, A>>> {
    let mut found = Vec::new();
    let mut polarity = Polarity::Positive;
    let mut ancestors = operator.ancestors();
    ancestors.sort_by_key(|(ancestor, _)| std::cmp::Reverse(ancestor.index()));
    for (ancestor, side) in ancestors {
        let node = ancestor.node();
        match (node, Junction::of_node(node, polarity == Polarity::Negative)) {
            (Node::Not, _) | (_, Some(Junction::And)) => {}
            (_, Some(Junction::Or)) => {
                let other = if side == Side::Left { Side::Right } else { Side::Left };
                found.push(Asking::Unless(ancestor.operand(other)?, node.operand_polarity(other, polarity)?));
            }
            (Node::Timed(own, interval), _)
                if own.under(polarity) == Temporal::Always && interval.is_all() =>
            {
                found.push(Asking::Always);
            }
            _ => return None,
        }
        polarity = node.operand_polarity(side, polarity)?;
    }
    Some(found)
}

/// The whole units from the position after one boundary to the position after another, rounded up.
pub(super) fn distance(from: Moment, to: Moment) -> u64 {
    (to.half_after() - from.half_after()).max(0).cast_unsigned().div_ceil(2)
}

impl<'a, A, R: Positions> Rows<'_, 'a, A, R> {
    fn fails(&self, at: Subformula<'a, A>, polarity: Polarity) -> R {
        self.passes.possibly(at, polarity).complement(self.span)
    }

    fn first_position(&self) -> R {
        R::only(self.span.start..self.span.start.next_boundary(), self.span)
    }

    /// Where the formula's conjuncts fail.
    fn failing(&self) -> Option<R> {
        let each = conjuncts(self.passes.formula).into_iter().map(|(at, polarity, is_always)| {
            let fails = self.fails(at, polarity);
            if is_always { fails } else { fails.intersection(&self.first_position()) }
        });
        each.reduce(|all, each| all.union(&each))
    }

    fn census(&self) -> Census {
        let failing = self.failing();
        let failing = || failing.iter().flat_map(R::stretches);
        let lapse = |stretch: Range<Moment>| Lapse {
            start: stretch.start.nanoseconds(),
            length: stretch.end.nanoseconds() - stretch.start.nanoseconds(),
            wait: None,
        };
        let mut census = Census { lapses: failing().map(lapse).collect(), ..Census::default() };
        let mut deadlines = self.deadlines();
        let Some(deadline) = deadlines.next().filter(|_| deadlines.next().is_none()) else { return census };

        let mut responses = Vec::new();
        let mut later_lapses = failing().zip(&mut census.lapses).peekable();
        self.each_wait(&deadline, |Wait { stretch, length, is_answered }| {
            if is_answered {
                responses.push(length);
            } else {
                census.unanswered += 1;
            }
            if length <= deadline.upper {
                return;
            }
            while let Some((failed, lapse)) = later_lapses.peek_mut()
                && failed.start < stretch.end
            {
                if failed.end > stretch.start {
                    lapse.wait = lapse.wait.max(Some(length));
                }
                if failed.end > stretch.end {
                    break;
                }
                later_lapses.next();
            }
        });
        drop(later_lapses);
        Census { responses: Some(responses), deadline: deadline.upper, ..census }
    }

    /// Each deadline whose requests can be told.
    fn deadlines(&self) -> impl Iterator<Item = Deadline<'a, A, R>> {
        self.passes.formula.subformulas().filter_map(|at| {
            let Node::Timed(operator, interval) = *at.node() else { return None };
            let is_deadline = matches!(
                operator.under(self.passes.polarity(at)),
                Temporal::Eventually | Temporal::Until | Temporal::UntilFromZero
            );
            let upper = interval.upper().filter(|_| is_deadline)?;
            let asked = askings(at)?.into_iter().fold(self.first_position(), |asked, asking| match asking {
                Asking::Unless(other, polarity) => asked.intersection(&self.fails(other, polarity)),
                Asking::Always => {
                    let first = asked.stretches().next().map_or(self.span.end, |first| first.start);
                    R::only(first..self.span.end, self.span)
                }
            });
            Some(Deadline { at, goal: at.operands().next_back()?, lower: interval.lower(), upper, asked })
        })
    }

    /// The waits come in order, and none overlaps another.
    fn each_wait(&self, deadline: &Deadline<'a, A, R>, mut take: impl FnMut(Wait)) {
        let Deadline { at, goal, lower, ref asked, .. } = *deadline;
        let polarity = self.passes.polarity(at);
        let mut possible = Cursor::new(self.passes.possibly(goal, polarity).stretches());
        let mut certain = Cursor::new(self.passes.surely(goal, polarity).stretches());
        let reach = |moment: Moment| if lower == 0 { moment } else { moment.ceiling().earlier(lower) };

        for request in asked.stretches() {
            let mut has_waited = false;
            let mut from = request.start;
            while from < request.end {
                let earliest = from.later(lower);
                let next = possible.after(earliest).unwrap_or(self.span.end.max(earliest)..Moment::NEVER);
                let answer = next.start.max(earliest);
                let end = if answer > earliest { reach(answer) } else { reach(next.end) }.min(request.end);
                let is_answered = answer < self.span.end && certain.contains(answer);
                // What is answered as soon as may be counts once for the whole request, and only if nothing waited.
                if answer > earliest || !is_answered || end == request.end && !has_waited {
                    take(Wait { stretch: from..end, length: distance(from, answer), is_answered });
                    has_waited = true;
                }
                from = end;
            }
        }
    }
}

struct Deadline<'a, A, R> {
    at: Subformula<'a, A>,
    /// What answers it.
    goal: Subformula<'a, A>,
    lower: u64,
    upper: u64,
    /// Where the formula certainly needs it to hold.
    asked: R,
}

struct Wait {
    /// The positions that wait for one answer.
    stretch: Range<Moment>,
    /// How long the first of them does, at least.
    length: u64,
    is_answered: bool,
}
