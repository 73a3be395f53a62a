//! Integers as vectors of bits, in two's complement with the lowest bit first.
//!
//! An operation that takes a `width` gives the exact result modulo 2^width.

use num_bigint::BigInt;

use super::{Done, Logic};

/// It has at least one bit, and its last repeats for ever.
#[derive(Clone, Debug)]
pub(crate) struct Vector<B>(Vec<B>);

pub(crate) type Word<L> = Vector<<L as Logic>::Bit>;

/// The circuits for operations on vectors.
pub(crate) struct Arithmetic<'a, L>(pub(crate) &'a L);

impl<B> Vector<B> {
    pub(super) fn width(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn bit(&self, index: usize) -> &B {
        &self.0[index.min(self.0.len() - 1)]
    }

    fn sign(&self) -> &B {
        self.bit(usize::MAX)
    }

    pub(super) fn zip(&self, other: &Self, each: impl Fn(&B, &B) -> Done<B>) -> Done<Self> {
        let bits = (0..self.width().max(other.width())).map(|index| each(self.bit(index), other.bit(index)));
        bits.collect::<Done<_>>().map(Self)
    }
}

impl<L: Logic> Arithmetic<'_, L> {
    pub(crate) fn constant(&self, value: impl Into<BigInt>) -> Word<L> {
        let value = value.into();
        Vector((0..=value.bits()).map(|bit| self.0.constant(value.bit(bit))).collect())
    }

    pub(crate) fn unsigned(&self, bits: impl IntoIterator<Item = L::Bit>) -> Word<L> {
        Vector(bits.into_iter().chain([self.0.constant(false)]).collect())
    }

    fn is_zero(&self, bit: &L::Bit) -> bool {
        *bit == self.0.constant(false)
    }

    /// The value that the low `width` bits stand for.
    pub(crate) fn wrapped(&self, a: &Word<L>, width: usize, signed: bool) -> Word<L> {
        let mut bits = Vec::from_iter((0..width).map(|index| a.bit(index).clone()));
        bits.extend((!signed).then(|| self.0.constant(false)));
        while matches!(&bits[..], [.., below, top] if below == top) {
            bits.pop();
        }
        Vector(bits)
    }

    pub(super) fn inverted(&self, a: &Word<L>) -> Word<L> {
        Vector(a.0.iter().map(|bit| self.0.not(bit)).collect())
    }

    fn shifted_left(&self, a: &Word<L>, by: usize, width: usize) -> Word<L> {
        let moved =
            |index: usize| index.checked_sub(by).map_or(self.0.constant(false), |from| a.bit(from).clone());
        Vector((0..width).map(moved).collect())
    }

    pub(crate) fn select(&self, condition: &L::Bit, then: &Word<L>, otherwise: &Word<L>) -> Done<Word<L>> {
        then.zip(otherwise, |then, otherwise| self.0.ite(condition, then, otherwise))
    }

    pub(crate) fn equal(&self, a: &Word<L>, b: &Word<L>) -> Done<L::Bit> {
        (0..a.width().max(b.width())).try_fold(self.0.constant(true), |below, index| {
            if self.is_zero(&below) {
                Ok(below)
            } else {
                self.0.minus(&below, &self.0.xor(a.bit(index), b.bit(index))?)
            }
        })
    }

    pub(crate) fn less(&self, a: &Word<L>, b: &Word<L>) -> Done<L::Bit> {
        let width = a.width().max(b.width());
        (0..width).try_fold(self.0.constant(false), |below, index| {
            let (a, b) = (a.bit(index), b.bit(index));
            self.0.ite(&self.0.xor(a, b)?, if index + 1 == width { a } else { b }, &below)
        })
    }

    pub(crate) fn add(&self, a: &Word<L>, b: &Word<L>, width: usize) -> Done<Word<L>> {
        self.add_with_carry(a, b, self.0.constant(false), width)
    }

    pub(crate) fn subtract(&self, a: &Word<L>, b: &Word<L>, width: usize) -> Done<Word<L>> {
        self.add_with_carry(a, &self.inverted(b), self.0.constant(true), width)
    }

    fn add_with_carry(&self, a: &Word<L>, b: &Word<L>, mut carry: L::Bit, width: usize) -> Done<Word<L>> {
        let bits = (0..width.min(a.width().max(b.width()) + 1)).map(|index| {
            let differ = self.0.xor(a.bit(index), b.bit(index))?;
            let sum = self.0.xor(&differ, &carry)?;
            carry = self.0.ite(&differ, &carry, a.bit(index))?;
            Ok(sum)
        });
        bits.collect::<Done<_>>().map(Vector)
    }

    pub(crate) fn multiply(&self, a: &Word<L>, b: &Word<L>, width: usize) -> Done<Word<L>> {
        let terms = |vector: &Word<L>| vector.0.iter().filter(|bit| !self.is_zero(bit)).count();
        let (a, b) = if terms(a) < terms(b) { (b, a) } else { (a, b) };
        let mut sum = self.constant(0);
        for (index, bit) in b.0.iter().enumerate().take(width).filter(|(_, bit)| !self.is_zero(bit)) {
            let term = self.select(bit, &self.shifted_left(a, index, width), &self.constant(0))?;
            sum = if index + 1 == b.width() {
                self.subtract(&sum, &term, width)
            } else {
                self.add(&sum, &term, width)
            }?;
        }
        Ok(sum)
    }

    fn negated_if(&self, condition: &L::Bit, a: &Word<L>) -> Done<Word<L>> {
        let flipped = a.zip(&Vector(vec![condition.clone()]), |bit, flip| self.0.xor(bit, flip))?;
        self.add_with_carry(&flipped, &self.constant(0), condition.clone(), usize::MAX)
    }

    /// The quotient, truncated, and the remainder. A zero divisor gives some value.
    pub(crate) fn divide(&self, a: &Word<L>, b: &Word<L>) -> Done<[Word<L>; 2]> {
        let (dividend, divisor) = (self.negated_if(a.sign(), a)?, self.negated_if(b.sign(), b)?);
        let (mut quotient, mut rest) = (Vec::new(), self.constant(0));
        for bit in dividend.0.iter().rev() {
            rest.0.insert(0, bit.clone());
            let reduced = self.subtract(&rest, &divisor, usize::MAX)?;
            rest = self.wrapped(&self.select(reduced.sign(), &rest, &reduced)?, divisor.width(), false);
            quotient.push(self.0.not(reduced.sign()));
        }
        let quotient = self.unsigned(quotient.into_iter().rev());
        Ok([self.negated_if(&self.0.xor(a.sign(), b.sign())?, &quotient)?, self.negated_if(a.sign(), &rest)?])
    }

    /// `by` is from 0 to `width`.
    pub(crate) fn shift(&self, a: &Word<L>, by: &Word<L>, is_left: bool, width: usize) -> Done<Word<L>> {
        let mut value = a.clone();
        for index in (0..).take_while(|index| 1 << index <= width) {
            let moved = match is_left {
                true => self.shifted_left(&value, 1 << index, width),
                false => {
                    Vector((0..value.width()).map(|bit| value.bit(bit + (1 << index)).clone()).collect())
                }
            };
            value = self.select(by.bit(index), &moved, &value)?;
        }
        Ok(value)
    }
}
