//! Proves invariants, and replays the runs that break them.

use std::fmt;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_smt_bridge::Solver;

use super::inquiry::{Inquiry, Proof, Reach};
use super::link::{GaveUp, Goal, Link, Solved, switch};
use super::machine::{Machine, Outline};
use super::team::Limits;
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
    /// Holding for this many steps makes it hold in the next, given any lemmas that were proved on the way.
    Induction(u64),
    /// It follows from an inductive invariant of this many clauses, which separate queries confirmed.
    Ic3(u64),
    /// It follows from an invariant that Z3's solver for Horn clauses found, and separate queries confirmed.
    Horn,
    /// The states that lead to a violation were all found, and separate queries confirmed that.
    Backward,
}

impl Settings {
    pub(super) fn limits(self, races: bool) -> Limits {
        Limits {
            depth: self.depth,
            horizon: 0,
            effort: self.effort,
            races,
            asks_horn: races,
            wants_shortest: true,
        }
    }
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

    /// How many queries IC3 may make for one invariant. The default is 50,000, and 0 leaves only the bounded search
    /// and plain induction.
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
        let problem = &mut self.problem;
        let conditions = [invariant].into_iter().chain(assumptions.iter().copied());
        let conditions = conditions.map(|condition| problem.system.terms.condition(condition));
        let evaluated: Vec<Id> = conditions
            .collect::<Result<_, _>>()
            .map_err(|error| CheckError::Model { error: error.into(), run: Run::empty() })?;
        let (invariants, given) = evaluated.split_at(1);
        let mut inquiry = match inquire(problem, invariants, given, &self.solver, budget)? {
            Ok(inquiry) => inquiry,
            Err(reason) => return Ok(InvariantVerdict::Unknown(reason)),
        };
        Ok(
            match prove_all(problem, &mut inquiry, [invariants, given], self.settings.limits(false), budget)?
            {
                Joint::Holds(proof) => InvariantVerdict::Holds {
                    method: proof.method,
                    solver: inquiry.solver(),
                    used: proof.used.into_iter().collect(),
                },
                Joint::Broken(mut runs) => InvariantVerdict::Refuted(runs.remove(0).1),
                Joint::Open(reason) => unproved(problem, &inquiry, reason),
            },
        )
    }
}

/// What is known of several invariants together.
pub(super) enum Joint {
    Holds(Proof),
    /// Some that a shortest run breaks, by their positions. There is at least one.
    Broken(Vec<(usize, SystemRun)>),
    Open(Reason),
}

/// Prepares for questions about some invariants. Fails if the start does.
pub(super) fn inquire(
    problem: &mut Problem,
    invariants: &[Id],
    given: &[Id],
    solver: &Solver,
    budget: &Budget,
) -> Result<Result<Inquiry, Reason>, Error> {
    if let Err(reason) = rule_out_failing_start(problem, solver, budget)? {
        return Ok(Err(reason));
    }
    let terms = &mut problem.system.terms;
    // An assumption that fails excludes nothing, so that its fault is found.
    let failures = Vec::from_iter(given.iter().map(|&id| terms.fails(id)));
    let assumed = Vec::from_iter(given.iter().zip(failures).map(|(&id, fails)| terms.either(id, fails)));
    let outline = Outline { roots: &[invariants, given].concat(), assumed: &assumed, ..Outline::default() };
    Ok(Inquiry::new(problem, outline, solver, budget).map_err(|GaveUp(reason)| reason))
}

pub(super) fn rule_out_failing_start(
    problem: &Problem,
    solver: &Solver,
    budget: &Budget,
) -> Result<Result<(), Reason>, Error> {
    let start = &problem.relations.start;
    let search = || -> Solved<Option<Row>> {
        let mut link = Link::new(Goal { problem, solver, budget, assumed: &[] }, &[])?;
        let failing = link.encoder.at(start.fails, 0)?;
        Ok(if link.is_satisfiable(&[switch("start", 0), failing])? { link.rows(0..=0)?.pop() } else { None })
    };
    match if start.fails == FALSE { Ok(None) } else { search() } {
        Ok(Some(row)) => Err(problem.fault(&Legs::default(), &start.evaluated, &row, &row)),
        Ok(None) => Ok(Ok(())),
        Err(GaveUp(reason)) => Ok(Err(reason)),
    }
}

