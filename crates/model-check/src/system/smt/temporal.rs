//! Temporal formulas: each bounded one as an invariant of the system with an observer, and the rest by lassos,
//! recurrent sets and ranking functions.
//!
//! A finite run is a counterexample only once it is known to go on for ever, fairly. A proof covers every run, even one
//! that ends.

use std::sync::Arc;

use certes_base::Budget;
use certes_lasso::{Answer, Counterexample, Reason, Trace};
use certes_mtl_core::{Context, Direction, Formula, Interval, Truth};
use certes_smt_bridge::{Solver, Term};

use super::inquiry::{Inquiry, Reach};
use super::lasso::{Lasso, violation};
use super::link::{GaveUp, Goal};
use super::machine::{Machine, Outline};
use super::prover::{rule_out_failing_start, rule_out_fault};
use super::pumping::has_no_bound;
use super::ranking::{Ranked, Ranking};
use super::recurrence::Recurrence;
use super::team::Limits;
use crate::explicit::{Signal, violating_trace};
use crate::system::evaluate::Evaluator;
use crate::system::legs::Legs;
use crate::system::observer::Observed;
use crate::system::replay::{Error, Problem, Row};
use crate::system::terms::FALSE;
use crate::system::{Expr, SystemRun};
use crate::tableau::{is_measurable, measured_hole};

/// Lassos of this many steps are cheap to look for, and are most of those that there are.
const SHORT_LASSO: usize = 8;
/// From this width on, a deadline that fails again is suspected of having no bound.
const SUSPECT_WIDTH: u64 = 32;
const LONGEST_LAP: usize = 6;
const MOST_RANKINGS: usize = 12;
/// A window may take the bounded search this many times as deep as it goes otherwise.
const WIDEST_WINDOW: usize = 10;

pub(super) type Found = Answer<Expr, SystemRun>;
type Witness = Counterexample<Expr, SystemRun>;

pub(super) enum Halt {
    GaveUp(Reason),
    Failed(Error),
}

type Done<T> = Result<T, Halt>;

impl<E: Into<GaveUp>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::GaveUp(error.into().0)
    }
}

/// What is kept from one question to the next.
#[derive(Default)]
pub(super) struct Memory {
    deadline: Option<Deadline>,
    /// The system alone, for the atoms that it was made for.
    plain: Option<(Vec<Expr>, Arc<Machine>, Recurrence)>,
    /// The latest counterexample, which is a lasso or is known to go on.
    latest: Option<Legs>,
}

/// A formula with a hole, at every width.
struct Deadline {
    /// The formula with no upper bound in the hole, and the hole's index.
    key: (Formula<Expr>, usize),
    observed: Observed,
    inquiry: Inquiry,
    /// The strongest interval that has been proved.
    proved: Option<Interval>,
    /// Whether every finite width is known to fail.
    has_no_bound: bool,
    /// How deep a lasso has been looked for.
    lassos: usize,
}

pub(super) struct Session<'a> {
    pub(super) problem: &'a mut Problem,
    pub(super) memory: &'a mut Memory,
    pub(super) solver: &'a Solver,
    pub(super) limits: Limits,
    pub(super) budget: &'a Budget,
}

fn key_of(context: &Context<Expr>) -> (Formula<Expr>, usize) {
    let any_width = context.interval().with_upper(None).unwrap_or(Interval::ALL);
    (context.fill(any_width), context.hole().index())
}

/// For how many steps a violation may be under way.
fn horizon(formula: &Formula<Expr>) -> u64 {
    let reach = |node: &certes_mtl_core::Node<Expr>| match node {
        certes_mtl_core::Node::Timed(_, interval) => interval.upper().unwrap_or(interval.lower()),
        _ => 0,
    };
    formula.subformulas().map(|at| reach(at.node())).fold(0, u64::saturating_add)
}

impl Limits {
    pub(super) fn for_formula(self, formula: &Formula<Expr>) -> Self {
        let horizon = usize::try_from(horizon(formula))
            .unwrap_or(usize::MAX)
            .min(self.depth.saturating_mul(WIDEST_WINDOW));
        Self { depth: self.depth.saturating_add(horizon), horizon, wants_shortest: false, ..self }
    }
}

impl Memory {
    pub(super) fn has_finite_bound(&self, context: &Context<Expr>) -> Option<bool> {
        let deadline = self
            .deadline
            .as_ref()
            .filter(|deadline| context.holes().count() == 1 && deadline.key == key_of(context))?;
        let is_bounded = deadline.proved.is_some_and(|proved| proved.upper().is_some());
        (is_bounded || deadline.has_no_bound).then_some(is_bounded)
    }

