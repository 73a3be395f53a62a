use certes_controller::model_check::mtl::{Atom, AtomKind, Comparison, Function, Operand};
use certes_controller::{Controller, Expr, Type};
use certes_syntax::{Diagnostic, Outline, Source};

use crate::names::Names;
use crate::parser::{self, Parser};

/// A `.scan` file that is parsed and checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) controller: Controller,
    pub(crate) names: Names,
    pub(crate) outline: Outline,
}

impl Script {
    /// Reads a controller, or gives the first error in it.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        Self::parse_with(source, [])
    }

    /// As [`parse`](Self::parse), with other values for some of its constants.
    pub fn parse_with<'a>(
        source: &Source,
        constants: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Diagnostic> {
        parser::program(source, Vec::from_iter(constants))
    }

    /// The controller, whose spans are places in the source.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// Its declarations, and what each name refers to.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// A condition over the controller's names, for [`Controller::checker`].
    pub fn condition(&self, source: &Source) -> Result<Expr, Diagnostic> {
        self.read(source, self.names.clone())
    }

    fn read(&self, source: &Source, names: Names) -> Result<Expr, Diagnostic> {
        let condition = Parser::whole(source, names, &Type::Bool)?;
        self.controller
            .admit(&condition)
            .map_err(|error| parser::diagnostic(source, &error, Default::default()))?;
        Ok(condition)
    }

    /// An atom of a formula that was parsed from `source`, for [`Controller::checker`].
    pub fn atom(&self, atom: &Atom, source: &Source) -> Result<Expr, Diagnostic> {
        if atom.calls(Function::Missing) && self.names.get("missing").is_none() {
            return Err(
                Diagnostic::unsupported("on a model, `missing` is not supported").at(source, atom.span())
            );
        }
        let bracketed = |operand: &Operand| format!("({}\n)", operand.text());
        let text = match atom.kind() {
            AtomKind::Test(operand) => operand.text().to_owned(),
            AtomKind::Compare(left, comparison, right) => {
                let symbol = if *comparison == Comparison::Ne { "<>" } else { comparison.symbol() };
                format!("{} {symbol} {}", bracketed(left), bracketed(right))
            }
            _ => {
                return Err(Diagnostic::unsupported("this form of atom is not supported here")
                    .at(source, atom.span()));
            }
        };
        let names = Names { is_in_atom: true, ..self.names.clone() };
        self.read(&Source::new(source.name(), text), names).map_err(|error| error.at(source, atom.span()))
    }
}
