//! A system's expressions as a solver's terms, at any position of a run.
//!
//! Where every integer is bounded, each becomes a signed bit-vector that is just wide enough, which
//! keeps the problem decidable and lets it mix freely with words. Otherwise all are integers. Words that only
//! count, as timers do, can be integers too.

use certes_smt_bridge::{BitOp, Op as Smt, Sort, SortError, Term, Value};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::system::relation::Relation;
use crate::system::terms::{FIRST_SYMBOL, Id, Node, Number, Primitive};
use crate::system::{Terms, Type};

pub(super) type Encoded<T = Term> = Result<T, SortError>;

/// The widest word that is ever written as an integer.
const WIDEST_COUNTER: u32 = 64;

/// Which whole numbers are bit-vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vectors {
    All,
    Words,
    None,
}

pub(super) struct Encoder<'a> {
    pub(super) terms: &'a Terms,
    pub(super) vectors: Vectors,
    known: FxHashMap<(Id, usize), Term>,
}

fn bits(op: BitOp, operands: &[&Term]) -> Encoded {
    Term::apply(Smt::Bits(op), operands.iter().map(|&operand| operand.clone()))
}

fn apply(op: Smt, operands: &[&Term]) -> Encoded {
    Term::apply(op, operands.iter().map(|&operand| operand.clone()))
}

fn width(term: &Term) -> u32 {
    if let Sort::BitVec { width, .. } = term.sort() { *width } else { 0 }
}

fn is_signed(ty: Type) -> bool {
    !matches!(ty, Type::Word { signed: false, .. })
}

/// Symbols are counted from 0, so that they take few bits.
fn origin(ty: Type) -> i128 {
    if ty == Type::Symbol { FIRST_SYMBOL } else { 0 }
}

fn resized(term: &Term, is_signed: bool, to: u32) -> Encoded {
    match to.checked_sub(width(term)) {
        Some(0) => Ok(term.clone()),
        Some(more) => {
            bits(if is_signed { BitOp::SignExtend(more) } else { BitOp::ZeroExtend(more) }, &[term])
        }
        None => bits(BitOp::Extract(to - 1, 0), &[term]),
    }
}

impl<'a> Encoder<'a> {
    /// It can encode whatever lies under `roots`.
    pub(super) fn new(terms: &'a Terms, roots: impl IntoIterator<Item = Id>) -> Self {
        let nodes = terms.cone(roots, |_| false);
        let is_bounded = Self::are_bounded(terms, 0..terms.variables.len(), &nodes);
        Self::with(terms, if is_bounded { Vectors::All } else { Vectors::Words })
    }

    pub(super) fn with(terms: &'a Terms, vectors: Vectors) -> Self {
        Self { terms, vectors, known: FxHashMap::default() }
    }

    /// Whether an expression is no word, or one that can be an integer since its bits do not matter.
    pub(super) fn needs_no_bits(terms: &Terms, id: Id) -> bool {
        use Primitive::{And, Or, Shl, Shr, Xor};
        let Type::Word { width, .. } = terms.ty(id) else { return true };
        let is_bitwise =
            matches!(terms.node(id), Node::Not(_) | Node::Binary(And | Or | Xor | Shl | Shr, ..));
        width <= WIDEST_COUNTER && !is_bitwise
    }

    /// Whether these variables and expressions can all be bit-vectors.
    pub(super) fn are_bounded(terms: &Terms, variables: impl Iterator<Item = usize>, nodes: &[Id]) -> bool {
        let is_bounded = |ty: Type, bounds: crate::system::bounds::Bounds| {
            ty.is_word() || ty != Type::Real && bounds.is_finite()
        };
        let mut domains = variables.map(|variable| &terms.variables[variable].members);
        domains.all(|members| is_bounded(members.ty, members.bounds))
            && nodes.iter().all(|&id| is_bounded(terms.ty(id), terms.bounds(id)))
    }

