//! Structured Text, executed by someone else's implementation, against the simulator.

use std::process::Command;

use certes_base::Budget;

use super::process::run;
use super::{Comparison, Fault, Sample, Validation};
use crate::generate::structured_text::{generate, literal, name, type_name};
use crate::generate::{Code, list};
use crate::{Value, Var};

/// How Structured Text names each scalar of a variable that it calls `whole`.
fn scalars<'a>(whole: String, var: &'a Var, value: &'a Value) -> impl Iterator<Item = (String, &'a Value)> {
    let first = var.ty().as_array().map(|array| array.first());
    (0..).zip(value.scalars()).map(move |(at, scalar)| {
        (first.map_or(whole.clone(), |first| format!("{whole}[{}]", first + at)), scalar)
    })
}

impl Validation<'_> {
    /// Only these can be run from outside a function block.
    fn runs_from_power_on(&self) -> impl Iterator<Item = &Sample> {
        self.runs.iter().filter(|run| run.is_from_power_on)
    }

    /// The generated Structured Text, and a program `certes_validation` that runs the slice. When that has
    /// been executed once, its `DINT` output `agreed` counts the scans whose outputs were the simulator's.
    pub fn structured_text_program(&self) -> String {
        let (controller, mut code) = (self.controller, Code::default());
        code.open(generate(controller, true) + "\nPROGRAM certes_validation");
        code.line("VAR_OUTPUT agreed : DINT; END_VAR");
        code.open("VAR");
        self.runs_from_power_on()
            .enumerate()
            .for_each(|(number, _)| code.line(format!("_unit{number} : {};", name(&controller.name))));
        controller
            .inputs
            .iter()
            .enumerate()
            .for_each(|(number, var)| code.line(format!("_input{number} : {};", type_name(var.ty()))));
        code.close("END_VAR");
        code.line("agreed := 0;");
        for (unit, run) in self.runs_from_power_on().enumerate() {
            for (inputs, state) in &run.scans {
                for (number, (var, value)) in controller.inputs.iter().zip(inputs).enumerate() {
                    scalars(format!("_input{number}"), var, value).for_each(|(place, value)| {
                        code.line(format!("{place} := {};", literal(value, var.ty().scalar())))
                    });
                }
                let arguments = controller
                    .inputs
                    .iter()
                    .enumerate()
                    .map(|(number, var)| format!("{} := _input{number}", name(var.name())));
                code.line(format!("_unit{unit}({});", list(arguments)));
                let outputs = controller.state.iter().zip(state).filter(|(var, _)| var.is_output());
                let checks = outputs.flat_map(|(var, value)| {
                    let scalars = scalars(format!("_unit{unit}.{}", name(var.name())), var, value);
                    scalars.map(|(place, value)| {
                        format!(" AND ({place} = {})", literal(value, var.ty().scalar()))
                    })
                });
                code.line(format!("IF TRUE{} THEN agreed := agreed + 1; END_IF;", String::from_iter(checks)));
            }
        }
        code.close("END_PROGRAM");
        code.text
    }

    /// Has `runner` execute the [program](Self::structured_text_program), whose file is added to its arguments.
    /// The last word that it prints must be the value of `agreed`.
    pub fn structured_text(&self, mut runner: Command, budget: &Budget) -> Comparison {
        let scans: usize = self.runs_from_power_on().map(|run| run.scans.len()).sum();
        let comparison = self.comparison("structured-text", "the executed Structured Text", || {
            if scans == 0 || !self.controller.state.iter().any(Var::is_output) {
                return Err(Fault::not_run("there is no output to compare"));
            }
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("validation.st");
            std::fs::write(&file, self.structured_text_program())?;
            let finished = run(runner.arg(file), folder.path(), budget)?;
            match finished
                .output
                .split_whitespace()
                .last()
                .and_then(|word| word.parse::<usize>().ok())
                .filter(|_| finished.has_succeeded)
            {
                Some(agreed) if agreed == scans => {
                    Ok(format!("the simulator on doubles, executed by {}", runner.get_program().display()))
                }
                Some(agreed) => Err(Fault::Differs(format!("it agrees on {agreed} of {scans} scans"))),
                None => Err(Fault::not_run(format!("the runner gave no count: {}", finished.errors))),
            }
        });
        Comparison {
            slice: format!("the outputs of the {scans} scans from power-on among {self}"),
            ..comparison
        }
    }
}
