//! The requirements that a job is given: one formula, or a file of them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_base::Budget;
use certes_lang_requirements::{Document, Options as Settings};
use certes_lasso::mtl::ltl::{self, ExportError, Syntax};
use certes_lasso::mtl::{Atom, Bindings, Formula, Missing, Template};
use certes_syntax::{Diagnostic, Source};

use crate::findings::Findings;
use crate::options::{Dialect, Options, RequirementOptions};
use crate::premises::Premises;

/// Reads requirements in the unit of what they are judged on.
pub(crate) struct Reader<'a> {
    pub(crate) options: &'a Options,
    pub(crate) tick: Option<Duration>,
    /// Whether bounds are times, as on a log with timestamps.
    pub(crate) is_in_time: bool,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    /// Its identifier and line, if it comes from a file.
    pub(crate) listed: Option<(String, usize)>,
    /// What it says, in words if it has any.
    pub(crate) text: String,
    /// Whether `--bound` changed it from what its file says.
    pub(crate) is_overridden: bool,
    /// Its formula and the text that the atoms point into, or why it has none.
    pub(crate) stated: Result<Stated, Diagnostic>,
}

#[derive(Debug)]
pub(crate) struct Stated {
    pub(crate) source: Source,
    pub(crate) template: Template,
}

/// All that a job is asked about.
#[derive(Debug, Default)]
pub(crate) struct Requirements {
    pub(crate) all: Vec<Requirement>,
    /// What restricts the runs that they are judged on.
    pub(crate) assumed: Premises,
    pub(crate) tick: Option<Duration>,
    files: Vec<PathBuf>,
    /// Why some requirements need an option that was not given. The others are judged all the same.
    misuses: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, tick: options.requirements.tick, is_in_time: false }
    }

    fn given(&self) -> &RequirementOptions {
        &self.options.requirements
    }

    fn bindings(&self) -> Result<Bindings, Diagnostic> {
        if self.tick.is_some_and(|tick| tick.is_zero()) {
            return Err(Diagnostic::error("a tick cannot be zero"));
        }
        let unit = if self.is_in_time { Bindings::new().in_time() } else { Bindings::new() };
        let bindings = self.tick.into_iter().fold(unit, Bindings::with_tick);
        self.given().bounds.iter().try_fold(bindings, |bindings, given| {
            let error = |why: &str| Diagnostic::error(format!("--bound {given}: {why}"));
            let (name, value) = given.split_once('=').ok_or_else(|| error("write NAME=VALUE, as in n=3"))?;
            let steps = bindings.steps(value).map_err(|cause| error(&cause.to_string()))?;
            if bindings.get(name.trim()).is_some() {
                Err(error("the name is given twice"))
            } else {
                Ok(bindings.with(name.trim(), steps))
            }
        })
    }

    fn tick_advice(&self) -> &'static str {
        if self.is_in_time {
            "write a unit, as in 200ms, or give a --tick"
        } else {
            "give one with --tick, or name a log's time column with --time"
        }
    }

    /// A formula whose bounds are steps, with them as times if that is what is judged.
    #[cfg(feature = "smv")]
    fn in_own_unit(&self, formula: Formula<Atom>) -> Result<Formula<Atom>, Diagnostic> {
        let tick = match self.tick {
            _ if !self.is_in_time => return Ok(formula),
            Some(tick) => tick,
            None if formula.intervals().any(|interval| interval.is_metric()) => {
                return Err(Diagnostic::error("SMV's bounds count steps")
                    .with_help("say how long one lasts with --tick"));
            }
            // `[0,0]` and `[0,inf]` are the same at any tick.
            None => Duration::from_secs(1),
        };
        formula.at_tick(tick).map_err(|why| Diagnostic::error(why.to_string()))
    }

    /// A value that no formula uses is likely a slip.
    fn check_bounds_are_used<'s>(&self, used: impl Iterator<Item = &'s Stated>) -> Result<(), Diagnostic> {
        let names = Vec::from_iter(used.flat_map(|stated| stated.template.names()));
        let mut given = self.given().bounds.iter().filter_map(|given| given.split('=').next()).map(str::trim);
        let unused = given.find(|name| !names.contains(name));
        unused.map_or(Ok(()), |name| {
            Err(Diagnostic::error(format!("no formula has a bound named `{name}`")).suggest(name, &names))
        })
    }

    fn formula(&self) -> Result<Option<Stated>, Diagnostic> {
        let Some(text) = &self.given().formula else { return Ok(None) };
        let source = Source::new("--mtl", text);
        let template = match self.given().dialect {
            Dialect::Mtl => Template::parse(source.text(), &self.bindings()?).map_err(|error| {
                let diagnostic = Diagnostic::error(error.to_string()).at(&source, error.span());
                match error.missing() {
                    Some(Missing::Value) => diagnostic.with_help("give it with --bound"),
                    Some(Missing::Tick) => diagnostic.with_help(self.tick_advice()),
                    _ => diagnostic,
                }
            })?,
            #[cfg(feature = "smv")]
            Dialect::Smv => self.in_own_unit(certes_lang_smv::parse_ltl(&source)?)?.into(),
        };
        let stated = Stated { source, template };
        self.check_bounds_are_used([&stated].into_iter()).map(|()| Some(stated))
    }

    /// The formula as another tool's LTL.
    pub(crate) fn export(&self, syntax: Syntax) -> Result<String, Diagnostic> {
        if !self.options.constants.is_empty() {
            return Err(Diagnostic::error("a formula has no constants for --const to set"));
        }
        let stated = self.formula()?.ok_or_else(|| Diagnostic::error("give the formula with --mtl"))?;
        ltl::export(stated.formula(), syntax).map_err(|error| match error {
            ExportError::Atom { span, .. } => Diagnostic::error(error.to_string()).at(&stated.source, span),
            ExportError::Past => Diagnostic::unsupported(error.to_string()),
            _ => Diagnostic::error(error.to_string()),
        })
    }

    /// `None` if there is neither a formula nor a file. `settings` say what a file's requirements are judged on.
    pub(crate) fn read(&self, settings: Settings) -> Result<Option<Requirements>, Diagnostic> {
        if !self.given().map.is_empty() && self.given().file.is_none() && self.options.model.assume.is_empty()
        {
            return Err(Diagnostic::error("--map is for a FRET export in --requirements or --assume"));
        }
        let mut found = Requirements { tick: self.tick, ..Requirements::default() };
        let file = match (&self.given().file, self.formula()?) {
            (Some(file), None) => file,
            (Some(_), Some(_)) => {
                return Err(Diagnostic::error("give a formula or a file of them, not both"));
            }
            (None, None) => return Ok(None),
            (None, Some(stated)) => {
                let stated = Ok(stated);
                found.all.push(Requirement {
                    listed: None,
                    text: String::new(),
                    is_overridden: false,
                    stated,
                });
                return Ok(Some(found));
            }
        };
        let settings = self.with_maps(settings.with_bindings(self.bindings()?), |file| {
            found.files.push(file.into());
            Source::read(file)
        })?;
        let document = Document::parse(&Source::read(file)?, &settings)?;
        found.files.push(file.clone());
        found.all.extend(document.requirements().iter().map(|each| {
            let stated = match each.formula() {
                Ok((template, source)) => Ok(Stated { source: source.clone(), template: template.clone() }),
                Err(why) if each.missing() == Some(Missing::Tick) => {
                    let misuse = why.clone().with_help(self.tick_advice());
                    found.misuses.push(misuse.clone());
                    Err(misuse)
                }
                Err(why) => Err(why.clone()),
            };
            Requirement {
                listed: Some((each.id().to_owned(), each.line())),
                text: each.text().to_owned(),
                is_overridden: each.is_overridden(),
                stated,
            }
        }));
        self.check_bounds_are_used(found.stated())?;
        Ok(Some(found))
    }

    /// The settings with what `--map` says of FRET's names.
    pub(crate) fn with_maps(
        &self,
        settings: Settings,
        mut read: impl FnMut(&Path) -> Result<Source, Diagnostic>,
    ) -> Result<Settings, Diagnostic> {
        self.given().map.iter().try_fold(settings, |settings, map| {
            let is_inline = map.contains('=') && !Path::new(map).exists();
            settings.with_names(&if is_inline { Source::new("--map", map) } else { read(Path::new(map))? })
        })
    }

    pub(crate) fn required(&self, settings: Settings) -> Result<Requirements, Diagnostic> {
        self.read(settings)?.ok_or_else(|| {
            Diagnostic::error("give a formula with --mtl, or a file of them with --requirements")
        })
    }
}

