//! `Deduce`: each claim is an assertion, and a hypothesis is the condition of a branch.

use certes_syntax::{Diagnostic, Severity, Span, with_stack};
use certes_vcgen::{Clause, Stmt, Type, Var};

use super::Lowerer;
use super::items::conjunction;
use crate::Result;
use crate::ast::{Def, Justification, Role, Step};
use crate::contract::Contract;

const UNCHECKED: &str = "each claim of a `Deduce` is proved by the solver, and its justification is not checked: \
    a true claim with a wrong justification is accepted, which Logika would reject";

impl<'t, 'a> Lowerer<'t, 'a> {
    pub(super) fn steps(&mut self, steps: &[Step<'a>]) -> Result<()> {
        steps.iter().try_for_each(|step| with_stack(|| self.step(step)))
    }

    fn step(&mut self, step: &Step<'a>) -> Result<()> {
        match step {
            Step::Claim(claim, justification) => {
                justification.iter().try_for_each(|justification| self.justify(justification))?;
                let clause = Clause::labelled("Deduce", self.claim(claim)?);
                self.emit(Stmt::assert(clause).at(claim.span));
            }
            Step::Suppose(hypotheses, steps) => {
                let hypothesis = conjunction(self.claims(&hypotheses.iter().collect::<Vec<_>>())?);
                let (steps, ()) = self.capture(|this| this.steps(steps))?;
                self.emit(match hypothesis {
                    Some(hypothesis) => Stmt::if_then(hypothesis, steps),
                    None => Stmt::block(steps),
                });
            }
            Step::Let(parameters, steps) => {
                let (block, ()) = self.capture(|this| {
                    this.scoped(|this| {
                        for parameter in parameters {
                            let var = this.bind_new(parameter, None)?;
                            this.emit(Stmt::declare_any(&var));
                        }
                        let outer = std::mem::replace(&mut this.frame.in_let, true);
                        this.steps(steps).map(|()| this.frame.in_let = outer)
                    })
                })?;
                self.emit(Stmt::block(block));
            }
        }
        Ok(())
    }

    fn fall_short(&mut self, span: Span, what: &str) {
        let shortfall = self.lacks(span, what);
        self.remarks.shortfalls.push((Some(self.frame.owner.clone()), shortfall));
    }

    /// Makes the lemma or the fact that a justification names known.
    fn justify(&mut self, justification: &Justification<'a>) -> Result<()> {
        let name = justification.name;
        if self.remarks.warnings.is_empty() {
            self.remarks.warnings.push(Diagnostic::new(Severity::Note, UNCHECKED).at(self.source, name.span));
        }
        let Some(&(def, _)) = self.outline.defs.get(name.text) else { return Ok(()) };
        self.remarks.outline.refer(name.span, def.name.span);
        match def.role() {
            Role::Fact if !justification.types.is_empty() => {
                self.instance(def, self.type_arguments(def, &justification.types, name.span)?, name.span)?;
            }
            Role::PureMethod | Role::Theorem => match self.lemma(def, justification) {
                Err(lack) if lack.severity() == Severity::Unsupported => {
                    self.fall_short(name.span, "this use of a lemma")
                }
                result => result?,
            },
            _ => {}
        }
        Ok(())
    }

    /// A lemma is called as a function, so that a proof from it rests on its termination.
    fn lemma(&mut self, def: &'t Def<'a>, justification: &Justification<'a>) -> Result<()> {
        let (span, contract) = (justification.name.span, Contract::of(self.source, def)?);
        if !contract.is_written {
            return Ok(());
        }
        if justification.arguments.is_none() && !def.parameters.is_empty() {
            return self.unsupported(span, "inferring a lemma's arguments");
        }
        if self.frame.in_let {
            self.fall_short(span, "generalising from a lemma within `Let`");
        }
        let arguments = justification.arguments.as_deref().unwrap_or_default();
        let (at, values) = self.specifying(|this| this.pass(def, &justification.types, arguments, span))?;
        self.instances[at].as_function = true;
        let instance = self.instances[at].clone();
        let call = instance.function.call(&values).at(span);
        let used = Stmt::declare(&Var::new(def.name.text, call.ty().cloned().unwrap_or(Type::Bool)), call);
        let mut preconditions = Vec::new();
        if justification.lifted {
            preconditions = self.inside(def, &instance.types, |this| {
                this.bind_parameters(&instance, &values).and_then(|()| this.preconditions(&contract))
            })?;
        }
        self.emit(match conjunction(preconditions) {
            Some(preconditions) => Stmt::if_then(preconditions, [used]),
            None => Stmt::block([used]),
        });
        Ok(())
    }
}
