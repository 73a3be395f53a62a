//! IEEE 754 arithmetic in any format: compute exactly over the rationals, then round once.

use std::cmp::Ordering;
use std::fmt;

use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::{BigInt, BigRational, BitVector, FloatFormat, FloatOp, Value};

/// An IEEE 754 rounding direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, ties to an even significand, as hardware does by default.
    #[default]
    NearestEven,
    /// To the nearest, ties away from zero.
    NearestAway,
    /// Towards positive infinity.
    Up,
    /// Towards negative infinity.
    Down,
    /// Towards zero.
    TowardZero,
}

impl Rounding {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::NearestEven => "RNE",
            Self::NearestAway => "RNA",
            Self::Up => "RTP",
            Self::Down => "RTN",
            Self::TowardZero => "RTZ",
        }
    }

    fn to_integer(self, value: &BigRational) -> BigInt {
        match self {
            Self::NearestEven if *value.denom() == BigInt::from(2) => {
                let below = value.floor().to_integer();
                BigInt::from(below.is_odd()) + below
            }
            Self::NearestEven | Self::NearestAway => value.round().to_integer(),
            Self::Up => value.ceil().to_integer(),
            Self::Down => value.floor().to_integer(),
            Self::TowardZero => value.to_integer(),
        }
    }
}

/// A floating-point number of any format. There is one NaN, as in SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Float {
    format: FloatFormat,
    negative: bool,
    /// The biased exponent and the stored significand, as in the interchange format.
    magnitude: BigInt,
}

fn power_of_two(exponent: i64) -> BigRational {
    let power = BigRational::from(BigInt::one() << exponent.unsigned_abs());
    if exponent < 0 { power.recip() } else { power }
}

impl FloatFormat {
    fn stored(self) -> u32 {
        self.significand() - 1
    }

    fn infinity(self) -> BigInt {
        ((BigInt::one() << self.exponent()) - 1) << self.stored()
    }

    /// The exponent of the last place of subnormal numbers.
    fn least_place(self) -> i64 {
        2 - (1 << (self.exponent() - 1)) - i64::from(self.stored())
    }
}

impl Float {
    /// The number with these bits in the interchange format: sign, exponent, significand.
    pub fn from_bits(format: FloatFormat, bits: impl Into<BigInt>) -> Self {
        let (bits, sign) = (bits.into(), format.exponent() + format.stored());
        let magnitude = &bits & ((BigInt::one() << sign) - 1);
        if magnitude > format.infinity() {
            return Self::nan(format);
        }
        Self { format, negative: bits.bit(sign.into()), magnitude }
    }

    /// A rational number, rounded. Zero gives the positive zero.
    pub fn round(format: FloatFormat, value: &BigRational, mode: Rounding) -> Self {
        let negative = value.is_negative();
        if value.is_zero() {
            return Self::zero(format, false);
        }
        let estimate = value.numer().bits() as i64 - value.denom().bits() as i64;
        let leading = estimate - i64::from(value.abs() < power_of_two(estimate));
        let place = (leading - i64::from(format.stored())).max(format.least_place());
        let significand = mode.to_integer(&(value * power_of_two(-place))).abs();
        // The hidden bit, and a carry out of the significand, both add to the exponent field.
        let magnitude = (BigInt::from(place - format.least_place()) << format.stored()) + significand;
        let stays_finite = matches!(
            (mode, negative),
            (Rounding::TowardZero, _) | (Rounding::Up, true) | (Rounding::Down, false)
        );
        Self { format, negative, magnitude: magnitude.min(format.infinity() - u8::from(stays_finite)) }
    }

    pub(crate) fn nan(format: FloatFormat) -> Self {
        Self {
            format,
            negative: false,
            magnitude: format.infinity() + (BigInt::one() << (format.stored() - 1)),
        }
    }

    pub(crate) fn infinite(format: FloatFormat, negative: bool) -> Self {
        Self { format, negative, magnitude: format.infinity() }
    }

    pub(crate) fn zero(format: FloatFormat, negative: bool) -> Self {
        Self { format, negative, magnitude: BigInt::zero() }
    }

    /// Its format.
    pub fn format(&self) -> FloatFormat {
        self.format
    }

    /// Its bits in the interchange format.
    pub fn to_bits(&self) -> BigInt {
        (BigInt::from(self.negative) << (self.format.exponent() + self.format.stored())) + &self.magnitude
    }

    /// The exact value, unless it is NaN or infinite.
    pub fn to_rational(&self) -> Option<BigRational> {
        if self.magnitude >= self.format.infinity() {
            return None;
        }
        let steps = ((&self.magnitude >> self.format.stored()).to_i64()? - 1).max(0);
        let significand = &self.magnitude - (BigInt::from(steps) << self.format.stored());
        let value = power_of_two(steps + self.format.least_place()) * significand;
        Some(if self.negative { -value } else { value })
    }

    /// Whether it is NaN.
    pub fn is_nan(&self) -> bool {
        self.magnitude > self.format.infinity()
    }

    fn is_infinite(&self) -> bool {
        self.magnitude == self.format.infinity()
    }

    fn is_zero(&self) -> bool {
        self.magnitude.is_zero()
    }

    fn with_sign(&self, negative: bool) -> Self {
        Self { negative: negative && !self.is_nan(), ..self.clone() }
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        let key =
            |x: &Self| (!x.is_nan()).then(|| if x.negative { -&x.magnitude } else { x.magnitude.clone() });
        Some(key(self)?.cmp(&key(other)?))
    }

