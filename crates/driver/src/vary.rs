//! Finds the value of a constant nearest to its present one with which the requirements hold as written.

use certes_model_check::{Certainty, Nearest, Trial};
use certes_report::{self as report, Outcome, Row, VariedConstant, Verdict};
use certes_syntax::Diagnostic;

use crate::findings::{Failure, Findings};

/// `findings` has the answers at the present value, and `answer` gives them at other constants.
pub(crate) fn constant(
    name: &str,
    constants: &[(&str, &str)],
    findings: &mut Findings,
    mut answer: impl FnMut(&[(&str, &str)], &mut Findings) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Some(present) = findings.varied_value else {
        return Err(
            Diagnostic::error(format!("--vary-const: the model has no integer constant `{name}`")).into()
        );
    };
    let as_it_is = trial(findings);
    let found = Nearest::find(present, |value| {
        if value == present {
            return Ok::<_, Failure>(as_it_is);
        }
        let value = value.to_string();
        let others = constants.iter().copied().filter(|&(other, _)| other != name);
        let mut scratch = findings.scratch();
        Ok(match answer(&Vec::from_iter(others.chain([(name, &*value)])), &mut scratch) {
            Ok(()) => trial(&scratch),
            Err(Failure::Unfinished(_)) => Trial::Unknown,
            Err(_) => Trial::Invalid,
        })
    })?;
    let certainty = match found.certainty() {
        Certainty::Exhaustive => report::Certainty::Exhaustive,
        Certainty::IfMonotone => report::Certainty::IfMonotone,
        Certainty::NotMonotone => report::Certainty::NotMonotone,
        _ => report::Certainty::Unfinished,
    };
    if certainty == report::Certainty::Unfinished && found.value().is_none() {
        findings.report.lower_to(Verdict::Unknown);
    }
    findings.report.varied_constant = Some(VariedConstant {
        name: name.to_owned(),
        present,
        value: found.value(),
        certainty,
        tried: found.trials().map(|(value, _)| value).collect(),
    });
    Ok(())
}

/// A value with which a requirement says nothing is no remedy.
fn trial(findings: &Findings) -> Trial {
    let rows = &findings.rows;
    if rows.iter().any(|row| matches!(row.outcome, Outcome::Unknown | Outcome::Unsupported)) {
        return Trial::Unknown;
    }
    let missed = Vec::from_iter(rows.iter().filter(|row| row.outcome != Outcome::Holds));
    if missed.is_empty() {
        return if rows.iter().any(|row| row.vacuous) { Trial::Invalid } else { Trial::Holds };
    }
    Trial::Misses(missed.into_iter().try_fold(0, |sum: u64, row| sum.checked_add(shortfall(row)?)))
}

fn shortfall(row: &Row) -> Option<u64> {
    let bound = row.bound()?;
    Some(bound.value?.abs_diff(bound.written_value?))
}
