//! Solver processes: finding, starting, supervising and talking to them.

mod batch;
mod command;
mod connection;
mod dialect;
mod encode;
mod frame;
#[cfg_attr(unix, path = "pipes_unix.rs")]
#[cfg_attr(not(unix), path = "pipes_threads.rs")]
mod pipes;
mod process;
mod reply;
mod session;
mod status;
mod transcript;

pub use command::{Profile, Solver};
pub(crate) use dialect::Needs;
#[cfg(fuzzing)]
pub use reply::read_as_every_reply;
pub use session::Session;
pub use status::{Core, QueryLimits, Reason, SolverRun, Status};
