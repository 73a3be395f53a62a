//! Answers each question on the smallest space that covers it.

use certes_base::{Budget, StopReason};
use certes_lasso::Counterexample;
use certes_mtl_core::{Context, Direction, Formula, Interval};

use super::ctl::Sets;
use super::encode::Encoder;
use super::manager::Bdd;
use super::safety::Safety;
use super::space::{Fair, Found, Space};
use super::violations::{Product, Violations};
use crate::engine::Engine;
use crate::system::backend::atoms;
use crate::system::cone::Cone;
use crate::system::replay::{Error, Problem};
use crate::system::{Expr, Fault, SystemRun};
use crate::tableau::{Gates, Mode, Plan, Tester, is_measurable, measured_hole};
use crate::verdict::{Halt, or_stopped};
use crate::{Ctl, Delay, Extremum, Property, Stats, Verdict};

/// Spaces hold nodes, so only the latest few are kept.
const MOST_SPACES: usize = 4;
/// Counting the states is worth this much work even after an easy question.
const LEAST_COUNTING: u64 = 1 << 16;

/// What the engine has worked out so far.
pub(super) struct Knowledge {
    encoder: Encoder,
    /// The work that any one fixpoint may do.
    allowance: u64,
    pub(super) stats: Stats,
    /// The variables that every cone needs.
    core: Option<Cone>,
    /// The one in use is last.
    spaces: Vec<Explored>,
    /// Cones that were too much for the allowance.
    abandoned: Vec<(Cone, StopReason)>,
}

/// A formula, the index of its measured hole, and its violations.
type Latest = ((Formula<Expr>, Option<usize>), Violations);

struct Explored {
    space: Space,
    fair: Option<Fair>,
    /// It serves every round of a weakening.
    latest: Option<Latest>,
}

pub(super) struct Session<'a> {
    pub(super) known: &'a mut Knowledge,
    pub(super) problem: &'a mut Problem,
}

impl Knowledge {
    pub(super) fn new(encoder: Encoder, allowance: u64) -> Self {
        Self { encoder, allowance, stats: Stats::default(), core: None, spaces: vec![], abandoned: vec![] }
    }

    pub(super) fn depth(&self) -> usize {
        self.encoder.layout.depth as usize
    }
}

