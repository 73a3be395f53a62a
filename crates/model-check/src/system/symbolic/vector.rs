//! Integers as vectors of diagrams, in two's complement with the lowest bit first.
//!
//! An operation that takes a `width` gives the exact result modulo 2^width.

use num_bigint::BigInt;

use super::manager::{Bdd, Done, Manager};

/// It has at least one bit, and its last repeats for ever.
#[derive(Clone)]
pub(super) struct Vector(Vec<Bdd>);

impl Vector {
    pub(super) fn constant(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self((0..=value.bits()).map(|bit| value.bit(bit).into()).collect())
    }

    pub(super) fn unsigned(bits: impl IntoIterator<Item = Bdd>) -> Self {
        Self(bits.into_iter().chain([Bdd::False]).collect())
    }

    pub(super) fn width(&self) -> usize {
        self.0.len()
    }

    pub(super) fn bit(&self, index: usize) -> &Bdd {
        &self.0[index.min(self.0.len() - 1)]
    }

    fn sign(&self) -> &Bdd {
        self.bit(usize::MAX)
    }

    /// The value that its low `width` bits stand for.
    pub(super) fn wrapped(&self, width: usize, signed: bool) -> Self {
        let mut bits = Vec::from_iter((0..width).map(|index| self.bit(index).clone()));
        bits.extend((!signed).then_some(Bdd::False));
        while matches!(&bits[..], [.., below, top] if below == top) {
            bits.pop();
        }
        Self(bits)
    }

    pub(super) fn inverted(&self) -> Self {
        Self(self.0.iter().map(|bit| !bit).collect())
    }

    pub(super) fn zip(&self, other: &Self, each: impl Fn(&Bdd, &Bdd) -> Done) -> Done<Self> {
        let bits = (0..self.width().max(other.width())).map(|index| each(self.bit(index), other.bit(index)));
        bits.collect::<Done<_>>().map(Self)
    }

    fn shifted_left(&self, by: usize, width: usize) -> Self {
        Self(
            (0..width)
                .map(|index| index.checked_sub(by).map_or(Bdd::False, |from| self.bit(from).clone()))
                .collect(),
        )
    }
}

impl Manager {
    pub(super) fn select(&self, condition: &Bdd, then: &Vector, otherwise: &Vector) -> Done<Vector> {
        then.zip(otherwise, |then, otherwise| self.ite(condition, then, otherwise))
    }

    pub(super) fn equal(&self, a: &Vector, b: &Vector) -> Done {
        (0..a.width().max(b.width())).try_fold(Bdd::True, |below, index| match below {
            Bdd::False => Ok(below),
            _ => self.minus(&below, &self.xor(a.bit(index), b.bit(index))?),
        })
    }

    pub(super) fn less(&self, a: &Vector, b: &Vector) -> Done {
        let width = a.width().max(b.width());
        (0..width).try_fold(Bdd::False, |below, index| {
            let (a, b) = (a.bit(index), b.bit(index));
            self.ite(&self.xor(a, b)?, if index + 1 == width { a } else { b }, &below)
        })
    }

    pub(super) fn add(&self, a: &Vector, b: &Vector, width: usize) -> Done<Vector> {
        self.add_with_carry(a, b, Bdd::False, width)
    }

    pub(super) fn subtract(&self, a: &Vector, b: &Vector, width: usize) -> Done<Vector> {
        self.add_with_carry(a, &b.inverted(), Bdd::True, width)
    }

    fn add_with_carry(&self, a: &Vector, b: &Vector, mut carry: Bdd, width: usize) -> Done<Vector> {
        let bits = (0..width.min(a.width().max(b.width()) + 1)).map(|index| {
            let differ = self.xor(a.bit(index), b.bit(index))?;
            let sum = self.xor(&differ, &carry)?;
            carry = self.ite(&differ, &carry, a.bit(index))?;
            Ok(sum)
        });
        bits.collect::<Done<_>>().map(Vector)
    }

    pub(super) fn multiply(&self, a: &Vector, b: &Vector, width: usize) -> Done<Vector> {
        let terms = |vector: &Vector| vector.0.iter().filter(|bit| !bit.is_empty()).count();
        let (a, b) = if terms(a) < terms(b) { (b, a) } else { (a, b) };
        let mut sum = Vector::constant(0);
        for (index, bit) in b.0.iter().enumerate().take(width).filter(|(_, bit)| !bit.is_empty()) {
            let term = self.select(bit, &a.shifted_left(index, width), &Vector::constant(0))?;
            sum = if index + 1 == b.width() {
                self.subtract(&sum, &term, width)
            } else {
                self.add(&sum, &term, width)
            }?;
        }
        Ok(sum)
    }

    fn negated_if(&self, condition: &Bdd, a: &Vector) -> Done<Vector> {
        let flipped = a.zip(&Vector(vec![condition.clone()]), |bit, flip| self.xor(bit, flip))?;
        self.add_with_carry(&flipped, &Vector::constant(0), condition.clone(), usize::MAX)
    }

    /// The quotient, truncated, and the remainder. A zero divisor gives some value.
    pub(super) fn divide(&self, a: &Vector, b: &Vector) -> Done<[Vector; 2]> {
        let (dividend, divisor) = (self.negated_if(a.sign(), a)?, self.negated_if(b.sign(), b)?);
        let (mut quotient, mut rest) = (Vec::new(), Vector::constant(0));
        for bit in dividend.0.iter().rev() {
            rest.0.insert(0, bit.clone());
            let reduced = self.subtract(&rest, &divisor, usize::MAX)?;
            rest = self.select(reduced.sign(), &rest, &reduced)?.wrapped(divisor.width(), false);
            quotient.push(!reduced.sign());
        }
        let quotient = Vector::unsigned(quotient.into_iter().rev());
        Ok([self.negated_if(&self.xor(a.sign(), b.sign())?, &quotient)?, self.negated_if(a.sign(), &rest)?])
    }

    /// `by` is from 0 to `width`.
    pub(super) fn shift(&self, a: &Vector, by: &Vector, is_left: bool, width: usize) -> Done<Vector> {
        let mut value = a.clone();
        for index in (0..).take_while(|index| 1 << index <= width) {
            let moved = match is_left {
                true => value.shifted_left(1 << index, width),
                false => {
                    Vector((0..value.width()).map(|bit| value.bit(bit + (1 << index)).clone()).collect())
                }
            };
            value = self.select(by.bit(index), &moved, &value)?;
        }
        Ok(value)
    }
}
