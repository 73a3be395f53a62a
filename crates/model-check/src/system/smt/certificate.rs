//! Certificates: an inductive invariant from whichever engine can give one, written out for any solver to check.

use std::fmt;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_mtl_core::{Context, Formula, Interval};
use certes_smt_bridge::Solver;

use super::backend::always;
use super::inquiry::{Inquiry, Reach};
use super::link::GaveUp;
use super::machine::{Machine, Outline};
use super::prover::breaches;
use super::script::Script;
use super::team::Limits;
use crate::system::cone::Cone;
use crate::system::legs::{Leg, Legs};
use crate::system::observer::Observed;
use crate::system::portfolio::{Portfolio, SHORT_TIMER};
use crate::system::replay::Problem;
use crate::system::terms::Id;
use crate::system::{EngineKind, Expr, Stretch, SystemChecker, timer};
use crate::{Property, Verdict};

/// Where runs that end break a formula, it is tried whether they all end within so many more steps, one after the other.
const GRACES: [u64; 2] = [2, 14];

/// An SMT-LIB script that proves a claim if each `check-sat` in it is `unsat`. It prints as that script, and scripts
/// may be joined.
///
/// ```
/// use certes_model_check::smt::{Solver, Status};
/// use certes_model_check::system::{Domain, Moment, Op, System, SystemChecker, Type};
/// use certes_model_check::{Budget, Property, Span};
///
/// let (mut system, here) = (System::new(), Span::default());
/// let total = system.state("total", Domain::All(Type::Int))?;
/// let gain = system.input("gain", Domain::Range(0, 5))?;
/// let zero = system.terms().integer(0);
/// let sum = system.terms().binary(Op::Add, total, gain, here)?;
/// let is_solvent = system.terms().binary(Op::Ge, total, zero, here)?;
/// system.assign(Moment::Initially, total, zero, here)?;
/// system.assign(Moment::Next, total, sum, here)?;
///
/// let budget = Budget::unlimited();
/// let certificate = SystemChecker::new(system)?.certify(&[Property::Invariant(is_solvent)], &budget)?;
/// let answers = Solver::discover()?.run_script(&certificate.to_string(), &budget)?;
/// assert!(answers.len() >= 3 && answers.iter().all(|answer| *answer == Status::Unsat));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    script: String,
    engine: EngineKind,
}

/// Why there is no [`Certificate`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Uncertified {
    /// A violation need not show after finitely many steps, so no invariant rules it out.
    #[error("it is a liveness property, which no invariant proves")]
    Liveness,
    /// It is false, or holds only because a run that breaks it is unfair or ends.
    #[error("a finite run breaks it, so it can hold only by fairness or because such runs end much later")]
    NeedsInfiniteRuns,
    /// The interval that was said to fail does not.
    #[error("no finite run breaks the next stronger bound")]
    NotStrongest,
    /// It is of a kind that has none, or passes a limit on size.
    #[error("{0}")]
    Unsupported(&'static str),
    /// No engine found an invariant.
    #[error("no invariant was found within the limits on size and effort: {0}")]
    NotFound(Reason),
}

impl From<GaveUp> for Uncertified {
    fn from(GaveUp(reason): GaveUp) -> Self {
        Self::NotFound(reason)
    }
}

impl Certificate {
    /// The engine that gave its invariant.
    pub fn engine(&self) -> EngineKind {
        self.engine
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.script)
    }
}

/// A problem, and the conditions that it must never meet.
struct Safety<'a> {
    problem: &'a mut Problem,
    /// How many of its variables are not an observer's.
    own: usize,
    breaches: Vec<Id>,
    limits: Limits,
}

impl SystemChecker {
    /// One certificate for all these properties: invariants, and formulas whose every violation shows after finitely
    /// many steps. The engine that gave the latest answer is asked first for an invariant, and then the others.
    pub fn certify(
        &mut self,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        let mut invariants = Vec::new();
        let mut parts = Vec::new();
        for property in properties {
            let formula = match property {
                Property::Mtl(formula) => formula.clone(),
                Property::Ctl(formula) if formula.is_invariant() => formula.shown_by_one_run(),
                other if let Some((&invariant, _)) = other.invariant() => {
                    invariants.push(self.own(invariant)?);
                    continue;
                }
                _ => {
                    return Err(Uncertified::Unsupported(
                        "only invariants and MTL formulas have certificates",
                    ));
                }
            };
            formula.atoms().try_for_each(|&atom| self.own(atom).map(drop))?;
            match always(self.terms(), &formula) {
                Some(invariant) => invariants.push(invariant.index()),
                None => parts.push(self.certify_formula(&formula, budget)?),
            }
        }
        if !invariants.is_empty() {
            let mut problem = self.engine.problem.fork();
            let breaches = breaches(&mut problem.system.terms, &invariants, &[]);
            let own = problem.system.terms.variables.len();
            let limits = self.limits(budget);
            let (script, engine) =
                self.proved(Safety { problem: &mut problem, own, breaches, limits }, budget)?;
            parts.push(Certificate { script: script.finish(None)?, engine });
        }
        let joined =
            parts.into_iter().reduce(|all, part| Certificate { script: all.script + &part.script, ..part });
        joined.ok_or(Uncertified::Unsupported("there is no property"))
    }

