//! Modules, declarations and definitions.

use super::ast::{
    Binder, Definition, DefinitionForm, Expr, ExprKind, Instance, Module, Name, Parameter, Unit,
};
use super::cursor::{Parse, Parser};
use super::lexer::Kind;
use super::operators::{infix, is_postfix, prefix};
use certes_syntax::Cursor;

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Parse<Module> {
        self.expect("----")?;
        self.expect("MODULE")?;
        let name = self.name()?;
        self.expect("----")?;
        let extends = if self.eat("EXTENDS") { self.separated(Self::name)? } else { Vec::new() };
        let mut units = Vec::new();
        while !self.eat("====") {
            self.unit(&mut units)?;
        }
        Ok(Module { name, extends, units })
    }

    fn unit(&mut self, units: &mut Vec<Unit>) -> Parse<()> {
        match self.symbol() {
            "----" if self.symbol_at(1) == "MODULE" => units.push(Unit::Module(self.nested(Self::module)?)),
            "----" => drop(self.advance()),
            "CONSTANT" | "CONSTANTS" => {
                self.advance();
                units.extend(self.separated(Self::parameter)?.into_iter().map(Unit::Constant));
            }
            "VARIABLE" | "VARIABLES" => {
                self.advance();
                units.extend(self.separated(Self::name)?.into_iter().map(Unit::Variable));
            }
            "ASSUME" | "ASSUMPTION" | "AXIOM" => {
                let is_checked = self.symbol() != "AXIOM";
                self.advance();
                let (name, body) = (self.fact_name()?, self.expression()?);
                units.extend(name.clone().map(|name| fact(name, body.clone())));
                units.extend(is_checked.then_some(Unit::Assumption(name, body)));
            }
            "THEOREM" | "LEMMA" | "PROPOSITION" | "COROLLARY" => {
                self.advance();
                let (name, body) = (self.fact_name()?, self.statement()?);
                units.extend(name.map(|name| fact(name, body)));
                self.proof()?;
            }
            "USE" | "HIDE" => self.citation()?,
            _ if *self.peek() == Kind::End => return Err(self.expected("`====` to close the module")),
            _ => self.local_unit(units)?,
        }
        Ok(())
    }

    fn fact_name(&mut self) -> Parse<Option<Name>> {
        if self.symbol_at(1) != "==" {
            return Ok(None);
        }
        let name = self.name()?;
        self.advance();
        Ok(Some(name))
    }

    /// A unit of the kinds that `LET` also allows.
    pub(super) fn local_unit(&mut self, units: &mut Vec<Unit>) -> Parse<()> {
        if self.eat("RECURSIVE") {
            units.extend(self.separated(Self::parameter)?.into_iter().map(Unit::Recursive));
            return Ok(());
        }
        let is_local = self.eat("LOCAL");
        if self.symbol() == "INSTANCE" {
            units.push(self.instance(None, Vec::new(), is_local)?);
            return Ok(());
        }
        if self.is_word_at(0) && self.symbol_at(1) == "[" {
            let name = self.name()?;
            self.advance();
            let bounds = self.bounds()?;
            self.expect("]")?;
            self.expect("==")?;
            let kind = ExprKind::Binder(Binder::Function, bounds, Box::new(self.expression()?));
            let body = Expr { kind, place: self.since(name.place) };
            let form = DefinitionForm::Function;
            units.push(Unit::Definition(Definition { name, parameters: Vec::new(), body, form, is_local }));
            return Ok(());
        }
        let (name, parameters) = self.heading()?;
        self.expect("==")?;
        units.push(if self.symbol() == "INSTANCE" {
            self.instance(Some(name), parameters, is_local)?
        } else {
            let (body, form) = (self.expression()?, DefinitionForm::Operator);
            Unit::Definition(Definition { name, parameters, body, form, is_local })
        });
        Ok(())
    }

    /// What stands left of `==`.
    fn heading(&mut self) -> Parse<(Name, Vec<Parameter>)> {
        let operand = |parser: &mut Self| Ok(Parameter { name: parser.name()?, arity: 0 });
        if let Some((name, _)) = prefix(self.symbol()).filter(|_| self.symbol_at(2) == "==") {
            return Ok((self.named(name), vec![operand(self)?]));
        }
        if !self.is_word_at(0) {
            return Err(self.expected("a definition or a declaration"));
        }
        let (first, symbol) = (operand(self)?, self.symbol());
        if is_postfix(symbol) && symbol != "'" {
            return Ok((self.named(symbol), vec![first]));
        }
        if infix(symbol).is_some() && self.symbol_at(2) == "==" {
            return Ok((self.named(symbol), vec![first, operand(self)?]));
        }
        if !self.eat("(") {
            return Ok((first.name, Vec::new()));
        }
        let parameters = self.separated(Self::parameter)?;
        self.expect(")")?;
        Ok((first.name, parameters))
    }

    /// `x`, `F(_, _)`, `_ + _`, `-. _` or `_ ^+`.
    pub(super) fn parameter(&mut self) -> Parse<Parameter> {
        if let Some((name, _)) = prefix(self.symbol()) {
            let name = self.named(name);
            self.expect("_")?;
            return Ok(Parameter { name, arity: 1 });
        }
        if self.eat("_") {
            let symbol = self.symbol();
            if is_postfix(symbol) {
                return Ok(Parameter { name: self.named(symbol), arity: 1 });
            }
            infix(symbol).ok_or_else(|| self.expected("an operator"))?;
            let name = self.named(symbol);
            self.expect("_")?;
            return Ok(Parameter { name, arity: 2 });
        }
        let name = self.name()?;
        if !self.eat("(") {
            return Ok(Parameter { name, arity: 0 });
        }
        let arity = self.separated(|parser| parser.expect("_"))?.len();
        self.expect(")")?;
        Ok(Parameter { name, arity })
    }

    fn instance(&mut self, name: Option<Name>, parameters: Vec<Parameter>, is_local: bool) -> Parse<Unit> {
        self.expect("INSTANCE")?;
        let module = self.name()?;
        let substitution = |parser: &mut Self| {
            let name = match parser.symbol() {
                "" => parser.name()?,
                symbol => parser.named(symbol),
            };
            parser.expect("<-")?;
            Ok((name, parser.argument()?))
        };
        let substitutions = if self.eat("WITH") { self.separated(substitution)? } else { Vec::new() };
        Ok(Unit::Instance(Instance { name, parameters, module, substitutions, is_local }))
    }
}

fn fact(name: Name, body: Expr) -> Unit {
    Unit::Definition(Definition {
        name,
        parameters: Vec::new(),
        body,
        form: DefinitionForm::Fact,
        is_local: false,
    })
}
