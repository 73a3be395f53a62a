//! From procedures to verdicts.

mod counterexample;
mod diagnose;
mod obligation;
mod quantity;
mod report;
mod solve;
mod task;
mod vacuity;
mod verdict;

use certes_smt_bridge::{Pool, Query};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

pub use counterexample::{Blame, Counterexample, Side};
pub use obligation::{Kind, Obligation, Premise};
pub use report::{Finding, Report};
pub use verdict::{Proof, Reason, Verdict};

use crate::dag::Dag;
use crate::error::Result;
use crate::transform::soundness::obstacle;
use crate::{Budget, Error, Program, Progress};
use solve::{Decision, Effort, Question, solve};
use task::{Task, contract};

/// How [`Program::prove_with`] works.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    only: Option<Vec<String>>,
    cases_from: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { only: None, cases_from: 300 }
    }
}

impl Options {
    /// All procedures, with the usual settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a procedure to the only ones that are verified. The contracts of the others become premises.
    pub fn with_only(mut self, procedure: impl Into<String>) -> Self {
        self.only.get_or_insert_default().push(procedure.into());
        self
    }

    /// Splits a condition of at least this many parts into cases before the solver gets it.
    #[cfg(test)]
    pub(crate) fn with_cases_from(self, parts: usize) -> Self {
        Self { cases_from: parts, ..self }
    }
}

type Tasks<'a> = IndexMap<&'a str, Task<'a>>;

impl Program {
    /// Verifies every procedure that has a body.
    pub fn prove(&self, pool: &Pool, budget: &Budget) -> Report {
        self.prove_with(&Options::new(), pool, budget)
    }

    /// As [`Program::prove`], with options. When the budget runs out or is cancelled, the rest is unknown.
    pub fn prove_with(&self, options: &Options, pool: &Pool, budget: &Budget) -> Report {
        let dag = &mut Dag::new(self, budget);
        let is_wanted = |name: &String| options.only.as_ref().is_none_or(|only| only.contains(name));
        let (mut tasks, mut asked) = (Tasks::new(), Vec::new());
        for procedure in
            self.procedures().filter(|procedure| procedure.has_body() && is_wanted(&procedure.name))
        {
            budget.report(Progress::new("procedures transformed", tasks.len() as u64));
            let (task, questions) = Task::new(dag, procedure);
            tasks.insert(procedure.name(), task);
            asked.push(questions);
        }
        for (task, answers) in tasks.values_mut().zip(answer(dag, asked, options, pool)) {
            answers.into_iter().for_each(|(slot, decision)| task.take(slot, decision));
        }
        let asked = tasks.values().map(|task| task.follow_up(dag)).collect();
        for (task, answers) in tasks.values_mut().zip(answer(dag, asked, options, pool)) {
            task.take_follow_up(answers);
        }

        let (mut findings, mut listed) = (Vec::new(), FxHashSet::default());
        for task in tasks.values() {
            let mut bound = Finding::new(&task.obligation, self.bound_verdict(task, &tasks));
            bound.unsoundness.clone_from(&task.unsoundness);
            findings.push(bound);
            let first = findings.len();
            for side in &task.sides {
                let verdict = match (&side.decision, &task.bound) {
                    _ if side.is_contextual && task.unsoundness.is_some() => continue,
                    (Some(decision), _)
                    | (None, decision @ (Decision::Valid(_) | Decision::Unknown(Reason::Solver(_)))) => {
                        self.verdict(decision, task, &tasks)
                    }
                    (None, _) => Verdict::Unknown(Reason::RestsOn(task.obligation.clone())),
                };
                findings.push(Finding::new(&side.obligation, verdict));
            }
            for (obligation, decision) in &task.checks {
                // Several procedures may use one function.
                if let Some(decision @ Decision::Valid(runs)) = decision
                    && listed.insert(obligation.clone())
                {
                    let verdict = match obligation.kind() {
                        Kind::Termination => {
                            Verdict::Holds(Proof { runs: runs.clone(), premises: Vec::new(), vacuity: None })
                        }
                        _ => self.verdict(decision, task, &tasks),
                    };
                    findings.push(Finding::new(obligation, verdict));
                }
            }
            for (obligation, found) in
                task.failed_checks().filter(|&(obligation, _)| listed.insert(obligation.clone()))
            {
                findings.push(Finding::new(obligation, Verdict::Unknown(Reason::FailedCheck(found.clone()))));
            }
            for premise in task.doubts().filter(|premise| listed.insert(premise.obligation.clone())) {
                findings.push(Finding::new(
                    &premise.obligation.clone(),
                    Verdict::Unknown(Reason::NotShown(premise)),
                ));
            }
            findings[first..].sort_by_key(|finding| finding.obligation().span().map(|span| span.start()));
        }
        // A misspelt name would otherwise leave nothing to prove, and so a report that holds.
        for name in options.only.iter().flatten().filter(|name| !tasks.contains_key(name.as_str())) {
            let obligation = Obligation::new(name, Kind::Bound, "its bound holds".to_owned(), None);
            findings.push(Finding::new(&obligation, Verdict::Unknown(Reason::NoBody)));
        }
        Report { findings }
    }

