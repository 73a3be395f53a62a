//! A file as it is written, with contracts spelt out as variables and checks.

use certes_model_check::system::Value;
use certes_syntax::Span;
use indexmap::IndexMap;

/// An expression's place in [`Tree::expressions`].
pub(crate) type Id = usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub(crate) expressions: Vec<Expression>,
    pub(crate) types: IndexMap<String, (Span, Type)>,
    pub(crate) constants: IndexMap<String, Constant>,
    /// The members of enumerations, each with its type's position in `enumerations`.
    pub(crate) members: IndexMap<String, (Span, usize)>,
    pub(crate) enumerations: Vec<Vec<String>>,
    pub(crate) nodes: IndexMap<String, Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Bool,
    Int,
    Real,
    /// A bound is absent where it is written `*`.
    Subrange([Option<Id>; 2], Span),
    Enumeration(usize),
    Record(Vec<(Name, Type)>),
    Tuple(Vec<Type>),
    Array(Box<Type>, Id),
    Named(Name),
}

#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub(crate) span: Span,
    pub(crate) ty: Option<Type>,
    /// Without one it is any value of its type, the same at every instant.
    pub(crate) value: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Node,
    Function,
    /// Its results are further inputs, and its outputs are its modes.
    Contract,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) name: Name,
    pub(crate) kind: NodeKind,
    pub(crate) extent: Span,
    pub(crate) has_body: bool,
    pub(crate) is_main: bool,
    /// The inputs come first, in order.
    pub(crate) variables: IndexMap<String, Variable>,
    pub(crate) inputs: usize,
    /// By their positions among the variables.
    pub(crate) outputs: Vec<usize>,
    pub(crate) equations: Vec<Equation>,
    pub(crate) checks: Vec<Check>,
    /// The calls of contracts, until they are linked.
    pub(crate) imports: Vec<Id>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) span: Span,
    /// Only a constant may lack one.
    pub(crate) ty: Option<Type>,
    pub(crate) is_constant: bool,
    /// Whether it belongs to the contract.
    pub(crate) is_ghost: bool,
    /// Its equation, and its position on the left of that.
    pub(crate) definition: Option<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Equation {
    pub(crate) left: Vec<Name>,
    /// The `i` and `j` of `a[i][j] = …`.
    pub(crate) indices: Vec<String>,
    pub(crate) right: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Assertion,
    Property,
    Reachability,
    Assumption,
    Guarantee,
    /// That some mode applies.
    Coverage,
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub(crate) role: Role,
    pub(crate) name: Option<String>,
    /// The condition is asked only where this holds.
    pub(crate) trigger: Option<Id>,
    pub(crate) condition: Id,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) form: Form,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    ToReal,
    Floor,
    Magnitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    And,
    Or,
    Xor,
    Implies,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    /// Of reals, or as [`Quotient`](Self::Quotient) of integers.
    Divide,
    /// Euclidean, as is the remainder.
    Quotient,
    Remainder,
    Least,
    Greatest,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Literal(Value),
    Name(String),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    If(Id, Id, Id),
    /// With a label that no other memory of the node has, unless that remembers the same variable.
    Pre(Id, String),
    Arrow(Id, Id),
    /// Several streams side by side.
    List(Vec<Id>),
    Tuple(Vec<Id>),
    Array(Vec<Id>),
    Repeat(Id, Id),
    Record(Name, Vec<(Name, Id)>),
    Field(Id, Name),
    Index(Id, Id),
    WithField(Id, Name, Id),
    /// On a record, the index is the name of a field.
    WithIndex(Id, Id, Id),
    /// A branch of a `merge`, with the condition under which it has a value.
    Sampled(Id, Id),
    Call(Box<Call>),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) node: Name,
    /// No other call in the same node has it.
    pub(crate) label: String,
    pub(crate) arguments: Vec<Id>,
    /// The node runs only at the instants at which this holds.
    pub(crate) clock: Option<Id>,
    pub(crate) restart: Option<Id>,
    /// The results before the clock's first tick. Given these, the results are held between ticks.
    pub(crate) defaults: Option<Vec<Id>>,
}

impl Tree {
    pub(crate) fn add(&mut self, form: Form, span: Span) -> Id {
        self.expressions.push(Expression { form, span });
        self.expressions.len() - 1
    }

    pub(crate) fn form(&self, id: Id) -> &Form {
        &self.expressions[id].form
    }

    pub(crate) fn span(&self, id: Id) -> Span {
        self.expressions[id].span
    }

    /// Whether a condition mentions these indices and constants alone, and so is the same at every instant.
    pub(crate) fn compares_an_index(&self, condition: Id, indices: &[(&str, i64)], node: &Node) -> bool {
        let is_fixed = |name: &str| match node.variables.get(name) {
            _ if indices.iter().any(|(index, _)| *index == name) => true,
            Some(variable) => variable.is_constant,
            None => true,
        };
        let mut pending = vec![condition];
        while let Some(id) = pending.pop().filter(|_| !indices.is_empty()) {
            match self.form(id) {
                Form::Literal(_) => {}
                Form::Name(name) if is_fixed(name) => {}
                &Form::Unary(_, operand) => pending.push(operand),
                &Form::Binary(_, left, right) => pending.extend([left, right]),
                _ => return false,
            }
        }
        !indices.is_empty()
    }
}

impl Node {
    pub(crate) fn new(name: Name, kind: NodeKind) -> Self {
        Self {
            extent: name.span,
            name,
            kind,
            has_body: false,
            is_main: false,
            variables: IndexMap::new(),
            inputs: 0,
            outputs: Vec::new(),
            equations: Vec::new(),
            checks: Vec::new(),
            imports: Vec::new(),
        }
    }

    pub(crate) fn variable(&self, position: usize) -> (&str, &Variable) {
        let (name, variable) = self.variables.get_index(position).expect("positions come from this node");
        (name, variable)
    }

    /// The variables that say whether a mode applies. Their names start with `::`.
    pub(crate) fn modes(&self) -> impl Iterator<Item = (usize, &String)> {
        self.variables.keys().enumerate().filter(|(_, name)| name.starts_with("::"))
    }
}
