//! Orders a relation into stages that fix its unknowns one by one.
//!
//! Every constraint is checked as soon as it can be, and every value is computed before any choice
//! that it does not depend on. Unknowns that only constraints fix go to the [`Solver`].

use std::collections::VecDeque;

use indexmap::IndexSet;

use super::code::{Compiler, Instruction, Slot, TooWide};
use super::narrow::Solver;
use crate::system::Terms;
use crate::system::relation::Relation;
use crate::system::terms::{FALSE, Id, Node, Primitive, TRUE};

/// Up to this many valuations are tried in turn, which costs less than propagating.
const MOST_ENUMERATED: u128 = 32;

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) stages: Vec<Stage>,
    pub(super) slots: Vec<i128>,
    /// The variables of the present state that are read.
    pub(super) loads: Vec<(usize, Slot)>,
}

#[derive(Debug)]
pub(super) struct Stage {
    pub(super) code: Vec<Instruction>,
    pub(super) action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub(super) variable: usize,
    pub(super) slot: Slot,
}

#[derive(Debug)]
pub(super) enum Action {
    Check(Slot),
    /// A value outside the domain is a dead end. Where `fails` is set, any value will do.
    Assign {
        target: Target,
        value: Slot,
        fails: Slot,
    },
    /// Each alternative is a condition, a first value and a last.
    Choose {
        target: Target,
        alternatives: Vec<[Slot; 3]>,
        fails: Slot,
    },
    Enumerate(Target),
    Solve(Solver),
    Finish {
        fails: Slot,
    },
}

#[derive(Clone, Copy)]
enum Task {
    Constraint,
    Assignment(usize),
    /// A constraint that gives a variable which nothing assigns the value of an expression.
    Equation(usize, Id),
}

struct Item {
    task: Task,
    holds: Id,
    reads: Vec<usize>,
    missing: usize,
    is_done: bool,
}

struct Planner<'a> {
    terms: &'a Terms,
    relation: &'a Relation,
    compiler: Compiler,
    stages: Vec<Stage>,
    items: Vec<Item>,
    is_known: Vec<bool>,
    /// For each variable, the item that gives it its value, and the items that read it.
    owner: Vec<Option<usize>>,
    readers: Vec<Vec<usize>>,
    /// Checks, then computed values, then choices.
    ready: [VecDeque<usize>; 3],
}

impl Plan {
    pub(super) fn new(terms: &Terms, relation: &Relation) -> Result<Self, TooWide> {
        let count = terms.variables.len();
        let mut planner = Planner {
            terms,
            relation,
            compiler: Compiler::default(),
            stages: Vec::new(),
            items: Vec::new(),
            is_known: terms.variables.iter().map(|each| each.is_input && !relation.is_step).collect(),
            owner: vec![None; count],
            readers: vec![Vec::new(); count],
            ready: Default::default(),
        };
        for (index, each) in relation.assignments.iter().enumerate() {
            planner.add(Task::Assignment(index), each.holds, each.reads.clone());
        }
        relation.constraints.iter().for_each(|&constraint| planner.add_constraint(constraint));
        planner.run()?;
        let Compiler { slots, variables, .. } = planner.compiler;
        let is_load = |&((variable, is_next), _): &((usize, bool), Slot)| {
            relation.is_step && !is_next && !terms.variables[variable].is_input
        };
        let loads =
            variables.into_iter().filter(is_load).map(|((variable, _), slot)| (variable, slot)).collect();
        Ok(Self { stages: planner.stages, slots, loads })
    }
}

