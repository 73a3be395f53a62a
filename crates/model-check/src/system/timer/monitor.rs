//! A formula's violations as more variables of a system, with a clock for each interval.
//!
//! A gate that does not look ahead has a value. Any other is *asked* to hold by the gates above it, and passes the
//! demand on to its operands or keeps it as an obligation. Where it has a choice, it reads an input of its own.
//! All updates are ordinary expressions, so the monitor is stepped with the system by the same code.

use crate::system::bounds::Bounds;
use crate::system::terms::{FALSE, Id, Primitive, TRUE, Variable};
use crate::system::types::Members;
use crate::system::{Expr, Terms, Type};
use crate::tableau::{Gate, Gates, Width};

/// The way in which a clock can be changed without making a violation any easier.
///
/// A clock with a limit is never let down: it could then stay below that for ever, and end every leap early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slack {
    None,
    Down,
    Up,
}

/// A state variable of the monitor.
pub(super) struct Register {
    pub(super) variable: usize,
    /// `None` if it is discrete.
    pub(super) clock: Option<Slack>,
    pub(super) first: Id,
    pub(super) next: Id,
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// How many changes a delay may have in flight.
    pub(super) slots: u64,
    /// Whether a measured hole has a clock.
    pub(super) is_timed: bool,
}

pub(super) struct Monitor {
    pub(super) registers: Vec<Register>,
    /// What each step must meet.
    pub(super) constraints: Vec<Id>,
    /// What infinitely many steps must meet.
    pub(super) promises: Vec<Id>,
    /// Nothing is owed any more, so each fair run from here is a violation.
    pub(super) is_free: Id,
    /// A delay has more changes in flight than slots, so what follows this step means nothing.
    pub(super) is_crowded: Id,
    /// A measured hole lasts another step.
    pub(super) lasts: Id,
    /// The variable that counts those steps.
    pub(super) score: Option<usize>,
    /// A measured window has ended only because its time was up.
    pub(super) has_expired: Id,
}

/// A register whose next value is still to be given.
#[derive(Clone, Copy)]
struct Handle {
    index: usize,
    now: Id,
}

struct Builder<'a> {
    terms: &'a mut Terms,
    gates: &'a Gates<Expr>,
    settings: Settings,
    monitor: Monitor,
    /// For each gate that does not look ahead, its value.
    values: Vec<Option<Id>>,
    /// For each gate, whether it must hold here.
    asked: Vec<Id>,
    /// Conditions under which something is owed.
    debts: Vec<Id>,
    /// The guesses that take on a debt which no gate asked for.
    offers: Vec<Id>,
}

impl Monitor {
    pub(super) fn new(terms: &mut Terms, gates: &Gates<Expr>, settings: Settings) -> Self {
        let monitor = Self {
            registers: Vec::new(),
            constraints: Vec::new(),
            promises: Vec::new(),
            is_free: FALSE,
            is_crowded: FALSE,
            lasts: FALSE,
            score: None,
            has_expired: FALSE,
        };
        let asked = vec![FALSE; gates.gates.len()];
        let mut builder =
            Builder { terms, gates, settings, monitor, values: vec![], asked, debts: vec![], offers: vec![] };
        let demands = gates.demands(gates.root);

        // 1. From the atoms up: values, and what the past operators remember.
        for (&gate, &demand) in gates.gates.iter().zip(&demands) {
            let value = if demand > 0 { builder.value(gate) } else { None };
            builder.values.push(value);
        }
        let memories = builder.monitor.registers.len();

        // 2. From the root down: demands, and what the future operators owe.
        let is_first = builder.flag(true);
        builder.owe(is_first, FALSE);
        builder.ask(gates.root, is_first.now);
        for (index, &gate) in gates.gates.iter().enumerate().rev().filter(|(index, _)| demands[*index] > 0) {
            builder.meet(index, gate, demands[index] == 1);
        }

        // 3. Once nothing is owed the monitor rests, so that it adds no states and keeps no loop from closing.
        let Builder { terms, mut monitor, debts, offers, .. } = builder;
        let owes = terms.any_of(debts);
        monitor.is_free = terms.negated(owes);
        monitor.is_crowded = terms.both(owes, monitor.is_crowded);
        for register in &mut monitor.registers[..memories] {
            register.next = terms.conditional(owes, register.next, register.first);
        }
        for offer in offers {
            let declined = terms.negated(offer);
            monitor.constraints.push(terms.either(owes, declined));
        }
        monitor
    }
}

