//! Evaluates a program's nodes.

mod action;
mod functions;
mod logic;
mod members;
mod membership;
mod memo;
mod natives;
mod scratch;
mod sets;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use certes_model_check::StopReason;
use certes_syntax::with_stack;
pub(crate) use scratch::{Pool, Scratch};
pub(crate) use sets::MOST_GENERATED;

use crate::fault::{Cause, Problem};
use crate::program::{FunctionId, Lifetime, NodeId, Op, Program, Slot};
use crate::value::{Buffer, Heap, Shape, Value};

const DEEPEST_CALL: u32 = 100_000;
const TICKS_BETWEEN_CHECKS: u32 = 1 << 12;

/// The problem itself is left in the scratch, so that results stay in registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failed;

pub(crate) type Eval<T> = Result<T, Failed>;

pub(crate) struct Evaluator<'a> {
    program: &'a Program,
    pub(crate) heap: &'a Heap,
    pub(crate) scratch: &'a mut Scratch,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(crate) fn new(program: &'a Program, scratch: &'a mut Scratch) -> Self {
        scratch.fit(program);
        Self { program, heap: &program.heap, scratch }
    }

    /// The value of a node with no inputs, unless that takes long, fails or prints.
    pub(crate) fn fold(&mut self, node: NodeId, ticks: u32) -> Option<Value> {
        (self.scratch.ticks, self.scratch.is_folding) = (ticks, true);
        let value = self.finish(|evaluator| evaluator.value(node));
        self.scratch.is_folding = false;
        value.ok().filter(|value| value.is_exact())
    }

    /// Does some whole piece of work, and gives its problem if it fails.
    #[inline]
    pub(crate) fn finish<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Result<T, Problem> {
        work(self).map_err(|Failed| self.scratch.problem.clone())
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn fail(&mut self, cause: Cause, node: NodeId, message: impl Into<String>) -> Failed {
        self.scratch.problem = Problem::new(cause, self.program.facts(node).place, message);
        Failed
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn expected(&mut self, wanted: &str, node: NodeId, found: Value) -> Failed {
        let cause =
            if self.heap.open(found).0 == Shape::Suspended { Cause::Unlistable } else { Cause::Meaningless };
        let message = match cause {
            Cause::Unlistable => format!("expected {wanted}, but this is infinite or too large to list"),
            _ => format!("expected {wanted}, found {}", self.heap.brief(found)),
        };
        self.fail(cause, node, message)
    }

    #[cold]
    #[inline(never)]
    fn incomparable(&mut self, node: NodeId, a: Value, b: Value) -> Failed {
        let cause = if a.is_exact() && b.is_exact() { Cause::Meaningless } else { Cause::Unlistable };
        self.fail(cause, node, format!("cannot compare {} with {}", self.heap.brief(a), self.heap.brief(b)))
    }

    /// Called at each turn of a loop.
    #[inline]
    fn tick(&mut self, node: NodeId) -> Eval<()> {
        self.scratch.ticks = self.scratch.ticks.saturating_sub(1);
        if self.scratch.ticks == 0 { self.check_budget(node) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn check_budget(&mut self, node: NodeId) -> Eval<()> {
        let (budget, bytes) = (&self.program.budget, self.heap.bytes() + 4 * self.scratch.steps.capacity());
        let spent = if self.scratch.is_folding { Err(StopReason::Cancelled) } else { Ok(()) };
        spent
            .and(budget.check())
            .and(budget.check_memory(bytes))
            .map_err(|reason| self.stop(node, reason))?;
        self.scratch.ticks = TICKS_BETWEEN_CHECKS;
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn stop(&mut self, node: NodeId, reason: StopReason) -> Failed {
        self.fail(Cause::Stopped(reason), node, reason.to_string())
    }

    #[inline]
    pub(crate) fn intern(&mut self, node: NodeId, shape: Shape, words: &[Value]) -> Eval<Value> {
        self.heap.intern(&mut self.scratch.interner, shape, words).ok_or_else(|| self.out_of_room(node))
    }

    #[cold]
    fn out_of_room(&mut self, node: NodeId) -> Failed {
        self.stop(node, StopReason::Memory(Heap::CAPACITY))
    }

    #[inline]
    fn slot(&self, slot: Slot) -> Value {
        self.scratch.slots[slot as usize]
    }

    #[inline]
    fn set_slot(&mut self, slot: Slot, value: Value) {
        self.scratch.slots[slot as usize] = value;
    }

    #[inline]
    fn reset(&mut self, slots: &[Slot]) {
        slots.iter().for_each(|&slot| self.set_slot(slot, Value::UNSET));
    }

    #[inline(always)]
    pub(crate) fn value(&mut self, node: NodeId) -> Eval<Value> {
        match self.program.op(node) {
            Op::Constant(value) => Ok(*value),
            Op::Slot(slot) => Ok(self.slot(*slot)),
            Op::Checked(slot) | Op::Cached(slot, ..) if !self.slot(*slot).is_marker() => Ok(self.slot(*slot)),
            _ => self.evaluate(node),
        }
    }

    #[inline(always)]
    pub(crate) fn truth(&mut self, node: NodeId) -> Eval<bool> {
        let value = self.value(node)?;
        value.as_boolean().ok_or_else(|| self.expected("TRUE or FALSE", node, value))
    }

    #[inline(always)]
    fn integer(&mut self, node: NodeId) -> Eval<i32> {
        let value = self.value(node)?;
        self.heap.as_integer(value).ok_or_else(|| self.expected("an integer", node, value))
    }

    #[inline]
    pub(crate) fn number(&mut self, node: NodeId, number: i64) -> Eval<Value> {
        Value::small(number).map_or_else(|| self.large_number(node, number), Ok)
    }

    #[cold]
    #[inline(never)]
    fn large_number(&mut self, node: NodeId, number: i64) -> Eval<Value> {
        let number = i32::try_from(number)
            .map_err(|_| self.fail(Cause::Meaningless, node, "this overflows 32 bits"))?;
        self.heap.integer(&mut self.scratch.interner, number).ok_or_else(|| self.out_of_room(node))
    }

    #[inline(always)]
    fn equal(&mut self, node: NodeId, a: Value, b: Value) -> Eval<bool> {
        if a == b || self.heap.are_distinct(a, b) { Ok(a == b) } else { Err(self.incomparable(node, a, b)) }
    }

    fn values(&mut self, nodes: &[NodeId], out: &mut Buffer) -> Eval<()> {
        for &node in nodes {
            out.push(self.value(node)?);
        }
        Ok(())
    }

    /// Only jumps: each arm is a function of its own, so that none pays for another's stack frame.
    #[inline(never)]
    fn evaluate(&mut self, node: NodeId) -> Eval<Value> {
        match *self.program.op(node) {
            Op::Constant(value) => Ok(value),
            Op::Slot(slot) | Op::Checked(slot) => self.checked(node, slot),
            Op::Fail(ref problem) => self.raised(problem),
            Op::Cached(slot, lifetime, body) => self.cached(slot, lifetime, body),
            Op::Reset(ref slots, body) => self.afresh(slots, body),
            Op::Once(ref known, body) => self.once(known, body),
            Op::Memo(ref memo, body) => self.remembered(memo, body),
            Op::Deep(body) => self.deep(body),
            Op::Call(function, ref arguments) => self.call_for_value(node, function, arguments),
            Op::Not(operand) => self.not(operand),
            Op::And(ref operands) => self.junction(Value::TRUE, operands),
            Op::Or(ref operands) => self.junction(Value::FALSE, operands),
            Op::If(condition, then, otherwise) => self.choice(condition, then, otherwise),
            Op::Equal(a, b) => self.equality(node, a, b),
            Op::In(element, set) => self.membership(element, set),
            Op::Subset(part, whole) => self.is_subset(part, whole),
            Op::Less(a, b) => self.less(a, b),
            Op::Forall(ref bind) => self.quantify(bind, false),
            Op::Exists(ref bind) => self.quantify(bind, true),
            Op::Enabled(action) => self.is_enabled(action),
            Op::Failing(ref guards) => self.failing(guards),
            Op::Arithmetic(operator, a, b) => self.arithmetic(node, operator, a, b),
            Op::Native(native, ref arguments) => self.native(node, native, arguments),
            Op::Len(sequence) => self.length(sequence),
            Op::Cardinality(set) => self.cardinality(node, set),
            Op::Choose(ref bind) => self.choose(node, bind),
            Op::Fold(ref bind, total, start) => self.folded(node, bind, total, start),
            Op::Tuple(ref items) => self.record(node, None, items),
            Op::Record(domain, ref items) => self.record(node, Some(domain), items),
            Op::Function(ref bind) => self.function(node, bind),
            Op::Apply(function, key) => self.application(node, function, key),
            Op::Field(function, key, ref hint) => self.field(node, function, key, hint),
            Op::Pointwise(function, key) => self.at_point(node, function, key),
            Op::Component(tuple, index, size) => self.component(tuple, index, size),
            Op::Domain(function) => self.domain(function),
            Op::Except(function, ref updates) => self.except(node, function, updates),
            Op::Set(ref set) => self.set(node, set),
            Op::Act(_) => self.is_enabled(node),
        }
    }

    #[inline(never)]
    fn checked(&mut self, node: NodeId, slot: Slot) -> Eval<Value> {
        let value = self.slot(slot);
        if value.is_marker() { Err(self.missing(node, value)) } else { Ok(value) }
    }

    #[inline(never)]
    fn cached(&mut self, slot: Slot, lifetime: Lifetime, body: NodeId) -> Eval<Value> {
        let held = self.slot(slot);
        if held == Value::UNSET { self.fill(slot, lifetime, body) } else { Ok(held) }
    }

    #[inline(never)]
    fn afresh(&mut self, slots: &[Slot], body: NodeId) -> Eval<Value> {
        self.reset(slots);
        self.evaluate(body)
    }

    #[inline(never)]
    fn once(&mut self, known: &AtomicU32, body: NodeId) -> Eval<Value> {
        let mut value = Value::from_bits(known.load(Acquire));
        if value == Value::UNSET {
            value = self.evaluate(body)?;
            known.store(value.bits(), Release);
        }
        Ok(value)
    }

    #[cold]
    #[inline(never)]
    fn raised(&mut self, problem: &Problem) -> Eval<Value> {
        Err(self.raise(problem))
    }

    #[cold]
    #[inline(never)]
    fn raise(&mut self, problem: &Problem) -> Failed {
        self.scratch.problem = problem.clone();
        Failed
    }

    #[cold]
    #[inline(never)]
    fn missing(&mut self, node: NodeId, marker: Value) -> Failed {
        match marker.as_deferred().and_then(|number| self.scratch.deferred.get(number)).cloned() {
            Some(problem) => self.raise(&problem),
            None if matches!(*self.program.op(node), Op::Checked(slot) if slot == self.program.statistics()) => {
                self.fail(Cause::Unsupported, node, "only a POSTCONDITION can ask about the search")
            }
            None => self.fail(Cause::Meaningless, node, "this is read before it is given a value"),
        }
    }

    #[inline(never)]
    fn deep(&mut self, body: NodeId) -> Eval<Value> {
        self.tick(body)?;
        with_stack(|| self.value(body))
    }

    #[inline(never)]
    fn fill(&mut self, slot: Slot, lifetime: Lifetime, body: NodeId) -> Eval<Value> {
        let value = self.value(body)?;
        self.set_slot(slot, value);
        match lifetime {
            Lifetime::Scope => {}
            Lifetime::State => self.scratch.state_caches.push(slot),
            Lifetime::Step => self.scratch.step_caches.push(slot),
        }
        Ok(value)
    }

    #[inline(never)]
    fn call_for_value(&mut self, node: NodeId, function: FunctionId, arguments: &[NodeId]) -> Eval<Value> {
        self.call(node, function, arguments, |evaluator, body, _| evaluator.value(body))
    }

    /// Runs `inner` on a function's body, and gives it the caller's values of the function's slots.
    ///
    /// An argument that fails is an error only if it is used, as when it is passed by name.
    fn call<T>(
        &mut self,
        node: NodeId,
        function: FunctionId,
        arguments: &[NodeId],
        inner: impl FnOnce(&mut Self, NodeId, &[Value]) -> Eval<T>,
    ) -> Eval<T> {
        let (function, deferred) = (&self.program.functions[function as usize], self.scratch.deferred.len());
        self.tick(node)?;
        if self.scratch.calls == DEEPEST_CALL {
            let message = format!("this recursion is deeper than the limit of {DEEPEST_CALL} calls");
            return Err(self.fail(Cause::Unsupported, node, message));
        }
        let mut given = Buffer::new();
        for &argument in arguments {
            given.push(match self.value(argument) {
                Ok(value) => value,
                Err(failed)
                    if matches!(self.scratch.problem.cause, Cause::Stopped(_) | Cause::Unsupported) =>
                {
                    return Err(failed);
                }
                Err(Failed) => {
                    self.scratch.deferred.push(self.scratch.problem.clone());
                    Value::deferred(self.scratch.deferred.len() - 1)
                }
            });
        }
        let saved = self.save(&function.owned);
        self.restore(&function.parameters, &given);
        self.scratch.calls += 1;
        let result = with_stack(|| inner(self, function.body, &saved));
        self.scratch.calls -= 1;
        self.restore(&function.owned, &saved);
        self.scratch.deferred.truncate(deferred);
        result
    }

    #[inline]
    fn save(&self, slots: &[Slot]) -> Buffer {
        slots.iter().map(|&slot| self.slot(slot)).collect()
    }

    #[inline]
    fn restore(&mut self, slots: &[Slot], values: &[Value]) {
        slots.iter().zip(values).for_each(|(&slot, &value)| self.set_slot(slot, value));
    }
}
