//! Looks for arguments at which no result meets an external function's contract.
//!
//! No code keeps such a contract, and assuming it would hide every scan that makes that call. Only sampled
//! arguments are tried, so nothing is claimed of a contract that passes.

use indexmap::IndexSet;

use super::attempt::Effort;
use super::{Finding, Job, Kind, Verdict};
use crate::circuit::{Circuit, Unrolled};
use crate::sample::Sampler;
use crate::{Function, Obligation, Run, Type, Value};

const MAX_SAMPLES: usize = 48;
/// A large contract gets fewer samples.
const MAX_SAMPLED_OPERATIONS: usize = 20_000;

/// The constants of `scan` guide the samples.
pub(super) fn refute(job: Job<'_>, scan: &Circuit) -> Vec<Finding> {
    let external = Vec::from_iter(job.controller.functions.iter().filter(|function| function.is_external()));
    job.each(&external, |function| impossible(job, function, scan)).into_iter().flatten().collect()
}

fn impossible(job: Job<'_>, function: &Function, scan: &Circuit) -> Option<Finding> {
    let (parameters, mut sampler) = (function.parameters(), Sampler::new(scan, 0));
    let ends = [0, i128::MIN, i128::MAX]
        .map(|target| Vec::from_iter(parameters.iter().map(|var| nearest(var.ty(), target))));
    let drawn = (0..MAX_SAMPLES.min(MAX_SAMPLED_OPERATIONS / function.size().cost.max(1)))
        .map(|_| sampler.values(parameters));
    let samples = IndexSet::<Vec<Value>>::from_iter(ends.into_iter().chain(drawn));
    let (mut circuit, kept) = Unrolled::contract_at(function, &samples);
    let all = circuit.all(kept.iter().copied());
    let mut is_impossible = |wire| {
        let goal = circuit.not(wire);
        job.attempt(&circuit, goal, &[], Effort::ONE_SCAN).used().is_some()
    };
    if !is_impossible(all) {
        return None;
    }
    let (arguments, _) = samples.iter().zip(kept).find(|&(_, wire)| is_impossible(wire))?;
    let (name, arguments) = (function.name(), Vec::from_iter(arguments.iter().map(Value::to_string)));
    let note =
        format!("no result of {name}({}) meets it: add a REQUIRE, or ensure less", arguments.join(", "));
    let site =
        Obligation::new(Kind::Contract, format!("the contract of {name} can be met"), function.place());
    Some(Finding::new(site, Verdict::Refuted(Run::empty().noting(note))))
}

fn nearest(ty: &Type, target: i128) -> Value {
    match ty {
        Type::Int(int) => Value::Int(target.clamp(int.lowest(), int.highest())),
        _ => ty.default_value(),
    }
}
