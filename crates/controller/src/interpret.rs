//! Runs a scan on values, straight from the definition. It is the twin of every other account of one.

use rustc_hash::FxHashMap;

use crate::model::{Action, Body, Form, deeper};
use crate::operate::{convert, is_too_precise, operate, rounded};
use crate::{
    Clause, Controller, Expr, Function, Kind, Obligation, Op, SimulationError, Stmt, Type, Value, Var,
};

pub(crate) type Frame = FxHashMap<Var, Value>;
pub(crate) type Simulated<T> = Result<T, SimulationError>;
pub(crate) type Externals<'a> = dyn FnMut(&Function, &[Value]) -> Simulated<Value> + 'a;

pub(crate) struct Interpreter<'a> {
    /// Whether the program's reals are rounded. The specification's never are.
    on_doubles: bool,
    externals: &'a mut Externals<'a>,
    previous: Frame,
    pub(crate) faults: Vec<Obligation>,
    /// An external function was called within its precondition, and broke its contract.
    pub(crate) broken_warrant: Option<Function>,
}

/// What one scan did.
#[derive(Clone, Debug)]
pub(crate) struct Scanned {
    pub(crate) state: Vec<Value>,
    pub(crate) faults: Vec<Obligation>,
    pub(crate) broken_assumptions: Vec<usize>,
    pub(crate) broken_invariants: Vec<usize>,
    pub(crate) broken_warrant: Option<Function>,
    /// For each invariant that is an implication, whether its left side held.
    pub(crate) triggered: Vec<bool>,
    pub(crate) fired: Vec<bool>,
}

impl Scanned {
    pub(crate) fn is_allowed(&self) -> bool {
        self.broken_assumptions.is_empty() && self.broken_warrant.is_none()
    }
}

pub(crate) fn frame<'a>(
    vars: impl IntoIterator<Item = &'a Var>,
    values: impl IntoIterator<Item = &'a Value>,
) -> Frame {
    vars.into_iter().cloned().zip(values.into_iter().cloned()).collect()
}

pub(crate) fn no_externals(function: &Function, _: &[Value]) -> Simulated<Value> {
    Err(SimulationError::NoImplementation(function.name().to_owned()))
}

/// Gives each external function's stand-in.
#[cfg(feature = "validate")]
pub(crate) fn stand_ins(function: &Function, arguments: &[Value]) -> Simulated<Value> {
    let Body::External { stand_in, .. } = function.body() else { return no_externals(function, arguments) };
    Interpreter::new(false, &mut no_externals).value(stand_in, &frame(function.parameters(), arguments))
}

/// Whether a condition is defined and true.
pub(crate) fn holds(condition: &Expr, frame: &Frame) -> Simulated<bool> {
    Interpreter::new(false, &mut no_externals).holds(condition, frame)
}

/// Whether each of the clauses [holds].
pub(crate) fn all_hold(clauses: &[Clause], frame: &Frame) -> Simulated<bool> {
    clauses.iter().try_fold(true, |all, clause| Ok(all && holds(&clause.condition, frame)?))
}

