//! The truth of every subformula at every step.

use std::hash::Hash;
use std::ops::Range;

use certes_base::Budget;
use certes_mtl_core::{Formula, Node, Polarity, Side, Subformula, Truth};

use crate::clock::Clock;
use crate::passes::{Pass, Passes};
use crate::trace::{MAX_LOOK_BACK, Signal};
use crate::track::{self, Bits, Shape, Track};
use crate::{Trace, TraceError};

/// The truth of every subformula of a formula at every position of a trace.
///
/// Methods that take a subformula expect one of [`formula`](Self::formula).
#[derive(Clone, Debug)]
pub struct Marking<'a, A> {
    /// Longer than the trace's where past operators need turns of the loop told apart.
    pub(crate) shape: Shape,
    pub(crate) grants_open: bool,
    pub(crate) passes: Passes<'a, A, Bits>,
    pub(crate) clock: Option<Clock>,
}

impl<A: Eq + Hash> Trace<A> {
    /// Marks every subformula, at a cost that does not depend on the widths of future intervals.
    ///
    /// ```
    /// use certes_lasso::Trace;
    /// use certes_lasso::mtl::{Formula, Interval, Truth};
    ///
    /// let log = Trace::log(3)?.with("done", [false, true, false])?;
    /// let soon = Formula::atom("done").eventually(Interval::new(0, 1)?);
    /// let marking = log.mark(&soon)?;
    /// assert_eq!(marking.verdict(), Truth::True);
    /// assert_eq!(marking.truth(soon.root(), 2), Truth::Unknown);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mark<'a>(&self, formula: &'a Formula<A>) -> Result<Marking<'a, A>, TraceError> {
        self.mark_within(formula, &Budget::unlimited())
    }

    /// As [`mark`](Self::mark), until the budget runs out.
    pub fn mark_within<'a>(
        &self,
        formula: &'a Formula<A>,
        budget: &Budget,
    ) -> Result<Marking<'a, A>, TraceError> {
        if formula.intervals().any(|interval| interval.is_metric() && interval.is_time()) {
            return Err(TraceError::BoundInTime);
        }
        let shape = self.settled_shape(formula)?;
        let has_gaps =
            formula.atoms().filter_map(|atom| self.signals.get(atom)).any(|s| s.surely != s.possibly);
        let has_open_end = shape.loop_start.is_none() && !self.grants_open;
        let mut bytes = self.signals.values().map(|signal| 2 * signal.surely.heap_bytes()).sum::<usize>();
        let row_bytes = if self.is_in_stretches { bytes } else { shape.len / 8 };
        let passes = Passes::new(formula, has_gaps || has_open_end, |at, polarity, below, optimistic| {
            bytes += row_bytes;
            budget.check()?;
            budget.check_memory(bytes)?;
            self.row(at, polarity, below, shape, optimistic)
        })?;
        Ok(Marking { shape, grants_open: self.grants_open, passes, clock: self.clock.clone() })
    }

    /// The lasso written out until every past operator repeats with the loop.
    fn settled_shape(&self, formula: &Formula<A>) -> Result<Shape, TraceError> {
        let Shape { len, loop_start: Some(start) } = self.shape else { return Ok(self.shape) };
        let mut delays: Vec<u64> = Vec::with_capacity(formula.size());
        for at in formula.subformulas() {
            let own = match at.node() {
                Node::First | Node::Previous | Node::WeakPrevious | Node::Rise | Node::Fall => 1,
                Node::Timed(operator, interval) if operator.is_past() => match &self.clock {
                    Some(clock) => clock.steps_to_forget(interval.upper().unwrap_or(interval.lower())),
                    None => interval.upper().unwrap_or(interval.lower() + (len - start) as u64),
                },
                _ => 0,
            };
            let below = at.operands().map(|operand| delays[operand.index()]).max().unwrap_or(0);
            delays.push(below.saturating_add(own));
        }
        let extra = delays[formula.root().index()];
        if extra > self.longest_look_back(start) {
            return Err(TraceError::LooksBackTooFar);
        }
        Ok(Shape { len: len + extra as usize, loop_start: Some(start + extra as usize) })
    }

    /// Written out in stretches, a loop takes room only for its changes.
    fn longest_look_back(&self, loop_start: usize) -> u64 {
        /// A run of ones takes as much room as this many positions do when they are packed.
        const POSITIONS_PER_RUN: u64 = 128;
        if !self.is_in_stretches || self.clock.is_some() {
            return MAX_LOOK_BACK;
        }
        let period = loop_start..self.length();
        let runs = |signal: &Signal| {
            let lap = signal.surely.slice(period.clone());
            lap.runs().filter(|run| run.len() < period.len()).count() as u64
        };
        let most_runs = self.signals.values().map(runs).max().unwrap_or(0);
        let laps = (MAX_LOOK_BACK / POSITIONS_PER_RUN).checked_div(most_runs).unwrap_or(u64::MAX);
        laps.saturating_mul(period.len() as u64).min(usize::MAX as u64 / 4)
    }

    fn row(
        &self,
        at: Subformula<'_, A>,
        polarity: Polarity,
        below: &Pass<Bits>,
        shape: Shape,
        optimistic: bool,
    ) -> Result<Bits, TraceError> {
        let negated = polarity == Polarity::Negative;
        Ok(match at.node() {
            Node::Constant(value) => Bits::filled(shape.len, *value != negated),
            Node::First => Bits::marking(0, shape.len, !negated),
            Node::Last if shape.loop_start.is_none() => Bits::marking(shape.len - 1, shape.len, !negated),
            Node::Last => Bits::filled(shape.len, negated),
            Node::Atom(atom) => {
                let signal = self.signals.get(atom).ok_or_else(|| TraceError::MissingAtom(at.path()))?;
                let stored = if optimistic != negated { &signal.possibly } else { &signal.surely };
                let values = track::read(stored, self.shape, 0, shape.len, false);
                if negated { values.negated() } else { values }
            }
            Node::Iff => {
                let both = |left, right| {
                    below.signed(at, Side::Left, left).clone().and(below.signed(at, Side::Right, right))
                };
                both(Polarity::Positive, polarity).or(&both(Polarity::Negative, !polarity))
            }
            edge @ (Node::Rise | Node::Fall) => {
                let sign = if matches!(edge, Node::Rise) { polarity } else { !polarity };
                let [now, before] = [sign, !sign].map(|sign| below.signed(at, Side::Left, sign).clone());
                let before = track::apply(&Node::<A>::Previous, negated, None, before, shape, false);
                if negated { now.or(&before) } else { now.and(&before) }
            }
            &Node::Timed(operator, interval) if let Some(clock) = &self.clock => {
                let operands = below.operands(at, polarity);
                clock.apply(
                    operator.under(polarity),
                    interval,
                    operands,
                    shape,
                    optimistic || self.grants_open,
                )
            }
            node => {
                let (p, q) = below.operands(at, polarity);
                track::apply(node, negated, p.cloned(), q.clone(), shape, optimistic || self.grants_open)
            }
        })
    }
}

