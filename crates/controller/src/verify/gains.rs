//! Derives the steady-state error of linear updates. It is only a guess, which the solver then proves.
//!
//! A real's error is a linear form in those of the sensors and the registers, or lies between several such
//! forms where it passes a branch or a limit. The bounds are the least `E` with `E >= |form| . E` for every
//! form of each register's next value, found by improving the choice of forms until none is worse.

use indexmap::{IndexMap, IndexSet};
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::circuit::{Circuit, Gate, Wire};
use crate::{Op, Type, Value};

const MAX_FORMS: usize = 256;
const MAX_REGISTERS: usize = 64;
const MAX_ROUNDS: usize = 1_000;

type Form = Vec<BigRational>;

/// The bound of each register among `affected`, which are in order. `sensors` have their own errors.
pub(super) fn derive(
    circuit: &Circuit,
    affected: &IndexSet<Wire>,
    sensors: &IndexMap<Wire, BigRational>,
) -> Result<IndexMap<Wire, BigRational>, String> {
    let registers =
        Vec::from_iter(affected.iter().copied().filter(|wire| circuit.registers.contains_key(wire)));
    if registers.len() > MAX_REGISTERS {
        return Err(format!("more than the limit of {MAX_REGISTERS} registers carry the error"));
    }
    let columns = IndexSet::from_iter(registers.iter().chain(sensors.keys()).copied());
    let forms = forms(circuit, affected, &columns)?;
    let zero = IndexSet::from([vec![BigRational::zero(); columns.len()]]);
    let choices = Vec::from_iter(registers.iter().map(|register| {
        let own = forms.get(&circuit.registers[register].1).unwrap_or(&zero);
        Vec::from_iter(own.iter().map(|form| Form::from_iter(form.iter().map(Signed::abs))))
    }));
    let (mut bounds, mut chosen) =
        (vec![BigRational::zero(); registers.len()], vec![&zero[0]; registers.len()]);
    for _ in 0..MAX_ROUNDS {
        let worth = |form: &Form| {
            form.iter().zip(bounds.iter().chain(sensors.values())).map(|(a, b)| a * b).sum::<BigRational>()
        };
        let worst = choices
            .iter()
            .enumerate()
            .filter_map(|(row, forms)| Some((row, forms.iter().max_by_key(|form| worth(form))?)));
        let worse = Vec::from_iter(worst.filter(|(row, form)| worth(form) > bounds[*row]));
        if worse.is_empty() {
            return Ok(registers.into_iter().zip(bounds).collect());
        }
        worse.into_iter().for_each(|(row, form)| chosen[row] = form);
        let solved = fixed_point(&chosen, sensors)
            .filter(|solved| solved.iter().zip(&bounds).all(|(new, old)| new >= old));
        bounds = solved.ok_or("the update does not shrink an error, so no steady bound follows from it")?;
    }
    Err("the bounds did not settle".to_owned())
}

fn forms(
    circuit: &Circuit,
    affected: &IndexSet<Wire>,
    columns: &IndexSet<Wire>,
) -> Result<IndexMap<Wire, IndexSet<Form>>, String> {
    let (mut known, zero) =
        (IndexMap::<Wire, IndexSet<Form>>::new(), IndexSet::from([vec![BigRational::zero(); columns.len()]]));
    for &wire in affected {
        if *circuit.ty(wire) != Type::Real {
            return Err("a decision or an integer depends on a measured value (LIMIT, MIN, MAX and ABS may)"
                .to_owned());
        }
        let of = |operand: &Wire| known.get(operand).unwrap_or(&zero);
        let scaled = |operand: &Wire, by: &BigRational| -> IndexSet<Form> {
            of(operand).iter().map(|form| form.iter().map(|each| each * by).collect()).collect()
        };
        let (factor, minus) =
            (|operand: &Wire| circuit.value(*operand).and_then(Value::as_real), -BigRational::one());
        let sums = |left: &IndexSet<Form>, right: &IndexSet<Form>| -> IndexSet<Form> {
            left.iter()
                .flat_map(|a| right.iter().map(move |b| a.iter().zip(b).map(|(a, b)| a + b).collect()))
                .collect()
        };
        let op = if let Gate::Apply(op, _) = circuit.gate(wire) { Some(*op) } else { None };
        let own = match (op, circuit.gate(wire).operands()) {
            _ if columns.contains(&wire) => IndexSet::from([columns
                .iter()
                .map(|&column| BigRational::from_integer(u8::from(column == wire).into()))
                .collect()]),
            (Some(Op::Add), [a, b]) => sums(of(a), of(b)),
            (Some(Op::Sub), [a, b]) => sums(of(a), &scaled(b, &minus)),
            (Some(Op::Neg), [a]) => scaled(a, &minus),
            (Some(Op::Abs), [a]) => of(a) | &scaled(a, &minus),
            (Some(Op::Min | Op::Max | Op::Ite), [.., a, b]) => of(a) | of(b),
            (Some(Op::Mul), [a, b]) if let Some(by) = factor(b) => scaled(a, by),
            (Some(Op::Mul), [a, b]) if let Some(by) = factor(a) => scaled(b, by),
            (Some(Op::Div), [a, b]) if let Some(by) = factor(b).filter(|by| !by.is_zero()) => {
                scaled(a, &by.recip())
            }
            _ => return Err("the update is not linear in the measured values".to_owned()),
        };
        if own.len() > MAX_FORMS {
            return Err(format!("the update has more than the limit of {MAX_FORMS} linear cases"));
        }
        known.insert(wire, own);
    }
    Ok(known)
}

/// Solves `E = forms . (E, sensors)` by elimination.
fn fixed_point(forms: &[&Form], sensors: &IndexMap<Wire, BigRational>) -> Option<Vec<BigRational>> {
    let count = forms.len();
    let equation = |(row, form): (usize, &&Form)| {
        let constant = form[count..].iter().zip(sensors.values()).map(|(a, b)| a * b).sum();
        let mut equation = Form::from_iter(form[..count].iter().map(|each| -each).chain([constant]));
        equation[row] += BigRational::one();
        equation
    };
    let mut rows = Vec::from_iter(forms.iter().enumerate().map(equation));
    for column in 0..count {
        let pivot = (column..count).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, pivot);
        let pivot = Form::from_iter(rows[column].iter().map(|each| each / &rows[column][column]));
        for row in &mut rows {
            let factor = row[column].clone();
            row.iter_mut().zip(&pivot).for_each(|(each, pivot)| *each -= &factor * pivot);
        }
        rows[column] = pivot;
    }
    Some(rows.into_iter().filter_map(|mut row| row.pop()).collect())
}
