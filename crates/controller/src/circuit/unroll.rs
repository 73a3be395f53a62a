//! Runs a body on wires, along every branch at once.

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_rational::BigRational;
use rustc_hash::FxHashMap;

use super::{Circuit, FALSE, Gate, TRUE, Wire};
use crate::interpret::contract_site;
use crate::model::{Action, Body, Form, Site, deeper};
use crate::operate::rounded;
use crate::{Clause, Controller, Expr, Function, Kind, Op, Span, Stmt, Type, Value, Var};

/// Where each variable's scalars start in the memory.
type Frame = FxHashMap<Var, usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Reals are exact, and an external call gives anything that its contract allows.
    Exact,
    /// As `Exact`, but the program's reals are rounded.
    Doubles,
    /// Reals are exact, and external functions are their stand-ins.
    #[cfg(feature = "validate")]
    StandIns,
}

/// A scan, or a call of one function on any arguments.
#[derive(Clone, Debug)]
pub(crate) struct Unrolled {
    pub(crate) circuit: Circuit,
    /// The leaves of each input or parameter.
    pub(crate) inputs: Vec<Vec<Wire>>,
    /// The leaves of each output and register.
    pub(crate) state: Vec<Vec<Wire>>,
    /// What each of the controller's assumptions allows.
    pub(crate) assumptions: Vec<Wire>,
    /// That each external function keeps its contract.
    pub(crate) warrants: IndexMap<Function, Wire>,
    /// Each external call, in order: whether it is made, and its result.
    pub(crate) calls: Vec<(Wire, Wire)>,
    /// What must hold here.
    pub(crate) sites: IndexMap<Site, Wire>,
    /// What must hold inside the functions that are called, which follows from their own obligations.
    pub(crate) inner_sites: IndexMap<Site, Wire>,
    /// That no double overflows.
    pub(crate) is_finite: Wire,
    pub(crate) fired: Vec<Wire>,
    style: Style,
    memory: Vec<Wire>,
    /// What each write replaced, so that a branch can be undone.
    trail: Vec<(usize, Wire)>,
    /// That the present point is reached.
    path: Wire,
    call_depth: usize,
    /// While a condition of the specification is evaluated, that it is defined.
    defined: Option<Wire>,
    before: Frame,
    after: Frame,
}

impl Style {
    /// A constant as the program holds it. One that overflows a double stays as it is.
    pub(crate) fn stored(self, value: &Value) -> Value {
        if self == Self::Doubles
            && let Some(double) = rounded(value)
        {
            double
        } else {
            value.clone()
        }
    }
}

impl Unrolled {
    /// The sites to decide. A constant divisor or index is not worth telling of, but on doubles it is needed
    /// to match what was told of over ℝ.
    pub(crate) fn obligations(&self) -> impl Iterator<Item = (&Site, &Wire)> {
        self.sites.iter().filter(|(site, wire)| {
            self.style != Style::Exact || **wire != TRUE || !matches!(site.kind, Kind::Divisor | Kind::Index)
        })
    }

    fn new(style: Style) -> Self {
        Self {
            circuit: Circuit::new(),
            inputs: Vec::new(),
            state: Vec::new(),
            assumptions: Vec::new(),
            warrants: IndexMap::new(),
            calls: Vec::new(),
            sites: IndexMap::new(),
            inner_sites: IndexMap::new(),
            is_finite: TRUE,
            fired: Vec::new(),
            style,
            memory: Vec::new(),
            trail: Vec::new(),
            path: TRUE,
            call_depth: 0,
            defined: None,
            before: Frame::default(),
            after: Frame::default(),
        }
    }

