//! The table of stored values, which threads read without locks and add to under many small ones.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{BOOLEANS, Buffer, INEXACT, MARKERS, STORED, TEXTS, Value};

const CHUNK_BITS: u32 = 17;
const CHUNK_WORDS: usize = 1 << CHUNK_BITS;
const CHUNKS: usize = 1 << (30 - CHUNK_BITS);
const SHARDS: usize = 256;
const RECENT: usize = 1 << 15;
const SHAPE_BITS: u32 = 3;

/// What a stored value's words mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Its elements, in order.
    Set,
    /// The values of a function whose domain is `1..n`.
    Sequence,
    /// Any other function's domain, then its values.
    Function,
    /// The halves of an integer that is not small.
    Integer,
    /// The characters of a string that the specification does not spell out.
    Text,
    /// A set or function too large to list: the node that defines it, then that node's inputs.
    Suspended,
    /// Not a stored value.
    Inline,
}

/// The words of a stored value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Items<'h>(&'h [AtomicU32]);

impl<'h> Items<'h> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn at(self, index: usize) -> Value {
        Value(self.0[index].load(Relaxed))
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<Value> {
        self.0.get(index).map(|word| Value(word.load(Relaxed)))
    }

    #[inline(always)]
    pub(crate) fn position(self, value: Value) -> Option<usize> {
        self.0.iter().position(|word| word.load(Relaxed) == value.0)
    }

    /// The first pair of words at the same position that differ.
    #[inline(always)]
    pub(crate) fn difference(self, other: Self) -> Option<(Value, Value)> {
        for at in 0..self.len().min(other.len()) {
            if self.at(at) != other.at(at) {
                return Some((self.at(at), other.at(at)));
            }
        }
        None
    }

    #[inline]
    pub(crate) fn split_at(self, count: usize) -> (Self, Self) {
        let (before, after) = self.0.split_at(count);
        (Self(before), Self(after))
    }

    /// All but the first.
    #[inline]
    pub(crate) fn rest(self) -> Self {
        Self(self.0.get(1..).unwrap_or_default())
    }

    #[inline]
    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + 'h {
        self.0.iter().map(|word| Value(word.load(Relaxed)))
    }
}

/// The strings and model values that a specification spells out, in TLC's order.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    pub(crate) texts: IndexSet<String, FxBuildHasher>,
    pub(crate) model_values: IndexSet<String, FxBuildHasher>,
}

#[derive(Debug, Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, Value)>>);

#[derive(Debug)]
pub(crate) struct Heap {
    /// With its length in its type, reading an address needs no check of it.
    chunks: Box<[OnceLock<Box<[AtomicU32]>>; CHUNKS]>,
    shards: Box<[Shard]>,
    chunks_used: AtomicUsize,
    bytes: AtomicUsize,
    pub(super) vocabulary: Vocabulary,
    /// For each model value named like `T_x`, its type `T`.
    pub(super) types: Vec<Option<char>>,
    pub(super) has_types: bool,
}

/// One thread's part in adding to a heap.
#[derive(Debug)]
pub(crate) struct Interner {
    /// Values by their hash, which mostly spares taking a lock.
    recent: Box<[(u32, Value)]>,
    /// The addresses that this thread may fill.
    free: std::ops::Range<usize>,
}

impl Default for Interner {
    fn default() -> Self {
        Self { recent: vec![(0, Value::EMPTY_SET); RECENT].into(), free: 0..0 }
    }
}

impl Heap {
    /// The most words in one value.
    pub(crate) const LARGEST: usize = 1 << 26;
    /// The bytes at which addresses may run out.
    pub(crate) const CAPACITY: usize = u32::MAX as usize;

