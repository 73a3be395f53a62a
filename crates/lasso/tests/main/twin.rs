//! Dense time straight from its definitions, on half units: a position for each instant or row, and one for all the
//! times between two instants.

use std::time::Duration;

use certes_lasso::mtl::{Formula, Interval, Node, Subformula, Temporal, Truth};
use certes_lasso::{Moment, Recorder, TimedTrace};
use certes_testkit::{ATOMS, Rng};

#[derive(Clone, Debug)]
pub(crate) struct Log {
    pub(crate) rows: Vec<(u64, [Truth; ATOMS])>,
    pub(crate) is_event: [bool; ATOMS],
    pub(crate) tick: Option<u64>,
    pub(crate) grants_open: bool,
}

#[derive(Clone, Copy)]
struct Position {
    half: u64,
    /// The latest row.
    row: usize,
    is_row: bool,
}

impl Log {
    pub(crate) fn random(rng: &mut Rng, longest: usize) -> Self {
        let has_unknowns = rng.u8(0..3) == 0;
        let odds = [(); ATOMS].map(|()| [0.1, 0.3, 0.5, 0.7, 0.9][rng.usize(0..5)]);
        let mut time = 0;
        let mut rows = Vec::new();
        for _ in 0..rng.usize(1..=longest) {
            let value = |odds| {
                if has_unknowns && rng.u8(0..8) == 0 { Truth::Unknown } else { (rng.f64() < odds).into() }
            };
            rows.push((time, odds.map(value)));
            time += [0, 1, 1, 2, 3, 5][rng.usize(0..6)];
        }
        let is_event = [(); ATOMS].map(|()| rng.u8(0..3) == 0);
        Self { rows, is_event, tick: rng.bool().then(|| rng.u64(1..4)), grants_open: rng.u8(0..4) == 0 }
    }

    /// Each unit is `scale` nanoseconds.
    pub(crate) fn trace(&self, scale: u64) -> TimedTrace<usize> {
        let mut recorder = Recorder::new();
        for (time, values) in &self.rows {
            recorder.row(Duration::from_nanos(7 + time * scale)).unwrap();
            for (atom, &value) in values.iter().enumerate() {
                if self.is_event[atom] {
                    recorder.event(atom, value)
                } else {
                    recorder.change(atom, value)
                };
            }
        }
        let ticks = self.tick.map(|tick| Duration::from_nanos(tick * scale));
        let trace = ticks.into_iter().fold(recorder.finish().unwrap(), TimedTrace::with_tick);
        if self.grants_open { trace.grant_open() } else { trace }
    }

    fn step(&self) -> Option<u64> {
        self.tick.filter(|tick| {
            !self.is_event.contains(&true) && self.rows.iter().all(|(time, _)| time % tick == 0)
        })
    }

    fn positions(&self) -> Vec<Position> {
        let last = self.rows[self.rows.len() - 1].0;
        let mut positions = Vec::new();
        for half in 0..self.step().map_or(2 * last + 1, |step| 2 * (last + step)) {
            let rows = Vec::from_iter((0..self.rows.len()).filter(|&row| 2 * self.rows[row].0 == half));
            positions.extend(rows.iter().map(|&row| Position { half, row, is_row: true }));
            if rows.is_empty() {
                positions.push(Position { half, row: positions[positions.len() - 1].row, is_row: false });
            }
        }
        positions
    }

    /// The formula's value at each position that a [`Moment`] can name.
    pub(crate) fn values(&self, formula: &Formula<usize>) -> Vec<(Moment, Truth)> {
        let positions = self.positions();
        let values = Twin { log: self, positions: &positions }.row(formula.root(), false);
        let named = (0..positions.len()).filter(|&at| at == 0 || positions[at - 1].half < positions[at].half);
        let moment = |half: u64| {
            if half.is_multiple_of(2) { Moment::at(half / 2) } else { Moment::just_after(half / 2) }
        };
        named.map(|at| (moment(positions[at].half), values[at])).collect()
    }
}

struct Twin<'a> {
    log: &'a Log,
    positions: &'a [Position],
}

