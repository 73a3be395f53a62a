//! Judges a formula while its run goes on.

mod bound;
mod clock;
mod compile;
mod gate;
mod set;

use std::hash::Hash;
use std::time::Duration;

use certes_mtl_core::{Context, Formula, Interval, Polarity, Truth};

use self::bound::Bound;
use self::clock::Clock;
use self::compile::{Compiler, Pace};
use self::gate::{Gate, Op};
use super::census::conjuncts;
use crate::{Moment, TraceError};

const START: Moment = Moment::at(0);
/// What is no longer needed is dropped once in so many updates.
const UPDATES_BETWEEN_TIDYING: usize = 64;

/// An atom's value in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// It holds until the next row.
    State(Truth),
    /// It holds at the row alone, and is false around it.
    Event(Truth),
}

/// How a formula stands on a run that may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It holds, however the run goes on.
    True,
    /// It holds if the run ends here.
    TrueSoFar,
    /// If the run ends here, it hangs on a deadline that is still open or on an unknown value.
    Pending,
    /// It fails if the run ends here, but a row at this very instant or the end's not coming may still save it.
    FalseSoFar,
    /// It fails, however the run goes on.
    False,
}

/// A stretch in which what must hold does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The first step, or the nanoseconds from the first row, at which it is known to fail.
    pub start: u64,
    /// The [index](certes_mtl_core::Subformula::index) of the part of the formula that fails.
    pub part: usize,
}

/// Judges a formula on a run as that comes, with the meaning that a [`Trace`](crate::Trace) or a
/// [`TimedTrace`](crate::TimedTrace) gives it.
///
/// A verdict comes as soon as the values of the subformulas so far make it certain, and is never taken back. It does
/// not reason about the formula, so `F(p & !p)` waits. Memory is bounded by the changes within the
/// formula's horizon, and once that has been reached nothing is allocated.
///
/// ```
/// use std::time::Duration;
///
/// use certes_lasso::mtl::{Context, Formula, Interval};
/// use certes_lasso::{Monitor, Sample, Standing};
///
/// let ms = Duration::from_millis;
/// let served = Formula::atom("served").eventually(Interval::of_time(ms(0), ms(200))?);
/// let context = Context::only_candidate(Formula::atom("call").implies(served).always(Interval::ALL))?;
/// let mut monitor = Monitor::in_time(context.formula(), None)?.with_bound(&context);
/// let only = |event| move |&atom: &&str| Sample::Event((atom == event).into());
///
/// monitor.row(ms(0), only("start"))?;
/// assert_eq!(monitor.standing(), Standing::TrueSoFar);
/// monitor.row(ms(100), only("call"))?;
/// assert_eq!(monitor.standing(), Standing::Pending);
/// monitor.pass(ms(300))?;
/// assert_eq!(monitor.violations()[0].start, 100_000_000);
/// monitor.row(ms(398), only("served"))?;
/// assert_eq!(monitor.strongest(), Some(Some(Interval::of_time(ms(0), ms(298))?)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Monitor<A> {
    formula: Formula<A>,
    context: Option<Context<A>>,
    pace: Pace,
    grants_open: bool,
    circuit: Circuit<A>,
    clock: Clock,
    /// The time of the first row, and the nanoseconds from it to the latest.
    origin: Option<Duration>,
    latest: u64,
    /// Whether the rows are steps in disguise, of which the last lasts a tick too.
    is_on_grid: bool,
    verdict: Truth,
    violations: Vec<Violation>,
    updates_left: usize,
}

#[derive(Clone, Debug)]
struct Circuit<A> {
    gates: Vec<Gate>,
    /// Those that are of interest, but for the atoms', in order.
    active: Vec<usize>,
    inputs: Vec<Input<A>>,
    holds: usize,
    /// For each part that must hold: where it fails, whether it must always hold, and its index.
    watched: Vec<(usize, bool, usize)>,
    bound: Option<Bound>,
    needs_rows: bool,
    /// From where on each gate must be kept. It is here so that tidying allocates nothing.
    needed: Vec<Moment>,
}

#[derive(Clone, Debug)]
struct Input<A> {
    atom: A,
    /// Where it is false, and where it is true.
    gates: [Option<usize>; 2],
    latest: Sample,
}