    pub(crate) fn scan(controller: &Controller, style: Style) -> Self {
        let mut this = Self::new(style);
        (this.inputs, this.state) = (this.leaves(&controller.inputs), this.leaves(&controller.state));
        let vars = || controller.inputs.iter().chain(&controller.state);
        let wires = [this.inputs.clone(), this.state.clone()].concat();
        let (before, mut now) = (this.frame(vars(), wires.clone()), this.frame(vars(), wires));
        this.before = before.clone();
        for Clause { condition, .. } in &controller.assumptions {
            let (value, defined) = this.specified(condition, &before);
            let allowed = this.circuit.implies(defined, value);
            this.assumptions.push(allowed);
            // Evaluated once more for its obligations, and as exactly as before.
            this.style = Style::Exact;
            this.value(condition, &before);
            this.style = style;
        }
        this.start(&controller.temporaries, &mut now);
        this.statements(&controller.body, &mut now);
        for (var, leaves) in controller.state.iter().zip(this.state.clone()) {
            for (offset, (leaf, first)) in leaves.into_iter().zip(var.initial().scalars()).enumerate() {
                let first = style.stored(first);
                this.circuit.registers.insert(leaf, (first, this.memory[now[var] + offset]));
            }
        }
        this.fired = controller.firings.iter().map(|(.., fires)| this.memory[now[fires]]).collect();
        this.after = now;
        this
    }

    /// Its sites are the function's own obligations, each given the preconditions.
    pub(crate) fn function(function: &Function, style: Style) -> Self {
        let mut this = Self::new(style);
        this.inputs = this.leaves(function.parameters());
        let mut own = this.frame(function.parameters(), this.inputs.clone());
        this.path = this.all_hold(function.requires(), &own);
        this.assumptions.push(this.path);
        if let Body::Defined(body) = function.body() {
            this.start(function.locals(), &mut own);
            this.statements(body, &mut own);
            for ensure in function.ensures() {
                let holds = this.holds(&ensure.condition, &own);
                this.oblige(holds, || contract_site(function, ensure));
            }
        }
        this
    }

