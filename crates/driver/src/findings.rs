//! Gathers what the engines find into a report, whatever the input's language.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use certes_assurance::{self as assurance, Artifact, Case, Profile, Scope};
use certes_base::Budget;
use certes_model_check::system::{Certificate, Uncertified};
use certes_model_check::{Stats, Vacuity, Verdict as Found};
use certes_report::{Assurance, Certification, Claim, Count, Instance, Report, Row, Verdict, Witness};
use certes_smt_bridge::Pool;
use certes_syntax::{Diagnostic, Source};
use indexmap::IndexSet;

use crate::certificate::Certifier;
use crate::dossier::Dossier;

/// So many bytes take some milliseconds to hash.
const LARGE_INPUT: u64 = 4 << 20;

/// Why a job has no answer.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// One formula cannot be used here. Others may be.
    Formula(Diagnostic),
    /// The input is wrong, and perhaps a run shows it.
    Input(Diagnostic, Option<Box<Witness>>),
    /// There is no verdict, through no fault of the input.
    Unfinished(String),
    /// These constants give no model, for this reason.
    Skipped(String),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic, None)
    }
}

/// The report of a run while it grows.
#[derive(Debug, Default)]
pub struct Findings {
    /// What is known so far. Add claims through [`add`](Self::add), which records what they rest on.
    pub report: Report,
    pub(crate) dossier: Dossier,
    pub(crate) rows: Vec<Row>,
    /// In a sweep, the present instance.
    pub(crate) instance: Option<Instance>,
    /// What the latest search saw, and its engine.
    pub(crate) stats: Option<(Stats, String)>,
    /// The floor that the claims must reach, if there is one.
    pub(crate) profile: Option<Profile>,
    pub(crate) pool: OnceLock<Result<Pool, Diagnostic>>,
    pub(crate) allow_vacuous: bool,
    pub(crate) certifier: Option<Certifier>,
    /// The present value of the constant that is to be varied, once a model has told it.
    pub(crate) varied_value: Option<i64>,
    /// Why nothing was checked, until [`judge_unchecked`](Self::judge_unchecked) acts on it.
    unchecked: IndexSet<String>,
    texts: HashMap<PathBuf, Source>,
}

impl Findings {
    /// Reads a file that the claims depend on. It is read once for all instances, since it may be a pipe.
    pub fn read(&mut self, file: &Path) -> Result<Source, Diagnostic> {
        if !self.texts.contains_key(file) {
            self.add_input(file, &Budget::unlimited());
            self.texts.insert(file.to_owned(), Source::read(file)?);
        }
        Ok(self.texts[file].clone())
    }

    /// Findings for a trial that is not reported, with the files that have been read.
    pub(crate) fn scratch(&self) -> Self {
        Self { texts: self.texts.clone(), ..Self::default() }
    }

    /// Hashes a file that the claims depend on. Do so before reading it: an edit meanwhile then shows as stale.
    pub fn add_input(&mut self, file: &Path, budget: &Budget) {
        self.report.inputs.push(file.to_owned());
        self.dossier.add_artifact(Artifact::read_within(file, budget));
    }

    /// Hashes files while `read` reads them, where they are large enough for a second thread to pay.
    pub(crate) fn add_inputs_during<T>(
        &mut self,
        files: &[PathBuf],
        budget: &Budget,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let stamp = |file: &PathBuf| fs::metadata(file).and_then(|own| Ok((own.len(), own.modified()?))).ok();
        let stamps = Vec::from_iter(files.iter().map(stamp));
        let bytes: u64 = stamps.iter().flatten().map(|(length, _)| length).sum();
        if bytes < LARGE_INPUT || budget.jobs().get() == 1 {
            files.iter().for_each(|file| self.add_input(file, budget));
            return read(self);
        }
        let hash = || Vec::from_iter(files.iter().map(|file| Artifact::read_within(file, budget)));
        let (found, hashes) = certes_base::parallel::both(|| read(self), hash);
        self.report.inputs.extend_from_slice(files);
        hashes.into_iter().for_each(|artifact| self.dossier.add_artifact(artifact));
        // The two threads may have seen different bytes of a file that was edited meanwhile.
        if files.iter().map(stamp).ne(stamps) {
            self.note_unhashed_input();
        }
        found
    }

