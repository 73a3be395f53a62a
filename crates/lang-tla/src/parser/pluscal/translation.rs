//! The definitions that the translator wrote, and the first place at which they depart from an algorithm.

use std::collections::{BTreeSet, VecDeque};

use indexmap::IndexMap;

use super::algorithm::{Action, Algorithm};
use super::phrase::{JUMP, Phrase, Word, starts_with};
use super::stretch::{Difference, LACKING, SURPLUS, Stretch, differs};

/// What the translator writes to call and to return.
const AROUND_CALLS: &[&str] = &["stack", "procedure", "pc", "Head", "Tail", ".", "|->", "<<", ">>", r"\o"];
/// The start of a label that it adds.
const ADDED_LABEL: &str = "Lbl_";

/// A declaration or definition, from its first word on.
type Unit<'a> = &'a [Word];

fn body(unit: Unit<'_>) -> &[Word] {
    unit.iter().position(|word| word.text == "==").map_or(&[], |sign| &unit[sign + 1..])
}

/// A comment at the start of a `define` block can leave its definitions indented, behind the variables.
fn without_declaration(unit: Unit<'_>) -> &[Word] {
    if !matches!(unit[0].text.as_str(), "CONSTANT" | "VARIABLE" | "VARIABLES") {
        return unit;
    }
    let commas = unit.iter().skip(2).step_by(2).take_while(|word| word.text == ",").count();
    unit.get(2 * commas + 2..).unwrap_or_default()
}

pub(super) struct Translation<'a> {
    units: Vec<Unit<'a>>,
}

impl<'a> Translation<'a> {
    /// There is at least one word. Each unit starts in the column of the first.
    pub(super) fn new(words: &'a [Word]) -> Self {
        let first = &words[0];
        Self { units: words.chunk_by(|_, next| next.column > first.column).collect() }
    }

    pub(super) fn compare(&self, algorithm: &Algorithm) -> Result<(), Difference> {
        self.compare_definitions(&algorithm.definitions)?;
        self.compare_first_values(algorithm)?;
        self.compare_actions(algorithm)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.units.iter().position(|unit| starts_with(unit, &[name, "=="]))
    }

    pub(super) fn definition(&self, name: &str) -> &'a [Word] {
        self.position(name).map_or(&[], |position| body(self.units[position]))
    }

    fn compare_definitions(&self, definitions: &Phrase) -> Result<(), Difference> {
        let before_vars = &self.units[..self.position("vars").unwrap_or_default()];
        let translated = Vec::from_iter(before_vars.iter().flat_map(|unit| without_declaration(unit)));
        let alike = definitions
            .iter()
            .zip(&translated)
            .take_while(|(word, found)| found.stands_for(&word.text))
            .count();
        match (definitions.get(alike), translated.get(alike)) {
            (Some(word), _) => differs(LACKING, word),
            (None, Some(found)) => differs(SURPLUS, found),
            (None, None) => Ok(()),
        }
    }

    fn compare_first_values(&self, algorithm: &Algorithm) -> Result<(), Difference> {
        let identities = Vec::from_iter(algorithm.processes.iter().map(|process| process.identities.clone()));

        // Some translators leave it out where they have no use for it.
        if self.position("ProcSet").is_some() {
            Stretch::new(self.definition("ProcSet").to_vec())
                .compare_in_order(&identities, |word| word.text == r"\cup")?;
        }

        let init = rewritten(self.definition("Init"), |conjunct| {
            (starts_with(conjunct, &["pc", "="]) || starts_with(conjunct, &["stack", "="])).then(Phrase::new)
        });
        Stretch::new(init).compare_in_order(&algorithm.declarations, |_| false)
    }

    /// The definitions of the labels. Where each process is one endless loop, there is no `pc` and they come first.
    fn actions(&self, count: usize) -> Vec<Unit<'a>> {
        let after_init = self.units.iter().copied().skip(self.position("Init").map_or(0, |init| init + 1));
        let at_labels = Vec::from_iter(
            after_init.clone().filter(|unit| tests_counter(unit) && unit[0].text != "Terminating"),
        );
        if at_labels.is_empty() { after_init.take(count).collect() } else { at_labels }
    }

    fn compare_actions(&self, algorithm: &Algorithm) -> Result<(), Difference> {
        let actions = &algorithm.actions;
        let translated = self.actions(actions.len());
        if translated.iter().any(|unit| unit[0].text.starts_with(ADDED_LABEL)) {
            // Where those labels stand decides what is primed.
            let whole =
                Stretch::new(translated.iter().flat_map(|unit| statements(unit)).collect()).ignoring_primes();
            let phrases = actions.iter().flat_map(|action| &action.phrases);
            let uses_stack = actions.iter().any(|action| action.uses_stack);
            return whole.compare(phrases, |word| uses_stack && is_of_frame(word, algorithm));
        }
        let (units, surplus) = paired(actions, &translated);
        for (action, unit) in actions.iter().zip(units) {
            compare_action(action, unit.map_or_else(|| differs(LACKING, &action.label), Ok)?, algorithm)?;
        }
        surplus.map_or(Ok(()), |unit| differs(SURPLUS, &unit[0]))
    }

    /// What each action's label is called here. There are no labels where there is no `pc`.
    pub(super) fn labels(&self, actions: &[Action]) -> Vec<Option<&'a str>> {
        let (units, _) = paired(actions, &self.actions(actions.len()));
        let name = |unit: Option<Unit<'a>>| Some(unit.filter(|unit| tests_counter(unit))?[0].text.as_str());
        units.into_iter().map(name).collect()
    }
}

