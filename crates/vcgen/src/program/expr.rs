use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::{BigInt, BigRational, Error, Function, Op, Span, Type, Value, Var, deeper};

/// Expressions are walked as trees, so one that reuses its parts must not be allowed to explode.
const MAX_EXPRESSION_SIZE: usize = 1_000_000;

/// An expression without effects.
///
/// It is typed as it is built. An ill-typed one carries its error outwards, until [`Expr::ty`] or
/// [`ProgramBuilder::build`](crate::ProgramBuilder::build) reports it, so building needs no `?`.
/// An integer literal takes the type of the number that it is combined with, if it fits.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

#[derive(Clone)]
struct Node {
    kind: Kind,
    operands: Vec<Expr>,
    ty: Type,
    span: Option<Span>,
    size: usize,
    /// Whether evaluating it can fail.
    partial: bool,
}

impl Drop for Node {
    fn drop(&mut self) {
        let operands = std::mem::take(&mut self.operands);
        deeper(|| drop(operands));
    }
}

#[derive(Clone)]
pub(crate) enum Kind {
    Invalid(Error),
    Literal(Value),
    Var(Var),
    Apply(Op),
    Call(Function),
    Old,
    /// The operands are the variable's value and the body.
    Let(Var),
    /// The operands are the body, then the terms of the pattern if there is one.
    Quantifier {
        universal: bool,
        vars: Vec<Var>,
    },
    /// The operands are the first value, the one past the last, and the body.
    Bounded {
        universal: bool,
        var: Var,
    },
    Undefined,
}

impl Expr {
    pub(super) fn build(ty: Result<Type>, kind: Kind, operands: Vec<Expr>) -> Self {
        let size = operands.iter().map(Expr::size).sum::<usize>() + 1;
        let checked = operands.iter().try_for_each(|operand| operand.ty().map(drop)).and(ty).and_then(|ty| {
            let too_large =
                || Error::limitation(format!("an expression has more than {MAX_EXPRESSION_SIZE} parts"));
            (size <= MAX_EXPRESSION_SIZE).then_some(ty).ok_or_else(too_large)
        });
        let ty = match checked {
            Ok(ty) => ty,
            Err(error) => return Self::invalid(error),
        };
        let partial = operands.iter().any(Expr::is_partial)
            || match &kind {
                Kind::Apply(op) if op.divides() => true,
                Kind::Apply(op) if op.may_leave_range() => matches!(ty, Type::Range(..)),
                Kind::Apply(_)
                    if operands.first().is_some_and(|map| matches!(map.checked_ty(), Type::TotalMap(..))) =>
                {
                    false
                }
                Kind::Apply(op) => {
                    matches!(
                        op,
                        Op::Repeat
                            | Op::Index
                            | Op::Update
                            | Op::Field(_)
                            | Op::WithField(_)
                            | Op::Exhaustive
                    )
                }
                kind => matches!(kind, Kind::Call(_)),
            };
        Self(Arc::new(Node { kind, operands, ty, span: None, size, partial }))
    }

    pub(super) fn invalid(error: Error) -> Self {
        Self::build(Ok(Type::Bool), Kind::Invalid(error), Vec::new())
    }

    /// An integer literal of any numeric type that has the value.
    pub fn number(ty: Type, value: impl Into<BigInt>) -> Self {
        let value =
            if ty == Type::Real { Value::Real(value.into().into()) } else { Value::Int(value.into()) };
        let checked = ty.validate().and_then(|()| {
            ensure!(value.has_type(&ty), "{value} is not a value of {ty}");
            Ok(ty)
        });
        Self::build(checked, Kind::Literal(value), Vec::new())
    }

