//! How programs are proved.

use std::path::PathBuf;
use std::time::Duration;

use certes_driver::Options;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Solver")]
pub(crate) struct SolverArgs {
    /// A solver's command line. Several race [default: CERTES_SOLVER, else z3 or cvc5 on PATH]
    #[arg(long, value_name = "COMMAND")]
    solver: Vec<String>,
    /// Accept only what two solvers agree on [default: z3 and cvc5]
    #[arg(long)]
    cross_check: bool,
    /// Give up on one query after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = crate::limits::seconds)]
    query_timeout: Duration,
    /// Give up on one query after this much work, in the solver's own repeatable units
    #[arg(long, value_name = "UNITS")]
    resource_limit: Option<u32>,
    /// Seed the solver's random choices
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Save each query as a standalone .smt2 file in this folder
    #[arg(long, value_name = "FOLDER")]
    save_queries: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Controllers")]
pub(crate) struct ControllerArgs {
    /// Set a constant. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUE")]
    constants: Vec<String>,
    /// The program, function block or function of a .st file [default: its programs, else each that no other uses]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Also look in this folder for what a .st file uses. Repeat it for more folders
    #[arg(long, value_name = "FOLDER")]
    module_path: Vec<PathBuf>,
    /// Take the requirements in this file as given. Repeat it for more files
    #[arg(long, value_name = "FILE")]
    assume: Vec<PathBuf>,
    /// Search this many scans for a shortest trace
    #[arg(long, value_name = "SCANS", default_value_t = 100)]
    depth: usize,
    /// Take evidence for external functions' contracts from this JSON report. Repeat it for more reports
    #[arg(long, value_name = "FILE")]
    warrants: Vec<PathBuf>,
    /// Compile the generated Rust and compare it with the model, as `GENERATE RUST;` does
    #[arg(long)]
    validate: bool,
    /// Choose another slice of inputs for validation
    #[arg(long, value_name = "N", default_value_t = 1)]
    slice_seed: u64,
    /// Have Kani run the generated Rust's harnesses
    #[arg(long, value_name = "COMMAND", num_args = 0..=1, require_equals = true, default_missing_value = "kani")]
    kani: Option<String>,
    /// Have this command execute the generated Structured Text. docs/controllers.md says what it must do
    #[arg(long, value_name = "COMMAND")]
    st_runner: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Assurance")]
pub(crate) struct FloorArgs {
    /// Print the chains and the gates, and enforce this floor: default, pilot, float64, or one from --profiles
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// A manifest that defines profiles of your own
    #[arg(long, value_name = "MANIFEST", requires = "profile")]
    profiles: Option<PathBuf>,
}

impl SolverArgs {
    pub(crate) fn fill(self, Options { solver, .. }: &mut Options) {
        solver.commands = self.solver;
        solver.cross_check = self.cross_check;
        solver.query_timeout = Some(self.query_timeout);
        solver.resource_limit = self.resource_limit;
        solver.seed = self.seed;
        solver.save_queries = self.save_queries;
    }
}

impl ControllerArgs {
    pub(crate) fn fill(self, options: &mut Options) {
        options.constants = self.constants;
        options.model.module_path = self.module_path;
        options.model.assume = self.assume;
        options.model.node = self.node;
        options.model.depth = Some(self.depth);
        let proof = &mut options.proof;
        proof.warrants = self.warrants;
        proof.validate = self.validate.then_some(true);
        proof.slice_seed = Some(self.slice_seed);
        proof.kani = self.kani;
        proof.st_runner = self.st_runner;
    }
}

impl FloorArgs {
    pub(crate) fn fill(self, Options { assurance, .. }: &mut Options) {
        assurance.profile = self.profile;
        assurance.profiles = self.profiles;
    }
}
