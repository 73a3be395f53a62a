//! `certes translate`: the same thing in another tool's language.

use std::path::PathBuf;

use certes_lasso::mtl::ltl::{self, ExportError, Syntax};
use certes_syntax::Diagnostic;

use crate::report::Report;
use crate::requirement::FormulaArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The language to write
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    #[command(flatten)]
    formula: FormulaArgs,
    /// The program to write
    #[arg(required_if_eq_any([("to", "smtlib"), ("to", "jani")]), conflicts_with = "mtl")]
    file: Option<PathBuf>,
    /// The HeyVL procedure to write as JANI, if there are several
    #[arg(long, value_name = "NAME")]
    procedure: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// LTL for NuSMV and nuXmv
    #[value(alias = "ltl", alias = "smv")]
    Nusmv,
    /// LTL for Spin
    Spin,
    /// A program's obligations, as one SMT-LIB script
    #[value(alias = "smt-lib", alias = "smt2")]
    Smtlib,
    /// A HeyVL procedure, for probabilistic model checkers
    Jani,
}

pub(crate) fn run(args: &Args) -> Result<Report, Diagnostic> {
    let output = match args.to {
        Format::Nusmv => formula(args, Syntax::NuSmv)?,
        Format::Spin => formula(args, Syntax::Spin)?,
        Format::Jani => super::verify::heyvl::jani(
            args.file.as_deref().unwrap_or("".as_ref()),
            args.procedure.as_deref(),
        )?,
        Format::Smtlib => super::verify::smtlib(args.file.as_deref().unwrap_or("".as_ref()))?,
    };
    let mut report = Report::new();
    report.say(&output);
    report.set("output", output);
    Ok(report)
}

fn formula(args: &Args, syntax: Syntax) -> Result<String, Diagnostic> {
    let requirement =
        args.formula.parse()?.ok_or_else(|| Diagnostic::error("give the formula with --mtl"))?;
    ltl::export(requirement.formula(), syntax).map_err(|error| match error {
        ExportError::Atom { span, .. } => Diagnostic::error(error.to_string()).at(&requirement.source, span),
        ExportError::Past => Diagnostic::unsupported(error.to_string()),
        _ => Diagnostic::error(error.to_string()),
    })
}
