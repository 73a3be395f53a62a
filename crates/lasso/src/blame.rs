//! Where a verdict comes from: the violation behind "false", and the gaps behind "unknown".

use std::ops::Range;

use certes_mtl_core::{Interval, Node, Polarity, Side, Subformula, Temporal, Truth};

use crate::Marking;
use crate::passes::Passes;
use crate::track::{self, Bits, Junction, Shape, Track};

/// Something that a verdict of unknown hangs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap<'a, A> {
    /// What is missing.
    pub kind: GapKind,
    /// The operator that is cut short, or the atom that has no value.
    pub subformula: Subformula<'a, A>,
    /// The positions at which it is.
    pub positions: Range<usize>,
}

/// What a [`Gap`] lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapKind {
    /// A deadline, a window or an `X` reaches past the end of the log.
    OpenObligation,
    /// An atom's value was not recorded.
    UnknownValue,
}

/// How blame moves along a run whose rows are of type `R`.
pub(crate) trait Positions<R> {
    type Position: Copy;

    fn fails(&self, row: &R, position: Self::Position) -> bool;
    /// Where `X` looks.
    fn next(&self, position: Self::Position) -> Option<Self::Position>;
    /// The first position at which a row fails, from `offset` after this one on.
    fn first_failure(&self, row: &R, position: Self::Position, offset: u64) -> Option<Self::Position>;
}

/// Nested delays add up, so blame stops short of a time that is larger than any bound.
impl<A> Positions<Bits> for Marking<'_, A> {
    type Position = u64;

    fn fails(&self, row: &Bits, time: u64) -> bool {
        self.shape.position(time).is_some_and(|position| !row.get(position))
    }

    fn next(&self, time: u64) -> Option<u64> {
        (time < Interval::MAX_BOUND).then_some(time + 1)
    }

    fn first_failure(&self, row: &Bits, time: u64, offset: u64) -> Option<u64> {
        let from = match &self.clock {
            Some(clock) => clock.first_after(time, offset)?,
            None => time + offset,
        };
        let distance = track::read(row, self.shape, from, self.shape.len, true).find(false, 0)?;
        Some(from + distance as u64).filter(|&time| time <= Interval::MAX_BOUND)
    }
}

/// The innermost subformula that alone is to blame for a formula that is false at `start`, and where it fails.
pub(crate) fn culprit<'a, A, R, P: Positions<R>>(
    passes: &Passes<'a, A, R>,
    run: &P,
    start: P::Position,
) -> (Subformula<'a, A>, P::Position) {
    let mut has_time = Vec::new();
    for at in passes.formula.subformulas() {
        has_time.push(at.node().is_temporal() || at.operands().any(|operand| has_time[operand.index()]));
    }
    let cause = |at: Subformula<'a, A>, position| {
        let polarity = passes.polarity(at);
        let only = at.operand(Side::Left)?;
        let row = |operand| passes.possibly(operand, passes.polarity(operand));
        match (at.node(), Junction::of_node(at.node(), polarity == Polarity::Negative)) {
            (_, Some(Junction::And)) => {
                Some((at.operands().find(|&each| run.fails(row(each), position))?, position))
            }
            (_, Some(Junction::Or)) => Some((at.operands().rfind(|each| has_time[each.index()])?, position)),
            (Node::Not, _) if has_time[only.index()] => Some((only, position)),
            (Node::Next, _) => Some((only, run.next(position)?)),
            // A window is itself the thing that was asked for, so blame goes no deeper than it.
            (Node::Timed(operator, interval), _)
                if operator.under(polarity) == Temporal::Always
                    && (interval.upper().is_none() || has_time[only.index()]) =>
            {
                Some((only, run.first_failure(row(only), position, interval.lower())?))
            }
            _ => None,
        }
    };
    let mut found = (passes.formula.root(), start);
    while let Some(deeper) = cause(found.0, found.1) {
        found = deeper;
    }
    found
}

