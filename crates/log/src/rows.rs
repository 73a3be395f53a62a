//! The trait behind which every reader stands.

use crate::{Cell, Error, Time};

/// A log, read a row at a time.
///
/// ```
/// use certes_log::{Cell, Error, Rows, Time};
///
/// /// Pairs of a microsecond and a pressure.
/// struct Samples {
///     columns: [String; 1],
///     samples: Vec<(i128, f64)>,
///     taken: usize,
/// }
///
/// impl Rows for Samples {
///     fn columns(&self) -> &[String] {
///         &self.columns
///     }
///     fn advance(&mut self) -> Result<bool, Error> {
///         self.taken += 1;
///         Ok(self.taken <= self.samples.len())
///     }
///     fn cell(&self, _: usize) -> Cell<'_> {
///         self.samples[self.taken - 1].1.into()
///     }
///     fn line(&self) -> usize {
///         self.taken
///     }
///     fn time(&self) -> Option<Time> {
///         Some(Time::from_nanoseconds(1_000 * self.samples[self.taken - 1].0))
///     }
/// }
/// ```
pub trait Rows {
    /// The names of the columns. If they [may grow](Habits::may_grow), new ones come at the end.
    fn columns(&self) -> &[String];

    /// Moves to the next row, or says that there is none. It is not called again after that.
    fn advance(&mut self) -> Result<bool, Error>;

    /// A cell of the present row. One in a column that is not [wanted](crate::Options::with_wanted) may be
    /// given as empty.
    fn cell(&self, column: usize) -> Cell<'_>;

    /// A shortcut for a [cell](Self::cell) that is written as one digit, as most flags are. `None` is always right.
    fn digit(&self, _column: usize) -> Option<u8> {
        None
    }

    /// Where the present row stands, for messages: its line or its number, counted from 1. Before the first
    /// row, it is where the columns are named.
    fn line(&self) -> usize;

    /// The time of the present row, if the format has one outside its columns.
    fn time(&self) -> Option<Time> {
        None
    }

    /// The unit that the file gives for a column, outside its name.
    fn unit(&self, _column: usize) -> Option<&str> {
        None
    }

    /// The row, counted from 0, that follows the last, if the file says that the run repeats.
    fn loop_start(&self) -> Option<usize> {
        None
    }

    /// How the format writes things.
    fn habits(&self) -> Habits {
        Habits::default()
    }

    /// What else is known of a recording, whose rows are messages. Each has its own [time](Self::time), and cells
    /// only for its own signals, which keep their values through the others.
    fn recorded(&self) -> Option<&Recorded> {
        None
    }
}

/// What a recording knows beside its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recorded {
    /// The columns that are events. The others are states.
    pub events: Vec<usize>,
    /// Whether a value is written only when it changes, so that no pause is a dropout.
    pub has_only_changes: bool,
    /// The times after which the recorder lost messages, in order.
    pub losses: Vec<Time>,
    /// The files that were cut off, each with the last time in it.
    pub cuts: Vec<(String, Time)>,
    /// Where times are finer than a nanosecond: into how many parts that is divided, and the column that says how
    /// many of them each row is past its time.
    pub fractions: Option<(u64, usize)>,
}

impl Recorded {
    pub(crate) fn has_fractions_in(&self, column: usize) -> bool {
        self.fractions.is_some_and(|(_, own)| own == column)
    }
}

/// How a format writes things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Habits {
    /// Any row may bring a new column, which was empty in the rows before it.
    pub may_grow: bool,
    /// Names are the symbols of a model: their letter case matters, and none of them means "unknown".
    pub is_symbolic: bool,
    /// `0,5` is a half.
    pub has_decimal_comma: bool,
}

impl<R: Rows + ?Sized> Rows for Box<R> {
    fn columns(&self) -> &[String] {
        (**self).columns()
    }

    fn advance(&mut self) -> Result<bool, Error> {
        (**self).advance()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        (**self).cell(column)
    }

    fn digit(&self, column: usize) -> Option<u8> {
        (**self).digit(column)
    }

    fn line(&self) -> usize {
        (**self).line()
    }

    fn time(&self) -> Option<Time> {
        (**self).time()
    }

    fn unit(&self, column: usize) -> Option<&str> {
        (**self).unit(column)
    }

    fn loop_start(&self) -> Option<usize> {
        (**self).loop_start()
    }

    fn habits(&self) -> Habits {
        (**self).habits()
    }

    fn recorded(&self) -> Option<&Recorded> {
        (**self).recorded()
    }
}
