//! SARIF 2.1.0. A result is something to act on, so a claim that simply holds gives none.

use std::collections::BTreeMap;
use std::path::Path;

use certes_assurance::{Finding, Subject};
use certes_syntax::{Diagnostic, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::baseline::Gate;
use crate::claim::Claim;
use crate::report::Report;
use crate::results::{Results, place, reasons};
use crate::verdict::Verdict;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Refuted,
    Unproved,
    Unknown,
    Unsupported,
    Weakened,
    Vacuous,
    Assumed,
    Rejected,
    Warning,
    Note,
    Floor,
    Regression,
}

impl Rule {
    /// Its identifier, level and meaning.
    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Refuted => ("refuted", "error", "A property is false"),
            Self::Unproved => ("unproved", "error", "A proof fails, though the property may be true"),
            Self::Unknown => ("unknown", "warning", "A property was neither proved nor refuted"),
            Self::Unsupported => ("unsupported", "warning", "The input uses something that Certes lacks"),
            Self::Weakened => ("weakened", "warning", "A requirement holds only with a weaker bound"),
            Self::Vacuous => ("vacuous", "warning", "A property holds, but may say nothing"),
            Self::Assumed => ("assumed", "note", "Something is taken for granted"),
            Self::Rejected => ("rejected", "error", "The input is wrong"),
            Self::Warning => ("warning", "warning", "The input may not mean what its author thinks"),
            Self::Note => ("note", "note", "A reader of the verdicts should know this"),
            Self::Floor => ("floor", "error", "An assurance case falls short of its profile"),
            Self::Regression => ("regression", "error", "A claim is weaker than in the baseline"),
        }
    }
}

struct Log<'a> {
    results: &'a Results<'a>,
    entries: Vec<(Rule, Value)>,
}

/// The report as SARIF 2.1.0, for code scanning. Paths are relative to the working folder where they can be.
pub fn sarif(report: &Report) -> String {
    let results = &Results::new(report);
    let mut log = Log { results, entries: Vec::new() };
    report.diagnostics.iter().for_each(|message| log.add_diagnostic(&message.diagnostic()));
    report.claims.iter().for_each(|claim| log.add_claim(claim));
    results.judgement.iter().flat_map(|each| each.findings()).for_each(|finding| log.add_finding(finding));
    for regression in report.regressions.iter().flatten() {
        log.add(Rule::Regression, format!("weaker than in the baseline: {regression}"), None);
    }
    let gated = report.changes.iter().flatten().filter(|_| report.fail_on.contains(&Gate::Regression));
    for change in gated.filter(|change| change.trend.is_regression()) {
        let name = change.id.as_deref().unwrap_or("the requirement");
        log.add(Rule::Regression, format!("against the baseline, {name} is {change}"), None);
    }
    for assumption in results.case.iter().flat_map(|case| case.assumptions()).map(|each| each.claim()) {
        let place = assumption.origin().and_then(place).and_then(|place| log.line(place));
        log.add(Rule::Assumed, format!("assumed: {}", assumption.statement()), place);
    }
    // A run can stop before it has a claim, and no results would then read as success.
    if report.verdict == Verdict::Unknown && log.entries.iter().all(|(rule, _)| *rule != Rule::Unknown) {
        log.add(Rule::Unknown, "the run ended without a verdict".to_owned(), None);
    }

    let rules = BTreeMap::from_iter(log.entries.iter().map(|(rule, _)| {
        let (id, level, meaning) = rule.facts();
        (*rule, json!({"id": id, "shortDescription": {"text": meaning}, "defaultConfiguration": {"level": level}}))
    }));
    let driver = json!({
        "name": "Certes",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(rules.into_values()),
    });
    let run = json!({
        "tool": {"driver": driver},
        "invocations": [{
            "executionSuccessful": report.verdict != Verdict::Rejected,
            "exitCode": report.verdict.exit_code(),
        }],
        "columnKind": "unicodeCodePoints",
        "results": Vec::from_iter(log.entries.into_iter().map(|(_, entry)| entry)),
        "properties": {"verdict": report.verdict, "limitedTo": results.limits(), "notClaimed": results.not_claimed()},
    });
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    format!("{:#}\n", json!({"$schema": schema, "version": "2.1.0", "runs": [run]}))
}

