use crate::Obligation;
use std::sync::Arc;

use certes_base::Span;
use num_rational::BigRational;

use super::error::Size;
use super::{BuildError, Function, Op, Role, Type, Value, Var};
use crate::operate::{convert, is_too_precise, operate};

/// A typed expression. Clones share it, and operations on literals are folded.
#[derive(Clone, Debug)]
pub struct Expr {
    node: Arc<Node>,
    span: Span,
}

#[derive(Debug)]
struct Node {
    form: Form,
    ty: Type,
    size: Size,
    is_about_scan: bool,
    calls_external: bool,
}

#[derive(Debug)]
pub(crate) enum Form {
    Literal(Value),
    Var(Var),
    Previous(Var),
    /// The array, then the index.
    Index([Expr; 2]),
    Convert(Expr),
    Apply(Op, Vec<Expr>),
    Call(Function, Vec<Expr>),
}

impl Form {
    pub(crate) fn operands(&self) -> &[Expr] {
        match self {
            Self::Literal(_) | Self::Var(_) | Self::Previous(_) => &[],
            Self::Index(operands) => operands,
            Self::Convert(operand) => std::slice::from_ref(operand),
            Self::Apply(_, operands) | Self::Call(_, operands) => operands,
        }
    }
}

impl Expr {
    fn leaf(form: Form, ty: Type) -> Self {
        let is_about_scan = matches!(&form, Form::Previous(_))
            || matches!(&form, Form::Var(var) if var.role() == Role::Input);
        let node = Node { form, ty, size: Size { depth: 1, cost: 1 }, is_about_scan, calls_external: false };
        Self { node: node.into(), span: Span::default() }
    }

    fn new(form: Form, ty: Type, own_cost: usize) -> Result<Self, BuildError> {
        let (operands, callee) =
            (form.operands(), if let Form::Call(callee, _) = &form { Some(callee) } else { None });
        let size = Size::above(own_cost, operands.iter().map(Self::size).chain(callee.map(Function::size)))?;
        let is_about_scan = operands.iter().any(Self::is_about_scan);
        let calls_external =
            operands.iter().any(Self::calls_external) || callee.is_some_and(Function::reaches_external);
        Ok(Self {
            node: Node { form, ty, size, is_about_scan, calls_external }.into(),
            span: Span::default(),
        })
    }

    /// A value of a type.
    pub fn literal(value: impl Into<Value>, ty: &Type) -> Result<Self, BuildError> {
        Ok(Self::leaf(Form::Literal(ty.check(value.into())?), ty.clone()))
    }

    /// The value that an output or a register had when the scan began. Only invariants may use it.
    pub fn previous(var: &Var) -> Result<Self, BuildError> {
        match var.role() {
            Role::Output | Role::Register => Ok(Self::leaf(Form::Previous(var.clone()), var.ty().clone())),
            _ => Err(BuildError::new(format!(
                "`{}` is no output or register, so it has no previous value",
                var.name()
            ))),
        }
    }

    /// Applies an operation.
    pub fn apply(op: Op, operands: impl IntoIterator<Item = impl Into<Expr>>) -> Result<Self, BuildError> {
        let operands = Vec::from_iter(operands.into_iter().map(Into::into));
        let types = Vec::from_iter(operands.iter().map(Self::ty));
        let ty = op.result(&types).ok_or_else(|| {
            let types = Vec::from_iter(types.iter().map(ToString::to_string)).join(" and ");
            BuildError::new(format!("`{}` does not apply to {types}", op.symbol()))
        })?;
        match operands.iter().map(Self::as_literal).collect::<Option<Vec<_>>>() {
            Some(values) if !(op.divides() && *values[1] == ty.default_value()) => {
                let value = operate(op, &ty, &values);
                if is_too_precise(&value) {
                    return Err(BuildError::new("this constant has too many digits"));
                }
                Self::literal(value, &ty)
            }
            _ => Self::new(Form::Apply(op, operands), ty, 1),
        }
    }

    /// Applies an operation to this and another operand.
    pub fn with(&self, op: Op, other: impl Into<Expr>) -> Result<Self, BuildError> {
        Self::apply(op, [self.clone(), other.into()])
    }

    /// The logical or bitwise negation.
    pub fn not(&self) -> Result<Self, BuildError> {
        Self::apply(Op::Not, [self])
    }

