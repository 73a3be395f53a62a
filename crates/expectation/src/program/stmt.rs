use std::ops::Deref;
use std::sync::Arc;

use crate::{Direction, Distribution, Expr, Rule, Span, Var, deeper};

/// A statement: a way to turn the expectation `f` after it into the one before it.
///
/// Those that take a [`Direction`] are described for `Lower`, with the dual in brackets.
#[derive(Clone, Debug)]
#[must_use]
pub struct Stmt {
    pub(crate) action: Action,
    pub(crate) span: Option<Span>,
    pub(crate) message: Option<Arc<str>>,
    /// Whether it only assigns, branches, and asserts or assumes conditions.
    pub(crate) is_deterministic: bool,
}

/// How the values of two blocks combine where neither a condition nor chance decides between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Choice {
    /// The lesser.
    Demonic,
    /// The greater.
    Angelic,
    /// Their sum.
    Additive,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// The variable, and the free variable that stands for its first value.
    Declare(Var, Var),
    Assign(Var, Expr),
    Sample(Var, Distribution),
    Havoc(Direction, Vec<Var>),
    Assert(Direction, Expr),
    Assume(Direction, Expr),
    Compare(Direction, Expr),
    Validate(Direction),
    Negate(Direction),
    Tick(Expr),
    Weigh(Expr),
    Block(Block),
    If(Expr, [Block; 2]),
    Choose(Choice, [Block; 2]),
    Call(Call),
    While(Box<Loop>),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) callee: String,
    pub(crate) arguments: Vec<Expr>,
    pub(crate) results: Vec<Var>,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) guard: Expr,
    pub(crate) rule: Rule,
    pub(crate) body: Block,
}

/// Statements in a scope of their own. Clones share them.
#[derive(Clone)]
pub(crate) struct Block(Arc<Vec<Stmt>>);

impl Deref for Block {
    type Target = [Stmt];

    fn deref(&self) -> &[Stmt] {
        &self.0
    }
}

impl FromIterator<Stmt> for Block {
    fn from_iter<I: IntoIterator<Item = Stmt>>(statements: I) -> Self {
        Self(Arc::new(statements.into_iter().collect()))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(statements) = Arc::get_mut(&mut self.0) {
            deeper(|| statements.clear());
        }
    }
}

impl std::fmt::Debug for Block {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        deeper(|| self.0.fmt(f))
    }
}

impl Stmt {
    fn new(action: Action) -> Self {
        let mut statement = Self { action, span: None, message: None, is_deterministic: false };
        statement.is_deterministic = match &statement.action {
            Action::Declare(..) | Action::Assign(..) => true,
            Action::Assert(_, e) | Action::Assume(_, e) => e.as_condition().is_some(),
            Action::Block(_) | Action::If(..) => {
                statement.blocks().iter().all(|block| block.iter().all(|inner| inner.is_deterministic))
            }
            Action::Sample(..)
            | Action::Havoc(..)
            | Action::Choose(..)
            | Action::Call(_)
            | Action::While(_) => false,
            Action::Compare(..)
            | Action::Validate(_)
            | Action::Negate(_)
            | Action::Tick(_)
            | Action::Weigh(_) => false,
        };
        statement
    }

    /// Brings a variable into scope until the end of the block. Its first value is arbitrary, but is fixed
    /// before the procedure starts: unlike that of [`Stmt::havoc`], it cannot depend on earlier coin flips.
    pub fn declare(var: &Var) -> Self {
        Self::new(Action::Declare(var.clone(), var.twin()))
    }

    /// `f` with the value in place of the variable.
    pub fn assign(var: &Var, value: impl Into<Expr>) -> Self {
        Self::new(Action::Assign(var.clone(), value.into()))
    }

    /// The mean of `f` as the variable is drawn from the distribution.
    pub fn sample(var: &Var, distribution: Distribution) -> Self {
        Self::new(Action::Sample(var.clone(), distribution))
    }

    /// The infimum (supremum) of `f` over all values of the variables.
    pub fn havoc<'a>(direction: Direction, vars: impl IntoIterator<Item = &'a Var>) -> Self {
        Self::new(Action::Havoc(direction, vars.into_iter().cloned().collect()))
    }

    /// `e ⊓ f` (`e ⊔ f`).
    pub fn assert(direction: Direction, e: impl Into<Expr>) -> Self {
        Self::new(Action::Assert(direction, e.into()))
    }

    /// `e → f` (`e ← f`).
    pub fn assume(direction: Direction, e: impl Into<Expr>) -> Self {
        Self::new(Action::Assume(direction, e.into()))
    }

    /// `e ↘ f` (`e ↖ f`).
    pub fn compare(direction: Direction, e: impl Into<Expr>) -> Self {
        Self::new(Action::Compare(direction, e.into()))
    }

    /// ∞ where `f` is ∞, else 0 (0 where `f` is 0, else ∞).
    pub fn validate(direction: Direction) -> Self {
        Self::new(Action::Validate(direction))
    }

    /// `!f` (`~f`). It is not monotone, so no proof that has it is accepted.
    pub fn negate(direction: Direction) -> Self {
        Self::new(Action::Negate(direction))
    }

    /// `cost + f`.
    pub fn tick(cost: impl Into<Expr>) -> Self {
        Self::new(Action::Tick(cost.into()))
    }

    /// `weight · f`.
    pub fn weigh(weight: impl Into<Expr>) -> Self {
        Self::new(Action::Weigh(weight.into()))
    }

    /// Statements in a scope of their own.
    pub fn block(statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self::new(Action::Block(statements.into_iter().collect()))
    }

    /// The first block where the condition holds, and the second elsewhere.
    pub fn if_else(
        condition: impl Into<Expr>,
        then: impl IntoIterator<Item = Stmt>,
        otherwise: impl IntoIterator<Item = Stmt>,
    ) -> Self {
        Self::new(Action::If(condition.into(), [Block::from_iter(then), Block::from_iter(otherwise)]))
    }

    /// The values of both blocks, combined.
    pub fn choose(
        choice: Choice,
        first: impl IntoIterator<Item = Stmt>,
        second: impl IntoIterator<Item = Stmt>,
    ) -> Self {
        Self::new(Action::Choose(choice, [Block::from_iter(first), Block::from_iter(second)]))
    }

    /// The callee's `pre`, provided that its `post` bounds `f` for all results.
    pub fn call<'a>(
        callee: impl Into<String>,
        arguments: impl IntoIterator<Item = Expr>,
        results: impl IntoIterator<Item = &'a Var>,
    ) -> Self {
        let (arguments, results) = (arguments.into_iter().collect(), results.into_iter().cloned().collect());
        Self::new(Action::Call(Call { callee: callee.into(), arguments, results }))
    }

    /// A loop, with the rule that bounds its value.
    pub fn while_loop(guard: impl Into<Expr>, rule: Rule, body: impl IntoIterator<Item = Stmt>) -> Self {
        Self::new(Action::While(Box::new(Loop { guard: guard.into(), rule, body: Block::from_iter(body) })))
    }

    /// Gives it a place in your source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Sets what a counterexample says when it blames this statement.
    pub fn with_message(self, message: &str) -> Self {
        Self { message: Some(message.into()), ..self }
    }
}