impl<A: Clone + Eq + Hash> Circuit<A> {
    fn new(
        formula: &Formula<A>,
        context: Option<&Context<A>>,
        pace: Pace,
        grants_open: bool,
    ) -> Result<Self, TraceError> {
        let mut compiler = Compiler::new(pace, grants_open);
        let compiled = compiler.compile(formula)?;
        let holds = compiled.holds(formula.root(), Polarity::Positive);
        let watch = |(at, polarity, is_always)| {
            (compiled.fails(at, polarity), is_always, certes_mtl_core::Subformula::index(at))
        };
        let watched = Vec::from_iter(conjuncts(formula).into_iter().map(watch));
        let bound = context.and_then(|context| Bound::new(context, &compiled, &mut compiler));

        let at_start = Moment::at(1);
        let outputs = watched
            .iter()
            .map(|&(gate, is_always, _)| (gate, if is_always { Moment::NEVER } else { at_start }));
        let of_bound = bound.iter().flat_map(|own| {
            [(own.asked, own.last_asked), (own.failing, Moment::NEVER), (own.hopeless, at_start)]
        });
        let gates = compiler.finish(outputs.chain(of_bound).chain([(holds, at_start)]));
        let is_used = |gate: &usize| gates[*gate].horizon > START;
        let input = |(number, atom): (usize, &A)| Input {
            atom: atom.clone(),
            gates: [false, true].map(|value| {
                gates.iter().position(|gate| gate.op == Op::Atom(number, value)).filter(is_used)
            }),
            latest: Sample::State(Truth::Unknown),
        };
        let inputs = compiler.atoms.iter().enumerate().map(input).collect();
        let active = Vec::from_iter(
            (0..gates.len())
                .filter(is_used)
                .filter(|&gate| !matches!(gates[gate].op, Op::Never | Op::Atom(..))),
        );
        let needs_rows = active.iter().any(|&gate| gates[gate].op.needs_rows());
        Ok(Self {
            needed: vec![START; gates.len()],
            gates,
            active,
            inputs,
            holds,
            watched,
            bound,
            needs_rows,
        })
    }
}

impl<A: Clone + Eq + Hash> Monitor<A> {
    /// A monitor to be given [steps](Self::step).
    pub fn in_steps(formula: &Formula<A>) -> Result<Self, TraceError> {
        Self::new(formula, Pace::Steps)
    }

    /// A monitor to be given [rows](Self::row) with times. `tick` is as in [`TimedTrace::with_tick`](crate::TimedTrace::with_tick).
    pub fn in_time(formula: &Formula<A>, tick: Option<Duration>) -> Result<Self, TraceError> {
        Self::new(
            formula,
            Pace::Time(tick.map(|tick| tick.as_nanos().clamp(1, Interval::MAX_TIME.into()) as u64)),
        )
    }

    fn new(formula: &Formula<A>, pace: Pace) -> Result<Self, TraceError> {
        Ok(Self {
            circuit: Circuit::new(formula, None, pace, false)?,
            formula: formula.clone(),
            context: None,
            pace,
            grants_open: false,
            clock: Clock::default(),
            origin: None,
            latest: 0,
            is_on_grid: matches!(pace, Pace::Time(Some(_))),
            verdict: Truth::Unknown,
            violations: Vec::new(),
            updates_left: UPDATES_BETWEEN_TIDYING,
        })
    }

    /// Also keeps the [strongest](Self::strongest) value of a bound of the formula. Call it before the first row.
    #[must_use]
    pub fn with_bound(self, context: &Context<A>) -> Self {
        let context = (*context.formula() == self.formula).then(|| context.clone());
        Self { context, ..self }.rebuilt()
    }

    /// Counts as met the deadlines that the end of the run cuts short. Call it before the first row.
    #[must_use]
    pub fn grant_open(self) -> Self {
        Self { grants_open: true, ..self }.rebuilt()
    }

    fn rebuilt(mut self) -> Self {
        if self.clock.now == START
            && let Ok(circuit) =
                Circuit::new(&self.formula, self.context.as_ref(), self.pace, self.grants_open)
        {
            self.circuit = circuit;
        }
        self
    }
}

impl<A> Monitor<A> {
    /// Takes the next step, in which `value` gives each atom its truth.
    #[inline]
    pub fn step(&mut self, mut value: impl FnMut(&A) -> Truth) -> Result<(), TraceError> {
        let start = self.clock.now;
        if self.pace != Pace::Steps {
            return Err(TraceError::BoundInSteps);
        }
        self.begin(start.later(1), Some(start));
        let Circuit { inputs, gates, .. } = &mut self.circuit;
        for input in inputs {
            input.clear(gates);
            input.give(value(&input.atom), start..self.clock.now, gates);
        }
        self.propagate();
        Ok(())
    }

