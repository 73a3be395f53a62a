//! Reads `--trace` with the reader that its name calls for.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use certes_base::{Budget, StopReason};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_lasso::read::{self, ReadError, Reading, Request, Warning};
use certes_syntax::{Diagnostic, Source};

use crate::report::Report;
use crate::requirement::Requirement;

#[derive(Debug, clap::Args)]
#[group(id = "trace_options")]
pub(crate) struct TraceOptions {
    /// The data row, counted from 0, that follows the last. Without it the trace is a log, which ends
    #[arg(long, value_name = "ROW", requires = "trace")]
    loop_start: Option<usize>,
    /// Count as met the deadlines that the end of a log cuts short
    #[arg(long, requires = "trace")]
    pub(crate) grant_open: bool,
    /// Which trace to take from NuSMV output that has several
    #[arg(long, value_name = "N", requires = "trace")]
    trace_number: Option<usize>,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl TraceOptions {
    /// The trace, or the limit that its reading reached. Warnings go to `report`.
    pub(crate) fn read(
        &self,
        path: &Path,
        requirement: &Requirement,
        report: &mut Report,
        budget: &Budget,
    ) -> Result<Result<Trace<Atom>, StopReason>, Diagnostic> {
        let request = Request::new(requirement.formula.atoms())
            .loop_start(self.loop_start)
            .trace_number(self.trace_number)
            .budget(budget.clone());
        let Reading { trace, warnings, .. } = match read_file(path, &request) {
            Ok(reading) => reading,
            Err(ReadError::Stopped(reason)) => return Ok(Err(reason)),
            Err(error) => return Err(explain(error, path, &requirement.source)),
        };
        for warning in warnings {
            let diagnostic = Diagnostic::warning(warning.to_string());
            report.add_diagnostic(match warning {
                Warning::ValueNeverOccurs { atom, value, values } => {
                    diagnostic.at(&requirement.source, atom.span()).suggest(&value, values)
                }
                Warning::MixedCase { atom, .. } => diagnostic.at(&requirement.source, atom.span()),
                _ => diagnostic,
            });
        }
        Ok(Ok(if self.grant_open { trace.grant_open() } else { trace }))
    }
}

fn read_file(path: &Path, request: &Request) -> Result<Reading, ReadError> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    match extension(path).as_str() {
        "csv" | "tsv" => read::csv(file, request),
        "json" | "jsonl" | "ndjson" => read::json_lines(file, request),
        "xml" => read::nusmv_xml(file, request),
        // Both NuSMV's output and tables are saved as `.txt` or `.log`. Without its zeros, UTF-16 shows too.
        _ => {
            (&mut file).take(1 << 20).read_to_end(&mut start)?;
            let is_nusmv = String::from_utf8_lossy(&start).replace('\0', "").contains("-> State:");
            let whole = start.as_slice().chain(file);
            if is_nusmv { read::nusmv_text(whole, request) } else { read::csv(whole, request) }
        }
    }
}

fn explain(error: ReadError, path: &Path, formula: &Source) -> Diagnostic {
    let about_file = Diagnostic::error(format!("{}: {error}", path.display()));
    match &error {
        ReadError::Io(_) => Diagnostic::error(format!("cannot read {}: {error}", path.display())),
        ReadError::Line { line, message } => {
            // A pipe cannot be read again, and a huge log is not held whole.
            let source = path.is_file().then(|| Source::read(path).ok()).flatten();
            match source.and_then(|source| Some((source.line_span(*line)?, source))) {
                Some((span, source)) => Diagnostic::error(message).at(&source, span),
                None => Diagnostic::error(format!("{}:{line}: {message}", path.display())),
            }
        }
        ReadError::UnknownName { atom, name, known } => {
            let listed = known.iter().take(20).map(String::as_str).collect::<Vec<_>>().join(", ");
            let diagnostic = Diagnostic::error(error.to_string()).at(formula, atom.span());
            diagnostic
                .with_help(format!("it has: {listed}{}", if known.len() > 20 { ", …" } else { "" }))
                .suggest(name, known)
        }
        ReadError::WhichLoop { .. } => about_file.with_help("use --loop-start"),
        ReadError::WhichTrace { .. } => about_file.with_help("use --trace-number"),
        _ => about_file,
    }
}
