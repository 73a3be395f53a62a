//! Joins the manifest's tables into a case, and remembers where each name was written.

use std::collections::HashMap;
use std::mem::take;
use std::ops::Range;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::TextFile;
use super::entry::Reader;
use super::schema::{Document, Link, Word};
use crate::{Case, CaseError, Claim, Label, ReadError, Requirement, Role, Scope, words};

pub(super) fn join(manifest: &TextFile, document: Document) -> Result<(Case, Vec<PathBuf>), ReadError> {
    let mut reader = Reader::new(manifest);
    let mut joiner = Joiner {
        manifest,
        names: HashMap::new(),
        claims: Vec::new(),
        requirements: IndexMap::new(),
        mentions: HashMap::new(),
    };
    let mut links = document.link;
    let mut generated = document.generated;
    for requirement in document.requirement {
        joiner.add_requirement(requirement.span(), requirement.into_inner(), false)?;
    }
    for mut report in document.report {
        let (case, claims) = reader.report(&report)?;
        for row in case.coverage() {
            joiner.add_requirement(report.file.span(), row.requirement().clone(), true)?;
        }
        generated.extend(case.generated().map(str::to_owned));
        joiner.add_report(&report.id, claims)?;
        // Of the requirements that it lists, the report itself knows which it meets, and which it had to weaken.
        let is_listed =
            |id: &Word| case.coverage().into_iter().any(|row| row.requirement().id() == id.get_ref());
        report.supports.retain(|id| !is_listed(id));
        links.push(Link {
            claim: report.id,
            premises: report.premises,
            uses: [].into(),
            supports: report.supports,
        });
    }
    let tables = [
        (document.assumption, Some(Label::Assumed)),
        (document.audit, Some(Label::Audited)),
        (document.test, Some(Label::Tested)),
        (document.claim, None),
    ];
    let mut entries: Vec<_> = tables
        .into_iter()
        .flat_map(|(entries, label)| entries.into_iter().map(move |entry| (entry, label)))
        .collect();
    entries.sort_by_key(|(entry, _)| entry.id.span().start);
    let name = manifest.path.file_name().unwrap_or_default().display();
    let line_ends: Vec<_> = manifest.text.match_indices('\n').map(|(at, _)| at).collect();
    for (mut entry, label) in entries {
        let line = line_ends.partition_point(|&end| end < entry.id.span().start) + 1;
        let claim = reader.claim(&mut entry, label)?.with_origin(format!("{name}:{line}"));
        joiner.add_claim(entry.id.span(), claim)?;
        entry
            .covers
            .iter()
            .for_each(|subject| joiner.mention(entry.id.get_ref(), subject.get_ref(), subject));
        links.push(Link {
            claim: entry.id,
            premises: entry.premises,
            uses: entry.uses,
            supports: entry.supports,
        });
    }
    links.iter().try_for_each(|link| joiner.link(link))?;

    let mut builder = Case::builder().claims(take(&mut joiner.claims).into_iter().flatten());
    builder = document.title.into_iter().fold(builder, |builder, title| builder.with_title(title));
    builder = generated.into_iter().fold(builder, |builder, target| builder.generates(target));
    builder =
        take(&mut joiner.requirements).into_values().fold(builder, |builder, one| builder.requirement(one));
    let mut case = builder.build().map_err(|error| joiner.place(&error))?;
    case.refresh(|path| reader.hashes.get(path).copied());
    Ok((case, reader.inputs.into_iter().collect()))
}

/// What an identifier stands for: one claim, or all those of a report.
struct Named {
    claims: Range<usize>,
    is_report: bool,
    span: Range<usize>,
}

struct Joiner<'a> {
    manifest: &'a TextFile,
    names: HashMap<String, Named>,
    /// A claim is out of its slot only while something is added to it.
    claims: Vec<Option<Claim>>,
    requirements: IndexMap<String, Requirement>,
    /// Where a claim names a premise or something that it covers.
    mentions: HashMap<(String, String), Range<usize>>,
}

