use std::sync::Arc;

use super::expr::Kind;
use crate::{Error, Expr, Loop, Op, Span, Var, deeper};

/// A condition in a contract, an invariant or an assertion. Any expression converts into one.
#[derive(Clone, Debug)]
pub struct Clause {
    pub(crate) condition: Expr,
    pub(crate) label: Option<Arc<str>>,
}

impl Clause {
    /// A condition with a label, which its obligations carry.
    pub fn labelled(label: &str, condition: impl Into<Expr>) -> Self {
        Self { condition: condition.into(), label: Some(label.into()) }
    }
}

impl<T: Into<Expr>> From<T> for Clause {
    fn from(condition: T) -> Self {
        Self { condition: condition.into(), label: None }
    }
}

/// The name of a block that [`Stmt::exit`] can leave. Each call of [`Label::new`] makes a different one.
#[derive(Clone, Debug, Default)]
pub struct Label(Arc<()>);

impl Label {
    /// A new label.
    pub fn new() -> Self {
        Self::default()
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Label {}

impl std::hash::Hash for Label {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Where a jump goes. Every jump goes forwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Past the innermost loop.
    Break,
    /// To the end of that loop's body.
    Continue,
    /// To the end of the procedure.
    Return,
    /// To where this label is marked.
    Label(Label),
}

/// A statement.
#[derive(Clone, Debug)]
#[must_use]
pub struct Stmt {
    pub(crate) action: Action,
    pub(crate) span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Invalid(Error),
    /// With no value, it starts with any.
    Declare(Var, Option<Expr>),
    /// With no value, it is a havoc. `partly` marks a write to an element or a field.
    Assign {
        var: Var,
        value: Option<Expr>,
        partly: bool,
    },
    Assume(Clause),
    Assert(Clause),
    /// The premises, and the conclusion.
    Infer(Vec<Expr>, Clause),
    If(Expr, Block, Block),
    While(Box<Loop>),
    Call(Call),
    Block(Block),
    Jump(Target),
    Mark(Label),
    Stop,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) procedure: String,
    pub(crate) arguments: Vec<Expr>,
    pub(crate) results: Vec<Var>,
    /// Whether it brings its results into scope.
    pub(crate) declares: bool,
}

/// Statements that are cloned and dropped safely however deeply they nest.
#[derive(Default)]
pub(crate) struct Block(pub(crate) Vec<Stmt>);

impl Clone for Block {
    fn clone(&self) -> Self {
        deeper(|| Self(self.0.clone()))
    }
}

impl std::fmt::Debug for Block {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        deeper(|| self.0.fmt(f))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let statements = std::mem::take(&mut self.0);
        deeper(|| drop(statements));
    }
}

impl Block {
    pub(crate) fn of(statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self(statements.into_iter().collect())
    }

    /// Edits each loop before those inside it.
    pub(super) fn edit_loops(&mut self, edit: &mut dyn FnMut(&mut Loop)) {
        for statement in &mut self.0 {
            let blocks = match &mut statement.action {
                Action::If(_, then, otherwise) => vec![then, otherwise],
                Action::Block(block) => vec![block],
                Action::While(looping) => {
                    edit(looping);
                    vec![&mut looping.setup, &mut looping.body]
                }
                _ => Vec::new(),
            };
            blocks.into_iter().for_each(|block| deeper(|| block.edit_loops(edit)));
        }
    }

    /// Every statement in it, at any depth, in order.
    pub(crate) fn statements(&self) -> impl Iterator<Item = &Stmt> {
        let mut pending: Vec<_> = self.0.iter().rev().collect();
        std::iter::from_fn(move || {
            let statement = pending.pop()?;
            let blocks = match &statement.action {
                Action::If(_, then, otherwise) => vec![otherwise, then],
                Action::While(looping) => vec![&looping.body, &looping.setup],
                Action::Block(block) => vec![block],
                _ => Vec::new(),
            };
            pending.extend(blocks.into_iter().flat_map(|block| block.0.iter().rev()));
            Some(statement)
        })
    }
}

impl From<Action> for Stmt {
    fn from(action: Action) -> Self {
        Self { action, span: None }
    }
}

impl Stmt {
    /// Brings a local variable into scope until the end of the block, or gives a global its first value.
    pub fn declare(var: &Var, value: impl Into<Expr>) -> Self {
        Action::Declare(var.clone(), Some(value.into().of_type(var.ty()).unwrap_or_else(Expr::invalid)))
            .into()
    }

    /// [`Stmt::declare`] with any value of the variable's type.
    pub fn declare_any(var: &Var) -> Self {
        Action::Declare(var.clone(), None).into()
    }

    /// Writes to a variable, or to an element or field of one at any depth, such as `a.get(i).field("x")`.
    pub fn assign(place: impl Into<Expr>, value: impl Into<Expr>) -> Self {
        let (whole, mut value) = (place.into(), value.into());
        let mut place = &whole;
        loop {
            let update = match (place.kind(), place.operands()) {
                (Kind::Var(var), _) => {
                    let value = Some(value.of_type(var.ty()).unwrap_or_else(Expr::invalid));
                    return Action::Assign { var: var.clone(), value, partly: whole.as_var().is_none() }
                        .into();
                }
                (Kind::Apply(Op::Index), [base, index]) => base.updated(index, value),
                (Kind::Apply(Op::Field(name)), [base]) => {
                    Expr::apply(Op::WithField(name.clone()), [base.clone(), value])
                }
                (Kind::Invalid(error), _) => return Action::Invalid(error.clone()).into(),
                _ => {
                    return Action::Invalid(Error::new("this cannot be assigned to").or_at(place.span()))
                        .into();
                }
            };
            value = place.span().into_iter().fold(update, Expr::at);
            place = &place.operands()[0];
        }
    }

