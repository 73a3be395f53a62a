//! One requirement on one subject: its verdict as it is written, and the claims that any answer makes.

use std::time::Duration;

use certes_assurance::{self as assurance, Evidence, Label, Role, Scope};
use certes_lasso::mtl::{Atom, Context, Formula};
use certes_model_check::Verdict as Found;
use certes_report::{Amounts, Certification, Claim, Explanation, Outcome, Row, Scene, Verdict};
use certes_syntax::{Diagnostic, Severity};

use crate::certificate::Certified;
use crate::findings::{Failure, Findings, verdict_of};
use crate::requirement::{Requirement, Requirements};
use crate::subject::{Doubt, Judge};

pub(super) struct Asking<'a> {
    pub(super) judge: &'a mut dyn Judge,
    pub(super) findings: &'a mut Findings,
    pub(super) requirement: &'a Requirement,
    pub(super) requirements: &'a Requirements,
    /// Whether this is the only question, and so is answered at length and not in a row of a table.
    pub(super) is_alone: bool,
    /// Whether the requirement has its first claim.
    pub(super) is_annotated: bool,
}

/// What is claimed of a formula, before its premises and its vacuity are known.
pub(super) struct Draft<'a> {
    pub(super) formula: &'a Formula<Atom>,
    pub(super) shown: Claim,
    pub(super) claim: assurance::Claim,
    /// Whether it replaces a deadline that fails by one that only runs which end can miss. That is an answer and no
    /// pass, so the run may hold. Its saved claim is marked all the same, and supports nothing.
    pub(super) is_proposal: bool,
}

/// A bound in steps stands for a time only at this tick. A model may have a constant of the same name.
pub(crate) fn at_tick(scope: Scope, tick: Duration) -> Scope {
    let is_taken = scope.constants().any(|(name, _)| name == "tick");
    scope.with_constant(if is_taken { "--tick" } else { "tick" }, format!("{tick:?}"))
}

