//! Which theories a script uses, and the name of a logic that has them.

use num_traits::Zero;

use crate::term::Kind;
use crate::{Op, Sort, Term, Value};

/// Something that terms may use and a solver may lack. See [`Solver::supports`](crate::Solver::supports).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theory {
    /// `forall` and `exists`.
    Quantifiers,
    /// Arrays.
    Arrays,
    /// Uninterpreted sorts and functions.
    Functions,
    /// Bit-vectors.
    BitVectors,
    /// Floating-point numbers.
    Floats,
    /// Algebraic datatypes.
    Datatypes,
    /// Strings and sequences.
    Sequences,
    /// Integers.
    Integers,
    /// Reals.
    Reals,
    /// Products of unknowns, and division by them.
    Nonlinear,
    /// Whatever comes by [`Sort::builtin`] or [`Function::builtin`](crate::Function::builtin).
    Builtin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Theories(u16);

impl Theories {
    pub(crate) fn has(self, theory: Theory) -> bool {
        self.0 & 1 << theory as u16 != 0
    }

    pub(crate) fn add(&mut self, theory: Theory) {
        self.0 |= 1 << theory as u16;
    }

    /// Adds what the outermost construct of a term needs.
    pub(crate) fn add_head(&mut self, term: &Term) {
        self.add_sort(term.sort());
        match (term.kind(), term.arguments()) {
            (Kind::Quantifier(_), _) => self.add(Theory::Quantifiers),
            (Kind::Call(function), _) if function.is_builtin() => self.add(Theory::Builtin),
            (Kind::Call(function), [_, ..]) if !function.is_defined() => self.add(Theory::Functions),
            (Kind::Apply(Op::Mul), factors)
                if factors.iter().filter(|factor| factor.as_literal().is_none()).count() > 1 =>
            {
                self.add(Theory::Nonlinear);
            }
            (Kind::Apply(Op::Div | Op::IntDiv | Op::Mod), [_, divisor])
                if divisor.as_literal().is_none_or(is_zero) =>
            {
                self.add(Theory::Nonlinear);
            }
            _ => {}
        }
    }

    fn add_sort(&mut self, sort: &Sort) {
        let theory = match sort {
            Sort::Bool => return,
            Sort::Int => Theory::Integers,
            Sort::Real => Theory::Reals,
            Sort::BitVec { .. } => Theory::BitVectors,
            Sort::Float(_) => Theory::Floats,
            Sort::Array { index, element } => {
                self.add_sort(index);
                self.add_sort(element);
                Theory::Arrays
            }
            Sort::String | Sort::Seq { .. } => Theory::Sequences,
            Sort::Declared(_) => Theory::Functions,
            Sort::Datatype(_) => Theory::Datatypes,
            Sort::Builtin { .. } => Theory::Builtin,
        };
        self.add(theory);
    }

    /// The name that SMT-LIB's convention gives to the logic of just these theories.
    pub(crate) fn logic(self) -> String {
        use Theory::*;
        if [Builtin, Sequences, Datatypes].into_iter().any(|theory| self.has(theory)) {
            return "ALL".to_owned();
        }
        let part = |theory, name| if self.has(theory) { name } else { "" };
        let degree = if self.has(Nonlinear) { "N" } else { "L" };
        let arithmetic = match [part(Integers, "I"), part(Reals, "R")].concat() {
            numbers if numbers.is_empty() => numbers,
            numbers => format!("{degree}{numbers}A"),
        };
        let symbols = [part(Arrays, "A"), part(Functions, "UF"), part(BitVectors, "BV"), part(Floats, "FP")];
        let name = symbols.concat() + &arithmetic;
        let name = match name.as_str() {
            "" => "UF",
            "A" | "AUF" => "AUFLIA",
            name => name,
        };
        format!("{}{name}", if self.has(Quantifiers) { "" } else { "QF_" })
    }
}

pub(crate) fn is_zero(value: &Value) -> bool {
    value.as_int().is_some_and(Zero::is_zero) || value.as_real().is_some_and(Zero::is_zero)
}

impl Term {
    /// Whether it, or a part of it, needs a theory.
    pub fn uses(&self, theory: Theory) -> bool {
        let mut theories = Theories::default();
        crate::term::subterms([self]).for_each(|part| theories.add_head(part));
        theories.has(theory)
    }
}
