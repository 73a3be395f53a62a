//! Remembers results by their inputs.
//!
//! A step changes few variables, so most of a guard or an invariant has been evaluated on the same values
//! before. Each node has a table of its own, which grows only while it misses, so that the busy ones stay
//! in the processor's cache. A node whose table does not pay stops looking for a while.

use super::{Eval, Evaluator};
use crate::program::{MOST_INPUTS, NodeId, Slot};
use crate::value::Value;

const FEWEST_BITS: u32 = 3;
const MOST_BITS: u32 = 14;
/// The most words in one thread's tables, beyond their first few entries.
const MOST_WORDS: usize = 1 << 22;
/// What a miss costs, in the units of a node's cost.
const MISS: i32 = 10;
const PATIENCE: i32 = 8192 * MISS;
const SLEEP: u32 = 1 << 18;

/// Each entry is some inputs and then their result. A new entry replaces the one in its place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    words: Box<[Value]>,
    bits: u32,
    stored: u32,
    /// The time saved of late, less the time lost.
    profit: i32,
    /// How many more evaluations will not look.
    asleep: u32,
}

#[inline(always)]
fn hash<const N: usize>(key: &[Value; N]) -> u64 {
    let mix = |hash: u64, word: &Value| {
        (hash.rotate_left(26) ^ u64::from(word.bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    key.iter().fold(0, mix) >> 32
}

impl Table {
    #[inline(always)]
    fn start<const N: usize>(&self, key: &[Value; N]) -> usize {
        (hash(key) << self.bits >> 32) as usize * (N + 1)
    }

    #[inline(always)]
    pub(crate) fn get<const N: usize>(&self, key: &[Value; N]) -> Option<Value> {
        let start = self.start(key);
        let entry = self.words.get(start..start + N + 1)?;
        (Value::are_same(key, entry) && entry[N] != Value::UNSET).then_some(entry[N])
    }

    /// Gives the number of words by which the table grew, which it does only up to `most_bits`.
    #[inline]
    pub(crate) fn insert<const N: usize>(&mut self, key: &[Value; N], value: Value, most_bits: u32) -> usize {
        let before = self.words.len();
        self.stored = self.stored.saturating_add(1);
        if before == 0 || (self.bits < most_bits && self.stored > 1 << self.bits >> 1) {
            (self.bits, self.stored) = ((self.bits + 1).max(FEWEST_BITS), 0);
            let old = std::mem::replace(&mut self.words, vec![Value::UNSET; (N + 1) << self.bits].into());
            for entry in old.chunks(N + 1).filter(|entry| entry[N] != Value::UNSET) {
                self.put::<N>(&std::array::from_fn(|at| entry[at]), entry[N]);
            }
        }
        self.put(key, value);
        self.words.len() - before
    }

    #[inline]
    fn put<const N: usize>(&mut self, key: &[Value; N], value: Value) {
        let start = self.start(key);
        self.words[start..start + N].copy_from_slice(key);
        self.words[start + N] = value;
    }
}

impl Evaluator<'_> {
    #[inline(always)]
    pub(super) fn remembered(&mut self, number: u32, inputs: &[Slot], body: NodeId) -> Eval<Value> {
        const { assert!(MOST_INPUTS == 6) };
        match inputs.len() {
            1 => self.recall::<1>(number, inputs, body),
            2 => self.recall::<2>(number, inputs, body),
            3 => self.recall::<3>(number, inputs, body),
            4 => self.recall::<4>(number, inputs, body),
            5 => self.recall::<5>(number, inputs, body),
            6 => self.recall::<6>(number, inputs, body),
            _ => self.evaluate(body),
        }
    }

    #[inline(never)]
    fn recall<const N: usize>(&mut self, number: u32, inputs: &[Slot], body: NodeId) -> Eval<Value> {
        let table = &mut self.scratch.tables[number as usize];
        if table.asleep > 0 {
            table.asleep -= 1;
            return self.evaluate(body);
        }
        let key: [Value; N] = std::array::from_fn(|at| self.scratch.slots[inputs[at] as usize]);
        let Some(known) = table.get(&key) else { return self.learn(number, key, body) };
        table.profit = (table.profit + self.program.savings[number as usize]).min(PATIENCE);
        Ok(known)
    }

    #[inline(never)]
    fn learn<const N: usize>(&mut self, number: u32, key: [Value; N], body: NodeId) -> Eval<Value> {
        let value = self.evaluate(body)?;
        let table = &mut self.scratch.tables[number as usize];
        table.profit -= MISS;
        if table.profit < -PATIENCE {
            (table.profit, table.asleep) = (-PATIENCE / 2, SLEEP);
        }
        self.scratch.table_words +=
            table.insert(&key, value, if self.scratch.table_words < MOST_WORDS { MOST_BITS } else { 0 });
        Ok(value)
    }
}
