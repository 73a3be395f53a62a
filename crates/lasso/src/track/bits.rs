//! A row of truth values, in whichever of two forms suits it.

use std::borrow::Cow;
use std::ops::Range;

use super::packed::Packed;
use super::{Junction, Runs, Track};

/// Operations keep a row in runs for as long as all their operands are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Bits {
    Packed(Packed),
    Runs(Runs),
}

/// Evaluates one expression on either form.
macro_rules! either {
    ($bits:expr, $row:ident => $body:expr) => {
        match $bits {
            Bits::Packed($row) => $body,
            Bits::Runs($row) => $body,
        }
    };
}

impl Default for Bits {
    fn default() -> Self {
        Self::Packed(Packed::default())
    }
}

impl Bits {
    /// `value` at one position, and its opposite at all others.
    pub(crate) fn marking(position: usize, len: usize, value: bool) -> Self {
        let mut bits = Self::filled(position, !value);
        bits.append(&Self::filled(1, value));
        bits.append(&Self::filled(len - position - 1, !value));
        bits
    }

    #[inline]
    pub(crate) fn push(&mut self, bit: bool) {
        self.pack().push(bit);
    }

    pub(crate) fn negated(mut self) -> Self {
        either!(&mut self, row => row.negate());
        self
    }

    pub(crate) fn and(mut self, other: &Self) -> Self {
        self.combine(other, Junction::And);
        self
    }

    pub(crate) fn or(mut self, other: &Self) -> Self {
        self.combine(other, Junction::Or);
        self
    }

    /// The first position from `from` on that holds `bit`.
    pub(crate) fn find(&self, bit: bool, from: usize) -> Option<usize> {
        either!(self, row => row.find(bit, from))
    }

    /// The maximal runs of ones.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let run_from =
            |from| self.find(true, from).map(|start| start..self.find(false, start).unwrap_or(self.len()));
        std::iter::successors(run_from(0), move |run| run_from(run.end))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Packed(packed) => packed.len() / 8,
            Self::Runs(runs) => size_of_val(runs.ones()),
        }
    }

    pub(super) fn packed(&self) -> Cow<'_, Packed> {
        let runs = match self {
            Self::Packed(packed) => return Cow::Borrowed(packed),
            Self::Runs(runs) => runs,
        };
        let mut packed = Packed::default();
        for run in runs.ones() {
            packed.append(&Packed::filled(run.start - packed.len(), false));
            packed.append(&Packed::filled(run.len(), true));
        }
        packed.append(&Packed::filled(runs.len() - packed.len(), false));
        Cow::Owned(packed)
    }

    #[inline]
    fn pack(&mut self) -> &mut Packed {
        match self {
            Self::Packed(packed) => packed,
            Self::Runs(_) => {
                *self = Self::Packed(self.packed().into_owned());
                self.pack()
            }
        }
    }
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let mut packed = Packed::default();
        for bit in values {
            packed.push(bit);
        }
        Self::Packed(packed)
    }
}

impl Track for Bits {
    type Value = bool;

    fn value(truth: bool) -> bool {
        truth
    }

    fn filled(len: usize, value: bool) -> Self {
        Self::Runs(Runs::filled(len, value))
    }

    fn len(&self) -> usize {
        either!(self, row => row.len())
    }

    #[inline]
    fn get(&self, position: usize) -> bool {
        either!(self, row => row.get(position))
    }

    fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Packed(packed) => Self::Packed(packed.slice(range)),
            Self::Runs(runs) => Self::Runs(runs.slice(range)),
        }
    }

    fn append(&mut self, other: &Self) {
        match (self, other) {
            (Self::Runs(runs), Self::Runs(other)) => runs.append(other),
            (row, other) => row.pack().append(&other.packed()),
        }
    }

    fn truncate(&mut self, len: usize) {
        either!(self, row => row.truncate(len));
    }

    fn reverse(&mut self) {
        either!(self, row => row.reverse());
    }

    fn combine(&mut self, other: &Self, junction: Junction) {
        match (self, other) {
            (Self::Runs(runs), Self::Runs(other)) => runs.combine(other, junction),
            (row, other) => row.pack().combine(&other.packed(), junction),
        }
    }

    fn window(&mut self, width: usize, junction: Junction) {
        either!(self, row => row.window(width, junction));
    }

    fn sweep(&mut self, p: Option<&Self>, junction: Junction, after: bool) {
        match (self, p) {
            (Self::Runs(runs), None) => runs.sweep(None, junction, after),
            (Self::Runs(runs), Some(Self::Runs(p))) => runs.sweep(Some(p), junction, after),
            (row, p) => row.pack().sweep(p.map(Self::packed).as_deref(), junction, after),
        }
    }
}
