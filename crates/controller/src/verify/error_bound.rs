//! Error bounds, proved on two controllers side by side: the real one, and an ideal one that reads the true
//! signals exactly on time. Their other inputs are the same.

use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::attempt::{Attempt, Effort};
use super::{Finding, Job, Kind, Premise, PremiseKind, Verdict, gains};
use crate::circuit::{Circuit, Gate, Unrolled, Wire};
use crate::model::{Sampling, Sensor};
use crate::{Obligation, Op, Span, Type, Value, Var};

struct Twins {
    circuit: Circuit,
    /// The ideal controller's wire for each that differs.
    ideal: FxHashMap<Wire, Wire>,
}

pub(super) fn prove(job: Job<'_>, unrolled: &Unrolled) -> Vec<Finding> {
    job.each(&job.controller.error_bounds, |(var, limit, span)| {
        one(job, unrolled, var, limit.as_ref(), *span)
    })
}

fn one(job: Job<'_>, unrolled: &Unrolled, var: &Var, limit: Option<&BigRational>, span: Span) -> Finding {
    let (controller, circuit) = (job.controller, &unrolled.circuit);
    let target = unrolled.leaf(var);
    let cone = circuit.cone([target], true);
    let inputs = controller
        .inputs
        .iter()
        .zip(&unrolled.inputs)
        .filter(|(_, leaves)| leaves.iter().any(|leaf| cone.binary_search(leaf).is_ok()));
    let (mut sensors, mut not_claimed) = (Vec::new(), Vec::new());
    for (input, leaves) in inputs {
        match controller.sensors.iter().find(|sensor| sensor.input == *input) {
            Some(sensor) => sensors.push((sensor, leaves[0])),
            None => not_claimed.push(format!("the effect of any error in `{}`", input.name())),
        }
    }
    let lateness = |sensor: &Sensor| {
        sensor.slew.clone().unwrap_or_default() * &controller.sampling.jitter / BigInt::from(1000)
    };
    let errors =
        IndexMap::from_iter(sensors.iter().map(|(sensor, leaf)| (*leaf, &sensor.error + lateness(sensor))));
    // External code may answer the two controllers differently.
    let sources = errors.keys().chain(unrolled.calls.iter().map(|(_, result)| result)).copied();
    let affected = affected(circuit, &cone, sources);
    let derived = gains::derive(circuit, &affected, &errors);
    let mut twins = Twins::new(circuit.clone(), &affected);
    let mut given = Vec::from_iter(errors.iter().map(|(&leaf, error)| twins.near(leaf, error)));
    let mut assumptions = Vec::new();
    let (mut verdict, mut bound) =
        (Verdict::unproved(derived.as_ref().err().cloned().unwrap_or_default()), None);
    if let Ok(bounds) = &derived {
        let before = Vec::from_iter(bounds.iter().map(|(&register, bound)| twins.near(register, bound)));
        let after = Vec::from_iter(
            bounds.iter().map(|(register, bound)| twins.near(circuit.registers[register].1, bound)),
        );
        // The twins start equal, so the bounds hold at power-on.
        given.push(twins.circuit.all(before));
        let goal = twins.circuit.all(after);
        verdict =
            job.attempt(&twins.circuit, goal, &given, Effort::ONE_SCAN).verdict(|found, _| Some(found.run));
        bound = verdict.holds().then(|| bounds.get(&target).cloned().unwrap_or_default());
        given.truncate(sensors.len() + usize::from(verdict.holds()));
    }
    if let Some(limit) = limit.filter(|&limit| bound.as_ref().is_none_or(|bound| bound > limit)) {
        let goal = twins.near(circuit.registers[&target].1, limit);
        let (premises, wires): (Vec<_>, Vec<_>) = Premise::all(controller, unrolled).into_iter().unzip();
        let attempt = job.attempt(&twins.circuit, goal, &[&wires[..], &given].concat(), job.options.effort);
        assumptions.extend(
            attempt.used().unwrap_or(&[]).iter().filter_map(|&position| premises.get(position).cloned()),
        );
        // The twins know nothing of how a true signal moves between scans, or of the ideal one's external calls.
        let is_loose = sensors.iter().any(|(sensor, _)| sensor.slew.is_some())
            || unrolled.calls.iter().any(|(_, result)| affected.contains(result));
        let why = bound.as_ref().map_or(derived.err().unwrap_or_default(), |bound| {
            format!("the bound that can be proved is {}", rounded_up(bound))
        });
        verdict = match attempt {
            Attempt::Refuted(found) if is_loose => Verdict::Unproved(found.run.noting(why)),
            Attempt::NotInductive(..) => Verdict::unproved(why),
            attempt => attempt.verdict(|found, _| Some(found.run)),
        };
    }
    let name = match (limit, &bound) {
        (Some(limit), _) => {
            format!("the error of `{}` is at most {}", var.name(), Value::Real(limit.clone()))
        }
        (None, Some(bound)) => format!("the error of `{}` is at most {}", var.name(), rounded_up(bound)),
        (None, None) => format!("the error of `{}` is bounded", var.name()),
    };
    let premises = sensors
        .iter()
        .map(|(sensor, _)| sensor_premise(sensor))
        .chain(sampling_premise(&controller.sampling));
    verdict = verdict.given(premises.chain(assumptions));
    verdict.set_vacuity(sensors.is_empty().then_some("no declared sensor reaches it"));
    Finding {
        is_over_reals: true,
        not_claimed,
        bound,
        ..Finding::new(Obligation::new(Kind::ErrorBound, name, span), verdict)
    }
}

