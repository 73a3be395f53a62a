//! The few types that every Certes crate shares: spans, limits, cancellation and progress.
//!
//! Long work takes a [`Budget`], and ends with a [`StopReason`] when the budget runs out.
//!
//! ```
//! use certes_base::{Budget, CancelToken, StopReason};
//!
//! let cancel = CancelToken::new();
//! let budget = Budget::unlimited().with_states(1_000).with_cancel(cancel.clone());
//! assert_eq!(budget.check_states(1_001), Err(StopReason::States(1_000)));
//!
//! cancel.cancel();
//! assert_eq!(budget.check(), Err(StopReason::Cancelled));
//! ```

mod budget;
mod cancel;
pub mod parallel;
#[cfg(feature = "process")]
pub mod process;
mod progress;
mod span;
pub mod time;

pub use budget::{Budget, StopReason};
pub use cancel::CancelToken;
pub use progress::Progress;
pub use span::Span;

/// Runs one level of a recursion, on a fresh stack segment if little stack is left.
#[cfg(feature = "stack")]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
