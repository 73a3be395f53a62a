//! Seeded runs from power-on. They show cheaply that things can happen, and find faults that lie deeper than
//! a solver looks, such as past a long timer.

use certes_base::Budget;
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Style};
use crate::interpret::{Scanned, all_hold, frame, scan};
use crate::run::named;
use crate::sample::Sampler;
use crate::{Controller, Function, Obligation, Run, Value};

/// Each run's length, and for how many scans an input stays on average.
const RUNS: [(usize, usize); 7] =
    [(40, 1), (40, 1), (80, 2), (200, 5), (400, 20), (1_200, 120), (2_400, 700)];
const MAX_SIMULATED_OPERATIONS: usize = 4_000_000;
/// How often values are drawn again, to meet an assumption or a contract.
const MAX_DRAWS: usize = 24;
/// A filter's exact value gains digits in every scan, so runs with reals end here.
const MAX_BITS: u64 = 400;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Broken {
    Invariant(usize),
    Site(Obligation),
}

pub(super) struct Explored {
    pub(super) has_scanned: bool,
    pub(super) changed: Vec<bool>,
    pub(super) fired: Vec<bool>,
    pub(super) triggered: Vec<bool>,
    pub(super) runs: FxHashMap<Broken, Run>,
}

impl Broken {
    pub(super) fn all(scanned: &Scanned) -> impl Iterator<Item = Self> {
        let invariants = scanned.broken_invariants.iter().copied().map(Self::Invariant);
        invariants.chain(scanned.faults.iter().cloned().map(Self::Site))
    }
}

pub(super) fn explore(controller: &Controller, circuit: &Circuit, style: Style, budget: &Budget) -> Explored {
    let on_doubles = style == Style::Doubles;
    let mut sampler = Sampler::new(circuit, 0);
    sampler.fills_mantissas = on_doubles;
    let power_on = Vec::from_iter(controller.power_on().iter().map(|value| style.stored(value)));
    let note_on_runs = if on_doubles { "found by simulation on doubles" } else { "found by simulation" };
    let mut explored = Explored {
        has_scanned: false,
        changed: vec![false; power_on.len()],
        fired: vec![false; controller.firings.len()],
        triggered: vec![false; controller.invariants.len()],
        runs: FxHashMap::default(),
    };
    let mut scans_left = MAX_SIMULATED_OPERATIONS / controller.cost.max(1);
    for (length, steadiness) in RUNS {
        let (mut state, mut inputs, mut rows) =
            (power_on.clone(), sampler.values(&controller.inputs), Vec::new());
        while rows.len() < length
            && budget.check().is_ok()
            && (on_doubles || !state.iter().flat_map(Value::scalars).any(is_long))
        {
            let mut draws = (0..MAX_DRAWS).map_while(|draw| {
                scans_left = scans_left.checked_sub(1)?;
                let drawn = sampler.vary(&controller.inputs, &inputs, if draw == 0 { steadiness } else { 2 });
                let mut externals =
                    |function: &Function, arguments: &[Value]| Ok(result(&mut sampler, function, arguments));
                Some((scan(controller, (&state, &drawn), on_doubles, &mut externals).ok()?, drawn))
            });
            let Some((scanned, drawn)) = draws.find(|(scanned, _)| scanned.is_allowed()) else { break };
            (state, inputs) = (scanned.state.clone(), drawn);
            rows.push([inputs.clone(), state.clone()].concat());
            explored.has_scanned = true;
            note(&mut explored.changed, state.iter().zip(&power_on).map(|(now, first)| now != first));
            note(&mut explored.fired, scanned.fired.iter().copied());
            note(&mut explored.triggered, scanned.triggered.iter().copied());
            for broken in Broken::all(&scanned) {
                explored.runs.entry(broken).or_insert_with(|| {
                    let mut run = Run::starting(named(&controller.state, &power_on));
                    for row in &rows {
                        run.push(named(controller.inputs.iter().chain(&controller.state), row));
                    }
                    run.noting(format!("{note_on_runs}, so a shorter run may break it too"))
                });
            }
        }
    }
    explored
}

fn is_long(value: &Value) -> bool {
    value.as_real().is_some_and(|real| real.denom().bits().max(real.numer().bits()) > MAX_BITS)
}

fn note(marks: &mut [bool], seen: impl Iterator<Item = bool>) {
    marks.iter_mut().zip(seen).for_each(|(mark, seen)| *mark |= seen);
}

/// A result that meets the contract, if one is hit upon. Many contracts tie it to an argument.
fn result(sampler: &mut Sampler, function: &Function, arguments: &[Value]) -> Value {
    let (ty, mut own) = (function.result().ty(), frame(function.parameters(), arguments));
    let drawn = Vec::from_iter((0..MAX_DRAWS).map(|_| sampler.value(ty)));
    let mirrored = arguments.iter().filter_map(|argument| Some(Value::Int(-argument.as_int()?)));
    let mut candidates =
        drawn.into_iter().chain(arguments.iter().cloned()).chain(mirrored).filter(|value| ty.contains(value));
    let meets = |value: &Value| {
        own.insert(function.result().clone(), value.clone());
        all_hold(function.ensures(), &own) == Ok(true)
    };
    candidates.find(meets).unwrap_or_else(|| ty.default_value())
}
