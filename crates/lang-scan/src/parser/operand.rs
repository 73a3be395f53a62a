//! Gives operands their types: numbers and shared members take that of their surroundings, and a narrower
//! integer is widened.

use certes_controller::{BigRational, Expr, Op, Type, Value};
use certes_syntax::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::names::Meaning;

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub(super) form: Form,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Typed(Expr),
    /// An integer that may have wrapped, and its low 64 bits if it had not. Many PLCs compute in a wider type, so the
    /// two must agree unless the value is stored in its own.
    Wrapped {
        value: Expr,
        unwrapped: Expr,
    },
    /// An array or a struct of plain Structured Text.
    Whole(Meaning),
    /// Exact, until it meets a type.
    Integer(i128),
    /// A member that several enumerations list.
    Member(Vec<Expr>),
}

fn is_within(narrow: &Type, wide: &Type) -> bool {
    matches!((narrow, wide), (Type::Int(a), Type::Int(b)) if b.lowest() <= a.lowest() && a.highest() <= b.highest())
}

impl Operand {
    pub(super) fn typed(&self) -> Option<&Expr> {
        if let Form::Typed(value) | Form::Wrapped { value, .. } = &self.form { Some(value) } else { None }
    }

    pub(super) fn integer(&self) -> Option<i128> {
        match &self.form {
            Form::Integer(value) => Some(*value),
            Form::Typed(expr) => expr.as_literal()?.as_int(),
            _ => None,
        }
    }

    fn as_type(&self, ty: &Type) -> Option<Expr> {
        match (&self.form, self.integer(), ty) {
            (Form::Typed(expr) | Form::Wrapped { value: expr, .. }, ..) if expr.ty() == ty => {
                Some(expr.clone())
            }
            (Form::Typed(expr) | Form::Wrapped { value: expr, .. }, ..) if is_within(expr.ty(), ty) => {
                expr.convert(ty).ok()
            }
            (Form::Member(members), ..) => members.iter().find(|member| member.ty() == ty).cloned(),
            (Form::Integer(bit @ (0 | 1)), _, Type::Bool) => Some((*bit == 1).into()),
            (Form::Integer(value), _, Type::Real) => Some(BigRational::from_integer((*value).into()).into()),
            (_, value, _) => Expr::literal(value?, ty).ok(),
        }
    }
}

/// `None` where it overflows or is not arithmetic.
fn exact(op: Op, values: &[i128]) -> Option<Form> {
    let (a, b) = (values[0], values[values.len() - 1]);
    let truth = |value: bool| Some(Form::Typed(value.into()));
    match op {
        Op::Neg => a.checked_neg(),
        Op::Abs => a.checked_abs(),
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div(b),
        Op::Rem => a.checked_rem(b),
        Op::Min => Some(a.min(b)),
        Op::Max => Some(a.max(b)),
        Op::Eq | Op::Ne => return truth((a == b) == (op == Op::Eq)),
        Op::Lt | Op::Ge => return truth((a < b) == (op == Op::Lt)),
        Op::Gt | Op::Le => return truth((a > b) == (op == Op::Gt)),
        _ => None,
    }
    .map(Form::Integer)
}

