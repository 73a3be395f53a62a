//! The ways of deciding an invariant, at work on one machine and sharing their lemmas.
//!
//! The members outlive a question. What they have learnt is about the machine and not about the target, so the next
//! question starts from there.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use certes_base::{Budget, CancelToken};
use certes_lasso::Reason;
use certes_smt_bridge::{Solver, Term};

use super::backward::Backward;
use super::bounded::Bounded;
use super::horn::Horn;
use super::ic3::Frames;
use super::induction::Induction;
use super::line::Line;
use super::link::{GaveUp, Solved};
use super::machine::{Machine, Target};
use super::prover::Method;
use super::templates::Templates;
use crate::system::replay::Row;

/// Most questions are settled within this many steps, by one process.
const OPENING: usize = 2;
/// How long a member with nothing to do waits for news.
const NAP: Duration = Duration::from_millis(2);
/// A member that makes room rests for this many times as long as it works.
const RESTS_PER_TURN: u32 = 2;
/// How much later an unrolling starts for each step of a deadline.
const DELAY_PER_STEP: Duration = Duration::from_millis(15);
const MOST_DELAYED_STEPS: usize = 200;
/// Another deadline is likely to follow, so the losers get this long to finish a query and keep their processes.
const GRACE: Duration = Duration::from_millis(80);

/// On the next deadline the unrollings wait this many times as long as the longest so far has taken.
const LEAD: u32 = 2;

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// How many steps the bounded search takes.
    pub(super) depth: usize,
    /// For how many steps a violation is known to be under way before it shows.
    pub(super) horizon: usize,
    /// How many queries IC3 may make. With none, only the bounded search and induction work.
    pub(super) effort: usize,
    /// Whether the members work at once, so that which of them answers may vary.
    pub(super) races: bool,
    /// Whether Z3's Horn solver takes part. It cannot be paused, so only a race has room for it.
    pub(super) asks_horn: bool,
    /// Whether a counterexample must be a shortest one.
    pub(super) wants_shortest: bool,
}

/// One question.
pub(super) struct Round<'a> {
    pub(super) target: &'a Target,
    pub(super) limits: Limits,
    pub(super) budget: &'a Budget,
    pub(super) is_over: CancelToken,
    /// Ends the queries that are under way, at the cost of their processes.
    is_abandoned: CancelToken,
    /// Their conjunction is an inductive invariant, and stays one as more are added.
    lemmas: &'a Mutex<Vec<Term>>,
    /// No run is bad before this position.
    cleared: AtomicUsize,
    /// How long the members that are a poor bet on a deadline wait before they join a race.
    pub(super) delay: Duration,
    is_won_without_unrolling: AtomicBool,
}

pub(super) enum Ending {
    Reached(Vec<Row>),
    /// Given the lemmas, a state that follows this many good ones is good.
    Proved(Method, usize),
    /// With the lemmas, these clauses are said to be an inductive invariant that rules the target out.
    Offered(Method, Vec<Term>),
}

pub(super) enum Turn {
    Busy,
    /// It can go on only if another member makes progress.
    Idle,
    Spent,
    Done(Ending),
}

pub(super) trait Member: Send + Sync {
    /// Gets ready for a new question.
    fn aim(&mut self, round: &Round<'_>);

    /// Does a short piece of work. After an error it must still be fit for the next question.
    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn>;

    /// Whether it is a poor bet, and so leaves most of the time to the others in a race.
    fn makes_room(&self, _is_deadline: bool) -> bool {
        false
    }

    /// Whether its queries grow with a deadline. They cannot be paused, so in a race it then starts late.
    fn unrolls(&self) -> bool {
        false
    }

    /// A measure of the work that it has done on this question, in small queries.
    fn work(&self) -> usize;
}

pub(super) struct Team {
    machine: Arc<Machine>,
    solver: Solver,
    lemmas: Mutex<Vec<Term>>,
    pub(super) induction: Induction,
    /// They join once an opening has failed.
    others: Vec<Box<dyn Member>>,
    /// No run is bad before this position, for the latest question.
    pub(super) cleared: usize,
    /// The longest that a deadline has taken which was not settled by unrolling.
    longest_without_unrolling: Duration,
}

impl Round<'_> {
    pub(super) fn lemmas(&self) -> MutexGuard<'_, Vec<Term>> {
        self.lemmas.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn cleared(&self) -> usize {
        self.cleared.load(SeqCst)
    }

    pub(super) fn clear(&self, positions: usize) {
        self.cleared.fetch_max(positions, SeqCst);
    }

    pub(super) fn attach(&self, line: &mut Line) {
        line.session.set_budget(self.budget);
        line.session.set_abandon(self.is_abandoned.clone());
        line.queries = 0;
    }

    /// Brings a line up to date with the lemmas, and gives whether any were new.
    pub(super) fn teach(&self, line: &mut Line) -> Solved<bool> {
        let lemmas = self.lemmas().clone();
        line.learn(&lemmas)
    }
}

impl Team {
    pub(super) fn new(machine: &Arc<Machine>, solver: &Solver, budget: &Budget) -> Solved<Self> {
        Ok(Self {
            machine: machine.clone(),
            solver: solver.clone(),
            lemmas: Mutex::new(vec![machine.evident()?]),
            induction: Induction::new(Line::new(machine, solver, budget)?),
            others: Vec::new(),
            cleared: 0,
            longest_without_unrolling: Duration::ZERO,
        })
    }

