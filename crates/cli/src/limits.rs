//! Turns the limit flags, Ctrl-C and the terminal into a [`Budget`].

use std::num::NonZeroUsize;
use std::time::Duration;

use certes_driver::Budget;

use crate::{address_space, interrupt, output};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitArgs {
    /// Give up after this many seconds
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up when a search has stored this many states
    #[arg(long, global = true, value_name = "N")]
    max_states: Option<u64>,
    /// Give up when an engine's tables hold this many MiB
    #[arg(long, global = true, value_name = "MIB", default_value_t = 4096)]
    max_memory: usize,
    /// Threads or solver processes to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().map_err(|error| error.to_string())?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

impl LimitArgs {
    /// Starts the clock.
    pub(crate) fn start(&self) -> Budget {
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let room = address_space::for_tables().unwrap_or(usize::MAX);
        let mut budget = Budget::unlimited()
            .with_memory(self.max_memory.saturating_mul(1 << 20).min(room))
            .with_jobs(jobs.unwrap_or(NonZeroUsize::MIN))
            .with_cancel(interrupt::cancel_token());
        if let Some(timeout) = self.timeout {
            budget = budget.with_time(timeout);
        }
        if let Some(states) = self.max_states {
            budget = budget.with_states(states);
        }
        match output::progress_line() {
            Some(listener) => budget.with_progress(listener),
            None => budget,
        }
    }
}
