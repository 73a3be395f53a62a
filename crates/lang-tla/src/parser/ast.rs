//! The syntax tree. Every operator, however it is written, is an [`ExprKind::Apply`] of its ASCII name.

use certes_syntax::Span;

/// A span in one of a specification's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Place {
    pub(crate) fn span(self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }

    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub(crate) name: Name,
    pub(crate) extends: Vec<Name>,
    pub(crate) units: Vec<Unit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Unit {
    Constant(Parameter),
    Variable(Name),
    Recursive(Parameter),
    Definition(Definition),
    Instance(Instance),
    Assumption(Option<Name>, Expr),
    Module(Module),
}

/// A declared name, and how many arguments it takes.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: Name,
    pub(crate) arity: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub(crate) name: Name,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Expr,
    pub(crate) form: DefinitionForm,
    pub(crate) is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DefinitionForm {
    Operator,
    /// `f[x \in S] == e`. The body is the function's constructor, in which `f` is visible.
    Function,
    /// The name of a theorem or an assumption.
    Fact,
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) name: Option<Name>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) module: Name,
    pub(crate) substitutions: Vec<(Name, Expr)>,
    pub(crate) is_local: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Number(i64),
    Text(String),
    Apply(Name, Vec<Expr>),
    /// `base!name(arguments)`: a definition of an instance, or a part of a definition.
    Select(Box<Expr>, Name, Vec<Expr>),
    Form(Form, Vec<Expr>),
    /// A conjunction or a disjunction that is written as a list.
    Bullets(Form, Vec<Expr>),
    Binder(Binder, Vec<Bound>, Box<Expr>),
    Let(Vec<Unit>, Box<Expr>),
    /// Each update is a path of keys and a new value.
    Except(Box<Expr>, Vec<(Vec<Expr>, Expr)>),
    Lambda(Box<Definition>),
    Label(Name, Box<Expr>),
    /// Valid TLA+ that has no value here. The text names it.
    Opaque(&'static str),
}

/// The constructs that bind no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    And,
    Or,
    If,
    /// Guards and results in turn, then the result of `OTHER` if there is one.
    Case,
    Set,
    Tuple,
    Product,
    FunctionSet,
    /// Field names and values in turn.
    Record,
    RecordSet,
    /// A function and its argument.
    Index,
    /// `[A]_v`, as action and subscript. So are the next three.
    MayStutter,
    MustChange,
    WeakFairness,
    StrongFairness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binder {
    Forall,
    Exists,
    Choose,
    Filter,
    Map,
    Function,
    /// `\AA` or `\EE`.
    Temporal,
}

/// `x \in S` or `<<x, y>> \in S`. `x, y \in S` is two of them.
#[derive(Clone, Debug)]
pub(crate) struct Bound {
    pub(crate) names: Vec<Name>,
    pub(crate) is_tuple: bool,
    pub(crate) set: Option<Expr>,
}
