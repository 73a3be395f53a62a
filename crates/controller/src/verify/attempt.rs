//! One question to the SMT engine: does a wire hold in every scan, on the runs where some others do?

use std::num::NonZeroUsize;

use certes_base::Budget;
use certes_model_check::smt::Solver;
use certes_model_check::system::{
    EngineKind, InvariantVerdict, Method, Moment, Prover, SystemChecker, SystemError, SystemRun,
};
use certes_model_check::{Property, Verdict as Checked};

use super::Job;
use crate::circuit::{Circuit, Encoding, Row, TRUE, Wire};
use crate::{Reason, Run, Verdict};

/// The timer engine finds runs of any length at once, but the simulator replays them scan by scan.
const LONGEST_REPLAY: u64 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub(super) depth: usize,
    /// How many queries IC3 may make.
    pub(super) queries: usize,
    /// How many states an exhaustive search may store, where induction alone does not settle it.
    pub(super) states: u64,
}

#[derive(Clone, Debug)]
pub(super) enum Attempt {
    /// `used` has positions among the given wires.
    Proved {
        method: String,
        effort: Effort,
        used: Vec<usize>,
    },
    Refuted(Found),
    /// With the number of scans within which nothing breaks it.
    NotInductive(Found, u64),
    Unknown(Reason),
}

/// A run that the engine has replayed on its own terms.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub(super) start: Row,
    pub(super) scans: Vec<Row>,
    pub(super) run: Run,
}

impl Found {
    fn new(circuit: &Circuit, encoding: &Encoding, run: &SystemRun) -> Self {
        let (start, scans) = encoding.rows(run);
        Self { start, scans, run: encoding.run(circuit, run) }
    }
}

impl Effort {
    pub(super) const FULL: Self = Self { depth: 100, queries: 50_000, states: 1 << 20 };
    /// For questions whose answer is usually no.
    pub(super) const LIGHT: Self = Self { depth: 6, queries: 1_024, states: 1 << 16 };
    pub(super) const ONE_SCAN: Self = Self { depth: 1, queries: 0, states: 0 };
}

impl Attempt {
    fn by_solver(
        circuit: &Circuit,
        (goal, given): (Wire, &[Wire]),
        effort: Effort,
        solver: &Solver,
        budget: &Budget,
    ) -> Self {
        if goal == TRUE {
            return Self::Proved { method: "simplification".to_owned(), effort, used: Vec::new() };
        }
        let ask = || {
            let roots = [&[goal], given].concat();
            let (encoding, mut system) = Encoding::new(circuit, &roots)?;
            let conditions = roots
                .iter()
                .map(|&wire| encoding.of_scans(wire, &mut system))
                .collect::<Result<Vec<_>, _>>()?;
            let mut prover =
                Prover::new(system, solver.clone())?.with_depth(effort.depth).with_effort(effort.queries);
            let found = |run| Found::new(circuit, &encoding, &run);
            Ok::<_, SystemError>(match prover.prove(conditions[0], &conditions[1..], budget) {
                Ok(InvariantVerdict::Holds { method, solver, used, .. }) => {
                    let effort = match method {
                        Method::Induction(steps) => Effort { depth: steps as usize + 1, ..Effort::ONE_SCAN },
                        _ => effort,
                    };
                    Self::Proved { method: format!("{method}, {solver}"), effort, used }
                }
                Ok(InvariantVerdict::Refuted(run)) => Self::Refuted(found(run)),
                Ok(InvariantVerdict::Unproved { step, depth, .. }) => Self::NotInductive(found(step), depth),
                Ok(InvariantVerdict::Unknown(reason)) => Self::Unknown(Reason::of_engine(reason)),
                Ok(_) => Self::Unknown(Reason::failed("the engine's answer is of a new kind")),
                Err(error) => Self::Unknown(Reason::failed(error)),
            })
        };
        budget.check().map_or_else(
            |reason| Self::Unknown(Reason::Stopped(reason)),
            |()| ask().unwrap_or_else(|error| Self::Unknown(Reason::failed(error))),
        )
    }

