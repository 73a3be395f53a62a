//! `certes lsp`, whose output is the protocol's and not a report.

use std::io::{self, BufReader, Write};
use std::process::ExitCode;

use certes_driver::Budget;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Some clients pass this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn serve(budget: &Budget) -> ExitCode {
    match certes_lsp::serve(BufReader::new(io::stdin()), io::stdout().lock(), budget) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}
