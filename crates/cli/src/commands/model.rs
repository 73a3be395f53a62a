//! What `check` and `weaken` need to know of a model besides its file.

use std::path::{Path, PathBuf};

use certes_model_check::system::EngineKind;
use certes_model_check::{Axis, Sweep};
use certes_syntax::Diagnostic;

use crate::trace_file::extension;

#[derive(Debug, clap::Args)]
#[group(id = "model_options")]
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
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Language {
    Smv,
    Tla,
}

impl Engine {
    pub(super) fn kind(self) -> EngineKind {
        match self {
            Self::Auto => EngineKind::Auto,
            Self::Explicit => EngineKind::Explicit,
            Self::Bdd => EngineKind::Bdd,
        }
    }
}

impl ModelOptions {
    pub(super) fn sweep(&self) -> Result<Sweep, Diagnostic> {
        Sweep::new(self.constants.iter().cloned()).map_err(|error| Diagnostic::error(error.to_string()))
    }

    pub(super) fn language(&self, file: &Path) -> Result<Language, Diagnostic> {
        match extension(file).as_str() {
            "tla" => Ok(Language::Tla),
            "smv" if self.config.is_some() || !self.constants.is_empty() || !self.module_path.is_empty() => {
                Err(Diagnostic::error("--config, --const and --module-path are for TLA+ models"))
            }
            "smv" => Ok(Language::Smv),
            _ => Err(Diagnostic::error(format!("cannot tell the language of {}", file.display()))
                .with_help("a model's name ends in .smv or .tla")),
        }
    }
}
