//! One solver with an assertion stack. This file has the stack, and the others what is asked about it.

mod check;
mod raw;
mod results;

use std::sync::Arc;

use super::connection::Connection;
use super::dialect::{Lacks, Needs};
use super::transcript::{Step, Transcript};
use crate::{Budget, CancelToken, QueryLimits, Solver, SolverError, SolverRun, Term};

/// One solver with an assertion stack.
///
/// Commands are gathered and sent with the next check, so a solver's complaint about an assertion
/// arrives there. After an error or a missed deadline the process is killed and reaped, and the next
/// check replays the stack in a new one. Variables, functions and sorts are declared on first use.
#[derive(Debug)]
pub struct Session {
    solver: Solver,
    limits: QueryLimits,
    budget: Budget,
    /// Set when another solver has won a race.
    pub(crate) abandon: CancelToken,
    pub(crate) needs: Needs,
    /// What the profile says that the solver lacks, and what it has refused since.
    lacks: Lacks,
    /// The name and version that the solver reports.
    identity: Option<Arc<(String, String)>>,
    connection: Option<Connection>,
    steps: Vec<Step>,
    /// For each scope, how many steps and tracked assertions lie below it.
    scopes: Vec<(usize, usize)>,
    tracked: usize,
    /// Whether the caller has sent commands of its own since the last reset.
    has_raw_commands: bool,
    /// The steps as commands, of which the process has the first `sent` bytes.
    transcript: Transcript,
    sent: usize,
    /// Scopes that the process has and the transcript no longer does.
    pops_owed: usize,
    reset_owed: bool,
    /// Whether the latest check said `sat`, while its model or core can still be read.
    verdict: Option<bool>,
    assumed: Vec<Term>,
    run: Option<SolverRun>,
}

impl Session {
    /// An empty stack with no limits. The process starts at the first check.
    pub fn new(solver: &Solver) -> Self {
        let lacks = Lacks::of(solver.profile);
        Self {
            solver: solver.clone(),
            limits: QueryLimits::new(),
            budget: Budget::unlimited(),
            abandon: CancelToken::new(),
            needs: Needs::default(),
            lacks,
            identity: None,
            connection: None,
            steps: Vec::new(),
            scopes: Vec::new(),
            tracked: 0,
            has_raw_commands: false,
            transcript: Transcript::new(lacks),
            sent: 0,
            pops_owed: 0,
            reset_owed: false,
            verdict: None,
            assumed: Vec::new(),
            run: None,
        }
    }

    /// The solver that it asks.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// The limits and seed of each check.
    pub fn limits(&self) -> QueryLimits {
        self.limits
    }

    /// Sets the limits and seed of each check from now on.
    pub fn set_limits(&mut self, limits: QueryLimits) {
        self.limits = limits;
    }

    /// Sets the deadline and cancellation that all checks share.
    pub fn set_budget(&mut self, budget: &Budget) {
        self.budget = budget.clone();
    }

    /// Also gives up when this token is cancelled, as when another search has found the answer. The stack stays.
    pub fn set_abandon(&mut self, token: CancelToken) {
        self.abandon = token;
    }

    /// Opens a scope.
    pub fn push(&mut self) {
        self.verdict = None;
        self.scopes.push((self.steps.len(), self.tracked));
        self.steps.push(Step::Push);
        self.transcript.push();
    }

    /// Drops everything since the matching [`push`](Self::push).
    pub fn pop(&mut self) -> Result<(), SolverError> {
        let (steps, tracked) = self.scopes.pop().ok_or_else(|| misuse("`pop` without a `push`"))?;
        self.steps.truncate(steps);
        self.transcript.pop();
        let length = self.transcript.script.text().len();
        self.pops_owed += usize::from(self.sent > length);
        self.sent = self.sent.min(length);
        self.tracked = tracked;
        self.verdict = None;
        Ok(())
    }

    /// Empties the stack, and makes the solver forget what it has learnt.
    pub fn reset(&mut self) {
        // Solvers differ on whether they acknowledge a reset, and on which of a caller's options it undoes.
        if std::mem::take(&mut self.has_raw_commands) || !self.solver.profile.is_complete() {
            self.connection = None;
        }
        self.steps.clear();
        self.scopes.clear();
        self.tracked = 0;
        self.transcript = Transcript::new(self.lacks);
        self.needs = Needs::default();
        self.verdict = None;
        self.reset_owed = true;
    }

    fn add(&mut self, step: Step) -> Result<(), SolverError> {
        self.verdict = None;
        let before = self.transcript.script.text().len();
        self.transcript.add(&step)?;
        // Declaring what is declared must not make a long session grow.
        if self.transcript.script.text().len() > before {
            self.steps.push(step);
        }
        Ok(())
    }

    /// Adds a term of sort Bool to the current scope.
    pub fn assert(&mut self, term: &Term) -> Result<(), SolverError> {
        self.add(Step::Assert(term.clone()))
    }

    /// Adds a term that cores can name. Its number is how many tracked ones are on the stack below it.
    pub fn assert_tracked(&mut self, term: &Term) -> Result<usize, SolverError> {
        self.add(Step::Track(term.clone(), self.tracked))?;
        self.tracked += 1;
        Ok(self.tracked - 1)
    }

    /// Declares the terms' symbols, so that their values can be read even if no assertion mentions them.
    pub fn declare<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) -> Result<(), SolverError> {
        self.add(Step::Declare(terms.into_iter().cloned().collect()))
    }

    /// Who answered the latest check, and under which limits.
    pub fn run(&self) -> Option<&SolverRun> {
        self.run.as_ref()
    }

    /// The current stack as a standalone SMT-LIB file.
    pub fn to_smtlib(&self) -> String {
        let plain = Transcript::of(&self.steps, Lacks::default());
        let text = plain.as_ref().unwrap_or(&self.transcript).script.text();
        let assertions = text.lines().filter(|line| !line.starts_with("(push"));
        let logic = self.solver.logic.as_deref().unwrap_or("ALL");
        assertions.fold(format!("(set-logic {logic})\n"), |text, line| text + line + "\n") + "(check-sat)\n"
    }
}

fn misuse(message: &str) -> SolverError {
    SolverError::Misuse(message.to_owned())
}
