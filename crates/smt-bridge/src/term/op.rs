//! The theory operators: their sorts and their SMT-LIB names.

use std::borrow::Cow;

use super::symbol;
use crate::{Constructor, FloatFormat, Rounding, SeqOp, Sort, SortError, Term};

/// A theory operator, with the meaning that SMT-LIB gives it. Int and Real never mix implicitly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Negation.
    Not,
    /// Conjunction of any number of operands.
    And,
    /// Disjunction of any number of operands.
    Or,
    /// Exclusive or of two operands.
    Xor,
    /// Implication.
    Implies,
    /// If, then, else.
    Ite,
    /// Equality of two operands. For floats it is identity: see [`FloatOp::Eq`].
    Eq,
    /// Two or more operands differ pairwise.
    Distinct,
    /// The sum of one or more numbers.
    Add,
    /// The difference of two numbers.
    Sub,
    /// The product of one or more numbers.
    Mul,
    /// The opposite of a number.
    Neg,
    /// Division of reals. By zero it gives an arbitrary value.
    Div,
    /// Euclidean division of integers: -7 by 2 is -4. By zero it gives an arbitrary value.
    IntDiv,
    /// The Euclidean remainder, never negative. By zero it gives an arbitrary value.
    Mod,
    /// Less than.
    Lt,
    /// At most.
    Le,
    /// An integer as a real.
    ToReal,
    /// The floor of a real.
    ToInt,
    /// An array's element at an index.
    Select,
    /// An array with the element at an index replaced.
    Store,
    /// The array with this index sort and one element everywhere. cvc5 needs a literal element.
    ConstArray(Sort),
    /// A datatype value from its fields.
    Construct(Constructor),
    /// Whether a value was built by this constructor.
    Is(Constructor),
    /// A field by position. On another constructor's value it is arbitrary.
    Field(Constructor, usize),
    /// An operator on bit-vectors.
    Bits(BitOp),
    /// An operator on floats.
    Float(FloatOp),
    /// An operator on strings or sequences.
    Seq(SeqOp),
}

/// An operator on bit-vectors. Those without a note take two operands of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BitOp {
    /// The complement of one operand.
    Not,
    /// The two's complement of one operand.
    Neg,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Wrapping addition.
    Add,
    /// Wrapping subtraction.
    Sub,
    /// Wrapping multiplication.
    Mul,
    /// Unsigned division. By zero it gives all ones.
    UDiv,
    /// Unsigned remainder. By zero it gives the dividend.
    URem,
    /// Signed division towards zero.
    SDiv,
    /// Signed remainder with the sign of the dividend.
    SRem,
    /// Signed remainder with the sign of the divisor.
    SMod,
    /// Shift left.
    Shl,
    /// Shift right, filling with zeros.
    LShr,
    /// Shift right, filling with the sign.
    AShr,
    /// Unsigned less than.
    ULt,
    /// Unsigned at most.
    ULe,
    /// Signed less than.
    SLt,
    /// Signed at most.
    SLe,
    /// Two operands of any widths joined, the first on top.
    Concat,
    /// The bits of one operand from the first position down to the second, inclusive.
    Extract(u32, u32),
    /// One operand with this many zeros on top.
    ZeroExtend(u32),
    /// One operand with this many copies of its sign on top.
    SignExtend(u32),
    /// One operand as an unsigned integer.
    ToNat,
    /// An integer wrapped to this width.
    FromInt(u32),
}

/// An operator on floats of one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatOp {
    /// The magnitude.
    Abs,
    /// The opposite.
    Neg,
    /// The sum.
    Add(Rounding),
    /// The difference.
    Sub(Rounding),
    /// The product.
    Mul(Rounding),
    /// The quotient.
    Div(Rounding),
    /// The square root.
    Sqrt(Rounding),
    /// The nearest whole number, as a float.
    Round(Rounding),
    /// IEEE equality: the zeros are equal, and NaN equals nothing.
    Eq,
    /// Less than.
    Lt,
    /// At most.
    Le,
    /// Whether it is NaN.
    IsNan,
    /// Whether it is infinite.
    IsInfinite,
    /// Whether it is a zero.
    IsZero,
    /// Whether its sign is negative and it is not NaN.
    IsNegative,
    /// The exact value. It is arbitrary for NaN and the infinities.
    ToReal,
    /// A real, a float of any format or a signed bit-vector, rounded to this format.
    Convert(FloatFormat, Rounding),
    /// A signed bit-vector of this width. It is arbitrary out of range.
    ToSigned(u32, Rounding),
}

