//! One solver's share of a pool: its idle sessions, and how queries are put to them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use certes_base::{Progress, parallel};

use crate::query::{self, Chain};
use crate::solver::Needs;
use crate::{
    Answer, Budget, CancelToken, Core, Model, Profile, Query, QueryLimits, Reason, Response, Session, Solver,
    SolverError, Status, StopReason, Term, Value,
};

/// A reset costs as much as some dozens of small queries, so batches are at least this long.
const MIN_BATCH: usize = 64;
const MAX_BATCHES: usize = 32;
/// How long a query may hold up its batch.
const TIME_IN_BATCH: Duration = Duration::from_millis(500);

pub(super) struct Job<'a> {
    pub(super) queries: &'a [Query],
    pub(super) limits: QueryLimits,
    pub(super) budget: &'a Budget,
    /// In a race, a token for each query that its winner sets.
    pub(super) settled: Option<&'a [CancelToken]>,
}

#[derive(Debug)]
pub(super) struct Lane {
    solver: Solver,
    idle: Mutex<Vec<Session>>,
}

impl Lane {
    pub(super) fn new(solver: Solver) -> Self {
        Self { solver, idle: Mutex::default() }
    }

    pub(super) fn solve_all(&self, job: &Job<'_>) -> Vec<Response> {
        let (total, jobs) = (job.queries.len(), job.budget.jobs().get());
        let positions: Vec<_> = (0..total).collect();
        let batches: Vec<_> = positions.chunks(MIN_BATCH.max(total.div_ceil(MAX_BATCHES))).collect();
        let done = AtomicU64::new(0);
        let solve_batch = |batch: &&[usize]| {
            self.with_session(job.budget, |session| {
                session.needs = needs(batch.iter().map(|&at| &job.queries[at]));
                let mut stack = Stack::default();
                let solve = |&at: &usize| {
                    let query = &job.queries[at];
                    let mut limits = job.limits.tightened(query.limits);
                    if !query.single_attempt {
                        limits = limits.tightened(QueryLimits::new().with_time(TIME_IN_BATCH));
                    }
                    let done = done.fetch_add(1, Ordering::Relaxed);
                    job.budget.report(Progress::new("solver queries", done).of(total as u64));
                    let next = job.queries.get(at + 1).map_or(&None, |next| &next.last);
                    job.attempt(at, session, limits, |session| {
                        stack.load(session, &query.last, next).map(|()| true)
                    })
                };
                batch.iter().map(solve).collect::<Vec<_>>()
            })
        };
        let mut responses: Vec<_> =
            parallel::map(&batches, jobs, solve_batch).into_iter().flatten().collect();

        let mut open = positions.clone();
        open.retain(|&at| !job.queries[at].single_attempt && deserves_retry(&responses[at]));
        for (at, response) in open.iter().zip(parallel::map(&open, jobs, |&at| self.solve_alone(job, at))) {
            responses[*at] = response;
        }
        responses
    }

    /// Without scopes and names Z3 runs its preprocessing and its complete procedures, but some queries
    /// yield only to its incremental engine. Each gets half of the time.
    fn solve_alone(&self, job: &Job<'_>, at: usize) -> Response {
        let query = &job.queries[at];
        let whole = job.limits.tightened(query.limits);
        let half = whole.time().map_or(whole, |time| whole.with_time(time / 2));
        let mut response = self.with_session(job.budget, |session| {
            job.attempt(at, session, half, |session| {
                session.needs = Needs { cores: false, ..needs([query].into_iter()) };
                query.assertions().try_for_each(|term| session.assert(term)).map(|()| false)
            })
        });
        if deserves_retry(&response) {
            let incrementally = |session: &mut Session| {
                job.attempt(at, session, half, |session| {
                    session.needs = needs([query].into_iter());
                    Stack::default().load(session, &query.last, &None).map(|()| true)
                })
            };
            // cvc5 gives up on quantifiers early unless told to enumerate instances, which may never end.
            let enumerates = self.solver.profile() == Profile::Cvc5 && half.time().is_some();
            response = match self.solver.clone().with_option("enum-inst", "true") {
                Ok(solver) if enumerates && query.assertions().any(Term::has_quantifier) => {
                    let mut session = Session::new(&solver);
                    session.set_budget(job.budget);
                    incrementally(&mut session)
                }
                _ => self.with_session(job.budget, incrementally),
            };
        }
        if let (Answer::Unknown(Reason::Timeout(limit)), Some(time)) = (&mut response.answer, whole.time()) {
            *limit = time;
        }
        response.runs.iter_mut().for_each(|run| run.limits = whole);
        response
    }

