//! `certes eval`: requirements as they are written, on recorded runs.

use certes_base::Budget;
use certes_lang_requirements::Options;
use certes_model_check::Sweep;
use certes_syntax::Diagnostic;

use crate::question::ask;
use crate::report::Report;
use crate::requirement::RequirementArgs;
use crate::subject::logs::LogFiles;
use crate::trace_file::TraceOptions;

#[derive(Debug, clap::Args)]
#[command(mut_arg("trace", |trace| trace.required(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    requirements: RequirementArgs,
    /// Also write the results as a table
    #[arg(long, value_name = "FILE")]
    csv: Option<std::path::PathBuf>,
    #[command(flatten)]
    traces: TraceOptions,
}

pub(crate) fn run(mut args: Args, budget: &Budget) -> Result<Report, Diagnostic> {
    args.requirements.formula.is_in_time = args.traces.file.is_timed();
    let requirements = args.requirements.required(Options::new().for_logs())?;
    ask(
        &mut LogFiles::new(&args.traces, false, budget),
        &Sweep::default(),
        &requirements,
        (None, args.csv.as_deref()),
        budget,
    )
}
