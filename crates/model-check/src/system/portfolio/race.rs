//! Runs engines side by side, each on a thread and a copy of the problem, until one has settled the question.
//!
//! Those that lose are told to stop, and are not waited for: one operation on diagrams cannot be interrupted.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use certes_base::{Budget, CancelToken, StopReason};
use certes_lasso::Reason;

use super::Portfolio;
use super::board::Board;
use super::entrant::{Ending, Entrant, Excuse, Role, Turn};
use crate::system::replay::{Error, Problem};

/// How often the caller's budget is looked at.
const POLL: Duration = Duration::from_millis(5);
/// Starting a solver is only worth it for a question that takes this long.
const SOLVER_DELAY: Duration = Duration::from_millis(250);
/// The engine that won the last race has this long at least before the others start.
const HEAD_START: Duration = Duration::from_millis(20);
/// An engine that needs more than its share of memory gets all of it once the others have had this many times as
/// long as it had.
const PATIENCE: u32 = 3;
const STACK: usize = 8 << 20;

/// What a thread sends back: its entrant's position, and the rest unless it panicked.
type Report = (usize, std::thread::Result<(Entrant, Problem, Result<Ending, Error>)>);

struct Lane {
    position: usize,
    is_solver: bool,
    cancel: CancelToken,
    thread: JoinHandle<()>,
}

/// Dropping it stops all that still run.
struct Race {
    lanes: Vec<Lane>,
    sender: Sender<Report>,
    reports: Receiver<Report>,
}

pub(super) enum Finish {
    Done(Turn),
    /// The entrant at this position should go on alone, with all the memory.
    Alone(usize),
    /// The system has no threads to spare, or no entrant is left.
    Abandoned,
}

impl Race {
    fn stop(&mut self, waits_for: impl Fn(&Lane) -> bool) {
        self.lanes.iter().for_each(|lane| lane.cancel.cancel());
        for lane in self.lanes.drain(..).filter(waits_for) {
            // A panic was caught and sent, and is of no interest once the race is over.
            drop(lane.thread.join());
        }
    }
}

impl Drop for Race {
    /// A solver's process must not outlive the question.
    fn drop(&mut self) {
        self.stop(|lane| lane.is_solver);
    }
}

impl Portfolio {
    /// Races the entrants at these positions. Those that can do no more are taken off the list.
    pub(super) fn race<T: Send + 'static>(
        &mut self,
        running: &mut Vec<usize>,
        board: &Arc<Board<T>>,
        excuse: &mut Excuse,
        budget: &Budget,
    ) -> Result<Finish, Error> {
        let (sender, reports) = channel();
        let mut race = Race { lanes: Vec::new(), sender, reports };
        let started = Instant::now();
        let holders = running.iter().filter(|&&position| !self.entrants[position].is_solver()).count();
        let share = budget.memory().map(|bytes| bytes / holders.max(1));
        let mut waiting = Vec::from_iter(running.iter().map(|&position| (self.start_of(position), position)));
        waiting.sort_by_key(|&entry| std::cmp::Reverse(entry));
        // The first entrant that ran out of its share, and when it should get more.
        let mut cramped: Option<(usize, Duration)> = None;
        loop {
            while let Some((_, position)) =
                waiting.pop_if(|(delay, _)| race.lanes.is_empty() || *delay <= started.elapsed())
            {
                let Some(lane) = self.launch(position, board, &race.sender, share, budget) else {
                    race.stop(|_| true);
                    return Ok(Finish::Abandoned);
                };
                race.lanes.push(lane);
            }
            if let Some((position, _)) =
                cramped.filter(|&(_, due)| race.lanes.is_empty() || due <= started.elapsed())
            {
                race.stop(|_| true);
                return Ok(Finish::Alone(position));
            } else if race.lanes.is_empty() {
                return Ok(Finish::Abandoned);
            }
            // The engines see the time limit themselves, and must be heard on what they found before it.
            if budget.check() == Err(StopReason::Cancelled) {
                race.lanes.iter().for_each(|lane| lane.cancel.cancel());
            }
            let Ok((position, report)) = race.reports.recv_timeout(POLL) else { continue };
            race.lanes.retain(|lane| lane.position != position);
            let (entrant, problem, ending) = report.unwrap_or_else(|panic| resume_unwind(panic));
            let ending = ending?;
            if board.open().is_empty() {
                // Its copy has all that the original has, and what its backend refers to as well.
                self.problem = problem;
                self.entrants.iter_mut().for_each(|loser| loser.backend = None);
                self.entrants[position] = entrant;
                self.active = position;
                self.last_race = started.elapsed();
                return Ok(Finish::Done(Ok(())));
            }
            self.entrants[position] = entrant.afresh();
            match ending {
                Ending::Out(Reason::Stopped(StopReason::Memory(bytes)))
                    if Some(bytes) == share && holders > 1 =>
                {
                    cramped.get_or_insert((position, started.elapsed() * (1 + PATIENCE)));
                }
                Ending::Out(reason) => {
                    excuse.note(&entrant, reason);
                    running.retain(|&other| other != position);
                }
                Ending::Over(reason) if race.lanes.is_empty() => return Ok(Finish::Done(Err(reason))),
                Ending::Over(_) => waiting.clear(),
                Ending::Settled | Ending::Tired => {
                    unreachable!("a thread ends with its turns, and the board is open")
                }
            }
        }
    }

    fn delay_of_others(&self) -> Duration {
        match self.entrants[self.active].backend {
            Some(_) if !self.last_race.is_zero() => HEAD_START.max(self.last_race),
            _ => Duration::ZERO,
        }
    }

    /// How long after the start of a race an entrant joins it.
    fn start_of(&self, position: usize) -> Duration {
        match &self.entrants[position] {
            entrant if position == self.active && entrant.backend.is_some() => Duration::ZERO,
            entrant if entrant.role == Role::Helper => self.delay_of_others() + SOLVER_DELAY,
            _ => self.delay_of_others(),
        }
    }

    fn launch<T: Send + 'static>(
        &mut self,
        position: usize,
        board: &Arc<Board<T>>,
        sender: &Sender<Report>,
        memory: Option<usize>,
        budget: &Budget,
    ) -> Option<Lane> {
        let cancel = CancelToken::new();
        let budget = memory.into_iter().fold(budget.clone().with_cancel(cancel.clone()), Budget::with_memory);
        let placeholder = self.entrants[position].afresh();
        let is_solver = placeholder.is_solver();
        let mut entrant = std::mem::replace(&mut self.entrants[position], placeholder);
        let (mut problem, setup) = (self.problem.fork(), self.setup.clone());
        let (board, sender) = (board.clone(), sender.clone());
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let ending = entrant.persist((&mut problem, &setup), &board, &budget);
                // What lost is freed here, where no one waits for it.
                entrant.backend.take_if(|_| !matches!(ending, Ok(Ending::Settled)));
                (entrant, problem, ending)
            }));
            // No one listens once the race is over.
            drop(sender.send((position, outcome)));
        };
        let thread = Builder::new().stack_size(STACK).spawn(work).ok()?;
        Some(Lane { position, is_solver, cancel, thread })
    }
}
