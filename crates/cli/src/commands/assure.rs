//! `certes assure`: joins a manifest's evidence into one case, and judges it under a profile.

use std::fs;
use std::path::{Path, PathBuf};

use certes_assurance::{
    Case, Judgement, Label, Manifest, Profile, Provenance, ReadError, Regression, Weakest, write_atomically,
};
use certes_syntax::{Diagnostic, Source};
use serde_json::json;

use crate::evidence;
use crate::report::{Claim, Report, Verdict};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The TOML manifest of the case
    manifest: PathBuf,
    /// The floor to reach: default, pilot, float64, or one that the manifest defines
    #[arg(long, value_name = "NAME", default_value = "default")]
    profile: String,
    /// Also fail if anything is weaker than in this earlier JSON report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Show what one claim rests on and what falls with it, in place of the whole case
    #[arg(long, value_name = "CLAIM")]
    explain: Option<String>,
    /// Write the JSON report
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Write the engineering report
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    markdown: Option<PathBuf>,
    /// Write the provenance graph for Graphviz
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    dot: Option<PathBuf>,
    /// Write the traceability matrix
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, allow_vacuous: bool) -> Result<Report, Diagnostic> {
    let manifest = Manifest::read(&args.manifest).map_err(diagnostic)?;
    let baseline = args.baseline.as_ref().map(Case::read).transpose().map_err(diagnostic)?;
    let case = manifest.case();
    let profile = manifest.profile(&args.profile).map_err(diagnostic)?;
    let judgement = case.judge(&allowing(profile.clone(), allow_vacuous));

    let mut report = Report::new();
    report.claims = case.claims().map(|claim| shown(claim, &judgement)).collect();
    // A profile fails closed, so a case that falls short for want of a result is refuted too.
    report.verdict = if judgement.passes() { Verdict::Holds } else { Verdict::Refuted };
    report.set("assurance", json!(judgement));
    match &args.explain {
        Some(id) => explain(id, &judgement, &mut report)?,
        None => report.text = judgement.to_string(),
    }
    if let Some(baseline) = baseline {
        compare(&case.regressions_since(&baseline), &mut report);
    }
    report.exhibits.judged = Some((case.clone(), judgement.profile().clone()));
    report.exhibits.inputs = manifest.inputs().to_vec();
    write_reports(args, &judgement, manifest.inputs())?;
    Ok(report)
}

/// The profile under `--allow-vacuous`, if that is given.
pub(super) fn allowing(profile: Profile, allow_vacuous: bool) -> Profile {
    if allow_vacuous { profile.with_allow_vacuous(true) } else { profile }
}

fn shown(basis: Provenance<'_>, judgement: &Judgement<'_>) -> Claim {
    let claim = basis.claim();
    let verdict = match claim.verdict() {
        certes_assurance::Verdict::Refuted(_) => Verdict::Refuted,
        _ if basis.weakest() == Weakest::UNFOUNDED || basis.stale_by().is_some() => Verdict::Unknown,
        _ if basis.weakest().contains(Label::Unsupported) => Verdict::Unsupported,
        _ => Verdict::Holds,
    };
    let mut shown = Claim::new(claim.id(), claim.role().to_string(), None, verdict);
    evidence::describe(&mut shown, basis);
    shown.set("origin", claim.origin());
    shown.set("freshness", json!(basis.freshness()));
    shown.set("passes", judgement.passes_claim(claim.id()));
    shown
}

fn explain(id: &str, judgement: &Judgement<'_>, report: &mut Report) -> Result<(), Diagnostic> {
    let case = judgement.case();
    let claim = case.get(id).ok_or_else(|| {
        Diagnostic::error(format!("the case has no claim `{id}`"))
            .suggest(id, case.claims().map(Provenance::id))
    })?;
    let [weakest, dependents] = [claim.weakest_dependencies(), claim.dependents()]
        .map(|claims| claims.into_iter().map(Provenance::id).collect::<Vec<_>>());
    let listed = |ids: &[&str]| {
        if ids.is_empty() { "none".to_owned() } else { ids.join(", ").replace(char::is_control, " ") }
    };
    let chain = claim.chain();
    report.say(&chain);
    report.say(format!("\nweakest labels: {}", claim.weakest()));
    report.say(format!("weakest dependencies: {}", listed(&weakest)));
    report.say(format!("claims that fall with it: {}", listed(&dependents)));
    report.say(format!("\nThe case {}.", judgement.summary()));
    let explanation =
        json!({"id": id, "chain": chain, "weakest_dependencies": weakest, "dependents": dependents});
    report.set("explanation", explanation);
    Ok(())
}

fn compare(regressions: &[Regression], report: &mut Report) {
    if regressions.is_empty() {
        report.say("Nothing is weaker than in the baseline.");
    } else {
        report.verdict = Verdict::Refuted;
        report.say("\nWeaker than in the baseline");
        regressions.iter().for_each(|regression| report.say(format!("  {regression}")));
    }
    report.set("regressions", json!(regressions));
}

fn write_reports(args: &Args, judgement: &Judgement<'_>, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    type Render = fn(&Judgement<'_>) -> String;
    let formats: [(_, Render); 4] = [
        (&args.save, |judgement| judgement.to_json()),
        (&args.markdown, |judgement| judgement.to_markdown()),
        (&args.dot, |judgement| judgement.to_dot()),
        (&args.csv, |judgement| judgement.case().to_csv()),
    ];
    let wanted: Vec<_> = formats.iter().filter_map(|(path, render)| Some((path.as_ref()?, render))).collect();
    let mut taken: Vec<_> = inputs.iter().chain(&args.baseline).map(|path| identity(path)).collect();
    for (path, _) in &wanted {
        if taken.contains(&identity(path)) {
            let message = format!("{} is an input or another output of this run", path.display());
            return Err(Diagnostic::error(message).with_help("write the report to a file of its own"));
        }
        taken.push(identity(path));
    }
    wanted.into_iter().try_for_each(|(path, render)| {
        write_atomically(path, render(judgement))
            .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))
    })
}

/// The same for two spellings of one path.
fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

pub(super) fn diagnostic(error: ReadError) -> Diagnostic {
    // Only a regular file can be read a second time, to show the place.
    let source = error.file().filter(|file| file.is_file()).and_then(|file| Source::read(file).ok());
    match (source, error.span()) {
        (Some(source), Some(span)) => Diagnostic::error(error.message()).at(&source, span),
        _ => Diagnostic::error(error.to_string()),
    }
}
