//! Remembers results by their inputs.
//!
//! A step changes few variables, so most of a guard or an invariant has been evaluated on the same values
//! before. Where that turns out to be false, the node stops looking for a while.

use super::{Eval, Evaluator};
use crate::program::{MOST_INPUTS, NodeId, Slot};
use crate::value::Value;

const FEWEST_ENTRIES: usize = 1 << 8;
const MOST_ENTRIES: usize = 1 << 16;
/// What a miss costs, in the units of a node's cost.
const MISS: i32 = 8;
const PATIENCE: i32 = 4096 * MISS;
const SLEEP: u32 = 1 << 17;

/// A number for the question, then its inputs.
type Key = [u32; MOST_INPUTS + 1];

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Entry {
    key: Key,
    value: Value,
}

#[derive(Clone, Copy, Debug, Default)]
struct Record {
    /// The time saved of late, less the time lost.
    profit: i32,
    /// How many more evaluations will not look.
    asleep: u32,
}

#[derive(Debug)]
pub(super) struct Memos {
    entries: Vec<Entry>,
    records: Vec<Record>,
    stored: usize,
}

impl Default for Memos {
    fn default() -> Self {
        Self { entries: vec![VACANT; FEWEST_ENTRIES], records: Vec::new(), stored: 0 }
    }
}

const VACANT: Entry = Entry { key: [u32::MAX; MOST_INPUTS + 1], value: Value::UNSET };
/// The question of a value's image under a permutation.
const IMAGE: u32 = u32::MAX - 1;

#[inline]
fn mix(hash: u64, word: u32) -> u64 {
    (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Memos {
    #[inline]
    pub(super) fn fit(&mut self, memos: usize) {
        if self.records.len() < memos {
            self.records.resize(memos, Record::default());
        }
    }

    #[inline]
    fn entry(&mut self, hash: u64) -> &mut Entry {
        let index = (hash >> 40) as usize & (self.entries.len() - 1);
        &mut self.entries[index]
    }

    #[inline]
    fn store(&mut self, hash: u64, key: Key, value: Value) {
        self.stored += 1;
        if self.stored > self.entries.len() && self.entries.len() < MOST_ENTRIES {
            self.entries = vec![VACANT; 4 * self.entries.len()];
        }
        *self.entry(hash) = Entry { key, value };
    }
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn remembered(&mut self, number: u32, inputs: &[Slot], body: NodeId) -> Eval<Value> {
        let record = &mut self.scratch.memos.records[number as usize];
        if record.asleep > 0 {
            record.asleep -= 1;
            return self.value(body);
        }
        let (mut key, mut hash) = ([0; MOST_INPUTS + 1], mix(0, number));
        key[0] = number;
        for (word, &slot) in key[1..].iter_mut().zip(inputs) {
            *word = self.slot(slot).bits();
            hash = mix(hash, *word);
        }
        let memos = &mut self.scratch.memos;
        let entry = memos.entry(hash);
        let is_hit = entry.key.iter().zip(&key).take(inputs.len() + 1).all(|(a, b)| a == b);
        let (known, record) = (entry.value, &mut memos.records[number as usize]);
        if is_hit {
            record.profit = (record.profit + self.program.savings[number as usize]).min(PATIENCE);
            return Ok(known);
        }
        record.profit -= MISS;
        if record.profit < -PATIENCE {
            *record = Record { profit: -PATIENCE / 2, asleep: SLEEP };
        }
        let value = self.value(body)?;
        self.scratch.memos.store(hash, key, value);
        Ok(value)
    }

    /// The image of a value under the permutation with this number.
    #[inline]
    pub(crate) fn remembered_image(
        &mut self,
        value: Value,
        permutation: u32,
        compute: impl FnOnce(&mut Self) -> Eval<Value>,
    ) -> Eval<Value> {
        let key = [IMAGE, value.bits(), permutation, 0, 0, 0, 0];
        let hash = mix(mix(1, value.bits()), permutation);
        let entry = self.scratch.memos.entry(hash);
        if entry.key[..3] == key[..3] {
            return Ok(entry.value);
        }
        let image = compute(self)?;
        self.scratch.memos.store(hash, key, image);
        Ok(image)
    }
}