    pub(crate) fn new(vocabulary: Vocabulary) -> Self {
        let kind =
            |name: &String| name.chars().next().filter(|_| name.len() > 2 && name.get(1..2) == Some("_"));
        let heap = Self {
            chunks: Box::from_iter((0..CHUNKS).map(|_| OnceLock::new()))
                .try_into()
                .expect("there are that many"),
            shards: (0..SHARDS).map(|_| Shard::default()).collect(),
            chunks_used: AtomicUsize::new(1),
            bytes: AtomicUsize::new(0),
            has_types: vocabulary.model_values.iter().any(|name| kind(name).is_some()),
            types: vocabulary.model_values.iter().map(kind).collect(),
            vocabulary,
        };
        heap.chunks[0]
            .get_or_init(|| [Shape::Set, Shape::Sequence].map(|empty| (empty as u32).into()).into());
        heap
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    #[inline(always)]
    fn words_from(&self, address: usize) -> &[AtomicU32] {
        let chunk = self.chunks[address >> CHUNK_BITS].get().map_or(&[][..], |chunk| chunk);
        &chunk[address % CHUNK_WORDS..]
    }

    #[inline(always)]
    pub(crate) fn open(&self, value: Value) -> (Shape, Items<'_>) {
        if !value.is_stored() {
            return (Shape::Inline, Items::default());
        }
        let words = self.words_from((value.0 & !INEXACT) as usize);
        let header = words[0].load(Relaxed);
        let shape = match header % (1 << SHAPE_BITS) {
            0 => Shape::Set,
            1 => Shape::Sequence,
            2 => Shape::Function,
            3 => Shape::Integer,
            4 => Shape::Text,
            5 => Shape::Suspended,
            _ => Shape::Inline,
        };
        (shape, Items(&words[1..=(header >> SHAPE_BITS) as usize]))
    }

    #[inline(always)]
    fn is(&self, value: Value, shape: Shape, words: &[Value]) -> bool {
        let (stored_shape, stored) = self.open(value);
        stored_shape == shape && stored.len() == words.len() && stored.iter().zip(words).all(|(a, b)| a == *b)
    }

    /// The value with these words, or `None` if there is no room for it.
    #[inline]
    pub(crate) fn intern(&self, interner: &mut Interner, shape: Shape, words: &[Value]) -> Option<Value> {
        let mix = |hash: u64, word: &Value| (hash.rotate_left(26) ^ u64::from(word.0)).wrapping_mul(SPREAD);
        let hash = (words.iter().fold(shape as u64, mix) >> 32) as u32;
        let (recent_hash, recent) = interner.recent[hash as usize % RECENT];
        if recent_hash == hash && self.is(recent, shape, words) {
            return Some(recent);
        }
        let value = self.find_or_add(interner, hash, shape, words)?;
        interner.recent[hash as usize % RECENT] = (hash, value);
        Some(value)
    }

    fn find_or_add(
        &self,
        interner: &mut Interner,
        hash: u32,
        shape: Shape,
        words: &[Value],
    ) -> Option<Value> {
        if words.is_empty() && matches!(shape, Shape::Set | Shape::Sequence) {
            return Some(if shape == Shape::Set { Value::EMPTY_SET } else { Value::EMPTY_SEQUENCE });
        }
        let wide = |hash: u32| u64::from(hash).wrapping_mul(SPREAD);
        let mut table = self.shards[(hash >> 24) as usize].0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it =
            |&(stored_hash, stored): &(u32, Value)| stored_hash == hash && self.is(stored, shape, words);
        if let Some(&(_, known)) = table.find(wide(hash), is_it) {
            return Some(known);
        }
        let address = self.allocate(interner, words.len() + 1)?;
        let header = (words.len() as u32) << SHAPE_BITS | shape as u32;
        let contents = [header].into_iter().chain(words.iter().map(|word| word.0));
        self.words_from(address).iter().zip(contents).for_each(|(cell, word)| cell.store(word, Relaxed));
        let is_exact = shape != Shape::Suspended && words.iter().all(|word| word.is_exact());
        let value = Value(address as u32 | if is_exact { STORED } else { INEXACT });
        let before = table.allocation_size();
        table.insert_unique(wide(hash), (hash, value), |&(hash, _)| wide(hash));
        if table.allocation_size() > before {
            self.bytes.fetch_add(table.allocation_size() - before, Relaxed);
        }
        Some(value)
    }

    fn allocate(&self, interner: &mut Interner, words: usize) -> Option<usize> {
        if interner.free.len() < words {
            let number = self.chunks_used.fetch_add(1, Relaxed);
            let (chunk, size) =
                (self.chunks.get(number).filter(|_| words <= Self::LARGEST)?, words.max(CHUNK_WORDS));
            chunk.get_or_init(|| (0..size).map(|_| AtomicU32::new(0)).collect());
            self.bytes.fetch_add(4 * size, Relaxed);
            interner.free = number << CHUNK_BITS..(number << CHUNK_BITS) + size;
        }
        interner.free.start += words;
        Some(interner.free.start - words)
    }

    #[inline]
    pub(crate) fn integer(&self, interner: &mut Interner, number: i32) -> Option<Value> {
        Value::small(number.into()).or_else(|| {
            let halves =
                [number as u32 >> 16, number as u32 & 0xffff].map(|half| Value::count(half as usize));
            self.intern(interner, Shape::Integer, &halves)
        })
    }

    #[inline(always)]
    pub(crate) fn as_integer(&self, value: Value) -> Option<i32> {
        value.as_small().or_else(|| self.as_large(value))
    }

    #[cold]
    #[inline(never)]
    fn as_large(&self, value: Value) -> Option<i32> {
        let (Shape::Integer, halves) = self.open(value) else { return None };
        Some(halves.at(0).as_small()? << 16 | halves.at(1).as_small()?)
    }

    pub(crate) fn text(&self, interner: &mut Interner, text: &str) -> Option<Value> {
        self.vocabulary.texts.get_index_of(text).map(|index| Value(TEXTS + index as u32)).or_else(|| {
            let characters =
                Buffer::from_iter(text.chars().map(|character| Value::count(character as usize)));
            self.intern(interner, Shape::Text, &characters)
        })
    }

    pub(crate) fn as_text(&self, value: Value) -> Option<std::borrow::Cow<'_, str>> {
        if (TEXTS..MARKERS).contains(&value.0) {
            return Some(self.vocabulary.texts[(value.0 - TEXTS) as usize].as_str().into());
        }
        let (Shape::Text, characters) = self.open(value) else { return None };
        characters.iter().map(|code| char::from_u32(code.as_small()? as u32)).collect()
    }

