//! Model-based projection, after Komuravelli, Gurfinkel and Chaki.
//!
//! From a formula and a point that satisfies it, this finds a convex piece of the formula around the point, and then
//! hides variables. Every point of the result can be extended to one of the formula. Where arithmetic is not linear,
//! the piece keeps the point's own values.

use certes_base::deeper;
use certes_smt_bridge::{Op, Sort, Substitution, Term, Value, View};
use indexmap::IndexSet;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::encode::Encoded;
use super::linear::{Constraint, Sign, Sum};
use crate::system::terms::Number;

/// Values of variables, and so of terms.
pub(super) struct Point(Substitution);

impl Point {
    pub(super) fn new(values: impl IntoIterator<Item = (Term, Term)>) -> Encoded<Self> {
        Substitution::new(values).map(Self)
    }

    pub(super) fn value(&mut self, term: &Term) -> Term {
        self.0.apply(term)
    }

    pub(super) fn truth(&mut self, term: &Term) -> Option<bool> {
        self.value(term).as_bool()
    }

    pub(super) fn number(&mut self, term: &Term) -> Option<Number> {
        number(&self.value(term))
    }

    pub(super) fn sum(&mut self, sum: &Sum) -> Option<Number> {
        sum.value(|variable| self.number(variable))
    }
}

pub(super) fn number(term: &Term) -> Option<Number> {
    match term.as_literal()? {
        Value::Int(value) => Some(value.clone().into()),
        Value::Real(value) => Some(value.clone()),
        _ => None,
    }
}

pub(super) fn is_number(term: &Term) -> bool {
    matches!(term.sort(), Sort::Int | Sort::Real)
}

/// A conjunction that the point satisfies.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub(super) constraints: IndexSet<Constraint, FxBuildHasher>,
    /// The Booleans and bit-vectors that have the point's values.
    pub(super) fixed: IndexSet<Term, FxBuildHasher>,
    /// Whether values were kept only because the arithmetic on them is not linear.
    pub(super) is_coarse: bool,
}

struct Cutter<'a> {
    point: &'a mut Point,
    /// What must hold as well once a variable is mentioned.
    definitions: &'a FxHashMap<Term, Term>,
    piece: Piece,
    seen: FxHashSet<Term>,
    sums: FxHashMap<Term, Sum>,
    /// The conditions that must keep their values.
    pending: Vec<Term>,
}

impl Piece {
    /// A piece on which each of `conditions` has the value that it has at the point. `None` if one has none there, as
    /// after a division by zero. The definition of a variable that the piece mentions is one more condition.
    pub(super) fn around(
        point: &mut Point,
        conditions: Vec<Term>,
        definitions: &FxHashMap<Term, Term>,
    ) -> Option<Self> {
        let mut cutter = Cutter {
            point,
            definitions,
            piece: Self::default(),
            seen: FxHashSet::default(),
            sums: FxHashMap::default(),
            pending: conditions,
        };
        while let Some(condition) = cutter.pending.pop() {
            if cutter.seen.insert(condition.clone()) {
                cutter.keep(&condition)?;
            }
        }
        Some(cutter.piece)
    }

    /// The point itself, in these variables.
    pub(super) fn only(point: &mut Point, variables: &[Term]) -> Self {
        let mut piece = Self { is_coarse: true, ..Self::default() };
        variables.iter().for_each(|variable| piece.pin(variable, point));
        piece
    }

    pub(super) fn pin(&mut self, variable: &Term, point: &mut Point) {
        match point.number(variable) {
            Some(value) => self.add(Sum::variable(variable).shifted(&-value), Sign::Zero),
            None => _ = self.fixed.insert(variable.clone()),
        }
    }

    fn add(&mut self, sum: Sum, sign: Sign) {
        if !sum.terms.is_empty() {
            self.constraints.insert(Constraint::new(sum, sign));
        }
    }

    pub(super) fn terms(&self, point: &mut Point) -> Encoded<Vec<Term>> {
        let fixed = self.fixed.iter().map(|variable| variable.equals(&point.value(variable)));
        fixed.chain(self.constraints.iter().map(Constraint::term)).collect()
    }

