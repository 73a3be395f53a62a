//! The strongest bound that some run meets.

use std::sync::Arc;

use certes_assurance as assurance;
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Interval};
use certes_lasso::{Outcome, silent_trigger};
use certes_model_check::Verdict as Found;
use certes_report::{Explanation, Keeping, Margin, Row, Run, Scene, Verdict};

use super::asking::Asking;
use super::weakening::{Parts, distance, verdict};
use crate::findings::Failure;
use crate::subject::Weakened;

impl Asking<'_> {
    /// Of each bound alone. With none, whether some run meets the formula as it is written.
    pub(super) fn best_cases(
        &mut self,
        formula: &Formula<Atom>,
        contexts: &[Context<Atom>],
    ) -> Result<(), Failure> {
        if contexts.is_empty() {
            let (found, run) = self.judge.check(&!formula.clone())?;
            let (verdict, reason) = match found {
                Found::Refuted(_) => (Verdict::Holds, None),
                Found::Holds(_) => (Verdict::Refuted, None),
                Found::Unknown(reason) => (Verdict::Unknown, Some(reason.to_string())),
            };
            let mut row = self.new_row(verdict.into());
            row.notes.extend(reason.clone());
            self.claim_some_run(formula, (verdict, reason), run, &mut row);
            self.findings.add_row(row);
        }
        for (rank, context) in contexts.iter().enumerate() {
            let row = self.best_case(context)?;
            self.add_answer(row, rank == 0);
        }
        Ok(())
    }

    fn best_case(&mut self, context: &Context<Atom>) -> Result<Row, Failure> {
        let mut found = self.judge.best_case(context)?;
        // The run refutes nothing, so it is no part of the usual answer.
        let mut run = found.run.take().filter(|_| found.outcome.holds());
        let mut parts = self.parts(context, &found);
        parts.bound.best_case = true;
        let formula = context.fill(found.outcome.interval(context.interval()).unwrap_or(context.interval()));
        let mut met = formula.clone();
        if found.outcome == Outcome::Holds
            && let Some((strongest, best)) = self.best_margin(context, &mut parts)?
        {
            met = context.fill(strongest);
            run = Some(best);
        }
        if let Some(run) = &run {
            parts.bound.explanation = Explanation::of(run, &met);
        }
        let outcome = (verdict(&found.outcome), parts.bound.reason.clone());
        self.claim_some_run(&formula, outcome, run, &mut parts.row);
        Ok(parts.into_row())
    }

    /// How much stronger than is written a run can be. Gives that interval and that run.
    fn best_margin(
        &mut self,
        context: &Context<Atom>,
        parts: &mut Parts,
    ) -> Result<Option<(Interval, Arc<Run>)>, Failure> {
        let (interval, run) = match self.judge.best_case(&context.strongest())? {
            Weakened { outcome: Outcome::Unknown { reason, .. }, .. } => {
                parts.row.notes.push(format!("the margin is unknown: {reason}"));
                parts.bound.no_margin = Some(reason.to_string());
                return Ok(None);
            }
            Weakened { proved: Some(interval), run: Some(run), .. } => (interval, run),
            _ => return Ok(None),
        };
        let amounts = self.amounts(context);
        let slack = distance(interval, context.interval());
        parts.words.achieved = Some(amounts.spelt(interval));
        parts.words.slack = Some(slack.map_or("unlimited".to_owned(), |slack| amounts.words(slack)));
        parts.bound.margin = Some(Margin {
            interval: amounts.interval(interval, Keeping::True),
            value: amounts.value(interval),
            slack: slack.map(|slack| amounts.slack(slack)),
            holds: true,
            nanoseconds: amounts.nanoseconds(interval),
            explanation: Explanation::default(),
        });
        Ok(Some((interval, run)))
    }

    /// Claims that some run meets a formula. That supports no requirement, which is about all runs.
    fn claim_some_run(
        &mut self,
        formula: &Formula<Atom>,
        (verdict, reason): (Verdict, Option<String>),
        run: Option<Arc<Run>>,
        row: &mut Row,
    ) {
        let statement = format!("some run meets {formula}");
        let basis = self.judge.basis();
        let mut shown = self.heading(&statement, verdict);
        shown.kind = "best-case".to_owned();
        shown.engine = basis.engine;
        let found = match (verdict, &reason) {
            (Verdict::Holds, _) => assurance::Evidence::proved("Certes", "a run that was replayed").into(),
            (_, Some(reason)) => assurance::Verdict::unknown(reason),
            _ => assurance::Verdict::refuted("a search of all runs"),
        };
        shown.reason = reason;
        let scope = basis.scope.not_claiming("that every run meets it");
        self.findings.note_limits(&scope);
        let mut claim =
            assurance::Claim::new(format!("best case of {}", shown.name), statement, found).with_scope(scope);
        if let Some(run) = run {
            if let Run::Counterexample { trace, .. } = &*run
                && let Ok(Some(trigger)) = silent_trigger([trace], formula, &Budget::unlimited())
            {
                let why =
                    format!("`{trigger}` never holds on this run. To have it fire, add `& F({trigger})`");
                row.vacuous = true;
                row.notes.push(format!("but vacuously: {why}"));
                claim = claim.vacuous_because(why);
            }
            shown.explanation = Explanation::of(&run, formula);
            shown.scene = Some(Scene { run, formula: formula.clone(), moved: None });
        }
        let claim = self.at_its_line(self.in_its_unit(claim, basis.has_period));
        self.findings.add(shown, claim.resting_on_all(&basis.premises));
    }
}
