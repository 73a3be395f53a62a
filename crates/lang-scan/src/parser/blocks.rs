//! The instances of function blocks, timers and edge detectors.

use std::collections::HashSet;
use std::sync::Arc;

use certes_controller::{Expr, Stmt, TimerKind, Type};
use certes_syntax::Span;

use super::storage::Storage;
use super::units::{Unit, UnitKind};
use super::{Parsed, Parser, standard};
use crate::lexer::{Kind, Lexer, Spelt, Token};
use crate::names::{Block, Direction, Entry, Instance, Meaning};
use crate::shape::{Maker, Presets};

pub(super) const TIMER_PARAMETERS: &[(&str, &Type)] = &[("IN", &Type::Bool), ("PT", &Type::DINT)];
pub(super) const EDGE_PARAMETERS: &[(&str, &Type)] = &[("CLK", &Type::Bool)];

/// The names, in lower case, that are called more than once, or anywhere but at the top of the controller's body.
pub(super) fn called_irregularly(lexer: Lexer<'_>) -> HashSet<String> {
    const ENCLOSING: [&str; 7] = ["IF", "CASE", "FOR", "RULE", "CHART", "FUNCTION", "FUNCTION_BLOCK"];
    let (mut called, mut irregular) = (HashSet::new(), HashSet::new());
    let mut depth = 0;
    for (word, next) in lexer.tokens(0).zip(lexer.tokens(0).skip(1)) {
        let upper = word.text.to_uppercase();
        if ENCLOSING.contains(&&*upper) {
            depth += 1;
        } else if upper.strip_prefix("END_").is_some_and(|closed| ENCLOSING.contains(&closed)) {
            depth -= 1;
        } else if next.is("(") && (depth > 0 || !called.insert(upper)) {
            irregular.insert(word.text.to_lowercase());
        }
    }
    irregular
}

impl Parser<'_> {
    /// Notes where a function block stands, and goes past it.
    pub(super) fn function_block(&mut self) -> Parsed<()> {
        let name = self.name()?;
        while !self.next.is("END_FUNCTION_BLOCK") && self.next.kind != Kind::End {
            self.advance();
        }
        self.close("END_FUNCTION_BLOCK")?;
        self.declare(name, Meaning::Block(Block { is_standard: false, start: name.span.end() }), false)
    }

    /// In a `.scan` file.
    pub(super) fn declare_timer_or_edge(&mut self, name: Token<'_>, kind: Token<'_>) -> Parsed<()> {
        let is_member = self.unit.kind == UnitKind::Block;
        let is_irregular = is_member || self.irregular.contains(&name.text.to_lowercase());
        let full_name = self.unit.qualified(name.text);
        let meaning = self.build(name.span.to(self.last), |builder| match standard::named(kind.text) {
            Some(Maker::Timer(kind)) => {
                let timer = builder.timer(&full_name, kind)?;
                let callable = is_irregular.then(|| builder.make_timer_callable(&timer)).transpose()?;
                Ok(Meaning::Timer(timer, callable))
            }
            _ => {
                let edge = builder.edge(&full_name, kind.is("R_TRIG"))?;
                let callable = is_irregular.then(|| builder.make_edge_callable(&edge)).transpose()?;
                Ok(Meaning::Edge(edge, callable))
            }
        })?;
        self.declare(name, meaning, is_member)
    }

    pub(super) fn instance(
        &mut self,
        name: &str,
        maker: Maker,
        presets: &Presets,
        span: Span,
    ) -> Parsed<Meaning> {
        let unit = Unit { presets: presets.clone(), ..Unit::new(UnitKind::Block, name) };
        let mut instance = match maker {
            Maker::Timer(kind) => {
                self.need_period(span)?;
                let outer = std::mem::replace(&mut self.unit, unit);
                let timer = self.timer(kind, span);
                self.unit = outer;
                timer?
            }
            Maker::Block(block) => {
                if !self.is_plain() {
                    self.build(span, |builder| builder.instance(name))?;
                }
                if !self.unit.instance.is_standard {
                    self.platform.standard_use = span;
                }
                let read = self.elsewhere(block, unit, Self::unit_body);
                // The user has no text of a standard block to look at.
                read.map_err(|error| if block.is_standard { error.at(self.source, span) } else { error })?
            }
        };
        if self.storage.reads_eno && !["en", "eno"].iter().any(|&key| instance.members.contains_key(key)) {
            let mut register = |part: &str| {
                self.build(span, |builder| builder.register(&format!("{name}.{part}#"), Type::Bool, None))
            };
            instance.latest_call = Some([register("called")?, register("enabled")?]);
        }
        Ok(Meaning::Instance(Arc::new(instance)))
    }

    /// A timer of plain Structured Text, which keeps its inputs from call to call as any block does.
    fn timer(&mut self, kind: TimerKind, span: Span) -> Parsed<Instance> {
        let name = self.unit.instance.name.clone();
        let timer = self.build(span, |builder| builder.timer(&name, kind))?;
        let callable = self.build(span, |builder| builder.make_timer_callable(&timer))?;
        let mut instance =
            Instance { name: name.clone(), is_standard: true, is_timer: true, ..Instance::default() };
        let mut add = |port: &str, direction, meaning| {
            instance.members.insert(port.to_lowercase(), Entry { name: port.to_owned(), meaning, span });
            instance.ports.insert(port.to_lowercase(), direction);
        };
        let mut arguments = Vec::new();
        for (&(port, ty), register) in TIMER_PARAMETERS.iter().zip(["input", "preset"]) {
            let shape = self.preset(Token { kind: Kind::Word, text: port, span }, &ty.clone().into())?;
            let input = self.allocate(&format!("{name}.{register}"), &shape, Storage::Register, span)?;
            arguments.push(self.load(&input, span)?);
            add(port, Direction::In, input);
        }
        if let Some((_, preset)) = self.unit.presets.first() {
            return Err(self.error(preset.span, "only a timer's IN and PT have initial values"));
        }
        add("Q", Direction::Out, Meaning::Var(timer.output().clone()));
        add("ET", Direction::Out, Meaning::Var(timer.elapsed().clone()));
        instance.body.push(self.built(span, callable.call(arguments))?);
        Ok(instance)
    }

    /// An `R_TRIG` or an `F_TRIG` that belongs to `owner`: its call with `level`, and its output.
    pub(super) fn detector(
        &mut self,
        owner: &str,
        kind: &str,
        level: Expr,
        span: Span,
    ) -> Parsed<(Vec<Stmt>, Meaning)> {
        let name = self.storage.unique(&format!("{owner}.edge"));
        let made = standard::named(kind).map(|maker| self.instance(&name, maker, &Presets::default(), span));
        let Some(Meaning::Instance(detector)) = made.transpose()? else {
            return Err(self.error(span, format!("there is no {kind}")));
        };
        let mut call = self.store(&detector.members["clk"].meaning, level, span)?;
        call.extend(detector.body.iter().cloned());
        Ok((call, detector.members["q"].meaning.clone()))
    }
}