    /// `None` if the states are too many. It cannot tell which of the given wires it needed.
    fn by_search(
        circuit: &Circuit,
        (goal, given): (Wire, &[Wire]),
        effort: Effort,
        budget: &Budget,
    ) -> Option<Self> {
        let (encoding, mut system) = Encoding::new(circuit, &[&[goal], given].concat()).ok()?;
        given.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire))).ok()?;
        let invariant = Property::Invariant(encoding.of_scans(goal, &mut system).ok()?);
        // The solver has had its turn.
        let checker = SystemChecker::new(system).ok().map(SystemChecker::seeking_dead_ends);
        let mut checker = checker.filter(|checker| checker.engine() != EngineKind::Smt)?;
        match checker.check(&invariant, budget).ok()? {
            Checked::Holds(_) => Some(Self::Proved {
                method: checker.engine().method().to_owned(),
                effort: Effort { states: effort.states, ..Effort::ONE_SCAN },
                used: (0..given.len()).collect(),
            }),
            Checked::Refuted(run) => run
                .filter(|run| checker.engine() != EngineKind::Timer || run.length() <= LONGEST_REPLAY)
                .map(|run| Self::Refuted(Found::new(circuit, &encoding, &run))),
            Checked::Unknown(_) => None,
        }
    }

    pub(super) fn used(&self) -> Option<&[usize]> {
        if let Self::Proved { used, .. } = self { Some(used) } else { None }
    }

    /// `replay` runs what was found through the simulator, and is told whether it starts at power-on.
    pub(super) fn verdict(self, replay: impl FnOnce(Found, bool) -> Option<Run>) -> Verdict {
        let failed =
            || Verdict::Unknown(Reason::failed("a counterexample failed its replay in the simulator"));
        match self {
            Self::Proved { method, .. } => Verdict::proved(method),
            Self::Refuted(found) => replay(found, true).map_or_else(failed, Verdict::Refuted),
            Self::NotInductive(found, depth) => replay(found, false).map_or_else(failed, |run| {
                Verdict::Unproved(run.noting(format!(
                    "it is not inductive: this start may be unreachable, and no run of up to {depth} scans breaks it"
                )))
            }),
            Self::Unknown(reason) => Verdict::Unknown(reason),
        }
    }
}

impl Job<'_> {
    /// Tries short inductions, then an exhaustive search, and then the solver at length.
    pub(super) fn attempt(&self, circuit: &Circuit, goal: Wire, given: &[Wire], effort: Effort) -> Attempt {
        let (question, solver, share) = ((goal, given), self.solver, self.share());
        let brief = Effort { depth: effort.depth.min(3), queries: 0, states: 0 };
        let mut attempt = Attempt::by_solver(circuit, question, brief, solver, &share);
        if matches!(attempt, Attempt::NotInductive(..)) && effort.states > 0 {
            let states = share.states().map_or(effort.states, |limit| limit.min(effort.states));
            let time = share.remaining_time().unwrap_or_default() / 4;
            let search = share.clone().with_states(states).with_time(time).with_jobs(NonZeroUsize::MIN);
            attempt = Attempt::by_search(circuit, question, effort, &search).unwrap_or(attempt);
        }
        if matches!(attempt, Attempt::NotInductive(..)) && (effort.depth > brief.depth || effort.queries > 0)
        {
            attempt = match Attempt::by_solver(circuit, question, effort, solver, &share) {
                Attempt::Unknown(_) => attempt,
                longer => longer,
            };
        }
        match (attempt, self.budget.check()) {
            (Attempt::NotInductive(..), Err(reason)) => Attempt::Unknown(Reason::Stopped(reason)),
            (Attempt::Unknown(reason), _) => Attempt::Unknown(self.attribute(reason)),
            (attempt, _) => attempt,
        }
    }

    /// A solver's core may hold more than the proof needs, so each member that is `doubted` is tried without.
    pub(super) fn trimmed(
        &self,
        circuit: &Circuit,
        (goal, given): (Wire, &[Wire]),
        mut attempt: Attempt,
        doubted: impl Fn(usize) -> bool,
    ) -> Attempt {
        for dropped in
            attempt.used().unwrap_or(&[]).to_vec().into_iter().rev().filter(|&position| doubted(position))
        {
            let Attempt::Proved { used, effort, .. } = &attempt else { break };
            let kept = Vec::from_iter(used.iter().copied().filter(|&position| position != dropped));
            if kept.len() < used.len()
                && let Attempt::Proved { method, effort, used } = self.attempt(
                    circuit,
                    goal,
                    &Vec::from_iter(kept.iter().map(|&position| given[position])),
                    *effort,
                )
            {
                attempt = Attempt::Proved {
                    method,
                    effort,
                    used: used.into_iter().map(|position| kept[position]).collect(),
                };
            }
        }
        attempt
    }
}
