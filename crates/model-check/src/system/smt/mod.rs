//! The SMT engine, with any SMT-LIB solver.
//!
//! Everything that it proves is an invariant of a [`machine`]. A [`team`] does that, whose members share their lemmas:
//! [`bounded`] search, [`induction`], [`ic3`] and [`backward`] reachability with model-based [`projection`], [`templates`], and Z3's [`horn`] solver.
//! A [`temporal`] formula becomes an invariant of the system with an observer. What goes on for ever is shown by a
//! [`lasso`] or by [`recurrence`], ruled out by [`ranking`], and found to have no bound by [`pumping`].

mod backend;
mod backward;
mod bounded;
mod certificate;
mod cube;
mod difference;
mod drift;
mod encode;
pub(super) mod free;
mod horn;
mod ic3;
mod induction;
mod inquiry;
mod lasso;
mod line;
mod linear;
mod link;
mod machine;
mod projection;
mod prover;
mod pumping;
mod ranking;
mod recurrence;
mod script;
mod stepper;
mod team;
mod templates;
mod temporal;

pub(super) use backend::Solving;
pub use certificate::{Certificate, Uncertified};
pub(super) use prover::Settings;
pub use prover::{InvariantVerdict, Method, Prover};
