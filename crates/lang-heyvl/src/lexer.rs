use certes_syntax::lex::{self, run};
use certes_syntax::{Diagnostic, Source, Span};

use crate::{Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Text,
    /// In its main spelling.
    Symbol(&'static str),
    End,
}

pub(crate) type Token<'a> = lex::Token<'a, Kind>;

/// A symbol comes before those that it starts with.
const SYMBOLS: [&str; 36] = [
    "==>", "<==", "->", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "=", "!", "~", "?", "+", "-", "*", "/",
    "%", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "@", "⊓", "⊔", "↘", "↖", "∞",
];

const OTHER_SPELLINGS: [(&str, &str); 7] = [
    ("→", "==>"),
    ("←", "<=="),
    ("⊕", "⊕"),
    ("\\oplus", "⊕"),
    ("\\cap", "⊓"),
    ("\\cup", "⊔"),
    ("\\infty", "∞"),
];

/// The first token after the offset `from`. At the end of the file, that is an empty one at `from`.
pub(crate) fn token(source: &Source, from: usize) -> Result<Token<'_>> {
    let (text, mut at) = (source.text(), from);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let here = Span::new(at, at + first.len_utf8());
        let (kind, length) = match first {
            _ if lex::is_blank(first) => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, run(rest, |c| c != '\n')),
            '/' if rest.starts_with("/*") => match lex::nested_comment(rest, "/*", "*/") {
                Some(length) => (None, length),
                None => return error(source, Span::new(at, at + 2), "this comment is never closed"),
            },
            '"' => match rest[1..].find('"') {
                Some(length) => (Some(Kind::Text), length + 2),
                None => return error(source, here, "this string is never closed"),
            },
            '0'..='9' => {
                let digits = |text: &str| run(text, |c| c.is_ascii_digit());
                let whole = digits(rest);
                let fraction = rest[whole..].strip_prefix('.').map(digits).filter(|&length| length > 0);
                (Some(Kind::Number), whole + fraction.map_or(0, |length| length + 1))
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                (Some(Kind::Word), run(rest, |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '\'')))
            }
            _ => {
                let mut spellings = SYMBOLS.iter().map(|&symbol| (symbol, symbol)).chain(OTHER_SPELLINGS);
                let (spelling, symbol) = spellings
                    .find(|(spelling, _)| rest.starts_with(spelling))
                    .ok_or_else(|| stray(source, here, first))?;
                (Some(Kind::Symbol(symbol)), spelling.len())
            }
        };
        if let Some(kind) = kind {
            return Ok(Token { kind, text: &rest[..length], span: Span::new(at, at + length) });
        }
        at += length;
    }
    Ok(end(from))
}

pub(crate) fn end(at: usize) -> Token<'static> {
    Token { kind: Kind::End, text: "", span: Span::new(at, at) }
}

fn stray(source: &Source, span: Span, character: char) -> Diagnostic {
    let stray = Diagnostic::error(format!("unexpected character {character:?}")).at(source, span);
    match character {
        '\u{fffd}' | '\0' => stray.with_help("save the file as UTF-8"),
        '\\' => stray.with_help("the symbols with a backslash are \\infty, \\cap, \\cup and \\oplus"),
        '≤' => stray.with_help("write `<=`"),
        '≥' => stray.with_help("write `>=`"),
        '&' | '∧' => stray.with_help("write `&&`"),
        '|' | '∨' => stray.with_help("write `||`"),
        _ => stray,
    }
}
