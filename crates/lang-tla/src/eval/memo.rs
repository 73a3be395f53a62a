//! Remembers results by their inputs.
//!
//! A step changes few variables, so most of a guard or an invariant has been evaluated on the same values
//! before. Nodes with the same inputs share a table, so that one row has all that is known of those values.
//! A table grows only while it misses, and the busy ones stay in the processor's cache. A node that gains
//! nothing by looking stops for a while.

use super::{Eval, Evaluator, Scratch};
use crate::program::{MOST_INPUTS, Memo, NodeId};
use crate::value::Value;

const FEWEST_BITS: u32 = 3;
const MOST_BITS: u32 = 14;
/// The most words in one thread's tables, beyond their first few rows.
const MOST_WORDS: usize = 1 << 22;
/// What a miss costs, in the units of a node's cost.
const MISS: i32 = 10;
const PATIENCE: i32 = 8192 * MISS;
const SLEEP: u32 = 1 << 18;

/// Each row is some inputs and then a column for each result. A new row replaces the one in its place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    words: Box<[Value]>,
    width: usize,
    bits: u32,
    /// How many rows have been started since it last grew.
    started: u32,
}

/// Whether a memo pays.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Account {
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
        (hash(key) << self.bits >> 32) as usize * self.width
    }

    #[inline(always)]
    pub(crate) fn get<const N: usize>(&self, key: &[Value; N], column: usize) -> Option<Value> {
        let row = self.words.get(self.start(key)..)?.get(..self.width)?;
        let result = *row.get(N + column)?;
        (Value::are_same(key, row) && result != Value::UNSET).then_some(result)
    }

    /// Gives the number of words by which the table grew. It gains rows only up to `most_bits`.
    #[inline]
    pub(crate) fn insert<const N: usize>(
        &mut self,
        key: &[Value; N],
        column: usize,
        value: Value,
        most_bits: u32,
    ) -> usize {
        let before = self.words.len();
        if self.width <= N + column {
            self.rebuild::<N>(self.bits.max(FEWEST_BITS), N + column + 1);
        } else if self.bits < most_bits && self.started > 1 << self.bits >> 1 {
            self.rebuild::<N>(self.bits + 1, self.width);
        }
        let start = self.start(key);
        let row = &mut self.words[start..start + self.width];
        if !Value::are_same(key, row) {
            row[..N].copy_from_slice(key);
            row[N..].fill(Value::UNSET);
            self.started = self.started.saturating_add(1);
        }
        row[N + column] = value;
        self.words.len() - before
    }

    #[cold]
    fn rebuild<const N: usize>(&mut self, bits: u32, width: usize) {
        let empty = Self { words: vec![Value::UNSET; width << bits].into(), width, bits, started: 0 };
        let old = std::mem::replace(self, empty);
        for row in old.words.chunks(old.width.max(1)).filter(|row| row[0] != Value::UNSET) {
            let start = self.start::<N>(&std::array::from_fn(|at| row[at]));
            self.words[start..start + row.len()].copy_from_slice(row);
        }
    }
}

impl Evaluator<'_> {
    #[inline(always)]
    pub(super) fn remembered(&mut self, memo: &Memo, body: NodeId) -> Eval<Value> {
        const { assert!(MOST_INPUTS == 6) };
        match memo.arity {
            1 => self.recall::<1>(memo, body),
            2 => self.recall::<2>(memo, body),
            3 => self.recall::<3>(memo, body),
            4 => self.recall::<4>(memo, body),
            5 => self.recall::<5>(memo, body),
            6 => self.recall::<6>(memo, body),
            _ => self.evaluate(body),
        }
    }

    #[inline(never)]
    fn recall<const N: usize>(&mut self, memo: &Memo, body: NodeId) -> Eval<Value> {
        let Scratch { accounts, tables, slots, .. } = &mut *self.scratch;
        let account = &mut accounts[memo.number as usize];
        if account.asleep > 0 {
            account.asleep -= 1;
            return self.evaluate(body);
        }
        let key: [Value; N] = std::array::from_fn(|at| slots[memo.inputs[at] as usize]);
        let Some(known) = tables[memo.table as usize].get(&key, memo.column as usize) else {
            return self.learn(memo, key, body);
        };
        account.profit = (account.profit + memo.saving).min(PATIENCE);
        Ok(known)
    }

    #[inline(never)]
    fn learn<const N: usize>(&mut self, memo: &Memo, key: [Value; N], body: NodeId) -> Eval<Value> {
        let value = self.evaluate(body)?;
        let Scratch { accounts, tables, table_words, .. } = &mut *self.scratch;
        let account = &mut accounts[memo.number as usize];
        account.profit -= MISS;
        if account.profit < -PATIENCE {
            *account = Account { profit: -PATIENCE / 2, asleep: SLEEP };
        }
        let most_bits = if *table_words < MOST_WORDS { MOST_BITS } else { 0 };
        *table_words += tables[memo.table as usize].insert(&key, memo.column as usize, value, most_bits);
        Ok(value)
    }
}