    fn sort(&self, ty: Type, bounds: crate::system::bounds::Bounds) -> Encoded<Sort> {
        match ty {
            Type::Bool => Ok(Sort::Bool),
            Type::Real => Ok(Sort::Real),
            Type::Word { width, .. } if self.vectors != Vectors::None => Sort::bit_vec(width),
            _ if self.vectors == Vectors::All => {
                let magnitude = (bounds.high - origin(ty)).max(!(bounds.low - origin(ty))).max(0);
                Sort::bit_vec(1 + i128::BITS - magnitude.leading_zeros())
            }
            _ => Ok(Sort::Int),
        }
    }

    pub(super) fn variable(&self, variable: usize, position: usize) -> Encoded {
        let members = &self.terms.variables[variable].members;
        Ok(Self::named(variable, position, &self.sort(members.ty, members.bounds)?))
    }

    pub(super) fn named(variable: usize, position: usize, sort: &Sort) -> Term {
        Term::var(&format!("v{variable}_{position}"), sort.clone())
    }

    /// The inputs, or else the state variables.
    pub(super) fn variables(&self, of_inputs: bool) -> impl Iterator<Item = usize> + use<'a> {
        let variables = &self.terms.variables;
        (0..variables.len()).filter(move |&variable| variables[variable].is_input == of_inputs)
    }

    /// A number as a value of this type and sort.
    pub(super) fn literal(number: &Number, ty: Type, sort: &Sort) -> Encoded {
        let whole = || number.numer() - origin(ty);
        match sort {
            Sort::Bool => Ok(Term::bool(*number.numer() != BigInt::ZERO)),
            Sort::Real => Ok(Term::real(number.clone())),
            Sort::BitVec { width, .. } => Term::bits(*width, whole()),
            _ => Ok(Term::int(whole())),
        }
    }

    /// `None` for a value such as an irrational, which no run can hold.
    pub(super) fn number(ty: Type, value: &Value) -> Option<Number> {
        let whole = match value {
            Value::Bool(value) => u8::from(*value).into(),
            Value::Real(value) => return Some(value.clone()),
            Value::Int(value) => value.clone(),
            Value::BitVec(value) => {
                if is_signed(ty) {
                    value.signed()
                } else {
                    value.unsigned().clone()
                }
            }
            _ => return None,
        };
        Some((whole + origin(ty)).into())
    }

    /// The same value in at least as many bits as `other` has.
    pub(super) fn widened(term: &Term, other: &Term) -> Encoded {
        resized(term, true, width(term).max(width(other)))
    }

    pub(super) fn is_less(a: &Term, b: &Term, ty: Type) -> Encoded {
        match width(a).max(width(b)) {
            0 => apply(Smt::Lt, &[a, b]),
            both => bits(
                if is_signed(ty) { BitOp::SLt } else { BitOp::ULt },
                &[&resized(a, true, both)?, &resized(b, true, both)?],
            ),
        }
    }

    /// That the inputs, or else the state variables, lie in their domains.
    pub(super) fn domains(&self, of_inputs: bool, position: usize) -> Encoded {
        let parts = self.variables(of_inputs).map(|variable| self.domain(variable, position));
        Term::all(parts.collect::<Encoded<Vec<_>>>()?)
    }

    pub(super) fn domain(&self, variable: usize, position: usize) -> Encoded {
        let members = &self.terms.variables[variable].members;
        let term = self.variable(variable, position)?;
        let literal = |value: i128| Self::literal(&BigInt::from(value).into(), members.ty, term.sort());
        match &members.list {
            Some(list) => Term::any(
                list.iter().map(|&member| term.equals(&literal(member)?)).collect::<Encoded<Vec<_>>>()?,
            ),
            None if let Some((least, size)) = span(members.ty).filter(|_| *term.sort() == Sort::Int) => {
                let is_low = apply(Smt::Lt, &[&term, &Term::int(least.clone())])?;
                is_low.not()?.and(&apply(Smt::Lt, &[&term, &Term::int(least + size)])?)
            }
            None if members.ty == Type::Bool || members.ty.is_word() || !members.bounds.is_finite() => {
                Ok(Term::bool(true))
            }
            None => {
                let is_low = Self::is_less(&term, &literal(members.bounds.low)?, members.ty)?;
                let is_high = Self::is_less(&literal(members.bounds.high)?, &term, members.ty)?;
                is_low.not()?.and(&is_high.not()?)
            }
        }
    }

    /// The start at a position, or the step that leaves it. The first state's domains are not included.
    pub(super) fn relation(&mut self, relation: &Relation, position: usize) -> Encoded {
        let mut parts =
            relation.parts(|_| true).map(|part| self.at(part, position)).collect::<Encoded<Vec<_>>>()?;
        if relation.is_step {
            parts.extend([self.domains(true, position)?, self.domains(false, position + 1)?]);
        }
        Term::all(parts)
    }

    pub(super) fn at(&mut self, root: Id, position: usize) -> Encoded {
        for id in self.terms.cone([root], |id| self.known.contains_key(&(id, position))) {
            let term = self.node(id, position)?;
            self.known.insert((id, position), term);
        }
        Ok(self.known[&(root, position)].clone())
    }

    fn node(&self, id: Id, position: usize) -> Encoded {
        let (terms, of) = (self.terms, |operand: Id| &self.known[&(operand, position)]);
        let (ty, sort) = (terms.ty(id), self.sort(terms.ty(id), terms.bounds(id))?);
        let fitted = |operand: Id| converted(of(operand), terms.ty(operand), ty, &sort);
        match terms.node(id) {
            Node::Constant(_) | Node::Large(_) => {
                Self::literal(&terms.as_number(id).unwrap_or_default(), ty, &sort)
            }
            Node::Now(variable) => self.variable(variable, position),
            Node::Next(variable) => self.variable(variable, position + 1),
            Node::Not(a) if ty == Type::Bool => of(a).not(),
            Node::Not(a) => bits(BitOp::Not, &[of(a)]),
            Node::Cast(a) if ty.is_word() && sort == Sort::Int => wrapped(&fitted(a)?, ty, false),
            Node::Cast(a) | Node::Guard { value: a, .. } => fitted(a),
            Node::Ite(condition, a, b) => of(condition).ite(&fitted(a)?, &fitted(b)?),
            Node::Binary(Primitive::Lt, a, b) => Self::is_less(of(a), of(b), terms.ty(a)),
            Node::Binary(op @ (Primitive::Shl | Primitive::Shr), a, by) => {
                let right = if is_signed(ty) { BitOp::AShr } else { BitOp::LShr };
                bits(if op == Primitive::Shl { BitOp::Shl } else { right }, &[of(a), &fitted(by)?])
            }
            Node::Binary(op, a, b) if width(of(a)) == 0 => {
                wrapped(&unbounded(op, of(a), of(b))?, ty, matches!(op, Primitive::Add | Primitive::Sub))
            }
            Node::Binary(op, a, b) => {
                let own = if let Sort::BitVec { width: own, .. } = &sort { *own } else { 0 };
                // The quotient of the least integer and -1 needs one more bit.
                let both = own
                    .max(width(of(a)).max(width(of(b))) + u32::from(op == Primitive::Div && !ty.is_word()));
                let (a, b) = (resized(of(a), true, both)?, resized(of(b), true, both)?);
                let op = match (op, is_signed(ty)) {
                    (Primitive::And, _) => BitOp::And,
                    (Primitive::Or, _) => BitOp::Or,
                    (Primitive::Xor, _) => BitOp::Xor,
                    (Primitive::Add, _) => BitOp::Add,
                    (Primitive::Sub, _) => BitOp::Sub,
                    (Primitive::Mul, _) => BitOp::Mul,
                    (Primitive::Div, signed) => {
                        if signed {
                            BitOp::SDiv
                        } else {
                            BitOp::UDiv
                        }
                    }
                    (Primitive::Rem, signed) => {
                        if signed {
                            BitOp::SRem
                        } else {
                            BitOp::URem
                        }
                    }
                    (Primitive::Eq | Primitive::Lt | Primitive::Shl | Primitive::Shr, _) => {
                        return a.equals(&b);
                    }
                };
                resized(&bits(op, &[&a, &b])?, true, own)
            }
        }
    }
}

