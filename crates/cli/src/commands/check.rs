//! `certes check`: a model's own specifications, or one formula.

use std::path::PathBuf;

use certes_base::Budget;
use certes_syntax::Diagnostic;

use super::model::{Language, ModelOptions};
use super::{smv, tla};
use crate::report::Report;
use crate::requirement::{Dialect, Requirement};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model
    file: PathBuf,
    /// Check this formula, and not the model's own specifications
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    mtl: Option<String>,
    /// The formula's syntax
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    #[command(flatten)]
    options: ModelOptions,
    #[command(flatten)]
    tla: tla::CheckOptions,
}

pub(crate) fn run(args: &Args, budget: &Budget) -> Result<Report, Diagnostic> {
    let requirement = args.mtl.as_ref().map(|text| Requirement::parse(text, args.dialect)).transpose()?;
    match args.options.language(&args.file)? {
        Language::Tla => tla::check(&args.file, (&args.options, &args.tla), requirement.as_ref(), budget),
        _ if args.tla != tla::CheckOptions::default() => {
            Err(Diagnostic::error("--trace, --keep-going and --fingerprints are for TLA+ models"))
        }
        Language::Smv => smv::check(&args.file, &args.options, requirement.as_ref(), budget),
    }
}
