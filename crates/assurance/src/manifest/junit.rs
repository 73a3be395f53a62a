//! Test results in the JUnit XML format, as its many writers use it.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::TextFile;
use crate::{Evidence, ReadError, Verdict, words};

/// Ordered so that a name with several results gets the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed,
    Absent,
    Skipped,
    Flaky,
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
    /// Whether a suite has an error of its own, such as a crash after its tests.
    is_broken: bool,
}

struct TestCase {
    class: String,
    name: String,
    status: Status,
}

/// An element that is open, as far as it matters.
enum Open {
    Suite(String),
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
                    let is_in_suite = matches!(open.last(), Some(Open::Suite(_)));
                    results.get_or_insert_with(Self::default).is_broken |=
                        is_in_suite && Status::of_child(&tag) >= Status::Errored;
                    let opened = Open::new(&tag, &element, open.last()).map_err(|why| error(&why))?;
                    open.push(opened);
                }
                Event::End(_) => {
                    let status = match (open.pop(), &mut results) {
                        (Some(Open::Case(case)), Some(results)) => results.record(case),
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

    fn record(&mut self, TestCase { class, name, status }: TestCase) -> Status {
        for key in [format!("{class}.{name}"), format!("{class}::{name}"), name] {
            let worst = self.tests.entry(key).or_insert(status);
            *worst = status.max(*worst);
        }
        status
    }

    /// `tested` if every case passed, refuted if one failed, and otherwise unknown.
    pub(super) fn verdict(&self, cases: &[String], file: &str) -> Verdict {
        let best = if self.is_broken { Status::InBrokenRun } else { Status::Passed };
        let status = |case| self.tests.get(case).map_or(Status::Absent, |&status| status.max(best));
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

impl Open {
    fn new(tag: &str, element: &BytesStart<'_>, parent: Option<&Open>) -> quick_xml::Result<Self> {
        let attribute = |name| -> quick_xml::Result<String> {
            let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
            Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned())
        };
        Ok(match (tag, parent) {
            ("testsuite", _) => Self::Suite(attribute("name")?),
            ("testsuites", _) => Self::Suite(String::new()),
            ("testcase", parent) => {
                let class = match (attribute("classname")?, parent) {
                    (class, Some(Self::Suite(suite))) if class.is_empty() => suite.clone(),
                    (class, _) => class,
                };
                let mut status = Status::of_attribute(&attribute("status")?)
                    .max(Status::of_attribute(&attribute("result")?));
                for (count, counted) in [("failures", Status::Failed), ("errors", Status::Errored)] {
                    if attribute(count)?.parse::<u64>().is_ok_and(|count| count > 0) {
                        status = status.max(counted);
                    }
                }
                Self::Case(TestCase { class, name: attribute("name")?, status })
            }
            _ => Self::Other(Status::of_child(tag)),
        })
    }
}
