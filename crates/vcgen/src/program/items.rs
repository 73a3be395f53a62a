//! Procedures and functions.

use std::sync::Arc;

use super::stmt::Block;
use crate::{Clause, Expr, Span, Stmt, Type, Var};

/// How a procedure takes a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Passing {
    /// The body can only read it.
    Value,
    /// Its final value is copied back.
    Reference,
    /// As a reference, but only its elements may be written.
    FixedLength,
}

/// A procedure with its contract. Without a body, the contract is an assumed premise.
#[derive(Clone, Debug)]
#[must_use]
pub struct Procedure {
    pub(crate) name: String,
    pub(crate) span: Option<Span>,
    pub(crate) parameters: Vec<(Var, Passing)>,
    pub(crate) results: Vec<Var>,
    pub(crate) requires: Vec<Clause>,
    pub(crate) ensures: Vec<Clause>,
    pub(crate) modifies: Option<Vec<Var>>,
    pub(crate) measure: Vec<Expr>,
    pub(crate) body: Option<Block>,
    pub(crate) inlined: bool,
    pub(crate) is_lemma: bool,
}

impl Procedure {
    /// A procedure with no parameters, contract or body yet.
    pub fn new(name: impl Into<String>) -> Self {
        let (parameters, results, requires, ensures, measure) = Default::default();
        Self {
            name: name.into(),
            span: None,
            parameters,
            results,
            requires,
            ensures,
            modifies: None,
            measure,
            body: None,
            inlined: false,
            is_lemma: false,
        }
    }

    /// Gives it a place in the caller's source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Adds a parameter that the body can only read.
    pub fn parameter(mut self, var: &Var) -> Self {
        self.parameters.push((var.clone(), Passing::Value));
        self
    }

    /// Adds a parameter whose final value is copied back to the caller's variable, if it is modified.
    pub fn reference(mut self, var: &Var) -> Self {
        self.parameters.push((var.clone(), Passing::Reference));
        self
    }

    /// Adds a [`reference`](Self::reference) to a sequence of which only elements may be written, so
    /// that callers know that its length stays.
    pub fn fixed_length_reference(mut self, var: &Var) -> Self {
        self.parameters.push((var.clone(), Passing::FixedLength));
        self
    }

    /// Adds a result, which the body assigns and postconditions may mention.
    pub fn result(mut self, var: &Var) -> Self {
        self.results.push(var.clone());
        self
    }

    /// Adds a precondition.
    pub fn requires(mut self, clause: impl Into<Clause>) -> Self {
        self.requires.push(clause.into());
        self
    }

    /// Adds a postcondition.
    pub fn ensures(mut self, clause: impl Into<Clause>) -> Self {
        self.ensures.push(clause.into());
        self
    }

    /// States which globals and references it may write. Without this, that is inferred from the body.
    pub fn modifies<'a>(mut self, vars: impl IntoIterator<Item = &'a Var>) -> Self {
        self.modifies.get_or_insert_default().extend(vars.into_iter().cloned());
        self
    }

    /// Adds a measure for recursive calls. See [`Loop::decreases`](crate::Loop::decreases).
    pub fn decreases(mut self, measure: impl Into<Expr>) -> Self {
        self.measure.push(measure.into());
        self
    }

    /// Judges calls by its body as well as its contract, unless it is recursive. Each call then repeats
    /// the body's obligations, so the conditions are no longer linear in the program.
    pub fn inlined(self) -> Self {
        Self { inlined: true, ..self }
    }

    /// Makes it a lemma, which is called for its postconditions alone. Those hold only if it is shown to end, by its
    /// measures or by guessed ones.
    pub fn lemma(self) -> Self {
        Self { is_lemma: true, ..self }
    }

    /// Sets the body.
    pub fn body(self, statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self { body: Some(Block::of(statements)), ..self }
    }

    pub(crate) fn parameter_vars(&self) -> impl ExactSizeIterator<Item = &Var> {
        self.parameters.iter().map(|(var, _)| var)
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = &Stmt> {
        self.body.iter().flat_map(Block::statements)
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let contract = self.requires.iter().chain(&self.ensures).map(|clause| &clause.condition);
        contract.chain(&self.measure).chain(self.statements().flat_map(Stmt::expressions))
    }
}

/// The signature of a mathematical function. It can be called before it has a [`Definition`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function(Arc<(String, Vec<Var>, Type)>);

impl Function {
    /// A function of these parameters, which its definition refers to.
    pub fn new<'a>(
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = &'a Var>,
        result: Type,
    ) -> Self {
        Self(Arc::new((name.into(), parameters.into_iter().cloned().collect(), result)))
    }

    /// Its value at these arguments.
    pub fn call(&self, arguments: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        Expr::call(self, arguments.into_iter().map(Into::into).collect())
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// Its parameters.
    pub fn parameters(&self) -> &[Var] {
        &self.0.1
    }

    /// The type of its result.
    pub fn result(&self) -> &Type {
        &self.0.2
    }
}

/// What a [`Function`] means.
#[derive(Clone, Debug)]
#[must_use]
pub struct Definition {
    pub(crate) function: Function,
    pub(crate) span: Option<Span>,
    pub(crate) meaning: Meaning,
    pub(crate) requires: Vec<Clause>,
    pub(crate) measure: Vec<Expr>,
}

/// What gives a function its values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Meaning {
    /// Only axioms.
    Uninterpreted,
    /// This expression.
    Body(Expr),
    /// The procedure of this name.
    Procedure(String),
}

impl Definition {
    fn with(function: &Function, meaning: Meaning) -> Self {
        Self { function: function.clone(), span: None, meaning, requires: Vec::new(), measure: Vec::new() }
    }

    /// The function equals its body. If it is recursive and not shown to terminate, by its
    /// [`decreases`](Self::decreases) or by a simple measure that is guessed, it is an assumed premise.
    pub fn new(function: &Function, body: impl Into<Expr>) -> Self {
        Self::with(
            function,
            Meaning::Body(body.into().of_type(function.result()).unwrap_or_else(Expr::invalid)),
        )
    }

    /// Only axioms say anything about the function.
    pub fn uninterpreted(function: &Function) -> Self {
        Self::with(function, Meaning::Uninterpreted)
    }

    /// The function is the result of a procedure, and is known by that procedure's contract.
    /// The two have the same parameters. The procedure may not write, read globals or choose freely,
    /// which includes calling a procedure that has no body and computes no function.
    ///
    /// A procedure with no result is a lemma. Its function is a Bool that is true, and a call of it makes
    /// the contract a fact without running anything, so termination is proved or becomes a premise.
    pub fn computed_by(function: &Function, procedure: &str) -> Self {
        Self::with(function, Meaning::Procedure(procedure.to_owned()))
    }

    /// Gives it a place in the caller's source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Adds a condition that every call must meet.
    pub fn requires(mut self, clause: impl Into<Clause>) -> Self {
        self.requires.push(clause.into());
        self
    }

    /// Adds a measure for recursive calls. See [`Loop::decreases`](crate::Loop::decreases).
    pub fn decreases(mut self, measure: impl Into<Expr>) -> Self {
        self.measure.push(measure.into());
        self
    }

    pub(crate) fn body(&self) -> Option<&Expr> {
        if let Meaning::Body(body) = &self.meaning { Some(body) } else { None }
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.requires.iter().map(|clause| &clause.condition).chain(&self.measure).chain(self.body())
    }
}
