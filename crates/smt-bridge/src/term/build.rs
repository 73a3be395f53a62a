//! The constructors of terms.

use super::{Kind, fold, op};
use crate::{BigInt, BigRational, BitVector, Float, Function, Op, SeqOp, Sort, SortError, Term, Value};

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident => $op:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, other: &Term) -> Result<Term, SortError> {
            Term::apply(Op::$op, [self.clone(), other.clone()])
        }
    )*};
}

impl Term {
    /// An uninterpreted constant. Any name is safe, and the same name and sort give the same term.
    pub fn var(name: &str, sort: Sort) -> Term {
        Term::intern(Kind::Call(Function::new(name, [], sort.clone())), Vec::new(), sort)
    }

    /// A variable of our own, with a symbol that no user's name maps to.
    pub(crate) fn internal(symbol: String, sort: Sort) -> Term {
        Term::intern(Kind::Call(Function::internal(symbol, Vec::new(), sort.clone())), Vec::new(), sort)
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Term {
        Term::scalar(Value::Bool(value), Sort::Bool)
    }

    /// An integer.
    pub fn int(value: impl Into<BigInt>) -> Term {
        Term::scalar(Value::Int(value.into()), Sort::Int)
    }

    /// A rational number, of sort Real.
    pub fn real(value: impl Into<BigRational>) -> Term {
        Term::scalar(Value::Real(value.into()), Sort::Real)
    }

    /// A bit-vector. The value wraps to the width.
    pub fn bits(width: u32, value: impl Into<BigInt>) -> Result<Term, SortError> {
        Ok(Term::scalar(Value::BitVec(BitVector::new(width, value)?), Sort::BitVec { width }))
    }

    /// A floating-point number.
    pub fn float(value: impl Into<Float>) -> Term {
        let value = value.into();
        let sort = Sort::Float(value.format());
        Term::scalar(Value::Float(value), sort)
    }

    /// A string. Any text is safe, but SMT-LIB has no character past U+2FFFF.
    pub fn string(text: &str) -> Result<Term, SortError> {
        match text.chars().find(|character| *character > crate::value::LAST_CHARACTER) {
            Some(character) => {
                Err(SortError(format!("SMT-LIB has no character U+{:X}", u32::from(character))))
            }
            None => Ok(Term::scalar(Value::String(text.into()), Sort::String)),
        }
    }

    /// The sequence of these elements.
    pub fn seq(element: Sort, items: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        let unit = |item: Term| match item.sort() {
            sort if *sort == element => Term::apply(Op::Seq(SeqOp::Unit), [item]),
            sort => Err(SortError(format!("expected {element}, found {sort}"))),
        };
        let mut units: Vec<_> = items.into_iter().map(unit).collect::<Result<_, _>>()?;
        match units.len() {
            0 => Term::apply(Op::Seq(SeqOp::Empty(element)), []),
            1 => Ok(units.remove(0)),
            _ => Term::apply(Op::Seq(SeqOp::Concat), units),
        }
    }

    /// The term for a value. Elements of declared sorts and unreadable values have none.
    pub fn from_value(value: &Value) -> Option<Term> {
        match value {
            Value::Bool(value) => Some(Term::bool(*value)),
            Value::Int(value) => Some(Term::int(value.clone())),
            Value::Real(value) => Some(Term::real(value.clone())),
            Value::BitVec(bits) => Some(Term::scalar(value.clone(), Sort::BitVec { width: bits.width() })),
            Value::Float(value) => Some(Term::float(value.clone())),
            Value::String(text) => Term::string(text).ok(),
            Value::Seq(sequence) => {
                let items: Option<Vec<_>> = sequence.items().iter().map(Term::from_value).collect();
                Term::seq(sequence.element_sort().clone(), items?).ok()
            }
            Value::Array(array) => {
                let everywhere = Op::ConstArray(array.index_sort().clone());
                let base = Term::apply(everywhere, [Term::from_value(array.default())?]).ok()?;
                array.entries().try_fold(base, |array, (index, element)| {
                    array.store(&Term::from_value(index)?, &Term::from_value(element)?).ok()
                })
            }
            Value::Data(data) => {
                let fields: Option<Vec<_>> = data.fields().iter().map(Term::from_value).collect();
                Term::apply(Op::Construct(data.constructor().clone()), fields?).ok()
            }
            Value::Element(_) | Value::Unreadable(_) => None,
        }
    }

    fn scalar(value: Value, sort: Sort) -> Term {
        Term::intern(Kind::Literal(value), Vec::new(), sort)
    }

    /// Any operator applied to operands. The methods below are short for it.
    pub fn apply(op: Op, operands: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        let operands: Vec<_> = operands.into_iter().collect();
        match op.result_sort(&operands) {
            Some(sort) => Ok(fold::apply(op, operands, sort)),
            None => Err(op::mismatch(&format!("{op:?}"), &operands)),
        }
    }

    /// The conjunction, which is `true` for no operands.
    pub fn all(operands: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        Term::apply(Op::And, operands)
    }

    /// The disjunction, which is `false` for no operands.
    pub fn any(operands: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        Term::apply(Op::Or, operands)
    }

    binary! {
        /// Both hold.
        and => And,
        /// At least one holds.
        or => Or,
        /// `other` holds if `self` does.
        implies => Implies,
        /// The two are equal.
        equals => Eq,
        /// `self + other`.
        plus => Add,
        /// `self - other`.
        minus => Sub,
        /// `self * other`.
        times => Mul,
        /// `self < other`.
        lt => Lt,
        /// `self <= other`.
        le => Le,
        /// This array's element at an index.
        select => Select,
    }

    /// `self > other`.
    pub fn gt(&self, other: &Term) -> Result<Term, SortError> {
        other.lt(self)
    }

    /// `self >= other`.
    pub fn ge(&self, other: &Term) -> Result<Term, SortError> {
        other.le(self)
    }

    /// The negation of a truth value.
    pub fn not(&self) -> Result<Term, SortError> {
        Term::apply(Op::Not, [self.clone()])
    }

    /// `then` if `self` holds, else `otherwise`.
    pub fn ite(&self, then: &Term, otherwise: &Term) -> Result<Term, SortError> {
        Term::apply(Op::Ite, [self.clone(), then.clone(), otherwise.clone()])
    }

    /// This array with one element replaced.
    pub fn store(&self, index: &Term, element: &Term) -> Result<Term, SortError> {
        Term::apply(Op::Store, [self.clone(), index.clone(), element.clone()])
    }
}
