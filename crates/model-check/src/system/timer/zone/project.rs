//! Removes dimensions from a list of constraints, by the elimination of Fourier and Motzkin.
//!
//! Over the integers that is exact wherever one of two combined constraints has the coefficient 1 (Pugh's Omega
//! test). Elsewhere the result may contain points that nothing projects to.

use std::ops::Range;

use super::super::effort::{Done, Stuck};
use super::Linear;
use super::simplex::Simplex;

/// From this many constraints on, finding the needless ones costs less than combining them.
const FEWEST_PRUNED: usize = 40;
const MOST_CONSTRAINTS: usize = 1000;

/// Removes the `hidden` ones of so many dimensions, and says whether that was exact.
pub(super) fn project(constraints: &mut Vec<Linear>, dimensions: usize, hidden: Range<usize>) -> Done<bool> {
    let mut hidden = Vec::from_iter(hidden);
    let mut is_exact = true;
    simplify(constraints);
    while !hidden.is_empty() {
        if let Some((at, zero)) = solvable(constraints, &hidden) {
            let dimension = hidden.swap_remove(at);
            for constraint in constraints.iter_mut().filter(|each| each.coefficient(dimension) != 0) {
                *constraint = constraint.without(dimension, &zero)?;
            }
        } else {
            let cheapest = (0..hidden.len()).min_by_key(|&at| cost(constraints, hidden[at])).unwrap_or(0);
            is_exact &= eliminate(constraints, hidden.swap_remove(cheapest))?;
        }
        simplify(constraints);
        if constraints.len() >= FEWEST_PRUNED && !hidden.is_empty() {
            prune(constraints, dimensions, 0)?;
        }
    }
    Ok(is_exact)
}

/// Drops each constraint from the `first` on that the others imply of integers.
pub(super) fn prune(constraints: &mut Vec<Linear>, dimensions: usize, first: usize) -> Done<()> {
    for at in (first..constraints.len()).rev() {
        let complement = constraints[at].complement();
        let constraint = std::mem::replace(&mut constraints[at], complement);
        if Simplex::new(dimensions, constraints)?.is_some() {
            constraints[at] = constraint;
        } else {
            constraints.remove(at);
        }
    }
    Ok(())
}

/// Sorts the constraints, and keeps the strongest of those that are parallel.
fn simplify(constraints: &mut Vec<Linear>) {
    constraints.retain(|each| each.as_constant().is_none_or(|constant| constant > 0));
    for constraint in constraints.iter_mut() {
        *constraint = std::mem::take(constraint).tightened();
    }
    constraints.sort_unstable_by(|a, b| a.terms.cmp(&b.terms).then(b.constant.cmp(&a.constant)));
    constraints.dedup_by(|weaker, stronger| weaker.terms == stronger.terms);
}

/// The position of a hidden dimension that an equation gives a whole value, and that equation.
fn solvable(sorted: &[Linear], hidden: &[usize]) -> Option<(usize, Linear)> {
    sorted.iter().find_map(|constraint| {
        let at = hidden.iter().position(|&dimension| constraint.coefficient(dimension) == 1)?;
        sorted.binary_search(&constraint.negated()).is_ok().then(|| (at, constraint.clone()))
    })
}

/// Whether eliminating a dimension may be inexact, and how many constraints it makes.
fn cost(constraints: &[Linear], dimension: usize) -> (bool, usize) {
    let coefficients = || constraints.iter().map(|each| each.coefficient(dimension));
    let is_inexact = coefficients().any(|each| each > 1) && coefficients().any(|each| each < -1);
    (
        is_inexact,
        coefficients().filter(|&each| each > 0).count() * coefficients().filter(|&each| each < 0).count(),
    )
}

fn eliminate(constraints: &mut Vec<Linear>, dimension: usize) -> Done<bool> {
    let (is_inexact, made) = cost(constraints, dimension);
    if made > MOST_CONSTRAINTS {
        return Err(Stuck::Unable("the timers that pause are too entangled for the timer engine"));
    }
    let uppers = Vec::from_iter(constraints.extract_if(.., |each| each.coefficient(dimension) > 0));
    let lowers = Vec::from_iter(constraints.extract_if(.., |each| each.coefficient(dimension) < 0));
    for upper in &uppers {
        for lower in &lowers {
            let scaled = upper.times(-lower.coefficient(dimension))?;
            constraints.push(scaled.plus(upper.coefficient(dimension), lower)?);
        }
    }
    Ok(!is_inexact)
}
