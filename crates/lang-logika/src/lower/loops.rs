//! `while`, and what every loop makes of its `Invariant`.

use certes_syntax::Span;
use certes_vcgen::{Clause, Loop, Stmt, Var};

use super::frames::Modified;
use super::{Lowerer, Unlisted};
use crate::Result;
use crate::ast::Node;
use crate::contract::{LoopContract, Place};
use crate::types::Ty;

/// What is settled about a loop before its guard and its body are lowered.
pub(super) struct Head {
    /// What it may write, unless that is inferred.
    listed: Option<Vec<Modified>>,
    /// The variables of our own that it writes.
    pub(super) hidden: Vec<Var>,
    pub(super) clauses: Vec<Clause>,
    is_unrolled: bool,
    is_for: bool,
    /// How many `return`s, noted writes and unknown writes came before it.
    returns: usize,
    written: usize,
    unknown_writes: usize,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn while_loop(&mut self, condition: &Node<'a>, body: &Node<'a>, span: Span) -> Result<()> {
        let contract = LoopContract::of(self.source, body, 0)?;
        let mut head = self.loop_head(contract.modifies.as_deref(), false)?;
        self.note_loop(&head, &contract, span);
        head.clauses.extend(self.claims(&contract.claims)?.into_iter().map(Clause::from));
        let (setup, guard) = self.capture(|this| this.typed(condition, &Ty::Bool))?;
        let body = self.loop_body(&body.statements()[usize::from(contract.is_written)..])?;
        self.emit_loop(head, Loop::new(guard.expr).before_guard(setup), body, span)
    }

    pub(super) fn loop_head(&mut self, modifies: Option<&[Place<'a>]>, is_for: bool) -> Result<Head> {
        // In Logika the absent `Modifies` of a `while` is empty, unless it unrolls the loop.
        let is_unrolled = modifies.is_none() && self.options.interprocedural.is_some();
        let is_inferred =
            modifies.is_none() && (is_for || is_unrolled || self.unlisted == Unlisted::Inferred);
        let listed = if is_inferred { None } else { Some(self.modified(modifies.unwrap_or_default())?) };
        let vars = listed.as_ref().map(|listed| Vec::from_iter(listed.iter().map(|each| each.var.clone())));
        Ok(Head {
            hidden: self.frame.history.enter_loop(vars.as_deref()),
            listed,
            clauses: Vec::new(),
            is_unrolled,
            is_for,
            returns: self.frame.returns,
            written: self.frame.written.len(),
            unknown_writes: self.frame.unknown_writes,
        })
    }

    /// The clauses that need not be written. Logika forgets the size of a sequence in a `while`.
    fn implied_invariants(&mut self, modified: &[Modified], is_for: bool) -> Result<Vec<Clause>> {
        let mut implied = Vec::new();
        for each in modified {
            let ty = &each.binding.ty;
            if ty.is_record() || (is_for && ty.is_mutable()) {
                let before = Var::new(format!("‹{} before the loop›", each.var.name()), ty.lowered());
                self.emit(Stmt::declare(&before, &each.var));
                implied.extend(self.unchanged(each, before.expr())?);
            }
            implied.extend(self.invariant_clauses(&each.binding.value, ty, each.span)?);
        }
        Ok(implied)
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

    pub(super) fn emit_loop(&mut self, head: Head, looping: Loop, body: Vec<Stmt>, span: Span) -> Result<()> {
        let implied = match &head.listed {
            Some(listed) => self.implied_invariants(listed, head.is_for)?,
            None if self.frame.unknown_writes > head.unknown_writes => Vec::new(),
            None => {
                let written = self.written_since(head.written, span);
                let records = written.iter().filter(|each| each.binding.ty.is_record());
                self.remarks
                    .fields_written
                    .extend(records.map(|each| ((span, each.var.clone()), each.entries())));
                self.implied_invariants(&written, head.is_for)?
            }
        };
        let looping = implied.into_iter().chain(head.clauses).fold(looping, Loop::invariant);
        // A `return` writes the result, which no `Modifies` lists.
        let result =
            self.frame.result.iter().map(|(result, _)| result).filter(|_| self.frame.returns > head.returns);
        let looping = match &head.listed {
            Some(listed) => {
                looping.modifies(listed.iter().map(|each| &each.var).chain(&head.hidden).chain(result))
            }
            None if head.is_unrolled => looping.unrolled(self.options.loop_bound),
            None => looping,
        };
        self.emit(looping.body(body).at(span));
        Ok(())
    }
}