impl Session<'_> {
    fn cone(&mut self, atoms: impl IntoIterator<Item = Expr>, budget: &Budget) -> Found<Cone> {
        let Knowledge { encoder, core, allowance, .. } = self.known;
        encoder.manager.allow(*allowance, budget);
        let core = match core {
            Some(core) => core,
            None => core.insert(Cone::core(self.problem, |terms, fails| encoder.is_possible(terms, fails))?),
        };
        Ok(core.with(self.problem, atoms.into_iter().map(Expr::index)))
    }

    /// How well the order of the variables suits a question: how many steps of reachability the allowance buys,
    /// or if it buys them all, how much of it is left.
    pub(super) fn merit(&mut self, atoms: &[Expr], budget: &Budget) -> (bool, u64) {
        let space = self.cone(atoms.iter().copied(), budget);
        let encoder = &mut self.known.encoder;
        let Ok(mut space) = space.and_then(|cone| Space::new(encoder, self.problem, cone)) else {
            return (false, 0);
        };
        while !space.is_complete {
            if space.grow(encoder, self.problem).is_err() {
                return (false, space.rings.len() as u64);
            }
        }
        (true, u64::MAX - encoder.manager.work())
    }

    /// Counts the states once the questions are answered, if that adds little to the work that they took.
    pub(super) fn count_if_cheap(&mut self, budget: &Budget) -> Result<(), Error> {
        if self.known.stats.is_complete {
            return Ok(());
        }
        let (allowance, abandoned) = (self.known.allowance, self.known.abandoned.len());
        self.known.allowance = (self.known.encoder.manager.work() / 8).max(LEAST_COUNTING).min(allowance);
        let counted = self.explore(Cone::whole(self.problem), &mut Safety::new(&[]), budget);
        self.known.allowance = allowance;
        self.known.abandoned.truncate(abandoned);
        or_stopped(counted, |_| ())
    }

    /// Puts in use a complete space that covers the cone, and shows `safety` each of its rings. The search may end
    /// sooner if that refutes all its properties.
    fn explore(&mut self, cone: Cone, safety: &mut Safety<'_>, budget: &Budget) -> Found<()> {
        let Knowledge { encoder, spaces, abandoned, stats, allowance, .. } = self.known;
        encoder.manager.allow(*allowance, budget);
        let bits = |cone: &Cone| {
            cone.variables().map(|variable| encoder.layout.levels[variable].len()).sum::<usize>()
        };
        let covering = (0..spaces.len()).filter(|&index| spaces[index].space.cone.covers(&cone));
        let smallest = covering.min_by_key(|&index| bits(&spaces[index].space.cone));
        // A search of its own pays only if it leaves out much.
        if let Some(index) = smallest
            .filter(|&index| 2 * bits(&spaces[index].space.cone) <= 3 * bits(&cone) || safety.is_waiting())
        {
            spaces[index..].rotate_left(1);
            return safety.judge(encoder, self.problem, &spaces[spaces.len() - 1].space, true);
        }
        if let Some((_, reason)) = abandoned.iter().find(|(other, _)| cone.covers(other)) {
            return Err((*reason).into());
        }
        let mut search = || {
            let mut space = Space::new(encoder, self.problem, cone.clone())?;
            let mut growing = || {
                while !space.is_complete {
                    safety.judge(encoder, self.problem, &space, false)?;
                    if safety.is_all_refuted() && !space.may_fail() {
                        break;
                    }
                    space.grow(encoder, self.problem)?;
                }
                Ok::<_, Halt<_, _>>(())
            };
            let grown = growing();
            count(stats, encoder, self.problem, &space)?;
            grown.and_then(|()| safety.judge(encoder, self.problem, &space, false)).map(|()| space)
        };
        let space = search().inspect_err(|halt| {
            if let Halt::Stopped(reason @ (StopReason::States(_) | StopReason::Memory(_))) = halt {
                abandoned.push((cone.clone(), *reason));
            }
        });
        encoder.forget();
        let space = space?;
        if space.is_complete {
            spaces.push(Explored { space, fair: None, latest: None });
        }
        spaces.drain(..spaces.len().saturating_sub(MOST_SPACES));
        Ok(())
    }

    fn sets(
        &mut self,
        atoms: impl IntoIterator<Item = Expr>,
        budget: &Budget,
    ) -> Found<(Sets<'_>, &mut Option<Latest>)> {
        let cone = self.cone(atoms, budget)?;
        self.explore(cone, &mut Safety::new(&[]), budget)?;
        let Knowledge { encoder, spaces, allowance, .. } = self.known;
        let Explored { space, fair, latest } = spaces.last_mut().expect("exploring leaves a space in use");
        encoder.manager.allow(*allowance, budget);
        let fair = match fair {
            Some(fair) => fair,
            None => fair.insert(Fair::new(encoder, self.problem, space)?),
        };
        encoder.manager.allow(*allowance, budget);
        Ok((Sets { encoder, problem: self.problem, space, fair }, latest))
    }

    /// The violations, and the width that the measured hole has in the formula.
    fn violations(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Found<(Sets<'_>, &Violations, Option<u64>)> {
        let context = measured_hole(formula, hole);
        let shape = context.as_ref().map_or_else(
            || formula.clone(),
            |context| context.fill(context.interval().with_upper(None).unwrap_or(Interval::ALL)),
        );
        let key = (shape, context.as_ref().map(|context| context.hole().index()));
        let (mut sets, latest) = self.sets(formula.atoms().copied(), budget)?;
        let found = match latest.take().filter(|(known, _)| *known == key) {
            Some(known) => known,
            None => {
                let measured = context.as_ref().map(|context| Gates::around(context, Mode::Measured));
                let product = product(&mut sets, &measured.unwrap_or_else(|| Gates::violating(formula)))?;
                let direction = context.as_ref().map_or(Direction::Extend, Context::direction);
                (key, Violations::new(&sets.encoder.manager, product, direction)?)
            }
        };
        Ok((sets, &latest.insert(found).1, context.and_then(|context| context.interval().width())))
    }
}

fn product(sets: &mut Sets<'_>, gates: &Gates<Expr>) -> Found<Product> {
    // Formulas that users give were refused earlier, in words. This is one made from a CTL formula.
    // A tester that is too wide has more states than any limit can allow.
    let plan = Plan::new(gates, true).ok_or(StopReason::States(u64::MAX))?;
    let atoms = gates.atoms.iter().map(|atom| sets.space.atom(sets.encoder, sets.problem, atom.index()));
    let atoms: Vec<Bdd> = atoms.collect::<Found<_>>()?;
    let manager = &sets.encoder.manager;
    let tester = Tester::new(manager, gates, &plan, &atoms)?;
    Ok(Product::new(manager, sets.space, sets.fair, tester, plan.starts_anywhere)?)
}

