//! A suite's own counts, held against the test cases that it lists.

use std::collections::HashSet;

use super::{Status, TestCase};

#[derive(Default)]
pub(super) struct Suite {
    pub(super) name: String,
    declared_tests: Option<usize>,
    /// Its `failures` and `errors` together.
    declared_faults: usize,
    declared_skips: usize,
    /// The class and name of each of its own cases that ran.
    ran: HashSet<(String, String)>,
    /// Whether it or a suite in it lists a case that ran.
    has_run: bool,
    /// The failures and errors that it and the suites in it list.
    listed_faults: usize,
    listed_skips: usize,
}

impl Suite {
    pub(super) fn new(
        name: String,
        declared_tests: Option<usize>,
        declared_faults: usize,
        declared_skips: usize,
    ) -> Self {
        Self { name, declared_tests, declared_faults, declared_skips, ..Self::default() }
    }

    /// Lists a case, and tells whether it ran before. pytest writes each failed try of a test as a clean case.
    pub(super) fn repeats(&mut self, case: &TestCase) -> bool {
        self.listed_faults += case.faults.max(usize::from(case.status >= Status::Flaky));
        if case.status == Status::Skipped {
            self.listed_skips += 1;
            return false;
        }
        self.has_run = true;
        !self.ran.insert((case.class.clone(), case.name.clone()))
    }

    pub(super) fn include(&mut self, inner: &Self) {
        self.has_run |= inner.has_run;
        self.listed_faults += inner.listed_faults;
        self.listed_skips += inner.listed_skips;
    }

    /// The best that a test can be in a run with this suite. A case that is listed and not counted never finished,
    /// and nothing tells which it is.
    pub(super) fn ceiling(&self) -> Status {
        let least_count = self.ran.len().max(usize::from(self.has_run));
        if self.declared_faults > self.listed_faults {
            Status::InBrokenRun
        } else if self.declared_tests.is_some_and(|declared| declared < least_count) {
            Status::InUnfinishedRun
        } else if self.declared_skips > self.listed_skips {
            Status::InRunWithSkips
        } else {
            Status::Passed
        }
    }
}
