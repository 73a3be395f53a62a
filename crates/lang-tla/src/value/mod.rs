//! Values, each of which is one 32-bit word.
//!
//! Small values are the word itself. Every other value is stored once in a [`Heap`], so equal values are
//! equal words: states compare and hash without being read, and results can be remembered by their inputs.

mod heap;
mod order;
mod show;

pub(crate) use heap::{Heap, Interner, Items, Shape, Vocabulary};
pub(crate) use order::Kind;

/// Room to build a value in, without allocating unless it is large.
pub(crate) type Buffer = smallvec::SmallVec<[Value; 32]>;

/// Words that are not in the heap are ordered as TLC orders their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value(u32);

const BOOLEANS: u32 = 1 << 28;
const TEXTS: u32 = 2 << 28;
const MARKERS: u32 = 3 << 28;
const INTEGERS: u32 = 4 << 28;
const ZERO: u32 = 6 << 28;
const STORED: u32 = 8 << 28;
/// Stored values that are, or contain, a [`Shape::Suspended`].
const INEXACT: u32 = 12 << 28;

impl Value {
    pub(crate) const FALSE: Self = Self(BOOLEANS);
    pub(crate) const TRUE: Self = Self(BOOLEANS + 1);
    /// What a slot holds before it is given a value.
    pub(crate) const UNSET: Self = Self(MARKERS);
    pub(crate) const EMPTY_SET: Self = Self(STORED);
    pub(crate) const EMPTY_SEQUENCE: Self = Self(STORED + 1);

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn boolean(truth: bool) -> Self {
        Self(BOOLEANS + u32::from(truth))
    }

    #[inline]
    pub(crate) fn as_boolean(self) -> Option<bool> {
        (self.0 & !1 == BOOLEANS).then_some(self == Self::TRUE)
    }

    /// An integer of at most 30 bits.
    #[inline]
    pub(crate) fn small(number: i64) -> Option<Self> {
        (-(1 << 29)..1 << 29).contains(&number).then(|| Self(ZERO.wrapping_add(number as u32)))
    }

    /// A position or a size, none of which reaches 2^29.
    #[inline]
    pub(crate) fn count(count: usize) -> Self {
        Self(ZERO + count as u32)
    }

    #[inline]
    pub(crate) fn as_small(self) -> Option<i32> {
        (INTEGERS..STORED).contains(&self.0).then(|| self.0.wrapping_sub(ZERO) as i32)
    }

    /// Stands for an argument that could not be evaluated, by the number of its fault.
    pub(crate) fn deferred(fault: usize) -> Self {
        Self(MARKERS + 1 + fault as u32)
    }

    /// A word that no variable can hold, by which a program knows its own states.
    pub(crate) fn mark(program: u32) -> Self {
        Self(MARKERS + 1 + program % (INTEGERS - MARKERS - 1))
    }

    pub(crate) fn as_deferred(self) -> Option<usize> {
        (self.is_marker() && self != Self::UNSET).then(|| (self.0 - MARKERS - 1) as usize)
    }

    /// Whether it is unset or deferred.
    #[inline]
    pub(crate) fn is_marker(self) -> bool {
        (MARKERS..INTEGERS).contains(&self.0)
    }

    #[inline]
    pub(crate) fn is_model_value(self) -> bool {
        self.0 < BOOLEANS
    }

    #[inline]
    pub(crate) fn is_stored(self) -> bool {
        self.0 >= STORED
    }

    /// Whether some words start with `key`, with no branch for each.
    #[inline(always)]
    pub(crate) fn are_same<const N: usize>(key: &[Self; N], words: &[Self]) -> bool {
        let mut difference = 0;
        for at in 0..N {
            difference |= key[at].0 ^ words[at].0;
        }
        difference == 0
    }

    /// Whether no other word has the same meaning.
    #[inline]
    pub(crate) fn is_exact(self) -> bool {
        self.0 < INEXACT
    }
}
