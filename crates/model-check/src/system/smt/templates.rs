//! The strongest invariant of some fixed forms: equations, bounds and truth values, each under a guard.
//!
//! It starts from `false`. The solver finds a state that is reachable from it and does not meet it, and it is widened
//! to take that state in, until there is none. The equations are those of Karr's analysis.

use certes_smt_bridge::{Op, Sort, Substitution, Term, View};
use indexmap::IndexSet;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashSet;

use super::encode::Encoded;
use super::line::{Line, takes};
use super::linear::{Constraint, Sign, Sum};
use super::link::{GaveUp, Solved, switch};
use super::machine::Machine;
use super::projection::{Point, is_number, number};
use super::team::{Member, Round, Turn};
use crate::system::terms::Number;

/// All guards together have about this many facts at most.
const MOST_FACTS: usize = 1500;
const MOST_RELATED: usize = 24;
const MOST_PAIRED: usize = 5;
const MOST_FORMS: usize = 24;
const MOST_THRESHOLDS: usize = 12;
/// A conditional gives at most this many forms.
const MOST_BRANCHES: usize = 4;
/// Its queries are larger than IC3's.
const WORK_OF_A_QUERY: usize = 4;

pub(super) struct Templates {
    line: Line,
    shift: Substitution,
    /// The sums that get upper bounds.
    forms: Vec<Sum>,
    /// A bound that has to rise goes to the next of these.
    thresholds: Vec<Number>,
    regions: Vec<Region>,
    /// The guards and their facts are about the states that meet this.
    is_covered: Term,
    has_all_starts: bool,
    is_done: bool,
}

/// What the states have in common that meet a guard.
struct Region {
    guard: Term,
    /// `None` until there has been such a state.
    facts: Option<Facts>,
    /// The facts as terms.
    stated: Vec<Term>,
}

struct Facts {
    truths: Vec<Term>,
    /// Sums that are 0.
    equations: Vec<Sum>,
    /// By the position of their forms.
    bounds: Vec<(usize, Number)>,
}

/// The sums over state variables that a number may be, whatever its conditions and inputs.
fn branches(term: &Term, states: &FxHashSet<&Term>, depth: usize) -> Vec<Sum> {
    let of = |operand| branches(operand, states, depth + 1);
    let combined = |left: Vec<Sum>, factor: Number, right: Vec<Sum>| {
        let sums = left.iter().flat_map(|left| right.iter().map(|right| left.clone().plus(&factor, right)));
        Vec::from_iter(sums.take(MOST_BRANCHES))
    };
    match term.view() {
        _ if states.contains(term) => vec![Sum::variable(term)],
        _ if depth > 6 => vec![Sum::default()],
        View::Apply(Op::Ite, [_, then, otherwise]) => {
            of(otherwise).into_iter().chain(of(then)).take(MOST_BRANCHES).collect()
        }
        View::Apply(Op::Add, operands) => operands
            .iter()
            .fold(vec![Sum::default()], |sums, operand| combined(sums, Number::one(), of(operand))),
        View::Apply(Op::Sub | Op::Eq | Op::Lt | Op::Le, [left, right]) => {
            combined(of(left), -Number::one(), of(right))
        }
        View::Apply(Op::Mul, [operand, factor]) if let Some(factor) = number(factor) => {
            combined(vec![Sum::default()], factor, of(operand))
        }
        View::Apply(Op::ToReal, [operand]) => of(operand),
        _ => vec![Sum::default()],
    }
}

/// The forms that the machine compares, and its constants.
fn vocabulary(machine: &Machine) -> (IndexSet<Sum>, IndexSet<Number>) {
    let states = FxHashSet::from_iter(machine.states());
    let mut forms = IndexSet::new();
    let mut constants = IndexSet::from([Number::zero(), Number::one()]);
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter([&machine.step, &machine.start].into_iter().chain(&machine.predicates));
    while let Some(term) = pending.pop() {
        constants.extend(number(term).map(|constant| constant.abs()));
        if let View::Apply(op, operands) = term.view()
            && seen.insert(term)
        {
            if matches!(op, Op::Eq | Op::Lt | Op::Le) && is_number(&operands[0]) {
                forms.extend(
                    branches(term, &states, 0)
                        .into_iter()
                        .filter(|sum| sum.terms.len() > 1)
                        .map(Sum::primitive),
                );
            }
            pending.extend(operands);
        }
    }
    (forms, constants)
}

