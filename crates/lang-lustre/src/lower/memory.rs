//! Clocks, and the state variables that `pre` becomes.
//!
//! A memory starts with any value. Where nothing reads that value it makes no difference, so the next pass fixes it,
//! merges the memory with others of the same stream, and narrows it to the values that the stream can have.

use certes_model_check::system::view::Form;
use certes_model_check::system::{Domain, Expr, Moment, Op, Type as Sort};
use certes_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{Scalar, type_of};
use super::{Lowered, Lowering, Scope, Signal, Stream};
use crate::ast::{Call, Id};
use crate::data::Data;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// Whether it ticks at this instant.
    pub(super) ticks: Expr,
    /// Whether it has not ticked before, or is restarted.
    pub(super) first: Expr,
    restarts: Expr,
}

pub(super) struct Memory {
    variable: Expr,
    ty: Scalar,
    clock: usize,
    span: Span,
    /// What it is given at a tick.
    stored: Option<Expr>,
}

/// What the passes so far have found about the memories whose first value is not read, by their names.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Plan {
    /// The memory that stands for another.
    merged: FxHashMap<String, String>,
    /// The type that is enough for a memory.
    fixed: FxHashMap<String, Scalar>,
}

impl<'a> Lowering<'a> {
    pub(super) fn base_clock(&mut self, span: Span) -> Lowered<usize> {
        let [ticks, restarts] = [true, false].map(|value| self.system.terms().boolean(value));
        self.new_clock("", ticks, restarts, span)
    }

    /// The clock that a call runs on.
    pub(super) fn clock_for(
        &mut self,
        call: &Call,
        path: &str,
        scope: &Scope<'a>,
        span: Span,
    ) -> Lowered<usize> {
        let outer = scope.instance.map_or(0, |instance| self.instances[instance].clock);
        if call.clock.is_none() && call.restart.is_none() {
            return Ok(outer);
        }
        let Clock { mut ticks, mut restarts, .. } = self.clocks[outer];
        if let Some(clock) = call.clock {
            let own = self.condition(clock, scope)?;
            ticks = self.apply(Op::And, ticks, own, span)?;
        }
        if let Some(restart) = call.restart {
            let own = self.condition(restart, scope)?;
            let own = self.apply(Op::And, ticks, own, span)?;
            restarts = self.apply(Op::Or, restarts, own, span)?;
        }
        self.new_clock(path, ticks, restarts, span)
    }

    fn new_clock(&mut self, path: &str, ticks: Expr, restarts: Expr, span: Span) -> Lowered<usize> {
        let is_fresh = self.system.state(format!("{path}first.instant"), Domain::All(Sort::Bool));
        let is_fresh = self.built(is_fresh, span)?;
        let first = self.apply(Op::Or, is_fresh, restarts, span)?;
        let rests = self.negated(ticks, span)?;
        let stays_fresh = self.apply(Op::And, first, rests, span)?;
        let always = self.system.terms().boolean(true);
        self.assign(Moment::Initially, is_fresh, always, span)?;
        self.assign(Moment::Next, is_fresh, stays_fresh, span)?;
        self.roots.extend([ticks, restarts]);
        self.clocks.push(Clock { ticks, first, restarts });
        Ok(self.clocks.len() - 1)
    }

    fn assign(&mut self, moment: Moment, variable: Expr, value: Expr, span: Span) -> Lowered<()> {
        let assigned = self.system.assign(moment, variable, value, span);
        self.built(assigned, span)
    }

    pub(super) fn previous(&mut self, operand: Id, label: &str, scope: &Scope<'a>, span: Span) -> Lowered {
        let clock = self.clock_of(scope, span)?;
        let key = self.key(label, scope);
        if let Some(known) = self.remembered.get(&key) {
            return Ok(known.clone());
        }
        let sketch = self.stream(operand, &Scope { is_sketch: true, ..scope.clone() })?;
        if scope.is_sketch {
            return Ok(sketch);
        }
        self.pending.push_back((scope.clone(), operand, key.clone()));
        self.remember(&key, &type_of(&sketch), clock, span)
    }

    /// `value` where the condition `ticks`, and else what it last was, which at first is `default`.
    pub(super) fn held(
        &mut self,
        key: &str,
        ticks: Expr,
        [value, default]: [&Stream; 2],
        scope: &Scope<'a>,
        span: Span,
    ) -> Lowered {
        let clock = self.clock_of(scope, span)?;
        let ty = value.map(&mut |signal| signal.ty.plain());
        let default = self.typed(default, &ty, span)?;
        let before = match self.remembered.get(key) {
            Some(known) => known.clone(),
            None => self.remember(key, &type_of(value), clock, span)?,
        };
        let resting = self.chosen(self.clocks[clock].first, [&default, &before], scope, span)?;
        let held = self.chosen(ticks, [value, &resting], scope, span)?;
        self.store(key, &held, span)?;
        Ok(held)
    }

    /// Whether a condition has held at every tick up to and including this one.
    pub(super) fn so_far(&mut self, key: &str, condition: Expr, clock: usize, span: Span) -> Lowered<Expr> {
        let before = self.remember(key, &Data::Leaf(Scalar::Bool), clock, span)?.leaves()[0].expr;
        let always = self.system.terms().boolean(true);
        let before = self.either(self.clocks[clock].first, always, before, span)?;
        let expr = self.apply(Op::And, before, condition, span)?;
        self.store(key, &Data::Leaf(Signal { expr, ty: Scalar::Bool }), span)?;
        Ok(expr)
    }

