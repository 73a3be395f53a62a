//! The language, on small models whose answers are worked out by hand.

use certes_lang_smv::model_check::{Budget, Verdict};
use certes_lang_smv::{Answer, Finding, Model, Source};

#[cfg(feature = "assurance")]
mod claims;
mod dead_ends;
mod errors;
mod meaning;

/// A word for each specification, or the message and place of what went wrong.
fn check(text: &str) -> Result<String, String> {
    let mut model = Model::parse(&Source::new("m", text)).map_err(|error| error.to_string())?;
    let report = model.check(&Budget::unlimited()).map_err(|error| model.explain(&error).to_string())?;
    let word = |finding: &Finding| match finding.answer() {
        Answer::Verdict(Verdict::Holds(None)) => "true".to_owned(),
        Answer::Verdict(Verdict::Holds(_)) => "vacuous".to_owned(),
        Answer::Verdict(Verdict::Refuted(_)) => "false".to_owned(),
        Answer::Delay(delay) => delay.to_string(),
        Answer::Unsupported(_) => "Unsupported".to_owned(),
        other => format!("{other:?}"),
    };
    Ok(report.findings().iter().map(word).collect::<Vec<_>>().join(" "))
}