impl Asking<'_> {
    pub(super) fn as_written(
        &mut self,
        formula: &Formula<Atom>,
        note: Option<String>,
    ) -> Result<(), Failure> {
        let (found, run) = self.judge.check(formula)?;
        let basis = self.judge.basis();
        let mut shown = self.heading(formula, verdict_of(&found));
        if let Some(run) = run {
            shown.explanation = Explanation::of(&run, formula);
            shown.scene = Some(Scene { run, formula: formula.clone(), moved: None });
        }
        let verdict = match &found {
            Found::Holds(_) => basis.evidence.into(),
            Found::Refuted(_) => assurance::Verdict::refuted("a run on which it fails"),
            Found::Unknown(reason) => {
                shown.reason = Some(reason.to_string());
                assurance::Verdict::unknown(reason.to_string())
            }
        };
        let mut row = self.new_row(shown.verdict.into());
        row.notes.extend(shown.explanation.brief().or(shown.reason.clone()));
        row.notes.extend(note);
        let claim = assurance::Claim::new(&shown.name, formula.to_string(), verdict).with_scope(basis.scope);
        self.add(Draft { formula, shown, claim, is_proposal: false }, &mut row)?;
        self.findings.add_row(row);
        Ok(())
    }

    /// Lists a requirement of a file that cannot be judged, so that the others can be.
    pub(super) fn refuse(&mut self, why: Diagnostic) {
        let mut shown = self.heading(why.message(), Verdict::Unsupported);
        shown.reason = Some(why.message().to_owned());
        self.findings.dossier.note_missed(&shown.name);
        let mut row = self.new_row(Outcome::Unsupported);
        row.notes.push(why.message().to_owned());
        self.findings.add_row(row);
        let statement = self.findings.at_instance(&shown.name);
        let claim = assurance::Claim::new(&shown.name, statement, Evidence::unsupported(why.message()));
        self.findings.add(shown, self.at_its_line(claim));
        // The error is shown, but does not reject the run.
        let is_error = why.severity() == Severity::Error;
        let message = why.into();
        if is_error && !self.findings.report.diagnostics.contains(&message) {
            self.findings.report.diagnostics.push(message);
        }
    }

    /// Adds a claim, once it knows its premises and whether it is vacuous.
    pub(super) fn add(&mut self, draft: Draft<'_>, row: &mut Row) -> Result<(), Failure> {
        let Draft { formula, mut shown, mut claim, is_proposal } = draft;
        let basis = self.judge.basis();
        shown.engine = basis.engine;
        if let Ok(stated) = &self.requirement.stated {
            shown.weakened = stated.formula() != formula;
            shown.as_written = Some(stated.formula().to_string());
            if !std::mem::replace(&mut self.is_annotated, true) {
                self.judge.annotate(stated.formula(), &mut shown);
            }
        }
        for limit in &basis.not_covered {
            let limit = self
                .requirement
                .listed
                .as_ref()
                .map_or(limit.clone(), |(id, _)| format!("for {id}, {limit}"));
            self.findings.note_limits(&Scope::new().not_claiming(limit));
        }
        claim = self.in_its_unit(claim, basis.has_period);
        if shown.verdict == Verdict::Holds {
            claim = claim.resting_on_all(self.share_premises(formula, &mut shown, row)?);
        }
        if basis.evidence.label() == Label::Tested {
            claim = claim.with_role(Role::Support);
        }
        if shown.verdict == Verdict::Holds
            && let Some(doubt) = self.judge.vacuity(formula)?
        {
            shown.vacuity_open = matches!(doubt, Doubt::Open(_));
            row.vacuous = true;
            row.notes.push(match &doubt {
                Doubt::Vacuous(why) | Doubt::Unchecked(why) => format!("but vacuously: {why}"),
                Doubt::Open(why) => format!("but {why}"),
            });
            claim = match doubt {
                Doubt::Unchecked(why) => claim.checking_nothing_because(why),
                Doubt::Vacuous(why) | Doubt::Open(why) => claim.vacuous_because(why),
            };
        }
        if shown.verdict == Verdict::Holds && shown.certificate.is_none() {
            shown.certificate =
                self.judge.certify(&formula.to_string(), Certified::Formula(formula), self.findings);
        }
        let is_lacking = |certificate: &&Certification| certificate.absent.is_some();
        row.notes.extend(shown.certificate.iter().filter(is_lacking).map(Certification::sentence));
        match &self.requirement.listed {
            Some((id, _)) if shown.weakened || self.requirement.is_overridden => {
                self.findings.dossier.note_missed(id)
            }
            Some((id, _)) => self.findings.dossier.offer_next_for(id),
            None => {}
        }
        let claim = self.at_its_line(claim).resting_on_all(&basis.premises);
        if is_proposal {
            self.findings.add_proposal(shown, claim);
        } else {
            self.findings.add(shown, claim);
        }
        Ok(())
    }

    /// The claim, limited to the tick or the clock that its bounds count.
    pub(super) fn in_its_unit(&self, claim: assurance::Claim, has_period: bool) -> assurance::Claim {
        let mut scope = claim.scope().clone();
        if let Some(tick) = self.requirements.tick
            && !has_period
        {
            scope = at_tick(scope, tick);
        }
        if let Some(clock) = &self.findings.report.clock {
            scope = scope.with_constant("--time", clock);
        }
        claim.with_scope(scope)
    }

    /// Records and names the requirements that a formula follows from, and gives their identifiers in the case.
    fn share_premises(
        &mut self,
        formula: &Formula<Atom>,
        shown: &mut Claim,
        row: &mut Row,
    ) -> Result<Vec<String>, Failure> {
        let premises = self.judge.premises_of(formula)?;
        shown.given.extend(premises.iter().map(|premise| premise.id().to_owned()));
        if !premises.is_empty() {
            row.notes.push(format!("given {}", shown.given.join(", ")));
        }
        let distinct = |premise: assurance::Claim| {
            let is_asked =
                self.requirements.all.iter().flat_map(|each| &each.listed).any(|(id, _)| id == premise.id());
            let id = format!("{}{}", premise.id(), if is_asked { " (assumed)" } else { "" });
            premise.with_id(self.findings.at_instance(&id))
        };
        let premises = Vec::from_iter(premises.into_iter().map(distinct));
        Ok(self.findings.share(premises))
    }

    /// A claim that goes by the requirement's identifier, or else by what it states.
    pub(super) fn heading(&self, statement: impl ToString, verdict: Verdict) -> Claim {
        match &self.requirement.listed {
            Some((id, line)) => Claim::new(id, "mtl", Some(*line), verdict),
            None => Claim::new(statement.to_string(), "mtl", None, verdict),
        }
    }

    pub(super) fn new_row(&self, outcome: Outcome) -> Row {
        let mut row = Row::default();
        row.outcome = outcome;
        if let Some((id, _)) = &self.requirement.listed {
            row.id = Some(id.clone());
            row.text = Some(self.requirement.text.clone());
        }
        row
    }

    pub(super) fn amounts<'c>(&self, context: &'c Context<Atom>) -> Amounts<'c> {
        Amounts { context, tick: self.requirements.tick }
    }

    pub(super) fn at_its_line(&self, claim: assurance::Claim) -> assurance::Claim {
        match self.requirement.listed.as_ref().zip(self.requirements.file()) {
            Some(((_, line), file)) => claim.with_origin(format!("{}:{line}", file.display())),
            None => claim,
        }
    }
}
