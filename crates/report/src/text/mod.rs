//! A report as text for people.

mod bounds;
mod claims;
mod lines;
mod logs;
mod proofs;

use certes_assurance::{Judgement, Label, Weakest};
use indexmap::IndexSet;

use self::lines::Lines;
pub use self::proofs::facts;
pub(crate) use self::proofs::failure_notes;
use crate::assurance::{Assurance, Dependencies};
use crate::baseline::Gate;
use crate::claim::Claim;
use crate::report::{Command, Inquiry, Report, Stats};
use crate::verdict::Verdict;

/// What the command prints on standard output. The diagnostics render themselves.
pub fn text(report: &Report) -> String {
    let mut out = Lines::default();
    report.output.iter().for_each(|output| out.say(output.trim_end()));
    report.printed.iter().flatten().for_each(|line| out.say(line));
    if !report.files.is_empty() {
        proofs::files(&mut out, report);
    } else if report.table.is_some() || report.weakening.is_some() || report.front.is_some() {
        bounds::answers(&mut out, report);
    } else {
        claims::all(&mut out, report);
    }
    logs::censuses(&mut out, report);
    report.signals.iter().for_each(|signals| logs::signals(&mut out, signals));
    if let Some(witness) = &report.witness {
        out.say("This run leads to the error:");
        out.add(witness.text());
    }
    report.sweep.iter().for_each(|sweep| claims::conclusion(&mut out, sweep, report));
    stats(&mut out, &report.stats);
    assumptions(&mut out, report);
    if report.verdict == Verdict::Holds && !report.not_covered.is_empty() {
        out.say(format!("Not covered: {}.", report.not_covered.join("; ")));
    }
    report.changes.iter().for_each(|changes| logs::changes(&mut out, changes));
    gates(&mut out, report);
    match (report.assurance.as_ref().and_then(Assurance::judgement), &report.explanation) {
        (Some(judgement), Some(Inquiry::Claim(claim))) => dependencies(&mut out, claim, &judgement),
        (Some(judgement), _) => {
            out.set_apart();
            out.add(judgement);
        }
        (None, _) => {}
    }
    match report.regressions.as_deref() {
        Some([]) => out.say("Nothing is weaker than in the baseline."),
        Some(regressions) => {
            out.say("\nWeaker than in the baseline");
            regressions.iter().for_each(|regression| out.say(format!("  {regression}")));
        }
        None => {}
    }
    out.0
}

/// The run or the values that speak against a claim, on several lines.
pub fn evidence(claim: &Claim) -> String {
    let mut out = Lines::default();
    failure_notes(claim).iter().for_each(|note| out.say(note));
    claim.explanation.witness.iter().chain(&claim.step).for_each(|run| out.add(run.text()));
    out.0
}

/// What the results on a model take as given. A proof or a case lists its own assumptions.
fn assumptions(out: &mut Lines, report: &Report) {
    let is_on_model = matches!(report.command, Some(Command::Check | Command::Weaken));
    let claims =
        report.assurance.iter().filter(|_| is_on_model).flat_map(|assurance| assurance.case().claims());
    let assumed =
        claims.filter(|each| each.claim().label() == Some(Label::Assumed) && !each.dependents().is_empty());
    let statements =
        IndexSet::<_>::from_iter(assumed.map(|each| each.claim().statement().replace(char::is_control, " ")));
    if report.verdict == Verdict::Holds && !statements.is_empty() {
        out.say(format!("Assumed: {}.", Vec::from_iter(statements).join("; ")));
    }
}

fn gates(out: &mut Lines, report: &Report) {
    for gate in &report.fail_on {
        let what = if *gate == Gate::Weakened { "not met as written" } else { "worse than in the baseline" };
        match report.count_against(*gate) {
            0 => {}
            1 => out.say(format!("The gate fails: 1 requirement is {what}.")),
            count => out.say(format!("The gate fails: {count} requirements are {what}.")),
        }
    }
}

fn stats(out: &mut Lines, stats: &Stats) {
    let Some((depth, engine)) = stats.depth.zip(stats.engine.as_ref()) else { return };
    let seen = match (&stats.distinct_states, &stats.states_seen) {
        (Some(all), _) => format!("{all} reachable states, depth {depth}, "),
        (_, Some(some)) if depth > 0 => format!("{some} states seen, of perhaps more, depth {depth}, "),
        _ => String::new(),
    };
    out.say(format!("\n{seen}{engine} engine"));
}

fn dependencies(out: &mut Lines, claim: &Dependencies, judgement: &Judgement<'_>) {
    let listed = |ids: &[String]| {
        if ids.is_empty() { "none".to_owned() } else { ids.join(", ").replace(char::is_control, " ") }
    };
    let weakest = judgement.case().get(&claim.id).map_or(Weakest::UNFOUNDED, |claim| claim.weakest());
    out.say(&claim.chain);
    out.say(format!("\nweakest labels: {weakest}"));
    out.say(format!("weakest dependencies: {}", listed(&claim.weakest_dependencies)));
    out.say(format!("claims that fall with it: {}", listed(&claim.dependents)));
    out.say(format!("\nThe case {}.", judgement.summary()));
}
