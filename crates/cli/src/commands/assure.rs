use certes_base::Budget;
use certes_syntax::Diagnostic;

use crate::report::Report;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, _: &Budget) -> Result<Report, Diagnostic> {
    Err(Diagnostic::unsupported("`certes assure` is not available"))
}
