//! Tests of the public API.

mod explicit;
mod graph;
mod oracle;
mod random_system;
mod systems;
