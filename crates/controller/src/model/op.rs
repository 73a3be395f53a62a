use super::Type;

/// An operation. Operands have one type, unless it says otherwise.
///
/// Every operation has a value, so that generated code never traps: dividing by zero gives zero, and an
/// index outside its array is moved to the nearer end. The obligations show that neither happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// On a `BOOL`, or on each bit of an unsigned integer.
    Not,
    /// As [`Not`](Self::Not). Both operands are evaluated.
    And,
    /// As [`Not`](Self::Not). Both operands are evaluated.
    Or,
    /// As [`Not`](Self::Not).
    Xor,
    /// The second operand is evaluated only if the first is true.
    AndThen,
    /// The second operand is evaluated only if the first is false.
    OrElse,
    /// The second operand is evaluated only if the first is true.
    Implies,
    /// `=`, on anything but arrays.
    Eq,
    /// `<>`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// `-x`.
    Neg,
    /// The absolute value. That of the least integer wraps to itself.
    Abs,
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// Truncates towards zero on integers.
    Div,
    /// Has the sign of the dividend.
    Rem,
    /// The lesser of two.
    Min,
    /// The greater of two.
    Max,
    /// Shifts an unsigned integer by any integer. A negative amount, or its width or more, gives zero.
    Shl,
    /// As [`Shl`](Self::Shl).
    Shr,
    /// Of three operands, the second if the first is true, and else the third. All are evaluated.
    Ite,
}

impl Op {
    pub(super) fn result(self, types: &[&Type]) -> Option<Type> {
        use Type::{Bool, Int, Real};
        let is_bits = |ty: &Type| matches!(ty, Bool) || matches!(ty, Int(int) if !int.signed);
        let ty = match (self, types) {
            (Self::Not, [a]) if is_bits(a) => a,
            (Self::Neg | Self::Abs, [a @ (Int(_) | Real)]) => a,
            (Self::Shl | Self::Shr, [a @ Int(int), Int(_)]) if !int.signed => a,
            (Self::Ite, [Bool, a, b]) if a == b && a.as_array().is_none() => a,
            (_, [a, b]) if a != b => return None,
            (Self::And | Self::Or | Self::Xor, [a, _]) if is_bits(a) => a,
            (Self::AndThen | Self::OrElse | Self::Implies, [Bool, _]) => &Bool,
            (Self::Eq | Self::Ne, [a, _]) if a.as_array().is_none() => &Bool,
            (_, [Int(_) | Real, _]) if self.is_comparison() => &Bool,
            (Self::Rem, [a @ Int(_), _]) => a,
            (
                Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Min | Self::Max,
                [a @ (Int(_) | Real), _],
            ) => a,
            _ => return None,
        };
        Some(Type::clone(ty))
    }

    pub(crate) fn is_comparison(self) -> bool {
        use Op::{Eq, Ge, Gt, Le, Lt, Ne};
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }

    /// The value of the first operand at which the second is evaluated, if it is not always.
    pub(crate) fn goes_on_at(self) -> Option<bool> {
        matches!(self, Self::AndThen | Self::Implies | Self::OrElse).then_some(self != Self::OrElse)
    }

    /// How Structured Text writes it.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Not => "NOT",
            Self::And => "AND",
            Self::Or => "OR",
            Self::Xor => "XOR",
            Self::AndThen => "AND_THEN",
            Self::OrElse => "OR_ELSE",
            Self::Implies => "=>",
            Self::Eq => "=",
            Self::Ne => "<>",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Neg | Self::Sub => "-",
            Self::Abs => "ABS",
            Self::Add => "+",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "MOD",
            Self::Min => "MIN",
            Self::Max => "MAX",
            Self::Shl => "SHL",
            Self::Shr => "SHR",
            Self::Ite => "SEL",
        }
    }
}