    /// A certificate that the context holds with `interval`, and that a finite run breaks it with `refuted`.
    pub fn certify_bound(
        &mut self,
        context: &Context<Expr>,
        interval: Interval,
        refuted: Interval,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        context.formula().atoms().try_for_each(|&atom| self.own(atom).map(drop))?;
        let widths = interval
            .width()
            .zip(refuted.width())
            .filter(|_| context.holes().count() == 1 && interval.lower() == refuted.lower());
        let Some((width, broken)) = widths else {
            let mut certificate = self.certify_formula(&context.fill(interval), budget)?;
            let mut observed = Observed::new(&self.engine.problem, &context.fill(refuted))
                .map_err(Uncertified::Unsupported)?;
            let is_violated = observed.is_violated;
            let run = self.run_to(&mut observed.problem, is_violated, &context.fill(refuted), budget)?;
            certificate.script += &Script::of_run(&observed, &run)?;
            return Ok(certificate);
        };
        // One observer then serves for both, and the script names the width.
        let mut observed = Observed::of_context(&self.engine.problem, context, Some([width, broken]))
            .map_err(Uncertified::Unsupported)?;
        let (mut script, engine) =
            self.observed_proof(&mut observed, width, &context.fill(interval), budget)?;
        script.name_width(&observed, width)?;
        let is_broken = observed.is_violated_at(broken);
        let run = self.run_to(&mut observed.problem, is_broken, &context.fill(refuted), budget)?;
        Ok(Certificate { script: script.finish(Some((&run, broken)))?, engine })
    }

    fn own(&self, atom: Expr) -> Result<Id, Uncertified> {
        if self.engine.setup.clock.is_some() {
            return Err(Uncertified::Unsupported(
                "bounds that count a model's own clock have no certificates",
            ));
        }
        self.system()
            .terms
            .condition(atom)
            .map_err(|_| Uncertified::Unsupported("an atom is no condition of this system"))
    }

    fn limits(&self, budget: &Budget) -> Limits {
        self.engine.setup.smt.limits(budget.jobs().get() > 1)
    }

    fn certify_formula(&self, formula: &Formula<Expr>, budget: &Budget) -> Result<Certificate, Uncertified> {
        let mut observed = Observed::new(&self.engine.problem, formula).map_err(Uncertified::Unsupported)?;
        let (script, engine) = self.observed_proof(&mut observed, 0, formula, budget)?;
        Ok(Certificate { script: script.finish(None)?, engine })
    }

