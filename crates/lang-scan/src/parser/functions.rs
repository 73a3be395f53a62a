//! The functions of a `.scan` file, and their contracts.

use certes_controller::{Clause, Function, FunctionBuilder, Type};
use certes_syntax::{Cursor, SymbolKind};

use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::names::Meaning;
use crate::shape::Simple;

impl<'a> Parser<'a> {
    /// `[label:] condition`, which is named by its own text.
    pub(super) fn clause(&mut self) -> Parsed<Clause> {
        let start = self.next.span;
        let label = if self.second().is(":") { Some((self.name()?, self.advance()).0) } else { None };
        let condition = self.value(&Type::Bool)?;
        let (text, span) = (self.quoted(start), start.to(self.last));
        if self.names.locals.is_empty() {
            self.outline.declare(
                label.map_or(&text[..], |label| label.text),
                SymbolKind::Claim,
                label.map_or(span, |label| label.span),
            );
        }
        Ok(self.built(start, Clause::new(text, condition))?.at(span))
    }

    pub(super) fn function(&mut self, is_external: bool) -> Parsed<Function> {
        let (name, mut parameters) = (self.name()?, Vec::new());
        if self.eat("(") {
            while !self.eat(")") {
                parameters.push(self.declaration()?);
                _ = self.eat(";") || self.eat(",");
            }
        }
        self.expect(":")?;
        let result = self.shape()?;
        let result = self.simple(result, name.span)?.ty;
        let mut builder = self.built(name.span, Function::builder(name.text, result, name.span))?;
        self.declare(name, Meaning::Var(builder.result().clone()), true)?;
        parameters
            .into_iter()
            .try_for_each(|declaration| self.declare_own(&mut builder, declaration, true))?;
        while self.at(&["VAR_INPUT", "VAR", "VAR_TEMP", "REQUIRE", "ENSURE", ";"]) {
            match self.advance() {
                word if word.is("REQUIRE") => builder.require(self.clause()?),
                word if word.is("ENSURE") => builder.ensure(self.clause()?),
                word if word.is(";") => {}
                word => {
                    while !self.eat("END_VAR") {
                        let declaration = self.declaration()?;
                        self.declare_own(&mut builder, declaration, word.is("VAR_INPUT"))?;
                        self.expect(";")?;
                    }
                }
            }
        }
        let function = if is_external {
            self.expect("BY").map_err(|error| {
                error.with_help("an external function names its warrant: BY name 'why it is trusted';")
            })?;
            let (warrant, reason) = (self.name()?, self.text());
            self.expect(";")?;
            builder.external(warrant.text, reason.unwrap_or("no evidence is given for it"))
        } else {
            builder.define(self.statements()?)
        };
        self.close("END_FUNCTION")?;
        self.names.locals.clear();
        let function = function.map_err(|error| super::diagnostic(self.source, &error, name.span))?;
        self.declare(name, Meaning::Function(function.clone()), false).map(|()| function)
    }

    fn declaration(&mut self) -> Parsed<(Vec<Token<'a>>, Simple)> {
        let (names, _) = self.declared_names()?;
        let shape = self.shape()?;
        self.refuse_range()?;
        let shape = self.initialised(shape)?;
        self.simple(shape, names[0].span).map(|simple| (names, simple))
    }

    fn declare_own(
        &mut self,
        builder: &mut FunctionBuilder,
        (names, Simple { ty, initial, .. }): (Vec<Token<'_>>, Simple),
        is_parameter: bool,
    ) -> Parsed<()> {
        names.into_iter().try_for_each(|name| {
            let var = match is_parameter {
                true if initial.is_some() => {
                    return Err(self.error(name.span, "a parameter has no default: every call gives it"));
                }
                true => builder.parameter(name.text, ty.clone()),
                false => builder.local(name.text, ty.clone(), initial.clone()),
            };
            self.declare(name, Meaning::Var(self.built(name.span, var)?), true)
        })
    }
}
