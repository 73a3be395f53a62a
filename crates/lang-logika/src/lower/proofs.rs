//! `Deduce`: each claim is an assertion, and a hypothesis is the condition of a branch.

use certes_syntax::{Diagnostic, Severity, Span, with_stack};
use certes_vcgen::{Clause, Expr, Stmt, Type, Var};

use super::Lowerer;
use super::arguments::Site;
use super::items::conjunction;
use super::manual::Citable;
use crate::Result;
use crate::ast::{Def, Justification, Node, Parameter, Role, Step, StepForm};
use crate::contract::Contract;

const UNCHECKED: &str = "each claim of a `Deduce` is proved by the solver, and its justification is not checked: \
    a true claim with a wrong justification is accepted, which Logika would reject";
const UNCHECKED_RULES: &str = "each step of a `Deduce` is proved by the solver from the steps that it cites, and the \
    name of its rule is not checked: a sound step by the wrong rule is accepted, which Logika would reject";

impl<'t, 'a> Lowerer<'t, 'a> {
    pub(super) fn steps(&mut self, steps: &[Step<'a>]) -> Result<()> {
        self.steps_citing(steps, &mut Citable::default()).map(drop)
    }

    /// Gives what the steps show together. None of them can be cited afterwards.
    fn steps_citing<'s>(&mut self, steps: &'s [Step<'a>], citable: &mut Citable<'s, 'a>) -> Result<Expr> {
        let outer = citable.steps.len();
        let (first, rest) = match steps {
            [Step { label, form: StepForm::Assume(hypothesis) }, rest @ ..] => {
                (Some((label, hypothesis)), rest)
            }
            _ => (None, steps),
        };
        let mut hypothesis = None;
        if let Some((label, written)) = first {
            let claim = self.claim(written)?;
            citable.steps.extend(label.map(|label| (label, claim.clone())));
            hypothesis = Some(claim);
        }
        let shown = self.supposing(hypothesis, |this| {
            let mut claims = Vec::new();
            for step in rest {
                let shown = with_stack(|| this.step(&step.form, citable))?;
                citable.steps.extend(step.label.map(|label| (label, shown.clone())));
                if let StepForm::Claim(..) | StepForm::Assert(..) = step.form {
                    claims.push(shown);
                }
            }
            Ok(conjunction(claims).unwrap_or(true.into()))
        });
        citable.steps.truncate(outer);
        shown
    }

    /// Emits the statements of `prove` under a hypothesis, and gives that it implies what they show.
    fn supposing(
        &mut self,
        hypothesis: Option<Expr>,
        prove: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let Some(hypothesis) = hypothesis else { return prove(self) };
        let (statements, shown) = self.capture(prove)?;
        self.emit(Stmt::if_then(&hypothesis, statements));
        Ok(hypothesis.implies(shown))
    }

    fn assert_claim(&mut self, written: &Node<'a>) -> Result<Expr> {
        let claim = self.claim(written)?;
        self.emit(Stmt::assert(Clause::labelled("Deduce", &claim)).at(written.span));
        Ok(claim)
    }

    /// Gives what the step shows.
    fn step<'s>(&mut self, step: &'s StepForm<'a>, citable: &mut Citable<'s, 'a>) -> Result<Expr> {
        match step {
            StepForm::Claim(written, None) => self.assert_claim(written),
            StepForm::Claim(written, Some(justification)) => {
                self.justify(justification)?;
                let claim = self.assert_claim(written)?;
                self.check_step((written, &claim), justification, citable);
                Ok(claim)
            }
            StepForm::Assume(written) => {
                self.error(written.span, "`Assume` must be the first step of a subproof")
            }
            StepForm::Subproof(parameters, steps) if parameters.is_empty() => {
                self.steps_citing(steps, citable)
            }
            StepForm::Subproof(parameters, steps) => self.generalise(parameters, steps, citable),
            StepForm::Assert(conclusion, steps) => {
                self.steps_citing(steps, citable)?;
                let claim = self.assert_claim(conclusion)?;
                self.check_conclusion(conclusion, steps);
                Ok(claim)
            }
            StepForm::Sequent { premises, conclusion, steps } => {
                let hypothesis = conjunction(self.claims(&Vec::from_iter(premises))?);
                self.supposing(hypothesis, |this| {
                    this.steps_citing(steps, &mut Citable { steps: Vec::new(), premises: Some(premises) })?;
                    this.check_conclusion(conclusion, steps);
                    this.assert_claim(conclusion)
                })
            }
        }
    }

    /// A subproof for any values of some variables.
    fn generalise<'s>(
        &mut self,
        parameters: &[Parameter<'a>],
        steps: &'s [Step<'a>],
        citable: &mut Citable<'s, 'a>,
    ) -> Result<Expr> {
        let (block, shown) = self.capture(|this| {
            this.scoped(|this| {
                let vars = parameters.iter().map(|parameter| this.bind_new(parameter, None));
                let vars = vars.collect::<Result<Vec<_>>>()?;
                vars.iter().for_each(|var| this.emit(Stmt::declare_any(var)));
                let outer = std::mem::replace(&mut this.frame.in_let, true);
                let shown = this.steps_citing(steps, citable)?;
                this.frame.in_let = outer;
                Ok(Expr::forall(&vars, shown))
            })
        })?;
        self.emit(Stmt::block(block));
        Ok(shown)
    }

    pub(super) fn fall_short(&mut self, span: Span, what: &str) {
        let shortfall = self.lacks(span, what);
        self.remarks.shortfalls.push((Some(self.frame.owner.clone()), shortfall));
    }

    /// Makes the lemma or the fact that a justification names known.
    fn justify(&mut self, justification: &Justification<'a>) -> Result<()> {
        let name = justification.name;
        if self.remarks.warnings.is_empty() {
            let note = if self.options.is_manual { UNCHECKED_RULES } else { UNCHECKED };
            self.remarks.warnings.push(Diagnostic::new(Severity::Note, note).at(self.source, name.span));
        }
        let Some(&(def, _)) = self.outline.defs.get(name.text) else { return Ok(()) };
        self.remarks.outline.refer(name.span, def.name.span);
        match def.role() {
            Role::Fact if !justification.types.is_empty() => {
                let site =
                    Site { types: &justification.types, arguments: &[], expected: None, span: name.span };
                self.instance(
                    def,
                    self.written_types(name.text, def.type_parameters.len(), site)?,
                    name.span,
                )?;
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
        let site = Site { types: &justification.types, arguments, expected: None, span };
        let (at, values) = self.specifying(|this| this.pass(def, None, site))?;
        self.instances[at].as_function = true;
        let instance = self.instances[at].clone();
        let call = instance.function.call(&values).at(span);
        let used = Stmt::declare(&Var::new(def.name.text, call.ty().cloned().unwrap_or(Type::Bool)), call);
        let preconditions = if justification.lifted {
            self.preconditions_at(&instance, &contract, &values)?
        } else {
            Vec::new()
        };
        self.emit(match conjunction(preconditions) {
            Some(preconditions) => Stmt::if_then(preconditions, [used]),
            None => Stmt::block([used]),
        });
        Ok(())
    }
}
