//! Shares work among threads, with results in an order that does not depend on them.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Small enough to balance uneven work, and large enough that handing it out costs nothing.
const BLOCK: usize = 64;

/// The results of `work` on consecutive blocks of `range`, up to the first that `is_last`.
pub(super) fn in_blocks<T: Send>(
    range: Range<usize>,
    jobs: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let (next, end) = (AtomicUsize::new(range.start), AtomicUsize::new(range.end));
    let worker = || {
        let mut done = Vec::new();
        loop {
            let start = next.fetch_add(BLOCK, Relaxed);
            if start >= end.load(Relaxed) {
                return done;
            }
            let result = work(start..range.end.min(start + BLOCK));
            if is_last(&result) {
                end.fetch_min(start + 1, Relaxed);
            }
            done.push((start, result));
        }
    };
    let mut done = std::thread::scope(|scope| {
        // Where the system refuses a thread, the others do its share.
        let helpers: Vec<_> = (1..jobs.min(range.len().div_ceil(BLOCK)))
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let mut done = worker();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|&(start, _)| start);
    done.into_iter().take_while(|&(start, _)| start < end.load(Relaxed)).map(|(_, result)| result).collect()
}