impl Twin<'_> {
    /// The values of a subformula's normal form, or of its negation's.
    fn row(&self, at: Subformula<'_, usize>, negated: bool) -> Vec<Truth> {
        let operand = |index: usize, negated| self.row(at.operands().nth(index).unwrap(), negated);
        let each = |value: &dyn Fn(usize, Position) -> Truth| {
            Vec::from_iter(self.positions.iter().enumerate().map(|(x, &position)| value(x, position)))
        };
        let signed = |value: Truth| if negated { !value } else { value };
        let join = |p: Vec<Truth>, q: Vec<Truth>, is_and: bool| {
            each(&|x, _| if is_and { p[x].min(q[x]) } else { p[x].max(q[x]) })
        };
        let open = if self.log.grants_open { Truth::True } else { Truth::Unknown };
        match *at.node() {
            Node::Constant(value) => each(&|_, _| signed(value.into())),
            Node::First => each(&|_, here| signed((here.row == 0).into())),
            Node::Last => each(&|_, here| signed((here.row + 1 == self.log.rows.len()).into())),
            Node::Atom(atom) => each(&|_, here| {
                signed(if self.log.is_event[atom] && !here.is_row {
                    Truth::False
                } else {
                    self.log.rows[here.row].1[atom]
                })
            }),
            Node::Not => operand(0, !negated),
            Node::And => join(operand(0, negated), operand(1, negated), !negated),
            Node::Or => join(operand(0, negated), operand(1, negated), negated),
            Node::Implies => join(operand(0, !negated), operand(1, negated), negated),
            Node::Iff => {
                let with = join(operand(0, false), operand(1, negated), true);
                join(with, join(operand(0, true), operand(1, !negated), true), false)
            }
            Node::Rise | Node::Fall => {
                let is_fall = *at.node() == Node::Fall;
                let side = |sign: bool| Vec::from_iter(operand(0, sign != negated).into_iter().map(signed));
                let (new, old) = (side(is_fall), side(!is_fall));
                each(&|x, here| {
                    let before = if here.half % 2 == 1 { Some(x) } else { x.checked_sub(1) };
                    let on_arrival = before.map_or(Truth::False, |before| old[before].min(new[x]));
                    let is_left_behind = self.positions.get(x + 1).is_some_and(|next| next.half % 2 == 1);
                    signed(on_arrival.max(if is_left_behind { old[x].min(new[x + 1]) } else { Truth::False }))
                })
            }
            Node::Next => {
                let p = operand(0, negated);
                each(&|_, here| {
                    let is_next = |there: &Position| match self.log.tick {
                        Some(tick) => there.half == here.half + 2 * tick,
                        None => there.is_row && there.row == here.row + 1,
                    };
                    self.positions.iter().position(is_next).map_or(open, |y| p[y])
                })
            }
            Node::Previous | Node::WeakPrevious => {
                let p = operand(0, negated);
                each(&|_, here| {
                    let is_previous = |there: &Position| match self.log.tick {
                        Some(tick) => there.half + 2 * tick == here.half,
                        None => there.is_row && there.row + 1 == here.row,
                    };
                    let at_start = signed((*at.node() == Node::WeakPrevious).into());
                    self.positions.iter().rposition(is_previous).map_or(at_start, |y| p[y])
                })
            }
            Node::Timed(operator, interval) => {
                let operator = if negated { operator.dual() } else { operator };
                // A universal operator is the negation of an until.
                let seen = |value: Truth| if operator.is_existential() { value } else { !value };
                let side = |index| Vec::from_iter(operand(index, negated).into_iter().map(seen));
                let (p, q) = if operator.is_binary() {
                    (side(0), side(1))
                } else {
                    (each(&|_, _| Truth::True), side(0))
                };
                let (p, q) = if operator.joins_operands() { (q.clone(), join(p, q, true)) } else { (p, q) };
                let ends_with_log = interval.upper().is_none() && !operator.is_existential();
                let beyond = seen(if ends_with_log { Truth::True } else { open });
                each(&|x, _| seen(self.until(operator, interval, x, &p, &q, beyond)))
            }
        }
    }

    fn until(
        &self,
        operator: Temporal,
        interval: Interval,
        x: usize,
        p: &[Truth],
        q: &[Truth],
        beyond: Truth,
    ) -> Truth {
        let here = self.positions[x].half;
        let ahead = |y: usize| (self.positions[y].half.abs_diff(here), self.positions[y].half, p[y], q[y]);
        let path: Vec<_> = if operator.is_past() {
            (0..=x).rev().map(ahead).collect()
        } else {
            let end = self.positions[self.positions.len() - 1].half + 1;
            let p_beyond = if operator.is_binary() { beyond } else { Truth::True };
            let past_the_end =
                (end..end + 2 * interval.lower() + 2).map(|half| (half - here, half, p_beyond, beyond));
            (x..self.positions.len()).map(ahead).chain(past_the_end).collect()
        };
        let lower = 2 * interval.lower();
        // On a grid, `U0` needs its left side up to the step before the lower bound, as it does on steps.
        let step =
            self.log.step().filter(|step| interval.lower() > 0 && interval.lower().is_multiple_of(*step));
        let mut held = Truth::True;
        let mut found = Truth::False;
        for (distance, half, p, q) in path {
            let is_lead_in =
                operator.counts_from_zero() && step.is_none_or(|step| distance <= lower - 2 * step);
            if distance >= lower && interval.upper().is_none_or(|upper| distance <= 2 * upper) {
                // A time between two instants has others before it.
                let is_entered =
                    half % 2 == 1 && !operator.is_past() && (distance > lower || is_lead_in && distance > 0);
                found = found.max(held.min(q).min(if is_entered { p } else { Truth::True }));
            }
            if distance >= lower || is_lead_in {
                held = held.min(p);
            }
        }
        found
    }
}
