use certes_expectation::{Error, Program};
use certes_syntax::{Diagnostic, Source, Span};

/// A HeyVL file that is parsed and checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Source,
    pub(crate) program: Program,
    pub(crate) symbols: Vec<Symbol>,
    /// Each occurrence of a name, with the name in its declaration.
    pub(crate) references: Vec<(Span, Span)>,
}

/// What a [`Symbol`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A `proc` or a `coproc`.
    Procedure,
    /// A `domain`.
    Domain,
    /// A `func`.
    Function,
    /// An `axiom`.
    Axiom,
}

/// A declaration outside the procedures' bodies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// What it declares.
    pub kind: SymbolKind,
    /// Its name. For a procedure, the program knows it by this.
    pub name: String,
    /// The span of the whole declaration. That of a domain covers its functions and axioms.
    pub span: Span,
    /// The span of its name.
    pub name_span: Span,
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

    /// The procedures, domains, functions and axioms, in order.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Where the name at a byte offset is declared.
    pub fn definition_at(&self, offset: usize) -> Option<Span> {
        let touches = |used: &Span| used.start() <= offset && offset <= used.end();
        self.references.iter().find_map(|(used, declared)| touches(used).then_some(*declared))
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
