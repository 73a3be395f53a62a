//! Counts the violations and the responses of all runs together.

use certes_base::Budget;
use certes_lasso::TraceError;
use certes_lasso::mtl::{Atom, Formula};
use certes_report::{Census, Lapse, Responses, Run};

use super::runs::Held;

/// A census, and the run with its worst violation.
pub(super) type Counted = (Census, Option<usize>);

/// There is none of a run that repeats for ever.
pub(super) fn take(
    runs: &[Held],
    formula: &Formula<Atom>,
    budget: &Budget,
) -> Result<Option<Counted>, TraceError> {
    let mut census = Census::default();
    let mut worst = None;
    let mut responses = Vec::new();
    let (mut unanswered, mut deadline) = (0, 0);
    for (index, held) in runs.iter().enumerate() {
        budget.check()?;
        let run = held.run()?;
        let (found, origin, name) = match &*run {
            Run::Log { name, reading } if reading.trace.loop_start().is_none() => {
                (reading.trace.census(formula)?, None, std::slice::from_ref(name))
            }
            Run::Timed { files, reading } => {
                (reading.census(formula, budget)?, Some(reading.origin), &files[..])
            }
            _ => return Ok(None),
        };
        census.timed = origin.is_some();
        // Times with no unit only put the rows in order.
        let has_lengths = origin.is_none_or(|origin| origin.has_unit());
        for lapse in found.lapses {
            let size = if has_lengths { lapse.size() } else { 0 };
            worst = worst.max(Some((size, std::cmp::Reverse(index))));
            census.count(size, || {
                let mut shown = Lapse::default();
                shown.start = lapse.start;
                shown.place = match origin {
                    Some(origin) => format!("{} in {}", origin.plus(lapse.start), name.join(" + ")),
                    None => format!("step {} of {}", lapse.start, name.concat()),
                };
                shown.identifier = run.identifier().map(str::to_owned);
                shown.length = has_lengths.then_some(lapse.length);
                shown.wait = lapse.wait.filter(|_| has_lengths);
                shown
            });
        }
        match found.responses.filter(|_| has_lengths) {
            // Moved, since one log can have millions.
            Some(times) if responses.is_empty() => responses = times,
            times => responses.extend(times.into_iter().flatten()),
        }
        unanswered += found.unanswered;
        deadline = found.deadline;
    }
    census.responses = Responses::of(responses, unanswered, deadline);
    Ok(Some((census, worst.map(|(_, index)| index.0))))
}
