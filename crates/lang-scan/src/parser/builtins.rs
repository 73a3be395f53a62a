//! The standard functions.

use certes_controller::{Expr, Kind, Op, Type};
use certes_syntax::Span;

use super::arithmetic::{is_between, on_bits};
use super::conversions::{conversion, fraction};
use super::operand::{Form, Operand};
use super::places::pick;
use super::transcendental::{Contract, contract};
use super::{Parsed, Parser};
use crate::dialect::is_lacking_type;
use crate::lexer::Token;

#[derive(Clone, Copy)]
enum Builtin {
    /// An operation on all the arguments at once.
    Apply(Op),
    /// An operation on the first two, then on that and the third, and so on.
    Fold(Op),
    /// A comparison of each argument with the next.
    Chain(Op),
    Limit,
    Select,
    Multiplex,
    /// With the shift that goes the same way.
    Rotate(Op),
    Power,
    Bounded(Contract),
    Move,
    Truncate,
    Seconds,
    Convert,
}

/// The names of a function's parameters.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub(super) fixed: &'static [&'static str],
    /// If there can be more, the number after `IN` in the name of the first of those.
    pub(super) more_from: Option<usize>,
}

/// A `.scan` file has only some, since the others need statements or obligations of their own.
fn lookup(title: &str, is_plain: bool) -> Option<(Builtin, Signature)> {
    let fixed = |fixed| Signature { fixed, more_from: None };
    let (one, two) = (fixed(&["IN"]), fixed(&["IN1", "IN2"]));
    let many = Signature { more_from: Some(3), ..two };
    Some(match title {
        "MIN" => (Builtin::Fold(Op::Min), many),
        "MAX" => (Builtin::Fold(Op::Max), many),
        "SHL" => (Builtin::Apply(Op::Shl), fixed(&["IN", "N"])),
        "SHR" => (Builtin::Apply(Op::Shr), fixed(&["IN", "N"])),
        "LIMIT" => (Builtin::Limit, fixed(&["MN", "IN", "MX"])),
        "SEL" => (Builtin::Select, fixed(&["G", "IN0", "IN1"])),
        "ABS" => (Builtin::Apply(Op::Abs), one),
        "TRUNC" => (Builtin::Truncate, one),
        "SECONDS" if !is_plain => (Builtin::Seconds, one),
        _ if conversion(title).is_some() => (Builtin::Convert, one),
        _ if !is_plain => return None,
        "ADD" | "ADD_TIME" => (Builtin::Fold(Op::Add), many),
        "MUL" | "MUL_TIME" | "MULTIME" => (Builtin::Fold(Op::Mul), many),
        "AND" => (Builtin::Fold(Op::And), many),
        "OR" => (Builtin::Fold(Op::Or), many),
        "XOR" => (Builtin::Fold(Op::Xor), many),
        "SUB" | "SUB_TIME" => (Builtin::Apply(Op::Sub), two),
        "DIV" | "DIV_TIME" | "DIVTIME" => (Builtin::Apply(Op::Div), two),
        "MOD" => (Builtin::Apply(Op::Rem), two),
        "NE" => (Builtin::Apply(Op::Ne), two),
        "NOT" => (Builtin::Apply(Op::Not), one),
        "EQ" => (Builtin::Chain(Op::Eq), many),
        "LT" => (Builtin::Chain(Op::Lt), many),
        "LE" => (Builtin::Chain(Op::Le), many),
        "GT" => (Builtin::Chain(Op::Gt), many),
        "GE" => (Builtin::Chain(Op::Ge), many),
        "MUX" => (Builtin::Multiplex, Signature { fixed: &["K", "IN0"], more_from: Some(1) }),
        "ROL" => (Builtin::Rotate(Op::Shl), fixed(&["IN", "N"])),
        "ROR" => (Builtin::Rotate(Op::Shr), fixed(&["IN", "N"])),
        "EXPT" => (Builtin::Power, two),
        "MOVE" => (Builtin::Move, one),
        _ => (Builtin::Bounded(contract(title)?), one),
    })
}

/// Whether it is a function of the standard, or of most vendors, that has no meaning here.
#[rustfmt::skip]
fn is_lacking(title: &str) -> bool {
    let converts = title.strip_prefix("TO_").map(|to| ("", to)).or(title.split_once("_TO_"));
    converts.is_some_and(|(from, to)| is_lacking_type(from) || is_lacking_type(to)) || matches!(title,
        "SQRT" | "LN" | "LOG" | "EXP" | "EXPT" | "SIN" | "COS" | "TAN" | "ASIN" | "ACOS" | "ATAN" | "ATAN2" | "ROL" | "ROR"
        | "MUX" | "LEN" | "LEFT" | "RIGHT" | "MID" | "CONCAT" | "INSERT" | "DELETE" | "REPLACE" | "FIND" | "ADR" | "REF"
        | "SIZEOF" | "TIME" | "LTIME" | "LOWER_BOUND" | "UPPER_BOUND" | "IS_VALID" | "__NEW" | "__DELETE" | "__ISVALIDREF")
}

