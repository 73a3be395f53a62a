//! One question to the SMT engine: does a wire hold in every scan, on the runs where some others do?

use certes_base::Budget;
use certes_model_check::smt::Solver;
use certes_model_check::system::{Method, Proof, Prover, SystemError};

use super::Job;
use crate::circuit::{Circuit, Encoding, Row, TRUE, Wire};
use crate::{Outcome, Trace};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub(crate) depth: usize,
    /// How many queries IC3 may make.
    pub(crate) queries: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Attempt {
    /// `used` has positions among the given wires.
    Proved {
        method: String,
        effort: Effort,
        used: Vec<usize>,
    },
    Violated(Found),
    /// With the number of scans within which nothing breaks it.
    NotInductive(Found, u64),
    Unknown(String),
}

/// A run that the engine has replayed on its own terms.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub(crate) start: Row,
    pub(crate) scans: Vec<Row>,
    pub(crate) trace: Trace,
}

impl Effort {
    pub(crate) const FULL: Self = Self { depth: 100, queries: 50_000 };
    /// For questions whose answer is usually no.
    pub(crate) const LIGHT: Self = Self { depth: 6, queries: 256 };
    pub(crate) const ONE_SCAN: Self = Self { depth: 1, queries: 0 };
}

impl Attempt {
    pub(crate) fn new(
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
            let (encoding, mut system) = Encoding::new(circuit, &roots, false)?;
            let conditions = roots
                .iter()
                .map(|&wire| encoding.of_scans(wire, &mut system))
                .collect::<Result<Vec<_>, _>>()?;
            let mut prover =
                Prover::new(system, solver.clone())?.with_depth(effort.depth).with_effort(effort.queries);
            let found = |run| {
                let (start, scans) = encoding.rows(&run);
                Found { start, scans, trace: encoding.trace(circuit, &run) }
            };
            Ok::<_, SystemError>(match prover.prove(conditions[0], &conditions[1..], budget) {
                Ok(Proof::Proved { method, solver, used, .. }) => {
                    let effort = match method {
                        Method::Induction(steps) => Effort { depth: steps as usize + 1, queries: 0 },
                        _ => effort,
                    };
                    Self::Proved { method: format!("{method}, {solver}"), effort, used }
                }
                Ok(Proof::Violated(run)) => Self::Violated(found(run)),
                Ok(Proof::NotInductive { step, depth, .. }) => Self::NotInductive(found(step), depth),
                Ok(Proof::Unknown(reason)) => Self::Unknown(reason.to_string()),
                Ok(_) => Self::Unknown("the engine's answer is of a new kind".to_owned()),
                Err(error) => Self::Unknown(error.to_string()),
            })
        };
        budget.check().map_or_else(
            |reason| Self::Unknown(reason.to_string()),
            |()| ask().unwrap_or_else(|error| Self::Unknown(error.to_string())),
        )
    }

    pub(super) fn used(&self) -> Option<&[usize]> {
        if let Self::Proved { used, .. } = self { Some(used) } else { None }
    }

    /// `replay` runs what was found through the simulator, and is told whether it starts at power-on.
    pub(super) fn outcome(self, replay: impl FnOnce(Found, bool) -> Option<Trace>) -> Outcome {
        let failed = || Outcome::Unknown("a counterexample failed its replay in the simulator".to_owned());
        match self {
            Self::Proved { method, .. } => Outcome::Proved(method),
            Self::Violated(found) => replay(found, true).map_or_else(failed, Outcome::Violated),
            Self::NotInductive(found, depth) => replay(found, false).map_or_else(failed, |trace| {
                Outcome::NotProved(trace.noting(format!(
                    "it is not inductive: this start may be unreachable, and no run of up to {depth} scans breaks it"
                )))
            }),
            Self::Unknown(reason) => Outcome::Unknown(reason),
        }
    }
}

impl Job<'_> {
    pub(super) fn attempt(&self, circuit: &Circuit, goal: Wire, given: &[Wire], effort: Effort) -> Attempt {
        match (
            Attempt::new(circuit, (goal, given), effort, &self.verifier.solver, &self.share()),
            self.budget.check(),
        ) {
            (Attempt::NotInductive(..), Err(reason)) => Attempt::Unknown(reason.to_string()),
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
