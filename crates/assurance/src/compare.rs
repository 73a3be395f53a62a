//! What got weaker between two cases.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::scope::Unstated;
use crate::words::{join, one_line};
use crate::{Case, Claim, Evidence, Gate, Label, Provenance, Subject, Verdict, Weakest};

/// A claim, requirement or gate of an earlier case that the present one does not live up to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Regression {
    subject: Subject,
    reasons: Vec<String>,
}

impl Regression {
    /// What got weaker.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// In which ways. Never empty.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, one_line(&join(&self.reasons, "; ")))
    }
}

impl Case {
    /// Everything in `earlier` that is not known to be at least as strong now, matched by identifier. A claim
    /// that was known by its statement is also found under a new identifier, if the statement is the same.
    ///
    /// The comparison fails closed. A move between labels that are not comparable counts, and so does a
    /// changed statement, since a bound of 9 in place of 5 is a weaker claim with the same label.
    pub fn regressions_since(&self, earlier: &Case) -> Vec<Regression> {
        let mut regressions = Vec::new();
        let mut note = |subject: &dyn Fn() -> Subject, reasons: Vec<String>| {
            if !reasons.is_empty() {
                regressions.push(Regression { subject: subject(), reasons });
            }
        };
        let mut weakened = vec![false; self.claims().len()];
        let renamed = self.renamed_since(earlier);
        let mut is_still_made = vec![false; earlier.claims().len()];
        for now in self.order.iter().map(|&index| self.at(index)) {
            let Some(then) = earlier.get(now.id()).or(renamed.get(&now.index).copied()) else { continue };
            is_still_made[then.index] = true;
            let reasons = losses(then, now, &weakened);
            weakened[now.index] = !reasons.is_empty();
            note(&|| Subject::Claim(now.id().to_owned()), reasons);
        }
        for then in earlier.claims().filter(|then| !is_still_made[then.index]) {
            // Doing without an assumption is a gain.
            if then.claim().label() != Some(Label::Assumed) {
                note(&|| Subject::Claim(then.id().to_owned()), vec!["is no longer made".to_owned()]);
            }
        }
        for then in earlier.coverage() {
            let required = then.requirement();
            let reason = match self.requirement(required.id()) {
                None => "is no longer listed",
                Some(now) if now.requirement() != required => "has another text or scope",
                Some(now) if then.is_supported() && !now.is_supported() => "is no longer supported",
                Some(now) => {
                    let strengths: HashSet<_> = now.supporting().map(Provenance::weakest).collect();
                    if then.supporting().all(|old| strengths.iter().any(|&new| new >= old.weakest())) {
                        continue;
                    }
                    "has weaker support"
                }
            };
            note(&|| Subject::Requirement(required.id().to_owned()), vec![reason.to_owned()]);
        }
        for gate in Gate::ALL {
            if earlier.gate(gate).is_closed() && !self.gate(gate).is_closed() {
                note(&|| Subject::Gate(gate), vec!["was closed, and is open".to_owned()]);
            }
        }
        regressions
    }

    /// The claims of `earlier` that were known by their statement, by the position of the new claim that makes it.
    fn renamed_since<'a>(&self, earlier: &'a Case) -> HashMap<usize, Provenance<'a>> {
        let mut newcomers = HashMap::<_, Vec<_>>::new();
        for now in self.claims().filter(|now| earlier.get(now.id()).is_none()) {
            newcomers.entry(now.claim().statement()).or_default().push(now);
        }
        let successor = |then: Provenance<'a>| {
            let statement = then.claim().statement();
            // Before the statement may stand the name of a report, and after it a number.
            let (report, number) = then.id().split_once(statement)?;
            if !number.is_empty() && !number.starts_with(" #") {
                return None;
            }
            let candidates = newcomers.get_mut(statement)?;
            let at = candidates.iter().position(|now| now.id().starts_with(report))?;
            Some((candidates.remove(at).index, then))
        };
        earlier.claims().filter(|then| self.get(then.id()).is_none()).filter_map(successor).collect()
    }
}

fn losses(then: Provenance<'_>, now: Provenance<'_>, weakened: &[bool]) -> Vec<String> {
    let (old, new) = (then.claim(), now.claim());
    let mut reasons = Vec::new();
    let kept = |old: Weakest, new: Weakest| new >= old;
    let refuted = |claim: &Claim| matches!(claim.verdict(), Verdict::Refuted(_));
    if !kept(old.label().into(), new.label().into()) || (refuted(new) && !refuted(old)) {
        reasons.push(format!("was {}, and is {}", old.verdict().word(), new.verdict().word()));
    } else if !kept(then.weakest(), now.weakest()) {
        reasons.push(format!("was at weakest {}, and is {}", then.weakest(), now.weakest()));
    }
    if old.label().is_none() {
        return reasons;
    }
    if old.statement() != new.statement() {
        reasons.push(format!("said `{}`, and says `{}`", old.statement(), new.statement()));
    }
    reasons.extend(narrowing(old, new));
    if now.freshness() > then.freshness() {
        reasons.push(format!("was {}, and is {}", then.freshness(), now.freshness()));
    }
    if let (None, Some(reason)) = (old.vacuous(), new.vacuous()) {
        reasons.push(format!("is now vacuous: {reason}"));
    } else if new.checks_nothing() && !old.checks_nothing() {
        reasons.push("now checks nothing".to_owned());
    }
    let used: HashSet<_> = old.premises().iter().map(|premise| premise.id()).collect();
    for premise in now.premises() {
        let flawless = premise.weakest() == Label::Proved.into() && premise.vacuous_by().is_none();
        if !used.contains(premise.id()) && !flawless {
            reasons.push(format!("now rests on `{}` ({})", premise.id(), premise.strength()));
        } else if weakened[premise.index] {
            reasons.push(format!("rests on `{}`, which got weaker", premise.id()));
        }
    }
    reasons
}

fn narrowing(old: &Claim, new: &Claim) -> Vec<String> {
    let gap = new.scope().gap(old.scope(), Unstated::NeedsAll);
    let mut reasons = Vec::from_iter(gap.map(|gap| format!("now covers {gap}")));
    if new.scope().is_over_reals() && !old.scope().is_over_reals() {
        reasons.push("now holds only over ℝ".to_owned());
    }
    let disclaimed = absent(new.scope().not_claimed(), old.scope().not_claimed());
    reasons.extend(disclaimed.map(|what| format!("now does not claim {what}")));
    if let (Some(Evidence::Tested { inputs: then }), Some(Evidence::Tested { inputs: now })) =
        (old.evidence(), new.evidence())
    {
        reasons.extend(absent(then, now).map(|input| format!("is no longer tested on {input}")));
    }
    reasons
}

fn absent<'a>(items: &'a [String], from: &'a [String]) -> impl Iterator<Item = &'a String> {
    let present: HashSet<_> = from.iter().collect();
    items.iter().filter(move |item| !present.contains(item))
}
