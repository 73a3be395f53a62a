//! How a model is searched.

use std::path::PathBuf;

use certes_driver::Options;

#[derive(Debug, clap::Args)]
#[group(id = "model_options")]
#[command(next_help_heading = "Models")]
pub(crate) struct ModelArgs {
    /// The configuration of a TLA+ model [default: the .cfg file of the same name]
    #[arg(long, value_name = "CFG")]
    config: Option<PathBuf>,
    /// Set a constant, or sweep it: W=5, W=3..8, 'Nodes={a},{a,b}'. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUES")]
    constants: Vec<String>,
    /// Keep only the runs that meet the requirements in this file, which become premises. Repeat it for more files
    #[arg(long, value_name = "FILE")]
    assume: Vec<PathBuf>,
    /// Leave these requirements out of a file that is the model or is assumed: A,B or 'REACH_*'
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    without: Vec<String>,
    /// Also look in this folder for TLA+ modules, or for what a .st file uses. Repeat it for more folders
    #[arg(long, value_name = "FOLDER")]
    module_path: Vec<PathBuf>,
    /// The node of a Lustre program, or the unit of a .st file [default: the main one, else what no other calls]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Write an SMT-LIB script that proves what holds: each check-sat in it must be unsat
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Accept a claim only if a second solver accepts its certificate
    #[arg(long, requires = "certificate")]
    cross_check: bool,
    /// How to search
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// The SMT engine's solver. A second is that of --cross-check [default: CERTES_SOLVER, else z3 or cvc5 on PATH]
    #[arg(long, value_name = "COMMAND")]
    solver: Vec<String>,
    /// How many steps the SMT engine's bounded searches take [default: 100]
    #[arg(long, value_name = "STEPS")]
    depth: Option<usize>,
    /// How to run NuSMV, nuXmv or Spin, if not by that name
    #[arg(long, value_name = "COMMAND")]
    checker: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Engine {
    /// Whichever suits the model
    #[default]
    Auto,
    /// Visit every reachable state
    Explicit,
    /// Take whole runs of a timer's ticks at once
    Timer,
    /// Work on sets of states, as binary decision diagrams
    Bdd,
    /// Ask an SMT solver: for unbounded integers and reals
    Smt,
    /// Ask NuSMV
    Nusmv,
    /// Ask nuXmv
    Nuxmv,
    /// Ask Spin, as for any Promela model
    Spin,
}

impl ModelArgs {
    pub(crate) fn fill(self, options: &mut Options) {
        options.constants = self.constants;
        options.solver.commands.extend(self.solver);
        options.solver.cross_check = self.cross_check;
        let model = &mut options.model;
        model.node = self.node;
        model.assume = self.assume;
        model.without = self.without;
        model.certificate = self.certificate;
        model.config = self.config;
        model.module_path = self.module_path;
        model.depth = self.depth;
        model.checker = self.checker;
        model.engine = match self.engine {
            Engine::Auto => certes_driver::Engine::Auto,
            Engine::Explicit => certes_driver::Engine::Explicit,
            Engine::Timer => certes_driver::Engine::Timer,
            Engine::Bdd => certes_driver::Engine::Bdd,
            Engine::Smt => certes_driver::Engine::Smt,
            Engine::Nusmv => certes_driver::Engine::Nusmv,
            Engine::Nuxmv => certes_driver::Engine::Nuxmv,
            Engine::Spin => certes_driver::Engine::Spin,
        };
    }
}
