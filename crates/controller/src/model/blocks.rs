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

/// A timer, which is run exactly once in each scan.
#[derive(Clone, Debug)]
pub struct Timer {
    name: String,
    kind: TimerKind,
    output: Var,
    elapsed: Var,
    /// The input of the scan before.
    memory: Var,
}

/// An edge detector, which is run exactly once in each scan. Its input is taken as off before the first.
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
}

impl Edge {
    /// `Q`: on for the one scan in which the input has changed.
    pub fn output(&self) -> &Var {
        &self.output
    }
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
        let name = self.names.claim(name)?;
        let output = self.part(&name, "Q", Type::Bool, Role::Register)?;
        let elapsed = self.part(&name, "ET", Type::DINT, Role::Register)?;
        let memory = self.part(&name, "IN", Type::Bool, Role::Register)?;
        self.idle.push(output.clone());
        Ok(Timer { name, kind, output, elapsed, memory })
    }

    /// Declares a detector of rising edges (`R_TRIG`), or else of falling ones (`F_TRIG`).
    pub fn edge(&mut self, name: &str, is_rising: bool) -> Result<Edge, BuildError> {
        let name = self.names.claim(name)?;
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
        let Timer { name, kind, output, elapsed, memory } = timer;
        self.wake(name, output)?;
        let (input, read_input) = self.kept(name, "now", input.into().expecting(&Type::Bool)?)?;
        let preset = preset.into().expecting(&Type::DINT)?.with(Op::Max, time(0)?)?;
        let (preset, read_preset) = self.kept(name, "PT", preset)?;
        let [input, preset, was_on, is_on] = [&input, &preset, memory, output].map(Expr::from);
        let (advance, restart) =
            (Stmt::set(elapsed, self.advanced(elapsed, &preset)?)?, Stmt::set(elapsed, time(0)?)?);
        let is_due = Expr::from(elapsed).with(Op::Ge, &preset)?;
        let on_until_due = Stmt::set(output, is_due.not()?)?;
        let update = match kind {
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
        self.extend([read_input, read_preset].into_iter().chain(update).chain([Stmt::set(memory, input)?]))
    }

    /// Runs an edge detector at this point of the body.
    pub fn run_edge(&mut self, edge: &Edge, input: impl Into<Expr>) -> Result<(), BuildError> {
        self.wake(&edge.name, &edge.output)?;
        let (input, read) = self.kept(&edge.name, "now", input.into().expecting(&Type::Bool)?)?;
        let (on, off) = if edge.is_rising { (&input, &edge.memory) } else { (&edge.memory, &input) };
        let changed = Expr::from(on).with(Op::And, Expr::from(off).not()?)?;
        self.extend([read, Stmt::set(&edge.output, changed)?, Stmt::set(&edge.memory, &input)?])
    }
}