    /// Their conjunction is an inductive invariant.
    pub(super) fn lemmas(&self) -> Vec<Term> {
        self.lemmas.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn solve(&mut self, target: &Target, limits: Limits, budget: &Budget) -> Solved<Ending> {
        let Self { machine, solver, lemmas, induction, others, cleared, longest_without_unrolling } = self;
        let began = Instant::now();
        let least_delay = DELAY_PER_STEP * limits.horizon.min(MOST_DELAYED_STEPS) as u32;
        let round = Round {
            target,
            limits,
            budget,
            is_over: CancelToken::new(),
            is_abandoned: CancelToken::new(),
            lemmas,
            cleared: 0.into(),
            delay: if limits.horizon > 0 {
                least_delay + *longest_without_unrolling * LEAD
            } else {
                Duration::ZERO
            },
            is_won_without_unrolling: false.into(),
        };
        let mut work = || {
            induction.aim(&round);
            for _ in 0..=OPENING.min(limits.depth.max(1)) {
                if let Some(ending) = induction.open(&round)? {
                    return Ok(ending);
                }
            }
            if others.is_empty() {
                let line = || Line::new(machine, solver, budget);
                others.push(Box::new(Bounded::new(line()?)?));
                others.push(Box::new(Frames::new(line()?)?));
                if !machine.uses_bits() {
                    others.push(Box::new(Backward::new(line()?)?));
                    others.push(Box::new(Templates::new(line()?)?));
                }
                if machine.is_arithmetic() && solver.solves_horn() {
                    others.push(Box::new(Horn::new(machine, solver)));
                }
            }
            others.iter_mut().for_each(|member| member.aim(&round));
            let mut members: Vec<&mut dyn Member> = vec![induction];
            members.extend(others.iter_mut().map(|member| member.as_mut() as &mut dyn Member));
            if limits.races { race(members, &round) } else { take_turns(members, &round) }
        };
        let ending = work();
        *cleared = round.cleared();
        if limits.horizon > 0 && round.is_won_without_unrolling.into_inner() {
            *longest_without_unrolling = began.elapsed().max(*longest_without_unrolling);
        }
        ending
    }
}

/// Why no member has an answer. One's trouble with the solver matters only if the bounded search was cut short.
fn excuse(trouble: Option<GaveUp>, round: &Round<'_>) -> GaveUp {
    match (round.budget.check(), trouble) {
        (Err(stopped), _) => stopped.into(),
        (_, Some(trouble)) if round.cleared() <= round.limits.depth => trouble,
        _ => GaveUp(Reason::Bounded(round.cleared().saturating_sub(1) as u64)),
    }
}

/// The member that has worked least goes next. Work is counted and not timed, so the result repeats.
fn take_turns(mut members: Vec<&mut dyn Member>, round: &Round<'_>) -> Solved<Ending> {
    let mut trouble = None;
    loop {
        members.sort_by_key(|member| member.work());
        let mut position = 0;
        loop {
            let member = members.get_mut(position).ok_or_else(|| excuse(trouble.take(), round))?;
            match member.advance(round) {
                Ok(Turn::Done(ending)) => return Ok(ending),
                Ok(Turn::Busy) => break,
                Ok(Turn::Idle) => position += 1,
                ended => {
                    trouble = trouble.or(ended.err());
                    members.remove(position);
                    break;
                }
            }
        }
    }
}

/// Waits, but no longer than the question lasts.
pub(super) fn rest(length: Duration, round: &Round<'_>) {
    let began = Instant::now();
    while began.elapsed() < length && !round.is_over.is_cancelled() && round.budget.check().is_ok() {
        std::thread::sleep(NAP);
    }
}

/// Each member has a thread, which mostly waits for its solver.
fn race(members: Vec<&mut dyn Member>, round: &Round<'_>) -> Solved<Ending> {
    let active = AtomicUsize::new(members.len());
    let run = |member: &mut dyn Member| {
        if member.unrolls() || member.makes_room(true) {
            rest(round.delay, round);
        }
        let mut began = Instant::now();
        let ended = loop {
            let is_last = active.load(SeqCst) == 1;
            if active.load(SeqCst) > 2 && member.makes_room(round.limits.horizon > 0) {
                rest(began.elapsed() * RESTS_PER_TURN, round);
                began = Instant::now();
            }
            if round.is_over.is_cancelled() {
                break Ok(None);
            }
            match member.advance(round) {
                Ok(Turn::Done(ending)) => break Ok(Some(ending)),
                Err(trouble) => break Err(trouble),
                Ok(Turn::Busy) => {}
                Ok(Turn::Idle) if !is_last => std::thread::sleep(NAP),
                Ok(Turn::Idle | Turn::Spent) => break Ok(None),
            }
        };
        active.fetch_sub(1, SeqCst);
        if matches!(ended, Ok(Some(_))) {
            round.is_over.cancel();
            round.is_won_without_unrolling.fetch_or(!member.unrolls() && !member.makes_room(true), SeqCst);
            let won = Instant::now();
            while round.limits.horizon > 0 && active.load(SeqCst) > 0 && won.elapsed() < GRACE {
                std::thread::sleep(NAP);
            }
            round.is_abandoned.cancel();
        }
        ended
    };
    let results = std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            members.into_iter().map(|member| std::thread::Builder::new().spawn_scoped(scope, || run(member))),
        );
        if threads.iter().any(Result::is_err) {
            round.is_over.cancel();
            round.is_abandoned.cancel();
        }
        let joined = threads.into_iter().map(|thread| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => Err(GaveUp::because(&format!("cannot start a thread: {error}"))),
        });
        Vec::from_iter(joined)
    });
    let mut trouble = None;
    for result in results {
        match result {
            Ok(Some(ending)) => return Ok(ending),
            ended => trouble = trouble.or(ended.err()),
        }
    }
    Err(excuse(trouble, round))
}
