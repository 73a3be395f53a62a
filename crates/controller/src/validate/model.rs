//! The model that the solver sees, against the simulator.

use certes_base::Budget;
use certes_model_check::smt::Solver;
use certes_model_check::system::Prover;

use super::{Comparison, Fault, Validation};
use crate::circuit::{Encoding, Style, Unrolled, Wire};
use crate::interpret::{scan, stand_ins};
use crate::{Reason, Value};

impl Validation<'_> {
    /// Has the solver confirm that, from each scan's state and inputs, its model gives the simulator's next
    /// state. Both are exact over ℝ here.
    pub fn model(&self, solver: &Solver, budget: &Budget) -> Comparison {
        self.comparison("smt-model", "the solver's model", || {
            let Unrolled { mut circuit, inputs, state, .. } =
                Unrolled::scan(self.controller, Style::StandIns);
            let next = Vec::from_iter(circuit.registers.values().map(|(_, next)| *next));
            let (leaves, mut cases) = ([inputs.concat(), state.concat()].concat(), Vec::<Vec<Wire>>::new());
            let columns = [&leaves[..], &next].concat();
            for [before, inputs, _] in self.runs.iter().flat_map(|run| run.steps()) {
                let scanned = scan(self.controller, (before, inputs), false, &mut stand_ins);
                let after = scanned.map_err(Fault::not_run)?.state;
                let values = inputs.iter().chain(before).chain(&after).flat_map(Value::scalars);
                let constant = |(&wire, value): (&Wire, &Value)| {
                    circuit.constant(value.clone(), &circuit.ty(wire).clone())
                };
                cases.push(columns.iter().zip(values).map(constant).collect());
            }

            let (encoding, system) =
                Encoding::new(&circuit, &[columns, cases.concat()].concat()).map_err(Fault::not_run)?;
            let exprs = |wires: &Vec<Wire>| Vec::from_iter(wires.iter().map(|&wire| encoding.expr(wire)));
            let (prover, cases) = (
                Prover::new(system, solver.clone()).map_err(Fault::not_run)?,
                Vec::from_iter(cases.iter().map(exprs)),
            );
            match prover.first_difference(&exprs(&leaves), &exprs(&next), &cases, budget) {
                Ok(None) => Ok(format!("the simulator, asked of {solver}")),
                Ok(Some(scan)) => Err(Fault::Differs(format!("it differs in scan {scan} of the slice"))),
                Err(reason) => Err(Fault::NotRun(Reason::of_engine(reason))),
            }
        })
    }
}
