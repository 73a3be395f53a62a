//! Bringing a process up to the stack, and asking it for a verdict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Session, misuse};
use crate::solver::connection::Connection;
use crate::solver::dialect::{Lacks, Setup};
use crate::solver::process::excerpt;
use crate::solver::reply;
use crate::solver::transcript::{Transcript, guard};
use crate::{Profile, Reason, SolverError, SolverRun, Status, StopReason, Term};

/// How long past a quarter over its limit a solver has to give up by itself.
const GRACE: Duration = Duration::from_millis(200);
/// The least time allowed for starting a process, or for reading values or a core.
const ERRAND_TIME: Duration = Duration::from_secs(2);

impl Session {
    /// Whether the assertions can all hold.
    pub fn check(&mut self) -> Result<Status, SolverError> {
        self.check_assuming(&[])
    }

    /// Whether the assertions can hold together with these terms, which are not kept.
    pub fn check_assuming(&mut self, assumptions: &[Term]) -> Result<Status, SolverError> {
        self.verdict = None;
        self.needs.cores |= self.tracked > 0 || !assumptions.is_empty();
        match self.adapting(|this| this.decide(assumptions)) {
            Err(SolverError::Stopped(reason)) => Ok(Status::Unknown(reason)),
            result => result,
        }
    }

