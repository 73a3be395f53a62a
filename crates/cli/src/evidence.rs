//! Attaches assurance claims to a [`Report`], so that a saved report can join a case.
//!
//! ```text
//! let mut dossier = Dossier::about([&args.model]);         // before the file is read
//! dossier.add_premise(assumption);                         // not listed under `claims`
//! dossier.add(&mut report, Claim::new(..), engine_claim);  // in place of `report.add_claim`
//! dossier.finish(&mut report)?;
//! ```

use std::collections::{HashMap, HashSet};
use std::path::Path;

use certes_assurance::{self as assurance, Artifact, Case, Label, Provenance};
use certes_base::Budget;
use certes_syntax::{Diagnostic, Severity};
use indexmap::IndexSet;
use serde_json::json;

use crate::report::{Claim, Report, Verdict};

/// Every claim of a file repeats its caveats, so only this many are spelt out.
const MOST_CAVEATS: usize = 20;

/// The claims of one run, and the files they are about.
#[derive(Debug, Default)]
pub(crate) struct Dossier {
    finished: Vec<Section>,
    current: Section,
    requirements: Vec<assurance::Requirement>,
    /// The requirement that each of these claims states, by its place among those of all sections.
    offers: HashMap<usize, String>,
    /// The requirements that some claim had to change.
    missed: HashSet<String>,
}

/// Claims that share their input files, and name each other without a prefix.
#[derive(Debug, Default)]
struct Section {
    prefix: String,
    /// Where its diagnostics start among the report's.
    first_diagnostic: usize,
    inputs: Vec<Artifact>,
    /// An input could not be hashed. Naming only the others would let the claims pass for fresh.
    unhashed_input: bool,
    /// Each with its place in the report's claims, if it has one.
    claims: Vec<(assurance::Claim, Option<usize>)>,
}

impl Dossier {
    /// Hashes the input files. Call it before reading them, so that an edit during the run shows as stale.
    pub(crate) fn about(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut dossier = Self::default();
        files.into_iter().for_each(|file| dossier.add_input(file));
        dossier
    }

    /// Hashes one more input, such as an imported module. The file's own reader reports a failure.
    pub(crate) fn add_input(&mut self, file: impl AsRef<Path>) {
        self.add_input_within(file, &Budget::unlimited());
    }

    /// The same for a file that may take long to hash.
    pub(crate) fn add_input_within(&mut self, file: impl AsRef<Path>, budget: &Budget) {
        match Artifact::read_within(file, budget) {
            Ok(artifact) if self.current.inputs.contains(&artifact) => {}
            Ok(artifact) => self.current.inputs.push(artifact),
            Err(_) => self.current.unhashed_input = true,
        }
    }

    /// Notes that some inputs are not known by name, so that no claim passes for fresh.
    pub(crate) fn note_unhashed_input(&mut self) {
        self.current.unhashed_input = true;
    }

    /// Starts on a file that is checked by itself: the claims that follow are about it alone, and their
    /// identifiers begin with its path.
    pub(crate) fn begin_file(&mut self, file: impl AsRef<Path>, report: &Report) {
        self.finished.push(std::mem::take(&mut self.current));
        self.current.first_diagnostic = report.diagnostics.len();
        self.add_input(&file);
        let hashed = self.current.inputs.first().map(|input| input.path().to_owned());
        let path = hashed.unwrap_or_else(|| file.as_ref().display().to_string());
        let repeats = self.finished.iter().any(|section| section.prefix == format!("{path}:"));
        self.current.prefix =
            if repeats { format!("{path}#{}:", self.finished.len()) } else { format!("{path}:") };
    }

    /// Adds `shown` to the report's claims, with `basis` as what it rests on.
    pub(crate) fn add(&mut self, report: &mut Report, shown: Claim, mut basis: assurance::Claim) {
        if shown.verdict != Verdict::Holds && basis.label() > Some(Label::Unsupported) {
            basis = basis.with_verdict(assurance::Verdict::unknown(format!(
                "the verdict is {}",
                shown.verdict.word()
            )));
        }
        if let (None, Some(input), Some(line)) = (basis.origin(), self.current.inputs.first(), shown.line) {
            basis = basis.with_origin(format!("{}:{line}", input.path()));
        }
        if let Some(reason) = basis.vacuous()
            && basis.checks_nothing()
            && !shown.is_proposal
        {
            report.note_unchecked(reason);
        }
        self.current.claims.push((basis, Some(report.claims.len())));
        report.add_claim(shown);
    }

