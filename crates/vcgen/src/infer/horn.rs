//! The while rule with an unknown predicate for each invariant, which makes its obligations Horn clauses.

use std::time::Duration;

use certes_smt_bridge::{Function, Horn, HornAnswer, Sort, Term};

use super::bench::{Bench, Standing};
use super::loops::LoopInfo;
use super::readback;
use super::scalars::Scalars;
use super::sites::{Duty, Sites};
use crate::error::Result;
use crate::{Budget, Error, Expr, Program, Type, Var};

/// How long the solver may take over one set of clauses, and of how many obligations it is asked one by one.
const TIME_OF_A_SYSTEM: Duration = Duration::from_secs(5);
const MAX_SINGLE_GOALS: usize = 8;
/// How many settled candidates of a loop the solver is told.
const MAX_LEMMAS: usize = 40;

/// A loop's unknown invariant.
struct Predicate {
    arguments: Vec<Expr>,
    holds: Function,
    /// Holds unless its first argument is false, for a loop that only some paths to a site pass.
    holds_if: Function,
    lemmas: Vec<Expr>,
}

impl Predicate {
    fn new(position: usize, info: &LoopInfo<'_>, arguments: Vec<Expr>, lemmas: Vec<Expr>) -> Result<Self> {
        let sorts: Vec<_> =
            arguments.iter().map(|argument| argument.checked_ty().sort()).collect::<Result<_>>()?;
        let name = format!("{}.loop{position}", info.procedure.name);
        let holds_if =
            Function::new(&format!("{name}.if"), [Sort::Bool].into_iter().chain(sorts.clone()), Sort::Bool);
        Ok(Self { arguments, holds: Function::new(&name, sorts, Sort::Bool), holds_if, lemmas })
    }

    fn variables(&self) -> Vec<Term> {
        let variable = |(at, sort): (usize, &Sort)| Term::var(&format!("argument.{at}"), sort.clone());
        self.holds.parameters().iter().enumerate().map(variable).collect()
    }

    fn define_holds_if(&self, horn: &mut Horn) -> Result<()> {
        let passed = Term::var("passed", Sort::Bool);
        let head = self.holds_if.apply([passed.clone()].into_iter().chain(self.variables()))?;
        horn.add([], passed.not()?, Some(head.clone()))?;
        Ok(horn.add([self.holds.apply(self.variables())?], Term::bool(true), Some(head))?)
    }
}

/// The clauses of these sites. Unless they must be `exact`, what is not linear arithmetic is left arbitrary.
fn clauses(
    sites: &Sites<'_>,
    chosen: impl Iterator<Item = usize>,
    predicates: &[Predicate],
    exact: bool,
) -> Result<Horn> {
    let mut horn = Horn::new();
    let mut conditional = vec![false; predicates.len()];
    for site in chosen.map(|at| &sites.all[at]) {
        let mut facts = Vec::from_iter(site.question.query.assertions().cloned());
        let mut scalars = Scalars::new(&facts);
        let mut simplified = |term: &Term| if exact { Ok(term.clone()) } else { scalars.term(term) };
        let mut arguments = |moment: usize| -> Result<Vec<Term>> {
            let moment = &sites.moments[moment];
            predicates[moment.looping]
                .arguments
                .iter()
                .map(|argument| simplified(&moment.encode(argument)?.term))
                .collect()
        };
        let mut premises = Vec::new();
        for &head in &site.heads {
            let moment = &sites.moments[head];
            let predicate = &predicates[moment.looping];
            let is_passed =
                moment.ledger.common_dominator(moment.region, site.question.point.region) == moment.region;
            conditional[moment.looping] |= !is_passed;
            premises.push(match is_passed {
                true => predicate.holds.apply(arguments(head)?)?,
                false => {
                    predicate.holds_if.apply([moment.path.clone()].into_iter().chain(arguments(head)?))?
                }
            });
            for lemma in &predicate.lemmas {
                facts.push(moment.path.implies(&moment.encode(lemma)?.term)?);
            }
        }
        let (head, span) = match site.duty {
            Duty::Goal(goal) => (None, goal.span),
            Duty::Invariant(moment, _) => {
                (Some(predicates[sites.moments[moment].looping].holds.apply(arguments(moment)?)?), None)
            }
        };
        horn.add(premises, simplified(&Term::all(facts)?)?, head)
            .map_err(|error| Error::limitation(error.to_string()).or_at(span))?;
    }
    predicates
        .iter()
        .zip(conditional)
        .filter(|(_, is_used)| *is_used)
        .try_for_each(|(each, _)| each.define_holds_if(&mut horn))?;
    Ok(horn)
}

