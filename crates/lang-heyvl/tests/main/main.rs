//! HeyVL from its text to its verdicts.

mod annotations;
mod diagnostics;
mod editor;
mod functions;
mod jani;
mod premises;
mod rules;
mod semantics;

use std::sync::LazyLock;
use std::time::Duration;

use certes_expectation::{Budget, Kind, Pool, QueryLimits, Reason, Report, Solver, Verdict};
use certes_lang_heyvl::Script;
use certes_syntax::Source;

fn script(text: &str) -> Script {
    Script::parse(&Source::new("test.heyvl", text)).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

fn pool() -> &'static Pool {
    static POOL: LazyLock<Pool> = LazyLock::new(|| {
        Pool::new(Solver::discover().unwrap())
            .with_limits(QueryLimits::new().with_time(Duration::from_secs(5)))
    });
    &POOL
}

fn prove(text: &str) -> Report {
    script(text).program().prove(pool(), &Budget::unlimited())
}

/// `holds`, or the obligations that fail and what the proofs assume. None if a solver other than Z3 gives up.
fn outcome(text: &str) -> Option<String> {
    let (report, mut words) = (prove(text), Vec::new());
    for finding in report.findings() {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        match verdict {
            Verdict::Holds(_) | Verdict::Unknown(Reason::RestsOn(_)) => {}
            Verdict::Refuted(_) => words.push("false".to_owned()),
            Verdict::Unproved(_) => words.push(format!("{} fails", obligation.kind())),
            Verdict::Unknown(Reason::FailedCheck(_)) => words.push(format!("{} in doubt", obligation.kind())),
            Verdict::Unknown(Reason::NotShown(_)) => words.push(format!("{} not shown", obligation.kind())),
            Verdict::Unsound(_) => words.push("unsound".to_owned()),
            Verdict::Unknown(Reason::Solver(_))
                if !Solver::discover().unwrap().to_string().contains("z3") =>
            {
                return None;
            }
            other => words.push(format!("unknown: {other}")),
        }
    }
    if report.holds_allowing_vacuous() {
        let kinds = report.premises().into_iter().map(|premise| premise.obligation().kind());
        words =
            ["holds".to_owned()].into_iter().chain(kinds.map(|kind: Kind| format!("given {kind}"))).collect();
    }
    Some(words.join(", "))
}

/// Each line is an expected outcome, a colon and a program.
fn check(table: &str) {
    let cases = table.lines().filter_map(|line| line.trim().split_once(": "));
    let wrong = cases.filter_map(|(expected, text)| {
        outcome(text)
            .filter(|found| found != expected)
            .map(|found| format!("{text}\n  is `{found}`, not `{expected}`"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