    /// `width` is that of the observer's hole, if it has one.
    fn observed_proof(
        &self,
        observed: &mut Observed,
        width: u64,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<(Script, EngineKind), Uncertified> {
        if !observed.is_safety {
            return Err(Uncertified::Liveness);
        }
        let limits = self.limits(budget).for_formula(formula);
        let may_end = !observed.problem.relations.step.constraints.is_empty();
        let mut graces = GRACES.into_iter().filter(|_| may_end);
        loop {
            let breaches = vec![observed.is_violated_at(width), observed.atom_fails];
            let safety = Safety { problem: &mut observed.problem, own: observed.own, breaches, limits };
            match (self.proved(safety, budget), graces.next()) {
                (Err(Uncertified::NeedsInfiniteRuns), Some(steps)) => observed.linger(steps),
                (found, _) => return found,
            }
        }
    }

    fn proved(&self, safety: Safety<'_>, budget: &Budget) -> Result<(Script, EngineKind), Uncertified> {
        let Safety { problem, own, breaches, limits } = safety;
        let cone = Cone::core(problem, |_, _| Ok::<_, GaveUp>(true))?.with(problem, breaches.iter().copied());
        let with_faults = [&breaches[..], &[problem.relations.step.fails]].concat();
        #[cfg_attr(not(feature = "bdd"), expect(unused_variables, reason = "it only places the BDD engine"))]
        let has_long_timer = timer::longest_timer(problem) > SHORT_TIMER;
        let mut engines = vec![EngineKind::Timer, EngineKind::Smt];
        #[cfg(feature = "bdd")]
        engines.insert(usize::from(has_long_timer), EngineKind::Bdd);
        if !self.engine.problem.is_unbounded() || self.engine() == EngineKind::Timer {
            engines.sort_by_key(|&engine| engine != self.engine());
        } else {
            engines.sort_by_key(|&engine| engine != EngineKind::Smt);
        }
        let mut excuse = Uncertified::Unsupported("no engine gives an invariant");
        for (tried, engine) in engines.into_iter().enumerate() {
            // An engine that finds no invariant may have met a violation, which the next need not look for again.
            if tried == 1 && !self.engine.problem.is_unbounded() && self.can_meet(problem, &breaches, budget)
            {
                return Err(Uncertified::NeedsInfiniteRuns);
            }
            let invariant = match engine {
                EngineKind::Timer => timer::invariant(problem, &cone, &with_faults, budget),
                #[cfg(feature = "bdd")]
                EngineKind::Bdd => crate::system::symbolic::invariant(problem, &cone, &with_faults, budget),
                _ => match self.proved_by_solver(problem, own, &breaches, limits, budget) {
                    Err(found @ Uncertified::NotFound(_)) => {
                        excuse = found;
                        None
                    }
                    other => return other.map(|script| (script, engine)),
                },
            };
            if let Some(invariant) = invariant {
                let roots = [&breaches[..], &[invariant]].concat();
                let outline = Outline {
                    roots: &roots,
                    prefers_integers: engine == EngineKind::Timer,
                    ..Outline::default()
                };
                let machine = Machine::new(problem, outline)?;
                let lemma = machine.encode(&problem.system.terms, invariant).map_err(GaveUp::from)?;
                return Ok((Script::new(problem, own, machine.into(), &breaches, vec![lemma], 0)?, engine));
            }
        }
        Err(excuse)
    }

    fn proved_by_solver(
        &self,
        problem: &Problem,
        own: usize,
        breaches: &[Id],
        limits: Limits,
        budget: &Budget,
    ) -> Result<Script, Uncertified> {
        let solver =
            self.engine.setup.solver.clone().map_or_else(Solver::discover, Ok).map_err(GaveUp::from)?;
        let outline = Outline {
            roots: breaches,
            prefers_integers: own < problem.system.terms.variables.len(),
            ..Outline::default()
        };
        let mut inquiry = Inquiry::new(problem, outline, &solver, budget)?;
        let target = Inquiry::target(&inquiry.machine, problem, breaches)?;
        match inquiry.reach(&target, limits, budget)? {
            Reach::Never(proof) => {
                Ok(Script::new(problem, own, inquiry.machine.clone(), breaches, proof.lemmas, proof.steps)?)
            }
            Reach::By(_) => Err(Uncertified::NeedsInfiniteRuns),
        }
    }

    /// What all engines say of the invariant that a condition never holds.
    fn never(
        &self,
        problem: &mut Problem,
        condition: Id,
        depth: usize,
        budget: &Budget,
    ) -> Option<Verdict<crate::system::SystemRun>> {
        let never = problem.system.terms.negated(condition);
        let never = Property::Invariant(problem.system.terms.expr(never));
        let mut portfolio = Portfolio::new(problem.fork());
        portfolio.setup = self.engine.setup.clone();
        portfolio.setup.smt.depth = depth;
        portfolio.check_all(&[never], budget).ok()?.pop()
    }

    fn can_meet(&self, problem: &mut Problem, breaches: &[Id], budget: &Budget) -> bool {
        let any = problem.system.terms.any_of(breaches.iter().copied());
        matches!(self.never(problem, any, self.engine.setup.smt.depth, budget), Some(Verdict::Refuted(_)))
    }

    /// A run of a system and its observer to a state that meets a condition.
    fn run_to(
        &self,
        problem: &mut Problem,
        condition: Id,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Legs, Uncertified> {
        let run = match self.never(problem, condition, self.limits(budget).for_formula(formula).depth, budget)
        {
            Some(Verdict::Refuted(Some(run))) => run,
            Some(Verdict::Unknown(reason)) => return Err(Uncertified::NotFound(reason)),
            _ => return Err(Uncertified::NotStrongest),
        };
        let terms = &mut problem.system.terms;
        let names = indexmap::IndexSet::<String>::from_iter(
            terms.variables.iter().map(|variable| variable.name.clone()),
        );
        let mut leg = |stretch: &Stretch| {
            let mut number = |name: &String| {
                let value = stretch.first().get(name).or_else(|| stretch.inputs()?.get(name))?;
                let constant = terms.constant(value.clone()).ok()?;
                terms.as_number(constant.index())
            };
            let row = names.iter().map(|name| number(name).unwrap_or_default()).collect();
            let rates = stretch.rates().filter_map(|(name, rate)| Some((names.get_index_of(name)?, rate)));
            Leg { row, rates: rates.collect(), length: stretch.length() }
        };
        Ok(Legs { legs: run.stretches().iter().map(&mut leg).collect(), ..Legs::default() })
    }
}
