//! A system's expressions as Boolean circuits, over any kind of gate: diagrams, a solver's terms, a netlist.
//!
//! ```
//! use certes_model_check::system::bits::{Blaster, Logic};
//! use certes_model_check::system::{Domain, Op, System};
//! use certes_model_check::{Span, StopReason};
//!
//! /// A function of three bits, as its truth table.
//! struct Tables;
//!
//! impl Logic for Tables {
//!     type Bit = u8;
//!
//!     fn constant(&self, value: bool) -> u8 {
//!         if value { !0 } else { 0 }
//!     }
//!
//!     fn not(&self, a: &u8) -> u8 {
//!         !a
//!     }
//!
//!     fn ite(&self, condition: &u8, then: &u8, otherwise: &u8) -> Result<u8, StopReason> {
//!         Ok(condition & then | !condition & otherwise)
//!     }
//! }
//!
//! let mut system = System::new();
//! let n = system.state("n", Domain::Range(10, 17))?;
//! let limit = system.terms().integer(13);
//! let is_low = system.terms().binary(Op::Lt, n, limit, Span::default())?;
//! let table = Blaster::default().condition(&Tables, &system, is_low, |_, _, bit| [0xAA, 0xCC, 0xF0][bit])?;
//! assert_eq!(table, Some(0b0000_0111));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod vector;

use certes_base::StopReason;
use rustc_hash::FxHashMap;

pub(crate) use self::vector::Arithmetic;
use self::vector::{Vector, Word};
use super::terms::{Id, Node, Primitive};
use super::types::Members;
use super::{Expr, System, Terms, Type};

type Done<T> = Result<T, StopReason>;

/// A way to build Boolean functions. Building one may run into a limit.
pub trait Logic {
    /// A Boolean function. Those that are equal must mean the same.
    type Bit: Clone + PartialEq;

    /// True or false.
    fn constant(&self, value: bool) -> Self::Bit;

    /// Negation.
    fn not(&self, a: &Self::Bit) -> Self::Bit;

    /// If, then, else.
    fn ite(&self, condition: &Self::Bit, then: &Self::Bit, otherwise: &Self::Bit) -> Done<Self::Bit>;

    /// Conjunction.
    fn and(&self, a: &Self::Bit, b: &Self::Bit) -> Done<Self::Bit> {
        self.ite(a, b, &self.constant(false))
    }

    /// Disjunction.
    fn or(&self, a: &Self::Bit, b: &Self::Bit) -> Done<Self::Bit> {
        self.ite(a, &self.constant(true), b)
    }

    /// Exclusive or.
    fn xor(&self, a: &Self::Bit, b: &Self::Bit) -> Done<Self::Bit> {
        self.ite(a, &self.not(b), b)
    }

    /// Implication.
    fn implies(&self, a: &Self::Bit, b: &Self::Bit) -> Done<Self::Bit> {
        self.ite(a, b, &self.constant(true))
    }

    /// The first and not the second.
    fn minus(&self, a: &Self::Bit, b: &Self::Bit) -> Done<Self::Bit> {
        self.and(a, &self.not(b))
    }
}

/// Translates the expressions of one system, and remembers their parts.
#[derive(Debug)]
pub struct Blaster<B> {
    known: FxHashMap<Id, Vector<B>>,
}

impl<B> Default for Blaster<B> {
    fn default() -> Self {
        Self { known: FxHashMap::default() }
    }
}

impl<B: Clone + PartialEq> Blaster<B> {
    /// The circuit of a condition, which has some value where its evaluation fails. There is none if it is no
    /// condition of this system, or has reals or unbounded variables.
    ///
    /// `stored` gives a variable's bits, by its [position](System::variables), whether the next value is meant, and
    /// the bit's place from the lowest. They hold a word, or else a value's position in the variable's domain.
    pub fn condition<L: Logic<Bit = B>>(
        &mut self,
        logic: &L,
        system: &System,
        condition: Expr,
        stored: impl Fn(usize, bool, usize) -> B,
    ) -> Done<Option<B>> {
        let terms = &system.terms;
        let Ok(root) = terms.condition(condition) else { return Ok(None) };
        let has_reals = terms.cone([root], |_| false).into_iter().any(|id| terms.ty(id) == Type::Real);
        if has_reals
            || terms.variables_under([root]).any(|each| terms.variables[each].members.bits().is_none())
        {
            return Ok(None);
        }
        self.finite_condition(logic, terms, root, stored).map(Some)
    }

