//! Work on several threads, with results in an order that does not depend on them.
//!
//! ```
//! assert_eq!(certes_base::parallel::map(&[1, 2, 3], 2, |number| number * 10), [10, 20, 30]);
//! ```

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::ScopedJoinHandle;

/// Maps the items in order, on this thread and up to `jobs - 1` others.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(claims.map_while(|at| Some((at, work(items.get(at)?)))))
    };
    let helpers = jobs.min(items.len()).saturating_sub(1);
    Vec::from_iter(gather(helpers, worker, worker).map(|(_, result)| result))
}

/// Runs `own` on this thread and `other` beside it, or after it where the system refuses a thread.
pub fn both<A, B: Send>(own: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &other);
        let first = own();
        let second = thread.map_or_else(|_| other(), joined);
        (first, second)
    })
}

fn joined<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `own` on this thread and `helper` on up to so many others, and sorts their results by the key that each has.
pub fn gather<R: Send>(
    helpers: usize,
    helper: impl Fn() -> Vec<(usize, R)> + Sync,
    own: impl FnOnce() -> Vec<(usize, R)>,
) -> impl Iterator<Item = (usize, R)> {
    let mut results = std::thread::scope(|scope| {
        // Where the system refuses a thread, the others do its share.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, &helper).ok();
        let threads = Vec::from_iter((0..helpers).map_while(spawn));
        let mut results = own();
        results.extend(threads.into_iter().flat_map(joined));
        results
    });
    results.sort_unstable_by_key(|&(key, _)| key);
    results.into_iter()
}