impl Requirements {
    pub(crate) fn stated(&self) -> impl Iterator<Item = &Stated> {
        self.all.iter().filter_map(|each| each.stated.as_ref().ok())
    }

    /// Every atom, with the text that it points into.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = (&Atom, &Source)> {
        let all = self.stated().chain(self.assumed.stated());
        all.flat_map(|stated| stated.formula().atoms().map(|atom| (atom, &stated.source)))
    }

    /// The formula of `--mtl`.
    pub(crate) fn only(&self) -> Option<&Stated> {
        self.all.first().filter(|first| first.listed.is_none())?.stated.as_ref().ok()
    }

    /// Records the files and the requirements' identifiers.
    pub(crate) fn enter(&self, findings: &mut Findings) {
        self.files.iter().for_each(|file| findings.add_input(file, &Budget::unlimited()));
        self.misuses.iter().for_each(|misuse| findings.report.add_diagnostic(misuse.clone()));
        for requirement in &self.all {
            let Some((id, _)) = &requirement.listed else { continue };
            let text = match &requirement.stated {
                _ if !requirement.text.is_empty() => &requirement.text,
                Ok(stated) => &stated.formula().to_string(),
                Err(_) => "(no formula)",
            };
            findings.dossier.add_requirement(id, text);
        }
    }

    pub(crate) fn file(&self) -> Option<&PathBuf> {
        self.files.last()
    }
}

impl Stated {
    pub(crate) fn formula(&self) -> &Formula<Atom> {
        self.template.formula()
    }
}
