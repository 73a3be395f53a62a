//! S-expressions, as slices of their text.

use std::borrow::Cow;

use super::{ParseError, Parsed};
use crate::{BigInt, BigRational, BitVector, Span};

pub(crate) const MAX_DEPTH: usize = 100_000;

#[derive(Debug)]
pub(crate) struct Sexp<'a> {
    /// All of it, as it was written.
    pub(crate) text: &'a str,
    start: usize,
    /// Empty for an atom.
    items: Vec<Sexp<'a>>,
}

impl Drop for Sexp<'_> {
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.items);
        while let Some(mut item) = pending.pop() {
            pending.append(&mut item.items);
        }
    }
}

/// The length of the atom that starts a text, unless a quote is left open.
fn atom_length(text: &str) -> Option<usize> {
    let mut end = 0;
    // A doubled quote stays inside a string.
    while text[end..].starts_with('"') {
        end += text[end + 1..].find('"')? + 2;
    }
    match text.strip_prefix('|') {
        _ if end > 0 => Some(end),
        Some(rest) => Some(rest.find('|')? + 2),
        None => {
            Some(text.find(|c: char| c.is_ascii_whitespace() || "()\";|".contains(c)).unwrap_or(text.len()))
        }
    }
}

impl<'a> Sexp<'a> {
    pub(crate) fn all(text: &'a str) -> Parsed<Vec<Self>> {
        let fail = |at: usize, message: &str| ParseError::new(message, Span::new(at, at + 1));
        let mut open = Vec::new();
        let mut items = Vec::new();
        let mut at = 0;
        while let Some(&byte) = text.as_bytes().get(at) {
            let mut length = 1;
            match byte {
                _ if byte.is_ascii_whitespace() => {}
                b';' => length = text[at..].find(['\n', '\r']).unwrap_or(text.len() - at),
                b'(' if open.len() == MAX_DEPTH => {
                    return Err(fail(at, &format!("this is nested beyond the limit of {MAX_DEPTH}")));
                }
                b'(' => open.push((at, std::mem::take(&mut items))),
                b')' => {
                    let (start, outer) = open.pop().ok_or_else(|| fail(at, "this `)` closes nothing"))?;
                    let inner = std::mem::replace(&mut items, outer);
                    items.push(Self { text: &text[start..=at], start, items: inner });
                }
                _ => {
                    length =
                        atom_length(&text[at..]).ok_or_else(|| fail(at, "this quote is never closed"))?;
                    items.push(Self { text: &text[at..at + length], start: at, items: Vec::new() });
                }
            }
            at += length;
        }
        open.last().map_or(Ok(items), |(start, _)| Err(fail(*start, "this `(` is never closed")))
    }

    pub(crate) fn one(text: &'a str) -> Parsed<Self> {
        let mut all = Self::all(text)?;
        match all.get(1) {
            Some(second) => second.fail("expected nothing more"),
            None => all.pop().ok_or_else(|| ParseError::new("the text is empty", Span::new(0, 0))),
        }
    }

    pub(crate) fn error(&self, message: impl ToString) -> ParseError {
        ParseError::new(message, Span::new(self.start, self.start + self.text.len()))
    }

    pub(crate) fn fail<T>(&self, message: impl ToString) -> Parsed<T> {
        Err(self.error(message))
    }

    pub(crate) fn as_list(&self) -> Option<&[Self]> {
        self.text.starts_with('(').then_some(&self.items)
    }

    pub(crate) fn list(&self) -> Parsed<&[Self]> {
        self.as_list().ok_or_else(|| self.error("expected a list"))
    }

