//! A marking as rows of text.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::ops::Range;

use certes_mtl_core::{Formula, Node, Subformula, Truth};

use crate::Marking;

pub(crate) const COLUMNS: u64 = 70;
const LONGEST_LABEL: usize = 44;
const MOST_ROWS: usize = 60;

/// A row of text for each subformula: `█` is true, `·` false and `?` unknown. The loop is underlined.
///
/// ```
/// use certes_lasso::Trace;
/// use certes_lasso::mtl::Formula;
///
/// let trace = Trace::lasso(4, 1)?.with("p", [false, false, true, false])?;
/// let formula = Formula::atom("p").next();
/// let rows = ["      0", "p     ··█·", "X p   ·█··", "loop   └─┘", ""];
/// assert_eq!(trace.mark(&formula)?.timeline().to_string(), rows.join("\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Timeline<'m, 'a, A> {
    marking: &'m Marking<'a, A>,
    times: Range<u64>,
    shows_loop: bool,
}

impl<'a, A> Marking<'a, A> {
    /// The timeline. A long trace shows 70 positions, from just before its violation or first gap.
    pub fn timeline(&self) -> Timeline<'_, 'a, A> {
        let len = self.shape.len as u64;
        let focus = match self.violation() {
            Some((_, time)) => self.shape.position(time),
            None => self.gaps().first().map(|gap| gap.positions.start),
        };
        let start = (focus.unwrap_or(0) as u64).saturating_sub(5).min(len.saturating_sub(COLUMNS));
        Timeline { marking: self, times: start..len.min(start + COLUMNS), shows_loop: true }
    }
}

impl<A> Timeline<'_, '_, A> {
    /// Shows these times instead.
    #[must_use]
    pub fn with_times(self, times: Range<u64>) -> Self {
        Self { times, ..self }
    }

    /// Leaves the loop unmarked, as for one that only stands for any future.
    #[must_use]
    pub fn without_loop(self) -> Self {
        Self { shows_loop: false, ..self }
    }

    fn ruler(&self) -> String {
        let mut ruler = String::new();
        for (column, time) in self.times.clone().enumerate() {
            if column == 0 || (time.is_multiple_of(10) && ruler.len() < column) {
                ruler = format!("{ruler:column$}{time}");
            }
        }
        ruler
    }

    fn loop_row(&self) -> Option<String> {
        let (start, last) = (self.marking.shape.loop_start? as u64, self.marking.shape.len as u64 - 1);
        let row = self.times.clone().map(|time| match (time == start, time == last) {
            (true, true) => '↺',
            (true, false) => '└',
            (false, true) => '┘',
            _ if (start..last).contains(&time) => '─',
            _ => ' ',
        });
        Some(String::from_iter(row)).filter(|row| !row.trim().is_empty())
    }
}

/// Takes text until it is full, so that labelling a huge subformula stops early.
struct Label(String);

impl Write for Label {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = LONGEST_LABEL.saturating_sub(self.0.chars().count());
        self.0.extend(text.chars().take(room));
        if text.chars().nth(room).is_some() {
            self.0.push('…');
            return Err(fmt::Error);
        }
        Ok(())
    }
}

impl<A: fmt::Display> fmt::Display for Timeline<'_, '_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |at| self.times.clone().map(|time| symbol(self.marking.truth(at, time))).collect();
        let loop_row = if self.shows_loop { self.loop_row() } else { None };
        draw(f, self.marking.formula(), self.ruler(), cells, loop_row)
    }
}

pub(crate) fn symbol(truth: Truth) -> char {
    match truth {
        Truth::True => '█',
        Truth::False => '·',
        Truth::Unknown => '?',
    }
}

/// Writes the ruler, and under it the cells of each subformula with its label, atoms first.
pub(crate) fn draw<'a, A: fmt::Display>(
    f: &mut fmt::Formatter<'_>,
    formula: &'a Formula<A>,
    ruler: String,
    cells: impl Fn(Subformula<'a, A>) -> String,
    loop_row: Option<String>,
) -> fmt::Result {
    let (atoms, others): (Vec<_>, Vec<_>) =
        formula.subformulas().partition(|at| matches!(at.node(), Node::Atom(_)));
    let mut seen = HashSet::new();
    let mut rows = vec![(String::new(), ruler)];
    for at in atoms.into_iter().chain(others) {
        if rows.len() > MOST_ROWS && at.index() != formula.root().index() {
            continue;
        }
        let mut label = Label(String::new());
        let is_whole = write!(label, "{at}").is_ok();
        let row = (label.0, cells(at));
        if !is_whole || seen.insert(row.clone()) {
            rows.push(row);
        }
    }
    rows.extend(loop_row.map(|row| ("loop".to_owned(), row)));
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    rows.iter()
        .try_for_each(|(label, cells)| writeln!(f, "{}", format!("{label:width$}  {cells}").trim_end()))
}
