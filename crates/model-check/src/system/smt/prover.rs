//! Proves invariants, with bounded search, k-induction and IC3 taking turns.

use std::fmt;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_smt_bridge::Solver;

use super::ic3::{self, Frames};
use super::induction::{self, Unrolling};
use super::link::{GaveUp, Goal, Link, Solved};
use crate::system::evaluate::Evaluator;
use crate::system::legs::Legs;
use crate::system::replay::{Error, Problem, Row};
use crate::system::terms::{FALSE, Id};
use crate::system::{Expr, Fault, System, SystemError, SystemRun, Terms};
use crate::{CheckError, Run};

/// Proves invariants of a [`System`] with an SMT solver, however many states it has.
///
/// ```
/// use certes_model_check::smt::Solver;
/// use certes_model_check::system::{Domain, Moment, Op, InvariantVerdict, Prover, System, Type};
/// use certes_model_check::{Budget, Span};
///
/// let (mut system, here) = (System::new(), Span::default());
/// let total = system.state("total", Domain::All(Type::Int))?;
/// let flow = system.input("flow", Domain::All(Type::Int))?;
/// let terms = system.terms();
/// let (zero, sum) = (terms.integer(0), terms.binary(Op::Add, total, flow, here)?);
/// let is_solvent = terms.binary(Op::Ge, total, zero, here)?;
/// let only_gains = terms.binary(Op::Ge, flow, zero, here)?;
/// system.assign(Moment::Initially, total, zero, here)?;
/// system.assign(Moment::Next, total, sum, here)?;
///
/// let (mut prover, budget) = (Prover::new(system, Solver::discover()?)?, Budget::unlimited());
/// assert!(matches!(prover.prove(is_solvent, &[], &budget)?, InvariantVerdict::Refuted(run) if run.states().len() == 2));
/// assert!(matches!(prover.prove(is_solvent, &[only_gains], &budget)?, InvariantVerdict::Holds { used, .. } if used == [0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Prover {
    pub(super) problem: Problem,
    pub(super) solver: Solver,
    settings: Settings,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) depth: usize,
    /// How many queries IC3 may make.
    effort: usize,
}

/// What a [`Prover`] found out about an invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InvariantVerdict {
    /// It holds in every reachable state, or of every step, and no evaluation fails there.
    #[non_exhaustive]
    Holds {
        /// How that was shown.
        method: Method,
        /// The solver's name and version.
        solver: String,
        /// The positions of the assumptions that the proof rests on. They may be more than it needs.
        used: Vec<usize>,
    },
    /// A shortest run from an initial state breaks it. The run was replayed.
    Refuted(SystemRun),
    /// No proof was found, though it may be true.
    #[non_exhaustive]
    Unproved {
        /// A replayed step that breaks it, from a state that meets it and may be unreachable.
        step: SystemRun,
        /// No run of fewer steps than this breaks it.
        depth: u64,
        /// Why the search ended.
        reason: Reason,
    },
    /// The solver failed or the budget ran out before there was even such a step.
    Unknown(Reason),
}

/// How an invariant was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Holding for this many steps makes it hold in the next. With 0 it holds of any values at all.
    Induction(u64),
    /// It follows from an inductive invariant of this many clauses, which separate queries confirmed.
    Ic3(u64),
}

/// What the searches came to, before any replay.
enum Ending<'a> {
    Proved(Method, Box<Link<'a>>),
    Reached(Vec<Row>),
}

impl Default for Settings {
    fn default() -> Self {
        Self { depth: 100, effort: 50_000 }
    }
}

impl Prover {
    /// Fails if assignments depend on each other in a circle.
    pub fn new(system: System, solver: Solver) -> Result<Self, SystemError> {
        Ok(Self { problem: Problem::new(system)?, solver, settings: Settings::default() })
    }

    /// How many steps the bounded search takes. The default is 100.
    #[must_use]
    pub fn with_depth(self, depth: usize) -> Self {
        Self { settings: Settings { depth, ..self.settings }, ..self }
    }

    /// How many queries IC3 may make for one invariant. The default is 50,000, and 0 turns it off.
    #[must_use]
    pub fn with_effort(self, effort: usize) -> Self {
        Self { settings: Settings { effort, ..self.settings }, ..self }
    }

    /// The builder of the system's expressions, for making invariants.
    pub fn terms(&mut self) -> &mut Terms {
        self.problem.system.terms()
    }

    /// Decides whether `invariant` holds on the runs whose every state and step meets `assumptions`.
    ///
    /// An assumption may be an invariant that is already proved, or one about inputs. If they contradict
    /// each other then anything is proved: to notice, ask for `FALSE`.
    pub fn prove(
        &mut self,
        invariant: Expr,
        assumptions: &[Expr],
        budget: &Budget,
    ) -> Result<InvariantVerdict, CheckError<SystemRun, Fault>> {
        prove(&mut self.problem, (&self.solver, self.settings), invariant, assumptions, budget)
    }
}

