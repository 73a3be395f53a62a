//! The engineering report.

use petgraph::Direction;

use crate::words::{join, one_line};
use crate::{Case, Judgement, Provenance};

impl Judgement<'_> {
    /// An engineering report in Markdown: the verdict, the findings, every assumption, the requirements, the
    /// claims, what is not claimed, the gates and the files.
    pub fn to_markdown(&self) -> String {
        let case = self.case();
        let title = escape(case.title().unwrap_or("Assurance report"));
        let findings = self.findings().iter().map(|finding| {
            let severity = if finding.fails() { "failure" } else { "warning" };
            [severity.to_owned(), finding.to_string(), finding.remedy().to_owned()]
        });
        let gates = self.gates().iter().map(|status| {
            let gate = status.gate();
            [
                gate.to_string(),
                gate.question().to_owned(),
                status.word().to_owned(),
                status.reasons().join("; "),
            ]
        });
        let claims = case.claims().map(|claim| self.claim_row(claim));
        let not_claimed = case.claims().flat_map(|claim| {
            claim.claim().scope().not_claimed().iter().map(move |what| [claim.id().to_owned(), what.clone()])
        });
        [
            format!("# {title}\n\n**The case {}.**\n", escape(&self.summary())),
            section("Findings", ["Severity", "Finding", "To do"], findings),
            assumptions(case),
            requirements(case),
            section("Claims", ["Claim", "Statement", "Evidence", "Weakest", "Provenance", "Profile"], claims),
            section("Not claimed", ["Claim", "Does not claim"], not_claimed),
            section("Gates", ["Gate", "Question", "State", "Reasons"], gates),
            files(case),
        ]
        .join("\n")
    }

    fn claim_row(&self, claim: Provenance<'_>) -> [String; 6] {
        let own = claim.claim();
        let premises = join(own.premises().iter().map(|premise| premise.id()), ", ");
        [
            join([own.id()].into_iter().chain(own.origin()), ", at "),
            own.to_string(),
            own.verdict().to_string(),
            claim.strength(),
            if premises.is_empty() {
                format!("no premises{}", claim.caveats())
            } else {
                format!("{}; premises: {premises}", claim.summary())
            },
            match self.blocker(claim) {
                None => "passes".to_owned(),
                Some(cause) if cause.index == claim.index => "fails".to_owned(),
                Some(cause) => format!("fails with {}", cause.id()),
            },
        ]
    }
}

fn assumptions(case: &Case) -> String {
    let rows = case.assumptions().map(|assumption| {
        let users = case.graph.neighbors_directed(assumption.node(), Direction::Incoming);
        let mut users: Vec<_> = users.map(|user| case.claim(user.index()).id()).collect();
        users.reverse();
        let claim = assumption.claim();
        [claim.id().to_owned(), claim.to_string(), join(claim.evidence(), ""), users.join(", ")]
    });
    section("Assumptions", ["Assumption", "Statement", "Reason", "Used directly by"], rows)
}

fn requirements(case: &Case) -> String {
    let rows = case.coverage().map(|row| {
        [
            row.requirement().id().to_owned(),
            row.requirement().text().to_owned(),
            if row.is_supported() { "yes" } else { "NO" }.to_owned(),
            join(row.offered().map(|claim| row.offer(claim)), ", "),
        ]
    });
    section("Requirements", ["Requirement", "Text", "Supported", "Claims, with their weakest labels"], rows)
}

fn files(case: &Case) -> String {
    let rows = case
        .files
        .iter()
        .map(|(path, hash)| [path.clone(), hash.map_or("gone".into(), |hash| hash.to_string())]);
    section("Files checked", ["File", "Content"], rows)
}

fn section<const N: usize>(
    title: &str,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows = join(rows.map(|row| format!("| {} |\n", row.map(|cell| escape(&cell)).join(" | "))), "");
    if rows.is_empty() {
        return format!("## {title}\n\nNone.\n");
    }
    format!("## {title}\n\n| {} |\n|{}\n{rows}", header.join(" | "), " --- |".repeat(N))
}

/// Text that means only itself in a heading or a table cell.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in one_line(text).chars() {
        if r"\`*_[]<>|&~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
