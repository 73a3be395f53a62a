//! Linear relations between the columns of a table, found modulo a prime.
//!
//! Exact elimination makes numbers explode. A relation whose coefficients are not small fractions is an accident of
//! the rows anyway, so nothing is lost by recovering only those.

use num_traits::{Euclid, ToPrimitive};

use crate::{BigInt, BigRational};

const PRIME: u64 = (1 << 61) - 1;
const MAX_NUMERATOR: i128 = 1 << 24;
const MAX_DENOMINATOR: i128 = 1 << 10;

pub(super) fn times(left: u64, right: u64) -> u64 {
    (u128::from(left) * u128::from(right) % u128::from(PRIME)) as u64
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    (0..61)
        .rev()
        .fold(1, |power, bit| times(times(power, power), if (PRIME - 2) >> bit & 1 == 1 { value } else { 1 }))
}

pub(super) fn residue(value: &BigRational) -> u64 {
    let of = |whole: &BigInt| whole.rem_euclid(&PRIME.into()).to_u64().unwrap_or(0);
    if value.is_integer() { of(value.numer()) } else { times(of(value.numer()), inverse(of(value.denom()))) }
}

/// The small fraction with this residue, by Euclid's algorithm stopped early.
fn fraction(residue: u64) -> Option<BigRational> {
    let mut above = (i128::from(PRIME), 0);
    let mut below = (i128::from(residue), 1);
    while below.0 > MAX_NUMERATOR {
        let quotient = above.0 / below.0;
        let next = (above.0 - quotient * below.0, above.1 - quotient * below.1);
        above = std::mem::replace(&mut below, next);
    }
    (below.1.abs() <= MAX_DENOMINATOR).then(|| BigRational::new(below.0.into(), below.1.into()))
}

/// A column in echelon form, as a combination of those that were added.
struct Reduced {
    pivot: usize,
    values: Vec<u64>,
    combination: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Columns {
    independent: Vec<Reduced>,
    count: usize,
}

pub(super) enum Column {
    Independent,
    /// The whole coefficients of all columns so far under which they add up to zero, if those are small.
    Dependent(Option<Vec<BigInt>>),
}

impl Columns {
    pub(super) fn rank(&self) -> usize {
        self.independent.len()
    }

    pub(super) fn add(&mut self, mut values: Vec<u64>) -> Column {
        let mut combination = vec![0; self.count];
        combination.push(1);
        self.count += 1;
        for earlier in &self.independent {
            let factor = (PRIME - values[earlier.pivot]) % PRIME;
            for (own, theirs) in
                values.iter_mut().zip(&earlier.values).chain(combination.iter_mut().zip(&earlier.combination))
            {
                *own = (*own + times(factor, *theirs)) % PRIME;
            }
        }
        let Some(pivot) = values.iter().position(|&value| value != 0) else {
            return Column::Dependent(
                combination.into_iter().map(fraction).collect::<Option<_>>().map(whole),
            );
        };
        let scale = inverse(values[pivot]);
        values.iter_mut().chain(&mut combination).for_each(|value| *value = times(*value, scale));
        self.independent.push(Reduced { pivot, values, combination });
        Column::Independent
    }
}

fn whole(mut fractions: Vec<BigRational>) -> Vec<BigInt> {
    while let Some(scale) = fractions.iter().find(|each| !each.is_integer()).map(|each| each.denom().clone())
    {
        fractions.iter_mut().for_each(|each| *each *= &scale);
    }
    fractions.iter().map(BigRational::to_integer).collect()
}
