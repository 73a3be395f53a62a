//! The BDD engine as one of a system's backends: what it refuses, and the stack that it needs.

use certes_base::{Budget, StopReason};
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::encode::Encoder;
use super::engine::{Knowledge, Session};
use super::layout::Layout;
use super::manager::Manager;
use crate::engine::Engine;
use crate::system::backend::{Backend, Refusal, Reply, atoms};
use crate::system::replay::{Error, Problem};
use crate::system::{Expr, SystemRun, Type};
use crate::tableau::{Gates, Plan};
use crate::verdict::or_stopped;
use crate::{Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// The library's recursion takes this much stack for each level, at most.
const STACK_PER_LEVEL: usize = 2048;

pub(crate) struct Symbolic(Knowledge);

impl Symbolic {
    /// `allowance` limits the nodes that a fixpoint may make. Each `attempt` may use another order.
    pub(crate) fn new(
        problem: &Problem,
        allowance: u64,
        attempt: u32,
        budget: &Budget,
    ) -> Reply<Result<Self, StopReason>> {
        let layout = Layout::new(problem, attempt)?;
        let manager = Manager::new(layout.depth, &layout.states, allowance.saturating_mul(2), budget);
        Ok(manager.map(|manager| Self(Knowledge::new(Encoder::new(manager, layout), allowance))))
    }

    fn ask<T>(
        &mut self,
        problem: &mut Problem,
        atoms: impl IntoIterator<Item = Expr>,
        question: impl FnOnce(&mut Session<'_>) -> Result<T, Error>,
    ) -> Reply<T> {
        let terms = &problem.system.terms;
        let roots = problem.roots().chain(atoms.into_iter().map(Expr::index));
        if terms.cone(roots, |_| false).into_iter().any(|id| terms.ty(id) == Type::Real) {
            return Err(Refusal::Unable("the BDD engine cannot compute with reals"));
        }
        let stack = STACK_PER_LEVEL * self.0.depth();
        Ok(stacker::maybe_grow(stack, 2 * stack, || question(&mut Session { known: &mut self.0, problem }))?)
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
        let mut found = self
            .ask(problem, fitting.iter().flat_map(atoms), |session| session.check_all(&fitting, budget))?
            .into_iter();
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
        self.ask(problem, formula.atoms().copied(), |session| session.mtl_vacuity(formula, budget))
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        fits(formula)?;
        self.ask(problem, formula.atoms().copied(), |session| session.answer(formula, hole, budget))
    }

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        fits(context.formula())?;
        self.ask(problem, context.formula().atoms().copied(), |session| {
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
        self.ask(problem, from.atoms().chain(to.atoms()).copied(), |session| {
            session.delay(extremum, from, to, budget)
        })
    }

    fn stats(&self) -> Stats {
        self.0.stats.clone()
    }
}