impl<'a, A> Marking<'a, A> {
    /// The formula that was marked.
    pub fn formula(&self) -> &'a Formula<A> {
        self.passes.formula
    }

    /// The formula's value at position 0.
    pub fn verdict(&self) -> Truth {
        self.truth(self.formula().root(), 0)
    }

    /// A subformula's value at a time, which on a lasso may lie past the stored positions.
    pub fn truth(&self, at: Subformula<'_, A>, time: u64) -> Truth {
        let Some(position) = self.shape.position(time) else { return Truth::Unknown };
        self.passes.truth(at, |row| row.get(position))
    }

    /// The longest stretches of times within `times` over which a subformula keeps its value.
    pub fn stretches(
        &self,
        at: Subformula<'a, A>,
        times: Range<u64>,
    ) -> impl Iterator<Item = (Range<u64>, Truth)> {
        let polarity = self.passes.polarity(at);
        let rows = [self.passes.surely(at, polarity), self.passes.possibly(at, polarity)];
        let stretch_from = move |start: u64| {
            let changes = rows.iter().filter_map(|row| self.next_change(row, start));
            (start < times.end).then(|| start..changes.fold(times.end, u64::min))
        };
        let stretches = std::iter::successors(stretch_from(times.start), move |last| stretch_from(last.end));
        stretches.map(move |stretch| (stretch.clone(), self.truth(at, stretch.start)))
    }

    /// The first time after this one at which a row has another value, or a log ends.
    fn next_change(&self, row: &Bits, time: u64) -> Option<u64> {
        let position = self.shape.position(time)?;
        let other = !row.get(position);
        let changed = match (row.find(other, position), self.shape.loop_start) {
            (Some(changed), _) => changed,
            (None, None) => self.shape.len,
            (None, Some(start)) => self.shape.len + row.find(other, start)? - start,
        };
        Some(time + (changed - position) as u64)
    }
}
