//! The subcommands. Each reads its inputs, calls a library and fills in a [`Report`].

mod assure;
mod verify;

use certes_base::Budget;
use certes_syntax::Diagnostic;

use crate::report::Report;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Prove the loops, contracts and assertions of programs
    Verify(verify::Args),
    /// Join evidence into one assurance case, and judge it under a profile
    Assure(assure::Args),
}

impl Command {
    pub(crate) fn run(self, budget: &Budget) -> Result<Report, Diagnostic> {
        match self {
            Self::Verify(args) => verify::run(&args, budget),
            Self::Assure(args) => assure::run(&args, budget),
        }
    }
}
