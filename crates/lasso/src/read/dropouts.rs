//! Pauses in which a file's states are unknown.

use std::ops::Range;

use crate::Moment;

/// A pause between two rows of a file, or after its last, that is too long for its states to be trusted.
///
/// A file is regular if three quarters of its pauses are within a quarter of their median. There, a pause of more
/// than three medians is a dropout, and states are unknown from one median after the row. Other files have none.
/// In a recording each signal is such a file, and is also unknown from where the recorder lost messages.
/// [A gap](super::Request::with_gap) replaces this rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropout {
    /// The file, counted from 0.
    pub file: usize,
    /// The time of the row before it, in nanoseconds from the run's first.
    pub after: u64,
    /// That of the row after it, unless the file has ended.
    pub next: Option<u64>,
    /// Where the file's states are unknown.
    pub stretch: Range<Moment>,
}

/// Where a state with values at these `times` is unknown, since the recorder lost messages after each of `losses`.
pub(super) fn after_losses(file: usize, times: &[u64], losses: &[u64]) -> Vec<Dropout> {
    let dropout = |&after: &u64| {
        let next = times.get(times.partition_point(|&time| time <= after)).copied();
        Dropout {
            file,
            after,
            next,
            stretch: Moment::just_after(after)..next.map_or(Moment::NEVER, Moment::at),
        }
    };
    let mut all = Vec::from_iter(losses.iter().map(dropout));
    all.dedup_by_key(|dropout| dropout.next);
    all
}

/// The dropouts of a file with rows at these `times`, in a run whose last row is at `end`.
pub(super) fn find(file: usize, times: &[u64], end: u64, gap: Option<u64>) -> Vec<Dropout> {
    let (longest, unknown_from): (u64, &dyn Fn(u64) -> Moment) = match gap {
        Some(gap) => (gap, &move |time| Moment::just_after(time + gap)),
        None => {
            let Some(median) = regular_pause(times) else { return Vec::new() };
            (3 * median, &move |time| Moment::at(time + median))
        }
    };
    let between = times.windows(2).map(|pair| (pair[0], Some(pair[1])));
    let pauses = between.chain(times.last().map(|&last| (last, None)));
    let dropout = |(after, next): (u64, Option<u64>)| Dropout {
        file,
        after,
        next,
        stretch: unknown_from(after)..next.map_or(Moment::NEVER, Moment::at),
    };
    pauses.filter(|&(after, next)| next.unwrap_or(end) - after > longest).map(dropout).collect()
}

/// The median pause, if the file is regular. Rows that share a time have no pause between them.
fn regular_pause(times: &[u64]) -> Option<u64> {
    usual(&mut Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&pause| pause > 0)))
}

/// The median of some pauses, which it reorders, if they are regular.
pub(super) fn usual(pauses: &mut [u64]) -> Option<u64> {
    let count = pauses.len();
    let middle = count.checked_sub(1)? / 2;
    let (_, &mut low, higher) = pauses.select_nth_unstable(middle);
    let high = if count.is_multiple_of(2) { higher.iter().copied().min()? } else { low };
    let median = low.midpoint(high);
    let usual = pauses.iter().filter(|pause| 4 * pause.abs_diff(median) <= median).count();
    (4 * usual >= 3 * count).then_some(median)
}
