//! A part of a FRET formula in our syntax. Constants are folded, which is how `LAST` disappears.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Truth(bool),
    /// It needs no parentheses around it.
    Formula(String),
    Name(String),
    Number(String),
    /// What goes between braces.
    Braced(String),
}

impl Piece {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Truth(_) => 1,
            Self::Formula(text) | Self::Name(text) | Self::Number(text) | Self::Braced(text) => text.len(),
        }
    }

    /// As a formula, or as a side of a comparison.
    pub(super) fn text(self) -> String {
        match self {
            Self::Truth(value) => if value { "TRUE" } else { "FALSE" }.to_owned(),
            Self::Formula(text) | Self::Name(text) | Self::Number(text) => text,
            Self::Braced(text) => format!("{{{text}}}"),
        }
    }

    /// As an operand of arithmetic.
    pub(super) fn term(self) -> Result<String, String> {
        match self {
            Self::Truth(_) | Self::Formula(_) => Err("it does arithmetic on a truth value".into()),
            Self::Name(text) => Ok(text),
            Self::Number(text) if !text.starts_with('-') => Ok(text),
            Self::Number(text) | Self::Braced(text) => Ok(format!("({text})")),
        }
    }

    /// `interval` has its brackets, or is empty.
    pub(super) fn unary(self, operator: &str, interval: &str) -> Self {
        match (operator, self) {
            ("!", Self::Truth(value)) => Self::Truth(!value),
            ("X" | "F" | "G", Self::Truth(value)) => Self::Truth(value),
            ("!", operand) => Self::Formula(format!("!{}", operand.text())),
            (_, operand) => Self::Formula(format!("{operator}{interval} {}", operand.text())),
        }
    }

    pub(super) fn binary(self, operator: &str, interval: &str, right: Self) -> Self {
        match (self, operator, right) {
            (Self::Truth(value), "&" | "|", other) | (other, "&" | "|", Self::Truth(value)) => {
                if value == (operator == "&") { other } else { Self::Truth(value) }
            }
            (Self::Truth(value), "->", right) => Self::Truth(!value).binary("|", "", right),
            (Self::Truth(false), "R", right) => right.unary("G", interval),
            (Self::Truth(true), "U", right) => right.unary("F", interval),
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
            "!=" => Ok(self.binary("<->", "", right).unary("!", "")),
            _ => Err("it orders truth values".into()),
        }
    }
}
