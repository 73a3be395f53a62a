//! Controllers, a scan being a tick.

mod conformance;
mod model;
mod proofs;
mod structured_text;
mod validation;

use std::time::Duration;

use certes_lang_scan::Script;
use certes_lang_scan::controller::Target;
use certes_report::{Site, Tally};
use certes_syntax::{Diagnostic, Source, Span};

pub(super) use self::structured_text::StructuredText;
use crate::premises::Premises;
use crate::requirement::Reader;
use crate::{Failure, Format, Job, Language, Log, Options, Questions, Reading};

pub(super) struct Scan;

fn script(job: &Job<'_>) -> Result<Script, Diagnostic> {
    job.without_tla_options()?;
    Script::parse_with(job.source, job.constants.iter().copied())
}

/// Those of `--assume`.
fn premises(job: &mut Job<'_>, period: Option<Duration>) -> Result<Premises, Diagnostic> {
    if job.options.model.assume.is_empty() {
        return Ok(Premises::default());
    }
    Premises::assumed(&reader(job.options, period), certes_lang_requirements::Options::new(), job.findings)
}

/// `period` is the tick, unless the user gives one.
fn reader(options: &Options, period: Option<Duration>) -> Reader<'_> {
    Reader { tick: options.requirements.tick.or(period), ..Reader::new(options) }
}

/// Points a diagnostic at a span of the controller, in whichever file that lies.
fn placed(script: &Script, diagnostic: Diagnostic, span: Span) -> Diagnostic {
    let (source, span) = script.locate(span);
    diagnostic.at(source, span)
}

/// The same span as a claim's origin.
fn origin(script: &Script, span: Span) -> String {
    let (source, span) = script.locate(span);
    format!("{}:{}", source.name(), source.line(span))
}

impl Language for Scan {
    fn names(&self) -> &[&str] {
        &["scan"]
    }

    fn is_program(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        let script = Script::parse(source)?;
        let invariants = script.controller().invariants().iter();
        let sites =
            invariants.map(|clause| Site::new(clause.name(), clause.span().unwrap_or_default())).collect();
        Ok(Reading { outline: script.outline().clone(), sites, ..Reading::default() })
    }

    fn period(&self, source: &Source, constants: &[(&str, &str)]) -> Result<Option<Duration>, Diagnostic> {
        let script = Script::parse_with(source, constants.iter().copied())?;
        Ok(script.controller().period().map(|period| Duration::from_millis(period.into())))
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        model::answer(&script(job)?, &[], job, questions)
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        model::check_invariants(&script(job)?, job)
    }

    fn follow(&self, job: &mut Job<'_>, log: &Log<'_>) -> Result<(), Failure> {
        conformance::follow(&script(job)?, job, log)
    }

    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        let script = script(job)?;
        let period = script.controller().period().map(|period| Duration::from_millis(period.into()));
        if job.options.model.node.is_some() {
            return Err(Diagnostic::error("--node is for Structured Text and Lustre").into());
        } else if let Some((period, given)) = period.zip(job.options.requirements.tick)
            && period != given
        {
            let message =
                format!("--tick is {given:?}, but the PERIOD of {} is {period:?}", job.source.name());
            return Err(Diagnostic::error(message).with_help("a scan is a tick, so leave --tick out").into());
        }
        proofs::verify(&script, period, job)
    }

    fn translate(&self, job: &mut Job<'_>, format: Format) -> Result<String, Failure> {
        let script = script(job)?;
        let controller = script.controller();
        let (target, keyword, code) = match format {
            Format::Rust => (Target::Rust, "RUST", controller.to_rust()),
            Format::StructuredText => (Target::StructuredText, "ST", controller.to_structured_text()),
            Format::Smtlib => {
                return Err(
                    Diagnostic::unsupported("a controller's proofs are searches, not one script").into()
                );
            }
            _ => return Err(job.cannot_write(format)),
        };
        if !controller.targets().contains(&target) {
            let message =
                "`certes verify` does not know that this code is generated, so gate G3 does not ask about it";
            job.findings.warn(
                Diagnostic::warning(message)
                    .with_help(format!("add `GENERATE {keyword};` to the controller")),
            );
        }
        Ok(code)
    }
}
