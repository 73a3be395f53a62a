use std::fmt;
use std::ops::Range;

use certes_base::Budget;
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::portfolio::Portfolio;
use super::replay::Problem;
use super::terms::Node;
use super::{Expr, Fault, Phase, System, SystemError, Terms, Type, Valuation};
use crate::checker_api::checker_api;
use crate::{CheckError, Property, Run, Stats, Vacuity, Verdict};

/// A run of a [`System`]. Each step is labelled with its inputs.
pub type SystemRun = Run<Valuation, Valuation>;

/// How a [`SystemChecker`] searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// Tries all engines that suit the system: side by side if the budget has several jobs, and else in turns.
    /// Which of them answers a hard question, and so with which run, may vary. Verdicts and bounds do not.
    #[default]
    Auto,
    /// Visits every reachable state.
    Explicit,
    /// Takes whole runs of ticks at once, so its cost does not grow with the constants that timers count to. It
    /// decides invariants and MTL, and gives up on a question where it finds neither a proof nor a run.
    Timer,
    /// Works on sets of states, as binary decision diagrams.
    #[cfg(feature = "bdd")]
    Bdd,
    /// Asks an SMT solver. It proves invariants, and looks for runs that refute temporal properties up to
    /// a depth. [`Auto`](Self::Auto) takes it for unbounded integers and reals.
    #[cfg(feature = "smt")]
    Smt,
}

/// The evidence for a property that holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The engine that showed it, and so the [method](EngineKind::method).
    pub engine: EngineKind,
    /// What that engine had searched by then.
    pub searched: Stats,
}

/// Checks a [`System`]. The [module](super)'s example uses one.
pub struct SystemChecker {
    pub(super) engine: Portfolio,
}

impl SystemChecker {
    /// Fails if assignments depend on each other in a circle.
    pub fn new(system: System) -> Result<Self, SystemError> {
        Ok(Self { engine: Portfolio::new(Problem::new(system)?) })
    }

    /// Uses this engine from now on.
    #[must_use]
    pub fn with_engine(self, kind: EngineKind) -> Self {
        self.with_engines([kind])
    }

    /// Has these engines compete from now on. None at all means [`EngineKind::Auto`].
    #[must_use]
    pub fn with_engines(mut self, kinds: impl IntoIterator<Item = EngineKind>) -> Self {
        self.engine.choose(Vec::from_iter(kinds));
        self
    }

    /// Keeps the SMT engine out of [`EngineKind::Auto`] on a finite system, since it does not look for dead ends.
    /// [`Stats::has_dead_end`] is then known whenever a property holds.
    #[must_use]
    pub fn seeking_dead_ends(mut self) -> Self {
        self.engine.seeks_dead_ends = true;
        self.engine.restart();
        self
    }

    /// Has the bounds of MTL formulas count a state variable from now on, and not steps: a step takes as long as
    /// that variable grows in it. Only the explicit engine can then be used. CTL and delays still count steps.
    ///
    /// Where only the clock's differences matter its value is no part of the state, and its range is not checked.
    /// A step on which it falls is a [`Fault`]. See also [`Stats::time_can_stop`].
    pub fn set_clock(&mut self, clock: Expr) -> Result<(), SystemError> {
        let terms = &self.system().terms;
        let id = terms.id(clock)?;
        match terms.node(id) {
            Node::Now(variable)
                if !terms.variables[variable].is_input
                    && (terms.ty(id) == Type::Int || terms.ty(id).is_word()) =>
            {
                self.engine.setup.clock = Some(variable);
                self.engine.restart();
                Ok(())
            }
            _ => Err(SystemError::NotAClock),
        }
    }

    /// The phases of some positions of one of this checker's runs, in order. They show the variables that these
    /// atoms depend on.
    pub fn phases(
        &self,
        run: &SystemRun,
        positions: Range<u64>,
        atoms: impl IntoIterator<Item = Expr>,
    ) -> Vec<Phase> {
        super::phases::phases(&self.engine.problem, run, positions, atoms)
    }

    /// Gives the SMT engine this solver, in place of the one that it would discover.
    #[cfg(feature = "smt")]
    #[must_use]
    pub fn with_solver(mut self, solver: certes_smt_bridge::Solver) -> Self {
        self.engine.setup.solver = Some(solver);
        self
    }

    /// How many steps the SMT engine's bounded searches take. The default is 100.
    #[cfg(feature = "smt")]
    #[must_use]
    pub fn with_depth(mut self, depth: usize) -> Self {
        self.engine.setup.smt.depth = depth;
        self
    }

    /// The engine that gave the latest answer, or will be asked first. It is never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.engine.active()
    }

    /// The engine that gave each verdict of the latest [`check_all`](Self::check_all).
    pub fn engines(&self) -> &[EngineKind] {
        &self.engine.engines
    }

    /// What each verdict of the latest [`check_all`](Self::check_all) rests on, if it holds.
    pub fn proofs(&self) -> &[Option<Proof>] {
        &self.engine.proofs
    }

    /// The system, to be [read](super::view).
    pub fn system(&self) -> &System {
        &self.engine.problem.system
    }

    /// The builder of the system's expressions, for making atoms.
    pub fn terms(&mut self) -> &mut Terms {
        self.engine.problem.system.terms()
    }

    /// As [`System::previous`], for making atoms. The states are then no longer the system's own, so
    /// [`Stats::is_complete`] stays false.
    pub fn previous(&mut self, name: &str, value: Expr) -> Result<Expr, SystemError> {
        self.engine.previous(name, value)
    }
}

checker_api!(SystemChecker, [], Expr, SystemRun, Fault);

impl fmt::Debug for SystemChecker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemChecker")
            .field("engine", &self.engine())
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}

impl EngineKind {
    /// How it proves a property, in words.
    pub fn method(self) -> &'static str {
        match self {
            Self::Auto => "exhaustive search",
            Self::Explicit => "exhaustive explicit-state search",
            Self::Timer => "exhaustive search over zones of timer values",
            #[cfg(feature = "bdd")]
            Self::Bdd => "exhaustive symbolic search with BDDs",
            #[cfg(feature = "smt")]
            Self::Smt => "induction or IC3 with an SMT solver",
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Explicit => "explicit",
            Self::Timer => "timer",
            #[cfg(feature = "bdd")]
            Self::Bdd => "bdd",
            #[cfg(feature = "smt")]
            Self::Smt => "smt",
        })
    }
}
