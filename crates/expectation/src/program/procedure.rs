use super::stmt::Block;
use crate::{Calculus, Direction, Expr, Span, Stmt, Var};

/// An expectation in a contract, with its place.
#[derive(Clone, Debug)]
#[must_use]
pub struct Clause {
    pub(crate) expectation: Expr,
    pub(crate) span: Option<Span>,
}

impl Clause {
    /// An expectation at a place in your source.
    pub fn at(expectation: impl Into<Expr>, span: Span) -> Self {
        Self { expectation: expectation.into(), span: Some(span) }
    }
}

impl<T: Into<Expr>> From<T> for Clause {
    fn from(expectation: T) -> Self {
        Self { expectation: expectation.into(), span: None }
    }
}

/// A claim that `pre` bounds the expected value of `post` after a body, in every initial state.
///
/// Several clauses combine by their minimum for a lower bound, and by their maximum for an upper bound.
#[derive(Clone, Debug)]
#[must_use]
pub struct Procedure {
    pub(crate) name: String,
    pub(crate) direction: Direction,
    pub(crate) calculus: Option<Calculus>,
    pub(crate) inputs: Vec<Var>,
    pub(crate) outputs: Vec<Var>,
    pub(crate) pre: Vec<Clause>,
    pub(crate) post: Vec<Clause>,
    pub(crate) body: Option<Block>,
    pub(crate) span: Option<Span>,
}

impl Procedure {
    /// A procedure with no body yet. Without one, its contract is a premise of its callers.
    pub fn new(name: impl Into<String>, direction: Direction) -> Self {
        let (inputs, outputs, pre, post) = Default::default();
        Self {
            name: name.into(),
            direction,
            calculus: None,
            inputs,
            outputs,
            pre,
            post,
            body: None,
            span: None,
        }
    }

    /// Gives it a place in your source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Fixes the semantics. Without this, each loop has the fixed point for which its own rule is sound.
    pub fn calculus(self, calculus: Calculus) -> Self {
        Self { calculus: Some(calculus), ..self }
    }

    /// Adds a read-only parameter.
    pub fn input(mut self, var: &Var) -> Self {
        self.inputs.push(var.clone());
        self
    }

    /// Adds a result, which starts with an arbitrary value.
    pub fn output(mut self, var: &Var) -> Self {
        self.outputs.push(var.clone());
        self
    }

    /// Adds to the bound, over the inputs.
    pub fn pre(mut self, clause: impl Into<Clause>) -> Self {
        self.pre.push(clause.into());
        self
    }

    /// Adds to the quantity whose expected value is bounded, over the inputs and outputs.
    pub fn post(mut self, clause: impl Into<Clause>) -> Self {
        self.post.push(clause.into());
        self
    }

    /// Sets the body.
    pub fn body(self, statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self { body: Some(statements.into_iter().collect()), ..self }
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it has a body, and so something to prove.
    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }

    /// Its parameters.
    pub fn inputs(&self) -> &[Var] {
        &self.inputs
    }

    pub(crate) fn statements(&self) -> &[Stmt] {
        self.body.as_deref().unwrap_or_default()
    }

    pub(crate) fn combined(&self, clauses: &[Clause]) -> Expr {
        self.direction.worst_of(clauses.iter().map(|clause| &clause.expectation))
    }

    pub(crate) fn contract(&self) -> impl Iterator<Item = &Expr> {
        self.pre.iter().chain(&self.post).map(|clause| &clause.expectation)
    }
}