    /// Hides every variable but those that are kept.
    pub(super) fn onto(mut self, point: &mut Point, is_kept: impl Fn(&Term) -> bool) -> Option<Self> {
        self.fixed.retain(&is_kept);
        loop {
            // Equations lose nothing, so they go first.
            let hidden = |constraint: &Constraint| {
                let mut variables = constraint.sum.terms.iter().map(|(variable, _)| variable);
                variables.find(|variable| !is_kept(variable) && is_solvable(constraint, variable)).cloned()
            };
            let equations = self.constraints.iter().filter(|constraint| constraint.sign == Sign::Zero);
            if let Some((variable, equation)) =
                equations.clone().find_map(|each| Some((hidden(each)?, each.sum.clone())))
            {
                self.substitute(&variable, &equation, false);
                continue;
            }
            let mut variables = self.constraints.iter().flat_map(|constraint| &constraint.sum.terms);
            match variables.find(|(variable, _)| !is_kept(variable)) {
                Some((variable, _)) => self.hide(&variable.clone(), point)?,
                None => return Some(self),
            }
        }
    }

    /// Gives the variable the value at which `zero` is 0, or if it `is_past` one just above that.
    fn substitute(&mut self, variable: &Term, zero: &Sum, is_past: bool) {
        let own = zero.coefficient(variable).cloned().unwrap_or_else(Number::one);
        for constraint in std::mem::take(&mut self.constraints) {
            let Some(coefficient) = constraint.sum.coefficient(variable).cloned() else {
                self.constraints.insert(constraint);
                continue;
            };
            let sign = match is_past {
                true if coefficient.is_positive() => Sign::Below,
                true => Sign::AtMost,
                false => constraint.sign,
            };
            self.add(constraint.sum.plus(&(-coefficient / &own), zero), sign);
        }
    }

    /// Puts a variable at the greatest of its lower bounds.
    fn hide(&mut self, variable: &Term, point: &mut Point) -> Option<()> {
        let value = point.number(variable)?;
        let mut greatest: Option<((Number, Sign), &Constraint)> = None;
        let mut has_upper = false;
        let mut has_equation = false;
        for constraint in &self.constraints {
            let Some(coefficient) = constraint.sum.coefficient(variable) else { continue };
            has_equation |= constraint.sign == Sign::Zero;
            has_upper |= coefficient.is_positive();
            let bound = (&value - point.sum(&constraint.sum)? / coefficient, constraint.sign);
            if coefficient.is_negative() && greatest.as_ref().is_none_or(|(known, _)| bound > *known) {
                greatest = Some((bound, constraint));
            }
        }
        match greatest.map(|(_, constraint)| constraint.clone()) {
            Some(lower) if has_upper && !has_equation && is_solvable(&lower, variable) => {
                self.substitute(variable, &lower.sum, lower.sign == Sign::Below);
            }
            lower if has_equation || has_upper && lower.is_some() => {
                self.substitute(variable, &Sum::variable(variable).shifted(&-value), false);
            }
            _ => self.constraints.retain(|constraint| constraint.sum.coefficient(variable).is_none()),
        }
        Some(())
    }
}

/// Whether the variable can always be given the value that makes the sum 0.
fn is_solvable(constraint: &Constraint, variable: &Term) -> bool {
    let sum = &constraint.sum;
    let is_unit = sum.coefficient(variable).is_some_and(|coefficient| coefficient.abs().is_one());
    *variable.sort() == Sort::Real || is_unit && sum.is_over_integers() && sum.constant.is_integer()
}