    /// Adds a claim that others rest on and the report does not list, such as an assumption.
    pub(crate) fn add_premise(&mut self, premise: assurance::Claim) {
        self.current.claims.push((premise, None));
    }

    /// As [`add_premise`](Self::add_premise), unless an earlier instance of the model gave the same.
    pub(crate) fn share_premise(&mut self, premise: assurance::Claim) {
        if !self.current.claims.iter().any(|(other, place)| place.is_none() && *other == premise) {
            self.add_premise(premise);
        }
    }

    /// Lists a requirement, which claims may then support.
    pub(crate) fn add_requirement(&mut self, id: &str, text: &str) {
        self.requirements.push(assurance::Requirement::new(id, text));
    }

    /// Lets the next claim support a requirement, unless that is [missed](Self::note_missed).
    pub(crate) fn offer_next_for(&mut self, requirement: &str) {
        let place = self.finished.iter().chain([&self.current]).map(|section| section.claims.len()).sum();
        self.offers.insert(place, requirement.to_owned());
    }

    /// A requirement that one instance of a sweep misses is not supported by the others.
    pub(crate) fn note_missed(&mut self, requirement: &str) {
        self.missed.insert(requirement.to_owned());
    }

    /// Whether this file, however its path is spelt, is an input.
    pub(crate) fn is_about(&self, file: &Path) -> bool {
        let mut inputs = self.finished.iter().chain([&self.current]).flat_map(|section| &section.inputs);
        file.canonicalize().is_ok_and(|file| {
            inputs.any(|input| Path::new(input.path()).canonicalize().is_ok_and(|input| input == file))
        })
    }

    /// Gives each of the report's claims its label, its scope and the run's caveats, and the report its `assurance`
    /// field.
    pub(crate) fn finish(self, report: &mut Report) -> Result<Case, Diagnostic> {
        let mut sections = Vec::from_iter(self.finished.into_iter().chain([self.current]));
        let mut diagnostics = &report.diagnostics[..];
        for section in sections.iter_mut().rev() {
            let (earlier, own) = diagnostics.split_at(section.first_diagnostic);
            section.add_caveats(own);
            diagnostics = earlier;
        }
        let (claims, places): (Vec<_>, Vec<_>) = sections.into_iter().flat_map(Section::into_claims).unzip();
        let claims = claims.into_iter().enumerate().map(|(place, claim)| {
            let met = self.offers.get(&place).filter(|&id| !self.missed.contains(id));
            met.into_iter().fold(claim, assurance::Claim::supporting)
        });
        let case = self
            .requirements
            .into_iter()
            .fold(Case::builder().claims(claims), assurance::CaseBuilder::requirement)
            .build()
            .map_err(|error| Diagnostic::error(format!("cannot record what the results rest on: {error}")))?;
        for (basis, place) in case.claims().zip(places) {
            if let Some(shown) = place.and_then(|place| report.claims.get_mut(place)) {
                describe(shown, basis);
            }
        }
        report.set("assurance", json!(case));
        Ok(case)
    }
}

impl Section {
    /// Nothing tells which results a warning bears on, so it travels with each that has a label.
    fn add_caveats(&mut self, diagnostics: &[Diagnostic]) {
        let warnings =
            diagnostics.iter().filter(|each| matches!(each.severity(), Severity::Warning | Severity::Note));
        let mut caveats = IndexSet::<_>::from_iter(warnings.map(|warning| warning.message().to_owned()));
        if caveats.len() > MOST_CAVEATS {
            let rest = caveats.split_off(MOST_CAVEATS);
            caveats.insert(format!("{} further warnings, which the run's diagnostics list", rest.len()));
        }
        for (claim, place) in &mut self.claims {
            if place.is_some() && claim.label().is_some() && !caveats.is_empty() {
                *claim = caveats.iter().fold(claim.clone(), assurance::Claim::with_caveat);
            }
        }
    }