pub(crate) fn scan<'a>(
    controller: &Controller,
    (state, inputs): (&[Value], &[Value]),
    on_doubles: bool,
    externals: &'a mut Externals<'a>,
) -> Simulated<Scanned> {
    let mut run = Interpreter::new(on_doubles, externals);
    run.previous = frame(controller.state.iter().chain(&controller.inputs), state.iter().chain(inputs));
    let (mut now, mut broken_assumptions) = (run.previous.clone(), Vec::new());
    for (number, assumption) in controller.assumptions.iter().enumerate() {
        let (is_true, faults) = run.specified(&assumption.condition, &now)?;
        // An assumption that is undefined excludes nothing, so that its fault is found.
        broken_assumptions.extend((!is_true && faults.is_empty()).then_some(number));
        run.faults.extend(faults);
    }
    run.start(&controller.temporaries, &mut now)?;
    run.statements(&controller.body, &mut now)?;
    let (mut broken_invariants, mut triggered) = (Vec::new(), Vec::new());
    for (number, invariant) in controller.invariants.iter().enumerate() {
        broken_invariants.extend((!run.holds(&invariant.condition, &now)?).then_some(number));
        triggered.push(invariant.trigger().map_or(Ok(true), |trigger| run.holds(trigger, &now))?);
    }
    Ok(Scanned {
        state: controller.state.iter().map(|var| now[var].clone()).collect(),
        fired: controller.firings.iter().map(|(.., fires)| now[fires].is_true()).collect(),
        faults: run.faults,
        broken_warrant: run.broken_warrant,
        broken_assumptions,
        broken_invariants,
        triggered,
    })
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(on_doubles: bool, externals: &'a mut Externals<'a>) -> Self {
        Self { on_doubles, externals, previous: Frame::default(), faults: Vec::new(), broken_warrant: None }
    }

    /// A condition's truth over ℝ, and what is undefined in it.
    fn specified(&mut self, condition: &Expr, frame: &Frame) -> Simulated<(bool, Vec<Obligation>)> {
        let (known, on_doubles) = (self.faults.len(), std::mem::take(&mut self.on_doubles));
        let value = self.value(condition, frame);
        self.on_doubles = on_doubles;
        Ok((value?.is_true(), self.faults.split_off(known)))
    }

    fn holds(&mut self, condition: &Expr, frame: &Frame) -> Simulated<bool> {
        self.specified(condition, frame).map(|(is_true, faults)| is_true && faults.is_empty())
    }

    fn stored(&self, value: Value) -> Simulated<Value> {
        match value {
            _ if self.on_doubles => rounded(&value).ok_or(SimulationError::Overflow),
            _ if is_too_precise(&value) => Err(SimulationError::Overflow),
            _ => Ok(value),
        }
    }

    fn start<'v>(&self, vars: impl IntoIterator<Item = &'v Var>, frame: &mut Frame) -> Simulated<()> {
        for var in vars {
            frame.insert(var.clone(), self.stored(var.initial().clone())?);
        }
        Ok(())
    }

    fn statements(&mut self, statements: &[Stmt], frame: &mut Frame) -> Simulated<()> {
        statements.iter().try_for_each(|statement| deeper(|| self.statement(statement, frame)))
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) -> Simulated<()> {
        match statement.action() {
            Action::Assign { var, place, value } => {
                let value = self.value(value, frame)?;
                if let Form::Index(_) = place.form() {
                    let position = self.position(place, frame)?;
                    if let Some(Value::Array(values)) = frame.get_mut(var) {
                        std::sync::Arc::make_mut(values)[position] = value;
                    }
                } else {
                    frame.insert(var.clone(), value);
                }
            }
            Action::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.value(condition, frame)?.is_true() {
                        return self.statements(body, frame);
                    }
                }
                self.statements(otherwise, frame)?;
            }
            Action::For { counter, first, step, count, body } => {
                for done in 0..*count as i128 {
                    frame.insert(counter.clone(), Value::Int(first + done * step));
                    self.statements(body, frame)?;
                }
            }
            Action::Check(site, condition) => {
                if !self.value(condition, frame)?.is_true() {
                    self.faults.push(site.clone());
                }
            }
        }
        Ok(())
    }

    /// Which of its array's elements an indexing picks.
    fn position(&mut self, element: &Expr, frame: &Frame) -> Simulated<usize> {
        let (array, index) = (&element.form().operands()[0], &element.form().operands()[1]);
        let first = array.ty().as_array().map_or(0, |array| array.first());
        let wanted = self.value(index, frame)?.as_int().unwrap_or(first) - first;
        let position = wanted.clamp(0, array.ty().length() as i128 - 1);
        if position != wanted {
            self.faults.push(element.site());
        }
        Ok(position as usize)
    }

    pub(crate) fn value(&mut self, expr: &Expr, frame: &Frame) -> Simulated<Value> {
        deeper(|| match expr.form() {
            Form::Literal(value) => self.stored(value.clone()),
            Form::Var(var) => Ok(frame[var].clone()),
            Form::Previous(var) => Ok(self.previous[var].clone()),
            Form::Index([array, _]) => {
                let array = self.value(array, frame)?;
                Ok(array.scalars()[self.position(expr, frame)?].clone())
            }
            Form::Convert(operand) => {
                self.value(operand, frame).and_then(|value| self.stored(convert(&value, expr.ty())))
            }
            Form::Apply(op, operands) => {
                let mut values = Vec::with_capacity(operands.len());
                for operand in operands {
                    values.push(self.value(operand, frame)?);
                    if op.goes_on_at().is_some_and(|goes_on| values[0].is_true() != goes_on) {
                        return Ok((*op != Op::AndThen).into());
                    }
                }
                if op.divides() && values[1] == expr.ty().default_value() {
                    self.faults.push(expr.site());
                }
                let value = operate(*op, expr.ty(), &Vec::from_iter(&values));
                if *expr.ty() == Type::Real { self.stored(value) } else { Ok(value) }
            }
            Form::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument, frame));
                let arguments = arguments.collect::<Simulated<Vec<_>>>()?;
                self.call(function, &arguments, expr.span())
            }
        })
    }

    pub(crate) fn call(
        &mut self,
        function: &Function,
        arguments: &[Value],
        at: certes_base::Span,
    ) -> Simulated<Value> {
        let (mut own, mut is_valid) = (frame(function.parameters(), arguments), true);
        for require in function.requires() {
            if !self.holds(&require.condition, &own)? {
                is_valid = false;
                self.faults.push(function.site(require, at));
            }
        }
        match function.body() {
            Body::Defined(body) => {
                self.start(function.locals(), &mut own)?;
                self.statements(body, &mut own)?;
            }
            Body::External { .. } => {
                let result = (self.externals)(function, arguments)?;
                own.insert(function.result().clone(), self.stored(result)?);
                if is_valid && !all_hold(function.ensures(), &own)? {
                    self.broken_warrant = Some(function.clone());
                }
            }
        }
        Ok(own[function.result()].clone())
    }
}

/// The obligation that a function's body meets one of its postconditions.
pub(crate) fn contract_site(function: &Function, ensure: &Clause) -> Obligation {
    Obligation::new(Kind::Contract, format!("{} ensures {}", function.name(), ensure.name), ensure.span)
}
