//! `certes weaken`: the strongest bound that a model or a trace meets.

use std::path::PathBuf;

use certes_base::Budget;
use certes_lasso::mtl::Path;
use certes_syntax::Diagnostic;

use super::model::{Language, ModelOptions};
use super::{smv, tla, trace};
use crate::report::Report;
use crate::requirement::{Dialect, Requirement};
use crate::trace_file::TraceOptions;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub(crate) struct Args {
    /// The model, all of whose fair runs must meet the bound
    #[arg(long, value_name = "FILE", group = "subject", conflicts_with = "trace_options")]
    model: Option<PathBuf>,
    /// One run: CSV, JSON Lines, or a NuSMV trace
    #[arg(long, value_name = "FILE", group = "subject", conflicts_with = "model_options")]
    trace: Option<PathBuf>,
    /// The requirement, such as 'G(call -> F[0,30] served)'
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    mtl: String,
    /// The operator to weaken, if there are several: 0 is a left or only operand, 1 a right one
    #[arg(long, value_name = "0,1")]
    path: Option<Path>,
    /// The formula's syntax
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    #[command(flatten)]
    model_options: ModelOptions,
    #[command(flatten)]
    trace_options: TraceOptions,
}

pub(crate) fn run(args: &Args, budget: &Budget) -> Result<Report, Diagnostic> {
    let requirement = Requirement::parse(&args.mtl, args.dialect)?;
    let context = requirement.context(args.path.as_ref())?;
    match (&args.model, &args.trace) {
        (Some(model), _) => match args.model_options.language(model)? {
            Language::Tla => tla::weaken(model, &args.model_options, &requirement, &context, budget),
            Language::Smv => smv::weaken(model, &args.model_options, &requirement, &context, budget),
        },
        (_, Some(file)) => trace::weaken(file, &args.trace_options, &requirement, &context, budget),
        (None, None) => unreachable!("the group is required"),
    }
}
