//! The steps of `Deduce`.

use certes_syntax::Cursor;

use super::Parser;
use crate::Result;
use crate::ast::{Form, Justification, Name, Node, Step, StepForm};
use crate::lexer::Class;

const STRUCTURED: [&str; 4] = ["SubProof", "Let", "Assume", "Assert"];

impl<'a> Parser<'a> {
    pub(super) fn steps(&mut self) -> Result<Vec<Step<'a>>> {
        self.steps_in(false)
    }

    /// A subproof may start with `Assume`, which puts its other steps under that hypothesis.
    fn steps_in(&mut self, subproof: bool) -> Result<Vec<Step<'a>>> {
        let mut may_assume = subproof;
        self.list("(", ")", |this| {
            let label = this.step_label();
            let assumes = std::mem::take(&mut may_assume) && this.eat("Assume");
            let form = if assumes { StepForm::Assume(this.expression()?) } else { this.step()? };
            Ok(Step { label, form })
        })
    }

    fn step_label(&mut self) -> Option<&'a str> {
        let is_followed =
            self.is_at(1, "#>") || self.is_at(1, "(") || STRUCTURED.iter().any(|word| self.is_at(1, word));
        if !is_followed || !matches!(self.peek().class, Class::Number | Class::Text) {
            return None;
        }
        let label = self.next().text;
        self.eat("#>");
        Some(label)
    }

    fn subproof(&mut self) -> Result<Vec<Step<'a>>> {
        self.expect("SubProof")?;
        self.steps_in(true)
    }

    fn step(&mut self) -> Result<StepForm<'a>> {
        let binds = self.is_at(2, "(") && self.is_at(self.ahead(2).closer + 1 - self.at, "=>");
        if self.is("SubProof") && self.is_at(1, "(") && !binds {
            return Ok(StepForm::Subproof(Vec::new(), self.subproof()?));
        }
        // `Let((a: T) => SubProof(…))` was once written `SubProof((a: T) => (…))`. Either may have braces.
        if self.eat("Let") || self.eat("SubProof") {
            let close = if self.eat("(") { ")" } else { self.expect("{").map(|()| "}")? };
            let Some(parameters) = self.lambda_head(true)? else {
                return Err(self.expected("variables and `=>`"));
            };
            self.eat("SubProof");
            let steps = self.steps_in(true)?;
            return self.expect(close).map(|()| StepForm::Subproof(parameters, steps));
        }
        if self.eat("Assert") {
            let claim = self.expect("(").and_then(|()| self.expression())?;
            let steps = self.expect(",").and_then(|()| self.subproof())?;
            return self.expect(")").map(|()| StepForm::Assert(claim, steps));
        }
        let premises = match self.turnstile() {
            true => Vec::new(),
            false => {
                let claim = self.expression()?;
                if !self.turnstile() {
                    self.expect("by")?;
                    return Ok(StepForm::Claim(claim, self.justification()?));
                }
                listed(claim)
            }
        };
        let conclusion = self.expression()?;
        let steps = if self.eat("Proof") { self.steps()? } else { Vec::new() };
        Ok(StepForm::Sequent { premises, conclusion, steps })
    }

    fn turnstile(&mut self) -> bool {
        self.eat("|-") || self.eat("⊢")
    }

    /// Reads the name that a justification starts with and the labels that it cites, and passes over the rest.
    fn justification(&mut self) -> Result<Option<Justification<'a>>> {
        let start = self.at;
        let named = self.named.len();
        let lifted = self.is("Lift");
        if (lifted || self.is("ClaimOf")) && self.is_at(1, "(") {
            self.at += 2;
        }
        let head = self.path().and_then(|name| Ok((name, self.type_arguments()?))).ok();
        let arguments = self.is("(").then(|| self.arguments().ok()).flatten();
        self.at = start;
        // The arguments of a rule are not lowered.
        self.named.truncate(named);
        // The arguments of `Smt2` are a solver and its limits.
        let mut has_settings = self.is("Smt2");
        let mut cited = None::<Vec<Name<'a>>>;
        while !self.is(",") && !self.is(")") {
            // Without its comma, the next step would be passed over too.
            if STRUCTURED.iter().chain(&["by", "|-", "⊢", "#>"]).any(|word| self.is(word)) {
                return Err(self.expected("`,` or `)`").with_help("a comma separates the steps of a proof"));
            }
            let closer = self.peek().closer;
            let is_settings = self.is("(") && std::mem::take(&mut has_settings);
            let labels = self.labels_up_to(closer);
            // A final `T` is the empty list.
            if !is_settings && (!labels.is_empty() || (self.at > start && self.is("T"))) {
                cited.get_or_insert_default().extend(labels);
            }
            self.at = closer + 1;
        }
        Ok(head.map(|(name, types)| Justification { name, types, arguments, lifted, cited }))
    }

    /// Passes over `name = RS(…)`, and unions of such sets. They only guide Logika's rewriting.
    pub(super) fn rewrite_set(&mut self) -> Result<()> {
        self.parameter()?;
        self.expect("=")?;
        loop {
            if self.path()?.text == "RS" && self.is("(") {
                self.at = self.peek().closer + 1;
            }
            if !self.eat("++") && !self.eat("--") {
                return Ok(());
            }
        }
    }

    fn labels_up_to(&self, last: usize) -> Vec<Name<'a>> {
        let labels = self.tokens[self.at..=last]
            .iter()
            .filter(|token| matches!(token.class, Class::Number | Class::Text));
        labels.map(|token| Name { text: token.text, span: token.span }).collect()
    }
}

/// The items of a tuple, or the one expression.
fn listed(mut node: Node<'_>) -> Vec<Node<'_>> {
    if let Form::Tuple(items) = &mut *node.form { std::mem::take(items) } else { vec![node] }
}
