//! The set of states that a search has found, numbered in the order that they were added.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};
use std::ops::{Index, Range};

use certes_base::{Budget, StopReason};
use rustc_hash::FxBuildHasher;

use crate::Model;
use crate::graph::number;

/// What tells one state from another.
pub(super) struct Key<S> {
    hash: u64,
    /// Boxed, so that a search without merging moves less.
    representative: Option<Box<S>>,
}

/// How keys are made.
#[derive(Clone, Copy)]
pub(super) struct Keying {
    pub(super) merges: bool,
    pub(super) fingerprints: bool,
}

impl Keying {
    #[inline]
    pub(super) fn key<M: Model>(self, model: &M, state: &M::State) -> Result<Key<M::State>, M::Error> {
        let representative = if self.merges { Some(Box::new(model.representative(state)?)) } else { None };
        let compared = representative.as_deref().unwrap_or(state);
        let hash = if self.fingerprints {
            let mut strong = DefaultHasher::new();
            compared.hash(&mut strong);
            strong.finish()
        } else {
            FxBuildHasher.hash_one(compared).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Ok(Key { hash, representative })
    }
}

pub(super) struct Store<M: Model> {
    /// The states from number `forgotten` on.
    states: Vec<M::State>,
    forgotten: usize,
    pub(super) keying: Keying,
    /// One for each state, if states are merged and compared exactly.
    representatives: Vec<M::State>,
    fingerprints: Option<Vec<u64>>,
    /// An open-addressed table of a hash's upper half and a state's number plus one. Unlike a library's
    /// table it grows without reading a state, and its slots can be fetched ahead.
    index: Vec<u64>,
    heap_bytes: usize,
}

impl<M: Model> Store<M> {
    pub(super) fn new(keying: Keying) -> Self {
        Self {
            states: Vec::new(),
            forgotten: 0,
            keying,
            representatives: Vec::new(),
            fingerprints: keying.fingerprints.then(Vec::new),
            index: vec![0; 16],
            heap_bytes: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.forgotten + self.states.len()
    }

    /// A state, unless only its fingerprint is left.
    pub(super) fn get(&self, number: usize) -> Option<&M::State> {
        self.states.get(number.checked_sub(self.forgotten)?)
    }

    pub(super) fn range(&self, numbers: Range<usize>) -> &[M::State] {
        &self.states[numbers.start - self.forgotten..numbers.end - self.forgotten]
    }

    /// Whether `state` is the one that was stored under `number`.
    pub(super) fn is(&self, model: &M, number: usize, state: &M::State) -> bool {
        match self.get(number) {
            Some(stored) => stored == state,
            None => self.keying.key(model, state).is_ok_and(|key| self.matches(number, &key, state)),
        }
    }

    #[inline]
    fn matches(&self, number: usize, key: &Key<M::State>, state: &M::State) -> bool {
        match (&self.fingerprints, &key.representative) {
            (Some(fingerprints), _) => fingerprints[number] == key.hash,
            (None, Some(representative)) => self.representatives[number] == **representative,
            (None, None) => self.states[number] == *state,
        }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((hash >> 32 << 32) >> (64 - self.index.len().trailing_zeros())) as usize
    }

    /// Reads the slots of many keys at once, so that their cache misses overlap.
    #[inline]
    pub(super) fn fetch<'k>(&self, keys: impl Iterator<Item = &'k Key<M::State>>)
    where
        M::State: 'k,
    {
        std::hint::black_box(keys.fold(0, |all, key| all ^ self.index[self.home(key.hash)]));
    }

    /// The state's number, or else the empty slot where it belongs.
    #[inline]
    pub(super) fn find(&self, key: &Key<M::State>, state: &M::State) -> Result<u32, usize> {
        let mut slot = self.home(key.hash);
        loop {
            let entry = self.index[slot];
            if entry == 0 {
                return Err(slot);
            }
            if entry >> 32 == key.hash >> 32 && self.matches(entry as u32 as usize - 1, key, state) {
                return Ok(entry as u32 - 1);
            }
            slot = (slot + 1) & (self.index.len() - 1);
        }
    }

    /// Stores a state in the slot that [`find`](Self::find) gave for it.
    #[inline]
    pub(super) fn add(
        &mut self,
        model: &M,
        slot: usize,
        key: Key<M::State>,
        state: M::State,
        budget: &Budget,
    ) -> Result<u32, StopReason> {
        budget.check_states(self.len() as u64 + 1)?;
        let count = number(self.len() + 1)?;
        self.index[slot] = (key.hash >> 32 << 32) | u64::from(count);
        self.heap_bytes += model.heap_bytes(&state);
        self.states.push(state);
        if let Some(fingerprints) = &mut self.fingerprints {
            fingerprints.push(key.hash);
        } else if let Some(representative) = key.representative {
            self.heap_bytes += model.heap_bytes(&representative);
            self.representatives.push(*representative);
        }
        if self.len() > self.index.len() / 8 * 5 {
            self.grow();
        }
        Ok(count - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let doubled = vec![0; 2 * self.index.len()];
        for entry in std::mem::replace(&mut self.index, doubled).into_iter().filter(|&entry| entry != 0) {
            let mut slot = self.home(entry);
            while self.index[slot] != 0 {
                slot = (slot + 1) & (self.index.len() - 1);
            }
            self.index[slot] = entry;
        }
    }

    /// Drops the states before `number`, if fingerprints can stand for them.
    pub(super) fn forget_before(&mut self, model: &M, number: usize) {
        let count = number - self.forgotten;
        if self.fingerprints.is_some() && 2 * count >= self.states.len() {
            let freed: usize = self.states.drain(..count).map(|state| model.heap_bytes(&state)).sum();
            self.heap_bytes = self.heap_bytes.saturating_sub(freed);
            self.forgotten = number;
        }
    }

    /// Frees what only adding and finding need.
    pub(super) fn drop_index(&mut self) {
        self.index = Vec::new();
    }

    pub(super) fn bytes(&self) -> usize {
        let words = self.index.len() + self.fingerprints.as_ref().map_or(0, Vec::len);
        (self.states.len() + self.representatives.len()) * size_of::<M::State>() + 8 * words + self.heap_bytes
    }
}

impl<M: Model> Index<usize> for Store<M> {
    type Output = M::State;

    #[inline]
    fn index(&self, number: usize) -> &M::State {
        &self.states[number - self.forgotten]
    }
}
