//! What traces in steps and in time have in common.

use certes_base::Budget;
use certes_mtl_core::{Context, Direction, Formula, Interval, Node, Subformula, Truth};

use crate::{Outcome, Reason, TraceError};

/// One recorded run: a [`Trace`](crate::Trace) or a [`TimedTrace`](crate::TimedTrace).
///
/// A budget that runs out is a [`TraceError::Stopped`].
pub trait Record<A> {
    /// The formula's value on the run.
    fn verdict(&self, formula: &Formula<A>, budget: &Budget) -> Result<Truth, TraceError>;

    /// The value of a formula from where `whole` comes to be judged, which is later than the first row if some of its
    /// signals start late.
    fn verdict_beside(
        &self,
        formula: &Formula<A>,
        _whole: &Formula<A>,
        budget: &Budget,
    ) -> Result<Truth, TraceError> {
        self.verdict(formula, budget)
    }

    /// The strongest interval, no stronger than the one written, that the run does not refute.
    fn needed(&self, context: &Context<A>, budget: &Budget) -> Result<Option<Interval>, TraceError>;
}

/// The strongest bound that covers several runs. If it is not the one written, the index of the first run that
/// forces it comes too. A budget that runs out gives an [`Outcome::Unknown`].
pub fn weaken_runs<'a, A: Clone, R: Record<A> + ?Sized + 'a>(
    runs: impl IntoIterator<Item = &'a R>,
    context: &Context<A>,
    budget: &Budget,
) -> Result<(Outcome, Option<usize>), TraceError> {
    let runs = Vec::from_iter(runs);
    let mut interval = context.interval();
    let mut forcing = None;
    let unknown = |reached, reason, forcing| Ok((Outcome::Unknown { reached, reason }, forcing));
    for (index, run) in runs.iter().enumerate() {
        match run.needed(context, budget) {
            Ok(None) => return Ok((Outcome::Impossible, Some(index))),
            Ok(Some(needed)) if context.direction().weakens(needed, interval) => {}
            Ok(Some(needed)) => {
                interval = needed;
                forcing = Some(index);
            }
            Err(TraceError::Stopped(reason)) => return unknown(interval, reason.into(), forcing),
            Err(error) => return Err(error),
        }
    }
    let formula = context.fill(interval);
    for run in runs {
        match run.verdict(&formula, budget) {
            Ok(Truth::True) => {}
            Ok(_) => return unknown(interval, Reason::Unrecorded, forcing),
            Err(TraceError::Stopped(reason)) => return unknown(interval, reason.into(), forcing),
            Err(error) => return Err(error),
        }
    }
    Ok((Outcome::holding(context.interval(), interval), forcing))
}

/// The left side of an implication that none of these runs shows to hold, which makes it vacuous.
pub fn silent_trigger<'a, 'f, A: Clone + PartialEq, R: Record<A> + ?Sized + 'a>(
    runs: impl IntoIterator<Item = &'a R>,
    formula: &'f Formula<A>,
    budget: &Budget,
) -> Result<Option<Subformula<'f, A>>, TraceError> {
    let runs = Vec::from_iter(runs);
    for (trigger, silent) in formula.silent_triggers() {
        let mut verdicts = runs.iter().map(|run| run.verdict_beside(&silent, formula, budget));
        if verdicts
            .find(|verdict| !matches!(verdict, Ok(Truth::True | Truth::Unknown)))
            .transpose()?
            .is_none()
        {
            return Ok(Some(trigger));
        }
    }
    Ok(None)
}

/// The strongest interval that a run of this `length` does not refute, given that it refutes the `written` one.
pub(crate) fn bisect<A: Clone>(
    context: &Context<A>,
    written: Interval,
    length: u64,
    is_refuted: impl Fn(&Formula<A>) -> Result<bool, TraceError>,
) -> Result<Option<Interval>, TraceError> {
    let weakest = context.weakest();
    if is_refuted(&context.fill(weakest))? {
        return Ok(None);
    }
    // Past this width, no finite bound differs from another.
    let reaches = context.formula().subformulas().map(|at| match at.node() {
        Node::Timed(_, interval) => interval.upper().unwrap_or(interval.lower()) + length,
        node => node.is_temporal().into(),
    });
    let offsets = context.holes().map(|(_, offset)| offset.unsigned_abs());
    let widest =
        reaches.chain(offsets).fold(length, u64::saturating_add).min(written.largest() - written.lower());
    let extends = context.direction() == Direction::Extend;
    let is_short =
        |width| Ok::<_, TraceError>(is_refuted(&context.fill(with_width(written, width)?))? == extends);
    let mut short = if extends { written } else { weakest }.width().unwrap_or(0);
    let mut long = loop {
        let longer = (2 * short + 1).min(widest);
        match (short < widest, extends) {
            (true, _) if is_short(longer)? => short = longer,
            (true, _) => break longer,
            (false, true) => return Ok(Some(weakest)),
            (false, false) => return Err(TraceError::NoStrongestBound),
        }
    };
    while long - short > 1 {
        let middle = short.midpoint(long);
        if is_short(middle)? { short = middle } else { long = middle }
    }
    with_width(written, if extends { long } else { short }).map(Some)
}

pub(crate) fn with_width(interval: Interval, width: u64) -> Result<Interval, TraceError> {
    interval.with_upper(Some(interval.lower() + width)).map_err(|_| TraceError::BoundTooLarge)
}
