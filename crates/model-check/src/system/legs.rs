//! A run as legs, over each of which some numbers change by a fixed amount a step and nothing else changes.

use num_traits::ToPrimitive;

use super::replay::Row;
use super::terms::Number;
use super::{Terms, Type};

/// Each variable that changes, in order, with its change in one step.
pub(crate) type Rates = Vec<(usize, i128)>;

/// Some consecutive positions. The step from its last leads to the first of the next leg.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    pub(crate) row: Row,
    pub(crate) rates: Rates,
    pub(crate) length: u64,
}

/// A run as an engine finds it. The inputs of a finite run's last position mean nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Legs {
    pub(crate) legs: Vec<Leg>,
    /// The leg that follows the last.
    pub(crate) loop_start: Option<usize>,
    /// Variables that nothing else depends on, and whose values here mean nothing. They are in order.
    pub(crate) omitted: Vec<usize>,
    /// Whether the engine visited each position, so that it is affordable to do so again.
    pub(crate) is_listed: bool,
}

impl Leg {
    pub(crate) fn single(row: Row) -> Self {
        Self { row, rates: Rates::new(), length: 1 }
    }

    /// The row so many steps after its first.
    pub(crate) fn at(&self, offset: u64) -> Row {
        let mut row = self.row.clone();
        for &(variable, rate) in &self.rates {
            let change = num_bigint::BigInt::from(rate) * offset;
            row[variable] = Number::from_integer(row[variable].numer() + change);
        }
        row
    }

    pub(crate) fn last(&self) -> Row {
        self.at(self.length - 1)
    }

    /// Whether `next` goes on in a straight line. A single position fits any rates.
    fn leads_on_to(&self, next: &Self, rates: &Rates, terms: &Terms) -> bool {
        [self, next].iter().all(|leg| leg.length == 1 || leg.rates == *rates)
            && rates_between(terms, &self.last(), &next.row).as_ref() == Some(rates)
    }
}

/// The changes from one row to another, if only state variables that can count have changed.
pub(crate) fn rates_between(terms: &Terms, from: &Row, to: &Row) -> Option<Rates> {
    let changed = from
        .iter()
        .zip(to)
        .enumerate()
        .filter(|(_, (from, to))| from.numer() != to.numer() || from.denom() != to.denom());
    let rate = |(variable, (from, to)): (usize, (&Number, &Number))| {
        let declared = &terms.variables[variable];
        let is_number = declared.members.ty == Type::Int || declared.members.ty.is_word();
        let can_count = is_number && declared.members.list.is_none() && !declared.is_input;
        Some((variable, can_count.then(|| (to.numer() - from.numer()).to_i128())??))
    };
    changed.map(rate).collect()
}

impl Legs {
    /// A run that is given position by position. `loop_start` is one of those.
    pub(crate) fn listed(
        terms: &Terms,
        rows: impl IntoIterator<Item = Row>,
        loop_start: Option<usize>,
    ) -> Self {
        Self { is_listed: true, ..Self::joined(terms, rows.into_iter().map(Leg::single), loop_start) }
    }

    /// The run of these legs, with those that continue each other as one. `loop_start` is one of them.
    pub(crate) fn joined(
        terms: &Terms,
        legs: impl IntoIterator<Item = Leg>,
        loop_start: Option<usize>,
    ) -> Self {
        let mut run = Self::default();
        for (index, leg) in legs.into_iter().enumerate() {
            if loop_start == Some(index) {
                run.loop_start = Some(run.legs.len());
            }
            run.legs.push(leg);
            while run.join_last(terms) {}
        }
        run
    }

    /// Any two positions are in line, so it takes three to start a leg.
    fn join_last(&mut self, terms: &Terms) -> bool {
        let (count, rates) = match &self.legs[self.loop_start.unwrap_or(0)..] {
            [.., a, b] if a.length > 1 || b.length > 1 => {
                let rates = if a.length > 1 { &a.rates } else { &b.rates };
                if !a.leads_on_to(b, rates, terms) {
                    return false;
                }
                (2, rates.clone())
            }
            [.., a, b, c] if a.length == 1 => match rates_between(terms, &b.row, &c.row) {
                Some(rates) if a.leads_on_to(b, &rates, terms) => (3, rates),
                _ => return false,
            },
            _ => return false,
        };
        let first = self.legs.len() - count;
        let added: u64 = self.legs.drain(first + 1..).map(|leg| leg.length).sum();
        self.legs[first].length += added;
        self.legs[first].rates = rates;
        true
    }

    /// The number of positions in some legs.
    pub(crate) fn length(legs: &[Leg]) -> u64 {
        legs.iter().map(|leg| leg.length).fold(0, u64::saturating_add)
    }

    pub(crate) fn shows(&self, variable: usize) -> bool {
        self.omitted.binary_search(&variable).is_err()
    }

    pub(crate) fn last_row(&self) -> Option<Row> {
        self.legs.last().map(Leg::last)
    }

    /// Takes the last position off a finite run.
    pub(crate) fn pop(&mut self) -> Option<Row> {
        let row = self.last_row()?;
        match self.legs.last_mut() {
            Some(leg) if leg.length > 1 => leg.length -= 1,
            _ => drop(self.legs.pop()),
        }
        Some(row)
    }
}
