//! Timers and edge detectors, as registers and statements. Time is counted in scans, so no clock is read.

use super::{BuildError, ControllerBuilder, Expr, Op, Role, Stmt, Type, Var};

/// What a [`Timer`] does. Its time is 0 in the scan in which it starts, and gains a period in each later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimerKind {
    /// `TON`: on once the input has been on for the preset time.
    OnDelay,
    /// `TOF`: on with the input, and until that has been off for the preset time.
    OffDelay,
    /// `TP`: on for the preset time from a rising edge, whatever the input does meanwhile.
    Pulse,
}

/// A timer, which is run exactly once in each scan, or else is made [`Callable`].
#[derive(Clone, Debug)]
pub struct Timer {
    name: String,
    kind: TimerKind,
    output: Var,
    elapsed: Var,
    /// The input of the scan before.
    memory: Var,
}

/// An edge detector, which is run like a [`Timer`]. Its input is taken as off before the first.
#[derive(Clone, Debug)]
pub struct Edge {
    name: String,
    is_rising: bool,
    output: Var,
    memory: Var,
}

impl Timer {
    /// `Q`.
    pub fn output(&self) -> &Var {
        &self.output
    }

    /// `ET`, in milliseconds. It stops at the preset time.
    pub fn elapsed(&self) -> &Var {
        &self.elapsed
    }

    /// One run, in which `advance` brings `clock` up to date if it has been running.
    fn update(&self, input: &Var, preset: &Var, clock: &Var, advance: Stmt) -> Result<Vec<Stmt>, BuildError> {
        let Self { kind, output, memory, .. } = self;
        let [input, was_on, is_on] = [input, memory, output].map(Expr::from);
        let restart = Stmt::set(clock, time(0)?)?;
        let is_due = Expr::from(clock).with(Op::Ge, preset)?;
        let on_until_due = Stmt::set(output, is_due.not()?)?;
        let mut update = match kind {
            TimerKind::OnDelay => vec![
                Stmt::branch(vec![(input.with(Op::And, was_on)?, vec![advance])], vec![restart])?,
                Stmt::set(output, input.with(Op::And, is_due)?)?,
            ],
            TimerKind::OffDelay => {
                let running = vec![Stmt::when(was_on.not()?, vec![advance])?, on_until_due];
                vec![Stmt::branch(
                    vec![(input.clone(), vec![restart, Stmt::set(output, true)?]), (is_on, running)],
                    vec![],
                )?]
            }
            TimerKind::Pulse => {
                let arms = vec![
                    (is_on.clone(), vec![advance, on_until_due.clone()]),
                    (input.with(Op::And, was_on.not()?)?, vec![restart.clone(), on_until_due]),
                ];
                vec![
                    Stmt::branch(arms, vec![])?,
                    Stmt::when(is_on.with(Op::Or, &input)?.not()?, vec![restart])?,
                ]
            }
        };
        update.push(Stmt::set(memory, input)?);
        Ok(update)
    }
}

impl Edge {
    /// `Q`: on for the one scan in which the input has changed.
    pub fn output(&self) -> &Var {
        &self.output
    }

    fn update(&self, input: &Var) -> Result<[Stmt; 2], BuildError> {
        let (on, off) = if self.is_rising { (input, &self.memory) } else { (&self.memory, input) };
        let changed = Expr::from(on).with(Op::And, Expr::from(off).not()?)?;
        Ok([Stmt::set(&self.output, changed)?, Stmt::set(&self.memory, input)?])
    }
}

/// A timer or an edge detector that can be called wherever a statement can stand.
#[derive(Clone, Debug)]
pub struct Callable {
    parameters: Vec<Var>,
    body: Vec<Stmt>,
}

impl Callable {
    /// A call with the input, and for a timer the preset time after it.
    pub fn call(&self, arguments: Vec<Expr>) -> Result<Stmt, BuildError> {
        if arguments.len() != self.parameters.len() {
            return Err(BuildError::new(format!("this takes {} arguments", self.parameters.len())));
        }
        let given =
            self.parameters.iter().zip(arguments).map(|(parameter, value)| Stmt::set(parameter, value));
        Stmt::when(true, given.chain(self.body.iter().cloned().map(Ok)).collect::<Result<_, _>>()?)
    }
}

fn not_negative(preset: Expr) -> Result<Expr, BuildError> {
    preset.expecting(&Type::DINT)?.with(Op::Max, time(0)?)
}

pub(super) fn time(milliseconds: i128) -> Result<Expr, BuildError> {
    Expr::literal(milliseconds, &Type::DINT)
}

