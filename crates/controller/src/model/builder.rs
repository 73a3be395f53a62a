use certes_base::Span;
use num_rational::BigRational;
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

use super::error::Size;
use super::scope::{Names, Scope};
use super::{
    BuildError, Clause, Controller, Expr, Function, Role, Sampling, Sensor, Stmt, Target, Type, Value, Var,
};

/// Builds a [`Controller`]. Statements, timers, rules and charts run in the order in which they are added.
#[derive(Debug)]
pub struct ControllerBuilder {
    pub(super) controller: Controller,
    pub(super) names: Names,
    /// The members of each instance.
    instances: FxHashMap<String, Names>,
    /// The timers and edge detectors that have not been run yet, by their outputs.
    pub(super) idle: Vec<Var>,
    pub(super) has_rules: bool,
    pub(super) first_scan: Option<Var>,
    /// The names of an imported program's scalars, which its variables' own do not keep apart.
    scalars: Names,
}

impl ControllerBuilder {
    pub(super) fn new(name: &str) -> Result<Self, BuildError> {
        let controller = Controller {
            name: super::error::identifier(name)?,
            inputs: Vec::new(),
            state: Vec::new(),
            temporaries: Vec::new(),
            body: Vec::new(),
            functions: Vec::new(),
            enumerations: Vec::new(),
            assumptions: Vec::new(),
            invariants: Vec::new(),
            firings: Vec::new(),
            nets: Vec::new(),
            sampling: Sampling::default(),
            sensors: Vec::new(),
            error_bounds: Vec::new(),
            float_premise: None,
            constants: Vec::new(),
            targets: Vec::new(),
            cost: 0,
            has_reals: false,
            import: None,
        };
        Ok(Self {
            controller,
            names: Names::default(),
            instances: FxHashMap::default(),
            idle: Vec::new(),
            has_rules: false,
            first_scan: None,
            scalars: Names::default(),
        })
    }

    /// Sets the scan period, and how far a scan may start from its due time, both in milliseconds.
    pub fn period(
        &mut self,
        period: u32,
        jitter: BigRational,
        span: impl Into<Option<Span>>,
    ) -> Result<(), BuildError> {
        let span = span.into().unwrap_or_default();
        if self.controller.period().is_some() {
            return Err(BuildError::new("the period is given twice"));
        }
        if period > i32::MAX as u32
            || jitter.is_negative()
            || jitter >= BigRational::from_integer(period.into())
        {
            return Err(BuildError::new("the period must be longer than the jitter, and fit a DINT"));
        }
        self.controller.sampling = Sampling { period, jitter, span };
        Ok(())
    }

    /// Declares an input, which is read once at the start of each scan.
    pub fn input(&mut self, name: &str, ty: Type) -> Result<Var, BuildError> {
        let name = self.claim_outermost(name)?;
        self.declare(name, ty, Role::Input, None, false)
    }

    /// Declares an output, which starts at `power_on` or at its type's default, and keeps its value.
    pub fn output(&mut self, name: &str, ty: Type, power_on: Option<Value>) -> Result<Var, BuildError> {
        let name = self.claim_outermost(name)?;
        self.declare(name, ty, Role::Output, power_on, false)
    }

    /// Declares a register, which is an output that the plant does not see.
    pub fn register(&mut self, name: &str, ty: Type, power_on: Option<Value>) -> Result<Var, BuildError> {
        let name = self.claim(name)?;
        self.declare(name, ty, Role::Register, power_on, false)
    }

    /// Declares a variable that starts every scan at `initial`, or at its type's default.
    pub fn temporary(&mut self, name: &str, ty: Type, initial: Option<Value>) -> Result<Var, BuildError> {
        let name = self.claim(name)?;
        self.declare(name, ty, Role::Temporary, initial, false)
    }

    /// Declares an instance of a block. Registers, temporaries, timers, edge detectors and further instances can then
    /// be declared within it, as `name.member`.
    pub fn instance(&mut self, name: &str) -> Result<(), BuildError> {
        self.spend(1)?;
        let name = self.claim(name)?;
        self.instances.insert(name, Names::default());
        Ok(())
    }

