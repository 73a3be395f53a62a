//! The requirements that a command is given: one formula, or a file of them.

use std::path::PathBuf;
use std::time::Duration;

use certes_lang_requirements::{Document, Options};
use certes_lasso::mtl::{self, Atom, Bindings, Formula, Interval, Missing, Template};
use certes_syntax::{Diagnostic, Source};

use crate::findings::{Findings, Heading};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Dialect {
    /// `p U[a,b] q` needs `p` from offset `a` on
    #[default]
    Mtl,
    /// The syntax and meaning of NuSMV's LTLSPEC
    Smv,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct FormulaArgs {
    #[arg(help = "The requirement, such as 'G(call -> F[0,30] served)'")]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    mtl: Option<String>,
    /// The formula's syntax
    #[arg(long, value_enum, default_value_t, requires = "mtl")]
    dialect: Dialect,
    /// The value of a named bound, as in `F[0,n]`: n=3, or n=2s. Repeat it for more names
    #[arg(long, value_name = "NAME=VALUE")]
    bound: Vec<String>,
    /// How long a step lasts, such as 10ms, so that bounds may be written as times
    #[arg(long, value_name = "TIME", value_parser = tick)]
    pub(crate) tick: Option<Duration>,
    /// Whether bounds are times, as on a log with timestamps.
    #[arg(skip)]
    pub(crate) is_in_time: bool,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct RequirementArgs {
    #[command(flatten)]
    pub(crate) formula: FormulaArgs,
    /// A file of named formulas, or FRET's JSON export
    #[arg(long, value_name = "FILE", conflicts_with = "mtl")]
    requirements: Option<PathBuf>,
    /// What a FRET name means here: NAME=MEANING, or a file of such lines. Repeat it for more
    #[arg(long, value_name = "FILE", requires = "requirements")]
    map: Vec<String>,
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

/// All that a command is asked about.
#[derive(Debug, Default)]
pub(crate) struct Requirements {
    pub(crate) all: Vec<Requirement>,
    pub(crate) tick: Option<Duration>,
    files: Vec<PathBuf>,
    /// Why some requirements need an option that was not given. The others are judged all the same.
    misuses: Vec<Diagnostic>,
}

fn tick(text: &str) -> Result<Duration, String> {
    let tick = mtl::parse_duration(text).map_err(|error| error.to_string())?;
    if tick.is_zero() { Err("a tick cannot be zero".into()) } else { Ok(tick) }
}

impl FormulaArgs {
    fn bindings(&self) -> Result<Bindings, Diagnostic> {
        let unit = if self.is_in_time { Bindings::new().in_time() } else { Bindings::new() };
        let bindings = self.tick.into_iter().fold(unit, Bindings::with_tick);
        self.bound.iter().try_fold(bindings, |bindings, given| {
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
    fn in_own_unit(&self, formula: Formula<Atom>) -> Result<Formula<Atom>, Diagnostic> {
        let tick = match self.tick {
            _ if !self.is_in_time => return Ok(formula),
            Some(tick) => tick,
            None if formula.intervals().any(Interval::is_metric) => {
                return Err(Diagnostic::error("SMV's bounds count steps")
                    .with_help("say how long one lasts with --tick"));
            }
            // `[0,0]` and `[0,inf]` are the same at any tick.
            None => Duration::from_secs(1),
        };
        formula.at_tick(tick).map_err(|why| Diagnostic::error(why.to_string()))
    }

    /// A value that no formula uses is likely a slip.
    fn check_bounds_are_used<'a>(&self, used: impl Iterator<Item = &'a Stated>) -> Result<(), Diagnostic> {
        let names = Vec::from_iter(used.flat_map(|stated| stated.template.names()));
        let unused = self
            .bound
            .iter()
            .filter_map(|given| given.split('=').next())
            .map(str::trim)
            .find(|name| !names.contains(name));
        unused.map_or(Ok(()), |name| {
            Err(Diagnostic::error(format!("no formula has a bound named `{name}`")).suggest(name, &names))
        })
    }

    pub(crate) fn parse(&self) -> Result<Option<Stated>, Diagnostic> {
        let Some(text) = &self.mtl else { return Ok(None) };
        let source = Source::new("--mtl", text);
        let template = match self.dialect {
            Dialect::Mtl => Template::parse(source.text(), &self.bindings()?).map_err(|error| {
                let diagnostic = Diagnostic::error(error.to_string()).at(&source, error.span());
                match error.missing() {
                    Some(Missing::Value) => diagnostic.with_help("give it with --bound"),
                    Some(Missing::Tick) => diagnostic.with_help(self.tick_advice()),
                    _ => diagnostic,
                }
            })?,
            Dialect::Smv => self.in_own_unit(certes_lang_smv::parse_ltl(&source)?)?.into(),
        };
        let stated = Stated { source, template };
        self.check_bounds_are_used([&stated].into_iter()).map(|()| Some(stated))
    }
}

impl RequirementArgs {
    /// `None` if there is neither a formula nor a file. `options` say what a file's requirements are judged on.
    pub(crate) fn read(&self, options: Options) -> Result<Option<Requirements>, Diagnostic> {
        let mut found = Requirements { tick: self.formula.tick, ..Requirements::default() };
        let Some(file) = &self.requirements else {
            let only = |stated| Requirement {
                listed: None,
                text: String::new(),
                is_overridden: false,
                stated: Ok(stated),
            };
            return Ok(self.formula.parse()?.map(|stated| Requirements { all: vec![only(stated)], ..found }));
        };
        let mut options = options.with_bindings(self.formula.bindings()?);
        for map in &self.map {
            let is_inline = map.contains('=') && !std::path::Path::new(map).exists();
            found.files.extend((!is_inline).then(|| map.into()));
            options = options.with_names(&if is_inline {
                Source::new("--map", map)
            } else {
                Source::read(map)?
            })?;
        }
        let document = Document::parse(&Source::read(file)?, &options)?;
        found.files.push(file.clone());
        found.all.extend(document.requirements().iter().map(|each| {
            let stated = match each.formula() {
                Ok((template, source)) => Ok(Stated { source: source.clone(), template: template.clone() }),
                Err(why) if each.missing() == Some(Missing::Tick) => {
                    let misuse = why.clone().with_help(self.formula.tick_advice());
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
        self.formula.check_bounds_are_used(found.stated())?;
        Ok(Some(found))
    }

    pub(crate) fn required(&self, options: Options) -> Result<Requirements, Diagnostic> {
        self.read(options)?.ok_or_else(|| {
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
        self.stated().flat_map(|stated| stated.formula().atoms().map(|atom| (atom, &stated.source)))
    }

    /// The formula of `--mtl`.
    pub(crate) fn only(&self) -> Option<&Stated> {
        self.all.first().filter(|first| first.listed.is_none())?.stated.as_ref().ok()
    }

    /// Records the files and the requirements' identifiers.
    pub(crate) fn enter(&self, findings: &mut Findings) {
        self.files.iter().for_each(|file| findings.dossier.add_input(file));
        self.misuses.iter().for_each(|misuse| findings.report.add_diagnostic(misuse.clone()));
        for requirement in &self.all {
            let formula = requirement
                .stated
                .as_ref()
                .map_or("(no formula)".to_owned(), |stated| stated.formula().to_string());
            let text = if requirement.text.is_empty() { &formula } else { &requirement.text };
            requirement.listed.iter().for_each(|(id, _)| findings.dossier.add_requirement(id, text));
        }
    }

    pub(crate) fn file(&self) -> Option<&PathBuf> {
        self.files.last()
    }
}

impl Requirement {
    /// The heading of a claim that `statement` holds.
    pub(crate) fn heading(&self, statement: String) -> Heading {
        let (name, line) =
            self.listed.as_ref().map_or((statement.clone(), None), |(id, line)| (id.clone(), Some(*line)));
        Heading { name, kind: "mtl", line, statement }
    }
}

impl Stated {
    pub(crate) fn formula(&self) -> &Formula<Atom> {
        self.template.formula()
    }
}
