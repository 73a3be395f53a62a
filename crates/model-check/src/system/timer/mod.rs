//! The timer engine: it takes whole runs of ticks at once, so its cost does not follow the constants.
//!
//! A symbolic state is a *location*, which gives the discrete variables their values, and a *zone* of values of
//! the clocks and of other wide numbers. The parts are:
//!
//! 1. [`layout`] finds the clocks, and [`monitor`] adds those of a formula.
//! 2. [`paths`] splits the step from a zone into cases, each linear in the clocks.
//! 3. [`moves`] repeats a case that changes nothing but clocks as often as its guard allows: a *leap*.
//! 4. [`search`] explores zones until each new one is covered, and [`cycles`] rules out fair cycles among them.
//! 5. [`witness`] and [`closing`] turn what was found into a run in stretches, which is then replayed.
//!
//! Every zone contains all the states that it stands for, which is what "holds" rests on. Where a zone or a cycle
//! of zones contains more, no run is found through it, and the question is handed on.

mod backend;
mod cases;
mod closing;
mod cycles;
mod effort;
#[cfg(feature = "smt")]
mod invariant;
mod layout;
mod measure;
mod monitor;
mod moves;
mod paths;
mod program;
mod safety;
mod search;
mod session;
mod values;
mod witness;
mod zone;

pub(super) use backend::Timers;
#[cfg(feature = "smt")]
pub(super) use invariant::invariant;
pub(super) use layout::{clocks, longest_timer};