impl Log<'_> {
    /// Code scanning drops a result with no location, so one without a place goes to the first input.
    fn add(&mut self, rule: Rule, message: String, place: Option<(&str, Value)>) {
        let (id, level, _) = rule.facts();
        let place =
            place.or_else(|| Some((self.results.report.subjects.first()?.as_str(), json!({"startLine": 1}))));
        let locations = place.map(|(file, region)| {
            json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}, "region": region}})
        });
        // In a message, brackets would make a link and braces a placeholder.
        let message = message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
        let message = message.replace('{', "{{").replace('}', "}}");
        let locations = Vec::from_iter(locations);
        let entry =
            json!({"ruleId": id, "level": level, "message": {"text": message}, "locations": locations});
        self.entries.push((rule, entry));
    }

    fn add_diagnostic(&mut self, diagnostic: &Diagnostic) {
        let rule = match diagnostic.severity() {
            Severity::Warning => Rule::Warning,
            Severity::Note => Rule::Note,
            Severity::Unsupported => Rule::Unsupported,
            _ => Rule::Rejected,
        };
        let in_file = diagnostic.source().filter(|source| Path::new(source.name()).exists());
        let place = in_file.zip(diagnostic.span()).map(|(source, span)| {
            let (start, end) = (source.position(span.start()), source.position(span.end()));
            let region = json!({
                "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column,
            });
            (source.name(), region)
        });
        let help = diagnostic.help().map(|help| format!(" ({help})")).unwrap_or_default();
        self.add(rule, format!("{}{help}", diagnostic.message()), place);
    }

    fn add_claim(&mut self, claim: &Claim) {
        let rule = match claim.verdict {
            Verdict::Holds if claim.weakened => Rule::Weakened,
            Verdict::Holds if claim.vacuous.is_some() => Rule::Vacuous,
            Verdict::Holds => return,
            Verdict::Unknown => Rule::Unknown,
            Verdict::Unsupported => Rule::Unsupported,
            _ if claim.is_unproved() => Rule::Unproved,
            _ => Rule::Refuted,
        };
        let mut lead = format!("{}: {}", rule.facts().0, claim.name);
        if let Some(basis) = self.results.basis(claim).filter(|_| rule == Rule::Weakened) {
            lead += &format!(
                "; the requirement fails as written, and what holds is {}",
                basis.claim().statement()
            );
        }
        let place = self.results.place(claim).and_then(|place| self.line(place));
        self.add(rule, [vec![lead], reasons(claim)].concat().join("; "), place);
    }

    fn add_finding(&mut self, finding: &Finding) {
        let results = self.results;
        let origin = match finding.subject() {
            Subject::Claim(id) => results.case.as_ref().and_then(|case| case.get(id)?.claim().origin()),
            _ => None,
        };
        let message = format!("{}: {} ({})", finding.subject(), finding.problem(), finding.remedy());
        let place = origin.and_then(place).and_then(|place| self.line(place));
        self.add(if finding.fails() { Rule::Floor } else { Rule::Warning }, message, place);
    }

    /// A saved claim may name a file that cannot be found from here.
    fn line<'f>(&self, (file, line): (&'f str, usize)) -> Option<(&'f str, Value)> {
        Path::new(file).exists().then(|| (file, json!({"startLine": line})))
    }
}

/// Relative to the working folder where it can be, since code scanning matches paths of the checkout.
fn uri(file: &str) -> String {
    let (path, here) = (Path::new(file), std::path::absolute(".").unwrap_or_default());
    let path = path.strip_prefix(&here).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    let slashed = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(&slashed, ESCAPED).to_string();
    if path.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