    fn into_claims(self) -> Vec<(assurance::Claim, Option<usize>)> {
        let inputs = if self.unhashed_input { &[][..] } else { &self.inputs };
        let premises = self.claims.iter().flat_map(|(claim, _)| claim.premises());
        let used: HashSet<_> = premises.map(|premise| premise.id().to_owned()).collect();
        let mut taken: HashSet<_> = self.claims.iter().map(|(claim, _)| claim.id().to_owned()).collect();
        let mut last_number = HashMap::new();
        let finish = |(mut claim, place): (assurance::Claim, _)| {
            // Namesakes are numbered, unless a premise names them: which one it means would be a guess.
            let number =
                last_number.entry(claim.id().to_owned()).and_modify(|number| *number += 1).or_insert(1);
            if *number > 1 && !used.contains(claim.id()) {
                while !taken.insert(format!("{}#{number}", claim.id())) {
                    *number += 1;
                }
                let id = format!("{}#{number}", claim.id());
                claim = claim.with_id(id);
            }
            (inputs.iter().cloned().fold(claim.prefixed(&self.prefix), assurance::Claim::about), place)
        };
        self.claims.into_iter().map(finish).collect()
    }
}

/// Sets the assurance fields of one entry of `claims`.
pub(crate) fn describe(shown: &mut Claim, basis: Provenance<'_>) {
    let claim = basis.claim();
    shown.set("id", claim.id());
    if let (Some(label), Verdict::Holds | Verdict::Unsupported) = (claim.label(), shown.verdict) {
        shown.set("label", label.as_str());
        shown.set("weakest", json!(basis.weakest()));
    }
    shown.set("scope", json!(claim.scope()));
    shown.set("provenance", basis.summary());
    if let Some(reason) = claim.vacuous() {
        shown.set("vacuous", reason);
    }
    if !claim.caveats().is_empty() {
        shown.set("caveats", claim.caveats());
    }
}

#[cfg(test)]
mod tests {
    use assurance::Evidence;

    use super::*;

    fn add(dossier: &mut Dossier, report: &mut Report, verdict: Verdict, premises: &[&str]) {
        let basis = assurance::Claim::new("p", "x > 0", Evidence::proved("Z3", "induction"));
        dossier.add(
            report,
            Claim::new("p", "invariant", Some(4), verdict),
            basis.resting_on_all(premises.to_vec()),
        );
    }

    #[test]
    fn a_saved_report_gives_back_each_files_claims_and_hashes() {
        let (mut dossier, mut report) = (Dossier::default(), Report::new());
        for file in ["./Cargo.toml", "src/main.rs"] {
            dossier.begin_file(file, &report);
            dossier.add_premise(assurance::Claim::new("a", "y > 0", Evidence::assumed("declared")));
            add(&mut dossier, &mut report, Verdict::Holds, &["a"]);
            add(&mut dossier, &mut report, Verdict::Holds, &[]);
        }
        let case = dossier.finish(&mut report).unwrap();
        let saved = report.to_json();
        assert_eq!(Case::from_json(&saved.to_string()).unwrap(), case);
        assert_eq!(saved["claims"][0]["provenance"], "proved given (y > 0)");
        assert_eq!(saved["claims"][1]["id"], "Cargo.toml:p#2");
        let second = case.get("src/main.rs:p").unwrap().claim();
        assert_eq!(second.artifacts(), [Artifact::read("src/main.rs").unwrap()]);
        assert_eq!(second.premises()[0].id(), "src/main.rs:a");
    }

    #[test]
    fn a_claim_that_does_not_hold_loses_its_label() {
        let (mut dossier, mut report) = (Dossier::default(), Report::new());
        add(&mut dossier, &mut report, Verdict::Unknown, &[]);
        assert_eq!(dossier.finish(&mut report).unwrap().get("p").unwrap().claim().label(), None);
        assert_eq!(report.to_json()["claims"][0].get("label"), None);
    }

    #[test]
    fn an_input_that_cannot_be_hashed_leaves_freshness_open() {
        let (mut dossier, mut report) = (Dossier::about(["Cargo.toml", "src"]), Report::new());
        add(&mut dossier, &mut report, Verdict::Holds, &[]);
        assert_eq!(dossier.finish(&mut report).unwrap().get("p").unwrap().claim().artifacts(), []);
    }
}
