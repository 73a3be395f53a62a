//! Requirements as a model: all the runs that meet them.
//!
//! Only requirements that share signals bear on each other, so each question goes to one [`part`]. To [`decide`] it,
//! a solver reasons about a few instants, and the engines for systems take what that leaves open. The [`selection`]
//! of requirements joins the parts' [`runs`] and replays them, and a [`review`] is made of such questions.

mod decide;
mod part;
mod review;
mod runs;
mod selection;

use std::fmt;

use certes_base::Budget;
use certes_lasso::{Answer, Oracle};
use certes_mtl_core::{Context, Formula, Interval};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

pub(crate) use self::decide::Found;
use self::decide::{Deciders, Effort};
#[cfg(feature = "smt")]
pub(crate) use self::part::Part;
pub use self::review::{Conflict, Review, Trigger};
pub use self::selection::Grounds;
use self::selection::Selection;
use super::replay::{Error, Problem};
use super::terms::{FALSE, Id};
use super::{EngineKind, Expr, System, SystemError, SystemRun};

/// All the infinite runs of some free signals that meet some requirements. It is an [`Oracle`], so a bound can be
/// weakened on it as on any model. Requirements are numbered from 0, in the order given.
///
/// It says which runs exist. Whether a system could bring one about, whatever its environment does, is not asked.
///
/// ```
/// use certes_model_check::lasso::Weakener;
/// use certes_model_check::mtl::{Context, Formula, Interval};
/// use certes_model_check::system::{Domain, Specification, System, Type};
/// use certes_model_check::{Budget, Outcome};
///
/// let mut signals = System::new();
/// let [fault, seen, safe, lamp] = ["fault", "seen", "safe", "lamp"].map(|name| signals.state(name, Domain::All(Type::Bool)).unwrap());
/// let within = |trigger, steps, response| {
///     let response = Formula::atom(response).eventually(Interval::new(0, steps).unwrap());
///     Formula::atom(trigger).implies(response).always(Interval::ALL)
/// };
/// let mut parts = Specification::new(signals, [within(fault, 3, seen), within(seen, 1, lamp), within(seen, 4, safe)])?;
///
/// let (context, budget) = (Context::only_candidate(within(fault, 5, safe))?, Budget::unlimited());
/// let found = Weakener::new(&context).run(&mut parts, &budget)?;
/// assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 7)?));
/// assert_eq!(parts.grounds(&within(fault, 7, safe), &budget)?.unwrap().requirements, [0, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Specification {
    problem: Problem,
    requirements: Vec<Formula<Expr>>,
    /// For each requirement, the variables that it depends on.
    supports: Vec<Vec<usize>>,
    deciders: Deciders,
    /// The answer to each question that was decided: some requirements, and what they were to imply.
    known: FxHashMap<(Vec<usize>, Formula<Expr>), Found>,
}

impl Specification {
    /// `signals` has only state variables that are no words, and their [previous](System::previous) values. No atom
    /// may be one that can fail, as a division by a signal can.
    pub fn new(
        signals: System,
        requirements: impl IntoIterator<Item = Formula<Expr>>,
    ) -> Result<Self, SystemError> {
        let is_restricted = signals.assignments.len() > signals.histories.len()
            || !signals.constraints.is_empty()
            || !signals.fairness.is_empty();
        if is_restricted || signals.terms.variables.iter().any(|variable| variable.is_input) {
            return Err(SystemError::NotFree("inputs, assignments, constraints or fairness"));
        }
        let mut specification = Self {
            problem: Problem::new(signals)?,
            requirements: Vec::from_iter(requirements),
            supports: Vec::new(),
            deciders: Deciders::default(),
            known: FxHashMap::default(),
        };
        let earlier = Vec::from_iter(specification.problem.system.histories.keys().copied());
        earlier.into_iter().try_for_each(|id| specification.admit_expression(id))?;
        for requirement in specification.requirements.clone() {
            specification.admit(&requirement)?;
            specification.supports.push(specification.support(&requirement));
        }
        Ok(specification)
    }

