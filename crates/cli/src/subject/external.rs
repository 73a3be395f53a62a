//! Models that NuSMV, nuXmv or Spin checks.

use std::path::Path;

use certes_assurance::{Claim, Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Function, Truth};
use certes_lasso::{Oracle, Trace};
use certes_model_check::external::{ExternalError, NuSmv, Spin};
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
        basis: Basis,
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
            ..basis
        };
        let atoms = requirements.lowered(|atom, source| {
            match [Function::Previous, Function::Missing].into_iter().find(|&function| atom.calls(function)) {
                Some(function) => {
                    let message =
                        format!("`{}` is not supported with {engine} as the engine", function.name());
                    Err(Diagnostic::unsupported(message).at(source, atom.span()))
                }
                None => Ok(atom.clone()),
            }
        });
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
        let mut basis = Basis { scope, ..Basis::default() };
        if self.is_spin {
            let text = self.source.text();
            let mut directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
            let is_named =
                |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            if directives.any(|directive| directive.trim_start().starts_with("include")) {
                self.findings.dossier.note_unhashed_input();
                basis.scope = basis.scope.not_claiming("that files which the model includes are unchanged");
            } else if let Some((name, _)) = constants.iter().find(|(name, _)| !is_named(name)) {
                return Err(Diagnostic::error(format!("the model has no macro `{name}`")).into());
            }
            let spin = Spin::new(self.source.name()).with_command(program, arguments);
            let spin = constants.iter().fold(spin, |spin, &(name, value)| spin.with_constant(name, value));
            self.ask(spin, basis, requirements, budget, work)
        } else if constants.is_empty() {
            let nusmv = NuSmv::new(self.source.text()).with_command(program, arguments);
            if nusmv.assumes_fairness() {
                let evidence = Evidence::assumed("declared in the model");
                self.findings.dossier.share_premise(Claim::new(
                    "fairness",
                    "the model's fairness conditions",
                    evidence,
                ));
                basis.premises.push("fairness".into());
            }
            self.ask(nusmv, basis, requirements, budget, work)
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
            ExternalError::Run { error, .. } if error.kind() != std::io::ErrorKind::Other => {
                Failure::Subject(diagnostic.with_help("install it, or name it with --checker"), None)
            }
            _ => Failure::Subject(diagnostic, None),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        (self.basis.clone(), Evidence::proved(&self.basis.engine, &self.basis.method))
    }
}
