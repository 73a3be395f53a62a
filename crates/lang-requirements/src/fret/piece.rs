//! A part of a FRET requirement in our syntax. Constants are folded, so a scope that is the whole run leaves no trace.

use std::ops::Not;

use super::names::is_plain;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Truth(bool),
    /// It needs no parentheses around it.
    Formula(String),
    /// Of any characters but braces.
    Name(String),
    /// A name's value one step ago.
    Previous(String),
    Number(String),
    /// What goes between braces.
    Braced(String),
}

fn spelt(name: String) -> String {
    if is_plain(&name) { name } else { format!("{{{name}}}") }
}

impl Piece {
    pub(super) fn first() -> Self {
        Self::Formula("first()".to_owned())
    }

    pub(super) fn last() -> Self {
        Self::Formula("last()".to_owned())
    }

    /// A name's value so many steps ago, at least one.
    pub(super) fn previous(name: &str, steps: u64) -> Self {
        (1..steps).fold(Self::Previous(name.to_owned()), |later, _| {
            Self::Braced(format!(
                "prev({})",
                if let Self::Braced(text) = later { text } else { later.text() }
            ))
        })
    }

    /// That it held so many steps ago.
    pub(super) fn earlier(self, steps: u64) -> Self {
        (0..steps).fold(self, |later, _| later.unary("Y", ""))
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Truth(_) => 1,
            Self::Formula(text)
            | Self::Name(text)
            | Self::Previous(text)
            | Self::Number(text)
            | Self::Braced(text) => text.len(),
        }
    }

    /// As a formula, or as a side of a comparison.
    pub(super) fn text(self) -> String {
        match self {
            Self::Truth(value) => if value { "TRUE" } else { "FALSE" }.to_owned(),
            Self::Formula(text) | Self::Number(text) => text,
            Self::Name(name) => spelt(name),
            Self::Previous(name) => format!("prev({})", spelt(name)),
            Self::Braced(text) => format!("{{{text}}}"),
        }
    }

    /// As an operand of arithmetic.
    pub(super) fn term(self) -> Result<String, String> {
        match self {
            Self::Truth(_) | Self::Formula(_) => Err("it does arithmetic on a truth value".into()),
            Self::Name(_) | Self::Previous(_) => Ok(self.text()),
            Self::Number(text) if !text.starts_with('-') => Ok(text),
            Self::Number(text) | Self::Braced(text) => Ok(format!("({text})")),
        }
    }

    pub(super) fn and(self, right: Self) -> Self {
        self.binary("&", "", right)
    }

    pub(super) fn or(self, right: Self) -> Self {
        self.binary("|", "", right)
    }

    pub(super) fn implies(self, right: Self) -> Self {
        self.binary("->", "", right)
    }

    pub(super) fn always(self) -> Self {
        self.unary("G", "")
    }

    pub(super) fn rise(self) -> Self {
        self.edge("rise")
    }

    pub(super) fn fall(self) -> Self {
        self.edge("fall")
    }

    fn edge(self, edge: &str) -> Self {
        match self {
            Self::Truth(_) => Self::Truth(false),
            operand => Self::Formula(format!("{edge}({})", operand.text())),
        }
    }

    /// `interval` has its brackets, or is empty.
    pub(super) fn unary(self, operator: &str, interval: &str) -> Self {
        match (operator, self) {
            ("!", operand) => !operand,
            ("X" | "F" | "G", Self::Truth(value))
            | ("H" | "Z", Self::Truth(value @ true))
            | ("O" | "Y", Self::Truth(value @ false)) => Self::Truth(value),
            (_, operand) => Self::Formula(format!("{operator}{interval} {}", operand.text())),
        }
    }

    pub(super) fn binary(self, operator: &str, interval: &str, right: Self) -> Self {
        match (self, operator, right) {
            (Self::Truth(value), "&" | "|", other) | (other, "&" | "|", Self::Truth(value)) => {
                if value == (operator == "&") { other } else { Self::Truth(value) }
            }
            (Self::Truth(value), "->", right) => Self::Truth(!value).or(right),
            (Self::Truth(false), "R", held) | (held, "W", Self::Truth(false)) => held.unary("G", interval),
            (Self::Truth(true), "U" | "U0", right) => right.unary("F", interval),
            (Self::Truth(true), "S", right) => right.unary("O", interval),
            (left, _, right) => {
                Self::Formula(format!("({} {operator}{interval} {})", left.text(), right.text()))
            }
        }
    }

    pub(super) fn compared(self, comparison: &str, right: Self) -> Result<Self, String> {
        let is_logical = |piece: &Self| matches!(piece, Self::Truth(_) | Self::Formula(_));
        match comparison {
            _ if !is_logical(&self) && !is_logical(&right) => {
                Ok(Self::Formula(format!("({} {comparison} {})", self.text(), right.text())))
            }
            "=" => Ok(self.binary("<->", "", right)),
            "!=" => Ok(!self.binary("<->", "", right)),
            _ => Err("it orders truth values".into()),
        }
    }
}

impl Not for Piece {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Truth(value) => Self::Truth(!value),
            Self::Formula(text) if text.starts_with('!') => Self::Formula(text[1..].to_owned()),
            operand => Self::Formula(format!("!{}", operand.text())),
        }
    }
}
