//! Part of a circuit as a transition system, in which a step is a scan.

use certes_model_check::system::{self, Domain, Moment, System, SystemError, SystemRun, Valuation};
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive};
use rustc_hash::FxHashMap;

use super::{Circuit, Gate, Wire};
use crate::operate::operate;
use crate::{Op, Span, Trace, Type, Value};

type Encoded<T = system::Expr> = Result<T, SystemError>;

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
            let first = constant(&mut system, first, circuit.ty(*wire))?;
            system.assign(Moment::Initially, this.exprs[wire], first, Span::default())?;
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

    pub(crate) fn trace(&self, circuit: &Circuit, run: &SystemRun) -> Trace {
        let named = |row: Row| {
            row.into_iter()
                .filter_map(|(wire, value)| Some((circuit.name(wire)?.to_owned(), value)))
                .collect()
        };
        let (start, scans) = self.rows(run);
        Trace {
            start: named(start),
            scans: scans.into_iter().map(named).collect(),
            loop_start: run.loop_start(),
            note: None,
        }
    }

    fn gate(&mut self, circuit: &Circuit, wire: Wire, system: &mut System) -> Encoded {
        let (gate, ty) = (circuit.gate(wire), circuit.ty(wire));
        let operands = Vec::from_iter(gate.operands().iter().map(|operand| self.exprs[operand]));
        match gate {
            Gate::Constant(value) => constant(system, value, ty),
            Gate::Leaf(name) => {
                self.leaves.insert(name.clone(), wire);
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

fn samples(circuit: &Circuit, cone: &[Wire], roots: &[Wire]) -> FxHashMap<Wire, Vec<Value>> {
    let is_number = |wire: &Wire| {
        circuit.name(*wire).is_some()
            && !circuit.registers.contains_key(wire)
            && matches!(circuit.ty(*wire), Type::Int(_) | Type::Real)
    };
    let mut bounds: FxHashMap<_, _> = cone
        .iter()
        .copied()
        .filter(is_number)
        .map(|wire| (wire, vec![circuit.ty(wire).default_value()]))
        .collect();
    for &wire in cone {
        let operands = circuit.gate(wire).operands();
        let is_comparison = matches!(circuit.gate(wire), Gate::Apply(op, _) if op.is_comparison());
        let bound = operands.iter().find_map(|&operand| circuit.value(operand)).filter(|_| is_comparison);
        for used in operands.iter().chain(circuit.registers.get(&wire).map(|(_, next)| next)) {
            match (bounds.get_mut(used), bound) {
                (Some(bounds), Some(bound)) => bounds.push(bound.clone()),
                _ => drop(bounds.remove(used)),
            }
        }
    }
    roots.iter().for_each(|root| drop(bounds.remove(root)));
    for (&wire, values) in &mut bounds {
        values.sort();
        let mut near = Vec::new();
        for (position, value) in values.iter().enumerate() {
            match (value, values.get(position + 1)) {
                (Value::Int(value), _) => near.extend([value - 1, value + 1].map(Value::Int)),
                (Value::Real(value), next) => {
                    near.extend([value - BigRational::one(), value + BigRational::one()].map(Value::Real));
                    near.extend(
                        next.and_then(Value::as_real)
                            .map(|next| Value::Real((value + next) / BigInt::from(2))),
                    );
                }
                _ => {}
            }
        }
        values.extend(near.into_iter().filter(|value| circuit.ty(wire).contains(value)));
        values.sort();
        values.dedup();
    }
    bounds
}

/// That a position is one of those that are marked.
fn among(system: &mut System, position: system::Expr, marks: &[bool]) -> Encoded {
    let (mut any, mut first) = (system.terms().boolean(false), 0);
    for stretch in marks.chunk_by(|a, b| a == b) {
        let end = first + stretch.len() as i64;
        if stretch[0] {
            let (low, high) = (system.terms().integer(first), system.terms().integer(end));
            let (from, to) = (
                binary(system, system::Op::Ge, position, low)?,
                binary(system, system::Op::Lt, position, high)?,
            );
            let within = binary(system, system::Op::And, from, to)?;
            any = binary(system, system::Op::Or, any, within)?;
        }
        first = end;
    }
    Ok(any)
}

fn scalar_type(ty: &Type) -> system::Type {
    match ty {
        Type::Int(int) => system::Type::Word { width: int.bits, signed: int.signed },
        Type::Real => system::Type::Real,
        Type::Enum(_) => system::Type::Symbol,
        Type::Bool | Type::Array(_) => system::Type::Bool,
    }
}

fn constant(system: &mut System, value: &Value, ty: &Type) -> Encoded {
    system.terms().constant(match (value, ty) {
        (Value::Int(value), Type::Int(int)) => {
            system::Value::Word { value: (*value).into(), width: int.bits, signed: int.signed }
        }
        (Value::Real(value), _) => system::Value::Real(value.clone()),
        (Value::Enum(member), _) => system::Value::Symbol(member.clone()),
        _ => value.is_true().into(),
    })
}

fn binary(system: &mut System, operator: system::Op, left: system::Expr, right: system::Expr) -> Encoded {
    system.terms().binary(operator, left, right, Span::default())
}

/// `types` are those of the first and the last operand.
fn apply(system: &mut System, op: Op, operands: &[system::Expr], types: [&Type; 2]) -> Encoded {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let zero = constant(system, &types[0].default_value(), types[0])?;
    let operator = match op {
        Op::Not => return system.terms().not(a),
        Op::Ite => return system.terms().if_then_else(a, operands[1], b),
        Op::Neg => return binary(system, system::Op::Sub, zero, a),
        Op::Abs => {
            let (is_negative, negated) =
                (binary(system, system::Op::Lt, a, zero)?, binary(system, system::Op::Sub, zero, a)?);
            return system.terms().if_then_else(is_negative, negated, a);
        }
        Op::Min | Op::Max => {
            let takes_first =
                binary(system, if op == Op::Min { system::Op::Lt } else { system::Op::Gt }, a, b)?;
            return system.terms().if_then_else(takes_first, a, b);
        }
        Op::Div | Op::Rem => {
            let result = binary(system, if op == Op::Div { system::Op::Div } else { system::Op::Rem }, a, b)?;
            let is_zero = binary(system, system::Op::Eq, b, zero)?;
            return system.terms().if_then_else(is_zero, zero, result);
        }
        Op::Shl | Op::Shr => {
            // Read as unsigned, a negative amount is more than any width.
            let [Type::Int(shifted), &Type::Int(by)] = types else { return Ok(zero) };
            let unsigned = Type::Int(crate::IntType { signed: false, ..by });
            let amount = system.terms().cast(b, scalar_type(&unsigned))?;
            let width = constant(system, &Value::Int(shifted.bits.into()), &unsigned)?;
            let fits = binary(system, system::Op::Lt, amount, width)?;
            let operator = if op == Op::Shl { system::Op::Shl } else { system::Op::Shr };
            let amount = system.terms().cast(amount, scalar_type(&Type::USINT))?;
            let result = binary(system, operator, a, amount)?;
            return system.terms().if_then_else(fits, result, zero);
        }
        Op::And | Op::AndThen => system::Op::And,
        Op::Or | Op::OrElse => system::Op::Or,
        Op::Xor => system::Op::Xor,
        Op::Implies => system::Op::Implies,
        Op::Eq => system::Op::Eq,
        Op::Ne => system::Op::Ne,
        Op::Lt => system::Op::Lt,
        Op::Le => system::Op::Le,
        Op::Gt => system::Op::Gt,
        Op::Ge => system::Op::Ge,
        Op::Add => system::Op::Add,
        Op::Sub => system::Op::Sub,
        Op::Mul => system::Op::Mul,
    };
    binary(system, operator, a, b)
}

fn convert(system: &mut System, value: system::Expr, from: &Type, to: &Type) -> Encoded {
    let (Type::Real, Type::Int(int)) = (from, to) else { return system.terms().cast(value, scalar_type(to)) };
    let real = |system: &mut System, whole: i128| {
        constant(system, &BigRational::from(BigInt::from(whole)).into(), from)
    };
    let (low, high, zero) = (real(system, int.lowest())?, real(system, int.highest())?, real(system, 0)?);
    let within = apply(system, Op::Max, &[value, low], [from; 2])?;
    let within = apply(system, Op::Min, &[within, high], [from; 2])?;
    // A cast rounds down, so it is made on the size, and the sign is put back.
    let size = apply(system, Op::Abs, &[within], [from; 2])?;
    let size = system.terms().cast(size, scalar_type(to))?;
    let (is_negative, negated) =
        (binary(system, system::Op::Lt, within, zero)?, apply(system, Op::Neg, &[size], [to; 2])?);
    system.terms().if_then_else(is_negative, negated, size)
}

/// Any real of the same sign that is as near as the nearest double must be. The absolute part of the error
/// is overstated, which keeps the solver's numbers short.
fn round(system: &mut System, exact: system::Expr, name: &str) -> Encoded {
    const REALS: [&Type; 2] = [&Type::Real; 2];
    let rounded = system.input(name, Domain::All(system::Type::Real))?;
    let power = |system: &mut System, bits: u32| {
        constant(system, &BigRational::new(BigInt::one(), BigInt::one() << bits).into(), &Type::Real)
    };
    let (relative, absolute, size) =
        (power(system, 53)?, power(system, 128)?, apply(system, Op::Abs, &[exact], REALS)?);
    let allowed = binary(system, system::Op::Mul, relative, size)?;
    let allowed = binary(system, system::Op::Add, allowed, absolute)?;
    let allowed = apply(system, Op::Min, &[allowed, size], REALS)?;
    let error = binary(system, system::Op::Sub, rounded, exact)?;
    let error = apply(system, Op::Abs, &[error], REALS)?;
    let is_near = binary(system, system::Op::Le, error, allowed)?;
    system.constrain(Moment::Next, is_near).map(|()| rounded)
}
