//! Gives operands their types: numbers and shared members take that of their surroundings, and a narrower
//! integer is widened.

use certes_controller::{BigRational, Expr, Op, Type, Value};
use certes_syntax::Span;

use super::{Parsed, Parser};

#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub(super) form: Form,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Typed(Expr),
    /// Exact, until it meets a type.
    Integer(i128),
    /// A member that several enumerations list.
    Member(Vec<Expr>),
}

fn is_within(narrow: &Type, wide: &Type) -> bool {
    matches!((narrow, wide), (Type::Int(a), Type::Int(b)) if b.lowest() <= a.lowest() && a.highest() <= b.highest())
}

impl Operand {
    fn typed(&self) -> Option<&Expr> {
        if let Form::Typed(expr) = &self.form { Some(expr) } else { None }
    }

    pub(super) fn integer(&self) -> Option<i128> {
        if let Form::Integer(value) = self.form { Some(value) } else { self.typed()?.as_literal()?.as_int() }
    }

    fn as_type(&self, ty: &Type) -> Option<Expr> {
        match (&self.form, self.integer(), ty) {
            (Form::Typed(expr), ..) if expr.ty() == ty => Some(expr.clone()),
            (Form::Typed(expr), ..) if is_within(expr.ty(), ty) => expr.convert(ty).ok(),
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
    pub(super) fn coerced(&self, operand: &Operand, ty: &Type) -> Parsed<Expr> {
        operand.as_type(ty).ok_or_else(|| match (&operand.form, ty) {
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
    pub(super) fn settled(&self, operand: &Operand) -> Parsed<Expr> {
        self.alike(std::slice::from_ref(operand)).map(|mut alike| alike.remove(0))
    }

    /// The operands at one type: the widest among them, else one that the constants among them fit.
    pub(super) fn alike(&self, operands: &[Operand]) -> Parsed<Vec<Expr>> {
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
        let found = own.iter().find_map(|ty| operands.iter().map(|operand| operand.as_type(ty)).collect());
        match (found, operands.iter().find_map(Operand::typed), &operands[0].form) {
            (Some(found), ..) => Ok(found),
            (_, Some(first), _) => {
                operands.iter().map(|operand| self.coerced(operand, widest.unwrap_or(first.ty()))).collect()
            }
            (.., Form::Member(_)) => Err(self
                .error(operands[0].span, "several enumerations list this member")
                .with_help("write TYPE#member")),
            _ => Err(self
                .error(operands[0].span.to(operands[operands.len() - 1].span), "no integer type holds this")),
        }
    }

    pub(super) fn operation(&self, op: Op, operands: &[Operand], span: Span) -> Parsed<Operand> {
        let values: Option<Vec<_>> =
            operands.iter().map(|each| each.integer().filter(|_| each.typed().is_none())).collect();
        if let Some(form) = values.and_then(|values| exact(op, &values)) {
            return Ok(Operand { form, span });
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
    pub(super) fn index(&self, operand: &Operand) -> Parsed<Expr> {
        operand.typed().cloned().map_or_else(|| self.coerced(operand, &Type::LINT), Ok)
    }

    /// An expression of a type.
    pub(super) fn value(&mut self, ty: &Type) -> Parsed<Expr> {
        let outer = self.wanted.replace(ty.clone());
        let operand = self.expression();
        self.wanted = outer;
        self.coerced(&operand?, ty)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Parsed<Value> {
        let start = self.next.span;
        self.value(ty)?
            .as_literal()
            .cloned()
            .ok_or_else(|| self.error(start.to(self.last), "this must be a constant"))
    }

    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let operand = self.expression()?;
        let value =
            operand.integer().ok_or_else(|| self.error(operand.span, "this must be a constant integer"))?;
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
