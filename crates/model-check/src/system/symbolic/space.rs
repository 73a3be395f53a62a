//! The reachable states of a cone of a system, and those among them from which a fair run starts.

use certes_base::Progress;

use super::encode::Encoder;
use super::fair::{Hull, Lasso};
use super::graph::{Graph, Heading, Traced, Walk};
use super::manager::{Bdd, Done, Level, Manager, Point};
use crate::run::tighten;
use crate::system::cone::Cone;
use crate::system::legs::Legs;
use crate::system::relation::Relation;
use crate::system::replay::Problem;
use crate::system::terms::Id;
use crate::system::{Fault, SystemRun};
use crate::verdict::Halt;
use crate::{CheckError, Fairness};

pub(super) type Found<T> = Result<T, Halt<SystemRun, Fault>>;

pub(super) struct Space {
    pub(super) cone: Cone,
    pub(super) graph: Graph,
    /// The states at each distance from the initial ones, as far as they are known.
    pub(super) rings: Vec<Bdd>,
    pub(super) reached: Bdd,
    pub(super) is_complete: bool,
    /// The steps on which the system fails, one set for each cause.
    failing: Vec<Bdd>,
}

/// What temporal questions share.
pub(super) struct Fair {
    pub(super) conditions: Vec<Fairness<Bdd>>,
    hull: Hull,
    pub(super) states: Bdd,
}

/// A path that the sets promised, or the error that it is not there.
pub(super) fn traced<T>(path: Traced<T>) -> Found<T> {
    Ok(path?.ok_or_else(|| CheckError::Replay("its states were found but could not be followed".into()))?)
}

impl Space {
    /// Knows only the initial states.
    pub(super) fn new(encoder: &mut Encoder, problem: &mut Problem, cone: Cone) -> Found<Self> {
        let terms = &problem.system.terms;
        let levels = |of_inputs: bool| {
            let variables =
                cone.variables().filter(|&variable| terms.variables[variable].is_input == of_inputs);
            let mut levels: Vec<Level> =
                variables.flat_map(|variable| encoder.layout.levels[variable].clone()).collect();
            levels.sort_unstable();
            levels
        };
        let (states, inputs) = (levels(false), levels(true));
        let start = parts(encoder, problem, &problem.relations.start, &cone)?;
        let initial = start.iter().rev().try_fold(Bdd::True, |all, part| encoder.manager.and(&all, part))?;
        for cause in failures(encoder, problem, false, &cone)? {
            if let Some(point) = encoder.manager.pick(&encoder.manager.and(&initial, &cause)?) {
                let row = encoder.layout.row(&problem.system.terms, &point, false);
                return Err(problem
                    .fault(&Legs::default(), &problem.relations.start.evaluated, &row, &row)
                    .into());
            }
        }
        let step = parts(encoder, problem, &problem.relations.step, &cone)?;
        let failing = failures(encoder, problem, true, &cone)?;
        encoder.forget();
        let graph = Graph::new(&encoder.manager, step, states, inputs)?;
        let rings = Vec::from_iter(Some(initial.clone()).filter(|initial| !initial.is_empty()));
        Ok(Self { cone, graph, is_complete: rings.is_empty(), rings, reached: initial, failing })
    }

    /// Whether some step, reachable or not, fails.
    pub(super) fn may_fail(&self) -> bool {
        !self.failing.is_empty()
    }

    /// Adds the next ring, or finds that there is none.
    pub(super) fn grow(&mut self, encoder: &Encoder, problem: &Problem) -> Found<()> {
        let (manager, Some(last)) = (&encoder.manager, self.rings.last()) else { return Ok(()) };
        for cause in &self.failing {
            self.rule_out(encoder, problem, last, cause, &problem.relations.step.evaluated)?;
        }
        let ring = manager.minus(&self.graph.post(manager, last, &Bdd::True)?, &self.reached)?;
        self.reached = manager.or(&self.reached, &ring)?;
        self.is_complete = ring.is_empty();
        self.rings.extend(Some(ring).filter(|ring| !ring.is_empty()));
        manager.budget().report(Progress::new("steps of reachability", self.rings.len() as u64));
        Ok(())
    }

