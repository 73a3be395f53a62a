//! Runs the solver's counterexamples through the simulator, which shares nothing with the encoding.

use super::attempt::Found;
use super::explore::Broken;
use crate::circuit::{Row, Style, Unrolled, Wire};
use crate::interpret::{Interpreter, all_hold, contract_site, frame, holds, no_externals, scan};
use crate::run::{Named, named};
use crate::{Controller, Function, Obligation, Run, Value, Var};

/// What the run leaves out plays no part in it, and takes its initial value.
fn values(vars: &[Var], leaves: &[Vec<Wire>], row: &Row) -> Vec<Value> {
    let value = |(var, leaves): (&Var, &Vec<Wire>)| {
        let mut scalars = leaves
            .iter()
            .zip(var.initial().scalars())
            .map(|(leaf, initial)| row.get(leaf).unwrap_or(initial).clone());
        if var.ty().as_array().is_some() { Some(Value::Array(scalars.collect())) } else { scalars.next() }
    };
    vars.iter().zip(leaves).filter_map(value).collect()
}

fn stored(style: Style, values: &[Value]) -> Vec<Value> {
    values.iter().map(|value| style.stored(value)).collect()
}

/// The results of the external calls that are made, in order. `known` are the values of `leaves`.
fn results((unrolled, style): (&Unrolled, Style), leaves: &[Vec<Wire>], known: &[Value], row: &Row) -> Named {
    let (circuit, mut row) = (&unrolled.circuit, row.clone());
    row.extend(leaves.iter().flatten().copied().zip(known.iter().flat_map(Value::scalars).cloned()));
    let leaf = |wire| row.get(&wire).cloned().unwrap_or_else(|| circuit.ty(wire).default_value());
    let is_made = circuit.evaluate(&Vec::from_iter(unrolled.calls.iter().map(|(path, _)| *path)), leaf);
    let made = unrolled.calls.iter().zip(is_made).filter(|(_, is_made)| is_made.is_true());
    made.filter_map(|(&(_, result), _)| Some((circuit.name(result)?.to_owned(), style.stored(&leaf(result)))))
        .collect()
}

fn scripted(results: &Named) -> impl FnMut(&Function, &[Value]) -> crate::interpret::Simulated<Value> {
    let mut results = results.iter();
    move |function, arguments| {
        let result = results
            .next()
            .map(|(_, value)| value.clone())
            .filter(|value| function.result().ty().contains(value));
        result.map_or_else(|| no_externals(function, arguments), Ok)
    }
}

/// `None` unless every scan is allowed and the last breaks the obligation. A run that is not `from_power_on`
/// is cut to that scan.
pub(super) fn scans(
    controller: &Controller,
    (unrolled, style): (&Unrolled, Style),
    found: &Found,
    broken: &Broken,
    from_power_on: bool,
) -> Option<Run> {
    let mut state = stored(
        style,
        &if from_power_on {
            controller.power_on()
        } else {
            values(&controller.state, &unrolled.state, &found.start)
        },
    );
    let (mut run, mut is_broken) = (Run::empty(), false);
    let leaves = [unrolled.inputs.clone(), unrolled.state.clone()].concat();
    for row in &found.scans {
        if run.length() == 0 || !from_power_on {
            run = Run::starting(named(&controller.state, &state));
        }
        let inputs = stored(style, &values(&controller.inputs, &unrolled.inputs, row));
        let results = results((unrolled, style), &leaves, &[inputs.clone(), state.clone()].concat(), row);
        let scanned = scan(controller, (&state, &inputs), style == Style::Doubles, &mut scripted(&results))
            .ok()
            .filter(|scanned| scanned.is_allowed())?;
        is_broken = Broken::all(&scanned).any(|each| each == *broken);
        state = scanned.state;
        run.push([named(&controller.inputs, &inputs), results, named(&controller.state, &state)].concat());
    }
    is_broken.then_some(run)
}

/// `None` unless the call is allowed and breaks the obligation.
pub(super) fn call(
    function: &Function,
    (unrolled, style): (&Unrolled, Style),
    found: &Found,
    site: &Obligation,
) -> Option<Run> {
    let row = found.scans.last()?;
    let arguments = stored(style, &values(function.parameters(), &unrolled.inputs, row));
    let results = results((unrolled, style), &unrolled.inputs, &arguments, row);
    let mut externals = scripted(&results);
    let mut interpreter = Interpreter::new(style == Style::Doubles, &mut externals);
    let result = interpreter.call(function, &arguments, function.place()).ok()?;
    let vars = || function.parameters().iter().chain([function.result()]);
    let own = frame(vars(), arguments.iter().chain([&result]));
    let mut ensures = function.ensures().iter().filter(|ensure| contract_site(function, ensure) == *site);
    let is_broken = interpreter.faults.contains(site)
        || ensures.any(|ensure| holds(&ensure.condition, &own) == Ok(false));
    let shown = [named(vars(), arguments.iter().chain([&result])), results.clone()].concat();
    (is_broken && interpreter.broken_warrant.is_none() && all_hold(function.requires(), &own) == Ok(true))
        .then(|| Run::starting(shown))
}