pub(super) fn mismatch(name: &str, operands: &[Term]) -> SortError {
    let sorts: Vec<_> = operands.iter().map(|operand| operand.sort().to_string()).collect();
    SortError(format!("`{name}` does not apply to ({})", sorts.join(", ")))
}

impl Op {
    pub(super) fn result_sort(&self, operands: &[Term]) -> Option<Sort> {
        use Sort::{Array, Bool, Int, Real};
        let sorts: Vec<&Sort> = operands.iter().map(Term::sort).collect();
        let alike = sorts.windows(2).all(|pair| pair[0] == pair[1]);
        Some(match (self, &sorts[..]) {
            (Self::Not, [Bool]) | (Self::Xor | Self::Implies, [Bool, Bool]) => Bool,
            (Self::And | Self::Or, [] | [Bool, ..]) if alike => Bool,
            (Self::Ite, [Bool, then, otherwise]) if then == otherwise => (*then).clone(),
            (Self::Eq, [_, _]) | (Self::Distinct, [_, _, ..]) if alike => Bool,
            (Self::Lt | Self::Le, [Int | Real, _]) if alike => Bool,
            (Self::Add | Self::Mul, [sort @ (Int | Real), ..])
            | (Self::Sub, [sort @ (Int | Real), _])
            | (Self::Neg, [sort @ (Int | Real)])
                if alike =>
            {
                (*sort).clone()
            }
            (Self::Div, [Real, Real]) | (Self::ToReal, [Int]) => Real,
            (Self::IntDiv | Self::Mod, [Int, Int]) | (Self::ToInt, [Real]) => Int,
            (Self::Select, [Array { index, element }, at]) if **index == **at => (**element).clone(),
            (Self::Store, [array @ Array { index, element }, at, new])
                if **index == **at && **element == **new =>
            {
                (*array).clone()
            }
            (Self::ConstArray(index), [element]) => Sort::array(index.clone(), (*element).clone()).ok()?,
            (Self::Construct(c), _) if c.fields().map(|field| field.1).eq(sorts.iter().copied().cloned()) => {
                c.datatype().sort()
            }
            (Self::Is(c), [Sort::Datatype(of)]) if of == c.datatype() => Bool,
            (Self::Field(c, index), [Sort::Datatype(of)]) if of == c.datatype() => c.field(*index)?.1,
            (Self::Bits(op), _) => op.result_sort(&sorts)?,
            (Self::Seq(op), _) => op.result_sort(&sorts)?,
            (Self::Float(op), _) if alike => op.result_sort(&sorts)?,
            _ => return None,
        })
    }

    /// What follows the opening parenthesis, up to the operands.
    pub(super) fn head(&self, operands: &[Term], result: &Sort) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Not => "not",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::Implies => "=>",
            Self::Ite => "ite",
            Self::Eq => "=",
            Self::Distinct => "distinct",
            Self::Add => "+",
            Self::Sub | Self::Neg => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::IntDiv => "div",
            Self::Mod => "mod",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::ToReal => "to_real",
            Self::ToInt => "to_int",
            Self::Select => "select",
            Self::Store => "store",
            Self::ConstArray(_) => return format!("(as const {result})").into(),
            Self::Construct(constructor) => return symbol::constructor(constructor).into(),
            Self::Is(constructor) => return format!("(_ is {})", symbol::constructor(constructor)).into(),
            Self::Field(constructor, index) => return symbol::field(constructor, *index).into(),
            Self::Bits(op) => return op.head().into(),
            Self::Float(op) => return op.head().into(),
            Self::Seq(op) => return op.head(operands.first().map(Term::sort), result).into(),
        })
    }
}

