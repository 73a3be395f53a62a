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
    /// Whether the translator puts it here, and so may put a parenthesis beside it.
    pub(super) is_placed: bool,
}

pub(super) type Phrase = Vec<Word>;

/// What stands before the label in the word for a jump.
pub(super) const JUMP: &str = "goto ";

impl Word {
    /// A word that the translator writes for this one.
    pub(super) fn becomes(&self, text: &str) -> Self {
        Self { text: text.into(), is_placed: true, ..*self }
    }

    pub(super) fn placed(&self) -> Self {
        self.becomes(&self.text)
    }

    /// Several such words, set apart by spaces.
    pub(super) fn phrase(&self, texts: &str) -> Phrase {
        texts.split(' ').map(|text| self.becomes(text)).collect()
    }

    /// One word for a jump to this label, on either side.
    pub(super) fn as_jump(&self) -> Self {
        self.becomes(&format!("{JUMP}{}", self.text.trim_start_matches('"')))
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
        Word { text, place: token.place, column: token.column, is_value, is_placed: false }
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

/// Whether a word names a record's field, and so no variable or parameter.
pub(super) fn is_field(words: &[Word], index: usize) -> bool {
    let follows = |texts: &[&str]| index > 0 && texts.contains(&words[index - 1].text.as_str());
    let precedes = |text| starts_with(&words[index + 1..], &[text]);
    follows(&["."]) || follows(&["[", ","]) && (precedes("|->") || precedes(":"))
}

/// The length of `[p EXCEPT ![self] =`, with which a process sets its copy of a parameter.
fn own_update(words: &[Word], parameter: &Word) -> Option<usize> {
    let [bracket, name, rest @ ..] = words else { return None };
    let is_update =
        bracket.text == "[" && name.stands_for(&parameter.text) && starts_with(rest, &["EXCEPT", "!", "["]);
    let end = is_update.then(|| words.windows(2).position(|end| starts_with(end, &["]", "="])))??;
    Some(end + 2)
}

/// Whether the translator may put a parenthesis between the start of a phrase and its rest.
fn may_bracket(start: &[Word], rest: &[Word]) -> bool {
    // The algorithm's own parentheses may have been taken for the translator's.
    let before = start.iter().rfind(|word| word.text != "(" && word.text != ")");
    before.is_some_and(|word| word.is_placed) || rest[0].is_placed
}

/// How many words at the start of a translation spell a phrase. The translator adds subscripts and parentheses.
pub(super) fn spelling(phrase: &[Word], translated: &[Word], ignores_primes: bool) -> Option<usize> {
    let mut rest = translated.split_first().filter(|(first, _)| first.stands_for(&phrase[0].text))?.1;
    let is_argument = starts_with(&phrase[1..], &["'", "="]);
    let mut done = 1;
    while let (start, wanted @ [word, ..]) = phrase.split_at(done) {
        let found = rest.first()?;
        let added =
            |words| if is_argument && done == 3 { own_update(words, &phrase[0]) } else { subscript(words) };
        let is_bracket = matches!(found.text.as_str(), "(" | ")");
        // The prime of what is assigned does not depend on labels.
        let is_optional = |word: &Word| ignores_primes && word.text == "'" && phrase.len() > 2;
        if let (Some(length), None) = (added(rest), added(wanted)) {
            rest = &rest[length..];
        } else if found.stands_for(&word.text) {
            (done, rest) = (done + 1, &rest[1..]);
        } else if is_optional(word) {
            done += 1;
        } else if is_optional(found) || is_bracket && may_bracket(start, wanted) {
            rest = &rest[1..];
        } else {
            return None;
        }
    }
    Some(translated.len() - rest.len())
}
