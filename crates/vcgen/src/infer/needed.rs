//! The clauses that the proofs need: those behind the obligations and the measures, and those behind these.

use std::collections::{BTreeSet, VecDeque};

use certes_smt_bridge::Term;

use super::bench::{Answer, Bench, Claim, Step};
use crate::Expr;

/// How many of the candidates that read best are offered in place of those that a proof happened to use.
const PREFERRED: usize = 10;
/// How many candidates are kept for an obligation that only the prover's greater effort can decide.
const KEPT_IN_DOUBT: usize = 16;

impl Bench<'_> {
    /// The clauses of each loop. `undecided` are the sites of obligations that may follow, though that was not shown.
    pub(super) fn needed(&mut self, undecided: &[usize]) -> Vec<Vec<Expr>> {
        let sites = self.sites;
        let claims = [Claim::Goal, Claim::Descent]
            .into_iter()
            .flat_map(|claim| (0..sites.all.len()).map(move |site| (site, claim)));
        let mut pending = VecDeque::from_iter(claims.filter(|key| self.supports.contains_key(key)));
        for &site in undecided {
            let (rich, plain): (Vec<_>, Vec<_>) =
                self.available(site).into_iter().partition(|&at| !self.candidates[at].is_plain);
            let kept = rich.into_iter().take(KEPT_IN_DOUBT / 2).chain(plain).take(KEPT_IN_DOUBT);
            self.supports.insert((site, Claim::Goal), kept.collect());
            pending.push_back((site, Claim::Goal));
        }
        let mut needed = BTreeSet::new();
        while let Some((site, claim)) = pending.pop_front() {
            let support = self.supports.get(&(site, claim)).cloned().unwrap_or_default();
            let least = if undecided.contains(&site) {
                None
            } else {
                self.least_support(site, claim, &support, &needed).ok().flatten()
            };
            for candidate in
                least.unwrap_or(support).into_iter().filter(|&candidate| needed.insert(candidate))
            {
                let arrivals = sites.arrivals(self.candidates[candidate].looping);
                pending.extend(arrivals.map(|(site, _)| (site, Claim::Candidate(candidate))));
            }
        }
        // A clause may then use the bounds before it to be defined.
        let mut needed = Vec::from_iter(needed.into_iter().map(|at| &self.candidates[at]));
        needed.sort_by_key(|candidate| (candidate.expr.is_partial(), !candidate.is_plain));
        let mut clauses = vec![Vec::<Expr>::new(); self.loops.len()];
        for candidate in needed {
            let own = &mut clauses[candidate.looping];
            own.extend(
                (!own.iter().any(|clause| clause.is_alike(&candidate.expr))).then(|| candidate.expr.clone()),
            );
        }
        clauses
    }

    /// A set that proves a claim beside those that are needed anyway, and of which no part does.
    fn least_support(
        &mut self,
        site: usize,
        claim: Claim,
        support: &[usize],
        needed: &BTreeSet<usize>,
    ) -> Step<Option<Vec<usize>>> {
        let Some(violation) =
            self.violation(site, claim).filter(|_| !support.iter().all(|each| needed.contains(each)))
        else {
            return Ok(None);
        };
        let available = self.available(site);
        let given = Vec::from_iter(available.iter().copied().filter(|each| needed.contains(each)));
        let mut optional = BTreeSet::from_iter(self.plain(&available).into_iter().take(PREFERRED));
        optional.extend(support);
        let optional = Vec::from_iter(optional.into_iter().filter(|each| !needed.contains(each)));
        self.at_site(site, &[&given[..], &optional].concat(), |this| {
            let least = this.explain(&violation, &given, true, &optional)?;
            // Where the solver gave up on some sets, the search may have gone wrong.
            Ok(this.proves(&[&given[..], &least].concat(), &violation)?.then_some(least))
        })
    }

    fn proves(&mut self, assumed: &[usize], violation: &Term) -> Step<bool> {
        Ok(matches!(self.ask(assumed, violation)?, Answer::Proved(_)))
    }

    /// Junker's QuickXplain, which prefers the earlier of the optional ones. `has_grown` says that `given` is untried.
    fn explain(
        &mut self,
        violation: &Term,
        given: &[usize],
        has_grown: bool,
        optional: &[usize],
    ) -> Step<Vec<usize>> {
        if has_grown && self.proves(given, violation)? {
            return Ok(Vec::new());
        }
        if optional.len() <= 1 {
            return Ok(optional.to_vec());
        }
        let (better, worse) = optional.split_at(optional.len() / 2);
        let from_worse = self.explain(violation, &[given, better].concat(), true, worse)?;
        let from_better =
            self.explain(violation, &[given, &from_worse].concat(), !from_worse.is_empty(), better)?;
        Ok([from_better, from_worse].concat())
    }
}