impl Templates {
    pub(super) fn new(mut line: Line) -> Solved<Self> {
        line.extend(1)?;
        let machine = line.machine.clone();
        let numbers =
            Vec::from_iter(machine.states().iter().filter(|state| is_number(state)).map(Sum::variable));
        let (compared, constants) = vocabulary(&machine);
        let mut forms =
            IndexSet::<Sum>::from_iter(numbers.iter().cloned().chain(compared.into_iter().take(MOST_FORMS)));
        for (position, first) in numbers.iter().enumerate().filter(|_| numbers.len() <= MOST_PAIRED) {
            forms.extend(numbers[..position].iter().map(|second| first.clone().minus(second)));
        }
        let forms = Vec::from_iter(IndexSet::<Sum>::from_iter(
            forms.iter().flat_map(|form| [form.clone(), form.negated()]),
        ));
        let mut thresholds = Vec::from_iter(
            constants.iter().take(MOST_THRESHOLDS).flat_map(|constant| [constant.clone(), -constant]),
        );
        thresholds.sort();

        let flags = Vec::from_iter(
            machine
                .states()
                .iter()
                .filter(|state| *state.sort() == Sort::Bool && machine.first.as_ref() != Some(state)),
        );
        let mut guards = vec![Term::bool(true)];
        for &flag in &flags {
            guards.extend([flag.clone(), flag.not()?]);
        }
        guards.truncate((MOST_FACTS / (1 + forms.len() + flags.len())).max(1));
        let regions =
            guards.into_iter().map(|guard| Region { guard, facts: None, stated: vec![Term::bool(false)] });
        // What a first state remembers is mostly arbitrary, and that it is the first already says all about it.
        let is_covered = machine.first.as_ref().map_or(Ok(Term::bool(true)), Term::not)?;
        Ok(Self {
            shift: machine.shift(1)?,
            forms,
            thresholds,
            regions: regions.collect(),
            has_all_starts: machine.first.is_some(),
            is_covered,
            is_done: false,
            line,
        })
    }

    fn lemmas(&self) -> Encoded<Vec<Term>> {
        let known = FxHashSet::from_iter(&self.regions[0].stated);
        let lemma = |(position, region): (usize, &Region)| {
            let own = region
                .stated
                .iter()
                .filter(|fact| (position == 0 || !known.contains(fact)) && **fact != region.guard);
            self.is_covered.and(&region.guard)?.implies(&Term::all(own.cloned())?)
        };
        let mut lemmas = self.regions.iter().enumerate().map(lemma).collect::<Encoded<Vec<_>>>()?;
        lemmas.retain(|lemma| lemma.as_bool() != Some(true));
        Ok(lemmas)
    }

    /// A state outside the invariant that is initial, or else follows one inside.
    fn outsider(&mut self, invariant: Term) -> Solved<Option<Point>> {
        let machine = self.line.machine.clone();
        let position = usize::from(self.has_all_starts);
        let question = match self.has_all_starts {
            true => Term::all([takes(0), self.shift.apply(&invariant).not()?, invariant])?,
            false => switch("start", 0).and(&invariant.not()?)?,
        };
        self.line.session.push();
        let mut ask = || {
            self.line.session.assert(&question)?;
            match self.line.is_satisfiable(&[])? {
                true => Ok(Some(machine.point(&self.line.rows(position..=position)?)?)),
                false => Ok(None),
            }
        };
        let found = ask();
        self.line.session.pop()?;
        found
    }

