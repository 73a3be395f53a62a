//! What the text of a cell means.

use std::cmp::Ordering;

use certes_mtl_core::Comparison;
use rust_decimal::Decimal;

use super::arithmetic::decimal;

/// How a format writes its values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dialect {
    /// Names are symbols of a model: their case matters, and none of them means "unknown".
    pub(super) symbolic: bool,
    /// `0,5` is a half.
    pub(super) decimal_comma: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Whole(left), Self::Whole(right)) => left.cmp(&right),
            _ => self.real().partial_cmp(&other.real()).unwrap_or(Ordering::Equal),
        }
    }
}

/// A known value, with its reading as a number if it has one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value<'a> {
    pub(super) text: &'a str,
    pub(super) number: Option<Number>,
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl Dialect {
    /// `None` if the cell records nothing.
    pub(super) fn value(self, text: &str) -> Option<Value<'_>> {
        let number = self.number(text);
        let is_missing =
            || !self.symbolic && is_one_of(text, &["nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "?"]);
        (number.is_some() || !(text.is_empty() || is_missing())).then_some(Value { text, number })
    }

    fn number(self, text: &str) -> Option<Number> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(Number::Whole(whole.into()));
        }
        let real = match text.split_once(',') {
            // `1,234` is a thousand in one country and about one in the next.
            Some((whole, fraction))
                if fraction.len() == 3
                    && matches!(
                        whole.trim_start_matches('-').as_bytes(),
                        [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _]
                    ) =>
            {
                None
            }
            Some((whole, fraction)) if self.decimal_comma => {
                format!("{whole}.{fraction}").parse::<f64>().ok()
            }
            _ if self.symbolic && text.starts_with(char::is_alphabetic) => None,
            _ => text.parse::<f64>().ok().filter(|real| !real.is_nan()),
        };
        match real {
            // Below this a real holds every integer exactly.
            Some(real) if real.abs() < 1e15 => Some(Number::Real(real)),
            _ => text.parse().ok().or_else(|| word(text)).map(Number::Whole).or(real.map(Number::Real)),
        }
    }
}

/// An SMV word constant, such as `0ud4_9`, `-0sd4_3` or `0sb4_1101`.
fn word(text: &str) -> Option<i128> {
    let unsigned_text = text.strip_prefix('-').unwrap_or(text);
    let (head, digits) = unsigned_text.strip_prefix('0')?.split_once('_')?;
    let signed = head.starts_with('s');
    let mut head = head.trim_start_matches(['u', 's']).chars();

    let base = head.next()?.to_ascii_lowercase();
    let radix = [('b', 2), ('o', 8), ('d', 10), ('h', 16)].into_iter().find(|&(letter, _)| letter == base)?.1;
    let digits = digits.replace('_', "");
    let mut value = i128::from(u64::from_str_radix(&digits, radix).ok()?);
    let width = head.as_str().parse().unwrap_or(digits.len().min(64) as u32 * radix.ilog2());
    if signed && radix != 10 && (1..=64).contains(&width) && value >> (width - 1) == 1 {
        value -= 1 << width;
    }
    Some(if text.starts_with('-') { -value } else { value })
}

impl Value<'_> {
    pub(super) fn truth(self) -> Option<bool> {
        match self.number.map(Number::real) {
            Some(0.0) => Some(false),
            Some(1.0) => Some(true),
            _ if is_one_of(self.text, &["true", "t", "yes", "y", "on"]) => Some(true),
            _ if is_one_of(self.text, &["false", "f", "no", "n", "off"]) => Some(false),
            _ => None,
        }
    }

    /// Whether it is text other than `true` or `false`.
    pub(super) fn is_named(self) -> bool {
        self.number.is_none() && !is_one_of(self.text, &["true", "false"])
    }

    /// `None` if it is no number, and `Some(None)` if it is one that decimals cannot hold.
    pub(super) fn decimal(self) -> Option<Option<Decimal>> {
        match self.number {
            Some(Number::Whole(whole)) => Some(Decimal::try_from_i128_with_scale(whole, 0).ok()),
            Some(Number::Real(real)) => Some(decimal(self.text).or_else(|| decimal(&real.to_string()))),
            None => self.truth().map(|truth| Some(u8::from(truth).into())),
        }
    }

    /// Compares numbers as numbers, truth values as such however they are spelt, and the rest as text.
    pub(super) fn compare(
        self,
        comparison: Comparison,
        other: Self,
        match_case: bool,
    ) -> Result<bool, String> {
        let equal = match (self.number, other.number) {
            (Some(left), Some(right)) => return Ok(comparison.accepts(left.compare(right))),
            (left, right) => {
                let text = if left.is_none() { self.text } else { other.text };
                let is_ordering = !matches!(comparison, Comparison::Eq | Comparison::Ne);
                // A column may mix numbers with names, but `.5 V` or `#DIV/0!` is a reading gone wrong.
                let is_name = || text.is_empty() || text.starts_with(|c: char| c.is_alphabetic() || c == '_');
                if is_ordering || (left.or(right).is_some() && !is_name()) {
                    let advice = if text.contains(',') {
                        " (a comma in a number is ambiguous: write 1234 or 1.234)"
                    } else {
                        ""
                    };
                    return Err(format!("`{text}` is not a number{advice}"));
                }
                let names_truth = [self, other].iter().any(|value| is_one_of(value.text, &["true", "false"]));
                // A letter alone may well be a name, such as a gear.
                let is_spelt_out = |value: Self| value.number.is_some() || value.text.len() > 1;
                let means_truth = names_truth || !match_case && is_spelt_out(self) && is_spelt_out(other);
                match (self.truth(), other.truth()) {
                    (Some(left), Some(right)) if means_truth => left == right,
                    _ if match_case => self.text == other.text,
                    _ => same_ignoring_case(self.text, other.text),
                }
            }
        };
        Ok(equal == (comparison == Comparison::Eq))
    }
}

pub(super) fn same_ignoring_case(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.to_lowercase() == right.to_lowercase()
}
