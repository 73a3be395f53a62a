//! The values of numbers and times.

use certes_controller::BigRational;
use num_bigint::BigInt;

/// Enough for any double, written out in full.
const MAX_LENGTH: usize = 1_100;
const MAX_EXPONENT: u32 = 400;

/// `12`, `1_000`, `16#FF`.
pub(crate) fn integer(text: &str) -> Option<i128> {
    let text = text.replace('_', "");
    let (radix, digits) = text.split_once('#').unwrap_or(("10", &text));
    i128::from_str_radix(digits, radix.parse().ok().filter(|radix| [2, 8, 10, 16].contains(radix))?).ok()
}

/// The exact value of a number such as `12`, `-0.5` or `1.5E-3`.
pub(crate) fn real(text: &str) -> Option<BigRational> {
    let text = Some(text).filter(|text| text.len() <= MAX_LENGTH)?.replace('_', "");
    let (decimal, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, part) = decimal.split_once('.').unwrap_or((decimal, ""));
    let exponent = exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() <= MAX_EXPONENT)?;
    let digits: BigInt =
        part.bytes().all(|byte| byte.is_ascii_digit()).then(|| [whole, part].concat())?.parse().ok()?;
    Some(BigRational::from(BigInt::from(10)).pow(exponent - part.len() as i32) * digits)
}

/// `T#1m30s` or `TIME#0.5s`, in milliseconds.
pub(crate) fn time(text: &str) -> Option<BigRational> {
    let text =
        text.split_once('#').filter(|_| text.len() <= MAX_LENGTH)?.1.replace(['_', ' '], "").to_lowercase();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let mut rest = Some(unsigned).filter(|text| !text.is_empty())?;
    let mut total = BigRational::default();
    while !rest.is_empty() {
        let (amount, tail) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, tail) = tail.split_at(tail.find(|next: char| !next.is_alphabetic()).unwrap_or(tail.len()));
        let microseconds: u64 = match unit {
            "d" => 86_400_000_000,
            "h" => 3_600_000_000,
            "m" => 60_000_000,
            "s" => 1_000_000,
            "ms" => 1_000,
            "us" => 1,
            _ => return None,
        };
        total += real(amount)? * BigRational::new(microseconds.into(), 1_000.into());
        rest = tail;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

pub(crate) fn whole(number: &BigRational) -> Option<i128> {
    number.is_integer().then(|| number.numer().try_into().ok())?
}
