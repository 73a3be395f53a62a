//! A row of truth values, worked on a machine word at a time.

use std::ops::Range;

use super::{Junction, Track};

/// Bits past `len` are always zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packed {
    words: Vec<u64>,
    len: usize,
}

impl Packed {
    #[inline]
    pub(super) fn push(&mut self, bit: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[self.len / 64] |= u64::from(bit) << (self.len % 64);
        self.len += 1;
    }

    /// The first position from `from` on that holds `bit`.
    pub(super) fn find(&self, bit: bool, from: usize) -> Option<usize> {
        let flip = if bit { 0 } else { !0 };
        let found = (from / 64..self.words.len()).find_map(|index| {
            let skipped = if index == from / 64 { from % 64 } else { 0 };
            let word = (self.words[index] ^ flip) >> skipped << skipped;
            (word != 0).then(|| index * 64 + word.trailing_zeros() as usize)
        });
        found.filter(|&position| position < self.len)
    }

    pub(super) fn negate(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
        self.truncate(self.len);
    }

    /// The 64 bits from `position` on.
    fn word_at(&self, position: usize) -> u64 {
        let word = |index| u128::from(self.words.get(index).copied().unwrap_or(0));
        ((word(position / 64 + 1) << 64 | word(position / 64)) >> (position % 64)) as u64
    }

    fn any_within(&mut self, width: usize) {
        let mut next_one = usize::MAX;
        for (index, word) in self.words.iter_mut().enumerate().rev() {
            let base = index * 64;
            let original = *word;
            let mut covered = 0;
            while covered < width.min(63) {
                let step = (covered + 1).min(width.min(63) - covered);
                *word |= *word >> step;
                covered += step;
            }
            let first_reached = next_one.saturating_sub(width).saturating_sub(base);
            if first_reached < 64 {
                *word |= !0 << first_reached;
            }
            if original != 0 {
                next_one = base + original.trailing_zeros() as usize;
            }
        }
    }

    /// Read backwards, `q` generates a carry and `p` propagates it, so one addition sweeps a word.
    fn until(&mut self, p: impl Fn(usize) -> u64, after: bool) {
        let len = self.len;
        self.push(after);
        let mut carry = false;
        for (index, word) in self.words.iter_mut().enumerate().rev() {
            let generate = word.reverse_bits();
            let either = generate | p(index).reverse_bits();
            let sum = u128::from(generate) + u128::from(either) + u128::from(carry);
            let carries = (sum ^ u128::from(generate ^ either)) >> 1;
            carry = sum >> 64 != 0;
            *word = (carries as u64).reverse_bits();
        }
        self.truncate(len);
    }
}

impl Track for Packed {
    type Value = bool;

    fn value(truth: bool) -> bool {
        truth
    }

    fn filled(len: usize, value: bool) -> Self {
        let mut bits = Self { words: vec![if value { !0 } else { 0 }; len.div_ceil(64)], len };
        bits.truncate(len);
        bits
    }

    fn len(&self) -> usize {
        self.len
    }

    fn get(&self, position: usize) -> bool {
        self.words[position / 64] >> (position % 64) & 1 == 1
    }

    fn slice(&self, range: Range<usize>) -> Self {
        let len = range.len();
        let mut bits =
            Self { words: range.step_by(64).map(|position| self.word_at(position)).collect(), len };
        bits.truncate(len);
        bits
    }

    fn append(&mut self, other: &Self) {
        let used = self.len % 64;
        let mut copied = 0;
        if let Some(last) = self.words.last_mut().filter(|_| used > 0) {
            *last |= other.word_at(0) << used;
            copied = 64 - used;
        }
        self.words.extend((copied..other.len).step_by(64).map(|position| other.word_at(position)));
        self.len += other.len;
    }

    fn truncate(&mut self, len: usize) {
        self.len = len;
        self.words.truncate(len.div_ceil(64));
        if !len.is_multiple_of(64) {
            self.words[len / 64] &= (1 << (len % 64)) - 1;
        }
    }

    fn reverse(&mut self) {
        self.words.reverse();
        self.words.iter_mut().for_each(|word| *word = word.reverse_bits());
        let padded = self.words.len() * 64;
        *self = self.slice(padded - self.len..padded);
    }

    fn combine(&mut self, other: &Self, junction: Junction) {
        let pairs = self.words.iter_mut().zip(&other.words);
        match junction {
            Junction::And => pairs.for_each(|(word, other)| *word &= other),
            Junction::Or => pairs.for_each(|(word, other)| *word |= other),
        }
    }

    fn window(&mut self, width: usize, junction: Junction) {
        if junction == Junction::And {
            self.negate();
            self.any_within(width);
            self.negate();
        } else {
            self.any_within(width);
        }
    }

    fn sweep(&mut self, p: Option<&Self>, junction: Junction, after: bool) {
        let word = |p: &Self, index: usize| p.words.get(index).copied().unwrap_or(0);
        if junction == Junction::And {
            self.negate();
            self.until(|index| p.map_or(!0, |p| !word(p, index)), !after);
            self.negate();
        } else {
            self.until(|index| p.map_or(!0, |p| word(p, index)), after);
        }
    }
}
