//! Whether a log is a run of a controller.

use certes_base::{Budget, Progress};
use indexmap::IndexSet;
use num_rational::BigRational;
use num_traits::Signed;

use crate::interpret::{Scanned, Simulated, scan};
use crate::operate::rounded;
use crate::{Controller, Function, Reason, SimulationError, Type, Value, Var};

/// The most scans that are tried for one row, to fill in what it leaves out.
const MAX_GUESSES: usize = 1 << 18;

/// What a log records of one input, output or register in one scan.
#[derive(Clone, Debug)]
pub struct Observation {
    var: Var,
    position: usize,
    value: Value,
}

/// What following a log found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conformance {
    /// A run from power-on that meets the assumptions fits every row.
    Conforms,
    /// None fits the rows up to this one.
    #[non_exhaustive]
    Departs {
        /// The row, counted from 0.
        row: usize,
        /// How the nearest scan differs from it.
        differences: Vec<String>,
    },
    /// The log could not be followed to its end, for this reason.
    Unknown(Reason),
}

impl Observation {
    /// Of a variable, or of an array's element at `index`. `None` if there is no such element, or the value
    /// is not of its type.
    pub fn new(var: &Var, index: Option<i128>, value: Value) -> Option<Self> {
        let position = match (var.ty().as_array(), index) {
            (Some(array), Some(index)) if (array.first()..=array.last()).contains(&index) => {
                index - array.first()
            }
            (None, None) => 0,
            _ => return None,
        };
        var.ty().scalar().contains(&value).then(|| Self {
            var: var.clone(),
            position: position as usize,
            value,
        })
    }
}

/// Goes through every way of making the guesses that a scan asks for, as an odometer does.
#[derive(Default)]
struct Guesses {
    digits: Vec<(u128, u128)>,
    asked: usize,
}

impl Guesses {
    fn guess(&mut self, name: &str, ty: &Type) -> Simulated<Value> {
        let count = ty.count().ok_or_else(|| SimulationError::WrongValue(name.to_owned()))?;
        if self.asked == self.digits.len() {
            self.digits.push((0, count));
        }
        self.asked += 1;
        Ok(ty.nth(self.digits[self.asked - 1].0))
    }

    fn advance(&mut self) -> bool {
        self.asked = 0;
        while self.digits.pop_if(|(digit, count)| *digit + 1 == *count).is_some() {}
        self.digits.last_mut().map(|(digit, _)| *digit += 1).is_some()
    }
}

impl Controller {
    /// Follows a log that has a row for each scan from power-on. Inputs that a row leaves out, and the results
    /// of external functions, may be anything that is allowed. Reals are doubles, and one that is
    /// recorded may differ from the controller's by `tolerance`.
    pub fn follow(
        &self,
        rows: impl IntoIterator<Item = Vec<Observation>>,
        tolerance: &BigRational,
        budget: &Budget,
    ) -> Conformance {
        let Some(power_on) = self.power_on().iter().map(rounded).collect() else {
            return Conformance::Unknown(Reason::Limit(SimulationError::Overflow.to_string()));
        };
        let mut states = IndexSet::<Vec<Value>>::from([power_on]);
        // Why some scan of an imported program was not followed, which the log may have gone through.
        let mut undefined = None;
        for (row, observations) in rows.into_iter().enumerate() {
            let (mut nearest, mut tried) = (None::<Vec<String>>, 0);
            for state in std::mem::take(&mut states) {
                let mut guesses = Guesses::default();
                loop {
                    tried += 1;
                    let (inputs, scanned) =
                        match (budget.check(), self.guessed(&state, &observations, &mut guesses)) {
                            (Err(reason), _) => return Conformance::Unknown(Reason::Stopped(reason)),
                            _ if tried > MAX_GUESSES => {
                                return Conformance::Unknown(Reason::Limit(format!(
                                    "row {row} leaves more than the limit of {MAX_GUESSES} scans to try"
                                )));
                            }
                            (_, Err(SimulationError::WrongValue(name))) => {
                                return Conformance::Unknown(Reason::Inconclusive(format!(
                                    "row {row} does not record the REAL `{name}`"
                                )));
                            }
                            (_, Err(error)) => return Conformance::Unknown(Reason::Limit(error.to_string())),
                            (_, Ok(found)) => found,
                        };
                    let differences = self.differences(&observations, &inputs, &scanned, tolerance);
                    if let Some(fault) = scanned.faults.first().filter(|_| self.import.is_some()) {
                        undefined.get_or_insert_with(|| {
                            format!(
                                "row {row} may be a scan that breaks this obligation: {}",
                                fault.statement
                            )
                        });
                    } else if differences.is_empty() {
                        states.insert(scanned.state);
                    } else if nearest.as_ref().is_none_or(|nearest| differences.len() < nearest.len()) {
                        nearest = Some(differences);
                    }
                    if !guesses.advance() {
                        break;
                    }
                }
            }
            if states.is_empty() {
                return match undefined {
                    Some(why) => Conformance::Unknown(Reason::Inconclusive(why)),
                    None => Conformance::Departs { row, differences: nearest.unwrap_or_default() },
                };
            }
            budget.report(Progress::new("rows followed", row as u64));
        }
        Conformance::Conforms
    }

