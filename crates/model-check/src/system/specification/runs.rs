//! The lassos of parts as runs of all signals. Nothing changes within one of their legs.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;

use crate::system::System;
use crate::system::legs::{Leg, Legs};
use crate::system::terms::Number;
use crate::system::types::Members;

/// Loops are written out to join two lassos, but not to more legs than this.
const MOST_JOINED_LEGS: usize = 1 << 12;

pub(super) fn some_member(members: &Members) -> Number {
    let zero_or_least = if members.list.is_none() {
        0.clamp(members.bounds.low, members.bounds.high)
    } else {
        members.nth(0)
    };
    BigInt::from(zero_or_least).into()
}

/// A part's lasso with all other variables omitted. `variables` are the part's, in order.
pub(super) fn widened(run: Legs, variables: &[usize], system: &System) -> Legs {
    let all = &system.terms.variables;
    let blank = Vec::from_iter(all.iter().map(|variable| some_member(&variable.members)));
    let widen = |leg: Leg| {
        let mut row = blank.clone();
        variables.iter().zip(leg.row).for_each(|(&variable, value)| row[variable] = value);
        Leg { row, ..leg }
    };
    let omitted = (0..all.len()).filter(|variable| variables.binary_search(variable).is_err()).collect();
    tightened(Legs { legs: run.legs.into_iter().map(widen).collect(), omitted, ..run })
}

/// The same run in fewer legs, with its loop as short and as early as whole legs allow.
fn tightened(run: Legs) -> Legs {
    let Some(loop_start) = run.loop_start else { return run };
    let merged = |legs: &[Leg]| {
        let alike = legs.chunk_by(|a, b| a.row == b.row);
        Vec::from_iter(alike.map(|alike| Leg { length: Legs::length(alike), ..alike[0].clone() }))
    };
    let mut legs = merged(&run.legs[..loop_start]);
    let mut lap = merged(&run.legs[loop_start..]);
    if let [constant] = &mut lap[..] {
        constant.length = 1;
        legs.pop_if(|before| before.row == constant.row);
    }
    let start = legs.len();
    legs.append(&mut lap);
    let start = crate::run::tighten(&mut legs, start, |a, b| a.length == b.length && a.row == b.row);
    Legs { legs, loop_start: Some(start), ..run }
}

/// Each leg of a lasso with its first position, for ever.
fn unrolled(run: &Legs) -> impl Iterator<Item = (u64, &Leg)> {
    let lap = &run.legs[run.loop_start.unwrap_or(0)..];
    run.legs.iter().chain(lap.iter().cycle()).scan(0, |next: &mut u64, leg| {
        let start = *next;
        *next = start.saturating_add(leg.length);
        Some((start, leg))
    })
}

/// One lasso from two over different variables, unless it would be too long.
pub(super) fn joined(first: &Legs, second: &Legs) -> Option<Legs> {
    let shape = |run: &Legs| {
        let (prefix, lap) = run.legs.split_at(run.loop_start?);
        Some((Legs::length(prefix), Legs::length(lap)))
    };
    let [(prefix, period), (other_prefix, other_period)] = [shape(first)?, shape(second)?];
    let prefix = prefix.max(other_prefix);
    let end = (period / period.gcd(&other_period)).checked_mul(other_period)?.checked_add(prefix)?;
    let listed = |run| {
        // A loop of one leg never changes again.
        let most = if run_is_constant(run) { run.legs.len() } else { MOST_JOINED_LEGS + 1 };
        let legs = Vec::from_iter(unrolled(run).take(most).take_while(|&(start, _)| start < end));
        (legs.len() <= MOST_JOINED_LEGS).then_some(legs)
    };
    let both = [listed(first)?, listed(second)?];
    let cuts = BTreeSet::from_iter(both.iter().flatten().map(|&(start, _)| start).chain([prefix, end]));
    let leg = |(&start, &next): (&u64, &u64)| {
        let [own, other] = both.each_ref().map(|legs| legs[legs.partition_point(|leg| leg.0 <= start) - 1].1);
        let mut row = own.row.clone();
        first.omitted.iter().for_each(|&variable| row[variable] = other.row[variable].clone());
        Leg { length: next - start, ..Leg::single(row) }
    };
    Some(tightened(Legs {
        legs: cuts.iter().zip(cuts.iter().skip(1)).map(leg).collect(),
        loop_start: Some(cuts.range(..prefix).count()),
        omitted: first.omitted.iter().copied().filter(|&variable| !second.shows(variable)).collect(),
        is_listed: false,
    }))
}

fn run_is_constant(run: &Legs) -> bool {
    run.loop_start == Some(run.legs.len() - 1)
}
