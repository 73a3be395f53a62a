//! The published algorithm as a slow twin: one scan for each operator on the way to the hole.
//!
//! It is corrected in two places. A release whose obligation never fails keeps the written interval,
//! whatever its releaser needs. And the releaser is tested at `t + i`, with the lower bound added once.

use std::cell::Cell;

use certes_lasso::Marking;
use certes_lasso::mtl::{Context, Direction, Interval, Node, Side, Subformula, Temporal, Truth};
use certes_testkit::{Word, context, seeds};

use crate::trace;

type Found = Option<Interval>;

struct Recursion<'a> {
    context: &'a Context<usize>,
    marking: Marking<'a, usize>,
    length: u64,
    steps: Cell<u64>,
}

impl Recursion<'_> {
    fn holds(&self, at: Option<Subformula<'_, usize>>, time: u64, absent: bool) -> bool {
        at.map_or(absent, |at| self.marking.truth(at, time) == Truth::True)
    }

    fn both(&self, a: Found, b: Found) -> Found {
        a.zip(b).map(|(a, b)| if self.context.direction().weakens(a, b) { b } else { a })
    }

    fn either(&self, a: Found, b: Found) -> Found {
        a.zip(b).map(|(a, b)| if self.context.direction().weakens(a, b) { a } else { b }).or(a).or(b)
    }

    /// The offsets of the covering interval, at one step each.
    fn scan(&self, interval: Interval) -> impl Iterator<Item = u64> {
        let covering = interval.lower()..=interval.lower() + self.length;
        covering.take_while(move |&i| interval.contains(i)).inspect(|_| self.steps.set(self.steps.get() + 1))
    }

    fn hole(&self, time: u64) -> Found {
        let (hole, written) = (self.context.hole(), self.context.interval());
        let (p, q) = (hole.operand(Side::Right).and(hole.operand(Side::Left)), hole.operands().next_back());
        let up_to = |upper| written.with_upper(Some(upper)).ok();
        if self.context.direction() == Direction::Extend {
            let ends = |&i: &u64| self.holds(q, time + i, true) || !self.holds(p, time + i, true);
            let met = self.scan(written.with_upper(None).unwrap()).find(ends);
            self.both(Some(written), up_to(met.filter(|i| self.holds(q, time + i, true))?))
        } else {
            match self
                .scan(written)
                .find(|i| !self.holds(q, time + i, true) || self.holds(p, time + i, false))
            {
                Some(i) if !self.holds(q, time + i, true) => up_to(i.checked_sub(1)?),
                _ => Some(written),
            }
        }
    }

    fn weaken(&self, at: Subformula<'_, usize>, time: u64) -> Found {
        let (hole, written) = (self.context.hole(), Some(self.context.interval()));
        if at.index() == hole.index() {
            return self.hole(time);
        }
        if !at.contains(hole) {
            return written.filter(|_| self.holds(Some(at), time, true));
        }
        let (left, right) = (at.operands().next().unwrap(), at.operands().next_back().unwrap());
        match *at.node() {
            Node::And => self.both(self.weaken(left, time), self.weaken(right, time)),
            Node::Or => self.either(self.weaken(left, time), self.weaken(right, time)),
            Node::Next => self.weaken(left, time + 1),
            Node::Timed(operator, interval) if operator.is_existential() => {
                let (mut kept, mut best) = (written, None);
                for i in self.scan(interval) {
                    best = self.either(best, self.both(kept, self.weaken(right, time + i)));
                    kept = if operator.is_binary() {
                        self.both(kept, self.weaken(left, time + i))
                    } else {
                        kept
                    };
                }
                best
            }
            Node::Timed(operator, interval) => {
                let (mut released, mut needed) = (None, written);
                for i in self.scan(interval) {
                    needed = self.both(needed, self.either(released, self.weaken(right, time + i)));
                    released = if operator.is_binary() {
                        self.either(released, self.weaken(left, time + i))
                    } else {
                        None
                    };
                }
                needed
            }
            _ => unreachable!("the context is in negation normal form"),
        }
    }
}

#[test]
fn the_corrected_recursion_agrees_and_keeps_its_step_bound() {
    let is_published = |at: Subformula<'_, usize>| match at.node() {
        Node::Timed(operator, _) => Temporal::ALL[..4].contains(operator),
        node => matches!(node, Node::Next) || !node.is_temporal(),
    };
    let mut compared = 0;
    for mut rng in seeds(15_000) {
        let (context, word) = (context(&mut rng, 3).nnf().unwrap(), Word::lasso(&mut rng, 10));
        if !context.formula().subformulas().all(is_published) {
            continue;
        }
        let (trace, length) = (trace(&word), word.rows.len() as u64);
        let slow = Recursion {
            context: &context,
            marking: trace.mark(context.formula()).unwrap(),
            length,
            steps: 0.into(),
        };
        assert_eq!(slow.weaken(context.formula().root(), 0), trace.strongest_unrefuted(&context).unwrap());

        let (size, depth) =
            (context.path().steps().len() as u64 + 1, context.formula().temporal_depth() as u32);
        assert!((1..=size * (length + 1).pow(depth)).contains(&slow.steps.get()));
        compared += 1;
    }
    assert!(compared > 3000);
}
