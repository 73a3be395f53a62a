//! Holds a weakening against an earlier one, and against what was asked.

use certes_report::{Command, Gate, Report, Verdict, compare};
use certes_syntax::{Diagnostic, Source};

use crate::findings::Findings;
use crate::options::{GateOptions, Options, Search};

/// Does a weakening between reading its baseline and applying its gates.
pub(crate) fn around(
    options: &Options,
    findings: &mut Findings,
    weaken: impl FnOnce(&Options, &mut Findings) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let gate = &options.gate;
    let baseline = gate.read_baseline(findings)?;
    let mut options = options.clone();
    // A response can slow down within its limit.
    if baseline.is_some() && options.weakening.search == Search::Strongest {
        options.weakening.search = Search::Margin;
    }
    weaken(&options, findings)?;
    let report = &mut findings.report;
    if report.verdict != Verdict::Rejected {
        report.changes = baseline.map(|baseline| compare(&baseline, report, gate.allow.unwrap_or(0.0)));
        gate.fail_on.iter().for_each(|&gate| report.apply_gate(gate));
    }
    Ok(())
}

impl GateOptions {
    fn read_baseline(&self, findings: &mut Findings) -> Result<Option<Report>, Diagnostic> {
        let Some(file) = &self.baseline else {
            let needs_one = self.fail_on.contains(&Gate::Regression) || self.allow.is_some();
            return if needs_one {
                Err(Diagnostic::error("--fail-on regression and --allow need a --baseline"))
            } else {
                Ok(None)
            };
        };
        if self.allow.is_some_and(|share| !share.is_finite() || share < 0.0) {
            return Err(Diagnostic::error("the allowance must be a number that is not negative"));
        }
        // No claim rests on it, so it is not hashed.
        findings.report.inputs.push(file.clone());
        let about_file = |why: &str| Diagnostic::error(format!("{}: {why}", file.display()));
        let baseline =
            Report::from_json(Source::read(file)?.text()).map_err(|error| about_file(error.message()))?;
        if baseline.rows().is_empty() || baseline.command.is_some_and(|command| command != Command::Weaken) {
            return Err(about_file("this report has no bounds")
                .with_help("save one with `certes weaken --margin --json`"));
        }
        Ok(Some(baseline))
    }
}
