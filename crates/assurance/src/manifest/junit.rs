//! Test results in the JUnit XML format, as its many writers use it.

mod fixture;
mod suite;

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use self::suite::Suite;
use super::TextFile;
use crate::{Evidence, ReadError, Verdict, words};

/// Ordered so that a name with several results gets the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Passed,
    Absent,
    Skipped,
    Repeated,
    Flaky,
    InRunWithSkips,
    InUnfinishedRun,
    InBrokenRun,
    Errored,
    Failed,
}

impl Status {
    fn of_child(element: &str) -> Self {
        match element {
            "failure" | "rerunfailure" => Self::Failed,
            "error" | "rerunerror" => Self::Errored,
            "flakyfailure" | "flakyerror" | "rerun" => Self::Flaky,
            "skipped" | "skip" => Self::Skipped,
            _ => Self::Passed,
        }
    }

    /// GoogleTest and CTest use attributes. A word that is not known to mean a pass is not one.
    fn of_attribute(word: &str) -> Self {
        match word.to_lowercase().as_str() {
            "" | "run" | "completed" | "pass" | "passed" | "success" | "successful" | "ok" => Self::Passed,
            "fail" | "failed" | "failure" => Self::Failed,
            "error" => Self::Errored,
            _ => Self::Skipped,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Absent => "is not in the results",
            Self::Skipped => "was skipped",
            Self::Repeated => "is listed more than once, as a test is that was run again",
            Self::InUnfinishedRun => "is in a run that lists more tests than it finished",
            Self::InRunWithSkips => "is in a run that counts more skipped tests than it names",
            Self::Flaky => "passed only when run again",
            Self::InBrokenRun => "is in a run with an error outside its tests",
            Self::Errored => "ended in an error",
            Self::Failed => "failed",
        }
    }
}

/// The status of each test, under `name`, `class.name` and `class::name`.
#[derive(Default)]
pub(super) struct Results {
    tests: HashMap<String, Status>,
    /// The best that any test can be, given what went wrong with the run as a whole.
    ceiling: Status,
}

struct TestCase {
    class: String,
    name: String,
    status: Status,
    /// How many failures and errors it lists.
    faults: usize,
}

/// An element that is open, as far as it matters.
enum Open {
    Suite(Suite),
    Case(TestCase),
    /// With the worst that it, or anything in it, says of the case around it.
    Other(Status),
}

impl Results {
    pub(super) fn parse(file: &TextFile) -> Result<Self, ReadError> {
        let mut reader = Reader::from_str(&file.text);
        reader.config_mut().expand_empty_elements = true;
        let mut results = None;
        let mut open = Vec::new();
        loop {
            let start = reader.buffer_position() as usize;
            let error =
                |why: &dyn std::fmt::Display| file.error(start..start + 1, format!("not JUnit XML: {why}"));
            match reader.read_event().map_err(|why| error(&why))? {
                Event::Start(element) => {
                    let tag = element.local_name().into_inner().to_lowercase();
                    if open.is_empty() && !matches!(tag.as_str(), "testsuites" | "testsuite") {
                        return Err(error(&format_args!(
                            "it begins with <{tag}>, not <testsuites> or <testsuite>"
                        )));
                    }
                    let results = results.get_or_insert_with(Self::default);
                    if Status::of_child(&tag) >= Status::Errored {
                        let message = attribute(&element, "message").map_err(|why| error(&why))?;
                        results.note_fault(&message, open.last_mut());
                    }
                    let opened = Open::new(&tag, &element, open.last()).map_err(|why| error(&why))?;
                    open.push(opened);
                }
                Event::End(_) => {
                    let status = match (open.pop(), &mut results) {
                        (Some(Open::Case(case)), Some(results)) => results.record(case, open.last_mut()),
                        (Some(Open::Suite(suite)), Some(results)) => {
                            results.close(&suite, open.last_mut());
                            Status::Passed
                        }
                        (Some(Open::Other(status)), _) => status,
                        _ => Status::Passed,
                    };
                    if let Some(Open::Case(TestCase { status: outer, .. }) | Open::Other(outer)) =
                        open.last_mut()
                    {
                        *outer = status.max(*outer);
                    }
                }
                Event::Eof if open.is_empty() => {
                    return results.ok_or_else(|| error(&"it has no <testsuite>"));
                }
                Event::Eof => return Err(error(&"it ends before its elements are closed")),
                _ => {}
            }
        }
    }

