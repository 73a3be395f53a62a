//! Cuts SMV text into tokens. It never fails: what it cannot read is the parser's to report or to skip.

use certes_syntax::Span;
use certes_syntax::lex::{self, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Keyword,
    Integer,
    Real,
    Word,
    Symbol,
    UnclosedComment,
    End,
}

pub(crate) type Token<'a> = lex::Token<'a, Kind>;

pub(crate) struct Lexer<'a> {
    rest: &'a str,
    offset: usize,
}

/// Whether a word opens a section of a module, or the next module.
#[rustfmt::skip]
pub(crate) fn opens_section(word: &str) -> bool {
    matches!(word,
        "MODULE" | "VAR" | "IVAR" | "FROZENVAR" | "DEFINE" | "MDEFINE" | "CONSTANTS" | "ASSIGN" | "INIT" | "INVAR"
        | "TRANS" | "FAIRNESS" | "JUSTICE" | "COMPASSION" | "SPEC" | "CTLSPEC" | "LTLSPEC" | "INVARSPEC" | "PSLSPEC"
        | "COMPUTE" | "ISA" | "PRED" | "MIRROR" | "FUN")
}

/// Functions such as `count` and `max` are not here, so that older models can use them as names.
#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    opens_section(word) || matches!(word,
        "TRUE" | "FALSE" | "NAME" | "case" | "esac" | "mod" | "union" | "in" | "xor" | "xnor" | "init" | "next" | "self"
        | "process" | "array" | "of" | "boolean" | "integer" | "real" | "word" | "signed" | "unsigned"
        | "A" | "E" | "F" | "G" | "H" | "O" | "S" | "T" | "U" | "V" | "X" | "Y" | "Z"
        | "AX" | "AF" | "AG" | "EX" | "EF" | "EG" | "ABF" | "ABG" | "EBF" | "EBG" | "BU")
}

fn digits(text: &str) -> usize {
    run(text, |character| character.is_ascii_digit())
}

/// The length of `marker` and the digits after it, or 0 without both.
fn marked_digits(text: &str, markers: &[&str]) -> usize {
    let length =
        |marker: &&str| Some(digits(text.strip_prefix(marker)?)).filter(|&n| n > 0).map(|n| n + marker.len());
    markers.iter().find_map(length).unwrap_or(0)
}

fn number(text: &str) -> (Kind, usize) {
    let whole = digits(text);
    let after_sign = text[whole..].trim_start_matches(['u', 's']);
    if &text[..whole] == "0" && after_sign.starts_with(['b', 'B', 'o', 'O', 'd', 'D', 'h', 'H']) {
        return (Kind::Word, run(text, |character| character.is_ascii_alphanumeric() || character == '_'));
    }
    let decimal = whole + marked_digits(&text[whole..], &["."]);
    let end = decimal + marked_digits(&text[decimal..], &["e", "E", "e-", "E-", "e+", "E+"]);
    (if end == whole { Kind::Integer } else { Kind::Real }, end)
}

impl<'a> Lexer<'a> {
    /// `offset` is where `text` begins among the places.
    pub(crate) fn new(text: &'a str, offset: usize) -> Self {
        Self { rest: text, offset }
    }

    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let (taken, start) = (&self.rest[..length], self.offset);
        (self.rest, self.offset) = (&self.rest[length..], start + length);
        (taken, Span::new(start, self.offset))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take(run(self.rest, lex::is_blank));
            let comment = match self.rest {
                rest if rest.starts_with("--") => Some(rest.find('\n').unwrap_or(rest.len())),
                rest => rest.strip_prefix("/--").and_then(|body| body.find("--/")).map(|end| end + 6),
            };
            let Some(length) = comment else { return };
            self.take(length);
        }
    }

    pub(crate) fn token(&mut self) -> Token<'a> {
        self.skip_blanks();
        let rest = self.rest;
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('0'..='9') => number(rest),
            Some('f' | 'F') if let top @ 1.. = marked_digits(rest, &["f'", "F'"]) => {
                (Kind::Real, top + marked_digits(&rest[top..], &["/"]))
            }
            Some('a'..='z' | 'A'..='Z' | '_') => {
                let length =
                    run(rest, |character| character.is_ascii_alphanumeric() || "_$#-\\".contains(character));
                // NuSMV reads `a->b` as `a- > b`, which nobody means.
                let length = length - usize::from(rest[length - 1..].starts_with("->"));
                (if is_keyword(&rest[..length]) { Kind::Keyword } else { Kind::Name }, length)
            }
            Some('"') if let Some(end) = rest[1..].lines().next().and_then(|line| line.find('"')) => {
                (Kind::Name, end + 2)
            }
            Some('/') if rest.starts_with("/--") => (Kind::UnclosedComment, 3),
            Some(first) => {
                let long = ["<->", "->", ":=", "::", "..", "!=", "<=", ">=", "<<", ">>"];
                (
                    Kind::Symbol,
                    long.iter()
                        .find(|symbol| rest.starts_with(*symbol))
                        .map_or(first.len_utf8(), |symbol| symbol.len()),
                )
            }
        };
        let (text, span) = self.take(length);
        Token { kind, text, span }
    }
}
