//! Puts each question to the engine that suits the system.
//!
//! No one can tell beforehand which that is, so the engines take turns, with ever more
//! effort. Effort is counted in states and nodes, never timed, so results repeat.

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula};
use indexmap::IndexSet;

use super::backend::{Backend, Refusal, Reply, atoms};
use super::machine::Enumerator;
use super::relation::Relations;
use super::replay::{Error, Problem};
use super::stoppable::Stoppable;
use super::{EngineKind, Expr, Proof, SystemError, SystemRun};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Run, Stats, Vacuity, Verdict};

pub(super) struct Portfolio {
    pub(super) problem: Problem,
    /// The one whose turn it is comes first.
    entrants: Vec<Entrant>,
    /// The engines as they were asked for.
    kinds: Vec<EngineKind>,
    stats: Stats,
    /// Whether variables were added for the sake of atoms.
    has_history: bool,
    #[cfg(feature = "smt")]
    pub(super) smt: (Option<certes_smt_bridge::Solver>, super::smt::Settings),
    pub(super) engines: Vec<EngineKind>,
    pub(super) proofs: Vec<Option<Proof>>,
}

struct Entrant {
    kind: EngineKind,
    /// How many turns it has used up.
    turns: u32,
    backend: Option<Box<dyn Backend>>,
}

/// Whose turn it is, and the work that it allows.
#[derive(Clone, Copy)]
struct Seat {
    kind: EngineKind,
    allowance: u64,
}

/// Whether a turn settled its question, or why not.
type Turn = Result<(), Reason>;

impl Entrant {
    /// The work allowed in this turn. The explicit engine's first is over in about a millisecond.
    fn allowance(&self, is_alone: bool) -> u64 {
        let doublings = match (self.kind, self.turns) {
            (EngineKind::Explicit, _) if is_alone => return u64::MAX,
            (EngineKind::Explicit, 0) => 15,
            (EngineKind::Explicit, turns) => 18 + (3 * turns).div_ceil(2),
            #[cfg(feature = "smt")]
            (EngineKind::Smt, _) => return u64::MAX,
            // Each amount after the first is tried with two orders of the variables.
            (_, turns) => 19 + 3 * turns.div_ceil(2),
        };
        1_u64.checked_shl(doublings).unwrap_or(u64::MAX)
    }
}

impl Portfolio {
    pub(super) fn new(problem: Problem) -> Self {
        let mut portfolio = Self {
            problem,
            entrants: vec![],
            kinds: Vec::new(),
            stats: Stats::default(),
            has_history: false,
            #[cfg(feature = "smt")]
            smt: Default::default(),
            engines: vec![],
            proofs: vec![],
        };
        portfolio.choose(Vec::new());
        portfolio
    }

    pub(super) fn choose(&mut self, kinds: Vec<EngineKind>) {
        let mut engines = IndexSet::new();
        for &kind in &kinds {
            engines.extend(if kind == EngineKind::Auto { self.suited() } else { vec![kind] });
        }
        if engines.is_empty() {
            engines.extend(self.suited());
        }
        self.entrants = engines.into_iter().map(|kind| Entrant { kind, turns: 0, backend: None }).collect();
        self.kinds = kinds;
    }

    /// The engines that [`EngineKind::Auto`] stands for.
    fn suited(&self) -> Vec<EngineKind> {
        #[cfg(feature = "smt")]
        if self.problem.is_unbounded() {
            return vec![EngineKind::Smt];
        }
        vec![
            EngineKind::Explicit,
            #[cfg(feature = "bdd")]
            EngineKind::Bdd,
        ]
    }

    pub(super) fn active(&self) -> EngineKind {
        self.entrants[0].kind
    }

    pub(super) fn stats(&self) -> Stats {
        Stats { is_complete: self.stats.is_complete && !self.has_history, ..self.stats.clone() }
    }

    pub(super) fn previous(&mut self, name: &str, value: Expr) -> Result<Expr, SystemError> {
        let history = self.problem.system.previous(name, value)?;
        self.problem.relations = Relations::new(&mut self.problem.system)?;
        self.has_history = true;
        // The engines have worked without the new variable, so they start again.
        self.choose(self.kinds.clone());
        Ok(history)
    }

