//! Errors in the text, and the checks that do not hold.

use certes_driver::syntax::Severity;
use certes_driver::{Diagnostic, Span};
use gen_lsp_types::{self as lsp, DiagnosticSeverity as Level};

use crate::check::Standing;
use crate::document::Document;
use crate::protocol::range;

pub(crate) fn diagnostics(document: &Document) -> Vec<lsp::Diagnostic> {
    let source = &document.source;
    let entry = |span: Span, severity: Level, code: Option<&str>, message: String| lsp::Diagnostic {
        range: range(source, span),
        severity: Some(severity),
        code: code.map(Into::into),
        source: Some("certes".to_owned()),
        message: message.into(),
        ..lsp::Diagnostic::default()
    };
    let message = |diagnostic: &Diagnostic| {
        let (severity, code) = match diagnostic.severity() {
            Severity::Warning => (Level::Warning, None),
            Severity::Note => (Level::Information, None),
            Severity::Unsupported => (Level::Warning, Some("unsupported")),
            _ => (Level::Error, None),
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
            Standing::Holds if check.is_vacuous() => (Level::Warning, "vacuous"),
            Standing::Holds | Standing::Open => return None,
            Standing::Unknown | Standing::Unsupported => (Level::Warning, check.standing.word()),
            Standing::Unproved | Standing::Refuted => (Level::Error, check.standing.word()),
        };
        let reason = check.basis.as_ref().map_or(&check.reason, |basis| &basis.chain);
        // Underlining all of a long construct would hide what is marked inside it.
        let first_line = source.slice(check.site.span).lines().next().map_or(0, str::len);
        let span = Span::new(check.site.span.start(), check.site.span.start() + first_line);
        Some(entry(
            span,
            severity,
            Some(word),
            format!("{word}: {}\n{reason}", check.site.statement).trim_end().to_owned(),
        ))
    });
    document.diagnostics().map(message).chain(checks).collect()
}
