//! Compares the simulator, the model that the solver sees, and generated code on one seeded slice of inputs.

mod kani;
mod model;
mod process;
mod rust;
mod structured_text;

use std::fmt;

use crate::circuit::{Style, Unrolled};
use crate::interpret::{scan, stand_ins};
use crate::operate::rounded;
use crate::sample::Sampler;
use crate::{Controller, Value};

const RUNS: usize = 16;
const SCANS_IN_RUN: usize = 32;

/// A slice of a controller's behaviour, on which its backends are compared. It prints what it covers.
///
/// Half of the runs start at power-on, and half from any state. Values favour the ends of their types and
/// the neighbours of the controller's constants, and need not meet the assumptions. A stand-in takes the
/// place of each external function.
///
/// ```
/// use certes_controller::{Agreement, Budget, Controller, Expr, Op, Stmt, Type, Validation};
///
/// let mut builder = Controller::builder("Meter")?;
/// let (flow, total) = (builder.input("flow", Type::INT)?, builder.output("total", Type::INT, None)?);
/// builder.push(Stmt::assign(&total, Expr::from(&total).with(Op::Add, &flow)?)?)?;
/// let controller = builder.build()?;
///
/// let (validation, code) = (Validation::new(&controller, 1), controller.to_rust());
/// assert_eq!(validation.rust(&code, &Budget::unlimited()).agreement, Agreement::Agrees);
/// let faulty = code.replace("wrapping_add", "saturating_add");
/// assert!(matches!(validation.rust(&faulty, &Budget::unlimited()).agreement, Agreement::Differs(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Validation<'a> {
    controller: &'a Controller,
    seed: u64,
    runs: Vec<Run>,
}

/// As the simulator runs it on doubles.
#[derive(Clone, Debug)]
struct Run {
    is_from_power_on: bool,
    start: Vec<Value>,
    /// Each scan's inputs, and the state that it leaves.
    scans: Vec<(Vec<Value>, Vec<Value>)>,
}

/// What one backend was compared with, on what, and how that went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The backend: `smt-model`, `rust`, `structured-text` or `kani`.
    pub backend: &'static str,
    /// What is claimed of it.
    pub statement: String,
    /// What ran it, and what it was compared with.
    pub reference: String,
    /// The inputs that were covered.
    pub slice: String,
    /// How it went.
    pub agreement: Agreement,
}

/// How a [`Comparison`] went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// On the whole slice.
    Agrees,
    /// It differs, as told.
    Differs(String),
    /// It could not be run, for this reason.
    NotRun(String),
}

impl<'a> Validation<'a> {
    /// Makes the slice. One seed always gives the same.
    pub fn new(controller: &'a Controller, seed: u64) -> Self {
        let mut sampler = Sampler::new(&Unrolled::scan(controller, Style::StandIns).circuit, seed);
        let run = |number: usize| {
            let is_from_power_on = number.is_multiple_of(2);
            let start =
                if is_from_power_on { controller.power_on() } else { sampler.values(&controller.state) };
            let start: Vec<Value> = start.iter().map(rounded).collect::<Option<_>>()?;
            let (mut inputs, mut state, mut scans) =
                (sampler.values(&controller.inputs), start.clone(), Vec::new());
            // A run ends where a double overflows, since no claim covers what follows.
            while scans.len() < SCANS_IN_RUN
                && let Ok(scanned) = scan(controller, (&state, &inputs), true, &mut stand_ins)
            {
                state = scanned.state;
                let later = sampler.vary(&controller.inputs, &inputs, 1 + number / 2);
                scans.push((std::mem::replace(&mut inputs, later), state.clone()));
            }
            Some(Run { is_from_power_on, start, scans })
        };
        Self {
            controller,
            seed,
            runs: (0..RUNS).filter_map(run).filter(|run| !run.scans.is_empty()).collect(),
        }
    }

    fn comparison(
        &self,
        backend: &'static str,
        what: &str,
        compare: impl FnOnce() -> Result<String, Agreement>,
    ) -> Comparison {
        let found = if self.runs.is_empty() {
            Err(Agreement::NotRun("a double overflows in every first scan".to_owned()))
        } else {
            compare()
        };
        let (reference, agreement) = found
            .map_or_else(|agreement| (String::new(), agreement), |reference| (reference, Agreement::Agrees));
        Comparison {
            backend,
            statement: format!("{what} computes what the simulator does"),
            reference,
            slice: self.to_string(),
            agreement,
        }
    }
}

impl Run {
    /// Each scan with the state before it, its inputs, and the state after it.
    fn steps(&self) -> impl Iterator<Item = [&[Value]; 3]> {
        let before = [&self.start].into_iter().chain(self.scans.iter().map(|(_, state)| state));
        before.zip(&self.scans).map(|(before, (inputs, after))| [&before[..], inputs, after])
    }
}

impl fmt::Display for Validation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scans, runs) = (self.runs.iter().map(|run| run.scans.len()).sum::<usize>(), self.runs.len());
        write!(f, "{scans} scans in {runs} runs with boundary values, seed {}", self.seed)?;
        if self.controller.externals().next().is_some() {
            f.write_str(", stand-ins for external functions")
        } else {
            Ok(())
        }
    }
}

impl From<std::io::Error> for Agreement {
    fn from(error: std::io::Error) -> Self {
        Self::NotRun(error.to_string())
    }
}