    /// For each list of arguments, that an external function's result keeps its contract there.
    pub(crate) fn contract_at<'a>(
        function: &Function,
        samples: impl IntoIterator<Item = &'a Vec<Value>>,
    ) -> (Circuit, Vec<Wire>) {
        let (mut this, mut kept) = (Self::new(Style::Exact), Vec::new());
        for sample in samples {
            let arguments = Vec::from_iter(function.parameters().iter().zip(sample).map(|(var, value)| {
                Vec::from_iter(value.scalars().iter().map(|value| this.literal(value, var.ty().scalar())))
            }));
            this.call(function, arguments, function.span());
            kept.push(this.warrants.swap_remove(function).unwrap_or(TRUE));
        }
        (this.circuit, kept)
    }

    /// The leaf of an input, an output or a register that is no array.
    pub(crate) fn leaf(&self, var: &Var) -> Wire {
        self.memory[self.before[var]]
    }

    /// That a condition is defined and true when the scan starts.
    pub(crate) fn before(&mut self, condition: &Expr) -> Wire {
        let frame = std::mem::take(&mut self.before);
        let holds = self.holds(condition, &frame);
        self.before = frame;
        holds
    }

    /// That a condition is defined and true when the scan ends.
    pub(crate) fn after(&mut self, condition: &Expr) -> Wire {
        let (value, defined) = self.at_end(condition);
        self.circuit.all([defined, value])
    }

    /// A condition's value when the scan ends, and that it is defined.
    pub(crate) fn at_end(&mut self, condition: &Expr) -> (Wire, Wire) {
        let frame = std::mem::take(&mut self.after);
        let found = self.specified(condition, &frame);
        self.after = frame;
        found
    }

    fn leaves(&mut self, vars: &[Var]) -> Vec<Vec<Wire>> {
        let mut of = |var: &Var| {
            var.scalar_names()
                .into_iter()
                .map(|name| self.circuit.add(Gate::Leaf(name), var.ty().scalar()))
                .collect()
        };
        vars.iter().map(&mut of).collect()
    }

    fn frame<'a>(&mut self, vars: impl IntoIterator<Item = &'a Var>, wires: Vec<Vec<Wire>>) -> Frame {
        let mut frame = Frame::default();
        vars.into_iter().zip(wires).for_each(|(var, wires)| self.bind(var, wires, &mut frame));
        frame
    }

    fn bind(&mut self, var: &Var, wires: Vec<Wire>, frame: &mut Frame) {
        frame.insert(var.clone(), self.memory.len());
        self.memory.extend(wires);
    }

    fn start<'a>(&mut self, vars: impl IntoIterator<Item = &'a Var>, frame: &mut Frame) {
        for var in vars {
            let wires =
                var.initial().scalars().iter().map(|value| self.literal(value, var.ty().scalar())).collect();
            self.bind(var, wires, frame);
        }
    }

    fn literal(&mut self, value: &Value, ty: &Type) -> Wire {
        let exact = self.circuit.constant(value.clone(), ty);
        self.stored(exact)
    }

    fn stored(&mut self, wire: Wire) -> Wire {
        if self.style != Style::Doubles || self.defined.is_some() || *self.circuit.ty(wire) != Type::Real {
            return wire;
        }
        let size = self.circuit.apply(Op::Abs, &[wire]);
        let fits = self.circuit.against(size, Op::Le, BigRational::from(BigInt::from(1) << 1023));
        let fits = self.circuit.implies(self.path, fits);
        self.is_finite = self.circuit.all([self.is_finite, fits]);
        self.circuit.add(Gate::Round(wire), &Type::Real)
    }

    fn oblige(&mut self, holds: Wire, site: impl FnOnce() -> Site) {
        let holds = self.circuit.implies(self.path, holds);
        let all = match &mut self.defined {
            Some(defined) => defined,
            None if self.call_depth == 0 => self.sites.entry(site()).or_insert(TRUE),
            None => self.inner_sites.entry(site()).or_insert(TRUE),
        };
        *all = self.circuit.all([*all, holds]);
    }

    /// A condition's value over ℝ, and that it is defined.
    fn specified(&mut self, condition: &Expr, frame: &Frame) -> (Wire, Wire) {
        let (outer, path) = (self.defined.replace(TRUE), std::mem::replace(&mut self.path, TRUE));
        let value = self.scalar(condition, frame);
        self.path = path;
        (value, std::mem::replace(&mut self.defined, outer).unwrap_or(FALSE))
    }

    fn holds(&mut self, condition: &Expr, frame: &Frame) -> Wire {
        let (value, defined) = self.specified(condition, frame);
        self.circuit.all([defined, value])
    }

    fn all_hold(&mut self, clauses: &[Clause], frame: &Frame) -> Wire {
        let each = Vec::from_iter(clauses.iter().map(|clause| self.holds(&clause.condition, frame)));
        self.circuit.all(each)
    }

    fn statements(&mut self, statements: &[Stmt], frame: &mut Frame) {
        statements.iter().for_each(|statement| deeper(|| self.statement(statement, frame)));
    }

    fn write(&mut self, cell: usize, wire: Wire) {
        self.trail.push((cell, std::mem::replace(&mut self.memory[cell], wire)));
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) {
        match statement.action() {
            Action::Assign { var, place, value } => {
                let (value, start) = (self.value(value, frame), frame[var]);
                if let Form::Index(_) = place.form() {
                    for (position, is_picked) in self.positions(place, frame) {
                        let wire = self
                            .circuit
                            .apply(Op::Ite, &[is_picked, value[0], self.memory[start + position]]);
                        self.write(start + position, wire);
                    }
                } else {
                    value
                        .into_iter()
                        .enumerate()
                        .for_each(|(position, wire)| self.write(start + position, wire));
                }
            }
            Action::If { arms, otherwise } => self.branch(arms, otherwise, frame),
            Action::For { counter, first, step, count, body } => {
                self.bind(counter, vec![FALSE], frame);
                for done in 0..*count as i128 {
                    self.memory[frame[counter]] = self.circuit.constant(first + done * step, counter.ty());
                    self.statements(body, frame);
                }
            }
            Action::Check(site, condition) => {
                let holds = self.scalar(condition, frame);
                self.oblige(holds, || site.clone());
            }
        }
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt], frame: &mut Frame) {
        // For each cell, the arms that write it: whether each is the one taken, and what it leaves there.
        let mut writes = IndexMap::<usize, Vec<(Wire, Wire)>>::new();
        let (outer, mut is_open, mut count) = (self.path, TRUE, 0);
        let last = (Expr::from(true), otherwise);
        for (condition, body) in
            arms.iter().map(|(condition, body)| (condition, &body[..])).chain([(&last.0, last.1)])
        {
            self.path = self.circuit.all([outer, is_open]);
            let condition = self.scalar(condition, frame);
            let (is_taken, mark) = (self.circuit.all([is_open, condition]), self.trail.len());
            self.path = self.circuit.all([outer, is_taken]);
            self.statements(body, frame);
            let mut left = IndexMap::new();
            for (cell, earlier) in self.trail.split_off(mark).into_iter().rev() {
                left.entry(cell).or_insert(std::mem::replace(&mut self.memory[cell], earlier));
            }
            left.into_iter().for_each(|(cell, wire)| writes.entry(cell).or_default().push((is_taken, wire)));
            let is_passed = self.circuit.not(condition);
            (is_open, count) = (self.circuit.all([is_open, is_passed]), count + 1);
        }
        self.path = outer;
        for (cell, mut choices) in writes {
            let rest = if choices.len() == count { choices.pop().map(|(_, wire)| wire) } else { None };
            let merged = choices
                .into_iter()
                .rev()
                .fold(rest.unwrap_or(self.memory[cell]), |rest, (is_taken, wire)| {
                    self.circuit.apply(Op::Ite, &[is_taken, wire, rest])
                });
            self.write(cell, merged);
        }
    }

    /// The elements that an indexing may pick, each with when it does.
    fn positions(&mut self, element: &Expr, frame: &Frame) -> Vec<(usize, Wire)> {
        let (array, index) = (&element.form().operands()[0], &element.form().operands()[1]);
        let (first, length) = (array.ty().as_array().map_or(0, |array| array.first()), array.ty().length());
        let (index, last) = (self.scalar(index, frame), first + length as i128 - 1);
        let bounds = [self.compare(index, Op::Ge, first), self.compare(index, Op::Le, last)];
        let is_within = self.circuit.all(bounds);
        self.oblige(is_within, || element.site());
        match self.circuit.value(index).and_then(Value::as_int) {
            Some(known) => vec![((known.clamp(first, last) - first) as usize, TRUE)],
            None if length == 1 => vec![(0, TRUE)],
            None => Vec::from_iter((first..=last).enumerate().map(|(position, at)| {
                let op = if at == first {
                    Op::Le
                } else if at == last {
                    Op::Ge
                } else {
                    Op::Eq
                };
                (position, self.compare(index, op, at))
            })),
        }
    }

    /// Compares an integer with a bound that its type may not hold.
    fn compare(&mut self, index: Wire, op: Op, bound: i128) -> Wire {
        if self.circuit.ty(index).contains(&bound.into()) {
            self.circuit.against(index, op, bound)
        } else {
            Wire::from(crate::operate::operate(op, &Type::Bool, &[&0.into(), &bound.into()]).is_true())
        }
    }

    fn scalar(&mut self, expr: &Expr, frame: &Frame) -> Wire {
        deeper(|| match expr.form() {
            Form::Literal(value) => self.literal(value, expr.ty()),
            Form::Var(var) => self.memory[frame[var]],
            Form::Previous(var) => self.memory[self.before[var]],
            Form::Index([array, _]) => {
                let positions = self.positions(expr, frame);
                let mut elements = Vec::from_iter(
                    positions.into_iter().map(|(at, when)| (when, self.element(array, at, frame))),
                );
                let last = elements.pop().map_or(FALSE, |(_, wire)| wire);
                elements
                    .into_iter()
                    .rev()
                    .fold(last, |rest, (when, wire)| self.circuit.apply(Op::Ite, &[when, wire, rest]))
            }
            Form::Convert(operand) => {
                let is_exact = !matches!(operand.ty(), Type::Int(int) if int.bits > 53);
                let gate = Gate::Convert(self.scalar(operand, frame));
                let converted = self.circuit.add(gate, expr.ty());
                if is_exact { converted } else { self.stored(converted) }
            }
            Form::Apply(op, operands) => self.apply(expr, *op, operands, frame),
            Form::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument, frame)).collect();
                self.call(function, arguments, expr.span())
            }
        })
    }

    /// An array is always a variable or a literal.
    fn element(&mut self, array: &Expr, position: usize, frame: &Frame) -> Wire {
        match array.form() {
            Form::Literal(table) => self.literal(&table.scalars()[position], array.ty().scalar()),
            Form::Var(var) => self.memory[frame[var] + position],
            Form::Previous(var) => self.memory[self.before[var] + position],
            _ => self.scalar(array, frame),
        }
    }

    fn value(&mut self, expr: &Expr, frame: &Frame) -> Vec<Wire> {
        (0..expr.ty().length()).map(|position| self.element(expr, position, frame)).collect()
    }

    fn apply(&mut self, expr: &Expr, op: Op, operands: &[Expr], frame: &Frame) -> Wire {
        let (mut wires, outer) = (vec![self.scalar(&operands[0], frame)], self.path);
        if let Some(goes_on) = op.goes_on_at() {
            let is_needed = if goes_on { wires[0] } else { self.circuit.not(wires[0]) };
            self.path = self.circuit.all([outer, is_needed]);
        }
        wires.extend(operands[1..].iter().map(|operand| self.scalar(operand, frame)));
        self.path = outer;
        if op.divides() {
            let is_defined = self.circuit.against(wires[1], Op::Ne, expr.ty().default_value());
            self.oblige(is_defined, || expr.site());
        }
        let result = self.circuit.apply(op, &wires);
        if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div) { self.stored(result) } else { result }
    }

    fn call(&mut self, function: &Function, arguments: Vec<Vec<Wire>>, at: Span) -> Wire {
        let (cells, mark) = (self.memory.len(), self.trail.len());
        let (mut own, mut is_valid) = (self.frame(function.parameters(), arguments), self.path);
        for require in function.requires() {
            let holds = self.holds(&require.condition, &own);
            self.oblige(holds, || function.site(require, at));
            is_valid = self.circuit.all([is_valid, holds]);
        }
        self.call_depth += 1;
        let result = match function.body() {
            Body::Defined(body) => {
                self.start(function.locals(), &mut own);
                self.statements(body, &mut own);
                self.memory[own[function.result()]]
            }
            #[cfg(feature = "validate")]
            Body::External { stand_in, .. } if self.style == Style::StandIns => self.scalar(stand_in, &own),
            Body::External { .. } => {
                let name = format!("{}#{}", function.name(), self.calls.len() + 1);
                let result = self.circuit.add(Gate::Leaf(name), function.result().ty());
                self.calls.push((self.path, result));
                self.bind(function.result(), vec![result], &mut own);
                let is_kept = self.all_hold(function.ensures(), &own);
                let is_kept = self.circuit.implies(is_valid, is_kept);
                let all = self.warrants.entry(function.clone()).or_insert(TRUE);
                *all = self.circuit.all([*all, is_kept]);
                result
            }
        };
        self.call_depth -= 1;
        self.memory.truncate(cells);
        self.trail.truncate(mark);
        result
    }
}
