//! Puts each question to the engine that suits the system.
//!
//! No one can tell beforehand which that is. The engines that can be done in some milliseconds try first, one after
//! the other, which settles small systems in the same way each time. Then all of them [race], or with one job
//! take turns.

mod board;
mod entrant;
mod questions;
mod race;

use std::sync::Arc;
use std::time::Duration;

use certes_base::Budget;
use indexmap::IndexMap;

use self::board::{Asking, Board};
pub(super) use self::entrant::Setup;
use self::entrant::{Ending, Entrant, Excuse, Role, Turn};
use self::race::Finish;
use super::relation::Relations;
use super::replay::{Error, Problem};
use super::timer::longest_timer;
use super::{EngineKind, Expr, Proof, SystemError};
use crate::Stats;

/// The other engines visit this many ticks without noticing.
pub(super) const SHORT_TIMER: u64 = 64;
/// The explicit engine's first turn cannot reach the end of a timer that is this long.
const LONG_TIMER: u64 = 1 << 10;

type Answers<T> = Vec<Option<(T, Proof)>>;

pub(super) struct Portfolio {
    pub(super) problem: Problem,
    pub(super) setup: Setup,
    /// Whether an engine that may overlook a dead end stays out of [`EngineKind::Auto`].
    pub(super) seeks_dead_ends: bool,
    entrants: Vec<Entrant>,
    /// The entrant that gave the latest answer, and is asked first.
    active: usize,
    /// Whether the timer engine is only there for formulas with long intervals.
    has_idle_timer: bool,
    /// How long the latest race took.
    last_race: Duration,
    /// The engines as they were asked for.
    kinds: Vec<EngineKind>,
    stats: Stats,
    /// Whether variables were added for the sake of atoms.
    has_history: bool,
    pub(super) engines: Vec<EngineKind>,
    pub(super) proofs: Vec<Option<Proof>>,
}

impl Portfolio {
    pub(super) fn new(problem: Problem) -> Self {
        let mut portfolio = Self {
            problem,
            setup: Setup::default(),
            seeks_dead_ends: false,
            entrants: Vec::new(),
            active: 0,
            has_idle_timer: false,
            last_race: Duration::ZERO,
            kinds: Vec::new(),
            stats: Stats::default(),
            has_history: false,
            engines: Vec::new(),
            proofs: Vec::new(),
        };
        portfolio.restart();
        portfolio
    }

    /// The same engines and settings, for another problem with the same first variables.
    fn beside(&self, problem: Problem) -> Self {
        let mut portfolio =
            Self { setup: self.setup.clone(), seeks_dead_ends: self.seeks_dead_ends, ..Self::new(problem) };
        portfolio.choose(self.kinds.clone());
        portfolio
    }

    pub(super) fn choose(&mut self, kinds: Vec<EngineKind>) {
        self.kinds = kinds;
        self.restart();
    }

    /// Has the engines start again, as they must when the problem or the settings have changed.
    pub(super) fn restart(&mut self) {
        let timer = longest_timer(&self.problem);
        let mut roles = IndexMap::new();
        for &kind in self.kinds.iter().chain(self.kinds.is_empty().then_some(&EngineKind::Auto)) {
            if kind == EngineKind::Auto {
                self.suited(timer).into_iter().for_each(|(kind, role)| _ = roles.entry(kind).or_insert(role));
            } else {
                roles.insert(kind, Role::Full);
            }
        }
        self.has_idle_timer =
            (timer <= SHORT_TIMER || self.suits_a_solver()) && !self.kinds.contains(&EngineKind::Timer);
        self.entrants = roles.into_iter().map(|(kind, role)| Entrant::new(kind, role)).collect();
        self.active = 0;
    }

    /// Whether it is unbounded, has no large constant for a counter to run to, and there is a solver.
    fn suits_a_solver(&self) -> bool {
        let terms = &self.problem.system.terms;
        let is_large = |id| {
            terms.ty(id) == super::Type::Int
                && terms.bounds(id).value().is_some_and(|value| value.unsigned_abs() > LONG_TIMER.into())
        };
        #[cfg(feature = "smt")]
        let has_solver = || self.setup.solver.is_some() || certes_smt_bridge::Solver::discover().is_ok();
        #[cfg(not(feature = "smt"))]
        let has_solver = || false;
        self.problem.is_unbounded() && !(0..terms.size()).any(is_large) && has_solver()
    }

