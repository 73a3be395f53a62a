//! The top level of a `.scan` file.

use certes_controller::{Controller, Rule, Target, Type, Var};
use certes_syntax::{Cursor, Diagnostic, Source, Span, SymbolKind};

use super::blocks::{EDGE_PARAMETERS, TIMER_PARAMETERS, called_irregularly};
use super::units::{Unit, UnitKind};
use super::{Parsed, Parser, diagnostic};
use crate::joined::Joined;
use crate::lexer::{Kind, Spelt};
use crate::names::{Meaning, Names};
use crate::{Script, literal};

pub(crate) fn program<'a>(source: &'a Source, overrides: Vec<(&'a str, &'a str)>) -> Parsed<Script> {
    let mut parser = Parser::new(source, Names::default())?;
    parser.overrides = overrides;
    parser.irregular = called_irregularly(parser.lexer);
    parser.unit = Unit { is_top: true, ..Unit::new(UnitKind::Controller, "") };
    parser.expect("CONTROLLER")?;
    let name = parser.name()?;
    parser.outline.declare(name.text, SymbolKind::Module, name.span);
    parser.builder = parser.built(name.span, Controller::builder(name.text))?;
    while !parser.next.is("END_CONTROLLER") && parser.next.kind != Kind::End {
        parser.item()?;
    }
    parser.close("END_CONTROLLER")?;
    if parser.next.kind != Kind::End {
        return Err(parser.expected("the end of the file, which holds one controller"));
    }
    parser.finish(name.span)
}

impl Parser<'_> {
    /// An error of the controller as a whole is blamed on its name.
    pub(super) fn finish(self, name: Span) -> Parsed<Script> {
        let Self { source, builder, names, outline, overrides, platform, .. } = self;
        let controller = builder.build().map_err(|error| diagnostic(source, &error, name))?;
        if let Some((unknown, _)) = overrides.first() {
            let error = Diagnostic::error(format!("{} has no constant `{unknown}`", source.name()));
            return Err(error.suggest(unknown, controller.constants().iter().map(|(name, _)| name)));
        }
        Ok(Script { controller, names, outline, notes: platform.notes, joined: Joined::new(source) })
    }

    fn item(&mut self) -> Parsed<()> {
        let start = self.next;
        if self.next.is("RULE") {
            return self.rules();
        } else if self.eat("CHART") {
            return self.chart();
        } else if self.eat("TYPE") {
            return self.types();
        } else if self.at(&["VAR", "VAR_INPUT", "VAR_OUTPUT", "VAR_TEMP"]) {
            return self.section();
        } else if self.eat("FUNCTION_BLOCK") {
            return self.function_block();
        } else if self.at(&["FUNCTION", "EXTERN"]) {
            let is_external = self.eat("EXTERN");
            self.expect("FUNCTION")?;
            return self.function(is_external).map(|function| self.builder.function(&function));
        } else if self.at(&["PERIOD", "ASSUME", "INVARIANT", "SENSOR", "ERROR_BOUND", "GENERATE"]) {
            return self.declarative().and_then(|()| self.expect(";"));
        } else if self.eat(";") {
            return Ok(());
        }
        let is_call = self.second().is("(") && self.names.get(start.text).is_some();
        let ran = match is_call.then(|| self.resolve(start)).transpose()? {
            Some(Meaning::Timer(timer, None)) => {
                let given = self.block_arguments(TIMER_PARAMETERS)?;
                self.builder.run_timer(&timer, &given[0], &given[1])
            }
            Some(Meaning::Edge(edge, None)) => {
                let given = self.block_arguments(EDGE_PARAMETERS)?;
                self.builder.run_edge(&edge, &given[0])
            }
            _ => self.statement()?.into_iter().try_for_each(|statement| self.builder.push(statement)),
        };
        self.built(start.span, ran)
    }

    /// An item that says something of the controller, and does nothing in a scan.
    fn declarative(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        let added = match keyword.text.to_uppercase().as_str() {
            "PERIOD" => return self.period(keyword.span),
            "INVARIANT" => self.clause().map(|clause| self.builder.invariant(clause))?,
            "ASSUME" if self.eat("FLOAT64") => {
                let reason = self.text().ok_or_else(|| self.expected("the reason, in quotes"))?;
                self.builder.assume_doubles(reason, keyword.span.to(self.last));
                Ok(())
            }
            "ASSUME" => {
                let clause = self.clause()?;
                let clause = self.text().into_iter().fold(clause, |clause, reason| clause.because(reason));
                self.builder.assume(clause)
            }
            "SENSOR" => {
                let input = self.named_variable()?;
                let error = self.expect("ERROR").and_then(|()| self.real())?;
                let slew = if self.eat("SLEW") { Some(self.real()?) } else { None };
                self.builder.sensor(&input, error, slew, keyword.span.to(self.last))
            }
            "ERROR_BOUND" => {
                let var = self.named_variable()?;
                let limit = if self.eat("<=") { Some(self.real()?) } else { None };
                self.builder.error_bound(&var, limit, keyword.span.to(self.last))
            }
            _ => {
                self.separated(Self::target)?.into_iter().for_each(|target| self.builder.target(target));
                Ok(())
            }
        };
        self.built(keyword.span, added)
    }

    fn target(&mut self) -> Parsed<Target> {
        let target = [("RUST", Target::Rust), ("ST", Target::StructuredText)]
            .into_iter()
            .find(|(text, _)| self.eat(text));
        target.map(|(_, target)| target).ok_or_else(|| self.expected("RUST or ST"))
    }

    fn named_variable(&mut self) -> Parsed<Var> {
        let name = self.name()?;
        match self.path(name, false)? {
            Meaning::Var(var) => Ok(var),
            _ => Err(self.error(name.span, format!("`{}` is not a variable", name.text))),
        }
    }

    fn period(&mut self, start: Span) -> Parsed<()> {
        let period = self.integer()?;
        // Jitter may be finer than the milliseconds of other times.
        let jitter = match self.eat("JITTER") {
            false => Default::default(),
            true if self.next.kind == Kind::Time
                && let Some(jitter) = literal::time(self.next.text) =>
            {
                (self.advance(), jitter).1
            }
            true => certes_controller::BigRational::from_integer(self.integer::<i128>()?.into()),
        };
        self.names.period = Some(period);
        let span = start.to(self.last);
        self.build(span, |builder| builder.period(period, jitter, span))
    }

    fn rules(&mut self) -> Parsed<()> {
        let (start, mut rules) = (self.next.span, Vec::new());
        while self.eat("RULE") {
            let name = self.name()?;
            self.outline.declare(name.text, SymbolKind::Function, name.span);
            let priority = self.expect("PRIORITY").and_then(|()| self.integer())?;
            let condition = self.expect("WHEN").and_then(|()| self.value(&Type::Bool))?;
            let mut rule = self.built(name.span, Rule::new(name.text, priority, condition, name.span))?;
            self.expect("THEN")?;
            while !self.next.is("END_RULE") {
                let start = self.next.span;
                if self.at(&["IF", "CASE", "FOR"]) {
                    return Err(self
                        .error(start, "a rule holds only assignments")
                        .with_help("use SEL, a FUNCTION or another rule"));
                }
                let place = self.place()?;
                let place = self.load(&place, start)?;
                self.expect(":=")?;
                let value = self.value(place.ty())?;
                self.expect(";")?;
                rule = self.built(start, rule.set(place, value))?;
            }
            self.close("END_RULE")?;
            rules.push(rule);
        }
        self.builder.rules(&rules).map_err(|error| diagnostic(self.source, &error, start))
    }
}
