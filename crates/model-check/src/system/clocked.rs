//! The explicit engine on a system whose bounds count one of its variables.
//!
//! A clock's value never repeats, so where only its differences matter each step is made to start at time 0. The
//! variable then holds the length of the latest step, and each *stamp*, which is a variable that holds a time, is
//! relative to the start of that step.

use certes_base::{Budget, Span, StopReason};
use certes_lasso::{Answer, Counterexample};
use certes_mtl_core::{Context, Formula};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::backend::{Backend, Refusal, Reply, atoms};
use super::bounds::Bounds;
use super::machine::Enumerator;
use super::replay::{Error, Problem};
use super::terms::{Id, Node, Primitive, TRUE};
use super::{Expr, Moment, System, SystemRun, Terms, Type, Valuation, Value};
use crate::tableau::is_measurable;
use crate::{CheckError, Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// The range that a time without one is given once it is relative.
const FARTHEST: i128 = 1 << 53;

pub(crate) struct Clocked {
    clock: usize,
    allowance: u64,
    /// All that were asked about. The search starts again when there is a new one.
    atoms: Vec<Expr>,
    search: Option<Search>,
}

struct Search {
    problem: Problem,
    engine: Enumerator,
    /// The names of the clock and then of the stamps, if they are relative.
    relative: Vec<String>,
}

impl Clocked {
    pub(crate) fn new(clock: usize, allowance: u64) -> Self {
        Self { clock, allowance, atoms: Vec::new(), search: None }
    }

    /// Puts a question about some atoms, and gives the times in its answer or its fault their true values.
    fn ask<T>(
        &mut self,
        original: &Problem,
        atoms: impl IntoIterator<Item = Expr>,
        question: impl FnOnce(&mut Enumerator, &mut Problem) -> Reply<T>,
        restored: impl FnOnce(T, &dyn Fn(SystemRun) -> SystemRun) -> T,
    ) -> Reply<T> {
        for atom in atoms {
            if !self.atoms.contains(&atom) {
                self.atoms.push(atom);
                self.search = None;
            }
        }
        let Search { problem, engine, relative } = match &mut self.search {
            Some(search) => search,
            none => none.insert(Search::new(original, self.clock, &self.atoms, self.allowance)?),
        };
        let absolute = |run| absolute(run, relative);
        match question(engine, problem) {
            Ok(answer) => Ok(restored(answer, &absolute)),
            Err(Refusal::Failed(CheckError::Model { error, run })) => {
                Err(CheckError::Model { error, run: absolute(run) }.into())
            }
            Err(refusal) => Err(refusal),
        }
    }
}

impl Search {
    fn new(original: &Problem, clock: usize, atoms: &[Expr], allowance: u64) -> Reply<Self> {
        let invalid = |error: super::SystemError| -> Error {
            CheckError::Model { error: error.into(), run: SystemRun::empty() }
        };
        let atoms = Vec::from_iter(atoms.iter().copied().chain(original.fairness_atoms()).map(Expr::index));
        let mut system = original.system.fork();
        let times = Weights::new(&system, clock).filter(|weights| weights.allow(&system, &atoms));
        if let Some(weights) = &times {
            weights.make_relative(&mut system).map_err(invalid)?;
        } else if original.is_unbounded() {
            return Err(Refusal::Unable(
                "more than the clock's differences matter, and a variable has no finite range",
            ));
        }
        let terms = &mut system.terms;
        let zero = terms.small(0, Type::Int);
        let [start, end] = [false, true].map(|is_next| {
            let reading = terms.variable(clock, is_next);
            terms.converted(reading, Type::Int)
        });
        let duration = terms.operation(Primitive::Sub, end, if times.is_some() { zero } else { start });
        let is_backwards = terms.operation(Primitive::Lt, duration, zero);
        let message = format!("the clock `{}` goes backwards in a step", terms.variables[clock].name);
        let is_onwards = terms.negated(is_backwards);
        let duration = terms.guarded(is_onwards, duration, Span::default(), true, &message);
        // The search would meet the fault too late, since it need never end once time goes back.
        let checked = terms.guarded(is_onwards, TRUE, Span::default(), false, &message);
        system.constraints.push((Moment::Next, checked));
        let relative =
            times.iter().flat_map(|weights| &weights.times).map(|&time| terms.variables[time].name.clone());
        let relative = relative.collect();
        let mut problem = Problem { duration: Some(duration), ..Problem::new(system).map_err(invalid)? };
        Ok(Self { engine: Enumerator::new(&mut problem, allowance)?, problem, relative })
    }
}

fn absolute(run: SystemRun, relative: &[String]) -> SystemRun {
    let Some(clock) = relative.first() else { return run };
    let mut origin = BigInt::ZERO;
    let restored = |state: &Valuation| {
        let mut state = state.clone();
        for position in relative.iter().filter_map(|name| state.names.get_index_of(name)) {
            if let Value::Int(time) = &mut state.values[position] {
                *time += &origin;
            }
        }
        if let Some(Value::Int(now)) = state.get(clock) {
            origin.clone_from(now);
        }
        state
    };
    run.map(restored, Valuation::clone)
}

/// By how much each expression grows when all times are one later.
struct Weights {
    /// The clock, and then the stamps.
    times: Vec<usize>,
    /// `None` where it changes in some other way.
    of_nodes: Vec<Option<i64>>,
}

impl Weights {
    /// A variable with no finite range is a stamp if it is given a time. With a range, a time might have been
    /// compared with it and folded away, so a clock with a range has no stamps.
    fn new(system: &System, clock: usize) -> Option<Self> {
        let terms = &system.terms;
        let is_unbounded = |variable: usize| !terms.variables[variable].members.bounds.is_finite();
        let is_integer = |variable: usize| terms.variables[variable].members.ty == Type::Int;
        if !is_integer(clock) || terms.variables[clock].members.list.is_some() {
            return None;
        }
        let mut times = vec![clock];
        let others = (0..terms.variables.len()).filter(|&variable| variable != clock && is_unbounded(clock));
        times.extend(
            others.filter(|&other| {
                is_integer(other) && is_unbounded(other) && !terms.variables[other].is_input
            }),
        );
        let mut of_nodes: Vec<Option<i64>> = Vec::with_capacity(terms.size());
        for id in 0..terms.size() {
            let weight = |operand: Id| of_nodes[operand];
            let node = terms.node(id);
            of_nodes.push(match node {
                Node::Now(variable) | Node::Next(variable) => Some(times.contains(&variable).into()),
                Node::Binary(Primitive::Add, a, b) => {
                    weight(a).zip(weight(b)).and_then(|(a, b)| a.checked_add(b))
                }
                Node::Binary(Primitive::Sub, a, b) => {
                    weight(a).zip(weight(b)).and_then(|(a, b)| a.checked_sub(b))
                }
                Node::Binary(Primitive::Eq | Primitive::Lt, a, b) => {
                    weight(a).and((weight(a) == weight(b)).then_some(0))
                }
                Node::Ite(condition, a, b) => {
                    weight(a).filter(|_| weight(condition) == Some(0) && weight(a) == weight(b))
                }
                Node::Guard { ok, value, .. } => weight(value).filter(|_| weight(ok) == Some(0)),
                _ => node.operands().all(|operand| weight(operand) == Some(0)).then_some(0),
            });
        }
        Some(Self { times, of_nodes })
    }

    /// A value that is assigned, without the check that a time stays in its range.
    fn unconfined(&self, terms: &Terms, variable: usize, value: Id) -> Id {
        match terms.node(value) {
            Node::Guard { ok, value, .. }
                if self.times.contains(&variable) && self.of_nodes[ok].is_none() =>
            {
                value
            }
            _ => value,
        }
    }

    /// Whether the system and the atoms would do the same if all times were later.
    fn allow(&self, system: &System, atoms: &[Id]) -> bool {
        let terms = &system.terms;
        let is_timeless = |id: Id| self.of_nodes[id] == Some(0);
        let mut assignments =
            system.assignments.iter().filter(|((_, moment), _)| *moment != Moment::Initially);
        let constraints = system.constraints.iter().filter(|(moment, _)| *moment != Moment::Initially);
        // An atom is not rewritten, so it must not compare a time of one state with a time of the next.
        let is_plain = |&atom: &Id| {
            !terms.uses(atom).next
                || terms.variables_under([atom]).all(|variable| !self.times.contains(&variable))
        };
        assignments.all(|(&(variable, _), (alternatives, _))| {
            let weight = Some(self.times.contains(&variable).into());
            alternatives.iter().all(|each| {
                is_timeless(each.condition)
                    && self.of_nodes[self.unconfined(terms, variable, each.first)] == weight
            })
        }) && constraints.map(|&(_, id)| id).chain(atoms.iter().copied()).all(is_timeless)
            && atoms.iter().all(is_plain)
    }

    fn make_relative(&self, system: &mut System) -> Result<(), super::SystemError> {
        // 1. A relative time has a finite range, which the explicit engine needs.
        let System { terms, assignments, constraints, .. } = system;
        for &time in &self.times {
            let bounds = &mut terms.variables[time].members.bounds;
            let span = if bounds.is_finite() { bounds.high - bounds.low } else { FARTHEST };
            let differences = Bounds::new(-span, span);
            *bounds = if bounds.is_finite() { bounds.hull(differences) } else { differences };
        }
        terms.refresh_bounds();

        // 2. A step reads each time as it is when the step starts at 0.
        let clock = terms.variable(self.times[0], false);
        let mut replaced = FxHashMap::default();
        for &time in &self.times {
            let stored = terms.variable(time, false);
            let since = if stored == clock {
                terms.small(0, Type::Int)
            } else {
                terms.operation(Primitive::Sub, stored, clock)
            };
            replaced.insert(stored, since);
        }
        for (_, id) in constraints.iter_mut().filter(|(moment, _)| *moment == Moment::Next) {
            *id = terms.substituted(*id, &mut replaced);
        }
        for (&(variable, _), (alternatives, _)) in
            assignments.iter_mut().filter(|((_, moment), _)| *moment == Moment::Next)
        {
            for each in alternatives.iter_mut() {
                each.condition = terms.substituted(each.condition, &mut replaced);
                if each.first == each.last {
                    each.first =
                        terms.substituted(self.unconfined(terms, variable, each.first), &mut replaced);
                    each.last = each.first;
                }
            }
        }

        // 3. A time that leaves its new range is a fault, and is not lost.
        let keys =
            Vec::from_iter(assignments.keys().copied().filter(|(variable, _)| self.times.contains(variable)));
        for key in keys {
            let (mut alternatives, span) = system.assignments[&key].clone();
            system.confine(key.0, &mut alternatives, span)?;
            system.assignments.insert(key, (alternatives, span));
        }
        Ok(())
    }
}

impl Backend for Clocked {
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>> {
        self.ask(
            problem,
            properties.iter().flat_map(atoms),
            |engine, problem| engine.check_all(problem, properties, budget),
            |verdicts, absolute| verdicts.into_iter().map(|verdict| verdict.map(absolute)).collect(),
        )
    }

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>> {
        let atoms = formula.atoms().copied();
        self.ask(
            problem,
            atoms,
            |engine, problem| engine.mtl_vacuity(problem, formula, budget),
            |found, _| found,
        )
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        self.ask(
            problem,
            formula.atoms().copied(),
            |engine, problem| engine.answer(problem, formula, hole, budget),
            |answer, absolute| match answer {
                Answer::Refuted(found) => {
                    let (trace, run) = found.into_parts();
                    Answer::Refuted(Counterexample::new(trace, absolute(run)))
                }
                other => other,
            },
        )
    }

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        if !is_measurable(context) {
            return Err(Refusal::Unable(
                "in a model's own time, it is not known whether this bound has a finite value",
            ));
        }
        let atoms = context.formula().atoms().copied();
        self.ask(
            problem,
            atoms,
            |engine, problem| engine.finite_bound_exists(problem, context, budget),
            |found, _| found,
        )
    }

    fn delay(
        &mut self,
        problem: &mut Problem,
        extremum: Extremum,
        ends: [&Ctl<Expr>; 2],
        budget: &Budget,
    ) -> Reply<Delay> {
        let atoms = ends.into_iter().flat_map(Ctl::atoms).copied();
        self.ask(
            problem,
            atoms,
            |engine, problem| engine.delay(problem, extremum, ends, budget),
            |found, _| found,
        )
    }

    fn stats(&self) -> Stats {
        let Some(search) = &self.search else { return Stats::default() };
        let stats = search.engine.stats();
        // States with relative times are not the system's own.
        Stats { is_complete: stats.is_complete && search.relative.is_empty(), ..stats }
    }
}
