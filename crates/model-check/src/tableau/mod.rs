//! The automaton of a formula's violations, with intervals as counters.

mod expand;
mod gates;
#[cfg(any(feature = "bdd", feature = "smt"))]
mod logic;
#[cfg(any(feature = "bdd", feature = "smt"))]
mod plan;
#[cfg(any(feature = "bdd", feature = "smt"))]
mod tester;

pub(crate) use expand::{Automaton, Flag};
pub(crate) use gates::{Gate, Gates, Mode, Width, is_measurable, measured_hole};
#[cfg(feature = "smt")]
pub(crate) use logic::Built;
#[cfg(any(feature = "bdd", feature = "smt"))]
pub(crate) use {logic::Logic, plan::Plan, tester::Tester};
#[cfg(feature = "bdd")]
pub(crate) use {plan::TESTER_BITS, tester::Phases};
