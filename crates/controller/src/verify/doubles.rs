//! The step from ℝ to doubles: each proof is made again with an error in every operation of the program.

use crate::{Obligation, Reason};
use rustc_hash::FxHashMap;

use super::marking::Markings;
use super::scans::Scans;
use super::{Finding, Job, Kind, Verdict, contracts};
use crate::circuit::Style;

pub(super) fn prove(job: Job<'_>, exact: &[Finding], markings: &[Markings<'_>]) -> Vec<Finding> {
    let open = Vec::from_iter(
        exact.iter().enumerate().filter(|(_, finding)| finding.is_over_reals && finding.verdict.holds()),
    );
    if open.is_empty() {
        return Vec::new();
    }
    let rounded =
        [Scans::new(job, Style::Doubles).prove(None, markings), contracts::prove(job, Style::Doubles)]
            .concat();

    // Without spans, two obligations can share a site, and then both must hold.
    let mut twins = FxHashMap::<&Obligation, Vec<&Finding>>::default();
    rounded.iter().for_each(|finding| twins.entry(&finding.obligation).or_default().push(finding));
    let carried = |(position, finding): (usize, &Finding)| {
        let twins = twins.get(&finding.obligation).map_or(&[][..], Vec::as_slice);
        let worst = twins.iter().min_by_key(|twin| twin.verdict.holds()).map(|twin| &twin.verdict);
        let verdict = match (worst, &job.controller.float_premise, job.budget.check()) {
            (Some(Verdict::Holds(proof)), ..) => {
                Verdict::proved(format!("{}, with a rounding error in each operation", proof.method()))
            }
            (.., Err(reason)) => Verdict::Unknown(Reason::Stopped(reason)),
            (_, Some((reason, _)), _) => Verdict::Assumed(reason.clone()),
            (Some(Verdict::Unknown(reason)), ..) => {
                Verdict::unproved(format!("it holds over ℝ, but {reason}"))
            }
            (Some(_), ..) => Verdict::unproved("it holds over ℝ, but rounding errors may break it"),
            (None, ..) => {
                Verdict::unproved("it holds over ℝ, and such a claim can only be assumed of doubles")
            }
        };
        let premises =
            indexmap::IndexSet::<_>::from_iter(twins.iter().flat_map(|twin| twin.premises()).cloned());
        let site = Obligation::new(Kind::Representation, finding.obligation.name(), finding.obligation.span);
        let not_claimed = vec!["inputs or external results that are NaN or infinite".to_owned()];
        Finding { not_claimed, carries: Some(position), ..Finding::new(site, verdict.given(premises)) }
    };
    open.into_iter().map(carried).collect()
}
