//! A [`Program`] as a pass or an exporter of your own reads it.
//!
//! ```
//! use certes_vcgen::view::{ExprView, StmtView};
//! use certes_vcgen::{Expr, Loop, Procedure, Program, Stmt, Type, Var};
//!
//! fn reads(expr: &Expr) -> usize {
//!     match expr.view() {
//!         ExprView::Var(_) => 1,
//!         ExprView::Apply(_, operands) => operands.iter().map(reads).sum(),
//!         _ => 0,
//!     }
//! }
//!
//! /// How many variables the assignments read.
//! fn cost(statements: &[Stmt]) -> usize {
//!     let of = |statement: &Stmt| match statement.view() {
//!         StmtView::Assign(_, Some(value)) => reads(value),
//!         StmtView::While(looping) => cost(looping.body),
//!         _ => 0,
//!     };
//!     statements.iter().map(of).sum()
//! }
//!
//! let i = Var::new("i", Type::Int);
//! let doubling = Loop::new(i.lt(9)).body([Stmt::assign(&i, &i + &i)]);
//! let main = Procedure::new("main").body([Stmt::declare(&i, 1), doubling]);
//! let program = Program::builder().procedure(main).build()?;
//! assert_eq!(program.procedures().filter_map(|each| each.body).map(cost).sum::<usize>(), 2);
//! # Ok::<(), certes_vcgen::Error>(())
//! ```

use super::expr::Kind;
pub use super::items::{Meaning, Passing};
use super::stmt::Action;
pub use super::stmt::Target;
use crate::{Clause, Error, Expr, Function, Label, Op, Program, Span, Stmt, Value, Var};

/// The parts of a [`Procedure`](crate::Procedure).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProcedureView<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its parameters.
    pub parameters: &'a [(Var, Passing)],
    /// Its results.
    pub results: &'a [Var],
    /// Its preconditions.
    pub requires: &'a [Clause],
    /// Its postconditions.
    pub ensures: &'a [Clause],
    /// What it may write, if it says.
    pub modifies: Option<&'a [Var]>,
    /// Its measures.
    pub decreases: &'a [Expr],
    /// Its body, unless its contract is assumed.
    pub body: Option<&'a [Stmt]>,
    /// Whether it is a [lemma](crate::Procedure::lemma).
    pub is_lemma: bool,
}

/// The parts of a [`Definition`](crate::Definition).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DefinitionView<'a> {
    /// The function.
    pub function: &'a Function,
    /// What gives it its values.
    pub meaning: &'a Meaning,
    /// What every call must meet.
    pub requires: &'a [Clause],
    /// Its measures.
    pub decreases: &'a [Expr],
}

/// The parts of a [`Loop`](crate::Loop).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoopView<'a> {
    /// What runs before each test of the guard.
    pub before_guard: &'a [Stmt],
    /// It goes on while this holds.
    pub guard: &'a Expr,
    /// Its invariants.
    pub invariants: &'a [Clause],
    /// What it may write, if it says.
    pub modifies: Option<&'a [Var]>,
    /// Its measures.
    pub decreases: &'a [Expr],
    /// Its body.
    pub body: &'a [Stmt],
}

