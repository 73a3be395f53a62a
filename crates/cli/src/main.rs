//! The `certes` command: arguments in, one call of `certes-driver`, and a rendered report out.
//!
//! ```text
//! certes weaken --model examples/models/lift.smv --mtl 'G(call -> F[0,8] served)'
//! ```

mod address_space;
mod commands;
mod export;
mod flags;
mod interrupt;
mod limits;
mod lsp;
mod output;

use std::process::ExitCode;

use certes_driver::{Diagnostic, Options, Report};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::limits::LimitArgs;

/// Weakens timing requirements, checks models and proves programs.
#[derive(Debug, Parser)]
#[command(version, after_help = "Exit codes: 0 holds, 1 refuted, 2 rejected or unsupported, 3 unknown.")]
struct Cli {
    #[command(subcommand)]
    mode: Mode,
    /// Print one JSON object, whatever the verdict
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Let a run pass that checked nothing, as with no initial state or contradictory assumptions
    #[arg(long, global = true)]
    allow_vacuous: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Mode {
    #[command(flatten)]
    Report(Box<Command>),
    /// Serve an editor, over standard input and output
    Lsp(lsp::Args),
}

fn main() -> ExitCode {
    address_space::restart_if_capped();
    let matches = export::with_flags(Cli::command()).try_get_matches();
    let (cli, matches) = match matches.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches))) {
        Ok(parsed) => parsed,
        Err(error) if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            let message = error.to_string();
            let report = Report::from(Diagnostic::error(message.trim_start_matches("error: ").trim_end()));
            return output::finish(&report, true);
        }
        Err(error) => error.exit(),
    };
    let budget = cli.limits.start();
    let Mode::Report(command) = cli.mode else { return lsp::serve(&budget) };
    let mut options = Options::default();
    options.allow_vacuous = cli.allow_vacuous;
    // Text shows no hash.
    options.log.unhashed = !cli.json && !export::is_asked_for(&matches);
    let alert = |alert: &_| output::alert(alert, cli.json);
    let report = export::around(&matches, || command.run(options, &budget, alert));
    output::finish(&report, cli.json)
}
