//! `All` and `Exists`, over a type, a range, or the indices or elements of a sequence.

use certes_syntax::Span;
use certes_vcgen::{Expr, Type, Var};

use super::items::conjunction;
use super::library::within;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Form, Node, Parameter};
use crate::types::Ty;

enum Domain {
    /// From the first up to but excluding the second.
    Range(Expr, Expr),
    /// The indices of a sequence, which have this abstract type.
    Indices(Expr, Ty),
    /// The elements of a sequence, which have this type.
    Elements(Expr, Ty),
}

impl<'a> Lowerer<'_, 'a> {
    /// `None` if this is no quantifier.
    pub(super) fn quantifier(
        &mut self,
        callee: &Node<'a>,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Option<Typed>> {
        let (word, domain) = match callee.as_call() {
            Some((word, [domain])) => (word, Some(&domain.value)),
            _ => (callee.unspecialised().0.as_name().map_or("", |name| name.text), None),
        };
        if !matches!(word, "All" | "∀" | "Exists" | "∃") || !self.is_builtin(word) {
            return Ok(None);
        }
        let Some(Form::Lambda(parameters, body)) =
            arguments.first().filter(|_| arguments.len() == 1).map(|only| &*only.value.form)
        else {
            return self.unsupported(span, "a quantifier whose body is not a lambda");
        };
        let universal = matches!(word, "All" | "∀");
        let expr = self.specifying(|this| {
            let domain = domain.map(|domain| this.domain(domain)).transpose()?;
            this.scoped(|this| match (domain, &parameters[..]) {
                (None, _) => {
                    let vars = parameters
                        .iter()
                        .map(|parameter| this.bind_new(parameter, None))
                        .collect::<Result<Vec<_>>>()?;
                    let mut valid = Vec::new();
                    for parameter in parameters {
                        let binding = this.lookup(parameter.name)?;
                        valid.extend(this.invariants(&binding.value, &binding.ty, span)?);
                    }
                    let body = match (conjunction(valid), this.claim(body)?) {
                        (Some(valid), body) if universal => valid.implies(body),
                        (Some(valid), body) => valid.and(body),
                        (None, body) => body,
                    };
                    Ok(if universal { Expr::forall(&vars, body) } else { Expr::exists(&vars, body) })
                }
                (Some(domain), [parameter]) => this.over(domain, universal, parameter, body),
                _ => this.error(span, "a quantifier over a range or a sequence has one variable"),
            })
        })?;
        Ok(Some(self.value(expr, Ty::Bool)))
    }

    fn domain(&mut self, node: &Node<'a>) -> Result<Domain> {
        let (sequence, indices) = match &*node.form {
            Form::Infix(operator, start, end) if matches!(operator.text, "until" | "to") => {
                let start = self.operand(start, None)?;
                if start.ty != Ty::Z {
                    return self.unsupported(node.span, format!("a range of {}", start.ty));
                }
                let end = self.typed(end, &Ty::Z)?.expr;
                return Ok(Domain::Range(start.expr, if operator.text == "to" { end + 1 } else { end }));
            }
            Form::Select(sequence, member) if member.text == "indices" => (sequence, true),
            _ => (node, false),
        };
        let Typed { expr, ty, .. } = self.operand(sequence, None)?;
        Ok(match (ty.as_sequence(), indices) {
            (Some(sequence), true) if sequence.index == Ty::Z => Domain::Range(0.into(), expr.length()),
            (Some(sequence), true) => Domain::Indices(expr, sequence.index.clone()),
            (Some(sequence), false) => Domain::Elements(expr, sequence.element.clone()),
            (None, _) => return self.error(node.span, format!("expected a range or a sequence, found {ty}")),
        })
    }

    fn over(
        &mut self,
        domain: Domain,
        universal: bool,
        parameter: &Parameter<'a>,
        body: &Node<'a>,
    ) -> Result<Expr> {
        let ty = if let Domain::Indices(_, ty) | Domain::Elements(_, ty) = &domain { ty } else { &Ty::Z };
        let (var, body) = (self.bind_new(parameter, Some(ty))?, self.claim(body)?);
        let (var, start, end, body) = match domain {
            Domain::Range(start, end) => (var, start, end, body),
            Domain::Elements(sequence, _) => {
                let at = Var::new(format!("{}_index", var.name()), Type::Int);
                let body = Expr::let_in(&var, sequence.get(&at), body);
                (at, 0.into(), sequence.length(), body)
            }
            Domain::Indices(sequence, ty) => {
                let inside = within(&self.position(&var.expr(), &ty), &sequence);
                return Ok(if universal {
                    Expr::forall([&var], inside.implies(body))
                } else {
                    Expr::exists([&var], inside.and(body))
                });
            }
        };
        Ok(if universal {
            Expr::forall_in(&var, start, end, body)
        } else {
            Expr::exists_in(&var, start, end, body)
        })
    }
}