pub(super) fn prove(
    problem: &mut Problem,
    (solver, settings): (&Solver, Settings),
    invariant: Expr,
    assumptions: &[Expr],
    budget: &Budget,
) -> Result<InvariantVerdict, Error> {
    let Problem { system: System { terms, .. }, relations, .. } = problem;
    let conditions = [invariant]
        .into_iter()
        .chain(assumptions.iter().copied())
        .map(|condition| terms.condition(condition));
    let evaluated: Vec<Id> = conditions
        .collect::<Result<_, _>>()
        .map_err(|error| CheckError::Model { error: error.into(), run: Run::empty() })?;
    // An assumption that fails excludes nothing, so that its fault is found.
    let failures = Vec::from_iter(evaluated.iter().map(|&id| terms.fails(id)));
    let assumed =
        Vec::from_iter(evaluated.iter().zip(&failures).skip(1).map(|(&id, &fails)| terms.either(id, fails)));
    let broken = terms.negated(evaluated[0]);
    let (of_steps, of_states): (Vec<Id>, _) =
        failures.into_iter().chain([broken]).partition(|&id| terms.uses(id).step());
    let (of_steps, of_states) = (terms.any_of(of_steps), terms.any_of(of_states));
    let (of_steps, start_fails) = (terms.either(of_steps, relations.step.fails), relations.start.fails);
    let goal = Goal { problem, solver, budget, bad_state: of_states, bad_step: of_steps, assumed: &assumed };
    let mut unrolling = None;
    let ending = match failing_start(goal, start_fails) {
        Ok(Some(row)) => {
            return Err(problem.fault(&Legs::default(), &problem.relations.start.evaluated, &row, &row));
        }
        Ok(None) => search(goal, settings, &mut unrolling),
        Err(reason) => Err(reason),
    };
    match (ending, unrolling) {
        (Ok(Ending::Proved(method, link)), _) => Ok(InvariantVerdict::Holds {
            method,
            solver: link.solver(),
            used: link.used.into_iter().collect(),
        }),
        (Ok(Ending::Reached(found)), _) => violated(problem, &found, &evaluated),
        (Err(GaveUp(reason)), Some(Unrolling { offending: Some(found), depth, .. })) => {
            Ok(match problem.steps(&Legs::listed(&problem.system.terms, found, None)) {
                Ok(step) => InvariantVerdict::Unproved { step, depth: depth as u64, reason },
                Err(_) => InvariantVerdict::Unknown(reason),
            })
        }
        (Err(GaveUp(reason)), _) => Ok(InvariantVerdict::Unknown(reason)),
    }
}

fn failing_start(goal: Goal<'_>, fails: Id) -> Solved<Option<Row>> {
    if fails == FALSE {
        return Ok(None);
    }
    let mut link = Link::new(Goal { assumed: &[], ..goal }, &[])?;
    let failing = link.encoder.at(fails, 0)?;
    Ok(if link.is_satisfiable(&[super::link::switch("start", 0), failing])? {
        link.rows(0..=0)?.pop()
    } else {
        None
    })
}

/// `unrolling` is left for the caller to see how far the search came.
fn search<'a>(
    goal: Goal<'a>,
    settings: Settings,
    unrolling: &mut Option<Unrolling<'a>>,
) -> Solved<Ending<'a>> {
    let (mut frames, mut depth, mut effort) = (None::<Frames<'a>>, 3, 256);
    *unrolling = Some(Unrolling::new(goal)?);
    loop {
        while let Some(bounded) =
            unrolling.as_mut().filter(|bounded| bounded.depth <= depth.min(settings.depth.max(1)))
        {
            match bounded.deepen()? {
                Some(induction::Ending::Reached(rows)) => return Ok(Ending::Reached(rows)),
                Some(induction::Ending::Inductive(steps)) if let Some(bounded) = unrolling.take() => {
                    return Ok(Ending::Proved(Method::Induction(steps as u64), bounded.link.into()));
                }
                _ => {}
            }
        }
        if frames.is_none() && settings.effort > 0 {
            frames = Some(Frames::new(goal)?);
        }
        while let Some(frames) =
            frames.as_mut().filter(|frames| frames.link.queries < effort.min(settings.effort))
        {
            match frames.advance()? {
                Some(ic3::Ending::Reached(rows)) => return Ok(Ending::Reached(rows)),
                Some(ic3::Ending::Invariant(invariant, clauses)) => {
                    let link = ic3::confirm(goal, &invariant)?
                        .ok_or(GaveUp(Reason::GaveUp("IC3's invariant was not confirmed".into())))?;
                    return Ok(Ending::Proved(Method::Ic3(clauses as u64), link.into()));
                }
                None => {}
            }
        }
        if depth >= settings.depth && effort >= settings.effort {
            return Err(GaveUp(Reason::Bounded(settings.depth.max(1) as u64)));
        }
        (depth, effort) = (depth.saturating_mul(2), effort.saturating_mul(2));
    }
}

/// Replays a run whose end is bad. The first of `evaluated` is the invariant, and the rest are assumed.
fn violated(problem: &Problem, found: &[Row], evaluated: &[Id]) -> Result<InvariantVerdict, Error> {
    let terms = &problem.system.terms;
    for (position, now) in found.iter().enumerate() {
        let next = found.get(position + 1);
        let is_due = |&id: &Id| next.is_some() || !terms.uses(id).step();
        let faults = problem.relations.step.evaluated.iter().filter(|_| next.is_some());
        let due = Vec::from_iter(evaluated.iter().copied().filter(is_due).chain(faults.copied()));
        let mut evaluator = Evaluator::new(terms, now, next.unwrap_or(now));
        if due.iter().any(|&id| evaluator.number(id).is_err()) {
            let before = Legs::listed(terms, found[..=position].to_vec(), None);
            return Err(problem.fault(&before, &due, now, next.unwrap_or(now)));
        } else if evaluated[1..].iter().copied().filter(is_due).any(|id| evaluator.holds(id) != Ok(true)) {
            return Err(CheckError::Replay("it does not meet an assumption".into()));
        }
    }
    problem
        .breaking(&Legs::listed(terms, found.to_vec(), None), terms.expr(evaluated[0]))
        .map(InvariantVerdict::Refuted)
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Induction(0 | 1) => f.write_str("induction"),
            Self::Induction(steps) => write!(f, "{steps}-induction"),
            Self::Ic3(_) => f.write_str("IC3, with its invariant confirmed"),
        }
    }
}