    /// Takes a row, at a time from any origin that is no earlier than the last row's, and later than any that has
    /// [passed](Self::pass).
    #[inline]
    pub fn row(&mut self, time: Duration, mut sample: impl FnMut(&A) -> Sample) -> Result<(), TraceError> {
        let time = self.elapsed(time)?;
        let start = Moment::at(time).max(self.clock.now);
        if start.nanoseconds() > time || start.is_just_after() {
            return Err(TraceError::OutOfOrder);
        }
        self.begin(start.next_boundary(), Some(start));
        self.hold_until(start);
        let Circuit { inputs, gates, .. } = &mut self.circuit;
        for input in inputs {
            input.latest = sample(&input.atom);
            let (Sample::State(value) | Sample::Event(value)) = input.latest;
            input.give(value, start..self.clock.now, gates);
        }
        self.latest = time;
        if let (true, Pace::Time(Some(tick))) = (self.is_on_grid, self.pace) {
            let has_events = self.circuit.inputs.iter().any(|input| matches!(input.latest, Sample::Event(_)));
            self.is_on_grid = !has_events && time.is_multiple_of(tick);
        }
        self.propagate();
        Ok(())
    }

    /// Says that no further row comes at or before this time, so that a deadline can be missed in silence. Before the
    /// first row it does nothing.
    pub fn pass(&mut self, time: Duration) -> Result<(), TraceError> {
        if self.origin.is_some() {
            let end = Moment::just_after(self.elapsed(time)?);
            self.advance_to(end.max(self.clock.now));
        }
        Ok(())
    }

    /// Makes the states unknown from the time that has [passed](Self::pass) until the next row, as in a dropout.
    pub fn forget(&mut self) {
        for input in &mut self.circuit.inputs {
            if let Sample::State(value) = &mut input.latest {
                *value = Truth::Unknown;
            }
        }
    }

    /// Ends the run, and gives the verdict that it would have offline. The last violations are then
    /// [there](Self::violations), and no more rows are taken.
    pub fn finish(&mut self) -> Truth {
        let end = match self.pace {
            Pace::Time(Some(tick)) if self.is_on_grid => Moment::at(self.latest + tick),
            _ => self.clock.now.ceiling(),
        };
        if self.clock.now > START && !std::mem::replace(&mut self.clock.is_ended, true) {
            self.advance_to(end.max(self.clock.now));
        }
        self.verdict
    }

    /// The formula's value if that is certain however the run goes on, and else unknown.
    pub fn verdict(&self) -> Truth {
        self.verdict
    }

    /// The violations that the latest step, row or passing of time has shown to begin.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// The strongest interval, no stronger than the one written, that the run has not refuted. The inner `None` is
    /// that no bound holds.
    ///
    /// The outer one is that no bound is [kept](Self::with_bound). That takes one on `F`, `G`, `O`, `H`, `U` or `S` which
    /// stands once, under connectives and `G` with no bound alone.
    pub fn strongest(&self) -> Option<Option<Interval>> {
        let unit = if self.pace == Pace::Steps { Interval::ALL } else { Interval::ALL_TIME };
        self.circuit.bound.as_ref().map(|bound| bound.strongest(unit))
    }

    /// How many stretches it holds in memory.
    pub fn stretches(&self) -> usize {
        self.circuit.gates.iter().map(|gate| gate.set.len()).sum::<usize>() + self.clock.rows.len()
    }

    fn elapsed(&mut self, time: Duration) -> Result<u64, TraceError> {
        if self.pace == Pace::Steps {
            return Err(TraceError::BoundInSteps);
        }
        let elapsed = time.checked_sub(*self.origin.get_or_insert(time)).filter(|_| !self.clock.is_ended);
        let nanoseconds = elapsed.ok_or(TraceError::OutOfOrder)?.as_nanos().try_into().ok();
        nanoseconds.filter(|&all| all <= Interval::MAX_TIME).ok_or(TraceError::LastsTooLong)
    }

    fn advance_to(&mut self, end: Moment) {
        self.begin(end, None);
        self.hold_until(end);
        self.propagate();
    }

    #[inline]
    fn begin(&mut self, end: Moment, new_row: Option<Moment>) {
        self.clock.before = std::mem::replace(&mut self.clock.now, end);
        self.clock.new_row = new_row;
        if self.circuit.needs_rows {
            self.clock.rows.extend(new_row);
        }
    }