    /// Takes in a failure or an error, which may be the whole run's.
    fn note_fault(&mut self, message: &str, parent: Option<&mut Open>) {
        if matches!(parent, Some(Open::Suite(_))) || fixture::is_teardown(message) {
            self.ceiling = Status::InBrokenRun;
        }
        if let Some(Open::Case(case)) = parent {
            case.faults += 1;
        }
    }

    fn close(&mut self, suite: &Suite, parent: Option<&mut Open>) {
        self.ceiling = self.ceiling.max(suite.ceiling());
        if let Some(Open::Suite(outer)) = parent {
            outer.include(suite);
        }
    }

    fn record(&mut self, mut case: TestCase, parent: Option<&mut Open>) -> Status {
        if let Some(Open::Suite(suite)) = parent
            && suite.repeats(&case)
        {
            case.status = case.status.max(Status::Repeated);
        }
        let TestCase { class, name, status, .. } = case;
        if status >= Status::Flaky && fixture::is_made_up(&class, &name) {
            self.ceiling = Status::InBrokenRun;
        }
        // Catch2 lists a test's sections as `test/section`, and the test itself as passed whatever they did.
        let wholes =
            name.match_indices('/').map(|(slash, _)| &name[..slash]).filter(|_| status >= Status::Flaky);
        let keys = |name| [format!("{class}.{name}"), format!("{class}::{name}"), String::from(name)];
        for key in wholes.chain([&*name]).flat_map(keys) {
            let worst = self.tests.entry(key).or_insert(status);
            *worst = status.max(*worst);
        }
        status
    }

    /// `tested` if every case passed, refuted if one failed, and otherwise unknown.
    pub(super) fn verdict(&self, cases: &[String], file: &str) -> Verdict {
        let status = |case| self.tests.get(case).map_or(Status::Absent, |&status| status.max(self.ceiling));
        let statuses = cases.iter().map(|case| (case, status(case)));
        let faults: Vec<_> = statuses.filter(|&(_, status)| status != Status::Passed).collect();
        let listed =
            words::join(faults.iter().map(|(case, status)| format!("{case} {}", status.words())), ", ");
        match faults.iter().map(|&(_, status)| status).max() {
            None => Evidence::tested(cases).into(),
            Some(Status::Failed) => Verdict::refuted(format!("{listed} ({file})")),
            Some(_) => Verdict::unknown(format!("{listed} ({file})")),
        }
    }
}

/// An absent attribute is empty.
fn attribute(element: &BytesStart<'_>, name: &str) -> quick_xml::Result<String> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned())
}

impl Open {
    fn new(tag: &str, element: &BytesStart<'_>, parent: Option<&Open>) -> quick_xml::Result<Self> {
        let attribute = |name| attribute(element, name);
        let count = |name| attribute(name).map(|count| count.parse::<usize>().ok());
        Ok(match (tag, parent) {
            ("testsuite" | "testsuites", _) => {
                let name = if tag == "testsuite" { attribute("name")? } else { String::new() };
                let faults = count("failures")?.unwrap_or(0).saturating_add(count("errors")?.unwrap_or(0));
                Self::Suite(Suite::new(name, count("tests")?, faults, count("skipped")?.unwrap_or(0)))
            }
            ("testcase", parent) => {
                let class = match (attribute("classname")?, parent) {
                    (class, Some(Self::Suite(suite))) if class.is_empty() => suite.name.clone(),
                    (class, _) => class,
                };
                let mut status = Status::of_attribute(&attribute("status")?)
                    .max(Status::of_attribute(&attribute("result")?));
                for (name, counted) in [("failures", Status::Failed), ("errors", Status::Errored)] {
                    if count(name)? > Some(0) {
                        status = status.max(counted);
                    }
                }
                Self::Case(TestCase { class, name: attribute("name")?, status, faults: 0 })
            }
            _ => Self::Other(Status::of_child(tag)),
        })
    }
}
