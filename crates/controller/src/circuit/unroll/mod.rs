//! Runs a body on wires, along every branch at once.

mod expressions;
mod statements;

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_rational::BigRational;
use rustc_hash::FxHashMap;

use super::{Circuit, FALSE, Gate, TRUE, Wire};
use crate::interpret::contract_site;
use crate::model::{Body, Form, deeper};
use crate::operate::rounded;
use crate::{Clause, Controller, Expr, Function, Obligation, Op, Type, Value, Var};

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
    pub(crate) sites: IndexMap<Obligation, Wire>,
    /// What must hold inside the functions that are called, which follows from their own obligations.
    pub(crate) inner_sites: IndexMap<Obligation, Wire>,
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
    pub(crate) fn obligations(&self) -> impl Iterator<Item = (&Obligation, &Wire)> {
        self.sites
            .iter()
            .filter(|(site, wire)| self.style != Style::Exact || **wire != TRUE || !site.kind.is_implicit())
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
            this.call(function, arguments, function.place());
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
        self.holds(condition, &self.before.clone())
    }

    /// Gives a register to each [remembered](Var::remembered) variable that an expression mentions.
    pub(crate) fn remember(&mut self, expr: &Expr) {
        for operand in expr.form().operands() {
            deeper(|| self.remember(operand));
        }
        let Form::Var(history) = expr.form() else { return };
        let Some(var) = history.remembers() else { return };
        let leaves = self.leaves(std::slice::from_ref(history)).concat();
        for (offset, (&leaf, unused)) in leaves.iter().zip(var.initial().scalars()).enumerate() {
            let at_end = self.memory[self.after[var] + offset];
            self.circuit.registers.insert(leaf, (unused.clone(), at_end));
            self.circuit.histories.insert(leaf);
        }
        self.before.insert(history.clone(), self.memory.len());
        self.after.insert(history.clone(), self.memory.len());
        self.memory.extend(leaves);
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

    fn oblige(&mut self, holds: Wire, site: impl FnOnce() -> Obligation) {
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
}

impl Unrolled {
    /// Whether the result of an external call bears on any of these, in this scan or a later one.
    pub(crate) fn depends_on_calls(&self, wires: impl IntoIterator<Item = Wire>) -> bool {
        if self.calls.is_empty() {
            return false;
        }
        let results = std::collections::HashSet::<_>::from_iter(self.calls.iter().map(|&(_, result)| result));
        self.circuit.cone(wires, true).into_iter().any(|wire| results.contains(&wire))
    }
}
