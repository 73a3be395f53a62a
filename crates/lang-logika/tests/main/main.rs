//! A test's program says what to expect in comments. Tests fail if there is no solver.

mod classes;
mod contracts;
mod diagnostics;
mod endings;
mod for_loops;
mod inference;
mod manual;
mod matching;
mod moments;
mod objects;
mod proofs;
mod records;
mod semantics;

use std::time::Duration;

use certes_lang_logika::Script;
use certes_lang_logika::vcgen::{Budget, Pool, QueryLimits, Reason, Report, Solver, Verdict};
use certes_syntax::Source;

/// Verifies a program. A line that ends in `// fails` must have a failing execution, one that ends in
/// `// unproved` a proof that fails, and one that ends in `// unsupported` such a proof with a shortfall.
/// One that ends in `// endless` must have a proof that needs something to return which may not.
/// Everything else must be proved, perhaps resting on those.
#[track_caller]
fn verify(text: &str) -> Report {
    let source = Source::new("test.sc", text);
    let script = Script::parse(&source).unwrap_or_else(|diagnostic| panic!("{}", diagnostic.render(false)));
    let solver = Solver::discover().unwrap_or_else(|error| panic!("{error}"));
    let pool = Pool::new(solver).with_limits(QueryLimits::new().with_time(Duration::from_secs(10)));
    let report = script.conditions().unwrap().prove(&pool, &Budget::unlimited());
    assert!(!report.findings().is_empty(), "nothing to prove");

    let (mut found, mut details) = (Vec::new(), Vec::new());
    for finding in report.findings() {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let word = match verdict {
            Verdict::Holds(_) | Verdict::Unknown(Reason::RestsOn(_)) => continue,
            Verdict::Refuted(_) => "fails",
            Verdict::Unproved(_) if script.shortfall(obligation).is_some() => "unsupported",
            Verdict::Unproved(_) => "unproved",
            Verdict::Unknown(Reason::MayNotEnd(_)) => "endless",
            _ => "unknown",
        };
        found.push((source.line(obligation.span().unwrap()), word));
        details.push(format!("{}: {verdict}", obligation.name()));
    }
    found.sort_unstable();
    found.dedup();
    let marked = (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.rsplit_once("// ")?.1)));
    let expected: Vec<_> =
        marked.filter(|(_, word)| ["fails", "unproved", "unsupported", "endless"].contains(word)).collect();
    assert_eq!(found, expected, "{details:#?}");
    report
}

fn premises(report: &Report) -> Vec<String> {
    report.premises().iter().map(ToString::to_string).collect()
}
