//! SMV as it is written. Expressions lie in one table, so depth costs no stack when they are dropped.

use certes_model_check::Quantifier;
use certes_model_check::mtl::{Interval, Node as Connective};
use certes_model_check::system::{Moment, Op, Value};
use certes_syntax::Span;

use crate::Kind;

pub(crate) type Id = usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) form: Form,
    pub(crate) operands: Vec<Id>,
    pub(crate) span: Span,
    /// Whether it has a temporal operator anywhere.
    pub(crate) is_temporal: bool,
    /// Whether it stands in parentheses.
    pub(crate) is_bracketed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Constant(Value),
    Name(String),
    This,
    Member(String),
    Index,
    /// A word, its highest bit and its lowest.
    Bits,
    Call(String),
    /// The width, then the value.
    ToWord {
        signed: bool,
    },
    Not,
    Negate,
    Next,
    Binary(Op),
    In,
    Union,
    Range,
    Array,
    /// The indices of an array that are all the words of a width.
    WordIndices,
    /// Conditions and values in turn.
    Case,
    Conditional,
    Linear(Connective<()>),
    /// `p S [a,b] q`, which needs `p` from offset 0.
    BoundedSince(Interval),
    Branching(Quantifier, Connective<()>),
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub(crate) name: Name,
    pub(crate) span: Span,
    pub(crate) parameters: Vec<Name>,
    pub(crate) items: Vec<Item>,
    /// How many nodes of the tree it has.
    pub(crate) expressions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    State,
    Input,
    Frozen,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    /// The ranges of the arrays around the element, outermost first.
    pub(crate) dimensions: Vec<Id>,
    pub(crate) element: Element,
}

#[derive(Clone, Debug)]
pub(crate) enum Element {
    Boolean,
    Integer,
    Real,
    Word { width: Id, signed: bool },
    Range(Id),
    Enumeration(Vec<Value>),
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Variable { name: Id, role: Role, ty: Type },
    Instance { name: Id, module: Name, arguments: Vec<Id>, is_process: bool },
    Define { name: Id, value: Id },
    Constants(Vec<String>),
    Isa(Name),
    Assign { moment: Moment, target: Id, value: Id, span: Span },
    Constraint(Moment, Id),
    Justice(Id),
    Compassion(Id, Id),
    Specification(Specification),
}

#[derive(Clone, Debug)]
pub(crate) struct Specification {
    pub(crate) kind: Kind,
    pub(crate) keyword: Span,
    pub(crate) name: Option<String>,
    pub(crate) body: Span,
    /// One formula, two for `COMPUTE`, or none for PSL.
    pub(crate) formulas: Vec<Id>,
    /// The instance after `IN`, in which its names are read.
    pub(crate) within: Option<Id>,
}

impl Tree {
    pub(crate) fn add(&mut self, form: Form, operands: Vec<Id>, span: Span) -> Id {
        let is_temporal = matches!(form, Form::Linear(_) | Form::BoundedSince(_) | Form::Branching(..))
            || operands.iter().any(|&operand| self.nodes[operand].is_temporal);
        self.nodes.push(Node { form, operands, span, is_temporal, is_bracketed: false });
        self.nodes.len() - 1
    }

    pub(crate) fn span(&self, id: Id) -> Span {
        self.nodes[id].span
    }
}
