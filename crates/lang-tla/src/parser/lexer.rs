//! Splits text into tokens, each with its column, since bullet lists nest by column.

use std::sync::LazyLock;

use certes_syntax::{Diagnostic, Source, Span, lex};
use rustc_hash::FxHashMap;

use super::ast::Place;
use super::operators;

const KEYWORDS: &str = "ASSUME ASSUMPTION AXIOM BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE DEFS \
    DOMAIN ELSE ENABLED EXCEPT EXTENDS HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL MODULE NEW OBVIOUS \
    OMITTED ONLY OTHER PICK PROOF PROPOSITION PROVE QED RECURSIVE SUBSET SUFFICES TAKE THEN THEOREM \
    UNCHANGED UNION USE VARIABLE VARIABLES WITH WITNESS";
const LONGEST_SYMBOL: usize = 6;
const TAB_WIDTH: u32 = 8;

static SYMBOLS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    operators::spellings().chain(KEYWORDS.split_whitespace().map(|word| (word, word))).collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word(String),
    Number(i64),
    Decimal,
    Text(String),
    /// A symbol in its ASCII spelling, or a keyword. `----` and `====` stand for any longer run.
    Symbol(&'static str),
    /// The number of a proof step, as `<2>a.`.
    Step,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) place: Place,
    pub(super) column: u32,
}

/// The tokens from offset `start` on, up to the end of the outermost module if there is one.
pub(super) fn tokens(source: &Source, file: u32, start: usize) -> Result<Vec<Token>, Diagnostic> {
    let mut lexer = Lexer::new(source, file, start);
    let (mut tokens, mut open_modules) = (Vec::<Token>::new(), 0_usize);
    loop {
        let token = lexer.next_token()?;
        let follows_rule = tokens.last().is_some_and(|last| last.kind == Kind::Symbol("----"));
        open_modules += usize::from(follows_rule && token.kind == Kind::Symbol("MODULE"));
        let is_last = token.kind == Kind::End;
        let closes_module = token.kind == Kind::Symbol("====");
        tokens.push(token);
        if is_last {
            return Ok(tokens);
        }
        if closes_module && open_modules > 0 {
            open_modules -= 1;
            if open_modules == 0 {
                lexer.at = source.text().len();
            }
        }
    }
}

