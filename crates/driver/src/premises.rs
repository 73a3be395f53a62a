//! Requirements that are taken as given: those of `--assume`, and of a file that is the model.

use std::collections::HashSet;

use certes_assurance::{Claim, Evidence};
use certes_lang_requirements::{Declaration, Document, Options as Settings, Requirement};
use certes_lasso::mtl::{Atom, Bindings, Formula, Missing};
use certes_syntax::{Diagnostic, Source};

use crate::findings::Findings;
use crate::requirement::{Reader, Stated};

#[derive(Debug)]
pub(crate) struct Premise {
    /// No other has it, even in another file.
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) line: usize,
    text: String,
    pub(crate) stated: Result<Stated, Diagnostic>,
}

#[derive(Debug, Default)]
pub(crate) struct Premises {
    pub(crate) all: Vec<Premise>,
    pub(crate) declarations: Vec<Declaration>,
    /// Of FRET's internal variables.
    pub(crate) definitions: Vec<Premise>,
    /// The identifiers that `--without` took out.
    pub(crate) left_out: Vec<String>,
    taken: HashSet<String>,
}

impl Premise {
    fn new(id: String, requirement: &Requirement, file: &Source) -> Self {
        let stated = match requirement.formula() {
            Ok((template, source)) => Ok(Stated { source: source.clone(), template: template.clone() }),
            Err(why) if requirement.missing() == Some(Missing::Tick) => {
                Err(why.clone().with_help("give one with --tick"))
            }
            Err(why) => Err(why.clone()),
        };
        let text = if requirement.is_overridden() { "" } else { requirement.text() };
        Self { id, file: file.name().to_owned(), line: requirement.line(), text: text.to_owned(), stated }
    }

    pub(crate) fn origin(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub(crate) fn claim(&self) -> Claim {
        let text = match &self.stated {
            Ok(stated) if self.text.is_empty() => &stated.formula().to_string(),
            _ => &self.text,
        };
        let evidence = Evidence::assumed(format!("a requirement of {}", self.file));
        Claim::new(&self.id, format!("{}: {text}", self.id), evidence).with_origin(self.origin())
    }

    /// Its formula in a model's own terms.
    pub(crate) fn lowered<A>(
        &self,
        mut lower: impl FnMut(&Atom, &Source) -> Result<A, Diagnostic>,
    ) -> Result<Formula<A>, Diagnostic> {
        let stated = self.stated.as_ref().map_err(Diagnostic::clone)?;
        stated.formula().try_map(|atom| lower(atom, &stated.source))
    }

    /// Why no answer can be given while it cannot be used: without it there would be runs too many.
    pub(crate) fn blocking(&self, why: Diagnostic) -> Diagnostic {
        match &self.stated {
            Err(_) if why.severity() == certes_syntax::Severity::Unsupported => {
                why.with_help(format!("leave it out with --without '{}'", self.id))
            }
            _ => why,
        }
    }
}

impl Premises {
    /// Those of `--assume`.
    pub(crate) fn assumed(
        reader: &Reader<'_>,
        settings: Settings,
        findings: &mut Findings,
    ) -> Result<Self, Diagnostic> {
        Self::default().with_assumed(reader, settings, findings)
    }

    /// Adds those of `--assume`, and takes out those of `--without`.
    pub(crate) fn with_assumed(
        mut self,
        reader: &Reader<'_>,
        settings: Settings,
        findings: &mut Findings,
    ) -> Result<Self, Diagnostic> {
        let plain =
            settings.with_bindings(reader.tick.into_iter().fold(Bindings::new(), Bindings::with_tick));
        let mapped = reader.with_maps(plain.clone(), |file| findings.read(file))?;
        for file in &reader.options.model.assume {
            let source = findings.read(file)?;
            // A map may be meant for the other files, unless there are none.
            let is_mapped = Document::is_export(&source)
                || reader.options.requirements.file.is_none() && reader.options.model.assume.len() == 1;
            self.add(&source, if is_mapped { &mapped } else { &plain })?;
        }
        for pattern in &reader.options.model.without {
            let matching = Vec::from_iter(self.all.extract_if(.., |premise| fits(pattern, &premise.id)));
            if matching.is_empty() && !self.left_out.iter().any(|id| fits(pattern, id)) {
                let error = Diagnostic::error(format!(
                    "--without {pattern}: no requirement that is given has that identifier"
                ));
                return Err(error.suggest(pattern, self.all.iter().map(|premise| &premise.id)));
            }
            self.left_out.extend(matching.into_iter().map(|premise| premise.id));
        }
        Ok(self)
    }

    pub(crate) fn add(&mut self, source: &Source, settings: &Settings) -> Result<(), Diagnostic> {
        let document = Document::parse(source, settings)?;
        for requirement in document.requirements() {
            let mut id = requirement.id().to_owned();
            for number in 2.. {
                if self.taken.insert(id.clone()) {
                    break;
                }
                id = format!("{}#{number}", requirement.id());
            }
            self.all.push(Premise::new(id, requirement, source));
        }
        self.declarations.extend_from_slice(document.declarations());
        self.definitions.extend(
            document.definitions().iter().map(|each| Premise::new(each.id().to_owned(), each, source)),
        );
        Ok(())
    }

    pub(crate) fn stated(&self) -> impl Iterator<Item = &Stated> {
        self.all.iter().filter_map(|each| each.stated.as_ref().ok())
    }

    pub(crate) fn claims(&self) -> Vec<Claim> {
        self.all.iter().map(Premise::claim).collect()
    }

    /// All as one formula in a model's own terms, if there are any.
    pub(crate) fn conjunction<A>(
        &self,
        mut lower: impl FnMut(&Atom, &Source) -> Result<A, Diagnostic>,
    ) -> Result<Option<Formula<A>>, Diagnostic> {
        let each =
            self.all.iter().map(|premise| premise.lowered(&mut lower).map_err(|why| premise.blocking(why)));
        Ok(each.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(Formula::and))
    }
}

/// Whether an identifier is a pattern in which `*` stands for any text.
fn fits(pattern: &str, id: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == id };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = id.strip_prefix(start).and_then(|id| id.strip_suffix(end));
    between.and_then(|id| middle.split('*').try_fold(id, |id, piece| Some(id.split_once(piece)?.1))).is_some()
}
