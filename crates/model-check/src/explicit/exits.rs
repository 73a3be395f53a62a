//! Runs that end at a step which the model does not admit.
//!
//! They are not infinite runs, but may already have broken a formula. So the stored graph is extended: each
//! refused state gets a node, which leads to one where no atom has a value and every run is fair. A violation
//! there is one however the run goes on.

use certes_base::{Budget, StopReason};
use certes_mtl_core::Truth;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::RunOf;
use super::letters::Letters;
use super::product::Lasso;
use super::space::Space;
use crate::graph::{NONE, number};
use crate::{Model, Run, Step};

/// A state that was not admitted, and how it was reached.
pub(super) struct Exit<M: Model> {
    /// `NONE` for an initial state.
    pub(super) source: u32,
    pub(super) label: Option<M::Label>,
    pub(super) state: M::State,
}

/// An atom's value in a state, or on the `step` that leaves it, if there is one. What a model says of a state that it
/// does not admit may well fail, and is then unknown.
pub(super) fn truth<M: Model>(
    model: &M,
    atom: &M::Atom,
    state: &M::State,
    step: Option<Step<'_, M::State, M::Label>>,
) -> Result<Truth, StopReason> {
    let value = match step {
        _ if !model.is_about_steps(atom) => model.holds(atom, state),
        Some(step) => model.holds_on_step(atom, step),
        None => return Ok(Truth::Unknown),
    };
    value.map(Truth::from).or_else(|error| model.stop_reason(&error).map_or(Ok(Truth::Unknown), Err))
}

/// The stored nodes are followed by one for each exit, and then the one beyond. The stored edges are followed by
/// two for each exit, into its node and out of it, and then the loop beyond.
pub(super) struct Extended<'a, M: Model>(pub(super) &'a Space<M>);

impl<M: Model> Extended<'_, M> {
    pub(super) fn nodes(&self) -> usize {
        self.0.graph.nodes() + self.0.exits.len() + 1
    }

    pub(super) fn initial(&self) -> impl Iterator<Item = usize> {
        (0..self.0.initial).chain(self.exits_from(NONE).map(|exit| self.0.graph.nodes() + exit))
    }

    /// Each edge out of a node, with its target.
    pub(super) fn leaving(&self, node: usize) -> impl Iterator<Item = (usize, u32)> {
        let (graph, exits) = (&self.0.graph, self.0.exits.len());
        let (nodes, edges) = (graph.nodes(), graph.targets.len());
        let (stored, entering) =
            if node < nodes { (graph.edges(node), self.exits_from(node as u32)) } else { (0..0, 0..0) };
        let onward = node
            .checked_sub(nodes)
            .map(|exit| (edges + (2 * exit + 1).min(2 * exits), (nodes + exits) as u32));
        (stored.map(|edge| (edge, graph.targets[edge])))
            .chain(entering.map(move |exit| (edges + 2 * exit, (nodes + exit) as u32)))
            .chain(onward)
    }

    fn exits_from(&self, source: u32) -> std::ops::Range<usize> {
        // They are in order of their source, with the initial ones first.
        let (exits, order) = (&self.0.exits, |source: u32| source.wrapping_add(1));
        exits.partition_point(|exit| order(exit.source) < order(source))
            ..exits.partition_point(|exit| order(exit.source) <= order(source))
    }

    /// `None` for an initial state.
    fn step_into<'s>(&'s self, exit: &'s Exit<M>) -> Option<Step<'s, M::State, M::Label>> {
        (exit.source != NONE)
            .then(|| Step::new(&self.0.states[exit.source as usize], exit.label.as_ref(), &exit.state))
    }

    /// Gives a letter to each edge that is not stored. The letters start with the values of `atoms`.
    pub(super) fn add_letters(
        &self,
        model: &M,
        atoms: &IndexSet<M::Atom>,
        letters: &mut Letters,
        budget: &Budget,
    ) -> Result<(), StopReason> {
        let space = self.0;
        number(self.nodes()).and(number(space.graph.targets.len() + 2 * space.exits.len() + 1))?;
        let mut added = IndexSet::new();
        let mut add = |values: Vec<Truth>, duration: u64| {
            let duration = if model.has_clock() { duration } else { 1 };
            letters.of_edge.push((letters.letters.len() + added.insert_full((values, duration)).0) as u32);
        };
        for (index, exit) in space.exits.iter().enumerate() {
            if index.is_multiple_of(256) {
                budget.check()?;
            }
            let entering = self.step_into(exit).map(|Step { from, .. }| {
                atoms.iter().map(|atom| truth(model, atom, from, self.step_into(exit))).collect()
            });
            // Where a time is not known, none may have passed.
            let duration = self.step_into(exit).and_then(|step| super::duration(model, step).ok());
            add(entering.transpose()?.unwrap_or_default(), duration.unwrap_or(0));
            add(atoms.iter().map(|atom| truth(model, atom, &exit.state, None)).collect::<Result<_, _>>()?, 0);
        }
        add(vec![Truth::Unknown; atoms.len()], 1);
        for (values, duration) in added {
            letters.durations.push(duration);
            let those = |wanted| (0..values.len()).filter(|&atom| values[atom] == wanted).collect::<Vec<_>>();
            let mut letter = FixedBitSet::with_capacity(letters.width);
            letter.extend(those(Truth::True));
            letter.extend(letters.conditions.iter().map(|condition| condition.response));
            letters.letters.push(letter);
            letters.unknown.push(those(Truth::Unknown).into_iter().collect());
        }
        Ok(())
    }

    /// The run along a lasso's edges, which is finite if it takes an exit.
    pub(super) fn run(&self, model: &M, lasso: &Lasso) -> RunOf<M> {
        let (space, stored) = (self.0, self.0.graph.targets.len());
        let Some(left_at) = lasso.edges.iter().position(|&edge| edge >= stored) else {
            return space.lasso(model, &lasso.edges, lasso.loop_start);
        };
        let exit = &space.exits[(lasso.edges[left_at] - stored) / 2];
        let steps = || {
            let stored =
                lasso.edges[..left_at].iter().map(|&edge| space.step(space.graph.source(edge), edge));
            stored.chain(self.step_into(exit))
        };
        let (mut states, labels): (Vec<_>, _) =
            steps().map(|step| (step.from.clone(), step.label.cloned())).unzip();
        states.push(exit.state.clone());
        let mut run = Run::new(states, labels, None);
        run.durations = model
            .has_clock()
            .then(|| steps().map(|step| super::duration(model, step).unwrap_or(0)).collect());
        run
    }
}
