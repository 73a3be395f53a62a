//! What the solver is told about functions: the axioms, and as much of each definition as a proof may need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::quantifiers::Eliminator;
use crate::dag::Dag;
use crate::error::Result;
use crate::evaluate::Evaluator;
use crate::program::expr::{Kind, parts};
use crate::{Expr, Function, Quantifier, Value};

/// How many calls deep the solver may unfold a recursive function by itself.
const FUEL: usize = 2;
const MAX_INSTANCES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfolding {
    /// Neither definitions nor axioms.
    Nothing,
    /// The definitions at the calls that occur, so many levels deep. It needs no quantifier, but a model may
    /// give a function values that it does not have.
    Instances(usize),
    /// Quantified definitions, with a copy of each recursive function for each unit of fuel (Amin, Leino and
    /// Rompf, TAP 2014). An instance only makes calls to the next copy, so that matching ends.
    Fuel,
    /// Quantified definitions as they are written.
    Unlimited,
}

pub(super) fn add_facts(
    eliminator: &mut Eliminator<'_, '_>,
    claim: &Expr,
    about: &[Expr],
    unfolding: Unfolding,
) -> Result<()> {
    if unfolding == Unfolding::Nothing {
        return Ok(());
    }
    let program = eliminator.dag.program;
    let relevant = program.relevant(about);
    relevant.axioms.iter().try_for_each(|axiom| eliminator.add_fact(&axiom.formula))?;
    if let Unfolding::Instances(depth) = unfolding {
        return add_instances(eliminator, claim, depth);
    }
    add_instances(eliminator, claim, 0)?;

    let is_named = |function: &&Function| {
        program.definition(function).is_some() && !program.0.inlined.contains(function)
    };
    let defined = Vec::from_iter(relevant.functions.iter().filter(is_named));
    let cycle = |function| program.0.function_cycles.get(function).filter(|_| unfolding == Unfolding::Fuel);
    let copy = |function: &Function| {
        Function::new(function.name(), function.parameters(), function.result().clone())
    };
    let with_copies = |&function: &&Function| {
        let copies = std::iter::successors(Some(function.clone()), |last| Some(copy(last)));
        (function.clone(), Vec::from_iter(copies.take(FUEL + 1)))
    };
    let copies = FxHashMap::from_iter(defined.iter().map(with_copies));
    for function in defined {
        let parameters = function.parameters();
        let body = eliminator.dag.unfold(function, &Vec::from_iter(parameters.iter().map(Expr::from)))?;
        for level in 0..if cycle(function).is_some() { FUEL } else { 1 } {
            let call = copies[function][level].call(parameters);
            let define = |value: Expr| {
                Expr::bind(Quantifier::Forall, parameters, call.equals(value)).triggered_by([call.clone()])
            };
            if cycle(function).is_none() {
                eliminator.add_fact(&define(body.clone()))?;
                continue;
            }
            let with_less_fuel = |dag: &mut Dag<'_>, callee: &Function, arguments| {
                let on_cycle = program.0.function_cycles.get(callee) == cycle(function);
                dag.call(if on_cycle { &copies[callee][level + 1] } else { callee }, arguments)
            };
            let spent = eliminator.dag.replace_calls(&body, &with_less_fuel, &mut FxHashMap::default())?;
            eliminator.add_fact(&define(spent))?;
            eliminator.add_fact(&define(copies[function][level + 1].call(parameters)))?;
        }
    }
    Ok(())
}

/// Defines the calls outside quantifiers. One on literals is computed, whatever the depth.
fn add_instances(eliminator: &mut Eliminator<'_, '_>, claim: &Expr, depth: usize) -> Result<()> {
    let program = eliminator.dag.program;
    let mut evaluator = Evaluator::new(program, &|_| None);
    let (mut seen, mut fresh) = (FxHashSet::default(), eliminator.facts.clone());
    fresh.push(claim.clone());
    for level in 0..=depth {
        let first_new = eliminator.facts.len();
        for call in parts(&fresh) {
            let Kind::Call(function) = call.kind() else { continue };
            let is_ground = program.definition(function).is_some() && eliminator.enclosing(call).is_empty();
            if !is_ground || seen.len() >= MAX_INSTANCES || !seen.insert(call.clone()) {
                continue;
            }
            let value = match call.free().is_empty().then(|| evaluator.value(call)) {
                Some(Ok(value @ (Value::Bool(_) | Value::Real(_) | Value::Infinity))) => {
                    eliminator.dag.literal(value)
                }
                _ if level < depth => eliminator.dag.unfold(function, call.operands())?,
                _ => continue,
            };
            eliminator.add_fact(&call.equals(value))?;
        }
        fresh = eliminator.facts[first_new..].to_vec();
    }
    Ok(())
}
