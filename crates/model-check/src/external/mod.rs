//! Other model checkers as [`Oracle`](crate::Oracle)s: [`NuSmv`] for NuSMV and nuXmv, and [`Spin`] for Promela.
//!
//! Each runs as a child process in a folder of its own, and is killed when the budget's time is up or
//! it is cancelled. A counterexample is checked against the formula. That it is a run of the model, and
//! that there is none, rests on the other tool.
//!
//! ```no_run
//! use certes_model_check::external::Spin;
//! use certes_model_check::lasso::Weakener;
//! use certes_model_check::mtl::{Context, parse};
//!
//! let context = Context::only_candidate(parse("G(request -> F[0,4] granted)")?)?;
//! let found = Weakener::new(&context).run(&mut Spin::new("arbiter.pml"), &Default::default())?;
//! println!("{:?}", found.outcome());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod child;
mod never;
mod nusmv;
mod pan;
mod spin;

use certes_base::StopReason;
use certes_lasso::{Answer, Counterexample, Reason, Trace};
use certes_mtl_core::ltl::ExportError;
use certes_mtl_core::{Atom, Formula, Truth};

pub use self::nusmv::NuSmv;
pub use self::spin::{Spin, Stated};

/// Why another checker has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExternalError {
    /// It cannot be started, or its files cannot be written.
    #[error("cannot run `{program}`: {error}")]
    #[non_exhaustive]
    Run {
        /// The program.
        program: String,
        /// What went wrong.
        error: std::io::Error,
    },
    /// It refused the model or the formula, or found another kind of error in the model.
    #[error("`{program}` says: {output}")]
    #[non_exhaustive]
    Refused {
        /// The program.
        program: String,
        /// The end of what it printed.
        output: String,
    },
    /// An atom cannot be written in its language.
    #[error(transparent)]
    Atom(#[from] ExportError),
}

/// Why a question ended early.
enum Halt {
    Unknown(Reason),
    Failed(ExternalError),
}

impl From<StopReason> for Halt {
    fn from(reason: StopReason) -> Self {
        Self::Unknown(reason.into())
    }
}

impl From<ExternalError> for Halt {
    fn from(error: ExternalError) -> Self {
        Self::Failed(error)
    }
}

fn answered(found: Result<Answer<Atom, String>, Halt>) -> Result<Answer<Atom, String>, ExternalError> {
    match found {
        Ok(answer) => Ok(answer),
        Err(Halt::Unknown(reason)) => Ok(Answer::Unknown(reason)),
        Err(Halt::Failed(error)) => Err(error),
    }
}

/// The first of these readings of a transcript that violates the formula.
fn refuted(
    formula: &Formula<Atom>,
    mut readings: impl Iterator<Item = Trace<Atom>>,
    transcript: &str,
) -> Answer<Atom, String> {
    match readings.find(|trace| trace.mark(formula).is_ok_and(|marking| marking.verdict() == Truth::False)) {
        Some(trace) => Answer::Refuted(Counterexample::new(trace, transcript.to_owned())),
        None => Answer::Unknown(Reason::GaveUp(
            "the checker gave a counterexample that does not violate the formula".into(),
        )),
    }
}
