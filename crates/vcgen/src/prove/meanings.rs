//! Failing states under simple meanings of uninterpreted functions.
//!
//! To show that a proof fails, a solver must find functions that meet every axiom, and it seldom can. With a guessed
//! body for each function the axioms are plain arithmetic. A guess that breaks one gives no state.

use std::sync::Arc;

use certes_smt_bridge::Answer;
use rustc_hash::FxHashMap;

use super::search::{IN_ROUND, state_query};
use super::{Prover, within};
use crate::execute::{Settings, generate};
use crate::{Expr, Function, Program, Type, Var};

/// Each makes a number of a function's integer parameters.
const GUESSES: [fn(Vec<Expr>) -> Option<Expr>; 6] = [
    |_| Some(0.into()),
    |_| Some(1.into()),
    |numbers| numbers.into_iter().next(),
    |mut numbers| numbers.pop(),
    |numbers| numbers.into_iter().reduce(|sum, number| sum + number),
    |numbers| numbers.into_iter().reduce(|product, number| product * number),
];

/// A function that gives a truth value says whether the number is positive.
fn body(function: &Function, guess: fn(Vec<Expr>) -> Option<Expr>) -> Option<Expr> {
    let numbers = function.parameters().iter().filter(|var| *var.ty() == Type::Int).map(Var::expr);
    let numbers = Vec::from_iter(numbers);
    let number = if numbers.is_empty() { guess(vec![0.into()]) } else { guess(numbers) }?;
    let is_opaque = |var: &Var| matches!(var.ty(), Type::Abstract(_));
    match function.result() {
        // Solvers choose well for these, whose axioms often ask that values differ.
        _ if function.parameters().iter().any(is_opaque) => None,
        Type::Int => Some(number),
        Type::Bool => Some(number.gt(0)),
        _ => None,
    }
}

impl Prover<'_> {
    /// Looks for a state in which the proof fails, for each obligation on which the solver gave up.
    pub(super) fn guess_meanings(&mut self, program: &Program) {
        if program.axioms().is_empty() {
            return;
        }
        for guess in GUESSES {
            let stuck = Vec::from_iter(self.those(|index| self.is_stuck(index)));
            if stuck.is_empty() {
                return;
            }
            let Some(guessed) = program.with_meanings(|function| body(function, guess)) else { return };
            let mut ledgers = FxHashMap::default();
            let questions = stuck.into_iter().filter_map(|(index, obligation)| {
                let owner = obligation.ledger.owner;
                let generated = || generate(&guessed, owner, Settings::FIRST).ok().map(Arc::new);
                let ledger = ledgers.entry(owner).or_insert_with(generated).clone()?;
                let query = within(state_query(&ledger, obligation), IN_ROUND);
                Some(((index, ledger), query))
            });
            for ((index, ledger), response) in self.ask(questions.collect()) {
                if let Answer::Sat { .. } = response.answer {
                    self.record_state(index, &ledger, &response.answer);
                }
            }
        }
    }
}
