//! Turns formulas into gates.
//!
//! Offline, a subformula is marked where it surely holds and where it possibly does. Here one gate has where it surely
//! holds, and another where it surely does not, since both of those only grow.

use std::collections::HashMap;
use std::hash::Hash;

use certes_mtl_core::{Formula, Interval, Node, Polarity, Side, Subformula, Temporal};
use indexmap::IndexSet;

use super::gate::{Gate, Op};
use crate::track::{Junction, ends_with_log};
use crate::{Moment, TraceError};

pub(super) const NEVER: usize = 0;
pub(super) const KNOWN: usize = 1;
const FOR_EVER: u64 = Moment::NEVER.nanoseconds();

/// How a run's positions are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    /// Each step lasts one unit.
    Steps,
    /// With the tick, if there is one.
    Time(Option<u64>),
}

pub(super) struct Compiler<A> {
    pub(super) atoms: IndexSet<A>,
    /// Equal operators are one gate.
    ops: IndexSet<Op>,
    pace: Pace,
    grants_open: bool,
}

/// The gates of each subformula: by its polarity, where it holds and where it fails.
pub(super) struct Compiled(HashMap<(usize, Polarity), [usize; 2]>);

impl Compiled {
    pub(super) fn holds<A>(&self, at: Subformula<'_, A>, polarity: Polarity) -> usize {
        self.0[&(at.index(), polarity)][0]
    }

    pub(super) fn fails<A>(&self, at: Subformula<'_, A>, polarity: Polarity) -> usize {
        self.0[&(at.index(), polarity)][1]
    }
}

impl<A: Clone + Eq + Hash> Compiler<A> {
    pub(super) fn new(pace: Pace, grants_open: bool) -> Self {
        Self { atoms: IndexSet::new(), ops: IndexSet::from([Op::Never, Op::Known]), pace, grants_open }
    }

    /// Every subformula gets all four gates. Those that nothing reads are dropped by [`finish`](Self::finish).
    pub(super) fn compile(&mut self, formula: &Formula<A>) -> Result<Compiled, TraceError> {
        let is_in_time = self.pace != Pace::Steps;
        if is_in_time && formula.intervals().any(|interval| interval.is_metric() && !interval.is_time()) {
            return Err(TraceError::BoundInSteps);
        } else if !is_in_time
            && formula.intervals().any(|interval| interval.is_metric() && interval.is_time())
        {
            return Err(TraceError::BoundInTime);
        }
        let mut compiled = Compiled(HashMap::new());
        for at in formula.subformulas() {
            for polarity in [Polarity::Positive, Polarity::Negative] {
                let gates = [
                    self.subformula(at, polarity, true, &compiled)?,
                    self.subformula(at, polarity, false, &compiled)?,
                ];
                compiled.0.insert((at.index(), polarity), gates);
            }
        }
        Ok(compiled)
    }

    pub(super) fn gate(&mut self, op: Op) -> usize {
        match op {
            Op::And(NEVER, _) | Op::And(_, NEVER) | Op::AllAhead { width: FOR_EVER, tail: false, .. } => {
                NEVER
            }
            Op::Or(NEVER, other) | Op::Or(other, NEVER) => other,
            _ => self.ops.insert_full(op).0,
        }
    }

    fn join(&mut self, junction: Junction, left: usize, right: usize) -> usize {
        self.gate(if junction == Junction::And { Op::And(left, right) } else { Op::Or(left, right) })
    }

    /// An operator that looks back is certain of positions that do not exist yet.
    pub(super) fn existing(&mut self, op: Op) -> usize {
        let gate = self.gate(op);
        self.gate(Op::And(gate, KNOWN))
    }

