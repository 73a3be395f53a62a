//! How far a run has come, and where its latest rows lie.

use std::collections::VecDeque;

use crate::Moment;

#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    /// The boundary after the positions that were known before the present update, and after those known now.
    ///
    /// While more rows may come at its instant, a row ends at the boundary that the next would have. If none does, what
    /// lies between that and the end of the instant is a part of the row.
    pub(super) before: Moment,
    pub(super) now: Moment,
    /// The boundary before each of the latest rows, if some operator asks for rows.
    pub(super) rows: VecDeque<Moment>,
    /// That before the row which the present update brought.
    pub(super) new_row: Option<Moment>,
    /// Whether the run ends at `now`.
    pub(super) is_ended: bool,
}

impl Clock {
    pub(super) fn rows_before(&self, moment: Moment) -> usize {
        self.rows.partition_point(|&row| row < moment)
    }

    /// The boundary before a row that is kept. One that has not come starts at `now` at the earliest.
    pub(super) fn row(&self, index: usize) -> Moment {
        self.rows.get(index).copied().unwrap_or(self.now)
    }

    /// The boundary before the row that is `back` rows before the latest.
    pub(super) fn latest_row(&self, back: usize) -> Option<Moment> {
        self.rows.iter().nth_back(back).copied()
    }

    /// The boundary before the last position of an instant.
    pub(super) fn last_position_at(&self, time: u64) -> Moment {
        let last = self.rows_before(Moment::just_after(time)).checked_sub(1);
        last.map_or(Moment::at(time), |last| self.rows[last].max(Moment::at(time)))
    }

    /// The boundary after the position that a moment starts, if that is an instant.
    pub(super) fn past_instant(&self, moment: Moment) -> Moment {
        let time = moment.nanoseconds();
        if moment < self.last_position_at(time) { moment.next_boundary() } else { Moment::just_after(time) }
    }

    /// Forgets the rows that lie more than two before a moment.
    pub(super) fn forget_before(&mut self, moment: Moment) {
        let needless = self.rows_before(moment.floor()).saturating_sub(3);
        self.rows.drain(..needless);
    }
}