/// The conditions under which some invariant is broken, or one of them or of what is given cannot be evaluated.
pub(super) fn breaches(terms: &mut Terms, invariants: &[Id], given: &[Id]) -> Vec<Id> {
    let mut breaches = Vec::from_iter(invariants.iter().chain(given).map(|&id| terms.fails(id)));
    breaches.extend(invariants.iter().map(|&id| terms.negated(id)));
    breaches
}

/// Invariants are proved together, since each may be the lemma that another needs.
pub(super) fn prove_all(
    problem: &mut Problem,
    inquiry: &mut Inquiry,
    [invariants, given]: [&[Id]; 2],
    limits: Limits,
    budget: &Budget,
) -> Result<Joint, Error> {
    let breaches = breaches(&mut problem.system.terms, invariants, given);
    let target = Inquiry::target(&inquiry.machine, problem, &breaches);
    let rows = match target.and_then(|target| inquiry.reach(&target, limits, budget)) {
        Ok(Reach::Never(proof)) => return Ok(Joint::Holds(proof)),
        Ok(Reach::By(rows)) => rows,
        Err(GaveUp(reason)) => return Ok(Joint::Open(reason)),
    };
    rule_out_fault(problem, &inquiry.machine, &rows, &[invariants, given].concat())?;
    let terms = &problem.system.terms;
    for (position, now) in rows.iter().enumerate() {
        let next = rows.get(position + 1);
        let mut due = given.iter().filter(|&&id| next.is_some() || !terms.uses(id).step());
        let mut evaluator = Evaluator::new(terms, now, next.unwrap_or(now));
        if due.any(|&id| evaluator.holds(id) != Ok(true)) {
            return Err(CheckError::Replay("it does not meet an assumption".into()));
        }
    }
    let run = inquiry.machine.completed(problem, &rows, None);
    let mut replayed =
        invariants.iter().map(|&id| problem.breaking(&run, terms.expr(id))).enumerate().peekable();
    let first_error = replayed.peek().and_then(|(_, first)| first.clone().err());
    let broken = Vec::from_iter(replayed.filter_map(|(position, run)| Some((position, run.ok()?))));
    first_error.filter(|_| broken.is_empty()).map_or(Ok(Joint::Broken(broken)), Err)
}

/// Fails with the fault, if a step of the run or one of `evaluated` has one.
pub(super) fn rule_out_fault(
    problem: &Problem,
    machine: &Machine,
    rows: &[Row],
    evaluated: &[Id],
) -> Result<(), Error> {
    let terms = &problem.system.terms;
    for (position, now) in rows.iter().enumerate() {
        let next = rows.get(position + 1);
        let is_due = |&id: &Id| terms.uses(id).guard && (next.is_some() || !terms.uses(id).step());
        let of_step = problem.relations.step.evaluated.iter().filter(|_| next.is_some());
        let due = Vec::from_iter(evaluated.iter().copied().filter(is_due).chain(of_step.copied()));
        let next = next.unwrap_or(now);
        let mut evaluator = Evaluator::new(terms, now, next);
        if due.iter().any(|&id| evaluator.number(id).is_err()) {
            return Err(problem.fault(
                &machine.completed(problem, &rows[..=position], None),
                &due,
                now,
                next,
            ));
        }
    }
    Ok(())
}

/// Why the latest question has no answer, with the step that induction could not rule out.
pub(super) fn unproved(problem: &Problem, inquiry: &Inquiry, reason: Reason) -> InvariantVerdict {
    let terms = &problem.system.terms;
    let step = inquiry.team.induction.offending.clone().and_then(|rows| {
        let omitted = (0..terms.variables.len()).filter(|&variable| !inquiry.machine.cone.contains(variable));
        problem.steps(&Legs { omitted: omitted.collect(), ..Legs::listed(terms, rows, None) }).ok()
    });
    match step {
        Some(step) => InvariantVerdict::Unproved { step, depth: inquiry.team.cleared as u64, reason },
        None => InvariantVerdict::Unknown(reason),
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Induction(0 | 1) => f.write_str("induction"),
            Self::Induction(steps) => write!(f, "{steps}-induction"),
            Self::Horn => f.write_str("Z3's Horn solver, with its invariant confirmed"),
            Self::Backward => f.write_str("backward reachability, with its invariant confirmed"),
            Self::Ic3(_) => f.write_str("IC3, with its invariant confirmed"),
        }
    }
}
