//! Bounds as people and programs are shown them.
//!
//! On a timed log a bound is a time. People see it exactly. Programs get nanoseconds, and whole ticks if there is a
//! tick.

use std::time::Duration;

use certes_lasso::mtl::{Atom, Context, Direction, Interval};

use crate::bounds::Pair;

/// Gives the intervals of one bound in the units of a report.
#[derive(Clone, Copy, Debug)]
pub struct Amounts<'a> {
    /// The bound.
    pub context: &'a Context<Atom>,
    /// How long a step lasts.
    pub tick: Option<Duration>,
}

/// What rounding a time to ticks must preserve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeping {
    /// That the formula is true.
    True,
    /// That it is false.
    False,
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
    pub fn interval(self, interval: Interval, keeping: Keeping) -> Pair {
        let widens = (self.context.direction() == Direction::Extend) == (keeping == Keeping::True);
        (self.counted(interval.lower(), !widens), interval.upper().map(|upper| self.counted(upper, widens)))
    }

    /// The bound's value, in the same unit.
    pub fn value(self, interval: Interval) -> Option<u64> {
        Some(self.counted(self.context.value(interval)?, self.context.direction() == Direction::Extend))
    }

    /// An amount to spare, in the same unit.
    pub fn slack(self, amount: u64) -> u64 {
        self.counted(amount, false)
    }

    /// An interval in nanoseconds, if a tick or the log says how long it is.
    pub fn nanoseconds(self, interval: Interval) -> Option<Pair> {
        let time = if self.is_time() { interval } else { interval.at_tick(self.tick?).ok()? };
        Some((time.lower(), time.upper()))
    }

    /// The bound's name, or else its operator and path.
    pub fn label(self) -> String {
        let place = || format!("{} at '{}'", self.context.operator().symbol(), self.context.path());
        self.context.name().map_or_else(place, str::to_owned)
    }

    /// An amount for people. A time that misses a round one by a nanosecond is a limit that is not reached.
    pub fn words(self, amount: u64) -> String {
        let unit = self.context.interval();
        match amount % 1_000 {
            999 if self.is_time() => format!("just under {}", unit.spell(amount + 1)),
            1 if self.is_time() && amount > 1 => format!("just over {}", unit.spell(amount - 1)),
            _ => unit.spell(amount),
        }
    }

    /// An interval for people, or the bound's value if it is named. Steps come with their time if there is a tick.
    pub fn spelt(self, interval: Interval) -> String {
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
