//! Splits a start or a step into paths, on each of which everything is linear in the clocks.
//!
//! A path branches only on what an evaluation needs, so an input that nothing reads there costs nothing. A wide
//! input becomes one more dimension, after those of the state.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::cases::{self, Case};
use super::effort::{Done, Effort, Stuck};
use super::layout::{ANY, Kind, Layout, Location};
use super::values::{Obstacle, Values};
use super::zone::{Linear, Zone};
use crate::system::Terms;
use crate::system::bounds::Bounds;
use crate::system::choice::Alternative;
use crate::system::terms::{FALSE, Id};

const MOST_PATHS: usize = 1 << 15;
const MOST_DIMENSIONS: usize = 64;
/// Looking at this many nodes is a unit of work.
const VISITS_PER_WORK: usize = 8;

#[derive(Clone, Debug)]
pub(super) enum Task {
    /// Drops the paths on which a condition is false.
    Require(Id),
    /// Gives a variable's node one of the alternatives. Where `fails` holds, it may have any value.
    Assign { target: Id, alternatives: Vec<Alternative>, fails: Id },
    /// Gives a node a value.
    Evaluate(Id),
}

#[derive(Debug)]
pub(super) struct Path {
    /// Those of the state, and then the path's own.
    pub(super) dimensions: usize,
    /// All that the path depends on, whether or not the zone that it started from implies it.
    pub(super) guard: Vec<Linear>,
    /// The values of the inputs and free variables that were read.
    pub(super) chosen: Vec<(usize, Linear)>,
    pub(super) target: Location,
    /// The new value of each dimension of the state.
    pub(super) updates: Vec<Linear>,
    /// The observed conditions that hold.
    pub(super) marks: FixedBitSet,
}

/// What is to be done, and what is to be read off in the end.
pub(super) struct Job<'a> {
    pub(super) terms: &'a Terms,
    pub(super) kinds: &'a [Kind],
    pub(super) layout: &'a Layout,
    pub(super) tasks: &'a [Task],
    /// The nodes of the variables whose values a path may choose.
    pub(super) choosable: &'a [Id],
    pub(super) observed: &'a [Id],
    /// Whether the target is the next state, and not the present one.
    pub(super) is_step: bool,
}

/// How far a path has come: its task, and the alternative that it took there.
#[derive(Clone, Copy, Default)]
struct Cursor {
    task: usize,
    alternative: Option<usize>,
}

/// A path that waits for its turn. The latest to wait goes first, so the marks are still valid then.
struct Branch {
    cursor: Cursor,
    values_mark: usize,
    guard_mark: usize,
    constraints: SmallVec<[Linear; 2]>,
    decision: Option<(Id, Linear)>,
    zone: Rc<Zone>,
}

struct Walker<'a> {
    job: &'a Job<'a>,
    effort: &'a Effort<'a>,
    values: &'a mut Values,
    guard: Vec<Linear>,
    zone: Rc<Zone>,
    cursor: Cursor,
    waiting: Vec<Branch>,
}

impl Job<'_> {
    /// Each path from a location and a zone, with the part of the zone that takes it. With no location, no
    /// variable has a value yet.
    pub(super) fn paths(
        &self,
        values: &mut Values,
        (location, zone): (Option<&[i128]>, &Zone),
        effort: &Effort<'_>,
    ) -> Done<Vec<(Path, Rc<Zone>)>> {
        values.reset(self.terms);
        for place in &self.layout.places {
            if let Some(value) = location.and_then(|location| place.value(location)) {
                values.set(place.now, value);
            }
        }
        let (cursor, shared) = (Cursor::default(), Rc::new(zone.clone()));
        let mut walker =
            Walker { job: self, effort, values, guard: vec![], zone: shared, cursor, waiting: vec![] };
        walker.wait(cursor);
        let mut paths = Vec::new();
        while let Some(branch) = walker.waiting.pop() {
            if walker.follow(branch)? {
                paths.extend(walker.finish(location, zone)?);
                effort.budget.check_memory(paths.len() * 2 * zone.bytes())?;
            }
            if paths.len() > MOST_PATHS {
                return Err(Stuck::Unable("a step has too many cases for the timer engine"));
            }
        }
        Ok(paths)
    }
}

