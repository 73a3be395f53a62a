//! What `--manual` asks of a written proof, besides that its claims are true.

use certes_syntax::Span;
use certes_vcgen::{Clause, Expr, Stmt};

use super::Lowerer;
use crate::ast::{Justification, Node, Step, StepForm};
use crate::shape::are_alike;

/// What a step of a proof can refer to.
#[derive(Default)]
pub(super) struct Citable<'s, 'a> {
    /// The labelled steps in scope, each with what it shows.
    pub(super) steps: Vec<(&'a str, Expr)>,
    /// Those of the sequent that is being proved, if one is.
    pub(super) premises: Option<&'s [Node<'a>]>,
}

impl<'a> Lowerer<'_, 'a> {
    /// An obligation that cannot be met, for a fault in the text of a proof.
    fn flaw(&mut self, what_should_hold: &str, span: Span) {
        self.emit(Stmt::infer([], Clause::labelled(what_should_hold, false)).at(span));
    }

    /// Requires that a claim follows from the steps that it cites. One that cites none follows from all that is
    /// known, as does one from a lemma or a fact.
    pub(super) fn check_step(
        &mut self,
        (written, claim): (&Node<'a>, &Expr),
        justification: &Justification<'a>,
        citable: &Citable<'_, 'a>,
    ) {
        if !self.options.is_manual || self.outline.defs.contains_key(justification.name.text) {
            return;
        }
        let text = self.source.one_line(written.span);
        match (justification.name.text, citable.premises, &justification.cited) {
            ("Admit", ..) => self.flaw(&format!("`{text}` is proved, and not admitted"), written.span),
            ("Premise", Some(premises), _) if !premises.iter().any(|premise| are_alike(premise, written)) => {
                self.flaw(&format!("`{text}` is a premise of the sequent"), written.span);
            }
            (_, _, Some(labels)) => {
                let mut cited = Vec::new();
                for label in labels {
                    let Some((_, shown)) = citable.steps.iter().rfind(|(own, _)| *own == label.text) else {
                        return self.flaw(
                            &format!("step {} comes earlier, and is in scope", label.text),
                            label.span,
                        );
                    };
                    cited.push(shown.clone());
                }
                self.emit(Stmt::infer(cited, claim).at(written.span));
            }
            (_, _, None) => {}
        }
    }

    /// Requires that one of a proof's own steps is its conclusion.
    pub(super) fn check_conclusion(&mut self, conclusion: &Node<'a>, steps: &[Step<'a>]) {
        let concludes = |step: &Step<'a>| match &step.form {
            StepForm::Claim(claim, _) | StepForm::Assert(claim, _) => are_alike(claim, conclusion),
            StepForm::Assume(_) | StepForm::Subproof(..) | StepForm::Sequent { .. } => false,
        };
        if self.options.is_manual && !steps.iter().any(concludes) {
            let text = self.source.one_line(conclusion.span);
            self.flaw(&format!("the proof reaches its conclusion `{text}`"), conclusion.span);
        }
    }
}
