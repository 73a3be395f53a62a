use certes_expectation::{Error, Program};
use certes_syntax::{Diagnostic, Outline, Source};

/// A HeyVL file that is parsed and checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Source,
    pub(crate) program: Program,
    pub(crate) outline: Outline,
}

impl Script {
    /// Parses and checks a file, and reports the first error.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        crate::lower::script(source, &crate::parser::file(source)?, false)
    }

    /// As [`Script::parse`], for evaluation or export. A loop may lack a proof rule, and then proves nothing.
    pub fn parse_executable(source: &Source) -> Result<Self, Diagnostic> {
        crate::lower::script(source, &crate::parser::file(source)?, true)
    }

    /// The program, whose spans point into the source. It proves, explains, evaluates and exports procedures.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// An error of the program as a message about the source.
    pub fn diagnostic(&self, error: &Error) -> Diagnostic {
        diagnose(&self.source, error)
    }

    /// The procedures, domains, functions and axioms, and what each name refers to.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }
}

pub(crate) fn diagnose(source: &Source, error: &Error) -> Diagnostic {
    let message = error.to_string();
    let diagnostic =
        if error.is_limitation() { Diagnostic::unsupported(message) } else { Diagnostic::error(message) };
    match error.span() {
        Some(span) => diagnostic.at(source, span),
        None => diagnostic,
    }
}
