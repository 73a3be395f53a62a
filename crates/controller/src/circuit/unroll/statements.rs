//! Assignments, loops, and branches whose writes are merged.

use indexmap::IndexMap;

use super::{Frame, Unrolled};
use crate::circuit::{FALSE, TRUE, Wire};
use crate::model::{Action, Form, deeper};
use crate::{Expr, Op, Stmt};

impl Unrolled {
    pub(super) fn statements(&mut self, statements: &[Stmt], frame: &mut Frame) {
        statements.iter().for_each(|statement| deeper(|| self.statement(statement, frame)));
    }

    fn write(&mut self, cell: usize, wire: Wire) {
        self.trail.push((cell, std::mem::replace(&mut self.memory[cell], wire)));
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) {
        match statement.action() {
            Action::Assign { var, place, value } => {
                let (value, start) = (self.value(value, frame), frame[var]);
                if let Form::Index(_) = place.form() {
                    for (position, is_picked) in self.positions(place, frame) {
                        let wire = self
                            .circuit
                            .apply(Op::Ite, &[is_picked, value[0], self.memory[start + position]]);
                        self.write(start + position, wire);
                    }
                } else {
                    value
                        .into_iter()
                        .enumerate()
                        .for_each(|(position, wire)| self.write(start + position, wire));
                }
            }
            Action::If { arms, otherwise } => self.branch(arms, otherwise, frame),
            Action::For { counter, first, step, count, body } => {
                self.bind(counter, vec![FALSE], frame);
                for done in 0..*count as i128 {
                    self.memory[frame[counter]] = self.circuit.constant(first + done * step, counter.ty());
                    self.statements(body, frame);
                }
            }
            Action::Check(site, condition) => {
                let holds = self.scalar(condition, frame);
                self.oblige(holds, || site.clone());
            }
        }
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt], frame: &mut Frame) {
        // For each cell, the arms that write it: whether each is the one taken, and what it leaves there.
        let mut writes = IndexMap::<usize, Vec<(Wire, Wire)>>::new();
        let (outer, mut is_open, mut count) = (self.path, TRUE, 0);
        let last = (Expr::from(true), otherwise);
        for (condition, body) in
            arms.iter().map(|(condition, body)| (condition, &body[..])).chain([(&last.0, last.1)])
        {
            self.path = self.circuit.all([outer, is_open]);
            let condition = self.scalar(condition, frame);
            let (is_taken, mark) = (self.circuit.all([is_open, condition]), self.trail.len());
            self.path = self.circuit.all([outer, is_taken]);
            self.statements(body, frame);
            let mut left = IndexMap::new();
            for (cell, earlier) in self.trail.split_off(mark).into_iter().rev() {
                left.entry(cell).or_insert(std::mem::replace(&mut self.memory[cell], earlier));
            }
            left.into_iter().for_each(|(cell, wire)| writes.entry(cell).or_default().push((is_taken, wire)));
            let is_passed = self.circuit.not(condition);
            (is_open, count) = (self.circuit.all([is_open, is_passed]), count + 1);
        }
        self.path = outer;
        for (cell, mut choices) in writes {
            let rest = if choices.len() == count { choices.pop().map(|(_, wire)| wire) } else { None };
            let merged = choices
                .into_iter()
                .rev()
                .fold(rest.unwrap_or(self.memory[cell]), |rest, (is_taken, wire)| {
                    self.circuit.apply(Op::Ite, &[is_taken, wire, rest])
                });
            self.write(cell, merged);
        }
    }
}
