//! `certes verify`: the loops, contracts and assertions of programs.

mod explain;
mod logika;
mod obligations;
pub(crate) mod solver;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use certes_base::Budget;
use certes_smt_bridge::{Pool, Query};
use certes_syntax::{Diagnostic, Source};

use crate::evidence::Dossier;
use crate::report::{Report, Verdict};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The programs: .sc or .logika
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the facts known at this line, and the sequent of each obligation there
    #[arg(long, value_name = "LINE")]
    explain: Option<NonZeroUsize>,
    /// List the obligations that hold too
    #[arg(long)]
    all: bool,
    /// Follow this many iterations of each loop in the search for a failing execution
    #[arg(long, value_name = "N", default_value_t = 16)]
    unroll: usize,
    #[command(flatten)]
    solver: solver::SolverArgs,
}

/// What the files of one run share.
struct Run<'a> {
    args: &'a Args,
    budget: &'a Budget,
    /// A missing solver matters only once a file has been read without error.
    pool: Result<Pool, Diagnostic>,
    report: Report,
    dossier: Dossier,
}

pub(crate) fn run(args: &Args, budget: &Budget) -> Result<Report, Diagnostic> {
    if args.explain.is_some() && args.files.len() > 1 {
        return Err(Diagnostic::error("--explain takes one file"));
    }
    let mut run =
        Run { args, budget, pool: args.solver.pool(), report: Report::new(), dossier: Dossier::default() };
    let mut worst = Verdict::Holds;
    for file in &args.files {
        // While a file is verified, the report's verdict is that file's.
        run.report.verdict = Verdict::Holds;
        if let Err(diagnostic) = run.file(file) {
            run.report.add_diagnostic(diagnostic);
            run.report.say(format!("{}: {}", file.display(), run.report.verdict.word()));
        }
        worst = worst.max(run.report.verdict);
    }
    run.report.verdict = worst;
    run.dossier.finish(&mut run.report)?;
    Ok(run.report)
}

enum Language {
    Logika,
}

impl Language {
    fn of(file: &Path) -> Result<Self, Diagnostic> {
        match file.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("sc" | "logika" | "slang" | "scala") => Ok(Self::Logika),
            _ => {
                let unknown = Diagnostic::error(format!("cannot tell the language of {}", file.display()));
                Err(unknown.with_help("a Logika program ends in .sc or .logika"))
            }
        }
    }
}

/// A program's obligations as one script. Each `unsat` that a solver answers proves one.
pub(crate) fn smtlib(file: &Path) -> Result<String, Diagnostic> {
    let queries = match Language::of(file)? {
        Language::Logika => logika::queries(&Source::read(file)?)?,
    };
    let texts: Result<Vec<_>, _> = queries.iter().map(Query::to_smtlib).collect();
    Ok(texts.map_err(|error| Diagnostic::error(error.to_string()))?.join("(reset)\n"))
}

impl Run<'_> {
    fn file(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let language = Language::of(file)?;
        self.dossier.begin_file(file);
        let source = Source::read(file)?;
        match language {
            Language::Logika => logika::verify(self, &source),
        }
    }

    fn pool(&self) -> Result<&Pool, Diagnostic> {
        self.pool.as_ref().map_err(Diagnostic::clone)
    }
}
