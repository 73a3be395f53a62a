//! Runs actions: a depth-first search for every way to give the next state's variables their values.

use certes_syntax::with_stack;

use super::{Eval, Evaluator, Scratch};
use crate::fault::Cause;
use crate::program::{Act, Bind, NodeId, Op, Slot};
use crate::value::{Buffer, Items, Value};

/// What is left to do once a part of an action has succeeded.
#[derive(Clone, Copy)]
enum Then<'k> {
    /// Ends the search, which has found that a step exists.
    Stop,
    /// Records the step.
    Emit,
    Rest(&'k [NodeId], &'k Then<'k>),
    /// Goes on to these elements of a `\A`, whose body owns the slots.
    Remaining(&'k Bind, &'k [Slot], Items<'k>, &'k Then<'k>),
    /// Gives the slots of a function back to its caller.
    Return(&'k [Slot], &'k [Value], &'k Then<'k>),
}

#[derive(Clone, Copy)]
struct Path {
    /// The innermost node that names the step.
    named: NodeId,
    depth: u32,
}

/// Levels of the search between two checks of the stack.
const STACK_CHECK: u32 = 16;

impl<'a> Evaluator<'a> {
    /// Leaves all the steps of an action in the scratch.
    pub(crate) fn find_steps(&mut self, action: NodeId) -> Eval<()> {
        self.scratch.steps.clear();
        self.run(&[action], &Then::Emit, Path { named: action, depth: 0 }).map(drop)
    }

    #[inline(never)]
    pub(super) fn is_enabled(&mut self, action: NodeId) -> Eval<Value> {
        with_stack(|| self.run(&[action], &Then::Stop, Path { named: action, depth: 0 })).map(Value::boolean)
    }

    /// Whether the search has ended. Its assignments are undone however it returns.
    #[inline]
    fn run(&mut self, conjuncts: &[NodeId], then: &Then<'_>, path: Path) -> Eval<bool> {
        let (assigned, path) = (self.scratch.trail.len(), Path { depth: path.depth + 1, ..path });
        let ended = match path.depth % STACK_CHECK {
            0 => self.run_deep(conjuncts, then, path),
            _ => self.advance(conjuncts, then, path),
        };
        let Scratch { slots, trail, .. } = &mut *self.scratch;
        if trail.len() > assigned {
            trail[assigned..].iter().for_each(|&slot| slots[slot as usize] = Value::UNSET);
            trail.truncate(assigned);
        }
        ended
    }

    #[cold]
    fn run_deep(&mut self, conjuncts: &[NodeId], then: &Then<'_>, path: Path) -> Eval<bool> {
        with_stack(|| self.advance(conjuncts, then, path))
    }

    #[inline(always)]
    fn assign(&mut self, node: NodeId, slot: Slot, value: Value) -> Eval<bool> {
        if self.slot(slot) != Value::UNSET {
            return self.equal(node, self.slot(slot), value);
        }
        self.check_exact(node, value)?;
        self.set_slot(slot, value);
        self.scratch.trail.push(slot);
        Ok(true)
    }

    #[inline(always)]
    fn keep(&mut self, node: NodeId, pairs: &[[Slot; 2]]) -> Eval<bool> {
        for &[new, old] in pairs {
            let Scratch { slots, trail, .. } = &mut *self.scratch;
            let (held, kept) = (slots[new as usize], slots[old as usize]);
            if held == Value::UNSET {
                slots[new as usize] = kept;
                trail.push(new);
            } else if !self.equal(node, held, kept)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn advance<'k>(
        &mut self,
        mut conjuncts: &'k [NodeId],
        mut then: &'k Then<'k>,
        mut path: Path,
    ) -> Eval<bool>
    where
        'a: 'k,
    {
        loop {
            let [node, ref rest @ ..] = *conjuncts else {
                match *then {
                    Then::Rest(rest, after) => (conjuncts, then) = (rest, after),
                    _ => return self.proceed(then, path),
                }
                continue;
            };
            conjuncts = rest;
            let passes = match self.program.op(node) {
                Op::Act(Act::Assign(slot, value)) => {
                    let assigned = self.value(*value)?;
                    self.assign(*value, *slot, assigned)?
                }
                // Most steps end so, and these copies then need no undoing.
                Op::Act(Act::Keep(pairs))
                    if rest.is_empty()
                        && matches!(then, Then::Emit)
                        && self.emit_keeping(path.named, pairs) =>
                {
                    return Ok(false);
                }
                Op::Act(Act::Keep(pairs)) => self.keep(node, pairs)?,
                Op::Act(Act::Reset(slots)) => {
                    self.reset(slots);
                    true
                }
                Op::Act(Act::All(inner)) if rest.is_empty() => {
                    conjuncts = inner;
                    true
                }
                Op::Act(Act::Named(_, _, body)) if rest.is_empty() => {
                    (conjuncts, path.named) = (std::slice::from_ref(body), node);
                    true
                }
                Op::Act(act) if rest.is_empty() => return self.branch(node, act, then, path),
                Op::Act(act) => return self.branch(node, act, &Then::Rest(rest, then), path),
                _ => self.truth(node)?,
            };
            if !passes {
                return Ok(false);
            }
        }
    }

    #[inline(never)]
    fn branch(&mut self, node: NodeId, act: &'a Act, then: &Then<'_>, path: Path) -> Eval<bool> {
        match *act {
            Act::Any(ref options) => {
                self.tick(node)?;
                for option in options {
                    if self.run(std::slice::from_ref(option), then, path)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Act::Guarded(ref guards, ref options) => {
                self.tick(node)?;
                let mut open = (1 << options.len()) - 1;
                for &failing in guards {
                    open &= !self.integer(failing)?;
                }
                while open != 0 {
                    if self.run(&options[open.trailing_zeros() as usize..][..1], then, path)? {
                        return Ok(true);
                    }
                    open &= open - 1;
                }
                Ok(false)
            }
            Act::If(condition, yes, no) => {
                let chosen = if self.truth(condition)? { yes } else { no };
                self.run(&[chosen], then, path)
            }
            Act::AssignIn(slot, set) if self.slot(slot) != Value::UNSET => {
                Ok(self.contains(set, self.slot(slot))? && self.run(&[], then, path)?)
            }
            Act::AssignIn(slot, set) => {
                let ended = self.for_some(set, slot, &[], then, path);
                self.set_slot(slot, Value::UNSET);
                ended
            }
            Act::Exists(bind) => self.for_some(bind.set, bind.slot, &[bind.body], then, path),
            Act::Forall(ref bind, ref owned) => {
                let elements = self.listed(bind.set)?;
                self.run(&[], &Then::Remaining(bind, owned, elements, then), path)
            }
            Act::Call(function, ref arguments) => {
                let owned = &self.program.functions[function as usize].owned;
                self.call(node, function, arguments, |evaluator, body, saved| {
                    evaluator.run(&[body], &Then::Return(owned, saved, then), path)
                })
            }
            Act::Changes(ref pairs) => Ok(self.changes(node, pairs)? && self.run(&[], then, path)?),
            Act::Assign(..) | Act::Keep(_) | Act::Reset(_) | Act::All(_) | Act::Named(..) => {
                self.run(&[node], then, path)
            }
        }
    }

    fn for_some(
        &mut self,
        set: NodeId,
        slot: Slot,
        body: &[NodeId],
        then: &Then<'_>,
        path: Path,
    ) -> Eval<bool> {
        let mut members = self.members(set)?;
        while let Some(member) = self.next_member(set, &mut members)? {
            if body.is_empty() {
                self.check_exact(set, member)?;
            }
            self.set_slot(slot, member);
            if self.run(body, then, path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn changes(&mut self, node: NodeId, pairs: &[NodeId]) -> Eval<bool> {
        let is_free = |pair: &[NodeId]| matches!(*self.program.op(pair[0]), Op::Checked(slot) if self.slot(slot) == Value::UNSET);
        if pairs.chunks(2).any(is_free) {
            return Ok(true);
        }
        for pair in pairs.chunks(2) {
            let (new, old) = (self.value(pair[0])?, self.value(pair[1])?);
            if !self.equal(node, new, old)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn proceed(&mut self, then: &Then<'_>, path: Path) -> Eval<bool> {
        match *then {
            Then::Stop => Ok(true),
            Then::Emit => self.emit(path.named).map(|()| false),
            Then::Rest(rest, after) => self.run(rest, after, path),
            Then::Remaining(bind, owned, elements, after) => match elements.get(0) {
                None => self.run(&[], after, path),
                Some(element) => self.preserving(owned, |evaluator| {
                    evaluator.set_slot(bind.slot, element);
                    evaluator.run(&[bind.body], &Then::Remaining(bind, owned, elements.rest(), after), path)
                }),
            },
            Then::Return(owned, callers, after) => self.preserving(owned, |evaluator| {
                evaluator.restore(owned, callers);
                evaluator.run(&[], after, path)
            }),
        }
    }

    /// The search may come back to branches that still need these slots as they are now.
    #[inline(never)]
    fn preserving(&mut self, slots: &[Slot], inner: impl FnOnce(&mut Self) -> Eval<bool>) -> Eval<bool> {
        let saved: Buffer = self.save(slots);
        let ended = inner(self);
        self.restore(slots, &saved);
        ended
    }

    /// Records the step if these copies are just what it lacks, and says whether it did.
    #[inline]
    fn emit_keeping(&mut self, named: NodeId, pairs: &[[Slot; 2]]) -> bool {
        let (width, Scratch { slots, steps, arguments, .. }) = (self.program.width, &mut *self.scratch);
        let (&Op::Act(Act::Named(label, ..)), None) = (self.program.op(named), arguments) else {
            return false;
        };
        let (variables, start) = (&slots[2 * width..3 * width - 1], steps.len());
        if variables.iter().filter(|&&value| value == Value::UNSET).count() != pairs.len() {
            return false;
        }
        steps.push(Value::from_bits(label));
        steps.extend_from_slice(variables);
        let step = &mut steps[start + 1..];
        let is_complete = pairs.iter().all(|&[new, old]| {
            let word = step.get_mut((new as usize).wrapping_sub(2 * width));
            word.is_some_and(|word| std::mem::replace(word, slots[old as usize]) == Value::UNSET)
        });
        if !is_complete {
            steps.truncate(start);
        }
        is_complete
    }

    fn emit(&mut self, named: NodeId) -> Eval<()> {
        let width = self.program.width;
        let Op::Act(Act::Named(label, arguments, _)) = self.program.op(named) else {
            return Err(self.fail(Cause::Unsupported, named, "this action has no name"));
        };
        let variables = &self.scratch.slots[2 * width..3 * width - 1];
        // With no early exit, the comparisons are done side by side.
        let lacks_one = variables.iter().fold(false, |lacks_one, &value| lacks_one | (value == Value::UNSET));
        if lacks_one && let Some(unset) = variables.iter().position(|&value| value == Value::UNSET) {
            let message = format!("this gives no value to `{}`", self.program.variables[unset]);
            return Err(self.fail(Cause::Meaningless, named, message));
        }
        self.scratch.steps.push(Value::from_bits(*label));
        self.scratch.steps.extend_from_slice(variables);
        if self.scratch.arguments.is_some() {
            let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Eval<_>>();
            self.scratch.arguments.get_or_insert_default().push(values.unwrap_or_default());
        }
        Ok(())
    }
}