impl Planner<'_> {
    fn add_constraint(&mut self, holds: Id) {
        let sides = match self.terms.node(holds) {
            Node::Binary(Primitive::Eq, a, b) => [(a, b), (b, a)],
            Node::Not(a) => [(a, FALSE); 2],
            _ => [(holds, TRUE); 2],
        };
        for (side, value) in sides {
            if let Node::Now(variable) | Node::Next(variable) = self.terms.node(side)
                && self.relation.is_open(self.terms.uses(side))
                && self.owner[variable].is_none()
                && let reads = self.relation.unknowns(self.terms, [value])
                && !reads.contains(&variable)
            {
                return self.add(Task::Equation(variable, value), holds, reads);
            }
        }
        self.add(Task::Constraint, holds, self.relation.unknowns(self.terms, [holds]));
    }

    fn variable_of(&self, task: Task) -> Option<usize> {
        match task {
            Task::Constraint => None,
            Task::Assignment(index) => Some(self.relation.assignments[index].variable),
            Task::Equation(variable, _) => Some(variable),
        }
    }

    fn add(&mut self, task: Task, holds: Id, reads: Vec<usize>) {
        let item = self.items.len();
        self.variable_of(task).into_iter().for_each(|variable| self.owner[variable] = Some(item));
        reads.iter().for_each(|&variable| self.readers[variable].push(item));
        self.items.push(Item { task, holds, missing: reads.len(), reads, is_done: false });
        self.queue_if_ready(item);
    }

    fn queue_if_ready(&mut self, item: usize) {
        let rank = match self.items[item].task {
            _ if self.items[item].missing > 0 => return,
            Task::Constraint => 0,
            Task::Assignment(index) if self.single_value(index).is_none() => 2,
            Task::Assignment(_) | Task::Equation(..) => 1,
        };
        self.ready[rank].push_back(item);
    }

    fn single_value(&self, assignment: usize) -> Option<Id> {
        match self.relation.assignments[assignment].alternatives[..] {
            [only] if only.first == only.last && only.condition == TRUE => Some(only.first),
            _ => None,
        }
    }

    fn run(&mut self) -> Result<(), TooWide> {
        // What the present state alone decides is computed once, before any choice.
        let parts = self.items.iter().map(|item| item.holds).chain([self.relation.fails]);
        let is_closed = |id: &Id| !self.relation.is_open(self.terms.uses(*id));
        for id in self.terms.cone(parts, |_| false).into_iter().filter(is_closed) {
            self.compiler.compile(self.terms, id)?;
        }
        let constraints = self.relation.assignments.len()..self.items.len();
        for item in constraints
            .clone()
            .filter(|&item| matches!(self.items[item].task, Task::Constraint))
            .chain(0..constraints.end)
            .collect::<Vec<_>>()
        {
            self.drain()?;
            while !self.items[item].is_done {
                self.unblock(item)?;
                self.drain()?;
            }
        }
        // Checked here, the faults are not computed again for each value of the variables left.
        let fails = self.relation.fails;
        for variable in self.relation.unknowns(self.terms, [fails]) {
            self.enumerate(variable);
        }
        let fails = self.compiler.compile(self.terms, fails)?;
        (0..self.is_known.len()).for_each(|variable| self.enumerate(variable));
        self.emit(Action::Finish { fails });
        Ok(())
    }

    fn drain(&mut self) -> Result<(), TooWide> {
        while let Some(item) = self.ready.iter_mut().find_map(VecDeque::pop_front) {
            if std::mem::replace(&mut self.items[item].is_done, true) {
                continue;
            }
            let Item { task, holds, .. } = self.items[item];
            let target = self
                .variable_of(task)
                .filter(|&variable| !self.is_known[variable])
                .map(|variable| self.target(variable));
            let single = if let Task::Assignment(index) = task { self.single_value(index) } else { None };
            let mut compile = |id| self.compiler.compile(self.terms, id);
            let action = match (task, target) {
                (Task::Constraint, _) | (_, None) => Action::Check(compile(holds)?),
                (Task::Equation(_, value), Some(target)) => {
                    Action::Assign { target, value: compile(value)?, fails: compile(FALSE)? }
                }
                (Task::Assignment(index), Some(target)) => {
                    let assignment = &self.relation.assignments[index];
                    let fails = compile(assignment.fails)?;
                    let alternatives = assignment.alternatives.iter().map(|each| {
                        Ok([compile(each.condition)?, compile(each.first)?, compile(each.last)?])
                    });
                    match single {
                        Some(value) => Action::Assign { target, value: compile(value)?, fails },
                        None => Action::Choose {
                            target,
                            alternatives: alternatives.collect::<Result<_, _>>()?,
                            fails,
                        },
                    }
                }
            };
            self.emit(action);
            target.into_iter().for_each(|target| self.learn(target.variable));
        }
        Ok(())
    }

    /// Fixes some of the unknowns that `first` waits for.
    fn unblock(&mut self, first: usize) -> Result<(), TooWide> {
        let (mut group, mut unknowns, mut seen) = (IndexSet::from([first]), IndexSet::new(), 0);
        while let Some(&item) = group.get_index(seen) {
            for &variable in &self.items[item].reads {
                if !self.is_known[variable] && unknowns.insert(variable) {
                    let is_check = |&item: &usize| matches!(self.items[item].task, Task::Constraint);
                    let linked =
                        self.readers[variable].iter().copied().filter(is_check).chain(self.owner[variable]);
                    group.extend(linked.filter(|&item| !self.items[item].is_done));
                }
            }
            seen += 1;
        }
        let free =
            Vec::from_iter(unknowns.iter().copied().filter(|&variable| self.owner[variable].is_none()));
        let size = |&variable: &usize| {
            self.terms.variables[variable].members.last_index().map_or(u128::MAX, |last| last + 1)
        };
        let is_small = free.iter().map(size).fold(1, u128::saturating_mul) <= MOST_ENUMERATED;
        if let Some(&variable) = free.first()
            && (is_small || !matches!(self.items[first].task, Task::Constraint))
        {
            self.enumerate(variable);
            return Ok(());
        }
        unknowns
            .extend(self.variable_of(self.items[first].task).filter(|&variable| !self.is_known[variable]));
        let targets = Vec::from_iter(
            free.iter()
                .copied()
                .chain(unknowns)
                .collect::<IndexSet<_>>()
                .into_iter()
                .map(|variable| self.target(variable)),
        );
        let earlier = self.compiler.code.len();
        let roots = group.iter().map(|&item| self.compiler.compile(self.terms, self.items[item].holds));
        let roots = roots.collect::<Result<_, _>>()?;
        let solver = Solver::new(targets.clone(), self.compiler.code[earlier..].to_vec(), roots);
        // The solver's code runs again on each solution, for the stages that share its results.
        let shared = self.compiler.code.split_off(earlier);
        self.emit(Action::Solve(solver));
        self.compiler.code = shared;
        group.into_iter().for_each(|item| self.items[item].is_done = true);
        targets.into_iter().for_each(|target| self.learn(target.variable));
        Ok(())
    }

    fn enumerate(&mut self, variable: usize) {
        if !self.is_known[variable] {
            let target = self.target(variable);
            self.emit(Action::Enumerate(target));
            self.learn(variable);
        }
    }

    fn target(&mut self, variable: usize) -> Target {
        let is_next = self.relation.is_step && !self.terms.variables[variable].is_input;
        Target { variable, slot: self.compiler.variable(variable, is_next) }
    }

    fn emit(&mut self, action: Action) {
        self.stages.push(Stage { code: std::mem::take(&mut self.compiler.code), action });
    }

    fn learn(&mut self, variable: usize) {
        self.is_known[variable] = true;
        for item in self.readers[variable].clone() {
            self.items[item].missing -= 1;
            self.queue_if_ready(item);
        }
    }
}