impl Joiner<'_> {
    /// A saved report may repeat a requirement, if it says the same.
    fn add_requirement(
        &mut self,
        span: Range<usize>,
        new: Requirement,
        saved: bool,
    ) -> Result<(), ReadError> {
        let id = new.id().to_owned();
        match self.requirements.get(&id) {
            _ if id.trim().is_empty() => Err(self.manifest.error(span, "this requirement has a blank `id`")),
            Some(known) if saved && *known == new => Ok(()),
            Some(_) => Err(self.manifest.error(span, CaseError::DuplicateRequirement { requirement: id })),
            None => {
                self.requirements.insert(id, new);
                Ok(())
            }
        }
    }

    fn add_report(&mut self, id: &Word, claims: Vec<Claim>) -> Result<(), ReadError> {
        let range = self.claims.len()..self.claims.len() + claims.len();
        self.name(id.get_ref(), Named { claims: range, is_report: true, span: id.span() })?;
        claims.into_iter().try_for_each(|claim| self.add_claim(id.span(), claim))
    }

    fn add_claim(&mut self, span: Range<usize>, claim: Claim) -> Result<(), ReadError> {
        let index = self.claims.len();
        self.name(claim.id(), Named { claims: index..index + 1, is_report: false, span })?;
        self.claims.push(Some(claim));
        Ok(())
    }

    fn name(&mut self, id: &str, named: Named) -> Result<(), ReadError> {
        let span = named.span.clone();
        match self.names.insert(id.to_owned(), named) {
            Some(_) => Err(self.manifest.error(span, format!("the identifier `{id}` is used twice"))),
            None => Ok(()),
        }
    }

    fn mention(&mut self, claim: &str, subject: &str, written: &Word) {
        self.mentions.insert((claim.to_owned(), subject.to_owned()), written.span());
    }

    fn link(&mut self, link: &Link) -> Result<(), ReadError> {
        let mut premises: Vec<(String, &Word, Option<&Scope>)> = Vec::new();
        let plain = link.premises.iter().filter(|premise| !link.uses.contains_key(*premise));
        for (word, at) in
            plain.map(|word| (word, None)).chain(link.uses.iter().map(|(word, at)| (word, Some(at))))
        {
            premises.extend(self.ids(self.find(word)?).map(|id| (id.to_owned(), word, at)));
        }
        if let Some(unknown) = link.supports.iter().find(|id| !self.requirements.contains_key(id.get_ref())) {
            let error = CaseError::UnknownRequirement {
                claim: link.claim.to_string(),
                requirement: unknown.to_string(),
            };
            return Err(self.manifest.error(unknown.span(), error));
        }
        let target = self.find(&link.claim)?;
        let whole_report = target.is_report;
        let is_warrant = |claim: &Claim| claim.role() == Role::Warrant;
        let has_results = !self.claims[target.claims.clone()].iter().flatten().all(is_warrant);
        for index in target.claims.clone() {
            // What a run took as given is no evidence for a requirement, and needs no premises.
            let result = |claim: &mut Claim| !whole_report || claim.role() != Role::Assumption;
            let Some(mut claim) = self.claims[index].take_if(result) else { continue };
            for (id, word, at) in &premises {
                self.mention(claim.id(), id, word);
                claim = match at {
                    Some(at) => claim.resting_on_at(id, Scope::clone(at)),
                    None => claim.resting_on(id),
                };
            }
            // These stand beneath the run's results, and lack the limits of scope that those have.
            let is_given = claim.label() == Some(Label::Assumed) || (has_results && is_warrant(&claim));
            let supports = link.supports.iter().filter(|_| !(whole_report && is_given));
            self.claims[index] = Some(supports.map(Word::get_ref).fold(claim, Claim::supporting));
        }
        Ok(())
    }

    fn ids(&self, named: &Named) -> impl Iterator<Item = &str> {
        self.claims[named.claims.clone()].iter().flatten().map(Claim::id)
    }

    fn find(&self, id: &Word) -> Result<&Named, ReadError> {
        const LISTED: usize = 10;
        self.names.get(id.get_ref()).ok_or_else(|| {
            let mut message = format!("`{id}` is neither a claim nor a report of the case");
            if let Some(report) = id.get_ref().split_once('/').and_then(|(report, _)| self.names.get(report))
            {
                message += &format!(
                    "; that report's claims include {}",
                    words::join(self.ids(report).take(LISTED), ", ")
                );
            }
            self.manifest.error(id.span(), message)
        })
    }

    fn place(&self, error: &CaseError) -> ReadError {
        let mention =
            |claim: &String, subject: &String| self.mentions.get(&(claim.clone(), subject.clone())).cloned();
        let span = match error {
            CaseError::NotCoverable { claim, subject, .. } => mention(claim, subject),
            CaseError::Circular { cycle } => cycle
                .iter()
                .zip(cycle.iter().cycle().skip(1))
                .find_map(|(claim, premise)| mention(claim, premise)),
            CaseError::Blank { claim, .. } => self.names.get(claim).map(|named| named.span.clone()),
            _ => None,
        };
        self.manifest.error(span.unwrap_or(0..0), error)
    }
}