    fn remember(&mut self, key: &str, ty: &Data<Scalar>, clock: usize, span: Span) -> Lowered {
        let plan = self.plan;
        let names =
            ty.named(key).map(&mut |(name, ty)| (plan.merged.get(name).unwrap_or(name).clone(), **ty));
        let stream = names.try_map(&mut |(name, ty)| {
            Lowered::Ok(Signal { expr: self.memory(name, *ty, clock, span)?, ty: *ty })
        })?;
        self.choices.insert(key.to_owned(), names.map(&mut |(name, _)| name.clone()));
        self.remembered.insert(key.to_owned(), stream.clone());
        Ok(stream)
    }

    fn memory(&mut self, name: &str, ty: Scalar, clock: usize, span: Span) -> Lowered<Expr> {
        if let Some(known) = self.memories.get(name) {
            return Ok(known.variable);
        }
        let fixed = self.plan.fixed.get(name).copied();
        let held = fixed.unwrap_or(if self.trusts_subranges { ty } else { ty.plain() });
        let variable = self.system.state(name, self.domain(held));
        let variable = self.built(variable, span)?;
        if fixed.is_some() {
            let first = self.sample(held, span)?;
            self.assign(Moment::Initially, variable, first.expr, span)?;
        } else {
            let inside = self.is_in_bounds(Signal { expr: variable, ty }, span)?;
            let constrained = self.system.constrain(Moment::Initially, inside);
            self.built(constrained, span)?;
        }
        self.memories.insert(name.to_owned(), Memory { variable, ty: held, clock, span, stored: None });
        Ok(variable)
    }

    /// Says what a memory is given at each tick of its clock.
    pub(super) fn store(&mut self, key: &str, value: &Stream, span: Span) -> Lowered<()> {
        let names = self.choices[key].clone();
        let pairs =
            names.zip(value).ok_or_else(|| self.error(span, "the type of this cannot be told in advance"))?;
        for &(name, signal) in pairs.leaves() {
            let memory = &mut self.memories[name];
            if memory.stored.is_none() {
                memory.stored = Some(signal.expr);
                let Memory { variable, clock, .. } = *memory;
                let next = self.either(self.clocks[clock].ticks, signal.expr, variable, span)?;
                self.assign(Moment::Next, variable, next, span)?;
                self.roots.push(signal.expr);
            }
        }
        Ok(())
    }

    /// Everything that may be read while a clock has not ticked before.
    fn read_at_first(&self, clock: Clock) -> FxHashSet<Expr> {
        let mut read = FxHashSet::default();
        let mut pending = self.roots.clone();
        while let Some(expr) = pending.pop() {
            match self.system.form(expr) {
                _ if !read.insert(expr) => {}
                Ok(Form::Conditional(condition, then, _)) if condition == clock.first => {
                    pending.extend([condition, then])
                }
                Ok(Form::Conditional(condition, then, otherwise)) => {
                    pending.extend([condition, then, otherwise])
                }
                Ok(Form::Binary(_, left, right) | Form::Require { ok: left, value: right, .. }) => {
                    pending.extend([left, right])
                }
                Ok(Form::Not(operand) | Form::Cast(operand)) => pending.push(operand),
                _ => {}
            }
        }
        read
    }

    pub(super) fn better_plan(&mut self) -> Lowered<Plan> {
        let mut plan = self.plan.clone();
        let mut by_clock = vec![Vec::new(); self.clocks.len()];
        self.memories
            .values()
            .enumerate()
            .for_each(|(position, memory)| by_clock[memory.clock].push(position));
        for (clock, positions) in by_clock.iter().enumerate().filter(|(_, positions)| !positions.is_empty()) {
            let clock = self.clocks[clock];
            let read = self.read_at_first(clock);
            self.spend(read.len() / 4, self.memories[positions[0]].span)?;
            let may_restart = clock.restarts != self.system.terms().boolean(false);
            let mut keepers = FxHashMap::default();
            for (name, memory) in positions.iter().filter_map(|&position| self.memories.get_index(position)) {
                let (Some(stored), false) = (memory.stored, read.contains(&memory.variable)) else {
                    if may_restart {
                        let message = "an unguarded `pre` in a node that is restarted is not supported";
                        return Err(Diagnostic::unsupported(message).at(self.source, memory.span));
                    }
                    continue;
                };
                let ty = match (memory.ty, self.system.range_of(stored)) {
                    (Scalar::Int(None, _) | Scalar::Int(_, None), Some((low, high))) => {
                        Scalar::Int(Some(low), Some(high))
                    }
                    (declared, _) => declared,
                };
                let keeper = *keepers.entry((stored, ty)).or_insert(name);
                plan.fixed.insert(name.clone(), ty);
                if keeper != name {
                    plan.merged
                        .values_mut()
                        .filter(|target| *target == name)
                        .for_each(|target| target.clone_from(keeper));
                    plan.merged.insert(name.clone(), keeper.clone());
                }
            }
        }
        Ok(plan)
    }
}
