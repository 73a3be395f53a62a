//! The operations of plain Structured Text, where vendors allow more than the standard does and differ in the result.

use certes_controller::{BigRational, BuildError, Expr, IntType, Kind, Op, Type};
use certes_syntax::Span;

use super::operand::{Form, Operand};
use super::platform::Limit;
use super::storage::is_within;
use super::{Parsed, Parser};

const SIGNED: [Type; 4] = [Type::SINT, Type::INT, Type::DINT, Type::LINT];
const UNSIGNED: [Type; 4] = [Type::USINT, Type::UINT, Type::UDINT, Type::ULINT];
/// The greatest exponent that is multiplied out.
const MAX_EXPONENT: i128 = 16;

fn int(ty: &Type) -> Option<IntType> {
    if let Type::Int(int) = ty { Some(*int) } else { None }
}

pub(super) fn width(ty: &Type) -> Option<u32> {
    int(ty).map(IntType::bits)
}

/// The unsigned integer of the same width, if this is an integer.
pub(super) fn unsigned(ty: &Type) -> Type {
    UNSIGNED.into_iter().find(|other| width(other) == width(ty)).unwrap_or_else(|| ty.clone())
}

/// An operation on the bits of its first operand's type, signed or not.
pub(super) fn on_bits(op: Op, operands: &[Expr]) -> Result<Expr, BuildError> {
    let ty = operands[0].ty();
    let bits = operands.iter().map(|operand| operand.convert(&unsigned(operand.ty())));
    Expr::apply(op, bits.collect::<Result<Vec<_>, _>>()?)?.convert(ty)
}

/// That an integer is between two ends, which its type need not hold.
pub(super) fn is_between(value: &Expr, low: i128, high: i128) -> Result<Expr, BuildError> {
    let (lowest, highest) = int(value.ty()).map_or((low, high), |int| (int.lowest(), int.highest()));
    if low <= lowest && highest <= high {
        return Ok(true.into());
    }
    is_within(value, &[low.max(lowest).into(), high.min(highest).into()])
}

/// The low 64 bits of what an operation gives if nothing wraps, given those of its operands.
fn unwrapped(op: Op, values: &[Expr], wide: &[Expr], result: &Expr) -> Result<Expr, BuildError> {
    let constant = |value| Expr::literal(value, result.ty());
    let is_negated = match op {
        Op::Abs => values[0].with(Op::Lt, constant(0)?)?,
        Op::Div => values[1].with(Op::Eq, constant(-1)?)?,
        _ => return Expr::apply(op, wide),
    };
    Expr::apply(Op::Ite, [is_negated, Expr::apply(Op::Neg, [&wide[0]])?, result.convert(&Type::ULINT)?])
}

