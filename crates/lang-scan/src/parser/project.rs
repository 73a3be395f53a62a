//! The top level of a file of plain Structured Text.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use certes_controller::Controller;
use certes_syntax::{Diagnostic, Source, Span};

use super::contents::{Contents, Listed};
use super::platform::Limit;
use super::storage::Ledger;
use super::units::{Unit, UnitKind};
use super::{Parsed, Parser};
use crate::dialect::Dialect;
use crate::joined::{Extent, Joined};
use crate::lexer::Spelt;
use crate::names::Names;
use crate::{Script, Settings};

fn parser(source: &Source) -> Parsed<Parser<'_>> {
    Parser::new(source, Names { dialect: Dialect::Plain, ..Names::default() })
}

pub(crate) fn task_interval(source: &Source) -> Parsed<Option<Duration>> {
    Ok(parser(source)?.contents()?.configuration.interval())
}

/// Where reading stops at a name that one of the other files declares, it starts again with that declaration.
pub(crate) fn project(source: &Source, settings: &Settings) -> Parsed<Script> {
    let declared = LazyCell::new(|| declarations(&settings.others));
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
            let own = parser(&joined.whole)
                .and_then(|mut parser| parser.contents().map(|contents| contents.extents));
            own.is_ok_and(|own| own.iter().all(|extent| extent.name != *name))
        };
        match name.filter(is_lacking).and_then(|name| declared.get(&name)).map_or(&[][..], Vec::as_slice) {
            [] => return Err(joined.placed(error)),
            [(file, extent)] if joined.borrow(file, extent) => {}
            [_] => return Err(joined.placed(error)),
            several => {
                let files = Vec::from_iter(several.iter().map(|(file, _)| file.name())).join(", ");
                return Err(joined
                    .placed(error)
                    .with_help(format!("each of {files} declares that name, so none is taken")));
            }
        }
    }
}

/// For each global name in lower case, the files that declare it. One that cannot be read declares nothing.
fn declarations(files: &[Source]) -> HashMap<String, Vec<(&Source, Extent)>> {
    let mut declared = HashMap::<_, Vec<_>>::new();
    for file in files {
        let contents = parser(file).and_then(|mut parser| parser.contents());
        for extent in contents.map(|contents| contents.extents).unwrap_or_default() {
            declared.entry(extent.name.clone()).or_default().push((file, extent));
        }
    }
    declared
}

/// What others can assign is an input, unless the program assigns it too. A first reading finds out which it does.
fn read(joined: &Joined, settings: &Settings) -> Parsed<Script> {
    let mut assigned = HashSet::new();
    loop {
        let mut parser = parser(&joined.whole)?;
        parser.own_end = joined.main.text().len();
        parser.storage = Ledger::knowing(assigned.clone());
        let top = parser.project(settings)?;
        if parser.storage.assigned == assigned {
            return parser.finish(top.name.span);
        }
        assigned = parser.storage.assigned;
    }
}

impl<'a> Parser<'a> {
    fn project(&mut self, settings: &'a Settings) -> Parsed<Listed<'a>> {
        let contents = self.contents()?;
        let top = self.top(&contents, settings)?;
        if let Ok(named) = Controller::builder(top.name.text) {
            self.builder = named;
        }
        self.builder.import();
        self.limit(Limit::Outside);
        self.overrides = settings.constants.iter().map(|(name, value)| (&**name, &**value)).collect();
        self.settle_choices()?;
        self.set_period(&contents, top, settings.period)?;

        let runs = &contents.configuration.runs;
        let programs = contents.units.iter().filter(|unit| unit.kind == UnitKind::Program).count();
        self.storage.is_alone = top.kind == UnitKind::Program
            && match &runs[..] {
                [] => programs == 1,
                [only] => only.program.is(top.name.text) && !only.writes_globals,
                _ => false,
            };
        self.read_types_and_constants()?;

        self.unit = Unit { is_top: true, ..Unit::new(top.kind, "") };
        self.go_to(top.name.span.end());
        if top.kind == UnitKind::Function {
            self.result(top.name)?;
        }
        for statement in self.unit_body()?.body {
            self.build(top.name.span, |builder| builder.push(statement))?;
        }
        if self.storage.is_retained {
            self.limit(Limit::Restart);
        }
        Ok(top)
    }

    /// The unit that a scan calls.
    fn top(&self, contents: &Contents<'a>, settings: &Settings) -> Parsed<Listed<'a>> {
        let Contents { units, mentioned, configuration, .. } = contents;
        let file = self.source.name();
        let named = |name: &str| units.iter().copied().find(|unit| unit.name.is(name));
        if let Some(wanted) = &settings.unit {
            let error =
                || Diagnostic::error(format!("{file} has no PROGRAM, FUNCTION_BLOCK or FUNCTION `{wanted}`"));
            return named(wanted)
                .ok_or_else(|| error().suggest(wanted, units.iter().map(|unit| unit.name.text)));
        }
        if let Some(run) = configuration.runs.iter().find(|run| named(run.program.text).is_none()) {
            return Err(self.unknown(run.program));
        }
        let among = |is_wanted: &dyn Fn(&Listed<'_>) -> bool| {
            Some(Vec::from_iter(units.iter().copied().filter(is_wanted))).filter(|found| !found.is_empty())
        };
        let candidates = among(&|unit| configuration.runs.iter().any(|run| run.program.is(unit.name.text)))
            .or_else(|| among(&|unit| !self.is_borrowed(unit.name.span) && unit.kind == UnitKind::Program))
            .or_else(|| {
                among(&|unit| {
                    !self.is_borrowed(unit.name.span) && !mentioned.contains(&unit.name.text.to_lowercase())
                })
            })
            .unwrap_or_else(|| units.clone());
        match candidates[..] {
            [only] => Ok(only),
            [] => Err(Diagnostic::error(format!("{file} has no PROGRAM, FUNCTION_BLOCK or FUNCTION"))),
            [first, ..] => {
                let names = Vec::from_iter(candidates.iter().map(|unit| unit.name.text)).join("`, `");
                let error = self.error(first.name.span, format!("any of `{names}` may be the unit to check"));
                Err(error.with_help("name one with --node"))
            }
        }
    }

    fn set_period(
        &mut self,
        contents: &Contents<'a>,
        top: Listed<'a>,
        given: Option<Duration>,
    ) -> Parsed<()> {
        let configuration = &contents.configuration;
        let own = configuration.interval_of(top.name.text).or(configuration.interval());
        if let Some((own, given)) = own.zip(given).filter(|(own, given)| own != given) {
            let message = format!(
                "--tick is {given:?}, but the INTERVAL of the task of `{}` is {own:?}",
                top.name.text
            );
            return Err(self.error(top.name.span, message));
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
        self.build(top.name.span, |builder| builder.period(milliseconds, Default::default(), None))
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
