//! The language, on small models whose answers are worked out by hand.

use certes_lang_smv::model_check::{Budget, Verdict};
use certes_lang_smv::{Finding, Model, Source};

mod errors;
mod meaning;

/// A word for each specification, or the message and place of what went wrong.
fn check(text: &str) -> Result<String, String> {
    let mut model = Model::new(&Source::new("m", text)).map_err(|error| error.to_string())?;
    let findings = model.check(&Budget::unlimited()).map_err(|error| model.explain(&error).to_string())?;
    let word = |(finding, _)| match finding {
        Finding::Verdict(Verdict::Holds(None)) => "true".to_owned(),
        Finding::Verdict(Verdict::Holds(_)) => "vacuous".to_owned(),
        Finding::Verdict(Verdict::Refuted(_)) => "false".to_owned(),
        Finding::Delay(delay) => delay.to_string(),
        other => format!("{other:?}"),
    };
    Ok(findings.into_iter().map(word).collect::<Vec<_>>().join(" "))
}
