use std::fmt;

/// The offsets from a lower bound to an upper bound, both included. It is never empty.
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
    /// No number of steps leads from infinity to a finite bound.
    #[error("an infinite bound cannot be contracted by a number of steps; give the new bound instead")]
    Infinite,
}

impl Interval {
    /// `[0,inf]`, which an omitted interval means.
    pub const ALL: Interval = Interval { lower: 0, upper: None };

    /// The largest finite bound, 2^53 - 1: every reader of JSON holds it exactly.
    pub const MAX_BOUND: u64 = (1 << 53) - 1;

    /// `[lower,upper]`.
    pub fn new(lower: u64, upper: u64) -> Result<Self, IntervalError> {
        Self::starting_at(lower)?.with_upper(Some(upper))
    }

    /// `[lower,inf]`.
    pub fn starting_at(lower: u64) -> Result<Self, IntervalError> {
        if lower > Self::MAX_BOUND { Err(IntervalError::TooLarge) } else { Ok(Self { lower, upper: None }) }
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
        match upper {
            Some(upper) if upper > Self::MAX_BOUND => Err(IntervalError::TooLarge),
            Some(upper) if upper < self.lower => Err(IntervalError::Empty),
            _ => Ok(Self { upper, ..self }),
        }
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
        match self.upper {
            Some(upper) => write!(f, "[{},{upper}]", self.lower),
            None => write!(f, "[{},inf]", self.lower),
        }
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
