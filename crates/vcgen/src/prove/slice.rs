//! The facts that a goal depends on. Any subset of a query that is unsatisfiable proves it.

use certes_smt_bridge::{Op, Query, Term, View};
use rustc_hash::{FxHashMap, FxHashSet};

/// An assertion of a query, with its number there if it is tracked.
pub(super) type Numbered<'a> = (&'a Term, Option<usize>);

/// A query made of some assertions of another.
#[derive(Clone, Default)]
pub(super) struct Excerpt {
    pub(super) query: Query,
    /// For each of its tracked assertions, the number in the whole.
    pub(super) numbers: Vec<usize>,
}

impl Excerpt {
    pub(super) fn with<'a>(mut self, assertions: impl IntoIterator<Item = Numbered<'a>>) -> Self {
        for (term, number) in assertions {
            self.numbers.extend(number);
            let add = if number.is_some() { Query::assert_tracked } else { Query::assert };
            self.query = add(self.query, term.clone());
        }
        self
    }
}

/// Which facts of one ledger say something of which variable.
#[derive(Default)]
pub(super) struct Slicer {
    vars_of: FxHashMap<Term, Vec<Term>>,
    /// A definition is about its own variable only. Any other fact is about all of its variables.
    facts_about: FxHashMap<Term, Vec<Term>>,
}

impl Slicer {
    fn learn(&mut self, fact: &Term) {
        let vars = fact.vars();
        let is_new = |side: &&Term| side.is_var() && !self.facts_about.contains_key(side);
        let defined = match fact.view() {
            View::Apply(Op::Eq, sides) => sides.iter().find(is_new).cloned(),
            _ => None,
        };
        for var in &vars {
            let facts = self.facts_about.entry(var.clone()).or_default();
            facts.extend(defined.as_ref().is_none_or(|defined| defined == var).then(|| fact.clone()));
        }
        self.vars_of.insert(fact.clone(), vars);
    }

    /// The slice of a query that ends with its path and its goal, unless that has more than `most` assertions.
    pub(super) fn slice(&mut self, query: &Query, most: usize) -> Option<Excerpt> {
        let assertions = Vec::from_iter(query.numbered());
        for (fact, _) in &assertions {
            if !self.vars_of.contains_key(fact) {
                self.learn(fact);
            }
        }
        let present = FxHashSet::from_iter(assertions.iter().map(|(fact, _)| *fact));
        let mut pending = Vec::from_iter(assertions.iter().rev().take(2).map(|(fact, _)| *fact));
        let mut kept = FxHashSet::from_iter(pending.iter().copied());
        let mut relevant = FxHashSet::default();
        while let Some(fact) = pending.pop() {
            for var in self.vars_of[fact].iter().filter(|var| relevant.insert(*var)) {
                pending.extend(
                    self.facts_about[var].iter().filter(|fact| present.contains(fact) && kept.insert(fact)),
                );
            }
            if kept.len() > most {
                return None;
            }
        }
        // A fact with no variable, such as an axiom, may bear on anything.
        let is_kept = |(fact, _): &Numbered<'_>| kept.contains(fact) || self.vars_of[fact].is_empty();
        Some(Excerpt::default().with(assertions.into_iter().filter(is_kept)))
    }
}
