//! The stretches in which a system's runs are kept.

use std::borrow::Cow;

use num_bigint::BigInt;

use super::{SystemRun, Valuation, Value};
use crate::run::Positions;

/// Consecutive states of a run that have the same inputs, and differ only in numbers that count by a fixed amount.
///
/// ```
/// use certes_model_check::system::{Domain, Moment, Op, System, SystemChecker};
/// use certes_model_check::{Budget, Property, Span, Verdict};
///
/// let (mut system, here) = (System::new(), Span::default());
/// let time = system.state("time", Domain::Range(0, 10_000_000))?;
/// let terms = system.terms();
/// let [zero, one, limit] = [0, 1, 10_000_000].map(|number| terms.integer(number));
/// let is_early = terms.binary(Op::Lt, time, limit, here)?;
/// let later = terms.binary(Op::Add, time, one, here)?;
/// let next = terms.if_then_else(is_early, later, zero)?;
/// system.assign(Moment::Initially, time, zero, here)?;
/// system.assign(Moment::Next, time, next, here)?;
///
/// let verdict = SystemChecker::new(system)?.check(&Property::Invariant(is_early), &Budget::unlimited())?;
/// let Verdict::Refuted(Some(run)) = verdict else { panic!("the time does run out") };
/// let stretches = run.stretches();
/// assert_eq!((stretches.len(), stretches[0].length()), (1, 10_000_001));
/// assert_eq!(Vec::from_iter(stretches[0].rates()), [("time", 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub(super) start: u64,
    pub(super) length: u64,
    pub(super) first: Valuation,
    pub(super) inputs: Option<Valuation>,
    /// By their positions in `first`.
    pub(super) rates: Vec<(usize, i128)>,
}

impl Stretch {
    /// The position of its first state in the run.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The number of its states, which is never 0.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Its first state.
    pub fn first(&self) -> &Valuation {
        &self.first
    }

    /// The state so many steps after its first, or its last if it has fewer.
    pub fn state(&self, offset: u64) -> Valuation {
        let mut state = self.first.clone();
        for &(variable, rate) in &self.rates {
            if let Value::Int(value) | Value::Word { value, .. } = &mut state.values[variable] {
                *value += BigInt::from(rate) * offset.min(self.length - 1);
            }
        }
        state
    }

    /// The inputs of each step that leaves one of its states. There are none if no step does.
    pub fn inputs(&self) -> Option<&Valuation> {
        self.inputs.as_ref()
    }

    /// Each variable that counts, with its change in one step.
    pub fn rates(&self) -> impl ExactSizeIterator<Item = (&str, i128)> {
        self.rates.iter().map(|&(variable, rate)| (self.first.names[variable].as_str(), rate))
    }
}

impl SystemRun {
    /// The whole run in stretches. Unlike [`states`](Self::states), this takes no room for each step. A lasso's loop
    /// starts with a stretch.
    pub fn stretches(&self) -> Cow<'_, [Stretch]> {
        if let Some(stretches) = self.kept_stretches() {
            return Cow::Borrowed(stretches);
        }
        let inputs = self.steps().map(|step| step.label.cloned()).chain([None]);
        let single = |(start, (first, inputs)): (u64, (&Valuation, _))| Stretch {
            start,
            length: 1,
            first: first.clone(),
            inputs,
            rates: Vec::new(),
        };
        (0..).zip(self.states().iter().zip(inputs)).map(single).collect()
    }
}

/// Every state of some stretches, with the inputs of the step that would leave it.
pub(super) fn unfolded(stretches: &[Stretch]) -> Positions<Valuation, Valuation> {
    let states = stretches.iter().flat_map(|stretch| (0..stretch.length).map(|offset| stretch.state(offset)));
    let labels = stretches.iter().flat_map(|stretch| (0..stretch.length).map(|_| stretch.inputs.clone()));
    Positions { states: states.collect(), labels: labels.collect() }
}
