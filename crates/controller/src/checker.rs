//! A controller as a model for `certes-model-check`.

use std::collections::VecDeque;
use std::ops::Range;

use certes_model_check::lasso::{Answer, Counterexample, Oracle};
use certes_model_check::mtl::{Context, Formula, Interval};
use certes_model_check::system::{self, EngineKind, Moment, Phase, SystemChecker, SystemError, SystemRun};
use certes_model_check::{Property, Reason, Stats, Vacuity, Verdict};

use crate::circuit::{Circuit, Encoding, FALSE, Style, TRUE, Unrolled, Wire};
use crate::model::import::ONLY_BOUNDS;
use crate::model::known;
use crate::{Budget, BuildError, Controller, Expr, Kind, Obligation, Premise, Run, Span, Type};

/// The run that a weakening gives in the end is that of one of its last rounds.
const MOST_REMEMBERED: usize = 4;

type EngineError = certes_model_check::CheckError<SystemRun, system::Fault>;

/// Why a [`Checker`] gives no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// A reachable scan has a zero divisor, a bad index, an unmet precondition or a conflict of rules.
    #[error("{message}")]
    #[non_exhaustive]
    Fault {
        /// Which obligation it breaks.
        message: String,
        /// The place of that, if it was given one.
        span: Option<Span>,
        /// The scans that lead there.
        run: Box<Run>,
    },
    /// In a reachable scan, a loop takes more rounds than are [written out](Kind::LoopBound).
    #[error("a loop can take more rounds than are followed")]
    #[non_exhaustive]
    LongLoop {
        /// Its place.
        span: Span,
    },
    /// The assumptions allow no input in a reachable state, so no temporal property is known to hold.
    #[error("the scans that lead to a dead end of the assumptions were not checked")]
    DeadEnd,
    /// The engine failed, as told.
    #[error("{0}")]
    Engine(String),
}

/// A controller in the form that the explicit, BDD and SMT engines check.
///
/// Only scans that meet the assumptions and the external functions' contracts are taken. It computes over ℝ, so for a
/// controller that runs on doubles, what depends on a `REAL` is unknown where it would hold. A temporal property
/// may rest on the controller's assumption about doubles instead, and an invariant is for [`Controller::prove`].
/// It is an [`Oracle`] for formulas over its atoms, so a
/// [`Weakener`](certes_model_check::lasso::Weakener) can use it.
#[derive(Debug)]
pub struct Checker {
    system: SystemChecker,
    atoms: Vec<system::Expr>,
    engines: Vec<EngineKind>,
    encoding: Encoding,
    circuit: Circuit,
    premises: Vec<Premise>,
    /// The runs that were given as counterexamples to the latest formulas, as the engine has them.
    found: VecDeque<(Run, SystemRun)>,
    /// The places of the loops that may be cut short.
    loops: Vec<Span>,
    /// Holds only if no scan is allowed.
    no_scan: system::Expr,
    /// Whether nothing carries its results over to the doubles that the controller runs on.
    lacks_doubles: bool,
    /// Whether a failing run may give a function of the PLC a result that it does not have.
    is_guessed: bool,
    #[cfg(feature = "assurance")]
    pub(crate) scope: certes_assurance::Scope,
}

impl Controller {
    /// A checker with an atom for each of `conditions`. Tick 0 is the first scan, and an atom sees a scan's
    /// inputs and the outputs that it leaves. What the conditions do not depend on is left out.
    pub fn checker(&self, conditions: &[Expr]) -> Result<Checker, BuildError> {
        let (mut unrolled, mut atoms, mut kept) =
            (Unrolled::scan(self, Style::Exact), Vec::new(), Vec::new());
        for (number, condition) in conditions.iter().enumerate() {
            self.admit(condition)?;
            unrolled.remember(condition);
            let (value, defined) = unrolled.at_end(condition);
            let name = format!("the divisors, indices and calls in atom {} are defined", number + 1);
            unrolled.sites.insert(Obligation::new(Kind::Index, name, Default::default()), defined);
            atoms.push((value, false));
            // An atom is built on what the scan computes, but a run should show the outputs that it names.
            let named = unrolled.before(condition);
            kept.extend(
                unrolled
                    .circuit
                    .leaves([named], false)
                    .into_iter()
                    .filter(|leaf| unrolled.circuit.registers.contains_key(leaf)),
            );
        }
        let mut checker = Checker::new(self, unrolled, &atoms, &kept)
            .map_err(|error| BuildError::new(error.to_string()))?;
        if checker.lacks_doubles
            && let Some(premise) = Premise::of_doubles(self)
        {
            checker.premises.push(premise);
            checker.lacks_doubles = false;
        }
        Ok(checker)
    }

