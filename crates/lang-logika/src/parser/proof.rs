//! The steps of `Deduce`. Their numbers are dropped, since justifications are not checked.

use super::Parser;
use crate::Result;
use crate::ast::{Form, Justification, Node, Step};
use crate::lexer::Class;
use certes_syntax::Cursor;

const STRUCTURED: [&str; 4] = ["SubProof", "Let", "Assume", "Assert"];

impl<'a> Parser<'a> {
    pub(super) fn steps(&mut self) -> Result<Vec<Step<'a>>> {
        self.steps_in(false)
    }

    /// A subproof may start with `Assume`, which puts its other steps under that hypothesis.
    fn steps_in(&mut self, subproof: bool) -> Result<Vec<Step<'a>>> {
        let (mut hypotheses, mut first) = (Vec::new(), subproof);
        let steps = self.list("(", ")", |this| {
            this.step_number();
            if std::mem::take(&mut first) && this.eat("Assume") {
                hypotheses.push(this.expression()?);
                return Ok(Vec::new());
            }
            this.step()
        })?;
        let steps = steps.into_iter().flatten().collect();
        Ok(if subproof { vec![Step::Suppose(hypotheses, steps)] } else { steps })
    }

    fn step_number(&mut self) {
        let is_label = matches!(self.peek().class, Class::Number | Class::Text);
        if is_label
            && (self.is_at(1, "#>")
                || self.is_at(1, "(")
                || STRUCTURED.iter().any(|word| self.is_at(1, word)))
        {
            self.next();
            self.eat("#>");
        }
    }

    fn subproof(&mut self) -> Result<Vec<Step<'a>>> {
        self.expect("SubProof")?;
        self.steps_in(true)
    }

    fn step(&mut self) -> Result<Vec<Step<'a>>> {
        let binds = self.is_at(2, "(") && self.is_at(self.ahead(2).closer + 1 - self.at, "=>");
        if self.is("SubProof") && self.is_at(1, "(") && !binds {
            return self.subproof();
        }
        // `Let((a: T) => SubProof(…))` was once written `SubProof((a: T) => (…))`. Either may have braces.
        if self.eat("Let") || self.eat("SubProof") {
            let close = if self.eat("(") { ")" } else { self.expect("{").map(|()| "}")? };
            let Some(parameters) = self.lambda_head(true)? else {
                return Err(self.expected("variables and `=>`"));
            };
            self.eat("SubProof");
            let steps = self.steps_in(true)?;
            return self.expect(close).map(|()| vec![Step::Let(parameters, steps)]);
        }
        if self.eat("Assert") {
            let claim = self.expect("(").and_then(|()| self.expression())?;
            let mut steps = self.expect(",").and_then(|()| self.subproof())?;
            steps.push(Step::Claim(claim, None));
            return self.expect(")").map(|()| steps);
        }
        let premises = match self.turnstile() {
            true => Vec::new(),
            false => {
                let claim = self.expression()?;
                if !self.turnstile() {
                    self.expect("by")?;
                    return Ok(vec![Step::Claim(claim, self.justification()?)]);
                }
                listed(claim)
            }
        };
        let conclusion = self.expression()?;
        let mut steps = if self.eat("Proof") { self.steps()? } else { Vec::new() };
        steps.push(Step::Claim(conclusion, None));
        Ok(vec![Step::Suppose(premises, steps)])
    }

    fn turnstile(&mut self) -> bool {
        self.eat("|-") || self.eat("⊢")
    }

    /// Reads the name that a justification starts with, and passes over the rest.
    fn justification(&mut self) -> Result<Option<Justification<'a>>> {
        let (start, lifted) = (self.at, self.is("Lift"));
        if (lifted || self.is("ClaimOf")) && self.is_at(1, "(") {
            self.at += 2;
        }
        let head = self.name().and_then(|name| Ok((name, self.type_arguments()?))).ok();
        let arguments = self.is("(").then(|| self.arguments().ok()).flatten();
        self.at = start;
        while !self.is(",") && !self.is(")") {
            // Without its comma, the next step would be passed over too.
            if STRUCTURED.iter().chain(&["by", "|-", "⊢", "#>"]).any(|word| self.is(word)) {
                return Err(self.expected("`,` or `)`").with_help("a comma separates the steps of a proof"));
            }
            self.at = self.peek().closer + 1;
        }
        Ok(head.map(|(name, types)| Justification { name, types, arguments, lifted }))
    }
}

/// The items of a tuple, or the one expression.
fn listed(mut node: Node<'_>) -> Vec<Node<'_>> {
    if let Form::Tuple(items) = &mut *node.form { std::mem::take(items) } else { vec![node] }
}