    /// Where the normal form of a subformula surely has this `value`.
    fn subformula(
        &mut self,
        at: Subformula<'_, A>,
        polarity: Polarity,
        value: bool,
        below: &Compiled,
    ) -> Result<usize, TraceError> {
        let signed = |side, polarity| {
            at.operand(side).map_or(NEVER, |own| {
                if value { below.holds(own, polarity) } else { below.fails(own, polarity) }
            })
        };
        let operand = |side| signed(side, at.node().operand_polarity(side, polarity).unwrap_or(polarity));
        // That something fails is shown as its dual would be shown to hold.
        let is_dual = (polarity == Polarity::Negative) == value;
        let or = if value { Junction::Or } else { Junction::And };
        let is_granted = value && self.grants_open;
        let tick = match self.pace {
            Pace::Steps => Some(1),
            Pace::Time(tick) => tick,
        };
        Ok(match (at.node(), tick) {
            (&Node::Constant(own), _) => {
                if own != is_dual {
                    KNOWN
                } else {
                    NEVER
                }
            }
            (Node::Atom(atom), _) => {
                let atom = self.atoms.insert_full(atom.clone()).0;
                self.gate(Op::Atom(atom, !is_dual))
            }
            (Node::First, _) => self.gate(Op::FirstRow(!is_dual)),
            (Node::Last, _) => self.gate(Op::LastRow(!is_dual)),
            (Node::Not, _) => operand(Side::Left),
            (node @ (Node::And | Node::Or | Node::Implies), _) => {
                let junction = Junction::of_node(node, is_dual).unwrap_or(Junction::And);
                self.join(junction, operand(Side::Left), operand(Side::Right))
            }
            (Node::Iff, _) => {
                let with_left = self.join(
                    or.dual(),
                    signed(Side::Left, Polarity::Positive),
                    signed(Side::Right, polarity),
                );
                let without = self.join(
                    or.dual(),
                    signed(Side::Left, Polarity::Negative),
                    signed(Side::Right, !polarity),
                );
                self.join(or, with_left, without)
            }
            (node @ (Node::Rise | Node::Fall), _) => {
                let becomes =
                    if matches!(node, Node::Rise) { Polarity::Positive } else { Polarity::Negative };
                let [old, new] = [!becomes, becomes];
                // Where there is no edge, each side is shown by its other polarity.
                let [old, new] = if polarity == Polarity::Positive { [old, new] } else { [new, old] };
                self.edge(signed(Side::Left, old), signed(Side::Left, new), is_dual)
            }
            (Node::Next, Some(by)) => self.gate(Op::Ahead { of: operand(Side::Left), by, tail: is_granted }),
            (Node::Next, None) => self.gate(Op::NextRow { of: operand(Side::Left), tail: is_granted }),
            (node @ (Node::Previous | Node::WeakPrevious), _) => {
                let of = operand(Side::Left);
                let first = matches!(node, Node::WeakPrevious) != is_dual;
                match tick {
                    Some(by) => self.existing(Op::Behind { of, by, first }),
                    None => self.gate(Op::PreviousRow { of, first }),
                }
            }
            (&Node::Timed(written, interval), _) => {
                let operator = if is_dual { written.dual() } else { written };
                let tail = value && (self.grants_open || ends_with_log(operator, interval));
                let (left, right) = if operator.is_binary() {
                    (Some(operand(Side::Left)), operand(Side::Right))
                } else {
                    (None, operand(Side::Left))
                };
                if operator.is_past() {
                    self.past(operator, interval, left, right)
                } else {
                    self.future(operator, interval, (left, right), tail)?
                }
            }
        })
    }

    /// Where `old` has just given way to `new`, or if `is_dual`, where the dual of that holds.
    fn edge(&mut self, old: usize, new: usize, is_dual: bool) -> usize {
        let and = if is_dual { Junction::Or } else { Junction::And };
        if self.pace == Pace::Steps {
            let earlier = self.existing(Op::Behind { of: old, by: 1, first: is_dual });
            return self.join(and, earlier, new);
        }
        let was_old = self.gate(Op::JustBefore { of: old, elsewhere: is_dual });
        let will_be_new = self.gate(Op::JustAfter { of: new, elsewhere: is_dual });
        let at_change = self.join(and, was_old, new);
        let before_change = self.join(and, will_be_new, old);
        self.join(and.dual(), at_change, before_change)
    }

