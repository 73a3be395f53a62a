//! A system compiled into a [`Model`], for the explicit engine.

mod backend;
mod code;
mod layout;
mod narrow;
mod plan;
mod search;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::backend::Enumerator;
use self::code::{Compiler, Slot, TooWide, execute};
use self::layout::{Layout, Packed};
use self::plan::Plan;
use self::search::Search;
use super::legs::Legs;
use super::replay::{Problem, Row};
use super::terms::Id;
use super::{Expr, Terms};
use crate::{DeadEnds, Fairness, Model, Run, Sink, Step};

#[derive(Debug)]
pub(super) struct Machine {
    layout: Layout,
    start: Plan,
    step: Plan,
    fairness: Vec<Fairness<Expr>>,
    atoms: FxHashMap<Expr, Atom>,
    /// It is compiled like an atom.
    duration: Option<Expr>,
}

#[derive(Debug)]
struct Atom {
    id: Id,
    compiled: Compiler,
    value: Slot,
    fails: Slot,
    is_about_steps: bool,
}

/// Where an evaluation failed. The plain evaluator says why.
#[derive(Debug, thiserror::Error)]
#[error("an evaluation failed")]
pub(super) struct Failure {
    pub(super) culprit: Culprit,
    pub(super) now: Row,
    pub(super) next: Row,
}

#[derive(Debug)]
pub(super) enum Culprit {
    Start,
    Step,
    Atom(Id),
}

impl Machine {
    pub(super) fn new(problem: &Problem) -> Result<Self, TooWide> {
        let terms = &problem.system.terms;
        Ok(Self {
            layout: Layout::new(terms)?,
            start: Plan::new(terms, &problem.relations.start)?,
            step: Plan::new(terms, &problem.relations.step)?,
            fairness: problem.system.fairness.clone(),
            atoms: FxHashMap::default(),
            duration: problem.duration.map(|id| terms.expr(id)),
        })
    }

    /// Compiles an atom, as must be done before the engine asks about it.
    pub(super) fn prepare(&mut self, terms: &mut Terms, id: Id) -> Result<(), TooWide> {
        if let Entry::Vacant(entry) = self.atoms.entry(terms.expr(id)) {
            let (mut compiled, fails) = (Compiler::default(), terms.fails(id));
            let (value, fails) = (compiled.compile(terms, id)?, compiled.compile(terms, fails)?);
            entry.insert(Atom { id, compiled, value, fails, is_about_steps: terms.uses(id).step() });
        }
        Ok(())
    }

    pub(super) fn legs(&self, terms: &Terms, run: &Run<Packed, Packed>) -> Legs {
        let labels = run.steps().map(|step| step.label).chain([None]);
        let rows = run.states().iter().zip(labels).map(|(state, label)| self.layout.row(state, label));
        Legs::listed(terms, rows, run.loop_start())
    }

    fn value(&self, atom: &Expr, step: Step<'_, Packed, Packed>) -> Result<i128, Failure> {
        let atom = &self.atoms[atom];
        let mut slots = SmallVec::<[i128; 16]>::from_slice(&atom.compiled.slots);
        for (&(variable, is_next), &slot) in &atom.compiled.variables {
            let field = &self.layout.fields[variable];
            let source =
                if field.is_input { step.label } else { Some(if is_next { step.to } else { step.from }) };
            slots[slot as usize] = source.map_or(0, |packed| field.read(packed));
        }
        execute(&atom.compiled.code, &mut slots);
        match slots[atom.fails as usize] {
            0 => Ok(slots[atom.value as usize]),
            _ => Err(self.failure(Culprit::Atom(atom.id), step.from, step.label, step.to)),
        }
    }

    fn failure(&self, culprit: Culprit, from: &Packed, label: Option<&Packed>, to: &Packed) -> Failure {
        Failure { culprit, now: self.layout.row(from, label), next: self.layout.row(to, None) }
    }
}

impl Model for Machine {
    type State = Packed;
    type Label = Packed;
    type Atom = Expr;
    type Error = Failure;

    fn initial(&self, out: &mut Sink<Packed>) -> Result<(), Failure> {
        let found =
            Search::new(&self.start, &self.layout, &[]).run(out, |[state, _]| Packed::from_slice(state));
        found.map_err(|[state, _]| self.failure(Culprit::Start, &state, None, &state))
    }

    fn successors(&self, from: &Packed, out: &mut Sink<(Packed, Packed)>) -> Result<(), Failure> {
        let step = |[state, label]: &[Packed; 2]| (Packed::from_slice(label), Packed::from_slice(state));
        let found = Search::new(&self.step, &self.layout, from).run(out, step);
        found.map_err(|[to, label]| self.failure(Culprit::Step, from, Some(&label), &to))
    }

    fn holds(&self, atom: &Expr, state: &Packed) -> Result<bool, Failure> {
        self.holds_on_step(atom, Step::new(state, None, state))
    }

    fn is_about_steps(&self, atom: &Expr) -> bool {
        self.atoms[atom].is_about_steps
    }

    fn holds_on_step(&self, atom: &Expr, step: Step<'_, Packed, Packed>) -> Result<bool, Failure> {
        Ok(self.value(atom, step)? != 0)
    }

    fn has_clock(&self) -> bool {
        self.duration.is_some()
    }

    fn duration(&self, step: Step<'_, Packed, Packed>) -> Result<u64, Failure> {
        let value = self.duration.map_or(Ok(1), |duration| self.value(&duration, step))?;
        Ok(u64::try_from(value).unwrap_or(u64::MAX))
    }

    fn fairness(&self) -> Vec<Fairness<Expr>> {
        self.fairness.clone()
    }

    fn dead_ends(&self) -> DeadEnds {
        DeadEnds::Ignore
    }

    fn heap_bytes(&self, state: &Packed) -> usize {
        if state.spilled() { 8 * state.len() + 16 } else { 0 }
    }
}
