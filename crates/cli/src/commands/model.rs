//! What `check` and `weaken` need to know of a model besides its file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_model_check::smt::Solver;
use certes_model_check::system::{EngineKind, SystemChecker};
use certes_model_check::{Axis, Sweep};
use certes_syntax::Diagnostic;

use super::smv::SmvFile;
use crate::subject::Origin;
use crate::subject::external::External;
use crate::trace_file::extension;

#[derive(Debug, clap::Args)]
#[group(id = "model_options")]
#[command(next_help_heading = "Models")]
pub(crate) struct ModelOptions {
    /// The configuration of a TLA+ model [default: the .cfg file of the same name]
    #[arg(long, value_name = "CFG")]
    pub(super) config: Option<PathBuf>,
    /// Set a constant, or sweep it: W=5, W=3..8, 'Nodes={a},{a,b}'. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUES")]
    constants: Vec<Axis>,
    /// Also look for TLA+ modules in this folder. Repeat it for more folders
    #[arg(long, value_name = "FOLDER")]
    pub(super) module_path: Vec<PathBuf>,
    /// How to search
    #[arg(long, value_enum, default_value_t)]
    pub(super) engine: Engine,
    /// The SMT engine's solver [default: CERTES_SOLVER, else z3 or cvc5 on PATH]
    #[arg(long, value_name = "COMMAND")]
    solver: Option<String>,
    /// How many steps the SMT engine's bounded searches take [default: 100]
    #[arg(long, value_name = "STEPS")]
    depth: Option<usize>,
    /// How to run NuSMV, nuXmv or Spin, if not by that name
    #[arg(long, value_name = "COMMAND")]
    checker: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Engine {
    /// Whichever suits the model
    #[default]
    Auto,
    /// Visit every reachable state
    Explicit,
    /// Work on sets of states, as binary decision diagrams
    Bdd,
    /// Ask an SMT solver: it proves invariants, and refutes the rest to a depth
    Smt,
    /// Ask NuSMV
    Nusmv,
    /// Ask nuXmv
    Nuxmv,
    /// Ask Spin, as for any Promela model
    Spin,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Language {
    Smv,
    Tla,
    Scan,
    /// That of the checker of this name.
    External(&'static str),
}

impl ModelOptions {
    pub(super) fn sweep(&self) -> Result<Sweep, Diagnostic> {
        Sweep::new(self.constants.iter().cloned()).map_err(|error| Diagnostic::error(error.to_string()))
    }

    pub(super) fn language(&self, file: &Path) -> Result<Language, Diagnostic> {
        let misuse = |message: &str| Err(Diagnostic::error(message));
        match (extension(file).as_str(), self.engine) {
            ("tla", _) => Ok(Language::Tla),
            _ if self.config.is_some() || !self.module_path.is_empty() => {
                misuse("--config and --module-path are for TLA+ models")
            }
            ("scan", Engine::Nusmv | Engine::Nuxmv | Engine::Spin) => {
                misuse("only our own engines check controllers")
            }
            ("pml" | "prom" | "promela", Engine::Auto) | (_, Engine::Spin) => Ok(Language::External("spin")),
            ("pml" | "prom" | "promela", _) => misuse("only Spin checks Promela"),
            (_, Engine::Nusmv) => Ok(Language::External("NuSMV")),
            (_, Engine::Nuxmv) => Ok(Language::External("nuXmv")),
            _ if self.checker.is_some() => misuse("--checker is for --engine nusmv, nuxmv or spin"),
            ("smv", _) => Ok(Language::Smv),
            ("scan", _) => Ok(Language::Scan),
            _ => Err(Diagnostic::error(format!("cannot tell the language of {}", file.display()))
                .with_help("a model's name ends in .smv, .tla, .scan or .pml")),
        }
    }

    /// Gives the tick the length that the model has for a step, if it has one. Any other is an error.
    pub(super) fn settle_tick(&self, file: &Path, tick: &mut Option<Duration>) -> Result<(), Diagnostic> {
        if let Language::Scan = self.language(file)? {
            *tick = super::scan::tick(file, &self.sweep()?, *tick)?;
        }
        Ok(())
    }

    /// How to read a file of requirements about the model.
    pub(super) fn for_requirements(
        &self,
        file: &Path,
    ) -> Result<certes_lang_requirements::Options, Diagnostic> {
        let options = certes_lang_requirements::Options::new();
        let is_spin = matches!(self.language(file)?, Language::External("spin"));
        Ok(if is_spin { options.avoiding_past() } else { options })
    }

    /// The model as a subject for requirements.
    pub(super) fn open(&self, file: &Path) -> Result<Box<dyn Origin + '_>, Diagnostic> {
        Ok(match self.language(file)? {
            Language::Smv => Box::new(SmvFile::open(file, self)?),
            Language::Scan => Box::new(super::scan::ScanFile::open(file, self)?),
            Language::Tla => super::tla::open(file, self)?,
            Language::External(program) => Box::new(External::open(file, program, self.checker.as_deref())?),
        })
    }

    /// Gives a checker of typed systems its engine and that engine's settings.
    pub(super) fn configure(&self) -> Result<impl Fn(SystemChecker) -> SystemChecker, Diagnostic> {
        let solver = self
            .solver
            .as_deref()
            .map(Solver::from_command_line)
            .transpose()
            .map_err(|error| Diagnostic::error(error.to_string()))?;
        let kind = match self.engine {
            Engine::Explicit => EngineKind::Explicit,
            Engine::Bdd => EngineKind::Bdd,
            Engine::Smt => EngineKind::Smt,
            Engine::Auto | Engine::Nusmv | Engine::Nuxmv | Engine::Spin => EngineKind::Auto,
        };
        Ok(move |checker: SystemChecker| {
            let checker = solver.iter().cloned().fold(checker.with_engine(kind), SystemChecker::with_solver);
            self.depth.into_iter().fold(checker, SystemChecker::with_depth)
        })
    }
}
