//! Joins the claims of a run into an assurance case, so that a saved report can be evidence.

use std::collections::{HashMap, HashSet};

use certes_assurance::{self as assurance, Artifact, Case, Evidence, Label};
use certes_report::{Claim, Level, Message, Report, Verdict};
use certes_syntax::Diagnostic;
use indexmap::IndexSet;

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
    /// The constants that the present job sets.
    constants: Vec<(String, String)>,
}

/// Claims that share their input files, and name each other without a prefix.
#[derive(Debug, Default)]
struct Section {
    prefix: String,
    /// The file that the lines of its claims are in.
    subject: Option<String>,
    /// Where its diagnostics start among the report's.
    first_diagnostic: usize,
    inputs: Vec<Artifact>,
    /// An input could not be hashed. Naming only the others would let the claims pass for fresh.
    unhashed_input: bool,
    /// Each with its place in the report's claims, if it has one.
    claims: Vec<(assurance::Claim, Option<usize>)>,
}

impl Dossier {
    /// The file's own reader reports a failure.
    pub(crate) fn add_artifact(&mut self, hashed: std::io::Result<Artifact>) {
        match hashed {
            Ok(artifact) if self.current.inputs.contains(&artifact) => {}
            Ok(artifact) => self.current.inputs.push(artifact),
            Err(_) => self.current.unhashed_input = true,
        }
    }

    /// Notes that some inputs are not known by name, so that no claim passes for fresh.
    pub(crate) fn note_unhashed_input(&mut self) {
        self.current.unhashed_input = true;
    }

    /// Starts on another file that is checked by itself, so that the claims which follow are about it alone.
    pub(crate) fn begin_section(&mut self, report: &Report) {
        self.finished.push(std::mem::take(&mut self.current));
        self.current.first_diagnostic = report.diagnostics.len();
    }

    /// Starts on a part of the present file that is checked by itself, so that its premises are its own.
    #[cfg(feature = "scan")]
    pub(crate) fn begin_part(&mut self, report: &Report, name: &str) {
        let inputs = self.current.inputs.clone();
        let unhashed_input = self.current.unhashed_input;
        let subject = self.current.subject.clone();
        self.begin_section(report);
        let prefix = format!("{}#{}:{name}:", subject.as_deref().unwrap_or_default(), self.finished.len());
        self.current =
            Section { prefix, subject, inputs, unhashed_input, ..std::mem::take(&mut self.current) };
    }

    /// Takes the input that was just added for the one that is checked. Among several, its path begins the
    /// identifiers of its claims.
    pub(crate) fn name_subject(&mut self, name: &str) {
        self.current.subject = self.current.inputs.first().map(|input| input.path().to_owned());
        if !self.finished.is_empty() {
            let path = self.current.subject.as_deref().unwrap_or(name);
            let repeats = self.finished.iter().any(|section| section.prefix == format!("{path}:"));
            self.current.prefix =
                if repeats { format!("{path}#{}:", self.finished.len()) } else { format!("{path}:") };
        }
    }

    /// The claims that follow are limited to these values, whether or not their language says so.
    pub(crate) fn set_constants(&mut self, constants: &[(&str, &str)]) {
        self.constants = constants.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    }

    /// Adds `shown` to the report's claims, with `basis` as what it rests on.
    pub(crate) fn add(&mut self, report: &mut Report, shown: Claim, mut basis: assurance::Claim) {
        if shown.verdict != Verdict::Holds && basis.label() > Some(Label::Unsupported) {
            basis = basis.with_verdict(assurance::Verdict::unknown(format!(
                "the verdict is {}",
                shown.verdict.word()
            )));
        }
        for (name, value) in &self.constants {
            if basis.scope().constants().all(|(own, _)| own != name) {
                let scope = basis.scope().clone().with_constant(name, value);
                basis = basis.with_scope(scope);
            }
        }
        if let (None, Some(file), Some(line)) = (basis.origin(), &self.current.subject, shown.line) {
            basis = basis.with_origin(format!("{file}:{line}"));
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

    /// Gives each of the report's claims its label, its scope and the run's caveats.
    pub(crate) fn finish(self, report: &mut Report) -> Result<Case, Diagnostic> {
        let mut sections = Vec::from_iter(self.finished.into_iter().chain([self.current]));
        let mut diagnostics = &report.diagnostics[..];
        for section in sections.iter_mut().rev() {
            let (earlier, own) = diagnostics.split_at(section.first_diagnostic);
            section.add_caveats(own);
            section.add_certificates(&report.claims);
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
                shown.describe(basis);
            }
        }
        Ok(case)
    }
}

impl Section {
    /// The evidence of a proof names its certificate.
    fn add_certificates(&mut self, shown: &[Claim]) {
        for (claim, place) in &mut self.claims {
            if let Some(certificate) = place.and_then(|place| shown.get(place)?.certificate.as_ref())
                && let Some(hash) = &certificate.hash
                && let Some(Evidence::Proved { tool, method, .. }) = claim.evidence()
            {
                let method = format!("{method}; {} ({hash})", certificate.sentence());
                *claim = claim.clone().with_verdict(Evidence::proved(tool, method));
            }
        }
    }

    /// Nothing tells which results a warning bears on, so it travels with each that has a label.
    fn add_caveats(&mut self, messages: &[Message]) {
        let warnings = messages.iter().filter(|message| message.severity != Level::Error);
        let mut caveats =
            IndexSet::<_>::from_iter(warnings.map(|warning| warning.diagnostic().message().to_owned()));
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
