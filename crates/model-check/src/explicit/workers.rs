//! Shares work among threads, with results in an order that does not depend on them.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use certes_base::parallel::gather;

/// Small enough to balance uneven work, and large enough that handing it out costs nothing.
pub(super) const BLOCK: usize = 64;

/// The results of `work` on consecutive blocks of `range`, up to the first that `is_last`.
pub(super) fn in_blocks<T: Send>(
    range: Range<usize>,
    jobs: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let (next, end) = (AtomicUsize::new(range.start), AtomicUsize::new(range.end));
    // Neighbouring states are alike, so a thread's caches serve it best on a long stretch of them. The
    // stretches shrink towards the end, so that the threads finish together.
    let stretch_end = |start: usize| start + BLOCK * ((range.end - start) / BLOCK / 2 / jobs).max(1);
    let claim = || {
        next.fetch_update(Relaxed, Relaxed, |start| (start < end.load(Relaxed)).then(|| stretch_end(start)))
    };
    let worker = || {
        let mut done = Vec::new();
        while let Ok(first) = claim() {
            for start in
                (first..stretch_end(first)).step_by(BLOCK).take_while(|&start| start < end.load(Relaxed))
            {
                let result = work(start..range.end.min(start + BLOCK));
                if is_last(&result) {
                    end.fetch_min(start + 1, Relaxed);
                }
                done.push((start, result));
            }
        }
        done
    };
    let helpers = jobs.min(range.len().div_ceil(BLOCK)).saturating_sub(1);
    let done = gather(helpers, worker, worker);
    done.take_while(|&(start, _)| start < end.load(Relaxed)).map(|(_, result)| result).collect()
}

/// Runs `own` on this thread. Until it returns, the other threads do `work` on consecutive blocks of
/// `items`, given with their positions. The results are those for a start of the whole blocks, perhaps for none.
pub(super) fn meanwhile<I: Sync, T: Send>(
    items: &[I],
    jobs: usize,
    work: impl Fn(usize, &[I]) -> T + Sync,
    own: impl FnOnce(),
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let helper = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(BLOCK, Relaxed));
        Vec::from_iter(claims.map_while(|start| Some((start, work(start, items.get(start..start + BLOCK)?)))))
    };
    let own_and_stop = || {
        own();
        next.store(items.len(), Relaxed);
        Vec::new()
    };
    gather(jobs.saturating_sub(1).min(items.len() / BLOCK), helper, own_and_stop)
        .map(|(_, result)| result)
        .collect()
}
