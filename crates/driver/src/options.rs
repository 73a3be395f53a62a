//! What a job is asked, and how. Each field is a flag of the command, which the manual describes at length.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use certes_lasso::log::DateOrder;
use certes_lasso::mtl::Path;
use certes_report::Gate;

/// The settings of every kind of job. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What a model or a log must meet.
    pub requirements: RequirementOptions,
    /// Which bounds may move.
    pub weakening: WeakeningOptions,
    /// What a weakening is held against.
    pub gate: GateOptions,
    /// Settings of constants, such as `W=5`. Several values, as in `W=3..8`, make a sweep.
    pub constants: Vec<String>,
    /// How a model is searched.
    pub model: ModelOptions,
    /// How a log is read.
    pub log: LogOptions,
    /// How a program is proved.
    pub proof: ProofOptions,
    /// Which SMT solvers are asked.
    pub solver: SolverOptions,
    /// How the claims are judged together.
    pub assurance: AssuranceOptions,
    /// The name of the input's language, where its extension does not tell.
    pub language: Option<String>,
    /// Lets a run pass that checked nothing, as with no initial state.
    pub allow_vacuous: bool,
}

/// One formula, or a file of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RequirementOptions {
    /// A formula, such as `G(call -> F[0,30] served)`.
    pub formula: Option<String>,
    /// Its syntax.
    pub dialect: Dialect,
    /// A file of named formulas, or FRET's JSON export.
    pub file: Option<PathBuf>,
    /// What FRET's names mean here: each is `NAME=MEANING`, or a file of such lines.
    pub map: Vec<String>,
    /// The values of named bounds, such as `n=3` or `n=2s`.
    pub bounds: Vec<String>,
    /// How long a step lasts, so that bounds may be times.
    pub tick: Option<Duration>,
}

/// The syntax and meaning of a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Our own, in which `p U[a,b] q` needs `p` from offset `a` on.
    #[default]
    Mtl,
    /// That of NuSMV's `LTLSPEC`.
    #[cfg(feature = "smv")]
    Smv,
}

/// The bounds to move. If none is chosen, they are the named ones, or else the only one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WeakeningOptions {
    /// Bounds by their places in the formula.
    pub paths: Vec<Path>,
    /// Bounds by their names.
    pub names: Vec<String>,
    /// What to find out about them.
    pub search: Search,
    /// A constant of the model, of which to find the nearest value that makes the requirements hold as written.
    pub constant: Option<String>,
}

/// What to find out about some bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// The strongest that hold, unless those that are written do.
    #[default]
    Strongest,
    /// The same, and how far a bound that holds could be tightened.
    Margin,
    /// The strongest value of each bound alone.
    Each,
    /// The minimal joint weakenings.
    Pareto,
    /// The strongest value of each bound alone that some run of a model meets.
    Best,
}

/// What a weakening is held against.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GateOptions {
    /// The JSON report of an earlier weakening.
    pub baseline: Option<PathBuf>,
    /// What refutes the run, though some bound holds.
    pub fail_on: Vec<Gate>,
    /// The share, such as 0.1, by which a bound may be weaker than the baseline's.
    pub allow: Option<f64>,
}

/// How a model is searched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The engine.
    pub engine: Engine,
    /// Files of requirements, to whose runs the model's are restricted.
    pub assume: Vec<PathBuf>,
    /// Requirements of those files, or of a file that is the model, to leave out. `*` stands for any text.
    pub without: Vec<String>,
    /// The model's own clock. The bounds of requirements then count that variable, and not steps.
    pub clock: Option<String>,
    /// How many steps a bounded search takes, if not 100.
    pub depth: Option<usize>,
    /// The command line of NuSMV, nuXmv or Spin, if it is not just that name.
    pub checker: Option<String>,
    /// The node of a Lustre program or the unit of Structured Text, if not its main one.
    pub node: Option<String>,
    /// Where to write the certificates of the claims that hold. With `cross_check`, a second solver must accept them.
    pub certificate: Option<PathBuf>,
    /// The configuration of a TLA+ model, if not the `.cfg` file of its name.
    pub config: Option<PathBuf>,
    /// Further folders of TLA+ modules, or of what a `.st` file uses.
    pub module_path: Vec<PathBuf>,
    /// Goes on after a violation, until each property and each instance has its verdict.
    pub keep_going: bool,
    /// Stores 64 bits in place of each state of a TLA+ model, at a risk that each claim states.
    pub fingerprints: bool,
}

