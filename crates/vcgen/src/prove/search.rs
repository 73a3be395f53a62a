//! Settling what the first pass left open.
//!
//! Each round unfolds functions deeper for a proof. Then it looks for a small state in which the proof
//! fails, and for an execution that fails, which the interpreter must confirm.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use certes_smt_bridge::{Answer, Model, Query, Term};
use rustc_hash::FxHashMap;

use super::values::{read, wanted};
use super::{Counterexample, Doubt, Gap, Prover, Reason, within};
use crate::conditions::ledger::{Ledger, Version};
use crate::execute::{Settings, Unrolling, fence, generate, unroll};
use crate::program::Item;
use crate::{Halt, Obligation, Program, Stmt, Value, Var};

/// The settings of each round. A round with a size unrolls that many iterations.
const ROUNDS: [Settings; 3] = [
    Settings { depth: 8, size: Some(3) },
    Settings { depth: 32, size: Some(8) },
    Settings { depth: 256, size: None },
];
/// How long one query of a round may take.
pub(super) const IN_ROUND: Duration = Duration::from_secs(1);
/// After the solver has given up at this many depths, deeper unfolding only adds to its burden.
const MAX_STUCK: usize = 2;

/// The ledgers of one setting, generated when first needed. There is none where it would be too large.
struct Ledgers(Settings, FxHashMap<Option<Item>, Option<Arc<Ledger>>>);

impl Ledgers {
    fn new(settings: Settings) -> Self {
        Self(settings, FxHashMap::default())
    }

    fn of(&mut self, obligation: &Obligation) -> Option<Arc<Ledger>> {
        let first = &obligation.ledger;
        let settings = self.0;
        if settings.size.is_none() && !obligation.goal().question.fenced {
            return Some(first.clone());
        }
        let generated = || generate(&first.program, first.owner, settings).ok().map(Arc::new);
        self.1.entry(first.owner).or_insert_with(generated).clone()
    }
}

enum Sought {
    State(Arc<Ledger>),
    Execution(Rc<Unrolling>),
}

