//! The syntax tree. As in Scala, statements are expressions, and contracts look like calls.

use certes_syntax::{Span, with_stack};
use certes_vcgen::BigInt;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    pub(crate) text: &'a str,
    pub(crate) span: Span,
}

/// The name of the first parameter of a class's methods.
pub(crate) const THIS: &str = "this";
/// The name of a tuple's type.
pub(crate) const TUPLE: &str = "(,)";
/// Separates a class from its method in the name of a definition, as in `Stack#push`.
pub(crate) const OF_CLASS: char = '#';
/// Ends the name of the body that a trait gives a method which some class overrides.
pub(crate) const DEFAULT: &str = " (default)";

/// A type as written. A function's is named `=>`, and its result is the last argument.
#[derive(Clone, Debug)]
pub(crate) struct TypeName<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) arguments: Vec<TypeName<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) ty: Option<TypeName<'a>>,
    /// Whether it is a variable marked `@spec`.
    pub(crate) is_ghost: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument<'a> {
    pub(crate) name: Option<Name<'a>>,
    pub(crate) value: Node<'a>,
}

#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) form: Box<Form<'a>>,
    pub(crate) span: Span,
}

impl Clone for Node<'_> {
    fn clone(&self) -> Self {
        Self { form: with_stack(|| self.form.clone()), span: self.span }
    }
}

