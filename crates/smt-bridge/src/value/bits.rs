use std::fmt;

use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::{BigInt, BitOp, Sort, SortError, Value};

/// A bit-vector of a fixed width.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BitVector {
    width: u32,
    unsigned: BigInt,
}

impl BitVector {
    /// The value, wrapped to the width.
    pub fn new(width: u32, value: impl Into<BigInt>) -> Result<Self, SortError> {
        Sort::bit_vec(width).map(|_| Self::wrap(width, value.into()))
    }

    pub(crate) fn wrap(width: u32, value: BigInt) -> Self {
        Self { width, unsigned: value & ((BigInt::one() << width) - 1) }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The bits as a natural number.
    pub fn unsigned(&self) -> &BigInt {
        &self.unsigned
    }

    /// The bits in two's complement.
    pub fn signed(&self) -> BigInt {
        let negative = self.unsigned.bit(u64::from(self.width) - 1);
        &self.unsigned - (BigInt::from(negative) << self.width)
    }
}

impl fmt::Display for BitVector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(_ bv{} {})", self.unsigned, self.width)
    }
}

impl BitOp {
    pub(super) fn operate(self, operands: &[&Value]) -> Option<Value> {
        let (width, bits) = match (self, operands) {
            (Self::FromInt(width), [Value::Int(value)]) => (width, value.clone()),
            (Self::ToNat, [Value::BitVec(a)]) => return Some(Value::Int(a.unsigned.clone())),
            (Self::Not, [Value::BitVec(a)]) => (a.width, !&a.unsigned),
            (Self::Neg, [Value::BitVec(a)]) => (a.width, -&a.unsigned),
            (Self::Extract(high, low), [Value::BitVec(a)]) => (high - low + 1, &a.unsigned >> low),
            (Self::ZeroExtend(n), [Value::BitVec(a)]) => (a.width + n, a.unsigned.clone()),
            (Self::SignExtend(n), [Value::BitVec(a)]) => (a.width + n, a.signed()),
            (_, [Value::BitVec(a), Value::BitVec(b)]) => match self {
                Self::ULt => return Some(Value::Bool(a.unsigned < b.unsigned)),
                Self::ULe => return Some(Value::Bool(a.unsigned <= b.unsigned)),
                Self::SLt => return Some(Value::Bool(a.signed() < b.signed())),
                Self::SLe => return Some(Value::Bool(a.signed() <= b.signed())),
                Self::Concat => (a.width + b.width, (&a.unsigned << b.width) | &b.unsigned),
                _ => (a.width, self.arithmetic(a, b)?),
            },
            _ => return None,
        };
        Some(Value::BitVec(BitVector::wrap(width, bits)))
    }

    fn arithmetic(self, left: &BitVector, right: &BitVector) -> Option<BigInt> {
        let (a, b) = (&left.unsigned, &right.unsigned);
        let shift = b.to_u32().map_or(left.width, |shift| shift.min(left.width));
        Some(match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::SDiv if b.is_zero() && left.signed().is_negative() => BigInt::one(),
            Self::UDiv | Self::SDiv if b.is_zero() => -BigInt::one(),
            Self::URem | Self::SRem | Self::SMod if b.is_zero() => a.clone(),
            Self::UDiv => a / b,
            Self::URem => a % b,
            Self::SDiv => left.signed() / right.signed(),
            Self::SRem => left.signed() % right.signed(),
            Self::SMod => left.signed().mod_floor(&right.signed()),
            Self::Shl => a << shift,
            Self::LShr => a >> shift,
            Self::AShr => left.signed() >> shift,
            _ => return None,
        })
    }
}
