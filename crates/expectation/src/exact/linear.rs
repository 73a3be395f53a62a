//! The least solution of linear equations over [0, ∞], by elimination.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::{Budget, Value};

/// A constant plus weighted unknowns. The weights are positive, and add up to at most 1.
pub(super) type Row = (Value, BTreeMap<usize, Value>);

pub(super) fn add_term(terms: &mut BTreeMap<usize, Value>, unknown: usize, weight: &Value) {
    let total = terms.entry(unknown).or_insert_with(Value::zero);
    *total = total.plus(weight);
}

pub(super) fn least_solution(mut rows: Vec<Row>, budget: &Budget) -> Result<Vec<Value>> {
    let mut users = vec![BTreeSet::new(); rows.len()];
    for (user, (_, terms)) in rows.iter().enumerate() {
        for &used in terms.keys() {
            users[used].insert(user);
        }
    }
    // Afterwards each row mentions only earlier unknowns.
    for last in (0..rows.len()).rev() {
        budget.check()?;
        let (earlier, [(constant, terms), ..]) = rows.split_at_mut(last) else { continue };
        if let Some(returns) = terms.remove(&last) {
            // x = c + p·x gives c · (1 + p + p² + …). If p is 1, there is no other term.
            let leaves = Value::from(1).monus(&returns);
            let visits = leaves
                .as_real()
                .filter(|_| !leaves.is_bottom())
                .map_or(Value::Infinity, |n| n.recip().into());
            terms.values_mut().chain([&mut *constant]).for_each(|value| *value = value.times(&visits));
        }
        for user in std::mem::take(&mut users[last]).into_iter().filter(|&user| user < last) {
            let (own_constant, own_terms) = &mut earlier[user];
            let Some(weight) = own_terms.remove(&last) else { continue };
            *own_constant = own_constant.plus(&weight.times(constant));
            for (&used, inner) in terms.iter() {
                add_term(own_terms, used, &weight.times(inner));
                users[used].insert(user);
            }
        }
    }
    let mut values: Vec<Value> = Vec::new();
    for (constant, terms) in rows {
        values
            .push(terms.iter().fold(constant, |sum, (&used, weight)| sum.plus(&weight.times(&values[used]))));
    }
    Ok(values)
}
