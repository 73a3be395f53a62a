//! A row that says, for each position, how weak the hole must be for a subformula to hold there.

use std::ops::Range;

use super::{Bits, Junction, Track};

/// Lower is better: 0 holds with any bound, and [`Needs::NEVER`] with none. So "and" is the maximum
/// and "or" the minimum.
#[derive(Clone, Debug)]
pub(crate) struct Needs(pub(crate) Vec<u32>);

impl Needs {
    pub(crate) const NEVER: u32 = u32::MAX;

    pub(crate) fn of(bits: &Bits) -> Self {
        let packed = bits.packed();
        Self((0..packed.len()).map(|position| Self::value(packed.get(position))).collect())
    }

    /// Saves widening `bits` into a row of its own, which on a long trace costs more than combining.
    pub(crate) fn combined_with_bits(mut self, bits: &Bits, junction: Junction) -> Self {
        let deciding = junction == Junction::Or;
        let bits = bits.packed();
        for (position, need) in self.0.iter_mut().enumerate() {
            *need =
                std::hint::select_unpredictable(bits.get(position) == deciding, Self::value(deciding), *need);
        }
        self
    }
}

/// Van Herk's sliding window, in place: a window is the end of one block and the start of the next.
fn slide(values: &mut [u32], width: usize, join: impl Fn(u32, u32) -> u32) {
    let mut blocks = values.chunks_mut(width + 1).peekable();
    while let Some(block) = blocks.next() {
        let mut suffix = block[block.len() - 1];
        for value in block.iter_mut().rev() {
            suffix = join(suffix, *value);
            *value = suffix;
        }
        let Some(next) = blocks.peek() else { break };
        let mut prefix = next[0];
        for (offset, value) in block[1..].iter_mut().enumerate() {
            prefix = next.get(offset).map_or(prefix, |&later| join(prefix, later));
            *value = join(*value, prefix);
        }
    }
}

fn sweep(
    q: &mut [u32],
    p: Option<&Needs>,
    mut later: u32,
    join: impl Fn(u32, u32) -> u32,
    meet: impl Fn(u32, u32) -> u32,
) {
    for (position, value) in q.iter_mut().enumerate().rev() {
        later = join(*value, p.map_or(later, |p| meet(p.0[position], later)));
        *value = later;
    }
}

impl Track for Needs {
    type Value = u32;

    fn value(truth: bool) -> u32 {
        if truth { 0 } else { Self::NEVER }
    }

    fn filled(len: usize, value: u32) -> Self {
        Self(vec![value; len])
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, position: usize) -> u32 {
        self.0[position]
    }

    fn slice(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_vec())
    }

    fn append(&mut self, other: &Self) {
        self.0.reserve_exact(other.len());
        self.0.extend_from_slice(&other.0);
    }

    fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    fn reverse(&mut self) {
        self.0.reverse();
    }

    fn combine(&mut self, other: &Self, junction: Junction) {
        let pairs = self.0.iter_mut().zip(&other.0);
        match junction {
            Junction::And => pairs.for_each(|(need, &other)| *need = other.max(*need)),
            Junction::Or => pairs.for_each(|(need, &other)| *need = other.min(*need)),
        }
    }

    fn window(&mut self, width: usize, junction: Junction) {
        match junction {
            Junction::And => slide(&mut self.0, width, u32::max),
            Junction::Or => slide(&mut self.0, width, u32::min),
        }
    }

    fn sweep(&mut self, p: Option<&Self>, junction: Junction, after: u32) {
        match junction {
            Junction::And => sweep(&mut self.0, p, after, u32::max, u32::min),
            Junction::Or => sweep(&mut self.0, p, after, u32::min, u32::max),
        }
    }
}
