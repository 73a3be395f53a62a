//! The subcommands. Each fills in the options, and makes one call.

use std::num::ParseIntError;
use std::path::{Path, PathBuf};

use certes_driver::report::Alert;
use certes_driver::syntax::Diagnostic;
use certes_driver::{Budget, Driver, Explain, Input, Options, Report};

use crate::flags::{
    BoundArgs, ControllerArgs, FileArgs, FloorArgs, FollowArgs, FormulaArgs, GateArgs, ModelArgs,
    RequirementArgs, SolverArgs, TraceArgs,
};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Find the strongest bound that a model or a trace meets
    Weaken(Weaken),
    /// Judge requirements on recorded runs
    Eval(Eval),
    /// Judge requirements on CSV or JSON Lines from standard input, and tell of each violation at once
    Monitor(Monitor),
    /// List the names, types and rates of the signals in a log or a recording
    Signals(Signals),
    /// Check a model's specifications, or a formula
    Check(Check),
    /// Prove the loops, contracts and assertions of programs
    Verify(Verify),
    /// Join evidence into one assurance case, and judge it under a profile
    Assure(Assure),
    /// Write a formula or a program in another tool's language
    Translate(Translate),
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").args(["model", "trace"]).required(true))]
#[command(mut_arg("trace", |trace| trace.conflicts_with("model_options")))]
pub(crate) struct Weaken {
    /// The model or the file of requirements, all of whose fair runs must meet the bound
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trace_options", "time_unit", "dates", "sort", "trace_number", "dbc"])]
    model: Option<PathBuf>,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    bounds: BoundArgs,
    #[command(flatten)]
    search: ModelArgs,
    #[command(flatten)]
    traces: TraceArgs,
    #[command(flatten)]
    gate: GateArgs,
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("trace", |trace| trace.required(true)))]
pub(crate) struct Eval {
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    traces: TraceArgs,
}

#[derive(Debug, clap::Args)]
#[command(mut_args(without_file))]
pub(crate) struct Monitor {
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    traces: TraceArgs,
}

