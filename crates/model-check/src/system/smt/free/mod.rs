//! Whether free signals can meet some formulas, at a cost that does not follow their intervals.
//!
//! What must hold throughout an interval is asked at a few [`instants`] only, whose times are unknowns. If even that
//! cannot be met, nothing can. Otherwise the solver's answer is a [`sketch`] of a run. It tells by [`matching`]
//! where else to ask, and where to cut time into the [`grid`] of stretches on which a whole [`lasso`] is sought.

mod grid;
mod instants;
mod lasso;
mod matching;
mod sketch;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_mtl_core::Direction;
use certes_smt_bridge::{Profile, QueryLimits, Session, Solver};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use self::grid::Grid;
use self::instants::Instants;
use self::matching::Matcher;
use self::sketch::Sketch;
use super::link::{GaveUp, Solved};
use crate::system::Expr;
use crate::system::legs::Legs;
use crate::system::specification::{Found, Part};
use crate::system::terms::{Node, Primitive};
use crate::tableau::{Gate, Gates, Mode, Width};

/// For each stage, the loop of the lassos that it tries step by step. Their prefixes double.
const PERIODS: [u64; 8] = [2, 3, 4, 12, 10, 14, 18, 60];
/// The work of a query at the first stage, in the solver's units. It doubles with each.
const FIRST_RESOURCES: u32 = 4_000_000;
/// Solvers do not count their work on products of unknowns, so that is timed: at a brief question, and at another.
const NONLINEAR_TIMES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(5)];

/// A solver's processes, which serve one question after another.
pub(crate) struct Solvers {
    pub(crate) solver: Solver,
    of_instants: Session,
    of_lassos: Session,
}

impl Solvers {
    pub(crate) fn new(solver: Solver) -> Self {
        // Z3's older solver of arithmetic is several times as fast on differences.
        let tuned = solver.clone().with_option("smt.arith.solver", "2").ok();
        let tuned = tuned.filter(|_| solver.profile() == Profile::Z3);
        Self {
            of_instants: Session::new(tuned.as_ref().unwrap_or(&solver)),
            of_lassos: Session::new(&solver),
            solver,
        }
    }

    pub(crate) fn discover() -> Result<Self, Reason> {
        Solver::discover().map(Self::new).map_err(|error| GaveUp::from(error).0)
    }
}

/// A part as gates.
struct Circuit<'a> {
    part: &'a Part,
    /// Its root says that the claim fails.
    gates: Gates<Expr>,
    /// For each requirement, the gate which says that it holds.
    requirements: Vec<usize>,
    /// The width of the hole as it is written, and the way in which it gets weaker.
    hole: Option<(u64, Direction)>,
    /// The variables in products of unknowns.
    factors: Vec<usize>,
}

impl<'a> Circuit<'a> {
    fn new(part: &'a Part) -> Self {
        // Copies of unlike widths are counted as they are.
        let measured = part.context.as_ref().and_then(|context| {
            let width = context.interval().width()?;
            let mut holes = context.holes().map(|(at, _)| at.node());
            let is_alike =
                |node: &_| matches!(node, certes_mtl_core::Node::Timed(_, own) if own.width() == Some(width));
            holes.all(is_alike).then_some((context, width))
        });
        let mut gates = match measured {
            Some((context, _)) => Gates::around(context, Mode::Measured),
            None => Gates::violating(&part.claim),
        };
        let requirements =
            part.requirements.iter().map(|requirement| gates.add_holding(requirement)).collect();
        let terms = &part.problem.system.terms;
        let is_product = |&id: &usize| matches!(terms.node(id), Node::Binary(Primitive::Mul, a, b) if terms.uses(a).state && terms.uses(b).state);
        let factors = terms.variables_under((0..terms.size()).filter(is_product)).collect();
        let hole = measured.map(|(context, width)| (width, context.direction()));
        Self { part, gates, requirements, hole, factors }
    }

    fn gate(&self, index: usize) -> Gate {
        self.gates.gates[index]
    }

    fn written_width(&self) -> u64 {
        self.hole.map_or(0, |(width, _)| width)
    }

    /// How far back a gate counts, if it does.
    fn looks_back(&self, gate: Gate) -> Option<u64> {
        match gate {
            Gate::Earlier { steps, .. } => Some(steps),
            Gate::Since(.., Width::Steps(steps)) | Gate::Trigger(.., Width::Steps(steps)) => Some(steps),
            Gate::Since(.., Width::Hole) | Gate::Trigger(.., Width::Hole) => Some(self.written_width()),
            _ => None,
        }
    }

    /// The steps after which the past operators no longer count.
    fn memory(&self) -> u64 {
        self.gates.gates.iter().filter_map(|&gate| self.looks_back(gate)).max().unwrap_or(0)
    }

