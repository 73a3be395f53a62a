//! What a scan calls: one unit, or the programs of a task.

use std::sync::Arc;
use std::time::Duration;

use certes_controller::Stmt;
use certes_syntax::Diagnostic;

use super::contents::{Contents, Listed};
use super::platform::Limit;
use super::units::{Unit, UnitKind};
use super::{Parsed, Parser};
use crate::Settings;
use crate::lexer::{Spelt, Token};
use crate::names::{Block, Meaning};

pub(super) enum Top<'a> {
    Unit(Listed<'a>),
    Task(Sequence<'a>),
}

/// All that a configuration runs, which is several programs in one task.
pub(super) struct Sequence<'a> {
    /// The configuration's.
    pub(super) name: Token<'a>,
    pub(super) interval: Option<Duration>,
    /// Each with the name of its instance.
    pub(super) programs: Vec<(Token<'a>, Listed<'a>)>,
}

impl Top<'_> {
    /// Whether no other program runs beside it.
    pub(super) fn is_alone(&self, contents: &Contents<'_>) -> bool {
        let Self::Unit(top) = self else { return true };
        let programs = contents.units.iter().filter(|unit| unit.kind == UnitKind::Program).count();
        top.kind == UnitKind::Program
            && match &contents.configuration.runs[..] {
                [] => programs == 1,
                [only] => only.program.is(top.name.text) && !only.writes_globals,
                _ => false,
            }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn top(&self, contents: &Contents<'a>, settings: &Settings) -> Parsed<Top<'a>> {
        let file = self.source.name();
        if let Some(wanted) = &settings.unit {
            let names = contents.units.iter().map(|unit| unit.name.text);
            let message = format!("{file} has no PROGRAM, FUNCTION_BLOCK or FUNCTION `{wanted}`");
            let error = || Diagnostic::error(message).suggest(wanted, names);
            return contents.unit(wanted).map(Top::Unit).ok_or_else(error);
        }
        let mut programs = Vec::new();
        for run in &contents.configuration.runs {
            let program = contents.unit(run.program.text).ok_or_else(|| self.unknown(run.program))?;
            programs.push((run.instance, program));
        }
        if let Some((name, interval)) = contents.configuration.sequence() {
            return Ok(Top::Task(Sequence { name, interval, programs }));
        }
        let candidates = self.candidates(contents);
        match candidates[..] {
            [only] => Ok(Top::Unit(only)),
            [] => Err(Diagnostic::error(format!("{file} has no PROGRAM, FUNCTION_BLOCK or FUNCTION"))),
            [first, ..] => {
                let names = Vec::from_iter(candidates.iter().map(|unit| unit.name.text)).join("`, `");
                let error = self.error(first.name.span, format!("any of `{names}` may be the unit to check"));
                Err(error.with_help("name one with --node"))
            }
        }
    }

    /// The programs that are configured, or else all programs, or else the units that no other uses.
    pub(super) fn candidates(&self, contents: &Contents<'a>) -> Vec<Listed<'a>> {
        let Contents { units, mentioned, configuration, .. } = contents;
        let among = |is_wanted: &dyn Fn(&Listed<'_>) -> bool| {
            Some(Vec::from_iter(units.iter().copied().filter(is_wanted))).filter(|found| !found.is_empty())
        };
        among(&|unit| configuration.runs.iter().any(|run| run.program.is(unit.name.text)))
            .or_else(|| among(&|unit| !self.is_borrowed(unit.name.span) && unit.kind == UnitKind::Program))
            .or_else(|| {
                among(&|unit| {
                    !self.is_borrowed(unit.name.span) && !mentioned.contains(&unit.name.text.to_lowercase())
                })
            })
            .unwrap_or_else(|| units.clone())
    }

    /// Its variables keep their own names.
    pub(super) fn lone_unit(&mut self, unit: Listed<'a>) -> Parsed<Vec<Stmt>> {
        self.unit = Unit { is_top: true, ..Unit::new(unit.kind, "") };
        self.go_to(unit.name.span.end());
        if unit.kind == UnitKind::Function {
            self.result(unit.name)?;
        }
        Ok(self.unit_body()?.body)
    }

    /// Their variables are members of their instances.
    pub(super) fn programs_in_order(&mut self, programs: &[(Token<'a>, Listed<'a>)]) -> Parsed<Vec<Stmt>> {
        self.limit(Limit::Order);
        let mut body = Vec::new();
        for &(name, program) in programs {
            if program.kind != UnitKind::Program {
                return Err(self.error(name.span, format!("`{}` is not a PROGRAM", program.name.text)));
            }
            let text = Block { is_standard: false, start: program.name.span.end() };
            let unit = Unit { is_top: true, ..Unit::new(UnitKind::Program, name.text) };
            let mut instance = self.elsewhere(text, unit, Self::unit_body)?;
            body.append(&mut instance.body);
            // Only requirements see the instance, and they may name any member.
            instance.ports.clear();
            self.declare(name, Meaning::Instance(Arc::new(instance)), true)?;
        }
        Ok(body)
    }
}
