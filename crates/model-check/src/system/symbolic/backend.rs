//! The BDD engine as one of a system's backends: what it refuses, and the stack that it needs.

use std::cmp::Reverse;

use certes_base::{Budget, StopReason};
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::encode::Encoder;
use super::engine::{Knowledge, Session};
use super::layout::Layout;
use super::manager::Manager;
use super::order::Order;
use crate::engine::Engine;
use crate::system::backend::{Backend, Refusal, Reply, atoms};
use crate::system::replay::{Error, Problem};
use crate::system::{Expr, SystemRun, Type};
use crate::tableau::{Gates, Plan};
use crate::verdict::or_stopped;
use crate::{Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// The library's recursion takes this much stack for each level, at most.
const STACK_PER_LEVEL: usize = 2048;

/// The trial of one order gets this fraction of the allowance, and no more than so much.
const TRIAL_SHARE: u64 = 32;
const LONGEST_TRIAL: u64 = 1 << 21;

pub(crate) struct Symbolic {
    known: Knowledge,
    allowance: u64,
    /// Until the first question, the rank among the orders of the one that it is to be answered in.
    wanted_rank: Option<usize>,
}

fn of_a_trial(allowance: u64) -> u64 {
    (allowance / TRIAL_SHARE).min(LONGEST_TRIAL)
}

fn fresh(
    problem: &Problem,
    order: Order,
    allowance: u64,
    budget: &Budget,
) -> Reply<Result<Knowledge, StopReason>> {
    let layout = Layout::new(problem, order)?;
    let manager = Manager::new(layout.depth, &layout.states, allowance.saturating_mul(2), budget);
    Ok(manager.map(|manager| Knowledge::new(Encoder::new(manager, layout), allowance)))
}

impl Symbolic {
    /// `allowance` limits the nodes that a fixpoint may make. The first `attempt` takes the variables as they are
    /// declared, and later ones the best order and the second best in turn.
    pub(crate) fn new(
        problem: &Problem,
        allowance: u64,
        attempt: u32,
        budget: &Budget,
    ) -> Reply<Result<Self, StopReason>> {
        let wanted_rank = attempt.checked_sub(1).map(|later| later as usize % 2);
        let first = if wanted_rank.is_some() { of_a_trial(allowance) } else { allowance };
        Ok(fresh(problem, Order::Declared, first, budget)?.map(|known| Self {
            known,
            allowance,
            wanted_rank,
        }))
    }

    /// Tries each order on the question, and starts again in the one that is wanted.
    fn reorder(&mut self, problem: &mut Problem, atoms: &[Expr], budget: &Budget) -> Reply<()> {
        let Some(rank) = self.wanted_rank.take() else { return Ok(()) };
        let mut merits = Vec::new();
        for order in Order::ALL {
            let trial = fresh(problem, order, of_a_trial(self.allowance), budget)?;
            let merit = trial.map(|mut known| Session { known: &mut known, problem }.merit(atoms, budget));
            merits.push((Reverse(merit.unwrap_or_default()), order));
        }
        merits.sort_by_key(|&(merit, _)| merit);
        // If there is no room for it, the small one that is there takes its place.
        if let Ok(known) = fresh(problem, merits[rank].1, self.allowance, budget)? {
            self.known = known;
        }
        Ok(())
    }

    fn ask<T>(
        &mut self,
        problem: &mut Problem,
        atoms: impl IntoIterator<Item = Expr>,
        budget: &Budget,
        question: impl FnOnce(&mut Session<'_>) -> Result<T, Error>,
    ) -> Reply<T> {
        let atoms = Vec::from_iter(atoms);
        let terms = &problem.system.terms;
        let roots = problem.roots().chain(atoms.iter().map(|atom| atom.index()));
        if terms.cone(roots, |_| false).into_iter().any(|id| terms.ty(id) == Type::Real) {
            return Err(Refusal::Unable("the BDD engine cannot compute with reals"));
        }
        let stack = STACK_PER_LEVEL * self.known.depth();
        stacker::maybe_grow(stack, 2 * stack, || {
            self.reorder(problem, &atoms, budget)?;
            Ok(question(&mut Session { known: &mut self.known, problem })?)
        })
    }
}

/// A measured hole takes no more bits than the 4 that are added here.
fn fits(formula: &Formula<Expr>) -> Reply<()> {
    let gates = Gates::violating(&formula.clone().next().next().next().next());
    Plan::new(&gates, false)
        .map(drop)
        .ok_or(Refusal::Unable("the formula passes the BDD engine's limit of 256 bits of memory"))
}

impl Backend for Symbolic {
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>> {
        let refusal = |property: &Property<Expr>| {
            if let Property::Mtl(formula) = property { fits(formula).err() } else { None }
        };
        let refusals = Vec::from_iter(properties.iter().map(refusal));
        let fitting = properties.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let fitting = Vec::from_iter(fitting.map(|(property, _)| property.clone()));
        let found = self.ask(problem, fitting.iter().flat_map(atoms), budget, |session| {
            let verdicts = session.check_all(&fitting, budget)?;
            if !verdicts.is_empty() && !verdicts.iter().any(|verdict| matches!(verdict, Verdict::Unknown(_)))
            {
                session.count_if_cheap(budget)?;
            }
            Ok(verdicts)
        })?;
        let mut found = found.into_iter();
        let verdicts = refusals.into_iter().filter_map(|refusal| match refusal {
            Some(Refusal::Unable(why)) => Some(Verdict::Unknown(certes_lasso::Reason::GaveUp(why.into()))),
            _ => found.next(),
        });
        Ok(verdicts.collect())
    }

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>> {
        fits(formula)?;
        self.ask(problem, formula.atoms().copied(), budget, |session| session.mtl_vacuity(formula, budget))
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        fits(formula)?;
        self.ask(problem, formula.atoms().copied(), budget, |session| session.answer(formula, hole, budget))
    }

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        fits(context.formula())?;
        self.ask(problem, context.formula().atoms().copied(), budget, |session| {
            or_stopped(session.finite_bound_exists(context, budget).map(Ok), Err)
        })
    }

    fn delay(
        &mut self,
        problem: &mut Problem,
        extremum: Extremum,
        [from, to]: [&Ctl<Expr>; 2],
        budget: &Budget,
    ) -> Reply<Delay> {
        self.ask(problem, from.atoms().chain(to.atoms()).copied(), budget, |session| {
            session.delay(extremum, from, to, budget)
        })
    }

    fn stats(&self) -> Stats {
        self.known.stats.clone()
    }
}