    /// A symbol without its bars, a reserved word or a keyword.
    pub(crate) fn as_word(&self) -> Option<&'a str> {
        let is_word = !self.text.starts_with(|c: char| c.is_ascii_digit() || "(\"#".contains(c));
        is_word.then(|| self.text.trim_matches('|'))
    }

    pub(crate) fn word(&self) -> Parsed<&'a str> {
        self.as_word().ok_or_else(|| self.error("expected a symbol"))
    }

    /// The first item of a list as it is written, so that `|let|` is no reserved word, and the other items.
    pub(crate) fn as_form(&self) -> Option<(&'a str, &[Self])> {
        self.items.split_first().map(|(head, rest)| (head.text, rest))
    }

    /// A list of pairs such as `((x Int) (y Int))`.
    pub(crate) fn bindings(&self) -> Parsed<Vec<(&'a str, &Self)>> {
        let mut pairs = Vec::new();
        for binding in self.list()? {
            let [name, meaning] = binding.list()? else {
                return binding.fail("expected a name and what it is");
            };
            pairs.push((name.word()?, meaning));
        }
        Ok(pairs)
    }

    pub(crate) fn as_numeral(&self) -> Option<BigInt> {
        digits(self.text, 10)
    }

    pub(crate) fn index(&self) -> Parsed<u32> {
        let small = self.as_numeral().and_then(|number| number.try_into().ok());
        small.ok_or_else(|| self.error("expected a numeral below 2^32"))
    }

    pub(crate) fn as_decimal(&self) -> Option<BigRational> {
        let (whole, fraction) =
            self.text.starts_with(|c: char| c.is_ascii_digit()).then(|| self.text.split_once('.'))??;
        let scale = BigInt::from(10).pow(fraction.len().try_into().ok()?);
        Some(BigRational::new(digits(&[whole, fraction].concat(), 10)?, scale))
    }

    pub(crate) fn as_bits(&self) -> Option<BitVector> {
        let (value, width) = match (self.text.split_at_checked(2), self.as_form()) {
            (Some(("#b", rest)), _) => (digits(rest, 2)?, rest.len().try_into().ok()?),
            (Some(("#x", rest)), _) => (digits(rest, 16)?, (4 * rest.len()).try_into().ok()?),
            (_, Some(("_", [name, width]))) => {
                (digits(name.text.strip_prefix("bv")?, 10)?, width.index().ok()?)
            }
            _ => return None,
        };
        BitVector::new(width, value).ok()
    }

    /// `None` also if it holds half of a surrogate pair, which Rust's strings cannot.
    pub(crate) fn as_string(&self) -> Option<String> {
        let quoted = self.text.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\"");
        let mut rest = quoted.as_str();
        let mut text = String::new();
        while let Some(first) = rest.chars().next() {
            let (code, length) = escape(rest).unwrap_or((first.into(), first.len_utf8()));
            text.push(char::from_u32(code)?);
            rest = &rest[length..];
        }
        Some(text)
    }

    /// Its text without comments and line breaks, unless a literal or a symbol has one.
    pub(crate) fn on_one_line(&self) -> Option<String> {
        fn write(part: &Sexp<'_>, line: &mut String) {
            let Some(items) = part.as_list() else { return line.push_str(part.text) };
            line.push('(');
            for (position, item) in items.iter().enumerate() {
                line.push_str(if position > 0 { " " } else { "" });
                crate::deeper(|| write(item, line));
            }
            line.push(')');
        }
        let mut line = String::new();
        write(self, &mut line);
        (!line.contains(['\n', '\r'])).then_some(line)
    }

    /// The start of its text, for a message.
    pub(crate) fn quoted(&self) -> Cow<'a, str> {
        match self.text.char_indices().nth(60) {
            Some((end, _)) => format!("{}…", &self.text[..end]).into(),
            None => self.text.into(),
        }
    }
}

fn digits(text: &str, radix: u32) -> Option<BigInt> {
    text.chars().all(|c| c.is_digit(radix)).then(|| BigInt::parse_bytes(text.as_bytes(), radix))?
}

/// The code and the length of the `\u` escape that starts a text. Any other backslash stands for itself.
fn escape(text: &str) -> Option<(u32, usize)> {
    let rest = text.strip_prefix("\\u")?;
    let (hex, length) = match rest.strip_prefix('{') {
        Some(inner) => {
            let end = inner.bytes().take(6).position(|byte| byte == b'}')?;
            (&inner[..end], end + 4)
        }
        None => (rest.get(..4)?, 6),
    };
    let code = u32::try_from(digits(hex, 16)?).ok()?;
    (code <= crate::value::LAST_CHARACTER.into()).then_some((code, length))
}
