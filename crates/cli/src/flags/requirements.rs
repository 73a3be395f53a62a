//! What must hold, and which of its bounds may move.

use std::path::PathBuf;
use std::time::Duration;

use certes_driver::mtl::{Path, parse_duration};
use certes_driver::{Options, Search};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Dialect {
    /// `p U[a,b] q` needs `p` from offset `a` on
    #[default]
    Mtl,
    /// The syntax and meaning of NuSMV's LTLSPEC
    Smv,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct FormulaArgs {
    #[arg(help = "The requirement, such as 'G(call -> F[0,30] served)'")]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    mtl: Option<String>,
    /// The formula's syntax
    #[arg(long, value_enum, default_value_t, requires = "mtl")]
    dialect: Dialect,
    /// The value of a named bound, as in `F[0,n]`: n=3, or n=2s. Repeat it for more names
    #[arg(long, value_name = "NAME=VALUE")]
    bound: Vec<String>,
    /// How long a step lasts, such as 10ms, so that bounds may be written as times
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    tick: Option<Duration>,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct RequirementArgs {
    #[command(flatten)]
    formula: FormulaArgs,
    /// A file of named formulas, or FRET's JSON export
    #[arg(long, value_name = "FILE", conflicts_with = "mtl")]
    requirements: Option<PathBuf>,
    /// What a FRET name means here: NAME=MEANING, or a file of such lines. Repeat it for more
    #[arg(long, value_name = "FILE")]
    map: Vec<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bounds")]
pub(crate) struct BoundArgs {
    /// The operator to weaken: 0 is a left or only operand, 1 a right one. Repeat it to trade bounds off
    #[arg(long, value_name = "0,1", conflicts_with = "requirements")]
    path: Vec<Path>,
    /// The named bound to weaken [default: every one]. Repeat it to trade bounds off
    #[arg(long, value_name = "NAME", conflicts_with = "requirements")]
    vary: Vec<String>,
    /// Also find the value of this constant of the model, nearest to its own, with which the requirement holds
    #[arg(long, value_name = "NAME", requires = "model", conflicts_with_all = ["each", "pareto"])]
    vary_const: Option<String>,
    /// If the requirement holds, find the strongest bound that still does
    #[arg(long, conflicts_with_all = ["each", "pareto"])]
    margin: bool,
    /// Try every bound alone, and rank the results
    #[arg(long, conflicts_with = "pareto")]
    each: bool,
    /// Trade every bound off against the others, and give the minimal joint weakenings
    #[arg(long)]
    pareto: bool,
    /// Find the strongest bound that some run of the model meets, and that run
    #[arg(long, requires = "model", conflicts_with_all = ["each", "pareto", "margin", "vary_const"])]
    best: bool,
}

impl FormulaArgs {
    pub(crate) fn fill(self, Options { requirements, .. }: &mut Options) {
        requirements.formula = self.mtl;
        requirements.dialect = match self.dialect {
            Dialect::Mtl => certes_driver::Dialect::Mtl,
            Dialect::Smv => certes_driver::Dialect::Smv,
        };
        requirements.bounds = self.bound;
        requirements.tick = self.tick;
    }
}

impl RequirementArgs {
    pub(crate) fn fill(self, options: &mut Options) {
        self.formula.fill(options);
        options.requirements.file = self.requirements;
        options.requirements.map = self.map;
    }
}

impl BoundArgs {
    pub(crate) fn fill(self, Options { weakening, .. }: &mut Options) {
        weakening.paths = self.path;
        weakening.names = self.vary;
        weakening.constant = self.vary_const;
        weakening.search = match self {
            Self { margin: true, .. } => Search::Margin,
            Self { each: true, .. } => Search::Each,
            Self { pareto: true, .. } => Search::Pareto,
            Self { best: true, .. } => Search::Best,
            _ => Search::Strongest,
        };
    }
}
