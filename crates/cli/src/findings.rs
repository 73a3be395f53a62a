//! Turns what an engine found on a model or a trace into a report, whatever the model's language.

use std::path::Path;

use certes_assurance::{self as assurance, Scope};
use certes_lasso::log::{self, Table};
use certes_model_check::{Stats, Vacuity, Verdict as Found};
use certes_syntax::Diagnostic;
use serde_json::{Value, json};

use crate::evidence::Dossier;
use crate::report::{Claim, Report, Verdict};
use crate::trace_file::about_log;
use crate::witness::Witness;

#[derive(Debug)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    pub(crate) dossier: Dossier,
    /// What the latest search saw, and its engine.
    pub(crate) stats: Option<(Stats, String)>,
    /// What the claims do not cover, for people.
    pub(crate) limits: Vec<String>,
    /// In a sweep, the constants that tell the present instance from the others.
    pub(crate) swept: Option<String>,
}

/// What a claim is called, and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub(crate) name: String,
    pub(crate) kind: &'static str,
    pub(crate) line: Option<usize>,
    pub(crate) statement: String,
}

/// What a result on a model rests on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basis {
    pub(crate) engine: String,
    pub(crate) method: String,
    pub(crate) scope: Scope,
    /// Identifiers given to [`Dossier::add_premise`].
    pub(crate) premises: Vec<String>,
    /// Whether the scope already says how long a step lasts.
    pub(crate) has_period: bool,
}

impl<R> From<&Found<R>> for Verdict {
    fn from(found: &Found<R>) -> Self {
        match found {
            Found::Holds(_) => Self::Holds,
            Found::Refuted(_) => Self::Refuted,
            Found::Unknown(_) => Self::Unknown,
        }
    }
}

impl Heading {
    /// That of a claim that a log fits a model.
    pub(crate) fn conformance(findings: &Findings, statement: String) -> Self {
        Self { name: findings.at_instance(&statement), kind: "conformance", line: None, statement }
    }

    pub(crate) fn claim(&self, verdict: Verdict) -> Claim {
        Claim::new(&self.name, self.kind, self.line, verdict)
    }

    /// The line that tells people of it.
    pub(crate) fn summary(&self, verdict: Verdict) -> String {
        let place = self.line.map_or(String::new(), |line| format!("line {line}: "));
        format!("{:<8} {place}{}", verdict.word(), self.name)
    }
}

impl Findings {
    /// Hashes the input files, so call it before reading them.
    pub(crate) fn about(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self {
            report: Report::new(),
            dossier: Dossier::about(files),
            stats: None,
            limits: Vec::new(),
            swept: None,
        }
    }

    pub(crate) fn add(&mut self, shown: Claim, basis: assurance::Claim) {
        self.dossier.add(&mut self.report, shown, basis);
    }

    pub(crate) fn add_verdict(&mut self, heading: &Heading, found: &Found<Witness>, basis: &Basis) {
        let shown = self.show_verdict(heading, found, &basis.engine);
        let claim = found.claim(&heading.name, &heading.statement, &basis.method);
        self.add(shown, claim.with_scope(basis.scope.clone()).resting_on_all(&basis.premises));
    }

    /// Tells people of a verdict, and gives its entry for the JSON.
    pub(crate) fn show_verdict(&mut self, heading: &Heading, found: &Found<Witness>, engine: &str) -> Claim {
        let verdict = Verdict::from(found);
        let mut shown = heading.claim(verdict);
        shown.set("engine", engine);
        self.report.say(heading.summary(verdict));
        match found {
            Found::Holds(Some(vacuity)) => self.say_vacuous(vacuity),
            Found::Refuted(Some(witness)) => {
                shown.set("witness", json!(witness));
                self.report.text += &witness.text();
            }
            Found::Unknown(reason) => {
                shown.set("reason", reason.to_string());
                self.report.say(format!("         {reason}"));
            }
            Found::Holds(None) | Found::Refuted(None) => {}
        }
        shown
    }

