//! The rules of a profile, each of which looks at one part of a case.

use std::collections::HashSet;

use crate::scope::Unstated;
use crate::words::join;
use crate::{
    Case, Coverage, Finding, Freshness, Gate, GateStatus, Label, Profile, Provenance, Role, Rule, Subject,
    Verdict, standing,
};

/// A finding that does not yet know its subject.
struct Objection {
    rule: Rule,
    fails: bool,
    problem: String,
    remedy: &'static str,
}

impl Objection {
    fn new(rule: Rule, problem: impl Into<String>, remedy: &'static str) -> Self {
        Self { rule, fails: true, problem: problem.into(), remedy }
    }

    fn failing_if(self, fails: bool) -> Self {
        Self { fails, ..self }
    }

    fn to(self, subject: Subject) -> Finding {
        Finding { rule: self.rule, subject, fails: self.fails, problem: self.problem, remedy: self.remedy }
    }
}

pub(crate) struct Rules<'a> {
    case: &'a Case,
    profile: &'a Profile,
    /// The claims whose step to doubles some founded claim covers, at the same constants.
    represented: HashSet<&'a str>,
}

impl<'a> Rules<'a> {
    pub(crate) fn new(case: &'a Case, profile: &'a Profile) -> Self {
        let mut represented = HashSet::new();
        if profile.float64 {
            let steps = case.claims().filter(|claim| claim.claim().role() == Role::Representation);
            let founded = steps.filter(|step| step.weakest() > Label::Unsupported.into());
            for step in founded.map(Provenance::claim) {
                let covered = step.covers().iter().filter_map(|id| case.get(id));
                let reached = covered
                    .filter(|claim| step.scope().gap(claim.claim().scope(), Unstated::AcceptsAny).is_none());
                represented.extend(reached.map(Provenance::id));
            }
        }
        Self { case, profile, represented }
    }

    pub(crate) fn check_case(&self) -> Option<Finding> {
        let empty = || Objection::new(Rule::Empty, "has no claims", "add evidence").to(Subject::Case);
        (self.case.claims().len() == 0).then(empty)
    }

    /// The claim's own faults, whatever its premises may have.
    pub(crate) fn check_claim(&self, claim: Provenance<'_>, findings: &mut Vec<Finding>) {
        let mut object = |objection: Option<Objection>| {
            if let Some(objection) = objection {
                findings.push(objection.to(Subject::Claim(claim.id().to_owned())));
            }
        };
        object(self.verdict(claim));
        object(self.scope(claim));
        object(self.vacuity(claim));
        object(self.freshness(claim));
        object(self.warrant(claim));
        object(self.representation(claim));
    }

    fn verdict(&self, claim: Provenance<'_>) -> Option<Objection> {
        let verdict = claim.claim().verdict();
        let (rule, remedy) = match verdict {
            Verdict::Refuted(_) => (Rule::Refuted, "mend the system or the claim; nothing can rest on it"),
            Verdict::Unknown(_) => (Rule::Unknown, "obtain a result; until then nothing can rest on it"),
            Verdict::Evidence(evidence) if self.profile.accepts(evidence.label()) => return None,
            Verdict::Evidence(evidence) => {
                let accepted = Label::ALL.into_iter().filter(|&label| self.profile.accepts(label));
                let problem = format!(
                    "is {} ({evidence}); the profile accepts: {}",
                    evidence.label(),
                    join(accepted, ", ")
                );
                return Some(Objection::new(
                    Rule::BelowFloor,
                    problem,
                    "obtain evidence with an accepted label",
                ));
            }
        };
        Some(Objection::new(rule, format!("is {verdict}"), remedy))
    }

    fn scope(&self, claim: Provenance<'_>) -> Option<Objection> {
        claim.unfounded_by()?;
        let misuses = claim.misused_premises();
        let shown = misuses.iter().map(|(premise, gap)| format!("`{}`, which covers {gap}", premise.id()));
        let remedy = "narrow the claim's scope, say where it uses the premise, or obtain wider evidence";
        (!misuses.is_empty()).then(|| {
            Objection::new(Rule::OutOfScope, format!("rests on {}", join(shown, "; and on ")), remedy)
        })
    }

    fn vacuity(&self, claim: Provenance<'_>) -> Option<Objection> {
        let problem = format!("is vacuous: {}", claim.claim().vacuous()?);
        let remedy = "make the situation that it speaks of possible, or withdraw it";
        let is_forbidden = claim.claim().checks_nothing() && !self.profile.allow_vacuous;
        Some(
            Objection::new(Rule::Vacuous, problem, remedy)
                .failing_if(is_forbidden || self.profile.non_vacuous),
        )
    }