/// The definition of each action, and one that belongs to none.
fn paired<'a>(actions: &[Action], translated: &[Unit<'a>]) -> (Vec<Option<Unit<'a>>>, Option<Unit<'a>>) {
    // Processes can share a label. Their actions are then renamed, and keep their order.
    let labels = BTreeSet::from_iter(actions.iter().map(|action| action.label.text.as_str()));
    let mut by_label = IndexMap::<&str, VecDeque<Unit>>::new();
    for (index, &unit) in translated.iter().enumerate() {
        let name = unit[0].text.as_str();
        let label = if tests_counter(unit) {
            stems(name).find(|stem| labels.contains(stem))
        } else {
            Some(actions[index].label.text.as_str())
        };
        by_label.entry(label.unwrap_or(name)).or_default().push_back(unit);
    }
    let unit_of = |action: &Action| by_label.get_mut(action.label.text.as_str())?.pop_front();
    let units = actions.iter().map(unit_of).collect();
    (units, by_label.into_values().flatten().next())
}

fn tests_counter(unit: Unit<'_>) -> bool {
    starts_with(body(unit), &[r"/\", "pc"])
}

fn is_of_frame(word: &Word, algorithm: &Algorithm) -> bool {
    AROUND_CALLS.contains(&word.text.as_str())
        || word.text.starts_with('"')
        || stems(&word.text).any(|stem| algorithm.in_frames.contains(stem))
}

/// A name, and then each that it may be a renaming of.
pub(super) fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rmatch_indices('_').map(|(end, _)| &name[..end]))
}

fn compare_action(action: &Action, unit: Unit<'_>, algorithm: &Algorithm) -> Result<(), Difference> {
    let statements = statements(unit);
    let targets = Vec::from_iter(statements.iter().filter(|word| word.text.starts_with(JUMP)).cloned());
    let stretch = Stretch::new(statements);
    if action.uses_stack {
        return stretch.compare_in_order(&action.phrases, |word| is_of_frame(word, algorithm));
    }
    stretch.compare_in_order(&action.phrases, |_| false)?;

    let names = |found: &Word, label: &str| found.stands_for(&format!("{JUMP}{label}"));
    let are_alike = targets.iter().all(|found| action.targets.iter().any(|label| names(found, label)))
        && action.targets.iter().all(|label| targets.iter().any(|found| names(found, label)));
    if tests_counter(unit) && !are_alike {
        return differs("the step from this label ends elsewhere there", &action.label);
    }
    Ok(())
}

/// The conjunct whose bullet is the first of these words, without it.
fn conjunct(words: &[Word]) -> Option<&[Word]> {
    let (bullet, rest) = words.split_first().filter(|(first, _)| first.text == r"/\")?;
    Some(&rest[..rest.iter().take_while(|word| word.column > bullet.column).count()])
}

/// The words with each conjunct that `replacement` takes replaced by what it gives.
fn rewritten(mut words: &[Word], replacement: impl Fn(&[Word]) -> Option<Phrase>) -> Phrase {
    let mut kept = Phrase::new();
    while let Some((first, rest)) = words.split_first() {
        if let Some(conjunct) = conjunct(words)
            && let Some(replaced) = replacement(conjunct)
        {
            kept.extend(replaced);
            words = &rest[conjunct.len()..];
        } else {
            kept.push(first.clone());
            words = rest;
        }
    }
    kept
}

/// An action without its test of `pc` and without `UNCHANGED`, and with one word for each jump.
fn statements(unit: Unit<'_>) -> Phrase {
    let body = body(unit);
    let test = conjunct(body).filter(|test| starts_with(test, &["pc"])).map_or(0, |test| test.len() + 1);
    rewritten(&body[test..], |conjunct| {
        let target = || conjunct.iter().rfind(|word| word.text.starts_with('"')).map(Word::as_jump);
        let is_jump = starts_with(conjunct, &["pc", "'"]);
        (is_jump || starts_with(conjunct, &["UNCHANGED"]))
            .then(|| Phrase::from_iter(is_jump.then(target).flatten()))
    })
}
