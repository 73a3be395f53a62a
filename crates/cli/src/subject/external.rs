//! Models that NuSMV, nuXmv or Spin checks.

use std::path::Path;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Formula, Truth};
use certes_lasso::{Oracle, Trace};
use certes_model_check::Vacuity;
use certes_model_check::external::{ExternalError, NuSmv, Spin, vacuity};
use certes_syntax::{Diagnostic, Source};

use super::{Asked, Checking, Failure, OnModel, Origin, Work};
use crate::findings::{Basis, Findings};
use crate::requirement::Requirements;
use crate::witness::Witness;

pub(crate) struct External {
    findings: Findings,
    source: Source,
    is_spin: bool,
    /// The program and its first arguments.
    command: Vec<String>,
}

struct Asking<O> {
    oracle: O,
    basis: Basis,
}

impl External {
    /// `program` is run unless `command` gives another command line.
    pub(crate) fn open(file: &Path, program: &str, command: Option<&str>) -> Result<Self, Diagnostic> {
        let command =
            command.map_or(Some(vec![program.to_owned()]), shlex::split).filter(|words| !words.is_empty());
        let command = command.ok_or_else(|| Diagnostic::error("--checker is not a command line"))?;
        Ok(Self {
            findings: Findings::about([file]),
            source: Source::read(file)?,
            is_spin: program == "spin",
            command,
        })
    }

    fn ask<O>(
        &mut self,
        oracle: O,
        scope: Scope,
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()>
    where
        O: Oracle<Atom, Witness = String, Error = ExternalError>,
    {
        let (engine, method) = if self.is_spin {
            ("spin", "exhaustive search with a never claim")
        } else {
            ("nusmv", "symbolic LTL checking")
        };
        let basis = Basis {
            engine: engine.into(),
            method: format!("{method} by {}", self.command.join(" ")),
            scope,
            ..Basis::default()
        };
        let atoms = requirements.lowered(|atom, _| Ok(atom.clone()));
        self.findings.report.set_stat("engine", engine);
        work(&mut OnModel { checking: Asking { oracle, basis }, atoms, budget }, &mut self.findings)
    }
}

impl Origin for External {
    fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    /// Spin's constants are the preprocessor's.
    fn with_subject(
        &mut self,
        constants: &[(&str, &str)],
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()> {
        let (program, arguments) = (self.command[0].clone(), self.command[1..].to_vec());
        let scope =
            constants.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(*name, value));
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if self.is_spin {
            // Spin hands its definitions to a shell.
            if !constants.iter().all(|(name, value)| is_plain(name) && is_plain(value)) {
                return Err(
                    Diagnostic::error("a Promela constant and its value must be words or numbers").into()
                );
            }
            let definitions = constants.iter().map(|(name, value)| format!("-D{name}={value}"));
            let spin =
                Spin::new(self.source.name()).with_command(program, arguments.into_iter().chain(definitions));
            self.ask(
                spin,
                scope.not_claiming("that files which the model includes are unchanged"),
                requirements,
                budget,
                work,
            )
        } else if constants.is_empty() {
            self.ask(
                NuSmv::new(self.source.text()).with_command(program, arguments),
                scope,
                requirements,
                budget,
                work,
            )
        } else {
            Err(Diagnostic::unsupported("--const does not work with NuSMV as the engine").into())
        }
    }
}

impl<O: Oracle<Atom, Witness = String, Error = ExternalError>> Checking for Asking<O> {
    type Atom = Atom;
    type Oracle = O;

    const LARGEST_BOUND: u64 = 256;

    fn oracle(&mut self) -> &mut O {
        &mut self.oracle
    }

    fn vacuity(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, ExternalError> {
        vacuity(&mut self.oracle, formula, budget)
    }

    /// The states hold only the formula's atoms, and the rest is in the checker's own words.
    fn witness(&self, transcript: &String, trace: &Trace<Atom>) -> Witness {
        let state = |time: u64| {
            trace
                .atoms()
                .map(|atom| (atom.to_string(), (trace.value(atom, time) == Truth::True).into()))
                .collect()
        };
        let states = (0..trace.length() as u64).map(state).collect();
        let mut witness = Witness {
            states,
            loop_start: trace.loop_start(),
            transcript: Some(transcript.clone()),
            ..Witness::default()
        };
        witness.own_text = Some(
            witness.text()
                + "  It was checked against the formula. That it is a run of the model rests on the checker.\n",
        );
        witness
    }

    fn explain(&self, error: ExternalError) -> Failure {
        let diagnostic = Diagnostic::error(error.to_string());
        match error {
            ExternalError::Atom(_) => Failure::Formula(diagnostic),
            ExternalError::Run { .. } => {
                Failure::Subject(diagnostic.with_help("install it, or name it with --checker"), None)
            }
            _ => Failure::Subject(diagnostic, None),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        (self.basis.clone(), Evidence::proved(&self.basis.engine, &self.basis.method))
    }
}