    /// Any operation. The operators and methods are short for it.
    pub fn apply(op: Op, operands: impl IntoIterator<Item = Expr>) -> Self {
        let mut operands: Vec<_> = operands.into_iter().collect();
        if let (true, [.., left, right]) = (op.is_symmetric(), &mut operands[..]) {
            *left = left.adapted(right.checked_ty());
            *right = right.adapted(left.checked_ty());
        }
        for position in 0..operands.len() {
            if let Some(ty) = op.expected(position, operands.first().map(Expr::checked_ty)) {
                operands[position] = operands[position].adapted(&ty);
            }
        }
        let types: Vec<_> = operands.iter().map(Expr::checked_ty).collect();
        let ty = op.result_type(&types).ok_or_else(|| {
            let name = op.infix().map_or_else(|| format!("{op:?}"), |(symbol, _)| symbol.to_owned());
            mismatch(&name, &operands)
        });
        Self::build(ty.and_then(|ty| ty.validate().map(|()| ty)), Kind::Apply(op), operands)
    }

    pub(super) fn call(function: &Function, arguments: Vec<Expr>) -> Self {
        match Self::arguments(function.name(), function.parameters().iter(), &arguments) {
            Ok(arguments) => {
                let ty = function.result().validate().map(|()| function.result().clone());
                Self::build(ty, Kind::Call(function.clone()), arguments)
            }
            Err(error) => Self::invalid(error),
        }
    }