impl Walker<'_> {
    fn branch(&self, cursor: Cursor) -> Branch {
        Branch {
            cursor,
            values_mark: self.values.mark(),
            guard_mark: self.guard.len(),
            constraints: SmallVec::new(),
            decision: None,
            zone: self.zone.clone(),
        }
    }

    fn wait(&mut self, cursor: Cursor) {
        self.waiting.push(self.branch(cursor));
    }

    /// Goes on until the path is complete, which is true, or dies or branches.
    fn follow(&mut self, branch: Branch) -> Done<bool> {
        self.values.rewind(branch.values_mark);
        if let Some((id, value)) = branch.decision {
            self.values.set(id, value);
        }
        self.guard.truncate(branch.guard_mark);
        self.guard.extend(branch.constraints);
        self.zone = branch.zone;
        self.cursor = branch.cursor;
        while let Some(task) = self.job.tasks.get(self.cursor.task) {
            let goes_on = match *task {
                Task::Require(condition) => self.truth(condition)? == Some(true),
                Task::Evaluate(id) => self.value(id)?.is_some(),
                Task::Assign { target, ref alternatives, fails } => {
                    self.assign(target, alternatives, fails)?
                }
            };
            if !goes_on {
                return Ok(false);
            }
            self.cursor = self.after_task();
        }
        Ok(true)
    }

    fn after_task(&self) -> Cursor {
        Cursor { task: self.cursor.task + 1, alternative: None }
    }

    fn assign(&mut self, target: Id, alternatives: &[Alternative], fails: Id) -> Done<bool> {
        if fails != FALSE {
            match self.truth(fails)? {
                Some(false) => {}
                outcome => return Ok(outcome.is_some()),
            }
        }
        let Some(taken) = self.cursor.alternative.or((alternatives.len() == 1).then_some(0)) else {
            for alternative in (0..alternatives.len()).rev() {
                self.wait(Cursor { alternative: Some(alternative), ..self.cursor });
            }
            return Ok(false);
        };
        let taken = alternatives[taken];
        if self.truth(taken.condition)? != Some(true) {
            return Ok(false);
        }
        if taken.first != taken.last {
            let cases = self.members(target, self.job.terms.range_of(&taken))?;
            return self.split(target, cases, self.after_task()).map(|()| false);
        }
        let Some(value) = self.value(taken.first)? else { return Ok(false) };
        if self.kind(target) == Kind::Discrete && value.as_constant().is_none() {
            return self.split(target, cases::fixed(&value, &self.zone)?, self.after_task()).map(|()| false);
        }
        self.values.set(target, value);
        Ok(true)
    }

    fn variable(&self, id: Id) -> usize {
        self.job.terms.node(id).variable().expect("only a variable is assigned or lacks a value")
    }

    fn kind(&self, id: Id) -> Kind {
        self.job.kinds[self.variable(id)]
    }

    fn members(&self, id: Id, within: Bounds) -> Done<Vec<Case>> {
        cases::members(
            &self.job.terms.variables[self.variable(id)].members,
            self.kind(id),
            within,
            &self.zone,
        )
    }

    fn truth(&mut self, condition: Id) -> Done<Option<bool>> {
        Ok(self.value(condition)?.map(|value| value.constant == 1))
    }

    /// A node's value. With `None` the path has branched, and each branch will come to this task again.
    fn value(&mut self, root: Id) -> Done<Option<Linear>> {
        let terms = self.job.terms;
        let (found, visits) = self.values.evaluate(terms, root)?;
        self.effort.spend(1 + visits / VISITS_PER_WORK)?;
        let (id, cases) = match found {
            Ok(value) => return Ok(Some(value)),
            Err(Obstacle::Operation(id)) => (id, cases::pieces(&self.values.pieces(terms, id), &self.zone)?),
            Err(Obstacle::Variable(id)) => (id, self.members(id, Bounds::ANY)?),
            Err(Obstacle::Unfixed(id)) => {
                (id, cases::fixed(self.values.get(id).expect("only a value can be unfixed"), &self.zone)?)
            }
        };
        self.split(id, cases, self.cursor).map(|()| None)
    }

    fn split(&mut self, id: Id, cases: Vec<Case>, cursor: Cursor) -> Done<()> {
        for case in cases.into_iter().rev() {
            let dimensions = case.dimensions().max(self.zone.dimensions());
            if dimensions > MOST_DIMENSIONS {
                return Err(Stuck::Unable("the timer engine keeps at most 64 clocks and wide numbers"));
            }
            let is_known = dimensions == self.zone.dimensions();
            if is_known && case.constraints.iter().any(|each| self.zone.plainly_meets(&each.complement())) {
                continue;
            }
            let mut branch = self.branch(cursor);
            if !is_known || !case.constraints.iter().all(|each| self.zone.plainly_meets(each)) {
                self.effort.spend(self.zone.work())?;
                let Some(zone) = self.zone.grown(dimensions).meeting(&case.constraints)? else { continue };
                branch.zone = Rc::new(zone);
            }
            self.waiting.push(Branch {
                constraints: case.constraints,
                decision: Some((id, case.value)),
                ..branch
            });
        }
        Ok(())
    }

    fn finish(&self, location: Option<&[i128]>, start: &Zone) -> Done<Option<(Path, Rc<Zone>)>> {
        let Job { layout, choosable, observed, is_step, .. } = *self.job;
        let mut target = location.map_or_else(|| vec![ANY; layout.slots].into(), Location::from);
        let mut updates = Vec::with_capacity(layout.dimensions);
        for place in &layout.places {
            let value = self.values.get(if is_step { place.next } else { place.now });
            let (fixed, moving) = value.map_or(Ok((ANY, Linear::default())), |value| place.split(value))?;
            if let Some(slot) = place.slot {
                target[slot] = fixed;
            }
            updates.extend(place.dimension.map(|_| moving));
        }
        let chosen =
            choosable.iter().filter_map(|&id| Some((self.variable(id), self.values.get(id)?.clone())));
        let holds = |&mark: &usize| self.values.get(observed[mark]).is_some_and(|value| value.constant == 1);
        let mut path = Path {
            dimensions: self.zone.dimensions(),
            guard: self.guard.clone(),
            chosen: chosen.collect(),
            target,
            updates,
            marks: (0..observed.len()).filter(holds).collect(),
        };
        if !path.solve_equations(start.dimensions())? {
            return Ok(Some((path, self.zone.clone())));
        }
        Ok(start.grown(path.dimensions).meeting(&path.guard)?.map(|zone| (path, Rc::new(zone))))
    }
}

impl Path {
    /// Replaces each of the path's own dimensions that an equation of the guard gives, and says whether there was one.
    /// That shows `next(t) = t + 1` in a constraint to be a tick like any other.
    fn solve_equations(&mut self, first_own: usize) -> Done<bool> {
        let mut has_solved = false;
        for dimension in (first_own..self.dimensions).rev() {
            let is_equation =
                |each: &&Linear| each.coefficient(dimension) == 1 && self.guard.contains(&each.negated());
            let Some(zero) = self.guard.iter().find(is_equation).cloned() else { continue };
            let chosen = self.chosen.iter_mut().map(|(_, value)| value);
            for linear in self.guard.iter_mut().chain(&mut self.updates).chain(chosen) {
                *linear = linear.without(dimension, &zero)?;
            }
            has_solved = true;
        }
        Ok(has_solved)
    }
}
