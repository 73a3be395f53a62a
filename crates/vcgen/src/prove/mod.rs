//! Deciding obligations with solvers.
//!
//! One quick pass settles nearly everything. What is too large for it is [`narrow`]ed. The rest goes through rounds of growing
//! [`search`], and only then gets the solver's whole time limit, so a failure is never kept waiting.

mod endings;
mod meanings;
mod narrow;
mod provenance;
mod reach;
mod report;
mod search;
mod slice;
mod split;
mod testing;
mod values;
mod verdict;

use std::sync::Arc;
use std::time::Duration;

use certes_smt_bridge::{Answer, Query, Response, SolverRun};

pub use provenance::{Premise, PremiseKind};
pub use reach::Reach;
pub use report::{Finding, Report};
pub use verdict::{Counterexample, Doubt, Gap, Proof, Reason, Verdict};

use self::endings::Endings;
use crate::conditions::ledger::{Ledger, Question};
use crate::{Budget, Conditions, Kind, Obligation, Pool, QueryLimits};

/// How long an obligation may hold up the first pass.
const FIRST_PASS: Duration = Duration::from_millis(500);
/// What a question may cost whose answer decides no obligation. Work, unlike time, is repeatable.
const ASIDE_WORK: u32 = 50_000;

/// How far [`Conditions::prove_with`] looks.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    iterations: usize,
    branches: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { iterations: 16, branches: false }
    }
}

impl Options {
    /// Unrolls 16 iterations, and reports on the reachability of loops and assumptions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many iterations of each loop, and nested recursive calls, the search for a failing
    /// execution follows. A loop that runs on constants is followed further.
    pub fn with_iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Also asks whether each branch of each `if` can be reached, at two queries for each.
    pub fn with_branches(self, branches: bool) -> Self {
        Self { branches, ..self }
    }
}

/// The facts of a ledger that an unsatisfiable query needed.
#[derive(Clone, Debug)]
struct Used {
    ledger: Arc<Ledger>,
    entries: Vec<usize>,
    runs: Vec<SolverRun>,
}

impl Used {
    fn new(ledger: &Arc<Ledger>, question: &Question, response: &Response) -> Option<Self> {
        let Answer::Unsat(core) = &response.answer else { return None };
        let entries = ledger.entries_of(question, core.tracked());
        Some(Self { ledger: ledger.clone(), entries, runs: response.runs.clone() })
    }
}

/// What is known of one obligation so far.
#[derive(Default)]
struct Standing {
    proof: Option<Used>,
    gap: Option<Gap>,
    counterexample: Option<Counterexample>,
    /// What the search for a failing execution has shown.
    doubt: Option<Doubt>,
    /// Whether a longer search would be of no use.
    searched_out: bool,
    /// The ledgers, unfolded ever deeper, on whose query the solver gave up.
    stuck: Vec<Arc<Ledger>>,
    undecided: Option<Reason>,
}

impl Standing {
    /// Whether it may yet be proved.
    fn is_open(&self) -> bool {
        self.proof.is_none() && self.gap.is_none() && self.counterexample.is_none()
    }

    fn lacks_a_solver(&self) -> bool {
        matches!(&self.undecided, Some(Reason::Solver(reason)) if reason.setup_error().is_some())
    }

    /// Takes in the answer to an obligation's query in a ledger unfolded to a depth.
    fn record(&mut self, ledger: &Arc<Ledger>, position: usize, response: &Response) {
        self.proof = Used::new(ledger, &ledger.goals[position].question, response);
        match &response.answer {
            Answer::Unknown(reason) => {
                self.stuck.push(ledger.clone());
                self.undecided = Some(Reason::Solver(reason.clone()));
            }
            _ if ledger.goals[position].question.fenced => {
                self.undecided = Some(Reason::Unfolding(ledger.depth));
            }
            _ => {}
        }
    }
}

struct Prover<'a> {
    obligations: &'a [Obligation],
    pool: &'a Pool,
    budget: &'a Budget,
    options: &'a Options,
    standings: Vec<Standing>,
    endings: Endings,
    probed: Vec<reach::Probed>,
}

/// What a query of the first pass is about.
enum Asked<'a> {
    Goal(usize),
    Probe(&'a Arc<Ledger>, usize),
}