    /// An element of this array.
    pub fn index(&self, index: impl Into<Expr>) -> Result<Self, BuildError> {
        let index = index.into();
        let (Some(array), Type::Int(_)) = (self.ty().as_array(), index.ty()) else {
            return Err(BuildError::new(format!("a {} cannot be indexed by a {}", self.ty(), index.ty())));
        };
        let position = index.as_literal().and_then(|at| usize::try_from(at.as_int()? - array.first()).ok());
        if let Some(value) = self.as_literal().zip(position).and_then(|(table, at)| table.scalars().get(at)) {
            return Self::literal(value.clone(), array.element());
        }
        let cost = if index.is_fixed() { 1 } else { self.ty().length() };
        Self::new(Form::Index([self.clone(), index]), array.element().clone(), cost)
    }

    /// Converts a `BOOL` or a number to a number. An integer keeps its low bits, and a real is cut towards
    /// zero and stops at the ends of the integer's range.
    pub fn convert(&self, ty: &Type) -> Result<Self, BuildError> {
        match (self.ty(), ty, self.as_literal()) {
            (from, to, _) if from == to => Ok(self.clone()),
            (Type::Enum(_) | Type::Array(_), ..) | (_, Type::Bool | Type::Enum(_) | Type::Array(_), _) => {
                Err(BuildError::new(format!("a {} cannot be converted to a {ty}", self.ty())))
            }
            (.., Some(value)) => Self::literal(convert(value, ty), ty),
            _ => Self::new(Form::Convert(self.clone()), ty.clone(), 1),
        }
    }

    /// Calls a function.
    pub fn call(
        function: &Function,
        arguments: impl IntoIterator<Item = impl Into<Expr>>,
    ) -> Result<Self, BuildError> {
        let (arguments, parameters) =
            (Vec::from_iter(arguments.into_iter().map(Into::into)), function.parameters());
        if arguments.len() != parameters.len() {
            let (name, wanted, given) = (function.name(), parameters.len(), arguments.len());
            return Err(BuildError::new(format!("`{name}` takes {wanted} arguments, not {given}")));
        }
        let arguments = arguments
            .into_iter()
            .zip(parameters)
            .map(|(given, wanted): (Expr, _)| given.expecting(wanted.ty()));
        let form = Form::Call(function.clone(), arguments.collect::<Result<_, _>>()?);
        Self::new(form, function.result().ty().clone(), 1)
    }

    /// Gives it a place in the caller's source, at which its own obligation is reported.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.node.ty
    }

    /// Its value, if it is or was folded to a literal.
    pub fn as_literal(&self) -> Option<&Value> {
        if let Form::Literal(value) = self.form() { Some(value) } else { None }
    }

    /// Whether evaluating it may call an external function, so that two evaluations may differ.
    pub fn calls_external(&self) -> bool {
        self.node.calls_external
    }

    pub(crate) fn expecting(self, ty: &Type) -> Result<Self, BuildError> {
        if self.ty() == ty {
            Ok(self)
        } else {
            Err(BuildError::new(format!("expected {ty}, but this is {}", self.ty())))
        }
    }

    pub(crate) fn form(&self) -> &Form {
        &self.node.form
    }

    pub(crate) fn span(&self) -> Span {
        self.span
    }

    pub(crate) fn size(&self) -> Size {
        self.node.size
    }

    pub(crate) fn is_about_scan(&self) -> bool {
        self.node.is_about_scan
    }

    /// Whether it is known once loops are unrolled.
    fn is_fixed(&self) -> bool {
        match self.form() {
            Form::Var(var) => var.role() == Role::Counter,
            Form::Previous(_) | Form::Call(..) => false,
            form => super::deeper(|| form.operands().iter().all(Self::is_fixed)),
        }
    }

    /// The obligation of a division or of an element.
    pub(crate) fn site(&self) -> Obligation {
        match self.form() {
            Form::Index([array, _]) => {
                let name = match array.form() {
                    Form::Var(var) | Form::Previous(var) => format!("`{}`", var.name()),
                    _ => "the table".to_owned(),
                };
                Obligation::new(crate::Kind::Index, format!("the index is within {name}"), self.span)
            }
            _ => Obligation::new(crate::Kind::Divisor, "the divisor is not zero", self.span),
        }
    }
}

impl From<&Var> for Expr {
    fn from(var: &Var) -> Self {
        Self::leaf(Form::Var(var.clone()), var.ty().clone())
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        Self::leaf(Form::Literal(value.into()), Type::Bool)
    }
}

impl From<BigRational> for Expr {
    fn from(value: BigRational) -> Self {
        Self::leaf(Form::Literal(value.into()), Type::Real)
    }
}
