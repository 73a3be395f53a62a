use std::fmt::Write;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use smtlib_lowlevel::ast::{Command, InfoFlag};
use smtlib_lowlevel::lexicon::Numeral;

use super::connection::Connection;
use super::process::excerpt;
use super::reply;
use crate::term::script::{Mark, Script};
use crate::{
    Budget, CancelToken, Core, Op, Profile, QueryLimits, Reason, Solver, SolverError, SolverRun, Sort,
    Status, StopReason, Term, Value, View,
};

/// How long past a quarter over its limit a solver has to give up by itself.
const GRACE: Duration = Duration::from_millis(200);
/// The least time allowed for starting a process, or for reading values or a core.
const ERRAND_TIME: Duration = Duration::from_secs(2);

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
    connection: Option<Connection>,
    /// The whole stack as commands, of which the process has the first `sent` bytes.
    script: Script,
    sent: usize,
    /// Scopes that the process has and the script no longer does.
    pops_owed: usize,
    reset_owed: bool,
    scopes: Vec<(Mark, usize)>,
    tracked: usize,
    /// Whether the latest check said `sat`, while its model or core can still be read.
    verdict: Option<bool>,
    assumed: Vec<Term>,
    run: Option<SolverRun>,
}

impl Session {
    /// An empty stack with no limits. The process starts at the first check.
    pub fn new(solver: &Solver) -> Self {
        Self {
            solver: solver.clone(),
            limits: QueryLimits::new(),
            budget: Budget::unlimited(),
            abandon: CancelToken::new(),
            connection: None,
            script: Script::default(),
            sent: 0,
            pops_owed: 0,
            reset_owed: false,
            scopes: Vec::new(),
            tracked: 0,
            verdict: None,
            assumed: Vec::new(),
            run: None,
        }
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
        self.scopes.push((self.script.mark(), self.tracked));
        self.script.command(Command::Push(Numeral::from_usize(1)));
    }

    /// Drops everything since the matching [`push`](Self::push).
    pub fn pop(&mut self) -> Result<(), SolverError> {
        let (mark, tracked) = self.scopes.pop().ok_or_else(|| misuse("`pop` without a `push`"))?;
        self.script.rewind(mark);
        self.pops_owed += usize::from(self.sent > mark.text);
        self.sent = self.sent.min(mark.text);
        self.tracked = tracked;
        self.verdict = None;
        Ok(())
    }

    /// Empties the stack, and makes the solver forget what it has learnt.
    pub fn reset(&mut self) {
        self.script.rewind(Mark::default());
        self.scopes.clear();
        (self.sent, self.pops_owed, self.tracked, self.verdict) = (0, 0, 0, None);
        self.reset_owed = true;
        if self.solver.profile == Profile::Standard {
            // Solvers differ on whether they acknowledge a reset.
            self.connection = None;
        }
    }

    /// Adds a term of sort Bool to the current scope.
    pub fn assert(&mut self, term: &Term) -> Result<(), SolverError> {
        self.verdict = None;
        Ok(self.script.assert(term, None)?)
    }

    /// Adds a term that cores can name. Its number is how many tracked ones are on the stack below it.
    pub fn assert_tracked(&mut self, term: &Term) -> Result<usize, SolverError> {
        self.verdict = None;
        self.script.assert(term, Some(self.tracked))?;
        self.tracked += 1;
        Ok(self.tracked - 1)
    }

