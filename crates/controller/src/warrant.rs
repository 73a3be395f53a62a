//! Proves the contract of external code by calling it on every input.

use certes_base::{Budget, Progress, StopReason};

use crate::interpret::{all_hold, frame};
use crate::{Function, SimulationError, Value};

const MAX_CALLS: u128 = 1 << 32;

/// That some code met a function's contract on every input that the precondition allows.
#[derive(Clone, Debug)]
pub struct Warrant {
    pub(crate) function: Function,
    pub(crate) calls: u64,
}

/// Why enumeration gave no [`Warrant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WarrantError {
    /// The code breaks the contract, or gives a value of another type.
    #[error("for ({}) it gives {result}, which breaks the contract", Vec::from_iter(arguments.iter().map(Value::to_string)).join(", "))]
    #[non_exhaustive]
    Broken {
        /// What it was given.
        arguments: Vec<Value>,
        /// What it gave.
        result: Value,
    },
    /// A parameter is a `REAL`, or the parameters have more than 2^32 values together.
    #[error("the parameters have more than the limit of 2^32 values")]
    TooManyInputs,
    /// The precondition allows nothing, so the contract says nothing.
    #[error("no input meets the precondition")]
    Vacuous,
    /// The contract could not be evaluated.
    #[error(transparent)]
    Evaluation(#[from] SimulationError),
    /// The budget ran out.
    #[error("{0}")]
    Stopped(StopReason),
}

impl WarrantError {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }
}

impl Warrant {
    /// The function whose contract was met.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// How many inputs the precondition allows.
    pub fn calls(&self) -> u64 {
        self.calls
    }
}

impl Function {
    /// Calls `code` on every input that meets the precondition, and checks each result. The code must give
    /// the same result whenever it is given the same arguments.
    pub fn enumerate(
        &self,
        code: impl Fn(&[Value]) -> Value,
        budget: &Budget,
    ) -> Result<Warrant, WarrantError> {
        let parameters = self.parameters();
        let mut scalars =
            parameters.iter().flat_map(|var| std::iter::repeat_n(var.ty().scalar(), var.ty().length()));
        let total = scalars.try_fold(1, |total: u128, ty| {
            total.checked_mul(ty.count()?).filter(|&total| total <= MAX_CALLS)
        });
        let (total, mut calls) = (total.ok_or(WarrantError::TooManyInputs)?, 0);
        for number in 0..total {
            if number % 4096 == 0 {
                budget.check().map_err(WarrantError::Stopped)?;
                budget.report(Progress::new("inputs enumerated", number as u64).of(total as u64));
            }
            let mut rest = number;
            let mut digit = |ty: &crate::Type| {
                let count = ty.count().unwrap_or(1);
                let value = ty.nth(rest % count);
                rest /= count;
                value
            };
            let arguments = Vec::from_iter(parameters.iter().map(|var| match var.ty().as_array() {
                Some(array) => Value::Array((0..var.ty().length()).map(|_| digit(array.element())).collect()),
                None => digit(var.ty()),
            }));
            let mut own = frame(parameters, &arguments);
            if all_hold(self.requires(), &own)? {
                let result = code(&arguments);
                own.insert(self.result().clone(), result.clone());
                if !self.result().ty().contains(&result) || !all_hold(self.ensures(), &own)? {
                    return Err(WarrantError::Broken { arguments, result });
                }
                calls += 1;
            }
        }
        if calls == 0 { Err(WarrantError::Vacuous) } else { Ok(Warrant { function: self.clone(), calls }) }
    }
}
