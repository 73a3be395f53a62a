//! The boundaries between the positions of dense time.

use std::fmt;
use std::ops::Range;

use certes_base::time::seconds;

/// The rank of the boundary that follows every row of an instant.
const AFTER: u32 = u32::MAX;

/// Where a stretch starts or ends: at an instant, just after it, or between rows that share it.
///
/// As a position, it means the first one that follows. Times are nanoseconds from the trace's first row.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(u128);

impl Moment {
    /// Later than any trace's end, even once the largest bound is taken from it twice.
    pub(crate) const NEVER: Self = Self::at(1 << 62);

    /// Before every row of an instant.
    pub const fn at(nanoseconds: u64) -> Self {
        Self::ranked(nanoseconds, 0)
    }

    /// After every row of an instant, and before any later time.
    pub const fn just_after(nanoseconds: u64) -> Self {
        Self::ranked(nanoseconds, AFTER)
    }

    /// Before the row that has `rank` others before it at its instant, of which there must be one.
    pub(crate) const fn ranked(nanoseconds: u64, rank: u32) -> Self {
        Self((nanoseconds as u128) << 64 | rank as u128)
    }

    /// Its instant.
    pub const fn nanoseconds(self) -> u64 {
        (self.0 >> 64) as u64
    }

    /// Whether it lies after all of its instant.
    pub const fn is_just_after(self) -> bool {
        self.rank() == AFTER
    }

    /// How many rows of its instant lie before it, unless it [is just after](Self::is_just_after) it.
    pub const fn rank(self) -> u32 {
        self.0 as u32
    }

    /// The nearest boundary that can follow it, so that just its own position lies between.
    pub(super) fn next_boundary(self) -> Self {
        if self.is_just_after() { Self::at(self.nanoseconds() + 1) } else { Self(self.0 + 1) }
    }

    /// Before all of its instant, unless it is already after all of it.
    pub(super) fn floor(self) -> Self {
        if self.is_just_after() { self } else { Self::at(self.nanoseconds()) }
    }

    /// After all of its instant, unless it is already before all of it.
    pub(super) fn ceiling(self) -> Self {
        if self.rank() == 0 { self } else { Self::just_after(self.nanoseconds()) }
    }

    /// The same boundary `distance` earlier, or the start of time. It must be a floor or a ceiling.
    pub(super) fn earlier(self, distance: u64) -> Self {
        Self(self.0.saturating_sub(u128::from(distance) << 64))
    }

    /// The first position that is `distance` later than this one.
    pub(super) fn later(self, distance: u64) -> Self {
        let time = self.nanoseconds().saturating_add(distance).min(Self::NEVER.nanoseconds());
        if distance == 0 { self } else { Self::ranked(time, self.floor().rank()) }
    }

    /// The same boundary when time runs backwards from `pivot`.
    pub(super) fn mirrored(self, pivot: u64) -> Self {
        Self::ranked(pivot - self.nanoseconds(), AFTER - self.rank())
    }

    /// The position that follows, in half nanoseconds: instants are even, and the times between two are odd.
    pub(super) fn half_after(self) -> i64 {
        2 * self.nanoseconds() as i64 + i64::from(self.is_just_after())
    }

    /// The position that comes before, in half nanoseconds.
    pub(super) fn half_before(self) -> i64 {
        2 * self.nanoseconds() as i64 - i64::from(self.rank() == 0)
    }

    /// The boundary before a position in half nanoseconds.
    pub(super) fn before_half(half: i64) -> Self {
        Self::ranked(half as u64 / 2, if half % 2 == 0 { 0 } else { AFTER })
    }
}

/// The positions that a marking covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: Moment,
    pub(super) end: Moment,
}

impl Span {
    pub(super) fn whole(self) -> Range<Moment> {
        self.start..self.end
    }

    pub(super) fn clip(self, stretch: Range<Moment>) -> Range<Moment> {
        stretch.start.max(self.start)..stretch.end.min(self.end)
    }

    /// The time that mirrors turn around. It is the same for a span and its mirror image, so they undo each other.
    pub(super) fn pivot(self) -> u64 {
        self.start.nanoseconds() + self.end.nanoseconds()
    }

    pub(super) fn mirrored(self) -> Self {
        Self { start: self.end.mirrored(self.pivot()), end: self.start.mirrored(self.pivot()) }
    }
}

impl fmt::Debug for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", seconds(self.nanoseconds().into()))?;
        match self.rank() {
            0 => Ok(()),
            AFTER => f.write_str("+"),
            rank => write!(f, " #{rank}"),
        }
    }
}
