//! The model that the solver sees, against the simulator.

use certes_base::Budget;
use certes_model_check::smt::Solver;

use super::{Agreement, Comparison, Validation};
use crate::circuit::{Circuit, Style, Unrolled, Wire};
use crate::interpret::{scan, stand_ins};
use crate::verify::{Attempt, Effort};
use crate::{Op, Value};

fn equal(circuit: &mut Circuit, wires: &[Wire], values: &[Value]) -> Wire {
    let each = Vec::from_iter(
        wires
            .iter()
            .zip(values.iter().flat_map(Value::scalars))
            .map(|(&wire, value)| circuit.against(wire, Op::Equal, value.clone())),
    );
    circuit.all(each)
}

impl Validation<'_> {
    /// Has the solver confirm that, from each scan's state and inputs, its model gives the simulator's next
    /// state and no other. Both are exact over ℝ here.
    pub fn model(&self, solver: &Solver, budget: &Budget) -> Comparison {
        self.comparison("smt-model", "the solver's model", || {
            let Unrolled { mut circuit, inputs, state, .. } =
                Unrolled::scan(self.controller, Style::StandIns);
            // With no registers, the state is free like the inputs.
            let next =
                Vec::from_iter(std::mem::take(&mut circuit.registers).into_values().map(|(_, next)| next));
            let (known, mut cases) = ([inputs.concat(), state.concat()].concat(), Vec::new());
            for [before, inputs, _] in self.runs.iter().flat_map(|run| run.steps()) {
                let scanned = scan(self.controller, (before, inputs), false, &mut stand_ins)
                    .map_err(|error| Agreement::NotRun(error.to_string()))?;
                let (given, expected) = (
                    equal(&mut circuit, &known, &[inputs, before].concat()),
                    equal(&mut circuit, &next, &scanned.state),
                );
                cases.push((given, circuit.implies(given, expected)));
            }
            let (goal, is_none) = (
                circuit.all(cases.iter().map(|(_, case)| *case)),
                Vec::from_iter(cases.iter().map(|(given, _)| circuit.not(*given))),
            );
            let is_none = circuit.all(is_none);
            let is_some = circuit.not(is_none);
            match Attempt::new(&circuit, (goal, &[is_some]), Effort::ONE_SCAN, solver, budget) {
                Attempt::Proved { method, .. } => {
                    Ok(format!("the simulator, by {}", method.trim_start_matches("induction, ")))
                }
                Attempt::Violated(found) | Attempt::NotInductive(found, _) => {
                    Err(Agreement::Differs(format!("it differs in {}", found.trace.to_string().trim())))
                }
                Attempt::Unknown(reason) => Err(Agreement::NotRun(reason)),
            }
        })
    }
}
