use std::time::Duration;

use certes_controller::Budget;
use certes_syntax::Source;

/// What a file of plain Structured Text may leave unsaid.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Settings {
    pub(crate) unit: Option<String>,
    pub(crate) period: Option<Duration>,
    pub(crate) constants: Vec<(String, String)>,
    pub(crate) others: Vec<Source>,
    pub(crate) has_library: bool,
    pub(crate) budget: Budget,
}

impl Settings {
    /// Leaves all to the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the program, function block or function that a scan calls. Without this, a scan calls the programs of
    /// the only task, or the only program that there is, or else the only unit that no other uses.
    pub fn with_unit(self, name: impl Into<String>) -> Self {
        Self { unit: Some(name.into()), ..self }
    }

    /// Sets the time between scans, which must be that of the program's task if it has one.
    pub fn with_period(self, period: Duration) -> Self {
        Self { period: Some(period), ..self }
    }

    /// Makes reading fail once this budget's time is up, or it is cancelled.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Adds a file in which to look for the units, types and global variables that are used and not declared.
    pub fn with_other_file(mut self, file: Source) -> Self {
        self.others.push(file);
        self
    }

    /// Takes `PID`, `INTEGRAL`, `DERIVATIVE`, `HYSTERESIS` and `RAMP` to be as in MatIEC, where no file declares them.
    pub fn with_library(self) -> Self {
        Self { has_library: true, ..self }
    }

    /// Gives another value to a global constant or to one of the unit's, or settles a point on which PLCs
    /// [differ](crate::Script::notes).
    pub fn with_constant(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }
}
