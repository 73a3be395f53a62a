//! Runs on seeded random inputs: the states that they pass at the heads of loops, and the checks that they fail.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Failure, Frame, Halt, Machine, Store};
use crate::program::Item;
use crate::{BigInt, BigRational, Budget, Expr, Program, Stmt, Type, Value, Var};

const MAX_SAMPLES: usize = 120;
/// So that the samples of a loop come from many runs.
const SAMPLES_OF_A_RUN: usize = 10;
/// What evaluating one guess in one state may take.
const STEPS_OF_A_GUESS: u64 = 5_000;

/// An execution, as what the interpreter must be told to repeat it.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) owner: Item,
    pub(crate) inputs: Vec<(Var, Value)>,
    pub(crate) choices: Vec<(Var, Value)>,
}

/// A state at the head of a loop.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    now: Store,
    entry: Store,
    /// Whether the body has not run yet.
    pub(crate) is_first: bool,
}

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    runs: usize,
    steps_of_a_run: u64,
    steps: u64,
    /// Most numbers are at most this.
    magnitude: i64,
}

impl Effort {
    /// Many short runs, for their states.
    pub(crate) const SAMPLING: Self = Self { runs: 200, steps_of_a_run: 1_500, steps: 12_000, magnitude: 9 };
    /// Some long ones too, for a failure.
    pub(crate) const TESTING: Self =
        Self { runs: 500, steps_of_a_run: 60_000, steps: 400_000, magnitude: 40 };
}

#[derive(Debug, Default)]
pub(crate) struct Trials {
    /// By the address of the loop.
    pub(crate) samples: FxHashMap<usize, Vec<Sample>>,
    /// The first run that failed each check.
    pub(crate) failures: Vec<(Run, Failure)>,
    seen: FxHashSet<(usize, Vec<Value>)>,
}

/// What the interpreter tells of each visit to the head of a loop.
pub(super) struct Visit<'a> {
    pub(super) address: usize,
    pub(super) iteration: usize,
    pub(super) is_last: bool,
    pub(super) frame: &'a Frame,
}

/// The values of one run. Preconditions often relate inputs, so they share a size and a style.
struct Dice<'a> {
    rng: Rng,
    constants: &'a [BigInt],
    magnitude: i64,
    size: usize,
    is_sorted: bool,
    is_natural: bool,
    /// How likely a truth value is true. A loop on one runs long only if that is high.
    bias: f64,
}

impl<'a> Dice<'a> {
    fn new(seed: u64, constants: &'a [BigInt], magnitude: i64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(0..7);
        let is_sorted = rng.bool();
        let is_natural = rng.u8(0..3) > 0;
        let bias = [0.5, 0.8, 0.95, 0.99][rng.usize(0..4)];
        Self { rng, constants, magnitude, size, is_sorted, is_natural, bias }
    }

    fn integer(&mut self) -> BigInt {
        let least = if self.is_natural { 0 } else { -self.magnitude };
        match self.rng.u8(0..8) {
            0 => self.size.into(),
            1 | 2 if !self.constants.is_empty() => {
                &self.constants[self.rng.usize(..self.constants.len())] + self.rng.i64(-1..=1)
            }
            3 | 4 => self.rng.i64(least.max(-2)..=3).into(),
            5 => (4 * self.rng.i64(least..=self.magnitude) + self.rng.i64(0..4)).into(),
            _ => self.rng.i64(least..=self.magnitude).into(),
        }
    }

    fn values(&mut self, ty: &Type, depth: usize) -> Option<Vec<Value>> {
        let count = if depth == 0 && self.rng.u8(0..4) > 0 {
            self.size
        } else {
            self.rng.usize(0..4usize.saturating_sub(depth).max(1))
        };
        (0..count).map(|_| self.value(ty, depth + 1)).collect()
    }

    fn value(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        Some(match ty {
            Type::Bool => Value::Bool(self.rng.f64() < self.bias),
            Type::Real => Value::Real(BigRational::new(self.integer(), self.rng.i64(1..=2).into())),
            Type::Range(least, greatest) => {
                let number = least.iter().fold(self.integer(), |number, least| number.max((**least).clone()));
                Value::Int(greatest.iter().fold(number, |number, most| number.min((**most).clone())))
            }
            Type::Int | Type::Machine { .. } => Value::Int(ty.wrap(self.integer())),
            Type::Seq(element) => {
                let mut items = self.values(element, depth)?;
                if self.is_sorted {
                    items.sort();
                }
                Value::Seq(Arc::new(items))
            }
            Type::Map(key, value) => Value::Map(Arc::new(
                self.values(key, depth)?.into_iter().zip(self.values(value, depth)?).collect(),
            )),
            Type::TotalMap(key, value) => {
                let default = self.value(value, depth + 1)?;
                let entries = self.values(key, depth)?.into_iter().zip(self.values(value, depth)?);
                Value::total_map(default, entries)
            }
            // A recursive one must end.
            Type::Data(data) if depth < 8 => {
                let variant = self.rng.usize(..data.variants().len());
                let fields: Option<_> =
                    data.field_types(variant).iter().map(|field| self.value(field, depth + 1)).collect();
                Value::Data(data.variants()[variant].name.clone(), fields?)
            }
            Type::Abstract(name) => Value::Abstract(format!("{name}#{}", self.rng.u8(0..4)).into()),
            Type::Data(_) | Type::Itself => return None,
        })
    }
}

