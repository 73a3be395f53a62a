//! Cuts text into tokens. What it cannot read becomes a token for the parser to report.

use certes_syntax::Span;
use certes_syntax::lex::{self, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Time,
    Text,
    Symbol,
    /// A comment or a text that does not end.
    Unclosed,
    End,
}

pub(crate) type Token<'a> = lex::Token<'a, Kind>;

/// Whether a token is this keyword, in any case, or this symbol.
pub(crate) trait Spelt {
    fn is(&self, text: &str) -> bool;
}

impl Spelt for Token<'_> {
    fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }
}

fn word(text: &str) -> usize {
    run(text, |character| character.is_alphanumeric() || character == '_')
}

fn number(text: &str) -> usize {
    let mut end = word(text);
    let goes_on = |end: usize, marks: &[char]| {
        text[end..]
            .strip_prefix(marks)
            .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
    };
    if text[end..].starts_with('#') || goes_on(end, &['.']) {
        end += 1 + word(&text[end + 1..]);
    }
    if !text[..end].contains('#') && text[..end].ends_with(['e', 'E']) && goes_on(end, &['+', '-']) {
        end += 1 + word(&text[end + 1..]);
    }
    end
}

/// The length of the comment that starts `text`, or `None` if it does not end. Those in `(* *)` nest.
fn comment(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    } else if let Some(body) = text.strip_prefix("/*") {
        return body.find("*/").map(|end| end + 4);
    }
    lex::nested_comment(text, "(*", "*)")
}

/// The token that starts at or after `offset`.
pub(crate) fn token(text: &str, mut offset: usize) -> Token<'_> {
    loop {
        offset += run(&text[offset..], lex::is_blank);
        let rest = &text[offset..];
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            _ if ["//", "/*", "(*"].iter().any(|opening| rest.starts_with(opening)) => match comment(rest) {
                Some(length) => {
                    offset += length;
                    continue;
                }
                None => (Kind::Unclosed, 2),
            },
            Some('0'..='9') => (Kind::Number, number(rest)),
            Some(quote @ ('\'' | '"')) => {
                match rest[1..].find([quote, '\n']).filter(|&end| rest[1 + end..].starts_with(quote)) {
                    Some(end) => (Kind::Text, end + 2),
                    None => (Kind::Unclosed, 1),
                }
            }
            Some(first) => match rest.split_at(word(rest)) {
                ("", _) => {
                    let long = [":=", "=>", "<=", ">=", "<>", "..", "**", "==", "!=", "->"]
                        .into_iter()
                        .any(|symbol| rest.starts_with(symbol));
                    (Kind::Symbol, if long { 2 } else { first.len_utf8() })
                }
                (head, tail)
                    if tail.starts_with('#')
                        && ["T", "TIME"].iter().any(|time| head.eq_ignore_ascii_case(time)) =>
                {
                    let digits = &tail[1..1 + run(&tail[1..], |character| {
                        character.is_alphanumeric() || "_.".contains(character)
                    })];
                    (Kind::Time, head.len() + 1 + digits.find("..").unwrap_or(digits.len()))
                }
                (head, _) => (Kind::Word, head.len()),
            },
        };
        return Token { kind, text: &rest[..length], span: Span::new(offset, offset + length) };
    }
}

/// All the tokens of a text.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let all = std::iter::successors(Some(token(text, 0)), |last| Some(token(text, last.span.end())));
    all.take_while(|each| ![Kind::End, Kind::Unclosed].contains(&each.kind))
}
