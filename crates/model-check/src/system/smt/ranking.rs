//! Proves that no fair run violates a formula for ever, after Podelski and Rybalchenko's transition invariants.
//!
//! The observer saves a state at a moment of its choice. On an endless violation there are infinitely many states that
//! agree in all finite variables, with every promise met between any two. By Ramsey's theorem some ranking function
//! would fall for ever, if one fell between each such pair. That one does is an invariant, and each pair that breaks
//! it suggests another function. A finite system needs none, and this is then the usual reduction to safety.

use certes_base::Budget;
use certes_smt_bridge::{Solver, Term};
use num_traits::{One, Signed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::inquiry::{Inquiry, Reach};
use super::linear::{Constraint, Sum};
use super::link::{GaveUp, Solved};
use super::machine::{Machine, Outline, Target};
use super::recurrence::lap;
use super::team::Limits;
use crate::Fairness;
use crate::system::observer::{BOOLEAN, Observed, Register};
use crate::system::replay::Row;
use crate::system::terms::{FALSE, Id, Number, Primitive, TRUE};

/// A function is bounded below by this much less than the guard that suggested it, to serve for shorter laps too.
const SLACK: i64 = 1 << 20;

pub(super) struct Ranking {
    pub(super) inquiry: Inquiry,
    /// The state is like the saved one, but for variables with infinitely many values.
    has_returned: Term,
    /// A fault, or a violation that shows after finitely many steps.
    plain: Target,
    has_saved: usize,
    /// For each variable with infinitely many values, its saved copy.
    copies: FxHashMap<Term, Term>,
    /// That each function has fallen.
    falls: Vec<Term>,
}

pub(super) enum Ranked {
    Always,
    /// A run to a fault or to a finite violation.
    Broken(Vec<Row>),
    /// No function falls from the state at this position to the last.
    NotOn(Vec<Row>, usize),
}

impl Ranking {
    pub(super) fn new(observed: &mut Observed, solver: &Solver, budget: &Budget) -> Solved<Self> {
        let breaches = [observed.is_violated, observed.atom_fails];
        let roots = Vec::from_iter(breaches.into_iter().chain(observed.promises.iter().copied()));
        let relevant = Machine::new(&observed.problem, Outline { roots: &roots, ..Outline::default() })?;
        let system = &mut observed.problem.system;
        let has_saved = system.auxiliary("monitor.has_saved".to_owned(), BOOLEAN, false);
        let saves = system.auxiliary("monitor.saves".to_owned(), BOOLEAN, true);
        let is_saving = system.terms.either(has_saved.now, saves.now);
        system.drive(has_saved, Some(FALSE), is_saving);

        let is_running = system.terms.negated(observed.has_given_up);
        let mut conditions = vec![has_saved.now, is_running];
        let mut copies = Vec::new();
        for &(variable, _) in &relevant.variables[..relevant.states().len()] {
            let declared = system.terms.variables[variable].clone();
            let now = system.terms.variable(variable, false);
            let copy = system.auxiliary(format!("saved.{}", declared.name), declared.members.clone(), false);
            let kept = system.terms.conditional(has_saved.now, copy.now, now);
            system.drive(copy, None, kept);
            match declared.members.bits() {
                Some(_) => conditions.push(system.terms.operation(Primitive::Eq, now, copy.now)),
                None => copies.push([now, copy.now]),
            }
        }
        let promises = observed.promises.iter().map(|&promise| Fairness::Justice(promise));
        let fairness = system.fairness.iter().map(|fairness| match fairness {
            Fairness::Justice(response) => Fairness::Justice(response.index()),
            Fairness::Compassion(trigger, response) => {
                Fairness::Compassion(trigger.index(), response.index())
            }
        });
        for condition in Vec::from_iter(promises.chain(fairness)) {
            let (trigger, response) = match condition {
                Fairness::Justice(response) => (TRUE, response),
                Fairness::Compassion(trigger, response) => (trigger, response),
            };
            let [triggered, responded] = [trigger, response].map(|event| {
                let seen: Register = system.auxiliary("monitor.seen".to_owned(), BOOLEAN, false);
                let happens = system.terms.both(is_saving, event);
                let next = system.terms.either(seen.now, happens);
                system.drive(seen, Some(FALSE), next);
                seen.now
            });
            let is_spared = system.terms.negated(triggered);
            conditions.push(system.terms.either(is_spared, responded));
        }
        let has_returned =
            conditions.into_iter().fold(TRUE, |all, condition| system.terms.both(all, condition));
        observed.refresh();

        let problem = &observed.problem;
        let roots =
            Vec::from_iter(roots.into_iter().chain([has_returned]).chain(copies.iter().flatten().copied()));
        let inquiry = Inquiry::new(problem, Outline { roots: &roots, ..Outline::default() }, solver, budget)?;
        let encode = |id: Id| inquiry.machine.encode(&problem.system.terms, id);
        Ok(Self {
            has_returned: encode(has_returned)?,
            plain: Inquiry::target(&inquiry.machine, problem, &breaches)?,
            has_saved: has_saved.variable,
            copies: copies
                .iter()
                .map(|&[now, copy]| Ok((encode(now)?, encode(copy)?)))
                .collect::<Solved<_>>()?,
            falls: Vec::new(),
            inquiry,
        })
    }

    /// Whether the functions so far are enough.
    pub(super) fn check(&mut self, limits: Limits, budget: &Budget) -> Solved<Ranked> {
        let is_unranked = self.has_returned.and(&Term::any(self.falls.iter().cloned())?.not()?)?;
        let target = Target::new(self.plain.state.or(&is_unranked)?, self.plain.step.clone());
        let Reach::By(rows) = self.inquiry.reach(&target, limits, budget)? else { return Ok(Ranked::Always) };
        let mut end = self.inquiry.machine.point(&rows[rows.len() - 1..])?;
        let saved =
            rows.iter().position(|row| row[self.has_saved].is_one()).and_then(|after| after.checked_sub(1));
        Ok(match saved {
            Some(saved)
                if end.truth(&is_unranked) == Some(true) && end.truth(&self.plain.state) == Some(false) =>
            {
                Ranked::NotOn(rows, saved)
            }
            _ => Ranked::Broken(rows),
        })
    }

    /// Adds each function that the guards of these steps bound from below, and that falls over them.
    pub(super) fn refine(&mut self, rows: &[Row]) -> Solved<()> {
        let machine = &self.inquiry.machine;
        let none = || GaveUp::because("no ranking function was found");
        let (piece, mut point) = lap(machine, rows, &[])?.ok_or_else(none)?;
        let kept = FxHashSet::from_iter(self.copies.keys());
        let guards = piece.onto(&mut point, |variable| kept.contains(variable)).ok_or_else(none)?.constraints;
        let mut end = machine.point(&rows[rows.len() - 1..])?;
        let known = self.falls.len();
        for guard in guards.into_iter().flat_map(Constraint::halves) {
            let function = guard.sum.negated();
            let fall = point.sum(&function).zip(end.sum(&function)).map(|(before, after)| before - after);
            let Some(fall) = fall.filter(Signed::is_positive) else { continue };
            let least = if function.is_over_integers() {
                Number::one()
            } else {
                fall / Number::from_integer(16.into())
            };
            let constant = Sum::number(function.constant.clone());
            let saved = function.terms.iter().fold(constant, |sum, (variable, factor)| {
                sum.plus(factor, &Sum::variable(&self.copies[variable]))
            });
            let is_bounded = Constraint::at_most(saved.negated(), &Number::from_integer(SLACK.into()));
            let has_fallen = Constraint::at_most(function.minus(&saved), &-least);
            self.falls.push(is_bounded.term()?.and(&has_fallen.term()?)?);
        }
        if self.falls.len() > known { Ok(()) } else { Err(none()) }
    }
}
