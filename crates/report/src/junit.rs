//! A report as JUnit XML, which CI servers show as tests.

use indexmap::IndexMap;
use maud::html;

use crate::baseline::{Gate, Trend};
use crate::claim::Claim;
use crate::report::Report;
use crate::results::{reasons, settings};
use crate::verdict::Verdict;

/// Ordered so that a test with several findings has the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed,
    /// It is not met as written, or says nothing, and no gate minds.
    Skipped,
    Error,
    Failure,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Passed,
            Verdict::Refuted => Self::Failure,
            _ => Self::Error,
        }
    }
}

/// What was found about each test.
type Tests = IndexMap<String, Vec<(Status, String)>>;

/// One test case for each requirement, or else for each claim. Only what holds as written passes.
pub fn junit(report: &Report) -> String {
    let tests = tests(report);
    let status = |findings: &[(Status, String)]| findings.iter().map(|(status, _)| *status).max();
    let count = |wanted| tests.values().filter(|findings| status(findings) == Some(wanted)).count();
    let suite = inert(&report.subjects.join(", "));
    let xml = html! { testsuites name="Certes" {
        testsuite name=(suite) tests=(tests.len()) failures=(count(Status::Failure)) errors=(count(Status::Error))
            skipped=(count(Status::Skipped)) {
            @for (name, findings) in &tests {
                @let said = findings.iter().map(|(_, words)| inert(words)).filter(|words| !words.is_empty());
                @let said = Vec::from_iter(said).join("; ");
                "\n" testcase classname="certes" name=(inert(name)) {
                    @match status(findings) {
                        Some(Status::Failure) => failure message=(said) { (said) },
                        Some(Status::Error) => error message=(said) { (said) },
                        Some(Status::Skipped) => skipped message=(said) {},
                        _ => system-out { (said) },
                    }
                }
            }
            "\n"
        }
    } };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", xml.into_string())
}

/// XML has no way to write these characters.
fn inert(text: &str) -> String {
    text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A requirement's name stays the same whatever bound is achieved.
fn name(claim: &Claim) -> String {
    match (&claim.as_written, &claim.instance) {
        (None, _) => claim.id.clone().unwrap_or_else(|| claim.name.clone()),
        _ if claim.line.is_some() => claim.name.clone(),
        (Some(formula), Some(instance)) => format!("{formula} at {instance}"),
        (Some(formula), None) => formula.clone(),
    }
}

fn tests(report: &Report) -> Tests {
    let gated = |gate, status| if report.fail_on.contains(&gate) { status } else { Status::Passed };
    let mut tests = Tests::new();
    for claim in &report.claims {
        let findings = tests.entry(name(claim)).or_default();
        findings.push((
            claim.verdict.into(),
            if claim.verdict == Verdict::Holds { "" } else { claim.verdict.word() }.to_owned(),
        ));
        findings.extend(reasons(claim).into_iter().map(|reason| (Status::Passed, reason)));
        if claim.weakened {
            let status = gated(Gate::Weakened, Status::Failure).max(Status::Skipped);
            findings.push((
                status,
                format!("it fails as written, and is weakened to {}", achieved(report, claim)),
            ));
        }
        if claim.vacuous.is_some() {
            findings.push((Status::Skipped, String::new()));
        }
    }
    let unnamed = report.claims.first().and_then(|claim| claim.as_written.as_deref());
    for change in report.changes.iter().flatten() {
        let formula = unnamed.filter(|_| change.trend != Trend::Gone).unwrap_or("the baseline's formula");
        let mut name = change.id.as_deref().unwrap_or(formula).to_owned();
        if !change.constants.is_empty() {
            name += &format!(" at {}", settings(&change.constants).replace(" = ", "="));
        }
        let status = match change.trend {
            Trend::Gone => gated(Gate::Regression, Status::Failure).max(Status::Skipped),
            Trend::Worse => gated(Gate::Regression, Status::Failure),
            Trend::Unknown => gated(Gate::Regression, Status::Error),
            _ => Status::Passed,
        };
        tests.entry(name).or_default().push((status, change.to_string()));
    }
    // A run that does not pass must not look as if it did.
    if report.verdict != Verdict::Holds && tests.values().flatten().all(|(status, _)| *status < Status::Error)
    {
        let messages = report.diagnostics.iter().map(|message| (Status::Passed, message.message.clone()));
        let verdict = (report.verdict.into(), report.verdict.word().to_owned());
        tests.insert("the run as a whole".to_owned(), [verdict].into_iter().chain(messages).collect());
    }
    tests
}

fn achieved(report: &Report, claim: &Claim) -> String {
    let basis =
        report.assurance.as_ref().zip(claim.id.as_ref()).and_then(|(assurance, id)| assurance.case().get(id));
    basis.map_or(claim.name.clone(), |basis| basis.claim().statement().to_owned())
}
