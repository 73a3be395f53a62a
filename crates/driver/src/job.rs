//! What a language is given to work with.

use certes_base::Budget;
use certes_model_check::Stats;
use certes_model_check::system::{EngineKind, SystemChecker};
use certes_report::Verdict;
use certes_smt_bridge::{Pool, Query};
use certes_syntax::{Diagnostic, Source, Span};

use crate::findings::{Failure, Findings};
use crate::language::Format;
use crate::options::{Engine, Options, Pace};

/// One file at one setting of its constants.
#[derive(Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The file.
    pub source: &'a Source,
    /// The constants to set, with their values. A name that the file lacks must be an error.
    pub constants: &'a [(&'a str, &'a str)],
    /// What the user asked for.
    pub options: &'a Options,
    /// What the whole run may spend.
    pub budget: &'a Budget,
    /// Where results go.
    pub findings: &'a mut Findings,
}

impl Job<'_> {
    /// The solvers that the options name, which all files of a run share.
    pub fn pool(&self) -> Result<&Pool, Diagnostic> {
        self.findings.pool.get_or_init(|| self.options.solver.pool()).as_ref().map_err(Diagnostic::clone)
    }

    /// What gives a checker of typed systems the engine, solver and depth that the options ask for.
    pub fn configurer(&self) -> Result<impl Fn(SystemChecker) -> SystemChecker + use<>, Diagnostic> {
        let kind = self.engine_kind()?;
        // Most models need no solver, so one is sought only when an engine asks for it.
        let solver = self.options.solver.named()?.into_iter().next();
        let depth = self.options.model.depth;
        Ok(move |checker: SystemChecker| {
            let checker = solver.iter().cloned().fold(checker.with_engine(kind), SystemChecker::with_solver);
            depth.into_iter().fold(checker, SystemChecker::with_depth)
        })
    }

    /// The engine that the options ask for, which must be one of our own.
    pub(crate) fn engine_kind(&self) -> Result<EngineKind, Diagnostic> {
        let model = &self.options.model;
        let kind = match model.engine {
            Engine::Auto => EngineKind::Auto,
            Engine::Explicit => EngineKind::Explicit,
            Engine::Timer => EngineKind::Timer,
            Engine::Bdd => EngineKind::Bdd,
            Engine::Smt => EngineKind::Smt,
            Engine::Nusmv | Engine::Nuxmv | Engine::Spin => {
                return Err(Diagnostic::error(format!("only our own engines check {}", self.source.name())));
            }
        };
        if model.checker.is_some() {
            return Err(Diagnostic::error("--checker is for --engine nusmv, nuxmv or spin"));
        }
        Ok(kind)
    }

    /// Fails if constants are set, for a language that has none.
    pub fn without_constants(&self) -> Result<(), Diagnostic> {
        match self.constants {
            [] => Ok(()),
            _ => {
                Err(Diagnostic::error(format!("{} has no constants for --const to set", self.source.name())))
            }
        }
    }

    /// Fails if an option is given that only TLA+ takes.
    pub fn without_tla_options(&self) -> Result<(), Diagnostic> {
        let model = &self.options.model;
        if model.config.is_some() || !model.module_path.is_empty() {
            Err(Diagnostic::error(
                "--config is for TLA+ models, and --module-path for those and Structured Text",
            ))
        } else if model.fingerprints || self.options.log.pace != Pace::default() {
            Err(Diagnostic::error(
                "--fingerprints, --hidden-steps, --lockstep and --stutter are for TLA+ models",
            ))
        } else {
            Ok(())
        }
    }

    /// Notes that a model states no property, so that only its states were counted.
    pub fn note_no_property(&mut self, reason: &str, stats: &Stats) {
        self.findings.note_unchecked(format!("{reason}, so its states were only counted"));
        if !stats.is_complete {
            self.findings.report.lower_to(Verdict::Unknown);
        }
    }

    /// The line of a span of the file.
    pub fn line(&self, span: Option<Span>) -> Option<usize> {
        span.map(|span| self.source.line(span))
    }

    /// A span of the file as a claim's origin: `file:line`, or else the file alone.
    pub fn origin(&self, span: Option<Span>) -> String {
        let line = self.line(span).map(|line| format!(":{line}"));
        format!("{}{}", self.source.name(), line.unwrap_or_default())
    }

    /// Adds a diagnostic about a span of the file.
    pub fn point_out(&mut self, diagnostic: Diagnostic, span: Option<Span>) {
        let placed = span.into_iter().fold(diagnostic, |diagnostic, span| diagnostic.at(self.source, span));
        self.findings.report.add_diagnostic(placed);
    }

    /// Queries as one SMT-LIB script.
    pub fn script(&self, queries: &[Query]) -> Result<String, Failure> {
        let texts: Result<Vec<_>, _> = queries.iter().map(Query::to_smtlib).collect();
        Ok(texts.map_err(|error| Diagnostic::error(error.to_string()))?.join("(reset)\n"))
    }

    /// That the file cannot be written in this format.
    pub fn cannot_write(&self, format: Format) -> Failure {
        self.refusal(&format!("cannot be written as {format:?}"))
    }

    pub(crate) fn refusal(&self, predicate: &str) -> Failure {
        Diagnostic::error(format!("{} {predicate}", self.source.name())).into()
    }
}
