//! The start and the end of a procedure, a function or the axioms.

use super::Executor;
use crate::conditions::Context;
use crate::conditions::ledger::Support;
use crate::error::Result;
use crate::program::stmt::Target;
use crate::program::{Item, Parts};
use crate::{Clause, Expr, Kind, Origin, Place, Procedure, Var};

impl Executor<'_> {
    pub(super) fn owner(&mut self) -> Result<()> {
        let parts = self.program.parts();
        let analysis = self.program.analysis();
        for axiom in relevant_axioms(parts, self.running) {
            self.assume(axiom, &self.scope(), Origin::Axiom, Support::Trust(axiom.label.clone()))?;
        }
        match self.running {
            None => {
                if let Some(first) = parts.axioms.first() {
                    self.probe(Place::Axioms, first.condition.span());
                }
            }
            Some(Item::Function(at)) => {
                let definition = &parts.functions[at];
                (self.context, self.span) = (Context::of(definition), definition.span);
                self.start(
                    definition.function.parameters().iter(),
                    &definition.requires,
                    &definition.measure,
                )?;
                if let Some(body) = definition.body() {
                    self.defined(body, &self.scope())?;
                }
            }
            Some(item @ Item::Procedure(at)) => {
                let procedure = &parts.procedures[at];
                (self.context, self.span) = (Context::of(procedure), procedure.span);
                self.start(
                    procedure.parameter_vars().chain(&analysis[item].globals),
                    &procedure.requires,
                    &procedure.measure,
                )?;
                if let (Some(body), Some(listed)) = (&procedure.body, &procedure.modifies) {
                    self.check_frame(&[body], listed, |var| analysis[item].writes.contains(var))?;
                }
                self.body(procedure)?;
            }
        }
        Ok(())
    }

    fn start<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a Var>,
        preconditions: &[Clause],
        measure: &[Expr],
    ) -> Result<()> {
        for var in inputs {
            let version = self.arbitrary(var.name(), var.ty())?;
            if let Some(unrolling) = &mut self.unrolling {
                unrolling.inputs.push((var.clone(), version.term.clone()));
            }
            self.state.scope.now.insert_mut(var.id(), version);
        }
        self.state.scope.entry = self.state.scope.now.clone();
        for clause in preconditions {
            self.defined(&clause.condition, &self.scope())?;
            self.assume(clause, &self.scope(), Origin::Precondition, Support::Given)?;
        }
        if let Some(first) = preconditions.first() {
            self.probe(Place::Preconditions, first.condition.span().or(self.span));
        }
        measure.iter().try_for_each(|part| self.defined(part, &self.scope()))
    }

    /// Runs a procedure's body, and requires its postconditions where all returns meet.
    pub(super) fn body(&mut self, procedure: &Procedure) -> Result<()> {
        let Some(body) = &procedure.body else { return Ok(()) };
        procedure.results.iter().try_for_each(|result| self.assign(result, None))?;
        let waiting = self.jumps.len();
        self.statements(body)?;
        (self.context, self.span) = (Context::of(procedure), procedure.span);
        self.arrive(&Target::Return, waiting)?;
        if self.is_dead() {
            return Ok(());
        }
        procedure.ensures.iter().try_for_each(|clause| self.establish(Kind::Postcondition, clause))
    }
}

/// The axioms that mention no function, or one that the owner can reach through calls and other axioms.
/// The rest cannot help a proof, and their quantifiers would keep a solver from finding failures.
fn relevant_axioms(parts: &Parts, owner: Option<Item>) -> Vec<&Clause> {
    let Some(owner) = owner.filter(|_| !parts.axioms.is_empty()) else {
        return parts.axioms.iter().collect();
    };
    let mentions: Vec<_> = parts
        .axioms
        .iter()
        .map(|axiom| parts.reach(parts.functions_in([&axiom.condition].into_iter())))
        .collect();
    let mut reached = parts.reach(vec![owner]);
    let mut relevant = vec![false; mentions.len()];
    while let Some(at) = (0..mentions.len())
        .find(|&at| !relevant[at] && (mentions[at].is_empty() || !mentions[at].is_disjoint(&reached)))
    {
        relevant[at] = true;
        reached.extend(&mentions[at]);
    }
    parts.axioms.iter().zip(relevant).filter_map(|(axiom, relevant)| relevant.then_some(axiom)).collect()
}