    pub(super) fn with_session<T>(&self, budget: &Budget, work: impl FnOnce(&mut Session) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let warm = idle().pop();
        let mut session = warm.unwrap_or_else(|| Session::new(&self.solver));
        session.set_budget(budget);
        session.abandon = CancelToken::new();
        let result = work(&mut session);
        session.reset();
        idle().push(session);
        result
    }
}

fn needs<'a>(mut queries: impl Iterator<Item = &'a Query> + Clone) -> Needs {
    Needs {
        models: queries.clone().any(|query| query.wanted.is_some()),
        cores: queries.any(|query| query.tracked() > 0),
    }
}

fn deserves_retry(response: &Response) -> bool {
    match &response.answer {
        Answer::Unknown(Reason::Failed(error)) => matches!(**error, SolverError::Died(_)),
        Answer::Unknown(reason) => !matches!(reason, Reason::Stopped(_)),
        _ => false,
    }
}

impl Job<'_> {
    /// `load` puts the query on the stack, and says whether its assertions are tracked there.
    fn attempt(
        &self,
        at: usize,
        session: &mut Session,
        limits: QueryLimits,
        load: impl FnOnce(&mut Session) -> Result<bool, SolverError>,
    ) -> Response {
        let settled = self.settled.map_or_else(CancelToken::new, |tokens| tokens[at].clone());
        if let Err(reason) =
            if settled.is_cancelled() { Err(StopReason::Cancelled) } else { self.budget.check() }
        {
            return Response::unknown(Reason::Stopped(reason));
        }
        session.abandon = settled.clone();
        session.set_limits(limits);
        let answer = match load(session).and_then(|tracked| answer(session, &self.queries[at], tracked)) {
            Ok(answer) => answer,
            Err(SolverError::Stopped(reason)) => Answer::Unknown(reason),
            Err(error) => Answer::Unknown(Reason::Failed(Box::new(error))),
        };
        let response = Response { answer, runs: session.run().cloned().into_iter().collect() };
        if response.is_decided() {
            settled.cancel();
        }
        response
    }
}

fn answer(session: &mut Session, query: &Query, tracked: bool) -> Result<Answer, SolverError> {
    let wanted = query.model_terms();
    session.declare(wanted.iter().flatten())?;
    Ok(match (session.check()?, wanted) {
        (Status::Unknown(reason), _) => Answer::Unknown(reason),
        (Status::Unsat, _) if tracked => Answer::Unsat(session.core()?),
        (Status::Unsat, _) => {
            Answer::Unsat(Core { tracked: (0..query.tracked()).collect(), assumptions: Vec::new() })
        }
        (Status::Sat, Some(terms)) if session.has_models() => {
            let model = Model::from_reported(&terms, session.values(&terms)?);
            let truths = model.eval_all(query.assertions());
            if truths.contains(&Ok(Value::Bool(false))) {
                return Ok(Answer::Unknown(Reason::WrongModel));
            }
            Answer::Sat { checked: truths.iter().all(|truth| *truth == Ok(Value::Bool(true))), model }
        }
        (Status::Sat, _) => Answer::Sat { model: Model::new(), checked: false },
    })
}

/// The chain that a session holds, and how many of its assertions lie below the end of each scope.
#[derive(Default)]
struct Stack {
    loaded: Chain,
    scope_ends: Vec<usize>,
}

impl Stack {
    /// Brings the session to `chain`, with a scope boundary where `next` parts from it.
    fn load(&mut self, session: &mut Session, chain: &Chain, next: &Chain) -> Result<(), SolverError> {
        let kept = query::shared(&self.loaded, chain);
        while self.scope_ends.pop_if(|end| *end > kept).is_some() {
            session.pop()?;
        }
        self.loaded.clone_from(chain);
        for end in [query::shared(chain, next), query::length(chain)] {
            let start = self.scope_ends.last().copied().unwrap_or(0);
            if end > start {
                session.push();
                let asserted = query::after(chain, start)[..end - start].iter().try_for_each(|link| {
                    if link.is_tracked {
                        session.assert_tracked(&link.term).map(drop)
                    } else {
                        session.assert(&link.term)
                    }
                });
                asserted.or_else(|error| session.pop().and(Err(error)))?;
                self.scope_ends.push(end);
            }
        }
        Ok(())
    }
}
