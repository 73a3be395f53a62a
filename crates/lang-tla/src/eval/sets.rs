//! Builds sets, and suspends those that cannot be listed.

use certes_syntax::with_stack;

use super::members::Members;
use super::{Eval, Evaluator, Failed};
use crate::fault::Cause;
use crate::program::{Bind, NodeId, Op, Read, SetOp};
use crate::value::{Buffer, Heap, Items, Shape, Value};

/// A range, a power set or a set of functions is listed up to this size. A larger one can still be tested
/// for membership, counted and gone through.
pub(crate) const MOST_GENERATED: i64 = 1 << 20;

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn set(&mut self, node: NodeId, op: &SetOp) -> Eval<Value> {
        self.list(node, op).or_else(|Failed| self.suspend(node))
    }

    /// After a failure to list a node's value, a value that stands for it.
    #[cold]
    pub(super) fn suspend(&mut self, node: NodeId) -> Eval<Value> {
        if self.scratch.problem.cause != Cause::Unlistable
            || matches!(self.program.op(node), Op::Set(SetOp::List(_)))
        {
            return Err(Failed);
        }
        let mut words = Buffer::from_slice(&[Value::count(node as usize)]);
        for read in self.program.settle(self.program.facts(node).reads.to_vec()) {
            match read {
                Read::Slot(slot) => words.extend([Value::count(slot as usize), self.slot(slot)]),
                Read::Cache(slot) => words.extend([Value::count(slot as usize), Value::UNSET]),
                Read::Function(_) => return Err(Failed),
            }
        }
        self.intern(node, Shape::Suspended, &words)
    }

    /// Runs `inner` on the node of a suspended value, with that node's inputs as they were.
    ///
    /// Every slot is put back afterwards: a value that a recursion built may be resumed from within its own
    /// node, which still needs its bound names.
    #[cold]
    pub(super) fn resume<T>(
        &mut self,
        at: NodeId,
        value: Value,
        wanted: &str,
        inner: impl FnOnce(&mut Self, NodeId) -> Eval<T>,
    ) -> Eval<T> {
        let (Shape::Suspended, words) = self.heap.open(value) else {
            return Err(self.expected(wanted, at, value));
        };
        let number = |word: Value| word.as_small().unwrap_or(0) as u32;
        let slots = Vec::from_iter(words.rest().iter().step_by(2).map(number));
        let saved = self.scratch.slots.clone();
        self.restore(&slots, &Buffer::from_iter(words.rest().rest().iter().step_by(2)));
        let result = with_stack(|| inner(self, number(words.at(0))));
        self.scratch.slots = saved;
        result
    }

    fn list(&mut self, node: NodeId, op: &SetOp) -> Eval<Value> {
        let mut out = Buffer::new();
        match *op {
            SetOp::List(ref items) => {
                self.values(items, &mut out)?;
                return self.set_of(node, &mut out);
            }
            SetOp::Union(a, b) => {
                let (left, right) = (self.value(a)?, self.value(b)?);
                let (elements, others) = (self.elements(a, left)?, self.elements(b, right)?);
                self.merge(node, elements, others, &mut out)?;
                if out.len() == elements.len() || out.len() == others.len() {
                    return Ok(if out.len() == elements.len() { left } else { right });
                }
            }
            SetOp::Intersection(a, b) => {
                let (members, other) = match self.members(a) {
                    Err(Failed) if self.scratch.problem.cause == Cause::Unlistable => (self.members(b)?, a),
                    members => (members?, b),
                };
                self.keep_those_in(node, members, other, true, &mut out)?;
            }
            SetOp::Difference(a, b) => {
                let members = self.members(a)?;
                self.keep_those_in(node, members, b, false, &mut out)?;
            }
            SetOp::Filter(ref bind) => {
                let members = self.members(bind.set)?;
                let most = members.most_listed();
                self.each_kept(bind, members, |evaluator, member| {
                    evaluator.push(node, &mut out, most, member)
                })?
            }
            SetOp::Map(bind) => {
                let mut members = self.members(bind.set)?;
                let most = members.most_listed();
                while let Some(member) = self.next_member(bind.set, &mut members)? {
                    self.set_slot(bind.slot, member);
                    let image = self.value(bind.body)?;
                    self.push(node, &mut out, most, image)?;
                }
                return self.set_of(node, &mut out);
            }
            SetOp::Flatten(sets) => {
                for set in self.listed(sets)?.iter() {
                    self.elements(sets, set)?
                        .iter()
                        .try_for_each(|element| self.push(node, &mut out, Heap::LARGEST - 1, element))?;
                }
                return self.set_of(node, &mut out);
            }
            SetOp::Sequences(set) if self.value(set)? == Value::EMPTY_SET => out.push(Value::EMPTY_SEQUENCE),
            _ => {
                let mut members = self.generate(node, op)?;
                if members.len() > MOST_GENERATED {
                    return Err(self.unlistable(node));
                } else if self.scratch.is_folding && members.len() > self.scratch.ticks.into() {
                    self.check_budget(node)?;
                }
                while let Some(member) = self.next_member(node, &mut members)? {
                    out.push(member);
                }
            }
        }
        self.intern(node, Shape::Set, &out)
    }

    #[inline]
    fn push(&mut self, node: NodeId, out: &mut Buffer, most: usize, item: Value) -> Eval<()> {
        out.push(item);
        if out.len() <= most { Ok(()) } else { Err(self.unlistable(node)) }
    }

    #[inline]
    fn each_kept(
        &mut self,
        bind: &Bind,
        mut members: Members<'a>,
        mut take: impl FnMut(&mut Self, Value) -> Eval<()>,
    ) -> Eval<()> {
        while let Some(member) = self.next_member(bind.set, &mut members)? {
            self.set_slot(bind.slot, member);
            if self.truth(bind.body)? {
                take(self, member)?;
            }
        }
        Ok(())
    }

    fn keep_those_in(
        &mut self,
        node: NodeId,
        mut members: Members<'a>,
        other: NodeId,
        wanted: bool,
        out: &mut Buffer,
    ) -> Eval<()> {
        let (mut other, most) = (self.tester(other), members.most_listed());
        while let Some(member) = self.next_member(node, &mut members)? {
            if self.passes(&mut other, member)? == wanted {
                self.push(node, out, most, member)?;
            }
        }
        Ok(())
    }

    fn merge(&mut self, node: NodeId, a: Items<'_>, b: Items<'_>, out: &mut Buffer) -> Eval<()> {
        let (mut long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
        if let (Some(one), Some(other)) = (long.iter().next_back(), short.iter().next_back()) {
            self.check_alike(node, one, other)?;
        }
        out.reserve(a.len() + b.len());
        let is_sparse = 4 * short.len() < long.len();
        for item in short.iter() {
            let place = if is_sparse {
                self.heap.bisect(long, item).unwrap_or_else(|place| place)
            } else {
                long.iter().take_while(|&next| self.heap.compare(next, item).is_lt()).count()
            };
            let (before, after) = long.split_at(place);
            out.extend(before.iter());
            long = if after.get(0) == Some(item) { after.rest() } else { after };
            out.push(item);
        }
        out.extend(long.iter());
        Ok(())
    }

    /// Fails for values of unlike kinds, which no set can tell apart.
    #[inline]
    pub(super) fn check_alike(&mut self, node: NodeId, a: Value, b: Value) -> Eval<()> {
        let are_alike = a.is_model_value() || b.is_model_value() || self.heap.kind(a) == self.heap.kind(b);
        if are_alike || !(a.is_exact() && b.is_exact()) { Ok(()) } else { Err(self.incomparable(node, a, b)) }
    }

    /// The set of items that may be in any order, and may repeat.
    pub(crate) fn set_of(&mut self, node: NodeId, items: &mut Buffer) -> Eval<Value> {
        items.sort_unstable_by(|&a, &b| self.heap.compare(a, b));
        items.dedup();
        if let (Some(&first), Some(&last)) = (items.iter().find(|item| !item.is_model_value()), items.last())
        {
            self.check_alike(node, first, last)?;
        }
        self.intern(node, Shape::Set, items)
    }

    #[inline(never)]
    pub(super) fn cardinality(&mut self, node: NodeId, set: NodeId) -> Eval<Value> {
        let mut count = 0;
        match self.program.op(set) {
            Op::Set(SetOp::Filter(bind)) => {
                let members = self.members(bind.set)?;
                self.each_kept(bind, members, |evaluator, member| {
                    count += 1;
                    evaluator.check_exact(set, member)
                })?
            }
            _ => match self.members(set)? {
                members if members.may_repeat() => return Err(self.unlistable(set)),
                members => count = members.len(),
            },
        }
        self.number(node, count)
    }

    /// Fails for a value that could equal another word.
    #[inline]
    pub(crate) fn check_exact(&mut self, node: NodeId, value: Value) -> Eval<()> {
        match value.is_exact() {
            true => Ok(()),
            false => Err(self.fail(Cause::Unlistable, node, "this value is infinite, or too large to list")),
        }
    }
}
