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
    pub(super) program: Token<'a>,
    interval: Option<Duration>,
    /// Whether an output of it is connected to a global variable.
    pub(super) writes_globals: bool,
}

impl Configuration<'_> {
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
        self.name()?;
        while !self.eat("END_CONFIGURATION") {
            if self.eat("VAR_GLOBAL") {
                self.list_globals(contents)?;
            } else if self.eat("RESOURCE") {
                self.name()?;
                self.expect("ON")?;
                self.name()?;
            } else if self.eat("TASK") {
                contents.configuration.tasks.push(self.task()?);
            } else if self.eat("PROGRAM") {
                let run = self.program_run(&contents.configuration.tasks)?;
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

    fn program_run(&mut self, tasks: &[Task<'a>]) -> Parsed<Run<'a>> {
        self.qualifiers();
        self.name()?;
        let mut interval = None;
        if self.eat("WITH") {
            let name = self.name()?;
            let task = tasks.iter().rfind(|task| task.name.is(name.text));
            interval = task
                .ok_or_else(|| self.error(name.span, format!("there is no task `{}`", name.text)))?
                .interval;
        }
        self.expect(":")?;
        let program = self.name()?;
        let mut writes_globals = false;
        if self.eat("(") {
            // Whatever an input is connected to, it is taken to be free.
            while !self.eat(")") {
                if self.next.is("WITH") {
                    return Err(self.unsupported("a function block with a task of its own is"));
                }
                writes_globals |= self.pass(")")?.is("=>") && self.next.kind != Kind::Address;
            }
        }
        Ok(Run { program, interval, writes_globals })
    }
}
