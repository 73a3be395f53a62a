//! Compiled Rust, against the simulator. Values pass to and from it as integers.

use std::process::Command;

use certes_base::Budget;

use super::process::run;
use super::{Comparison, Fault, Validation};
use crate::generate::rust::{Writer, externals_argument, filled, name, signature, type_name};
use crate::generate::{double, list};
use crate::model::Body;
use crate::run::named;
use crate::{Controller, Type, Value, Var};

fn numbers<'a>(vars: &'a [Var], values: &'a [Value]) -> impl Iterator<Item = i128> + 'a {
    vars.iter().zip(values).flat_map(|(var, value)| {
        value.scalars().iter().map(move |scalar| match (scalar, var.ty().scalar()) {
            (Value::Real(real), _) => double(real).to_bits().into(),
            (Value::Enum(member), Type::Enum(all)) => {
                all.members().position(|each| each == &**member).unwrap_or(0) as i128
            }
            _ => scalar.as_int().unwrap_or(scalar.is_true().into()),
        })
    })
}

/// Reads commands from the file that it is given: 0 is power-on, 1 sets the state, and 2 scans. It prints
/// the state after each.
fn harness(controller: &Controller) -> String {
    let read = |ty: &Type| match ty {
        Type::Bool => "(_next() != 0)".to_owned(),
        Type::Real => "f64::from_bits(_next() as u64)".to_owned(),
        _ => format!("(_next() as {})", type_name(ty)),
    };
    let (own, mut writer) = (name(&controller.name), Writer::default());
    writer.code.line("#![allow(warnings)]\nuse generated::*;\nstruct _StandIns;");
    if controller.externals().next().is_some() {
        writer.code.line("impl Externals for _StandIns {");
        for function in &controller.functions {
            if let Body::External { stand_in, .. } = function.body() {
                let line = format!("{} {{ {} }}", signature(function, Some("&self")), writer.expr(stand_in));
                writer.code.line(line);
            }
        }
        writer.code.line("}");
    }
    let shown = controller.state.iter().map(|var| {
        let field = format!("_unit.{}", name(var.name()));
        // Adding zero makes the two zeros one.
        let number =
            if *var.ty().scalar() == Type::Real { "(_each + 0.0).to_bits()" } else { "_each as i128" };
        format!(
            "for _each in {} {{ print!(\"{{}} \", {number}); }}",
            if var.ty().as_array().is_some() { field } else { format!("[{field}]") }
        )
    });
    writer.code.line(format!(
        "fn main() {{
            let _text = std::fs::read_to_string(std::env::args_os().nth(1).unwrap()).unwrap();
            let mut _numbers = _text.split_whitespace().map(|_each| _each.parse::<i128>().unwrap());
            let mut _next = || _numbers.next().unwrap_or(3);
            let mut _unit = {own}::POWER_ON;
            loop {{
                match _next() {{ 0 => _unit = {own}::POWER_ON, 1 => _unit = {}, 2 => _unit.scan(&{}{}), _ => break }}
                {}
                println!();
            }}
        }}",
        filled(&own, &controller.state, &read),
        filled("Inputs", &controller.inputs, &read),
        externals_argument(controller, ", &_StandIns"),
        String::from_iter(shown),
    ));
    writer.finish()
}

impl Validation<'_> {
    /// Compiles `code`, as [`Controller::to_rust`] gives it, with the `rustc` on `PATH`, runs it, and compares
    /// every output and register after every scan with the simulator's on doubles.
    pub fn rust(&self, code: &str, budget: &Budget) -> Comparison {
        self.comparison("rust", "the compiled Rust", || {
            let (controller, folder) = (self.controller, tempfile::tempdir()?);
            let (mut commands, mut expected) = (Vec::new(), Vec::new());
            for each in &self.runs {
                commands.push(i128::from(!each.is_from_power_on));
                commands.extend(numbers(&controller.state, &each.start).filter(|_| !each.is_from_power_on));
                expected.push((None, &each.start[..]));
                for [before, inputs, after] in each.steps() {
                    commands.extend([2].into_iter().chain(numbers(&controller.inputs, inputs)));
                    expected.push((Some([inputs, before]), after));
                }
            }
            let path = |file: &str| folder.path().join(file);
            std::fs::write(path("generated.rs"), code)?;
            std::fs::write(path("harness.rs"), harness(controller))?;
            std::fs::write(
                path("slice"),
                String::from_iter(commands.iter().map(|number| format!("{number}\n"))),
            )?;
            let succeed = |command: &mut Command, what: &str| match run(command, folder.path(), budget)? {
                finished if finished.has_succeeded => Ok(finished.output),
                // A linker that is missing or broken says nothing of the code.
                finished if finished.errors.starts_with("error: link") => {
                    Err(Fault::not_run(finished.errors))
                }
                finished => Err(Fault::Differs(format!("{what}: {}", finished.errors))),
            };
            let rustc = |file: &str| {
                let mut command = Command::new("rustc");
                command
                    .args(["--edition=2021", "--out-dir"])
                    .arg(folder.path())
                    .arg("-L")
                    .arg(folder.path())
                    .arg(path(file));
                command
            };
            let version = run(Command::new("rustc").arg("--version"), folder.path(), budget)?;
            if !version.has_succeeded {
                return Err(Fault::not_run(version.errors));
            }
            succeed(rustc("generated.rs").arg("--crate-type=lib"), "it does not compile")?;
            succeed(rustc("harness.rs").args(["--extern", "generated"]), "its harness does not compile")?;
            let output = succeed(Command::new(path("harness")).arg(path("slice")), "it stopped")?;
            let mut lines = output.lines();
            for (given, state) in expected {
                let mut got = lines
                    .next()
                    .ok_or_else(|| Fault::Differs("it stopped early".to_owned()))?
                    .split_whitespace();
                for (var, value) in controller.state.iter().zip(state) {
                    let (one, value) = (std::slice::from_ref(var), std::slice::from_ref(value));
                    if !numbers(one, value).all(|number| got.next() == Some(&number.to_string())) {
                        let shown = |vars, values| {
                            list(named(vars, values).iter().map(|(name, value)| format!("{name} = {value}")))
                        };
                        let when = given.map_or("at the start".to_owned(), |[inputs, before]| {
                            format!(
                                "on {} from {}",
                                shown(&controller.inputs[..], inputs),
                                shown(&controller.state[..], before)
                            )
                        });
                        return Err(Fault::Differs(format!("it does not give {} {when}", shown(one, value))));
                    }
                }
            }
            Ok(format!("the simulator on doubles, compiled by {}", version.output.trim()))
        })
    }
}
