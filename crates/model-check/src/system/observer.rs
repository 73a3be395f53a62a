//! A formula's violations as more variables of the system, so that a bounded formula becomes an invariant.
//!
//! A gate that does not look ahead has a value. Any other is *asked* to hold by the gates above it, and passes the
//! demand on or keeps it as a debt. Where it has a choice it reads an input of its own, and a demand that is not met
//! makes it *give up*. It never blocks a step. A run has violated the formula, however it goes on, once the observer
//! owes nothing and has not given up.
//!
//! Certificates print it, so unlike the engines' own automata it is written to be read.

use certes_mtl_core::{Context, Formula};

use super::bounds::Bounds;
use super::choice::Alternative;
use super::relation::Relations;
use super::replay::Problem;
use super::terms::{FALSE, Id, Primitive, TRUE, Variable};
use super::types::Members;
use super::{Expr, Moment, System, Terms, Type};
use crate::tableau::{Gate, Gates, Mode, Width};

/// A delay that may be asked for again before it is over has a bit for each step.
const LONGEST_QUEUE: u64 = 1024;

/// A system with an observer.
pub(crate) struct Observed {
    pub(crate) problem: Problem,
    /// How many of the variables are the system's own.
    pub(crate) own: usize,
    /// Nothing is owed, and the observer has not given up.
    pub(crate) is_violated: Id,
    /// If a violation must keep up some `G` from the start, as it must an assumption: that nothing else is owed, and the
    /// observer has not given up. Every violation passes through such a state.
    pub(crate) is_violated_so_far: Option<Id>,
    pub(crate) has_given_up: Id,
    /// What infinitely many steps must meet, for a run on which something is always owed to be a violation.
    pub(crate) promises: Vec<Id>,
    /// Whether every violation shows after finitely many steps.
    pub(crate) is_safety: bool,
    /// That an atom cannot be evaluated.
    pub(crate) atom_fails: Id,
    /// A constant that stands for the width of a hole, so that one observer serves for every width.
    pub(crate) width: Option<Register>,
    clocks: Vec<Register>,
}

#[derive(Clone, Copy)]
pub(crate) struct Register {
    pub(crate) variable: usize,
    pub(crate) now: Id,
}

struct Builder<'a> {
    system: &'a mut System,
    gates: &'a Gates<Expr>,
    /// For each gate that does not look ahead, its value.
    values: Vec<Option<Id>>,
    /// For each gate, whether it must hold here.
    asked: Vec<Id>,
    /// Each register with its first value and its next.
    registers: Vec<(Register, Id, Id)>,
    clocks: Vec<Register>,
    debts: Vec<Id>,
    failures: Vec<Id>,
    promises: Vec<Id>,
    is_safety: bool,
    /// The width of the hole, and the most that it can be.
    hole: Option<(Register, Option<u64>)>,
    /// The gate at hand, after which its variables are named.
    gate: usize,
}

impl System {
    /// Declares a variable of an observer, under a name that no other has.
    pub(crate) fn auxiliary(&mut self, mut name: String, members: Members, is_input: bool) -> Register {
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        self.terms.variables.push(Variable { name, members, is_input });
        let variable = self.terms.variables.len() - 1;
        Register { variable, now: self.terms.variable(variable, false) }
    }

    /// Assigns it values that are known to lie in its domain.
    pub(crate) fn drive(&mut self, register: Register, first: Option<Id>, next: Id) {
        for (moment, value) in
            first.map(|first| (Moment::Initially, first)).into_iter().chain([(Moment::Next, next)])
        {
            let always = Alternative { condition: TRUE, first: value, last: value };
            self.assignments.insert((register.variable, moment), (vec![always], Default::default()));
        }
    }
}

pub(crate) const BOOLEAN: Members = Members { ty: Type::Bool, bounds: Bounds::BOOLEAN, list: None };

