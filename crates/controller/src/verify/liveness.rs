//! A chart's liveness with its guards: `AG (from -> EF to)` on all that the chart depends on.

use certes_model_check::mtl::Interval;
use certes_model_check::system::{Moment, SystemChecker};
use certes_model_check::{Ctl, Property, Quantifier, Verdict};

use super::{Finding, Job, Kind, Outcome, Premise};
use crate::Span;
use crate::circuit::{Encoding, Unrolled, Wire};
use crate::model::{Net, Site};

pub(super) fn prove(job: Job<'_>, unrolled: &Unrolled) -> Vec<Finding> {
    let claims =
        job.controller.nets.iter().flat_map(|net| net.liveness.iter().map(move |claim| (net, *claim)));
    claims.map(|(net, claim)| one(job, unrolled, net, claim)).collect()
}

fn one(job: Job<'_>, unrolled: &Unrolled, net: &Net, (from, to, span): (usize, usize, Span)) -> Finding {
    let circuit = &unrolled.circuit;
    let ends = [from, to].map(|step| unrolled.leaf(net.steps[step].active()));
    let (premises, given): (Vec<_>, Vec<_>) = bearing(job, unrolled, ends).into_iter().unzip();
    let roots = [&ends[..], &given].concat();
    let (cone, mut vacuous) = (circuit.cone(roots.iter().copied(), true), None);
    let mut check = || -> Result<Outcome, Box<dyn std::error::Error>> {
        // A path that needs a lucky result from external code may not exist.
        if unrolled.calls.iter().any(|(_, result)| cone.binary_search(result).is_ok()) {
            return Err("the chart depends on an external function".into());
        }
        let (encoding, mut system) = Encoding::new(circuit, &roots)?;
        given.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire)))?;
        let [source, target] = ends.map(|wire| Ctl::atom(encoding.expr(wire)));
        let formula = source
            .implies(target.eventually(Quantifier::Exists, Interval::ALL))
            .always(Quantifier::All, Interval::ALL);
        let mut checker = SystemChecker::new(system)?.with_solver(job.verifier.solver.clone());
        let verdicts = checker
            .check_all(&[Property::Ctl(formula), Property::NoDeadlock], &job.share())
            .map_err(|error| error.to_string())?;
        Ok(match &verdicts[..] {
            [Verdict::Unknown(reason), _] | [_, Verdict::Unknown(reason)] => {
                Outcome::Unknown(reason.to_string())
            }
            [Verdict::Holds(vacuity), Verdict::Holds(_)] => {
                vacuous = vacuity.as_ref().map(ToString::to_string);
                Outcome::Proved(checker.engine().method().to_owned())
            }
            [Verdict::Refuted(run), Verdict::Holds(_)] => {
                let trace = run.as_ref().map(|run| encoding.trace(circuit, run)).unwrap_or_default();
                let [source, target] = [from, to].map(|step| net.steps[step].name());
                Outcome::Violated(
                    trace.noting(format!("{source} can be active where no inputs lead to {target}")),
                )
            }
            _ => Outcome::Unknown("the assumptions allow no input in a reachable state".to_owned()),
        })
    };
    let outcome = check().unwrap_or_else(|error| Outcome::Unknown(error.to_string()));
    Finding {
        premises: if outcome.holds() { premises } else { Vec::new() },
        is_over_reals: job.controller.has_reals,
        vacuous,
        not_claimed: vec!["that the inputs which lead there do come".to_owned()],
        ..Finding::new(Site::new(Kind::Liveness, net.liveness_name(from, to), span), outcome)
    }
}

/// The assumptions that can narrow what the chart sees, or that can stop the controller.
fn bearing(job: Job<'_>, unrolled: &Unrolled, ends: [Wire; 2]) -> Vec<(Premise, Wire)> {
    let (circuit, mut kept) = (&unrolled.circuit, Vec::<(Premise, Wire)>::new());
    let mut rest = Premise::all(job.controller, unrolled);
    rest.truncate(unrolled.assumptions.len());
    loop {
        let near = circuit.leaves(kept.iter().map(|(_, wire)| *wire).chain(ends), true);
        let bears = |wire: Wire| {
            let leaves = circuit.leaves([wire], false);
            leaves.is_empty()
                || leaves.iter().any(|leaf| near.contains(leaf) || circuit.registers.contains_key(leaf))
        };
        let before = kept.len();
        kept.extend(rest.extract_if(.., |(_, wire)| bears(*wire)));
        if kept.len() == before {
            return kept;
        }
    }
}
