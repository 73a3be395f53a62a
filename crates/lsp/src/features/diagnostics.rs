//! Errors in the text, and the checks that do not hold.

use certes_syntax::{Diagnostic, Severity, Span};
use serde_json::{Value, json};

use crate::check::Standing;
use crate::document::Document;
use crate::protocol::Range;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

pub(crate) fn diagnostics(document: &Document) -> Vec<Value> {
    let source = &document.source;
    let entry = |span: Span, severity: u8, code: Option<&str>, message: String| {
        let mut entry = json!({"range": Range::of(source, span), "severity": severity, "source": "certes", "message": message});
        code.into_iter().for_each(|code| entry["code"] = code.into());
        entry
    };
    let message = |diagnostic: &Diagnostic| {
        let (severity, code) = match diagnostic.severity() {
            Severity::Warning => (WARNING, None),
            Severity::Note => (INFORMATION, None),
            Severity::Unsupported => (WARNING, Some("unsupported")),
            _ => (ERROR, None),
        };
        let help = diagnostic.help().map(|help| format!(" ({help})")).unwrap_or_default();
        // What is wrong in another file, or nowhere in particular, is shown on the first line.
        let elsewhere =
            diagnostic.source().filter(|other| other.name() != source.name()).zip(diagnostic.position());
        let lead = elsewhere.map(|(other, at)| format!("{}:{}:{}: ", other.name(), at.line, at.column));
        let span = diagnostic.span().filter(|_| lead.is_none()).or(source.line_span(1)).unwrap_or_default();
        entry(span, severity, code, format!("{}{}{help}", lead.unwrap_or_default(), diagnostic.message()))
    };
    let checks = document.checks().iter().filter_map(|check| {
        let (severity, word) = match check.standing {
            Standing::Holds if check.is_vacuous() => (WARNING, "vacuous"),
            Standing::Holds | Standing::Open => return None,
            Standing::Unknown | Standing::Unsupported => (WARNING, check.standing.word()),
            Standing::Unproved | Standing::Refuted => (ERROR, check.standing.word()),
        };
        let reason = check.basis.as_ref().map_or(&check.reason, |basis| &basis.chain);
        // Underlining all of a long construct would hide what is marked inside it.
        let first_line = source.slice(check.span).lines().next().map_or(0, str::len);
        let span = Span::new(check.span.start(), check.span.start() + first_line);
        Some(entry(
            span,
            severity,
            Some(word),
            format!("{word}: {}\n{reason}", check.name).trim_end().to_owned(),
        ))
    });
    document.diagnostics().map(message).chain(checks).collect()
}