/// The least value of a word, and how many it has.
fn span(ty: Type) -> Option<(BigInt, BigInt)> {
    let Type::Word { width, signed } = ty else { return None };
    let size = BigInt::from(1) << width;
    Some((if signed { -&size / 2 } else { BigInt::ZERO }, size))
}

/// An integer as a word has it, if the type is one. A sum `is_near`: at most one lap away, so it needs no remainder.
fn wrapped(value: &Term, ty: Type, is_near: bool) -> Encoded {
    let Some((least, size)) = span(ty) else { return Ok(value.clone()) };
    let end = Term::int(&least + &size);
    let least = Term::int(least);
    let size = Term::int(size);
    if !is_near {
        let offset = apply(Smt::Mod, &[&apply(Smt::Sub, &[value, &least])?, &size])?;
        return least.plus(&offset);
    }
    let unless_low = apply(Smt::Lt, &[value, &end])?.ite(value, &apply(Smt::Sub, &[value, &size])?)?;
    apply(Smt::Lt, &[value, &least])?.ite(&value.plus(&size)?, &unless_low)
}

/// An operation on Booleans, integers or reals.
fn unbounded(op: Primitive, a: &Term, b: &Term) -> Encoded {
    let op = match op {
        Primitive::And => Smt::And,
        Primitive::Or => Smt::Or,
        Primitive::Xor => Smt::Xor,
        Primitive::Add => Smt::Add,
        Primitive::Sub => Smt::Sub,
        Primitive::Mul => Smt::Mul,
        Primitive::Div if *a.sort() == Sort::Real => Smt::Div,
        // The solver's division is Euclidean, which is ours where the dividend is not negative.
        Primitive::Div | Primitive::Rem => {
            let op = if op == Primitive::Div { Smt::IntDiv } else { Smt::Mod };
            let mirrored = apply(Smt::Neg, &[&apply(op.clone(), &[&apply(Smt::Neg, &[a])?, b])?])?;
            return apply(Smt::Lt, &[a, &Term::int(0)])?.ite(&mirrored, &apply(op, &[a, b])?);
        }
        Primitive::Eq | Primitive::Lt | Primitive::Shl | Primitive::Shr => Smt::Eq,
    };
    apply(op, &[a, b])
}