    /// Uses only this engine from now on. [`EngineKind::Auto`] has them all take turns.
    #[must_use]
    pub fn with_engine(mut self, kind: EngineKind) -> Self {
        self.deciders.kind = kind;
        self
    }

    /// Asks this solver, in place of the one that it would discover.
    #[cfg(feature = "smt")]
    #[must_use]
    pub fn with_solver(mut self, solver: certes_smt_bridge::Solver) -> Self {
        self.deciders.solvers = Some(Ok(super::smt::free::Solvers::new(solver)));
        self
    }

    /// The requirements.
    pub fn requirements(&self) -> &[Formula<Expr>] {
        &self.requirements
    }

    /// The engines that have decided some question, in the order of their first.
    pub fn engines(&self) -> impl Iterator<Item = EngineKind> {
        self.deciders.successful.iter().copied()
    }

    /// Requirements that imply a formula, or `None` if all of them were not shown to.
    pub fn grounds(&mut self, formula: &Formula<Expr>, budget: &Budget) -> Result<Option<Grounds>, Error> {
        self.all().grounds(formula, budget)
    }

    fn all(&mut self) -> Selection<'_> {
        Selection { given: (0..self.requirements.len()).collect(), effort: Effort::Full, specification: self }
    }

    fn admit(&mut self, formula: &Formula<Expr>) -> Result<(), SystemError> {
        if formula.intervals().any(|interval| interval.is_time() && interval.is_metric()) {
            return Err(SystemError::NotFree("a bound that is a time, and no count of steps"));
        }
        formula
            .atoms()
            .try_for_each(|&atom| self.admit_expression(self.problem.system.terms.condition(atom)?))
    }

    fn admit_expression(&mut self, id: Id) -> Result<(), SystemError> {
        let terms = &mut self.problem.system.terms;
        terms.about_one_state(id)?;
        if terms.cone([id], |_| false).into_iter().any(|node| terms.ty(node).is_word()) {
            return Err(SystemError::NotFree("words"));
        }
        match terms.fails(id) {
            FALSE => Ok(()),
            _ => Err(SystemError::NotFree("an expression that can fail")),
        }
    }

    /// The variables of a formula, and those whose earlier values it reads, in order.
    fn support(&self, formula: &Formula<Expr>) -> Vec<usize> {
        let system = &self.problem.system;
        let mut found = IndexSet::<usize>::from_iter(
            system.terms.variables_under(formula.atoms().map(|atom| atom.index())),
        );
        let mut visited = 0;
        while let Some(&variable) = found.get_index(visited) {
            found.extend(system.terms.variables_under(system.remembered_by(variable)));
            visited += 1;
        }
        found.sort_unstable();
        found.into_iter().collect()
    }
}

impl System {
    /// The expression whose previous value a variable of a specification holds, if it is not free.
    pub(crate) fn remembered_by(&self, variable: usize) -> Option<Id> {
        let (alternatives, _) = self.assignments.get(&(variable, super::Moment::Next))?;
        Some(alternatives[0].first)
    }
}

impl Oracle<Expr> for Specification {
    type Witness = SystemRun;
    type Error = Error;

    fn check(&mut self, formula: &Formula<Expr>, budget: &Budget) -> Result<Answer<Expr, SystemRun>, Error> {
        self.all().check(formula, budget)
    }

    fn check_hole(
        &mut self,
        context: &Context<Expr>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        self.all().check_hole(context, interval, budget)
    }

    fn has_finite_bound(&mut self, context: &Context<Expr>, budget: &Budget) -> Result<Option<bool>, Error> {
        self.all().has_finite_bound(context, budget)
    }
}

impl fmt::Debug for Specification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Specification").field("requirements", &self.requirements).finish_non_exhaustive()
    }
}
