//! Prefix and infix operators.

use certes_syntax::Span;
use certes_vcgen::{Expr, Op};

use super::arguments::Site;
use super::calls::Receiver;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Name, Node};
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn prefix(&mut self, operator: Name<'a>, operand: &Node<'a>) -> Result<Typed> {
        let Typed { expr, ty, .. } = self.operand(operand, None)?;
        let expr = match (operator.text, &ty) {
            ("!" | "~", Ty::Bool) => !expr,
            ("-", Ty::Integer(_)) => -expr,
            ("+", Ty::Integer(_)) => expr,
            (text, _) => return self.error(operator.span, format!("`{text}` does not apply to {ty}")),
        };
        Ok(self.value(expr, ty))
    }

    pub(super) fn infix(
        &mut self,
        operator: Name<'a>,
        operands: (&Node<'a>, &Node<'a>),
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        let text = operator.text;
        if text == "~>" {
            return self.tuple(&[operands.0, operands.1], expected, span);
        }
        let is_join = matches!(text, "++" | ":+");
        if matches!(text, "+=" | "-=" | "*=" | "/=" | "%=") {
            return self.error(operator.span, format!("Slang has no `{text}`: write the assignment out"));
        }
        let is_logical = matches!(text, "&&" | "||" | "-->:" | "___>:" | "simply_:");
        let hint = if is_logical { Some(&Ty::Bool) } else { expected.filter(|_| is_join) };
        let left = self.operand(operands.0, hint)?;
        // An operator that ends in a colon is a method of its right operand.
        if let Some(def) = self.method_of(&left.ty, text).filter(|_| !text.ends_with(':')) {
            let receiver =
                Receiver { value: left, may_alias: self.may_alias(operands.0), span: operands.0.span };
            let arguments = &[Argument { name: None, value: operands.1.clone() }];
            return self.call(
                def,
                operator.span,
                Some(receiver),
                Site { types: &[], arguments, expected, span },
            );
        }
        if is_logical {
            let op = match text {
                "&&" => Op::And,
                "||" => Op::Or,
                _ => Op::Implies,
            };
            let left = self.conform(left, &Ty::Bool, operands.0.span)?;
            return self.short_circuit(op, left.expr, operands.1, span);
        }
        let op = match text {
            ":+" | "+:" => return self.extend(operator, left, operands.1, expected, span),
            "&" => Op::StrictAnd,
            "|" => Op::StrictOr,
            "^" | "|^" => Op::Xor,
            "->:" | "__>:" | "imply_:" => Op::StrictImplies,
            "==" | "===" | "≡" => Op::Eq,
            "!=" | "=!=" | "≢" => Op::Ne,
            "<" => Op::Lt,
            "<=" => Op::Le,
            ">" => Op::Gt,
            ">=" => Op::Ge,
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::Div,
            "%" => Op::Rem,
            "++" => Op::Concat,
            text => return self.unsupported(operator.span, format!("the operator `{text}` here")),
        };
        let ty = match (&op, &left.ty) {
            (Op::Eq | Op::Ne, _) => {
                let right = self.operand(operands.1, Some(&left.ty))?;
                let mut sides = [left, right];
                self.pin(&mut sides, span)?;
                let is_structural = matches!(text, "≡" | "≢" | "===" | "=!=");
                return Ok(self.value(self.compare(op, sides, is_structural, operator.span)?, Ty::Bool));
            }
            (Op::StrictAnd | Op::StrictOr | Op::Xor | Op::StrictImplies, Ty::Bool)
            | (Op::Lt | Op::Le | Op::Gt | Op::Ge, Ty::Integer(_)) => Ty::Bool,
            (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem, Ty::Integer(_)) => left.ty.clone(),
            (Op::Concat, Ty::Sequence(sequence)) if sequence.index == Ty::Z => left.ty.clone(),
            (Op::Concat | Op::Sub, Ty::Sequence(_)) | (_, Ty::Parameter(_) | Ty::Data(_)) => {
                return self.unsupported(operator.span, format!("`{}` on {}", operator.text, left.ty));
            }
            (_, ty) => {
                return self.error(operator.span, format!("`{}` does not apply to {ty}", operator.text));
            }
        };
        let right = self.typed(operands.1, &left.ty)?;
        let mut parts = [left, right];
        self.pin(&mut parts, span)?;
        Ok(self.value(Expr::apply(op, parts.map(|part| part.expr)), ty))
    }

    pub(super) fn short_circuit(
        &mut self,
        op: Op,
        left: Expr,
        right: &Node<'a>,
        span: Span,
    ) -> Result<Typed> {
        let before = self.frame.history.clone();
        let right = self.capture(|this| this.typed(right, &Ty::Bool))?;
        if right.0.is_empty() {
            return Ok(self.value(Expr::apply(op, [left, right.1.expr]), Ty::Bool));
        }
        self.frame.history.join(&before);
        let skipped = (Vec::new(), self.value(op != Op::And, Ty::Bool));
        Ok(if op == Op::Or {
            self.choose(left, skipped, right, span)
        } else {
            self.choose(left, right, skipped, span)
        })
    }

    /// `a :+ x` or `x +: a`.
    fn extend(
        &mut self,
        operator: Name<'a>,
        first: Typed,
        right: &Node<'a>,
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        let appends = operator.text == ":+";
        let hint = first.ty.as_sequence().filter(|_| appends).map(|sequence| &sequence.element).or(expected);
        let second = self.operand(right, hint)?;
        let mut parts = [first, second];
        self.pin(&mut parts, span)?;
        parts.rotate_left(usize::from(!appends));
        let [whole, item] = parts;
        let element = match whole.ty.as_sequence() {
            Some(sequence) if sequence.index == Ty::Z => &sequence.element,
            Some(_) => {
                return self.unsupported(operator.span, format!("`{}` on {}", operator.text, whole.ty));
            }
            None => {
                return self
                    .error(operator.span, format!("`{}` needs a sequence, not {}", operator.text, whole.ty));
            }
        };
        let single = Expr::seq(element.lowered(), [self.conform(item, element, span)?.expr]);
        Ok(self.value(if appends { whole.expr.concat(single) } else { single.concat(&whole.expr) }, whole.ty))
    }
}
