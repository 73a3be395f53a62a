use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::{CancelToken, Progress};

type Listener = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

/// What long work may spend, how it is cancelled, and who hears of its progress.
///
/// Clones share the deadline, so one budget can cover several calls.
#[derive(Clone, Default)]
pub struct Budget {
    time: Option<(Instant, Duration)>,
    memory: Option<usize>,
    states: Option<u64>,
    jobs: Option<NonZeroUsize>,
    cancel: CancelToken,
    listener: Option<Listener>,
}

impl Budget {
    /// No limits, one thread and no listener.
    pub fn unlimited() -> Self {
        Self::default()
    }

    /// Limits wall-clock time, counted from this call.
    #[must_use]
    pub fn with_time(self, limit: Duration) -> Self {
        Self { time: Some((Instant::now(), limit)), ..self }
    }

    /// Limits the bytes that an engine holds in its tables, by its own account.
    #[must_use]
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Limits the number of states that any one search stores.
    #[must_use]
    pub fn with_states(self, states: u64) -> Self {
        Self { states: Some(states), ..self }
    }

    /// Allows this many threads or solver processes at once. Results do not depend on it.
    #[must_use]
    pub fn with_jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Stops the work when `token` is cancelled.
    #[must_use]
    pub fn with_cancel(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// Calls `listener` now and then, from whichever thread does the work.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The time that is left, if time is limited.
    pub fn remaining_time(&self) -> Option<Duration> {
        self.time.map(|(start, limit)| limit.saturating_sub(start.elapsed()))
    }

    /// The limit on memory, in bytes.
    pub fn memory(&self) -> Option<usize> {
        self.memory
    }

    /// The limit on stored states.
    pub fn states(&self) -> Option<u64> {
        self.states
    }

    /// How many threads or solver processes may run at once.
    pub fn jobs(&self) -> NonZeroUsize {
        self.jobs.unwrap_or(NonZeroUsize::MIN)
    }

    /// Fails if the work was cancelled or its time is up. It reads the clock, so hot loops should
    /// call it once in a few thousand turns.
    pub fn check(&self) -> Result<(), StopReason> {
        match self.time {
            _ if self.cancel.is_cancelled() => Err(StopReason::Cancelled),
            Some((start, limit)) if start.elapsed() >= limit => Err(StopReason::Time(limit)),
            _ => Ok(()),
        }
    }

    /// Fails if `stored` states are more than allowed.
    pub fn check_states(&self, stored: u64) -> Result<(), StopReason> {
        self.states.filter(|&limit| stored > limit).map_or(Ok(()), |limit| Err(StopReason::States(limit)))
    }

    /// Fails if `bytes` are more than allowed.
    pub fn check_memory(&self, bytes: usize) -> Result<(), StopReason> {
        self.memory.filter(|&limit| bytes > limit).map_or(Ok(()), |limit| Err(StopReason::Memory(limit)))
    }

    /// Tells the listener, if there is one.
    pub fn report(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("remaining_time", &self.remaining_time())
            .field("memory", &self.memory)
            .field("states", &self.states)
            .field("jobs", &self.jobs())
            .field("cancelled", &self.cancel.is_cancelled())
            .finish_non_exhaustive()
    }
}

/// Why work ended before it had an answer. Each limit carries its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The cancellation token was set.
    Cancelled,
    /// The time limit was reached.
    Time(Duration),
    /// The memory limit, in bytes, was reached.
    Memory(usize),
    /// The limit on stored states was reached.
    States(u64),
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Cancelled => write!(f, "cancelled"),
            Self::Time(limit) => write!(f, "the time limit of {} s was reached", limit.as_secs_f64()),
            Self::Memory(bytes) if bytes < 1 << 20 => {
                write!(f, "the memory limit of {bytes} bytes was reached")
            }
            Self::Memory(bytes) => write!(f, "the memory limit of {} MiB was reached", bytes >> 20),
            Self::States(limit) => write!(f, "the limit of {limit} states was reached"),
        }
    }
}

impl std::error::Error for StopReason {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_inclusive() {
        let budget = Budget::unlimited().with_states(5).with_memory(100);
        assert_eq!(budget.check_states(5), Ok(()));
        assert_eq!(budget.check_states(6), Err(StopReason::States(5)));
        assert_eq!(budget.check_memory(100), Ok(()));
        assert_eq!(budget.check_memory(101), Err(StopReason::Memory(100)));
    }

    #[test]
    fn time_limits_at_both_extremes() {
        let none_left = Budget::unlimited().with_time(Duration::ZERO);
        assert_eq!(none_left.check(), Err(StopReason::Time(Duration::ZERO)));
        assert_eq!(Budget::unlimited().with_time(Duration::MAX).check(), Ok(()));
    }
}
