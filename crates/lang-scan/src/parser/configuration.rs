//! `CONFIGURATION`: which programs run, and how often.

use std::time::Duration;

use certes_controller::BigRational;
use certes_syntax::Cursor;

use super::contents::Contents;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, Token};
use crate::literal;

#[derive(Default)]
pub(super) struct Configuration<'a> {
    /// That of the latest configuration.
    name: Option<Token<'a>>,
    /// How many configurations and resources have begun.
    resources: usize,
    tasks: Vec<Task<'a>>,
    pub(super) runs: Vec<Run<'a>>,
}

struct Task<'a> {
    name: Token<'a>,
    /// Unless it runs on events, or all the time.
    interval: Option<Duration>,
}

/// An instance of a program.
pub(super) struct Run<'a> {
    pub(super) instance: Token<'a>,
    pub(super) program: Token<'a>,
    /// The numbers of its resource, and of its task if it has one.
    task: (usize, Option<usize>),
    interval: Option<Duration>,
    /// Whether any of its inputs and outputs is connected.
    is_connected: bool,
    /// Whether an output of it is connected to a global variable.
    pub(super) writes_globals: bool,
}

impl<'a> Configuration<'a> {
    /// Its name and its period, if it runs several programs, all in one task. A connection would pass a value
    /// within the scan, and those are not read.
    pub(super) fn sequence(&self) -> Option<(Token<'a>, Option<Duration>)> {
        let [first, _, ..] = &self.runs[..] else { return None };
        let is_sequence = self.runs.iter().all(|run| run.task == first.task && !run.is_connected);
        is_sequence.then_some((self.name?, first.interval))
    }

    /// That of the only task, if every program runs in it.
    pub(super) fn interval(&self) -> Option<Duration> {
        let [Task { interval, .. }] = self.tasks[..] else { return None };
        interval.filter(|_| self.runs.iter().all(|run| run.interval.is_some()))
    }

    /// That of a program's instances, if they agree.
    pub(super) fn interval_of(&self, program: &str) -> Option<Duration> {
        let mut intervals = self.runs.iter().filter(|run| run.program.is(program)).map(|run| run.interval);
        let first = intervals.next()??;
        intervals.all(|other| other == Some(first)).then_some(first)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn configuration(&mut self, contents: &mut Contents<'a>) -> Parsed<()> {
        contents.configuration.name = Some(self.name()?);
        contents.configuration.resources += 1;
        while !self.eat("END_CONFIGURATION") {
            if self.eat("VAR_GLOBAL") {
                self.list_globals(contents)?;
            } else if self.eat("RESOURCE") {
                contents.configuration.resources += 1;
                self.name()?;
                self.expect("ON")?;
                self.name()?;
            } else if self.eat("TASK") {
                contents.configuration.tasks.push(self.task()?);
            } else if self.eat("PROGRAM") {
                let run = self.program_run(&contents.configuration)?;
                contents.configuration.runs.push(run);
            } else if !self.eat("END_RESOURCE") && !self.eat(";") {
                return Err(self.expected("RESOURCE, TASK, PROGRAM, VAR_GLOBAL or END_CONFIGURATION"));
            }
        }
        Ok(())
    }

    fn task(&mut self) -> Parsed<Task<'a>> {
        let name = self.name()?;
        let mut interval = None;
        let mut is_on_events = false;
        self.expect("(")?;
        while !self.eat(")") {
            let word = self.pass(")")?;
            is_on_events |= word.is("SINGLE");
            if word.is("INTERVAL") && self.eat(":=") && self.next.kind == Kind::Time {
                let time =
                    literal::time(self.next.text).ok_or_else(|| self.expected("a time, such as T#10ms"))?;
                let microseconds = literal::whole(&(time * BigRational::from_integer(1_000.into())));
                interval = microseconds.and_then(|count| count.try_into().ok()).map(Duration::from_micros);
            }
        }
        Ok(Task { name, interval: interval.filter(|interval| !is_on_events && !interval.is_zero()) })
    }

    fn program_run(&mut self, configuration: &Configuration<'a>) -> Parsed<Run<'a>> {
        self.qualifiers();
        let instance = self.name()?;
        let mut task = None;
        if self.eat("WITH") {
            let name = self.name()?;
            let number = configuration.tasks.iter().rposition(|task| task.name.is(name.text));
            task = Some(
                number.ok_or_else(|| self.error(name.span, format!("there is no task `{}`", name.text)))?,
            );
        }
        let interval = task.and_then(|number| configuration.tasks[number].interval);
        self.expect(":")?;
        let program = self.name()?;
        let mut writes_globals = false;
        let is_connected = self.eat("(");
        if is_connected {
            // Whatever an input is connected to, it is taken to be free.
            while !self.eat(")") {
                if self.next.is("WITH") {
                    return Err(self.unsupported("a function block with a task of its own is"));
                }
                writes_globals |= self.pass(")")?.is("=>") && self.next.kind != Kind::Address;
            }
        }
        Ok(Run {
            instance,
            program,
            task: (configuration.resources, task),
            interval,
            is_connected,
            writes_globals,
        })
    }
}