    /// Gives the atoms their values between the latest row and `end`.
    #[inline]
    fn hold_until(&mut self, end: Moment) {
        let start = self.clock.before;
        let end_of_row = start.ceiling().min(end);
        let Circuit { inputs, gates, .. } = &mut self.circuit;
        for input in inputs {
            input.clear(gates);
            match input.latest {
                Sample::State(value) => input.give(value, start..end, gates),
                Sample::Event(value) => {
                    input.give(value, start..end_of_row, gates);
                    input.give(Truth::False, end_of_row..end, gates);
                }
            }
        }
    }

    #[inline]
    fn propagate(&mut self) {
        let Circuit { gates, active, watched, bound, holds, .. } = &mut self.circuit;
        for &index in &*active {
            let (earlier, rest) = gates.split_at_mut(index);
            rest[0].news.clear();
            rest[0].update(earlier, &self.clock);
        }
        self.violations.clear();
        for &(gate, is_always, part) in &*watched {
            let Gate { news, set, .. } = &gates[gate];
            // What joins a stretch that was already told of is no other violation.
            let is_fresh = |new: &&set::Stretch| {
                let is_whole = |run: set::Stretch| run.start == new.start && covered(news, &run);
                if is_always { set.around(new.start).is_some_and(is_whole) } else { new.start == START }
            };
            self.violations.extend(
                news.iter().filter(is_fresh).map(|new| Violation { start: new.start.nanoseconds(), part }),
            );
        }
        if !self.violations.is_empty() {
            self.verdict = Truth::False;
        } else if self.verdict == Truth::Unknown && gates[*holds].news.iter().any(|new| new.start == START) {
            self.verdict = Truth::True;
        }
        bound.iter_mut().for_each(|bound| bound.update(gates));
        self.updates_left -= 1;
        if self.updates_left == 0 {
            self.tidy();
        }
    }

    /// Drops what no gate can read again.
    #[inline(never)]
    fn tidy(&mut self) {
        let Circuit { gates, needed, bound, .. } = &mut self.circuit;
        for (index, from) in needed.iter_mut().enumerate() {
            let (earlier, rest) = gates.split_at_mut(index);
            rest[0].settle(earlier, &self.clock);
            *from = rest[0].settled;
        }
        let clock = &self.clock;
        for gate in gates.iter().filter(|gate| gate.horizon > START) {
            let looks_at_row_before = matches!(gate.op, Op::PreviousRow { .. });
            let from = if looks_at_row_before {
                clock.row(clock.rows_before(gate.settled).saturating_sub(3))
            } else {
                gate.settled
            };
            gate.op.operands().for_each(|operand| needed[operand] = needed[operand].min(from));
        }
        if let Some(bound) = bound {
            let from = bound.settle(gates);
            [bound.asked, bound.failing].into_iter().for_each(|gate| needed[gate] = needed[gate].min(from));
        }
        gates.iter_mut().zip(&*needed).for_each(|(gate, &from)| gate.set.forget_before(from));
        let with_rows = gates.iter().filter(|gate| gate.op.needs_rows()).map(|gate| gate.settled);
        self.clock.forget_before(with_rows.fold(self.clock.now, Moment::min));
        self.updates_left = UPDATES_BETWEEN_TIDYING;
    }
}

/// Whether all of a stretch is among the `news`.
fn covered(news: &[set::Stretch], run: &set::Stretch) -> bool {
    let mut reached = run.start;
    while let Some(next) = news.iter().find(|new| new.start == reached) {
        reached = next.end;
    }
    reached >= run.end
}

impl<A: Clone> Monitor<A> {
    /// Also tells what would hold if the run ended here. Unlike [`verdict`](Self::verdict), it copies the monitor.
    pub fn standing(&self) -> Standing {
        match (self.verdict, self.clone().finish()) {
            (Truth::True, _) => Standing::True,
            (Truth::False, _) => Standing::False,
            (_, Truth::True) => Standing::TrueSoFar,
            (_, Truth::Unknown) => Standing::Pending,
            (_, Truth::False) => Standing::FalseSoFar,
        }
    }
}

impl<A> Input<A> {
    #[inline]
    fn clear(&self, gates: &mut [Gate]) {
        self.gates.into_iter().flatten().for_each(|gate| gates[gate].news.clear());
    }

    #[inline]
    fn give(&self, value: Truth, stretch: set::Stretch, gates: &mut [Gate]) {
        if value != Truth::Unknown
            && let Some(gate) = self.gates[usize::from(value == Truth::True)]
        {
            gates[gate].add(stretch);
        }
    }
}
