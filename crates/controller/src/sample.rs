//! Seeded values that favour the boundaries of types and of a controller's own comparisons.

use fastrand::Rng;
use indexmap::IndexSet;
use num_bigint::BigInt;
use num_rational::BigRational;

use crate::circuit::Circuit;
use crate::operate::rounded;
use crate::{Type, Value, Var};

pub(crate) struct Sampler {
    pub(crate) rng: Rng,
    /// Whether some reals use every bit of a double, so that arithmetic on them rounds.
    pub(crate) fills_mantissas: bool,
    integers: IndexSet<i128>,
    reals: IndexSet<BigRational>,
}

impl Sampler {
    pub(crate) fn new(circuit: &Circuit, seed: u64) -> Self {
        let constants = || (0..circuit.size()).filter_map(|wire| circuit.value(wire));
        let doubles = constants().filter_map(|value| rounded(value)?.as_real().cloned());
        Self {
            rng: Rng::with_seed(seed),
            fills_mantissas: false,
            integers: constants().filter_map(Value::as_int).chain([0]).collect(),
            reals: doubles.chain([BigRational::default()]).collect(),
        }
    }

    /// Every real is a double.
    pub(crate) fn value(&mut self, ty: &Type) -> Value {
        let rng = &mut self.rng;
        let nudge = i128::from(rng.i8(-1..=1));
        match ty {
            Type::Array(array) => {
                Value::Array((0..ty.length()).map(|_| self.value(array.element())).collect())
            }
            Type::Int(int) => Value::Int(int.wrap(match rng.u8(..8) {
                0 => int.lowest() + nudge,
                1 => rng.i128(..),
                2 => rng.i128(-20..=120),
                _ => self.integers[rng.usize(..self.integers.len())] + nudge,
            })),
            Type::Real => {
                let fraction = |top: i128| BigRational::new(top.into(), BigInt::from(1024));
                let mut real = match rng.u8(..8) {
                    0 => fraction(rng.i128(-(1 << 50)..1 << 50)),
                    1 | 2 => fraction(rng.i128(-2048..=2048)),
                    3 => fraction(rng.i128(-200_000..=200_000)),
                    _ => &self.reals[rng.usize(..self.reals.len())] + fraction(nudge),
                };
                if self.fills_mantissas && rng.bool() {
                    real += BigRational::new(rng.i64(..).into(), BigInt::from(1) << 73);
                }
                rounded(&real.into()).unwrap_or_else(|| ty.default_value())
            }
            _ => ty.nth(rng.u128(..ty.count().unwrap_or(1))),
        }
    }

    pub(crate) fn values(&mut self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|var| self.value(var.ty())).collect()
    }

    /// Changes each value with odds of one in `steadiness`, since timers need inputs that stay.
    pub(crate) fn vary(&mut self, vars: &[Var], values: &[Value], steadiness: usize) -> Vec<Value> {
        let varied = |(var, value): (&Var, &Value)| {
            if self.rng.usize(..steadiness) == 0 { self.value(var.ty()) } else { value.clone() }
        };
        vars.iter().zip(values).map(varied).collect()
    }
}
