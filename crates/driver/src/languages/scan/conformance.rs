//! Whether a log is a run of a controller.

use certes_assurance::{self as assurance, Evidence};
use certes_lang_scan::Script;
use certes_lang_scan::controller::{BigRational, Conformance, Value};
use certes_report::{Claim, Departure, Nearest, Verdict};
use certes_syntax::Diagnostic;

use crate::{Failure, Job, Log};

const TOLERANCE: f64 = 1e-6;

pub(super) fn follow(script: &Script, job: &mut Job<'_>, log: &Log<'_>) -> Result<(), Failure> {
    let tolerance = as_written(job.options.log.tolerance.unwrap_or(TOLERANCE))
        .ok_or_else(|| Diagnostic::error("the tolerance must be a number that is not negative"))?;
    let recorded =
        script.scans(log.table(script.log_options(), job)?).map_err(|error| log.failure(&error))?;
    let controller = script.controller();
    for column in &recorded.ignored {
        let message = format!(
            "the column `{}` names no input, output or register, so it is ignored",
            column.escape_debug()
        );
        let known = controller.inputs().iter().chain(controller.state()).map(|var| var.name());
        job.findings.warn(Diagnostic::warning(message).suggest(column, known));
    }
    let mut slice = format!("{} rows of {}", recorded.rows.len(), recorded.observed.join(", "));
    if controller.has_reals() {
        slice += &format!(", with reals within {}", Value::Real(tolerance.clone()));
    }
    let mut shown =
        Claim::new(format!("{} is a run of the controller", log.name()), "conformance", None, Verdict::Holds);
    let verdict = match controller.follow(recorded.rows, &tolerance, job.budget) {
        Conformance::Conforms => {
            shown.detail = Some(format!("on {slice}"));
            Evidence::validated("the controller", slice).into()
        }
        Conformance::Departs { row, differences, .. } => {
            let line = recorded.lines[row];
            let how = format!(
                "row {row}, on line {line}, is no scan of the controller: {}",
                differences.join("; ")
            );
            shown.verdict = Verdict::Refuted;
            shown.departure = Some(Departure { row, line, nearest: Nearest::Scan { differences } });
            assurance::Verdict::refuted(how)
        }
        Conformance::Unknown(reason) => {
            shown.verdict = Verdict::Unknown;
            shown.reason = Some(reason.to_string());
            assurance::Verdict::unknown(reason.to_string())
        }
        _ => return Err(Failure::Unfinished("the answer is of a new kind".to_owned())),
    };
    let scope = controller.scope().with_log(log.name());
    let scope = scope.not_claiming("other runs of the implementation, or what the log does not record");
    let basis = log.limit(assurance::Claim::new(&shown.name, &shown.name, verdict).with_scope(scope));
    job.findings.note_limits(basis.scope());
    job.findings.add(shown, basis);
    Ok(())
}

/// The number as it is written in decimals, and not the double that is nearest to it.
fn as_written(number: f64) -> Option<BigRational> {
    let decimal = (number >= 0.0).then(|| number.to_string())?;
    let (whole, part) = decimal.split_once('.').unwrap_or((&decimal, ""));
    format!("{whole}{part}/1{}", "0".repeat(part.len())).parse().ok()
}
