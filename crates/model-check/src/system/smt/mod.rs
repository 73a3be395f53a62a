//! The SMT engine: bounded search, k-induction and IC3, with any SMT-LIB solver.

mod backend;
mod difference;
mod encode;
mod ic3;
mod induction;
mod lasso;
mod link;
mod prover;

pub(super) use backend::Solving;
pub(super) use prover::Settings;
pub use prover::{InvariantVerdict, Method, Prover};
