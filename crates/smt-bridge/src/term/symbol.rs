//! SMT-LIB symbols for users' names.
//!
//! Bars are not enough: cvc5 refuses `|abs|` and unquotes `|let|`. So every name is escaped into a
//! simple symbol and given a suffix after `!`, which no theory symbol has. The mapping is injective
//! and needs no table. Symbols of our own start with `!`, which an escaped name never does.

use std::fmt::{self, Write};

use crate::{Constructor, Sort, SortError};

pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.starts_with(|c: char| c.is_ascii_alphabetic()) {
            f.write_char('$')?;
        }
        self.0.bytes().try_for_each(|byte| match byte {
            b'_' | b'.' | b'@' => f.write_char(byte.into()),
            _ if byte.is_ascii_alphanumeric() => f.write_char(byte.into()),
            _ => write!(f, "%{byte:02x}"),
        })
    }
}

/// The name that the part of a symbol before its `!` would be the escape of.
pub(crate) fn unescape(symbol: &str) -> Option<String> {
    let (escaped, _) = symbol.split_once('!')?;
    let mut pieces = escaped.strip_prefix('$').unwrap_or(escaped).split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

pub(crate) fn function(name: &str, parameters: &[Sort], result: &Sort) -> String {
    let mut symbol = format!("{}!", Escaped(name));
    parameters.iter().chain([result]).for_each(|sort| push_code(&mut symbol, sort));
    symbol
}

/// A prefix-free code, so that one name can have several signatures.
fn push_code(symbol: &mut String, sort: &Sort) {
    match sort {
        Sort::Bool => symbol.push('b'),
        Sort::Int => symbol.push('i'),
        Sort::Real => symbol.push('r'),
        Sort::BitVec { width } => *symbol += &format!("v{width}"),
        Sort::Float(format) => *symbol += &format!("f{}.{}", format.exponent(), format.significand()),
        Sort::Array { index, element } => {
            symbol.push('a');
            push_code(symbol, index);
            push_code(symbol, element);
        }
        Sort::String => symbol.push('s'),
        Sort::Seq { element } => {
            symbol.push('q');
            push_code(symbol, element);
        }
        Sort::Declared(name) => *symbol += &format!("u<{}>", Escaped(name)),
        Sort::Datatype(datatype) => *symbol += &format!("d<{}>", Escaped(datatype.name())),
        Sort::Builtin { text } => *symbol += &format!("t<{}>", Escaped(text)),
    }
}

pub(crate) fn constructor(constructor: &Constructor) -> String {
    let datatype = Escaped(constructor.datatype().name());
    format!("{}!C{}!{datatype}", Escaped(constructor.name()), constructor.index())
}

pub(crate) fn field(constructor: &Constructor, index: usize) -> String {
    let name = Escaped(constructor.field(index).map_or("", |(name, _)| name));
    format!("{name}!F{}.{index}!{}", constructor.index(), Escaped(constructor.datatype().name()))
}

/// Checks that a caller's theory symbol is one token, so that it cannot smuggle in a command.
pub(crate) fn builtin_identifier(name: &str, indices: &[u32]) -> Result<String, SortError> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "~@$%^&*_-+=<>.?/".contains(c);
    if !name.chars().all(allowed) || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(SortError(format!("{name:?} is not a simple SMT-LIB symbol")));
    }
    let indices: String = indices.iter().map(|index| format!(" {index}")).collect();
    Ok(if indices.is_empty() { name.to_owned() } else { format!("(_ {name}{indices})") })
}
