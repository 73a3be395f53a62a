use std::hash::{Hash, Hasher};
use std::sync::Arc;

use certes_base::Span;
use num_rational::BigRational;

use super::error::Size;
use super::{BuildError, Function, Site, Type, Value};
use crate::operate::{convert, is_too_precise, operate};

/// A variable of a controller or of a function. Two are equal only if they are one.
#[derive(Clone, Debug)]
pub struct Var(Arc<Variable>);

#[derive(Debug)]
struct Variable {
    /// A user's name, or for a part of a timer, rule or chart, `owner.part`.
    name: String,
    ty: Type,
    role: Role,
    initial: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    Register,
    Temporary,
    Parameter,
    Counter,
}

/// An operation. Operands have one type, unless it says otherwise.
///
/// Every operation has a value, so that generated code never traps: dividing by zero gives zero, and an
/// index outside its array is moved to the nearer end. The obligations show that neither happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// On a `BOOL`, or on each bit of an unsigned integer.
    Not,
    /// As [`Not`](Self::Not). Both operands are evaluated.
    And,
    /// As [`Not`](Self::Not). Both operands are evaluated.
    Or,
    /// As [`Not`](Self::Not).
    Xor,
    /// The second operand is evaluated only if the first is true.
    AndThen,
    /// The second operand is evaluated only if the first is false.
    OrElse,
    /// The second operand is evaluated only if the first is true.
    Implies,
    /// `=`, on anything but arrays.
    Eq,
    /// `<>`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// `-x`.
    Neg,
    /// The absolute value. That of the least integer wraps to itself.
    Abs,
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// Truncates towards zero on integers.
    Div,
    /// Has the sign of the dividend.
    Rem,
    /// The lesser of two.
    Min,
    /// The greater of two.
    Max,
    /// Shifts an unsigned integer by any integer. A negative amount, or its width or more, gives zero.
    Shl,
    /// As [`Shl`](Self::Shl).
    Shr,
    /// Of three operands, the second if the first is true, and else the third. All are evaluated.
    Ite,
}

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

impl Var {
    pub(crate) fn new(
        name: String,
        ty: Type,
        role: Role,
        initial: Option<Value>,
    ) -> Result<Self, BuildError> {
        let initial = initial.map_or_else(|| Ok(ty.default_value()), |value| ty.check(value))?;
        Ok(Self(Arc::new(Variable { name, ty, role, initial })))
    }

    /// The counter of one [loop](super::Stmt::repeat), which lives only there.
    pub fn counter(name: &str, ty: Type) -> Result<Self, BuildError> {
        Self::new(format!("{}.counter", super::error::identifier(name)?), ty, Role::Counter, None)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Its value at power-on, or for a temporary, at the start of each scan or call.
    pub fn initial(&self) -> &Value {
        &self.0.initial
    }

    /// Whether it is an output of its controller.
    pub fn is_output(&self) -> bool {
        self.role() == Role::Output
    }

    pub(crate) fn role(&self) -> Role {
        self.0.role
    }

    /// The name of each scalar in it.
    pub(crate) fn scalar_names(&self) -> Vec<String> {
        match self.ty().as_array() {
            Some(array) => {
                (array.first()..=array.last()).map(|at| format!("{}[{at}]", self.name())).collect()
            }
            None => vec![self.name().to_owned()],
        }
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Op {
    fn result(self, types: &[&Type]) -> Option<Type> {
        use Type::{Bool, Int, Real};
        let is_bits = |ty: &Type| matches!(ty, Bool) || matches!(ty, Int(int) if !int.signed);
        let ty = match (self, types) {
            (Self::Not, [a]) if is_bits(a) => a,
            (Self::Neg | Self::Abs, [a @ (Int(_) | Real)]) => a,
            (Self::Shl | Self::Shr, [a @ Int(int), Int(_)]) if !int.signed => a,
            (Self::Ite, [Bool, a, b]) if a == b && a.as_array().is_none() => a,
            (_, [a, b]) if a != b => return None,
            (Self::And | Self::Or | Self::Xor, [a, _]) if is_bits(a) => a,
            (Self::AndThen | Self::OrElse | Self::Implies, [Bool, _]) => &Bool,
            (Self::Eq | Self::Ne, [a, _]) if a.as_array().is_none() => &Bool,
            (_, [Int(_) | Real, _]) if self.is_comparison() => &Bool,
            (Self::Rem, [a @ Int(_), _]) => a,
            (
                Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Min | Self::Max,
                [a @ (Int(_) | Real), _],
            ) => a,
            _ => return None,
        };
        Some(Type::clone(ty))
    }

    pub(crate) fn is_comparison(self) -> bool {
        use Op::{Eq, Ge, Gt, Le, Lt, Ne};
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }

    /// The value of the first operand at which the second is evaluated, if it is not always.
    pub(crate) fn goes_on_at(self) -> Option<bool> {
        matches!(self, Self::AndThen | Self::Implies | Self::OrElse).then_some(self != Self::OrElse)
    }

    /// How Structured Text writes it.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Not => "NOT",
            Self::And => "AND",
            Self::Or => "OR",
            Self::Xor => "XOR",
            Self::AndThen => "AND_THEN",
            Self::OrElse => "OR_ELSE",
            Self::Implies => "=>",
            Self::Eq => "=",
            Self::Ne => "<>",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Neg | Self::Sub => "-",
            Self::Abs => "ABS",
            Self::Add => "+",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "MOD",
            Self::Min => "MIN",
            Self::Max => "MAX",
            Self::Shl => "SHL",
            Self::Shr => "SHR",
            Self::Ite => "SEL",
        }
    }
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
    pub(crate) fn site(&self) -> Site {
        match self.form() {
            Form::Index([array, _]) => {
                let name = match array.form() {
                    Form::Var(var) | Form::Previous(var) => format!("`{}`", var.name()),
                    _ => "the table".to_owned(),
                };
                Site::new(crate::Kind::Index, format!("the index is within {name}"), self.span)
            }
            _ => Site::new(crate::Kind::Divisor, "the divisor is not zero", self.span),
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
