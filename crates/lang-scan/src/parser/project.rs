//! The top level of a file of plain Structured Text.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::time::Duration;

use certes_controller::Controller;
use certes_syntax::{Diagnostic, Source, Span};

use super::platform::Limit;
use super::scheduling::Top;
use super::storage::Ledger;
use super::{LIBRARY, Parsed, Parser, borrowing};
use crate::joined::Joined;
use crate::lexer::Token;
use crate::{Script, Settings};

pub(crate) fn task_interval(source: &Source) -> Parsed<Option<Duration>> {
    Ok(Parser::plain(source)?.contents()?.configuration.interval())
}

pub(crate) fn separate_units(source: &Source) -> Parsed<Vec<String>> {
    let mut parser = Parser::plain(source)?;
    let contents = parser.contents()?;
    let units = parser.candidates(&contents);
    let runs = &contents.configuration.runs;
    let has_all = runs.iter().all(|run| contents.unit(run.program.text).is_some());
    if units.len() < 2 || !has_all || contents.configuration.sequence().is_some() {
        return Ok(Vec::new());
    }
    Ok(units.iter().map(|unit| unit.name.text.to_owned()).collect())
}

/// Where reading stops at a name that one of the other files declares, it starts again with that declaration, and
/// with all that it would miss next.
pub(crate) fn project(source: &Source, settings: &Settings) -> Parsed<Script> {
    let offers = LazyCell::new(|| borrowing::offers(settings));
    let mut joined = Joined::new(source);
    loop {
        let error = match read(&joined, settings) {
            Ok(script) => {
                let notes = script.notes.iter().map(|note| joined.placed(note.clone())).collect();
                return Ok(Script { notes, joined, ..script });
            }
            Err(error) => error,
        };
        let name = joined.span_of(&error).map(|span| joined.whole.slice(span).to_lowercase());
        let is_lacking = |name: &String| {
            let own = Parser::plain(&joined.whole)
                .and_then(|mut parser| parser.contents().map(|contents| contents.extents));
            own.is_ok_and(|own| own.iter().all(|extent| extent.name != *name))
        };
        let found = name.and_then(|name| offers.get(&name).filter(|_| is_lacking(&name)));
        match found.map_or(&[][..], Vec::as_slice) {
            [] => return Err(joined.placed(error)),
            [only] if joined.borrow([only]).is_empty() => return Err(joined.placed(error)),
            [_] => _ = joined.borrow(borrowing::missed(&joined, &offers, settings)),
            several => {
                let files = Vec::from_iter(several.iter().map(|(file, _)| file.name())).join(", ");
                return Err(joined
                    .placed(error)
                    .with_help(format!("each of {files} declares that name, so none is taken")));
            }
        }
    }
}

/// What others can assign is an input, unless the program assigns it too. A first reading finds out which it does.
fn read(joined: &Joined, settings: &Settings) -> Parsed<Script> {
    let mut assigned = HashSet::new();
    loop {
        let mut parser = Parser::plain(&joined.whole)?;
        parser.own_end = joined.main.text().len();
        parser.storage = Ledger::knowing(assigned.clone());
        parser.budget = settings.budget.clone();
        let name = parser.project(settings)?;
        if parser.storage.assigned == assigned {
            if joined.lenders().any(|file| file.name() == LIBRARY.name()) {
                parser.limit(Limit::Library);
            }
            return parser.finish(name.span);
        }
        assigned = parser.storage.assigned;
    }
}

impl<'a> Parser<'a> {
    /// It gives the name of what a scan calls.
    pub(super) fn project(&mut self, settings: &'a Settings) -> Parsed<Token<'a>> {
        let contents = self.contents()?;
        let top = self.top(&contents, settings)?;
        let (name, interval) = match &top {
            Top::Unit(unit) => (unit.name, contents.configuration.interval_of(unit.name.text)),
            Top::Task(task) => (task.name, task.interval),
        };
        if let Ok(named) = Controller::builder(name.text) {
            self.builder = named;
        }
        self.builder.import();
        self.limit(Limit::Outside);
        self.overrides = settings.constants.iter().map(|(name, value)| (&**name, &**value)).collect();
        self.settle_choices()?;
        self.set_period(name, interval.or(contents.configuration.interval()), settings.period)?;
        self.storage.is_alone = top.is_alone(&contents);
        self.read_types_and_constants()?;

        let body = match top {
            Top::Unit(unit) => self.lone_unit(unit)?,
            Top::Task(task) => self.programs_in_order(&task.programs)?,
        };
        for statement in body {
            self.build(name.span, |builder| builder.push(statement))?;
        }
        if self.storage.is_retained {
            self.limit(Limit::Restart);
        }
        Ok(name)
    }

    fn set_period(&mut self, top: Token<'_>, own: Option<Duration>, given: Option<Duration>) -> Parsed<()> {
        if let Some((own, given)) = own.zip(given).filter(|(own, given)| own != given) {
            let message = format!("--tick is {given:?}, but the INTERVAL for `{}` is {own:?}", top.text);
            return Err(self.error(top.span, message));
        }
        let Some(period) = own.or(given) else { return Ok(()) };
        if period.is_zero() {
            return Err(Diagnostic::error("a tick cannot be zero"));
        }
        // Without timers, any period will do.
        self.storage.has_odd_period =
            period.subsec_nanos() % 1_000_000 != 0 || period.as_millis() > i32::MAX as u128;
        if self.storage.has_odd_period {
            return Ok(());
        }
        let milliseconds = period.as_millis() as u32;
        self.names.period = Some(milliseconds);
        self.build(top.span, |builder| builder.period(milliseconds, Default::default(), None))
    }

    /// Fails unless there is a period for something to count its time in.
    pub(super) fn need_period(&mut self, span: Span) -> Parsed<()> {
        self.limit(Limit::Jitter);
        if self.storage.has_odd_period {
            Err(self
                .unsupported_at(span, "a timer in scans that are not whole milliseconds, up to 24 days, is"))
        } else if self.names.period.is_none() {
            let error =
                self.error(span, "this counts time, so it needs --tick: no one task gives the period");
            Err(error.with_help("give the time between scans, as in --tick 10ms"))
        } else {
            Ok(())
        }
    }
}
