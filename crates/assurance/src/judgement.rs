//! A case held against a profile.

use crate::rules::Rules;
use crate::{Case, Finding, Gate, GateStatus, Profile, Provenance};

/// What a profile makes of a case. It prints as a text report.
#[derive(Clone, Debug)]
pub struct Judgement<'a> {
    case: &'a Case,
    profile: Profile,
    gates: [GateStatus; 4],
    findings: Vec<Finding>,
    /// For each claim, one at or beneath it on which the profile fails.
    blocked_by: Vec<Option<u32>>,
}

impl Case {
    /// Holds the case against a profile, in time linear in claims and premises.
    pub fn judge(&self, profile: &Profile) -> Judgement<'_> {
        let rules = Rules::new(self, profile);
        let mut findings = Vec::from_iter(rules.check_case());
        let mut blocked_by = Vec::with_capacity(self.claims().len());
        for claim in self.claims() {
            let before = findings.len();
            rules.check_claim(claim, &mut findings);
            blocked_by.push(findings[before..].iter().any(Finding::fails).then_some(claim.index as u32));
        }
        rules.check_caveats(&mut findings);
        for &index in &self.order {
            let mut premises = self.graph.neighbors(self.at(index).node());
            blocked_by[index] =
                blocked_by[index].or_else(|| premises.find_map(|premise| blocked_by[premise.index()]));
        }
        self.coverage().for_each(|row| rules.check_requirement(row, &mut findings));
        let gates = Gate::ALL.map(|gate| self.gate_with_backends(gate, &profile.backends));
        findings.extend(gates.iter().filter_map(|gate| rules.check_gate(gate)));
        Judgement { case: self, profile: profile.clone(), gates, findings, blocked_by }
    }
}

impl<'a> Judgement<'a> {
    /// The case judged.
    pub fn case(&self) -> &'a Case {
        self.case
    }

    /// The profile applied.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Whether the whole case reaches the floor.
    pub fn passes(&self) -> bool {
        !self.findings.iter().any(Finding::fails)
    }

    /// Whether a claim and everything beneath it reach the floor. A claim that the case lacks does not.
    pub fn passes_claim(&self, id: &str) -> bool {
        self.case.get(id).is_some_and(|claim| self.blocker(claim).is_none())
    }

    /// A claim at or beneath `id` that has a failing finding.
    pub fn blocked_by(&self, id: &str) -> Option<Provenance<'a>> {
        self.blocker(self.case.get(id)?)
    }

    /// Failures and warnings: those of claims, then of requirements, then of gates.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// G1 to G4.
    pub fn gates(&self) -> &[GateStatus] {
        &self.gates
    }

    pub(crate) fn blocker(&self, claim: Provenance<'_>) -> Option<Provenance<'a>> {
        self.blocked_by[claim.index].map(|index| self.case.at(index as usize))
    }
}
