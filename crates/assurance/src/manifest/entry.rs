//! Turns one table of the manifest into a claim, reading the files that it names.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::TextFile;
use super::junit::Results;
use super::schema::{Entry, Report, Word};
use crate::files::portable;
use crate::{Artifact, Case, Claim, ContentHash, Evidence, Label, ReadError, Role, Verdict};

/// Reads and hashes each file once.
pub(super) struct Reader<'a> {
    manifest: &'a TextFile,
    results: HashMap<String, Results>,
    /// By the path from the manifest's folder.
    pub(super) hashes: HashMap<String, ContentHash>,
    pub(super) inputs: IndexSet<PathBuf>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(manifest: &'a TextFile) -> Self {
        Self {
            manifest,
            results: HashMap::new(),
            hashes: HashMap::new(),
            inputs: [manifest.path.clone()].into(),
        }
    }

    /// The claim of a table, without its premises and requirements. `implied` is the label of the table's kind.
    pub(super) fn claim(&mut self, entry: &mut Entry, implied: Option<Label>) -> Result<Claim, ReadError> {
        let label = self.label(entry, implied)?;
        let verdict = self.verdict(entry, label)?;
        let mut claim = Claim::new(entry.id.get_ref(), &entry.statement, verdict)
            .with_scope(std::mem::take(&mut entry.scope));
        // A test that fails is still no claim about the model.
        let role = entry.role.or((label == Label::Tested).then_some(Role::Support));
        claim = role.into_iter().fold(claim, Claim::with_role);
        claim = entry.kind.iter().fold(claim, Claim::with_kind);
        claim = entry.vacuous.iter().fold(claim, Claim::vacuous_because);
        claim = entry.covers.iter().map(Word::get_ref).fold(claim, Claim::covering);
        for (path, hash) in &entry.about {
            claim = claim.about(self.pinned(path, hash)?);
        }
        if let Some(list) = &entry.checksums {
            claim = self.checksums(list)?.into_iter().fold(claim, Claim::about);
        }
        Ok(claim)
    }

    fn label(&self, entry: &Entry, implied: Option<Label>) -> Result<Label, ReadError> {
        match (&entry.label, implied) {
            (Some(written), Some(implied)) if *written.get_ref() != implied => {
                let message = format!("this table's label is always `{implied}`: use [[claim]] for another");
                Err(self.manifest.error(written.span(), message))
            }
            (Some(written), _) => Ok(*written.get_ref()),
            (None, Some(implied)) => Ok(implied),
            (None, None) => {
                Err(self.manifest.error(entry.id.span(), format!("`{}` needs a `label`", entry.id)))
            }
        }
    }

    /// Takes the keys that the label needs out of the entry. Any that is left belongs to another label.
    fn verdict(&mut self, entry: &mut Entry, label: Label) -> Result<Verdict, ReadError> {
        let manifest = self.manifest;
        let id = entry.id.clone();
        let missing = |key| manifest.error(id.span(), format!("`{id}` is {label}, so it needs `{key}`"));
        let take = |key, value: &mut Option<Word>| match value.take() {
            Some(word) if word.get_ref().trim().is_empty() => {
                Err(manifest.error(word.span(), format!("`{key}` is blank")))
            }
            word => word.ok_or_else(|| missing(key)),
        };
        let text = |key, value: &mut Option<Word>| take(key, value).map(Word::into_inner);
        let verdict = match label {
            Label::Proved => {
                Evidence::proved(text("tool", &mut entry.tool)?, text("method", &mut entry.method)?).into()
            }
            Label::Validated => Evidence::validated(
                text("reference", &mut entry.reference)?,
                text("slice", &mut entry.slice)?,
            )
            .into(),
            Label::Audited => {
                let reviewer = text("reviewer", &mut entry.reviewer)?;
                Evidence::audited(reviewer, text("conditions", &mut entry.conditions)?).into()
            }
            Label::Assumed => Evidence::assumed(text("reason", &mut entry.reason)?).into(),
            Label::Experimental => Evidence::experimental(text("reason", &mut entry.reason)?).into(),
            Label::Unsupported => Evidence::unsupported(text("reason", &mut entry.reason)?).into(),
            Label::Tested => {
                let cases = entry.cases.take().ok_or_else(|| missing("cases"))?;
                if cases.get_ref().is_empty() {
                    return Err(manifest.error(cases.span(), "a tested claim names at least one test case"));
                }
                let file = take("results", &mut entry.results)?;
                self.results(&file)?.verdict(cases.get_ref(), file.get_ref())
            }
        };
        let Entry { tool, method, reference, slice, reviewer, conditions, reason, results, cases, .. } =
            entry;
        let left = [tool, method, reference, slice, reviewer, conditions, reason, results];
        match left
            .into_iter()
            .find_map(|word| word.as_ref().map(Word::span))
            .or(cases.as_ref().map(|cases| cases.span()))
        {
            Some(span) => {
                Err(manifest
                    .error(span, format!("`{id}` is {label}, and this is evidence for another label")))
            }
            None => Ok(verdict),
        }
    }

    fn results(&mut self, file: &Word) -> Result<&Results, ReadError> {
        if !self.results.contains_key(file.get_ref()) {
            let results = Results::parse(&self.open(file)?)?;
            self.results.insert(file.get_ref().clone(), results);
        }
        Ok(&self.results[file.get_ref()])
    }

    fn pinned(&mut self, path: &Word, hash: &Word) -> Result<Artifact, ReadError> {
        let name = portable(Path::new(path.get_ref()));
        let now = self
            .hash(&name)
            .map_err(|why| self.manifest.error(path.span(), format!("cannot read {name}: {why}")))?;
        let then = hash
            .get_ref()
            .parse()
            .map_err(|why| self.manifest.error(hash.span(), format!("{why}; the file now has {now}")))?;
        Ok(Artifact::new(name, then))
    }

    /// The output of `sha256sum`, with paths from the manifest's folder.
    fn checksums(&mut self, list: &Word) -> Result<Vec<Artifact>, ReadError> {
        let file = self.open(list)?;
        let mut artifacts = Vec::new();
        let mut start = 0;
        for line in file.text.split_inclusive(['\n', '\r']) {
            let span = start..start + line.trim_end().len();
            start += line.len();
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let error = |why: String| file.error(span.clone(), why);
            let (hash, path) =
                line.split_once([' ', '\t']).ok_or_else(|| error("expected a hash and a path".into()))?;
            let hash = hash.parse().map_err(|why| error(format!("{why}")))?;
            let name = portable(Path::new(path.strip_prefix('*').unwrap_or(path.trim_start())));
            self.hash(&name).map_err(|why| error(format!("cannot read {name}: {why}")))?;
            artifacts.push(Artifact::new(name, hash));
        }
        if artifacts.is_empty() {
            return Err(self.manifest.error(list.span(), format!("{list} lists no file")));
        }
        Ok(artifacts)
    }

    /// A saved report's case, and its claims with their identifiers and paths as the manifest sees them.
    pub(super) fn report(&mut self, report: &Report) -> Result<(Case, Vec<Claim>), ReadError> {
        let file = self.open(&report.file)?;
        let case = file.as_case().map_err(|error| match error.span() {
            Some(_) => error,
            None => self.manifest.error(report.file.span(), error),
        })?;
        if case.claims().len() == 0 {
            return Err(self.manifest.error(report.file.span(), format!("{} holds no claims", report.file)));
        }
        let prefix = format!("{}/", report.id);
        let mut claims: Vec<_> = case.claims().map(|claim| claim.claim().clone().prefixed(&prefix)).collect();
        let root = Path::new(report.root.as_ref().map_or("", |root| root.get_ref()));
        for artifact in claims.iter_mut().flat_map(|claim| &mut claim.about) {
            let name = portable(&root.join(&artifact.path));
            self.hash(&name).map_err(|why| self.lost_input(report, &artifact.path, &name, &why))?;
            artifact.path = name;
        }
        Ok((case, claims))
    }

    /// The likeliest cause is a command that was run in a folder above the manifest's.
    fn lost_input(&self, report: &Report, saved: &str, tried: &str, why: &io::Error) -> ReadError {
        const LEVELS: usize = 8;
        let mut roots = (1..=LEVELS).map(|levels| vec![".."; levels].join("/"));
        let advice = match roots.find(|root| self.manifest.resolve(root).join(saved).is_file()) {
            Some(root) => format!("did you mean `root = \"{root}\"`?"),
            None => "set `root` to the folder in which the command was run".to_owned(),
        };
        let tried = self.manifest.resolve(tried);
        let message = format!(
            "{} is about {saved}, but {} cannot be read: {why}; {advice}",
            report.file,
            tried.display()
        );
        self.manifest.error(report.root.as_ref().unwrap_or(&report.file).span(), message)
    }

    fn open(&mut self, name: &Word) -> Result<TextFile, ReadError> {
        let path = self.manifest.resolve(name.get_ref());
        let file = TextFile::read(&path).map_err(|error| self.manifest.error(name.span(), error))?;
        self.inputs.insert(path);
        Ok(file)
    }

    fn hash(&mut self, name: &str) -> io::Result<ContentHash> {
        if let Some(&hash) = self.hashes.get(name) {
            return Ok(hash);
        }
        let path = self.manifest.resolve(name);
        let hash = ContentHash::of_file(&path)?;
        self.hashes.insert(name.to_owned(), hash);
        self.inputs.insert(path);
        Ok(hash)
    }
}
