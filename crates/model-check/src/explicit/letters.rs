//! The values of atoms on a stored graph.

use certes_base::Budget;
use certes_mtl_core::Interval;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::HaltOf;
use super::space::Space;
use super::workers::in_blocks;
use crate::graph::{Condition, Marked, NONE};
use crate::{Fairness, Model};

/// A space with its steps, and each atom evaluated on it at most once.
pub(super) struct Labelled<M: Model> {
    pub(super) space: Space<M>,
    /// Over edges for an atom about steps, and otherwise over states.
    values: FxHashMap<M::Atom, FixedBitSet>,
}

/// For each edge, the values of some atoms and then of the fairness conditions' atoms.
pub(super) struct Letters {
    pub(super) of_edge: Vec<u32>,
    pub(super) letters: Vec<FixedBitSet>,
    /// For each letter, the atoms that have no value in it.
    pub(super) unknown: Vec<FixedBitSet>,
    /// For each letter, how long its steps take.
    pub(super) durations: Vec<u64>,
    pub(super) conditions: Vec<Condition>,
    /// The number of values in a letter.
    pub(super) width: usize,
}

impl Letters {
    pub(super) fn on<'a, M: Model>(&'a self, space: &'a Space<M>) -> Marked<'a> {
        Marked {
            graph: &space.graph,
            set_of: &self.of_edge,
            sets: &self.letters,
            conditions: &self.conditions,
        }
    }
}

impl<M: Model> Labelled<M> {
    pub(super) fn new(space: Space<M>) -> Self {
        Self { space, values: FxHashMap::default() }
    }

    pub(super) fn values(
        &mut self,
        model: &M,
        atom: &M::Atom,
        budget: &Budget,
    ) -> Result<&FixedBitSet, HaltOf<M>> {
        if !self.values.contains_key(atom) {
            let (space, on_steps) = (&self.space, model.is_about_steps(atom));
            let mut values = FixedBitSet::with_capacity(if on_steps {
                space.graph.targets.len()
            } else {
                space.states.len()
            });
            let blocks = in_blocks(
                0..space.states.len(),
                budget.jobs().get(),
                |states| {
                    budget.check()?;
                    let mut holding = Vec::new();
                    for state in states {
                        let failure = |error| space.failure(model, state, error);
                        if on_steps {
                            for edge in space.graph.edges(state) {
                                holding.push(
                                    model.holds_on_step(atom, space.step(state, edge)).map_err(failure)?,
                                );
                            }
                        } else {
                            holding.push(model.holds(atom, &space.states[state]).map_err(failure)?);
                        }
                    }
                    Ok::<_, HaltOf<M>>(holding)
                },
                Result::is_err,
            );
            let blocks = blocks.into_iter().collect::<Result<Vec<_>, _>>()?;
            values.extend(blocks.iter().flatten().enumerate().filter(|(_, holds)| **holds).map(|(at, _)| at));
            self.values.insert(atom.clone(), values);
        }
        Ok(&self.values[atom])
    }

    pub(super) fn letters(
        &mut self,
        model: &M,
        mut atoms: Vec<M::Atom>,
        budget: &Budget,
    ) -> Result<Letters, HaltOf<M>> {
        let mut mark = |atom| {
            atoms.push(atom);
            atoms.len() - 1
        };
        let conditions = Vec::from_iter(model.fairness().into_iter().map(|fairness| match fairness {
            Fairness::Justice(atom) => Condition { trigger: None, response: mark(atom) },
            Fairness::Compassion(trigger, response) => {
                Condition { trigger: Some(mark(trigger)), response: mark(response) }
            }
        }));
        let mut letters = vec![FixedBitSet::with_capacity(atoms.len())];
        let mut ids = vec![0; self.space.states.len()];
        for on_steps in [false, true] {
            if on_steps {
                ids = self.space.graph.all_edges().map(|(state, _)| ids[state]).collect();
            }
            for (bit, atom) in
                atoms.iter().enumerate().filter(|(_, atom)| model.is_about_steps(atom) == on_steps)
            {
                letters = refine(&mut ids, &letters, bit, self.values(model, atom, budget)?);
            }
        }
        let mut durations = vec![1; letters.len()];
        if model.has_clock() {
            let mut timed = IndexSet::<_, FxBuildHasher>::default();
            for (state, edge) in self.space.graph.all_edges() {
                if edge.is_multiple_of(1 << 12) {
                    budget.check()?;
                }
                let duration = super::duration(model, self.space.step(state, edge));
                let duration = duration.map_err(|error| self.space.failure(model, state, error))?;
                ids[edge] = timed.insert_full((ids[edge], duration.min(Interval::MAX_BOUND))).0 as u32;
            }
            (letters, durations) =
                timed.into_iter().map(|(id, duration)| (letters[id as usize].clone(), duration)).unzip();
        }
        let unknown = vec![FixedBitSet::new(); letters.len()];
        Ok(Letters { of_edge: ids, letters, unknown, durations, conditions, width: atoms.len() })
    }

    /// Whether some fair cycle takes no time.
    pub(super) fn time_can_stop(&mut self, model: &M, budget: &Budget) -> Result<bool, HaltOf<M>> {
        let letters = self.letters(model, Vec::new(), budget)?;
        let instant =
            self.space.graph.edge_set(|_, edge| letters.durations[letters.of_edge[edge] as usize] == 0);
        Ok(!letters.on(&self.space).fair_edges(instant, budget)?.is_clear())
    }
}

/// Splits each letter by one more atom, and keeps only the letters that occur.
fn refine(ids: &mut [u32], letters: &[FixedBitSet], bit: usize, values: &FixedBitSet) -> Vec<FixedBitSet> {
    let (mut renumbered, mut refined) = (vec![[NONE; 2]; letters.len()], Vec::new());
    for (index, id) in ids.iter_mut().enumerate() {
        let new = &mut renumbered[*id as usize][usize::from(values[index])];
        if *new == NONE {
            *new = refined.len() as u32;
            let mut letter = letters[*id as usize].clone();
            letter.set(bit, values[index]);
            refined.push(letter);
        }
        *id = *new;
    }
    refined
}