    /// Gives turns until one settles the question, the budget runs out, or no engine is left.
    fn settle(
        &mut self,
        atoms: impl IntoIterator<Item = Expr>,
        budget: &Budget,
        mut question: impl FnMut(&mut dyn Backend, &mut Problem, Seat, &Budget) -> Reply<Turn>,
    ) -> Result<Turn, Error> {
        for atom in atoms {
            let is_condition = self.problem.system.terms.condition(atom);
            is_condition.map_err(|error| CheckError::Model { error: error.into(), run: Run::empty() })?;
        }
        // Those that have dropped out of this question are at the end.
        let (mut left, mut limit_reached) = (self.entrants.len(), None);
        loop {
            let allowance = self.entrants[0].allowance(left == 1);
            let reason = match self.turn(allowance, budget, &mut question) {
                Ok(Ok(())) => return Ok(Ok(())),
                Ok(Err(reason)) => reason,
                Err(Refusal::Unable(why)) => Reason::GaveUp(why.into()),
                Err(Refusal::Failed(error)) => return Err(error),
            };
            let is_users_limit = match reason {
                Reason::Stopped(StopReason::States(states)) => budget.states() == Some(states),
                Reason::Stopped(StopReason::Memory(bytes)) => budget.memory() == Some(bytes),
                Reason::Stopped(_) => return Ok(Err(reason)),
                _ => false,
            };
            let may_return = matches!(reason, Reason::Stopped(_)) && !is_users_limit && allowance < u64::MAX;
            if !may_return && left == 1 {
                // A later question may have a larger budget.
                self.entrants[0].backend.take_if(|_| is_users_limit && allowance < u64::MAX);
                return Ok(Err(limit_reached.filter(|_| !is_users_limit).unwrap_or(reason)));
            }
            limit_reached = limit_reached.or(is_users_limit.then_some(reason));
            self.entrants[0].backend = None;
            self.entrants[0].turns += u32::from(may_return);
            self.entrants[..left].rotate_left(1);
            left -= usize::from(!may_return);
        }
    }

    fn start(&mut self, allowance: u64, budget: &Budget) -> Reply<Result<Box<dyn Backend>, StopReason>> {
        let (entrant, problem) = (&self.entrants[0], &mut self.problem);
        Ok(match entrant.kind {
            #[cfg(feature = "bdd")]
            EngineKind::Bdd => super::symbolic::Symbolic::new(problem, allowance, entrant.turns, budget)?
                .map(|engine| Box::new(engine) as _),
            #[cfg(feature = "smt")]
            EngineKind::Smt => Ok(Box::new(super::smt::Solving::new(self.smt.0.clone(), self.smt.1))),
            EngineKind::Explicit | EngineKind::Auto => {
                budget.check().and(Ok(Box::new(Enumerator::new(problem, allowance)?) as _))
            }
        })
    }

    fn turn(
        &mut self,
        allowance: u64,
        budget: &Budget,
        question: &mut impl FnMut(&mut dyn Backend, &mut Problem, Seat, &Budget) -> Reply<Turn>,
    ) -> Reply<Turn> {
        let backend = self.entrants[0]
            .backend
            .take()
            .map_or_else(|| self.start(allowance, budget), |kept| Ok(Ok(kept)))?;
        let entrant = &mut self.entrants[0];
        let backend = match backend {
            Ok(backend) => entrant.backend.insert(backend),
            Err(reason) => return Ok(Err(reason.into())),
        };
        // A product with a formula's counters is work too, and only the budget limits that.
        let is_limited =
            entrant.kind == EngineKind::Explicit && allowance < budget.states().unwrap_or(u64::MAX);
        let limited = is_limited.then(|| budget.clone().with_states(allowance));
        let seat = Seat { kind: entrant.kind, allowance };
        let turn = question(backend.as_mut(), &mut self.problem, seat, limited.as_ref().unwrap_or(budget));
        let latest = backend.stats();
        let has_dead_end = self.stats.has_dead_end || latest.has_dead_end;
        if !self.stats.is_complete && (latest.is_complete || latest.states >= self.stats.states) {
            self.stats = latest;
        }
        self.stats.has_dead_end = has_dead_end;
        turn
    }