/// A long sum is a deep tree, though it needs no nesting to write.
impl Drop for Node<'_> {
    fn drop(&mut self) {
        let form = std::mem::replace(&mut *self.form, Form::Return(None));
        with_stack(|| drop(form));
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Form<'a> {
    Number(BigInt),
    /// The prefix, as in `n"1"`, and what is between the quotes.
    Text(&'a str, &'a str),
    Name(&'a str),
    Select(Node<'a>, Name<'a>),
    Specialise(Node<'a>, Vec<TypeName<'a>>),
    Apply(Node<'a>, Vec<Argument<'a>>),
    Prefix(Name<'a>, Node<'a>),
    Infix(Name<'a>, Node<'a>, Node<'a>),
    Lambda(Vec<Parameter<'a>>, Node<'a>),
    Tuple(Vec<Node<'a>>),
    If(Node<'a>, Node<'a>, Option<Node<'a>>),
    Block(Vec<Node<'a>>),
    Declare {
        variable: Parameter<'a>,
        is_var: bool,
        value: Node<'a>,
    },
    Assign(Node<'a>, Node<'a>),
    While(Node<'a>, Node<'a>),
    Return(Option<Node<'a>>),
    /// `Deduce(…)`, or the `Proof(…)` of a theorem.
    Deduce(Vec<Step<'a>>),
    Def(Box<Def<'a>>),
    Class(Box<Class<'a>>),
    Object(Name<'a>, Vec<Node<'a>>),
    /// The object that it is from, and the member that it imports, or `_` for all.
    Import(&'a str, &'a str),
    Match(Node<'a>, Vec<Case<'a>>),
    /// `e: @induct`.
    Induct(Node<'a>),
    For(Vec<Generator<'a>>, Node<'a>),
    /// `Idx[Z](e)`.
    Position(Name<'a>),
    /// A value that must match the pattern of a `val`.
    Matching(Node<'a>, Pattern<'a>),
    /// What the pattern of a `val` binds to this name, in a value that is known to match it.
    Part(Node<'a>, Pattern<'a>, &'a str),
    /// The body of a trait's abstract method: a call of this member of whichever class `this` is of.
    Dispatch(Name<'a>, Vec<Argument<'a>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Case<'a> {
    pub(crate) pattern: Pattern<'a>,
    pub(crate) guard: Option<Node<'a>>,
    pub(crate) body: Node<'a>,
}

/// `x <- range if filter`.
#[derive(Clone, Debug)]
pub(crate) struct Generator<'a> {
    pub(crate) variable: Name<'a>,
    pub(crate) range: Node<'a>,
    pub(crate) filter: Option<Node<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern<'a> {
    /// The variable that is bound to the whole value.
    pub(crate) name: Option<Name<'a>>,
    pub(crate) form: PatternForm<'a>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum PatternForm<'a> {
    Any,
    /// `_*`, which ends the pattern of a sequence.
    Rest,
    Typed(TypeName<'a>),
    /// A literal, or the name of a constant.
    Value(Node<'a>),
    /// A class or a kind of sequence, and its parts.
    Constructor(Name<'a>, Vec<Pattern<'a>>),
    Tuple(Vec<Pattern<'a>>),
}

/// The declaration of a type.
#[derive(Clone, Debug)]
pub(crate) struct Class<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) kind: ClassKind<'a>,
    pub(crate) type_parameters: Vec<(Name<'a>, bool)>,
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) parents: Vec<TypeName<'a>>,
    /// Its body, until that is hoisted.
    pub(crate) members: Vec<Node<'a>>,
    /// The names of the functions that its invariants are hoisted as.
    pub(crate) invariants: Vec<&'a str>,
    /// The names of the methods that the `val`s of its body are hoisted as.
    pub(crate) derived: Vec<&'a str>,
    /// Whether `==` does something other than compare all fields.
    pub(crate) has_own_equality: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum ClassKind<'a> {
    Datatype,
    Record,
    Trait,
    Enum(Vec<Name<'a>>),
    Alias(TypeName<'a>),
}

#[derive(Clone, Debug)]
pub(crate) struct Field<'a> {
    pub(crate) parameter: Parameter<'a>,
    pub(crate) is_var: bool,
    /// For one that is declared in the body, the function of the earlier fields that gives its first value.
    pub(crate) initialiser: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Def<'a> {
    pub(crate) annotations: Vec<&'a str>,
    pub(crate) name: Name<'a>,
    /// Each with whether it is marked `@index`.
    pub(crate) type_parameters: Vec<(Name<'a>, bool)>,
    pub(crate) parameters: Vec<Parameter<'a>>,
    pub(crate) result: Option<TypeName<'a>>,
    pub(crate) body: Node<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Method,
    PureMethod,
    /// `@strictpure`: its body is its meaning.
    Function,
    /// `@spec def f(…): T = $`.
    Uninterpreted,
    Invariant,
    Fact,
    Theorem,
}

#[derive(Clone, Debug)]
pub(crate) struct Step<'a> {
    /// Its number or its quoted name, by which later steps cite it.
    pub(crate) label: Option<&'a str>,
    pub(crate) form: StepForm<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum StepForm<'a> {
    Claim(Node<'a>, Option<Justification<'a>>),
    /// The hypothesis of the subproof that it starts.
    Assume(Node<'a>),
    /// A subproof, for any values of these variables.
    Subproof(Vec<Parameter<'a>>, Vec<Step<'a>>),
    /// A claim with a subproof of its own.
    Assert(Node<'a>, Vec<Step<'a>>),
    Sequent {
        premises: Vec<Node<'a>>,
        conclusion: Node<'a>,
        steps: Vec<Step<'a>>,
    },
}

/// What follows `by`: a rule, or a lemma or a fact of the program, and the steps that it cites.
#[derive(Clone, Debug)]
pub(crate) struct Justification<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) types: Vec<TypeName<'a>>,
    pub(crate) arguments: Option<Vec<Argument<'a>>>,
    /// Whether it is in `Lift(…)`, which makes the lemma an implication.
    pub(crate) lifted: bool,
    /// The labels in it. Without a list of them it draws on all that is known.
    pub(crate) cited: Option<Vec<Name<'a>>>,
}

impl<'a> Node<'a> {
    pub(crate) fn new(form: Form<'a>, span: Span) -> Self {
        Self { form: Box::new(form), span }
    }

    /// The body of an abstract method with these parameters.
    pub(crate) fn dispatch(member: Name<'a>, parameters: &[Parameter<'a>]) -> Self {
        let arguments = parameters.iter().map(|each| Argument { name: None, value: each.name.node() });
        Self::new(Form::Dispatch(member, arguments.collect()), member.span)
    }

    pub(crate) fn as_name(&self) -> Option<Name<'a>> {
        if let Form::Name(text) = *self.form { Some(Name { text, span: self.span }) } else { None }
    }

    /// The name and the arguments of a call such as `Requires(…)`.
    pub(crate) fn as_call(&self) -> Option<(&'a str, &[Argument<'a>])> {
        let Form::Apply(callee, arguments) = &*self.form else { return None };
        Some((callee.unspecialised().0.as_name()?.text, arguments))
    }

    pub(crate) fn arguments_of(&self, name: &str) -> Option<&[Argument<'a>]> {
        self.as_call().filter(|call| call.0 == name).map(|call| call.1)
    }

    /// Itself without its type arguments, and those.
    pub(crate) fn unspecialised(&self) -> (&Self, &[TypeName<'a>]) {
        if let Form::Specialise(inner, types) = &*self.form { (inner, types) } else { (self, &[]) }
    }

    /// The statements of a block, or itself.
    pub(crate) fn statements(&self) -> &[Node<'a>] {
        if let Form::Block(statements) = &*self.form { statements } else { std::slice::from_ref(self) }
    }

    pub(crate) fn as_text(&self) -> Option<&'a str> {
        if let Form::Text("", text) = *self.form { Some(text) } else { None }
    }

    /// The name at the bottom of `a(i).b(j)`.
    pub(crate) fn root(&self) -> Option<Name<'a>> {
        let mut node = self;
        while let Form::Apply(base, _) | Form::Select(base, _) = &*node.form {
            node = base;
        }
        node.as_name()
    }
}

impl<'a> Name<'a> {
    pub(crate) fn node(self) -> Node<'a> {
        Node::new(Form::Name(self.text), self.span)
    }

    /// The type of this name, with no arguments.
    pub(crate) fn ty(self) -> TypeName<'a> {
        TypeName { name: self, arguments: Vec::new() }
    }
}

impl<'a> Class<'a> {
    /// The names of what is evaluated when it makes a value.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &'a str> {
        self.invariants
            .iter()
            .chain(&self.derived)
            .copied()
            .chain(self.fields.iter().filter_map(|field| field.initialiser))
    }
}

impl<'a> Pattern<'a> {
    /// The variables that it binds, in order.
    pub(crate) fn variables(&self) -> Vec<Name<'a>> {
        let mut variables = Vec::new();
        let mut pending = vec![self];
        while let Some(pattern) = pending.pop() {
            variables.extend(pattern.name);
            pending.extend(pattern.parts().iter().rev());
        }
        variables
    }

    pub(crate) fn parts(&self) -> &[Self] {
        match &self.form {
            PatternForm::Constructor(_, parts) | PatternForm::Tuple(parts) => parts,
            _ => &[],
        }
    }
}

impl<'a> Def<'a> {
    /// The class and the member's own name, if it is a method of one.
    pub(crate) fn as_member(&self) -> Option<(&'a str, &'a str)> {
        self.parameters.first().filter(|first| first.name.text == THIS)?;
        self.name.text.trim_end_matches(DEFAULT).split_once(OF_CLASS)
    }

    /// Whether it is declared in a trait, and defined in that trait's classes.
    pub(crate) fn is_abstract(&self) -> bool {
        self.body.statements().last().is_some_and(|last| matches!(*last.form, Form::Dispatch(..)))
    }

    pub(crate) fn has(&self, annotation: &str) -> bool {
        self.annotations.contains(&annotation)
    }

    /// Whether it has neither effects nor a result, so that it is called only for what it shows.
    pub(crate) fn is_lemma(&self) -> bool {
        match self.role() {
            Role::PureMethod => self.result.as_ref().is_some_and(|result| result.name.text == "Unit"),
            role => role == Role::Theorem,
        }
    }

    pub(crate) fn role(&self) -> Role {
        match self.body.as_call().map(|call| call.0).filter(|_| self.has("spec")) {
            Some("Invariant") => Role::Invariant,
            Some("Fact") => Role::Fact,
            Some("Theorem" | "Lemma") => Role::Theorem,
            _ if self.body.as_name().is_some_and(|name| name.text == "$") && self.has("spec") => {
                Role::Uninterpreted
            }
            _ if self.has("strictpure") || self.has("abs") || self.has("spec") => Role::Function,
            _ if self.has("pure") || self.has("memoize") => Role::PureMethod,
            _ => Role::Method,
        }
    }
}