impl ControllerBuilder {
    /// `MIN(elapsed + period, limit)` for a limit that is not negative, computed so that it cannot wrap.
    pub(super) fn advanced(&self, elapsed: &Var, limit: &Expr) -> Result<Expr, BuildError> {
        let period = self
            .controller
            .period()
            .ok_or_else(|| BuildError::new("times need a scan period, given before them"))?;
        let period = time(period.into())?;
        Expr::from(elapsed).with(Op::Min, limit.with(Op::Sub, &period)?)?.with(Op::Add, period)
    }

    /// Declares a timer.
    pub fn timer(&mut self, name: &str, kind: TimerKind) -> Result<Timer, BuildError> {
        let name = self.claim(name)?;
        let output = self.part(&name, "Q", Type::Bool, Role::Register)?;
        let elapsed = self.part(&name, "ET", Type::DINT, Role::Register)?;
        let memory = self.part(&name, "IN", Type::Bool, Role::Register)?;
        self.idle.push(output.clone());
        Ok(Timer { name, kind, output, elapsed, memory })
    }

    /// Declares a detector of rising edges (`R_TRIG`), or else of falling ones (`F_TRIG`).
    pub fn edge(&mut self, name: &str, is_rising: bool) -> Result<Edge, BuildError> {
        let name = self.claim(name)?;
        let output = self.part(&name, "Q", Type::Bool, Role::Register)?;
        let memory = self.part(&name, "CLK", Type::Bool, Role::Register)?;
        self.idle.push(output.clone());
        Ok(Edge { name, is_rising, output, memory })
    }

    fn wake(&mut self, name: &str, output: &Var) -> Result<(), BuildError> {
        let place = self.idle.iter().position(|idle| idle == output);
        let place = place.ok_or_else(|| BuildError::new(format!("`{name}` is run twice in one scan")))?;
        self.idle.remove(place);
        Ok(())
    }

    /// Runs a timer at this point of the body. `preset` is a `DINT` of milliseconds; less than 0 counts as 0.
    pub fn run_timer(
        &mut self,
        timer: &Timer,
        input: impl Into<Expr>,
        preset: impl Into<Expr>,
    ) -> Result<(), BuildError> {
        self.wake(&timer.name, &timer.output)?;
        let (input, read_input) = self.kept(&timer.name, "now", input.into().expecting(&Type::Bool)?)?;
        let (preset, read_preset) = self.kept(&timer.name, "PT", not_negative(preset.into())?)?;
        let advance = Stmt::set(&timer.elapsed, self.advanced(&timer.elapsed, &Expr::from(&preset))?)?;
        let update = timer.update(&input, &preset, &timer.elapsed, advance)?;
        self.extend([read_input, read_preset].into_iter().chain(update))
    }

    /// Lets a timer be called under conditions and any number of times, in place of [running](Self::run_timer) it.
    /// Its time goes on from this point of each scan, whether it is called or not.
    pub fn make_timer_callable(&mut self, timer: &Timer) -> Result<Callable, BuildError> {
        let Timer { name, kind, output, memory, .. } = timer;
        self.wake(name, output)?;
        let clock = self.part(name, "clock", Type::DINT, Role::Register)?;
        let is_running = match kind {
            TimerKind::OnDelay => memory.into(),
            TimerKind::OffDelay => Expr::from(output).with(Op::And, Expr::from(memory).not()?)?,
            TimerKind::Pulse => output.into(),
        };
        // The next call may bring any preset.
        let advance = Stmt::set(&clock, self.advanced(&clock, &time(i32::MAX.into())?)?)?;
        self.push(Stmt::when(is_running, vec![advance])?)?;

        let input = self.part(name, "now", Type::Bool, Role::Temporary)?;
        let preset = self.part(name, "PT", Type::DINT, Role::Temporary)?;
        let stop_at_preset = Stmt::set(&clock, Expr::from(&clock).with(Op::Min, &preset)?)?;
        let mut body = vec![Stmt::set(&preset, not_negative(Expr::from(&preset))?)?];
        body.extend(timer.update(&input, &preset, &clock, stop_at_preset)?);
        body.push(Stmt::set(&timer.elapsed, &clock)?);
        Ok(Callable { parameters: vec![input, preset], body })
    }

    /// Lets an edge detector be called under conditions and any number of times. It compares each call with the last.
    pub fn make_edge_callable(&mut self, edge: &Edge) -> Result<Callable, BuildError> {
        self.wake(&edge.name, &edge.output)?;
        let input = self.part(&edge.name, "now", Type::Bool, Role::Temporary)?;
        Ok(Callable { body: edge.update(&input)?.into(), parameters: vec![input] })
    }

    /// Runs an edge detector at this point of the body.
    pub fn run_edge(&mut self, edge: &Edge, input: impl Into<Expr>) -> Result<(), BuildError> {
        self.wake(&edge.name, &edge.output)?;
        let (input, read) = self.kept(&edge.name, "now", input.into().expecting(&Type::Bool)?)?;
        self.extend([read].into_iter().chain(edge.update(&input)?))
    }
}