    /// A checker with an atom for each of the [invariants](Self::invariants), to be checked as
    /// [`Property::Invariant`]. Its states are the values of
    /// all outputs and registers. Inputs are no part of them.
    pub fn invariant_checker(&self) -> Result<Checker, BuildError> {
        let mut unrolled = Unrolled::scan(self, Style::Exact);
        let atoms =
            Vec::from_iter(self.invariants.iter().map(|invariant| match invariant.is_about_state() {
                true => (unrolled.before(&invariant.condition), false),
                false => (unrolled.after(&invariant.condition), true),
            }));
        let state = unrolled.state.concat();
        Checker::new(self, unrolled, &atoms, &state).map_err(|error| BuildError::new(error.to_string()))
    }
}

impl Checker {
    /// Each atom says whether it must be judged on scans.
    fn new(
        controller: &Controller,
        unrolled: Unrolled,
        atoms: &[(Wire, bool)],
        kept: &[Wire],
    ) -> Result<Self, SystemError> {
        let (premises, given): (Vec<_>, Vec<_>) = Premise::all(controller, &unrolled).into_iter().unzip();
        let sites = Vec::from_iter(
            unrolled.sites.iter().chain(&unrolled.inner_sites).filter(|(_, wire)| **wire != TRUE),
        );
        let roots = atoms
            .iter()
            .map(|(wire, _)| wire)
            .chain(kept)
            .chain(&given)
            .chain(sites.iter().map(|(_, wire)| *wire));
        let judged = atoms.iter().map(|(wire, _)| *wire).chain(sites.iter().map(|(_, wire)| **wire));
        let is_guessed = controller.import.is_some() && unrolled.depends_on_calls(judged);
        let (encoding, mut system) =
            Encoding::new(&unrolled.circuit, &Vec::from_iter(roots.copied().chain([FALSE])))?;
        given.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire)))?;
        let loops = sites.iter().filter(|(site, _)| site.kind == Kind::LoopBound);
        let loops = loops.filter_map(|(site, _)| site.span()).collect();
        for (site, &holds) in sites {
            let (message, anything) =
                (format!("a scan breaks this obligation: {}", site.statement), system.terms().boolean(true));
            let guard = system.terms().require(encoding.expr(holds), anything, &message, site.span)?;
            system.constrain(Moment::Next, guard)?;
        }
        let atom = |&(wire, of_scans): &(Wire, bool)| {
            if of_scans { encoding.of_scans(wire, &mut system) } else { Ok(encoding.expr(wire)) }
        };
        let asked = unrolled.circuit.cone(atoms.iter().map(|(wire, _)| *wire), true);
        let uses_reals = asked.into_iter().any(|wire| *unrolled.circuit.ty(wire) == Type::Real);
        let atoms = atoms.iter().map(atom).collect::<Result<_, _>>()?;
        let no_scan = encoding.of_scans(FALSE, &mut system)?;
        let system = SystemChecker::new(system)?;
        Ok(Self {
            loops,
            no_scan,
            is_guessed,
            lacks_doubles: uses_reals && controller.runs_on_doubles(),
            // Only an assumption can leave a state with no scan.
            system: if given.is_empty() { system } else { system.seeking_dead_ends() },
            found: VecDeque::new(),
            atoms,
            engines: Vec::new(),
            encoding,
            circuit: unrolled.circuit,
            premises,
            #[cfg(feature = "assurance")]
            scope: controller.exact_scope(),
        })
    }

    /// Changes the engine or its settings.
    #[must_use]
    pub fn with_system(self, configure: impl FnOnce(SystemChecker) -> SystemChecker) -> Self {
        Self { system: configure(self.system), ..self }
    }

    /// The atoms, in the order of what they were made for.
    pub fn atoms(&self) -> &[system::Expr] {
        &self.atoms
    }

    /// Checks properties over the atoms with one exploration. Given none, it only counts the states.
    pub fn check_all(
        &mut self,
        properties: &[Property<system::Expr>],
        budget: &Budget,
    ) -> Result<Vec<Verdict<Run>>, CheckError> {
        let verdicts = self.system.check_all(properties, budget).map_err(|error| self.explain(error))?;
        self.engines = self.system.engines().to_vec();
        for (property, verdict) in properties.iter().zip(&verdicts) {
            match (property, verdict) {
                (Property::Invariant(_) | Property::NoDeadlock, _) | (_, Verdict::Unknown(_)) => {}
                // Unlike a lasso, the lack of a path may be due to the runs that were ignored.
                (Property::Ctl(_), _) | (_, Verdict::Holds(_)) => self.confirm()?,
                _ => {}
            }
        }
        let blocked = if verdicts.iter().any(Verdict::passes) { self.blocked(budget)? } else { None };
        let judged = |verdict| match verdict {
            Verdict::Holds(_) if self.lacks_doubles => Verdict::Unknown(only_over_reals()),
            Verdict::Holds(vacuity) => Verdict::Holds(blocked.clone().or(vacuity)),
            Verdict::Refuted(_) if self.is_guessed => Verdict::Unknown(Reason::GaveUp(ONLY_BOUNDS.into())),
            other => Verdict::map(other, |run| self.run(&run)),
        };
        Ok(verdicts.into_iter().map(judged).collect())
    }

    /// How the assumptions hide scans. The SMT engine sees no dead end, so it is asked about the first scan.
    fn blocked(&mut self, budget: &Budget) -> Result<Option<Vacuity>, CheckError> {
        if self.stats().has_dead_end {
            return Ok(Some(Vacuity::AssumptionsAllowNoStep));
        }
        if self.stats().is_complete || self.premises.is_empty() {
            return Ok(None);
        }
        let found = self.system.check(&Property::Invariant(self.no_scan), budget);
        Ok(match found.map_err(|error| self.explain(error))? {
            Verdict::Holds(_) => Some(Vacuity::AssumptionsAllowNoStep),
            Verdict::Refuted(_) => None,
            Verdict::Unknown(reason) => Some(Vacuity::RunsInDoubt(reason)),
        })
    }

    /// The checker of the typed system, for its [certificates](SystemChecker::certify).
    pub fn system(&mut self) -> &mut SystemChecker {
        &mut self.system
    }

    /// What the latest exploration found.
    pub fn stats(&self) -> Stats {
        self.system.stats()
    }

    /// The engine that gave the latest answer.
    pub fn engine(&self) -> EngineKind {
        self.system.engine()
    }

    /// The engine that gave each verdict of the latest [`check_all`](Self::check_all).
    pub fn engines(&self) -> &[EngineKind] {
        &self.engines
    }

    /// What its results rest on.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// The phases of some scans of one of its latest counterexamples, in order. They show the variables that
    /// these atoms depend on. There are none for any other run.
    pub fn phases(
        &self,
        run: &Run,
        scans: Range<u64>,
        atoms: impl IntoIterator<Item = system::Expr>,
    ) -> Vec<Phase> {
        let is_it =
            |known: &Run| known.stretches() == run.stretches() && known.loop_start() == run.loop_start();
        let Some((_, found)) = self.found.iter().find(|(known, _)| is_it(known)) else { return Vec::new() };
        let name = |variable: &str| self.encoding.name(&self.circuit, variable).map(str::to_owned);
        // What a scan leaves is the state after it.
        let mut phases = self.system.phases(found, scans.start + 1..scans.end + 1, atoms);
        for phase in &mut phases {
            phase.start -= 1;
            let state = phase.state.drain(..).filter_map(|(variable, value)| Some((name(&variable)?, value)));
            phase.state = state.collect();
            if let Some(timer) = &mut phase.timer {
                timer.name = name(&timer.name).unwrap_or(timer.name.clone());
            }
        }
        phases
    }

    fn run(&self, run: &SystemRun) -> Run {
        self.encoding.run(&self.circuit, run)
    }

    /// The engines ignore runs that end, but a controller does make the scans that lead to a dead end.
    fn confirm(&self) -> Result<(), CheckError> {
        if self.stats().has_dead_end { Err(CheckError::DeadEnd) } else { Ok(()) }
    }

    fn explain(&self, error: EngineError) -> CheckError {
        match error {
            EngineError::Model { error, .. } if self.loops.contains(&error.span()) => {
                CheckError::LongLoop { span: error.span() }
            }
            EngineError::Model { error, .. } if self.is_guessed => {
                CheckError::Engine(format!("it is unknown whether {error}: {ONLY_BOUNDS}"))
            }
            EngineError::Model { error, run, .. } => CheckError::Fault {
                message: error.to_string(),
                span: known(error.span()),
                run: Box::new(self.run(&run)),
            },
            other => CheckError::Engine(other.to_string()),
        }
    }

    fn answer(
        &mut self,
        answer: Result<Answer<system::Expr, SystemRun>, EngineError>,
    ) -> Result<Answer<system::Expr, Run>, CheckError> {
        Ok(match answer.map_err(|error| self.explain(error))? {
            Answer::Holds if self.lacks_doubles => Answer::Unknown(only_over_reals()),
            Answer::Holds => self.confirm().map(|()| Answer::Holds)?,
            Answer::NoneWithin(depth) => Answer::NoneWithin(depth),
            Answer::Refuted(_) if self.is_guessed => Answer::Unknown(Reason::GaveUp(ONLY_BOUNDS.into())),
            Answer::Refuted(found) => {
                let (trace, found) = found.into_parts();
                let run = self.run(&found);
                self.found.truncate(MOST_REMEMBERED - 1);
                self.found.push_front((run.clone(), found));
                Answer::Refuted(Counterexample::new(trace, run))
            }
            Answer::Unknown(reason) => Answer::Unknown(reason),
            _ => return Err(CheckError::Engine("the engine's answer is of a new kind".to_owned())),
        })
    }
}