    fn guessed(
        &self,
        state: &[Value],
        row: &[Observation],
        guesses: &mut Guesses,
    ) -> Simulated<(Vec<Value>, Scanned)> {
        let mut inputs = Vec::new();
        for var in &self.inputs {
            let scalars = (0..var.ty().length()).map(|position| {
                match row.iter().find(|seen| seen.var == *var && seen.position == position) {
                    Some(seen) => rounded(&seen.value).ok_or(SimulationError::Overflow),
                    None => guesses.guess(var.name(), var.ty().scalar()),
                }
            });
            let mut scalars = scalars.collect::<Simulated<Vec<_>>>()?;
            inputs.push(if var.ty().as_array().is_some() {
                Value::Array(scalars.into())
            } else {
                scalars.remove(0)
            });
        }
        let mut externals =
            |function: &Function, _: &[Value]| guesses.guess(function.name(), function.result().ty());
        let scanned = scan(self, (state, &inputs), true, &mut externals)?;
        Ok((inputs, scanned))
    }

    fn differences(
        &self,
        row: &[Observation],
        inputs: &[Value],
        scanned: &Scanned,
        tolerance: &BigRational,
    ) -> Vec<String> {
        let values = crate::interpret::frame(
            self.inputs.iter().chain(&self.state),
            inputs.iter().chain(&scanned.state),
        );
        let difference = |Observation { var, position, value: logged }: &Observation| {
            let Some(own) = values.get(var).map(|value| &value.scalars()[*position]) else {
                return Some(format!("`{}` is no input, output or register", var.name()));
            };
            let is_near = |(own, logged): (&BigRational, &BigRational)| (own - logged).abs() <= *tolerance;
            let fits = own == logged
                || rounded(logged).as_ref() == Some(own)
                || own.as_real().zip(logged.as_real()).is_some_and(is_near);
            let shown = || {
                own.as_real()
                    .and_then(num_traits::ToPrimitive::to_f64)
                    .map_or_else(|| own.to_string(), |real| format!("{real:?}"))
            };
            (!fits).then(|| {
                format!("{} = {}, where the log has {logged}", var.scalar_names()[*position], shown())
            })
        };
        let assumptions = scanned
            .broken_assumptions
            .iter()
            .map(|&number| format!("it breaks the assumption {}", self.assumptions[number].name));
        let warrant = scanned
            .broken_warrant
            .iter()
            .map(|function| format!("it breaks the contract of {}", function.name()));
        row.iter().filter_map(difference).chain(assumptions).chain(warrant).collect()
    }
}
