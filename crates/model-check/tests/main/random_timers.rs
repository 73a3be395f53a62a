//! Random systems of timers with small constants, and formulas whose intervals are about as long.

use certes_model_check::mtl::{Formula, Interval, Node};
use certes_model_check::system::view::Form;
use certes_model_check::system::{Domain, Expr, Moment, Op, System, SystemRun, Type, Valuation, Value};
use certes_model_check::{Fairness, Span};
use certes_testkit::{ATOMS, Rng};

struct Maker<'a> {
    rng: &'a mut Rng,
    system: System,
    /// Conditions on the discrete state, and on inputs.
    modes: Vec<Expr>,
    inputs: Vec<Expr>,
    /// Each with its largest value.
    numbers: Vec<(Expr, i64)>,
}

/// A system, and the expression of each atom. The same seed gives the same.
pub(crate) fn system(rng: &mut Rng) -> (System, Vec<Expr>) {
    let mut maker = Maker { rng, system: System::new(), modes: vec![], inputs: vec![], numbers: vec![] };
    let mode = maker.system.state("mode", Domain::Range(0, 2)).unwrap();
    maker.modes = Vec::from_iter((0..3).map(|value| maker.against(mode, Op::Eq, value)));
    for index in 0..maker.rng.usize(0..=2) {
        maker.inputs.push(maker.system.input(format!("in{index}"), Domain::All(Type::Bool)).unwrap());
    }
    if maker.rng.u8(0..6) == 0 {
        maker.modes.push(maker.system.state("free", Domain::All(Type::Bool)).unwrap());
    }
    let timers = Vec::from_iter((0..maker.rng.usize(1..=3)).map(|index| maker.declare(index)));
    if maker.rng.u8(0..6) == 0 {
        maker.datum();
    }
    timers.into_iter().for_each(|(timer, top)| maker.count(timer, top));
    let mut next = mode;
    for from in 0..4 {
        let (leaves, to) = (maker.event(true), maker.rng.i64(0..3));
        let (leaves, to) = (maker.binary(Op::And, maker.modes[from % 3], leaves), maker.constant(mode, to));
        next = maker.choose(leaves, to, next);
    }
    maker.define(mode, 0, next);
    if maker.rng.u8(0..8) == 0 {
        let (first, second) = (maker.event(true), maker.condition(true));
        let both = maker.binary(Op::And, first, second);
        let not_both = maker.system.terms().not(both).unwrap();
        maker.system.constrain(Moment::Next, not_both).unwrap();
    }
    for _ in 0..maker.rng.usize(0..6).saturating_sub(3) {
        let [trigger, response] = [(); 2].map(|()| maker.condition(true));
        let fairness = if maker.rng.bool() {
            Fairness::Justice(response)
        } else {
            Fairness::Compassion(trigger, response)
        };
        maker.system.assume_fair(fairness).unwrap();
    }
    let atoms = Vec::from_iter((0..ATOMS).map(|atom| maker.condition(atom == 2)));
    (maker.system, atoms)
}

impl Maker<'_> {
    fn binary(&mut self, op: Op, left: Expr, right: Expr) -> Expr {
        self.system.terms().binary(op, left, right, Span::default()).unwrap()
    }

    fn constant(&mut self, like: Expr, value: i64) -> Expr {
        let (ty, value) = (self.system.type_of(like).unwrap(), self.system.terms().integer(value));
        self.system.terms().cast(value, ty).unwrap()
    }

    fn against(&mut self, left: Expr, op: Op, value: i64) -> Expr {
        let right = self.constant(left, value);
        self.binary(op, left, right)
    }

    fn choose(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        self.system.terms().if_then_else(condition, then, otherwise).unwrap()
    }

    fn define(&mut self, variable: Expr, first: i64, next: Expr) {
        let first = self.constant(variable, first);
        self.system.assign(Moment::Initially, variable, first, Span::default()).unwrap();
        if self.rng.u8(0..8) > 0 {
            return self.system.assign(Moment::Next, variable, next, Span::default()).unwrap();
        }
        let later = self.system.terms().next(variable).unwrap();
        let is_next = self.binary(Op::Eq, later, next);
        self.system.constrain(Moment::Next, is_next).unwrap();
    }

    fn declare(&mut self, index: usize) -> (Expr, i64) {
        let top = self.rng.i64(5..=12);
        let word = Domain::All(Type::Word { width: 5, signed: self.rng.bool() });
        let domain = if self.rng.u8(0..5) == 0 { word } else { Domain::Range(0, top) };
        let timer = self.system.state(format!("t{index}"), domain).unwrap();
        self.numbers.push((timer, top));
        (timer, top)
    }

    /// A wide value that is latched from an input.
    fn datum(&mut self) {
        let datum = self.system.state("datum", Domain::Range(0, 17)).unwrap();
        let sample = self.system.input("sample", Domain::Range(0, 17)).unwrap();
        let latches = self.event(true);
        let next = self.choose(latches, sample, datum);
        self.define(datum, 0, next);
        self.numbers.push((datum, 17));
    }

    /// A test of a number, most often whether it is at one of its ends.
    fn test(&mut self) -> Expr {
        let (number, top) = self.rng.choice(self.numbers.clone()).unwrap();
        let value = self.rng.i64(0..=top);
        match self.rng.u8(0..16) {
            0..=4 => self.against(number, Op::Ge, top),
            5..=7 => self.against(number, Op::Eq, 0),
            8 => {
                let remainder = self.against(number, Op::Rem, 4);
                self.against(remainder, Op::Eq, value % 4)
            }
            9 => {
                let other = self.rng.choice(self.numbers.clone()).unwrap().0;
                let [left, right] =
                    [number, other].map(|side| self.system.terms().cast(side, Type::Int).unwrap());
                self.binary(Op::Lt, left, right)
            }
            choice => self.against(number, [Op::Eq, Op::Lt, Op::Ge][usize::from(choice % 3)], value),
        }
    }

    fn condition(&mut self, may_read_inputs: bool) -> Expr {
        let input = self.rng.choice(self.inputs.clone()).filter(|_| may_read_inputs);
        let plain = match (self.rng.u8(0..5), input) {
            (0, Some(input)) => input,
            (1 | 2, _) => self.test(),
            _ => self.rng.choice(self.modes.clone()).unwrap(),
        };
        if self.rng.u8(0..4) == 0 { self.system.terms().not(plain).unwrap() } else { plain }
    }

    /// A condition that tends to hold now and then.
    fn event(&mut self, may_read_inputs: bool) -> Expr {
        let (test, other) = (self.test(), self.condition(may_read_inputs));
        match self.rng.u8(0..5) {
            0 => self.binary(Op::Or, test, other),
            1 => self.binary(Op::And, test, other),
            2 => other,
            _ => test,
        }
    }

    /// Makes a timer count up, down or round. It may pause, and now and then leave its range.
    fn count(&mut self, timer: Expr, top: i64) {
        let step = [1, 1, 1, 1, 2, 3][self.rng.usize(0..6)];
        let counts_down = self.rng.u8(0..3) == 0;
        let (start, end) = if counts_down { (top, 0) } else { (0, top) };
        let stepped = self.against(timer, if counts_down { Op::Sub } else { Op::Add }, step);
        let has_room = match counts_down {
            true => self.against(timer, Op::Ge, step),
            false => self.against(timer, Op::Le, top - step),
        };
        let [start_value, end_value] = [start, end].map(|value| self.constant(timer, value));
        let mut next = match self.rng.u8(0..32) {
            0 => stepped,
            1..=4 if !counts_down => self.against(stepped, Op::Rem, top + 1),
            1..=8 => self.choose(has_room, stepped, start_value),
            _ => self.choose(has_room, stepped, end_value),
        };
        if self.rng.u8(0..3) == 0 {
            let runs = self.condition(true);
            next = self.choose(runs, next, timer);
        }
        if self.rng.u8(0..6) > 0 {
            let restarts = if self.rng.bool() { self.condition(true) } else { self.event(true) };
            next = self.choose(restarts, start_value, next);
        }
        self.define(timer, start, next);
    }
}