impl Parser<'_> {
    /// Reads the arguments, unless there is no such function.
    pub(super) fn builtin(&mut self, name: Token<'_>) -> Parsed<Option<Form>> {
        let title = name.text.to_uppercase();
        let Some((builtin, signature)) = lookup(&title, self.is_plain()) else {
            if !is_lacking(&title) {
                return Ok(None);
            }
            let error = self.unsupported_at(name.span, &format!("{title} is"));
            let help = "write it as a FUNCTION, or an EXTERN one with a contract";
            return Err(if self.is_plain() { error } else { error.with_help(help) });
        };
        let outer = self.wanted.clone();
        if let Some((from, _)) = conversion(&title) {
            self.wanted = from.ty();
        } else if let Builtin::Bounded(_) = builtin {
            self.wanted = Some(Type::Real);
        }
        let arguments = self.operands(name, signature);
        let span = name.span.to(self.last);
        if self.is_plain() {
            self.wanted.clone_from(&outer);
        }
        let found = arguments.and_then(|(arguments, enabling)| {
            let known = self.unit.prelude.len();
            let form = self.applied(builtin, &title, arguments, span)?;
            self.enable_function(enabling, known, name).map(|()| form)
        });
        self.wanted = outer;
        found.map(Some)
    }

    fn applied(
        &mut self,
        builtin: Builtin,
        title: &str,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Parsed<Form> {
        match builtin {
            Builtin::Apply(op) => self.operation(op, &arguments, span).map(|operand| operand.form),
            Builtin::Fold(op @ (Op::Min | Op::Max)) => {
                self.widened(arguments).and_then(|all| self.fold(all, |_| op, span))
            }
            Builtin::Fold(op) => self.fold(arguments, |_| op, span),
            Builtin::Limit => {
                let all = self.widened(arguments)?;
                if let [Some(low), _, Some(high)] = [0, 1, 2].map(|position| all[position].typed()) {
                    let statement = "MN is at most MX, without which PLCs limit differently";
                    self.oblige(Kind::Portability, statement, low.with(Op::Le, high), span)?;
                }
                self.fold(all, |position| if position == 0 { Op::Max } else { Op::Min }, span)
            }
            Builtin::Chain(op) => {
                let links =
                    arguments.windows(2).map(|pair| self.operation(op, pair, span)).collect::<Parsed<_>>()?;
                self.fold(links, |_| Op::And, span)
            }
            Builtin::Select => {
                arguments.swap(1, 2);
                self.operation(Op::Ite, &arguments, span).map(|operand| operand.form)
            }
            Builtin::Multiplex => {
                let values = self.alike(&arguments[1..])?;
                let index =
                    self.position(&arguments[0], (0, values.len() as i128 - 1), "K is one of MUX's inputs")?;
                self.built(span, pick(&index, 0, &values)).map(Form::Typed)
            }
            Builtin::Rotate(op) => self.rotated(op, &arguments[0], &arguments[1], span).map(Form::Typed),
            Builtin::Power => self.power(&arguments[0], &arguments[1], span),
            Builtin::Bounded(contract) => self.bounded(title, contract, &arguments[0], span).map(Form::Typed),
            Builtin::Move => Ok(arguments.remove(0).form),
            Builtin::Truncate => self.truncated(&arguments[0], span),
            Builtin::Seconds => {
                let time = self.coerced(&arguments[0], &Type::DINT)?;
                let seconds =
                    time.convert(&Type::Real).and_then(|time| time.with(Op::Div, fraction(1000, 1)));
                self.built(span, seconds).map(Form::Typed)
            }
            Builtin::Convert => match conversion(title) {
                Some(sides) => self.converted(&arguments[0], sides, span),
                None => Err(self.error(span, "this is no conversion")),
            },
        }
    }

    /// Widened together, so that their order does not matter.
    fn widened(&mut self, mut arguments: Vec<Operand>) -> Parsed<Vec<Operand>> {
        if arguments.iter().any(|argument| argument.typed().is_some()) {
            let alike = self.alike(&arguments)?;
            for (argument, value) in arguments.iter_mut().zip(alike) {
                argument.form = Form::Typed(value);
            }
        }
        Ok(arguments)
    }

    fn fold(&mut self, mut arguments: Vec<Operand>, op: impl Fn(usize) -> Op, span: Span) -> Parsed<Form> {
        let mut all = arguments.remove(0);
        for (position, next) in arguments.into_iter().enumerate() {
            all = self.operation(op(position), &[all, next], span)?;
        }
        Ok(all.form)
    }

    fn rotated(&mut self, op: Op, operand: &Operand, amount: &Operand, span: Span) -> Parsed<Expr> {
        let (value, bits) = self.shifted(operand)?;
        let value = self.kept(value, span)?;
        let by = self.index(amount)?;
        self.oblige(
            Kind::Portability,
            "the amount is not negative",
            is_between(&by, 0, i128::MAX),
            amount.span,
        )?;
        let rotate = || {
            let bits = Expr::literal(i128::from(bits), &Type::USINT)?;
            // Every width divides 256, so the low byte of the amount decides.
            let ahead = by.convert(&Type::USINT)?.with(Op::Rem, &bits)?;
            let back = on_bits(
                if op == Op::Shl { Op::Shr } else { Op::Shl },
                &[value.clone(), bits.with(Op::Sub, &ahead)?],
            )?;
            on_bits(Op::Or, &[on_bits(op, &[value.clone(), ahead])?, back])
        };
        self.built(span, rotate())
    }
}
