//! The obligations of each function's body, for all arguments that meet its preconditions.

use super::attempt::{Attempt, Effort};
use super::{Finding, Job, Premise, replay};
use crate::circuit::{FALSE, Style, TRUE, Unrolled, Wire};
use crate::{Function, Reason};

pub(super) fn prove(job: Job<'_>, style: Style) -> Vec<Finding> {
    let defined = Vec::from_iter(job.controller.functions.iter().filter(|function| !function.is_external()));
    job.each(&defined, |function| of_function(job, function, style)).concat()
}

fn of_function(job: Job<'_>, function: &Function, style: Style) -> Vec<Finding> {
    let unrolled = Unrolled::function(function, style);
    let (circuit, (premises, given)): (_, (Vec<Premise>, Vec<Wire>)) =
        (&unrolled.circuit, Premise::warrants(&unrolled).unzip());
    let ask = |goal| {
        job.trimmed(circuit, (goal, &given), job.attempt(circuit, goal, &given, Effort::ONE_SCAN), |_| true)
    };
    let is_over_reals = function.has_reals();
    let is_finite = ask(unrolled.is_finite);
    // With no argument allowed, or no result of an external call, anything would be proved.
    let allowed = [&given[..], &unrolled.assumptions].concat();
    let is_vacuous = allowed.iter().any(|&wire| wire != TRUE)
        && job.attempt(circuit, FALSE, &allowed, Effort::ONE_SCAN).used().is_some();
    let findings = unrolled.obligations().map(|(site, &wire)| {
        let mut attempt = if wire == TRUE || is_finite.used().is_some() {
            ask(wire)
        } else {
            Attempt::Unknown(Reason::inconclusive("a double may overflow"))
        };
        if let Attempt::Proved { used, method, .. } = &mut attempt {
            used.extend(is_finite.used().unwrap_or(&[]));
            *method = method.replace("induction", "validity");
        }
        let used =
            (0..premises.len()).filter(|position| attempt.used().is_some_and(|used| used.contains(position)));
        let premises = Vec::from_iter(used.map(|position| premises[position].clone()));
        let mut verdict = attempt
            .verdict(|found, _| replay::call(function, (&unrolled, style), &found, site))
            .given(premises);
        if is_vacuous {
            verdict.set_unchecked(&format!("no call of {} is allowed", function.name()));
        }
        Finding { is_over_reals, ..Finding::new(site.clone(), verdict) }
    });
    findings.collect()
}
