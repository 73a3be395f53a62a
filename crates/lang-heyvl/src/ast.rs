//! A file as it is written. Names are spans of the source.

use certes_expectation::{self as expectation, Choice, Direction, Op, Quantifier};
use certes_syntax::Span;

pub(crate) enum Item {
    Procedure(Procedure),
    Domain { name: Span, members: Vec<Member>, span: Span },
}

pub(crate) struct Procedure {
    pub(crate) annotations: Vec<Annotation>,
    pub(crate) direction: Direction,
    pub(crate) name: Span,
    pub(crate) inputs: Vec<Parameter>,
    pub(crate) outputs: Vec<Parameter>,
    pub(crate) pre: Vec<Expr>,
    pub(crate) post: Vec<Expr>,
    pub(crate) body: Option<Vec<Stmt>>,
    pub(crate) span: Span,
}

pub(crate) struct Member {
    pub(crate) name: Span,
    pub(crate) kind: MemberKind,
    pub(crate) span: Span,
}

pub(crate) enum MemberKind {
    Function { parameters: Vec<Parameter>, result: Type, body: Option<Expr> },
    Axiom(Expr),
}

pub(crate) struct Parameter {
    pub(crate) name: Span,
    pub(crate) ty: Type,
}

/// A name inside so many lists.
pub(crate) struct Type {
    pub(crate) lists: usize,
    pub(crate) name: Span,
}

pub(crate) struct Annotation {
    pub(crate) name: Span,
    pub(crate) arguments: Vec<Expr>,
    pub(crate) span: Span,
}

pub(crate) struct Stmt {
    pub(crate) annotations: Vec<Annotation>,
    pub(crate) kind: StmtKind,
    /// Without the annotations.
    pub(crate) span: Span,
}

pub(crate) enum StmtKind {
    Block(Vec<Stmt>),
    Var(Parameter, Option<Expr>),
    /// With no targets for a call that has no results.
    Assign(Vec<Span>, Expr),
    Havoc(Direction, Vec<Span>),
    /// A keyword with an expectation, such as `assert`.
    Unary(fn(expectation::Expr) -> expectation::Stmt, Expr),
    /// A statement without names, such as `validate`.
    Plain(expectation::Stmt),
    If(Expr, [Vec<Stmt>; 2]),
    Choose(Choice, [Vec<Stmt>; 2]),
    While(Expr, Vec<Stmt>),
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

pub(crate) enum ExprKind {
    Literal(expectation::Expr),
    Text,
    Name,
    Call(Span, Vec<Expr>),
    Prefix(Op, Box<Expr>),
    /// Operators applied from left to right. It is flat, so that a long sum does not count as nested.
    Chain(Box<Expr>, Vec<(Op, Expr)>),
    Parenthesised(Box<Expr>),
    Quantified {
        quantifier: Quantifier,
        vars: Vec<Parameter>,
        triggers: Vec<Vec<Expr>>,
        body: Box<Expr>,
    },
}