impl Builder<'_> {
    fn declare(&mut self, ty: Type, bounds: Bounds, is_input: bool) -> (usize, Id) {
        let variable = self.terms.variables.len();
        let members = Members { ty, bounds, list: None };
        self.terms.variables.push(Variable { name: format!("(monitor {variable})"), members, is_input });
        (variable, self.terms.variable(variable, false))
    }

    fn register(&mut self, ty: Type, bounds: Bounds, first: i128, clock: Option<Slack>) -> Handle {
        let (variable, now) = self.declare(ty, bounds, false);
        let first = self.terms.small(first, ty);
        self.monitor.registers.push(Register { variable, clock, first, next: now });
        Handle { index: self.monitor.registers.len() - 1, now }
    }

    fn flag(&mut self, first: bool) -> Handle {
        self.register(Type::Bool, Bounds::BOOLEAN, first.into(), None)
    }

    /// A clock up to `most`. While it is not running it has its worst value, which no slack can change.
    fn clock(&mut self, most: u64, slack: Slack) -> Handle {
        let resting = if slack == Slack::Up { most } else { 0 };
        self.register(Type::Int, Bounds::new(0, most.into()), resting.into(), Some(slack))
    }

    fn guess(&mut self) -> Id {
        self.declare(Type::Bool, Bounds::BOOLEAN, true).1
    }

    fn offer(&mut self) -> Id {
        let guess = self.guess();
        self.offers.push(guess);
        guess
    }

    fn update(&mut self, handle: Handle, next: Id) {
        self.monitor.registers[handle.index].next = next;
    }

    fn owe(&mut self, flag: Handle, next: Id) {
        self.debts.push(flag.now);
        self.update(flag, next);
    }

    /// Next, the clock is one more than `elapsed` if it `runs`, and else at rest.
    fn tick(&mut self, clock: Handle, runs: Id, elapsed: Id) {
        let one = self.number(1);
        let later = self.terms.operation(Primitive::Add, elapsed, one);
        let next = self.terms.conditional(runs, later, self.monitor.registers[clock.index].first);
        self.update(clock, next);
    }

    fn number(&mut self, value: u64) -> Id {
        self.terms.small(value.into(), Type::Int)
    }

    fn is_below(&mut self, value: Id, bound: u64) -> Id {
        let bound = self.number(bound);
        self.terms.operation(Primitive::Lt, value, bound)
    }

    fn unless(&mut self, condition: Id, exception: Id) -> Id {
        let otherwise = self.terms.negated(exception);
        self.terms.both(condition, otherwise)
    }

    fn forbid(&mut self, condition: Id) {
        let allowed = self.terms.negated(condition);
        self.monitor.constraints.extend((allowed != TRUE).then_some(allowed));
    }

    /// A clock's reading, which is 0 where it `restarts`.
    fn restarted(&mut self, clock: Handle, restarts: Id) -> Id {
        let zero = self.number(0);
        self.terms.conditional(restarts, zero, clock.now)
    }

    fn ask(&mut self, gate: usize, condition: Id) {
        self.asked[gate] = self.terms.either(self.asked[gate], condition);
    }

    /// A condition under which an operand holds, for a gate that is `interested` in that.
    fn shown(&mut self, operand: usize, interested: Id) -> Id {
        self.values[operand].unwrap_or_else(|| {
            let guess = self.guess();
            let claimed = self.terms.both(interested, guess);
            self.ask(operand, claimed);
            guess
        })
    }

    /// As [`shown`](Self::shown), for a past operator, which cannot know whether it will be asked.
    fn remembered(&mut self, operand: usize) -> Id {
        self.values[operand].unwrap_or_else(|| {
            let offer = self.offer();
            self.ask(operand, offer);
            offer
        })
    }

    fn value(&mut self, gate: Gate) -> Option<Id> {
        Some(match gate {
            Gate::Constant(value) => value.into(),
            Gate::Literal { atom, positive: true } => self.gates.atoms[atom].index(),
            Gate::Literal { atom, positive: false } => self.terms.negated(self.gates.atoms[atom].index()),
            Gate::And(p, q) => self.terms.both(self.values[p]?, self.values[q]?),
            Gate::Or(p, q) => self.terms.either(self.values[p]?, self.values[q]?),
            Gate::Earlier { steps, operand, weak } => {
                let now = self.remembered(operand);
                self.delayed(now, steps, weak).output
            }
            Gate::Since(p, q, width) => {
                // An age that is overstated ends its window early, and would flood a delay above it with changes.
                let is_delay = |gate: &Gate| matches!(gate, Gate::Earlier { steps: 2.., .. });
                let slack = if self.gates.gates.iter().any(is_delay) { Slack::None } else { Slack::Up };
                let operands = [p, q].map(|operand| self.remembered(operand));
                self.since(operands, width, slack)
            }
            // A trigger is the negation of a since of negations.
            Gate::Trigger(p, q, width) => {
                let operands = [p, q].map(|operand| self.remembered(operand));
                let failures = operands.map(|operand| self.terms.negated(operand));
                let fails = self.since(failures, width, Slack::None);
                self.terms.negated(fails)
            }
            Gate::Later(..) | Gate::Until(..) | Gate::Release(..) => return None,
            Gate::Delayed(..) | Gate::Aged(..) => unreachable!("this engine counts steps"),
        })
    }

    fn since(&mut self, [p, q]: [Id; 2], width: Width, slack: Slack) -> Id {
        let remembers = self.flag(false);
        let carried = self.terms.both(remembers.now, p);
        let holds = self.terms.either(q, carried);
        let mut keeps = holds;
        if let Width::Steps(width) = width {
            let clock = self.clock(width, slack);
            let age = self.restarted(clock, q);
            let is_young = self.is_below(age, width);
            keeps = self.terms.both(holds, is_young);
            self.tick(clock, keeps, age);
        }
        self.update(remembers, keeps);
        holds
    }

    fn meet(&mut self, index: usize, gate: Gate, is_asked_once: bool) {
        let asked = self.asked[index];
        match (self.values[index], gate) {
            (Some(value), _) => {
                let is_unmet = self.unless(asked, value);
                self.forbid(is_unmet);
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
            (_, Gate::Later(steps @ 2.., p)) if is_asked_once => self.countdown(asked, steps, p),
            (_, Gate::Later(steps, p)) => self.queue(asked, steps, p),
            (_, Gate::Until(p, q, width)) => self.until(asked, [p, q], width),
            (_, Gate::Release(p, q, width)) => self.release(asked, [p, q], width),
            _ => unreachable!("every other gate has a value"),
        }
    }

    /// Of two deadlines the earlier implies the later, so the clock runs from the oldest demand.
    fn until(&mut self, asked: Id, [p, q]: [usize; 2], width: Width) {
        let owed = self.flag(false);
        let is_active = self.terms.either(owed.now, asked);
        let is_met = self.shown(q, is_active);
        let waits = self.unless(is_active, is_met);
        self.ask(p, waits);
        self.owe(owed, waits);
        self.monitor.promises.push(self.terms.negated(waits));
        match width {
            Width::Steps(width) => {
                let clock = self.clock(width, Slack::Up);
                let is_new = self.terms.negated(owed.now);
                let elapsed = self.restarted(clock, is_new);
                let has_time = self.is_below(elapsed, width);
                let is_late = self.unless(waits, has_time);
                self.forbid(is_late);
                self.tick(clock, waits, elapsed);
            }
            Width::Hole => self.measure(waits, Slack::Up),
            Width::Infinite => {}
        }
    }

    /// Of two windows the later implies the rest of the earlier, so the clock runs from the latest demand.
    fn release(&mut self, asked: Id, [p, q]: [usize; 2], width: Width) {
        let owed = self.flag(false);
        let is_active = self.terms.either(owed.now, asked);
        self.ask(q, is_active);
        let is_released = self.shown(p, is_active);
        let is_held = self.unless(is_active, is_released);
        let mut lasts = is_held;
        match width {
            Width::Steps(width) => {
                let clock = self.clock(width, Slack::None);
                let elapsed = self.restarted(clock, asked);
                let has_time = self.is_below(elapsed, width);
                lasts = self.terms.both(is_held, has_time);
                self.tick(clock, lasts, elapsed);
            }
            Width::Hole => {
                let goes_on = self.guess();
                lasts = self.terms.both(is_held, goes_on);
                let expires = self.unless(is_held, goes_on);
                let has_expired = self.flag(false);
                let next = self.terms.either(has_expired.now, expires);
                self.update(has_expired, next);
                self.monitor.has_expired = has_expired.now;
                self.measure(lasts, Slack::Down);
            }
            Width::Infinite => {}
        }
        self.owe(owed, lasts);
    }

    /// The hole arises once, so its clock is never reset.
    fn measure(&mut self, lasts: Id, slack: Slack) {
        self.monitor.lasts = lasts;
        if self.settings.is_timed {
            let score = self.register(Type::Int, Bounds::ANY, 0, Some(slack));
            let step = self.terms.converted(lasts, Type::Int);
            let next = self.terms.operation(Primitive::Add, score.now, step);
            self.update(score, next);
            self.monitor.score = Some(self.monitor.registers[score.index].variable);
        }
    }

    /// A delay that is asked for once at most.
    fn countdown(&mut self, asked: Id, steps: u64, p: usize) {
        let (owed, clock) = (self.flag(false), self.clock(steps, Slack::None));
        let is_early = self.is_below(clock.now, steps);
        let is_due = self.unless(owed.now, is_early);
        self.ask(p, is_due);
        let still_waits = self.terms.both(owed.now, is_early);
        let waits = self.terms.either(asked, still_waits);
        self.owe(owed, waits);
        self.tick(clock, waits, clock.now);
    }

    /// A delay that may be asked for again before it is over.
    fn queue(&mut self, asked: Id, steps: u64, p: usize) {
        // A window's value changes at most twice in every `width + 2` steps. Where that many changes fit, a run
        // can ask for it wherever it holds, and so the runs that need more slots are not needed.
        let window = match self.gates.gates[p] {
            Gate::Until(left, _, width) if self.gates.gates[left] == Gate::Constant(true) => Some(width),
            Gate::Release(left, _, width) if self.gates.gates[left] == Gate::Constant(false) => Some(width),
            _ => None,
        };
        let most_changes = window.map(|width| match width {
            Width::Steps(width) => 2 * steps.div_ceil(width + 2) + 2,
            _ => 2,
        });
        let fits = most_changes.is_some_and(|most| most <= self.settings.slots && self.needs_clocks(steps));
        let extra = if fits { self.offer() } else { FALSE };
        let input = self.terms.either(asked, extra);
        let was_crowded = self.monitor.is_crowded;
        let line = self.delayed(input, steps, false);
        if fits {
            self.monitor.is_crowded = was_crowded;
            self.forbid(line.is_crowded);
        }
        self.debts.push(line.is_busy);
        self.ask(p, line.output);
    }

    /// Whether a delay is too long to have a bit for each step.
    fn needs_clocks(&self, steps: u64) -> bool {
        steps > self.settings.slots
    }

    /// A condition so many steps earlier. Before position 0 it is `initial`.
    fn delayed(&mut self, input: Id, steps: u64, initial: bool) -> Line {
        if self.needs_clocks(steps) {
            return self.changes_in_flight(input, steps, initial);
        }
        let mut line = Line { output: input, is_busy: FALSE, is_crowded: FALSE };
        for _ in 0..steps {
            let bit = self.flag(initial);
            self.update(bit, line.output);
            line.output = bit.now;
            line.is_busy = self.terms.either(line.is_busy, bit.now);
        }
        line
    }

    /// Keeps the age of each change of the input that has not come out yet, oldest first.
    fn changes_in_flight(&mut self, input: Id, steps: u64, initial: bool) -> Line {
        let slots = self.settings.slots;
        let [latest, oldest] = [initial; 2].map(|initial| self.flag(initial));
        let count = self.register(Type::Int, Bounds::new(0, slots.into()), 0, None);
        let ages = Vec::from_iter((0..slots).map(|_| self.clock(steps, Slack::None)));

        // A slot that is not in use has the age 0.
        let is_early = self.is_below(ages[0].now, steps);
        let leaves = self.terms.negated(is_early);
        let enters = self.terms.operation(Primitive::Xor, latest.now, input);
        let output = self.terms.operation(Primitive::Xor, oldest.now, leaves);
        self.update(latest, input);
        self.update(oldest, output);

        let [left, entered] = [leaves, enters].map(|change| self.terms.converted(change, Type::Int));
        let staying = self.terms.operation(Primitive::Sub, count.now, left);
        let total = self.terms.operation(Primitive::Add, staying, entered);
        self.update(count, total);
        let zero = self.number(0);
        for (slot, &age) in ages.iter().enumerate() {
            let behind = ages.get(slot + 1).map_or(zero, |behind| behind.now);
            let moved = self.terms.conditional(leaves, behind, age.now);
            let is_unused = self.is_below(total, slot as u64 + 1);
            let is_used = self.terms.negated(is_unused);
            self.tick(age, is_used, moved);
        }

        let has_room = self.is_below(staying, slots);
        let is_crowded = self.unless(enters, has_room);
        self.monitor.is_crowded = self.terms.either(self.monitor.is_crowded, is_crowded);
        let has_changes = self.terms.operation(Primitive::Lt, zero, count.now);
        Line { output, is_busy: self.terms.either(latest.now, has_changes), is_crowded }
    }
}

/// A delayed condition.
struct Line {
    output: Id,
    /// Whether a true value may still come out, of a line that started false.
    is_busy: Id,
    is_crowded: Id,
}