impl Parser<'_> {
    /// An operand as a value of a type.
    pub(super) fn coerced(&mut self, operand: &Operand, ty: &Type) -> Parsed<Expr> {
        let operand = self.agreed(operand)?;
        if let Some(value) = operand.as_type(ty) {
            return Ok(value);
        } else if self.is_plain()
            && let Some(value) = self.implicitly(&operand, ty)?
        {
            return Ok(value);
        }
        Err(match (&operand.form, ty) {
            (Form::Integer(value), Type::Int(_)) => {
                self.error(operand.span, format!("{value} does not fit {ty}"))
            }
            (Form::Typed(expr), _) => {
                let error = self.error(operand.span, format!("expected {ty}, but this is {}", expr.ty()));
                if expr.convert(ty).is_ok() {
                    error.with_help(format!("convert it with TO_{ty}(…)"))
                } else {
                    error
                }
            }
            _ => self.error(operand.span, format!("expected {ty}")),
        })
    }

    /// An operand that has nothing to take a type from.
    pub(super) fn settled(&mut self, operand: &Operand) -> Parsed<Expr> {
        self.alike(std::slice::from_ref(operand)).map(|mut alike| alike.remove(0))
    }

    /// The operands at their [common](Self::common) type.
    pub(super) fn alike(&mut self, operands: &[Operand]) -> Parsed<Vec<Expr>> {
        let ty = self.common(operands)?;
        operands.iter().map(|operand| self.coerced(operand, &ty)).collect()
    }

    /// The widest type among the operands, else one that the constants among them fit.
    pub(super) fn common(&self, operands: &[Operand]) -> Parsed<Type> {
        let mut own = Vec::from_iter(operands.iter().filter_map(Operand::typed).map(Expr::ty));
        let widest = own.iter().copied().find(|wide| own.iter().all(|ty| ty == wide || is_within(ty, wide)));
        let defaults = [Type::INT, Type::DINT, Type::LINT, Type::ULINT];
        match widest {
            Some(widest) => own = vec![widest],
            // Within a condition, `SEL(g, 0, 1)` is still a number.
            None if own.is_empty() => {
                own.extend(self.wanted.iter().filter(|ty| **ty != Type::Bool).chain(&defaults))
            }
            None => {}
        }
        let found = own.into_iter().find(|ty| operands.iter().all(|operand| operand.as_type(ty).is_some()));
        let first = operands.iter().find_map(Operand::typed).map(Expr::ty);
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        match (found.cloned().or_else(|| self.mixed(operands)), widest.or(first), &operands[0].form) {
            (Some(found), ..) => Ok(found),
            // The operand that does not fit it gives the error.
            (_, Some(nearest), _) => Ok(nearest.clone()),
            (.., Form::Member(_)) => Err(self
                .error(operands[0].span, "several enumerations list this member")
                .with_help("write TYPE#member")),
            (.., Form::Whole(_)) => {
                Err(self.unsupported_at(span, "an operation on whole arrays or structs is"))
            }
            _ => Err(self.error(span, "no integer type holds this")),
        }
    }

    pub(super) fn operation(&mut self, op: Op, operands: &[Operand], span: Span) -> Parsed<Operand> {
        let values: Option<Vec<_>> =
            operands.iter().map(|each| each.integer().filter(|_| each.typed().is_none())).collect();
        if let Some(form) = values.and_then(|values| exact(op, &values)) {
            return Ok(Operand { form, span });
        } else if self.is_plain() && op != Op::Ite {
            return self.portable(op, operands, span).map(|form| Operand { form, span });
        }
        let typed = match op {
            Op::Shl | Op::Shr => vec![self.settled(&operands[0])?, self.index(&operands[1])?],
            Op::Ite => [vec![self.coerced(&operands[0], &Type::Bool)?], self.alike(&operands[1..])?].concat(),
            _ => self.alike(operands)?,
        };
        let expr = Expr::apply(op, typed).map_err(|error| self.error(span, error.to_string()))?;
        Ok(Operand { form: Form::Typed(expr.at(span)), span })
    }

    /// An operand that counts places, whatever type is wanted around it.
    pub(super) fn index(&mut self, operand: &Operand) -> Parsed<Expr> {
        let operand = self.numbered(operand)?;
        self.coerced(&operand, operand.typed().map_or(&Type::LINT, Expr::ty))
    }

    /// An expression whose numbers take a type, if nothing else gives them one.
    pub(super) fn expression_for(&mut self, wanted: Option<Type>) -> Parsed<Operand> {
        let outer = std::mem::replace(&mut self.wanted, wanted);
        let operand = self.expression();
        self.wanted = outer;
        operand
    }

    /// An expression of a type.
    pub(super) fn value(&mut self, ty: &Type) -> Parsed<Expr> {
        let operand = self.expression_for(Some(ty.clone()))?;
        self.coerced(&operand, ty)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Parsed<Value> {
        self.constant_of(self.next.span, |this| this.value(ty))
    }

    /// The value of what `read` gives, which starts at `start`.
    pub(super) fn constant_of(
        &mut self,
        start: Span,
        read: impl FnOnce(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Value> {
        let known = self.unit.prelude.len();
        let value = read(self)?.as_literal().cloned().filter(|_| self.unit.prelude.len() == known);
        value.ok_or_else(|| self.not_constant(start.to(self.last), "a constant"))
    }

    /// One that may have no type yet.
    pub(super) fn constant_operand(&mut self) -> Parsed<Operand> {
        let known = self.unit.prelude.len();
        let operand = self.expression()?;
        if self.unit.prelude.len() > known {
            return Err(self.not_constant(operand.span, "a constant"));
        }
        Ok(operand)
    }

    /// Some vendors take a variable where the standard asks for a constant.
    fn not_constant(&self, span: Span, wanted: &str) -> Diagnostic {
        if self.is_plain() {
            self.unsupported_at(span, &format!("in this place, anything but {wanted} is"))
        } else {
            self.error(span, format!("this must be {wanted}"))
        }
    }

    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let operand = self.constant_operand()?;
        let value = self.numbered(&operand)?.integer();
        let value = value.ok_or_else(|| self.not_constant(operand.span, "a constant integer"))?;
        let why = match T::try_from(-1) {
            Err(_) if value < 0 => "where nothing is negative".to_owned(),
            _ => format!("where the limit is {} bits", 8 * size_of::<T>()),
        };
        T::try_from(value)
            .map_err(|_| self.error(operand.span, format!("{value} is out of range here, {why}")))
    }

    pub(super) fn real(&mut self) -> Parsed<BigRational> {
        Ok(self.constant(&Type::Real)?.as_real().cloned().unwrap_or_default())
    }

    /// For an expression that is evaluated more than once.
    pub(super) fn repeatable(&self, expr: Expr, span: Span) -> Parsed<Expr> {
        let error = || {
            self.error(span, "an external function cannot be called here")
                .with_help("assign its result to a variable first")
        };
        if expr.calls_external() { Err(error()) } else { Ok(expr) }
    }
}