impl Parser<'_> {
    pub(super) fn portable(&mut self, op: Op, operands: &[Operand], span: Span) -> Parsed<Form> {
        if let Op::Shl | Op::Shr = op {
            return self.shift(op, &operands[0], &operands[1], span).map(Form::Typed);
        }
        let keeps_members = matches!(op, Op::Eq | Op::Ne);
        let numbered =
            operands.iter().map(|each| if keeps_members { Ok(each.clone()) } else { self.numbered(each) });
        let operands = numbered.collect::<Parsed<Vec<_>>>()?;
        let ty = self.common(&operands)?;

        // These give the same low bits in any width, so their operands may have wrapped.
        let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
        let is_modular = is_bitwise || matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Neg);
        let mut values = Vec::new();
        let mut carried = Vec::new();
        for operand in &operands {
            let (value, unwrapped) = match &operand.form {
                Form::Wrapped { value, unwrapped } if is_modular && *value.ty() == ty => {
                    (value.clone(), Some(unwrapped.clone()))
                }
                _ => (self.coerced(operand, &ty)?, None),
            };
            values.push(value);
            carried.push(unwrapped);
        }
        let result =
            if is_bitwise || op == Op::Not { on_bits(op, &values) } else { Expr::apply(op, &values) };
        let value = result.map_err(|error| self.error(span, error.to_string()))?.at(span);

        let Some(int) = int(value.ty()) else { return Ok(Form::Typed(value)) };
        let may_wrap = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Neg => true,
            Op::Abs => int.lowest() < 0,
            Op::Div => int.lowest() < 0 && values[1].as_literal().is_none_or(|by| by.as_int() == Some(-1)),
            _ => carried.iter().any(Option::is_some),
        };
        if may_wrap && value.as_literal().is_none() {
            self.limit(Limit::Overflow);
        }
        if !may_wrap || int.bits() == 64 || self.platform.keeps_width || self.names.is_in_atom {
            return Ok(Form::Typed(value));
        }
        let wide = values
            .iter()
            .zip(carried)
            .map(|(value, wide)| wide.map_or_else(|| value.convert(&Type::ULINT), Ok));
        let wide = self.built(span, wide.collect::<Result<Vec<_>, _>>())?;
        let unwrapped = self.built(span, unwrapped(op, &values, &wide, &value))?;
        let widened = self.built(span, value.convert(&Type::ULINT))?;
        let agrees = widened.as_literal().is_some_and(|known| unwrapped.as_literal() == Some(known));
        Ok(if agrees { Form::Typed(value) } else { Form::Wrapped { value, unwrapped } })
    }

    /// An operand that is obliged not to have wrapped.
    pub(super) fn agreed(&mut self, operand: &Operand) -> Parsed<Operand> {
        let Form::Wrapped { value, unwrapped } = &operand.form else { return Ok(operand.clone()) };
        let statement =
            format!("this fits {}, so it is the same on a PLC that computes in a wider type", value.ty());
        let agrees = value.convert(&Type::ULINT).and_then(|widened| widened.with(Op::Eq, unwrapped));
        self.oblige(Kind::Portability, &statement, agrees, operand.span)?;
        Ok(Operand { form: Form::Typed(value.clone()), span: operand.span })
    }

    /// An operand as it is assigned. Into an integer of its own width it goes bit for bit.
    pub(super) fn stored(&mut self, operand: &Operand, ty: &Type) -> Parsed<Expr> {
        match operand.typed() {
            Some(value) if self.is_plain() && width(ty).is_some() && width(ty) == width(value.ty()) => {
                self.built(operand.span, value.convert(ty))
            }
            _ => self.coerced(operand, ty),
        }
    }

    /// A conversion that is not written. An integer is obliged to keep its value.
    pub(super) fn implicitly(&mut self, operand: &Operand, ty: &Type) -> Parsed<Option<Expr>> {
        let span = operand.span;
        if let Some(members) = self.names.numbers.get(ty) {
            let member = members.iter().find(|(_, number)| operand.integer() == Some(*number));
            if member.is_none() && operand.typed().is_some_and(|value| int(value.ty()).is_some()) {
                return Err(self.unsupported_at(span, "an integer as a member of an enumeration is"));
            }
            return Ok(member.map(|(member, _)| member.clone()));
        }
        let number = self.numbered(operand)?;
        let Some(value) = number.typed() else { return Ok(None) };
        match (value.ty(), ty) {
            (Type::Int(_), Type::Real) => {}
            (Type::Int(_), Type::Int(int)) => {
                let fits = is_between(value, int.lowest(), int.highest());
                self.oblige(Kind::Range, &format!("this fits {ty}"), fits, span)?;
            }
            (Type::Real, Type::Int(_)) => {
                let error = self.unsupported_at(span, "a REAL in place of an integer or a TIME is");
                return Err(error.with_help("convert it, as with REAL_TO_INT"));
            }
            _ => return Ok(None),
        }
        self.built(span, value.convert(ty)).map(Some)
    }

    /// The type for operands none of whose types holds them all.
    pub(super) fn mixed(&self, operands: &[Operand]) -> Option<Type> {
        let types = Vec::from_iter(operands.iter().filter_map(Operand::typed).map(Expr::ty));
        if !self.is_plain() || types.is_empty() {
            return None;
        } else if types.contains(&&Type::Real) {
            return Some(Type::Real);
        } else if types.iter().any(|ty| self.names.numbers.contains_key(ty)) {
            let is_number =
                |operand: &Operand| operand.typed().is_some_and(|value| int(value.ty()).is_some());
            return operands.iter().any(is_number).then_some(Type::DINT);
        }
        // Beside one of these, C and many PLCs read a signed integer as unsigned. So that must not be negative.
        let long_unsigned = [Type::ULINT, Type::UDINT].into_iter().find(|long| types.contains(&long));
        let literals = Vec::from_iter(operands.iter().filter_map(Operand::integer));
        let holds_literals = |ty: &Type| literals.iter().all(|&value| ty.contains(&value.into()));
        if let Some(long) = long_unsigned.filter(|long| holds_literals(long) && self.has_prelude()) {
            return Some(long);
        }
        let ends = types.iter().map(|ty| int(ty).map(|int| [int.lowest(), int.highest()]));
        let ends = ends.collect::<Option<Vec<_>>>()?.concat();
        SIGNED.into_iter().find(|ty| holds_literals(ty) && ends.iter().all(|&end| ty.contains(&end.into())))
    }

    /// The operand, or its number if it is of an enumeration.
    pub(super) fn numbered(&self, operand: &Operand) -> Parsed<Operand> {
        let span = operand.span;
        let enumerated = operand.typed().and_then(|value| Some((value, self.names.numbers.get(value.ty())?)));
        let Some((value, members)) = enumerated else { return Ok(operand.clone()) };
        let holds_all = |ty: &&Type| members.iter().all(|(_, number)| ty.contains(&(*number).into()));
        let ty = SIGNED[1..].iter().find(holds_all).unwrap_or(&Type::LINT);
        let number = Expr::literal(members[0].1, ty).and_then(|first| {
            members[1..].iter().try_fold(first, |others, (member, number)| {
                Expr::apply(Op::Ite, [value.with(Op::Eq, member)?, Expr::literal(*number, ty)?, others])
            })
        });
        Ok(Operand { form: Form::Typed(self.built(span, number)?), span })
    }

    /// The operand of a shift or a rotation, and its width.
    pub(super) fn shifted(&mut self, operand: &Operand) -> Parsed<(Expr, u32)> {
        if operand.typed().is_none() {
            let error = self.unsupported_at(operand.span, "shifting a number that has no type is");
            return Err(error.with_help("PLCs differ in its width, so write it as in WORD#1"));
        }
        let value = self.settled(operand)?;
        let bits = width(value.ty()).ok_or_else(|| self.error(operand.span, "expected an integer"))?;
        Ok((value, bits))
    }

    fn shift(&mut self, op: Op, operand: &Operand, amount: &Operand, span: Span) -> Parsed<Expr> {
        let (value, bits) = self.shifted(operand)?;
        let by = self.index(amount)?;
        let most = bits.max(32) - 1;
        let statement = format!("the amount is in 0..{most}, past which PLCs shift differently");
        self.oblige(Kind::Portability, &statement, is_between(&by, 0, most.into()), amount.span)?;
        if op == Op::Shr {
            let statement = "this is not negative, where PLCs shift differently";
            self.oblige(Kind::Portability, statement, is_between(&value, 0, i128::MAX), operand.span)?;
        }
        self.built(span, on_bits(op, &[value, by]))
    }

    /// A power is a real, and is multiplied out.
    pub(super) fn power(&mut self, base: &Operand, exponent: &Operand, span: Span) -> Parsed<Form> {
        let real = exponent.typed().and_then(|value| value.as_literal()?.as_real());
        let count = exponent.integer().or_else(|| crate::literal::whole(real?));
        let Some(count) = count.filter(|count| (0..=MAX_EXPONENT).contains(count)) else {
            let what = format!("an exponent other than a whole constant in 0..{MAX_EXPONENT} is");
            return Err(self.unsupported_at(exponent.span, &what));
        };
        self.note_type("LREAL");
        let base = self.coerced(base, &Type::Real)?;
        let base = self.kept(base, span)?;
        let one = Expr::from(BigRational::from_integer(1.into()));
        self.built(span, (0..count).try_fold(one, |product, _| product.with(Op::Mul, &base))).map(Form::Typed)
    }
}
