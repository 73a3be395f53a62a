//! The BDD engine: sets of states as binary decision diagrams.

mod backend;
mod ctl;
mod encode;
mod engine;
mod fair;
mod graph;
#[cfg(feature = "smt")]
mod invariant;
mod layout;
mod manager;
mod order;
mod room;
mod safety;
mod space;
mod violations;

pub(super) use backend::Symbolic;
#[cfg(feature = "smt")]
pub(super) use invariant::invariant;