impl Observed {
    pub(crate) fn new(problem: &Problem, formula: &Formula<Expr>) -> Result<Self, &'static str> {
        Self::of_gates(problem, &Gates::violating(formula), None)
    }

    /// For a context with one hole, whose width is one of two, or else any.
    pub(crate) fn of_context(
        problem: &Problem,
        context: &Context<Expr>,
        widths: Option<[u64; 2]>,
    ) -> Result<Self, &'static str> {
        let listed = widths.map(|[first, second]| vec![first.min(second).into(), first.max(second).into()]);
        let bounds = listed.as_ref().map_or(Bounds::ANY, |list: &Vec<i128>| Bounds::new(list[0], list[1]));
        let list = listed.filter(|list| list[1] - list[0] > 1);
        Self::of_gates(
            problem,
            &Gates::around(context, Mode::Measured),
            Some(Members { ty: Type::Int, bounds, list }),
        )
    }

    fn of_gates(
        problem: &Problem,
        gates: &Gates<Expr>,
        widths: Option<Members>,
    ) -> Result<Self, &'static str> {
        let mut system = problem.system.fork();
        let own = system.terms.variables.len();
        let demands = gates.demands(gates.root);
        let used = || gates.gates.iter().copied().enumerate().filter(|&(index, _)| demands[index] > 0);
        let is_too_long = |(index, gate)| match gate {
            Gate::Later(steps, _) => steps > LONGEST_QUEUE && demands[index] > 1,
            Gate::Earlier { steps, .. } => steps > LONGEST_QUEUE,
            _ => false,
        };
        if used().any(is_too_long) {
            return Err("an interval that is needed at many positions starts past the limit of 1,024 steps");
        }
        let hole = widths.map(|widths| {
            let most = widths.bounds.high.try_into().ok();
            let width = system.auxiliary("monitor.width".to_owned(), widths, false);
            system.drive(width, None, width.now);
            (width, most)
        });
        let mut builder = Builder {
            system: &mut system,
            gates,
            values: vec![None; gates.gates.len()],
            asked: vec![FALSE; gates.gates.len()],
            registers: Vec::new(),
            clocks: Vec::new(),
            debts: Vec::new(),
            failures: Vec::new(),
            promises: Vec::new(),
            is_safety: true,
            hole,
            gate: 0,
        };

        // 1. From the atoms up: values, and what the past operators remember.
        for (index, gate) in used() {
            builder.gate = index;
            builder.values[index] = builder.value(gate);
        }

        // 2. From the root down: demands, and what the future operators owe.
        builder.gate = gates.root;
        let starts = builder.flag("starts", true);
        builder.owe(starts, FALSE);
        builder.ask(gates.root, starts.now);
        let standing = gates.standing();
        let mut passing_debts = vec![starts.now];
        for (index, gate) in used().rev() {
            let known = builder.debts.len();
            builder.gate = index;
            builder.meet(gate, demands[index] == 1);
            if !standing[index] {
                passing_debts.extend(&builder.debts[known..]);
            }
        }

        // 3. An observer that has given up rests, so that it adds few states.
        let Builder { registers, clocks, debts, failures, promises, is_safety, .. } = builder;
        let gave_up = system.auxiliary("monitor.gave_up".to_owned(), BOOLEAN, false);
        let gives_up = system.terms.any_of([gave_up.now].into_iter().chain(failures));
        system.drive(gave_up, Some(FALSE), gives_up);
        for (register, first, next) in registers {
            let rest = system.terms.small(0, system.terms.ty(first));
            let next = system.terms.conditional(gives_up, rest, next);
            system.drive(register, Some(first), next);
        }
        let terms = &mut system.terms;
        let is_open = terms.any_of(debts.into_iter().chain([gave_up.now]));
        let is_violated = terms.negated(is_open);
        let is_violated_so_far = gates.has_assumption().then(|| {
            let is_open = terms.any_of(passing_debts.into_iter().chain([gave_up.now]));
            terms.negated(is_open)
        });
        let failures = Vec::from_iter(gates.atoms.iter().map(|atom| terms.fails(atom.index())));
        let atom_fails = terms.any_of(failures);
        let mut observed = Self {
            problem: Problem { system, relations: problem.relations.clone(), duration: None },
            own,
            is_violated,
            is_violated_so_far,
            has_given_up: gave_up.now,
            promises,
            is_safety,
            atom_fails,
            width: hole.map(|(width, _)| width),
            clocks,
        };
        observed.refresh();
        Ok(observed)
    }

    /// Takes in the variables that have been added. An atom's fault is not theirs, and is asked about separately.
    pub(crate) fn refresh(&mut self) {
        let Problem { system, relations, .. } = &mut self.problem;
        let whole = Relations::new(system).expect("an observer reads no next value of its own");
        for (relation, whole) in [(&mut relations.start, whole.start), (&mut relations.step, whole.step)] {
            relation.assignments.retain(|each| each.variable < self.own);
            for mut added in whole.assignments.into_iter().filter(|each| each.variable >= self.own) {
                let target = system.terms.variable(added.variable, whole.is_step);
                added.holds = system.terms.operation(Primitive::Eq, target, added.alternatives[0].first);
                added.fails = FALSE;
                // No clock is negative, so this follows. But a solver would find it only case by case.
                if let Some(clock) =
                    self.clocks.iter().find(|clock| whole.is_step && clock.variable == added.variable)
                {
                    let terms = &mut system.terms;
                    let one = terms.small(1, Type::Int);
                    let later = terms.operation(Primitive::Add, clock.now, one);
                    let skips = terms.operation(Primitive::Lt, later, target);
                    let ticks = terms.negated(skips);
                    added.holds = terms.both(added.holds, ticks);
                }
                relation.assignments.push(added);
            }
        }
    }

    /// From now on a violation counts only once the run has gone on for so many more steps, as an endless one does.
    pub(crate) fn linger(&mut self, steps: u64) {
        let system = &mut self.problem.system;
        let members = Members { ty: Type::Int, bounds: Bounds::new(0, steps.into()), list: None };
        let since = system.auxiliary("monitor.since_violation".to_owned(), members, false);
        let terms = &mut system.terms;
        let [zero, one, most] = [0, 1, steps].map(|count| terms.small(count.into(), Type::Int));
        let has_begun = terms.operation(Primitive::Lt, zero, since.now);
        let is_due = terms.either(has_begun, self.is_violated);
        let has_room = terms.operation(Primitive::Lt, since.now, most);
        let counts = terms.both(is_due, has_room);
        let later = terms.operation(Primitive::Add, since.now, one);
        let next = terms.conditional(counts, later, since.now);
        self.is_violated = terms.negated(has_room);
        system.drive(since, Some(zero), next);
        self.refresh();
    }

    /// That the hole has this width, which no step changes.
    pub(crate) fn has_width(&mut self, width: u64) -> Id {
        let terms = &mut self.problem.system.terms;
        let width = terms.small(width.into(), Type::Int);
        self.width.map_or(TRUE, |own| terms.operation(Primitive::Eq, own.now, width))
    }

    /// That the formula has been violated, with this width in its hole.
    pub(crate) fn is_violated_at(&mut self, width: u64) -> Id {
        let has_width = self.has_width(width);
        self.problem.system.terms.both(self.is_violated, has_width)
    }
}

