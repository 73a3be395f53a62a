//! What each claim inherits from its premises, worked out in one pass.

use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use crate::scope::Unstated;
use crate::{Artifact, Case, Claim, Freshness, Label, Scope, Weakest};

/// Of constant size, so that a whole case is summed up in linear time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    pub(crate) weakest: Weakest,
    pub(crate) freshness: Freshness,
    /// A claim at or beneath this one that has no label, or misuses a premise.
    pub(crate) unfounded_by: Option<u32>,
    /// A claim at or beneath this one whose own files have changed.
    pub(crate) stale_by: Option<u32>,
    /// A vacuous claim at or beneath this one.
    pub(crate) vacuous_by: Option<u32>,
}

pub(crate) fn of_all(case: &Case) -> Vec<Standing> {
    // Most premises have no limits. Knowing which saves a cache miss for each use of one.
    let limited: Vec<_> = case.claims().map(|claim| !claim.claim().scope().covers(&Scope::new())).collect();
    let mut standings: Vec<_> = (0..limited.len()).map(|index| alone(case, index, &limited)).collect();
    for &index in &case.order {
        for premise in case.graph.neighbors(NodeIndex::new(index)) {
            let (own, beneath) = (standings[index], standings[premise.index()]);
            standings[index] = Standing {
                weakest: own.weakest.and(beneath.weakest),
                freshness: own.freshness.max(beneath.freshness),
                unfounded_by: own.unfounded_by.or(beneath.unfounded_by),
                stale_by: own.stale_by.or(beneath.stale_by),
                vacuous_by: own.vacuous_by.or(beneath.vacuous_by),
            };
        }
    }
    standings
}

fn alone(case: &Case, index: usize, limited: &[bool]) -> Standing {
    let claim = case.claim(index);
    let mut premises = case.graph.neighbors(NodeIndex::new(index));
    let misuses_one =
        premises.any(|premise| limited[premise.index()]) && misuses(case, index).next().is_some();
    let label = claim.label().filter(|_| !misuses_one);
    let freshness = own_freshness(case, claim);
    let itself_if = |condition: bool| condition.then_some(index as u32);
    Standing {
        weakest: label.into(),
        freshness,
        unfounded_by: itself_if(label.is_none()),
        stale_by: itself_if(freshness == Freshness::Stale),
        vacuous_by: itself_if(claim.vacuous().is_some()),
    }
}

/// Each premise that a claim uses outside its scope, with the limit exceeded.
pub(crate) fn misuses(case: &Case, index: usize) -> impl Iterator<Item = (usize, String)> {
    let claim = case.claim(index);
    case.graph.edges(NodeIndex::new(index)).filter_map(move |edge| {
        let used = claim.premises()[*edge.weight() as usize].at().unwrap_or(claim.scope());
        let premise = edge.target().index();
        Some((premise, case.claim(premise).scope().gap(used, Unstated::NeedsAll)?))
    })
}

pub(crate) fn own_freshness(case: &Case, claim: &Claim) -> Freshness {
    let unnamed = if claim.label() == Some(Label::Assumed) { Freshness::Fresh } else { Freshness::Unchecked };
    claim.artifacts().iter().map(|artifact| file_freshness(case, artifact)).max().unwrap_or(unnamed)
}

pub(crate) fn file_freshness(case: &Case, artifact: &Artifact) -> Freshness {
    match case.files.get(artifact.path()) {
        None => Freshness::Unchecked,
        Some(&now) if now == Some(artifact.hash()) => Freshness::Fresh,
        Some(_) => Freshness::Stale,
    }
}
