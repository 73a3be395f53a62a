use std::fmt;
use std::time::Duration;

use certes_base::time::spelt;

/// The offsets from a lower bound to an upper bound, both included. It is never empty.
///
/// Its bounds count steps, or nanoseconds if it [is a time](Self::is_time).
///
/// ```
/// use certes_mtl_core::Interval;
///
/// assert_eq!(Interval::new(1, 3)?.extend(2)?.to_string(), "[1,5]");
/// assert!(Interval::new(3, 1).is_err());
/// # Ok::<(), certes_mtl_core::IntervalError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    lower: u64,
    upper: Option<u64>,
    is_time: bool,
}

/// Why an [`Interval`] cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IntervalError {
    /// The upper bound would lie below the lower one.
    #[error("the interval is empty: its upper bound is below its lower bound")]
    Empty,
    /// A bound is above [`Interval::MAX_BOUND`].
    #[error("a bound is above the limit of {}", Interval::MAX_BOUND)]
    TooLarge,
    /// A time is above [`Interval::MAX_TIME`].
    #[error("a bound is above the limit of 36 years")]
    TooLong,
    /// No number of steps leads from infinity to a finite bound.
    #[error("an infinite bound cannot be contracted by a number of steps; give the new bound instead")]
    Infinite,
}

impl Interval {
    /// `[0,inf]`, which an omitted interval means.
    pub const ALL: Interval = Interval { lower: 0, upper: None, is_time: false };

    /// `[0,inf]` as a time.
    pub const ALL_TIME: Interval = Interval { is_time: true, ..Self::ALL };

    /// The largest finite bound, 2^53 - 1: every reader of JSON holds it exactly.
    pub const MAX_BOUND: u64 = (1 << 53) - 1;

    /// The largest finite bound of a time: 2^60 nanoseconds, which is 36 years.
    pub const MAX_TIME: u64 = 1 << 60;

    /// `[lower,upper]`.
    pub fn new(lower: u64, upper: u64) -> Result<Self, IntervalError> {
        Self::starting_at(lower)?.with_upper(Some(upper))
    }

    /// `[lower,inf]`.
    pub fn starting_at(lower: u64) -> Result<Self, IntervalError> {
        Self::ALL.with_bounds(lower, None)
    }

    /// The times from `lower` to `upper`.
    pub fn of_time(lower: Duration, upper: Duration) -> Result<Self, IntervalError> {
        let nanoseconds = |time: Duration| u64::try_from(time.as_nanos()).map_err(|_| IntervalError::TooLong);
        Self::ALL_TIME.with_bounds(nanoseconds(lower)?, Some(nanoseconds(upper)?))
    }

    /// The time that these steps take if each lasts `tick`. A time stays as it is.
    pub fn at_tick(self, tick: Duration) -> Result<Self, IntervalError> {
        if self.is_time {
            return Ok(self);
        }
        let time = |steps: u64| {
            let nanoseconds = tick.as_nanos().checked_mul(steps.into());
            nanoseconds.and_then(|time| u64::try_from(time).ok()).ok_or(IntervalError::TooLong)
        };
        Self::ALL_TIME.with_bounds(time(self.lower)?, self.upper.map(time).transpose()?)
    }

    /// Other bounds in the same unit.
    pub fn with_bounds(self, lower: u64, upper: Option<u64>) -> Result<Self, IntervalError> {
        if lower.max(upper.unwrap_or(0)) > self.largest() {
            return Err(if self.is_time { IntervalError::TooLong } else { IntervalError::TooLarge });
        }
        if upper.is_some_and(|upper| upper < lower) {
            return Err(IntervalError::Empty);
        }
        Ok(Self { lower, upper, ..self })
    }

    /// Whether its bounds are nanoseconds, and not steps.
    pub fn is_time(self) -> bool {
        self.is_time
    }

    /// Whether it is `[0,inf]`, in steps or in time.
    pub fn is_all(self) -> bool {
        self.lower == 0 && self.upper.is_none()
    }

    /// Whether its meaning depends on its unit, as that of `[0,0]` and `[0,inf]` does not.
    pub fn is_metric(self) -> bool {
        self.lower.max(self.upper.unwrap_or(0)) > 0
    }

    /// The largest finite bound in its unit.
    pub fn largest(self) -> u64 {
        if self.is_time { Self::MAX_TIME } else { Self::MAX_BOUND }
    }

    /// An amount in its unit, as a formula would write it.
    pub fn spell(self, amount: u64) -> String {
        if self.is_time && amount > 0 { spelt(amount) } else { amount.to_string() }
    }

    /// The lower bound.
    pub fn lower(self) -> u64 {
        self.lower
    }

    /// The upper bound, or `None` for infinity.
    pub fn upper(self) -> Option<u64> {
        self.upper
    }

    /// The upper bound less the lower, or `None` for infinity.
    pub fn width(self) -> Option<u64> {
        self.upper.map(|upper| upper - self.lower)
    }

    /// Whether `offset` lies within.
    pub fn contains(self, offset: u64) -> bool {
        self.lower <= offset && self.upper.is_none_or(|upper| offset <= upper)
    }

    /// The same lower bound with another upper bound; `None` is infinity.
    pub fn with_upper(self, upper: Option<u64>) -> Result<Self, IntervalError> {
        self.with_bounds(self.lower, upper)
    }

    /// Moves the right bound later. An infinite bound stays.
    pub fn extend(self, steps: u64) -> Result<Self, IntervalError> {
        self.with_upper(self.upper.map(|upper| upper.saturating_add(steps)))
    }

    /// Moves a finite right bound earlier.
    pub fn contract(self, steps: u64) -> Result<Self, IntervalError> {
        let upper = self.upper.ok_or(IntervalError::Infinite)?;
        self.with_upper(Some(upper.checked_sub(steps).ok_or(IntervalError::Empty)?))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let upper = self.upper.map_or("inf".to_owned(), |upper| self.spell(upper));
        write!(f, "[{},{upper}]", self.spell(self.lower))
    }
}

/// The way a right bound moves to make a formula weaker. Each is an order on intervals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// A later bound is weaker, as for a deadline.
    Extend,
    /// An earlier bound is weaker, as for a time that something must last.
    Contract,
}

impl Direction {
    /// The weakening order: whether `weaker` is `original`, or `original` with its right bound moved
    /// this way.
    pub fn weakens(self, original: Interval, weaker: Interval) -> bool {
        let end = |interval: Interval| interval.upper.unwrap_or(u64::MAX);
        original.lower == weaker.lower
            && match self {
                Self::Extend => end(original) <= end(weaker),
                Self::Contract => end(weaker) <= end(original),
            }
    }

    /// The interval one step stronger, where there is one.
    pub fn next_stronger(self, interval: Interval) -> Option<Interval> {
        interval.upper?;
        match self {
            Self::Extend => interval.contract(1).ok(),
            Self::Contract => interval.extend(1).ok(),
        }
    }
}
