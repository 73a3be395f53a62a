//! The subcommands. Each reads its inputs, calls a library and fills in a [`Report`].

mod assure;
mod check;
mod eval;
mod model;
mod scan;
mod smv;
mod tla;
mod translate;
mod verify;
mod weaken;

use certes_base::Budget;
use certes_syntax::Diagnostic;

use crate::report::Report;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Find the strongest bound that a model or a trace meets
    Weaken(weaken::Args),
    /// Judge requirements on recorded runs
    Eval(eval::Args),
    /// Check a model's specifications, or a formula
    Check(check::Args),
    /// Prove the loops, contracts and assertions of programs
    Verify(verify::Args),
    /// Join evidence into one assurance case, and judge it under a profile
    Assure(assure::Args),
    /// Write a formula or a program in another tool's language
    Translate(translate::Args),
}

impl Command {
    pub(crate) fn run(self, allow_vacuous: bool, budget: &Budget) -> Result<Report, Diagnostic> {
        let mut report = match self {
            Self::Weaken(args) => weaken::run(args, budget),
            Self::Eval(args) => eval::run(args, budget),
            Self::Check(args) => check::run(args, budget),
            Self::Translate(args) => translate::run(&args),
            Self::Verify(args) => verify::run(&args, allow_vacuous, budget),
            Self::Assure(args) => assure::run(&args, allow_vacuous),
        }?;
        report.judge_unchecked(allow_vacuous);
        Ok(report)
    }
}
