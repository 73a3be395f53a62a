//! `certes verify`: the loops, contracts and assertions of programs.

mod controller;
mod expectations;
mod explain;
mod floor;
pub(crate) mod heyvl;
mod logika;
mod obligations;
pub(crate) mod solver;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use certes_base::Budget;
use certes_smt_bridge::{Pool, Query};
use certes_syntax::{Diagnostic, Source, lex};

use crate::evidence::Dossier;
use crate::report::{Report, Verdict};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The programs: .sc, .logika, .heyvl or .scan
    #[arg(required_unless_present = "explain", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the facts and sequents at this line. For HeyVL, the expectation before each statement [default: all lines]
    #[arg(long, value_name = "LINE", num_args = 0..=1, default_missing_value = "", value_parser = Explain::parse)]
    explain: Option<Explain>,
    /// List the obligations that hold too
    #[arg(long)]
    all: bool,
    /// Follow this many iterations of each loop in the search for a failing execution
    #[arg(long, value_name = "N", default_value_t = 16)]
    unroll: usize,
    #[command(flatten)]
    solver: solver::SolverArgs,
    #[command(flatten)]
    controller: controller::ControllerArgs,
    #[command(flatten)]
    floor: floor::FloorArgs,
}

#[derive(Clone, Debug)]
enum Explain {
    Line(NonZeroUsize),
    /// With the file, if that came where the line would.
    Everything(Option<PathBuf>),
}

impl Explain {
    fn parse(text: &str) -> Result<Self, std::num::ParseIntError> {
        if text.is_empty() || Language::of(text.as_ref()).is_ok() {
            return Ok(Self::Everything(Some(text).filter(|text| !text.is_empty()).map(PathBuf::from)));
        }
        text.parse().map(Self::Line)
    }

    fn line(&self) -> Result<usize, Diagnostic> {
        let Self::Line(line) = self else {
            return Err(Diagnostic::error("--explain needs a line for this language"));
        };
        Ok(line.get())
    }
}

/// What the files of one run share.
struct Run<'a> {
    args: &'a Args,
    allow_vacuous: bool,
    budget: &'a Budget,
    /// A missing solver matters only once a file has been read without error.
    pool: Result<Pool, Diagnostic>,
    profile: Option<certes_assurance::Profile>,
    report: Report,
    dossier: Dossier,
}

pub(crate) fn run(args: &Args, allow_vacuous: bool, budget: &Budget) -> Result<Report, Diagnostic> {
    let explained = if let Some(Explain::Everything(file)) = &args.explain { file.as_ref() } else { None };
    let files = Vec::from_iter(explained.into_iter().chain(&args.files));
    if args.explain.is_some() && files.len() != 1 {
        return Err(Diagnostic::error("--explain takes one file"));
    }
    let mut run = Run {
        args,
        allow_vacuous,
        budget,
        pool: args.solver.pool(),
        profile: args.floor.profile()?.map(|profile| super::assure::allowing(profile, allow_vacuous)),
        report: Report::new(),
        dossier: Dossier::default(),
    };
    let mut worst = Verdict::Holds;
    for file in files {
        // While a file is verified, the report's verdict is that file's.
        run.report.verdict = Verdict::Holds;
        if let Err(diagnostic) = run.file(file) {
            run.report.add_diagnostic(diagnostic);
            run.report.say(format!("{}: {}", file.display(), run.report.verdict.word()));
        }
        worst = worst.max(run.report.verdict);
    }
    run.report.verdict = worst;
    let case = run.dossier.finish(&mut run.report)?;
    if let Some(profile) = run.profile.filter(|_| worst != Verdict::Rejected) {
        floor::enforce(&profile, case, &mut run.report)?;
    }
    Ok(run.report)
}

enum Language {
    Heyvl,
    Logika,
    Scan,
}

impl Language {
    fn of(file: &Path) -> Result<Self, Diagnostic> {
        match file.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("heyvl") => Ok(Self::Heyvl),
            Some("sc" | "logika" | "slang" | "scala") => Ok(Self::Logika),
            Some("scan") => Ok(Self::Scan),
            _ => {
                let unknown = Diagnostic::error(format!("cannot tell the language of {}", file.display()));
                Err(unknown
                    .with_help("Logika ends in .sc or .logika, HeyVL in .heyvl, and a controller in .scan"))
            }
        }
    }
}

/// A program's obligations as one script. Each `unsat` that a solver answers proves one.
pub(crate) fn smtlib(file: &Path) -> Result<String, Diagnostic> {
    let queries = match Language::of(file)? {
        Language::Heyvl => heyvl::queries(&Source::read(file)?)?,
        Language::Logika => logika::queries(&Source::read(file)?)?,
        Language::Scan => {
            return Err(Diagnostic::unsupported("a controller's proofs are searches, not one script"));
        }
    };
    let texts: Result<Vec<_>, _> = queries.iter().map(Query::to_smtlib).collect();
    Ok(texts.map_err(|error| Diagnostic::error(error.to_string()))?.join("(reset)\n"))
}

impl Run<'_> {
    fn file(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let language = Language::of(file)?;
        self.dossier.begin_file(file, &self.report);
        let source = Source::read(file)?;
        // It would be a program with nothing to prove, but is more likely a save or an export that failed.
        if source.text().chars().all(lex::is_blank) {
            return Err(Diagnostic::error(format!("{} is empty", source.name())));
        }
        match language {
            Language::Scan => controller::verify(self, &source),
            _ if !self.args.controller.constants.is_empty() => {
                Err(Diagnostic::error("--const is for controllers"))
            }
            Language::Heyvl => heyvl::verify(self, &source),
            Language::Logika => logika::verify(self, &source),
        }
    }

    /// The verdict on the present file, once its claims are in.
    fn verdict(&mut self) -> Verdict {
        self.report.judge_unchecked(self.allow_vacuous);
        self.report.verdict
    }

    fn pool(&self) -> Result<&Pool, Diagnostic> {
        self.pool.as_ref().map_err(Diagnostic::clone)
    }
}