    /// Notes that the claims depend on files which are not known by name, so that none passes for fresh.
    pub fn note_unhashed_input(&mut self) {
        self.dossier.note_unhashed_input();
    }

    /// Adds a claim as it is shown, with the evidence and premises that it has in an assurance case.
    pub fn add(&mut self, shown: Claim, basis: assurance::Claim) {
        if let Some(reason) = basis.vacuous()
            && basis.checks_nothing()
        {
            self.note_unchecked(reason);
        }
        self.add_proposal(shown, basis);
    }

    /// The same for a claim that is an answer and no pass, so that the run may hold though the claim checked nothing.
    pub(crate) fn add_proposal(&mut self, mut shown: Claim, basis: assurance::Claim) {
        if shown.verdict == Verdict::Holds && shown.certificate.is_none() {
            let lacking = || Err(Uncertified::Unsupported("this kind of claim has none"));
            shown.certificate = self.certify(&[basis.statement().to_owned()], &Budget::unlimited(), lacking);
        }
        if let Some(doubt) = shown.certificate.as_ref().and_then(|certificate| certificate.doubt.clone()) {
            self.warn(Diagnostic::warning(&doubt));
            shown.verdict = Verdict::Unknown;
            shown.reason = Some(doubt);
        }
        shown.name = self.at_instance(&shown.name);
        shown.instance = self.instance.as_ref().map(Instance::name);
        let id = self.at_instance(basis.id());
        self.dossier.add(&mut self.report, shown, basis.with_id(id));
    }

    /// Adds a claim about a model, with what a checker found. `shown` need have only its name, kind and place.
    pub fn add_found(&mut self, mut shown: Claim, found: Found<Witness>, basis: assurance::Claim) {
        shown.verdict = verdict_of(&found);
        match found {
            Found::Holds(vacuity) => shown.vacuity_open = matches!(vacuity, Some(Vacuity::NotRuledOut(_))),
            Found::Refuted(witness) => shown.explanation.witness = witness,
            Found::Unknown(reason) => shown.reason = Some(reason.to_string()),
        }
        self.add(shown, basis);
    }

    /// If a certificate was asked for, makes that of some statements which hold, and gives what their claims are to
    /// show of it.
    pub fn certify(
        &mut self,
        statements: &[String],
        budget: &Budget,
        make: impl FnOnce() -> Result<Certificate, Uncertified>,
    ) -> Option<Certification> {
        let statements = Vec::from_iter(statements.iter().map(|statement| self.at_instance(statement)));
        let certifier = self.certifier.as_mut().filter(|_| !statements.is_empty())?;
        Some(certifier.add(&statements, make(), budget))
    }

    /// Adds a claim that others rest on and the report does not list, such as an assumption.
    pub fn add_premise(&mut self, premise: assurance::Claim) {
        self.dossier.add_premise(premise);
    }

    /// Adds those premises that no earlier instance gave, and gives the identifiers of all. A claim depends on one only
    /// if it [rests on](assurance::Claim::resting_on) it, or its [`Basis`](crate::Basis) lists it.
    pub fn share(&mut self, premises: impl IntoIterator<Item = assurance::Claim>) -> Vec<String> {
        let share = |premise: assurance::Claim| {
            let id = premise.id().to_owned();
            self.dossier.share_premise(premise);
            id
        };
        premises.into_iter().map(share).collect()
    }