    /// Whether a fair run that goes on for ever is known.
    pub(super) fn has_run(&self) -> bool {
        self.latest.is_some()
    }
}

impl Session<'_> {
    /// `hole` is the index of the operator whose interval is being weakened.
    pub(super) fn answer(&mut self, formula: &Formula<Expr>, hole: Option<usize>) -> Done<Found> {
        if let Some(witness) = self.memory.latest.clone().and_then(|run| self.judged(&run, formula).ok()) {
            return Ok(Answer::Refuted(witness));
        }
        rule_out_failing_start(self.problem, self.solver, self.budget)
            .map_err(Halt::Failed)?
            .map_err(Halt::GaveUp)?;
        let context = hole
            .and_then(|_| measured_hole(formula, hole))
            .filter(|context| Some(context.hole().index()) == hole);
        let found = match context.filter(is_measurable) {
            Some(context) => self.measured(&context),
            None => self.counted(formula),
        };
        match found {
            Ok(Some(answer)) => Ok(answer),
            Err(halt @ (Halt::Failed(_) | Halt::GaveUp(Reason::Stopped(_)))) => Err(halt),
            // A lasso needs no observer and no proof that it goes on.
            Ok(None) | Err(Halt::GaveUp(_)) => self.by_lasso(formula, self.limits.depth),
        }
    }

    /// Only looks for a lasso.
    pub(super) fn by_lasso(&mut self, formula: &Formula<Expr>, depth: usize) -> Done<Found> {
        Ok(match self.lasso(formula, None, depth)? {
            Some(Lasso { rows, loop_start }) => {
                let run = Legs::listed(&self.problem.system.terms, rows, Some(loop_start));
                Answer::Refuted(self.kept(run, formula)?)
            }
            None => Answer::NoneWithin(depth as u64),
        })
    }

    fn lasso(&mut self, formula: &Formula<Expr>, from: Option<&Row>, depth: usize) -> Done<Option<Lasso>> {
        // A run on which an evaluation fails is no witness.
        let terms = &mut self.problem.system.terms;
        let failures = Vec::from_iter(
            formula.atoms().map(|atom| terms.fails(atom.index())).chain([self.problem.relations.step.fails]),
        );
        let assumed = Vec::from_iter(
            failures.into_iter().filter(|&fails| fails != FALSE).map(|fails| terms.negated(fails)),
        );
        let goal =
            Goal { problem: self.problem, solver: self.solver, budget: self.budget, assumed: &assumed };
        Ok(violation(goal, formula, from, depth)?)
    }

    fn counted(&mut self, formula: &Formula<Expr>) -> Done<Option<Found>> {
        let mut observed = Observed::new(self.problem, formula).map_err(GaveUp::because)?;
        if !observed.is_safety {
            return match self.by_lasso(formula, SHORT_LASSO.min(self.limits.depth))? {
                found @ Answer::Refuted(_) => Ok(Some(found)),
                _ if let Some(found) = self.by_prefix(&observed, formula)? => Ok(Some(found)),
                _ => self.by_ranking(&mut observed, formula),
            };
        }
        let breaches = [observed.is_violated, observed.atom_fails];
        let outline = Outline { roots: &breaches, ..Outline::default() };
        let mut inquiry = Inquiry::new(&observed.problem, outline, self.solver, self.budget)?;
        let target = Inquiry::target(&inquiry.machine, &observed.problem, &breaches)?;
        match inquiry.reach(&target, self.limits.for_formula(formula), self.budget)? {
            Reach::Never(_) => Ok(Some(Answer::Holds)),
            Reach::By(rows) => Ok(self.continued(&inquiry.machine, &rows, formula)?.map(Answer::Refuted)),
        }
    }

    /// Under an assumption, a formula holds if no finite run that has met the assumption so far breaks the rest.
    fn by_prefix(&mut self, observed: &Observed, formula: &Formula<Expr>) -> Done<Option<Found>> {
        let Some(is_violated) = observed.is_violated_so_far else { return Ok(None) };
        let breaches = [is_violated, observed.atom_fails];
        let outline = Outline { roots: &breaches, ..Outline::default() };
        let mut inquiry = Inquiry::new(&observed.problem, outline, self.solver, self.budget)?;
        let target = Inquiry::target(&inquiry.machine, &observed.problem, &breaches)?;
        match inquiry.reach(&target, self.limits.for_formula(formula), self.budget) {
            Ok(Reach::Never(_)) => Ok(Some(Answer::Holds)),
            Ok(Reach::By(rows)) => {
                let found = self.by_lasso(formula, (rows.len() + SHORT_LASSO).min(self.limits.depth))?;
                Ok(matches!(found, Answer::Refuted(_)).then_some(found))
            }
            Err(_) => Ok(self.budget.check().map(|()| None)?),
        }
    }

    fn by_ranking(&mut self, observed: &mut Observed, formula: &Formula<Expr>) -> Done<Option<Found>> {
        let mut ranking = Ranking::new(observed, self.solver, self.budget)?;
        let machine = ranking.inquiry.machine.clone();
        // A search for a lasso is still to come, so this may not take all the time.
        let limits = Limits { effort: self.limits.effort / 5, ..self.limits.for_formula(formula) };
        for _ in 0..MOST_RANKINGS {
            let (rows, saved) = match ranking.check(limits, self.budget)? {
                Ranked::Always => return Ok(Some(Answer::Holds)),
                Ranked::Broken(rows) => {
                    return Ok(self.continued(&machine, &rows, formula)?.map(Answer::Refuted));
                }
                Ranked::NotOn(rows, saved) => (rows, saved),
            };
            if let Some(witness) = self.repeating(&machine, &rows, saved, formula)? {
                return Ok(Some(Answer::Refuted(witness)));
            }
            ranking.refine(&rows[saved..])?;
        }
        Ok(None)
    }

    fn measured(&mut self, context: &Context<Expr>) -> Done<Option<Found>> {
        let key = key_of(context);
        let mut deadline = match self.memory.deadline.take().filter(|deadline| deadline.key == key) {
            Some(deadline) => deadline,
            None => {
                let observed = Observed::of_context(self.problem, context, None).map_err(GaveUp::because)?;
                let width = observed.width.map(|width| width.now);
                let roots =
                    Vec::from_iter(width.into_iter().chain([observed.is_violated, observed.atom_fails]));
                let outline = Outline { roots: &roots, ..Outline::default() };
                let inquiry = Inquiry::new(&observed.problem, outline, self.solver, self.budget)?;
                Deadline { key, observed, inquiry, proved: None, has_no_bound: false, lassos: 0 }
            }
        };
        let is_implied =
            deadline.proved.is_some_and(|proved| context.direction().weakens(proved, context.interval()));
        let found = match context.interval().width() {
            _ if is_implied => Ok(Some(Answer::Holds)),
            _ if !deadline.observed.is_safety => self.counted(context.formula()),
            Some(width) => self.at_width(&mut deadline, context, width),
            None if context.direction() == Direction::Extend => self.without_bound(&mut deadline, context),
            None => self.counted(context.formula()),
        };
        let is_stronger =
            deadline.proved.is_none_or(|proved| context.direction().weakens(context.interval(), proved));
        if is_stronger && matches!(found, Ok(Some(Answer::Holds))) {
            deadline.proved = Some(context.interval());
        }
        self.memory.deadline = Some(deadline);
        found
    }

    fn reach(&mut self, deadline: &mut Deadline, width: u64, limits: Limits) -> Done<Reach> {
        let Deadline { observed, inquiry, .. } = deadline;
        let has_width = observed.has_width(width);
        let has_width = inquiry.machine.encode(&observed.problem.system.terms, has_width)?;
        let breaches = [observed.is_violated, observed.atom_fails];
        let target = Inquiry::target(&inquiry.machine, &observed.problem, &breaches)?.given(has_width)?;
        Ok(inquiry.reach(&target, limits, self.budget)?)
    }

    fn at_width(
        &mut self,
        deadline: &mut Deadline,
        context: &Context<Expr>,
        width: u64,
    ) -> Done<Option<Found>> {
        let formula = context.formula();
        let Reach::By(rows) = self.reach(deadline, width, self.limits.for_formula(formula))? else {
            return Ok(Some(Answer::Holds));
        };
        let machine = deadline.inquiry.machine.clone();
        let Some(witness) = self.continued(&machine, &rows, formula)? else { return Ok(None) };
        if context.direction() == Direction::Contract {
            return Ok(Some(Answer::Refuted(witness)));
        }
        if deadline.proved.is_some() {
            return Ok(Some(Answer::Refuted(witness)));
        }
        // The wait may never end, and then no bound need be tried.
        let endless = context.fill(context.weakest());
        for start in (rows.len().saturating_sub(1 + LONGEST_LAP)..rows.len() - 1).rev() {
            if let Some(witness) = self.repeating(&machine, &rows, start, &endless)? {
                return Ok(Some(Answer::Refuted(witness)));
            }
        }
        let depth = rows.len().min(self.limits.depth);
        if width >= SUSPECT_WIDTH && 2 * depth > 3 * deadline.lassos {
            deadline.lassos = depth;
            if let found @ Answer::Refuted(_) = self.by_lasso(&endless, depth)? {
                return Ok(Some(found));
            }
        }
        Ok(Some(Answer::Refuted(witness)))
    }

    /// A deadline of infinity is best proved by a finite one. So unless there is none, this leaves it open.
    fn without_bound(&mut self, deadline: &mut Deadline, context: &Context<Expr>) -> Done<Option<Found>> {
        let formula = context.formula();
        deadline.lassos = SHORT_LASSO.min(self.limits.depth);
        let short = self.by_lasso(formula, deadline.lassos)?;
        if matches!(short, Answer::Refuted(_)) {
            return Ok(Some(short));
        }
        let width = 2 * LONGEST_LAP as u64;
        let Ok(interval) = context.interval().with_upper(Some(context.interval().lower() + width)) else {
            return Ok(Some(short));
        };
        let long_wait = context.fill(interval);
        let rows = match self.reach(deadline, width, self.limits.for_formula(&long_wait)) {
            Ok(Reach::By(rows)) => rows,
            Ok(Reach::Never(_)) => {
                deadline.proved = Some(interval);
                return Ok(Some(Answer::Holds));
            }
            Err(Halt::GaveUp(Reason::Bounded(_))) => return Ok(Some(short)),
            Err(halt) => return Err(halt),
        };
        let machine = deadline.inquiry.machine.clone();
        if let Some(width) = deadline.observed.width
            && self.continued(&machine, &rows, &long_wait)?.is_some()
        {
            // Unless any run can go on, all must end where this one does, which can.
            let ends_alike = (!self.always_goes_on(formula)?).then_some(deadline.observed.own);
            deadline.has_no_bound =
                has_no_bound(&machine, &rows, (width.variable, ends_alike), self.solver, self.budget)?;
        }
        if deadline.has_no_bound { self.counted(formula) } else { Ok(Some(short)) }
    }

    /// The system alone, with the formula's atoms and those of fairness as its terms.
    fn plain(&mut self, formula: &Formula<Expr>) -> Done<(&mut Recurrence, Vec<Term>)> {
        let atoms = Vec::from_iter(formula.atoms().copied().chain(self.problem.fairness_atoms()));
        if self.memory.plain.as_ref().is_none_or(|(known, ..)| *known != atoms) {
            let roots = Vec::from_iter(atoms.iter().map(|atom| atom.index()));
            let machine =
                Arc::new(Machine::new(self.problem, Outline { roots: &roots, ..Outline::default() })?);
            let recurrence = Recurrence::new(&machine, self.solver, self.budget)?;
            self.memory.plain = Some((atoms, machine, recurrence));
        }
        let (atoms, machine, recurrence) = self.memory.plain.as_mut().expect("it has just been made");
        let watched = atoms.iter().map(|atom| machine.encode(&self.problem.system.terms, atom.index()));
        Ok((recurrence, watched.collect::<Result<_, _>>()?))
    }

    fn always_goes_on(&mut self, formula: &Formula<Expr>) -> Done<bool> {
        let budget = self.budget;
        let is_free = self.problem.relations.step.constraints.is_empty();
        Ok(self.problem.system.fairness.is_empty() && (is_free || self.plain(formula)?.0.is_total(budget)?))
    }

    /// The run of a machine with an observer, with every variable of the system and no other.
    fn own_rows(&self, machine: &Machine, rows: &[Row]) -> Vec<Row> {
        let run = machine.completed(self.problem, rows, None);
        run.legs.iter().flat_map(|leg| (0..leg.length).map(|offset| leg.at(offset))).collect()
    }

    /// A finite violation as a counterexample, if it can be shown to go on. Fails if it is a run to a fault.
    fn continued(
        &mut self,
        machine: &Machine,
        rows: &[Row],
        formula: &Formula<Expr>,
    ) -> Done<Option<Witness>> {
        let atoms = Vec::from_iter(formula.atoms().map(|atom| atom.index()));
        rule_out_fault(self.problem, machine, rows, &atoms).map_err(Halt::Failed)?;
        let mut rows = self.own_rows(machine, rows);
        let last = rows.len() - 1;
        if self.always_goes_on(formula)? {
            let run = Legs::listed(&self.problem.system.terms, rows, None);
            return self.kept(run, formula).map(Some);
        }
        // A formula that no run satisfies, but which has the atoms, so that none of them fails on the way.
        let never =
            formula.atoms().fold(Formula::constant(false), |never, &atom| never.and(Formula::atom(atom)));
        for depth in [SHORT_LASSO, self.limits.depth] {
            if let Some(lasso) = self.lasso(&never, Some(&rows[last]), depth)? {
                rows.splice(last.., lasso.rows);
                let run = Legs::listed(&self.problem.system.terms, rows, Some(last + lasso.loop_start));
                return self.kept(run, formula).map(Some);
            }
            let budget = self.budget;
            let Some(sequel) = self.plain(formula)?.0.sequel(&rows[last], depth.max(1), budget)? else {
                break;
            };
            let longer = [&rows[..last], &sequel].concat();
            let plain = self.memory.plain.as_ref().expect("the sequel came from it").1.clone();
            for start in (last.max(longer.len().saturating_sub(1 + LONGEST_LAP))..longer.len() - 1).rev() {
                if let Some(witness) = self.repeating(&plain, &longer, start, formula)? {
                    return Ok(Some(witness));
                }
            }
        }
        Ok(None)
    }

    /// A counterexample whose atoms go round the steps from `start` on for ever, if that is fair, violates the formula
    /// and is possible.
    fn repeating(
        &mut self,
        machine: &Machine,
        rows: &[Row],
        start: usize,
        formula: &Formula<Expr>,
    ) -> Done<Option<Witness>> {
        let rows = self.own_rows(machine, rows);
        let steps = rows.len() - 1;
        let terms = &self.problem.system.terms;
        let signal = |atom: &Expr| {
            let mut signal = Signal::default();
            for step in rows.windows(2) {
                signal.push(1, Evaluator::new(terms, &step[0], &step[1]).holds(atom.index()).ok()?);
            }
            Some(signal)
        };
        let shape = Trace::lasso(steps, start).map_err(|error| Halt::Failed(error.into()))?;
        let trace: Result<_, Error> = violating_trace(shape, formula, &self.problem.system.fairness, signal);
        let Ok(trace) = trace else { return Ok(None) };
        let is_same =
            |(variable, (first, last)): (usize, _)| first == last || terms.variables[variable].is_input;
        if rows[start].iter().zip(&rows[steps]).enumerate().all(is_same) {
            let run = Legs::listed(terms, rows[..steps].to_vec(), Some(start));
            return self.kept(run, formula).map(Some);
        }
        let budget = self.budget;
        let (recurrence, watched) = self.plain(formula)?;
        if !recurrence.repeats(&rows[start..], &watched, budget)? {
            return Ok(None);
        }
        let run = Legs::listed(&self.problem.system.terms, rows, None);
        let replayed = self.problem.run(&run).map_err(Halt::Failed)?;
        self.memory.latest = Some(run);
        Ok(Some(Counterexample::new(trace, replayed)))
    }

    fn kept(&mut self, run: Legs, formula: &Formula<Expr>) -> Done<Witness> {
        let witness = self.judged(&run, formula).map_err(Halt::Failed)?;
        self.memory.latest = Some(run);
        Ok(witness)
    }

    /// Replays a lasso that violates the formula, or a finite run that does however it goes on.
    fn judged(&self, run: &Legs, formula: &Formula<Expr>) -> Result<Witness, Error> {
        if run.loop_start.is_some() {
            return self.problem.violating(run, formula);
        }
        let rows =
            Vec::from_iter(run.legs.iter().flat_map(|leg| (0..leg.length).map(|offset| leg.at(offset))));
        let steps = rows.len() - 1;
        // A log leaves open even what no future could satisfy, such as `F FALSE`. A loop of unknown values does not.
        for shape in [Trace::log(steps), Trace::lasso(steps + 1, steps)] {
            let mut trace = shape?;
            for &atom in formula.atoms() {
                let value = |step: &[Row]| {
                    Evaluator::new(&self.problem.system.terms, &step[0], &step[1]).holds(atom.index())
                };
                let values = rows.windows(2).map(|step| value(step).map_or(Truth::Unknown, Truth::from));
                let length = trace.length();
                trace = trace.with(atom, values.chain([Truth::Unknown]).take(length))?;
            }
            if trace.mark(formula)?.verdict() == Truth::False {
                return Ok(Counterexample::new(trace, self.problem.run(run)?));
            }
        }
        Err(Error::Replay("it does not violate the formula".into()))
    }
}