pub(super) struct Lexer<'a> {
    source: &'a Source,
    file: u32,
    at: usize,
    /// An offset at or before `at`, and its column.
    counted: (usize, u32),
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn leading(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..lex::run(text, accepts)]
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a Source, file: u32, start: usize) -> Self {
        Self { source, file, at: start, counted: (0, 0) }
    }

    pub(super) fn next_token(&mut self) -> Result<Token, Diagnostic> {
        self.skip_blanks()?;
        let start = self.at;
        let (counted, column) = self.counted;
        let column =
            self.source.text()[counted..start].chars().fold(column, |column, character| match character {
                '\n' => 0,
                '\t' => (column / TAB_WIDTH + 1) * TAB_WIDTH,
                _ => column + 1,
            });
        self.counted = (start, column);
        let kind = self.token()?;
        Ok(Token { kind, place: Place { file: self.file, start: start as u32, end: self.at as u32 }, column })
    }

    fn rest(&self) -> &'a str {
        &self.source.text()[self.at..]
    }

    fn error(&self, length: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, Span::new(self.at, self.at + length))
    }

    fn take(&mut self, length: usize, kind: Kind) -> Result<Kind, Diagnostic> {
        self.at += length;
        Ok(kind)
    }

    fn skip_blanks(&mut self) -> Result<(), Diagnostic> {
        loop {
            self.at += lex::run(self.rest(), lex::is_blank);
            let rest = self.rest();
            if rest.starts_with("\\*") {
                self.at += rest.find('\n').unwrap_or(rest.len());
            } else if rest.starts_with("(*") {
                self.at += lex::nested_comment(rest, "(*", "*)")
                    .ok_or_else(|| self.error(2, "this comment is never closed"))?;
            } else {
                return Ok(());
            }
        }
    }

    fn token(&mut self) -> Result<Kind, Diagnostic> {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else { return Ok(Kind::End) };
        if let Some(rule) = ["----", "===="].into_iter().find(|rule| rest.starts_with(rule)) {
            return self.take(leading(rest, |character| character == first).len(), Kind::Symbol(rule));
        }
        match first {
            '"' => return self.text(),
            'ℕ' => return self.take(first.len_utf8(), Kind::Word("Nat".into())),
            'ℤ' => return self.take(first.len_utf8(), Kind::Word("Int".into())),
            'ℝ' => return self.take(first.len_utf8(), Kind::Word("Real".into())),
            '<' if let Some(length) = step_length(rest) => return self.take(length, Kind::Step),
            '\\' if let Some(token) = self.backslash_word() => return token,
            _ if is_word_character(first) => return self.word(),
            _ => {}
        }
        let symbol = (1..=LONGEST_SYMBOL).rev().find_map(|length| {
            let spelling = rest
                .get(..length)
                .filter(|spelling| first != '\\' || !spelling.ends_with(is_word_character))?;
            Some((length, *SYMBOLS.get(spelling)?))
        });
        match symbol {
            Some((length, symbol)) => self.take(length, Kind::Symbol(symbol)),
            None => {
                Err(self
                    .error(first.len_utf8(), format!("`{}` is not a symbol of TLA+", first.escape_debug())))
            }
        }
    }

    fn word(&mut self) -> Result<Kind, Diagnostic> {
        let rest = self.rest();
        if let Some(fairness) = ["WF_", "SF_"].into_iter().find(|prefix| rest.starts_with(prefix)) {
            return self.take(fairness.len(), Kind::Symbol(fairness));
        }
        let word = leading(rest, is_word_character);
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            let after_point = rest[word.len()..].strip_prefix('.').unwrap_or("");
            return match leading(after_point, |character| character.is_ascii_digit()).len() {
                0 => self.number(word, 10, word.len()),
                fraction => self.take(word.len() + 1 + fraction, Kind::Decimal),
            };
        }
        self.take(
            word.len(),
            SYMBOLS.get(word).map_or_else(|| Kind::Word(word.into()), |word| Kind::Symbol(word)),
        )
    }

    fn number(&mut self, digits: &str, radix: u32, length: usize) -> Result<Kind, Diagnostic> {
        let number = i64::from_str_radix(digits, radix)
            .map_err(|_| self.error(length, "this number is too large: the limit is 32 bits"))?;
        self.take(length, Kind::Number(number))
    }

    /// A number such as `\hFF`, or the longest operator such as `\in` that the text starts with.
    fn backslash_word(&mut self) -> Option<Result<Kind, Diagnostic>> {
        let rest = self.rest();
        let letters = leading(&rest[1..], |character| character.is_ascii_alphabetic());
        let radix = match letters.chars().next()? {
            'b' | 'B' => 2,
            'o' | 'O' => 8,
            'h' | 'H' => 16,
            _ => 0,
        };
        let digits = leading(&rest[2..], |character| radix > 0 && character.is_digit(radix));
        if !digits.is_empty() {
            return Some(self.number(digits, radix, 2 + digits.len()));
        }
        let mut lengths = (2..=letters.len().min(16) + 1).rev();
        let (length, symbol) = lengths.find_map(|length| Some((length, *SYMBOLS.get(&rest[..length])?)))?;
        Some(self.take(length, Kind::Symbol(symbol)))
    }

    fn text(&mut self) -> Result<Kind, Diagnostic> {
        let mut characters = self.rest().char_indices().skip(1);
        let mut text = String::new();
        loop {
            text.push(match characters.next() {
                Some((at, '"')) => return self.take(at + 1, Kind::Text(text)),
                Some((at, '\\')) => match characters.next().map(|(_, escaped)| escaped) {
                    Some('n') => '\n',
                    Some('t') => '\t',
                    Some('r') => '\r',
                    Some('f') => '\x0c',
                    Some(escaped @ ('"' | '\\')) => escaped,
                    _ => return Err(self.error(at + 2, r#"a string's escapes are \" \\ \n \t \r and \f"#)),
                },
                Some((_, '\n')) | None => return Err(self.error(1, "this string is not closed on its line")),
                Some((_, character)) => character,
            });
        }
    }
}

/// The length of the proof step's number that `text` starts with.
fn step_length(text: &str) -> Option<usize> {
    let level = leading(&text[1..], |character| character.is_ascii_digit()).len();
    let level = if text[1..].starts_with(['*', '+']) { 1 } else { level };
    let after = text[1 + level..].strip_prefix('>').filter(|after| level > 0 && !after.starts_with('>'))?;
    let name = leading(after, is_word_character).len();
    Some(level + 2 + name + leading(&after[name..], |character| character == '.').len())
}