    fn window(&mut self, junction: Junction, of: usize, (width, is_open): (u64, bool), tail: bool) -> usize {
        self.gate(match junction {
            Junction::Or => Op::SomeAhead { of, width, is_open, tail },
            Junction::And => Op::AllAhead { of, width, is_open, tail },
        })
    }

    /// It is put together as the offline operator is: for `[0,b-a]`, and then moved by `a`.
    fn future(
        &mut self,
        operator: Temporal,
        interval: Interval,
        (left, right): (Option<usize>, usize),
        tail: bool,
    ) -> Result<usize, TraceError> {
        let junction = Junction::of(operator);
        let (p, q) = match left {
            Some(p) if operator.joins_operands() => (Some(right), self.join(junction.dual(), p, right)),
            _ => (left, right),
        };
        let window = self.window(junction, q, (interval.width().unwrap_or(FOR_EVER), false), tail);
        let from_zero = match (p, junction) {
            (None, _) => window,
            (Some(p), _) => {
                let unbounded = self.gate(match junction {
                    Junction::Or => Op::Until { lead: p, goal: q, tail },
                    Junction::And => Op::Release { releaser: p, kept: q, tail },
                });
                if interval.width().is_some() {
                    self.join(junction.dual(), unbounded, window)
                } else {
                    unbounded
                }
            }
        };
        let lower = interval.lower();
        if lower == 0 {
            return Ok(from_zero);
        }
        let delayed = self.gate(Op::Ahead { of: from_zero, by: lower, tail });
        let lead_in = match self.pace {
            _ if !operator.counts_from_zero() => return Ok(delayed),
            Pace::Steps => (lower - 1, false),
            Pace::Time(None) => (lower, true),
            // Its meaning depends on whether every row, to the last, lies on the tick's grid.
            Pace::Time(Some(_)) => return Err(TraceError::NotOnline),
        };
        let lead_in = self.window(junction.dual(), left.unwrap_or(NEVER), lead_in, tail);
        Ok(self.join(junction.dual(), delayed, lead_in))
    }

    fn past(&mut self, operator: Temporal, interval: Interval, p: Option<usize>, q: usize) -> usize {
        let junction = Junction::of(operator);
        let width = interval.width().unwrap_or(FOR_EVER);
        let window = match junction {
            Junction::Or => self.existing(Op::SomeBehind { of: q, width }),
            Junction::And => self.gate(Op::AllBehind { of: q, width }),
        };
        let from_zero = match (p, junction) {
            (None, _) => window,
            (Some(lead), Junction::Or) => {
                let unbounded = self.gate(Op::Since { lead, goal: q });
                if width == FOR_EVER { unbounded } else { self.gate(Op::And(unbounded, window)) }
            }
            (Some(p), Junction::And) => {
                let goal = self.gate(Op::And(p, q));
                let released = self.gate(Op::Since { lead: q, goal });
                self.gate(Op::Or(released, window))
            }
        };
        match interval.lower() {
            0 => from_zero,
            by => self.existing(Op::Behind { of: from_zero, by, first: junction == Junction::And }),
        }
    }

    /// The gates, each of which is of interest as far as some of the `outputs` need it. The others do nothing.
    pub(super) fn finish(&self, outputs: impl IntoIterator<Item = (usize, Moment)>) -> Vec<Gate> {
        let mut gates = Vec::from_iter(self.ops.iter().copied().map(Gate::new));
        for (output, horizon) in outputs {
            gates[output].horizon = gates[output].horizon.max(horizon);
        }
        for index in (0..gates.len()).rev() {
            let Gate { op, horizon, .. } = gates[index];
            for operand in op.operands().filter(|_| horizon > Moment::at(0)) {
                // One unit more lets a window tell where the operand's stretch ends.
                let needed = horizon.ceiling().later(op.reach().saturating_add(1));
                gates[operand].horizon = gates[operand].horizon.max(needed);
            }
        }
        gates
    }
}
