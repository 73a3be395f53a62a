use std::fmt;

/// How far some long work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    activity: &'a str,
    done: u64,
    total: Option<u64>,
}

impl<'a> Progress<'a> {
    /// `done` units of an activity such as `"states explored"`.
    pub fn new(activity: &'a str, done: u64) -> Self {
        Self { activity, done, total: None }
    }

    /// Adds the number of units there will be in the end.
    #[must_use]
    pub fn of(self, total: u64) -> Self {
        Self { total: Some(total), ..self }
    }

    /// What is being counted.
    pub fn activity(&self) -> &'a str {
        self.activity
    }

    /// The count so far.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// The final count, where it is known in advance.
    pub fn total(&self) -> Option<u64> {
        self.total
    }
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            Some(total) => write!(f, "{} of {total} {}", self.done, self.activity),
            None => write!(f, "{} {}", self.done, self.activity),
        }
    }
}
