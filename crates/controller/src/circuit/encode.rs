//! Part of a circuit as a transition system, in which a step is a scan.

use certes_model_check::system::{self, Domain, Moment, System, SystemRun, Valuation};
use indexmap::IndexMap;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::operations::{Encoded, among, apply, binary, constant, convert, round, scalar_type};
use super::samples::samples;
use super::{Circuit, Gate, Wire};
use crate::operate::operate;
use crate::run::{Named, SHOWN_AT_EACH_END};
use crate::{Run, Span, Type, Value};

/// Fewer scans than this are kept one by one.
const SHORTEST_STRETCH: u64 = 8;

/// Values of leaves.
pub(crate) type Row = IndexMap<Wire, Value>;

#[derive(Debug)]
pub(crate) struct Encoding {
    exprs: FxHashMap<Wire, system::Expr>,
    leaves: IndexMap<String, Wire>,
    /// For an input that is only compared with constants, a value from each stretch between them. The
    /// system's input is then a position in this list.
    samples: FxHashMap<Wire, Vec<Value>>,
    /// An input that is always true, with which any condition can be made one about steps.
    scanning: system::Expr,
}

impl Encoding {
    /// Has what `roots` depend on, with inputs as small as they can be without changing any run.
    pub(crate) fn new(circuit: &Circuit, roots: &[Wire]) -> Encoded<(Self, System)> {
        let (mut system, cone) = (System::new(), circuit.cone(roots.iter().copied(), true));
        let scanning = system.input("", Domain::All(system::Type::Bool))?;
        system.constrain(Moment::Next, scanning)?;
        let samples = samples(circuit, &cone, roots);
        let mut this = Self { exprs: FxHashMap::default(), leaves: IndexMap::new(), samples, scanning };
        for &wire in &cone {
            let expr = this.gate(circuit, wire, &mut system)?;
            this.exprs.insert(wire, expr);
        }
        for (wire, (first, next)) in
            circuit.registers.iter().filter(|(wire, _)| this.exprs.contains_key(wire))
        {
            if !circuit.histories.contains(wire) {
                let first = constant(&mut system, first, circuit.ty(*wire))?;
                system.assign(Moment::Initially, this.exprs[wire], first, Span::default())?;
            }
            system.assign(Moment::Next, this.exprs[wire], this.exprs[next], Span::default())?;
        }
        Ok((this, system))
    }

    pub(crate) fn expr(&self, wire: Wire) -> system::Expr {
        self.exprs[&wire]
    }

    /// A condition that is judged on each scan, even if it mentions no input.
    pub(crate) fn of_scans(&self, wire: Wire, system: &mut System) -> Encoded {
        binary(system, system::Op::Implies, self.scanning, self.expr(wire))
    }

    fn row(&self, valuation: &Valuation) -> Row {
        let value = |(name, value): (&str, &system::Value)| {
            let wire = *self.leaves.get(name)?;
            Some((
                wire,
                match value {
                    system::Value::Bool(value) => Value::Bool(*value),
                    system::Value::Int(position) => {
                        self.samples.get(&wire)?.get(position.to_usize()?)?.clone()
                    }
                    system::Value::Real(value) => Value::Real(value.clone()),
                    system::Value::Symbol(member) => Value::Enum(member.clone()),
                    system::Value::Word { value, .. } => Value::Int(value.to_i128()?),
                    _ => return None,
                },
            ))
        };
        valuation.iter().filter_map(value).collect()
    }

    /// The first state, and for each scan its inputs and the state that it leaves.
    pub(crate) fn rows(&self, run: &SystemRun) -> (Row, Vec<Row>) {
        let scans = run
            .steps()
            .map(|step| step.label.into_iter().chain([step.to]).flat_map(|part| self.row(part)).collect());
        (run.states().first().map(|first| self.row(first)).unwrap_or_default(), scans.collect())
    }

    /// The values of the variables that a controller names.
    fn named<'a>(&self, circuit: &Circuit, parts: impl IntoIterator<Item = &'a Valuation>) -> Named {
        let row = parts.into_iter().flat_map(|part| self.row(part));
        row.filter_map(|(wire, value)| Some((circuit.name(wire)?.to_owned(), value))).collect()
    }

    /// A scan has the inputs of a step and the state that it reaches, so a stretch of states ends a scan early.
    pub(crate) fn run(&self, circuit: &Circuit, run: &SystemRun) -> Run {
        let stretches = run.stretches();
        let mut scans = Run::starting(self.named(circuit, stretches.first().map(system::Stretch::first)));
        scans.loop_start = run.loop_start();
        let again = stretches.iter().find(|stretch| Some(stretch.start() as usize) == run.loop_start());
        let is_short = run.length() <= 2 * SHOWN_AT_EACH_END as u64;
        for (position, stretch) in stretches.iter().enumerate() {
            let scan = |state: &Valuation| self.named(circuit, stretch.inputs().into_iter().chain([state]));
            if is_short || stretch.length() < SHORTEST_STRETCH {
                (1..stretch.length()).for_each(|offset| scans.push(scan(&stretch.state(offset))));
            } else {
                let rates =
                    stretch.rates().filter_map(|(name, rate)| Some((self.name(circuit, name)?, rate)));
                scans.push_stretch(scan(&stretch.state(1)), stretch.length() - 1, rates);
            }
            if let Some(next) = stretches.get(position + 1).or(again) {
                scans.push(scan(next.first()));
            }
        }
        scans
    }

    /// What the controller calls a variable of the system, if it shows it.
    pub(crate) fn name<'a>(&self, circuit: &'a Circuit, variable: &str) -> Option<&'a str> {
        circuit.name(*self.leaves.get(variable)?)
    }

    fn gate(&mut self, circuit: &Circuit, wire: Wire, system: &mut System) -> Encoded {
        let (gate, ty) = (circuit.gate(wire), circuit.ty(wire));
        let operands = Vec::from_iter(gate.operands().iter().map(|operand| self.exprs[operand]));
        match gate {
            Gate::Constant(value) => constant(system, value, ty),
            Gate::Leaf(name) => {
                if !circuit.histories.contains(&wire) {
                    self.leaves.insert(name.clone(), wire);
                }
                let domain = match (self.samples.get(&wire), ty) {
                    (Some(samples), _) => Domain::Range(0, samples.len() as i64 - 1),
                    (_, Type::Enum(enumeration)) => {
                        Domain::Enumeration(enumeration.members().map(Into::into).collect())
                    }
                    _ => Domain::All(scalar_type(ty)),
                };
                if circuit.registers.contains_key(&wire) {
                    system.state(name, domain)
                } else {
                    system.input(name, domain)
                }
            }
            Gate::Apply(op, wires)
                if let Some(side) = wires.iter().position(|wire| self.samples.contains_key(wire)) =>
            {
                let is_true = |sample: &Value| {
                    let values = wires.iter().map(|&wire| circuit.value(wire).unwrap_or(sample));
                    operate(*op, ty, &Vec::from_iter(values)).is_true()
                };
                among(system, operands[side], &Vec::from_iter(self.samples[&wires[side]].iter().map(is_true)))
            }
            Gate::Apply(op, wires) => {
                let types = [circuit.ty(wires[0]), circuit.ty(wires[wires.len() - 1])];
                apply(system, *op, &operands, types)
            }
            Gate::Convert(from) => convert(system, operands[0], circuit.ty(*from), ty),
            Gate::Round(_) => round(system, operands[0], &format!("rounded {wire}")),
        }
    }
}
