//! Expressions and calls, with the obligations that they raise.

use super::{Frame, Unrolled};
use crate::circuit::{FALSE, Gate, TRUE, Wire};
use crate::model::{Body, Form, deeper};
use crate::{Expr, Function, Op, Span, Type, Value};

impl Unrolled {
    /// The elements that an indexing may pick, each with when it does.
    pub(super) fn positions(&mut self, element: &Expr, frame: &Frame) -> Vec<(usize, Wire)> {
        let (array, index) = (&element.form().operands()[0], &element.form().operands()[1]);
        let (first, length) = (array.ty().as_array().map_or(0, |array| array.first()), array.ty().length());
        let (index, last) = (self.scalar(index, frame), first + length as i128 - 1);
        let bounds = [self.compare(index, Op::Ge, first), self.compare(index, Op::Le, last)];
        let is_within = self.circuit.all(bounds);
        self.oblige(is_within, || element.site());
        match self.circuit.value(index).and_then(Value::as_int) {
            Some(known) => vec![((known.clamp(first, last) - first) as usize, TRUE)],
            None if length == 1 => vec![(0, TRUE)],
            None => Vec::from_iter((first..=last).enumerate().map(|(position, at)| {
                let op = if at == first {
                    Op::Le
                } else if at == last {
                    Op::Ge
                } else {
                    Op::Eq
                };
                (position, self.compare(index, op, at))
            })),
        }
    }

    /// Compares an integer with a bound that its type may not hold.
    fn compare(&mut self, index: Wire, op: Op, bound: i128) -> Wire {
        if self.circuit.ty(index).contains(&bound.into()) {
            self.circuit.against(index, op, bound)
        } else {
            Wire::from(crate::operate::operate(op, &Type::Bool, &[&0.into(), &bound.into()]).is_true())
        }
    }

    pub(super) fn scalar(&mut self, expr: &Expr, frame: &Frame) -> Wire {
        deeper(|| match expr.form() {
            Form::Literal(value) => self.literal(value, expr.ty()),
            Form::Var(var) => self.memory[frame[var]],
            Form::Previous(var) => self.memory[self.before[var]],
            Form::Index([array, _]) => {
                let positions = self.positions(expr, frame);
                let mut elements = Vec::from_iter(
                    positions.into_iter().map(|(at, when)| (when, self.element(array, at, frame))),
                );
                let last = elements.pop().map_or(FALSE, |(_, wire)| wire);
                elements
                    .into_iter()
                    .rev()
                    .fold(last, |rest, (when, wire)| self.circuit.apply(Op::Ite, &[when, wire, rest]))
            }
            Form::Convert(operand) => {
                let is_exact = !matches!(operand.ty(), Type::Int(int) if int.bits > 53);
                let gate = Gate::Convert(self.scalar(operand, frame));
                let converted = self.circuit.add(gate, expr.ty());
                if is_exact { converted } else { self.stored(converted) }
            }
            Form::Apply(op, operands) => self.apply(expr, *op, operands, frame),
            Form::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument, frame)).collect();
                self.call(function, arguments, expr.span())
            }
        })
    }

    /// An array is always a variable or a literal.
    fn element(&mut self, array: &Expr, position: usize, frame: &Frame) -> Wire {
        match array.form() {
            Form::Literal(table) => self.literal(&table.scalars()[position], array.ty().scalar()),
            Form::Var(var) => self.memory[frame[var] + position],
            Form::Previous(var) => self.memory[self.before[var] + position],
            _ => self.scalar(array, frame),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr, frame: &Frame) -> Vec<Wire> {
        (0..expr.ty().length()).map(|position| self.element(expr, position, frame)).collect()
    }

    fn apply(&mut self, expr: &Expr, op: Op, operands: &[Expr], frame: &Frame) -> Wire {
        let (mut wires, outer) = (vec![self.scalar(&operands[0], frame)], self.path);
        if let Some(goes_on) = op.goes_on_at() {
            let is_needed = if goes_on { wires[0] } else { self.circuit.not(wires[0]) };
            self.path = self.circuit.all([outer, is_needed]);
        }
        wires.extend(operands[1..].iter().map(|operand| self.scalar(operand, frame)));
        self.path = outer;
        if op.divides() {
            let is_defined = self.circuit.against(wires[1], Op::Ne, expr.ty().default_value());
            self.oblige(is_defined, || expr.site());
        }
        let result = self.circuit.apply(op, &wires);
        if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div) { self.stored(result) } else { result }
    }

    pub(super) fn call(&mut self, function: &Function, arguments: Vec<Vec<Wire>>, at: Span) -> Wire {
        let (cells, mark) = (self.memory.len(), self.trail.len());
        let (mut own, mut is_valid) = (self.frame(function.parameters(), arguments), self.path);
        for require in function.requires() {
            let holds = self.holds(&require.condition, &own);
            self.oblige(holds, || function.site(require, at));
            is_valid = self.circuit.all([is_valid, holds]);
        }
        self.call_depth += 1;
        let result = match function.body() {
            Body::Defined(body) => {
                self.start(function.locals(), &mut own);
                self.statements(body, &mut own);
                self.memory[own[function.result()]]
            }
            #[cfg(feature = "validate")]
            Body::External { stand_in, .. } if self.style == super::Style::StandIns => {
                self.scalar(stand_in, &own)
            }
            Body::External { .. } => {
                let name = format!("{}#{}", function.name(), self.calls.len() + 1);
                let result = self.circuit.add(Gate::Leaf(name), function.result().ty());
                self.calls.push((self.path, result));
                self.bind(function.result(), vec![result], &mut own);
                let is_kept = self.all_hold(function.ensures(), &own);
                let is_kept = self.circuit.implies(is_valid, is_kept);
                let all = self.warrants.entry(function.clone()).or_insert(TRUE);
                *all = self.circuit.all([*all, is_kept]);
                result
            }
        };
        self.call_depth -= 1;
        self.memory.truncate(cells);
        self.trail.truncate(mark);
        result
    }
}