/// A monitor has the flags of `eval`. Those that need a whole file are refused with the reason, and not offered.
fn without_file(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "trace" => flag.hide(true).value_parser(|file: &str| match file {
            "-" => Ok(PathBuf::from(file)),
            _ => Err("a monitor reads standard input"),
        }),
        "time_unit" | "dates" => flag.requires(clap::builder::Resettable::Reset).requires("time"),
        "loop_start" | "per" | "merge" | "sort" | "trace_number" | "dbc" | "channel" => flag.hide(true),
        _ => flag,
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct Signals {
    /// The log, the recording or the bag's folder
    #[arg(value_name = "FILE")]
    trace: PathBuf,
    #[command(flatten)]
    file: FileArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Check {
    /// The model, or requirements to check for consistency. With --mtl or --requirements, its own specifications are set aside
    file: PathBuf,
    /// Go on after a violation, until every property and every instance has its verdict
    #[arg(long)]
    keep_going: bool,
    /// Store 64 bits for each state of a TLA+ model, at a small risk that each claim states
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    fingerprints: bool,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    search: ModelArgs,
    #[command(flatten)]
    log: FollowArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Verify {
    /// The programs: .sc, .logika, .heyvl, .scan or .st
    #[arg(required_unless_present = "explain", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the facts and sequents at this line. For HeyVL, the expectation before each statement [default: all lines]
    #[arg(long, value_name = "LINE", num_args = 0..=1, default_missing_value = "", value_parser = explained)]
    explain: Option<(Explain, Option<PathBuf>)>,
    /// List the obligations that hold too
    #[arg(long)]
    all: bool,
    /// Follow this many iterations of each loop in the search for a failing execution
    #[arg(long, value_name = "N", default_value_t = 16)]
    unroll: usize,
    /// Find the invariants that a Logika program's loops lack, and print them
    #[arg(long)]
    infer: bool,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    controller: ControllerArgs,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    floor: FloorArgs,
}

/// Only a controller has requirements. Any other program would pass without them.
fn misplaced_flag(driver: &Driver, files: &[PathBuf], options: &Options) -> Option<Diagnostic> {
    let asked = &options.requirements;
    let model = &options.model;
    let has_requirements = asked.formula.is_some() || asked.file.is_some() || !model.assume.is_empty();
    if !has_requirements && asked.tick.is_none() && model.node.is_none() {
        return None;
    }
    let is_other = |file: &&PathBuf| {
        driver.language(file, options).is_ok_and(|language| !["scan", "st"].contains(&language.names()[0]))
    };
    let file = files.iter().find(is_other)?.display();
    Some(Diagnostic::error(format!(
        "--mtl, --requirements, --assume, --tick and --node are for controllers, which {file} is not"
    )))
}

/// The line may be left out, so what stands in its place may be the file.
fn explained(text: &str) -> Result<(Explain, Option<PathBuf>), ParseIntError> {
    match text {
        "" => Ok((Explain::Everything, None)),
        file if Driver::new().language(Path::new(file), &Options::default()).is_ok() => {
            Ok((Explain::Everything, Some(file.into())))
        }
        line => Ok((Explain::Line(line.parse()?), None)),
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct Assure {
    /// The TOML manifest of the case
    manifest: PathBuf,
    /// The floor to reach: default, pilot, float64, or one that the manifest defines
    #[arg(long, value_name = "NAME", default_value = "default")]
    profile: String,
    /// Also fail if anything is weaker than in this earlier JSON report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Show what one claim rests on and what falls with it, in place of the whole case
    #[arg(long, value_name = "CLAIM")]
    explain: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Translate {
    /// The language to write
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    #[command(flatten)]
    formula: FormulaArgs,
    /// The program to write
    #[arg(conflicts_with = "mtl")]
    file: Option<PathBuf>,
    /// Set a controller's constant. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUE")]
    constants: Vec<String>,
    /// The HeyVL procedure to write as JANI, if there are several
    #[arg(long, value_name = "NAME")]
    procedure: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// LTL for NuSMV and nuXmv
    #[value(alias = "ltl", alias = "smv")]
    Nusmv,
    /// LTL for Spin
    Spin,
    /// A program's obligations, as one SMT-LIB script
    #[value(alias = "smt-lib", alias = "smt2")]
    Smtlib,
    /// A Logika program's obligations, as Horn clauses in the format of CHC-COMP
    Chc,
    /// A controller, as a no_std Rust crate with Kani harnesses
    Rust,
    /// A controller, as IEC 61131-3 Structured Text
    #[value(alias = "structured-text")]
    St,
    /// A HeyVL procedure, for probabilistic model checkers
    Jani,
}

impl From<Format> for certes_driver::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Nusmv => Self::Nusmv,
            Format::Spin => Self::Spin,
            Format::Smtlib => Self::Smtlib,
            Format::Chc => Self::Chc,
            Format::Rust => Self::Rust,
            Format::St => Self::StructuredText,
            Format::Jani => Self::Jani,
        }
    }
}

impl Command {
    /// `alert` is told what a monitor finds, as it does.
    pub(crate) fn run(self, mut options: Options, budget: &Budget, alert: impl FnMut(&Alert)) -> Report {
        let driver = Driver::new();
        let options = &mut options;
        match self {
            Self::Weaken(args) => {
                args.requirements.fill(options);
                args.bounds.fill(options);
                args.gate.fill(options);
                args.search.fill(options);
                let logs = args.traces.fill(options);
                match &args.model {
                    Some(model) => {
                        options.model.clock = options.log.time.take();
                        driver.weaken(model, options, budget)
                    }
                    None => driver.weaken_logs(&logs, options, budget),
                }
            }
            Self::Eval(args) => {
                args.requirements.fill(options);
                let logs = args.traces.fill(options);
                driver.eval(&logs, options, budget)
            }
            Self::Monitor(args) => {
                args.requirements.fill(options);
                args.traces.fill(options);
                driver.monitor(std::io::stdin(), options, budget, alert)
            }
            Self::Signals(args) => {
                args.file.fill(options);
                driver.signals(&args.trace, options, budget)
            }
            Self::Check(args) => {
                args.requirements.fill(options);
                args.search.fill(options);
                options.model.keep_going = args.keep_going;
                options.model.fingerprints = args.fingerprints;
                match args.log.fill(options) {
                    Some(log) => driver.follow(&args.file, &log, options, budget),
                    None => {
                        options.model.clock = options.log.time.take();
                        driver.check(&args.file, options, budget)
                    }
                }
            }
            Self::Verify(args) => {
                args.solver.fill(options);
                args.controller.fill(options);
                args.requirements.fill(options);
                args.floor.fill(options);
                let (explain, file) = args.explain.unzip();
                options.proof.explain = explain;
                options.proof.all = args.all;
                options.proof.infer = args.infer;
                options.proof.unroll = Some(args.unroll);
                let files = Vec::from_iter(file.flatten().into_iter().chain(args.files));
                match misplaced_flag(&driver, &files, options) {
                    Some(error) => error.into(),
                    None => driver.verify(&files, options, budget),
                }
            }
            Self::Assure(args) => {
                options.assurance.profile = Some(args.profile);
                options.assurance.baseline = args.baseline;
                options.assurance.explain = args.explain;
                driver.assure(&args.manifest, options)
            }
            Self::Translate(args) => {
                args.formula.fill(options);
                options.constants = args.constants;
                options.proof.procedure = args.procedure;
                driver.translate(args.file.map(Input::File), args.to.into(), options, budget)
            }
        }
    }
}
