//! What a cell means.

use std::borrow::Cow;
use std::cmp::Ordering;

use rust_decimal::Decimal;

use crate::Habits;
use crate::names::same_ignoring_case;

/// What a row records in one column.
///
/// ```
/// use certes_log::Cell;
///
/// assert_eq!(Cell::parse("On").truth(), Some(true));
/// assert_eq!(Cell::parse("2.50").equals(Cell::from(2.5), false), Ok(true));
/// assert!(Cell::parse("#N/A").is_missing());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// The row says nothing of the column.
    Empty,
    /// The row says that there is no value, in these words, as `NaN` does.
    Unknown(&'a str),
    /// A number, with its text if it was written as text, or its name if a table of values gives one.
    Number(Number, &'a str),
    /// Any other text, `true` and `false` included.
    Name(&'a str),
    /// The text of a JSON value that was [kept whole](crate::Options::with_values_whole).
    Json(&'a str),
}

/// A number in a [`Cell`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, which compares exactly.
    Whole(i128),
    /// A double that is not a NaN.
    Real(f64),
}

/// A cell with this text stands where a number is needed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a number{advice}", advice = if .0.contains(',') || groups_thousands(.0, '.') { COMMA_ADVICE } else { "" })]
pub struct NotANumber(String);

const COMMA_ADVICE: &str =
    " (its mark is ambiguous: group no thousands, and write decimals with a point throughout)";
const UNKNOWN_WORDS: [&str; 8] = ["nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "?"];

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl<'a> Cell<'a> {
    /// Reads the text of a cell, in which a point marks decimals.
    pub fn parse(text: &'a str) -> Self {
        Self::parse_with(text, Habits::default())
    }

    /// Reads the text of a cell as a format with these habits writes it.
    #[inline]
    pub fn parse_with(text: &'a str, habits: Habits) -> Self {
        match *text.as_bytes() {
            [] => Self::Empty,
            [digit @ b'0'..=b'9'] => Self::digit(digit - b'0'),
            _ => match number(text, habits) {
                Some(number) => Self::Number(number, text),
                None if !habits.is_symbolic && is_one_of(text, &UNKNOWN_WORDS) => Self::Unknown(text),
                None => Self::Name(text),
            },
        }
    }

    /// Reads the commonest kind of cell without looking for any other: up to 18 digits, which cannot overflow.
    #[cfg(feature = "csv")]
    #[inline]
    pub(crate) fn of_digits(bytes: &'a [u8]) -> Option<Self> {
        match *bytes {
            [digit @ b'0'..=b'9'] => Some(Self::digit(digit - b'0')),
            _ if (2..=18).contains(&bytes.len()) => {
                let append = |whole: u64, byte: &u8| {
                    byte.is_ascii_digit().then(|| 10 * whole + u64::from(byte - b'0'))
                };
                let whole = bytes.iter().try_fold(0, append)?;
                Some(Self::Number(Number::Whole(whole.into()), std::str::from_utf8(bytes).ok()?))
            }
            _ => None,
        }
    }

    /// A number below ten, written as its digit.
    #[inline]
    pub(crate) fn digit(digit: u8) -> Self {
        const TEXTS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        Self::Number(Number::Whole(digit.into()), TEXTS[usize::from(digit)])
    }

    /// Its value, if it is a number that is written as one digit.
    #[inline]
    pub(crate) fn as_digit(self) -> Option<u8> {
        let Self::Number(Number::Whole(whole @ 0..=9), text) = self else { return None };
        (text.as_bytes() == [b'0' + whole as u8]).then_some(whole as u8)
    }

    /// Whether it has no value.
    #[inline]
    pub fn is_missing(self) -> bool {
        matches!(self, Self::Empty | Self::Unknown(_))
    }

    /// Its text as the file has it, or else as a number is usually written.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Number(Number::Whole(whole), "") => whole.to_string().into(),
            Self::Number(Number::Real(real), "") => real.to_string().into(),
            _ => self.written().into(),
        }
    }

    pub(crate) fn written(self) -> &'a str {
        match self {
            Self::Empty => "",
            Self::Unknown(text) | Self::Number(_, text) | Self::Name(text) | Self::Json(text) => text,
        }
    }

    /// The same kind of cell, and the same number, over other text.
    pub(crate) fn with_text<'b>(self, text: &'b str) -> Cell<'b> {
        match self {
            Self::Empty => Cell::Empty,
            Self::Unknown(_) => Cell::Unknown(text),
            Self::Number(number, _) => Cell::Number(number, text),
            Self::Name(_) => Cell::Name(text),
            Self::Json(_) => Cell::Json(text),
        }
    }

    /// Its number, if it is one.
    #[inline]
    pub fn number(self) -> Option<Number> {
        if let Self::Number(number, _) = self { Some(number) } else { None }
    }

    /// Its truth value: `1`, `true`, `t`, `yes`, `y`, `on` or their opposites, in any letter case.
    #[inline]
    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Number(Number::Whole(0) | Number::Real(0.0), _) => Some(false),
            Self::Number(Number::Whole(1) | Number::Real(1.0), _) => Some(true),
            Self::Name(text) if is_one_of(text, &["true", "t", "yes", "y", "on"]) => Some(true),
            Self::Name(text) if is_one_of(text, &["false", "f", "no", "n", "off"]) => Some(false),
            _ => None,
        }
    }

    /// Whether it is a name other than `true` or `false`, or a number that its format has a name for.
    pub fn is_named(self) -> bool {
        match self {
            Self::Name(text) => !is_one_of(text, &["true", "false"]),
            Self::Number(Number::Whole(_), text) => text.starts_with(char::is_alphabetic),
            _ => false,
        }
    }

    /// Its number in 28 decimal digits, with a truth value as 0 or 1. `None` if it is missing or too large.
    pub fn decimal(self) -> Result<Option<Decimal>, NotANumber> {
        Ok(match self {
            Self::Empty | Self::Unknown(_) => None,
            Self::Number(Number::Whole(whole), _) => Decimal::try_from_i128_with_scale(whole, 0).ok(),
            Self::Number(Number::Real(real), text) => decimal(text).or_else(|| decimal(&real.to_string())),
            _ => Some(u8::from(self.truth().ok_or_else(|| self.not_a_number())?).into()),
        })
    }

    fn not_a_number(self) -> NotANumber {
        NotANumber(self.written().to_owned())
    }

    /// The order of two numbers. Whole ones compare exactly, and others as doubles.
    #[inline]
    pub fn order(self, other: Cell<'_>) -> Result<Ordering, NotANumber> {
        let left = self.number().ok_or_else(|| self.not_a_number())?;
        let right = other.number().ok_or_else(|| other.not_a_number())?;
        Ok(match (left, right) {
            (Number::Whole(left), Number::Whole(right)) => left.cmp(&right),
            _ => f64::from(left).partial_cmp(&right.into()).unwrap_or(Ordering::Equal),
        })
    }

    /// Compares numbers as numbers, truth values as such however they are spelt, and the rest as text.
    pub fn equals(self, other: Cell<'_>, match_case: bool) -> Result<bool, NotANumber> {
        let pair = [self, other];
        if pair.iter().any(|cell| cell.number().is_some()) {
            // A column may mix numbers with names, but `.5 V` or `#DIV/0!` is a reading gone wrong.
            let is_name = |text: &str| text.chars().next().is_none_or(|c| c.is_alphabetic() || c == '_');
            if !pair.iter().any(|cell| cell.number().is_none() && is_name(cell.written())) {
                return self.order(other).map(Ordering::is_eq);
            }
        }
        let names_truth = pair.iter().any(|cell| is_one_of(cell.written(), &["true", "false"]));
        // A letter alone may well be a name, such as a gear.
        let are_spelt_out = pair.iter().all(|cell| cell.number().is_some() || cell.written().len() > 1);
        let means_truth = names_truth || !match_case && are_spelt_out;
        Ok(match (self.truth(), other.truth()) {
            (Some(left), Some(right)) if means_truth => left == right,
            _ if match_case => self.text() == other.text(),
            _ => same_ignoring_case(&self.text(), &other.text()),
        })
    }
}

