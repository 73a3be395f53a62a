//! `TO_INT`, `REAL_TO_TIME`, `TRUNC`, `INT_TO_BCD` and their kin.

use certes_controller::{BigRational, BuildError, Expr, Kind, Op, Type};
use certes_syntax::Span;

use super::arithmetic::{is_between, on_bits, unsigned, width};
use super::operand::{Form, Operand};
use super::platform::{Choice, Limit};
use super::{Parsed, Parser};
use crate::dialect::elementary;

/// One side of a conversion's name.
#[derive(Clone, Copy)]
pub(super) struct Side<'t> {
    /// That of an elementary type, or empty.
    name: &'t str,
    is_bcd: bool,
}

impl<'t> Side<'t> {
    /// `INT`, `BCD`, `WORD_BCD`, `BCD_WORD` or nothing.
    fn parse(text: &'t str) -> Option<Self> {
        let coded = text
            .strip_suffix("_BCD")
            .or(text.strip_prefix("BCD_"))
            .or(text.strip_prefix("BCD").filter(|rest| rest.is_empty()));
        let name = coded.unwrap_or(text);
        (name.is_empty() || elementary(name).is_some()).then_some(Self { name, is_bcd: coded.is_some() })
    }

    pub(super) fn ty(self) -> Option<Type> {
        elementary(self.name)
    }
}

/// The two sides of a name in upper case.
pub(super) fn conversion(name: &str) -> Option<(Side<'_>, Side<'_>)> {
    let (from, to) = name.strip_prefix("TO_").map(|to| ("", to)).or(name.split_once("_TO_"))?;
    let to = Side::parse(to).filter(|to| to.is_bcd || !to.name.is_empty())?;
    Some((Side::parse(from)?, to))
}

pub(super) fn fraction(top: i128, bottom: i128) -> Expr {
    BigRational::new(top.into(), bottom.into()).into()
}

fn constant(value: i128, like: &Expr) -> Result<Expr, BuildError> {
    if *like.ty() == Type::Real { Ok(fraction(value, 1)) } else { Expr::literal(value, like.ty()) }
}

/// The nearest integer, and at a half the one further from zero.
fn rounded(real: &Expr, to: &Type) -> Result<Expr, BuildError> {
    let half = Expr::apply(Op::Ite, [real.with(Op::Lt, fraction(0, 1))?, fraction(-1, 2), fraction(1, 2)])?;
    real.with(Op::Add, half)?.convert(to)
}

fn is_odd(value: &Expr) -> Result<Expr, BuildError> {
    on_bits(Op::And, &[value.clone(), constant(1, value)?])?.with(Op::Ne, constant(0, value)?)
}

