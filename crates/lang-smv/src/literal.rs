//! The values of numeric tokens.

use certes_model_check::system::{MAX_WORD_WIDTH, Value};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Zero};

use crate::lexer::{Kind, Token};

/// Enough for the widest word, written in binary with separators.
const LONGEST: usize = 4096;

pub(crate) fn value(token: Token<'_>) -> Result<Value, String> {
    let text = token.text;
    match token.kind {
        _ if text.len() > LONGEST => {
            Err(format!("a number is longer than the limit of {LONGEST} characters"))
        }
        Kind::Word => word(text),
        Kind::Real => {
            real(text).map(Value::Real).ok_or_else(|| format!("`{text}` is not a number that can be held"))
        }
        _ => text.parse().map(Value::Int).map_err(|error| error.to_string()),
    }
}

fn real(text: &str) -> Option<BigRational> {
    if let Some((_, fraction)) = text.split_once('\'') {
        return fraction.parse().ok();
    }
    let (decimal, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, part) = decimal.split_once('.').unwrap_or((decimal, ""));
    let exponent =
        exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() as usize <= LONGEST)?;
    let digits: BigInt = [whole, part].concat().parse().ok()?;
    Some(BigRational::from(BigInt::from(10)).pow(exponent - part.len() as i32) * digits)
}

fn word(text: &str) -> Result<Value, String> {
    let malformed = || format!("`{text}` is not a word constant such as `0ud8_200` or `0sb_1010`");
    let (head, digits) = text[1..].split_once('_').ok_or_else(malformed)?;
    let (signed, head, digits) =
        (head.starts_with('s'), head.strip_prefix(['u', 's']).unwrap_or(head), digits.replace('_', ""));
    let radix: u32 = match head.bytes().next().map(|base| base.to_ascii_lowercase()) {
        Some(b'b') => 2,
        Some(b'o') => 8,
        Some(b'd') => 10,
        Some(b'h') => 16,
        _ => return Err(malformed()),
    };
    let width = match &head[1..] {
        "" if radix != 10 => radix.ilog2() * digits.len() as u32,
        width => width.parse().map_err(|_| malformed())?,
    };
    if !(1..=MAX_WORD_WIDTH).contains(&width) {
        return Err(format!("a word has from 1 to the limit of {MAX_WORD_WIDTH} bits, not {width}"));
    }
    let (value, size) =
        (BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(malformed)?, BigInt::one() << width);
    // A signed decimal may be half the size, so that a minus can make the least value of it.
    if value >= size || signed && radix == 10 && &value * 2 > size {
        return Err(format!("`{text}` does not fit its {width} bits"));
    }
    let wrap = if signed && &value * 2 >= size { size } else { BigInt::zero() };
    Ok(Value::Word { value: value - wrap, width, signed })
}