    fn first_facts(&self, point: &mut Point) -> Option<Facts> {
        let states = self.line.machine.states();
        let flags = states.iter().filter(|state| *state.sort() == Sort::Bool).take(MOST_FACTS);
        let truths = flags.map(|flag| flag.equals(&point.value(flag)).ok()).collect::<Option<_>>()?;
        let numbers = states.iter().filter(|state| is_number(state)).take(MOST_RELATED);
        let equations = numbers
            .map(|state| Some(Sum::variable(state).shifted(&-point.number(state)?)))
            .collect::<Option<_>>()?;
        let bounds = self
            .forms
            .iter()
            .enumerate()
            .map(|(position, form)| Some((position, self.raised(&point.sum(form)?))));
        let bounds = bounds
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .filter_map(|(position, bound)| Some((position, bound?)));
        Some(Facts { truths, equations, bounds: bounds.collect() })
    }

    fn raised(&self, value: &Number) -> Option<Number> {
        self.thresholds.iter().find(|&threshold| threshold >= value).cloned()
    }

    /// Gives whether anything changed.
    fn widen(&self, facts: &mut Facts, point: &mut Point) -> Option<bool> {
        let size = facts.truths.len() + facts.equations.len();
        facts.truths.retain(|truth| point.truth(truth) == Some(true));
        // One equation that the point breaks is spent on making it meet the others.
        let errors =
            facts.equations.iter().map(|equation| point.sum(equation)).collect::<Option<Vec<_>>>()?;
        let broken = (0..errors.len()).filter(|&position| !errors[position].is_zero());
        if let Some(spent) = broken.min_by_key(|&position| facts.equations[position].terms.len()) {
            let pivot = facts.equations[spent].clone();
            for (equation, error) in facts.equations.iter_mut().zip(&errors) {
                *equation = std::mem::take(equation).plus(&(-error / &errors[spent]), &pivot).primitive();
            }
            facts.equations.remove(spent);
        }
        let mut has_changed = size > facts.truths.len() + facts.equations.len();
        for (position, bound) in std::mem::take(&mut facts.bounds) {
            let value = point.sum(&self.forms[position])?;
            has_changed |= value > bound;
            facts.bounds.extend(
                if value > bound { self.raised(&value) } else { Some(bound) }.map(|bound| (position, bound)),
            );
        }
        Some(has_changed)
    }

    fn take_in(&mut self, point: &mut Point) -> Solved<()> {
        let unreadable = || GaveUp::because("a state has a value that is no number");
        for position in 0..self.regions.len() {
            if point.truth(&self.regions[position].guard) != Some(true) {
                continue;
            }
            let (facts, has_changed) = match self.regions[position].facts.take() {
                Some(mut facts) => {
                    let has_changed = self.widen(&mut facts, point).ok_or_else(unreadable)?;
                    (facts, has_changed)
                }
                None => (self.first_facts(point).ok_or_else(unreadable)?, true),
            };
            if has_changed {
                let equations = facts.equations.iter().map(|sum| Constraint::new(sum.clone(), Sign::Zero));
                let bounds = facts
                    .bounds
                    .iter()
                    .map(|(form, bound)| Constraint::at_most(self.forms[*form].clone(), bound));
                let linear = equations.chain(bounds).map(|constraint| constraint.term());
                self.regions[position].stated =
                    facts.truths.iter().cloned().map(Ok).chain(linear).collect::<Encoded<_>>()?;
            }
            self.regions[position].facts = Some(facts);
        }
        Ok(())
    }
}

impl Member for Templates {
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.line);
    }

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if self.is_done || self.work() >= round.limits.effort {
            return Ok(Turn::Spent);
        }
        round.teach(&mut self.line)?;
        let lemmas = self.lemmas()?;
        match self.outsider(Term::all(lemmas.iter().cloned())?)? {
            Some(mut point) => self.take_in(&mut point)?,
            None if self.has_all_starts => {
                round.lemmas().extend(lemmas);
                self.is_done = true;
            }
            None => self.has_all_starts = true,
        }
        Ok(Turn::Busy)
    }

    fn work(&self) -> usize {
        WORK_OF_A_QUERY * self.line.queries
    }
}