    /// The claims of one run share its caveats, so each is told once.
    pub(crate) fn check_caveats(&self, findings: &mut Vec<Finding>) {
        let mut told = HashSet::new();
        for claim in self.case.claims() {
            for caveat in claim.claim().caveats().iter().filter(|&caveat| told.insert(caveat)) {
                let problem = format!("comes from a run that warned: {caveat}");
                let objection =
                    Objection::new(Rule::Caveat, problem, "see whether that limits what it shows");
                findings.push(objection.failing_if(false).to(Subject::Claim(claim.id().to_owned())));
            }
        }
    }

    fn freshness(&self, claim: Provenance<'_>) -> Option<Objection> {
        let own = claim.claim();
        match standing::own_freshness(self.case, own) {
            Freshness::Stale => {
                let changes = claim.changed_files().into_iter().map(|file| {
                    let gone = self.case.files.get(file.path()) == Some(&None);
                    format!("{} {}", file.path(), if gone { "is gone" } else { "has changed" })
                });
                let remedy = match own.label() {
                    Some(Label::Audited | Label::Assumed) => {
                        "review the files again, and record their new hashes"
                    }
                    _ => "obtain the evidence again from the files as they are now",
                };
                let problem = format!("is stale: {}", join(changes, ", "));
                Some(Objection::new(Rule::Stale, problem, remedy))
            }
            Freshness::Unchecked if self.profile.fresh && own.label().is_some() => {
                let (problem, remedy) = match own.artifacts() {
                    [] => (
                        "names no file, so nothing shows that it is fresh",
                        "record the files it was about, with their hashes",
                    ),
                    _ => (
                        "has not been compared with the files as they are now",
                        "refresh the case before judging it",
                    ),
                };
                Some(Objection::new(Rule::Unchecked, problem, remedy))
            }
            Freshness::Unchecked | Freshness::Fresh => None,
        }
    }

    fn warrant(&self, claim: Provenance<'_>) -> Option<Objection> {
        let applies = self.profile.proved_warrants && claim.claim().role() == Role::Warrant;
        (applies && claim.weakest() != Label::Proved.into()).then(|| {
            let problem =
                format!("warrants external code, and is {} where proved is needed", claim.strength());
            let remedy = "prove the external code's contract, for instance by enumerating its inputs";
            Objection::new(Rule::UnprovedWarrant, problem, remedy)
        })
    }

    fn representation(&self, claim: Provenance<'_>) -> Option<Objection> {
        let own = claim.claim();
        let applies = self.profile.float64
            && own.scope().is_over_reals()
            && !matches!(own.role(), Role::Assumption | Role::Representation);
        let is_step = |premise: &Provenance<'_>| premise.claim().role() == Role::Representation;
        (applies && !self.represented.contains(own.id()) && !claim.premises().iter().any(is_step)).then(
            || {
                let remedy = "add a claim in the role `representation`, proved or assumed, that covers it";
                Objection::new(
                    Rule::Representation,
                    "holds over ℝ, and nothing carries it over to doubles",
                    remedy,
                )
            },
        )
    }

    pub(crate) fn check_requirement(&self, row: Coverage<'_>, findings: &mut Vec<Finding>) {
        let subject = || Subject::Requirement(row.requirement().id().to_owned());
        for claim in row.offered() {
            if let Some(gap) = row.gap(claim) {
                let problem = format!("is outside the scope of `{}`, which covers {gap}", claim.id());
                let remedy = "obtain evidence within the requirement's scope; this claim is not counted";
                findings
                    .push(Objection::new(Rule::OutOfScope, problem, remedy).failing_if(false).to(subject()));
            } else if let Some(problem) = row.other_constant(claim) {
                let remedy =
                    "if they are one constant, spell it alike; if not, state both in the requirement's scope";
                findings
                    .push(Objection::new(Rule::OutOfScope, problem, remedy).failing_if(false).to(subject()));
            }
        }
        if !row.is_supported() {
            let remedy = "offer a claim for it that holds within its scope";
            findings.push(Objection::new(Rule::Uncovered, "is supported by no claim", remedy).to(subject()));
        }
    }

    pub(crate) fn check_gate(&self, status: &GateStatus) -> Option<Finding> {
        const QUOTED: usize = 3;
        let gate = status.gate();
        if status.is_closed() || !self.profile.gates.contains(&gate) {
            return None;
        }
        let remedy = match gate {
            Gate::G1 => "prove every claim about the model, on its present files",
            Gate::G2 => "record an audit in the role `specification` that covers every requirement",
            Gate::G3 if !self.case.generates_code() => return None,
            Gate::G3 => "record a validation in the role `backend` for each target",
            Gate::G4 => "record an audit in the role `deployment` that covers every assumption",
        };
        let reasons = status.reasons();
        let rest = (reasons.len() > QUOTED).then(|| format!("and {} more", reasons.len() - QUOTED));
        let problem = format!("is open: {}", join(reasons.iter().take(QUOTED).cloned().chain(rest), "; "));
        Some(Objection::new(Rule::OpenGate, problem, remedy).to(Subject::Gate(gate)))
    }
}
