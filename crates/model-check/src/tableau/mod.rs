//! The automaton of a formula's violations, with intervals as counters.

mod expand;
mod gates;

pub(crate) use expand::{Automaton, Flag};
pub(crate) use gates::{Gate, Gates, Mode, Width, is_measurable, measured_hole};