    /// Takes a name, which may be that of an instance's member.
    pub(super) fn claim(&mut self, name: &str) -> Result<String, BuildError> {
        let within =
            name.rsplit_once('.').and_then(|(owner, member)| Some((self.instances.get_mut(owner)?, member)));
        match within {
            Some((members, member)) => members.claim(member).map(|_| name.to_owned()),
            None => self.claim_outermost(name),
        }
    }

    pub(super) fn claim_outermost(&mut self, name: &str) -> Result<String, BuildError> {
        if self.controller.import.is_some() {
            self.names.claim_imported(name)
        } else {
            self.names.claim(name)
        }
    }

    /// Declares a part of a timer, a rule or a chart. `part` has no `_`.
    pub(super) fn part(&mut self, owner: &str, part: &str, ty: Type, role: Role) -> Result<Var, BuildError> {
        self.declare(format!("{owner}.{part}"), ty, role, None, true)
    }

    /// Evaluates an expression once, into a part.
    pub(super) fn kept(&mut self, owner: &str, part: &str, value: Expr) -> Result<(Var, Stmt), BuildError> {
        let var = self.part(owner, part, value.ty().clone(), Role::Temporary)?;
        Stmt::set(&var, value).map(|statement| (var, statement))
    }

    pub(super) fn declare(
        &mut self,
        name: String,
        ty: Type,
        role: Role,
        initial: Option<Value>,
        is_part: bool,
    ) -> Result<Var, BuildError> {
        self.spend(ty.length())?;
        let var = Var::declared(name, ty, role, initial, is_part)?;
        if self.controller.import.is_some() {
            for name in var.scalar_names() {
                self.scalars.claim_imported(&name)?;
            }
        }
        let Controller { inputs, state, temporaries, .. } = &mut self.controller;
        match role {
            Role::Input => inputs,
            Role::Output | Role::Register => state,
            Role::Temporary | Role::Parameter | Role::Counter => temporaries,
        }
        .push(var.clone());
        Ok(var)
    }

    fn spend(&mut self, cost: usize) -> Result<(), BuildError> {
        self.controller.cost = Size::above(self.controller.cost + cost, [])?.cost;
        Ok(())
    }

    /// Records a constant that the controller was built with, for the scope of its claims.
    pub fn constant(&mut self, name: impl Into<String>, value: Value) {
        self.controller.constants.push((name.into(), value));
    }

    /// Adds a function, so that its contract is proved even if nothing calls it.
    pub fn function(&mut self, function: &Function) {
        self.controller.functions.push(function.clone());
    }

    /// Adds a statement to the body.
    pub fn push(&mut self, statement: Stmt) -> Result<(), BuildError> {
        self.spend(statement.size.cost)?;
        self.controller.body.push(statement);
        Ok(())
    }

    pub(super) fn extend(&mut self, statements: impl IntoIterator<Item = Stmt>) -> Result<(), BuildError> {
        statements.into_iter().try_for_each(|statement| self.push(statement))
    }

    /// Takes something for granted of each scan's inputs. Outputs and registers in it have the values
    /// that the plant saw, which are those from before the scan.
    pub fn assume(&mut self, clause: Clause) -> Result<(), BuildError> {
        if clause.is_about_state() {
            return Err(BuildError::new(
                "an assumption must mention an input: the controller's own state is to be proved",
            ));
        }
        self.spend(clause.condition.size().cost)?;
        self.controller.assumptions.push(clause);
        Ok(())
    }

    /// Promises something at the end of every scan. Unless it mentions an input or a
    /// [previous](Expr::previous) value, it is promised at power-on too.
    pub fn invariant(&mut self, clause: Clause) -> Result<(), BuildError> {
        self.spend(clause.condition.size().cost)?;
        self.controller.invariants.push(clause);
        Ok(())
    }

    /// Assumes that a `REAL` input is within `error` of a true signal, which changes by at most `slew`
    /// in a second. `slew` is needed if there is jitter.
    pub fn sensor(
        &mut self,
        input: &Var,
        error: BigRational,
        slew: Option<BigRational>,
        span: impl Into<Option<Span>>,
    ) -> Result<(), BuildError> {
        let span = span.into().unwrap_or_default();
        let Controller { inputs, sensors, .. } = &mut self.controller;
        if !inputs.contains(input)
            || *input.ty() != Type::Real
            || sensors.iter().any(|other| other.input == *input)
        {
            return Err(BuildError::new("a sensor is a REAL input, and is declared once"));
        } else if error.is_negative() || slew.as_ref().is_some_and(Signed::is_negative) {
            return Err(BuildError::new("an error or a slew rate cannot be negative"));
        }
        sensors.push(Sensor { input: input.clone(), error, slew, span });
        Ok(())
    }

