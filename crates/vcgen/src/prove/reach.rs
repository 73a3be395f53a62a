//! Which places the facts let execution reach, and which assumptions contradict them.

use std::fmt;
use std::sync::Arc;

use certes_smt_bridge::{Answer, Query, Response};

use super::Used;
use crate::conditions::ledger::Ledger;
use crate::execute::fence;
use crate::{Obligation, Origin, Place, Premise, PremiseKind, Span};

/// Whether the facts at a [`Place`] are satisfiable.
#[derive(Clone, Debug)]
pub struct Reach {
    ledger: Arc<Ledger>,
    position: usize,
    satisfiable: Option<bool>,
    contradiction: bool,
}

impl Reach {
    /// What kind of place it is.
    pub fn place(&self) -> Place {
        self.ledger.probes[self.position].place
    }

    /// The span of its condition or statement.
    pub fn span(&self) -> Option<Span> {
        self.ledger.probes[self.position].span
    }

    /// The name of the procedure or function that it is in.
    pub fn owner(&self) -> &str {
        self.ledger.name()
    }

    /// `None` if a quick query did not tell, or if the answer rests on an obligation with no proof.
    pub fn is_satisfiable(&self) -> Option<bool> {
        self.satisfiable
    }

    /// Whether what is assumed here contradicts the facts, so that anything follows.
    pub fn is_contradiction(&self) -> bool {
        self.contradiction
    }

    /// Whether it deserves a warning: it is a contradiction, or a loop that is never entered or never left.
    /// Contradictory axioms or definitions are worse: see [`Report::inconsistency`](crate::Report::inconsistency).
    pub fn is_suspect(&self) -> bool {
        let is_loop = matches!(self.place(), Place::LoopBody | Place::LoopExit);
        (self.contradiction && !self.place().is_theory()) || (is_loop && self.satisfiable == Some(false))
    }

    /// Whether this place is among the facts of an obligation whose proof has these premises.
    pub(super) fn empties(&self, obligation: &Obligation, premises: &[Premise]) -> bool {
        let probe = &self.ledger.probes[self.position];
        let rests_on = |kind| premises.iter().any(|premise| premise.kind() == kind);
        let here = probe.question.point.region;
        let there = obligation.goal().question.point.region;
        match probe.place {
            Place::Axioms => rests_on(PremiseKind::Axiom),
            _ if !Arc::ptr_eq(&self.ledger, &obligation.ledger) => false,
            Place::Definitions => false,
            _ => probe.after <= obligation.position && self.ledger.common_dominator(here, there) == here,
        }
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let says = match self.satisfiable {
            _ if self.contradiction => "is contradictory, so anything follows from it",
            Some(true) => "is satisfiable",
            Some(false) => "never holds",
            None => "was not shown to be satisfiable",
        };
        write!(f, "{} {says}", self.place())
    }
}

/// The fence is tracked, since a contradiction that needs it says nothing.
pub(super) fn query(ledger: &Ledger, position: usize) -> Query {
    let probe = &ledger.probes[position];
    let query =
        probe.question.query.clone().with_name(&format!("{}: {} is satisfiable", ledger.name(), probe.place));
    if probe.question.fenced { query.assert_tracked(fence()) } else { query }
}

/// The solver's answer to a probe.
pub(super) struct Probed {
    reach: Reach,
    refutation: Option<Used>,
}

impl Probed {
    pub(super) fn new(ledger: &Arc<Ledger>, position: usize, response: &Response) -> Self {
        let question = &ledger.probes[position].question;
        let (satisfiable, refutation) = match &response.answer {
            Answer::Sat { .. } => (Some(true), None),
            Answer::Unsat(core) if !core.tracked().contains(&question.length) => {
                (Some(false), Used::new(ledger, question, response))
            }
            _ => (None, None),
        };
        Self {
            reach: Reach { ledger: ledger.clone(), position, satisfiable, contradiction: false },
            refutation,
        }
    }

    /// `is_founded` says whether facts rest on no obligation that lacks a proof.
    pub(super) fn judge(self, is_founded: impl Fn(&Used) -> bool) -> Reach {
        let Some(used) = self.refutation else { return self.reach };
        let probe = &used.ledger.probes[self.reach.position];
        let takes_part = |&at: &usize| {
            let entry = &used.ledger.entries[at];
            match (probe.place, entry.origin) {
                (Place::Assumption | Place::Return, Origin::Assumption | Origin::Contract) => {
                    at >= probe.since
                }
                (place, origin) => matches!(
                    (place, origin),
                    (Place::Preconditions, Origin::Precondition) | (Place::Axioms | Place::Definitions, _)
                ),
            }
        };
        match is_founded(&used) {
            true => Reach { contradiction: used.entries.iter().any(takes_part), ..self.reach },
            false => Reach { satisfiable: None, ..self.reach },
        }
    }
}