impl BitOp {
    fn result_sort(self, sorts: &[&Sort]) -> Option<Sort> {
        use Sort::BitVec;
        let width = match (self, sorts) {
            (Self::FromInt(width), [Sort::Int]) => width,
            (Self::ToNat, [BitVec { .. }]) => return Some(Sort::Int),
            (Self::Not | Self::Neg, [BitVec { width }]) => *width,
            (Self::Extract(high, low), [BitVec { width }]) if high < *width => high.checked_sub(low)? + 1,
            (Self::ZeroExtend(n) | Self::SignExtend(n), [BitVec { width }]) => width.checked_add(n)?,
            (Self::Concat, [BitVec { width: high }, BitVec { width: low }]) => high + low,
            (Self::FromInt(_) | Self::ToNat | Self::Not | Self::Neg | Self::Extract(..), _) => return None,
            (Self::ZeroExtend(_) | Self::SignExtend(_), _) => return None,
            (_, [left @ BitVec { width }, right]) if left == right => match self {
                Self::ULt | Self::ULe | Self::SLt | Self::SLe => return Some(Sort::Bool),
                _ => *width,
            },
            _ => return None,
        };
        Sort::bit_vec(width).ok()
    }

    pub(crate) fn head(self) -> String {
        match self {
            Self::Concat => "concat".to_owned(),
            Self::Extract(high, low) => format!("(_ extract {high} {low})"),
            Self::ZeroExtend(n) => format!("(_ zero_extend {n})"),
            Self::SignExtend(n) => format!("(_ sign_extend {n})"),
            Self::ToNat => "bv2nat".to_owned(),
            Self::FromInt(width) => format!("(_ int2bv {width})"),
            // The other variants are named as in SMT-LIB.
            _ => format!("bv{self:?}").to_lowercase(),
        }
    }
}

impl FloatOp {
    fn result_sort(self, sorts: &[&Sort]) -> Option<Sort> {
        use Sort::Float;
        Some(match (self, sorts) {
            (Self::Abs | Self::Neg | Self::Sqrt(_) | Self::Round(_), [Float(format)])
            | (Self::Add(_) | Self::Sub(_) | Self::Mul(_) | Self::Div(_), [Float(format), _]) => {
                Float(*format)
            }
            (Self::Eq | Self::Lt | Self::Le, [Float(_), _])
            | (Self::IsNan | Self::IsInfinite | Self::IsZero | Self::IsNegative, [Float(_)]) => Sort::Bool,
            (Self::ToReal, [Float(_)]) => Sort::Real,
            (Self::Convert(format, _), [Float(_) | Sort::Real | Sort::BitVec { .. }]) => Float(format),
            (Self::ToSigned(width, _), [Float(_)]) => Sort::bit_vec(width).ok()?,
            _ => return None,
        })
    }

    pub(crate) fn head(self) -> String {
        let rounded = |name: &str, mode: Rounding| format!("{name} {}", mode.symbol());
        match self {
            Self::Abs => "fp.abs".to_owned(),
            Self::Neg => "fp.neg".to_owned(),
            Self::Add(mode) => rounded("fp.add", mode),
            Self::Sub(mode) => rounded("fp.sub", mode),
            Self::Mul(mode) => rounded("fp.mul", mode),
            Self::Div(mode) => rounded("fp.div", mode),
            Self::Sqrt(mode) => rounded("fp.sqrt", mode),
            Self::Round(mode) => rounded("fp.roundToIntegral", mode),
            Self::Eq => "fp.eq".to_owned(),
            Self::Lt => "fp.lt".to_owned(),
            Self::Le => "fp.leq".to_owned(),
            Self::IsNan => "fp.isNaN".to_owned(),
            Self::IsInfinite => "fp.isInfinite".to_owned(),
            Self::IsZero => "fp.isZero".to_owned(),
            Self::IsNegative => "fp.isNegative".to_owned(),
            Self::ToReal => "fp.to_real".to_owned(),
            Self::Convert(to, mode) => {
                rounded(&format!("(_ to_fp {} {})", to.exponent(), to.significand()), mode)
            }
            Self::ToSigned(width, mode) => rounded(&format!("(_ fp.to_sbv {width})"), mode),
        }
    }
}