    /// The positions at which a long window under a gate stops seeing the start, so that the gate may change
    /// though no signal does.
    fn thresholds(&self, gate: usize) -> BTreeSet<u64> {
        let mut below = IndexSet::from([gate]);
        let mut visited = 0;
        while let Some(&next) = below.get_index(visited) {
            below.extend(self.gate(next).operands());
            visited += 1;
        }
        let windows = below.into_iter().filter_map(|gate| self.looks_back(self.gate(gate)));
        windows.filter(|&steps| steps > 1).flat_map(|steps| [steps, steps + 1]).collect()
    }

    fn has_history(&self) -> bool {
        !self.part.problem.system.histories.is_empty()
    }
}

/// The work on one part, in stages that each try harder.
pub(crate) struct Search<'a> {
    circuit: Rc<Circuit<'a>>,
    instants: Instants<'a>,
    matcher: Matcher,
    of_lassos: &'a mut Session,
    stage: usize,
    is_brief: bool,
    budget: &'a Budget,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        solvers: &'a mut Solvers,
        part: &'a Part,
        is_brief: bool,
        budget: &'a Budget,
    ) -> Result<Self, Reason> {
        let Solvers { of_instants, of_lassos, .. } = solvers;
        of_instants.set_budget(budget);
        of_lassos.set_budget(budget);
        let circuit = Rc::new(Circuit::new(part));
        let instants = Instants::new(circuit.clone(), of_instants).map_err(|GaveUp(reason)| reason)?;
        Ok(Self { matcher: Matcher::new(&circuit), circuit, instants, of_lassos, stage: 0, is_brief, budget })
    }

    /// Does the next stage. It is an error if there is none.
    pub(crate) fn advance(&mut self) -> Result<Option<Found>, Reason> {
        let found = self.stage().map_err(|GaveUp(reason)| reason);
        self.stage += 1;
        found
    }

    fn stage(&mut self) -> Solved<Option<Found>> {
        let Some(&period) = PERIODS.get(self.stage) else {
            return Err(GaveUp::because("the solver found neither a proof nor a run"));
        };
        self.set_limits();

        // 1. Most questions have a very short answer. But one about a bound wants the run that needs most.
        let is_quick = self.stage == 0 && self.circuit.hole.is_none();
        if is_quick && let Some(run) = self.lasso(&Grid::of_steps(2, 1), self.circuit.written_width())? {
            return Ok(Some(Found::Run(run)));
        }

        // 2. The instants, until nothing that the sketch needs is in doubt or the same doubts keep coming.
        let mut rounds = FxHashMap::<usize, usize>::default();
        let mut sketch = loop {
            let mut sketch = match self.instants.check()? {
                Ok(sketch) => sketch,
                Err(needed) => return Ok(Some(Found::Proof(needed))),
            };
            self.budget.check()?;
            let spans = self.matcher.ask_near(&mut self.instants, &mut sketch)?;
            let counts = spans
                .into_iter()
                .map(|span| *rounds.entry(span).and_modify(|count| *count += 1).or_insert(1));
            if counts.max().is_none_or(|most| most >= 4 << self.stage) {
                break sketch;
            }
        };

        // 3. A whole run: along the sketch, and then step by step.
        let extreme = self.circuit.hole.and_then(|(_, direction)| sketch.at_extreme(direction));
        for sketch in extreme.iter().chain([&sketch]) {
            for grid in self.grids(sketch, period) {
                if let Some(run) = self.lasso(&grid, sketch.width)? {
                    return Ok(Some(Found::Run(run)));
                }
            }
        }
        if let Some(run) = self.lasso(&Grid::of_steps(4 << self.stage, period), sketch.width)? {
            return Ok(Some(Found::Run(run)));
        }

        // 4. More for the next stage to go on.
        self.matcher.ask_widely(&mut self.instants, &mut sketch, self.stage)?;
        Ok(None)
    }

    fn set_limits(&mut self) {
        let mut limits = QueryLimits::new().with_resources(FIRST_RESOURCES << self.stage);
        if !self.circuit.factors.is_empty() {
            limits = limits.with_time(NONLINEAR_TIMES[usize::from(!self.is_brief)]);
        }
        self.instants.session.set_limits(limits);
        self.of_lassos.set_limits(limits);
    }

    fn grids(&self, sketch: &Sketch, period: u64) -> Vec<Grid> {
        // A value is only like its previous one from its second step on.
        let cuts = sketch.cuts(if self.circuit.has_history() { 2 } else { 1 });
        let period = if self.stage == 0 { 1 } else { period };
        let resting = Grid::resting_after(&cuts, self.circuit.memory(), period);
        let recurring = sketch
            .laps()
            .into_iter()
            .flat_map(|lap| [Grid::repeating(&cuts, lap.clone()), Grid::repeating_late(&cuts, lap)]);
        resting.into_iter().chain(recurring.flatten()).collect()
    }

    fn lasso(&mut self, grid: &Grid, width: u64) -> Solved<Option<Legs>> {
        let found = lasso::find(&self.circuit, grid, width, self.of_lassos);
        self.budget.check()?;
        found
    }
}

/// Empties a session, but keeps its process warm.
fn restart(session: &mut Session) {
    while session.pop().is_ok() {}
    session.push();
}
