//! The report for a terminal.

use std::fmt;

use crate::Judgement;
use crate::words::one_line;

/// The claims with their provenance, the requirements, the gates, the findings, and last the verdict.
impl fmt::Display for Judgement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = self.case();
        if let Some(title) = case.title() {
            writeln!(f, "{}\n", one_line(title))?;
        }
        writeln!(f, "Claims")?;
        for claim in case.order.iter().map(|&index| case.at(index)) {
            let status = match self.blocker(claim) {
                None => String::new(),
                Some(cause) if cause.index == claim.index => "  FAILS".to_owned(),
                Some(cause) => format!("  FAILS with {}", one_line(cause.id())),
            };
            writeln!(f, "  {}{status}", one_line(claim.id()))?;
            claim.link().lines().try_for_each(|line| writeln!(f, "    {line}"))?;
            for excluded in claim.claim().scope().not_claimed() {
                writeln!(f, "    not claimed: {}", one_line(excluded))?;
            }
        }
        if case.coverage().len() > 0 {
            writeln!(f, "\nRequirements")?;
        }
        for row in case.coverage() {
            let status = if row.is_supported() { "" } else { "  NOT SUPPORTED" };
            writeln!(
                f,
                "  {}: {}{status}",
                one_line(row.requirement().id()),
                one_line(row.requirement().text())
            )?;
            row.offered().try_for_each(|claim| writeln!(f, "    {}", one_line(&row.offer(claim))))?;
        }
        writeln!(f, "\nGates")?;
        for status in self.gates() {
            writeln!(f, "  {} {:6}  {}", status.gate(), status.word(), status.gate().question())?;
            status.reasons().iter().try_for_each(|reason| writeln!(f, "    {}", one_line(reason)))?;
        }
        if !self.findings().is_empty() {
            writeln!(f, "\nFindings")?;
        }
        for finding in self.findings() {
            let severity = if finding.fails() { "failure" } else { "warning" };
            writeln!(f, "  {severity}: {finding}\n    to do: {}", finding.remedy())?;
        }
        writeln!(f, "\nThe case {}.", self.summary())
    }
}
