//! TLC's order on values, which decides what `CHOOSE` picks, and which values can be compared at all.

use std::cmp::Ordering;

use certes_syntax::with_stack;

use super::{Heap, Items, Shape, Value};

/// Up to this size, comparing every word is faster than bisecting.
const SCANNED: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    ModelValue,
    Boolean,
    Text,
    Integer,
    Set,
    Function,
    Suspended,
}

impl Heap {
    #[inline]
    pub(crate) fn kind(&self, value: Value) -> Kind {
        match self.open(value).0 {
            Shape::Inline => match value.0 >> 28 {
                0 => Kind::ModelValue,
                1 => Kind::Boolean,
                2 => Kind::Text,
                _ => Kind::Integer,
            },
            Shape::Set => Kind::Set,
            Shape::Sequence | Shape::Function => Kind::Function,
            Shape::Integer => Kind::Integer,
            Shape::Text => Kind::Text,
            Shape::Suspended => Kind::Suspended,
        }
    }

    /// A total order, which does not depend on where values are stored.
    #[inline]
    pub(crate) fn compare(&self, a: Value, b: Value) -> Ordering {
        if a == b || !(a.is_stored() || b.is_stored()) { a.0.cmp(&b.0) } else { self.compare_stored(a, b) }
    }

    fn compare_stored(&self, mut a: Value, mut b: Value) -> Ordering {
        loop {
            let ((shape, left), (other_shape, right)) = (self.open(a), self.open(b));
            let difference = match (shape, other_shape) {
                (Shape::Sequence, Shape::Function) | (Shape::Function, Shape::Sequence) => {
                    let keys = |value| self.pairs(value).into_iter().flatten().map(|(key, _)| key);
                    match keys(a).count().cmp(&keys(b).count()) {
                        Ordering::Equal => keys(a).zip(keys(b)).find(|(a, b)| a != b),
                        unequal => return unequal,
                    }
                }
                (Shape::Integer, _) | (_, Shape::Integer) if self.kind(a) == self.kind(b) => {
                    return self.as_integer(a).cmp(&self.as_integer(b));
                }
                _ if shape != other_shape || shape == Shape::Inline => {
                    return self.kind(a).cmp(&self.kind(b)).then(a.0.cmp(&b.0));
                }
                _ if left.len() != right.len() => return left.len().cmp(&right.len()),
                _ => left.difference(right),
            };
            match difference {
                Some(pair) if pair.0.is_stored() || pair.1.is_stored() => (a, b) = pair,
                Some((a, b)) => return a.0.cmp(&b.0),
                None => return Ordering::Equal,
            }
        }
    }

    /// Whether TLA+ says that two different words are unequal. It does not say so of `1` and `"a"`.
    #[inline(always)]
    pub(crate) fn are_distinct(&self, a: Value, b: Value) -> bool {
        let are_alike = a.0 >> 28 == b.0 >> 28 || a.0 >> 30 == 1 && b.0 >> 30 == 1;
        (are_alike && !a.is_stored() && !(a.is_model_value() && self.has_types)) || self.differ(a, b)
    }

    #[inline(never)]
    fn differ(&self, a: Value, b: Value) -> bool {
        if a.is_model_value() || b.is_model_value() {
            let kind = |value: Value| value.is_model_value().then(|| self.types[value.0 as usize]);
            return kind(a) == Some(None) || kind(b) == Some(None) || kind(a) == kind(b);
        }
        let ((shape, left), (other_shape, right)) = (self.open(a), self.open(b));
        let distinct = |(a, b): (Value, Value)| {
            a != b && if a.is_stored() { with_stack(|| self.differ(a, b)) } else { self.are_distinct(a, b) }
        };
        match (shape, other_shape) {
            (Shape::Set, Shape::Set) if !(a.is_exact() && b.is_exact()) => {
                left.len() == 0 || right.len() == 0
            }
            (Shape::Function, Shape::Function) if left.at(0) != right.at(0) => {
                distinct((left.at(0), right.at(0)))
            }
            (Shape::Set | Shape::Sequence | Shape::Function, _) if shape == other_shape => {
                left.len() != right.len() || left.iter().zip(right.iter()).any(distinct)
            }
            (Shape::Sequence, Shape::Function) | (Shape::Function, Shape::Sequence) => {
                let keys = |value| self.pairs(value).into_iter().flatten().map(|(key, _)| key);
                keys(a).count() != keys(b).count() || keys(a).zip(keys(b)).any(distinct)
            }
            _ => self.kind(a) == self.kind(b) && shape != Shape::Suspended,
        }
    }

    /// Whether finding an element of a set takes comparisons of whole values.
    pub(crate) fn is_bisected(&self, set: Value) -> bool {
        let elements = self.open(set).1;
        elements.len() > SCANNED && elements.at(elements.len() - 1).is_stored()
    }

    /// Where a value stands among a set's elements.
    #[inline(always)]
    pub(crate) fn position(&self, elements: Items<'_>, value: Value) -> Option<usize> {
        if elements.len() <= SCANNED { elements.position(value) } else { self.bisect(elements, value).ok() }
    }

    /// Where a value stands among a set's elements, or else where it would.
    #[inline(never)]
    pub(crate) fn bisect(&self, elements: Items<'_>, value: Value) -> Result<usize, usize> {
        let (mut low, mut high) = (0, elements.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.compare(elements.at(middle), value) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(middle),
                Ordering::Greater => high = middle,
            }
        }
        Err(low)
    }
}
