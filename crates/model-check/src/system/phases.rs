//! Where the time goes in a part of a run: the timers that it waits for, one after another.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::cone::Cone;
use super::evaluate::Evaluator;
use super::replay::Problem;
use super::terms::{Id, Node, Number, Primitive};
use super::timer::clocks;
use super::{Expr, SystemRun, Valuation, Value};

/// Reacting to a timer takes a step or two, which count towards its phase.
const LONGEST_REACTION: u64 = 2;
/// A short loop is followed for this many stretches at most.
const MOST_STRETCHES: usize = 1 << 16;

/// Consecutive steps of a run that are spent on one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phase {
    /// The position at which it starts.
    pub start: u64,
    /// The number of its steps.
    pub length: u64,
    /// The state that it waits in: the variables, other than timers, that keep one value.
    pub state: Vec<(String, Value)>,
    /// The timer that runs throughout, and ends it by reaching a constant.
    pub timer: Option<Timer>,
}

/// The timer that ends a [`Phase`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timer {
    /// The variable.
    pub name: String,
    /// Its value when the phase starts.
    pub from: i128,
    /// The value at which it ends the phase.
    pub to: i128,
    /// Its change in one step.
    pub rate: i128,
    /// The constant that decides how long that takes: `to`, or what it was loaded with if it counts down to 0.
    pub constant: i128,
}

/// Steps on each of which the clocks change by the same amounts, and which start with the same other values.
struct Segment {
    steps: Range<u64>,
    first: Valuation,
    rates: Vec<i128>,
}

/// A clock, by its place in a valuation, with the comparisons that read it alone.
struct Clock {
    variable: usize,
    place: usize,
    tests: Vec<Id>,
}

struct Analysis<'a> {
    problem: &'a Problem,
    clocks: Vec<Clock>,
    /// The places of the other variables that are shown.
    modes: Vec<usize>,
    segments: Vec<Segment>,
}

fn number(state: &Valuation, place: usize) -> i128 {
    match &state.values[place] {
        Value::Int(value) | Value::Word { value, .. } => value.to_i64().unwrap_or(0).into(),
        _ => 0,
    }
}

pub(super) fn phases(
    problem: &Problem,
    run: &SystemRun,
    positions: Range<u64>,
    atoms: impl IntoIterator<Item = Expr>,
) -> Vec<Phase> {
    let terms = &problem.system.terms;
    let atoms = Vec::from_iter(atoms.into_iter().filter_map(|atom| terms.id(atom).ok()));
    let Some(mut analysis) = Analysis::new(problem, run, &atoms) else { return Vec::new() };
    analysis.follow(run, &positions);
    let first = analysis.segments.partition_point(|segment| segment.steps.start < positions.start);
    let mut phases = Vec::new();
    let mut end = analysis.segments.len();
    while end > first {
        let (start, phase) = analysis.last_phase(first..end);
        phases.push(phase);
        end = start;
    }
    phases.reverse();
    phases
}

impl<'a> Analysis<'a> {
    fn new(problem: &'a Problem, run: &SystemRun, atoms: &[Id]) -> Option<Self> {
        let terms = &problem.system.terms;
        let names = run.stretches().first()?.first.names.clone();
        let is_clock = clocks(problem);
        let constraints = problem.relations.step.constraints.iter();
        let cone = Cone::empty(problem).with(problem, atoms.iter().chain(constraints).copied());
        let parts =
            problem.relations.step.parts(|variable| cone.contains(variable)).chain(atoms.iter().copied());
        let mut tests = vec![Vec::new(); terms.variables.len()];
        for id in terms.cone(parts, |_| false) {
            if let Node::Binary(Primitive::Lt | Primitive::Eq, ..) = terms.node(id)
                && !terms.uses(id).step()
                && let [variable] = Vec::from_iter(terms.variables_under([id]).take(2))[..]
            {
                tests[variable].push(id);
            }
        }
        let mut analysis = Self { problem, clocks: Vec::new(), modes: Vec::new(), segments: Vec::new() };
        for variable in cone.variables() {
            match names.get_index_of(&terms.variables[variable].name) {
                Some(place) if is_clock[variable] => {
                    analysis.clocks.push(Clock {
                        variable,
                        place,
                        tests: std::mem::take(&mut tests[variable]),
                    });
                }
                place => analysis.modes.extend(place),
            }
        }
        Some(analysis)
    }

    /// Makes the segments up to the end of some positions. One starts where they do.
    fn follow(&mut self, run: &SystemRun, positions: &Range<u64>) {
        let stretches = run.stretches();
        let lap = stretches.iter().skip_while(|stretch| Some(stretch.start as usize) != run.loop_start());
        let mut ahead = stretches.iter().chain(lap.cycle().take(MOST_STRETCHES)).peekable();
        let mut at = 0;
        while let Some(stretch) = ahead.next().filter(|_| at < positions.end) {
            let last = at + stretch.length - 1;
            let cut = positions.start.clamp(at, last);
            for steps in [at..cut, cut..last] {
                let offset = steps.start - at;
                self.add(steps, stretch.state(offset), &stretch.state(offset + 1), positions);
            }
            if let Some(next) = ahead.peek() {
                self.add(last..last + 1, stretch.state(stretch.length), &next.first, positions);
            }
            at = last + 1;
        }
    }

