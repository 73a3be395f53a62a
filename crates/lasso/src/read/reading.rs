//! A run in time, as it was read.

use std::collections::HashMap;
use std::ops::Range;

use certes_base::Budget;
use certes_log::Time;
use certes_mtl_core::{Atom, Context, Formula, Interval, Truth};

use super::{Dropout, Warning};
use crate::record::bisect;
use crate::{Moment, Record, TimedTrace, TraceError};

/// A trace in time, and what the user should know about how it was read.
///
/// Judge it as a [`Record`]. That is exact even where a recording's times are finer than the trace's nanoseconds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimedReading {
    /// The trace.
    pub trace: TimedTrace<Atom>,
    /// The time of its first row.
    pub origin: Time,
    /// Things that may not be as the user meant.
    pub warnings: Vec<Warning>,
    /// The atoms that are unknown somewhere because of an empty cell.
    pub with_empty_cells: Vec<Atom>,
    /// The identifier whose rows these are, if the log was [`keyed`](super::keyed()).
    pub identifier: Option<String>,
    /// The files that were cut off, each with the last time in it.
    pub cuts: Vec<(String, Time)>,
    /// Whether the recorder says that it lost messages.
    pub has_losses: bool,
    /// Lists that are each in order.
    pub(super) dropouts: Vec<Vec<Dropout>>,
    /// Those of them that bear on each atom.
    pub(super) causes: HashMap<Atom, Vec<usize>>,
    /// Into how many parts a nanosecond is divided, and the trace that takes each part for a nanosecond.
    pub(super) finer: Option<(u64, TimedTrace<Atom>)>,
}

impl TimedReading {
    pub(super) fn new(trace: TimedTrace<Atom>, origin: Time) -> Self {
        Self {
            trace,
            origin,
            warnings: Vec::new(),
            with_empty_cells: Vec::new(),
            identifier: None,
            cuts: Vec::new(),
            has_losses: false,
            dropouts: Vec::new(),
            causes: HashMap::new(),
            finer: None,
        }
    }

    /// [Counts as met](TimedTrace::grant_open) what the end of the log cuts short.
    #[must_use]
    pub fn grant_open(self) -> Self {
        let finer = self.finer.map(|(parts, trace)| (parts, trace.grant_open()));
        Self { trace: self.trace.grant_open(), finer, ..self }
    }

    /// A dropout that makes an atom unknown somewhere in a stretch.
    pub fn dropout(&self, atom: &Atom, stretch: Range<Moment>) -> Option<&Dropout> {
        self.causes.get(atom)?.iter().find_map(|&list| {
            let all = &self.dropouts[list];
            let next = all.get(all.partition_point(|dropout| dropout.stretch.end <= stretch.start))?;
            (next.stretch.start < stretch.end).then_some(next)
        })
    }

    /// The trace with all that is known of its times, and the formula in that trace's units, of which a nanosecond
    /// has as many as the last number says.
    pub(crate) fn exact(
        &self,
        formula: &Formula<Atom>,
    ) -> Result<(&TimedTrace<Atom>, Formula<Atom>, u64), TraceError> {
        let Some((parts, trace)) = &self.finer else { return Ok((&self.trace, formula.clone(), 1)) };
        // No bound needs to reach further than the trace can.
        let scaled = |amount: u64| amount.saturating_mul(*parts).min(Interval::MAX_TIME);
        let finer =
            |interval: Interval| interval.with_bounds(scaled(interval.lower()), interval.upper().map(scaled));
        let formula = formula.clone().try_map_intervals(finer).map_err(|_| TraceError::BoundTooLarge)?;
        Ok((trace, formula, *parts))
    }
}

impl Record<Atom> for TimedReading {
    fn verdict(&self, formula: &Formula<Atom>, budget: &Budget) -> Result<Truth, TraceError> {
        if self.finer.is_none() {
            return self.trace.verdict(formula, budget);
        }
        let (trace, formula, _) = self.exact(formula)?;
        trace.verdict(&formula, budget)
    }

    fn verdict_beside(
        &self,
        formula: &Formula<Atom>,
        whole: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Truth, TraceError> {
        let (trace, formula, _) = self.exact(formula)?;
        trace.verdict_beside(&formula, whole, budget)
    }

    fn needed(&self, context: &Context<Atom>, budget: &Budget) -> Result<Option<Interval>, TraceError> {
        let is_refuted = |formula: &Formula<Atom>| Ok(self.verdict(formula, budget)? == Truth::False);
        let written = context.interval();
        if self.finer.is_none() {
            return self.trace.needed(context, budget);
        } else if !is_refuted(context.formula())? {
            return Ok(Some(written));
        }
        // Bisection in whole nanoseconds rounds to the side that holds.
        let written = Interval::ALL_TIME
            .with_bounds(written.lower(), written.upper())
            .map_err(|_| TraceError::BoundTooLarge)?;
        bisect(context, written, self.trace.end().nanoseconds() + 2, is_refuted)
    }
}
