//! What the languages share whose models are typed systems.

#![cfg_attr(
    not(any(feature = "scan", feature = "smv")),
    expect(dead_code, reason = "the other languages need only some of it")
)]

use certes_base::Budget;
use certes_model_check::Property;
use certes_model_check::system::{
    self, Certificate, Expr, SystemChecker, SystemRun, Uncertified, Valuation, Value,
};
use certes_report::{Counting, Phase, Stretch, Timer, Witness};
use serde_json::Map;

use crate::Certified;

pub(super) type State = Map<String, serde_json::Value>;

pub(super) fn json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        // A larger integer would lose digits in most readers of JSON.
        Value::Int(integer) if integer.bits() <= 53 => i64::try_from(integer).ok().into(),
        other => other.to_string().into(),
    }
}

pub(super) fn certificate(
    checker: &mut SystemChecker,
    claim: Certified<'_, Expr>,
    budget: &Budget,
) -> Result<Certificate, Uncertified> {
    match claim {
        Certified::Formula(formula) => checker.certify(&[Property::Mtl(formula.clone())], budget),
        Certified::Bound { context, interval, refuted } => {
            checker.certify_bound(context, interval, refuted, budget)
        }
    }
}

fn saturated(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// A stretch from its first state and its last, with no inputs.
pub(super) fn stretch<'a>(
    (start, length): (u64, u64),
    state: State,
    last: impl FnOnce() -> State,
    rates: impl ExactSizeIterator<Item = (&'a str, i128)>,
) -> Stretch {
    let mut last = if rates.len() > 0 { last() } else { State::new() };
    let counting = |(name, rate): (&str, i128)| {
        Some((name.to_owned(), Counting { by: saturated(rate), to: last.remove(name)? }))
    };
    Stretch { start, length, state, counts: rates.filter_map(counting).collect(), ..Stretch::default() }
}

fn values(valuation: &Valuation) -> State {
    valuation.iter().map(|(name, value)| (name.to_owned(), json(value))).collect()
}

pub(super) fn witness(run: &SystemRun) -> Witness {
    let shown = |each: &system::Stretch| {
        let last = || values(&each.state(each.length()));
        let stretch = stretch((each.start(), each.length()), values(each.first()), last, each.rates());
        Stretch { inputs: each.inputs().map(values).unwrap_or_default(), ..stretch }
    };
    Witness::in_stretches(run.stretches().iter().map(shown).collect(), run.loop_start(), || {
        let inputs =
            run.steps().filter_map(|step| step.label).map(values).filter(|inputs| !inputs.is_empty());
        (run.states().iter().map(values).collect(), inputs.collect())
    })
}

/// `limits` gives the constants that may end a timer's run, with their values.
pub(super) fn phase<'a>(
    phase: &system::Phase,
    json: impl Fn(&Value) -> serde_json::Value,
    limits: impl Fn(&system::Timer) -> Vec<(&'a str, i128)>,
) -> Phase {
    let timer = phase.timer.as_ref().map(|timer| Timer {
        name: timer.name.clone(),
        from: saturated(timer.from),
        to: saturated(timer.to),
        constants: limits(timer)
            .into_iter()
            .map(|(name, value)| (name.to_owned(), saturated(value)))
            .collect(),
    });
    let state = phase.state.iter().map(|(name, value)| (name.clone(), json(value))).collect();
    Phase { start: phase.start, length: phase.length, nanoseconds: None, state, timer }
}
