//! Logika programs.

use certes_lang_logika::Script;
use certes_lang_logika::vcgen::Obligation;
use certes_smt_bridge::Query;
use certes_syntax::{Diagnostic, Source};

use super::Run;

pub(super) fn verify(run: &mut Run<'_>, source: &Source) -> Result<(), Diagnostic> {
    let script = Script::parse(source)?;
    let conditions = script.conditions()?;
    script.warnings().iter().for_each(|note| run.report.add_diagnostic(note.clone()));
    run.prove(source, &conditions, &|obligation| script.shortfall(obligation).cloned())
}

pub(super) fn queries(source: &Source) -> Result<Vec<Query>, Diagnostic> {
    Ok(Script::parse(source)?.conditions()?.obligations().iter().map(Obligation::query).collect())
}