/// The same formula with some of its intervals up to three times as far and as wide.
pub(crate) fn stretched(formula: &Formula<usize>, rng: &mut Rng) -> Formula<usize> {
    let mut stack = Vec::new();
    for at in formula.subformulas() {
        let node = match *at.node() {
            Node::Timed(operator, interval) => {
                let lower = interval.lower() * rng.u64(1..=3);
                let upper = interval.width().map(|width| lower + width * rng.u64(1..=3));
                Node::Timed(operator, Interval::ALL.with_bounds(lower, upper).unwrap())
            }
            node => node,
        };
        let operands = stack.split_off(stack.len() - node.arity());
        stack.push(Formula::apply(node, operands).unwrap());
    }
    stack.pop().unwrap()
}

/// The value of an expression of these systems on a step, unless it reads a variable that the run omits.
fn value(system: &System, expr: Expr, step: [&Valuation; 3]) -> Option<i64> {
    let number = |value: &Value| match value {
        Value::Bool(value) => i64::from(*value),
        Value::Int(value) | Value::Word { value, .. } => value.try_into().unwrap(),
        other => panic!("{other}"),
    };
    let name = |variable| system.variables().nth(variable).unwrap().name;
    let of = |part| value(system, part, step);
    let exact = match system.form(expr).unwrap() {
        Form::Constant(value) => number(&value),
        Form::Now(variable) => number(step[0].get(name(variable)).or(step[1].get(name(variable)))?),
        Form::Next(variable) => number(step[2].get(name(variable))?),
        Form::Not(a) => 1 - of(a)?,
        Form::Cast(a) | Form::Require { value: a, .. } => of(a)?,
        Form::Conditional(condition, a, b) => of(if of(condition)? == 1 { a } else { b })?,
        Form::Binary(op, a, b) => match (op, of(a)?, of(b)?) {
            (Op::And, a, b) => a & b,
            (Op::Or, a, b) => a | b,
            (Op::Eq, a, b) => (a == b).into(),
            (Op::Lt, a, b) => (a < b).into(),
            (Op::Add, a, b) => a + b,
            (Op::Sub, a, b) => a - b,
            (Op::Rem, a, b) => a % b,
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    };
    Some(match system.type_of(expr).unwrap() {
        Type::Word { signed: true, .. } => (exact + 16).rem_euclid(32) - 16,
        Type::Word { .. } => exact.rem_euclid(32),
        _ => exact,
    })
}

/// Takes every step of a run singly, as the library's own replay does not.
pub(crate) fn assert_is_run(system: &System, run: &SystemRun) {
    for step in run.steps() {
        let parts = [step.from, step.label.unwrap(), step.to];
        for assignment in system.assignments().filter(|each| each.moment == Moment::Next) {
            if let Some(reached) = step.to.get(system.variables().nth(assignment.variable).unwrap().name) {
                let (Value::Int(reached) | Value::Word { value: reached, .. }) = reached else {
                    panic!("{reached}")
                };
                assert_eq!(
                    value(system, assignment.options[0].first, parts),
                    reached.try_into().ok(),
                    "{run}"
                );
            }
        }
        assert!(system.constraints().all(|(_, holds)| value(system, holds, parts) == Some(1)), "{run}");
    }
}
