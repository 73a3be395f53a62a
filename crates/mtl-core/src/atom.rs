use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::Span;

/// An atom of the text syntax. Its meaning comes from the trace or model that it is used with.
///
/// Equality and hashing ignore the span.
#[derive(Clone, Debug)]
pub struct Atom {
    kind: AtomKind,
    span: Span,
}

/// The forms of an [`Atom`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomKind {
    /// Something that is true or false by itself, as `robot.busy` or `{x + y < 3}`.
    Test(Operand),
    /// A comparison, as `state = idle`.
    Compare(Operand, Comparison, Operand),
}

/// A piece of text in an atom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// A name, as `robot.busy`, `req[2]` or `idle`.
    Name(String),
    /// Text that starts like a number, as `3`, `-0.5` or `0ud4_9`.
    Number(String),
    /// What stood between double quotes: a value, never a signal.
    Text(String),
    /// What stood between braces: an expression of the model's language, or a column's name.
    Braced(String),
    /// A function of one signal, with the whole of its text, as `prev(level)`.
    Call(Function, String),
}

/// What an [`Operand::Call`] asks about a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Function {
    /// `prev(x)`: its value in the previous row or state.
    Previous,
    /// `missing(x)`: whether a log has no value for it, or a NaN.
    Missing,
}

impl Function {
    pub(crate) const ALL: [Self; 2] = [Self::Previous, Self::Missing];

    /// How it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::Previous => "prev",
            Self::Missing => "missing",
        }
    }

    fn is_called_in(self, text: &str) -> bool {
        text.match_indices(self.name()).any(|(start, name)| {
            let continues_a_name =
                text[..start].ends_with(|c: char| c.is_alphanumeric() || "_.!".contains(c));
            !continues_a_name && text[start + name.len()..].trim_start().starts_with('(')
        })
    }
}

/// A relation between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `=`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

impl Atom {
    /// An atom that was read from `span`.
    pub fn new(kind: AtomKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// Its form.
    pub fn kind(&self) -> &AtomKind {
        &self.kind
    }

    /// Where it stands in the formula's text.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Its one or two operands.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let (first, second) = match &self.kind {
            AtomKind::Test(only) => (only, None),
            AtomKind::Compare(left, _, right) => (left, Some(right)),
        };
        std::iter::once(first).chain(second)
    }

    /// Whether an operand is a call of this function, or has one between its braces.
    pub fn calls(&self, function: Function) -> bool {
        self.operands().any(|operand| match operand {
            Operand::Call(called, _) => *called == function,
            Operand::Braced(text) => function.is_called_in(text),
            _ => false,
        })
    }
}

impl Operand {
    /// The text, without its quotes or braces.
    pub fn text(&self) -> &str {
        match self {
            Self::Name(text) | Self::Number(text) | Self::Text(text) | Self::Braced(text) => text,
            Self::Call(_, text) => text,
        }
    }

    /// For a [call](Self::Call), its function and its signal's name, without braces.
    pub fn as_call(&self) -> Option<(Function, &str)> {
        let Self::Call(function, text) = self else { return None };
        let signal = text.split_once('(')?.1.strip_suffix(')')?;
        let unbraced = signal.strip_prefix('{').and_then(|signal| signal.strip_suffix('}'));
        Some((*function, unbraced.unwrap_or(signal)))
    }
}

impl Comparison {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "=",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }

    /// Whether two values that compare as `ordering` are so related.
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Lt => ordering.is_lt(),
            Self::Le => ordering.is_le(),
            Self::Gt => ordering.is_gt(),
            Self::Ge => ordering.is_ge(),
        }
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Atom {}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(text) | Self::Number(text) | Self::Call(_, text) => f.write_str(text),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Braced(text) => write!(f, "{{{text}}}"),
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            AtomKind::Test(operand) => operand.fmt(f),
            AtomKind::Compare(left, comparison, right) => write!(f, "{left} {} {right}", comparison.symbol()),
        }
    }
}
