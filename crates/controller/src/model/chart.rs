//! Sequential charts, as a register for each step and statements that move the marking.

use certes_base::Span;
use indexmap::IndexMap;

use super::blocks::time;
use super::{BuildError, ControllerBuilder, Expr, Op, Role, Stmt, Type, Var};

/// Steps, and transitions between sets of them.
///
/// In each scan the transitions read the marking with which the chart was reached. Of those that leave
/// one step, the first that can fires. Then the actions of the steps that are now active run.
#[derive(Debug)]
pub struct Chart {
    net: Net,
    guards: Vec<Expr>,
    actions: Vec<(Step, Vec<Stmt>)>,
    /// For each step whose time is asked about, its clock and the longest time asked.
    clocks: IndexMap<usize, (Var, i128)>,
    /// For each step whose time is read as a value, that time.
    times: IndexMap<usize, Var>,
}

/// A step of a [`Chart`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    name: String,
    position: usize,
    active: Var,
}

/// A chart without its guards and actions.
#[derive(Clone, Debug)]
pub(crate) struct Net {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) steps: Vec<Step>,
    /// The steps that each leaves, and those that it enters.
    pub(crate) transitions: Vec<(Vec<usize>, Vec<usize>, Span)>,
    pub(crate) liveness: Vec<(usize, usize, Span)>,
}

impl Step {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `X`: whether it is active.
    pub fn active(&self) -> &Var {
        &self.active
    }
}

impl Net {
    pub(crate) fn describe(&self, transition: usize) -> String {
        let names =
            |steps: &[usize]| Vec::from_iter(steps.iter().map(|&step| self.steps[step].name())).join(", ");
        let (from, to, _) = &self.transitions[transition];
        format!("the transition from {} to {}", names(from), names(to))
    }

    fn position(&self, step: &Step) -> Result<usize, BuildError> {
        let is_own = self.steps.get(step.position) == Some(step);
        is_own
            .then_some(step.position)
            .ok_or_else(|| BuildError::new(format!("`{}` is a step of another chart", step.name)))
    }
}

impl Chart {
    /// Adds a transition. With several steps in `to` it opens parallel branches, and with several in
    /// `from` it joins them.
    pub fn transition(
        &mut self,
        from: &[Step],
        to: &[Step],
        guard: impl Into<Expr>,
        span: impl Into<Option<Span>>,
    ) -> Result<(), BuildError> {
        let span = span.into().unwrap_or_default();
        let positions = |steps: &[Step]| {
            let positions = steps
                .iter()
                .map(|step| self.net.position(step))
                .collect::<Result<indexmap::IndexSet<_>, _>>()?;
            if positions.is_empty() || positions.len() < steps.len() {
                return Err(BuildError::new("each side of a transition lists one step or more, each once"));
            }
            Ok(Vec::from_iter(positions))
        };
        let (from, to, guard) = (positions(from)?, positions(to)?, guard.into().expecting(&Type::Bool)?);
        self.net.transitions.push((from, to, span));
        self.guards.push(guard);
        Ok(())
    }

    /// Adds statements that run in every scan in which a step is active.
    pub fn action(&mut self, step: &Step, body: Vec<Stmt>) -> Result<(), BuildError> {
        self.net.position(step).map(|_| self.actions.push((step.clone(), body)))
    }

    /// Promises that whenever `from` is active, `to` can still become active.
    pub fn liveness(
        &mut self,
        from: &Step,
        to: &Step,
        span: impl Into<Option<Span>>,
    ) -> Result<(), BuildError> {
        let span = span.into().unwrap_or_default();
        self.net.liveness.push((self.net.position(from)?, self.net.position(to)?, span));
        Ok(())
    }
}

fn asked_both_ways(step: &Step) -> BuildError {
    BuildError::new(format!("the time of `{}` is both compared and read as a value", step.name))
}

impl ControllerBuilder {
    /// Starts a chart, which does nothing until it is [run](Self::run_chart).
    pub fn chart(&mut self, name: &str, span: impl Into<Option<Span>>) -> Result<Chart, BuildError> {
        let span = span.into().unwrap_or_default();
        let net = Net {
            name: self.claim_outermost(name)?,
            span,
            steps: vec![],
            transitions: vec![],
            liveness: vec![],
        };
        Ok(Chart {
            net,
            guards: Vec::new(),
            actions: Vec::new(),
            clocks: IndexMap::new(),
            times: IndexMap::new(),
        })
    }

    /// Adds a step to a chart. An initial step is active at power-on.
    pub fn step(&mut self, chart: &mut Chart, name: &str, is_initial: bool) -> Result<Step, BuildError> {
        let name = self.claim_outermost(name)?;
        let active =
            self.declare(format!("{name}.X"), Type::Bool, Role::Register, Some(is_initial.into()), true)?;
        let step = Step { name, position: chart.net.steps.len(), active };
        chart.net.steps.push(step.clone());
        Ok(step)
    }