fn only_over_reals() -> Reason {
    Reason::GaveUp(
        "it holds over ℝ, but the controller runs on doubles, and this check makes no step to those".into(),
    )
}

impl Oracle<system::Expr> for Checker {
    type Witness = Run;
    type Error = CheckError;

    fn check(
        &mut self,
        formula: &Formula<system::Expr>,
        budget: &Budget,
    ) -> Result<Answer<system::Expr, Run>, CheckError> {
        let answer = Oracle::check(&mut self.system, formula, budget);
        self.answer(answer)
    }

    fn check_hole(
        &mut self,
        context: &Context<system::Expr>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<system::Expr, Run>, CheckError> {
        let answer = self.system.check_hole(context, interval, budget);
        self.answer(answer)
    }

    fn vacuity(
        &mut self,
        formula: &Formula<system::Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, CheckError> {
        match self.blocked(budget)? {
            None => self.system.vacuity(formula, budget).map_err(|error| self.explain(error)),
            blocked => Ok(blocked),
        }
    }

    fn has_finite_bound(
        &mut self,
        context: &Context<system::Expr>,
        budget: &Budget,
    ) -> Result<Option<bool>, CheckError> {
        let exists = self.system.has_finite_bound(context, budget).map_err(|error| self.explain(error))?;
        self.confirm().map(|()| exists.filter(|&exists| exists || !self.is_guessed))
    }
}
