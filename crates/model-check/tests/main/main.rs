//! Tests of the public API.

mod explicit;
#[cfg(all(feature = "external", unix))]
mod external;
mod graph;
mod nearest;
mod oracle;
mod own_clock;
#[cfg(feature = "smt")]
mod prover;
mod random_system;
mod random_timers;
mod search;
mod specification;
mod systems;
mod timers;
mod zones;
