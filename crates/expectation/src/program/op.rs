use crate::Type;

/// An operation on values. Of two numbers, the narrower is lifted to the type of the wider.
///
/// The lattice operations also take truth values, with `true` for ∞ and `false` for 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `!a`: ∞ if `a` is 0, else 0.
    Not,
    /// `~a`: 0 if `a` is ∞, else ∞.
    CoNot,
    /// `?b`: ∞ if `b`, else 0.
    Embed,
    /// `[b]`: the expectation 1 if `b`, else 0.
    Iverson,
    /// Conjunction.
    And,
    /// Disjunction.
    Or,
    /// `a → b`: ∞ if `a ≤ b`, else `b`.
    Implies,
    /// `a ← b`: 0 if `a ≥ b`, else `b`.
    CoImplies,
    /// `a ↘ b`: ∞ if `a ≤ b`, else 0.
    Compare,
    /// `a ↖ b`: 0 if `a ≥ b`, else ∞.
    CoCompare,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// If, then, else.
    Ite,
    /// Equality. Lists are compared by their lengths and elements.
    Eq,
    /// Inequality.
    Ne,
    /// Less than.
    Lt,
    /// At most.
    Le,
    /// Greater than.
    Gt,
    /// At least.
    Ge,
    /// The sum.
    Add,
    /// The difference, which stops at 0 on the unsigned types. ∞ − ∞ is 0.
    Sub,
    /// The product. 0 · ∞ is 0.
    Mul,
    /// The real quotient of finite numbers. By zero it is a fixed unknown value.
    Div,
    /// The Euclidean remainder of integers. By zero it is a fixed unknown value.
    Mod,
    /// The length of a list.
    Len,
    /// The element of a list at an index, which is unspecified out of range.
    Select,
    /// A list of the same length, with the element at an index replaced.
    Store,
}

impl Op {
    pub(super) fn result_type(self, operands: &[&Type]) -> Option<Type> {
        use Type::{Bool, EUReal, List, Real, UInt, UReal};
        let lattice = || match operands {
            [Bool] | [Bool, Bool] => Some(Bool),
            _ => operands.iter().all(|ty| ty.is_unsigned()).then_some(EUReal),
        };
        let wider =
            |a: &Type, b: &Type, wanted: fn(&Type) -> bool| a.wider(b).filter(|ty| wanted(ty)).cloned();
        match (self, operands) {
            (Self::Not | Self::CoNot, [_]) => lattice(),
            (Self::Implies | Self::CoImplies | Self::Compare | Self::CoCompare, [_, _]) => lattice(),
            (Self::Embed | Self::Iverson, [Bool]) => Some(EUReal),
            (Self::And | Self::Or | Self::Min | Self::Max, [Bool, Bool]) => Some(Bool),
            (Self::Ite, [Bool, a, b]) => a.wider(b).cloned(),
            (Self::Eq | Self::Ne, [a, b]) => a.wider(b).and(Some(Bool)),
            (Self::Lt | Self::Le | Self::Gt | Self::Ge, [a, b]) => {
                wider(a, b, Type::is_number).and(Some(Bool))
            }
            (Self::Add | Self::Sub | Self::Mul | Self::Min | Self::Max, [a, b]) => {
                wider(a, b, Type::is_number)
            }
            (Self::Div, [a, b]) => [UReal, Real].into_iter().find(|ty| a.fits(ty) && b.fits(ty)),
            (Self::Mod, [a, b]) => wider(a, b, Type::is_integer),
            (Self::Len, [List(_)]) => Some(UInt),
            (Self::Select, [List(element), UInt]) => Some(Type::clone(element)),
            (Self::Store, [list @ List(element), UInt, value]) if value.fits(element) => {
                Some(Type::clone(list))
            }
            _ => None,
        }
    }

    /// How HeyVL spells it, and for an infix operator its level, where 1 binds tightest.
    pub(super) fn notation(self) -> (&'static str, Option<u8>) {
        match self {
            Self::Not => ("!", None),
            Self::CoNot => ("~", None),
            Self::Embed => ("?", None),
            Self::Iverson => ("[…]", None),
            Self::Ite => ("ite", None),
            Self::Len => ("len", None),
            Self::Select => ("select", None),
            Self::Store => ("store", None),
            Self::Mul => ("*", Some(1)),
            Self::Div => ("/", Some(1)),
            Self::Mod => ("%", Some(1)),
            Self::Add => ("+", Some(2)),
            Self::Sub => ("-", Some(2)),
            Self::Min => ("⊓", Some(3)),
            Self::Max => ("⊔", Some(3)),
            Self::Lt => ("<", Some(4)),
            Self::Le => ("<=", Some(4)),
            Self::Gt => (">", Some(4)),
            Self::Ge => (">=", Some(4)),
            Self::Eq => ("==", Some(5)),
            Self::Ne => ("!=", Some(5)),
            Self::And => ("&&", Some(6)),
            Self::Or => ("||", Some(7)),
            Self::Implies => ("==>", Some(8)),
            Self::CoImplies => ("<==", Some(8)),
            Self::Compare => ("↘", Some(8)),
            Self::CoCompare => ("↖", Some(8)),
        }
    }
}

/// A way to bind variables over all values of their types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// The body is true for all values.
    Forall,
    /// The body is true for some values.
    Exists,
    /// The greatest lower bound of an expectation.
    Inf,
    /// The least upper bound of an expectation.
    Sup,
}

impl Quantifier {
    pub(crate) fn ty(self) -> Type {
        if matches!(self, Self::Forall | Self::Exists) { Type::Bool } else { Type::EUReal }
    }

    /// Whether it gives the least of the body's values.
    pub(crate) fn is_least(self) -> bool {
        matches!(self, Self::Forall | Self::Inf)
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Forall => "forall",
            Self::Exists => "exists",
            Self::Inf => "inf",
            Self::Sup => "sup",
        }
    }
}
