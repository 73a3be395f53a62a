//! Lowers assignments, constraints and fairness, and interleaves processes.

use std::collections::BTreeMap;

use certes_model_check::Fairness;
use certes_model_check::system::{Domain, Expr, Moment, Op, System, SystemError, Value};
use certes_syntax::{Span, with_stack};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::instantiate::{MAIN, Placed};
use super::names::{Entry, Names, Scope, State, join};
use super::{Lowered, Lowering, Meaning, Target};
use crate::Specification;
use crate::ast::{Form, Id, Item, Module, Tree};
use crate::places::Places;

/// The input that says which process takes a step, under NuSMV's name for it.
const SELECTOR: &str = "_process_selector_";

pub(crate) struct Flattened {
    pub(crate) system: System,
    pub(crate) names: Names,
    pub(crate) specifications: Vec<Specification>,
    /// Where each fairness condition stands, and whether it is a `COMPASSION`.
    pub(crate) fairness: BTreeMap<Span, bool>,
}

#[derive(Default)]
struct Interleaving {
    /// Whether each process takes the step. It is empty if there are none but `main`.
    running: IndexMap<Scope, Expr, FxBuildHasher>,
    /// The next value that each process gives a variable.
    next: IndexMap<Expr, (IndexMap<Expr, Meaning, FxBuildHasher>, Span), FxBuildHasher>,
}

pub(crate) fn lower(
    places: &Places,
    tree: &Tree,
    modules: &[Module],
    replaced: &[(&str, Id)],
    keeps_compassion: bool,
) -> Lowered<Flattened> {
    let (mut system, mut names) = (System::new(), Names::default());
    let mut lowering = Lowering::new(places, tree, &mut names, Target::System(&mut system));
    let hierarchy = lowering.instantiate(modules)?;
    replaced.iter().try_for_each(|&(name, value)| lowering.redefine(name, value))?;
    let mut interleaving = lowering.processes(&hierarchy.processes, modules[0].name.span)?;
    lowering.count_elements()?;
    lowering.check_entries(|entry| matches!(entry, Entry::Variable(..)))?;
    let (mut specifications, mut fairness) = (Vec::new(), BTreeMap::new());
    for &Placed { item, scope, process } in &hierarchy.placed {
        match *item {
            Item::Assign { moment, target, value, span } => {
                let (target, value) = (lowering.meaning(target, scope)?, lowering.meaning(value, scope)?);
                lowering.assign(&mut interleaving, (moment, process, span), &target, value)?;
            }
            Item::Constraint(moment, id) => {
                let condition = lowering.condition(id, scope)?;
                lowering.change(tree.span(id), |system| system.constrain(moment, condition))?;
            }
            Item::Justice(id) => {
                let justice = Fairness::Justice(lowering.condition(id, scope)?);
                lowering.change(tree.span(id), |system| system.assume_fair(justice))?;
                fairness.insert(tree.span(id), false);
            }
            Item::Compassion(trigger, response) => {
                let span = tree.span(trigger).to(tree.span(response));
                fairness.insert(span, true);
                let compassion = Fairness::Compassion(
                    lowering.condition(trigger, scope)?,
                    lowering.condition(response, scope)?,
                );
                if keeps_compassion {
                    lowering.change(span, |system| system.assume_fair(compassion))?;
                }
            }
            Item::Specification(ref written) => specifications.push(lowering.specification(written, scope)?),
            _ => {}
        }
    }
    lowering.interleave(interleaving)?;
    // A definition that nothing uses is still checked, unless it only names an instance.
    lowering.check_entries(|entry| matches!(*entry, Entry::Define(value, _) if !is_name(tree, value)))?;
    lowering.refuse_ambiguous_remainders()?;
    specifications.sort_by_key(Specification::keyword);
    Ok(Flattened { system, names, specifications, fairness })
}

fn is_name(tree: &Tree, id: Id) -> bool {
    matches!(tree.nodes[id].form, Form::Name(_) | Form::Member(_) | Form::This)
}

impl Lowering<'_> {
    fn check_entries(&mut self, picks: impl Fn(&Entry) -> bool) -> Lowered<()> {
        for index in 0..self.names.table.len() {
            if picks(&self.names.table[index].entry) {
                self.entry(index, self.names.table[index].span)?;
            }
        }
        Ok(())
    }

    fn processes(&mut self, processes: &[Scope], span: Span) -> Lowered<Interleaving> {
        let mut interleaving = Interleaving::default();
        if processes == [MAIN] {
            return Ok(interleaving);
        }
        let label = |&scope: &Scope| {
            Value::from(if scope == MAIN { "main" } else { self.names.scopes[scope].as_str() })
        };
        let labels = Vec::from_iter(processes.iter().map(label));
        if labels[1..].contains(&labels[0]) {
            return Err(self.places.error(span, "a process cannot be called `main`"));
        }
        let selector =
            self.change(span, |system| system.input(SELECTOR, Domain::Enumeration(labels.clone())))?;
        for (&scope, label) in processes.iter().zip(labels) {
            let running = self.build(span, |terms| terms.constant(label))?;
            let running = self.binary(Op::Eq, selector, running, span)?;
            let name = join(&self.names.scopes[scope], "running");
            let declared_at = self.names.table.get(&name).map_or(span, |named| named.span);
            let index = self.enter(name, Entry::Running, declared_at)?;
            self.names.table[index].state = State::Done(Meaning::One(running), None);
            interleaving.running.insert(scope, running);
        }
        Ok(interleaving)
    }

    fn assign(
        &mut self,
        interleaving: &mut Interleaving,
        at: (Moment, Scope, Span),
        target: &Meaning,
        value: Meaning,
    ) -> Lowered<()> {
        let (moment, process, span) = at;
        let ty = self.type_of(target);
        match (target, self.beside(value, ty, span)?) {
            (Meaning::Array(first, targets), Meaning::Array(own, values))
                if (*first, targets.len()) == (own, values.len()) =>
            {
                let mut pairs = targets.iter().zip(values.iter());
                pairs.try_for_each(|(target, value)| {
                    with_stack(|| self.assign(interleaving, at, target, value.clone()))
                })
            }
            (Meaning::Array(..), _) => {
                Err(self.places.error(span, "an array can be assigned only an array with the same indices"))
            }
            (Meaning::Set(_), _) => Err(self.places.error(span, SystemError::NotAssignable.to_string())),
            (&Meaning::One(variable), value) => match interleaving.running.get(&process) {
                Some(&running) if moment == Moment::Next => {
                    let (given, _) =
                        interleaving.next.entry(variable).or_insert_with(|| (IndexMap::default(), span));
                    match given.insert(running, value) {
                        Some(_) => Err(self.places.error(span, "one process assigns this twice")),
                        None => Ok(()),
                    }
                }
                _ => {
                    let value = self.as_set(value, span)?;
                    self.change(span, |system| system.assign(moment, variable, value, span))
                }
            },
        }
    }

    /// A variable that some process assigns keeps its value while another runs.
    fn interleave(&mut self, interleaving: Interleaving) -> Lowered<()> {
        for (variable, (given, span)) in interleaving.next {
            let value = self.first_of(given.into_iter().collect(), Meaning::One(variable), span)?;
            let value = self.as_set(value, span)?;
            self.change(span, |system| system.assign(Moment::Next, variable, value, span))?;
        }
        Ok(())
    }
}
