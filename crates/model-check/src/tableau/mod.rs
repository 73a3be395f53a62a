//! The automaton of a formula's violations, with intervals as counters.

#[cfg(any(feature = "bdd", feature = "smt"))]
mod counters;
mod expand;
mod gates;
#[cfg(any(feature = "bdd", feature = "smt"))]
mod plan;
#[cfg(any(feature = "bdd", feature = "smt"))]
mod tester;

#[cfg(feature = "smt")]
pub(crate) use counters::Built;
pub(crate) use expand::{Automaton, Flag};
pub(crate) use gates::{Gate, Gates, Mode, Width, is_measurable, measured_hole};
#[cfg(any(feature = "bdd", feature = "smt"))]
pub(crate) use {counters::Counters, plan::Plan, tester::Tester};
#[cfg(feature = "bdd")]
pub(crate) use {plan::TESTER_BITS, tester::Phases};
