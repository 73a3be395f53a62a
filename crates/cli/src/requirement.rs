//! The formula on the command line, and the interval in it to weaken.

use certes_lasso::mtl::{self, Atom, Context, ContextError, Formula, Path};
use certes_syntax::{Diagnostic, Source};

/// A list of more candidates than this helps nobody.
const MOST_LISTED: usize = 20;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub(crate) enum Dialect {
    /// `p U[a,b] q` needs `p` from offset `a` on
    #[default]
    Mtl,
    /// The syntax and meaning of NuSMV's LTLSPEC
    Smv,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    pub(crate) source: Source,
    pub(crate) formula: Formula<Atom>,
}

impl Requirement {
    pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Self, Diagnostic> {
        let source = Source::new("--mtl", text);
        let formula = match dialect {
            Dialect::Mtl => mtl::parse(source.text())
                .map_err(|error| Diagnostic::error(error.to_string()).at(&source, error.span()))?,
            Dialect::Smv => certes_lang_smv::parse_ltl(&source)?,
        };
        Ok(Self { source, formula })
    }

    pub(crate) fn context(&self, path: Option<&Path>) -> Result<Context<Atom>, Diagnostic> {
        let context = match path {
            Some(path) => Context::new(self.formula.clone(), path),
            None => Context::only_candidate(self.formula.clone()),
        };
        context.map_err(|error| {
            let candidates = self.formula.candidates();
            let choices = candidates
                .iter()
                .take(MOST_LISTED)
                .map(|at| format!("--path '{}' for {}", at.path(), at.to_formula()));
            let diagnostic = Diagnostic::error(error.to_string());
            match error {
                ContextError::NoCandidate => {
                    diagnostic.with_help("write an interval, as in F[0,10], outside any `<->`")
                }
                _ if candidates.is_empty() => diagnostic,
                _ => diagnostic.with_help(format!("use {}", choices.collect::<Vec<_>>().join(", or "))),
            }
        })
    }
}
