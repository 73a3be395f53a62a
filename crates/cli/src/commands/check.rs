//! `certes check`: a model's own specifications, or requirements as they are written.

use std::path::PathBuf;

use certes_base::Budget;
use certes_syntax::Diagnostic;

use super::model::{Language, ModelOptions};
use super::{smv, tla};
use crate::question::ask;
use crate::report::Report;
use crate::requirement::RequirementArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model. With --mtl or --requirements, its own specifications are set aside
    file: PathBuf,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    options: ModelOptions,
    #[command(flatten)]
    tla: tla::CheckOptions,
}

pub(crate) fn run(args: &Args, budget: &Budget) -> Result<Report, Diagnostic> {
    let Args { file, options, .. } = args;
    match (options.language(file)?, args.requirements.read()?) {
        (Language::Tla, None) => tla::check(file, (options, &args.tla), budget),
        _ if args.tla != tla::CheckOptions::default() => Err(Diagnostic::error(
            "--trace, --keep-going and --fingerprints are for a TLA+ model's own properties",
        )),
        (_, Some(requirements)) => {
            ask(options.open(file)?.as_mut(), &options.sweep()?, &requirements, (None, None), budget)
        }
        (Language::Smv, None) => smv::check(file, options, budget),
        (Language::External(_), None) => {
            Err(Diagnostic::error("another checker is asked only about requirements")
                .with_help("give --mtl or --requirements"))
        }
    }
}