    /// Asks how far a `REAL` output or register can be from that of an ideal controller, which reads the
    /// true signals exactly on time. With `limit`, it must be no further than that.
    pub fn error_bound(
        &mut self,
        var: &Var,
        limit: Option<BigRational>,
        span: impl Into<Option<Span>>,
    ) -> Result<(), BuildError> {
        let span = span.into().unwrap_or_default();
        if !self.controller.state.contains(var) || *var.ty() != Type::Real {
            return Err(BuildError::new("an error bound is for a REAL output or register"));
        }
        self.controller.error_bounds.push((var.clone(), limit, span));
        Ok(())
    }

    /// Assumes that what holds over ℝ holds on doubles too, wherever that cannot be proved.
    pub fn assume_doubles(&mut self, reason: impl Into<String>, span: impl Into<Option<Span>>) {
        let span = span.into().unwrap_or_default();
        self.controller.float_premise = Some((reason.into(), span));
    }

    /// Says that the controller is deployed as generated code, which then needs validating.
    pub fn target(&mut self, target: Target) {
        if !self.controller.targets.contains(&target) {
            self.controller.targets.push(target);
        }
    }

    /// Checks that each part sees only what it may, and finishes.
    pub fn build(self) -> Result<Controller, BuildError> {
        let Self { mut controller, mut names, idle, .. } = self;
        if let Some((name, _)) = idle.first().and_then(|output| output.name().rsplit_once('.')) {
            return Err(BuildError::new(format!("`{name}` is never run")));
        }
        let unsure = controller.sensors.iter().find(|sensor| sensor.slew.is_none());
        if let Some(sensor) = unsure.filter(|_| !controller.sampling.jitter.is_zero()) {
            let message = "with jitter, a sensor needs a slew rate: how fast its signal can change";
            return Err(BuildError::new(message).at(sensor.span));
        }
        let mut scope = Scope::default();
        controller.functions.iter().for_each(|function| scope.function(function));
        scope.admit(controller.inputs.iter().chain(&controller.state));
        scope.clauses(
            &controller.assumptions,
            "an assumption, which sees the inputs, outputs and registers",
        )?;
        scope.has_previous = true;
        scope
            .clauses(&controller.invariants, "an invariant, which sees the inputs, outputs and registers")?;
        scope.has_previous = false;
        scope.admit(&controller.temporaries);
        scope.statements(&controller.body, "the controller's body")?;
        controller.has_reals = scope.has_reals;
        (controller.functions, controller.enumerations) = scope.into_uses();
        let mut units = Names::default();
        for name in controller.enumerations.iter().map(|each| each.name()).chain([controller.name()]) {
            units.claim(name)?;
        }
        for function in &controller.functions {
            units
                .claim(function.name())
                .and(names.claim(function.name()))
                .map_err(|error| error.at(function.place()))?;
        }
        Ok(controller)
    }
}

impl Controller {
    /// Takes one more thing for granted of each scan. It fails unless that speaks of the inputs alone.
    pub fn assume(&mut self, clause: Clause) -> Result<(), BuildError> {
        let mut scope = Scope::default();
        scope.admit(&self.inputs);
        scope.clauses(std::slice::from_ref(&clause), "a further assumption, which sees the inputs")?;
        self.has_reals |= scope.has_reals;
        if !scope.into_uses().0.iter().all(|function| self.functions.contains(function)) {
            return Err(BuildError::new("a further assumption can call only the controller's own functions"));
        }
        self.assumptions.push(clause);
        Ok(())
    }

    /// Fails unless a condition can be asked about the end of a scan, as an invariant can.
    pub fn admit(&self, condition: &Expr) -> Result<(), BuildError> {
        let mut scope = Scope::default();
        scope.has_previous = true;
        scope.has_history = true;
        scope.admit(self.inputs.iter().chain(&self.state));
        scope.clauses(
            &[Clause::new("", condition)?],
            "a requirement, which sees the inputs, outputs and registers",
        )
    }
}
