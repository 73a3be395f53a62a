//! What FRET's names stand for.

use std::collections::HashMap;

use super::expression::Dialect;

/// FRET's formulas spell these characters of a name as `_DOT_` and so on.
#[rustfmt::skip]
const ESCAPES: [(&str, char); 32] = [
    ("AMP", '&'), ("AST", '*'), ("ATS", '@'), ("BNG", '!'), ("BQT", '`'), ("BSL", '\\'), ("CLN", ':'), ("CMA", ','),
    ("CRT", '^'), ("DOL", '$'), ("DOT", '.'), ("DQT", '"'), ("EQU", '='), ("FSL", '/'), ("HSH", '#'), ("HYP", '-'),
    ("LAN", '<'), ("LCB", '{'), ("LPR", '('), ("LSQ", '['), ("PLS", '+'), ("PRC", '%'), ("QUS", '?'), ("RAN", '>'),
    ("RCB", '}'), ("RPR", ')'), ("RSQ", ']'), ("SEM", ';'), ("SPC", ' '), ("SQT", '\''), ("TLD", '~'), ("VBR", '|'),
];

/// The meanings of names, whether they are asked for with quotes, with escapes or bare.
#[derive(Debug, Default)]
pub(super) struct Meanings<'a>(HashMap<String, (&'a str, Dialect)>);

impl<'a> Meanings<'a> {
    pub(super) fn insert(&mut self, name: &str, meaning: &'a str, dialect: Dialect) {
        self.0.insert(unquoted(&unescaped(name)), (meaning, dialect));
    }

    pub(super) fn get(&self, name: &str) -> Option<(&'a str, Dialect)> {
        self.0.get(&unquoted(&unescaped(name))).copied()
    }

    pub(super) fn has_division(&self) -> bool {
        self.0.values().any(|(meaning, _)| meaning.contains('/'))
    }
}

/// A name of an exported formula, as the sentence has it.
pub(super) fn unescaped(name: &str) -> String {
    let mut plain = String::new();
    let mut rest = name;
    while let Some((before, after)) = rest.split_once('_') {
        let escape = ESCAPES
            .iter()
            .find_map(|(code, character)| Some((*character, after.strip_prefix(code)?.strip_prefix('_')?)));
        let (character, remainder) = escape.unwrap_or(('_', after));
        plain += before;
        plain.push(character);
        rest = remainder;
    }
    plain + rest
}

/// Quotes only let a name have any characters. They are no part of it.
pub(super) fn unquoted(name: &str) -> String {
    let inside = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.map_or_else(|| name.to_owned(), |inside| inside.replace("\\\"", "\""))
}

/// Whether our syntax reads this as one name, alone and inside arithmetic.
pub(super) fn is_plain(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_[]".contains(c));
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.split('.').all(is_word)
        && !["X", "Y", "Z", "F", "G", "O", "H", "TRUE", "FALSE", "true", "false"].contains(&name)
}