    /// Fails if a step from `set` meets `cause`, on which one of `evaluated` fails.
    fn rule_out(
        &self,
        encoder: &Encoder,
        problem: &Problem,
        set: &Bdd,
        cause: &Bdd,
        evaluated: &[Id],
    ) -> Found<()> {
        let Some(mut walk) = self.shortest(&encoder.manager, set, cause, true)? else { return Ok(()) };
        let step = walk.steps.pop().unwrap_or_default();
        let [now, next] =
            [false, true].map(|is_next| encoder.layout.row(&problem.system.terms, &step, is_next));
        let rows = self.finite(encoder, problem, Walk { end: step, ..walk });
        Err(problem.fault(&rows, evaluated, &now, &next).into())
    }

    /// Fails if an atom, which fails where `cause` holds, does so in `set` or on a step from it.
    pub(super) fn rule_out_atom(
        &self,
        encoder: &Encoder,
        problem: &Problem,
        set: &Bdd,
        cause: &Bdd,
        atom: Id,
    ) -> Found<()> {
        if problem.system.terms.uses(atom).step() {
            return self.rule_out(encoder, problem, set, cause, &[atom]);
        }
        let Some(walk) = self.shortest(&encoder.manager, set, cause, false)? else { return Ok(()) };
        let row = encoder.layout.row(&problem.system.terms, &walk.end, false);
        Err(problem.fault(&self.finite(encoder, problem, walk), &[atom], &row, &row).into())
    }

    /// A shortest run to a member of `set` that meets `condition`, or through a step from one that does.
    pub(super) fn shortest(
        &self,
        manager: &Manager,
        set: &Bdd,
        condition: &Bdd,
        is_step: bool,
    ) -> Found<Option<Walk>> {
        let graph = &self.graph;
        let meeting = manager.and(set, condition)?;
        if meeting.is_empty() || is_step && graph.post(manager, set, condition)?.is_empty() {
            return Ok(None);
        }
        let goal =
            if is_step { manager.and(set, &graph.pre(manager, &Bdd::True, condition)?)? } else { meeting };
        let walk = traced(graph.retrace(manager, &self.rings, &goal, &Bdd::True))?;
        traced(graph.follow(manager, walk, is_step.then_some(&Bdd::True), condition)).map(Some)
    }

    /// An atom that fails in no reachable state.
    pub(super) fn atom(&self, encoder: &mut Encoder, problem: &mut Problem, atom: Id) -> Found<Bdd> {
        let fails = problem.system.terms.fails(atom);
        let cause = encoder.condition(&problem.system.terms, fails)?;
        self.rule_out_atom(encoder, problem, &self.reached, &cause, atom)?;
        Ok(encoder.condition(&problem.system.terms, atom)?)
    }

    pub(super) fn finite(&self, encoder: &Encoder, problem: &Problem, walk: Walk) -> Legs {
        self.run(encoder, problem, walk.steps.iter().chain([&walk.end]), None)
    }

    pub(super) fn lasso(&self, encoder: &Encoder, problem: &Problem, mut lasso: Lasso) -> Legs {
        let levels = encoder.layout.levels.concat();
        let same = |a: &Point, b: &Point| levels.iter().all(|&level| a[level as usize] == b[level as usize]);
        let loop_start = tighten(&mut lasso.steps, lasso.loop_start, same);
        self.run(encoder, problem, lasso.steps.iter(), Some(loop_start))
    }

