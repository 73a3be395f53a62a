use std::fmt;

use rustc_hash::FxHashMap;

use crate::interpret::{no_externals, scan};
use crate::operate::rounded;
use crate::{Clause, Controller, Function, Kind, Span, Value, Var};

type Implementation<'a> = Box<dyn FnMut(&[Value]) -> Value + Send + Sync + 'a>;

/// Runs a controller one scan at a time. It is the reference that the proofs' model and generated code
/// are compared with.
pub struct Simulator<'a> {
    controller: &'a Controller,
    state: Vec<Value>,
    on_doubles: bool,
    implementations: FxHashMap<Function, Implementation<'a>>,
}

/// Something that was promised or assumed, and did not hold in a scan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The kind of obligation, or `None` for an assumption or an external function's contract.
    pub kind: Option<Kind>,
    /// What should have held.
    pub name: String,
    /// Its place, if it was given one.
    pub span: Option<Span>,
}

/// Why a scan cannot be run. The simulator's state is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// An input, or the result of an external function, is missing or not of its type.
    #[error("`{0}` is not given exactly one value of its type")]
    WrongValue(String),
    /// An external function was called that has not been given.
    #[error("the external function `{0}` has no implementation")]
    NoImplementation(String),
    /// A double overflowed, or an exact real passed 8,192 bits.
    #[error("a REAL has grown too large or too precise to follow")]
    Overflow,
}

impl<'a> Simulator<'a> {
    /// At power-on, with exact reals.
    pub fn new(controller: &'a Controller) -> Self {
        Self {
            controller,
            state: controller.power_on(),
            on_doubles: false,
            implementations: FxHashMap::default(),
        }
    }

    /// At power-on, with every real rounded to a double as in generated code.
    pub fn on_doubles(controller: &'a Controller) -> Result<Self, SimulationError> {
        let state = controller
            .power_on()
            .iter()
            .map(rounded)
            .collect::<Option<_>>()
            .ok_or(SimulationError::Overflow)?;
        Ok(Self { state, on_doubles: true, ..Self::new(controller) })
    }

    /// Gives an external function its code.
    #[must_use]
    pub fn with_external(
        mut self,
        function: &Function,
        code: impl FnMut(&[Value]) -> Value + Send + Sync + 'a,
    ) -> Self {
        self.implementations.insert(function.clone(), Box::new(code));
        self
    }

    /// The present value of an output or a register.
    pub fn get(&self, var: &Var) -> Option<&Value> {
        self.controller.state.iter().position(|own| own == var).map(|position| &self.state[position])
    }

    /// The present values of [`Controller::state`].
    pub fn state(&self) -> &[Value] {
        &self.state
    }

    /// Runs one scan on a value for each of [`Controller::inputs`], and tells what did not hold in it.
    pub fn scan(&mut self, inputs: &[Value]) -> Result<Vec<Breach>, SimulationError> {
        let Self { controller, state, on_doubles, implementations } = self;
        let checked = |var: &Var, value: Option<&Value>| {
            let value = value.filter(|value| var.ty().contains(value));
            let value = value.ok_or_else(|| SimulationError::WrongValue(var.name().to_owned()))?;
            if *on_doubles { rounded(value).ok_or(SimulationError::Overflow) } else { Ok(value.clone()) }
        };
        if inputs.len() > controller.inputs.len() {
            return Err(SimulationError::WrongValue(controller.name.clone()));
        }
        let inputs =
            controller.inputs.iter().enumerate().map(|(position, var)| checked(var, inputs.get(position)));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let mut externals = |function: &Function, arguments: &[Value]| match implementations.get_mut(function)
        {
            Some(code) => checked(function.result(), Some(&code(arguments))),
            None => no_externals(function, arguments),
        };
        let scanned = scan(controller, (state, &inputs), *on_doubles, &mut externals)?;
        *state = scanned.state;
        let of_clause =
            |kind, clause: &Clause| Breach { kind, name: clause.name.clone(), span: clause.span() };
        let assumptions =
            scanned.broken_assumptions.iter().map(|&number| of_clause(None, &controller.assumptions[number]));
        let warrant = scanned.broken_warrant.map(|function| Breach {
            kind: None,
            name: format!("the contract of {}", function.name()),
            span: function.span(),
        });
        let faults = scanned.faults.into_iter().map(|site| Breach {
            kind: Some(site.kind),
            span: site.span(),
            name: site.statement,
        });
        let invariants = scanned
            .broken_invariants
            .iter()
            .map(|&number| of_clause(Some(Kind::Step), &controller.invariants[number]));
        Ok(assumptions.chain(warrant).chain(faults).chain(invariants).collect())
    }
}

impl fmt::Debug for Simulator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("state", &self.state).finish_non_exhaustive()
    }
}
