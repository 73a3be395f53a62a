//! What is reachable: a state or a step that meets a condition, a fault, a dead end.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::effort::{Done, Effort, Stuck};
use super::layout::{Layout, kind_by_size};
use super::paths::{Job, Task};
use super::program::{Program, Source};
use super::search::Search;
use super::values::Values;
use super::witness::Hop;
use super::zone::{Linear, Zone};
use crate::system::Terms;
use crate::system::legs::{Leg, Legs};
use crate::system::replay::Row;
use crate::system::terms::{FALSE, Id};

/// Whether a condition can hold at all is only worth this much work.
const WORK_PER_CONDITION: u64 = 1 << 12;

/// Tells whether conditions hold of any values of the variables.
pub(super) struct Possibility {
    values: Values,
    kinds: Vec<super::layout::Kind>,
}

impl Possibility {
    pub(super) fn new(terms: &Terms) -> Self {
        let kinds = terms.variables.iter().map(|variable| kind_by_size(&variable.members)).collect();
        Self { values: Values::default(), kinds }
    }

    /// A condition that is too hard to tell is possible.
    pub(super) fn is_possible(&mut self, terms: &Terms, condition: Id, effort: &Effort<'_>) -> Done<bool> {
        if condition == FALSE {
            return Ok(false);
        }
        effort.budget.check()?;
        let job = Job {
            terms,
            kinds: &self.kinds,
            layout: &Layout::default(),
            tasks: &[Task::Require(condition)],
            choosable: &[],
            observed: &[],
            is_step: false,
        };
        let paths = job.paths(
            &mut self.values,
            (None, &Zone::new(0)),
            &Effort::new(WORK_PER_CONDITION, effort.budget),
        );
        Ok(!paths.is_ok_and(|paths| paths.is_empty()))
    }
}

/// A finite run that meets a condition.
pub(super) struct Reached {
    /// It ends in the state that meets it, or that the step which does leaves.
    pub(super) run: Legs,
    /// Where that step leads.
    pub(super) next: Option<Row>,
}

impl Source<'_> {
    /// A run to a state that meets a condition, or if it `is_step` to such a step.
    pub(super) fn reach(self, condition: Id, is_step: bool) -> Done<Option<Reached>> {
        let program = self.system([condition]);
        let mut search = Search::new(&program)?;
        let mut is_in_doubt = false;
        while let Some(node) = search.next() {
            let (location, zone) = (search.location(node), &search.nodes[node].zone);
            let meeting = if is_step { Program::steps_meeting } else { Program::states_meeting };
            for (path, source) in meeting(&program, condition, location, zone)? {
                is_in_doubt = true;
                let Some(point) = program.pick(&source, &[])? else { continue };
                let Some(mut hops) = unless_lost(search.hops_to(node, &point))? else { continue };
                let last = Hop::single(location, point, Rc::new(path));
                let target = last.target()?;
                hops.push(last);
                let mut run = program.legs(self.problem, &hops, None)?;
                if is_step {
                    run.legs.push(Leg::single(program.row(
                        self.problem,
                        &target.location,
                        &target.point,
                        None,
                    )?));
                }
                let mut run = program.cone.completed(self.problem, run);
                let next = if is_step { run.pop() } else { None };
                return Ok(Some(Reached { run, next }));
            }
            search.expand(node)?;
        }
        if is_in_doubt { Err(Stuck::NoRun) } else { Ok(None) }
    }

    /// Fails with the fault, if one of `evaluated` fails where `fails` says.
    pub(super) fn rule_out(self, fails: Id, is_step: bool, evaluated: &[Id]) -> Done<()> {
        let Some(Reached { run, next }) = self.reach(fails, is_step)? else { return Ok(()) };
        let now = run.last_row().ok_or(Stuck::NoRun)?;
        Err(self.problem.fault(&run, evaluated, &now, next.as_ref().unwrap_or(&now)).into())
    }

    /// `possible` has the conditions under which assignments fail, as far as any values meet them.
    pub(super) fn rule_out_failing_start(self, possible: &FxHashSet<Id>) -> Done<()> {
        let start = &self.problem.relations.start;
        let program = self.system([]);
        let causes = start.assignments.iter().map(|each| each.fails).filter(|fails| possible.contains(fails));
        for cause in causes.chain([start.constraints_fail]).filter(|&id| id != FALSE) {
            if let Some((path, source)) = program.starts_meeting(cause)?.into_iter().next() {
                let point = program.pick(&source, &[])?.ok_or(Stuck::NoRun)?;
                let state = Hop::single(&path.target.clone(), point, Rc::new(path)).target()?;
                let row = program.row(self.problem, &state.location, &state.point, None)?;
                return Err(self.problem.fault(&Legs::default(), &start.evaluated, &row, &row).into());
            }
        }
        Ok(())
    }

    /// A run to a state that has no successor.
    pub(super) fn dead_end(self) -> Done<Option<Legs>> {
        let step = &self.problem.relations.step;
        if step.constraints.is_empty() {
            return Ok(None);
        }
        let program = self.system([]);
        let mut search = Search::new(&program)?;
        while let Some(node) = search.next() {
            let location = search.location(node);
            if let Some(stuck) = program.without_successors(location, &search.nodes[node].zone)?.first() {
                let point = program.pick(stuck, &[])?.ok_or(Stuck::NoRun)?;
                let mut run = program.legs(self.problem, &search.hops_to(node, &point)?, None)?;
                run.legs.push(Leg::single(program.row(self.problem, location, &point, None)?));
                return Ok(Some(program.cone.completed(self.problem, run)));
            }
            search.expand(node)?;
        }
        Ok(None)
    }
}

impl Program<'_> {
    /// The parts of a zone from which no path leads.
    fn without_successors(&self, location: &[i128], zone: &Zone) -> Done<Vec<Zone>> {
        let state = Vec::from_iter((0..zone.dimensions()).map(|dimension| Linear::term(dimension, 1)));
        let mut stuck = vec![zone.clone()];
        let mut is_in_doubt = false;
        for (_, source) in self.steps(location, zone)? {
            let enabled = source.image(&state)?;
            // An inexact shadow may hide a state that has no step.
            is_in_doubt |= !enabled.is_exact;
            let Some(enabled) = enabled.zone.filter(|_| enabled.is_exact) else { continue };
            self.effort.spend(stuck.len() * zone.dimensions() * enabled.work())?;
            stuck = stuck.iter().map(|part| part.without(&enabled)).collect::<Done<Vec<_>>>()?.concat();
            if stuck.is_empty() {
                return Ok(stuck);
            }
        }
        if is_in_doubt {
            Err(Stuck::Unable("the timer engine cannot tell whether a state has a successor"))
        } else {
            Ok(stuck)
        }
    }
}

/// `None` where the zones were too coarse to lead to a run.
pub(super) fn unless_lost<T>(found: Done<T>) -> Done<Option<T>> {
    match found {
        Err(Stuck::NoRun) => Ok(None),
        other => other.map(Some),
    }
}
