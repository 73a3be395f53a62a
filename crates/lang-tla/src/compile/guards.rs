//! Tests the first guards of an action's options together.
//!
//! Guards that read the same few variables become one node that gives a bit for each, so that one
//! remembered result rules out most of the options.

use certes_syntax::with_stack;
use indexmap::IndexMap;

use super::Compiler;
use crate::program::{Act, NodeId, Op, Read};

/// The bits of a small integer.
const MOST_OPTIONS: usize = 28;

impl Compiler<'_> {
    /// Rewrites an action in place, which is safe as no two nodes share an action.
    pub(super) fn index_guards(&mut self, action: NodeId) {
        let Op::Act(act) = self.program.op(action) else { return };
        let (parts, is_choice) = (self.program.op(action).parts().0, matches!(act, Act::Any(_)));
        parts.iter().for_each(|&part| with_stack(|| self.index_guards(part)));
        if is_choice {
            let mut groups =
                Vec::from_iter(parts.chunks(MOST_OPTIONS).map(|options| self.guarded_options(options)));
            self.program.ops[action as usize] = match groups.len() {
                1 => groups.remove(0),
                _ => Op::Act(Act::Any(groups.into_iter().map(|group| self.push(group)).collect())),
            };
        }
    }

    fn guarded_options(&mut self, options: &[NodeId]) -> Op {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for (bit, &option) in options.iter().enumerate() {
            if let Some(guard) = self.take_guard(option) {
                alike.entry(self.program.facts(guard).reads.clone()).or_default().push((bit as u32, guard));
            }
        }
        let mask = |guards: Vec<_>| self.add(Op::Failing(guards.into()));
        Op::Act(Act::Guarded(alike.into_values().map(mask).collect(), options.into()))
    }

    /// Takes out of an action the tests that it starts with, as long as they read what the first does.
    fn take_guard(&mut self, mut action: NodeId) -> Option<NodeId> {
        while let Op::Act(Act::Named(.., body)) = self.program.op(action) {
            action = *body;
        }
        let Op::Act(Act::All(conjuncts)) = self.program.op(action) else { return None };
        let start =
            conjuncts.iter().position(|&node| !matches!(self.program.op(node), Op::Act(Act::Reset(_))))?;
        let reads = &self.program.facts(conjuncts[start]).reads;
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