impl Prover<'_> {
    pub(super) fn search(&mut self, program: &Program) {
        for settings in ROUNDS {
            self.unfold(settings.depth);
            self.refute(settings);
            if settings == ROUNDS[0] {
                self.test(program);
                self.guess_meanings(program);
            }
        }
        self.persist();
    }

    /// The obligations that pass a test, while the budget lasts.
    pub(super) fn those(&self, test: impl Fn(usize) -> bool) -> impl Iterator<Item = (usize, &Obligation)> {
        let passing = self.obligations.iter().enumerate().filter(move |(index, _)| test(*index));
        passing.take_while(|_| self.budget.check().is_ok())
    }

    fn unfold(&mut self, depth: usize) {
        let mut ledgers = Ledgers::new(Settings { depth, size: None });
        let may_help = |index: usize| {
            let standing = &self.standings[index];
            standing.is_open()
                && standing.stuck.len() < MAX_STUCK
                && self.obligations[index].goal().question.fenced
        };
        let questions = self.those(may_help).filter_map(|(index, obligation)| {
            let ledger = ledgers.of(obligation)?;
            let query =
                ledger.goals[obligation.position].question.query.clone().with_name(&obligation.name());
            Some(((index, ledger), within(query, IN_ROUND)))
        });
        for ((index, ledger), outcome) in self.ask(questions.collect()) {
            self.standings[index].record(&ledger, self.obligations[index].position, &outcome);
        }
    }

    fn refute(&mut self, settings: Settings) {
        let mut ledgers = Ledgers::new(settings);
        let mut unrollings = FxHashMap::default();
        let mut questions = Vec::new();
        for (index, obligation) in self.those(|index| self.standings[index].is_open()) {
            if let Some(ledger) = ledgers.of(obligation) {
                let query = within(state_query(&ledger, obligation), IN_ROUND);
                questions.push(((index, Sought::State(ledger)), query));
            }
        }
        let iterations =
            settings.size.map_or(self.options.iterations, |size| size.min(self.options.iterations));
        let unsettled = |index: usize| {
            let standing = &self.standings[index];
            standing.proof.is_none() && standing.counterexample.is_none() && !standing.searched_out
        };
        let mut too_large = Vec::new();
        for (index, obligation) in self.those(unsettled) {
            let program = &obligation.ledger.program;
            let owner = obligation.ledger.owner;
            let unrolled = || unroll(program, owner, settings, iterations).map(Rc::new);
            let unrolling = unrollings.entry(owner).or_insert_with(unrolled).clone();
            match unrolling.and_then(|unrolling| Ok((execution_query(&unrolling, obligation)?, unrolling))) {
                Ok((query, unrolling)) => {
                    questions.push(((index, Sought::Execution(unrolling)), within(query, IN_ROUND)))
                }
                Err(error) => too_large.push((index, error.to_string())),
            }
        }
        too_large.into_iter().for_each(|(index, why)| self.give_up(index, why));

        for ((index, sought), outcome) in self.ask(questions) {
            match (sought, outcome.answer) {
                (Sought::State(ledger), answer) => self.record_state(index, &ledger, &answer),
                (Sought::Execution(unrolling), Answer::Sat { model, .. }) => {
                    match self.replay(&self.obligations[index], &unrolling, &model) {
                        Ok(counterexample) => self.standings[index].counterexample = Some(counterexample),
                        Err(why) => self.standings[index].doubt = Some(Doubt::NotReplayed(why)),
                    }
                }
                (_, Answer::Unsat(_)) => self.standings[index].doubt = Some(Doubt::NoFailure { iterations }),
                (_, Answer::Unknown(reason)) => self.give_up(index, reason.to_string()),
            }
        }
    }

    fn give_up(&mut self, index: usize, why: String) {
        self.standings[index].searched_out = true;
        self.standings[index].doubt.get_or_insert(Doubt::NotSearched(why));
    }

    pub(super) fn record_state(&mut self, index: usize, ledger: &Ledger, answer: &Answer) {
        match answer {
            Answer::Sat { model, checked, .. } => {
                let scope = &ledger.goals[self.obligations[index].position].question.point.scope;
                let unset = unset_on_entry(ledger);
                let is_set = |version: &&Version| {
                    version.number > 0 || unset.iter().all(|var| var.name() != &*version.name)
                };
                let values =
                    scope.now.values().chain(scope.bound.values()).filter(is_set).filter_map(|version| {
                        Some((version.name.to_string(), read(model, &version.ty, &version.term)?))
                    });
                self.standings[index].gap = Some(Gap::new(values.collect(), *checked));
            }
            Answer::Unknown(reason) => {
                self.standings[index].undecided.get_or_insert(Reason::Solver(reason.clone()));
            }
            Answer::Unsat(_) => {}
        }
    }

    /// Gives what is still open the pool's whole limit.
    fn persist(&mut self) {
        let questions =
            self.those(|index| self.standings[index].is_open()).filter_map(|(index, obligation)| {
                let fenced = obligation.goal().question.fenced;
                let ledger = if fenced { self.standings[index].stuck.first()? } else { &obligation.ledger };
                let query =
                    ledger.goals[obligation.position].question.query.clone().with_name(&obligation.name());
                Some((
                    (index, ledger.clone()),
                    if fenced { query } else { with_state(query, ledger, obligation) },
                ))
            });
        for ((index, ledger), outcome) in self.ask(questions.collect()) {
            self.standings[index].record(&ledger, self.obligations[index].position, &outcome);
            if !self.obligations[index].goal().question.fenced {
                self.record_state(index, &ledger, &outcome.answer);
            }
        }
    }

    fn replay(
        &self,
        obligation: &Obligation,
        unrolling: &Unrolling,
        model: &Model,
    ) -> Result<Counterexample, String> {
        let unreadable = || "the solver's values have no exact, small form".to_owned();
        let input = |(var, term): &(Var, Term)| Some((var.clone(), read(model, var.ty(), term)?));
        let inputs: Vec<_> =
            unrolling.inputs.iter().map(input).collect::<Option<_>>().ok_or_else(unreadable)?;
        let is_made = |made: &Term| model.eval(made).is_ok_and(|made| made.as_bool() == Some(true));
        let made = unrolling.choices.iter().filter(|(made, _)| is_made(made));
        let values: Vec<_> = made.map(|(_, version)| read(model, &version.ty, &version.term)).collect();
        let program = &obligation.ledger.program;
        let owner = obligation.ledger.owner.ok_or_else(unreadable)?;
        let run = |inputs: Vec<(Var, Value)>| {
            let mut choices = Vec::new();
            let mut choose = |var: &Var| {
                let value = values.get(choices.len())?.clone()?;
                choices.push((var.clone(), value.clone()));
                Some(value)
            };
            match program.run_item(owner, &inputs, &mut choose, self.budget) {
                Err(Halt::Failed(failure)) if failure.violates(obligation) => {
                    Ok(Counterexample { inputs, choices, failure: *failure })
                }
                Err(Halt::Failed(failure)) => {
                    Err(format!("a check of kind `{}` fails first", failure.kind()))
                }
                Err(halt @ (Halt::Unknown(_) | Halt::Stopped(_))) => Err(halt.to_string()),
                _ => Err("the interpreter cannot evaluate the condition, or finds it true".to_owned()),
            }
        };
        let unset = unset_on_entry(&obligation.ledger);
        let needed = inputs.iter().filter(|(var, _)| !unset.contains(&var)).cloned().collect();
        run(needed).or_else(|why| {
            if unset.iter().any(|var| program.parts().globals.contains(*var)) {
                run(inputs)
            } else {
                Err(why)
            }
        })
    }
}

/// The owner's results and the globals that it declares, whose values on entry are not worth showing.
fn unset_on_entry(ledger: &Ledger) -> Vec<&Var> {
    let Some(Item::Procedure(at)) = ledger.owner else { return Vec::new() };
    let parts = ledger.program.parts();
    let declared = parts.procedures[at].statements().flat_map(Stmt::declared);
    declared.filter(|var| parts.globals.contains(*var)).chain(&parts.procedures[at].results).collect()
}

/// Only a model within the fence is genuine.
pub(super) fn state_query(ledger: &Ledger, obligation: &Obligation) -> Query {
    let query = ledger.goals[obligation.position].question.query.clone().assert(fence());
    with_state(query, ledger, obligation)
        .with_name(&format!("a state in which it fails that {}", obligation.name()))
}

fn with_state(query: Query, ledger: &Ledger, obligation: &Obligation) -> Query {
    let scope = &ledger.goals[obligation.position].question.point.scope;
    query.with_model(
        scope.now.values().chain(scope.bound.values()).flat_map(|version| wanted(&version.ty, &version.term)),
    )
}

fn execution_query(unrolling: &Unrolling, obligation: &Obligation) -> crate::error::Result<Query> {
    let failures = unrolling.failures.get(&obligation.goal().site).into_iter().flatten().cloned();
    let inputs = unrolling.inputs.iter().flat_map(|(var, term)| wanted(var.ty(), term));
    let choices = unrolling
        .choices
        .iter()
        .flat_map(|(made, version)| wanted(&version.ty, &version.term).into_iter().chain([made.clone()]));
    let query = unrolling.query.clone().assert(Term::any(failures)?).with_model(inputs.chain(choices));
    Ok(query.with_name(&format!("an execution in which it fails that {}", obligation.name())))
}
