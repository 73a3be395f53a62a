//! The times of a trace's rows, and the operators that depend on them.

use std::ops::Range;

use super::moment::{Moment, Span};
use super::stretches::Stretches;

/// The time of each row, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    times: Vec<u64>,
    /// Each time that several rows share, with the rank of the last of them.
    shared: Vec<(u64, u32)>,
}

impl Grid {
    /// Adds a row that is no earlier than the last, and gives the boundary before it.
    #[inline]
    pub(super) fn push(&mut self, time: u64) -> Moment {
        let is_shared = self.times.last() == Some(&time);
        self.times.push(time);
        match self.shared.last_mut() {
            _ if !is_shared => return Moment::at(time),
            Some((shared, rank)) if *shared == time => *rank += 1,
            _ => self.shared.push((time, 1)),
        }
        self.last_row_at(time)
    }

    pub(super) fn times(&self) -> &[u64] {
        &self.times
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.times[..]) + size_of_val(&self.shared[..])
    }

    /// The boundary before the last position of an instant.
    fn last_row_at(&self, time: u64) -> Moment {
        let found = self.shared.binary_search_by_key(&time, |&(time, _)| time);
        Moment::ranked(time, found.map_or(0, |index| self.shared[index].1))
    }

    /// The boundary after the position that a moment starts, if that is an instant.
    pub(super) fn past_instant(&self, moment: Moment) -> Moment {
        let time = moment.nanoseconds();
        if moment < self.last_row_at(time) {
            Moment::ranked(time, moment.rank() + 1)
        } else {
            Moment::just_after(time)
        }
    }

    /// The number of rows before a boundary.
    pub(super) fn rows_before(&self, moment: Moment) -> usize {
        let time = moment.nanoseconds();
        if moment.is_just_after() {
            return self.times.partition_point(|&row| row <= time);
        }
        self.times.partition_point(|&row| row < time) + moment.rank() as usize
    }

    /// The boundary before a row. Past the last there is none.
    pub(super) fn row(&self, row: usize) -> Moment {
        let Some(&time) = self.times.get(row) else { return Moment::NEVER };
        let is_first = row == 0 || self.times[row - 1] < time;
        let first = if is_first { row } else { self.times.partition_point(|&other| other < time) };
        Moment::ranked(time, (row - first) as u32)
    }

    /// Where the next row lies in `holding`. `tail` is the value from the last row on.
    pub(super) fn next(&self, holding: &Stretches, span: Span, tail: bool) -> Stretches {
        let moved = |moment| self.row(self.rows_before(moment).saturating_sub(1));
        let after_last = tail.then(|| self.row(self.times.len() - 1)..span.end);
        let stretches = holding.iter().map(|stretch| moved(stretch.start)..moved(stretch.end));
        stretches.chain(after_last).map(|stretch| span.clip(stretch)).collect()
    }

    /// Where the row before the latest lies in `holding`. `first` is the value until the second row.
    pub(super) fn previous(&self, holding: &Stretches, span: Span, first: bool) -> Stretches {
        let moved = |moment| self.row(self.rows_before(moment) + 1);
        let before_second = first.then(|| span.start..moved(span.start));
        let stretches = holding.iter().map(|stretch| moved(stretch.start)..moved(stretch.end));
        before_second.into_iter().chain(stretches).map(|stretch| span.clip(stretch)).collect()
    }

    /// Where a value changes from `old` to `new`. A change that comes just after an instant counts at that instant.
    pub(super) fn edges(&self, old: &Stretches, new: &Stretches, span: Span) -> Stretches {
        let following =
            |stretch: Range<Moment>| self.past_instant(stretch.start)..self.past_instant(stretch.end);
        let just_was_old = Stretches::from_iter(old.iter().map(following));

        let leading_to = |stretch: Range<Moment>| {
            span.clip(self.last_row_at(stretch.start.nanoseconds())..Moment::at(stretch.end.nanoseconds()))
        };
        let before_another_row =
            self.shared.iter().map(|&(time, rank)| Moment::at(time)..Moment::ranked(time, rank));
        let is_about_to_be_new =
            Stretches::from_iter(new.iter().map(leading_to)).without(&before_another_row.collect());

        just_was_old.and(new).or(&is_about_to_be_new.and(old))
    }
}