/// Updates the figures. A cone has no more states than the system, and the same dead ends.
fn count(stats: &mut Stats, encoder: &Encoder, problem: &Problem, space: &Space) -> Found<()> {
    let manager = &encoder.manager;
    stats.states = stats.states.clone().max(manager.count(&space.reached, space.graph.states.len()));
    stats.depth = stats.depth.max(space.rings.len() as u64);
    if space.is_complete && !problem.relations.step.constraints.is_empty() {
        stats.has_dead_end |=
            manager.meets(&space.reached, &!&space.graph.pre(manager, &Bdd::True, &Bdd::True)?)?;
    }
    stats.is_complete |= space.is_complete && space.cone.has_every_state(problem);
    Ok(())
}

impl Engine<Expr> for Session<'_> {
    type Run = SystemRun;
    type Error = Fault;

    /// One search serves all properties if it can. With no question at all, it counts the states.
    fn safety(
        &mut self,
        properties: &[&Property<Expr>],
        temporal_next: bool,
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        if properties.is_empty() && temporal_next {
            return Ok(Vec::new());
        }
        let mut safety = Safety::new(properties);
        let cone = match properties {
            [] => Ok(Cone::whole(self.problem)),
            _ => self.cone(properties.iter().flat_map(|property| atoms(property)), budget),
        };
        let together = cone.and_then(|cone| self.explore(cone, &mut safety, budget));
        or_stopped(together, |reason| safety.give_up(reason))?;
        let mut verdicts = safety.verdicts();
        for (verdict, property) in verdicts.iter_mut().zip(properties) {
            if matches!(verdict, Verdict::Unknown(_)) {
                let mut safety = Safety::new(std::slice::from_ref(property));
                let alone = self
                    .cone(atoms(property), budget)
                    .and_then(|cone| self.explore(cone, &mut safety, budget));
                or_stopped(alone, |reason| safety.give_up(reason))?;
                *verdict = safety.verdicts().remove(0);
            }
        }
        Ok(verdicts)
    }

    fn violation(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Found<Option<Counterexample<Expr, SystemRun>>> {
        let (sets, violations, width) = self.violations(formula, hole, budget)?;
        if !violations.exist(width) {
            return Ok(None);
        }
        // The answer is known, so no other engine could do better.
        sets.encoder.manager.allow(u64::MAX, budget);
        let lasso = violations.lasso(&sets.encoder.manager, sets.space, sets.fair, width)?;
        Ok(Some(sets.problem.violating(&sets.space.lasso(sets.encoder, sets.problem, lasso), formula)?))
    }

    fn is_violated(&mut self, formula: &Formula<Expr>, budget: &Budget) -> Found<bool> {
        self.violations(formula, None, budget).map(|(_, violations, width)| violations.exist(width))
    }

    fn satisfies(&mut self, formula: &Ctl<Expr>, budget: &Budget) -> Found<bool> {
        self.sets(formula.atoms().copied(), budget)?.0.satisfies(formula)
    }

    fn delay(
        &mut self,
        extremum: Extremum,
        from: &Ctl<Expr>,
        to: &Ctl<Expr>,
        budget: &Budget,
    ) -> Result<Delay, Error> {
        let found = self
            .sets(from.atoms().chain(to.atoms()).copied(), budget)
            .and_then(|(mut sets, _)| sets.delay(extremum, from, to));
        or_stopped(found, |reason| Delay::Unknown(reason.into()))
    }

    fn finite_bound_exists(&mut self, context: &Context<Expr>, budget: &Budget) -> Found<bool> {
        let (formula, hole) = (context.formula(), context.hole().index());
        if is_measurable(context) {
            return Ok(!self.violations(formula, Some(hole), budget)?.1.exist(Some(u64::MAX)));
        }
        let (mut sets, _) = self.sets(formula.atoms().copied(), budget)?;
        Ok(!product(&mut sets, &Gates::around(context, Mode::Coloured))?
            .is_pumpable(&sets.encoder.manager)?)
    }

    fn has_fair_run(&mut self, budget: &Budget) -> Found<bool> {
        match self.known.spaces.iter().find_map(|explored| explored.fair.as_ref()) {
            Some(fair) => Ok(!fair.states.is_empty()),
            None => Ok(!self.sets([], budget)?.0.fair.states.is_empty()),
        }
    }

    fn stats(&self) -> Stats {
        self.known.stats.clone()
    }
}
