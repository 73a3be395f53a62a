//! An engine that takes turns at a question, with ever more effort.
//!
//! Effort is counted in states, nodes and zones, so that turns repeat from run to run.

use certes_base::{Budget, StopReason};
use certes_lasso::Reason;

use super::board::Board;
use crate::system::EngineKind;
use crate::system::backend::{Backend, Refusal, Reply};
use crate::system::clocked::Clocked;
use crate::system::machine::Enumerator;
use crate::system::replay::{Error, Problem};
use crate::system::timer::Timers;

/// The number of terms up to which a system's states count as equally cheap.
const USUAL_TERMS: usize = 512;

/// Whether a question was settled, or why not.
pub(super) type Turn = Result<(), Reason>;

/// What starting an engine takes beside the problem.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// The variable that bounds count, if they do not count steps.
    pub(crate) clock: Option<usize>,
    #[cfg(feature = "smt")]
    pub(crate) solver: Option<certes_smt_bridge::Solver>,
    #[cfg(feature = "smt")]
    pub(crate) smt: crate::system::smt::Settings,
}

/// How far an engine is relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Full,
    /// It stands beside engines that are complete, and only gives the answers that they would.
    Helper,
    /// It gets one turn, since it might never end.
    Scout,
}

pub(super) struct Entrant {
    pub(super) kind: EngineKind,
    pub(super) role: Role,
    /// How many turns it has used up.
    pub(super) turns: u32,
    pub(super) backend: Option<Box<dyn Backend>>,
}

/// How a turn ended.
pub(super) enum Ending {
    Settled,
    /// Its allowance is spent, and it may return with a larger one.
    Tired,
    /// It can do no more for this question, and another engine might.
    Out(Reason),
    /// The time is up, or the work was cancelled.
    Over(Reason),
}

impl Entrant {
    pub(super) fn new(kind: EngineKind, role: Role) -> Self {
        Self { kind, role, turns: 0, backend: None }
    }

    /// The same engine, with nothing that it has found out.
    pub(super) fn afresh(&self) -> Self {
        Self { backend: None, ..*self }
    }

    /// Whether its next turn is over in some milliseconds.
    pub(super) fn is_brisk(&self) -> bool {
        self.turns == 0 && matches!(self.kind, EngineKind::Explicit | EngineKind::Timer)
    }

    pub(super) fn is_solver(&self) -> bool {
        #[cfg(feature = "smt")]
        return self.kind == EngineKind::Smt;
        #[cfg(not(feature = "smt"))]
        false
    }

    /// The work allowed in this turn. The explicit engine's first is over in about a millisecond.
    fn allowance(&self, problem: &Problem, is_alone: bool) -> u64 {
        let doublings = match (self.kind, self.turns) {
            _ if self.role == Role::Scout => 20,
            (EngineKind::Explicit | EngineKind::Timer, _) if is_alone => return u64::MAX,
            (EngineKind::Explicit, 0) => 15,
            (EngineKind::Explicit, turns) => 18 + (3 * turns).div_ceil(2),
            (EngineKind::Timer, turns) => 17 + 2 * turns,
            _ if self.is_solver() && (is_alone || self.role == Role::Full) => return u64::MAX,
            // These are milliseconds, since nothing else limits a solver.
            _ if self.is_solver() => 7 + 2 * self.turns,
            // Each amount after the first is tried with two orders of the variables.
            (_, turns) => 19 + 3 * turns.div_ceil(2),
        };
        // A state costs as much as the system is large.
        let weight = match self.kind {
            EngineKind::Explicit => (problem.system.terms.size() / USUAL_TERMS).max(1) as u64,
            _ => 1,
        };
        1_u64.checked_shl(doublings).map_or(u64::MAX, |allowance| allowance.div_ceil(weight))
    }

    fn start(
        &self,
        problem: &mut Problem,
        setup: &Setup,
        allowance: u64,
        budget: &Budget,
    ) -> Reply<Result<Box<dyn Backend>, StopReason>> {
        if let Err(reason) = budget.check() {
            return Ok(Err(reason));
        }
        Ok(match (self.kind, setup.clock) {
            (EngineKind::Explicit | EngineKind::Auto, Some(clock)) => {
                Ok(Box::new(Clocked::new(clock, allowance)))
            }
            (_, Some(_)) => {
                return Err(Refusal::Unable("only the explicit engine counts a model's own clock"));
            }
            (EngineKind::Explicit | EngineKind::Auto, _) => {
                Ok(Box::new(Enumerator::new(problem, allowance)?))
            }
            (EngineKind::Timer, _) => Ok(Box::new(Timers::new(problem, allowance))),
            #[cfg(feature = "bdd")]
            (EngineKind::Bdd, _) => {
                crate::system::symbolic::Symbolic::new(problem, allowance, self.turns, budget)?
                    .map(|engine| Box::new(engine) as _)
            }
            #[cfg(feature = "smt")]
            (EngineKind::Smt, _) => Ok(Box::new(crate::system::smt::Solving::new(
                setup.solver.clone(),
                setup.smt,
                self.role == Role::Helper,
            ))),
        })
    }