    fn run<'a>(
        &self,
        encoder: &Encoder,
        problem: &Problem,
        points: impl Iterator<Item = &'a Point>,
        loop_start: Option<usize>,
    ) -> Legs {
        let terms = &problem.system.terms;
        let rows = points.map(|point| encoder.layout.row(terms, point, false));
        self.cone.completed(problem, Legs::listed(terms, rows, loop_start))
    }
}

impl Fair {
    /// The space must be complete.
    pub(super) fn new(encoder: &mut Encoder, problem: &mut Problem, space: &Space) -> Found<Self> {
        let mut conditions = Vec::new();
        for fairness in problem.system.fairness.clone() {
            conditions.push(fairness.try_map(|atom| space.atom(encoder, problem, atom.index()))?);
        }
        let (hull, states) = lasting(&encoder.manager, &space.graph, &conditions, &space.reached)?;
        Ok(Self { conditions, hull, states })
    }

    /// Extends a walk that ends in a fair state into a fair lasso.
    pub(super) fn close(&self, manager: &Manager, graph: &Graph, walk: Walk) -> Found<Lasso> {
        let (start, goal) = (graph.only(manager, &walk.end)?, &self.hull.states);
        let rings = graph.search(manager, Heading::Forward, &start, &self.states, &Bdd::True, goal)?.rings;
        let approach = traced(graph.retrace(manager, &rings, goal, &Bdd::True))?;
        traced(self.hull.close(manager, graph, &self.conditions, walk.then(approach)))
    }
}

/// The fair cycles in `set`, and the members from which a fair run stays in it.
pub(super) fn lasting(
    manager: &Manager,
    graph: &Graph,
    conditions: &[Fairness<Bdd>],
    set: &Bdd,
) -> Done<(Hull, Bdd)> {
    let reaching = |goal: &Bdd, within: &Bdd, edges: &Bdd| graph.reaching(manager, goal, within, edges);
    let hull = Hull::new(manager, graph, conditions, (set.clone(), Bdd::True), reaching)?;
    let states = reaching(&hull.states, set, &Bdd::True)?;
    Ok((hull, states))
}

/// A relation's conjuncts and its unknowns' domains, from the top of the order down.
fn parts(encoder: &mut Encoder, problem: &Problem, relation: &Relation, cone: &Cone) -> Done<Vec<Bdd>> {
    let (terms, mut parts) = (&problem.system.terms, Vec::new());
    let top = |encoder: &Encoder, variable: usize| encoder.layout.levels[variable].last().copied();
    for variable in
        cone.variables().filter(|&variable| relation.is_step || !terms.variables[variable].is_input)
    {
        let is_next = relation.is_step && !terms.variables[variable].is_input;
        parts.push((
            top(encoder, variable),
            encoder.layout.domain(&encoder.manager, terms, variable, is_next)?,
        ));
    }
    for assignment in relation.assignments.iter().filter(|each| cone.contains(each.variable)) {
        parts.push((top(encoder, assignment.variable), encoder.condition(terms, assignment.holds)?));
    }
    for &constraint in &relation.constraints {
        let lowest =
            relation.unknowns(terms, [constraint]).into_iter().map(|variable| top(encoder, variable)).max();
        parts.push((lowest.flatten(), encoder.condition(terms, constraint)?));
    }
    parts.sort_by_key(|(place, _)| *place);
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}

/// The conditions under which a part of the relation fails, leaving out those that no values meet.
fn failures(encoder: &mut Encoder, problem: &mut Problem, is_step: bool, cone: &Cone) -> Done<Vec<Bdd>> {
    let Problem { system, relations, .. } = problem;
    let mut causes = Vec::new();
    for &id in if is_step { &relations.step.evaluated } else { &relations.start.evaluated } {
        let fails = system.terms.fails(id);
        if system.terms.variables_under([fails]).all(|variable| cone.contains(variable))
            && encoder.is_possible(&system.terms, fails)?
        {
            causes.push(encoder.condition(&system.terms, fails)?);
        }
    }
    Ok(causes)
}