    /// The answer of the first engine to have one.
    fn ask<T>(
        &mut self,
        atoms: impl IntoIterator<Item = Expr>,
        budget: &Budget,
        question: impl Fn(&mut dyn Backend, &mut Problem, &Budget) -> Reply<Result<T, Reason>>,
    ) -> Result<Result<T, Reason>, Error> {
        let mut found = None;
        let turn = self.settle(atoms, budget, |backend, problem, _, budget| {
            Ok(question(backend, problem, budget)?.map(|answer| found = Some(answer)))
        })?;
        Ok(turn.map(|()| found.expect("a settled question has its answer")))
    }

    /// A trigger only tells of vacuity, so where it cannot be evaluated it has not fired, and that is no fault.
    fn with_total_trigger(&mut self, property: &Property<Expr>) -> Property<Expr> {
        let terms = &mut self.problem.system.terms;
        match *property {
            Property::TriggeredInvariant { invariant, trigger }
                if let Ok(trigger) = terms.condition(trigger) =>
            {
                let fails = terms.fails(trigger);
                let is_defined = terms.negated(fails);
                let fires = terms.both(is_defined, trigger);
                Property::TriggeredInvariant { invariant, trigger: terms.expr(fires) }
            }
            _ => property.clone(),
        }
    }

    pub(super) fn check_all(
        &mut self,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        let properties = &Vec::from_iter(properties.iter().map(|each| self.with_total_trigger(each)));
        let mut best: Vec<Option<(Verdict<SystemRun>, Proof)>> = vec![None; properties.len()];
        let turn =
            self.settle(properties.iter().flat_map(atoms), budget, |backend, problem, seat, budget| {
                let is_open =
                    |&index: &usize| best[index].as_ref().is_none_or(|(known, _)| doubt(known).is_some());
                let open = Vec::from_iter((0..best.len()).filter(is_open));
                let asked = Vec::from_iter(open.iter().map(|&index| properties[index].clone()));
                let mut doubts = Vec::new();
                for (index, verdict) in open.into_iter().zip(backend.check_all(problem, &asked, budget)?) {
                    doubts.extend(doubt(&verdict));
                    let is_better = best[index].as_ref().is_none_or(|(known, _)| improves(&verdict, known));
                    if is_better && !matches!(verdict, Verdict::Unknown(_)) {
                        best[index] = Some((verdict, Proof { engine: seat.kind, searched: backend.stats() }));
                    }
                }
                // With no property the question is the number of states, and an engine that lacks it used up its turn.
                if properties.is_empty() && !backend.stats().is_complete {
                    doubts.push(budget.check().err().unwrap_or(StopReason::States(seat.allowance)).into());
                }
                // A limit may be raised, so it outranks a refusal.
                Ok(doubts
                    .into_iter()
                    .max_by_key(|reason| matches!(reason, Reason::Stopped(_)))
                    .map_or(Ok(()), Err))
            })?;
        let mut verdicts = Vec::new();
        self.engines.clear();
        self.proofs.clear();
        for known in best {
            let (verdict, proof) = known.unzip();
            let unknown =
                || Verdict::Unknown(turn.clone().expect_err("a settled question has every verdict"));
            self.engines.push(proof.as_ref().map_or(self.active(), |proof| proof.engine));
            self.proofs.push(proof.filter(|_| matches!(verdict, Some(Verdict::Holds(_)))));
            verdicts.push(verdict.unwrap_or_else(unknown));
        }
        self.doubt_by_ended_runs(properties, &mut verdicts, budget)?;
        Ok(verdicts)
    }