    /// The arguments of a call, adapted to its parameters.
    pub(super) fn arguments<'a>(
        name: &str,
        parameters: impl ExactSizeIterator<Item = &'a Var>,
        given: &[Expr],
    ) -> Result<Vec<Expr>> {
        ensure!(
            parameters.len() == given.len(),
            "`{name}` takes {} arguments, not {}",
            parameters.len(),
            given.len()
        );
        parameters.zip(given).map(|(parameter, argument)| argument.of_type(parameter.ty())).collect()
    }

    /// `body`, in which `var` stands for `value`.
    pub fn let_in(var: &Var, value: impl Into<Expr>, body: impl Into<Expr>) -> Self {
        let (value, body) = (value.into().of_type(var.ty()).unwrap_or_else(Self::invalid), body.into());
        Self::build(body.ty().cloned(), Kind::Let(var.clone()), vec![value, body])
    }

    /// `body` holds for all values of the variables' types. The interpreter can evaluate it only for Ints
    /// with bounds, as in `0 <= i && i < j && j < n ==> …`, and for one variable that is only a key of maps.
    pub fn forall<'a>(vars: impl IntoIterator<Item = &'a Var>, body: impl Into<Expr>) -> Self {
        Self::quantifier(true, vars.into_iter().cloned().collect(), vec![body.into()])
    }

    /// `body` holds for some values of the variables' types. See [`forall`](Self::forall).
    pub fn exists<'a>(vars: impl IntoIterator<Item = &'a Var>, body: impl Into<Expr>) -> Self {
        Self::quantifier(false, vars.into_iter().cloned().collect(), vec![body.into()])
    }

    /// Tells the solver to instantiate this [`forall`](Self::forall) or [`exists`](Self::exists) where
    /// all these terms occur.
    #[must_use]
    pub fn triggered_by(&self, pattern: impl IntoIterator<Item = Expr>) -> Self {
        match self.kind() {
            Kind::Quantifier { universal, vars } => Self::quantifier(
                *universal,
                vars.clone(),
                self.operands()[..1].iter().cloned().chain(pattern).collect(),
            ),
            _ => Self::invalid(
                self.ty().err().unwrap_or(Error::new("only an unbounded quantifier takes a trigger")),
            ),
        }
    }

    fn quantifier(universal: bool, vars: Vec<Var>, operands: Vec<Expr>) -> Self {
        let checked =
            vars.iter().try_for_each(|var| var.ty().validate()).and(operands[0].of_type(&Type::Bool));
        Self::build(checked.map(|_| Type::Bool), Kind::Quantifier { universal, vars }, operands)
    }

    /// `body` holds for every Int `var` from `start` up to but excluding `end`.
    pub fn forall_in(var: &Var, start: impl Into<Expr>, end: impl Into<Expr>, body: impl Into<Expr>) -> Self {
        Self::bounded(true, var, vec![start.into(), end.into(), body.into()])
    }

    /// `body` holds for some Int `var` from `start` up to but excluding `end`.
    pub fn exists_in(var: &Var, start: impl Into<Expr>, end: impl Into<Expr>, body: impl Into<Expr>) -> Self {
        Self::bounded(false, var, vec![start.into(), end.into(), body.into()])
    }

    fn bounded(universal: bool, var: &Var, operands: Vec<Expr>) -> Self {
        let bounds = [&var.expr(), &operands[0], &operands[1]]
            .into_iter()
            .try_for_each(|bound| bound.of_type(&Type::Int).map(drop));
        let ty = bounds.and(operands[2].of_type(&Type::Bool)).map(|_| Type::Bool);
        Self::build(ty, Kind::Bounded { universal, var: var.clone() }, operands)
    }

    /// In a function's body, the result where the function is not defined. Nothing is known about it.
    pub fn undefined(ty: Type) -> Self {
        Self::build(ty.validate().map(|()| ty), Kind::Undefined, Vec::new())
    }

    /// Its value when the procedure was entered. It may mention parameters and globals.
    #[must_use]
    pub fn old(&self) -> Self {
        Self::build(self.ty().cloned(), Kind::Old, vec![self.clone()])
    }

    /// Gives it a place in the caller's source.
    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        let node = Arc::make_mut(&mut self.0);
        node.span = Some(span);
        if let Kind::Invalid(error) = &mut node.kind {
            *error = error.clone().or_at(Some(span));
        }
        self
    }

    /// Its type, or the first error in it.
    pub fn ty(&self) -> Result<&Type, Error> {
        if let Kind::Invalid(error) = self.kind() { Err(error.clone()) } else { Ok(&self.0.ty) }
    }

    /// Its place, if it was given one.
    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// The variable, if it is just that.
    pub fn as_var(&self) -> Option<&Var> {
        if let Kind::Var(var) = self.kind() { Some(var) } else { None }
    }

    /// The value, if it is a literal.
    pub fn as_literal(&self) -> Option<&Value> {
        if let Kind::Literal(value) = self.kind() { Some(value) } else { None }
    }

    /// The operation and its operands, if it is one.
    pub fn as_operation(&self) -> Option<(&Op, &[Expr])> {
        if let Kind::Apply(op) = self.kind() { Some((op, self.operands())) } else { None }
    }

    fn adapted(&self, ty: &Type) -> Self {
        match self.as_literal() {
            Some(Value::Int(value)) if self.0.ty == Type::Int && *ty != Type::Int && ty.is_number() => {
                let adapted = Self::number(ty.clone(), value.clone());
                self.span().into_iter().fold(adapted, Self::at)
            }
            _ => self.clone(),
        }
    }

    /// The expression, if it has or can take the type.
    pub(crate) fn of_type(&self, ty: &Type) -> Result<Self> {
        let adapted = self.adapted(ty);
        match adapted.ty()? {
            found if found == ty => Ok(adapted),
            found => Err(Error::new(format!("expected {ty}, found {found}")).or_at(self.span())),
        }
    }

    /// The type of an expression that is known to be valid.
    pub(crate) fn checked_ty(&self) -> &Type {
        &self.0.ty
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(crate) fn operands(&self) -> &[Expr] {
        &self.0.operands
    }

    pub(crate) fn size(&self) -> usize {
        self.0.size
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.0.partial
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Itself and everything in it.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|part| pending.extend(part.operands())))
    }
}

fn mismatch(name: &str, operands: &[Expr]) -> Error {
    let types: Vec<_> = operands.iter().map(|operand| operand.checked_ty().to_string()).collect();
    Error::new(format!("`{name}` does not apply to ({})", types.join(", ")))
}

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        Self::build(Ok(Type::Bool), Kind::Literal(value.into()), Vec::new())
    }
}

impl From<BigRational> for Expr {
    fn from(value: BigRational) -> Self {
        Self::build(Ok(Type::Real), Kind::Literal(Value::Real(value)), Vec::new())
    }
}

impl From<BigInt> for Expr {
    fn from(value: BigInt) -> Self {
        Self::number(Type::Int, value)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::number(Type::Int, value)
    }
}

impl From<&Var> for Expr {
    fn from(var: &Var) -> Self {
        var.expr()
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}
