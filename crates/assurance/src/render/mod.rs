//! Reports for people and for other tools. Each is linear in the case, and keeps users' text as text.

mod dot;
mod markdown;
#[cfg(feature = "csv")]
mod matrix;
mod text;

use crate::words::one_line;
use crate::{Coverage, Judgement, Provenance};

impl Judgement<'_> {
    /// The result in words, such as ``fails the profile `pilot` (2 failures, 1 warning)``.
    pub fn summary(&self) -> String {
        let failures = self.findings().iter().filter(|finding| finding.fails()).count();
        let counts = [(failures, "failure"), (self.findings().len() - failures, "warning")];
        let counts: Vec<_> = (counts.into_iter().filter(|&(count, _)| count > 0))
            .map(|(count, what)| format!("{count} {what}{}", if count == 1 { "" } else { "s" }))
            .collect();
        let counts = if counts.is_empty() { String::new() } else { format!(" ({})", counts.join(", ")) };
        format!(
            "{} the profile `{}`{counts}",
            if failures == 0 { "passes" } else { "fails" },
            one_line(self.profile().name())
        )
    }
}

impl Coverage<'_> {
    /// A claim offered for the requirement, with what it is worth there.
    fn offer(self, claim: Provenance<'_>) -> String {
        let worth = if self.gap(claim).is_some() { "out of scope".to_owned() } else { claim.strength() };
        format!("{} [{worth}]{}", claim.id(), if claim.stale_by().is_some() { " [stale]" } else { "" })
    }
}