    fn sum(&self, other: &Self, mode: Rounding) -> Self {
        let alike = self.negative == other.negative;
        match (self.to_rational(), other.to_rational()) {
            (Some(a), Some(b)) if a == -&b => {
                Self::zero(self.format, if alike { self.negative } else { mode == Rounding::Down })
            }
            (Some(a), Some(b)) => Self::round(self.format, &(a + b), mode),
            (Some(_), None) => other.clone(),
            (None, None) if !alike || other.is_nan() => Self::nan(self.format),
            (None, _) => self.clone(),
        }
    }

    fn product(&self, other: &Self, divide: bool, mode: Rounding) -> Self {
        let negative = self.negative != other.negative;
        let huge = self.is_infinite() || if divide { other.is_zero() } else { other.is_infinite() };
        let tiny = self.is_zero() || if divide { other.is_infinite() } else { other.is_zero() };
        match (self.to_rational(), other.to_rational()) {
            _ if self.is_nan() || other.is_nan() || (huge && tiny) => Self::nan(self.format),
            _ if huge => Self::infinite(self.format, negative),
            (Some(a), Some(b)) if !tiny => {
                Self::round(self.format, &if divide { a / b } else { a * b }, mode)
            }
            _ => Self::zero(self.format, negative),
        }
    }

    fn square_root(&self, mode: Rounding) -> Self {
        match self.to_rational() {
            _ if self.is_zero() => self.clone(),
            _ if self.negative => Self::nan(self.format),
            None => self.clone(),
            Some(value) => {
                // The root on a grid finer than any last place, moved off the grid if it is inexact.
                let scale = 2 - self.format.least_place();
                let square = (value * power_of_two(2 * scale)).to_integer();
                let root = square.sqrt();
                let inexact = &root * &root != square;
                Self::round(self.format, &(power_of_two(-scale - 1) * (root * 2 + u8::from(inexact))), mode)
            }
        }
    }

    /// Maps a finite value and rounds it, keeping the sign even of a zero.
    fn map(&self, format: FloatFormat, mode: Rounding, map: impl FnOnce(BigRational) -> BigRational) -> Self {
        match self.to_rational() {
            Some(value) => Self::round(format, &map(value), mode).with_sign(self.negative),
            None if self.is_nan() => Self::nan(format),
            None => Self::infinite(format, self.negative),
        }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self::from_bits(FloatFormat::SINGLE, value.to_bits())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self::from_bits(FloatFormat::DOUBLE, value.to_bits())
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (exponent, stored) = (self.format.exponent() as usize, self.format.stored() as usize);
        let bits = format!("{:0width$b}", self.magnitude, width = exponent + stored);
        write!(f, "(fp #b{} #b{} #b{})", u8::from(self.negative), &bits[..exponent], &bits[exponent..])
    }
}

impl FloatOp {
    /// `None` where SMT-LIB leaves the result open.
    pub(super) fn operate(self, operands: &[&Value]) -> Option<Value> {
        use Value::{Bool, Float as Number};
        Some(match (self, operands) {
            (Self::Abs, [Number(a)]) => Number(a.with_sign(false)),
            (Self::Neg, [Number(a)]) => Number(a.with_sign(!a.negative)),
            (Self::Add(mode), [Number(a), Number(b)]) => Number(a.sum(b, mode)),
            (Self::Sub(mode), [Number(a), Number(b)]) => Number(a.sum(&b.with_sign(!b.negative), mode)),
            (Self::Mul(mode), [Number(a), Number(b)]) => Number(a.product(b, false, mode)),
            (Self::Div(mode), [Number(a), Number(b)]) => Number(a.product(b, true, mode)),
            (Self::Sqrt(mode), [Number(a)]) => Number(a.square_root(mode)),
            (Self::Round(mode), [Number(a)]) => Number(a.map(a.format, mode, |x| mode.to_integer(&x).into())),
            (Self::Eq, [Number(a), Number(b)]) => Bool(a.compare(b).is_some_and(Ordering::is_eq)),
            (Self::Lt, [Number(a), Number(b)]) => Bool(a.compare(b).is_some_and(Ordering::is_lt)),
            (Self::Le, [Number(a), Number(b)]) => Bool(a.compare(b).is_some_and(Ordering::is_le)),
            (Self::IsNan, [Number(a)]) => Bool(a.is_nan()),
            (Self::IsInfinite, [Number(a)]) => Bool(a.is_infinite()),
            (Self::IsZero, [Number(a)]) => Bool(a.is_zero()),
            (Self::IsNegative, [Number(a)]) => Bool(a.negative),
            (Self::ToReal, [Number(a)]) => Value::Real(a.to_rational()?),
            (Self::Convert(format, mode), [Number(a)]) => Number(a.map(format, mode, |x| x)),
            (Self::Convert(format, mode), [Value::Real(a)]) => Number(Float::round(format, a, mode)),
            (Self::Convert(format, mode), [Value::BitVec(a)]) => {
                Number(Float::round(format, &a.signed().into(), mode))
            }
            (Self::ToSigned(width, mode), [Number(a)]) => {
                let whole = mode.to_integer(&a.to_rational()?);
                Value::BitVec(
                    Some(BitVector::wrap(width, whole.clone())).filter(|bits| bits.signed() == whole)?,
                )
            }
            _ => return None,
        })
    }
}