/// The wires of `cone` that depend on `sources`, in order.
fn affected(circuit: &Circuit, cone: &[Wire], sources: impl Iterator<Item = Wire>) -> IndexSet<Wire> {
    let mut users = FxHashMap::<Wire, Vec<Wire>>::default();
    for &wire in cone {
        let used =
            circuit.gate(wire).operands().iter().chain(circuit.registers.get(&wire).map(|(_, next)| next));
        used.for_each(|&used| users.entry(used).or_default().push(wire));
    }
    let (mut affected, mut pending) =
        (IndexSet::new(), Vec::from_iter(sources.filter(|source| cone.binary_search(source).is_ok())));
    while let Some(wire) = pending.pop() {
        affected.insert(wire);
        pending.extend(users.remove(&wire).unwrap_or_default());
    }
    affected.sort_unstable();
    affected
}

impl Twins {
    fn new(mut circuit: Circuit, affected: &IndexSet<Wire>) -> Self {
        let mut ideal = FxHashMap::<Wire, Wire>::default();
        for &wire in affected {
            let twin = |operand: &Wire| ideal.get(operand).copied().unwrap_or(*operand);
            let gate = match circuit.gate(wire) {
                Gate::Leaf(name) => Gate::Leaf(format!("ideal {name}")),
                Gate::Apply(op, operands) => Gate::Apply(*op, operands.iter().map(twin).collect()),
                Gate::Convert(operand) => Gate::Convert(twin(operand)),
                Gate::Round(operand) => Gate::Round(twin(operand)),
                constant @ Gate::Constant(_) => constant.clone(),
            };
            let ty = circuit.ty(wire).clone();
            ideal.insert(wire, circuit.add(gate, &ty));
        }
        for wire in affected {
            if let Some((first, next)) = circuit.registers.get(wire).cloned() {
                circuit.registers.insert(ideal[wire], (first, ideal.get(&next).copied().unwrap_or(next)));
            }
        }
        Self { circuit, ideal }
    }

    /// That a real is within `bound` of its ideal.
    fn near(&mut self, wire: Wire, bound: &BigRational) -> Wire {
        let error = match self.ideal.get(&wire) {
            Some(&ideal) => self.circuit.apply(Op::Sub, &[wire, ideal]),
            None => self.circuit.constant(BigRational::zero(), &Type::Real),
        };
        let size = self.circuit.apply(Op::Abs, &[error]);
        self.circuit.against(size, Op::Le, bound.clone())
    }
}

/// At most six digits after the leading zeros, and never less than the bound.
fn rounded_up(bound: &BigRational) -> Value {
    let mut scale = BigRational::from(BigInt::from(1));
    while !bound.is_zero() && bound * &scale < BigInt::from(100_000).into() {
        scale *= BigInt::from(10);
    }
    Value::Real((bound * &scale).ceil() / scale)
}

fn sensor_premise(sensor: &Sensor) -> Premise {
    let slew = sensor
        .slew
        .clone()
        .map_or(String::new(), |slew| format!(", which changes by at most {} a second", Value::Real(slew)));
    Premise {
        kind: PremiseKind::Sensor,
        id: format!("sensor-{}", sensor.input.name()),
        statement: format!(
            "{} is within {} of its true signal{slew}",
            sensor.input.name(),
            Value::Real(sensor.error.clone())
        ),
        reason: "sensor specification".to_owned(),
        span: sensor.span,
    }
}

fn sampling_premise(Sampling { period, jitter, span }: &Sampling) -> Option<Premise> {
    (*period > 0).then(|| Premise {
        kind: PremiseKind::Sampling,
        id: "sampling".to_owned(),
        statement: format!(
            "scans are {period} ms apart, each within {} ms of its time",
            Value::Real(jitter.clone())
        ),
        reason: "deployment".to_owned(),
        span: *span,
    })
}
