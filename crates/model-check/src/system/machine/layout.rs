//! Where each variable lies in a packed state or label.

use smallvec::SmallVec;

use super::code::TooWide;
use crate::system::Terms;
use crate::system::replay::Row;
use crate::system::terms::Number;
use crate::system::types::Members;

/// The positions of some variables' values in their domains, side by side.
pub(crate) type Packed = SmallVec<[u64; 2]>;

#[derive(Debug)]
pub(super) struct Field {
    pub(super) members: Members,
    pub(super) is_input: bool,
    word: usize,
    shift: u32,
    mask: u64,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) fields: Vec<Field>,
    /// The words in a state, and in a label.
    pub(super) words: [usize; 2],
}

impl Field {
    #[inline]
    pub(super) fn read(&self, packed: &[u64]) -> i128 {
        self.members.nth((packed[self.word] >> self.shift & self.mask).into())
    }

    #[inline]
    pub(super) fn write(&self, packed: &mut [u64], index: u128) {
        packed[self.word] = packed[self.word] & !(self.mask << self.shift) | (index as u64) << self.shift;
    }
}

impl Layout {
    pub(super) fn new(terms: &Terms) -> Result<Self, TooWide> {
        let (mut fields, mut ends) = (Vec::new(), [(0, 0); 2]);
        for variable in &terms.variables {
            let bits = variable.members.bits().filter(|&bits| bits <= 64).ok_or(TooWide)?;
            let (word, used) = &mut ends[usize::from(variable.is_input)];
            if *used + bits.max(1) > 64 {
                (*word, *used) = (*word + 1, 0);
            }
            let (members, mask) = (variable.members.clone(), ((1_u128 << bits) - 1) as u64);
            fields.push(Field { members, is_input: variable.is_input, word: *word, shift: *used, mask });
            *used += bits;
        }
        Ok(Self { fields, words: ends.map(|(word, _)| word + 1) })
    }

    /// Without a label, each input has its first value.
    pub(super) fn row(&self, state: &[u64], label: Option<&Packed>) -> Row {
        let value = |field: &Field| match (field.is_input, label) {
            (false, _) => field.read(state),
            (true, Some(label)) => field.read(label),
            (true, None) => field.members.nth(0),
        };
        self.fields.iter().map(|field| Number::from_integer(value(field).into())).collect()
    }
}
