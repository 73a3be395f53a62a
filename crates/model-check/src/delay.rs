//! The least and the greatest number of steps between two sets of states, as in SMV's `COMPUTE`.

use std::fmt;

use certes_lasso::Reason;
use certes_mtl_core::Interval;

use crate::{Ctl, Quantifier};

/// Which [`Delay`] is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extremum {
    /// The steps of the shortest path from a start to a goal.
    Least,
    /// The most steps that a path from a start can take to meet its first goal.
    Greatest,
}

/// A number of steps between reachable states from which a fair run starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delay {
    /// This many.
    Steps(u64),
    /// No path leads to a goal or, for the greatest, a path can avoid the goals for any number of steps.
    Infinite,
    /// The greatest was asked for, and there is no start or no goal.
    Undefined,
    /// The search did not finish.
    Unknown(Reason),
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(steps) => steps.fmt(f),
            Self::Infinite => f.write_str("infinity"),
            Self::Undefined => f.write_str("undefined"),
            Self::Unknown(reason) => write!(f, "unknown: {reason}"),
        }
    }
}

/// Finds a delay by bisection over bounded CTL formulas.
pub(crate) fn bisect<A: Clone, E>(
    extremum: Extremum,
    (from, to): (&Ctl<A>, &Ctl<A>),
    mut holds: impl FnMut(&Ctl<A>) -> Result<bool, E>,
) -> Result<Delay, E> {
    let mut never = |formula: Ctl<A>| holds(&(!formula).always(Quantifier::All, Interval::ALL));
    if extremum == Extremum::Greatest && (never(from.clone())? || never(to.clone())?) {
        return Ok(Delay::Undefined);
    }
    let mut is_enough = |steps| {
        let within =
            |quantifier| to.clone().eventually(quantifier, Interval::new(0, steps).unwrap_or(Interval::ALL));
        match extremum {
            Extremum::Least => never(from.clone().and(within(Quantifier::Exists))).map(|never| !never),
            Extremum::Greatest => never(from.clone().and(!within(Quantifier::All))),
        }
    };
    if !is_enough(Interval::MAX_BOUND)? {
        return Ok(Delay::Infinite);
    }
    let (mut low, mut high) = (0, 0);
    while !is_enough(high)? {
        (low, high) = (high + 1, 2 * high + 1);
    }
    while low < high {
        let middle = low + (high - low) / 2;
        if is_enough(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(Delay::Steps(high))
}