    /// Gives a variable any value of its type.
    pub fn havoc(var: &Var) -> Self {
        Action::Assign { var: var.clone(), value: None, partly: false }.into()
    }

    /// Takes a condition on trust. It is a premise of each proof that uses it.
    pub fn assume(condition: impl Into<Clause>) -> Self {
        Action::Assume(condition.into()).into()
    }

    /// Requires a proof of a condition, which is a fact from then on.
    pub fn assert(condition: impl Into<Clause>) -> Self {
        Action::Assert(condition.into()).into()
    }

    /// Requires that a conclusion follows from these premises alone, whatever else is known, as a step of a written
    /// proof must. It neither asserts nor evaluates any of them. A label replaces the obligation's statement.
    pub fn infer(premises: impl IntoIterator<Item = Expr>, conclusion: impl Into<Clause>) -> Self {
        Action::Infer(premises.into_iter().collect(), conclusion.into()).into()
    }

    /// Runs the statements if the condition holds.
    pub fn if_then(condition: impl Into<Expr>, then: impl IntoIterator<Item = Stmt>) -> Self {
        Self::if_else(condition, then, [])
    }

    /// Runs one of two blocks.
    pub fn if_else(
        condition: impl Into<Expr>,
        then: impl IntoIterator<Item = Stmt>,
        otherwise: impl IntoIterator<Item = Stmt>,
    ) -> Self {
        Action::If(condition.into(), Block::of(then), Block::of(otherwise)).into()
    }

    /// Calls a procedure by name, and writes its results to variables. It is judged by its contract.
    ///
    /// Where the argument for a reference parameter is a variable, that variable sees the writes.
    pub fn call<'a>(
        procedure: &str,
        arguments: impl IntoIterator<Item = Expr>,
        results: impl IntoIterator<Item = &'a Var>,
    ) -> Self {
        let (arguments, results) = (arguments.into_iter().collect(), results.into_iter().cloned().collect());
        Action::Call(Call { procedure: procedure.to_owned(), arguments, results, declares: false }).into()
    }

    /// [`Stmt::call`] that brings the variables for its results into scope, as [`Stmt::declare`] does.
    pub fn declare_by_call<'a>(
        procedure: &str,
        arguments: impl IntoIterator<Item = Expr>,
        results: impl IntoIterator<Item = &'a Var>,
    ) -> Self {
        let mut statement = Self::call(procedure, arguments, results);
        if let Action::Call(call) = &mut statement.action {
            call.declares = true;
        }
        statement
    }

    /// A scope for variables.
    pub fn block(statements: impl IntoIterator<Item = Stmt>) -> Self {
        Action::Block(Block::of(statements)).into()
    }

    /// A block that [`Stmt::exit`] can leave from any depth.
    pub fn labelled(label: &Label, statements: impl IntoIterator<Item = Stmt>) -> Self {
        Self::block([Self::block(statements), Action::Mark(label.clone()).into()])
    }

    /// Leaves the enclosing block with this label.
    pub fn exit(label: &Label) -> Self {
        Action::Jump(Target::Label(label.clone())).into()
    }

    /// Leaves the innermost loop. Its invariants need not hold.
    pub fn break_loop() -> Self {
        Action::Jump(Target::Break).into()
    }

    /// Goes to the end of the innermost loop's body, where its invariants must hold.
    pub fn continue_loop() -> Self {
        Action::Jump(Target::Continue).into()
    }

    /// Leaves the procedure. Assign its results first.
    pub fn return_now() -> Self {
        Action::Jump(Target::Return).into()
    }

    /// Ends the whole execution, with nothing to prove.
    pub fn stop() -> Self {
        Action::Stop.into()
    }

    /// Gives it a place in the caller's source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// The variables that it brings into scope, or the globals that it gives their first value.
    pub(crate) fn declared(&self) -> &[Var] {
        match &self.action {
            Action::Declare(var, _) => std::slice::from_ref(var),
            Action::Call(call) if call.declares => &call.results,
            _ => &[],
        }
    }

    /// The expressions in it, but not in its blocks.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        match &self.action {
            Action::Declare(_, value) | Action::Assign { value, .. } => value.iter().collect(),
            Action::Assume(clause) | Action::Assert(clause) => vec![&clause.condition],
            Action::Infer(premises, conclusion) => premises.iter().chain([&conclusion.condition]).collect(),
            Action::If(condition, ..) => vec![condition],
            Action::While(looping) => looping
                .invariants
                .iter()
                .map(|clause| &clause.condition)
                .chain(&looping.candidates)
                .chain(&looping.measure)
                .chain([&looping.guard])
                .collect(),
            Action::Call(call) => call.arguments.iter().collect(),
            _ => Vec::new(),
        }
    }
}
