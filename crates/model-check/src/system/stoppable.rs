//! A system whose runs may also stop anywhere, and then idle for ever.
//!
//! The engines judge infinite runs. On this system they also see each run that ends, and a property is restated
//! so that nothing after the stop counts against it. One that then fails was broken by a finite run.

use certes_base::Span;
use certes_mtl_core::{Formula, Node, Polarity, TooLarge};

use super::choice::Alternative;
use super::terms::{Id, Primitive};
use super::{Domain, Expr, Moment, System, SystemError, Terms, Type};
use crate::{Fairness, Property, Quantifier};

pub(super) struct Stoppable {
    pub(super) system: System,
    /// Holds in the states after the stop.
    stopped: Id,
    /// Holds of the steps that lead to those.
    idles: Id,
}

impl Stoppable {
    pub(super) fn new(original: &System) -> Result<Self, SystemError> {
        let mut system = System {
            terms: original.terms.fork(),
            assignments: original.assignments.clone(),
            ..System::new()
        };
        let stopped = system.state("(stopped)", Domain::All(Type::Bool))?;
        let stops = system.input("(stops)", Domain::All(Type::Bool))?;
        let idles = system.terms.either(stopped.index(), stops.index());
        let mut stoppable = Self { system, stopped: stopped.index(), idles };
        stoppable.freeze_state(original);
        stoppable.lift_constraints(original);
        stoppable.excuse_fairness(original);

        let system = &mut stoppable.system;
        system.assign(Moment::Initially, stopped, system.terms.boolean(false), Span::default())?;
        system.assign(Moment::Next, stopped, system.terms.expr(idles), Span::default())?;
        Ok(stoppable)
    }

    /// An idle step changes no variable, and evaluates no assignment that could fail.
    fn freeze_state(&mut self, original: &System) {
        let System { terms, assignments, constraints, .. } = &mut self.system;
        let moves = terms.negated(self.idles);
        for (index, _) in original.terms.variables.iter().enumerate().filter(|(_, each)| !each.is_input) {
            let now = terms.variable(index, false);
            if let Some((alternatives, _)) = assignments.get_mut(&(index, Moment::Next)) {
                for alternative in alternatives.iter_mut() {
                    alternative.condition = terms.both(moves, alternative.condition);
                }
                alternatives.push(Alternative { condition: self.idles, first: now, last: now });
            } else {
                let next = terms.variable(index, true);
                let stays = terms.operation(Primitive::Eq, next, now);
                constraints.push((Moment::Next, terms.either(moves, stays)));
            }
        }
    }

    /// Constraints on steps do not bind an idle one.
    fn lift_constraints(&mut self, original: &System) {
        let System { terms, constraints, .. } = &mut self.system;
        for &(moment, condition) in &original.constraints {
            for conjunct in terms.conjuncts(condition) {
                let lifted =
                    if moment == Moment::Next { terms.either(self.idles, conjunct) } else { conjunct };
                constraints.push((moment, lifted));
            }
        }
    }

    /// A run that has stopped owes nothing.
    fn excuse_fairness(&mut self, original: &System) {
        let System { terms, fairness, .. } = &mut self.system;
        fairness.extend(original.fairness.iter().map(|condition| match *condition {
            Fairness::Justice(response) => Fairness::Justice(true_if(terms, self.idles, response)),
            Fairness::Compassion(trigger, response) => Fairness::Compassion(
                false_if(terms, self.idles, trigger),
                true_if(terms, self.idles, response),
            ),
        }));
    }

    /// The property, asking nothing of what comes after the stop.
    pub(super) fn restated(&mut self, property: &Property<Expr>) -> Result<Property<Expr>, TooLarge> {
        Ok(match property {
            Property::Mtl(formula) => Property::Mtl(self.with_kind_atoms(&formula.nnf()?)),
            Property::Ctl(formula) => {
                let stopped = crate::Ctl::atom(self.system.terms.expr(self.stopped));
                Property::Ctl(formula.map_targets(|quantifier, target| match quantifier {
                    Quantifier::All => stopped.clone().or(target),
                    Quantifier::Exists => (!stopped.clone()).and(target),
                }))
            }
            other => other.clone(),
        })
    }

    /// After the stop, each atom takes the value that helps the formula, which has no `<->`.
    fn with_kind_atoms(&mut self, formula: &Formula<Expr>) -> Formula<Expr> {
        let terms = &mut self.system.terms;
        let polarities = formula.polarities();
        let atoms = formula.subformulas().filter(|at| matches!(at.node(), Node::Atom(_)));
        let mut polarities = atoms.map(|at| polarities[at.index()]);
        formula.map(|&atom| {
            let is_past_the_end = if terms.is_about_steps(atom) { self.idles } else { self.stopped };
            match polarities.next().flatten() {
                Some(Polarity::Negative) => false_if(terms, is_past_the_end, atom),
                _ => true_if(terms, is_past_the_end, atom),
            }
        })
    }
}

fn true_if(terms: &mut Terms, condition: Id, atom: Expr) -> Expr {
    let id = terms.either(condition, atom.index());
    terms.expr(id)
}

fn false_if(terms: &mut Terms, condition: Id, atom: Expr) -> Expr {
    let otherwise = terms.negated(condition);
    let id = terms.both(otherwise, atom.index());
    terms.expr(id)
}