    pub(crate) fn model_value(&self, name: &str) -> Option<Value> {
        self.vocabulary.model_values.get_index_of(name).map(|index| Value(index as u32))
    }

    pub(crate) fn model_values(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.vocabulary.model_values.len() as u32).map(Value)
    }

    pub(crate) fn as_model_value(&self, value: Value) -> Option<&str> {
        (value.0 < BOOLEANS).then(|| self.vocabulary.model_values[value.0 as usize].as_str())
    }

    /// A function's keys, unless they are `1..n`, and its values.
    #[inline]
    pub(crate) fn as_function(&self, value: Value) -> Option<(Option<Items<'_>>, Items<'_>)> {
        match self.open(value) {
            (Shape::Sequence, values) => Some((None, values)),
            (Shape::Function, words) => Some((Some(self.open(words.at(0)).1), words.rest())),
            _ => None,
        }
    }

    /// A function's keys with their values.
    pub(crate) fn pairs(&self, value: Value) -> Option<impl ExactSizeIterator<Item = (Value, Value)>> {
        let (keys, values) = self.as_function(value)?;
        let key = move |index| keys.map_or(Value::count(index + 1), |keys| keys.at(index));
        Some(values.iter().enumerate().map(move |(index, value)| (key(index), value)))
    }
}

const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
