//! The operators on strings and sequences: their sorts and their SMT-LIB names.

use crate::Sort;

/// An operator on strings and on sequences. Positions count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SeqOp {
    /// The empty sequence with this sort of element.
    Empty(Sort),
    /// The sequence of one element.
    Unit,
    /// A sequence's element at a position. Out of range it is arbitrary.
    Nth,
    /// Two or more operands joined.
    Concat,
    /// The length.
    Len,
    /// The part of length one at a position, or the empty one.
    At,
    /// The part from a position, of at most a length. It is empty if the position is out of range.
    Extract,
    /// Whether the second operand is a part of the first.
    Contains,
    /// Whether the first operand starts the second.
    IsPrefix,
    /// Whether the first operand ends the second.
    IsSuffix,
    /// Where the second operand first occurs in the first from a position on, or -1.
    IndexOf,
    /// The first operand with the first occurrence of the second replaced by the third.
    Replace,
    /// Whether a string comes before another in the lexicographic order.
    Lt,
    /// The number that a string of digits spells, or -1.
    ToInt,
    /// The digits of a number, or the empty string if it is negative.
    FromInt,
}

/// Each operator with its names on strings and on sequences.
pub(crate) const SEQ_NAMES: [(SeqOp, &str, &str); 14] = [
    (SeqOp::Unit, "", "seq.unit"),
    (SeqOp::Nth, "", "seq.nth"),
    (SeqOp::Concat, "str.++", "seq.++"),
    (SeqOp::Len, "str.len", "seq.len"),
    (SeqOp::At, "str.at", "seq.at"),
    (SeqOp::Extract, "str.substr", "seq.extract"),
    (SeqOp::Contains, "str.contains", "seq.contains"),
    (SeqOp::IsPrefix, "str.prefixof", "seq.prefixof"),
    (SeqOp::IsSuffix, "str.suffixof", "seq.suffixof"),
    (SeqOp::IndexOf, "str.indexof", "seq.indexof"),
    (SeqOp::Replace, "str.replace", "seq.replace"),
    (SeqOp::Lt, "str.<", ""),
    (SeqOp::ToInt, "str.to_int", ""),
    (SeqOp::FromInt, "str.from_int", ""),
];

impl SeqOp {
    pub(super) fn result_sort(&self, sorts: &[&Sort]) -> Option<Sort> {
        use Sort::{Bool, Int, Seq, String};
        Some(match (self, sorts) {
            (Self::Empty(element), []) => Sort::seq(element.clone()).ok()?,
            (Self::Unit, [element]) => Sort::seq((*element).clone()).ok()?,
            (Self::Nth, [Seq { element }, Int]) => (**element).clone(),
            (Self::Lt, [String, String]) => Bool,
            (Self::ToInt, [String]) => Int,
            (Self::FromInt, [Int]) => String,
            (_, [own @ (String | Seq { .. }), rest @ ..]) => match (self, rest) {
                (Self::Len, []) => Int,
                (Self::At, [Int]) | (Self::Extract, [Int, Int]) => (*own).clone(),
                (Self::Concat, [_, ..]) | (Self::Replace, [_, _]) if rest.iter().all(|sort| sort == own) => {
                    (*own).clone()
                }
                (Self::Contains | Self::IsPrefix | Self::IsSuffix, [other]) if other == own => Bool,
                (Self::IndexOf, [other, Int]) if other == own => Int,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `first` is the sort of the first operand, if there is one.
    pub(super) fn head(&self, first: Option<&Sort>, result: &Sort) -> String {
        match SEQ_NAMES.iter().find(|(op, ..)| op == self) {
            None => format!("(as seq.empty {result})"),
            Some(&(_, name, "") | &(_, "", name)) => name.to_owned(),
            Some(&(_, on_strings, _)) if first == Some(&Sort::String) => on_strings.to_owned(),
            Some(&(.., on_sequences)) => on_sequences.to_owned(),
        }
    }
}
