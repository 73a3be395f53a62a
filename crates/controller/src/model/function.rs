use std::sync::Arc;

use certes_base::Span;

use super::error::{Size, identifier};
use super::scope::{Names, Scope};
use super::{BuildError, Clause, Enumeration, Expr, Op, Role, Stmt, Type, Value, Var};

/// A function with a contract. It sees only its own variables, and cannot call itself.
#[derive(Clone, Debug)]
pub struct Function(Arc<Definition>);

#[derive(Debug)]
struct Definition {
    header: FunctionBuilder,
    body: Body,
    size: Size,
    reaches_external: bool,
    has_reals: bool,
    callees: Vec<Function>,
    enumerations: Vec<Enumeration>,
}

#[derive(Debug)]
pub(crate) enum Body {
    Defined(Vec<Stmt>),
    External {
        warrant: String,
        reason: String,
        /// Any function of the arguments, for comparing backends where the real code is not at hand.
        stand_in: Expr,
    },
}

/// Builds a [`Function`].
#[derive(Debug)]
pub struct FunctionBuilder {
    result: Var,
    parameters: Vec<Var>,
    locals: Vec<Var>,
    requires: Vec<Clause>,
    ensures: Vec<Clause>,
    names: Names,
    span: Span,
}

impl Function {
    /// Starts a function whose result has this type, which cannot be an array.
    pub fn builder(
        name: &str,
        result: Type,
        span: impl Into<Option<Span>>,
    ) -> Result<FunctionBuilder, BuildError> {
        let span = span.into().unwrap_or_default();
        if result.as_array().is_some() {
            return Err(BuildError::new("a function cannot return an array"));
        }
        let mut names = Names::default();
        let result = Var::new(names.claim(name)?, result, Role::Temporary, None)?;
        Ok(FunctionBuilder {
            result,
            parameters: vec![],
            locals: vec![],
            requires: vec![],
            ensures: vec![],
            names,
            span,
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.result().name()
    }

    /// Its parameters.
    pub fn parameters(&self) -> &[Var] {
        &self.0.header.parameters
    }

    /// The variable that holds its result.
    pub fn result(&self) -> &Var {
        &self.0.header.result
    }

    /// Whether its code is elsewhere, so that only its contract is known.
    pub fn is_external(&self) -> bool {
        matches!(self.body(), Body::External { .. })
    }

    /// Its place, if it was given one.
    pub fn span(&self) -> Option<Span> {
        super::known(self.place())
    }

    pub(crate) fn place(&self) -> Span {
        self.0.header.span
    }

    pub(crate) fn locals(&self) -> impl Iterator<Item = &Var> {
        self.0.header.locals.iter().chain([self.result()])
    }

    pub(crate) fn requires(&self) -> &[Clause] {
        &self.0.header.requires
    }

    pub(crate) fn ensures(&self) -> &[Clause] {
        &self.0.header.ensures
    }

    pub(crate) fn body(&self) -> &Body {
        &self.0.body
    }

    pub(crate) fn size(&self) -> Size {
        self.0.size
    }

    pub(crate) fn reaches_external(&self) -> bool {
        self.0.reaches_external
    }

    pub(crate) fn has_reals(&self) -> bool {
        self.0.has_reals
    }

    pub(crate) fn callees(&self) -> &[Function] {
        &self.0.callees
    }

    pub(super) fn enumerations(&self) -> &[Enumeration] {
        &self.0.enumerations
    }

    /// The obligation to meet one of its preconditions at a call.
    pub(crate) fn site(&self, require: &Clause, call: Span) -> crate::Obligation {
        crate::Obligation::new(
            crate::Kind::Precondition,
            format!("{} requires {}", self.name(), require.name),
            call,
        )
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Function {}

impl std::hash::Hash for Function {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.result().hash(state);
    }
}

impl FunctionBuilder {
    /// The variable that holds the result. It starts at its type's default.
    pub fn result(&self) -> &Var {
        &self.result
    }

    /// Declares a parameter, which cannot be assigned.
    pub fn parameter(&mut self, name: &str, ty: Type) -> Result<Var, BuildError> {
        let var = Var::new(self.names.claim(name)?, ty, Role::Parameter, None)?;
        self.parameters.push(var.clone());
        Ok(var)
    }

    /// Declares a variable that starts each call at `initial`, or at its type's default.
    pub fn local(&mut self, name: &str, ty: Type, initial: Option<Value>) -> Result<Var, BuildError> {
        let var = Var::new(self.names.claim(name)?, ty, Role::Temporary, initial)?;
        self.locals.push(var.clone());
        Ok(var)
    }

    /// Adds what every call must meet. It may mention the parameters.
    pub fn require(&mut self, clause: Clause) {
        self.requires.push(clause);
    }

    /// Adds what every call gives. It may mention the parameters and the result.
    pub fn ensure(&mut self, clause: Clause) {
        self.ensures.push(clause);
    }

    /// Finishes with a body.
    pub fn define(self, body: Vec<Stmt>) -> Result<Function, BuildError> {
        self.finish(Body::Defined(body))
    }

    /// Finishes as an external function. Its contract is assumed for `reason`, until evidence by the name
    /// of `warrant` is given.
    pub fn external(self, warrant: &str, reason: impl Into<String>) -> Result<Function, BuildError> {
        let stand_in = self.stand_in()?;
        self.finish(Body::External { warrant: identifier(warrant)?, reason: reason.into(), stand_in })
    }

    /// Mixes the arguments, so that one that is dropped or out of order shows.
    fn stand_in(&self) -> Result<Expr, BuildError> {
        let number = |value: i128| Expr::literal(value, &Type::DINT);
        let mut mixed = number(1)?;
        for parameter in &self.parameters {
            let mut argument = Expr::from(parameter);
            if let Some(array) = parameter.ty().as_array() {
                argument = argument.index(number(array.last())?)?;
            }
            if let Type::Enum(_) | Type::Real = argument.ty() {
                let op = if *argument.ty() == Type::Real { Op::Lt } else { Op::Eq };
                argument = argument.with(op, Expr::literal(argument.ty().default_value(), argument.ty())?)?;
            }
            mixed = mixed.with(Op::Mul, number(3)?)?.with(Op::Add, argument.convert(&Type::DINT)?)?;
        }
        let is_even = mixed.with(Op::Rem, number(2)?)?.with(Op::Eq, number(0)?)?;
        match self.result.ty() {
            ty @ Type::Int(_) => mixed.convert(ty),
            Type::Real => is_even.convert(&Type::Real),
            ty => {
                let ends = [0, ty.count().unwrap_or(1) - 1].map(|at| Expr::literal(ty.nth(at), ty));
                Expr::apply(Op::Ite, [Ok(is_even)].into_iter().chain(ends).collect::<Result<Vec<_>, _>>()?)
            }
        }
    }

    fn finish(self, body: Body) -> Result<Function, BuildError> {
        let mut scope = Scope::default();
        scope.admit(&self.parameters);
        scope.clauses(&self.requires, "a REQUIRE, which sees the parameters")?;
        scope.admit([&self.result]);
        scope.clauses(&self.ensures, "an ENSURE, which sees the parameters and the result")?;
        scope.admit(&self.locals);
        let statements = if let Body::Defined(statements) = &body { &statements[..] } else { &[] };
        scope.statements(statements, "a function, which sees only its own variables")?;
        let clauses = self.requires.iter().chain(&self.ensures).map(|clause| clause.condition.size());
        let variables = self.parameters.iter().chain(&self.locals).map(|var| var.ty().length()).sum();
        let size = Size::above(variables, clauses.chain(statements.iter().map(|each| each.size)))?;
        let (has_reals, (callees, enumerations)) = (scope.has_reals, scope.into_uses());
        if let Some(callee) = callees.iter().find(|callee| self.names.has(callee.name())) {
            return Err(BuildError::new(format!("`{}` names both a variable and a function", callee.name())));
        }
        let reaches_external =
            matches!(body, Body::External { .. }) || callees.iter().any(Function::reaches_external);
        Ok(Function(
            Definition { header: self, body, size, reaches_external, has_reals, callees, enumerations }
                .into(),
        ))
    }
}