    /// One that `is_alone` need not leave time for others.
    pub(super) fn take_turn<T>(
        &mut self,
        (problem, setup): (&mut Problem, &Setup),
        board: &Board<T>,
        is_alone: bool,
        budget: &Budget,
    ) -> Result<Ending, Error> {
        let allowance = self.allowance(problem, is_alone);
        let reason = match self.work((problem, setup), board, allowance, budget) {
            Ok(Ok(())) => return Ok(Ending::Settled),
            Ok(Err(reason)) => reason,
            Err(Refusal::Unable(why)) => Reason::GaveUp(why.into()),
            Err(Refusal::Failed(error)) => return Err(error),
        };
        let is_users_limit = match reason {
            Reason::Stopped(StopReason::States(states)) => budget.states() == Some(states),
            Reason::Stopped(StopReason::Memory(bytes)) => budget.memory() == Some(bytes),
            Reason::Stopped(_) if let Err(stopped) = budget.check() => {
                return Ok(Ending::Over(stopped.into()));
            }
            Reason::Stopped(_) => false,
            _ => return Ok(Ending::Out(reason)),
        };
        // A later question may have a larger budget. What an engine has without an allowance is still of use then.
        self.backend.take_if(|_| allowance < u64::MAX || !is_alone);
        if is_users_limit || allowance == u64::MAX || self.role == Role::Scout {
            return Ok(Ending::Out(reason));
        }
        self.turns += 1;
        Ok(Ending::Tired)
    }

    fn work<T>(
        &mut self,
        (problem, setup): (&mut Problem, &Setup),
        board: &Board<T>,
        allowance: u64,
        budget: &Budget,
    ) -> Reply<Turn> {
        let backend = match self.backend.take() {
            Some(kept) => kept,
            None => match self.start(problem, setup, allowance, budget)? {
                Ok(started) => started,
                Err(reason) => return Ok(Err(reason.into())),
            },
        };
        let limited = match self.kind {
            // A product with a formula's counters is work too, and only the budget limits that.
            EngineKind::Explicit if allowance < budget.states().unwrap_or(u64::MAX) => {
                budget.clone().with_states(allowance)
            }
            _ if self.is_solver() && allowance < u64::MAX => {
                let slice = std::time::Duration::from_millis(allowance);
                budget.clone().with_time(budget.remaining_time().map_or(slice, |left| left.min(slice)))
            }
            _ => budget.clone(),
        };
        // An engine that shares no work between the parts posts each as soon as it has it.
        let open = board.open();
        let batch =
            if self.kind == EngineKind::Timer || self.role == Role::Helper { 1 } else { open.len().max(1) };
        let backend = self.backend.insert(backend);
        let mut doubts = Vec::new();
        for parts in open.chunks(batch) {
            if batch == 1 && !board.open().contains(&parts[0]) {
                continue;
            }
            let findings = (board.ask)(backend.as_mut(), problem, parts, allowance, &limited);
            let (findings, refusal) =
                findings.map_or_else(|refusal| (Vec::new(), Some(refusal)), |found| (found, None));
            doubts.extend(findings.iter().filter_map(|finding| finding.doubt.clone()));
            board.post(self.kind, &backend.stats(), parts.iter().copied().zip(findings));
            refusal.map_or(Ok(()), Err)?;
        }
        // A limit may be raised, so it outranks a refusal.
        let doubt = doubts.into_iter().max_by_key(|reason| matches!(reason, Reason::Stopped(_)));
        Ok(doubt.filter(|_| !board.open().is_empty()).map_or(Ok(()), Err))
    }

    /// Takes turns until it is no longer tired.
    pub(super) fn persist<T>(
        &mut self,
        (problem, setup): (&mut Problem, &Setup),
        board: &Board<T>,
        budget: &Budget,
    ) -> Result<Ending, Error> {
        loop {
            match self.take_turn((problem, setup), board, true, budget)? {
                Ending::Tired => {}
                ending => return Ok(ending),
            }
        }
    }
}

/// The reason to give for a question that every engine has dropped out of.
#[derive(Default)]
pub(super) struct Excuse(Option<(u8, Reason)>);

impl Excuse {
    /// A limit may be raised, so it outranks a refusal. An engine that is only an extra is not missed.
    pub(super) fn note(&mut self, entrant: &Entrant, reason: Reason) {
        let is_extra = entrant.role != Role::Full || entrant.kind == EngineKind::Timer;
        let rank = 2 * u8::from(!is_extra) + u8::from(matches!(reason, Reason::Stopped(_)));
        if self.0.as_ref().is_none_or(|(known, _)| rank >= *known) {
            self.0 = Some((rank, reason));
        }
    }

    pub(super) fn reason(self) -> Reason {
        self.0.map_or_else(|| Reason::GaveUp("no engine suits the question".into()), |(_, reason)| reason)
    }
}
