//! `certes check`: a model's own specifications, or requirements as they are written.

use std::path::PathBuf;

use certes_base::Budget;
use certes_syntax::Diagnostic;

use super::model::{Language, ModelOptions};
use super::{scan, smv, tla};
use crate::question::ask;
use crate::report::Report;
use crate::requirement::RequirementArgs;
use crate::trace_file::FileOptions;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model. With --mtl or --requirements, its own specifications are set aside
    file: PathBuf,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    options: ModelOptions,
    /// How far a REAL in a controller's log may be from the controller's own
    #[arg(long, value_name = "NUMBER", default_value = "0.000001", value_parser = scan::tolerance)]
    tolerance: certes_controller::BigRational,
    #[command(flatten)]
    tla: tla::CheckOptions,
    #[command(flatten, next_help_heading = "Logs")]
    log: FileOptions,
}

pub(crate) fn run(mut args: Args, budget: &Budget) -> Result<Report, Diagnostic> {
    args.options.settle_tick(&args.file, &mut args.requirements.formula.tick)?;
    let Args { file, options, .. } = &args;
    match (options.language(file)?, args.requirements.read(options.for_requirements(file)?)?) {
        (Language::Tla, None) => tla::check(file, options, &args.tla, &args.log, budget),
        (Language::Scan, None) if !args.tla.has_options_of_its_own() => scan::check(
            file,
            options,
            args.tla.trace.as_deref().map(|path| scan::Log {
                path,
                options: &args.log,
                tolerance: &args.tolerance,
            }),
            budget,
        ),
        (Language::Scan, None) => {
            Err(Diagnostic::error("of the TLA+ options, a controller takes only --trace"))
        }
        _ if args.tla.trace.is_some() || args.tla.has_options_of_its_own() => Err(Diagnostic::error(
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