    /// A query for each bound, with the side conditions that depend on its context, and one for each other
    /// side condition. Each is unsatisfiable if its condition is valid. Premises are not in them.
    /// It fails if a procedure's rules are unsound for its bound, since no query would then prove that.
    pub fn queries(&self, budget: &Budget) -> Result<Vec<Query>> {
        for procedure in self.procedures() {
            if let Some(why) = obstacle(procedure, procedure.direction) {
                let message = format!("no query would prove the bound of `{}`: {why}", procedure.name);
                return Err(Error::invalid(message).at(why.span()));
            }
        }
        let (dag, mut queries) = (&mut Dag::new(self, budget), Vec::new());
        for procedure in self.procedures().filter(|procedure| procedure.has_body()) {
            let (task, questions) = Task::new(dag, procedure);
            if let (true, Decision::Unknown(Reason::Limit(error))) = (questions.is_empty(), task.bound) {
                return Err(error.at(procedure.span));
            }
            for (_, question) in
                questions.iter().filter(|(_, question)| matches!(question.effort, Effort::Full))
            {
                queries.push(question.query(dag, &Options::new())?);
            }
        }
        Ok(queries)
    }

    fn verdict(&self, decision: &Decision, task: &Task<'_>, tasks: &Tasks<'_>) -> Verdict {
        let runs = match decision {
            Decision::Valid(runs) => runs.clone(),
            Decision::Invalid(found) => return Verdict::Unproved(found.clone()),
            Decision::Unknown(why) => return Verdict::Unknown(why.clone()),
        };
        let (mut premises, mut used) = (IndexSet::new(), IndexSet::from([task.procedure.name()]));
        let mut next = 0;
        while let Some(&name) = used.get_index(next) {
            next += 1;
            let Some(own) = tasks.get(name) else {
                premises.insert(Premise { obligation: contract(&self.0.procedures[name]), doubt: None });
                continue;
            };
            let of_callee = if next > 1 { own.gap().cloned() } else { None };
            if let Some(gap) = of_callee.or_else(|| own.doubts().next().map(|doubted| doubted.obligation)) {
                return Verdict::Unknown(Reason::RestsOn(gap));
            }
            premises.extend(own.axioms.iter().cloned());
            used.extend(&own.callees);
        }
        Verdict::Holds(Proof { premises: premises.into_iter().collect(), runs, vacuity: task.vacuity })
    }

    fn bound_verdict(&self, task: &Task<'_>, tasks: &Tasks<'_>) -> Verdict {
        match (&task.bound, &task.unsoundness, task.gap()) {
            (Decision::Valid(_), Some(why), _) => Verdict::Unsound(why.clone()),
            (Decision::Valid(_), _, Some(gap)) => Verdict::Unknown(Reason::RestsOn(gap.clone())),
            (Decision::Invalid(found), ..) if found.is_replayed() && refutes(task) => {
                Verdict::Refuted(found.clone())
            }
            (decision, ..) => self.verdict(decision, task, tasks),
        }
    }
}

/// Whether the true value lies beyond the computed one, as seen from the bound.
fn refutes(task: &Task<'_>) -> bool {
    // The replay itself shows that no divisor is zero and that the calls of functions end.
    let is_harmless =
        |premise: Premise| matches!(premise.obligation.kind(), Kind::Divisor | Kind::Termination);
    let has_rules = !task.sides.is_empty();
    obstacle(task.procedure, task.procedure.direction.dual()).is_none()
        && task
            .sides
            .iter()
            .all(|side| side.is_contextual || matches!(side.decision, Some(Decision::Valid(_))))
        && task.doubts().all(|premise| !has_rules && is_harmless(premise))
}

/// Asks the questions of all procedures at once, so that they share a solver.
fn answer<T>(
    dag: &mut Dag<'_>,
    asked: Vec<Vec<(T, Question)>>,
    options: &Options,
    pool: &Pool,
) -> Vec<Vec<(T, Decision)>> {
    let questions = Vec::from_iter(asked.iter().flatten().map(|(_, question)| question.clone()));
    let mut decisions = solve(dag, &questions, options, pool).into_iter();
    asked.into_iter().map(|own| own.into_iter().map(|(key, _)| key).zip(&mut decisions).collect()).collect()
}
