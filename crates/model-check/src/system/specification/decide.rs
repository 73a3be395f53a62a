//! Has the solver and the engines for systems take turns at one part.
//!
//! The solver's cost does not follow the intervals, but it may never finish. The engines finish on any finite part
//! if they are given enough.

use std::time::Duration;

use certes_base::Budget;
use certes_lasso::{Answer, Oracle, Reason};
use certes_mtl_core::{Context, Side};
use indexmap::IndexSet;

use super::part::Part;
use crate::assuming::{check_framed, why_open};
use crate::system::legs::Legs;
#[cfg(feature = "smt")]
use crate::system::smt::free::{Search, Solvers};
use crate::system::{EngineKind, Expr, SystemChecker};

/// The solver has so many stages before the engines have a turn, and so many in all at a brief question.
#[cfg(feature = "smt")]
const EARLY_STAGES: [usize; 2] = [3, 4];
/// The states that the engines may store in a short turn.
const SHORT_TURN: u64 = 1 << 16;
/// States are no measure of all their work, so such a turn also ends after this time.
const LONGEST_SHORT_TURN: Duration = Duration::from_secs(2);

/// What a part comes to.
#[derive(Clone, Debug)]
pub(crate) enum Found {
    /// A lasso that meets the requirements and violates the claim.
    Run(Legs),
    /// These of the requirements imply the claim.
    Proof(Vec<usize>),
}

/// How hard a question is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effort {
    /// A verdict hangs on it, so it may take the whole budget.
    Full,
    /// It only adds to an explanation.
    Brief,
}

#[derive(Default)]
pub(super) struct Deciders {
    pub(super) kind: EngineKind,
    pub(super) successful: IndexSet<EngineKind>,
    /// Once a solver has been sought: its processes, or why there is none.
    #[cfg(feature = "smt")]
    pub(super) solvers: Option<Result<Solvers, Reason>>,
}

impl Deciders {
    pub(super) fn decide(&mut self, part: &Part, effort: Effort, budget: &Budget) -> Result<Found, Reason> {
        budget.check()?;
        #[cfg(feature = "smt")]
        if matches!(self.kind, EngineKind::Auto | EngineKind::Smt) {
            let mut solvers = self.solvers.take().unwrap_or_else(Solvers::discover);
            let found = solvers.as_mut().ok().map(|solvers| self.with_solver(solvers, part, effort, budget));
            self.solvers = Some(solvers);
            match found {
                Some(Err(_)) if effort == Effort::Full => budget.check()?,
                Some(found) => return found,
                None => {}
            }
        }
        self.with_engines(part, effort, budget)
    }

    #[cfg(feature = "smt")]
    fn with_solver(
        &mut self,
        solvers: &mut Solvers,
        part: &Part,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Found, Reason> {
        let mut search = Search::new(solvers, part, effort == Effort::Brief, budget)?;
        let mut stage = 0;
        loop {
            if let Some(found) = search.advance()? {
                self.successful.insert(EngineKind::Smt);
                return Ok(found);
            }
            stage += 1;
            if stage == EARLY_STAGES[0]
                && self.kind == EngineKind::Auto
                && let Ok(found) = self.with_engines(part, Effort::Brief, budget)
            {
                return Ok(found);
            }
            if stage == EARLY_STAGES[1] && effort == Effort::Brief {
                return Err(Reason::GaveUp("a short search did not decide it".into()));
            }
        }
    }

    fn with_engines(&mut self, part: &Part, effort: Effort, budget: &Budget) -> Result<Found, Reason> {
        let (mut checker, turn) = self.checker(part, effort, budget)?;
        let whole = part.implying(part.claim.clone());
        let answer = match &part.context {
            Some(context) => {
                check_framed(&mut checker, (context, context.interval()), (Side::Right, whole), &turn)
            }
            None => Oracle::check(&mut checker, &whole, &turn),
        };
        let found = match answer.map_err(|error| Reason::GaveUp(error.to_string()))? {
            Answer::Holds => Found::Proof((0..part.requirements.len()).collect()),
            Answer::Refuted(run) => Found::Run(part.legs(run.witness()).ok_or_else(|| {
                Reason::GaveUp(
                    "a run seems to exist, but none was found that repeats and can be replayed".into(),
                )
            })?),
            open => return Err(budget.check().map_or_else(Reason::from, |()| why_open(open))),
        };
        self.successful.insert(checker.engine());
        Ok(found)
    }

    /// Whether the part's requirements imply some finite bound in a context of its atoms, if the engines can soon tell.
    pub(super) fn has_finite_bound(
        &self,
        part: &Part,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Option<bool> {
        let (mut checker, turn) = self.checker(part, Effort::Brief, budget).ok()?;
        let requirements = super::part::conjunction(&part.requirements);
        crate::Assuming::new(&mut checker, Some(&requirements)).has_finite_bound(context, &turn).ok()?
    }

    /// A checker of the part's free signals, with the budget of its turn.
    fn checker(
        &self,
        part: &Part,
        effort: Effort,
        budget: &Budget,
    ) -> Result<(SystemChecker, Budget), Reason> {
        let checker = SystemChecker::new(part.problem.system.fork());
        let checker = checker.map_err(|error| Reason::GaveUp(error.to_string()))?.with_engine(self.kind);
        #[cfg(feature = "smt")]
        let checker = match &self.solvers {
            Some(Ok(solvers)) => checker.with_solver(solvers.solver.clone()),
            _ => checker,
        };
        if effort == Effort::Full {
            return Ok((checker, budget.clone()));
        }
        if part.problem.is_unbounded() {
            return Err(Reason::GaveUp("a short search did not decide it".into()));
        }
        let states = budget.states().map_or(SHORT_TURN, |states| states.min(SHORT_TURN));
        let time = budget.remaining_time().map_or(LONGEST_SHORT_TURN, |time| time.min(LONGEST_SHORT_TURN));
        let turn = budget.clone().with_states(states).with_time(time).with_jobs(std::num::NonZeroUsize::MIN);
        if self.kind != EngineKind::Auto {
            return Ok((checker, turn));
        }
        // The engine that asks a solver stores no states, and would take the whole time.
        let storing = [
            EngineKind::Explicit,
            EngineKind::Timer,
            #[cfg(feature = "bdd")]
            EngineKind::Bdd,
        ];
        Ok((checker.with_engines(storing), turn))
    }
}
