//! What a weakening is held against.

use std::path::PathBuf;

use certes_driver::{Options, report};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Gate")]
pub(crate) struct GateArgs {
    /// Compare the achieved bounds with those in this earlier JSON report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 in these cases too
    #[arg(long, value_enum, value_name = "CASE", value_delimiter = ',', ignore_case = true)]
    fail_on: Vec<Gate>,
    /// How much weaker than the baseline's a bound may be, such as 10%
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = share)]
    allow: Option<f64>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Gate {
    /// A requirement does not hold as written
    Weakened,
    /// A bound is weaker than the baseline's, or a requirement of the baseline is gone
    Regression,
}

/// A bare number could be a share, a percentage or steps.
fn share(text: &str) -> Result<f64, String> {
    let percent =
        text.trim().strip_suffix('%').and_then(|number| number.trim().replace(',', ".").parse::<f64>().ok());
    percent.map(|percent| percent / 100.0).ok_or_else(|| "write a percentage, such as 10%".to_owned())
}

impl GateArgs {
    pub(crate) fn fill(self, Options { gate, .. }: &mut Options) {
        gate.baseline = self.baseline;
        gate.allow = self.allow;
        gate.fail_on.extend(self.fail_on.into_iter().map(|case| match case {
            Gate::Weakened => report::Gate::Weakened,
            Gate::Regression => report::Gate::Regression,
        }));
    }
}
