//! The explicit engine: it visits every reachable state.

mod checker;
mod ctl;
mod engine;
mod exits;
mod expand;
mod extreme;
mod letters;
mod product;
mod replay;
mod search;
mod space;
mod store;
mod workers;

pub use checker::Checker;
pub(crate) use engine::Explicit;
pub(crate) use replay::{Signal, violating_trace};

use crate::verdict::Halt;
use crate::{CheckError, Model, Run};

type RunOf<M> = Run<<M as Model>::State, <M as Model>::Label>;
type ErrorOf<M> = CheckError<RunOf<M>, <M as Model>::Error>;
type HaltOf<M> = Halt<RunOf<M>, <M as Model>::Error>;

/// How long a step of a model with a clock takes.
fn duration<M: Model>(model: &M, step: crate::Step<'_, M::State, M::Label>) -> Result<u64, M::Error> {
    if step.label.is_some() { model.duration(step) } else { Ok(0) }
}
