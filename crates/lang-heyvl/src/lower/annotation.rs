//! Calculi, proof rules and messages.

use certes_expectation::{Calculus, Rule, Type};
use certes_syntax::{Diagnostic, Span};

use super::Lowering;
use crate::ast::{self, Annotation, ExprKind};
use crate::{Result, error};

const CALCULI: [(&str, Calculus); 4] =
    [("wp", Calculus::Wp), ("wlp", Calculus::Wlp), ("uwlp", Calculus::Uwlp), ("ert", Calculus::Ert)];

/// The annotations of statements, each with its number of arguments. The last three steer Caesar's slicing.
const OF_STATEMENTS: [(&str, &str); 11] = [
    ("invariant", "1"),
    ("k_induction", "2"),
    ("unroll", "1 or 2"),
    ("omega_invariant", "2 or 3"),
    ("ast", "5"),
    ("past", "3"),
    ("ost", "4"),
    ("error_msg", "1"),
    ("success_msg", "1"),
    ("slice_error", "0"),
    ("slice_verify", "0"),
];

impl<'a> Lowering<'a> {
    fn unknown_annotation<'k>(
        &self,
        name: Span,
        place: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Diagnostic {
        let text = self.text(name);
        Diagnostic::error(format!("`@{text}` is not an annotation of {place}"))
            .at(self.source, name)
            .suggest(text, known)
    }

    pub(super) fn calculus(&self, annotations: &[Annotation]) -> Result<Option<Calculus>> {
        let (name, arguments) = match annotations {
            [] => return Ok(None),
            [Annotation { name, arguments, .. }] => (*name, arguments),
            [_, second, ..] => {
                return error(self.source, second.span, "a procedure has at most one calculus");
            }
        };
        match CALCULI.into_iter().find(|(own, _)| *own == self.text(name)) {
            Some((_, calculus)) if arguments.is_empty() => Ok(Some(calculus)),
            Some(_) => self.wrong_count(name, "0", arguments.len()),
            None => Err(self.unknown_annotation(name, "a procedure", CALCULI.map(|(own, _)| own))),
        }
    }

    fn string(&self, argument: &ast::Expr) -> Result<&'a str> {
        let ExprKind::Text = argument.kind else {
            return error(self.source, argument.span, "expected a string");
        };
        Ok(self.text(argument.span).trim_matches('"'))
    }

    pub(super) fn error_message(&self, annotations: &[Annotation]) -> Result<Option<&'a str>> {
        let annotation = annotations.iter().rfind(|annotation| self.text(annotation.name) == "error_msg");
        annotation
            .and_then(|annotation| annotation.arguments.first())
            .map(|message| self.string(message))
            .transpose()
    }

    /// Checks all annotations of a statement, and gives the proof rule among them.
    pub(super) fn rule(&mut self, annotations: &[Annotation]) -> Result<Option<(Rule, Span)>> {
        let mut found = None;
        for annotation in annotations {
            if let Some(rule) = self.annotation(annotation)?
                && found.replace((rule.at(annotation.span), annotation.span)).is_some()
            {
                return error(self.source, annotation.span, "a loop has only one proof rule");
            }
        }
        Ok(found)
    }

    fn annotation(&mut self, &Annotation { name, ref arguments, .. }: &Annotation) -> Result<Option<Rule>> {
        let (rule, terminator) = match (self.text(name), &arguments[..]) {
            ("invariant", [invariant]) => (Rule::invariant(self.expr(invariant)?), None),
            ("k_induction", [k, invariant]) => {
                (Rule::k_induction(self.count(k)?, self.expr(invariant)?), None)
            }
            ("unroll", [k, rest @ ..]) if rest.len() <= 1 => (Rule::unroll(self.count(k)?), rest.first()),
            ("omega_invariant", [index, family, rest @ ..]) if rest.len() <= 1 => {
                let index = self.new_name(index)?;
                let rule = self.scoped(|this| {
                    Ok(Rule::omega_invariant(&this.declare(index, Type::UInt)?, this.expr(family)?))
                })?;
                (rule, rest.first())
            }
            ("ast", [invariant, variant, level, probability, decrease]) => {
                let (invariant, variant, level) =
                    (self.expr(invariant)?, self.expr(variant)?, self.new_name(level)?);
                let rule = self.scoped(|this| {
                    let level = this.declare(level, Type::UReal)?;
                    Ok(Rule::ast(invariant, variant, &level, this.expr(probability)?, this.expr(decrease)?))
                })?;
                (rule, None)
            }
            ("past", [ranking, epsilon, threshold]) => {
                (Rule::past(self.expr(ranking)?, self.expr(epsilon)?, self.expr(threshold)?), None)
            }
            ("ost", [invariant, iterations, change, outcome]) => {
                let (invariant, iterations) = (self.expr(invariant)?, self.expr(iterations)?);
                (Rule::ost(invariant, iterations, self.expr(change)?, self.expr(outcome)?), None)
            }
            ("error_msg" | "success_msg", [message]) => return self.string(message).map(|_| None),
            ("slice_error" | "slice_verify", []) => return Ok(None),
            (text, _) => {
                return match OF_STATEMENTS.into_iter().find(|(own, _)| *own == text) {
                    Some((_, count)) => self.wrong_count(name, count, arguments.len()),
                    None => {
                        Err(self.unknown_annotation(name, "a statement", OF_STATEMENTS.map(|(own, _)| own)))
                    }
                };
            }
        };
        Ok(Some(match terminator {
            Some(terminator) => rule.with_terminator(self.expr(terminator)?),
            None => rule,
        }))
    }
}
