//! What statements contain, read and write.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::stmt::{Action, Block};
use crate::{Expr, Op, Stmt, Var, deeper};

impl Stmt {
    /// The blocks directly inside.
    pub(crate) fn blocks(&self) -> &[Block] {
        match &self.action {
            Action::Block(block) => std::slice::from_ref(block),
            Action::If(_, blocks) | Action::Choose(_, blocks) => blocks,
            Action::While(looped) => std::slice::from_ref(&looped.body),
            Action::Declare(..) | Action::Assign(..) | Action::Sample(..) | Action::Havoc(..) => &[],
            Action::Assert(..) | Action::Assume(..) | Action::Compare(..) | Action::Validate(_) => &[],
            Action::Negate(_) | Action::Tick(_) | Action::Weigh(_) | Action::Call(_) => &[],
        }
    }

    /// The expressions that running it evaluates, without those of its blocks.
    pub(crate) fn reads(&self) -> &[Expr] {
        match &self.action {
            Action::Assert(_, e) | Action::Assume(_, e) | Action::Compare(_, e) => std::slice::from_ref(e),
            Action::Assign(_, e) | Action::Tick(e) | Action::Weigh(e) | Action::If(e, _) => {
                std::slice::from_ref(e)
            }
            Action::Sample(_, distribution) => distribution.chance.as_slice(),
            Action::Call(call) => &call.arguments,
            Action::While(looped) => std::slice::from_ref(&looped.guard),
            Action::Declare(..) | Action::Havoc(..) | Action::Validate(_) | Action::Negate(_) => &[],
            Action::Block(_) | Action::Choose(..) => &[],
        }
    }

    /// The variables that it sets, without those of its blocks.
    pub(crate) fn writes(&self) -> &[Var] {
        match &self.action {
            Action::Assign(var, _) | Action::Sample(var, _) => std::slice::from_ref(var),
            Action::Havoc(_, vars) => vars,
            Action::Call(call) => &call.results,
            Action::Declare(..) | Action::Assert(..) | Action::Assume(..) | Action::Compare(..) => &[],
            Action::Validate(_) | Action::Negate(_) | Action::Tick(_) | Action::Weigh(_) => &[],
            Action::Block(_) | Action::If(..) | Action::Choose(..) | Action::While(_) => &[],
        }
    }
}

/// Each statement in the order of the text, nested ones included.
pub(crate) fn statements(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut pending = Vec::from_iter(block.iter().rev());
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        pending.extend(statement.blocks().iter().flat_map(|block| block.iter()).rev());
        Some(statement)
    })
}

/// The variables that a block may set and does not declare.
pub(crate) fn modified(block: &[Stmt]) -> Vec<Var> {
    let (mut declared, mut written) = (FxHashSet::default(), IndexSet::new());
    for statement in statements(block) {
        if let Action::Declare(var, _) = &statement.action {
            declared.insert(var);
        }
        written.extend(statement.writes().iter().filter(|var| !declared.contains(var)).cloned());
    }
    written.into_iter().collect()
}

/// Finds the variables whose first value may be read.
#[derive(Default)]
pub(crate) struct FirstValues {
    /// The variables that may not have been set yet.
    pub(crate) unset: FxHashSet<Var>,
    pub(crate) read: IndexSet<Var>,
}

impl FirstValues {
    pub(crate) fn expr(&mut self, expr: &Expr) {
        self.read.extend(expr.free().iter().filter(|var| self.unset.contains(var)).cloned());
    }

    pub(crate) fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            statement.reads().iter().for_each(|expr| self.expr(expr));
            for var in statement.writes() {
                self.unset.remove(var);
            }
            if let Action::Declare(var, _) = &statement.action {
                self.unset.insert(var.clone());
            }
            if !statement.blocks().is_empty() {
                let before = self.unset.clone();
                let may_skip = matches!(statement.action, Action::While(_));
                let mut after = if may_skip { before.clone() } else { FxHashSet::default() };
                for inner in statement.blocks() {
                    self.unset.clone_from(&before);
                    deeper(|| self.block(inner));
                    after.extend(self.unset.drain());
                }
                self.unset = after;
            }
        }
    }
}

impl Expr {
    /// For an expectation that is plainly only ever 0 or ∞, the condition under which it is ∞.
    pub(crate) fn as_condition(&self) -> Option<Expr> {
        use super::expr::Kind;
        match (self.kind(), self.operands()) {
            _ if self.is_zero() || self.is_infinity() => Some(self.is_infinity().into()),
            (Kind::Apply(Op::Embed), [condition]) => Some(condition.clone()),
            (Kind::Apply(op @ (Op::Not | Op::CoNot)), [operand]) => {
                Some(match deeper(|| operand.as_condition()) {
                    Some(condition) => !condition,
                    None if *op == Op::Not => operand.equals(0),
                    None => operand.lt(Expr::infinity()),
                })
            }
            (Kind::Apply(op @ (Op::Min | Op::Max | Op::Implies | Op::CoImplies)), [a, b])
                if self.size() < 10_000 =>
            {
                deeper(|| Some(Expr::apply(*op, [a.as_condition()?, b.as_condition()?])))
            }
            _ => None,
        }
    }
}