    /// Adds a diagnostic, unless an earlier instance gave the same.
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        let message = diagnostic.clone().into();
        if !self.report.diagnostics.contains(&message) {
            self.report.add_diagnostic(diagnostic);
        }
    }

    /// Tells people what a claim does not cover.
    pub fn note_limits(&mut self, scope: &Scope) {
        for limit in scope.not_claimed() {
            if !self.report.not_covered.contains(limit) {
                self.report.not_covered.push(limit.clone());
            }
        }
    }

    /// Notes that the runs which matter were not checked, so that the run does not pass.
    pub fn note_unchecked(&mut self, reason: impl Into<String>) {
        self.unchecked.insert(reason.into());
    }

    /// A language that made no claim and gave no reason has checked nothing.
    pub(crate) fn expect_claims_after(&mut self, before: usize) {
        if self.report.claims.len() == before
            && self.unchecked.is_empty()
            && self.report.verdict == Verdict::Holds
        {
            self.note_unchecked("the model's language made no claim");
        }
    }

    /// Notes what a search saw.
    pub fn note_stats(&mut self, stats: Stats, engine: impl ToString) {
        if stats.time_can_stop {
            let message = self.at_instance("time can stop for ever on a fair run");
            let help = "such a run misses every deadline that is still open, and never ends a window";
            self.warn(Diagnostic::warning(message).with_help(help));
        }
        self.stats = Some((stats, engine.to_string()));
    }

    /// Whether the job is one instance of several.
    pub fn is_sweep(&self) -> bool {
        self.instance.is_some()
    }

    /// The words, and in a sweep the instance that they are about.
    pub fn at_instance(&self, words: &str) -> String {
        self.instance.as_ref().map_or(words.to_owned(), |instance| format!("{words} at {}", instance.name()))
    }

    pub(crate) fn add_row(&mut self, mut row: Row) {
        if let Some(instance) = &self.instance {
            row.constants = instance.constants.clone();
        }
        self.rows.push(row);
    }

    pub(crate) fn fail(&mut self, failure: Failure) {
        match failure {
            Failure::Formula(why) => self.report.add_diagnostic(why),
            Failure::Input(why, witness) => {
                self.report.add_diagnostic(why);
                self.report.witness = witness.map(|witness| *witness);
            }
            Failure::Skipped(why) => self.report.add_diagnostic(Diagnostic::error(why)),
            Failure::Unfinished(why) => {
                self.report.lower_to(Verdict::Unknown);
                self.warn(Diagnostic::warning(why));
            }
        }
    }

    /// Does the work on one file or instance, and gives the verdict of that alone.
    pub(crate) fn apart(&mut self, work: impl FnOnce(&mut Self)) -> Verdict {
        let before = std::mem::take(&mut self.report.verdict);
        work(self);
        self.judge_unchecked();
        let own = self.report.verdict;
        self.report.lower_to(before);
        own
    }

    /// A run that checked nothing does not pass, unless that is allowed.
    pub(crate) fn judge_unchecked(&mut self) {
        for reason in std::mem::take(&mut self.unchecked) {
            let mut warning = Diagnostic::warning(format!("nothing was checked: {reason}"));
            if !self.allow_vacuous && self.report.verdict <= Verdict::Unknown {
                self.report.verdict = Verdict::Unknown;
                warning = warning.with_help("so the verdict is unknown, unless --allow-vacuous is given");
            }
            self.warn(warning);
        }
    }

    /// Adds the figures and the assurance case, and gives the latter.
    pub(crate) fn conclude(&mut self) -> Result<Case, Diagnostic> {
        if let Some((found, engine)) = self.stats.take() {
            let is_decided = self.report.claims.iter().all(|claim| claim.verdict != Verdict::Unknown);
            let stats = &mut self.report.stats;
            let count = if found.is_complete { &mut stats.distinct_states } else { &mut stats.states_seen };
            *count = Some(Count(found.states.to_string()));
            stats.depth = Some(found.depth);
            stats.engine = Some(engine);
            stats.complete = Some(is_decided);
        }
        if let Some(certifier) = self.certifier.take() {
            certifier.finish(&mut self.report)?;
        }
        let case = std::mem::take(&mut self.dossier).finish(&mut self.report)?;
        self.report.assurance = Some(Assurance::new(case.clone(), None));
        self.judge_unchecked();
        Ok(case)
    }
}

pub(crate) fn verdict_of<R>(found: &Found<R>) -> Verdict {
    match found {
        Found::Holds(_) => Verdict::Holds,
        Found::Refuted(_) => Verdict::Refuted,
        Found::Unknown(_) => Verdict::Unknown,
    }
}
