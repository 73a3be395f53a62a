//! Cuts text into tokens. What it cannot read becomes a token for the parser to report.

use certes_syntax::Span;
use certes_syntax::lex::{self, run};

use crate::dialect::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Time,
    Text,
    Symbol,
    /// `%IX0.1`.
    Address,
    /// A pragma that cannot be skipped.
    Directive,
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

/// The length of the comment that starts `text`, or `None` if it does not end. Those in `(* *)` may nest.
fn comment(text: &str, nests: bool) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    } else if let Some(body) = text.strip_prefix("/*") {
        return body.find("*/").map(|end| end + 4);
    }
    if nests { lex::nested_comment(text, "(*", "*)") } else { text[2..].find("*)").map(|end| end + 4) }
}

/// The length of a line of C that OpenPLC's editor appends for its debugger. It is one comment, whatever is in it.
fn debug_line(text: &str) -> Option<usize> {
    let line = Some(text).filter(|text| text.starts_with("(*DBG:"))?.lines().next()?.trim_end();
    line.ends_with("*)").then_some(line.len())
}

/// The length of the pragma that starts `text`, or `None` if it does not end.
fn pragma(text: &str) -> Option<usize> {
    let closing = if text.starts_with("{{") { "}}" } else { "}" };
    text.find(closing).map(|end| end + closing.len())
}

/// Whether a pragma may change what a program does: a condition, an inclusion, foreign code, or another start.
fn is_directive(pragma: &str) -> bool {
    let inner = pragma[1..].trim_start().to_lowercase();
    match &inner[..word(&inner)] {
        "if" | "elsif" | "else" | "end_if" | "define" | "undefine" | "include" | "import" | "external" => {
            true
        }
        "attribute" => ["no_init", "noinit", "no-init", "call_after", "call_before"]
            .iter()
            .any(|name| inner.contains(name)),
        "text" | "info" | "warning" | "region" => false,
        _ => inner.starts_with(['#', '{']) || inner.contains(';') && !inner.contains(":="),
    }
}

/// The length of the text in quotes that starts `text`, or `None` if its line ends first.
fn quoted(text: &str, quote: char, dialect: Dialect) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\n') => return None,
            (_, '$') if dialect == Dialect::Plain => _ = characters.next(),
            (at, found) if found == quote => return Some(at + 1),
            _ => {}
        }
    }
}

/// The length of a name with dots in it, such as that of a time or an address.
fn dotted(text: &str) -> usize {
    let all = run(text, |character| character.is_alphanumeric() || "_.".contains(character));
    text[..all].find("..").unwrap_or(all)
}

/// A text to be cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    dialect: Dialect,
    nests_comments: bool,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, nests_comments: true }
    }

    /// Some vendors' comments do not nest. A text is theirs if it has one that would otherwise never end.
    pub(crate) fn for_any_vendor(self) -> Self {
        let end = self.tokens(0).last().map_or(0, |last| last.span.end());
        Self { nests_comments: self.dialect == Dialect::Scan || self.at(end).text != "(*", ..self }
    }

    /// The token that starts at or after `offset`.
    pub(crate) fn at(self, mut offset: usize) -> Token<'a> {
        loop {
            offset += run(&self.text[offset..], lex::is_blank);
            let rest = &self.text[offset..];
            let (kind, length) = self.measure(rest);
            if let Some(kind) = kind {
                return Token { kind, text: &rest[..length], span: Span::new(offset, offset + length) };
            }
            offset += length;
        }
    }

    pub(crate) fn after(self, token: Token<'_>) -> Token<'a> {
        self.at(token.span.end())
    }

    /// The tokens from `offset` to the end, or to one that does not end.
    pub(crate) fn tokens(self, offset: usize) -> impl Iterator<Item = Token<'a>> {
        let all = std::iter::successors(Some(self.at(offset)), move |&last| Some(self.after(last)));
        all.take_while(|each| ![Kind::End, Kind::Unclosed].contains(&each.kind))
    }

    /// The kind and the length of what starts `rest`. It has no kind if it is to be skipped.
    fn measure(self, rest: &str) -> (Option<Kind>, usize) {
        let is_plain = self.dialect == Dialect::Plain;
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            _ if is_plain && let Some(length) = debug_line(rest) => return (None, length),
            _ if ["//", "/*", "(*"].iter().any(|opening| rest.starts_with(opening)) => {
                match comment(rest, self.nests_comments) {
                    Some(length) => return (None, length),
                    None => (Kind::Unclosed, 2),
                }
            }
            Some('{') if is_plain => match pragma(rest) {
                Some(length) if is_directive(&rest[..length]) => (Kind::Directive, length),
                Some(length) => return (None, length),
                None => (Kind::Unclosed, 1),
            },
            Some('%') if is_plain && word(&rest[1..]) > 0 => {
                let length = 1 + dotted(&rest[1..]);
                (Kind::Address, length + usize::from(length == 2 && rest[2..].starts_with('*')))
            }
            Some('0'..='9') => (Kind::Number, number(rest)),
            Some(quote @ ('\'' | '"')) => {
                quoted(rest, quote, self.dialect).map_or((Kind::Unclosed, 1), |length| (Kind::Text, length))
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
                    // MatIEC lets spaces follow the `#`.
                    let gap = if is_plain { run(&tail[1..], |character| character == ' ') } else { 0 };
                    let marks = 1 + gap + usize::from(is_plain && tail[1 + gap..].starts_with(['-', '+']));
                    (Kind::Time, head.len() + marks + dotted(&tail[marks..]))
                }
                (head, _) => (Kind::Word, head.len()),
            },
        };
        (Some(kind), length)
    }
}
