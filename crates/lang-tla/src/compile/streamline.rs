//! Rewrites the next-state action so that less of it is run for each state.
//!
//! - The first guards of options are tested together. Those that read the same few variables become one node that
//!   gives a bit for each, so that one remembered result rules out most of the options.
//! - An existential over a variable goes through only the elements that pass its first test.
//! - Variables that keep their values are copied in one step.

use certes_syntax::with_stack;
use indexmap::IndexMap;

use super::Compiler;
use crate::program::{Act, Bind, NodeId, Op, Read, SetOp, Slot};

/// The bits of a small integer.
const MOST_OPTIONS: usize = 28;

impl Compiler<'_> {
    /// Rewrites an action in place, which is safe as no two nodes share an action.
    pub(super) fn streamline(&mut self, action: NodeId) {
        let Op::Act(act) = self.program.op(action) else { return };
        let (parts, is_choice) = (self.program.op(action).parts().0, matches!(act, Act::Any(_)));
        parts.iter().for_each(|&part| with_stack(|| self.streamline(part)));
        match *self.program.op(action) {
            Op::Act(Act::All(_)) => self.join_copies(action, &parts),
            Op::Act(Act::Exists(bind)) => self.filter_first(action, bind),
            _ => {}
        }
        if is_choice {
            let mut groups =
                Vec::from_iter(parts.chunks(MOST_OPTIONS).map(|options| self.guarded_options(options)));
            self.program.ops[action as usize] = match groups.len() {
                1 => groups.remove(0),
                _ => Op::Act(Act::Any(groups.into_iter().map(|group| self.push(group)).collect())),
            };
        }
    }

    /// The slot of a node that is a variable of the present state.
    fn variable_of(&self, node: NodeId) -> Option<Slot> {
        let Op::Slot(slot) = *self.program.op(node) else { return None };
        ((slot as usize) < self.program.width).then_some(slot)
    }

    /// Makes one step of each run of conjuncts that keep a variable's value.
    fn join_copies(&mut self, action: NodeId, conjuncts: &[NodeId]) {
        let copy = |node: NodeId| match *self.program.op(node) {
            Op::Act(Act::Assign(new, value)) => Some([new, self.variable_of(value)?]),
            _ => None,
        };
        let copies = Vec::from_iter(conjuncts.iter().map(|&node| (node, copy(node))));
        let runs = copies.chunk_by(|one, next| one.1.is_some() && next.1.is_some());
        let joined = Vec::from_iter(runs.map(|run| {
            let (first, pairs) = (run[0].0, Box::from_iter(run.iter().filter_map(|&(_, copy)| copy)));
            if !pairs.is_empty() {
                self.program.ops[first as usize] = Op::Act(Act::Keep(pairs));
            }
            first
        }));
        self.program.ops[action as usize] = Op::Act(Act::All(joined.into()));
    }

    /// Turns `\E m \in S : Test(m) /\ Rest` into `\E m \in {m \in S : Test(m)} : Rest`, whose set can be remembered.
    fn filter_first(&mut self, action: NodeId, bind: Bind) {
        if self.variable_of(bind.set).is_none() {
            return;
        }
        if let Op::Act(Act::All(conjuncts)) = self.program.op(bind.body)
            && let Some((&first, rest)) = conjuncts.split_first()
            && let Op::And(tests) = self.program.op(self.program.bare(first))
        {
            self.program.ops[bind.body as usize] = Op::Act(Act::All([tests, rest].concat().into()));
        }
        if let Some(test) = self.take_guard(bind.body, Some(bind.slot)) {
            let set = self.add(Op::Set(SetOp::Filter(Bind { body: test, ..bind })));
            self.program.ops[action as usize] = Op::Act(Act::Exists(Bind { set, ..bind }));
        }
    }

    fn guarded_options(&mut self, options: &[NodeId]) -> Op {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for (bit, &option) in options.iter().enumerate() {
            if let Some(guard) = self.take_guard(option, None) {
                alike.entry(self.program.facts(guard).reads.clone()).or_default().push((bit as u32, guard));
            }
        }
        let mask = |guards: Vec<_>| self.add(Op::Failing(guards.into()));
        Op::Act(Act::Guarded(alike.into_values().map(mask).collect(), options.into()))
    }

    /// Takes out of an action the tests that it starts with, as long as they read what the first does, which must be
    /// `only` if that is given.
    fn take_guard(&mut self, mut action: NodeId, only: Option<Slot>) -> Option<NodeId> {
        while let Op::Act(Act::Named(.., body)) = self.program.op(action) {
            action = *body;
        }
        let Op::Act(Act::All(conjuncts)) = self.program.op(action) else { return None };
        let start =
            conjuncts.iter().position(|&node| !matches!(self.program.op(node), Op::Act(Act::Reset(_))))?;
        let reads = &self.program.facts(conjuncts[start]).reads;
        if only.is_some_and(|slot| **reads != [Read::Slot(slot)]) {
            return None;
        }
        let is_reset = |read: &Read| {
            let resets = |slot, &node: &NodeId| matches!(self.program.op(node), Op::Act(Act::Reset(slots)) if slots.contains(slot));
            matches!(read, Read::Slot(slot) | Read::Cache(slot) if conjuncts[..start].iter().any(|node| resets(slot, node)))
        };
        let is_guard = |&&node: &&NodeId| {
            !self.is_act(node)
                && self.program.facts(node).reads.iter().all(|read| reads.contains(read) && !is_reset(read))
        };
        let guards = Vec::from_iter(conjuncts[start..].iter().take_while(is_guard).copied());
        if guards.is_empty() {
            return None;
        }
        let rest = [&conjuncts[..start], &conjuncts[start + guards.len()..]].concat();
        self.program.ops[action as usize] = Op::Act(Act::All(rest.into()));
        Some(self.junction(true, guards))
    }
}