    /// Does work with the process. Where the solver refuses something that we can do without, it starts again without.
    pub(super) fn adapting<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, SolverError>,
    ) -> Result<T, SolverError> {
        // What is kept if nothing helps, with the error that was then left.
        let mut fallback = None;
        loop {
            let error = match work(self) {
                Err(error) => error,
                result => return result,
            };
            let failed = self.connection.take().map(|connection| connection.failed).unwrap_or_default();
            let is_refusal = matches!(error, SolverError::Refused(_));
            let may_adapt =
                !self.solver.profile.is_complete() && (is_refusal || matches!(error, SolverError::Died(_)));
            if may_adapt && let Some(fewer) = self.lacks.without(&failed) {
                // A named assertion or a check may have failed for reasons of its own.
                if failed.starts_with("(assert") || failed.starts_with("(check") {
                    fallback.get_or_insert((self.lacks, error));
                }
                self.lacks = fewer;
            } else if is_refusal
                && self.solver.profile == Profile::Standard
                && let Some(smallest) = self.lacks.smallest()
            {
                fallback.get_or_insert((self.lacks, error));
                self.lacks = smallest;
            } else if let (Some((lacks, first)), false) = (fallback, matches!(error, SolverError::Stopped(_)))
            {
                self.lacks = lacks;
                return Err(first);
            } else {
                return Err(error);
            }
        }
    }

    pub(super) fn watch(
        &self,
        allowed: impl Fn(Duration) -> Duration,
    ) -> impl Fn() -> Result<(), Reason> + 'static {
        let budget = self.budget.clone();
        let abandon = self.abandon.clone();
        let started = Instant::now();
        let limit = self.limits.time().map(|limit| (limit, allowed(limit)));
        move || match limit {
            Some((limit, allowed)) if started.elapsed() > allowed => Err(Reason::Timeout(limit)),
            _ if abandon.is_cancelled() => Err(Reason::Stopped(StopReason::Cancelled)),
            _ => budget.check().map_err(Reason::Stopped),
        }
    }

    pub(super) fn errand_watch(&self) -> impl Fn() -> Result<(), Reason> + 'static {
        self.watch(|limit| limit.max(ERRAND_TIME))
    }

    fn check_watch(&self) -> impl Fn() -> Result<(), Reason> + 'static {
        self.watch(|limit| limit.saturating_add(limit / 4).saturating_add(GRACE))
    }

    fn connection(&mut self) -> Result<&mut Connection, SolverError> {
        self.connection.as_mut().ok_or_else(|| misuse("the solver is not running"))
    }

    /// Writes the transcript again if the solver cannot take it as it is, and gives the literals for assumptions.
    pub(super) fn transcribe(&mut self, assumptions: &[Term]) -> Result<Vec<Term>, SolverError> {
        let literals = |transcript: &mut Transcript| {
            assumptions.iter().map(|term| transcript.literal_for(term)).collect::<Result<Vec<_>, _>>()
        };
        let assumed = literals(&mut self.transcript)?;
        let lacks: Lacks = self.lacks.with_theories(self.solver.profile, self.transcript.script.theories());
        if lacks == self.transcript.lacks {
            return Ok(assumed);
        }
        self.connection = None;
        self.transcript = Transcript::of(&self.steps, lacks)?;
        Ok(literals(&mut self.transcript)?)
    }

    /// Starts, resets or replaces the process, if that is due.
    fn connect(&mut self) -> Result<(), SolverError> {
        let watch = self.errand_watch();
        let lacks = Lacks { cores: !self.transcript.has_cores(), ..self.transcript.lacks };
        let setup = Setup::new(
            &self.solver,
            lacks,
            self.needs,
            self.limits.seed(),
            self.transcript.script.theories(),
        );
        let reset_owed = std::mem::take(&mut self.reset_owed);
        let current = self.connection.as_ref().and_then(|connection| connection.setup.as_ref());
        if current == Some(&setup) && !reset_owed && !lacks.scopes {
            return Ok(());
        }
        // A seed outlasts a reset.
        let can_reset =
            self.solver.profile.is_complete() && current.is_some_and(|current| current.seed == setup.seed);
        match &mut self.connection {
            Some(connection) if can_reset => connection.reset(&watch)?,
            _ => self.connection = Some(Connection::start(&self.solver)?),
        }
        self.sent = 0;
        self.pops_owed = 0;
        let solver = self.solver.clone();
        self.connection()?.configure(&solver, setup, &watch)?;
        if self.identity.is_none() {
            self.identity = Some(Arc::new(self.identify()?));
        }
        Ok(())
    }

    fn identify(&mut self) -> Result<(String, String), SolverError> {
        if self.lacks.info {
            return Ok((self.solver.short_name(), "unknown".to_owned()));
        }
        let watch = self.errand_watch();
        let mut info = |question| reply::info(&self.connection()?.ask("", question, &watch)?);
        Ok((info("(get-info :name)")?, info("(get-info :version)")?))
    }

    /// Sends what the process lacks of the stack, then `extra`, then a question that may take a check's time.
    pub(super) fn converse(&mut self, extra: &str, question: &str) -> Result<String, SolverError> {
        self.budget.check().map_err(|reason| SolverError::Stopped(Reason::Stopped(reason)))?;
        self.connect()?;
        let mut limits = self.limits;
        if self.lacks.resource_limit {
            limits.resources = None;
        }
        if self.lacks.seed {
            limits.seed = None;
        }
        self.run = self.identity.clone().map(|identity| SolverRun { identity, limits });
        let mut commands = self.connection()?.recovery_commands();
        if self.pops_owed > 0 {
            commands += &format!("(pop {})\n", self.pops_owed);
        }
        commands += &self.transcript.script.text()[self.sent..];
        commands += extra;
        commands += &self.connection()?.limit_commands(limits);
        self.sent = self.transcript.script.text().len();
        self.pops_owed = 0;

        let watch = self.check_watch();
        if self.has_raw_commands {
            self.connection()?.be_wary(&watch)?;
        }
        self.connection()?.ask(&commands, question, &watch)
    }

    fn decide(&mut self, assumptions: &[Term]) -> Result<Status, SolverError> {
        self.assumed = self.transcribe(assumptions)?;
        let guards = if self.transcript.uses_guards() { self.tracked } else { 0 };
        let literals = Vec::from_iter((0..guards).map(guard).chain(self.assumed.iter().cloned()));
        let started = Instant::now();
        let reply = if literals.is_empty() || self.lacks.scopes {
            let asserted = String::from_iter(literals.iter().map(|literal| format!("(assert {literal})\n")));
            self.converse(&asserted, "(check-sat)")
        } else {
            self.converse("", &self.transcript.question("check-sat-assuming", &literals))
        };
        let status = match reply {
            Ok(reply) => match reply.as_str() {
                "sat" if !self.transcript.encoding.is_exact() => {
                    Status::Unknown(Reason::Incomplete("it lacks a theory that this query needs".to_owned()))
                }
                "sat" => Status::Sat,
                "unsat" => Status::Unsat,
                "unknown" => {
                    let spent = started.elapsed();
                    self.connection()?.has_given_up = true;
                    let said = self.reason_unknown()?;
                    Status::Unknown(self.explain(said, spent))
                }
                _ => {
                    return Err(SolverError::Nonsense(format!(
                        "`{}` is not a verdict",
                        excerpt(reply.as_bytes())
                    )));
                }
            },
            // Z3 applies its limits to `push` and `assert` too, and answers those with an error.
            Err(SolverError::Refused(said)) if self.solver.profile.is_complete() && names_a_limit(&said) => {
                return Err(SolverError::Stopped(self.explain(said, started.elapsed())));
            }
            Err(error) => return Err(error),
        };
        self.verdict = (!matches!(status, Status::Unknown(_))).then_some(status == Status::Sat);
        Ok(status)
    }

    fn reason_unknown(&mut self) -> Result<String, SolverError> {
        if self.lacks.info {
            return Ok("unknown".to_owned());
        }
        let watch = self.watch(|_| ERRAND_TIME);
        let said = self.connection()?.ask("", "(get-info :reason-unknown)", &watch)?;
        Ok(reply::info(&said).unwrap_or(said))
    }

    /// Z3 says `canceled` for either limit, so the clock tells which it was.
    fn explain(&self, said: String, spent: Duration) -> Reason {
        match (self.limits.time(), self.limits.resources()) {
            (Some(limit), _) if spent >= limit || said.contains("timeout") => Reason::Timeout(limit),
            (_, Some(limit)) if !self.lacks.resource_limit && (names_a_limit(&said) || said == "unknown") => {
                Reason::Resources(limit)
            }
            _ => Reason::Incomplete(said),
        }
    }
}

fn names_a_limit(said: &str) -> bool {
    said.contains("canceled") || said.contains("resource")
}
