//! Many queries on warm processes.

mod lane;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use certes_base::parallel;
use lane::{Job, Lane};

use crate::{
    Answer, Budget, CancelToken, Query, QueryLimits, Reason, Response, Session, Solver, SolverError,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    FirstAnswer,
    Agreement,
}

/// Answers independent queries in parallel, on processes that it keeps warm until it is dropped.
///
/// Queries are dealt into batches that do not depend on the number of jobs, and each batch starts from
/// a reset solver. So models and cores are the same for any number of jobs, unless a time limit cuts in.
/// A query that is not decided quickly in its batch is asked again alone, where solvers are stronger.
///
/// ```
/// use certes_smt_bridge::{Answer, Budget, Pool, Query, Solver, Sort, Term};
///
/// let x = Term::var("x", Sort::Int);
/// let facts = Query::new().assert_tracked(x.gt(&Term::int(5))?).assert_tracked(x.lt(&Term::int(9))?);
/// let queries = [3, 7].map(|n| Ok(facts.clone().assert(x.equals(&Term::int(n))?)));
/// let queries = queries.into_iter().collect::<Result<Vec<_>, certes_smt_bridge::SortError>>()?;
///
/// let responses = Pool::new(Solver::discover()?).solve_all(&queries, &Budget::unlimited());
/// assert!(matches!(&responses[0].answer, Answer::Unsat(core) if core.tracked().contains(&0)));
/// assert!(matches!(responses[1].answer, Answer::Sat { .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Pool {
    lanes: Vec<Lane>,
    mode: Mode,
    limits: QueryLimits,
    folder: Option<PathBuf>,
    saved: AtomicUsize,
}

impl Pool {
    /// A pool of one solver's processes.
    pub fn new(solver: Solver) -> Self {
        Self::race([solver])
    }

    /// Puts each query to all the solvers, and takes the first verdict. Each uses the budget's jobs.
    /// Models and cores depend on who wins.
    pub fn race(solvers: impl IntoIterator<Item = Solver>) -> Self {
        let lanes = solvers.into_iter().map(Lane::new).collect();
        Self {
            lanes,
            mode: Mode::FirstAnswer,
            limits: QueryLimits::new(),
            folder: None,
            saved: AtomicUsize::new(0),
        }
    }

    /// Gives a verdict only where both solvers give it.
    pub fn cross_check(first: Solver, second: Solver) -> Self {
        Self { mode: Mode::Agreement, ..Self::race([first, second]) }
    }

    /// Sets the limits and seed of each query.
    #[must_use]
    pub fn with_limits(self, limits: QueryLimits) -> Self {
        Self { limits, ..self }
    }

    /// Saves each query as a numbered `.smt2` file in a folder, which is created if need be.
    #[must_use]
    pub fn with_save_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Lends an empty session of the first solver, with the pool's limits, on a process that stays warm.
    ///
    /// Nothing races or checks its answers, so use them to find what to ask the pool. `None` if there is no solver.
    pub fn with_session<T>(&self, budget: &Budget, work: impl FnOnce(&mut Session) -> T) -> Option<T> {
        Some(self.lanes.first()?.with_session(budget, |session| {
            session.set_limits(self.limits);
            work(session)
        }))
    }

    /// Answers one query from a reset solver. For a long run of related ones, a session is faster.
    pub fn solve(&self, query: &Query, budget: &Budget) -> Response {
        self.solve_all(std::slice::from_ref(query), budget).remove(0)
    }

    /// Answers the queries, in their order. A solver's failure is that query's [`Reason::Failed`].
    pub fn solve_all(&self, queries: &[Query], budget: &Budget) -> Vec<Response> {
        let failed = |error| vec![Response::unknown(Reason::Failed(Box::new(error))); queries.len()];
        if let Err(error) = queries.iter().try_for_each(|query| self.save(query)) {
            return failed(error);
        }
        let settled: Vec<_> = queries.iter().map(|_| CancelToken::new()).collect();
        let races = self.mode == Mode::FirstAnswer && self.lanes.len() > 1;
        let job = Job { queries, limits: self.limits, budget, settled: races.then_some(&settled) };
        parallel::map(&self.lanes, self.lanes.len(), |lane| lane.solve_all(&job))
            .into_iter()
            .reduce(|first, second| first.into_iter().zip(second).map(|(a, b)| self.combine(a, b)).collect())
            .unwrap_or_else(|| failed(SolverError::NotFound))
    }

    fn combine(&self, mut first: Response, second: Response) -> Response {
        let agreement = self.mode == Mode::Agreement;
        match (&mut first.answer, &second.answer) {
            (Answer::Sat { .. }, Answer::Unsat(_)) | (Answer::Unsat(_), Answer::Sat { .. }) => {
                first.answer = Answer::Unknown(Reason::Disagreement);
            }
            (Answer::Unknown(_), Answer::Sat { .. } | Answer::Unsat(_)) if !agreement => return second,
            _ if !agreement => return first,
            (Answer::Unsat(core), Answer::Unsat(other)) => {
                // Both solvers stand behind the union, and only one behind either part.
                core.tracked.extend(&other.tracked);
                core.tracked.sort_unstable();
                core.tracked.dedup();
            }
            (Answer::Sat { .. } | Answer::Unsat(_), Answer::Unknown(_)) => first.answer = second.answer,
            _ => {}
        }
        first.runs.extend(second.runs);
        first
    }

    fn save(&self, query: &Query) -> Result<(), SolverError> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let words = query.name().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("-");
        name.truncate(60);
        let path = folder.join(format!("{:04}-{name}.smt2", self.saved.fetch_add(1, Ordering::Relaxed) + 1));
        let text = query.to_smtlib()?;
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(&path, text))
            // A query that is cut short may still be read as another.
            .inspect_err(|_| drop(std::fs::remove_file(&path)))
            .map_err(|error| SolverError::Save(format!("{}: {error}", path.display())))
    }
}
