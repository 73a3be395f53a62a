//! Tests of the public API.

mod explicit;
#[cfg(all(feature = "external", unix))]
mod external;
mod graph;
mod oracle;
#[cfg(feature = "smt")]
mod prover;
mod random_system;
mod search;
mod systems;