    fn add(&mut self, steps: Range<u64>, first: Valuation, second: &Valuation, positions: &Range<u64>) {
        let steps = steps.start..steps.end.min(positions.end);
        let rates = Vec::from_iter(
            self.clocks.iter().map(|clock| number(second, clock.place) - number(&first, clock.place)),
        );
        let goes_on = |last: &Segment| {
            let is_alike = self.modes.iter().all(|&place| last.first.values[place] == first.values[place]);
            is_alike && last.rates == rates && steps.start != positions.start
        };
        match self.segments.last_mut() {
            _ if steps.is_empty() => {}
            Some(last) if goes_on(last) => last.steps.end = steps.end,
            _ => self.segments.push(Segment { steps, first, rates }),
        }
    }

    /// The last phase of some segments, and the one that it starts with.
    fn last_phase(&self, segments: Range<usize>) -> (usize, Phase) {
        let end = self.segments[segments.end - 1].steps.end;
        let is_recent = |&at: &usize| end - self.segments[at].steps.end <= LONGEST_REACTION;
        // Each timer that has just run out, with the first segment of its run and the last.
        let expired = segments.clone().rev().take_while(is_recent).flat_map(|last| {
            let clocks = (0..self.clocks.len()).filter(move |&clock| self.runs_out(clock, last));
            clocks.map(move |clock| {
                let runs_on =
                    |&at: &usize| self.segments[at].rates[clock] == self.segments[last].rates[clock];
                (clock, (segments.start..=last).rev().take_while(runs_on).last().unwrap_or(last), last)
            })
        });
        // One step is a reset as likely as a tick.
        let has_run = |&(_, first, last): &(usize, usize, usize)| {
            self.segments[last].steps.end - self.segments[first].steps.start > 1
        };
        let timer = expired.filter(has_run).min_by_key(|&(_, first, last)| (std::cmp::Reverse(last), first));
        let (first, last) =
            timer.map_or((segments.end - 1, segments.end - 1), |(_, first, last)| (first, last));
        let Segment { steps, first: state, .. } = &self.segments[first];
        // The state may take a step or two to settle, and as many to react.
        let middle = || {
            self.segments[first..=last]
                .iter()
                .filter(|each| first == last || each.steps.end - each.steps.start > LONGEST_REACTION)
        };
        let waited_in = middle().next().map_or(state, |segment| &segment.first);
        let is_kept =
            |&&place: &&usize| middle().all(|segment| segment.first.values[place] == waited_in.values[place]);
        let named = |&place: &usize| (state.names[place].clone(), waited_in.values[place].clone());
        let phase = Phase {
            start: steps.start,
            length: end - steps.start,
            state: self.modes.iter().filter(is_kept).map(named).collect(),
            timer: timer.map(|(clock, ..)| self.timer(clock, first, last)),
        };
        (first, phase)
    }

    fn value_after(&self, clock: usize, segment: usize) -> i128 {
        let Segment { steps, first, rates } = &self.segments[segment];
        number(first, self.clocks[clock].place) + rates[clock] * i128::from(steps.end - steps.start)
    }

    /// Whether a clock runs in a segment, and a comparison that reads it alone changes as that ends.
    fn runs_out(&self, clock: usize, segment: usize) -> bool {
        let terms = &self.problem.system.terms;
        let rate = self.segments[segment].rates[clock];
        let outcomes = |steps_later: i128| {
            let mut row = vec![Number::default(); terms.variables.len()];
            let value = self.value_after(clock, segment) + steps_later * rate;
            row[self.clocks[clock].variable] = Number::from_integer(value.into());
            let mut evaluator = Evaluator::new(terms, &row, &row);
            Vec::from_iter(self.clocks[clock].tests.iter().map(|&test| evaluator.holds(test).ok()))
        };
        // A controller compares what a timer is about to be, and so does that a step earlier.
        rate != 0 && (outcomes(-2) != outcomes(-1) || outcomes(-1) != outcomes(0))
    }

    fn timer(&self, clock: usize, first: usize, last: usize) -> Timer {
        let place = self.clocks[clock].place;
        let rate = self.segments[last].rates[clock];
        let to = self.value_after(clock, last);
        let since_loaded =
            self.segments[..=first].iter().rev().take_while(|each| [0, rate].contains(&each.rates[clock]));
        let loaded = since_loaded.last().map_or(to, |segment| number(&segment.first, place));
        Timer {
            name: self.segments[first].first.names[place].clone(),
            from: number(&self.segments[first].first, place),
            to,
            rate,
            constant: if rate < 0 && to == 0 { loaded } else { to },
        }
    }
}
