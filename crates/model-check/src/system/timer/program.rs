//! The part of a system that a question depends on, with a formula's monitor, ready to be stepped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::effort::{Done, Effort};
use super::layout::{Kind, Layout};
use super::monitor::{Monitor, Slack};
use super::paths::{Job, Path, Task};
use super::values::Values;
use super::zone::Zone;
use crate::Fairness;
use crate::graph::Condition;
use crate::system::Terms;
use crate::system::bounds::Bounds;
use crate::system::choice::Alternative;
use crate::system::cone::Cone;
use crate::system::relation::Relation;
use crate::system::replay::Problem;
use crate::system::terms::{FALSE, Id, TRUE};

/// The observed condition that the monitor has run out of clocks.
pub(super) const CROWDED: usize = 0;
/// The observed condition that a measured hole lasts another step.
pub(super) const LASTS: usize = 1;

pub(super) type Paths = Vec<(Path, Rc<Zone>)>;

/// A monitor's clock that may be taken to be worse for a violation than it is, which keeps zones few.
pub(super) struct Relaxed {
    pub(super) dimension: usize,
    pub(super) slack: Slack,
    pub(super) bounds: Bounds,
}

/// A start or a step as tasks.
struct Rules {
    tasks: Vec<Task>,
    /// The same, but an assignment that fails allows any value.
    tolerant: Vec<Task>,
}

pub(super) struct Program<'a> {
    pub(super) terms: Terms,
    pub(super) cone: Cone,
    pub(super) layout: Layout,
    pub(super) relaxed: Vec<Relaxed>,
    /// What a cycle must meet, over the observed conditions.
    pub(super) fairness: Vec<Condition>,
    pub(super) observed: Vec<Id>,
    pub(super) effort: &'a Effort<'a>,
    /// Whether a leap may be taken where that adds points which no run has.
    pub(super) may_blur: bool,
    /// Whether one was.
    pub(super) has_blurred: &'a Cell<bool>,
    kinds: Vec<Kind>,
    start: Rules,
    step: Rules,
    choosable: Vec<Id>,
    values: RefCell<Values>,
}

/// What all the programs of one question are made from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) problem: &'a Problem,
    pub(super) kinds: &'a [Kind],
    pub(super) core: &'a Cone,
    pub(super) effort: &'a Effort<'a>,
    pub(super) may_blur: bool,
    pub(super) has_blurred: &'a Cell<bool>,
}

impl<'a> Source<'a> {
    /// The system alone, as far as `roots` depend on it.
    pub(super) fn system(self, roots: impl IntoIterator<Item = Id>) -> Program<'a> {
        let Source { problem, effort, may_blur, has_blurred, .. } = self;
        let mut terms = problem.system.terms.fork();
        let cone = self.core.with(problem, roots);
        // A dead end is found among zones, so no constraint may depend on a variable that a location leaves open.
        let constrained =
            Cone::empty(problem).with(problem, problem.relations.step.constraints.iter().copied());
        let (mut layout, mut choosable, mut settled) = (Layout::default(), Vec::new(), Vec::new());
        for variable in cone.variables() {
            let is_input = terms.variables[variable].is_input;
            let kind = self.kinds[variable];
            if !is_input {
                layout.add(&mut terms, variable, kind);
            }
            if !is_input && (kind != Kind::Discrete || constrained.contains(variable)) {
                settled.push(variable);
            } else {
                choosable.push(terms.variable(variable, false));
            }
        }
        let [start, step] = [&problem.relations.start, &problem.relations.step]
            .map(|relation| Rules::new(&mut terms, relation, &cone, &settled));
        Program {
            terms,
            cone,
            layout,
            relaxed: Vec::new(),
            fairness: Vec::new(),
            observed: vec![FALSE; 2],
            effort,
            may_blur,
            has_blurred,
            kinds: self.kinds.to_vec(),
            start,
            step,
            choosable,
            values: RefCell::default(),
        }
    }
}

impl Rules {
    /// The `settled` variables get a value even if nothing assigns or reads them.
    fn new(terms: &mut Terms, relation: &Relation, cone: &Cone, settled: &[usize]) -> Self {
        let mut rules = Self { tasks: Vec::new(), tolerant: Vec::new() };
        for assignment in relation.assignments.iter().filter(|each| cone.contains(each.variable)) {
            let target = terms.variable(assignment.variable, relation.is_step);
            let assign =
                |fails| Task::Assign { target, alternatives: assignment.alternatives.clone(), fails };
            rules.tasks.push(assign(FALSE));
            rules.tolerant.push(assign(assignment.fails));
        }
        for tasks in [&mut rules.tasks, &mut rules.tolerant] {
            require(tasks, terms, &relation.constraints, relation.is_step);
            tasks.extend(
                settled.iter().map(|&variable| Task::Evaluate(terms.variable(variable, relation.is_step))),
            );
        }
        rules
    }
}

