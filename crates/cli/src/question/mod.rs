//! The questions that can be put about requirements, whatever they are judged on.

mod amount;
mod bounds;
mod explain;
mod front;
mod table;
mod verdict;
mod weakening;

use std::path::Path;
use std::time::Duration;

use certes_assurance::{self as assurance, Evidence, Label, Role, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula};
use certes_model_check::Sweep;
use certes_syntax::{Diagnostic, Severity};

use self::amount::Amounts;
pub(crate) use self::bounds::BoundArgs;
use self::bounds::Plan;
use self::table::Row;
use crate::findings::Findings;
use crate::report::{Claim, Report, Verdict};
use crate::requirement::{Requirement, Requirements};
use crate::subject::{Asked, Doubt, Failure, Origin, Subject};

/// One requirement on one subject.
struct Asking<'a> {
    subject: &'a mut dyn Subject,
    findings: &'a mut Findings,
    requirement: &'a Requirement,
    requirements: &'a Requirements,
    /// Whether this is the only question, and so is answered at length and not in a row of a table.
    is_alone: bool,
    rows: &'a mut Vec<Row>,
}

/// Checks each requirement as written or, given `bounds`, weakens it, for each instance of the sweep.
pub(crate) fn ask(
    origin: &mut dyn Origin,
    sweep: &Sweep,
    requirements: &Requirements,
    (bounds, csv): (Option<&BoundArgs>, Option<&Path>),
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let plans: Vec<Plan> = requirements
        .all
        .iter()
        .map(|requirement| Plan::new(requirement, bounds))
        .collect::<Result<_, _>>()?;
    let (is_sweep, mut rows) = (sweep.instances().len() > 1, Vec::new());
    let is_alone = !is_sweep && requirements.only().is_some();
    requirements.enter(origin.findings());
    if let Some(csv) = csv.filter(|csv| origin.findings().dossier.is_about(csv)) {
        return Err(Diagnostic::error(format!("{} is an input of this run", csv.display()))
            .with_help("write the table to a file of its own"));
    }
    for constants in sweep.instances() {
        origin.findings().begin_instance(&constants, is_sweep);
        let first = rows.len();
        let done = origin.with_subject(&constants, requirements, budget, &mut |subject, findings| {
            requirements.all.iter().zip(&plans).try_for_each(|(requirement, plan)| {
                Asking { subject, findings, requirement, requirements, is_alone, rows: &mut rows }
                    .answer(plan)
            })
        });
        match done.map_err(|failure| *failure) {
            Ok(()) => {}
            Err(Failure::Skipped(why)) if is_sweep => rows.push(Row::new(None, "skipped").noting(why)),
            Err(failure) => {
                failure.report(origin.findings());
                break;
            }
        }
        rows[first..].iter_mut().for_each(|row| row.set_constants(if is_sweep { &constants } else { &[] }));
    }
    let findings = origin.findings();
    if findings.report.claims.is_empty() && findings.report.verdict == Verdict::Holds {
        return Err(Diagnostic::error("every instance of the sweep was skipped"));
    }
    table::conclude(&rows, !is_alone || rows.len() > 1, csv, &mut findings.report)?;
    findings.conclude()
}

/// A bound in steps stands for a time only at this tick. A model may have a constant of the same name.
fn at_tick(scope: Scope, tick: Duration) -> Scope {
    let is_taken = scope.constants().any(|(name, _)| name == "tick");
    scope.with_constant(if is_taken { "--tick" } else { "tick" }, format!("{tick:?}"))
}

impl Asking<'_> {
    fn answer(&mut self, plan: &Plan) -> Asked<()> {
        let answered = match (&self.requirement.stated, plan) {
            (Err(why), _) => Err(Failure::Formula(why.clone()).into()),
            (Ok(stated), Plan::AsWritten(note)) => self.as_written(stated.formula(), note.as_deref()),
            (_, &Plan::One(ref context, wants_margin)) => {
                self.weaken(context, wants_margin || !self.is_alone)
            }
            (_, Plan::Each(contexts)) => self.each(contexts),
            (_, Plan::Front(tradeoff)) => self.front(tradeoff),
        };
        match answered.map_err(|failure| *failure) {
            Err(Failure::Formula(why)) if self.requirement.listed.is_some() => self.refuse(why),
            other => other?,
        }
        Ok(())
    }

    /// Lists a requirement that cannot be judged, and goes on with the others.
    fn refuse(&mut self, why: Diagnostic) {
        self.requirement.listed.iter().for_each(|(id, _)| self.findings.dossier.note_missed(id));
        let mut heading = self.requirement.heading(why.message().to_owned());
        heading.name = self.findings.at_instance(&heading.name);
        let mut shown = heading.claim(Verdict::Unsupported);
        shown.set("reason", why.message());
        self.rows.push(Row::new(Some(self.requirement), "unsupported").noting(why.message()));
        let claim = assurance::Claim::new(&heading.name, &heading.name, Evidence::unsupported(why.message()));
        self.findings.add(shown, claim);
        if why.severity() == Severity::Error && !self.findings.report.diagnostics.contains(&why) {
            self.findings.report.diagnostics.push(why);
        }
    }

    /// Adds the claim about `formula`, once it knows its premises and whether it is vacuous.
    fn add(
        &mut self,
        mut shown: Claim,
        mut claim: assurance::Claim,
        formula: &Formula<Atom>,
        row: &mut Row,
    ) -> Asked<()> {
        let (basis, evidence) = self.subject.basis();
        if !basis.engine.is_empty() {
            shown.set("engine", basis.engine);
        }
        if let Some(tick) = self.requirements.tick
            && !basis.has_period
        {
            let scope = at_tick(claim.scope().clone(), tick);
            claim = claim.with_scope(scope);
        }
        if evidence.label() == Label::Tested {
            claim = claim.with_role(Role::Support);
        }
        if let Some(((id, line), file)) = self.requirement.listed.as_ref().zip(self.requirements.file()) {
            let is_as_written =
                self.requirement.stated.as_ref().is_ok_and(|stated| stated.formula() == formula);
            claim = claim.with_origin(format!("{}:{line}", file.display()));
            if is_as_written && !self.requirement.is_overridden {
                self.findings.dossier.offer_next_for(id);
            } else {
                self.findings.dossier.note_missed(id);
            }
        }
        if let Some(doubt) =
            (shown.verdict == Verdict::Holds).then(|| self.subject.vacuity(formula)).transpose()?.flatten()
        {
            let (lead, why) = match &doubt {
                Doubt::Vacuous(why) | Doubt::Unchecked(why) => ("but vacuously:", why),
                Doubt::Open(why) => ("but", why),
            };
            self.say(format!("         {lead} {why}"));
            row.note(format!("{lead} {why}"));
            claim = match doubt {
                Doubt::Unchecked(why) => claim.checking_nothing_because(why),
                Doubt::Vacuous(why) | Doubt::Open(why) => claim.vacuous_because(why),
            };
        }
        if self.requirement.stated.as_ref().is_ok_and(|stated| stated.formula() != formula) {
            shown.set("weakened", true);
        }
        shown.name = self.findings.at_instance(&shown.name);
        let id = self.findings.at_instance(claim.id());
        self.findings.add(shown, claim.with_id(id).resting_on_all(&basis.premises));
        Ok(())
    }

    fn amounts<'c>(&self, context: &'c Context<Atom>) -> Amounts<'c> {
        Amounts { context, tick: self.requirements.tick }
    }

    /// Adds a line for people, unless a table will say it.
    fn say(&mut self, line: impl AsRef<str>) {
        if self.is_alone {
            self.findings.report.say(line);
        }
    }
}
