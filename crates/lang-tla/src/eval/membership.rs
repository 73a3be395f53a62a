//! Tests membership by a set's definition, so that the set need not be listed or even be finite.

use certes_syntax::with_stack;

use super::{Eval, Evaluator};
use crate::fault::Cause;
use crate::program::{Infinite, NodeId, Op, SetOp};
use crate::value::{Kind, Shape, Value};

/// Tests many values against one set, which it evaluates at most once.
pub(super) struct Tester {
    node: NodeId,
    is_structural: bool,
    value: Option<Value>,
}

impl Evaluator<'_> {
    #[inline]
    pub(super) fn tester(&self, set: NodeId) -> Tester {
        let is_structural = match self.program.op(self.program.bare(set)) {
            Op::Set(SetOp::Map(_) | SetOp::List(_)) => false,
            op => matches!(op, Op::Set(_) | Op::If(..) | Op::Reset(..) | Op::Deep(_)),
        };
        Tester { node: set, is_structural, value: None }
    }

    #[inline]
    pub(super) fn passes(&mut self, tester: &mut Tester, element: Value) -> Eval<bool> {
        let set = match tester.value {
            _ if tester.is_structural => return self.contains(tester.node, element),
            Some(set) => set,
            None => *tester.value.insert(self.value(tester.node)?),
        };
        self.has(tester.node, set, element)
    }

    fn all_pass(&mut self, set: NodeId, elements: impl Iterator<Item = Value>) -> Eval<bool> {
        let mut tester = self.tester(set);
        for element in elements {
            if !self.passes(&mut tester, element)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    pub(super) fn is_subset(&mut self, part: NodeId, whole: NodeId) -> Eval<Value> {
        let (mut members, mut tester) = (self.members(part)?, self.tester(whole));
        while let Some(member) = self.next_member(part, &mut members)? {
            if !self.passes(&mut tester, member)? {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Whether a set that has been evaluated has an element.
    #[inline]
    pub(super) fn has(&mut self, node: NodeId, set: Value, element: Value) -> Eval<bool> {
        let (Shape::Set, elements) = self.heap.open(set) else {
            return self.resume(node, set, "a set", |evaluator, node| match evaluator.program.op(node) {
                Op::Set(op) => evaluator.satisfies(node, op, element),
                _ => Err(evaluator.fail(Cause::Meaningless, node, "expected a set, found a function")),
            });
        };
        if self.heap.position(elements, element).is_some() {
            return Ok(true);
        }
        match elements.iter().next_back() {
            Some(last) if !(set.is_exact() && element.is_exact()) => {
                Err(self.incomparable(node, element, last))
            }
            Some(last) => self.check_alike(node, element, last).map(|()| false),
            None => Ok(false),
        }
    }

    #[inline]
    pub(super) fn contains(&mut self, set: NodeId, element: Value) -> Eval<bool> {
        match self.program.op(set) {
            Op::Constant(value) => self.has(set, *value, element),
            Op::Slot(slot) => self.has(set, self.slot(*slot), element),
            _ => self.contains_computed(set, element),
        }
    }

    fn contains_computed(&mut self, set: NodeId, element: Value) -> Eval<bool> {
        match *self.program.op(self.program.bare(set)) {
            Op::If(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.contains(chosen, element)
            }
            Op::Reset(ref slots, body) => {
                self.reset(slots);
                self.contains(body, element)
            }
            Op::Deep(body) => {
                self.tick(set)?;
                with_stack(|| self.contains(body, element))
            }
            Op::Set(ref op) if !matches!(op, SetOp::Map(_)) => self.satisfies(set, op, element),
            _ => {
                let value = self.value(set)?;
                self.has(set, value, element)
            }
        }
    }

    /// A model value is in no set of another kind. Of any other value that is not known.
    #[cold]
    fn unlike(&mut self, set: NodeId, element: Value) -> Eval<bool> {
        if element.is_model_value() {
            return Ok(false);
        }
        let cause = if element.is_exact() { Cause::Meaningless } else { Cause::Unlistable };
        Err(self.fail(cause, set, format!("cannot tell whether {} is in this set", self.heap.brief(element))))
    }

    fn satisfies(&mut self, node: NodeId, op: &SetOp, element: Value) -> Eval<bool> {
        let heap = self.heap;
        match *op {
            SetOp::List(ref items) => {
                for &item in items {
                    let item = self.value(item)?;
                    if self.equal(node, element, item)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            SetOp::Infinite(Infinite::Anything) => Ok(true),
            SetOp::Infinite(Infinite::Strings) if heap.kind(element) == Kind::Text => Ok(true),
            SetOp::Infinite(set @ (Infinite::Naturals | Infinite::Integers))
                if let Some(number) = heap.as_integer(element) =>
            {
                Ok(number >= 0 || set == Infinite::Integers)
            }
            SetOp::Range(low, high) => {
                let range = self.integer(low)?..=self.integer(high)?;
                match heap.as_integer(element) {
                    Some(number) => Ok(range.contains(&number)),
                    None => Ok(!range.is_empty() && self.unlike(node, element)?),
                }
            }
            // Either side may be of another kind than the element, as in `Nat \cup {"none"}`.
            SetOp::Union(a, b) => match self.contains(a, element) {
                Ok(found) => Ok(found || self.contains(b, element)?),
                Err(failed) if self.scratch.problem.cause != Cause::Meaningless => Err(failed),
                Err(_) => {
                    let problem = self.scratch.problem.clone();
                    if self.contains(b, element)? { Ok(true) } else { Err(self.raise(&problem)) }
                }
            },
            SetOp::Intersection(a, b) => Ok(self.contains(a, element)? && self.contains(b, element)?),
            SetOp::Difference(a, b) => Ok(self.contains(a, element)? && !self.contains(b, element)?),
            SetOp::Filter(bind) => Ok(self.contains(bind.set, element)? && {
                self.set_slot(bind.slot, element);
                self.truth(bind.body)?
            }),
            SetOp::Map(_) => Err(self.unlistable(node)),
            SetOp::Flatten(sets) => self.is_in_some(sets, element),
            SetOp::Subsets(set) if let (Shape::Set, elements) = heap.open(element) => {
                self.all_pass(set, elements.iter())
            }
            SetOp::Sequences(set) if let Some((keys, values)) = heap.as_function(element) => {
                Ok(keys.is_none() && self.all_pass(set, values.iter())?)
            }
            SetOp::Functions(from, to) if let Some((_, values)) = heap.as_function(element) => {
                let domain = self.value(from)?;
                self.elements(from, domain)?;
                self.check_exact(from, domain)?;
                Ok(self.has_domain(element, domain) && self.all_pass(to, values.iter())?)
            }
            SetOp::Product(domain, ref sets) if let Some((_, values)) = heap.as_function(element) => {
                if !self.has_domain(element, domain) {
                    return Ok(false);
                }
                for (&set, value) in sets.iter().zip(values.iter()) {
                    if !self.contains(set, value)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => self.unlike(node, element),
        }
    }

    fn is_in_some(&mut self, sets: NodeId, element: Value) -> Eval<bool> {
        let (source, image) = match self.program.op(self.program.bare(sets)) {
            Op::Set(SetOp::Map(bind)) => (bind.set, Some(bind)),
            Op::Set(SetOp::List(items)) => {
                let mut found = items.iter().map(|&set| self.contains(set, element));
                return found.find(|found| !matches!(found, Ok(false))).unwrap_or(Ok(false));
            }
            _ => (sets, None),
        };
        let mut members = self.members(source)?;
        while let Some(member) = self.next_member(source, &mut members)? {
            let is_in = match image {
                Some(bind) => {
                    self.set_slot(bind.slot, member);
                    self.contains(bind.body, element)?
                }
                None => self.has(sets, member, element)?,
            };
            if is_in {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
