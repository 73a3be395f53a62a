//! `--profile`: judges the claims of this run as a case.

use std::path::PathBuf;

use certes_assurance::{Case, Claim, Manifest, Profile};
use certes_syntax::Diagnostic;
use serde_json::json;

use crate::commands::assure::diagnostic;
use crate::report::{Report, Verdict};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Assurance")]
pub(super) struct FloorArgs {
    /// Print the chains and the gates, and enforce this floor: default, pilot, float64, or one from --profiles
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// A manifest that defines profiles of your own
    #[arg(long, value_name = "MANIFEST", requires = "profile")]
    profiles: Option<PathBuf>,
}

impl FloorArgs {
    pub(super) fn profile(&self) -> Result<Option<Profile>, Diagnostic> {
        let Some(name) = &self.profile else { return Ok(None) };
        if let Some(file) = &self.profiles {
            return Manifest::read(file)
                .and_then(|manifest| manifest.profile(name).cloned())
                .map(Some)
                .map_err(diagnostic);
        }
        let unknown = || {
            Diagnostic::error(format!("there is no profile `{name}`"))
                .with_help("those built in are default, pilot and float64")
        };
        Profile::built_in()
            .find(|profile| profile.name().eq_ignore_ascii_case(name))
            .map(Some)
            .ok_or_else(unknown)
    }
}

pub(super) fn enforce(profile: &Profile, mut case: Case, report: &mut Report) -> Result<(), Diagnostic> {
    case.refresh_from(".");
    let mut judgement = case.judge(profile);
    if report.verdict != Verdict::Holds && judgement.passes() {
        // What the run did not reach has no claim that could fail.
        let run = Claim::cut_short(report.verdict.word());
        case =
            case.into_builder().claim(run).build().map_err(|error| Diagnostic::error(error.to_string()))?;
        case.refresh_from(".");
        judgement = case.judge(profile);
    }
    if !judgement.passes() && report.verdict == Verdict::Holds {
        report.verdict = Verdict::Refuted;
    }
    report.text += &format!("\n{judgement}");
    report.set("assurance", json!(judgement));
    report.exhibits.judged = Some((case, profile.clone()));
    Ok(())
}
