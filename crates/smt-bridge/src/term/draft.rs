//! Rust's operators and literals, for writing terms.

use std::ops;

use crate::{BigInt, BigRational, BitOp, Op, Sort, SortError, Term, Value};

/// A term that is being written with operators. An ill-sorted one carries its error out to [`build`](Self::build).
///
/// An integer literal takes the sort of the real or the bit-vector beside it. Arithmetic on bit-vectors wraps, and
/// their division and comparisons, which depend on a sign, are left to [`BitOp`].
///
/// ```
/// use certes_smt_bridge::{Sort, Term};
///
/// let [x, y] = ["x", "y"].map(|name| Term::var(name, Sort::Int));
/// let claim = ((&x * 3 + 1).equals(&y) & x.draft().gt(0)).build()?;
/// assert_eq!(claim.to_string(), "(and (= (+ (* x!i 3) 1) y!i) (< 0 x!i))");
/// assert!((&x + true).build().is_err());
/// # Ok::<(), certes_smt_bridge::SortError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Draft(Result<Term, SortError>);

impl Term {
    /// This term, for the methods of [`Draft`], which take literals and need no `?`.
    pub fn draft(&self) -> Draft {
        self.into()
    }

    /// An integer literal as a term of another numeric sort that has its value. Anything else stays as it is.
    fn adapted(self, sort: &Sort) -> Term {
        let Some(Value::Int(value)) = self.as_literal() else { return self };
        let fits = |width: u32| value.bits() <= width.into() && *value >= -(BigInt::from(1) << (width - 1));
        match *sort {
            Sort::Real => Term::real(value.clone()),
            Sort::BitVec { width } if fits(width) => Term::bits(width, value.clone()).unwrap_or(self),
            _ => self,
        }
    }
}

impl Draft {
    /// The term, or the first error in it.
    pub fn build(self) -> Result<Term, SortError> {
        self.0
    }

    fn with(
        self,
        other: impl Into<Self>,
        join: impl FnOnce(&Term, &Term) -> Result<Term, SortError>,
    ) -> Self {
        Self(self.0.and_then(|left| {
            let right = other.into().0?.adapted(left.sort());
            join(&left.adapted(right.sort()), &right)
        }))
    }

    fn binary(self, other: impl Into<Self>, op: fn(&Sort) -> Op) -> Self {
        self.with(other, |left, right| Term::apply(op(left.sort()), [left.clone(), right.clone()]))
    }

    fn unary(self, op: fn(&Sort) -> Op) -> Self {
        Self(self.0.and_then(|operand| Term::apply(op(operand.sort()), [operand])))
    }

    /// `then` if `self` holds, else `otherwise`.
    pub fn ite(self, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        then.into().with(otherwise, |then, otherwise| self.0?.ite(then, otherwise))
    }

    /// `self != other`.
    pub fn differs(self, other: impl Into<Self>) -> Self {
        !self.equals(other)
    }

    /// This array's element at an index.
    pub fn select(self, index: impl Into<Self>) -> Self {
        Self(self.0.and_then(|array| {
            let (index_sort, _) = index_and_element(&array);
            array.select(&index.into().0?.adapted(index_sort))
        }))
    }

    /// This array with one element replaced.
    pub fn store(self, index: impl Into<Self>, element: impl Into<Self>) -> Self {
        Self(self.0.and_then(|array| {
            let (index_sort, element_sort) = index_and_element(&array);
            array.store(&index.into().0?.adapted(index_sort), &element.into().0?.adapted(element_sort))
        }))
    }
}

/// For what is no array any sorts will do, since the operation will fail.
fn index_and_element(array: &Term) -> (&Sort, &Sort) {
    match array.sort() {
        Sort::Array { index, element } => (index, element),
        other => (other, other),
    }
}

macro_rules! relations {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        impl Draft {$(
            $(#[$doc])*
            pub fn $name(self, other: impl Into<Self>) -> Self {
                self.with(other, Term::$name)
            }
        )*}
    };
}

relations! {
    /// `self == other`.
    equals,
    /// `other` holds if `self` does.
    implies,
    /// `self < other`.
    lt,
    /// `self <= other`.
    le,
    /// `self > other`.
    gt,
    /// `self >= other`.
    ge,
}

fn or_on_bits(sort: &Sort, op: Op, on_bits: BitOp) -> Op {
    if matches!(sort, Sort::BitVec { .. }) { Op::Bits(on_bits) } else { op }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:expr,)*) => {$(
        operators!(@for $trait $method $op, Draft, Term, &Term);
    )*};
    (@for $trait:ident $method:ident $op:expr, $($receiver:ty),*) => {$(
        impl<Right: Into<Draft>> ops::$trait<Right> for $receiver {
            type Output = Draft;
            fn $method(self, right: Right) -> Draft {
                Draft::from(self).binary(right, $op)
            }
        }
    )*};
}

operators! {
    Add add |sort| or_on_bits(sort, Op::Add, BitOp::Add),
    Sub sub |sort| or_on_bits(sort, Op::Sub, BitOp::Sub),
    Mul mul |sort| or_on_bits(sort, Op::Mul, BitOp::Mul),
    Div div |sort| if *sort == Sort::Real { Op::Div } else { Op::IntDiv },
    Rem rem |_| Op::Mod,
    BitAnd bitand |sort| or_on_bits(sort, Op::And, BitOp::And),
    BitOr bitor |sort| or_on_bits(sort, Op::Or, BitOp::Or),
    BitXor bitxor |sort| or_on_bits(sort, Op::Xor, BitOp::Xor),
    Shl shl |_| Op::Bits(BitOp::Shl),
}

macro_rules! prefixes {
    ($($trait:ident for $receiver:ty: $method:ident,)*) => {$(
        impl ops::$trait for $receiver {
            type Output = Draft;
            fn $method(self) -> Draft {
                Draft::from(self).unary(|sort| or_on_bits(sort, Op::$trait, BitOp::$trait))
            }
        }
    )*};
}

// `!` on an owned term would hide the method `Term::not` wherever the trait is imported.
prefixes! {
    Not for Draft: not,
    Not for &Term: not,
    Neg for Draft: neg,
    Neg for &Term: neg,
    Neg for Term: neg,
}

macro_rules! conversions {
    ($($source:ty => $build:expr,)*) => {$(
        impl From<$source> for Draft {
            fn from(value: $source) -> Self {
                Self(Ok($build(value)))
            }
        }
    )*};
}

conversions! {
    Term => std::convert::identity,
    &Term => Term::clone,
    bool => Term::bool,
    i64 => Term::int,
    BigInt => Term::int,
    BigRational => Term::real,
}

impl From<&str> for Draft {
    fn from(text: &str) -> Self {
        Self(Term::string(text))
    }
}

impl From<Result<Term, SortError>> for Draft {
    fn from(result: Result<Term, SortError>) -> Self {
        Self(result)
    }
}
