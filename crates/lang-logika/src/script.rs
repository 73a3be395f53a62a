use certes_syntax::{Diagnostic, Outline, Source};
use certes_vcgen::{Conditions, Kind, Obligation, Program};

/// A Logika script that is parsed and type-checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Source,
    pub(crate) program: Program,
    pub(crate) remarks: Remarks,
}

/// What lowering learns besides the program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub(crate) warnings: Vec<Diagnostic>,
    /// Each with the procedure that it concerns, or none for all.
    pub(crate) shortfalls: Vec<(Option<String>, Diagnostic)>,
    pub(crate) outline: Outline,
}

impl Script {
    /// The name of the procedure that holds the script's own statements.
    pub const TOP_LEVEL: &str = "top level";

    /// Parses and checks a script, and reports the first error or unsupported construct.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        crate::lower::script(source)
    }

    /// The program, whose spans point into the source.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The program's obligations and facts.
    pub fn conditions(&self) -> Result<Conditions, Diagnostic> {
        self.program.conditions().map_err(|error| diagnose(&self.source, &error))
    }

    /// What a reader of the verdicts should know, such as that justifications are not checked.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.remarks.warnings
    }

    /// An unsupported construct that gives Logika facts for this obligation which we lack. If there is
    /// one, a proof that fails says nothing. A proof, or an execution that fails, still stands.
    pub fn shortfall(&self, obligation: &Obligation) -> Option<&Diagnostic> {
        let applies = |owner: &Option<String>| owner.as_ref().is_none_or(|owner| owner == obligation.owner());
        let found = self.remarks.shortfalls.iter().find(|(owner, _)| applies(owner));
        found
            .filter(|_| !matches!(obligation.kind(), Kind::Modifies | Kind::Inference))
            .map(|(_, shortfall)| shortfall)
    }

    /// The declarations at the top level, and what each name refers to.
    pub fn outline(&self) -> &Outline {
        &self.remarks.outline
    }
}

pub(crate) fn diagnose(source: &Source, error: &certes_vcgen::Error) -> Diagnostic {
    let diagnostic =
        if error.is_limitation() { Diagnostic::unsupported } else { Diagnostic::error }(error.to_string());
    error.span().into_iter().fold(diagnostic, |diagnostic, span| diagnostic.at(source, span))
}
