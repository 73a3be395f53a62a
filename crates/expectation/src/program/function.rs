use std::sync::Arc;

use super::expr::Kind;
use crate::{Expr, Span, Type, Var};

/// A function's name and signature. It is uninterpreted unless the program has a [`Definition`] of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function(Arc<(Var, Vec<Var>)>);

impl Function {
    /// A new function, different from all others.
    pub fn new<'a>(
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = &'a Var>,
        result: Type,
    ) -> Self {
        Self(Arc::new((Var::new(name, result), parameters.into_iter().cloned().collect())))
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        self.0.0.name()
    }

    /// Its parameters, which the body of its definition may read.
    pub fn parameters(&self) -> &[Var] {
        &self.0.1
    }

    /// The type of its result.
    pub fn result(&self) -> &Type {
        self.0.0.ty()
    }

    /// The function applied to arguments.
    pub fn call(&self, arguments: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Expr::typed(Kind::Call(self.clone()), arguments, |types| {
            check_arguments(self.name(), self.parameters(), types).map(|()| self.result().clone())
        })
    }
}

pub(super) fn check_arguments(callee: &str, parameters: &[Var], arguments: &[&Type]) -> Result<(), String> {
    if parameters.len() != arguments.len() {
        let plural = if parameters.len() == 1 { "" } else { "s" };
        return Err(format!(
            "`{callee}` takes {} argument{plural}, not {}",
            parameters.len(),
            arguments.len()
        ));
    }
    match parameters.iter().zip(arguments).find(|(parameter, ty)| !ty.fits(parameter.ty())) {
        Some((name, ty)) => {
            Err(format!("the argument `{name}` of `{callee}` must be {}, but is {ty}", name.ty()))
        }
        None => Ok(()),
    }
}

/// What a [`Function`] computes. It may be recursive.
#[derive(Clone, Debug)]
#[must_use]
pub struct Definition {
    pub(crate) function: Function,
    pub(crate) body: Expr,
    pub(crate) span: Option<Span>,
}

impl Definition {
    /// The function has the value of `body`, an expression over its parameters.
    pub fn new(function: &Function, body: impl Into<Expr>) -> Self {
        Self { function: function.clone(), body: body.into(), span: None }
    }

    /// Gives it a place in your source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }
}

/// A closed formula about functions and domains that proofs take on trust.
#[derive(Clone, Debug)]
#[must_use]
pub struct Axiom {
    pub(crate) name: String,
    pub(crate) formula: Expr,
    pub(crate) span: Option<Span>,
}

impl Axiom {
    /// An axiom with a name for reports.
    pub fn new(name: impl Into<String>, formula: impl Into<Expr>) -> Self {
        Self { name: name.into(), formula: formula.into(), span: None }
    }

    /// Gives it a place in your source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }
}