    /// Whether a step is active, and has been for this long. Power-on counts as entering an initial step,
    /// one period before the first scan.
    pub fn active_for(
        &mut self,
        chart: &mut Chart,
        step: &Step,
        milliseconds: i32,
    ) -> Result<Expr, BuildError> {
        let position = chart.net.position(step)?;
        if chart.times.contains_key(&position) {
            return Err(asked_both_ways(step));
        } else if !chart.clocks.contains_key(&position) {
            chart.clocks.insert(position, (self.part(&step.name, "T", Type::DINT, Role::Register)?, 0));
        }
        let (clock, longest) = &mut chart.clocks[&position];
        *longest = (*longest).max(milliseconds.into());
        Expr::from(&step.active).with(Op::And, Expr::from(&*clock).with(Op::Ge, time(milliseconds.into())?)?)
    }

    /// How long a step has been active, or was when it was last left, in milliseconds. It is 0 in the scan that
    /// enters the step and in the first, and gains a period at this point of each later one. Unlike
    /// [`active_for`](Self::active_for), which cannot be asked of the same step, it stops only at the end of a `DINT`.
    pub fn time_in(&mut self, chart: &mut Chart, step: &Step) -> Result<Var, BuildError> {
        let position = chart.net.position(step)?;
        if let Some(known) = chart.times.get(&position) {
            return Ok(known.clone());
        } else if chart.clocks.contains_key(&position) {
            return Err(asked_both_ways(step));
        }
        let elapsed = self.part(&step.name, "T", Type::DINT, Role::Register)?;
        let advance = Stmt::set(&elapsed, self.advanced(&elapsed, &time(i32::MAX.into())?)?)?;
        let is_later = Expr::from(&self.is_first_scan()?).not()?;
        self.push(Stmt::when(is_later.with(Op::And, &step.active)?, vec![advance])?)?;
        chart.times.insert(position, elapsed.clone());
        Ok(elapsed)
    }

    /// Runs a chart at this point of the body.
    pub fn run_chart(&mut self, chart: Chart) -> Result<(), BuildError> {
        let (_, statements) = self.chart_statements(chart)?;
        self.extend(statements)
    }

    /// Lets a chart be run under conditions and any number of times, in place of [running](Self::run_chart) it.
    /// Its times go on from this point of each scan.
    pub fn make_chart_callable(&mut self, chart: Chart) -> Result<Stmt, BuildError> {
        let (resets, statements) = self.chart_statements(chart)?;
        Stmt::when(true, [resets, statements].concat())
    }

    /// What must precede a second run in one scan, and a run.
    fn chart_statements(&mut self, chart: Chart) -> Result<(Vec<Stmt>, Vec<Stmt>), BuildError> {
        let Chart { net, guards, actions, clocks, times } = chart;
        if !net.steps.iter().any(|step| step.active.initial().is_true()) {
            return Err(BuildError::new("a chart needs an initial step").at(net.span));
        }
        for (&step, (clock, longest)) in &clocks {
            let advance = Stmt::set(clock, self.advanced(clock, &time(*longest)?)?)?;
            self.push(Stmt::when(&net.steps[step].active, vec![advance])?)?;
        }
        // Whether an earlier transition has taken each step's token.
        let mut taken: Vec<Option<Var>> = vec![None; net.steps.len()];
        let mut run = Vec::new();
        let (mut leaving, mut entering) = (Vec::new(), Vec::new());
        for (number, ((from, to, span), guard)) in net.transitions.iter().zip(guards).enumerate() {
            let (mut enabled, mut takes, mut leaves) = (None::<Expr>, Vec::new(), Vec::new());
            for &step in from {
                let Step { name, active, .. } = &net.steps[step];
                let is_taken = match &taken[step] {
                    Some(var) => var.clone(),
                    None => taken[step].insert(self.part(name, "left", Type::Bool, Role::Temporary)?).clone(),
                };
                let is_ready = Expr::from(active).with(Op::And, Expr::from(&is_taken).not()?)?;
                enabled =
                    Some(enabled.map_or(Ok(is_ready.clone()), |others| others.with(Op::And, is_ready))?);
                takes.push(Stmt::set(&is_taken, true)?);
                leaves.push(Stmt::set(active, false)?);
                leaves.extend(clocks.get(&step).map(|(clock, _)| Stmt::set(clock, time(0)?)).transpose()?);
            }
            let condition = enabled.unwrap_or(false.into()).with(Op::AndThen, guard)?;
            let (fires, decide) = self.kept(&net.name, &format!("fires{number}"), condition)?;
            run.extend([decide, Stmt::when(&fires, takes)?]);
            let restarts = to.iter().filter_map(|step| times.get(step)).map(|var| Stmt::set(var, time(0)?));
            let enters = to.iter().map(|&step| Stmt::set(&net.steps[step].active, true)).chain(restarts);
            leaving.push(Stmt::when(&fires, leaves)?);
            entering.push(Stmt::when(&fires, enters.collect::<Result<_, _>>()?)?);
            self.controller.firings.push((net.describe(number), *span, fires));
        }
        run.extend(leaving.into_iter().chain(entering));
        for (step, body) in actions {
            run.push(Stmt::when(&step.active, body)?);
        }
        self.controller.nets.push(net);
        let resets = taken.iter().flatten().map(|is_taken| Stmt::set(is_taken, false));
        Ok((resets.collect::<Result<_, _>>()?, run))
    }
}