/// What a [`Stmt`] does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum StmtView<'a> {
    /// Brings a variable into scope, with this value or with any.
    Declare(&'a Var, Option<&'a Expr>),
    /// Gives a variable this value, or any. A write to a part gives the whole its updated value.
    Assign(&'a Var, Option<&'a Expr>),
    /// Takes a condition as given.
    Assume(&'a Clause),
    /// Requires a condition.
    Assert(&'a Clause),
    /// Requires a conclusion to follow from these premises alone.
    Infer(&'a [Expr], &'a Clause),
    /// If, then, else.
    If(&'a Expr, &'a [Stmt], &'a [Stmt]),
    /// A loop.
    While(LoopView<'a>),
    /// Calls a procedure with these arguments, and gives its results to these variables.
    Call(&'a str, &'a [Expr], &'a [Var]),
    /// Statements with a scope of their own.
    Block(&'a [Stmt]),
    /// Jumps forwards.
    Jump(&'a Target),
    /// Where the jumps to a label land.
    Mark(&'a Label),
    /// Ends the execution.
    Stop,
    /// It is ill-formed. No [`Program`] has such a statement.
    Invalid(&'a Error),
}

/// The top of an [`Expr`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ExprView<'a> {
    /// A constant.
    Literal(&'a Value),
    /// A variable.
    Var(&'a Var),
    /// An operation.
    Apply(&'a Op, &'a [Expr]),
    /// A function's value at these arguments.
    Call(&'a Function, &'a [Expr]),
    /// An expression's value on entry to the procedure.
    Old(&'a Expr),
    /// A variable, its value, and the body in which it has that.
    Let(&'a Var, &'a Expr, &'a Expr),
    /// The body holds for all values of the variables.
    Forall(&'a [Var], &'a Expr),
    /// The body holds for some values of the variables.
    Exists(&'a [Var], &'a Expr),
    /// The body holds for all values from a start up to, but not including, an end.
    ForallIn(&'a Var, [&'a Expr; 2], &'a Expr),
    /// The body holds for one of those values.
    ExistsIn(&'a Var, [&'a Expr; 2], &'a Expr),
    /// A value of which nothing is known.
    Undefined,
    /// It is ill-typed. No [`Program`] has such an expression.
    Invalid(&'a Error),
}

impl Program {
    /// The variables that all procedures share.
    pub fn globals(&self) -> impl Iterator<Item = &Var> {
        self.parts().globals.iter()
    }

    /// Its axioms.
    pub fn axioms(&self) -> &[Clause] {
        &self.parts().axioms
    }

    /// Its functions, as they were added.
    pub fn definitions(&self) -> impl Iterator<Item = DefinitionView<'_>> {
        self.parts().functions.values().map(|each| DefinitionView {
            function: &each.function,
            meaning: &each.meaning,
            requires: &each.requires,
            decreases: &each.measure,
        })
    }

    /// Its procedures, as they were added.
    pub fn procedures(&self) -> impl Iterator<Item = ProcedureView<'_>> {
        self.parts().procedures.values().map(|each| ProcedureView {
            name: &each.name,
            parameters: &each.parameters,
            results: &each.results,
            requires: &each.requires,
            ensures: &each.ensures,
            modifies: each.modifies.as_deref(),
            decreases: &each.measure,
            body: each.body.as_ref().map(|body| &body.0[..]),
            is_lemma: each.is_lemma,
        })
    }
}

impl Clause {
    /// Its condition.
    pub fn condition(&self) -> &Expr {
        &self.condition
    }

    /// Its label, if it has one.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }
}

impl Stmt {
    /// Its place in the caller's source, if it was given one.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// What it does.
    pub fn view(&self) -> StmtView<'_> {
        match &self.action {
            Action::Declare(var, value) => StmtView::Declare(var, value.as_ref()),
            Action::Assign { var, value, .. } => StmtView::Assign(var, value.as_ref()),
            Action::Assume(clause) => StmtView::Assume(clause),
            Action::Assert(clause) => StmtView::Assert(clause),
            Action::Infer(premises, conclusion) => StmtView::Infer(premises, conclusion),
            Action::If(condition, then, otherwise) => StmtView::If(condition, &then.0, &otherwise.0),
            Action::While(looping) => StmtView::While(LoopView {
                before_guard: &looping.setup.0,
                guard: &looping.guard,
                invariants: &looping.invariants,
                modifies: looping.modifies.as_deref(),
                decreases: &looping.measure,
                body: &looping.body.0,
            }),
            Action::Call(call) => StmtView::Call(&call.procedure, &call.arguments, &call.results),
            Action::Block(block) => StmtView::Block(&block.0),
            Action::Jump(target) => StmtView::Jump(target),
            Action::Mark(label) => StmtView::Mark(label),
            Action::Stop => StmtView::Stop,
            Action::Invalid(error) => StmtView::Invalid(error),
        }
    }
}

impl Expr {
    /// Its operator and operands.
    pub fn view(&self) -> ExprView<'_> {
        let operands = self.operands();
        let range = || [&operands[0], &operands[1]];
        match self.kind() {
            Kind::Literal(value) => ExprView::Literal(value),
            Kind::Var(var) => ExprView::Var(var),
            Kind::Apply(op) => ExprView::Apply(op, operands),
            Kind::Call(function) => ExprView::Call(function, operands),
            Kind::Old => ExprView::Old(&operands[0]),
            Kind::Let(var) => ExprView::Let(var, &operands[0], &operands[1]),
            Kind::Quantifier { universal: true, vars } => ExprView::Forall(vars, &operands[0]),
            Kind::Quantifier { universal: false, vars } => ExprView::Exists(vars, &operands[0]),
            Kind::Bounded { universal: true, var } => ExprView::ForallIn(var, range(), &operands[2]),
            Kind::Bounded { universal: false, var } => ExprView::ExistsIn(var, range(), &operands[2]),
            Kind::Undefined => ExprView::Undefined,
            Kind::Invalid(error) => ExprView::Invalid(error),
        }
    }
}
