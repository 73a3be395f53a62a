//! The value of a constant nearest to its present one with which a requirement holds.

use std::collections::BTreeMap;

/// Every value this near is tried, and from there on the distance doubles.
const ALWAYS_TRIED: u64 = 4;
/// No value is tried that is farther than this many times the present one.
const REACH: u64 = 1 << 10;

/// What came of giving a constant one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// The requirement holds as written.
    Holds,
    /// Its bound would have to move this far, or with `None` no finite bound holds.
    Misses(Option<u64>),
    /// The model has no meaning with this value, or no run.
    Invalid,
    /// The check did not finish, and so the search ends.
    Unknown,
}

/// The end of a search for the nearest value with which a requirement holds.
///
/// ```
/// use certes_model_check::{Certainty, Nearest, Trial};
///
/// // Four tries of `patience + 1` steps each must fit into 100,000.
/// let trial = |patience: i64| Ok::<_, ()>(match 4 * (patience + 1) - 100_000 {
///     _ if patience < 0 => Trial::Invalid,
///     ..=0 => Trial::Holds,
///     excess => Trial::Misses(Some(excess as u64)),
/// });
/// let nearest = Nearest::find(30_000, trial)?;
/// assert_eq!((nearest.value(), nearest.certainty()), (Some(24_999), Certainty::IfMonotone));
/// # Ok::<(), ()>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nearest {
    present: i64,
    trials: BTreeMap<i64, Trial>,
}

/// How sure it is that the requirement holds with no nearer value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Certainty {
    /// Every nearer value was tried.
    Exhaustive,
    /// The bound moved one way with the constant over the values that were tried, and no nearer one holds if it
    /// does so between them.
    IfMonotone,
    /// The bound does not move one way with the constant, so a nearer value may exist.
    NotMonotone,
    /// A check did not finish, so a nearer value may exist.
    Unfinished,
}

impl Trial {
    /// How far the requirement is from holding.
    fn shortfall(self) -> Option<u64> {
        match self {
            Self::Holds => Some(0),
            Self::Misses(by) => Some(by.unwrap_or(u64::MAX)),
            Self::Invalid | Self::Unknown => None,
        }
    }
}

impl Nearest {
    /// Tries values on both sides, with a number of trials that is logarithmic in the distance. A side is given up
    /// once the bound gets worse there.
    pub fn find<E>(present: i64, mut trial: impl FnMut(i64) -> Result<Trial, E>) -> Result<Self, E> {
        let mut search = Self { present, trials: BTreeMap::new() };
        let mut tried = |search: &mut Self, value: i64| match search.trials.get(&value) {
            Some(&known) => Ok(known),
            None if search.trials.values().any(|&known| known == Trial::Unknown) => Ok(Trial::Unknown),
            None => trial(value).inspect(|&found| _ = search.trials.insert(value, found)),
        };
        let Some(worst @ 1..) = tried(&mut search, present)?.shortfall() else { return Ok(search) };
        // For each side that is still of interest, the farthest value that misses.
        let mut sides = vec![(-1, present), (1, present)];
        let mut distance = 1;
        while !sides.is_empty() && search.value().is_none() && distance / REACH <= present.unsigned_abs() {
            let mut open = Vec::new();
            for (sign, missing) in sides {
                let value =
                    i64::try_from(distance).ok().and_then(|distance| present.checked_add(sign * distance));
                let Some(value) = value else { continue };
                match tried(&mut search, value)? {
                    Trial::Misses(by) if distance < ALWAYS_TRIED || by.unwrap_or(u64::MAX) <= worst => {
                        open.push((sign, value))
                    }
                    Trial::Invalid if distance < ALWAYS_TRIED => open.push((sign, missing)),
                    Trial::Misses(_) | Trial::Unknown => {}
                    // What holds may also lie just before the values that are invalid.
                    Trial::Holds | Trial::Invalid => {
                        let (mut missing, mut beyond) = (missing, value);
                        while missing.abs_diff(beyond) > 1 {
                            let middle = missing.midpoint(beyond);
                            match tried(&mut search, middle)? {
                                Trial::Misses(_) => missing = middle,
                                _ => beyond = middle,
                            }
                        }
                    }
                }
            }
            sides = open;
            distance = if distance < ALWAYS_TRIED { distance + 1 } else { distance.saturating_mul(2) };
        }
        Ok(search)
    }

    /// The nearest value with which the requirement was checked and holds. Of two as near, it is the smaller.
    pub fn value(&self) -> Option<i64> {
        let holding = self.trials().filter(|&(_, trial)| trial == Trial::Holds);
        holding.map(|(value, _)| value).min_by_key(|value| value.abs_diff(self.present))
    }

    /// How sure it is that no nearer value holds, or with no [value](Self::value) that none among those tried does.
    pub fn certainty(&self) -> Certainty {
        let distance = self.value().map(|value| value.abs_diff(self.present));
        let is_nearer =
            |value: &i64| distance.is_some_and(|distance| value.abs_diff(self.present) < distance);
        let nearer =
            self.trials().filter(|(value, trial)| is_nearer(value) && *trial != Trial::Unknown).count();
        let shortfalls = Vec::from_iter(self.trials.values().filter_map(|trial| trial.shortfall()));
        if distance.is_some_and(|distance| nearer as u128 + 1 >= 2 * u128::from(distance)) {
            Certainty::Exhaustive
        } else if self.trials.values().any(|&trial| trial == Trial::Unknown) {
            Certainty::Unfinished
        } else if shortfalls.is_sorted() || shortfalls.iter().rev().is_sorted() {
            Certainty::IfMonotone
        } else {
            Certainty::NotMonotone
        }
    }

    /// Each value that was tried, in order, with what came of it.
    pub fn trials(&self) -> impl ExactSizeIterator<Item = (i64, Trial)> {
        self.trials.iter().map(|(&value, &trial)| (value, trial))
    }
}
