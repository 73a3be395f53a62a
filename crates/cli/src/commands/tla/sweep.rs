//! Does a command's work on each instance that `--const` asks for, smallest first.

use certes_base::Budget;
use certes_lang_tla::{Failure, Instance};
use certes_syntax::Diagnostic;
use serde_json::{Map, Value, json};

use super::session::{Session, witness};
use crate::commands::model::ModelOptions;
use crate::report::{Report, Verdict};

impl Session {
    /// Stops at the first instance that fails. In a sweep, one that breaks an `ASSUME` is skipped.
    pub(super) fn sweep(
        mut self,
        options: &ModelOptions,
        budget: &Budget,
        mut work: impl FnMut(&mut Self, &mut Instance) -> Result<(), Failure>,
    ) -> Result<Report, Diagnostic> {
        if self.has_errors() {
            let mut report = Report::new();
            self.specification.diagnostics().iter().for_each(|each| report.add_diagnostic(each.clone()));
            return Ok(report);
        }
        let (sweep, mut summaries) = (options.sweep()?, Vec::new());
        let is_sweep = sweep.instances().len() > 1;
        for constants in sweep.instances() {
            self.findings.begin_instance(&constants, is_sweep);
            let swept = self.findings.swept.clone().unwrap_or_default();
            self.findings.stats = None;
            let text = self.findings.report.text.len();
            let before = std::mem::replace(&mut self.findings.report.verdict, Verdict::Holds);
            let is_checked =
                self.check(&constants, budget, &mut work).unwrap_or_else(|failure| self.fail(&failure));
            let (report, stats) = (
                &mut self.findings.report,
                self.findings.stats.as_ref().map(|(stats, _)| stats).filter(|stats| stats.is_complete),
            );
            let verdict = report.verdict;
            report.verdict = verdict.max(before);
            if !is_sweep {
                break;
            }
            let word = if is_checked { verdict.word() } else { "skipped" };
            let is_plain = verdict == Verdict::Holds && !report.text[text..].contains("vacuously");
            let details = report.text.split_off(text);
            let states = stats.map_or(String::new(), |stats| format!(": {} states", stats.states));
            report.say(format!(
                "{word:<8} {swept}{}",
                if is_checked { &states } else { ": an ASSUME is false" }
            ));
            report.text.extend(details.lines().filter(|_| !is_plain).map(|line| format!("  {line}\n")));
            let named =
                Map::from_iter(constants.iter().map(|(name, value)| ((*name).to_owned(), json!(value))));
            let count = stats.and_then(|stats| u64::try_from(&stats.states).ok());
            summaries.push(json!({"constants": named, "verdict": word, "distinct_states": count}));
            if verdict >= Verdict::Refuted || budget.check().is_err() {
                break;
            }
        }
        if is_sweep {
            self.conclude_sweep(summaries, sweep.instances().len());
        }
        self.findings.conclude()
    }

    /// Whether the instance was checked, and not skipped.
    fn check(
        &mut self,
        constants: &[(&str, &str)],
        budget: &Budget,
        work: &mut impl FnMut(&mut Self, &mut Instance) -> Result<(), Failure>,
    ) -> Result<bool, Failure> {
        let (mut instance, assumptions) = self.instance(constants, budget)?;
        if assumptions.refuted().is_some() && self.findings.swept.is_some() {
            return Ok(false);
        } else if !assumptions.printed().is_empty() {
            self.findings.report.say(assumptions.printed().join("\n"));
            self.findings.report.set("printed", assumptions.printed());
        }
        if assumptions.holds() {
            work(self, &mut instance)?;
        } else {
            self.add_report(&assumptions);
        }
        Ok(true)
    }

    /// Reports an evaluation that failed, or that reached a limit.
    fn fail(&mut self, Failure { fault, trace, .. }: &Failure) -> bool {
        let report = &mut self.findings.report;
        if let Some(reason) = fault.stop_reason() {
            report.verdict = report.verdict.max(Verdict::Unknown);
            report.add_diagnostic(Diagnostic::warning(reason.to_string()));
            return true;
        }
        report.add_diagnostic(fault.diagnostic().clone());
        if !trace.states.is_empty() {
            report.text += &format!("This run leads to the error:\n{trace}");
            report.set("witness", json!(witness(trace)));
        }
        true
    }

    fn conclude_sweep(&mut self, summaries: Vec<Value>, instances: usize) {
        let report = &mut self.findings.report;
        let failing = summaries
            .last()
            .filter(|last| last["verdict"] == "refuted")
            .map(|last| last["constants"].clone());
        if summaries.iter().all(|summary| summary["verdict"] == "skipped") {
            report.add_diagnostic(Diagnostic::error(
                "no instance of the sweep satisfies the specification's ASSUMEs",
            ));
        } else if let (Some(_), Some(swept)) = (&failing, &self.findings.swept) {
            let is_least = summaries.iter().all(|summary| summary["verdict"] != "unknown");
            report.say(format!(
                "\nThe smallest instance that {} is {swept}.",
                if is_least { "fails" } else { "is known to fail" }
            ));
        } else if summaries.len() < instances && report.verdict < Verdict::Refuted {
            report.verdict = Verdict::Unknown;
            report.say(format!(
                "unknown  the limit was reached with {} instances left",
                instances - summaries.len()
            ));
        }
        report.set("sweep", json!({"instances": summaries, "smallest_failing": failing}));
    }
}
