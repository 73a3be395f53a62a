use super::stmt::{Action, Block};
use crate::{Clause, Expr, Stmt, Var};

/// A while loop with its invariants. Finish it with [`Loop::body`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Loop {
    pub(crate) guard: Expr,
    pub(crate) setup: Block,
    pub(crate) invariants: Vec<Clause>,
    pub(crate) candidates: Vec<Expr>,
    pub(crate) modifies: Option<Vec<Var>>,
    pub(crate) measure: Vec<Expr>,
    pub(crate) body: Block,
    pub(crate) unrolled: usize,
}

impl Loop {
    /// A loop that runs while the guard holds.
    pub fn new(guard: impl Into<Expr>) -> Self {
        let (setup, body) = Default::default();
        Self {
            guard: guard.into(),
            setup,
            invariants: Vec::new(),
            candidates: Vec::new(),
            modifies: None,
            measure: Vec::new(),
            body,
            unrolled: 0,
        }
    }

    /// Adds a clause, which is proved on entry and at the end of the body, using the earlier ones.
    pub fn invariant(mut self, clause: impl Into<Clause>) -> Self {
        self.invariants.push(clause.into());
        self
    }

    /// Adds a guess at a clause. [`Program::infer`](crate::Program::infer) keeps it if it is inductive and a proof
    /// needs it, and nothing else looks at it.
    pub fn candidate(mut self, guess: impl Into<Expr>) -> Self {
        self.candidates.push(guess.into());
        self
    }

    /// States what the loop may write, apart from what it declares. Without this, that is inferred.
    pub fn modifies<'a>(mut self, vars: impl IntoIterator<Item = &'a Var>) -> Self {
        self.modifies.get_or_insert_default().extend(vars.into_iter().cloned());
        self
    }

    /// Adds an integer that each iteration lowers from a value that is not negative, which proves
    /// termination. Several are ordered lexicographically.
    pub fn decreases(mut self, measure: impl Into<Expr>) -> Self {
        self.measure.push(measure.into());
        self
    }

    /// Follows this many iterations exactly, and applies the while rule only to any further ones. So a
    /// loop that ends by then needs no invariant. Each iteration repeats the body's obligations.
    pub fn unrolled(self, iterations: usize) -> Self {
        Self { unrolled: iterations, ..self }
    }

    /// Statements that run before each test of the guard, as for a guard that calls a procedure.
    pub fn before_guard(self, statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self { setup: Block::of(statements), ..self }
    }

    /// The loop with this body, as a statement.
    pub fn body(self, statements: impl IntoIterator<Item = Stmt>) -> Stmt {
        Action::While(Box::new(Self { body: Block::of(statements), ..self })).into()
    }
}