impl Parser<'_> {
    pub(super) fn converted(
        &mut self,
        operand: &Operand,
        (from, to): (Side<'_>, Side<'_>),
        span: Span,
    ) -> Parsed<Form> {
        if !self.is_plain() && (from.is_bcd || to.is_bcd) {
            return Err(self.unsupported_at(span, "BCD is"));
        }
        self.note_type(to.name);
        let operand = self.numbered(operand)?;
        let target =
            to.ty().filter(|_| !to.is_bcd && !from.is_bcd && from.name != "TIME" && to.name != "TIME");
        let own = from.ty().or(operand.typed().map(|value| value.ty().clone()));
        let mut value = match own {
            // Only the low bits are kept, so it does not matter whether the operand wrapped.
            Some(own) if target.as_ref().and_then(width).is_some_and(|bits| Some(bits) <= width(&own)) => {
                self.stored(&operand, &own)?
            }
            Some(own) => self.agreed(&operand).and_then(|operand| self.stored(&operand, &own))?,
            None => self.settled(&operand)?,
        };
        if *value.ty() == Type::Real {
            value = self.repeatable(value, span)?;
        }
        value = self.kept(value, span)?;
        if from.is_bcd {
            value = self.decoded(&value, span)?;
        }
        let is_bits = |side: Side<'_>| side.name.ends_with("WORD") && side.name != "WORD";
        if is_bits(from) && to.name.ends_with("REAL") || from.name.ends_with("REAL") && is_bits(to) {
            self.limit(Limit::RealBits);
        }
        // Only a name with both types says whose meaning it has. `TO_TIME` is of PLCs that count milliseconds.
        let crosses_time =
            self.is_plain() && !from.name.is_empty() && (from.name == "TIME") != (to.name == "TIME");
        match to.ty() {
            _ if to.is_bcd => self.encoded(&value, to.ty(), span),
            Some(ty) if crosses_time && from.name == "TIME" => self.time_as_number(&value, &ty, span),
            Some(_) if crosses_time => self.number_as_time(&value, span),
            ty => self.convert(&value, ty.as_ref().unwrap_or(value.ty()), span),
        }
        .map(Form::Typed)
    }

    fn convert(&mut self, value: &Expr, to: &Type, span: Span) -> Parsed<Expr> {
        match (value.ty(), to) {
            (Type::Int(_) | Type::Real, Type::Bool) => {
                let is_set =
                    self.built(span, constant(0, value).and_then(|zero| value.with(Op::Ne, zero)))?;
                if !self.is_plain() || *value.ty() == Type::Real {
                    return Ok(is_set);
                }
                self.chosen(Choice::BOOL_FROM_LOW_BIT, is_odd(value), Ok(is_set), span)
            }
            (Type::Real, Type::Int(_)) if self.is_plain() => self.nearest(value, to, span),
            (Type::Real, Type::Int(_)) => self.built(span, rounded(value, to)),
            (from, _) => {
                if width(to).is_some() && width(from) >= width(to) && from != to {
                    self.limit(Limit::Overflow);
                }
                self.built(span, value.convert(to))
            }
        }
    }

    fn chosen(
        &mut self,
        choice: Choice,
        if_true: Result<Expr, BuildError>,
        if_false: Result<Expr, BuildError>,
        span: Span,
    ) -> Parsed<Expr> {
        let if_true = self.built(span, if_true)?;
        let if_false = self.built(span, if_false)?;
        if if_true.as_literal().is_some() && if_true.as_literal() == if_false.as_literal() {
            return Ok(if_true);
        }
        let choice = self.choice(choice, span)?;
        self.built(span, Expr::apply(Op::Ite, [choice, if_true, if_false]))
    }

    /// PLCs differ in what a real becomes that is outside an integer's type by `margin` or more.
    fn oblige_to_fit(&mut self, real: &Expr, to: &Type, margin: &Expr, span: Span) -> Parsed<()> {
        let Type::Int(int) = to else { return Ok(()) };
        let fits = || {
            let is_above = real.with(Op::Gt, fraction(int.lowest(), 1).with(Op::Sub, margin)?)?;
            is_above.with(Op::And, real.with(Op::Lt, fraction(int.highest(), 1).with(Op::Add, margin)?)?)
        };
        self.oblige(Kind::Range, &format!("this fits {to}"), fits(), span)
    }

    fn nearest(&mut self, real: &Expr, to: &Type, span: Span) -> Parsed<Expr> {
        self.oblige_to_fit(real, to, &fraction(1, 2), span)?;
        let away = self.built(span, rounded(real, to))?;
        let away = self.kept(away, span)?;
        let to_even = || {
            let distance = Expr::apply(Op::Abs, [away.convert(&Type::Real)?.with(Op::Sub, real)?])?;
            let is_moved = distance.with(Op::Eq, fraction(1, 2))?.with(Op::And, is_odd(&away)?)?;
            Expr::apply(Op::Ite, [is_moved, real.convert(to)?, away.clone()])
        };
        self.chosen(Choice::HALF_TO_EVEN, to_even(), Ok(away.clone()), span)
    }

    pub(super) fn truncated(&mut self, operand: &Operand, span: Span) -> Parsed<Form> {
        let real = self.coerced(operand, &Type::Real)?;
        let real = self.kept(real, span)?;
        self.oblige_to_fit(&real, &Type::DINT, &fraction(1, 1), span)?;
        self.built(span, real.convert(&Type::DINT)).map(Form::Typed)
    }

    fn time_as_number(&mut self, time: &Expr, to: &Type, span: Span) -> Parsed<Expr> {
        let count = if *to == Type::Real { self.built(span, time.convert(to))? } else { time.clone() };
        let seconds = constant(1_000, &count).and_then(|thousand| count.with(Op::Div, thousand));
        let count = self.chosen(Choice::TIME_IN_SECONDS, seconds, Ok(count), span)?;
        self.convert(&count, to, span)
    }

    fn number_as_time(&mut self, number: &Expr, span: Span) -> Parsed<Expr> {
        let count = if *number.ty() == Type::Real {
            number.clone()
        } else {
            self.built(span, number.convert(&Type::DINT))?
        };
        let scaled = constant(1_000, &count).and_then(|thousand| count.with(Op::Mul, thousand));
        let milliseconds = self.chosen(Choice::TIME_IN_SECONDS, scaled, Ok(count), span)?;
        let milliseconds = self.kept(milliseconds, span)?;
        // What is finer than a millisecond is left out of every claim, so the way of rounding it is no choice.
        if *number.ty() == Type::Real {
            self.built(span, rounded(&milliseconds, &Type::DINT))
        } else {
            Ok(milliseconds)
        }
    }

    /// The number whose decimal digits are the nibbles of `coded`.
    fn decoded(&mut self, coded: &Expr, span: Span) -> Parsed<Expr> {
        let bits = width(coded.ty()).ok_or_else(|| self.error(span, "expected a bit string"))?;
        let decode = || {
            let coded = coded.convert(&unsigned(coded.ty()))?;
            let mut number = constant(0, &coded)?;
            let mut is_valid = Expr::from(true);
            for place in (0..bits / 4).rev() {
                let digit = coded
                    .with(Op::Shr, constant((4 * place).into(), &coded)?)?
                    .with(Op::And, constant(15, &coded)?)?;
                is_valid = is_valid.with(Op::And, digit.with(Op::Le, constant(9, &coded)?)?)?;
                number = number.with(Op::Mul, constant(10, &coded)?)?.with(Op::Add, digit)?;
            }
            Ok((number, is_valid))
        };
        let (number, is_valid) = self.built(span, decode())?;
        self.oblige(Kind::Range, "each digit of the BCD is in 0..9", Ok(is_valid), span).map(|()| number)
    }

    fn encoded(&mut self, number: &Expr, named: Option<Type>, span: Span) -> Parsed<Expr> {
        let wanted = self.wanted.clone().filter(|ty| width(ty).is_some());
        let ty = unsigned(&named.or(wanted).unwrap_or_else(|| number.ty().clone()));
        let digits = width(number.ty()).and(width(&ty));
        let digits = digits.ok_or_else(|| self.error(span, "BCD is for integers"))? / 4;
        let most = 10_i128.pow(digits) - 1;
        self.oblige(
            Kind::Range,
            &format!("this is in 0..{most}, as BCD must be"),
            is_between(number, 0, most),
            span,
        )?;
        let encode = || {
            let number = number.convert(&ty)?;
            (0..digits).try_fold(constant(0, &number)?, |coded, place| {
                let digit = number
                    .with(Op::Div, constant(10_i128.pow(place), &number)?)?
                    .with(Op::Rem, constant(10, &number)?)?;
                coded.with(Op::Or, digit.with(Op::Shl, constant((4 * place).into(), &number)?)?)
            })
        };
        self.built(span, encode())
    }
}