    /// Marks each temporal property that holds only because the runs which break it end.
    fn doubt_by_ended_runs(
        &self,
        properties: &[Property<Expr>],
        verdicts: &mut [Verdict<SystemRun>],
        budget: &Budget,
    ) -> Result<(), Error> {
        let judged = properties.iter().zip(verdicts);
        let passed =
            Vec::from_iter(judged.filter(|(property, verdict)| property.is_temporal() && verdict.passes()));
        if passed.is_empty() || !self.stats.has_dead_end {
            return Ok(());
        }
        let invalid = |error: SystemError| CheckError::Model { error: error.into(), run: Run::empty() };
        let mut stoppable = Stoppable::new(&self.problem.system).map_err(invalid)?;
        let restated = Vec::from_iter(passed.iter().map(|(property, _)| stoppable.restated(property)));
        let mut system = stoppable.system;
        let relations = Relations::new(&mut system).map_err(invalid)?;
        let mut portfolio = Self::new(Problem { system, relations });
        portfolio.choose(self.kinds.clone());
        for ((_, verdict), restated) in passed.into_iter().zip(restated) {
            let found = match restated {
                Ok(restated) => portfolio.check_all(&[restated], budget).map_err(|error| error.to_string()),
                Err(too_large) => Err(too_large.to_string()),
            };
            let vacuity = match found.map(|mut found| found.remove(0)) {
                Ok(Verdict::Holds(_)) => continue,
                Ok(Verdict::Refuted(_)) => Vacuity::BrokenByEndedRun,
                Ok(Verdict::Unknown(reason)) => Vacuity::RunsInDoubt(reason),
                Err(why) => Vacuity::RunsInDoubt(Reason::GaveUp(why)),
            };
            *verdict = Verdict::Holds(Some(vacuity));
        }
        Ok(())
    }

    pub(super) fn delay(
        &mut self,
        extremum: Extremum,
        from: &Ctl<Expr>,
        to: &Ctl<Expr>,
        budget: &Budget,
    ) -> Result<Delay, Error> {
        let found =
            self.ask(from.atoms().chain(to.atoms()).copied(), budget, |backend, problem, budget| {
                Ok(match backend.delay(problem, extremum, [from, to], budget)? {
                    Delay::Unknown(reason) => Err(reason),
                    delay => Ok(delay),
                })
            })?;
        Ok(found.unwrap_or_else(Delay::Unknown))
    }

    pub(super) fn mtl_vacuity(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, Error> {
        let mut best = None;
        let turn = self.settle(formula.atoms().copied(), budget, |backend, problem, _, budget| {
            let verdict = Verdict::Holds(backend.mtl_vacuity(problem, formula, budget)?);
            let turn = doubt(&verdict).map_or(Ok(()), Err);
            if best.as_ref().is_none_or(|known| improves(&verdict, known)) {
                best = Some(verdict);
            }
            Ok(turn)
        })?;
        let mut verdicts = [best.unwrap_or_else(|| Verdict::Holds(turn.err().map(Vacuity::RunsInDoubt)))];
        self.doubt_by_ended_runs(&[Property::Mtl(formula.clone())], &mut verdicts, budget)?;
        Ok(if let [Verdict::Holds(vacuity)] = verdicts { vacuity } else { None })
    }

    pub(super) fn answer(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        let found = self.ask(formula.atoms().copied(), budget, |backend, problem, budget| {
            Ok(match backend.answer(problem, formula, hole, budget)? {
                Answer::Unknown(reason) => Err(reason),
                answer => Ok(answer),
            })
        })?;
        Ok(found.unwrap_or_else(Answer::Unknown))
    }

    pub(super) fn has_finite_bound(
        &mut self,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        let found = self.ask(context.formula().atoms().copied(), budget, |backend, problem, budget| {
            Ok(backend.finite_bound_exists(problem, context, budget)?.map_err(Reason::from))
        })?;
        Ok(found.ok())
    }
}

/// Why more effort might improve on a verdict.
fn doubt(verdict: &Verdict<SystemRun>) -> Option<Reason> {
    match verdict {
        Verdict::Unknown(reason)
        | Verdict::Holds(Some(Vacuity::NotRuledOut(reason) | Vacuity::RunsInDoubt(reason))) => {
            Some(reason.clone())
        }
        Verdict::Holds(_) | Verdict::Refuted(_) => None,
    }
}

/// An engine that runs out of its turn early must not bring back a doubt that another has settled.
fn improves(new: &Verdict<SystemRun>, known: &Verdict<SystemRun>) -> bool {
    !(known.passes() && matches!(new, Verdict::Holds(Some(Vacuity::RunsInDoubt(_)))))
}
