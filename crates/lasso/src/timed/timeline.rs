//! A marking in dense time as rows of text.

use std::collections::BTreeSet;
use std::fmt;

use certes_base::time::seconds;

use super::{Moment, TimedMarking};
use crate::timeline::{COLUMNS, draw, symbol};

/// More changes than this are not shown, however short their labels.
const MOST_CHANGES: usize = 35;
/// So many changes are shown before the violation or the first gap.
const CHANGES_BEFORE: usize = 2;

/// A row of text for each subformula, and a column from each change to the next, headed by its time. A `+` means
/// just after that time. `█` is true, `·` false and `?` unknown.
///
/// ```
/// use std::time::Duration;
///
/// use certes_lasso::Recorder;
/// use certes_lasso::mtl::Formula;
///
/// let mut recorder = Recorder::new();
/// for (milliseconds, p) in [(0, false), (250, true), (900, true)] {
///     recorder.row(Duration::from_millis(milliseconds))?.change("p", p);
/// }
/// let (trace, formula) = (recorder.finish()?, Formula::atom("p").rise());
/// let rows = ["         0 s 0.25 s 0.25 s+", "p        ····███████████████", "rise(p)  ····███████········", ""];
/// assert_eq!(trace.mark(&formula, &Default::default())?.timeline().to_string(), rows.join("\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TimedTimeline<'m, 'a, A> {
    marking: &'m TimedMarking<'a, A>,
    label: Box<dyn Fn(u64) -> String + Send + Sync + 'm>,
}

impl<'a, A> TimedMarking<'a, A> {
    /// The timeline, from just before the violation or the first gap.
    pub fn timeline(&self) -> TimedTimeline<'_, 'a, A> {
        TimedTimeline { marking: self, label: Box::new(|time| format!("{} s", seconds(time.into()))) }
    }

    /// The moments around `focus` at which any subformula changes: at most `before` up to it, and `after` past it.
    pub fn changes_around(&self, focus: Moment, before: usize, after: usize) -> Vec<Moment> {
        let span = self.frame.span;
        let mut changes = BTreeSet::from([span.start]);
        for at in self.formula().subformulas() {
            let polarity = self.passes.polarity(at);
            for row in [self.passes.surely(at, polarity), self.passes.possibly(at, polarity)] {
                let passed = row.iter().len() - row.after(focus).len();
                let near = row.iter().skip(passed.saturating_sub(before)).take(before + after + 1);
                changes.extend(near.flat_map(|stretch| [stretch.start, stretch.end]));
            }
        }
        let changes = Vec::from_iter(changes.into_iter().filter(|&change| change < span.end));
        let up_to_focus = changes.partition_point(|&change| change <= focus);
        changes[up_to_focus.saturating_sub(before)..changes.len().min(up_to_focus + after)].to_vec()
    }
}

impl<'m, A> TimedTimeline<'m, '_, A> {
    /// Writes the time that lies so many nanoseconds after the first row.
    #[must_use]
    pub fn with_labels(self, label: impl Fn(u64) -> String + Send + Sync + 'm) -> Self {
        Self { label: Box::new(label), ..self }
    }
}

impl<A: fmt::Display> fmt::Display for TimedTimeline<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marking = self.marking;
        let focus = match marking.violation() {
            Some((_, position)) => position,
            None => marking.gaps().first().map_or(marking.span().start, |gap| gap.stretch.start),
        };
        let mut ruler = String::new();
        let mut columns = Vec::new();
        for change in marking.changes_around(focus, CHANGES_BEFORE + 1, MOST_CHANGES) {
            let label = format!(
                "{}{} ",
                (self.label)(change.nanoseconds()),
                if change.is_just_after() { "+" } else { "" }
            );
            if change > focus && ruler.chars().count() >= COLUMNS as usize {
                break;
            }
            columns.push((change, label.chars().count()));
            ruler += &label;
        }
        let cells = |at| {
            let column = |&(change, width): &(Moment, usize)| {
                std::iter::repeat_n(symbol(marking.truth(at, change)), width)
            };
            columns.iter().flat_map(column).collect()
        };
        draw(f, marking.formula(), ruler, cells, None)
    }
}

impl<A> fmt::Debug for TimedTimeline<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TimedTimeline").finish_non_exhaustive()
    }
}
