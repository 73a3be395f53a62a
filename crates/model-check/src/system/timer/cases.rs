//! The cases into which an obstacle splits a path.

use smallvec::SmallVec;

use super::effort::{Done, Stuck};
use super::layout::Kind;
use super::values::{Division, Piecewise};
use super::zone::{Linear, Zone};
use crate::system::bounds::Bounds;
use crate::system::types::Members;

/// With more quotients than this, the quotient becomes a dimension.
const MOST_QUOTIENTS: i128 = 64;
/// A number is enumerated for an operation that is not linear if it has at most this many values.
const MOST_FIXED: i128 = 256;
const MOST_MEMBERS: u128 = 1 << 16;

/// Where the constraints hold, a node has the value. They may use one dimension more than the zone has.
pub(super) struct Case {
    pub(super) constraints: SmallVec<[Linear; 2]>,
    pub(super) value: Linear,
}

impl Case {
    fn new(constraints: impl IntoIterator<Item = Linear>, value: Linear) -> Self {
        Self { constraints: constraints.into_iter().collect(), value }
    }

    fn constant(constraints: impl IntoIterator<Item = Linear>, value: i128) -> Self {
        Self::new(constraints, Linear::constant(value))
    }

    /// How many dimensions it needs.
    pub(super) fn dimensions(&self) -> usize {
        let last = |linear: &Linear| linear.terms.last().map_or(0, |term| term.0 + 1);
        self.constraints.iter().map(last).fold(last(&self.value), usize::max)
    }
}

/// The values of a variable that lie within some bounds.
pub(super) fn members(members: &Members, kind: Kind, within: Bounds, zone: &Zone) -> Done<Vec<Case>> {
    if let Kind::Numeric(step) = kind {
        // It points the way that the variable's own dimension does, so that the two differ by a constant.
        let value = Linear::term(zone.dimensions(), step.signum());
        let case = |bounds: Bounds| {
            let constraints = bounds.is_finite().then(|| value.between(bounds.low, bounds.high));
            Case::new(constraints.into_iter().flatten(), value.clone())
        };
        return Ok(members.bounds.meet(within).map(case).into_iter().collect());
    }
    match members.within(within) {
        Some((first, last)) if last - first < MOST_MEMBERS => {
            Ok((first..=last).map(|index| Case::constant([], members.nth(index))).collect())
        }
        Some(_) => Err(Stuck::Unable("a variable has too many values for the timer engine")),
        None => Ok(Vec::new()),
    }
}

/// Each value that an expression has in a zone.
pub(super) fn fixed(value: &Linear, zone: &Zone) -> Done<Vec<Case>> {
    match zone.range(value)? {
        [Some(least), Some(most)] if most - least < MOST_FIXED => {
            Ok((least..=most).map(|each| Case::constant(value.between(each, each), each)).collect())
        }
        _ => Err(Stuck::Unable("the timer engine needs wide numbers to be used linearly")),
    }
}

pub(super) fn pieces(pieces: &Piecewise, zone: &Zone) -> Done<Vec<Case>> {
    Ok(match pieces {
        Piecewise::Negative(value) => {
            vec![Case::constant([value.at_most(-1)], 1), Case::constant([value.at_least(0)], 0)]
        }
        Piecewise::Zero(value) => vec![
            Case::constant([value.at_most(-1)], 0),
            Case::constant([value.at_least(1)], 0),
            Case::constant(value.between(0, 0), 1),
        ],
        Piecewise::Divided(division) => quotients(division, zone)?,
    })
}

fn quotients(division: &Division, zone: &Zone) -> Done<Vec<Case>> {
    let Division { dividend, divisor, truncates, .. } = division;
    let remainder = |quotient: &Linear| dividend.plus(-divisor, quotient);
    let largest = divisor - 1;
    if let [Some(least), Some(most)] =
        zone.range(dividend)?.map(|end| end.map(|end| division.quotient_of(end)))
        && most - least < MOST_QUOTIENTS
    {
        let case = |quotient: i128| {
            let low = if *truncates && quotient <= 0 { -largest } else { 0 };
            let high = if *truncates && quotient < 0 { 0 } else { largest };
            let quotient = Linear::constant(quotient);
            Ok(Case::new(remainder(&quotient)?.between(low, high), division.value(&quotient)?))
        };
        return (least..=most).map(case).collect();
    }
    let quotient = Linear::term(zone.dimensions(), 1);
    let (remainder, value) = (remainder(&quotient)?, division.value(&quotient)?);
    if !truncates {
        return Ok(vec![Case::new(remainder.between(0, largest), value)]);
    }
    Ok(vec![
        Case::new([dividend.at_least(0)].into_iter().chain(remainder.between(0, largest)), value.clone()),
        Case::new([dividend.at_most(-1)].into_iter().chain(remainder.between(-largest, 0)), value),
    ])
}