/// How far ahead an operator with an interval looks, if the end of a log can leave it open.
pub(crate) fn reach<A, R>(passes: &Passes<'_, A, R>, at: Subformula<'_, A>) -> Option<u64> {
    let &Node::Timed(operator, interval) = at.node() else { return None };
    let stays_open =
        |polarity| !operator.is_past() && !track::ends_with_log(operator.under(polarity), interval);
    passes.polarities(at).any(stays_open).then(|| interval.upper().unwrap_or(u64::MAX))
}

impl<'a, A> Marking<'a, A> {
    /// If the formula is false, the innermost subformula that alone is to blame, and the first time at
    /// which it fails. For `G(call -> F[0,3] served)` that is the `F`, at the first call left waiting.
    pub fn violation(&self) -> Option<(Subformula<'a, A>, u64)> {
        (self.verdict() == Truth::False).then(|| culprit(&self.passes, self, 0))
    }

    /// If the verdict is unknown, the open obligations and unknown values that it hangs on.
    pub fn gaps(&self) -> Vec<Gap<'a, A>> {
        let mut gaps = Vec::new();
        let start = Bits::marking(0, self.shape.len, true);
        let mut pending: Vec<(Subformula<'a, A>, Bits)> = vec![(self.formula().root(), start)];
        while let Some((at, asked)) = pending.pop() {
            let unknown =
                self.passes.polarities(at).fold(Bits::filled(self.shape.len, false), |unknown, polarity| {
                    unknown.or(&self
                        .passes
                        .surely(at, polarity)
                        .clone()
                        .negated()
                        .and(self.passes.possibly(at, polarity)))
                });
            let open = asked.and(&unknown);
            if open.find(true, 0).is_none() {
                continue;
            }
            let mut report = |kind, from: usize| {
                let runs = open.runs().map(|run| run.start.max(from)..run.end).filter(|run| !run.is_empty());
                gaps.extend(runs.map(|positions| Gap { kind, subformula: at, positions }));
            };
            match (at.node(), self.reach(at)) {
                (Node::Atom(_), _) => report(GapKind::UnknownValue, 0),
                (_, Some(reach)) => {
                    report(GapKind::OpenObligation, (self.shape.len as u64).saturating_sub(reach) as usize)
                }
                _ => {}
            }
            let below = self.positions_read(at.node(), open);
            pending.extend(at.operands().rev().map(|operand| (operand, below.clone())));
        }
        gaps
    }

    /// How far ahead an operator looks, if the end of the log can leave it open.
    fn reach(&self, at: Subformula<'a, A>) -> Option<u64> {
        match *at.node() {
            _ if self.grants_open || self.shape.loop_start.is_some() => None,
            Node::Next => Some(1),
            _ => reach(&self.passes, at),
        }
    }

    /// The positions of its operands that a node reads when it is judged at `asked`.
    fn positions_read(&self, node: &Node<A>, asked: Bits) -> Bits {
        let line = Shape { len: self.shape.len, loop_start: None };
        let mirrored: Node<A> = match *node {
            Node::Next => Node::Previous,
            Node::Previous | Node::WeakPrevious => Node::Next,
            Node::Rise | Node::Fall => {
                Node::Timed(Temporal::Eventually, Interval::new(0, 1).expect("0 is below 1"))
            }
            Node::Timed(operator, interval) if operator.is_past() => {
                Node::Timed(Temporal::Eventually, interval)
            }
            Node::Timed(operator, interval) if operator.counts_from_zero() => Node::Timed(
                Temporal::Once,
                Interval::ALL.with_upper(interval.upper()).unwrap_or(Interval::ALL),
            ),
            Node::Timed(_, interval) => Node::Timed(Temporal::Once, interval),
            _ => return asked,
        };
        let read = track::apply(&mirrored, false, None, asked, line, false);
        // A window that wraps may read anywhere in the loop.
        match self.shape.loop_start {
            Some(start) => {
                let mut in_loop = Bits::filled(start, false);
                in_loop.append(&Bits::filled(line.len - start, true));
                read.or(&in_loop)
            }
            None => read,
        }
    }
}