impl Cutter<'_> {
    fn mention(&mut self, variable: &Term) {
        self.pending.extend(self.definitions.get(variable).cloned());
    }

    fn pin(&mut self, term: &Term) {
        self.piece.is_coarse |= !term.is_var();
        for variable in term.vars() {
            self.mention(&variable);
            self.piece.pin(&variable, self.point);
        }
    }

    /// Adds what makes a condition keep its value.
    fn keep(&mut self, condition: &Term) -> Option<()> {
        let holds = self.point.truth(condition)?;
        match condition.view() {
            View::Apply(op @ (Op::And | Op::Or), operands) if holds != (*op == Op::And) => {
                // One operand decides it, and one that is kept already costs nothing.
                let deciding = Vec::from_iter(
                    operands.iter().filter(|operand| self.point.truth(operand) == Some(holds)),
                );
                let known = deciding.iter().find(|operand| self.seen.contains(operand));
                self.pending.push((*known.or(deciding.first())?).clone());
            }
            View::Apply(Op::Implies, [premise, conclusion]) if holds => {
                self.pending.push(if self.point.truth(premise)? { conclusion } else { premise }.clone());
            }
            View::Apply(Op::Ite, [test, then, otherwise]) => {
                self.pending
                    .extend([test, if self.point.truth(test)? { then } else { otherwise }].map(Term::clone));
            }
            View::Apply(_, operands) if operands.iter().all(|operand| *operand.sort() == Sort::Bool) => {
                self.pending.extend_from_slice(operands);
            }
            View::Apply(op @ (Op::Eq | Op::Lt | Op::Le), [left, right]) if is_number(left) => {
                let difference = self.sum(left)?.minus(&self.sum(right)?);
                match (op, holds) {
                    (Op::Eq, true) => self.piece.add(difference, Sign::Zero),
                    (Op::Eq, false) if self.point.sum(&difference)?.is_negative() => {
                        self.piece.add(difference, Sign::Below)
                    }
                    (Op::Lt, true) => self.piece.add(difference, Sign::Below),
                    (Op::Le, true) => self.piece.add(difference, Sign::AtMost),
                    (Op::Lt, false) => self.piece.add(difference.negated(), Sign::AtMost),
                    _ => self.piece.add(difference.negated(), Sign::Below),
                }
            }
            _ => self.pin(condition),
        }
        Some(())
    }

    /// A sum that a number equals on the piece.
    fn sum(&mut self, term: &Term) -> Option<Sum> {
        if let Some(known) = self.sums.get(term) {
            return Some(known.clone());
        }
        let sum = deeper(|| self.new_sum(term))?;
        self.sums.insert(term.clone(), sum.clone());
        Some(sum)
    }

    fn new_sum(&mut self, term: &Term) -> Option<Sum> {
        Some(match term.view() {
            View::Literal(_) => Sum::number(number(term)?),
            _ if term.is_var() => {
                self.mention(term);
                Sum::variable(term)
            }
            View::Apply(Op::Ite, [test, then, otherwise]) => {
                self.pending.push(test.clone());
                let holds = self.point.truth(test)?;
                self.sum(if holds { then } else { otherwise })?
            }
            View::Apply(Op::Add, operands) => operands.iter().try_fold(Sum::default(), |sum, operand| {
                Some(sum.plus(&Number::one(), &self.sum(operand)?))
            })?,
            View::Apply(Op::Sub, [left, right]) => self.sum(left)?.minus(&self.sum(right)?),
            View::Apply(Op::Neg, [operand]) => self.sum(operand)?.negated(),
            View::Apply(Op::ToReal, [operand]) => self.sum(operand)?,
            View::Apply(Op::Mul, [first, others @ ..]) => {
                let mut product = self.sum(first)?;
                for other in others {
                    product = match product.terms.is_empty() {
                        true => self.sum(other)?.times(&product.constant),
                        false => product.times(&self.frozen(other)?),
                    };
                }
                product
            }
            View::Apply(Op::Div, [dividend, divisor]) => {
                let divisor = self.frozen(divisor).filter(|divisor| !divisor.is_zero())?;
                self.sum(dividend)?.times(&divisor.recip())
            }
            View::Apply(op @ (Op::IntDiv | Op::Mod), [dividend, divisor]) => {
                let divisor = self.frozen(divisor).filter(|divisor| !divisor.is_zero())?;
                let (quotient, remainder) = self.divided(dividend, &divisor)?;
                if *op == Op::Mod { remainder } else { Sum::number(quotient) }
            }
            View::Apply(Op::ToInt, [operand]) => Sum::number(self.divided(operand, &Number::one())?.0),
            _ => {
                self.pin(term);
                Sum::number(self.point.number(term)?)
            }
        })
    }

    /// The value of a number, which it is made to keep.
    fn frozen(&mut self, term: &Term) -> Option<Number> {
        let value = self.point.number(term)?;
        let sum = self.sum(term)?;
        self.piece.is_coarse |= !sum.terms.is_empty();
        self.piece.add(sum.shifted(&-&value), Sign::Zero);
        Some(value)
    }

    /// The Euclidean quotient, which is made to keep its value, and the remainder.
    fn divided(&mut self, dividend: &Term, divisor: &Number) -> Option<(Number, Sum)> {
        let quotient = (self.point.number(dividend)? / divisor.abs()).floor() * divisor.signum();
        let remainder = self.sum(dividend)?.shifted(&(-divisor * &quotient));
        self.piece.is_coarse |= !remainder.terms.is_empty();
        self.piece.add(remainder.negated(), Sign::AtMost);
        self.piece.add(remainder.clone().shifted(&-divisor.abs()), Sign::Below);
        Some((quotient, remainder))
    }
}
