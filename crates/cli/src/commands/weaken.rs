//! `certes weaken`: the strongest bounds that a model or some runs meet.

use std::path::PathBuf;

use certes_base::Budget;
use certes_lang_requirements::Options;
use certes_syntax::Diagnostic;

use super::model::ModelOptions;
use crate::question::{BoundArgs, ask};
use crate::report::Report;
use crate::requirement::RequirementArgs;
use crate::subject::logs::LogFiles;
use crate::trace_file::TraceOptions;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").args(["model", "trace"]).required(true))]
#[command(mut_arg("trace", |trace| trace.conflicts_with("model_options")))]
pub(crate) struct Args {
    /// The model, all of whose fair runs must meet the bound
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trace_options", "time", "trace_number"])]
    model: Option<PathBuf>,
    #[command(flatten)]
    requirements: RequirementArgs,
    /// Also write the results as a table
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    bounds: BoundArgs,
    #[command(flatten)]
    model_options: ModelOptions,
    #[command(flatten)]
    traces: TraceOptions,
}

pub(crate) fn run(mut args: Args, budget: &Budget) -> Result<Report, Diagnostic> {
    if let Some(model) = &args.model {
        args.model_options.settle_tick(model, &mut args.requirements.formula.tick)?;
    }
    args.requirements.formula.is_in_time = args.traces.file.is_timed();
    let requirements = args.requirements.required(match &args.model {
        Some(model) => args.model_options.for_requirements(model)?,
        None => Options::new().for_logs(),
    })?;
    let sweep = args.model_options.sweep()?;
    let mut origin = match &args.model {
        Some(model) => args.model_options.open(model)?,
        None => Box::new(LogFiles::new(&args.traces, true, budget)),
    };
    ask(origin.as_mut(), &sweep, &requirements, (Some(&args.bounds), args.csv.as_deref()), budget)
}
