//! The while rule.

use indexmap::IndexSet;

use super::Executor;
use crate::conditions::Context;
use crate::conditions::ledger::{Scope, Station, Support};
use crate::error::Result;
use crate::program::address;
use crate::program::stmt::Target;
use crate::{Kind, Loop, Origin, Place, Stmt};

impl Executor<'_> {
    pub(super) fn prove_loop(&mut self, statement: &Stmt, looping: &Loop) -> Result<()> {
        let before = self.scope();
        if let Some(listed) = &looping.modifies {
            self.check_frame(&[&looping.setup, &looping.body], listed, |var| {
                before.get(var, false).is_some()
            })?;
        }

        // 1. The clauses hold on entry.
        let entry = self.state.clone();
        let chain = self.chain.clone();
        self.note_arrival(statement, None);
        self.invariants(statement, looping, Kind::InvariantEntry)?;
        self.rewind(chain);
        self.state = entry;

        let waiting = self.jumps.len();
        if looping.unrolled > 0 {
            self.first_iterations(statement, looping)?;
        }
        if !self.is_dead() {
            self.any_iteration(statement, looping, &before)?;
        }
        self.arrive(&Target::Break, waiting)?;
        self.close(&looping.setup);
        Ok(())
    }

    /// Leaves the state in which the guard still holds after them. Those that end the loop break from it.
    fn first_iterations(&mut self, statement: &Stmt, looping: &Loop) -> Result<()> {
        for done in 0..=looping.unrolled {
            let head = self.scope();
            self.count_copy()?;
            self.before_guard(statement, looping)?;
            if self.is_dead() {
                break;
            }
            let fork = self.fork(&looping.guard, &self.scope())?;
            self.take(&fork, false, Origin::NegatedGuard)?;
            self.jumps.push((Target::Break, self.state.clone()));
            self.take(&fork, true, Origin::Guard)?;
            if done < looping.unrolled {
                self.iterate(statement, looping, &head)?;
            }
        }
        Ok(())
    }

    fn any_iteration(&mut self, statement: &Stmt, looping: &Loop, before: &Scope) -> Result<()> {
        let program = self.program;
        let blocks = [&looping.setup, &looping.body];

        // 2. What the loop may write is forgotten, even if it is not listed, and the clauses are assumed.
        let statements = blocks.iter().flat_map(|block| block.statements());
        let written = statements.flat_map(|statement| program.analysis().writes(program.parts(), statement));
        for var in looping.modifies.iter().flatten().chain(written).collect::<IndexSet<_>>() {
            if before.get(var, false).is_some() {
                let version = self.arbitrary(var.name(), var.ty())?;
                self.state.scope.now.insert_mut(var.id(), version);
            }
        }
        self.ledger.heads.push(self.station(statement));
        self.chain.head = Some(self.ledger.heads.len() - 1);
        for clause in &looping.invariants {
            self.assume(clause, &self.scope(), Origin::Invariant, Support::Clause(address(clause)))?;
        }
        let head = self.scope();
        self.before_guard(statement, looping)?;
        if self.is_dead() {
            return Ok(());
        }
        let fork = self.fork(&looping.guard, &self.scope())?;
        let span = looping.guard.span().or(statement.span);

        // 3. With the guard, the body restores the clauses.
        let chain = self.chain.clone();
        let waiting = self.jumps.len();
        self.take(&fork, true, Origin::Guard)?;
        if looping.unrolled == 0 {
            self.probe(Place::LoopBody, span);
        }
        self.iterate(statement, looping, &head)?;
        if self.jumps.len() == waiting {
            self.rewind(chain);
        }

        // 4. Afterwards the clauses hold and the guard does not.
        self.take(&fork, false, Origin::NegatedGuard)?;
        if looping.unrolled == 0 {
            self.probe(Place::LoopExit, span);
        }
        Ok(())
    }

    fn station(&self, statement: &Stmt) -> Station {
        Station { statement: address(statement), question: self.question(), path: self.state.path.clone() }
    }

    fn note_arrival(&mut self, statement: &Stmt, start: Option<&Scope>) {
        if self.unrolling.is_none() {
            self.ledger.arrivals.push((self.station(statement), start.cloned()));
        }
    }

    /// Requires each clause in turn, so that it may use those before it.
    pub(super) fn invariants(&mut self, statement: &Stmt, looping: &Loop, kind: Kind) -> Result<()> {
        (self.context, self.span) = (Context::of(statement).during(kind), statement.span);
        looping.invariants.iter().try_for_each(|clause| self.establish(kind, clause))
    }

    /// Goes from the loop's head to where the guard is tested.
    pub(super) fn before_guard(&mut self, statement: &Stmt, looping: &Loop) -> Result<()> {
        self.context = Context::of(statement);
        looping.measure.iter().try_for_each(|part| self.defined(part, &self.scope()))?;
        self.statements(&looping.setup)?;
        (self.context, self.span) = (Context::of(statement), statement.span);
        if self.is_dead() { Ok(()) } else { self.defined(&looping.guard, &self.scope()) }
    }

    /// Runs the body and the checks at its end.
    pub(super) fn iterate(&mut self, statement: &Stmt, looping: &Loop, head: &Scope) -> Result<()> {
        let waiting = self.jumps.len();
        self.block(&looping.body)?;
        self.arrive(&Target::Continue, waiting)?;
        if self.is_dead() {
            return Ok(());
        }
        self.note_arrival(statement, Some(head));
        self.invariants(statement, looping, Kind::InvariantPreserved)?;
        if looping.measure.is_empty() {
            return self.go_round(statement, looping, head);
        }
        looping.measure.iter().try_for_each(|part| self.defined(part, &self.scope()))?;
        let span = looping.measure.first().and_then(crate::Expr::span);
        self.lowers((&looping.measure, head), (&looping.measure, &self.scope()), None, span)
    }
}