impl Program {
    /// The integer literals of an item, ascending.
    pub(crate) fn constants(&self, owner: Item) -> Vec<BigInt> {
        let exprs: Vec<&Expr> = match owner {
            Item::Procedure(at) => self.parts().procedures[at].expressions().collect(),
            Item::Function(at) => self.parts().functions[at].expressions().collect(),
        };
        let constant = |part: &Expr| match (part.as_literal(), part.as_operation()) {
            (Some(Value::Int(number)), _) => Some(number.clone()),
            (_, Some((crate::Op::Neg, [operand]))) if let Some(Value::Int(number)) = operand.as_literal() => {
                Some(-number)
            }
            _ => None,
        };
        let constants = std::collections::BTreeSet::from_iter(
            exprs.into_iter().flat_map(Expr::parts).filter_map(constant),
        );
        Vec::from_iter(constants)
    }

    /// The parameters, and the globals that the item does not declare itself.
    pub(crate) fn inputs(&self, owner: Item) -> Vec<&Var> {
        match owner {
            Item::Function(at) => self.parts().functions[at].function.parameters().iter().collect(),
            Item::Procedure(at) => {
                let procedure = &self.parts().procedures[at];
                let declared = FxHashSet::from_iter(procedure.statements().flat_map(Stmt::declared));
                let globals = self.analysis()[owner].globals.iter().filter(|var| !declared.contains(var));
                procedure.parameter_vars().chain(globals).collect()
            }
        }
    }
}

impl Trials {
    pub(crate) fn run(&mut self, program: &Program, owner: Item, effort: Effort, budget: &Budget) {
        let constants = program.constants(owner);
        let vars = program.inputs(owner);
        let mut steps_left = effort.steps;
        let mut is_deterministic = false;
        for seed in (0..effort.runs as u64).take_while(|_| budget.check().is_ok()) {
            let mut dice = Dice::new(seed, &constants, effort.magnitude);
            let inputs: Option<Vec<_>> =
                vars.iter().map(|&var| Some((var.clone(), dice.value(var.ty(), 0)?))).collect();
            let Some(inputs) = inputs else { continue };
            let mut choices = Vec::new();
            let mut choose = |var: &Var| {
                let value = dice.value(var.ty(), 0)?;
                choices.push((var.clone(), value.clone()));
                Some(value)
            };
            let quota = if is_deterministic { MAX_SAMPLES } else { SAMPLES_OF_A_RUN };
            let mut taken = FxHashMap::default();
            let mut observe = |visit: Visit<'_>| self.observe(&visit, quota, &mut taken);
            let Ok(mut machine) = Machine::new(program, &inputs, &mut choose, budget) else { continue };
            machine.observer = Some(&mut observe);
            machine.max_steps = if is_deterministic {
                steps_left.min(10 * effort.steps_of_a_run)
            } else {
                effort.steps_of_a_run
            };
            let ending = machine.start(owner);
            steps_left = steps_left.saturating_sub(machine.steps);
            let is_fixed = inputs.is_empty() && choices.is_empty();
            if let Err(Halt::Failed(failure)) = ending
                && self.failures.iter().all(|(_, known)| known.site != failure.site)
            {
                self.failures.push((Run { owner, inputs, choices }, *failure));
            }
            // With nothing to choose there is one run, which is worth following further.
            if steps_left == 0 || std::mem::replace(&mut is_deterministic, is_fixed) {
                break;
            }
        }
    }

    fn observe(&mut self, visit: &Visit<'_>, quota: usize, taken: &mut FxHashMap<usize, usize>) {
        let taken = taken.entry(visit.address).or_default();
        let samples = self.samples.entry(visit.address).or_default();
        let is_due = visit.iteration < quota / 3 || visit.iteration.is_power_of_two();
        let has_room = samples.len() < MAX_SAMPLES && *taken < quota + 2 * usize::from(visit.is_last);
        if (is_due || visit.is_last)
            && has_room
            && self.seen.insert((visit.address, visit.frame.now.values().cloned().collect()))
        {
            *taken += 1;
            let Frame { now, entry, .. } = visit.frame;
            samples.push(Sample { now: now.clone(), entry: entry.clone(), is_first: visit.iteration == 0 });
        }
    }
}

impl Sample {
    /// The values of expressions in this state.
    pub(crate) fn evaluate<'e>(
        &self,
        program: &Program,
        exprs: impl Iterator<Item = &'e Expr>,
    ) -> Vec<Result<Value, Halt>> {
        let budget = Budget::unlimited();
        let mut choose = |_: &Var| None;
        let frame = Frame { now: self.now.clone(), entry: self.entry.clone(), ..Frame::default() };
        let mut machine = Machine::in_frame(program, frame, &mut choose, &budget);
        machine.max_steps = STEPS_OF_A_GUESS;
        let value = |expr| {
            machine.steps = 0;
            machine.exhausted = false;
            machine.eval(expr)
        };
        exprs.map(value).collect()
    }
}
