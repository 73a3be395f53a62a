//! `while`, and what every loop makes of its `Invariant`.

use certes_syntax::Span;
use certes_vcgen::{Clause, Loop, Stmt, Var};

use super::{Lowerer, Unlisted};
use crate::Result;
use crate::ast::Node;
use crate::contract::{LoopContract, Place};
use crate::types::Ty;

/// What is settled about a loop before its guard and its body are lowered.
pub(super) struct Head {
    /// What it may write, unless that is inferred.
    pub(super) listed: Option<Vec<Var>>,
    is_unrolled: bool,
    /// The clauses that need not be written.
    pub(super) implied: Vec<Clause>,
    /// How many `return`s came before it.
    returns: usize,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn while_loop(&mut self, condition: &Node<'a>, body: &Node<'a>, span: Span) -> Result<()> {
        let contract = LoopContract::of(self.source, body, 0)?;
        let mut head = self.loop_head(contract.modifies.as_deref(), Ty::is_record)?;
        self.note_loop(&head, &contract, span);
        head.implied.extend(self.claims(&contract.claims)?.into_iter().map(Clause::from));
        let (setup, guard) = self.capture(|this| this.typed(condition, &Ty::Bool))?;
        let body = self.loop_body(&body.statements()[usize::from(contract.is_written)..])?;
        self.emit_loop(head, Loop::new(guard.expr).before_guard(setup), body, span);
        Ok(())
    }

    /// `is_framed` picks the types of the variables whose unwritten parts the loop is to keep.
    pub(super) fn loop_head(
        &mut self,
        modifies: Option<&[Place<'a>]>,
        is_framed: fn(&Ty) -> bool,
    ) -> Result<Head> {
        // In Logika an absent `Modifies` is empty, unless it unrolls the loop.
        let is_unrolled = modifies.is_none() && self.options.interprocedural.is_some();
        let is_listed = modifies.is_some() || (!is_unrolled && self.unlisted == Unlisted::Nothing);
        let modified = self.modified(modifies.unwrap_or_default())?;
        let mut implied = Vec::new();
        for each in &modified {
            if is_framed(&each.binding.ty) {
                let before =
                    Var::new(format!("‹{} before the loop›", each.var.name()), each.var.ty().clone());
                self.emit(Stmt::declare(&before, &each.var));
                implied.extend(self.unchanged(each, before.expr())?);
            }
            implied.extend(self.invariant_clauses(&each.binding.value, &each.binding.ty, each.span)?);
        }
        let mut listed = is_listed.then(|| Vec::from_iter(modified.into_iter().map(|each| each.var)));
        let ghosts = self.frame.history.enter_loop(listed.as_deref());
        if let Some(listed) = &mut listed {
            listed.extend(ghosts);
        }
        Ok(Head { listed, is_unrolled, implied, returns: self.frame.returns })
    }

    /// Tells inference where a loop's clauses are written.
    pub(super) fn note_loop(&mut self, head: &Head, contract: &LoopContract<'_, 'a>, span: Span) {
        if !head.is_unrolled {
            self.remarks.loops.push((span, contract.written));
        }
    }

    pub(super) fn loop_body(&mut self, statements: &[Node<'a>]) -> Result<Vec<Stmt>> {
        let statements: Vec<_> = statements.iter().collect();
        Ok(self.capture(|this| this.scoped(|this| this.sequence(&statements, Some(&Ty::Unit))))?.0)
    }

    pub(super) fn emit_loop(&mut self, head: Head, looping: Loop, body: Vec<Stmt>, span: Span) {
        let looping = head.implied.into_iter().fold(looping, Loop::invariant);
        // A `return` writes the result, which no `Modifies` lists.
        let result =
            self.frame.result.iter().map(|(result, _)| result).filter(|_| self.frame.returns > head.returns);
        let looping = match head.listed {
            Some(listed) => looping.modifies(listed.iter().chain(result)),
            None if head.is_unrolled => looping.unrolled(self.options.loop_bound),
            None => looping,
        };
        self.emit(looping.body(body).at(span));
    }
}
