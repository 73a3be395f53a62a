//! Functions, which include records and tuples.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use certes_syntax::with_stack;

use super::{Eval, Evaluator, Failed};
use crate::fault::Cause;
use crate::program::{Bind, NodeId, Op, Update};
use crate::value::{Buffer, Items, Shape, Value};

/// Whether a set's elements are `1..n`.
#[inline]
fn are_positions(keys: Items<'_>) -> bool {
    keys.len() == 0 || (keys.at(0) == Value::count(1) && keys.at(keys.len() - 1) == Value::count(keys.len()))
}

impl Evaluator<'_> {
    /// The function with these values, which are in the order of its domain.
    pub(super) fn function_on(&mut self, node: NodeId, domain: Value, values: &mut Buffer) -> Eval<Value> {
        if are_positions(self.heap.open(domain).1) {
            return self.intern(node, Shape::Sequence, values);
        }
        self.check_exact(node, domain)?;
        values.insert(0, domain);
        self.intern(node, Shape::Function, values)
    }

    /// The function with these pairs, whose keys differ.
    pub(crate) fn function_of(&mut self, node: NodeId, pairs: &mut [(Value, Value)]) -> Eval<Value> {
        pairs.sort_unstable_by(|a, b| self.heap.compare(a.0, b.0));
        let domain = self.set_of(node, &mut pairs.iter().map(|pair| pair.0).collect())?;
        self.function_on(node, domain, &mut pairs.iter().map(|pair| pair.1).collect())
    }

    pub(super) fn has_domain(&self, function: Value, domain: Value) -> bool {
        match self.heap.open(function) {
            (Shape::Function, words) => words.at(0) == domain,
            (_, values) => Some(self.heap.open(domain).1)
                .is_some_and(|keys| keys.len() == values.len() && are_positions(keys)),
        }
    }

    #[inline(never)]
    pub(super) fn record(&mut self, node: NodeId, domain: Option<Value>, items: &[NodeId]) -> Eval<Value> {
        let mut words = Buffer::new();
        words.extend(domain);
        self.values(items, &mut words)?;
        self.intern(node, if domain.is_some() { Shape::Function } else { Shape::Sequence }, &words)
    }

    #[inline(never)]
    pub(super) fn function(&mut self, node: NodeId, bind: &Bind) -> Eval<Value> {
        let domain = self.value(bind.set)?;
        let Ok(keys) = self.elements(bind.set, domain) else { return self.suspend(node) };
        let mut values = Buffer::new();
        for key in keys.iter() {
            self.tick(node)?;
            self.set_slot(bind.slot, key);
            values.push(self.value(bind.body)?);
        }
        self.function_on(node, domain, &mut values)
    }

    /// Which of a stored function's words is its value at a key.
    #[inline(always)]
    fn word_at(&self, shape: Shape, words: Items<'_>, key: Value) -> Option<usize> {
        match shape {
            Shape::Sequence => {
                Some(key.bits().wrapping_sub(Value::count(1).bits()) as usize).filter(|&at| at < words.len())
            }
            Shape::Function => Some(self.heap.position(self.heap.open(words.at(0)).1, key)? + 1),
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn application(&mut self, node: NodeId, function: NodeId, key: NodeId) -> Eval<Value> {
        let Ok(whole) = self.value(function) else { return self.apply_partial(node, function, key) };
        let key = self.value(key)?;
        self.apply(node, whole, key)
    }

    #[inline(never)]
    pub(super) fn field(
        &mut self,
        node: NodeId,
        function: NodeId,
        key: Value,
        hint: &AtomicU64,
    ) -> Eval<Value> {
        let whole = self.value(function)?;
        let ((shape, words), known) = (self.heap.open(whole), hint.load(Relaxed));
        if shape == Shape::Function && words.at(0).bits() == known as u32 {
            return Ok(words.at((known >> 32) as usize));
        }
        let Some(at) = self.word_at(shape, words, key) else { return self.apply_unlisted(node, whole, key) };
        // It is set only once, since threads would fight over a hint that kept changing.
        if known == 0 && shape == Shape::Function {
            hint.store((at as u64) << 32 | u64::from(words.at(0).bits()), Relaxed);
        }
        Ok(words.at(at))
    }

    #[inline(never)]
    pub(super) fn at_point(&mut self, node: NodeId, function: NodeId, key: NodeId) -> Eval<Value> {
        let key = self.value(key)?;
        self.pointwise(node, function, key)
    }

    #[inline(always)]
    fn apply(&mut self, node: NodeId, function: Value, key: Value) -> Eval<Value> {
        let (shape, words) = self.heap.open(function);
        match self.word_at(shape, words, key) {
            Some(at) => Ok(words.at(at)),
            None => self.apply_unlisted(node, function, key),
        }
    }

    #[cold]
    #[inline(never)]
    fn apply_unlisted(&mut self, node: NodeId, function: Value, key: Value) -> Eval<Value> {
        if self.heap.as_function(function).is_none() {
            return self.resume(node, function, "a function", |evaluator, inner| {
                match evaluator.program.op(inner) {
                    Op::Set(_) => {
                        Err(evaluator.fail(Cause::Meaningless, node, "expected a function, found a set"))
                    }
                    _ => evaluator.pointwise(node, inner, key),
                }
            });
        }
        let message =
            format!("{} is not in the domain of {}", self.heap.brief(key), self.heap.brief(function));
        Err(self.fail(Cause::Meaningless, node, message))
    }

    /// After a function failed to be built: it may still have a value at this key.
    #[cold]
    #[inline(never)]
    fn apply_partial(&mut self, node: NodeId, function: NodeId, key: NodeId) -> Eval<Value> {
        let is_constructor = matches!(self.program.op(self.program.bare(function)), Op::Function(_));
        if !is_constructor || matches!(self.scratch.problem.cause, Cause::Stopped(_)) {
            return Err(Failed);
        }
        let key = self.value(key)?;
        self.pointwise(node, function, key)
    }

    #[inline(never)]
    pub(super) fn pointwise(&mut self, node: NodeId, function: NodeId, key: Value) -> Eval<Value> {
        match *self.program.op(self.program.bare(function)) {
            Op::Function(bind) if self.contains(bind.set, key)? => {
                self.set_slot(bind.slot, key);
                self.value(bind.body)
            }
            Op::Function(_) => {
                let message = format!("{} is not in the domain of this function", self.heap.brief(key));
                Err(self.fail(Cause::Meaningless, node, message))
            }
            Op::Deep(inner) => with_stack(|| self.pointwise(node, inner, key)),
            Op::Except(inner, ref updates) => {
                let mut value = self.pointwise(node, inner, key)?;
                for update in updates {
                    let changed = self.value(update.path[0])?;
                    if self.equal(node, changed, key)? {
                        value = self.updated(node, value, &update.path[1..], update)?;
                    }
                }
                Ok(value)
            }
            _ => {
                let function = self.value(function)?;
                self.apply(node, function, key)
            }
        }
    }

    #[inline(never)]
    pub(super) fn component(&mut self, tuple: NodeId, index: u32, size: u32) -> Eval<Value> {
        let value = self.value(tuple)?;
        match self.heap.open(value) {
            (Shape::Sequence, items) if items.len() == size as usize => Ok(items.at(index as usize)),
            _ => Err(self.not_a_tuple(tuple, size, value)),
        }
    }

    #[cold]
    fn not_a_tuple(&mut self, node: NodeId, size: u32, found: Value) -> Failed {
        self.expected(&format!("a tuple of {size}"), node, found)
    }

    #[inline(never)]
    pub(super) fn domain(&mut self, function: NodeId) -> Eval<Value> {
        let value = self.value(function)?;
        match self.heap.open(value) {
            (Shape::Function, words) => Ok(words.at(0)),
            (Shape::Sequence, items) => self.positions(function, items.len()),
            _ => self.resume(function, value, "a function", |evaluator, inner| {
                match *evaluator.program.op(inner) {
                    Op::Function(bind) => evaluator.value(bind.set),
                    Op::Except(inner, _) => evaluator.domain(inner),
                    _ => {
                        Err(evaluator.fail(Cause::Meaningless, function, "expected a function, found a set"))
                    }
                }
            }),
        }
    }

    /// `1..length`.
    pub(super) fn positions(&mut self, node: NodeId, length: usize) -> Eval<Value> {
        if let Some(&known) = self.scratch.positions.get(length) {
            return Ok(known);
        }
        let set = |evaluator: &mut Self, length| {
            evaluator.intern(node, Shape::Set, &Buffer::from_iter((1..=length).map(Value::count)))
        };
        for shorter in self.scratch.positions.len()..=length.min(64) {
            let known = set(self, shorter)?;
            self.scratch.positions.push(known);
        }
        set(self, length)
    }

    #[inline(never)]
    pub(super) fn except(&mut self, node: NodeId, function: NodeId, updates: &[Update]) -> Eval<Value> {
        let old = self.value(function)?;
        if self.heap.as_function(old).is_none() {
            self.expected("a function", function, old);
            return self.suspend(node);
        }
        self.replace(node, old, updates.iter().map(|update| (&update.path[..], update)))
    }

    /// A function after updates, each with what is left of its path.
    #[inline]
    fn replace<'u>(
        &mut self,
        node: NodeId,
        old: Value,
        updates: impl Iterator<Item = (&'u [NodeId], &'u Update)>,
    ) -> Eval<Value> {
        let ((shape, stored), mut words, mut is_changed) = (self.heap.open(old), Buffer::new(), false);
        if !matches!(shape, Shape::Sequence | Shape::Function) {
            return Err(self.expected("a function", node, old));
        }
        words.extend(stored.iter());
        for (path, update) in updates {
            let key = self.value(path[0])?;
            self.check_exact(path[0], key)?;
            if let Some(at) = self.word_at(shape, stored, key) {
                let new = self.updated(node, words[at], &path[1..], update)?;
                is_changed |= std::mem::replace(&mut words[at], new) != new;
            }
        }
        if is_changed { self.intern(node, shape, &words) } else { Ok(old) }
    }

    fn updated(&mut self, node: NodeId, old: Value, path: &[NodeId], update: &Update) -> Eval<Value> {
        if path.is_empty() {
            self.set_slot(update.slot, old);
            return self.value(update.value);
        }
        let mut inner = || self.replace(node, old, std::iter::once((path, update)));
        if path.len().is_multiple_of(8) { with_stack(inner) } else { inner() }
    }
}