/// What searches a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever suits it.
    #[default]
    Auto,
    /// Visits every reachable state.
    Explicit,
    /// Takes whole runs of a timer's ticks at once.
    Timer,
    /// Works on sets of states, as binary decision diagrams.
    Bdd,
    /// Asks an SMT solver.
    Smt,
    /// Asks NuSMV.
    Nusmv,
    /// Asks nuXmv.
    Nuxmv,
    /// Asks Spin.
    Spin,
}

/// How a log is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// The column of timestamps. Requirements are then judged in exact time.
    pub time: Option<String>,
    /// What that column counts, unless its name says so.
    pub time_unit: Option<Duration>,
    /// How to read a date such as 04/03/2024, unless the file shows it.
    pub dates: Option<DateOrder>,
    /// Sorts the rows by their times, however far out of order they are.
    pub sort: bool,
    /// Joins the files by their times into one run.
    pub merge: bool,
    /// How long a row's states last if no row follows.
    pub gap: Option<Duration>,
    /// Takes each row as the next step, whatever a time column says.
    pub steps: bool,
    /// The row, from 0, that follows the last.
    pub loop_start: Option<usize>,
    /// Which trace to take from NuSMV output that has several.
    pub trace_number: Option<usize>,
    /// Columns that have a value only at their rows.
    pub events: Vec<String>,
    /// The columns that hold a row's identifier. Each identifier's rows are then a run of their own.
    pub per: Vec<String>,
    /// The file that names the signals in CAN frames.
    pub dbc: Option<PathBuf>,
    /// Takes no hash of the files, which is half the work on a large recording. A saved claim is then never fresh.
    pub unhashed: bool,
    /// The CAN channels that it describes, if not all.
    pub channels: Vec<String>,
    /// For a recording that is held against a model, the signal of a variable, as in `speed=/odom.twist.x`.
    pub signals: Vec<String>,
    /// Reads an empty cell as "as before", and not as unknown.
    pub sparse: bool,
    /// Counts as met the deadlines that the end of the log cuts short.
    pub grant_open: bool,
    /// How its rows keep pace with the steps of a TLA+ model.
    pub pace: Pace,
    /// How far a `REAL` in it may be from a controller's own, if not 10^-6.
    pub tolerance: Option<f64>,
}

/// How the rows of a log keep pace with a model's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Each step has a row. A log that fits only if some rows take no step is not decided.
    #[default]
    EveryStep,
    /// Each row is exactly one step on.
    Lockstep,
    /// Rows may take no step.
    Stutter,
    /// Steps that change nothing which the log records may lack a row.
    HiddenSteps,
    /// Both of those.
    HiddenStepsAndStutter,
}

/// How a program is proved.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProofOptions {
    /// What to show the facts, sequents or expectations of.
    pub explain: Option<Explain>,
    /// Has the text list the obligations that hold too.
    pub all: bool,
    /// How many iterations of a loop the search for a failing execution follows, if not 16.
    pub unroll: Option<usize>,
    /// Finds the invariants and modifies sets that the loops of a Logika program lack.
    pub infer: bool,
    /// The HeyVL procedure to translate, if there are several.
    pub procedure: Option<String>,
    /// Saved reports with evidence for the contracts of a controller's external functions.
    pub warrants: Vec<PathBuf>,
    /// Whether a controller's code is compiled and compared with it. By default it is if it says `GENERATE`.
    pub validate: Option<bool>,
    /// Chooses the inputs of that comparison, if not 1.
    pub slice_seed: Option<u64>,
    /// The command line of Kani, if that is to run the generated harnesses.
    pub kani: Option<String>,
    /// A command line that executes the generated Structured Text.
    pub st_runner: Option<String>,
}

/// The part of a program to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Explain {
    /// One line.
    Line(NonZeroUsize),
    /// All of it.
    Everything,
}

/// Which SMT solvers are asked, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SolverOptions {
    /// Their command lines. Several race. With none, `certes-smt-bridge` looks for a solver.
    pub commands: Vec<String>,
    /// Accepts only what two solvers agree on.
    pub cross_check: bool,
    /// The time for one query, if not 10 seconds.
    pub query_timeout: Option<Duration>,
    /// The work for one query, in the solver's own units.
    pub resource_limit: Option<u32>,
    /// Seeds the solver's random choices.
    pub seed: Option<u32>,
    /// A folder in which to save each query.
    pub save_queries: Option<PathBuf>,
}

/// How claims are judged together, as an assurance case.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssuranceOptions {
    /// The floor to reach: `default`, `pilot`, `float64`, or one that a manifest defines.
    pub profile: Option<String>,
    /// A manifest that defines profiles, where programs are verified.
    pub profiles: Option<PathBuf>,
    /// An earlier report, than which nothing may be weaker.
    pub baseline: Option<PathBuf>,
    /// The claim of which to show what it rests on.
    pub explain: Option<String>,
}
