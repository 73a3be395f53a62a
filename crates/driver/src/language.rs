//! How a file is opened, and what can be asked of it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use certes_report::{Site, Tally};
use certes_syntax::{Diagnostic, Outline, Source, Span};

use crate::findings::Failure;
use crate::job::Job;
use crate::logs::Log;
use crate::options::Options;
use crate::question::Questions;

/// An input language. Register one with [`Driver::with_language`](crate::Driver::with_language).
///
/// A language of models needs only [`answer`](Self::answer), for which it gets weakening, tables, sweeps and pages.
/// Each job is about one setting of the constants, so the method is called once for each instance of a sweep.
pub trait Language: Send + Sync {
    /// The extensions of its files, the usual one first, and what editors call it, all in lower case.
    fn names(&self) -> &[&str];

    /// Whether it takes a file of any extension, because the options ask for its engine.
    fn is_asked_for(&self, _options: &Options) -> bool {
        false
    }

    /// Whether its files are [verified](Self::verify), and not [checked](Self::check).
    fn is_program(&self) -> bool {
        false
    }

    /// Whether its checker takes past operators. If not, FRET's requirements are written without them.
    fn has_past(&self) -> bool {
        true
    }

    /// Whether its models can have [their own clock](crate::ModelOptions::clock).
    fn takes_clock(&self) -> bool {
        false
    }

    /// Whether its files are requirements, to which it adds those that are [assumed](crate::ModelOptions::assume).
    /// For any other language the driver restricts the runs.
    fn is_requirements(&self) -> bool {
        false
    }

    /// Whether [`check`](Self::check) heeds what is [assumed](crate::ModelOptions::assume).
    fn checks_under_assumptions(&self) -> bool {
        false
    }

    /// Whether a file has several models, of which `--node` picks one.
    fn has_nodes(&self) -> bool {
        false
    }

    /// What an editor shows before anything is checked. It must be quick, and start no solver.
    fn read(&self, source: &Source, options: &Options) -> Result<Reading, Diagnostic>;

    /// How long a step lasts, if the model says so.
    fn period(&self, _source: &Source, _constants: &[(&str, &str)]) -> Result<Option<Duration>, Diagnostic> {
        Ok(None)
    }

    /// Builds the model, and [puts the questions](Questions::put_to) about requirements to it.
    fn answer(&self, job: &mut Job<'_>, _questions: &Questions<'_>) -> Result<(), Failure> {
        Err(job.refusal("is no model, so it takes no requirements"))
    }

    /// Checks the properties that the model states.
    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        Err(job.refusal("states no properties that `check` decides"))
    }

    /// Decides whether a log is a run of the model.
    fn follow(&self, job: &mut Job<'_>, _log: &Log<'_>) -> Result<(), Failure> {
        Err(job.refusal("cannot be held against a log"))
    }

    /// Proves the program's obligations.
    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        Err(job.refusal("is no program, so it has nothing that `verify` proves"))
    }

    /// Writes the file in another tool's language.
    fn translate(&self, job: &mut Job<'_>, format: Format) -> Result<String, Failure> {
        Err(job.cannot_write(format))
    }
}

/// Another tool's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A formula as LTL for NuSMV and nuXmv.
    Nusmv,
    /// A formula as LTL for Spin.
    Spin,
    /// A program's obligations as one script. Each `unsat` that a solver answers proves one.
    Smtlib,
    /// A controller as a `no_std` crate with Kani harnesses.
    Rust,
    /// A controller as IEC 61131-3 Structured Text.
    StructuredText,
    /// A HeyVL procedure, for probabilistic model checkers.
    Jani,
    /// A Logika program's obligations as Horn clauses, in the format of CHC-COMP.
    Chc,
}

type Explainer = Box<dyn Fn(Span, usize) -> Option<(&'static str, String)> + Send + Sync>;
type Locator = Box<dyn Fn(usize) -> Option<(Source, Span)> + Send + Sync>;

/// What is known of a text without checking it.
#[derive(Default)]
#[non_exhaustive]
pub struct Reading {
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
    /// Its declarations, and where they are used.
    pub outline: Outline,
    /// Where the names of its procedures stand.
    pub procedures: Vec<Span>,
    /// The claims that it makes, as far as can be told.
    pub sites: Vec<Site>,
    /// Gives a heading and a text for a line and an offset in it, such as the facts that are known there.
    pub explain: Option<Explainer>,
    /// Gives the declaration, in another file, of the name at an offset.
    pub imported: Option<Locator>,
    /// The other files that are read from disk, or would be if they were there.
    pub dependencies: Vec<PathBuf>,
    /// Whether [inference](crate::ProofOptions::infer) has anything to work on.
    pub can_infer: bool,
    /// Why it cannot be checked, though nothing is wrong with it.
    pub uncheckable: Option<String>,
}

impl From<Diagnostic> for Reading {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

impl fmt::Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reading").field("diagnostics", &self.diagnostics).finish_non_exhaustive()
    }
}