    /// The engines that [`EngineKind::Auto`] stands for, in a system whose longest timer is this.
    fn suited(&self, timer: u64) -> Vec<(EngineKind, Role)> {
        if self.setup.clock.is_some() {
            return vec![(EngineKind::Explicit, Role::Full)];
        }
        let mut engines = vec![(EngineKind::Explicit, Role::Full)];
        if self.problem.is_unbounded() {
            #[cfg(feature = "smt")]
            engines.splice(.., [(EngineKind::Smt, Role::Full)]);
            engines.push((EngineKind::Timer, Role::Scout));
            return engines;
        }
        engines.insert(usize::from(timer < LONG_TIMER), (EngineKind::Timer, Role::Full));
        #[cfg(feature = "bdd")]
        engines.push((EngineKind::Bdd, Role::Full));
        #[cfg(feature = "smt")]
        engines.extend((!self.seeks_dead_ends).then_some((EngineKind::Smt, Role::Helper)));
        engines
    }

    pub(super) fn active(&self) -> EngineKind {
        self.entrants[self.active].kind
    }

    pub(super) fn stats(&self) -> Stats {
        Stats { is_complete: self.stats.is_complete && !self.has_history, ..self.stats.clone() }
    }

    pub(super) fn previous(&mut self, name: &str, value: Expr) -> Result<Expr, SystemError> {
        let history = self.problem.system.previous(name, value)?;
        self.problem.relations = Relations::new(&mut self.problem.system)?;
        self.has_history = true;
        self.restart();
        Ok(history)
    }

    /// The best answer to each part of a question, and why some have none that is beyond doubt.
    fn settle<T: Send + 'static>(
        &mut self,
        parts: usize,
        has_long_interval: bool,
        ask: Box<Asking<T>>,
        budget: &Budget,
    ) -> Result<(Answers<T>, Turn), Error> {
        let board = Board::new(parts, self.stats.clone(), ask);
        let is_idle = |entrant: &Entrant| {
            entrant.kind == EngineKind::Timer && self.has_idle_timer && !has_long_interval
        };
        let mut running =
            Vec::from_iter((0..self.entrants.len()).filter(|&position| !is_idle(&self.entrants[position])));
        running.sort_by_key(|&position| position != self.active);
        let turn = self.compete(running, &board, budget);
        let (answers, stats) = board.close();
        self.stats = stats;
        Ok((answers, turn?))
    }

    /// Goes on until the question is settled, the budget runs out, or none of the `running` entrants is left.
    fn compete<T: Send + 'static>(
        &mut self,
        mut running: Vec<usize>,
        board: &Arc<Board<T>>,
        budget: &Budget,
    ) -> Result<Turn, Error> {
        let mut excuse = Excuse::default();
        let mut may_race = budget.jobs().get() > 1;
        // An engine that has won a race has all that it needs for the next question, and no one goes before it.
        let is_warm = self.entrants[self.active].backend.is_some() && !self.entrants[self.active].is_brisk();
        let mut opening =
            Vec::from_iter(running.iter().rev().copied().filter(|&at| self.entrants[at].is_brisk()));
        // In a list that was asked for, none goes before an engine that was named first.
        let is_named_first =
            self.kinds.first() == Some(&self.entrants[0].kind) && self.entrants[0].turns == 0;
        if is_named_first && running.first() == Some(&0) && !is_warm && !self.entrants[0].is_brisk() {
            opening.push(0);
        }
        opening.retain(|&position| !is_warm || self.entrants[position].role == Role::Scout);
        loop {
            let (position, is_alone) = match (opening.pop(), &running[..]) {
                (_, []) => return Ok(Err(excuse.reason())),
                (Some(position), _) => (position, running.len() == 1),
                (None, &[position]) => (position, true),
                (None, _) if may_race => match self.race(&mut running, board, &mut excuse, budget)? {
                    Finish::Done(turn) => return Ok(turn),
                    Finish::Alone(position) => (position, true),
                    Finish::Abandoned => {
                        may_race = false;
                        continue;
                    }
                },
                (None, &[position, ..]) => (position, false),
            };
            let entrant = &mut self.entrants[position];
            if entrant.role != Role::Helper && entrant.role != Role::Scout {
                self.active = position;
            }
            let problem = (&mut self.problem, &self.setup);
            let ending = match is_alone {
                true => entrant.persist(problem, board, budget)?,
                false => entrant.take_turn(problem, board, false, budget)?,
            };
            running.retain(|&other| other != position);
            match ending {
                Ending::Settled => {
                    self.active = position;
                    return Ok(Ok(()));
                }
                Ending::Tired => running.push(position),
                Ending::Out(reason) => {
                    // The next engine needs the memory.
                    entrant.backend.take_if(|_| !running.is_empty() && reason.stop_reason().is_some());
                    excuse.note(entrant, reason);
                }
                Ending::Over(reason) => return Ok(Err(reason)),
            }
        }
    }
}
