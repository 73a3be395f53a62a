//! The operators of a monitor. Each keeps the positions at which something is certain, and adds to them from what
//! is new in its operands. Nothing is ever taken back, and nothing waits for an earlier position to be decided.

use super::clock::Clock;
use super::set::{Set, Stretch};
use crate::Moment;

const START: Moment = Moment::at(0);

/// Operands are gates that come earlier. `tail` says whether one counts as certain past the end of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Never,
    /// Every position that is known to exist.
    Known,
    /// Where an atom, by its number, has this value. The monitor fills it.
    Atom(usize, bool),
    FirstPosition,
    FirstRow(bool),
    LastRow(bool),
    And(usize, usize),
    Or(usize, usize),
    /// The value at the first position that is so much later.
    Ahead {
        of: usize,
        by: u64,
        tail: bool,
    },
    /// That at the last position that is so much earlier, or `first` before the start.
    Behind {
        of: usize,
        by: u64,
        first: bool,
    },
    /// Some position within this width ahead, or every one. An open window leaves out its far end.
    SomeAhead {
        of: usize,
        width: u64,
        is_open: bool,
        tail: bool,
    },
    AllAhead {
        of: usize,
        width: u64,
        is_open: bool,
        tail: bool,
    },
    SomeBehind {
        of: usize,
        width: u64,
    },
    AllBehind {
        of: usize,
        width: u64,
    },
    Until {
        lead: usize,
        goal: usize,
        tail: bool,
    },
    Release {
        releaser: usize,
        kept: usize,
        tail: bool,
    },
    Since {
        lead: usize,
        goal: usize,
    },
    /// The value at the next row, and at the row before the latest.
    NextRow {
        of: usize,
        tail: bool,
    },
    PreviousRow {
        of: usize,
        first: bool,
    },
    /// The values just before a position and just after it, which tell an edge. `elsewhere` is what counts where
    /// there is no such value.
    JustBefore {
        of: usize,
        elsewhere: bool,
    },
    JustAfter {
        of: usize,
        elsewhere: bool,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Gate {
    pub(super) op: Op,
    pub(super) set: Set,
    /// What the present update added.
    pub(super) news: Vec<Stretch>,
    /// No earlier position can still be added.
    pub(super) settled: Moment,
    /// No later one is of interest.
    pub(super) horizon: Moment,
}

impl Op {
    pub(super) fn operands(self) -> impl Iterator<Item = usize> {
        let (first, second) = match self {
            Self::Never
            | Self::Known
            | Self::Atom(..)
            | Self::FirstPosition
            | Self::FirstRow(_)
            | Self::LastRow(_) => (None, None),
            Self::And(left, right)
            | Self::Or(left, right)
            | Self::Until { lead: left, goal: right, .. }
            | Self::Release { releaser: left, kept: right, .. }
            | Self::Since { lead: left, goal: right } => (Some(left), Some(right)),
            Self::Ahead { of, .. }
            | Self::Behind { of, .. }
            | Self::SomeAhead { of, .. }
            | Self::AllAhead { of, .. }
            | Self::SomeBehind { of, .. }
            | Self::AllBehind { of, .. }
            | Self::NextRow { of, .. }
            | Self::PreviousRow { of, .. }
            | Self::JustBefore { of, .. }
            | Self::JustAfter { of, .. } => (Some(of), None),
        };
        first.into_iter().chain(second)
    }

    /// How far ahead it reads its operands.
    pub(super) fn reach(self) -> u64 {
        match self {
            Self::Ahead { by: width, .. } | Self::SomeAhead { width, .. } | Self::AllAhead { width, .. } => {
                width
            }
            Self::Until { .. } | Self::Release { .. } | Self::NextRow { .. } => Moment::NEVER.nanoseconds(),
            Self::JustAfter { .. } => 1,
            _ => 0,
        }
    }

    pub(super) fn needs_rows(self) -> bool {
        use Op::{FirstRow, JustAfter, JustBefore, LastRow, NextRow, PreviousRow};
        matches!(
            self,
            FirstRow(_)
                | LastRow(_)
                | NextRow { .. }
                | PreviousRow { .. }
                | JustBefore { .. }
                | JustAfter { .. }
        )
    }
}

/// The first position whose window of this width meets what starts at a boundary.
#[inline]
fn reaching(start: Moment, width: u64, is_open: bool) -> Moment {
    if is_open { Moment::just_after(start.nanoseconds()) } else { start.floor() }.earlier(width)
}

impl Gate {
    pub(super) fn new(op: Op) -> Self {
        Self { op, set: Set::default(), news: Vec::new(), settled: START, horizon: START }
    }

    #[inline]
    pub(super) fn add(&mut self, stretch: Stretch) {
        let stretch = stretch.start.max(self.settled)..stretch.end.min(self.horizon);
        if stretch.start < stretch.end {
            self.set.insert(stretch, &mut self.news);
        }
    }

    /// The longest stretches of which some part is new.
    #[inline]
    fn grown(&self) -> impl Iterator<Item = Stretch> {
        self.news.iter().filter_map(|new| self.set.around(new.start))
    }

    /// Adds what follows from the news of the `earlier` gates.
    #[inline]
    pub(super) fn update(&mut self, earlier: &[Self], clock: &Clock) {
        let now = clock.now;
        let is_past_end = |tail: bool| tail && clock.is_ended;
        match self.op {
            Op::Never | Op::Atom(..) => {}
            Op::Known => self.add(clock.before..now),
            Op::FirstPosition => self.add(START..START.next_boundary()),
            Op::Or(left, right) => {
                earlier[left].news.iter().for_each(|new| self.add(new.clone()));
                earlier[right].news.iter().for_each(|new| self.add(new.clone()));
            }
            Op::And(left, right) => {
                self.add_overlaps(&earlier[left].news, &earlier[right].set);
                self.add_overlaps(&earlier[right].news, &earlier[left].set);
            }
            Op::Ahead { of, by, tail } => {
                let moved = |moment: Moment| moment.ceiling().earlier(by);
                earlier[of].news.iter().for_each(|new| self.add(moved(new.start)..moved(new.end)));
                if is_past_end(tail) {
                    self.add(moved(now)..now);
                }
            }
            Op::Behind { of, by, first } => {
                if first && clock.before == START {
                    self.add(START..Moment::at(by));
                }
                earlier[of].news.iter().for_each(|new| self.add(new.start.later(by)..new.end.later(by)));
            }
            Op::SomeAhead { of, width, is_open, tail } => {
                earlier[of]
                    .news
                    .iter()
                    .for_each(|new| self.add(reaching(new.start, width, is_open)..new.end));
                if is_past_end(tail) {
                    self.add(reaching(now, width, is_open)..now);
                }
            }
            Op::AllAhead { of, width, is_open, tail } => {
                earlier[of].grown().for_each(|run| self.add(run.start..reaching(run.end, width, is_open)));
                if is_past_end(tail) {
                    earlier[of].set.up_to(now).into_iter().for_each(|last| self.add(last));
                }
            }
            Op::SomeBehind { of, width } => {
                earlier[of].news.iter().for_each(|new| self.add(new.start..new.end.ceiling().later(width)));
            }
            Op::AllBehind { of, width } => {
                let full = |start: Moment| if start == START { start } else { start.ceiling().later(width) };
                earlier[of].grown().for_each(|run| self.add(full(run.start)..run.end));
            }
            Op::Until { lead, goal, tail } => {
                self.until(&earlier[lead], &earlier[goal], is_past_end(tail).then_some(now))
            }
            Op::Release { releaser, kept, tail } => {
                self.release(&earlier[releaser], &earlier[kept], is_past_end(tail).then_some(now));
            }
            Op::Since { lead, goal } => self.since(&earlier[lead], &earlier[goal]),
            _ => self.update_by_rows(earlier, clock),
        }
    }

    #[inline]
    fn add_overlaps(&mut self, news: &[Stretch], other: &Set) {
        for new in news {
            for own in other.after(new.start).take_while(|own| own.start < new.end) {
                self.add(new.start.max(own.start)..new.end.min(own.end));
            }
        }
    }

    /// `end` is the end of the run, if the goal counts as reached there.
    fn until(&mut self, lead: &Self, goal: &Self, end: Option<Moment>) {
        // A goal with no first instant is reached only by going some way into it.
        let reaches =
            |run: &Stretch, start: Moment| start < run.end || start == run.end && !start.is_just_after();
        for new in &goal.news {
            let run = lead.set.up_to(new.start).filter(|run| reaches(run, new.start));
            self.add(run.map_or(new.start, |run| run.start)..new.end);
        }
        for run in lead.grown() {
            if let Some(last) = goal.set.before(run.end.next_boundary()).find(|own| reaches(&run, own.start))
            {
                self.add(run.start..last.start);
            }
        }
        end.and_then(|end| lead.set.up_to(end)).into_iter().for_each(|last| self.add(last));
    }

    /// `end` is the end of the run, if that releases what is kept.
    fn release(&mut self, releaser: &Self, kept: &Self, end: Option<Moment>) {
        // What is kept up to an instant is released by what holds just after it.
        let reach = |run: &Stretch| if run.end.is_just_after() { run.end.next_boundary() } else { run.end };
        for new in &releaser.news {
            for run in kept.set.before(new.end).take_while(|run| reach(run) > new.start) {
                self.add(run.start..run.end.min(new.end));
            }
        }
        for run in kept.grown() {
            if let Some(last) = releaser.set.before(reach(&run)).next() {
                self.add(run.start..run.end.min(last.end));
            }
        }
        end.and_then(|end| kept.set.up_to(end)).into_iter().for_each(|last| self.add(last));
    }

    fn since(&mut self, lead: &Self, goal: &Self) {
        for new in &goal.news {
            self.add(new.start..lead.set.around(new.end).map_or(new.end, |run| run.end));
        }
        // Its own stretches stand for the goals, which may be long forgotten.
        for new in &lead.news {
            let reached = self.set.up_to(new.start).or_else(|| self.set.after(new.start).next());
            if let Some(own) = reached.filter(|own| own.start < new.end) {
                self.add(own.start.max(new.start)..lead.set.around(new.start).map_or(new.end, |run| run.end));
            }
        }
    }

    fn update_by_rows(&mut self, earlier: &[Self], clock: &Clock) {
        let now = clock.now;
        let last_row = clock.latest_row(0).unwrap_or(START);
        match self.op {
            Op::FirstRow(value) => {
                // The first row is forgotten only once there are others.
                let second = if clock.row(0) == START { clock.row(1) } else { START };
                self.add(if value { START..second } else { second..now });
            }
            Op::LastRow(true) if clock.is_ended => self.add(last_row..now),
            Op::LastRow(false) => self.add(START..last_row),
            Op::NextRow { of, tail } => {
                let moved = |moment| clock.row(clock.rows_before(moment).saturating_sub(1));
                earlier[of].news.iter().for_each(|new| self.add(moved(new.start)..moved(new.end)));
                if tail && clock.is_ended {
                    self.add(last_row..now);
                }
            }
            Op::PreviousRow { of, first } => {
                let moved = |moment| clock.row(clock.rows_before(moment) + 1);
                earlier[of].news.iter().for_each(|new| self.add(moved(new.start)..moved(new.end)));
                // The new positions belong to the latest two rows, whose predecessors may have been decided long ago.
                for (back, end) in [(1, last_row), (0, now)] {
                    let is_certain =
                        clock.latest_row(back + 1).map_or(first, |row| earlier[of].set.around(row).is_some());
                    if let Some(start) = clock.latest_row(back).filter(|_| is_certain) {
                        self.add(start..end);
                    }
                }
            }
            Op::JustBefore { of, elsewhere } => {
                let following = |stretch: &Stretch| {
                    clock.past_instant(stretch.start)..clock.past_instant(stretch.end).min(now)
                };
                earlier[of].news.iter().for_each(|new| self.add(following(new)));
                // The first new position, or the row that it is a part of, follows one that may have been decided.
                let start = clock.before.min(clock.last_position_at(clock.before.nanoseconds()));
                if earlier[of].set.up_to(start).is_some() || elsewhere && start == START {
                    self.add(start..clock.past_instant(start).min(now));
                }
            }
            Op::JustAfter { of, elsewhere } => {
                let leading = |new: &Stretch| {
                    clock.last_position_at(new.start.nanoseconds())..Moment::at(new.end.nanoseconds())
                };
                earlier[of].news.iter().for_each(|new| self.add(leading(new)));
                if elsewhere {
                    clock.new_row.into_iter().for_each(|row| self.add(row.floor()..row));
                }
                if elsewhere && clock.is_ended {
                    self.add(Moment::at(now.nanoseconds())..now);
                }
            }
            _ => {}
        }
    }

    /// Moves [`settled`](Self::settled) on, as far as the `earlier` gates allow.
    pub(super) fn settle(&mut self, earlier: &[Self], clock: &Clock) {
        let operands =
            self.op.operands().map(|operand| earlier[operand].settled).fold(clock.now, Moment::min);
        let run_start = |gate: usize| earlier[gate].set.up_to(operands).map_or(operands, |run| run.start);
        let row_before = || clock.row(clock.rows_before(operands).saturating_sub(1)).min(operands);
        let settled = match self.op {
            Op::Ahead { by: width, .. } | Op::SomeAhead { width, .. } => operands.floor().earlier(width),
            Op::AllAhead { of, width, .. } => operands.floor().earlier(width).max(run_start(of)),
            Op::Until { lead: gate, .. } | Op::Release { kept: gate, .. } => run_start(gate),
            Op::LastRow(_) | Op::NextRow { .. } => row_before(),
            Op::JustAfter { .. } | Op::JustBefore { .. } => Moment::at(operands.nanoseconds()),
            _ => operands,
        };
        let settled = settled.max(self.settled);
        let past_own = self.set.around(settled).map_or(settled, |run| run.end.min(clock.now));
        self.settled = if past_own >= self.horizon { clock.now } else { past_own };
    }
}
