//! The flags that several subcommands share, in groups that each fill in a part of the driver's options.

mod gate;
mod logs;
mod models;
mod proofs;
mod requirements;

pub(crate) use self::gate::GateArgs;
pub(crate) use self::logs::{FileArgs, FollowArgs, TraceArgs};
pub(crate) use self::models::ModelArgs;
pub(crate) use self::proofs::{ControllerArgs, FloorArgs, SolverArgs};
pub(crate) use self::requirements::{BoundArgs, FormulaArgs, RequirementArgs};
