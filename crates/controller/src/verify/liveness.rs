//! A chart's liveness with its guards: `AG (from -> EF to)` on all that the chart depends on.

use certes_model_check::mtl::Interval;
use certes_model_check::system::{Moment, SystemChecker};
use certes_model_check::{Ctl, Property, Quantifier, Verdict as Checked};

use super::{Finding, Job, Kind, Premise, Verdict};
use crate::circuit::{Encoding, Unrolled, Wire};
use crate::model::Net;
use crate::{Obligation, Reason, Run, Span};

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
    let cone = circuit.cone(roots.iter().copied(), true);
    let check = || -> Result<Verdict, Box<dyn std::error::Error>> {
        // A path that needs a lucky result from external code may not exist.
        if unrolled.calls.iter().any(|(_, result)| cone.binary_search(result).is_ok()) {
            return Ok(Verdict::Unknown(Reason::inconclusive("the chart depends on an external function")));
        }
        let (encoding, mut system) = Encoding::new(circuit, &roots)?;
        given.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire)))?;
        let [source, target] = ends.map(|wire| Ctl::atom(encoding.expr(wire)));
        let formula = source
            .implies(target.eventually(Quantifier::Exists, Interval::ALL))
            .always(Quantifier::All, Interval::ALL);
        let mut checker = SystemChecker::new(system)?.with_solver(job.solver.clone());
        let verdicts = checker
            .check_all(&[Property::Ctl(formula), Property::NoDeadlock], &job.share())
            .map_err(|error| error.to_string())?;
        Ok(match &verdicts[..] {
            [Checked::Unknown(reason), _] | [_, Checked::Unknown(reason)] => {
                Verdict::Unknown(job.attribute(Reason::of_engine(reason.clone())))
            }
            [Checked::Holds(vacuity), Checked::Holds(_)] => {
                let mut verdict = Verdict::proved(checker.engine().method());
                verdict.set_vacuity(vacuity.as_ref().map(ToString::to_string));
                verdict
            }
            [Checked::Refuted(run), Checked::Holds(_)] => {
                let run = run.as_ref().map_or_else(Run::empty, |run| encoding.run(circuit, run));
                let [source, target] = [from, to].map(|step| net.steps[step].name());
                Verdict::Refuted(
                    run.noting(format!("{source} can be active where no inputs lead to {target}")),
                )
            }
            _ => {
                Verdict::Unknown(Reason::inconclusive("the assumptions allow no input in a reachable state"))
            }
        })
    };
    let verdict = check().unwrap_or_else(|error| Verdict::Unknown(Reason::failed(error))).given(premises);
    Finding {
        is_over_reals: job.controller.has_reals,
        not_claimed: vec!["that the inputs which lead there do come".to_owned()],
        ..Finding::new(Obligation::new(Kind::Liveness, net.liveness_name(from, to), span), verdict)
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