/// The same value in another type and sort: wrapped into a bit-vector, or rounded down from a real.
fn converted(term: &Term, from: Type, to: Type, sort: &Sort) -> Encoded {
    let literal = |value: i128| Encoder::literal(&BigInt::from(value).into(), Type::Int, sort);
    let moved = match (term.sort(), sort) {
        (own, _) if own == sort => term.clone(),
        (Sort::Bool, _) => term.ite(&literal(1)?, &literal(0)?)?,
        (Sort::BitVec { .. }, Sort::BitVec { width: to, .. }) => resized(term, is_signed(from), *to)?,
        (Sort::BitVec { .. }, _) => {
            let (natural, size) = (bits(BitOp::ToNat, &[term])?, Term::int(BigInt::from(1) << width(term)));
            Encoder::is_less(term, &Term::bits(width(term), 0)?, from)?
                .ite(&apply(Smt::Sub, &[&natural, &size])?, &natural)?
        }
        (_, Sort::BitVec { width: to, .. }) => bits(BitOp::FromInt(*to), &[term])?,
        (_, Sort::Real) => apply(Smt::ToReal, &[term])?,
        _ => apply(Smt::ToInt, &[term])?,
    };
    match origin(from) - origin(to) {
        0 => Ok(moved),
        shift => apply(
            if width(&moved) > 0 { Smt::Bits(BitOp::Add) } else { Smt::Add },
            &[&moved, &literal(shift)?],
        ),
    }
}
