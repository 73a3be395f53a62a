//! Finds an algorithm's phrases in a stretch of its translation, and accounts for what is left.

use std::cmp::Reverse;
use std::ops::Range;

use super::phrase::{JUMP, Phrase, Word, spelling, starts_with};
use crate::parser::ast::Place;

/// What the translator writes around statements.
const AROUND_STATEMENTS: &[&str] = &[r"/\", "=", "(", ")", "[", "]", "!", ",", "EXCEPT", "TRUE", "self"];
pub(super) const LACKING: &str = "it lacks this part of the algorithm";
pub(super) const SURPLUS: &str = "this part of it is not in the algorithm";

pub(super) struct Difference {
    pub(super) what: &'static str,
    pub(super) place: Place,
}

pub(super) fn differs<T>(what: &'static str, word: &Word) -> Result<T, Difference> {
    Err(Difference { what, place: word.place })
}

/// Translated words, of which some have been recognised as the algorithm's.
pub(super) struct Stretch {
    words: Phrase,
    is_recognised: Vec<bool>,
    ignores_primes: bool,
}

impl Stretch {
    pub(super) fn new(words: Phrase) -> Self {
        Self { is_recognised: vec![false; words.len()], words, ignores_primes: false }
    }

    pub(super) fn ignoring_primes(self) -> Self {
        Self { ignores_primes: true, ..self }
    }

    fn text(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.text)
    }

    /// Whether the word is a variable that the translator repeats, as in `[x EXCEPT` and `x' = x`.
    fn is_repetition(&self, index: usize) -> bool {
        let keeps_value = |start: usize| starts_with(&self.words[start + 1..], &["'", "=", self.text(start)]);
        self.text(index + 1) == "EXCEPT"
            || keeps_value(index)
            || index.checked_sub(3).is_some_and(keeps_value)
    }

    /// The places from `from` on that spell a phrase, and have no word that is recognised already.
    fn places(&self, phrase: &[Word], from: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = (from..self.words.len()).filter(|&start| !self.is_recognised[start]);
        let spelt = starts.filter_map(|start| {
            Some(start..start + spelling(phrase, &self.words[start..], self.ignores_primes)?)
        });
        spelt.filter(|place| !self.is_recognised[place.clone()].contains(&true))
    }

    /// Recognises a phrase at a place, and gives the end of that.
    fn recognise(&mut self, phrase: &[Word], place: Option<Range<usize>>) -> Result<usize, Difference> {
        let Some(place) = place else { return differs(LACKING, &phrase[0]) };
        self.is_recognised[place.clone()].fill(true);
        Ok(place.end)
    }

    /// Checks that the stretch is these phrases in order, among words that are the translator's or allowed.
    pub(super) fn compare_in_order(
        mut self,
        phrases: &[Phrase],
        is_allowed: impl Fn(&Word) -> bool,
    ) -> Result<(), Difference> {
        let mut from = 0;
        for phrase in phrases {
            let first = self.places(phrase, from).next();
            let end = self.recognise(phrase, first)?;
            self.check_rest(from..end, &is_allowed)?;
            from = end;
        }
        self.check_rest(from..self.words.len(), is_allowed)
    }

    /// The same in any order.
    pub(super) fn compare<'p>(
        mut self,
        phrases: impl IntoIterator<Item = &'p Phrase>,
        is_allowed: impl Fn(&Word) -> bool,
    ) -> Result<(), Difference> {
        let mut phrases = Vec::from_iter(phrases);
        // A short phrase may also occur within a long one.
        phrases.sort_by_key(|phrase| Reverse(phrase.len()));
        for phrase in phrases {
            let best = self.places(phrase, 0).find(|place| !self.is_repetition(place.start));
            let place = best.or_else(|| self.places(phrase, 0).next());
            self.recognise(phrase, place)?;
        }
        self.check_rest(0..self.words.len(), is_allowed)
    }

    /// Checks that the translator wrote all that is left, or that `is_allowed` accepts it.
    fn check_rest(&self, range: Range<usize>, is_allowed: impl Fn(&Word) -> bool) -> Result<(), Difference> {
        let is_translators = |index: usize| {
            AROUND_STATEMENTS.contains(&self.text(index))
                || self.text(index).starts_with("\"Failure of assertion")
                || self.text(index).starts_with(JUMP)
                || self.is_repetition(index)
                || self.text(index) == "'"
                    && (self.ignores_primes
                        || index.checked_sub(1).is_some_and(|before| !self.is_recognised[before]))
        };
        let mut left = range.filter(|&index| !self.is_recognised[index]);
        let surplus = left.find(|&index| !is_translators(index) && !is_allowed(&self.words[index]));
        surplus.map_or(Ok(()), |index| differs(SURPLUS, &self.words[index]))
    }
}
