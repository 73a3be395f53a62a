//! Compares the simulator, the model that the solver sees, and generated code on one seeded slice of inputs.

mod comparison;
mod kani;
mod model;
mod process;
mod rust;
mod structured_text;

use std::fmt;

use self::comparison::Fault;
pub use self::comparison::{Agreement, Comparison};
use crate::circuit::{Style, Unrolled};
use crate::interpret::{scan, stand_ins};
use crate::operate::rounded;
use crate::sample::Sampler;
use crate::{Budget, Controller, Reason, StopReason, Value};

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
/// let budget = Budget::unlimited();
/// let (validation, code) = (Validation::new(&controller, 1, &budget), controller.to_rust());
/// assert_eq!(validation.rust(&code, &budget).agreement(), &Agreement::Agrees);
/// let faulty = code.replace("wrapping_add", "saturating_add");
/// assert!(matches!(validation.rust(&faulty, &budget).agreement(), Agreement::Differs(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Validation<'a> {
    controller: &'a Controller,
    seed: u64,
    runs: Vec<Sample>,
    /// Why the slice was left unfinished.
    stopped: Option<StopReason>,
}

/// As the simulator runs it on doubles.
#[derive(Clone, Debug)]
struct Sample {
    is_from_power_on: bool,
    start: Vec<Value>,
    /// Each scan's inputs, and the state that it leaves.
    scans: Vec<(Vec<Value>, Vec<Value>)>,
}

impl<'a> Validation<'a> {
    /// Makes the slice. One seed always gives the same. If the budget ends first, no comparison is run.
    pub fn new(controller: &'a Controller, seed: u64, budget: &Budget) -> Self {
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
                && budget.check().is_ok()
                && let Ok(scanned) = scan(controller, (&state, &inputs), true, &mut stand_ins)
            {
                state = scanned.state;
                let later = sampler.vary(&controller.inputs, &inputs, 1 + number / 2);
                scans.push((std::mem::replace(&mut inputs, later), state.clone()));
            }
            Some(Sample { is_from_power_on, start, scans })
        };
        Self {
            controller,
            seed,
            runs: (0..RUNS).filter_map(run).filter(|run| !run.scans.is_empty()).collect(),
            stopped: budget.check().err(),
        }
    }

    fn comparison(
        &self,
        backend: &'static str,
        what: &str,
        compare: impl FnOnce() -> Result<String, Fault>,
    ) -> Comparison {
        let found = match self.stopped {
            Some(reason) => Err(Fault::NotRun(Reason::Stopped(reason))),
            None if self.runs.is_empty() => {
                Err(Fault::NotRun(Reason::inconclusive("a double overflows in every first scan")))
            }
            None => compare(),
        };
        let (reference, agreement) = match found {
            Ok(reference) => (reference, Agreement::Agrees),
            Err(Fault::Differs(how)) => (String::new(), Agreement::Differs(how)),
            Err(Fault::NotRun(reason)) => (String::new(), Agreement::NotRun(reason)),
        };
        Comparison {
            backend,
            statement: format!("{what} computes what the simulator does"),
            reference,
            slice: self.to_string(),
            agreement,
            settings: self.controller.settings(),
        }
    }
}

impl Sample {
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