    pub(crate) fn finite_condition<L: Logic<Bit = B>>(
        &mut self,
        logic: &L,
        terms: &Terms,
        root: Id,
        stored: impl Fn(usize, bool, usize) -> B,
    ) -> Done<B> {
        let circuits = Arithmetic(logic);
        for id in terms.cone([root], |id| self.known.contains_key(&id)) {
            let exact = match terms.node(id) {
                Node::Constant(value) => circuits.constant(value),
                Node::Large(index) => circuits.constant(terms.large[index].numer().clone()),
                Node::Now(variable) | Node::Next(variable) => {
                    let members = &terms.variables[variable].members;
                    let places = 0..members.bits().expect("its callers refuse unbounded variables") as usize;
                    let bits =
                        Vec::from_iter(places.map(|place| stored(variable, terms.uses(id).next, place)));
                    decoded(&circuits, members, &bits)?
                }
                Node::Not(a) => circuits.inverted(&self.known[&a]),
                Node::Cast(a) | Node::Guard { value: a, .. } => self.known[&a].clone(),
                Node::Ite(condition, a, b) => {
                    circuits.select(self.known[&condition].bit(0), &self.known[&a], &self.known[&b])?
                }
                Node::Binary(op, a, b) => {
                    let width = shape(terms, id).map(|(width, _)| width.max(1));
                    operation(&circuits, op, &self.known[&a], &self.known[&b], width)?
                }
            };
            let vector = match shape(terms, id) {
                Some((width, signed)) => circuits.wrapped(&exact, width, signed),
                None => exact,
            };
            self.known.insert(id, vector);
        }
        Ok(self.known[&root].bit(0).clone())
    }
}

/// The value that a variable's stored bits stand for.
fn decoded<L: Logic>(circuits: &Arithmetic<'_, L>, members: &Members, bits: &[L::Bit]) -> Done<Word<L>> {
    let stored = circuits.unsigned(bits.iter().cloned());
    match members {
        Members { ty: Type::Word { width, signed }, .. } => {
            Ok(circuits.wrapped(&stored, *width as usize, *signed))
        }
        Members { list: None, bounds, .. } => {
            circuits.add(&stored, &circuits.constant(bounds.low), usize::MAX)
        }
        Members { list: Some(list), .. } => {
            // Each bit chooses within pairs, and so halves the candidates.
            let mut values = Vec::from_iter(list.iter().map(|&member| circuits.constant(member)));
            for bit in bits {
                let choose = |pair: &[Word<L>]| circuits.select(bit, &pair[pair.len() - 1], &pair[0]);
                values = values.chunks(2).map(choose).collect::<Done<_>>()?;
            }
            Ok(values.swap_remove(0))
        }
    }
}

/// `width` is that of the result, if it is known.
fn operation<L: Logic>(
    circuits: &Arithmetic<'_, L>,
    op: Primitive,
    a: &Word<L>,
    b: &Word<L>,
    width: Option<usize>,
) -> Done<Word<L>> {
    let width = width.unwrap_or(a.width() + b.width());
    match op {
        Primitive::And => a.zip(b, |a, b| circuits.0.and(a, b)),
        Primitive::Or => a.zip(b, |a, b| circuits.0.or(a, b)),
        Primitive::Xor => a.zip(b, |a, b| circuits.0.xor(a, b)),
        Primitive::Eq => Ok(circuits.unsigned([circuits.equal(a, b)?])),
        Primitive::Lt => Ok(circuits.unsigned([circuits.less(a, b)?])),
        Primitive::Add => circuits.add(a, b, width),
        Primitive::Sub => circuits.subtract(a, b, width),
        Primitive::Mul => circuits.multiply(a, b, width),
        Primitive::Div => circuits.divide(a, b).map(|[quotient, _]| quotient),
        Primitive::Rem => circuits.divide(a, b).map(|[_, remainder]| remainder),
        Primitive::Shl | Primitive::Shr => circuits.shift(a, b, op == Primitive::Shl, width),
    }
}

/// The bits that hold every value of an expression, and whether the top one is a sign.
fn shape(terms: &Terms, id: Id) -> Option<(usize, bool)> {
    let bounds = terms.bounds(id);
    let bits = |value: i128| (i128::BITS - value.max(0).leading_zeros()) as usize;
    match terms.ty(id) {
        Type::Word { width, signed } => Some((width as usize, signed)),
        _ if !bounds.is_finite() => None,
        _ if bounds.low >= 0 => Some((bits(bounds.high), false)),
        _ => Some((1 + bits(bounds.high).max(bits(!bounds.low)), true)),
    }
}