/// A condition comes first, where it prunes most, unless it reads what the tasks assign.
fn require(tasks: &mut Vec<Task>, terms: &Terms, conditions: &[Id], is_step: bool) {
    let (late, early): (Vec<Id>, Vec<Id>) =
        conditions.iter().partition(|&&id| !is_step || terms.uses(id).next);
    tasks.splice(0..0, early.into_iter().map(Task::Require));
    tasks.extend(late.into_iter().map(Task::Require));
}

impl Program<'_> {
    /// Adds a monitor that was built on this program's terms, and the system's fairness.
    pub(super) fn watch(&mut self, monitor: &Monitor, fairness: &[Fairness<Id>]) {
        self.kinds.resize(self.terms.variables.len(), Kind::Discrete);
        for register in &monitor.registers {
            let variable = register.variable;
            if let Some(slack) = register.clock {
                self.kinds[variable] = Kind::Numeric(1);
                let bounds = self.terms.variables[variable].members.bounds;
                let relaxed = Relaxed { dimension: self.layout.dimensions, slack, bounds };
                self.relaxed.extend((slack != Slack::None).then_some(relaxed));
            }
            self.layout.add(&mut self.terms, variable, self.kinds[variable]);
            for (rules, value, is_next) in
                [(&mut self.start, register.first, false), (&mut self.step, register.next, true)]
            {
                let alternatives = vec![Alternative { condition: TRUE, first: value, last: value }];
                rules.tasks.push(Task::Assign {
                    target: self.terms.variable(variable, is_next),
                    alternatives,
                    fails: FALSE,
                });
            }
        }
        require(&mut self.step.tasks, &self.terms, &monitor.constraints, true);
        self.observed = vec![monitor.is_crowded, monitor.lasts];
        for condition in
            fairness.iter().cloned().chain(monitor.promises.iter().copied().map(Fairness::Justice))
        {
            let mut observe = |id| {
                self.observed.push(id);
                self.observed.len() - 1
            };
            self.fairness.push(match condition {
                Fairness::Justice(response) => Condition { trigger: None, response: observe(response) },
                Fairness::Compassion(trigger, response) => {
                    Condition { trigger: Some(observe(trigger)), response: observe(response) }
                }
            });
        }
        self.step.tasks.extend(self.observed.iter().copied().map(Task::Evaluate));
    }

    fn paths(&self, tasks: &[Task], from: (Option<&[i128]>, &Zone), is_step: bool) -> Done<Paths> {
        let Self { terms, kinds, layout, choosable, observed, .. } = self;
        let job = Job { terms, kinds, layout, tasks, choosable, observed, is_step };
        job.paths(&mut self.values.borrow_mut(), from, self.effort)
    }

    pub(super) fn starts(&self) -> Done<Paths> {
        self.paths(&self.start.tasks, (None, &Zone::new(0)), false)
    }

    pub(super) fn steps(&self, location: &[i128], zone: &Zone) -> Done<Paths> {
        self.paths(&self.step.tasks, (Some(location), zone), true)
    }

    /// The starts that meet a condition, on which an evaluation may fail.
    pub(super) fn starts_meeting(&self, condition: Id) -> Done<Paths> {
        let mut tasks = self.start.tolerant.clone();
        require(&mut tasks, &self.terms, &[condition], false);
        self.paths(&tasks, (None, &Zone::new(0)), false)
    }

    /// The steps of the system that meet a condition, on which an evaluation may fail.
    pub(super) fn steps_meeting(&self, condition: Id, location: &[i128], zone: &Zone) -> Done<Paths> {
        let mut tasks = self.step.tolerant.clone();
        require(&mut tasks, &self.terms, &[condition], true);
        self.paths(&tasks, (Some(location), zone), true)
    }

    /// The states that meet a condition, as paths that lead back to them.
    pub(super) fn states_meeting(&self, condition: Id, location: &[i128], zone: &Zone) -> Done<Paths> {
        self.paths(&[Task::Require(condition)], (Some(location), zone), false)
    }

    /// Whether some state meets a condition.
    pub(super) fn meets(&self, condition: Id, location: &[i128], zone: &Zone) -> Done<bool> {
        Ok(!self.states_meeting(condition, location, zone)?.is_empty())
    }
}
