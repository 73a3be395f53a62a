//! Proofs from parts of a query that is too large as a whole.

use std::collections::BTreeSet;
use std::sync::Arc;

use certes_smt_bridge::Answer;
use rustc_hash::FxHashMap;

use super::slice::{Excerpt, Slicer};
use super::split::Splitter;
use super::{FIRST_PASS, Prover, Used, within};
use crate::Obligation;
use crate::program::Item;

/// A query with more assertions than this is first asked as a slice.
const LARGE: usize = 400;
/// Whole queries share their facts in the solver and slices do not, so a slice must be this many times smaller.
const SMALLER: usize = 10;

impl Prover<'_> {
    pub(super) fn slice_the_large(&mut self) {
        self.slice(|_, _, size| (size > LARGE).then_some(size / SMALLER));
    }

    /// Slices each query on which the solver gave up, and splits those that stay hard.
    pub(super) fn narrow(&mut self) {
        self.slice(|this, index, size| this.is_stuck(index).then_some(size - size / SMALLER - 1));
        for index in Vec::from_iter(self.those(|index| self.is_stuck(index)).map(|(index, _)| index)) {
            self.standings[index].proof = self.split(&self.obligations[index]);
        }
    }

    pub(super) fn is_stuck(&self, index: usize) -> bool {
        let standing = &self.standings[index];
        standing.is_open() && !standing.stuck.is_empty() && !standing.lacks_a_solver()
    }

    /// `most` gives, for an obligation with a query of some size, how large a slice of it is worth asking.
    fn slice(&mut self, most: impl Fn(&Self, usize, usize) -> Option<usize>) {
        let mut slicers = FxHashMap::<Option<Item>, Slicer>::default();
        let mut questions = Vec::new();
        for (index, obligation) in self.those(|index| self.obligations[index].goal().needs_a_solver()) {
            let query = &obligation.goal().question.query;
            let slicer = slicers.entry(obligation.ledger.owner).or_default();
            if let Some(slice) =
                most(self, index, query.assertion_count()).and_then(|most| slicer.slice(query, most))
            {
                let name = format!("from a slice of the facts, {}", obligation.name());
                questions.push(((index, slice.numbers), within(slice.query.with_name(&name), FIRST_PASS)));
            }
        }
        for ((index, numbers), response) in self.ask(questions) {
            self.standings[index].proof = proof(&self.obligations[index], &[(numbers, response)]);
        }
    }

    fn split(&self, obligation: &Obligation) -> Option<Used> {
        self.budget.check().ok()?;
        let splitter = Splitter::new(&obligation.ledger, obligation.goal())?;
        let segments = self.pool.with_session(self.budget, |session| {
            session.set_limits(session.limits().with_time(4 * FIRST_PASS));
            splitter.segments(session)
        })??;
        let name = format!("a segment of the proof that {}", obligation.name());
        let question = |Excerpt { query, numbers }| (numbers, query.with_name(&name));
        proof(obligation, &self.ask(segments.into_iter().map(question).collect()))
    }
}

/// The proof, if every excerpt is unsatisfiable. Each comes with the numbers of its tracked assertions in the whole.
fn proof(obligation: &Obligation, answers: &[(Vec<usize>, certes_smt_bridge::Response)]) -> Option<Used> {
    let mut used = BTreeSet::new();
    let mut runs = Vec::new();
    for (numbers, response) in answers {
        let Answer::Unsat(core) = &response.answer else { return None };
        used.extend(core.tracked().iter().map(|&number| numbers[number]));
        for run in &response.runs {
            runs.extend((!runs.contains(run)).then(|| run.clone()));
        }
    }
    let entries = obligation.ledger.entries_of(&obligation.goal().question, &Vec::from_iter(used));
    Some(Used { ledger: Arc::clone(&obligation.ledger), entries, runs })
}