impl From<bool> for Cell<'_> {
    fn from(truth: bool) -> Self {
        Self::Name(if truth { "true" } else { "false" })
    }
}

impl From<i64> for Cell<'_> {
    fn from(whole: i64) -> Self {
        Self::Number(Number::Whole(whole.into()), "")
    }
}

impl From<f64> for Cell<'_> {
    fn from(real: f64) -> Self {
        if real.is_nan() { Self::Unknown("NaN") } else { Self::Number(Number::Real(real), "") }
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        match number {
            Number::Whole(whole) => whole as f64,
            Number::Real(real) => real,
        }
    }
}

/// Plain digits, perhaps with a sign, a point and an exponent.
pub(crate) fn decimal(text: &str) -> Option<Decimal> {
    let starts_with_digit =
        text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
    if !starts_with_digit || text.contains('_') {
        return None;
    }
    if text.contains(['e', 'E']) { Decimal::from_scientific(text).ok() } else { text.parse().ok() }
}

fn number(text: &str, habits: Habits) -> Option<Number> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(Number::Whole(whole.into()));
    }
    if text.starts_with(char::is_alphabetic) {
        let is_infinite = !habits.is_symbolic && is_one_of(text, &["inf", "infinity"]);
        return is_infinite.then_some(Number::Real(f64::INFINITY));
    }
    let real = match text.parse::<f64>() {
        Ok(real) => Some(real).filter(|real| !real.is_nan()),
        Err(_) if habits.has_decimal_comma && !groups_thousands(text, ',') => {
            text.replacen(',', ".", 1).parse().ok()
        }
        Err(_) => None,
    };
    match real {
        // Below this a double holds every integer exactly.
        Some(real) if real.abs() < 1e15 => Some(Number::Real(real)),
        _ => text
            .parse()
            .ok()
            .or_else(|| hexadecimal(text))
            .or_else(|| word(text))
            .map(Number::Whole)
            .or(real.map(Number::Real)),
    }
}

/// `1,234` and `1.234` are a thousand in one country and about one in the next.
pub(crate) fn groups_thousands(text: &str, mark: char) -> bool {
    let Some((whole, fraction)) = text.trim_start_matches('-').split_once(mark) else { return false };
    fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
}

fn hexadecimal(text: &str) -> Option<i128> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"))?;
    i128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with(['+', '-']))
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