    pub(crate) fn show_unsupported(&mut self, heading: &Heading, why: Diagnostic) -> Claim {
        self.warn(why);
        self.report.say(heading.summary(Verdict::Unsupported));
        heading.claim(Verdict::Unsupported)
    }

    /// The log, unless the budget ran out while it was read. The claim about it is then entered as unknown.
    pub(crate) fn whole_log<'t>(
        &mut self,
        log: &'t Result<Table, log::Error>,
        path: &Path,
        heading: &Heading,
    ) -> Result<Option<&'t Table>, Diagnostic> {
        match log {
            Ok(table) => Ok(Some(table)),
            Err(log::Error::Stopped(reason)) => {
                self.add_verdict(heading, &Found::Unknown((*reason).into()), &Basis::default());
                Ok(None)
            }
            Err(error) => Err(about_log(error, path)),
        }
    }

    /// Records premises, and gives their identifiers.
    pub(crate) fn share(&mut self, premises: Vec<assurance::Claim>) -> Vec<String> {
        let ids = premises.iter().map(|premise| premise.id().to_owned()).collect();
        premises.into_iter().for_each(|premise| self.dossier.share_premise(premise));
        ids
    }

    /// Notes for people what a claim does not cover.
    pub(crate) fn note_limits(&mut self, scope: &Scope) {
        for limit in scope.not_claimed() {
            self.limits.extend((!self.limits.contains(limit)).then(|| limit.clone()));
        }
    }

    pub(crate) fn say_vacuous(&mut self, vacuity: &Vacuity) {
        let lead = if matches!(vacuity, Vacuity::NotRuledOut(_)) { "but" } else { "but vacuously:" };
        self.report.say(format!("         {lead} {vacuity}"));
    }

    pub(crate) fn add_stats(&mut self, stats: &Stats, engine: &str) {
        let exact = stats.states.to_string();
        // JSON's numbers end at about 10^308.
        let count: Value = serde_json::from_str(&exact).unwrap_or_else(|_| exact.as_str().into());
        self.report.set_stat(if stats.is_complete { "distinct_states" } else { "states_seen" }, count);
        self.report.set_stat("depth", stats.depth);
        self.report.set_stat("engine", engine);
        self.report
            .set_stat("complete", self.report.claims.iter().all(|claim| claim.verdict != Verdict::Unknown));
        let extent = if stats.is_complete { "reachable states" } else { "states seen, of perhaps more" };
        let seen = if stats.depth == 0 && !stats.is_complete {
            String::new()
        } else {
            format!("{exact} {extent}, depth {}, ", stats.depth)
        };
        self.report.say(format!("\n{seen}{engine} engine"));
    }

    /// Adds a diagnostic, unless an earlier instance gave the same.
    pub(crate) fn warn(&mut self, diagnostic: Diagnostic) {
        if !self.report.diagnostics.contains(&diagnostic) {
            self.report.add_diagnostic(diagnostic);
        }
    }

    /// Starts on one setting of a model's constants.
    pub(crate) fn begin_instance(&mut self, constants: &[(&str, &str)], is_sweep: bool) {
        let settings = constants.iter().map(|(name, value)| format!("{name}={value}"));
        self.swept = is_sweep.then(|| Vec::from_iter(settings).join(", "));
    }

    /// A claim's name, which in a sweep says its instance.
    pub(crate) fn at_instance(&self, name: &str) -> String {
        self.swept.as_ref().map_or(name.to_owned(), |constants| format!("{name} at {constants}"))
    }

    /// Adds the figures and limits that were noted, and finishes.
    pub(crate) fn conclude(&mut self) -> Result<Report, Diagnostic> {
        if let Some((stats, engine)) = self.stats.take().filter(|_| self.swept.is_none()) {
            self.add_stats(&stats, &engine);
        }
        if !self.limits.is_empty() && self.report.verdict == Verdict::Holds {
            self.report.say(format!("Not covered: {}.", self.limits.join("; ")));
        }
        std::mem::replace(self, Self::about([""; 0])).finish()
    }

    pub(crate) fn finish(mut self) -> Result<Report, Diagnostic> {
        self.dossier.finish(&mut self.report)?;
        Ok(self.report)
    }
}
