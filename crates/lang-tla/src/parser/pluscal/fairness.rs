//! The fairness that an algorithm and the translator's options ask for, against that of the translation's `Spec`.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::algorithm::{Algorithm, Body, Mark, Strength};
use super::phrase::Word;
use super::translation::{Translation, stems};

/// How a translation's fairness stands to its algorithm's.
#[derive(Clone, Copy)]
pub(super) enum Fairness<'a> {
    Same,
    /// It lacks a condition: that of this process or label, or of the whole algorithm.
    Lacking(Option<&'a Word>),
    Further,
}

/// One `WF_` or `SF_`.
#[derive(PartialEq, Eq, Hash)]
struct Condition<'a> {
    /// The process among whose conditions it stands.
    owner: Option<usize>,
    strength: Strength,
    subject: Subject<'a>,
    /// The labels at which it asks nothing.
    exempt: BTreeSet<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Next,
    Process(usize),
    Procedure(usize),
    Label(&'a str),
    Other,
}

impl Condition<'_> {
    /// Nothing else takes a step, so its weak and its strong fairness are the same.
    const NEXT: Self =
        Self { owner: None, strength: Strength::Weak, subject: Subject::Next, exempt: BTreeSet::new() };
}

/// What `PlusCal options (…)` says of fairness.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Unsaid,
    NoFairness,
    OfNext,
    /// That of each process which is not declared fair.
    OfProcesses(Strength),
}

fn choice(module: &str) -> Choice {
    let options = module.split_once("PlusCal options").and_then(|(_, rest)| rest.split_once(')'));
    let has = |option: &str| {
        options.is_some_and(|(options, _)| {
            options.split(|c: char| !c.is_alphabetic()).any(|name| name == option)
        })
    };
    match () {
        _ if has("nof") => Choice::NoFairness,
        _ if has("wfNext") => Choice::OfNext,
        _ if has("sf") => Choice::OfProcesses(Strength::Strong),
        _ if has("wf") || has("termination") => Choice::OfProcesses(Strength::Weak),
        _ => Choice::Unsaid,
    }
}

/// `module` is the text that may have options for the translator.
pub(super) fn compare<'a>(
    algorithm: &'a Algorithm,
    translation: &Translation<'a>,
    module: &str,
) -> Fairness<'a> {
    let names = Names { algorithm, labels: translation.labels(&algorithm.actions) };
    let found = names.found(translation.definition("Spec"));
    let asked = names.asked(choice(module), &found);
    match asked.iter().find(|(condition, _)| !found.contains(condition)) {
        Some((_, &place)) => Fairness::Lacking(place),
        None if found.len() > asked.len() => Fairness::Further,
        None => Fairness::Same,
    }
}

struct Names<'a> {
    algorithm: &'a Algorithm,
    /// For each action, its name in the translation.
    labels: Vec<Option<&'a str>>,
}

impl<'a> Names<'a> {
    /// Each condition with the word that asks for it. Those that were `found` tell which procedures a process calls.
    fn asked(
        &self,
        choice: Choice,
        found: &FxHashSet<Condition<'a>>,
    ) -> IndexMap<Condition<'a>, Option<&'a Word>> {
        let Algorithm { processes, procedures, is_fair, .. } = self.algorithm;
        let mut asked = IndexMap::new();
        let is_next_fair = match choice {
            Choice::Unsaid => *is_fair,
            Choice::NoFairness => *is_fair && processes.is_empty(),
            Choice::OfNext => true,
            Choice::OfProcesses(_) => *is_fair || processes.is_empty(),
        };
        if is_next_fair {
            asked.insert(Condition::NEXT, None);
        }
        let strength = |owner: usize| match choice {
            Choice::NoFairness => None,
            Choice::OfProcesses(strength) => processes[owner].fairness.or(Some(strength)),
            Choice::Unsaid | Choice::OfNext => processes[owner].fairness,
        };
        let own = processes
            .iter()
            .enumerate()
            .map(|(owner, process)| (owner, Subject::Process(owner), &process.body));
        let called = BTreeSet::from_iter(found.iter().filter_map(|condition| match condition.subject {
            Subject::Procedure(procedure) => Some((condition.owner?, procedure)),
            _ => None,
        }));
        let called = called.into_iter().map(|(owner, at)| (owner, Subject::Procedure(at), &procedures[at]));
        for (owner, subject, body) in own.chain(called) {
            let Some(strength) = strength(owner) else { continue };
            let exempt = self.marked(body, Mark::Minus).map(|(name, _)| name).collect();
            asked.insert(Condition { owner: Some(owner), strength, subject, exempt }, Some(&body.name));
            for (name, label) in self.marked(body, Mark::Plus).filter(|_| strength == Strength::Weak) {
                let (strength, subject) = (Strength::Strong, Subject::Label(name));
                asked.insert(
                    Condition { owner: Some(owner), strength, subject, exempt: BTreeSet::new() },
                    Some(label),
                );
            }
        }
        asked
    }

    /// The labels that have a mark, each after its name in the translation.
    fn marked(&self, body: &Body, mark: Mark) -> impl Iterator<Item = (&'a str, &'a Word)> {
        let named =
            self.algorithm.actions[body.actions.clone()].iter().zip(&self.labels[body.actions.clone()]);
        let marked = named.filter(move |(action, _)| action.mark == Some(mark));
        marked.map(|(action, name)| (name.unwrap_or(&action.label.text), &action.label))
    }

    /// The conditions in the body of `Spec`.
    fn found(&self, spec: &'a [Word]) -> FxHashSet<Condition<'a>> {
        let Algorithm { processes, procedures, .. } = self.algorithm;
        let labels = FxHashSet::from_iter(self.labels.iter().flatten().copied());
        let mut bodies = FxHashMap::from_iter([("Next", Subject::Next)]);
        bodies.extend(
            procedures.iter().enumerate().map(|(at, body)| (&*body.name.text, Subject::Procedure(at))),
        );
        bodies.extend(
            processes.iter().enumerate().map(|(at, each)| (&*each.body.name.text, Subject::Process(at))),
        );

        let mut owner = None;
        let condition = |words: &'a [Word]| {
            let strength = if words[0].text == "SF_" { Strength::Strong } else { Strength::Weak };
            let (exempt, name) = guarded(words).unwrap_or_default();
            let subject = match stems(name).find_map(|stem| bodies.get(stem)) {
                _ if labels.contains(name) => Subject::Label(name),
                body => body.copied().unwrap_or(Subject::Other),
            };
            match subject {
                Subject::Next => return Condition::NEXT,
                Subject::Process(process) => owner = Some(process),
                _ => {}
            }
            Condition { owner, strength, subject, exempt }
        };
        spec.chunk_by(|_, next| !matches!(next.text.as_str(), "WF_" | "SF_")).skip(1).map(condition).collect()
    }
}

/// The labels and the action's name in `WF_vars((pc[self] \notin {"a", "b"}) /\ P(self))`. The guard may be absent.
fn guarded(condition: &[Word]) -> Option<(BTreeSet<&str>, &str)> {
    let argument = condition.get(condition.iter().position(|word| word.text == "(")? + 1..)?;
    let mut depth = 0;
    let guard_length = argument.iter().position(|word| {
        depth += word.opens();
        depth == 0
    })?;
    if guard_length == 0 {
        return Some((BTreeSet::new(), &argument[0].text));
    }
    // A process's identifier may be a string too.
    let labels = argument[..guard_length].iter().rev().take_while(|word| word.text != "]");
    let labels = labels.filter_map(|word| word.text.strip_prefix('"'));
    Some((labels.collect(), &argument.get(guard_length + 2)?.text))
}
