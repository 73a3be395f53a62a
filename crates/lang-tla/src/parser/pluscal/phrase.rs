//! Runs of tokens, and how one of the algorithm is recognised in the translation.

use std::ops::Range;

use certes_syntax::Source;

use crate::parser::ast::Place;
use crate::parser::lexer::{Kind, Lexer};

/// A token in one spelling. A string keeps its opening quote, so that it equals no name.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub(super) text: String,
    pub(super) place: Place,
    pub(super) column: u32,
    /// Whether it is a name, a number or a string.
    pub(super) is_value: bool,
}

pub(super) type Phrase = Vec<Word>;

impl Word {
    /// A word that the translator writes for this one.
    pub(super) fn becomes(&self, text: &str) -> Self {
        Self { text: text.into(), ..*self }
    }

    /// How it changes the depth of brackets.
    pub(super) fn opens(&self) -> i32 {
        match self.text.as_str() {
            "(" | "[" | "{" | "<<" => 1,
            ")" | "]" | "}" | ">>" | "]_" | ">>_" => -1,
            _ => 0,
        }
    }

    /// Whether it is the name, or what the translator renames that to on a clash: `x_` or `x_Process`.
    pub(super) fn stands_for(&self, name: &str) -> bool {
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic());
        self.text.strip_prefix(name).is_some_and(|rest| rest.is_empty() || is_name && rest.starts_with('_'))
    }
}

/// The words of a stretch of text, up to the first that is none: prose may follow an algorithm.
pub(super) fn words(source: &Source, range: Range<usize>) -> Phrase {
    let mut lexer = Lexer::new(source, 0, range.start);
    let tokens = std::iter::from_fn(|| lexer.next_token().ok());
    let within =
        tokens.take_while(|token| token.kind != Kind::End && (token.place.start as usize) < range.end);
    let spelt = within.map(|token| {
        let is_value = !matches!(token.kind, Kind::Symbol(_));
        let text = match token.kind {
            Kind::Symbol(symbol) => symbol.to_owned(),
            Kind::Text(text) => format!("\"{text}"),
            _ => source.slice(token.place.span()).to_owned(),
        };
        Word { text, place: token.place, column: token.column, is_value }
    });
    spelt.collect()
}

pub(super) fn starts_with(words: &[Word], texts: &[&str]) -> bool {
    words.len() >= texts.len() && words.iter().zip(texts).all(|(word, text)| word.text == *text)
}

/// The length of `[self]`, or of the `[CHOOSE self \in S : TRUE]` that stands for it among first values.
fn subscript(words: &[Word]) -> Option<usize> {
    if starts_with(words, &["[", "CHOOSE", "self"]) {
        return words.windows(3).position(|end| starts_with(end, &[":", "TRUE", "]"])).map(|end| end + 3);
    }
    starts_with(words, &["[", "self", "]"]).then_some(3)
}

/// How many words at the start of a translation spell a phrase. The translator adds primes, `[self]` and parentheses.
pub(super) fn spelling(phrase: &[Word], translated: &[Word]) -> Option<usize> {
    let (mut wanted, mut rest) = (phrase, translated);
    while let Some(word) = wanted.first() {
        let found = rest.first()?;
        let has_begun = wanted.len() < phrase.len();
        if has_begun && let (Some(length), None) = (subscript(rest), subscript(wanted)) {
            rest = &rest[length..];
        } else if found.stands_for(&word.text) {
            (wanted, rest) = (&wanted[1..], &rest[1..]);
        } else if has_begun && matches!(found.text.as_str(), "'" | "(" | ")") {
            rest = &rest[1..];
        } else {
            return None;
        }
    }
    Some(translated.len() - rest.len())
}
