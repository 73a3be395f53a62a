//! A requirement as it is written.

use certes_assurance::{self as assurance};
use certes_lasso::mtl::{Atom, Formula};
use certes_model_check::Verdict as Found;

use super::explain::explain;
use super::{Asking, Row};
use crate::report::Verdict;
use crate::subject::Asked;

impl Asking<'_> {
    pub(super) fn as_written(&mut self, formula: &Formula<Atom>, note: Option<&str>) -> Asked<()> {
        let ((found, run), (basis, evidence)) = (self.subject.check(formula)?, self.subject.basis());
        let verdict = Verdict::from(&found);
        let outcome = match &found {
            Found::Holds(_) => evidence.into(),
            Found::Refuted(_) => assurance::Verdict::refuted("a run on which it fails"),
            Found::Unknown(reason) => assurance::Verdict::unknown(reason.to_string()),
        };
        let (heading, mut row) =
            (self.requirement.heading(formula.to_string()), Row::new(Some(self.requirement), verdict.word()));
        let (mut shown, explanation) =
            (heading.claim(verdict), run.as_ref().map(|run| explain(run, formula)).unwrap_or_default());
        self.say(heading.summary(verdict));
        if let Found::Unknown(reason) = &found {
            shown.set("reason", reason.to_string());
            self.say(format!("         {reason}"));
            row.note(explanation.brief.clone().unwrap_or(reason.to_string()));
        } else {
            explanation.brief.iter().for_each(|brief| row.note(brief));
        }
        note.iter().for_each(|note| row.note(note));
        shown.fields.extend(explanation.fields);
        let claim = assurance::Claim::new(&heading.name, &heading.statement, outcome).with_scope(basis.scope);
        self.add(shown, claim, formula, &mut row)?;
        run.iter().for_each(|run| self.findings.report.show_run(run, formula, None));
        self.say(explanation.text.trim_end());
        self.rows.push(row);
        Ok(())
    }
}