    /// Declares the terms' symbols, so that their values can be read even if no assertion mentions them.
    pub fn declare<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) -> Result<(), SolverError> {
        self.verdict = None;
        let start = self.script.mark();
        Ok(self.script.declare(terms).inspect_err(|_| self.script.rewind(start))?)
    }

    /// Whether the assertions can all hold.
    pub fn check(&mut self) -> Result<Status, SolverError> {
        self.check_assuming(&[])
    }

    /// Whether the assertions can hold together with these terms, which are not kept.
    pub fn check_assuming(&mut self, assumptions: &[Term]) -> Result<Status, SolverError> {
        self.verdict = None;
        self.assumed = assumptions.iter().map(|term| self.literal_for(term)).collect::<Result<_, _>>()?;
        let question = match &self.assumed[..] {
            [] => Command::CheckSat.to_string(),
            literals => self.question("check-sat-assuming", literals),
        };
        match self.decide(&question) {
            Err(error) => {
                self.connection = None;
                if let SolverError::Stopped(reason) = error {
                    Ok(Status::Unknown(reason))
                } else {
                    Err(error)
                }
            }
            status => status,
        }
    }

    /// The value of a term, after a check that said `sat`.
    pub fn value(&mut self, term: &Term) -> Result<Value, SolverError> {
        Ok(self.values(std::slice::from_ref(term))?.remove(0))
    }

    /// The values of terms without quantifiers, after a check that said `sat`.
    pub fn values(&mut self, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
        if self.verdict != Some(true) {
            return Err(misuse("values can be read only straight after a check that said `sat`"));
        }
        // A declaration would make the solver discard its model.
        let start = self.script.mark();
        let known = self.script.declare(terms).is_ok() && self.script.mark().text == start.text;
        self.script.rewind(start);
        if !known {
            return Err(misuse("a term has a symbol that was not asserted or declared before the check"));
        }
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        self.errand(&self.question("get-value", terms), |text| reply::values(text, terms))
    }

    /// The tracked assertions and assumptions that a check which said `unsat` needed.
    /// A solver that has no cores is taken to have needed them all.
    pub fn core(&mut self) -> Result<Core, SolverError> {
        if self.verdict != Some(false) {
            return Err(misuse("a core can be read only straight after a check that said `unsat`"));
        }
        if self.connection.as_ref().is_some_and(|connection| !connection.has_cores) {
            return Ok(Core {
                tracked: (0..self.tracked).collect(),
                assumptions: (0..self.assumed.len()).collect(),
            });
        }
        // Z3 gives both kinds in either reply, and cvc5 keeps them apart.
        let mut names = FxHashSet::default();
        for (count, command) in
            [(self.tracked, Command::GetUnsatCore), (self.assumed.len(), Command::GetUnsatAssumptions)]
        {
            if count > 0 {
                names.extend(self.errand(&command.to_string(), reply::names)?);
            }
        }
        let positions: FxHashMap<_, _> = self.assumed.iter().map(Term::to_string).zip(0..).collect();
        let mut core = Core { tracked: Vec::new(), assumptions: Vec::new() };
        for name in names {
            match (name.strip_prefix("!n").and_then(|number| number.parse().ok()), positions.get(&name)) {
                (Some(number), _) if number < self.tracked => core.tracked.push(number),
                (_, Some(&position)) => core.assumptions.push(position),
                _ => {
                    return Err(SolverError::Nonsense(format!(
                        "the core names `{}`",
                        excerpt(name.as_bytes())
                    )));
                }
            }
        }
        core.tracked.sort_unstable();
        core.assumptions.sort_unstable();
        Ok(core)
    }

    /// Who answered the latest check, and under which limits.
    pub fn run(&self) -> Option<&SolverRun> {
        self.run.as_ref()
    }

    /// The current stack as a standalone SMT-LIB file.
    pub fn to_smtlib(&self) -> String {
        let assertions = self.script.text().lines().filter(|line| !line.starts_with("(push"));
        let logic = self.solver.logic.as_deref().unwrap_or("ALL");
        assertions.fold(format!("(set-logic {logic})\n"), |text, line| text + line + "\n") + "(check-sat)\n"
    }

    /// The standard allows only literals as assumptions, so any other term gets a name.
    fn literal_for(&mut self, term: &Term) -> Result<Term, SolverError> {
        let atom = if let View::Apply(Op::Not, [atom]) = term.view() { atom } else { term };
        if atom.is_var() && *atom.sort() == Sort::Bool {
            self.script.declare([atom])?;
            return Ok(term.clone());
        }
        Ok(self.script.proxy(term)?)
    }

    fn question(&self, command: &str, terms: &[Term]) -> String {
        let mut text = format!("({command} (");
        for term in terms {
            self.script.write(&mut text, term);
            text.push(' ');
        }
        text + "))"
    }

    fn watch(&self, allowed: impl Fn(Duration) -> Duration) -> impl Fn() -> Result<(), Reason> + 'static {
        let (budget, abandon, started) = (self.budget.clone(), self.abandon.clone(), Instant::now());
        let limit = self.limits.time().map(|limit| (limit, allowed(limit)));
        move || match limit {
            Some((limit, allowed)) if started.elapsed() > allowed => Err(Reason::Timeout(limit)),
            _ if abandon.is_cancelled() => Err(Reason::Stopped(StopReason::Cancelled)),
            _ => budget.check().map_err(Reason::Stopped),
        }
    }

    /// Takes the connection, after starting or resetting it if that is due.
    fn connect(&mut self) -> Result<Connection, SolverError> {
        let reset_owed = std::mem::take(&mut self.reset_owed);
        match self.connection.take().filter(|connection| connection.limits.seed() == self.limits.seed()) {
            Some(mut connection) => {
                if reset_owed {
                    connection.reset(&self.solver, &self.watch(|limit| limit.max(ERRAND_TIME)))?;
                }
                Ok(connection)
            }
            None => {
                (self.sent, self.pops_owed) = (0, 0);
                Connection::open(
                    &self.solver,
                    self.limits.seed(),
                    &self.watch(|limit| limit.max(ERRAND_TIME)),
                )
            }
        }
    }

    fn decide(&mut self, question: &str) -> Result<Status, SolverError> {
        self.budget.check().map_err(|reason| SolverError::Stopped(Reason::Stopped(reason)))?;
        let mut connection = self.connect()?;
        self.run = Some(SolverRun { identity: connection.identity.clone(), limits: self.limits });
        let mut commands = String::new();
        if self.pops_owed > 0 {
            let _ = writeln!(commands, "{}", Command::Pop(Numeral::from_usize(self.pops_owed)));
        }
        commands += &self.script.text()[self.sent..];
        commands += &connection.limit_commands(self.limits);
        (self.sent, self.pops_owed) = (self.script.text().len(), 0);

        let started = Instant::now();
        let watch = self.watch(|limit| limit.saturating_add(limit / 4).saturating_add(GRACE));
        let status = match connection.ask(&commands, question, &watch) {
            Ok(reply) => match reply.as_str() {
                "sat" => Status::Sat,
                "unsat" => Status::Unsat,
                "unknown" => {
                    let (spent, question) = (started.elapsed(), Command::GetInfo(InfoFlag::ReasonUnknown));
                    let said = connection.ask("", &question.to_string(), &self.watch(|_| ERRAND_TIME))?;
                    Status::Unknown(self.explain(reply::info(&said).unwrap_or(said), spent))
                }
                _ => {
                    return Err(SolverError::Nonsense(format!(
                        "`{}` is not a verdict",
                        excerpt(reply.as_bytes())
                    )));
                }
            },
            // Z3 applies its limits to `push` and `assert` too, and answers those with an error.
            Err(SolverError::Refused(said)) if names_a_limit(&said) => {
                return Err(SolverError::Stopped(self.explain(said, started.elapsed())));
            }
            Err(error) => return Err(error),
        };
        self.verdict = (!matches!(status, Status::Unknown(_))).then_some(status == Status::Sat);
        self.connection = Some(connection);
        Ok(status)
    }

    /// Z3 says `canceled` for either limit, so the clock tells which it was.
    fn explain(&self, said: String, spent: Duration) -> Reason {
        match (self.limits.time(), self.limits.resources()) {
            (Some(limit), _) if spent >= limit || said.contains("timeout") => Reason::Timeout(limit),
            (_, Some(limit)) if names_a_limit(&said) || said == "unknown" => Reason::Resources(limit),
            _ => Reason::Incomplete(said),
        }
    }

    /// Asks about the latest check.
    fn errand<T>(
        &mut self,
        question: &str,
        read: impl FnOnce(&str) -> Result<T, SolverError>,
    ) -> Result<T, SolverError> {
        let watch = self.watch(|limit| limit.max(ERRAND_TIME));
        let connection = self.connection.as_mut().ok_or_else(|| misuse("the solver is not running"))?;
        let result = connection.ask("", question, &watch).and_then(|text| read(&text));
        if result.is_err() {
            (self.connection, self.verdict) = (None, None);
        }
        result
    }
}

fn names_a_limit(said: &str) -> bool {
    said.contains("canceled") || said.contains("resource")
}

fn misuse(message: &str) -> SolverError {
    SolverError::Misuse(message.to_owned())
}
