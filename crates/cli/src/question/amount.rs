//! Bounds as people and programs are shown them.
//!
//! On a timed log a bound is a time. People see it exactly. Programs get nanoseconds, and whole ticks if there is a
//! tick.

use std::time::Duration;

use certes_lasso::mtl::{Atom, Context, Direction, Interval};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(super) struct Amounts<'a> {
    pub(super) context: &'a Context<Atom>,
    pub(super) tick: Option<Duration>,
}

/// Whether a time that is rounded to ticks must keep the formula true, or keep it false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    True,
    False,
}

pub(super) fn pair(interval: Interval) -> Value {
    json!([interval.lower(), interval.upper()])
}

impl Amounts<'_> {
    fn is_time(self) -> bool {
        self.context.interval().is_time()
    }

    fn counted(self, amount: u64, rounds_up: bool) -> u64 {
        match self.tick.map(|tick| tick.as_nanos() as u64) {
            Some(tick) if self.is_time() && rounds_up => amount.div_ceil(tick),
            Some(tick) if self.is_time() => amount / tick,
            _ => amount,
        }
    }

    /// An interval in steps or ticks, or else in nanoseconds.
    pub(super) fn interval(self, interval: Interval, keeping: Keeping) -> Value {
        let widens = (self.context.direction() == Direction::Extend) == (keeping == Keeping::True);
        json!([
            self.counted(interval.lower(), !widens),
            interval.upper().map(|upper| self.counted(upper, widens))
        ])
    }

    /// The bound's value, in the same unit.
    pub(super) fn value(self, interval: Interval) -> Option<u64> {
        Some(self.counted(self.context.value(interval)?, self.context.direction() == Direction::Extend))
    }

    /// An amount to spare, in the same unit.
    pub(super) fn slack(self, amount: u64) -> u64 {
        self.counted(amount, false)
    }

    /// An interval in nanoseconds, if a tick or the log says how long it is.
    pub(super) fn nanoseconds(self, interval: Interval) -> Option<Value> {
        if self.is_time() { Some(pair(interval)) } else { interval.at_tick(self.tick?).ok().map(pair) }
    }

    /// An amount for people. A time that misses a round one by a nanosecond is a limit that is not reached.
    pub(super) fn words(self, amount: u64) -> String {
        let unit = self.context.interval();
        match amount % 1_000 {
            999 if self.is_time() => format!("just under {}", unit.spell(amount + 1)),
            1 if self.is_time() => format!("just over {}", unit.spell(amount - 1)),
            _ => unit.spell(amount),
        }
    }

    /// An interval for people, or the bound's value if it is named. Steps come with their time if there is a tick.
    pub(super) fn spelt(self, interval: Interval) -> String {
        let value = self.context.value(interval);
        let time = match self.tick.zip(value) {
            Some((tick, steps)) if !self.is_time() => {
                steps.try_into().ok().and_then(|steps| tick.checked_mul(steps))
            }
            _ => None,
        };
        let time = time.map_or(String::new(), |time| format!(" ({time:?})"));
        let end = |amount: Option<u64>| amount.map_or("inf".to_owned(), |amount| self.words(amount));
        match self.context.name() {
            Some(name) => format!("{name} = {}{time}", end(value)),
            None => format!(
                "[{},{}]{time}",
                self.context.interval().spell(interval.lower()),
                end(interval.upper())
            ),
        }
    }
}
