//! What VCD and FST share: scopes of variables, whose values are strings of bits.

use super::builder::{Builder, Column, EVENT, Source, Value};
use crate::Error;

/// What a variable's changes are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Bits { is_signed: bool },
    Real,
    Text,
    Event,
}

/// A variable, or a bit of it, that is wanted.
struct Pick {
    column: Column,
    sort: Sort,
    width: usize,
    /// Counted from the least significant.
    bit: Option<usize>,
}

/// The variables that share one stream of changes.
#[derive(Default)]
pub(super) struct Wire {
    sources: Vec<Source>,
    picks: Vec<Pick>,
}

impl Wire {
    /// Adds a variable, whose `reference` is a name with perhaps an index, as in `count [3:0]`.
    pub(super) fn declare(
        &mut self,
        scopes: &[String],
        reference: &str,
        (sort, width): (Sort, usize),
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        let reference = reference.replace([' ', '\\'], "");
        let range =
            reference.strip_suffix(']').and_then(|open| open.rsplit_once('[')).and_then(|(name, range)| {
                let (high, low) = range.split_once(':')?;
                Some((name, high.parse::<i64>().ok()?, low.parse::<i64>().ok()?))
            });
        let (own, high, low) = range.unwrap_or((&reference, width as i64 - 1, 0));
        let name =
            Vec::from_iter(scopes.iter().map(String::as_str).filter(|scope| !scope.is_empty()).chain([own]))
                .join(".");
        let source = builder.silent_source(&name);
        self.sources.push(source);
        let kind = match sort {
            Sort::Bits { .. } if width == 1 => "bit",
            Sort::Bits { is_signed: true } => &format!("signed bits[{width}]"),
            Sort::Bits { is_signed: false } => &format!("bits[{width}]"),
            Sort::Real => "real",
            Sort::Text => "text",
            Sort::Event => EVENT,
        };
        self.picks.extend(builder.declare(source, &name, kind)?.map(|column| Pick {
            column,
            sort,
            width,
            bit: None,
        }));
        if matches!(sort, Sort::Bits { .. }) && width > 1 {
            let within = |&index: &usize| (low.min(high)..=low.max(high)).contains(&(index as i64));
            for index in builder.wanted_elements(&name).into_iter().filter(within) {
                let bit = Some((index as i64).abs_diff(low) as usize);
                let column = builder.declare(source, &format!("{name}[{index}]"), "bit")?;
                self.picks.extend(column.map(|column| Pick { column, sort, width, bit }));
            }
        }
        Ok(())
    }

    pub(super) fn is_event(&self) -> bool {
        self.picks.iter().any(|pick| pick.sort == Sort::Event)
    }

    pub(super) fn is_needed(&self, builder: &Builder<'_>) -> bool {
        builder.is_listing() || !self.picks.is_empty()
    }

    /// Takes a change. `real` is its value if the format gave a number, and else that is in `text`.
    pub(super) fn change(
        &self,
        time: u64,
        text: &[u8],
        real: Option<f64>,
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        self.sources.iter().try_for_each(|&source| builder.message(source, time))?;
        for pick in &self.picks {
            let digits;
            let value = match (real, pick.sort, pick.bit) {
                (Some(real), ..) => Value::Real(real),
                (_, Sort::Event, _) => Value::Truth(true),
                (_, Sort::Text, _) if text == b"x" => Value::Unknown,
                (_, Sort::Text, _) => {
                    digits = String::from_utf8_lossy(text).into_owned();
                    Value::Text(&digits)
                }
                (_, Sort::Real, _) => Value::Unknown,
                (_, _, Some(bit)) => {
                    level(padded(text, bit)).map_or(Value::Unknown, |high| Value::Unsigned(high.into()))
                }
                (_, Sort::Bits { is_signed }, None) => match number(text, pick.width, is_signed)? {
                    None => Value::Unknown,
                    Some(number) if let Ok(small) = number.try_into() => Value::Signed(small),
                    Some(number) => {
                        digits = number.to_string();
                        Value::Text(&digits)
                    }
                },
            };
            builder.put(pick.column, value);
        }
        Ok(())
    }
}

/// VHDL's weak levels count as levels. Every other letter, as `x`, `z` and `U`, is unknown.
fn level(letter: u8) -> Option<bool> {
    match letter.to_ascii_lowercase() {
        b'0' | b'l' => Some(false),
        b'1' | b'h' => Some(true),
        _ => None,
    }
}

/// A bit of a value that may be written short: it is filled with zeros, or with its first letter if that is no level.
fn padded(text: &[u8], bit: usize) -> u8 {
    match (text.len().checked_sub(bit + 1), text.first()) {
        (Some(at), _) => text[at],
        (None, Some(&first)) if level(first).is_some() => b'0',
        (None, _) => b'x',
    }
}

fn number(text: &[u8], width: usize, is_signed: bool) -> Result<Option<i128>, Error> {
    let is_negative = is_signed && width > 1 && level(padded(text, width - 1)) == Some(true);
    let mut number = -i128::from(is_negative);
    for &letter in text {
        let Some(bit) = level(letter) else { return Ok(None) };
        let doubled = number.checked_mul(2).ok_or_else(|| {
            Error::unsupported("a value of more than 127 bits, unless single bits are named,")
        })?;
        number = doubled + i128::from(bit);
    }
    Ok((!text.is_empty()).then_some(number))
}
