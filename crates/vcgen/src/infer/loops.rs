//! What the text says of each loop: which variables its invariant can mention, and which it writes.

use indexmap::IndexSet;

use crate::program::Item;
use crate::program::stmt::{Action, Block};
use crate::{Expr, Loop, Procedure, Program, Stmt, Var, deeper};

pub(super) struct LoopInfo<'p> {
    pub(super) owner: Item,
    pub(super) procedure: &'p Procedure,
    pub(super) statement: &'p Stmt,
    pub(super) looping: &'p Loop,
    /// The variables in scope at its head, outermost first.
    pub(super) scope: Vec<Var>,
    /// Those of them that the user could write there.
    pub(super) visible: Vec<Var>,
    /// Those of them that it writes.
    pub(super) modified: Vec<Var>,
    /// The inputs that its procedure writes, whose values on entry are worth comparing with.
    pub(super) recalled: Vec<Var>,
}

impl<'p> LoopInfo<'p> {
    pub(super) fn all(program: &'p Program) -> Vec<Self> {
        let mut found = Vec::new();
        for (at, procedure) in program.parts().procedures.values().enumerate() {
            let owner = Item::Procedure(at);
            let inputs = Vec::from_iter(program.inputs(owner).into_iter().cloned());
            let recalled = inputs
                .iter()
                .filter(|var| program.analysis()[owner].writes.contains(*var))
                .cloned()
                .collect();
            let scope = inputs.into_iter().chain(procedure.results.iter().cloned()).collect();
            let mut walker = Walker { program, owner, procedure, recalled, scope, found: &mut found };
            procedure.body.iter().for_each(|body| walker.block(body));
        }
        found
    }

    pub(super) fn statements(&self) -> impl Iterator<Item = &'p Stmt> + use<'p> {
        self.looping.setup.statements().chain(self.looping.body.statements())
    }

    pub(super) fn is_changed(&self, expr: &Expr) -> bool {
        self.modified.iter().any(|var| expr.mentions(var))
    }

    pub(super) fn can_state(&self, expr: &Expr) -> bool {
        expr.ty().is_ok() && expr.free_vars().all(|var| self.visible.contains(var))
    }
}

struct Walker<'p, 'w> {
    program: &'p Program,
    owner: Item,
    procedure: &'p Procedure,
    recalled: Vec<Var>,
    scope: IndexSet<Var>,
    found: &'w mut Vec<LoopInfo<'p>>,
}

impl<'p> Walker<'p, '_> {
    fn block(&mut self, block: &'p Block) {
        let depth = self.scope.len();
        self.statements(block);
        self.scope.truncate(depth);
    }

    fn statements(&mut self, block: &'p Block) {
        for statement in &block.0 {
            deeper(|| match &statement.action {
                Action::If(_, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|arm| self.block(arm))
                }
                Action::Block(inner) => self.block(inner),
                Action::While(looping) => {
                    self.found.push(self.describe(statement, looping));
                    let depth = self.scope.len();
                    self.statements(&looping.setup);
                    self.block(&looping.body);
                    self.scope.truncate(depth);
                }
                _ => self.scope.extend(statement.declared().iter().cloned()),
            });
        }
    }

    fn describe(&self, statement: &'p Stmt, looping: &'p Loop) -> LoopInfo<'p> {
        let parts = self.program.parts();
        let statements = looping.setup.statements().chain(looping.body.statements());
        let written: IndexSet<_> =
            statements.flat_map(|each| self.program.analysis().writes(parts, each)).collect();
        // A later variable hides one of the same name.
        let mut names = IndexSet::new();
        let mut visible =
            Vec::from_iter(self.scope.iter().rev().filter(|var| names.insert(var.name())).cloned());
        visible.retain(|var| parts.notation.can_name(var));
        visible.reverse();
        let is_outside = |var: &Var| self.scope.contains(var) || parts.globals.contains(var);
        LoopInfo {
            owner: self.owner,
            procedure: self.procedure,
            statement,
            looping,
            scope: self.scope.iter().cloned().collect(),
            modified: written.into_iter().filter(|var| is_outside(var)).cloned().collect(),
            recalled: self.recalled.clone(),
            visible,
        }
    }
}
