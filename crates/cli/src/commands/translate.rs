//! `certes translate`: the same thing in another tool's language.

use std::path::{Path, PathBuf};

use certes_controller::Target;
use certes_lasso::mtl::ltl::{self, ExportError, Syntax};
use certes_syntax::{Diagnostic, Source};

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
    #[arg(conflicts_with = "mtl")]
    file: Option<PathBuf>,
    /// Set a controller's constant. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUE", value_parser = super::scan::setting)]
    constants: Vec<(String, String)>,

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
    /// A controller, as a no_std Rust crate with Kani harnesses
    Rust,
    /// A controller, as IEC 61131-3 Structured Text
    #[value(alias = "structured-text")]
    St,
    /// A HeyVL procedure, for probabilistic model checkers
    Jani,
}

pub(crate) fn run(args: &Args) -> Result<Report, Diagnostic> {
    let mut report = Report::new();
    let output = match args.to {
        Format::Rust => controller(args, Target::Rust, &mut report)?,
        Format::St => controller(args, Target::StructuredText, &mut report)?,
        _ if !args.constants.is_empty() => return Err(Diagnostic::error("--const is for controllers")),
        Format::Nusmv => formula(args, Syntax::NuSmv)?,
        Format::Spin => formula(args, Syntax::Spin)?,
        Format::Smtlib => super::verify::smtlib(args.file()?)?,
        Format::Jani => super::verify::heyvl::jani(args.file()?, args.procedure.as_deref())?,
    };
    report.say(output.trim_end());
    report.set("output", output);
    Ok(report)
}

impl Args {
    fn file(&self) -> Result<&Path, Diagnostic> {
        self.file.as_deref().ok_or_else(|| Diagnostic::error("give the file to translate"))
    }
}

fn controller(args: &Args, target: Target, report: &mut Report) -> Result<String, Diagnostic> {
    let program = super::scan::program(&Source::read(args.file()?)?, &args.constants)?;
    let (word, code) = match target {
        Target::Rust => ("RUST", program.controller().to_rust()),
        _ => ("ST", program.controller().to_structured_text()),
    };
    if !program.controller().targets().contains(&target) {
        let warning = Diagnostic::warning(
            "`certes verify` does not know that this code is generated, so gate G3 does not ask about it",
        );
        report.add_diagnostic(warning.with_help(format!("add `GENERATE {word};` to the controller")));
    }
    Ok(code)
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