impl Program {
    /// The obligations as Horn clauses, which have a solution if some invariants make them all hold.
    /// [`Horn::to_smtlib`] writes them in the format of CHC-COMP.
    ///
    /// That has no quantifiers and no uninterpreted functions, so a program that needs either is an error.
    pub fn horn_clauses(&self) -> Result<Horn, Error> {
        let loops = LoopInfo::all(self);
        let conditions = self.conditions()?;
        let sites = Sites::of(&conditions, &loops);
        let predicate = |(position, info): (usize, &LoopInfo<'_>)| {
            let arguments = info.scope.iter().map(Var::expr).chain(info.recalled.iter().map(Var::old));
            Predicate::new(position, info, arguments.collect(), Vec::new())
        };
        let predicates: Vec<_> = loops.iter().enumerate().map(predicate).collect::<Result<_>>()?;
        let mut horn = clauses(&sites, 0..sites.all.len(), &predicates, true)?;
        // An unlisted write fails whatever the invariants are.
        if conditions.obligations().iter().any(|obligation| obligation.kind() == crate::Kind::Modifies) {
            horn.add([], Term::bool(true), None)?;
        }
        Ok(horn)
    }
}

impl Bench<'_> {
    /// Adds the conjuncts of the solver's solutions as candidates. One obligation with no solution must not cost the
    /// others theirs.
    pub(super) fn ask_for_horn_solutions(&mut self, goals: &[usize], loops: &[usize], budget: &Budget) {
        if !self.session.solver().solves_horn() {
            return;
        }
        let Ok(predicates) = (0..self.loops.len()).map(|at| self.predicate(at)).collect::<Result<Vec<_>>>()
        else {
            return;
        };
        if self.solve(goals, loops, &predicates, budget).is_none() && goals.len() > 1 {
            for goal in goals.chunks(1).take(MAX_SINGLE_GOALS) {
                self.solve(goal, loops, &predicates, budget);
            }
        }
    }

    fn predicate(&self, looping: usize) -> Result<Predicate> {
        let info = &self.loops[looping];
        let mut arguments =
            self.guessers.get(&looping).map(|guesser| guesser.quantities()).unwrap_or_default();
        arguments.retain(|quantity| matches!(quantity.checked_ty(), Type::Int | Type::Real));
        arguments.extend(info.visible.iter().filter(|var| *var.ty() == Type::Bool).map(Var::expr));
        let settled = self
            .candidates
            .iter()
            .filter(|each| each.looping == looping && each.is_plain && each.standing == Standing::Settled);
        Predicate::new(
            looping,
            info,
            arguments,
            settled.map(|each| each.expr.clone()).take(MAX_LEMMAS).collect(),
        )
    }

    fn solve(
        &mut self,
        goals: &[usize],
        loops: &[usize],
        predicates: &[Predicate],
        budget: &Budget,
    ) -> Option<()> {
        let arrivals = loops.iter().flat_map(|&looping| self.sites.arrivals(looping)).map(|(site, _)| site);
        let horn = clauses(self.sites, arrivals.chain(goals.iter().copied()), predicates, false).ok()?;
        let time =
            budget.remaining_time().map_or(TIME_OF_A_SYSTEM, |left| TIME_OF_A_SYSTEM.min(left / 4 * 3));
        let HornAnswer::Solved(meanings) =
            self.session.solver().solve_clauses(&horn, &budget.clone().with_time(time)).ok()?
        else {
            return None;
        };
        for (function, meaning) in meanings {
            let Some(looping) = predicates.iter().position(|predicate| predicate.holds == function) else {
                continue;
            };
            let clauses = readback::clauses(&meaning, &predicates[looping].arguments);
            self.add(looping, clauses);
        }
        Some(())
    }
}
