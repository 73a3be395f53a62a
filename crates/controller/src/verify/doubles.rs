//! The step from ℝ to doubles: each proof is made again with an error in every operation of the program.
//! A run on real doubles that breaks an obligation refutes it, whatever is assumed.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::marking::Markings;
use super::scans::Scans;
use super::{Finding, Job, Kind, Verdict, contracts, explore};
use crate::circuit::Style;
use crate::{Obligation, Reason, operate};

pub(super) fn prove(job: Job<'_>, exact: &[Finding], markings: &[Markings<'_>]) -> Vec<Finding> {
    if !job.controller.has_reals {
        return Vec::new();
    }
    let open =
        exact.iter().enumerate().filter(|(_, finding)| finding.is_over_reals && finding.verdict.holds());
    let mut scans = Scans::new(job, Style::Doubles);
    let explored = explore::explore(job.controller, &scans.unrolled.circuit, Style::Doubles, job.budget);
    let rounded = [scans.prove(&explored, markings), contracts::prove(job, Style::Doubles)].concat();

    // Without spans, two obligations can share a site, and then both must hold.
    let mut twins = FxHashMap::<&Obligation, Vec<&Finding>>::default();
    rounded.iter().for_each(|finding| twins.entry(&finding.obligation).or_default().push(finding));
    // A divisor or an index that is constant over ℝ has no finding, and may be another number on doubles.
    let told = FxHashSet::from_iter(exact.iter().map(|finding| &finding.obligation));
    let broken = rounded.iter().filter(|twin| !twin.verdict.holds()).map(|twin| &twin.obligation);
    let untold = IndexSet::<_>::from_iter(broken.filter(|obligation| !told.contains(obligation)));
    let starts_finite = job.controller.power_on().iter().all(|value| operate::rounded(value).is_some());
    let has_singles = job.controller.import.as_ref().is_some_and(|import| import.has_singles);
    let carried = |(carries, obligation): (Option<usize>, &Obligation)| {
        let twins = twins.get(obligation).map_or(&[][..], Vec::as_slice);
        let verdicts = twins.iter().map(|twin| &twin.verdict);
        let worst = verdicts.min_by_key(|verdict| (!matches!(verdict, Verdict::Refuted(_)), verdict.holds()));
        let verdict = match (worst, &job.controller.float_premise, job.budget.check()) {
            _ if has_singles => {
                Verdict::Unknown(Reason::inconclusive("its REAL has 32 bits, and is no double"))
            }
            (Some(refuted @ Verdict::Refuted(_)), ..) => refuted.clone(),
            (Some(Verdict::Holds(proof)), ..) if starts_finite => {
                Verdict::proved(format!("{}, with a rounding error in each operation", proof.method()))
            }
            (.., Err(reason)) => Verdict::Unknown(Reason::Stopped(reason)),
            (_, Some((reason, _)), _) => Verdict::Assumed(reason.clone()),
            _ if !starts_finite => Verdict::unproved("it holds over ℝ, but a double overflows at power-on"),
            (Some(Verdict::Unknown(reason)), ..) => {
                Verdict::unproved(format!("it holds over ℝ, but {reason}"))
            }
            (Some(_), ..) => Verdict::unproved("it holds over ℝ, but rounding errors may break it"),
            (None, ..) => Verdict::Unknown(Reason::inconclusive(
                "it holds over ℝ, and such a claim can only be assumed of doubles",
            )),
        };
        let premises = IndexSet::<_>::from_iter(twins.iter().flat_map(|twin| twin.premises()).cloned());
        let site = Obligation::new(Kind::Representation, obligation.name(), obligation.span);
        let not_claimed = vec!["inputs or external results that are NaN or infinite".to_owned()];
        Finding { not_claimed, carries, ..Finding::new(site, verdict.given(premises)) }
    };
    let open = open.map(|(position, finding)| (Some(position), &finding.obligation));
    open.chain(untold.into_iter().map(|obligation| (None, obligation))).map(carried).collect()
}
