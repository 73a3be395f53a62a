//! The step from ℝ to doubles: each proof is made again with an error in every operation of the program.

use rustc_hash::FxHashMap;

use super::marking::Markings;
use super::scans::Scans;
use super::{Finding, Job, Kind, Outcome, contracts};
use crate::circuit::Style;
use crate::model::Site;

pub(super) fn prove(job: Job<'_>, exact: &[Finding], markings: &[Markings<'_>]) -> Vec<Finding> {
    let open = Vec::from_iter(
        exact.iter().enumerate().filter(|(_, finding)| finding.is_over_reals && finding.outcome.holds()),
    );
    if open.is_empty() {
        return Vec::new();
    }
    let rounded =
        [Scans::new(job, Style::Doubles).prove(None, markings), contracts::prove(job, Style::Doubles)]
            .concat();
    let site = |finding: &Finding| Site::new(finding.kind, &finding.name, finding.span);
    // Without spans, two obligations can share a site, and then both must hold.
    let mut twins = FxHashMap::<Site, Vec<&Finding>>::default();
    rounded.iter().for_each(|finding| twins.entry(site(finding)).or_default().push(finding));
    let carried = |(position, finding): (usize, &Finding)| {
        let twins = twins.get(&site(finding)).map_or(&[][..], Vec::as_slice);
        let worst = twins.iter().min_by_key(|twin| twin.outcome.holds()).map(|twin| &twin.outcome);
        let outcome = match (worst, &job.controller.float_premise, job.budget.check()) {
            (Some(Outcome::Proved(method)), ..) => {
                Outcome::Proved(format!("{method}, with a rounding error in each operation"))
            }
            (.., Err(reason)) => Outcome::Unknown(reason.to_string()),
            (_, Some((reason, _)), _) => Outcome::Assumed(reason.clone()),
            (Some(Outcome::Unknown(reason)), ..) => {
                Outcome::not_proved(format!("it holds over ℝ, but {reason}"))
            }
            (Some(_), ..) => Outcome::not_proved("it holds over ℝ, but rounding errors may break it"),
            (None, ..) => {
                Outcome::not_proved("it holds over ℝ, and such a claim can only be assumed of doubles")
            }
        };
        let premises =
            twins.iter().flat_map(|twin| &twin.premises).filter(|_| matches!(outcome, Outcome::Proved(_)));
        let premises = indexmap::IndexSet::<_>::from_iter(premises.cloned()).into_iter().collect();
        let site = Site::new(Kind::Representation, finding.title(), finding.span);
        let not_claimed = vec!["inputs or external results that are NaN or infinite".to_owned()];
        Finding { premises, not_claimed, carries: Some(position), ..Finding::new(site, outcome) }
    };
    open.into_iter().map(carried).collect()
}
