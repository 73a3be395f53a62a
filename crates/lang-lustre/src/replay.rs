//! Runs the interpreter on an engine's run, before anyone sees that.

use certes_model_check::system::{SystemRun, Value};
use certes_model_check::{Budget, StopReason};
use rustc_hash::FxHashMap;

use crate::ast::{Id, Node, Tree};
use crate::data::Data;
use crate::interpret::{Instant, Interpreter};

/// A run of a node, as the interpreter computed it from its inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instants {
    names: Vec<String>,
    rows: Vec<Vec<Option<Value>>>,
    loop_start: Option<usize>,
}

impl Instants {
    /// The node's inputs, outputs and local variables. Each field and element is one, as in `wheel[2].speed`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// For each instant, the value of each name. One is absent where it does not exist, as after a division by zero
    /// that nothing reads, or where the run does not depend on it.
    pub fn rows(&self) -> &[Vec<Option<Value>>] {
        &self.rows
    }

    /// The value of a name at an instant.
    pub fn value(&self, name: &str, instant: usize) -> Option<&Value> {
        self.rows.get(instant)?[self.names.iter().position(|other| other == name)?].as_ref()
    }

    /// The instant that follows the last, if the run repeats.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }
}

/// What the interpreter made of a run.
pub(crate) struct Replay {
    pub(crate) instants: Instants,
    /// For each instant, the value of each atom.
    pub(crate) atoms: Vec<Vec<Option<bool>>>,
    pub(crate) last: Option<Instant>,
    /// Whether every assertion and assumption was met, and a second lap of a loop had the atoms of the first.
    pub(crate) is_run: bool,
}

pub(crate) fn replay(
    (tree, node): (&Tree, &Node),
    choices: &FxHashMap<String, Data<String>>,
    atoms: &[Id],
    run: &SystemRun,
    budget: &Budget,
) -> Result<Replay, StopReason> {
    let mut interpreter = Interpreter::new(tree, node);
    let instants = Instants { loop_start: run.loop_start(), ..Instants::default() };
    let mut replay = Replay { instants, atoms: Vec::new(), last: None, is_run: true };
    let second_lap = run.steps().enumerate().skip(run.loop_start().unwrap_or(usize::MAX));
    for (position, step) in run.steps().enumerate().chain(second_lap) {
        budget.check()?;
        // Only the first state is consulted, so that what the engine's later states hold is not taken on trust.
        let chosen = |name: &String| {
            step.label.and_then(|inputs| inputs.get(name)).or(run.states()[0].get(name)).cloned()
        };
        let choose = |key: &str| choices.get(key).map_or(Data::Leaf(None), |names| names.map(&mut &chosen));
        let instant = interpreter.step(atoms, &choose);
        replay.is_run &= instant.meets_premises;
        if let Some(before) = replay.atoms.get(position) {
            replay.is_run &= *before == instant.atoms;
            continue;
        }
        replay.instants.push(node, &instant);
        replay.atoms.push(instant.atoms.clone());
        replay.last = Some(instant);
    }
    Ok(replay)
}

impl Instants {
    fn push(&mut self, node: &Node, instant: &Instant) {
        let mut row = vec![None; self.names.len()];
        let mut expected = 0;
        for (name, value) in node.variables.keys().zip(&instant.values) {
            for (name, value) in value.named(name).leaves() {
                // A whole array that does not exist has no elements, so an instant may lack names or bring new ones.
                let is_next = self.names.get(expected) == Some(name);
                let known =
                    if is_next { Some(expected) } else { self.names.iter().position(|other| other == name) };
                let position = known.unwrap_or_else(|| {
                    self.names.push(name.clone());
                    self.rows.iter_mut().chain([&mut row]).for_each(|row| row.push(None));
                    self.names.len() - 1
                });
                row[position].clone_from(value);
                expected = position + 1;
            }
        }
        self.rows.push(row);
    }
}
