//! Strings and sequences as values.

use std::fmt;
use std::sync::Arc;

use num_traits::{Signed, ToPrimitive};

use super::{Unordered, canonical};
use crate::{BigInt, SeqOp, Sort, Term, Undetermined, Value};

/// SMT-LIB's alphabet ends here.
pub(crate) const LAST_CHARACTER: char = '\u{2ffff}';
/// Repeated joining doubles a length, so a small term can denote an enormous one.
const MAX_LENGTH: usize = 1 << 16;

/// A finite sequence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeqValue {
    element: Unordered<Sort>,
    items: Vec<Value>,
}

impl SeqValue {
    pub(crate) fn build(element: Sort, items: Vec<Value>) -> Value {
        Value::Seq(Arc::new(Self { element: Unordered(element), items }))
    }

    /// The sort of its elements.
    pub fn element_sort(&self) -> &Sort {
        &self.element.0
    }

    /// Its elements, in order.
    pub fn items(&self) -> &[Value] {
        &self.items
    }
}

impl fmt::Display for SeqValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = Vec::from_iter(self.items.iter().map(|item| format!("(seq.unit {item})")));
        match &units[..] {
            [] => write!(f, "(as seq.empty (Seq {}))", self.element_sort()),
            [only] => f.write_str(only),
            _ => write!(f, "(seq.++ {})", units.join(" ")),
        }
    }
}

/// A literal on one line, in which no character of the text can end it or start an escape.
pub(super) fn write_string(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_str("\"")?;
    for character in text.chars() {
        match character {
            ' '..='~' if !matches!(character, '"' | '\\') => write!(f, "{character}")?,
            _ => write!(f, "\\u{{{:x}}}", u32::from(character))?,
        }
    }
    f.write_str("\"")
}

/// What an operator that strings and sequences share gives.
enum Outcome<T> {
    Items(Vec<T>),
    Other(Value),
}

fn find<T: PartialEq>(whole: &[T], part: &[T], from: usize) -> Option<usize> {
    (from..=whole.len()).find(|&at| whole[at..].starts_with(part))
}

fn on_items<T: Clone + PartialEq>(op: &SeqOp, lists: &[Vec<T>], numbers: &[&BigInt]) -> Option<Outcome<T>> {
    let from = |whole: &[T], start: &BigInt, length: usize| {
        let rest = start.to_usize().and_then(|start| whole.get(start..)).unwrap_or_default();
        Outcome::Items(rest[..length.min(rest.len())].to_vec())
    };
    let truth = |holds| Outcome::Other(Value::Bool(holds));
    Some(match (op, lists, numbers) {
        (SeqOp::Concat, ..) => Outcome::Items(lists.concat()),
        (SeqOp::Len, [whole], _) => Outcome::Other(Value::Int(whole.len().into())),
        (SeqOp::At, [whole], [start]) => from(whole, start, 1),
        (SeqOp::Extract, [_], [_, length]) if length.is_negative() => Outcome::Items(Vec::new()),
        (SeqOp::Extract, [whole], [start, length]) => {
            from(whole, start, length.to_usize().unwrap_or(usize::MAX))
        }
        (SeqOp::Contains, [whole, part], _) => truth(find(whole, part, 0).is_some()),
        (SeqOp::IsPrefix, [part, whole], _) => truth(whole.starts_with(part)),
        (SeqOp::IsSuffix, [part, whole], _) => truth(whole.ends_with(part)),
        (SeqOp::IndexOf, [whole, part], [start]) => {
            let found = start.to_usize().and_then(|start| find(whole, part, start));
            Outcome::Other(Value::Int(found.map_or(BigInt::from(-1), BigInt::from)))
        }
        (SeqOp::Replace, [whole, part, new], _) => Outcome::Items(match find(whole, part, 0) {
            Some(at) => [&whole[..at], new, &whole[at + part.len()..]].concat(),
            None => whole.clone(),
        }),
        _ => return None,
    })
}

impl SeqOp {
    pub(super) fn operate(&self, operands: &[&Value]) -> Result<Value, Undetermined> {
        let mut texts = Vec::new();
        let mut lists = Vec::new();
        for operand in operands {
            match operand {
                Value::String(text) => texts.push(Vec::from_iter(text.chars())),
                Value::Seq(sequence) => lists.push(sequence.items.clone()),
                _ => {}
            }
        }
        if texts.iter().map(Vec::len).chain(lists.iter().map(Vec::len)).sum::<usize>() > MAX_LENGTH {
            return Err(Undetermined::TooLarge);
        }
        operands.iter().try_for_each(|operand| canonical(operand))?;
        let numbers = Vec::from_iter(operands.iter().filter_map(|operand| operand.as_int()));
        let result = match (self, operands) {
            (Self::Empty(element), _) => Some(SeqValue::build(element.clone(), Vec::new())),
            (Self::Unit, [item]) => {
                let literal = Term::from_value(item).ok_or(Undetermined::Unreadable)?;
                Some(SeqValue::build(literal.sort().clone(), vec![(*item).clone()]))
            }
            (Self::Nth, _) => numbers[0].to_usize().and_then(|at| lists[0].get(at)).cloned(),
            (Self::Lt, _) => Some(Value::Bool(texts[0] < texts[1])),
            (Self::ToInt, [Value::String(text)]) => {
                let is_numeral = text.bytes().all(|byte| byte.is_ascii_digit());
                let number = if is_numeral { text.parse().ok() } else { None };
                Some(Value::Int(number.unwrap_or(BigInt::from(-1))))
            }
            (Self::FromInt, _) if numbers[0].is_negative() => Some(Value::String("".into())),
            (Self::FromInt, _) => Some(Value::String(numbers[0].to_string().into())),
            (_, [Value::Seq(first), ..]) => on_items(self, &lists, &numbers).map(|outcome| match outcome {
                Outcome::Items(items) => SeqValue::build(first.element_sort().clone(), items),
                Outcome::Other(value) => value,
            }),
            _ => on_items(self, &texts, &numbers).map(|outcome| match outcome {
                Outcome::Items(characters) => Value::String(String::from_iter(characters).into()),
                Outcome::Other(value) => value,
            }),
        };
        result.ok_or(Undetermined::Unspecified)
    }
}