fn within(query: Query, time: Duration) -> Query {
    query.with_limits(QueryLimits::new().with_time(time)).with_retry(false)
}

fn aside(query: Query) -> Query {
    query.with_limits(QueryLimits::new().with_time(FIRST_PASS).with_resources(ASIDE_WORK)).with_retry(false)
}

/// A proof can hang on a guess, so a busy machine must not cost it the answer.
fn guessing(query: Query) -> Query {
    query
        .with_limits(QueryLimits::new().with_time(10 * FIRST_PASS).with_resources(ASIDE_WORK))
        .with_retry(false)
}

impl Conditions {
    /// Decides every obligation. The pool's limits apply to each query, and the budget to the whole.
    pub fn prove(&self, pool: &Pool, budget: &Budget) -> Report {
        self.prove_with(&Options::new(), pool, budget)
    }

    /// [`prove`](Self::prove) with other options.
    pub fn prove_with(&self, options: &Options, pool: &Pool, budget: &Budget) -> Report {
        let mut prover = Prover {
            obligations: self.obligations(),
            pool,
            budget,
            options,
            standings: self.obligations().iter().map(|_| Standing::default()).collect(),
            endings: Endings::default(),
            probed: Vec::new(),
        };
        prover.slice_the_large();
        prover.first_pass(&self.ledgers);
        self.program.suspects.iter().for_each(|run| prover.repeat(&self.program, run));
        prover.narrow();
        prover.endings = prover.find_endings(&self.ledgers);
        prover.search(&self.program);
        let domains = std::mem::take(&mut prover.endings.domains);
        let mut report = prover.report(self);

        // A function that ends on only some arguments still has its definition there, which may be all a proof needs.
        if !domains.is_empty()
            && report.findings().iter().any(Finding::needs_an_ending)
            && let Ok(confined) = self.program.confined(domains).conditions()
        {
            report.adopt_proofs(confined.prove_with(options, pool, budget));
        }
        report
    }
}

impl Prover<'_> {
    fn ask<T>(&self, questions: Vec<(T, Query)>) -> Vec<(T, Response)> {
        let (subjects, queries): (Vec<_>, Vec<_>) = questions.into_iter().unzip();
        subjects.into_iter().zip(self.pool.solve_all(&queries, self.budget)).collect()
    }

    /// Asks everything in the order of the chains of facts, so that each fact is sent once.
    fn first_pass(&mut self, ledgers: &[Arc<Ledger>]) {
        let mut questions = Vec::new();
        let mut index = 0;
        for ledger in ledgers {
            let wanted = |at: &usize| self.options.branches || !ledger.probes[*at].place.is_branch();
            let mut probes = (0..ledger.probes.len()).filter(wanted).peekable();
            for position in 0..=ledger.goals.len() {
                while let Some(at) = probes.next_if(|&at| ledger.probes[at].after == position) {
                    questions.push((Asked::Probe(ledger, at), aside(reach::query(ledger, at))));
                }
                let Some(goal) = ledger.goals.get(position) else { break };
                let standing = &mut self.standings[index];
                if goal.site.kind == Kind::Inference {
                    standing.doubt = Some(Doubt::Unjustified);
                    standing.searched_out = true;
                }
                if goal.site.kind == Kind::Modifies {
                    (standing.gap, standing.doubt) =
                        (Some(Gap::new(Vec::new(), true)), Some(Doubt::Unlisted));
                    standing.searched_out = true;
                } else if goal.trivial {
                    standing.proof =
                        Some(Used { ledger: ledger.clone(), entries: Vec::new(), runs: Vec::new() });
                } else if standing.proof.is_none() {
                    questions.push((Asked::Goal(index), within(self.obligations[index].query(), FIRST_PASS)));
                }
                index += 1;
            }
        }
        for (asked, response) in self.ask(questions) {
            match asked {
                Asked::Goal(index) => {
                    let obligation = &self.obligations[index];
                    self.standings[index].record(&obligation.ledger, obligation.position, &response);
                }
                Asked::Probe(ledger, at) => self.probed.push(reach::Probed::new(ledger, at, &response)),
            }
        }
    }
}
