//! What a controller is made of. Everything here is checked when it is built.

mod blocks;
mod builder;
mod chart;
mod error;
mod expr;
mod function;
pub(crate) mod import;
mod op;
mod rules;
mod scope;
mod stmt;
mod types;
mod value;
mod var;

use certes_base::Span;
pub(crate) use certes_base::deeper;
use num_rational::BigRational;

pub use self::blocks::{Callable, Edge, Timer, TimerKind};
pub use self::builder::ControllerBuilder;
pub(crate) use self::chart::Net;
pub use self::chart::{Chart, Step};
pub use self::error::BuildError;
pub(crate) use self::error::identifier;
pub use self::expr::Expr;
pub(crate) use self::expr::Form;
pub(crate) use self::function::Body;
pub use self::function::{Function, FunctionBuilder};
pub use self::op::Op;
pub use self::rules::Rule;
pub(crate) use self::stmt::Action;
pub use self::stmt::Stmt;
pub use self::types::{ArrayType, Enumeration, IntType, MAX_ARRAY_LENGTH, Type};
pub use self::value::Value;
pub(crate) use self::var::Role;
pub use self::var::Var;

/// How deeply expressions, statements and calls may nest.
pub const MAX_DEPTH: usize = 1_000;

/// How many operations one scan or one call may take, with its loops unrolled.
pub const MAX_OPERATIONS: usize = 1_000_000;

/// A program that reads its inputs, runs its body and writes its outputs, once in each period.
#[derive(Clone, Debug)]
pub struct Controller {
    pub(crate) name: String,
    pub(crate) inputs: Vec<Var>,
    /// Outputs and registers.
    pub(crate) state: Vec<Var>,
    pub(crate) temporaries: Vec<Var>,
    pub(crate) body: Vec<Stmt>,
    /// Each comes after those that it calls.
    pub(crate) functions: Vec<Function>,
    pub(crate) enumerations: Vec<Enumeration>,
    pub(crate) assumptions: Vec<Clause>,
    pub(crate) invariants: Vec<Clause>,
    /// Rules and transitions, each with the temporary that says whether it fired.
    pub(crate) firings: Vec<(String, Span, Var)>,
    pub(crate) nets: Vec<Net>,
    pub(crate) sampling: Sampling,
    pub(crate) sensors: Vec<Sensor>,
    pub(crate) error_bounds: Vec<(Var, Option<BigRational>, Span)>,
    pub(crate) float_premise: Option<(String, Span)>,
    pub(crate) constants: Vec<(String, Value)>,
    pub(crate) targets: Vec<Target>,
    pub(crate) cost: usize,
    pub(crate) has_reals: bool,
    pub(crate) import: Option<import::Import>,
}

/// A condition with the name that reports give it: an assumption, an invariant or part of a contract.
#[derive(Clone, Debug)]
pub struct Clause {
    pub(crate) name: String,
    pub(crate) condition: Expr,
    pub(crate) span: Span,
    pub(crate) reason: Option<String>,
}

/// A language that a controller is deployed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// `no_std` Rust.
    Rust,
    /// IEC 61131-3 Structured Text.
    StructuredText,
}

/// In milliseconds. The period is 0 where none is given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampling {
    pub(crate) period: u32,
    pub(crate) jitter: BigRational,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Sensor {
    pub(crate) input: Var,
    pub(crate) error: BigRational,
    /// The most that the true signal changes in a second.
    pub(crate) slew: Option<BigRational>,
    pub(crate) span: Span,
}

impl Controller {
    /// Starts a controller.
    pub fn builder(name: &str) -> Result<ControllerBuilder, BuildError> {
        ControllerBuilder::new(name)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its inputs, in the order in which a scan takes them.
    pub fn inputs(&self) -> &[Var] {
        &self.inputs
    }

    /// Its outputs and registers, those of timers and charts included.
    pub fn state(&self) -> &[Var] {
        &self.state
    }

    /// Its functions and external functions.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// What it takes for granted of each scan's inputs.
    pub fn assumptions(&self) -> &[Clause] {
        &self.assumptions
    }

    /// What it promises.
    pub fn invariants(&self) -> &[Clause] {
        &self.invariants
    }

    /// The constants that its results are limited to.
    pub fn constants(&self) -> &[(String, Value)] {
        &self.constants
    }

    /// The languages that it is deployed in.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Its scan period in milliseconds, if it has one.
    pub fn period(&self) -> Option<u32> {
        Some(self.sampling.period).filter(|&period| period > 0)
    }

    /// Whether it has a `REAL` anywhere, so that its results take that to mean ℝ.
    pub fn has_reals(&self) -> bool {
        self.has_reals
    }

    /// What no claim about it covers, if it is [imported](ControllerBuilder::import).
    pub fn not_claimed(&self) -> &[String] {
        self.import.as_ref().map_or(&[], |import| &import.not_claimed)
    }

    /// Whether it says that it runs on doubles, by generating code or by assuming something of them.
    pub(crate) fn runs_on_doubles(&self) -> bool {
        self.has_reals && (!self.targets.is_empty() || self.float_premise.is_some())
    }

    /// The constants and the period that its results are limited to, as text.
    pub(crate) fn settings(&self) -> Vec<(String, String)> {
        let constants = self.constants.iter().map(|(name, value)| (name.clone(), value.to_string()));
        constants.chain(self.period().map(|period| ("PERIOD".to_owned(), format!("{period} ms")))).collect()
    }

    pub(crate) fn power_on(&self) -> Vec<Value> {
        self.state.iter().map(|var| var.initial().clone()).collect()
    }

    pub(crate) fn externals(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_external())
    }
}

impl Clause {
    /// Fails unless the condition is a `BOOL` that calls no external function.
    pub fn new(name: impl Into<String>, condition: impl Into<Expr>) -> Result<Self, BuildError> {
        let condition = condition.into().expecting(&Type::Bool)?;
        if condition.calls_external() {
            return Err(BuildError::new("a condition of the specification cannot call an external function"));
        }
        Ok(Self { name: name.into(), condition, span: Span::default(), reason: None })
    }

    /// Gives it a place in the caller's source.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Says why an assumption may be made.
    #[must_use]
    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its place, if it was given one.
    pub fn span(&self) -> Option<Span> {
        known(self.span)
    }

    /// Whether it speaks of outputs and registers alone, and so of power-on too.
    pub(crate) fn is_about_state(&self) -> bool {
        !self.condition.is_about_scan()
    }

    /// The left side, if it is an implication.
    pub(crate) fn trigger(&self) -> Option<&Expr> {
        match self.condition.form() {
            Form::Apply(Op::Implies, operands) => operands.first(),
            _ => None,
        }
    }
}

impl Target {
    /// Its name in assurance cases.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::StructuredText => "structured-text",
        }
    }
}

/// Inside this crate, a part without a place has the default span.
pub(crate) fn known(span: Span) -> Option<Span> {
    Some(span).filter(|&span| span != Span::default())
}