impl Builder<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.system.terms
    }

    fn register(&mut self, role: &str, members: Members, first: i128) -> Register {
        let first = self.terms().small(first, members.ty);
        let register = self.system.auxiliary(format!("monitor.{role}{}", self.gate), members, false);
        self.registers.push((register, first, first));
        register
    }

    fn flag(&mut self, role: &str, first: bool) -> Register {
        self.register(role, BOOLEAN, first.into())
    }

    fn counter(&mut self, role: &str, most: Option<u64>) -> Register {
        let bounds = most.map_or(Bounds::ANY, |most| Bounds::new(0, most.into()));
        self.register(role, Members { ty: Type::Int, bounds, list: None }, 0)
    }

    fn guess(&mut self) -> Id {
        self.system.auxiliary(format!("monitor.guess{}", self.gate), BOOLEAN, true).now
    }

    fn update(&mut self, register: Register, next: Id) {
        let found = self.registers.iter_mut().rfind(|(other, ..)| other.variable == register.variable);
        found.expect("it was made by this builder").2 = next;
    }

    fn owe(&mut self, flag: Register, next: Id) {
        self.debts.push(flag.now);
        self.update(flag, next);
    }

    fn unless(&mut self, condition: Id, exception: Id) -> Id {
        let otherwise = self.terms().negated(exception);
        self.terms().both(condition, otherwise)
    }

    fn zero_unless(&mut self, condition: Id, count: Id) -> Id {
        let zero = self.terms().small(0, Type::Int);
        self.terms().conditional(condition, count, zero)
    }

    fn successor(&mut self, count: Id) -> Id {
        let one = self.terms().small(1, Type::Int);
        self.terms().operation(Primitive::Add, count, one)
    }

    /// Counts the steps for which something `lasts`, from the latest at which it did not `continue`. Gives whether it
    /// lasts and has lasted for fewer than `width` steps.
    fn within(&mut self, width: Width, lasts: Id, continues: Id) -> Id {
        let (width, most) = match (width, self.hole) {
            (Width::Steps(steps), _) => (self.terms().small(steps.into(), Type::Int), Some(steps)),
            (Width::Hole, Some((width, most))) => (width.now, most),
            _ => return lasts,
        };
        let clock = self.counter("clock", most);
        self.clocks.push(clock);
        let elapsed = self.zero_unless(continues, clock.now);
        let has_time = self.terms().operation(Primitive::Lt, elapsed, width);
        let goes_on = self.terms().both(lasts, has_time);
        let later = self.successor(elapsed);
        let next = self.zero_unless(goes_on, later);
        self.update(clock, next);
        goes_on
    }

    fn ask(&mut self, gate: usize, condition: Id) {
        self.asked[gate] = self.system.terms.either(self.asked[gate], condition);
    }

    /// A condition under which an operand holds, for a gate that is `interested` in that.
    fn shown(&mut self, operand: usize, interested: Id) -> Id {
        self.values[operand].unwrap_or_else(|| {
            let guess = self.guess();
            let claimed = self.terms().both(interested, guess);
            self.ask(operand, claimed);
            guess
        })
    }

    fn value(&mut self, gate: Gate) -> Option<Id> {
        let terms = &mut self.system.terms;
        Some(match gate {
            Gate::Constant(value) => value.into(),
            Gate::Literal { atom, positive: true } => self.gates.atoms[atom].index(),
            Gate::Literal { atom, positive: false } => terms.negated(self.gates.atoms[atom].index()),
            Gate::And(p, q) => terms.both(self.values[p]?, self.values[q]?),
            Gate::Or(p, q) => terms.either(self.values[p]?, self.values[q]?),
            // A past operator cannot know whether it will be asked, so it is always interested.
            Gate::Earlier { steps, operand, weak } => {
                let now = self.shown(operand, TRUE);
                self.delayed(now, steps, weak).0
            }
            Gate::Since(p, q, width) => {
                let operands = [p, q].map(|operand| self.shown(operand, TRUE));
                self.since(operands, width)
            }
            Gate::Trigger(p, q, width) => {
                let operands = [p, q].map(|operand| self.shown(operand, TRUE));
                let failures = operands.map(|operand| self.terms().negated(operand));
                let fails = self.since(failures, width);
                self.terms().negated(fails)
            }
            _ => return None,
        })
    }

    /// A condition so many steps earlier, and whether it has held since.
    fn delayed(&mut self, mut condition: Id, steps: u64, initial: bool) -> (Id, Id) {
        let mut is_busy = FALSE;
        for step in 1..=steps {
            let bit = self.flag(&format!("ago{step}."), initial);
            self.update(bit, condition);
            condition = bit.now;
            is_busy = self.terms().either(is_busy, bit.now);
        }
        (condition, is_busy)
    }

    fn since(&mut self, [p, q]: [Id; 2], width: Width) -> Id {
        let remembers = self.flag("remembers", false);
        let carried = self.terms().both(remembers.now, p);
        let holds = self.terms().either(q, carried);
        let is_old = self.terms().negated(q);
        let keeps = self.within(width, holds, is_old);
        self.update(remembers, keeps);
        holds
    }

    fn meet(&mut self, gate: Gate, is_asked_once: bool) {
        let asked = self.asked[self.gate];
        match (self.values[self.gate], gate) {
            (Some(value), _) => {
                let is_unmet = self.unless(asked, value);
                self.failures.push(is_unmet);
            }
            (_, Gate::And(p, q)) => {
                self.ask(p, asked);
                self.ask(q, asked);
            }
            (_, Gate::Or(p, q)) => {
                let (first, second) = if self.values[q].is_some() { (q, p) } else { (p, q) };
                let is_met = self.shown(first, asked);
                let is_left = self.unless(asked, is_met);
                self.ask(second, is_left);
            }
            (_, Gate::Later(steps @ 2.., p)) if is_asked_once => {
                let owed = self.flag("delay", false);
                let is_active = self.terms().either(owed.now, asked);
                let waits = self.within(Width::Steps(steps), is_active, owed.now);
                let is_due = self.unless(is_active, waits);
                self.ask(p, is_due);
                self.owe(owed, waits);
            }
            (_, Gate::Later(steps, p)) => {
                let (is_due, is_busy) = self.delayed(asked, steps, false);
                self.ask(p, is_due);
                self.debts.push(is_busy);
            }
            (_, Gate::Until(p, q, width)) => self.until(asked, [p, q], width),
            (_, Gate::Release(p, q, width)) => self.release(asked, [p, q], width),
            _ => unreachable!("every other gate of a formula in steps has a value"),
        }
    }

    /// Of two deadlines the earlier implies the later, so the clock runs from the oldest demand.
    fn until(&mut self, asked: Id, [p, q]: [usize; 2], width: Width) {
        let owed = self.flag("awaits", false);
        let is_active = self.terms().either(owed.now, asked);
        let is_met = self.shown(q, is_active);
        let waits = self.unless(is_active, is_met);
        self.ask(p, waits);
        self.owe(owed, waits);
        let has_time = self.within(width, waits, owed.now);
        let is_late = self.unless(waits, has_time);
        self.failures.push(is_late);
        if width == Width::Infinite {
            self.promises.push(self.system.terms.negated(waits));
        }
    }

    /// Of two windows the later implies the rest of the earlier, so the clock runs from the latest demand.
    fn release(&mut self, asked: Id, [p, q]: [usize; 2], width: Width) {
        let owed = self.flag("maintains", false);
        let is_active = self.terms().either(owed.now, asked);
        self.ask(q, is_active);
        let is_released = self.shown(p, is_active);
        let is_held = self.unless(is_active, is_released);
        let is_old = self.terms().negated(asked);
        let lasts = self.within(width, is_held, is_old);
        self.is_safety &= width != Width::Infinite;
        self.owe(owed, lasts);
    }
}
