//! Interval arithmetic, for the static range of an expression and for constraint propagation.

use super::Type;
use super::terms::Primitive;

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bounds {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

/// Sums of values this large still fit an `i128`.
const MOST_BITS: u32 = 100;

impl Bounds {
    /// Nothing is known, not even that the value fits.
    pub(crate) const ANY: Self = Self { low: i128::MIN, high: i128::MAX };
    pub(crate) const BOOLEAN: Self = Self { low: 0, high: 1 };

    pub(crate) fn new(low: i128, high: i128) -> Self {
        if low < -(1 << MOST_BITS) || high > 1 << MOST_BITS { Self::ANY } else { Self { low, high } }
    }

    pub(crate) fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub(crate) fn of_type(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::BOOLEAN,
            Type::Word { width: width @ ..=MOST_BITS, signed } => {
                let low = if signed { -(1 << (width - 1)) } else { 0 };
                Self { low, high: low + (1 << width) - 1 }
            }
            _ => Self::ANY,
        }
    }

    pub(crate) fn is_finite(self) -> bool {
        self != Self::ANY
    }

    pub(crate) fn value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub(crate) fn covers(self, inner: Self) -> bool {
        self.low <= inner.low && inner.high <= self.high
    }

    pub(crate) fn meet(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// These values once they are wrapped into `ty`.
    pub(crate) fn wrapped(self, ty: Type) -> Self {
        let all = Self::of_type(ty);
        if all.is_finite() && all.covers(self) || ty == Type::Int { self } else { all }
    }

    /// What `op` can give before it wraps. Dividing by zero gives zero.
    pub(crate) fn of_operation(op: Primitive, ty: Type, a: Self, b: Self) -> Self {
        let truth = |surely: bool, possibly: bool| Self { low: surely.into(), high: possibly.into() };
        let magnitude = |bounds: Self| bounds.low.abs().max(bounds.high.abs());
        match op {
            _ if !a.is_finite() || !b.is_finite() => Self::of_type(ty),
            Primitive::Eq => truth(a.value().is_some() && a == b, a.meet(b).is_some()),
            Primitive::Lt => truth(a.high < b.low, a.low < b.high),
            Primitive::And if ty == Type::Bool => Self { low: a.low & b.low, high: a.high & b.high },
            Primitive::Or if ty == Type::Bool => Self { low: a.low | b.low, high: a.high | b.high },
            Primitive::Add => Self::new(a.low + b.low, a.high + b.high),
            Primitive::Sub => Self::new(a.low - b.high, a.high - b.low),
            Primitive::Mul => Self::corners(a, b, i128::checked_mul),
            Primitive::Div if b.low > 0 || b.high < 0 => Self::corners(a, b, i128::checked_div),
            Primitive::Div if a.low >= 0 && b.low >= 0 => Self::new(0, a.high),
            Primitive::Div => Self::new(-magnitude(a), magnitude(a)),
            Primitive::Rem => {
                let largest = (magnitude(b) - 1).max(0);
                Self::new(a.low.clamp(-largest, 0), a.high.clamp(0, largest))
            }
            Primitive::Shr if b.low >= 0 => Self::corners(a, b, |a, b| Some(a >> b.min(127))),
            Primitive::And if a.low >= 0 && b.low >= 0 => Self::new(0, a.high.min(b.high)),
            Primitive::And | Primitive::Or | Primitive::Xor | Primitive::Shl | Primitive::Shr => {
                Self::of_type(ty)
            }
        }
    }

    /// The range of an operation that is monotone in each operand.
    fn corners(a: Self, b: Self, op: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        let corners = corners.map(|(a, b)| op(a, b).map_or(Self::ANY, |value| Self::new(value, value)));
        corners.into_iter().reduce(Self::hull).unwrap_or(Self::ANY)
    }
}
