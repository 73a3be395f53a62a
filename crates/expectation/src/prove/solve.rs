//! Puts claims to the solver, with ever more of the definitions of functions until each is decided.

use std::time::Duration;

use certes_smt_bridge::{Answer, Model, Pool, Query, QueryLimits};

use crate::dag::Dag;
use crate::encode::{Encoded, Unfolding, encode};
use crate::smt::{self, SolverRun};
use crate::{Counterexample, Expr, Options, Program, Reason};

/// For an attempt that has others after it.
const BRIEF: Duration = Duration::from_secs(1);
/// For a question whose answer changes no verdict.
const GLANCE: Duration = Duration::from_millis(100);
/// For a contradiction. Axioms are mostly consistent, and a solver can rarely tell, so this is often spent in full.
const SEARCH: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) enum Effort {
    /// All that the pool allows.
    Full,
    /// One short attempt, and then a full one.
    Check,
    /// A full attempt, with functions uninterpreted.
    Bare,
    /// A very short attempt, with no definitions or axioms.
    Glance,
    /// A short attempt, with the definitions and axioms that bear on these expressions.
    Search(Vec<Expr>),
}

#[derive(Clone)]
pub(super) struct Question {
    pub(super) name: String,
    pub(super) claim: Expr,
    pub(super) effort: Effort,
    /// The side condition whose state a counterexample should show.
    pub(super) side: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Decision {
    Valid(Vec<SolverRun>),
    Invalid(Counterexample),
    Unknown(Reason),
}

type Attempt = (Unfolding, Option<Duration>);

impl Question {
    pub(super) fn new(name: String, claim: Expr, effort: Effort) -> Self {
        Self { name, claim, effort, side: None }
    }

    fn about(&self) -> &[Expr] {
        if let Effort::Search(about) = &self.effort { about } else { std::slice::from_ref(&self.claim) }
    }

    fn attempts(&self, program: &Program) -> Vec<Attempt> {
        use Unfolding::{Fuel, Instances, Nothing, Unlimited};
        let relevant = program.relevant(self.about());
        let has_definitions =
            relevant.functions.iter().any(|function| program.definition(function).is_some());
        let brief = |attempts: &[Unfolding]| {
            attempts.iter().map(|&unfolding| (unfolding, Some(BRIEF))).chain([(Fuel, None)]).collect()
        };
        match self.effort {
            Effort::Bare => vec![(Nothing, None)],
            Effort::Check => brief(&[Instances(1)]),
            Effort::Glance => vec![(Nothing, Some(GLANCE))],
            Effort::Search(_) => vec![(Fuel, Some(SEARCH))],
            Effort::Full if !has_definitions => vec![(Fuel, None)],
            // Definitions that a proof does not need can make nonlinear arithmetic much harder.
            Effort::Full if relevant.axioms.is_empty() => {
                brief(&[Instances(1), Instances(3), Fuel, Instances(12), Unlimited])
            }
            Effort::Full => brief(&[Instances(0), Fuel, Instances(3), Unlimited]),
        }
    }

    /// The query of the last attempt, which has every definition.
    pub(super) fn query(&self, dag: &mut Dag<'_>, options: &Options) -> crate::error::Result<Query> {
        Ok(encode(dag, &self.claim, self.about(), Unfolding::Fuel, options.cases_from)?.query(&self.name))
    }

    /// None if a model shows nothing, because it may not respect the definitions.
    fn judge(
        &self,
        program: &Program,
        encoded: &Encoded,
        model: &Model,
        unfolding: Unfolding,
    ) -> Option<Decision> {
        match (Counterexample::read(program, encoded, model, self.side), unfolding) {
            (Some(found), Unfolding::Instances(_))
                if !found.is_replayed() && matches!(self.effort, Effort::Full | Effort::Check) =>
            {
                None
            }
            (Some(found), _) => Some(Decision::Invalid(found)),
            (None, Unfolding::Instances(_)) => None,
            (None, _) => Some(Decision::Unknown(Reason::Solver(smt::Reason::WrongModel))),
        }
    }
}

pub(super) fn solve(
    dag: &mut Dag<'_>,
    questions: &[Question],
    options: &Options,
    pool: &Pool,
) -> Vec<Decision> {
    let program = dag.program;
    let unasked =
        Decision::Unknown(Reason::Solver(smt::Reason::Incomplete("no attempt gave a verdict".to_owned())));
    let mut decisions = vec![unasked; questions.len()];
    let mut attempts =
        Vec::from_iter(questions.iter().map(|question| question.attempts(program).into_iter()));
    loop {
        let (mut asked, mut queries) = (Vec::new(), Vec::new());
        for (at, question) in questions.iter().enumerate() {
            let is_open = matches!(decisions[at], Decision::Unknown(Reason::Solver(_)));
            let Some((unfolding, time)) = attempts[at].next().filter(|_| is_open) else { continue };
            let encoded = match encode(dag, &question.claim, question.about(), unfolding, options.cases_from)
            {
                Ok(encoded) => encoded,
                Err(error) => {
                    decisions[at] = Decision::Unknown(Reason::Limit(error));
                    continue;
                }
            };
            if encoded.assertions.iter().any(|assertion| assertion.as_bool() == Some(false)) {
                decisions[at] = Decision::Valid(Vec::new());
            } else if encoded.assertions.is_empty()
                && encoded.claim.free().is_empty()
                && let Some(decision) = question.judge(program, &encoded, &Model::new(), unfolding)
            {
                decisions[at] = decision;
            } else {
                let query = encoded.query(&question.name);
                let is_hard_to_stop = encoded.assertions.iter().any(|assertion| assertion.has_quantifier());
                queries.push(match time {
                    Some(time) if is_hard_to_stop => {
                        query.with_limits(QueryLimits::new().with_time(time)).with_retry(false)
                    }
                    Some(time) => query.with_limits(QueryLimits::new().with_time(time)),
                    None => query,
                });
                asked.push((at, encoded, unfolding));
            }
        }
        if asked.is_empty() {
            return decisions;
        }
        for ((at, encoded, unfolding), outcome) in asked.into_iter().zip(pool.solve_all(&queries, dag.budget))
        {
            let decision = match outcome.answer {
                Answer::Unsat(_) => Some(Decision::Valid(outcome.runs)),
                Answer::Sat { model, .. } => questions[at].judge(program, &encoded, &model, unfolding),
                Answer::Unknown(reason) => Some(Decision::Unknown(Reason::Solver(reason))),
            };
            if let Some(decision) = decision {
                decisions[at] = decision;
            }
        }
    }
}
