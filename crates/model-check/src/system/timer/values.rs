//! Evaluates expressions to linear ones, as far as what has been decided on a path allows.

use num_integer::Integer;

use super::effort::{Done, Stuck, TOO_LARGE};
use super::zone::Linear;
use crate::system::bounds::Bounds;
use crate::system::terms::{Id, Node, Primitive};
use crate::system::{Terms, Type};

/// What must be decided before an evaluation can go on. Of two, the lesser is decided first: a zone often
/// settles a comparison with no branch at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    /// A comparison, a division or an operation that may wrap, whose operands have values.
    Operation(Id),
    /// A variable that has no value yet.
    Variable(Id),
    /// A node whose value must be made a constant.
    Unfixed(Id),
}

/// Why a node has no value yet.
enum Lack {
    Operand(Id),
    Blocked(Obstacle),
    Stuck(Stuck),
}

impl From<Stuck> for Lack {
    fn from(stuck: Stuck) -> Self {
        Self::Stuck(stuck)
    }
}

/// `dividend` split by a positive divisor. Its quotient is rounded down, or towards zero if it `truncates`.
pub(super) struct Division {
    pub(super) dividend: Linear,
    pub(super) divisor: i128,
    pub(super) truncates: bool,
    /// The node's value is this times the quotient...
    pub(super) quotient_factor: i128,
    /// ...plus this.
    pub(super) rest: Linear,
}

/// An operation that is linear only in pieces.
pub(super) enum Piecewise {
    /// Whether this is negative.
    Negative(Linear),
    /// Whether this is 0.
    Zero(Linear),
    Divided(Division),
}

enum Outcome {
    Value(Linear),
    Pieces(Piecewise),
}

/// The values of nodes on the path that is being followed. They can be taken back, latest first.
#[derive(Default)]
pub(super) struct Values {
    known: Vec<Option<Linear>>,
    /// Each node that got a value, with the one that it had before.
    trail: Vec<(Id, Option<Linear>)>,
    /// The obstacle of each node, which counts only within the evaluation of this number.
    blocked: Vec<(u64, Obstacle)>,
    evaluations: u64,
    pending: Vec<Id>,
}

impl Values {
    /// Forgets all values, and makes room for those of these terms.
    pub(super) fn reset(&mut self, terms: &Terms) {
        self.rewind(0);
        self.known.resize(terms.size(), None);
        self.blocked.resize(terms.size(), (0, Obstacle::Variable(0)));
    }

    pub(super) fn get(&self, id: Id) -> Option<&Linear> {
        self.known[id].as_ref()
    }

    pub(super) fn set(&mut self, id: Id, value: Linear) {
        self.trail.push((id, self.known[id].replace(value)));
    }

    /// The point to [`rewind`](Self::rewind) to for the values of now.
    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(super) fn rewind(&mut self, mark: usize) {
        for (id, before) in self.trail.drain(mark..).rev() {
            self.known[id] = before;
        }
    }

    /// A node's value or its obstacle, and the number of nodes that were looked at.
    pub(super) fn evaluate(&mut self, terms: &Terms, root: Id) -> Done<(Result<Linear, Obstacle>, usize)> {
        self.evaluations += 1;
        self.pending.clear();
        let mut visits = 0;
        loop {
            let id = match (self.pending.last(), self.of(root)) {
                (Some(&id), _) => id,
                (None, Ok(value)) => return Ok((Ok(value.clone()), visits)),
                (None, Err(Lack::Blocked(obstacle))) => return Ok((Err(obstacle), visits)),
                (None, Err(_)) => root,
            };
            visits += 1;
            match self.step(terms, id) {
                Ok(Outcome::Value(value)) => self.set(id, value),
                Ok(Outcome::Pieces(_)) => self.blocked[id] = (self.evaluations, Obstacle::Operation(id)),
                Err(Lack::Blocked(obstacle)) => self.blocked[id] = (self.evaluations, obstacle),
                Err(Lack::Stuck(stuck)) => return Err(stuck),
                Err(Lack::Operand(operand)) => {
                    self.pending.push(operand);
                    continue;
                }
            }
            self.pending.pop();
        }
    }

    /// The pieces of a node that was an [`Obstacle::Operation`] in the latest evaluation.
    pub(super) fn pieces(&self, terms: &Terms, id: Id) -> Piecewise {
        match self.step(terms, id) {
            Ok(Outcome::Pieces(pieces)) => pieces,
            _ => unreachable!("nothing has changed since the node was evaluated"),
        }
    }

    fn of(&self, id: Id) -> Result<&Linear, Lack> {
        match (&self.known[id], self.blocked[id]) {
            (Some(value), _) => Ok(value),
            (None, (evaluation, obstacle)) if evaluation == self.evaluations => Err(Lack::Blocked(obstacle)),
            _ => Err(Lack::Operand(id)),
        }
    }

    fn constant(&self, id: Id) -> Result<i128, Lack> {
        self.of(id)?.as_constant().ok_or(Lack::Blocked(Obstacle::Unfixed(id)))
    }

    fn step(&self, terms: &Terms, id: Id) -> Result<Outcome, Lack> {
        let ty = terms.ty(id);
        let value = match terms.node(id) {
            _ if ty == Type::Real => {
                return Err(Stuck::Unable("the timer engine cannot compute with reals").into());
            }
            Node::Constant(value) => Linear::constant(value),
            Node::Large(_) => return Err(TOO_LARGE.into()),
            Node::Now(_) | Node::Next(_) => return Err(Lack::Blocked(Obstacle::Variable(id))),
            Node::Guard { value, .. } => self.of(value)?.clone(),
            Node::Ite(condition, a, b) => {
                self.of(if self.constant(condition)? == 1 { a } else { b })?.clone()
            }
            Node::Not(a) if ty == Type::Bool => Linear::constant(1 - self.constant(a)?),
            Node::Not(a) => {
                let all = word_bounds(ty)?;
                self.of(a)?.negated().shifted(all.low + all.high)
            }
            Node::Cast(a) => return Ok(wrapped(self.of(a)?.clone(), terms.bounds(a), ty)?),
            Node::Binary(op @ (Primitive::And | Primitive::Or), a, b) if ty == Type::Bool => {
                Linear::constant(self.junction(i128::from(op == Primitive::Or), a, b)?)
            }
            Node::Binary(op, a, b) => return self.operation(terms, op, ty, [a, b]),
        };
        Ok(Outcome::Value(value))
    }

    /// An operand that decides the result spares the other its branches.
    fn junction(&self, deciding: i128, a: Id, b: Id) -> Result<i128, Lack> {
        let mut obstacle: Option<Obstacle> = None;
        for operand in [a, b] {
            match self.constant(operand) {
                Ok(value) if value == deciding => return Ok(deciding),
                Ok(_) => {}
                Err(Lack::Blocked(own)) => obstacle = Some(obstacle.map_or(own, |other| own.min(other))),
                Err(other) => return Err(other),
            }
        }
        obstacle.map_or(Ok(1 - deciding), |obstacle| Err(Lack::Blocked(obstacle)))
    }

    fn operation(&self, terms: &Terms, op: Primitive, ty: Type, [a, b]: [Id; 2]) -> Result<Outcome, Lack> {
        let (left, right) = (self.of(a)?, self.of(b)?);
        let power = || Ok::<_, Lack>(1_i128 << self.constant(b)?.clamp(0, 101));
        let exact = match (op, left.as_constant(), right.as_constant()) {
            (Primitive::Lt | Primitive::Eq, ..) => return Ok(compared(op, left.plus(-1, right)?)),
            (Primitive::Add, ..) => left.plus(1, right)?,
            (Primitive::Sub, ..) => left.plus(-1, right)?,
            (Primitive::Mul, Some(factor), _) => right.times(factor)?,
            (Primitive::Mul, ..) => left.times(self.constant(b)?)?,
            (Primitive::Shl, ..) => left.times(power()?)?,
            (Primitive::Shr, ..) => return Ok(Division::quotient(left, power()?, false).outcome()?),
            (Primitive::Div | Primitive::Rem, ..) => match self.constant(b)? {
                0 => Linear::default(),
                -1 if op == Primitive::Div => left.negated(),
                divisor if op == Primitive::Div => {
                    return Ok(Division::quotient(left, divisor, true).outcome()?);
                }
                divisor => return Ok(Division::remainder(left, divisor.abs(), true).outcome()?),
            },
            (Primitive::And, Some(mask), None) | (Primitive::And, None, Some(mask)) if is_low_mask(mask) => {
                let masked = if left.terms.is_empty() { right } else { left };
                return Ok(Division::remainder(masked, mask + 1, false).outcome()?);
            }
            (Primitive::And, ..) => Linear::constant(self.constant(a)? & self.constant(b)?),
            (Primitive::Or, ..) => Linear::constant(self.constant(a)? | self.constant(b)?),
            (Primitive::Xor, ..) => Linear::constant(self.constant(a)? ^ self.constant(b)?),
        };
        Ok(wrapped(exact, Bounds::of_operation(op, Type::Int, terms.bounds(a), terms.bounds(b)), ty)?)
    }
}

fn is_low_mask(mask: i128) -> bool {
    mask >= 0 && mask & (mask + 1) == 0
}

fn word_bounds(ty: Type) -> Done<Bounds> {
    Some(Bounds::of_type(ty)).filter(|bounds| bounds.is_finite()).ok_or(TOO_LARGE)
}

fn compared(op: Primitive, difference: Linear) -> Outcome {
    match (op, difference.as_constant()) {
        (Primitive::Eq, Some(difference)) => Outcome::Value(Linear::constant((difference == 0).into())),
        (_, Some(difference)) => Outcome::Value(Linear::constant((difference < 0).into())),
        (Primitive::Eq, None) => Outcome::Pieces(Piecewise::Zero(difference)),
        (_, None) => Outcome::Pieces(Piecewise::Negative(difference)),
    }
}

/// A value within these bounds, as one of a type.
fn wrapped(exact: Linear, bounds: Bounds, ty: Type) -> Done<Outcome> {
    if !ty.is_word() || word_bounds(ty)?.covers(bounds) {
        return Ok(Outcome::Value(exact));
    }
    let Bounds { low, high } = word_bounds(ty)?;
    Division { rest: exact.clone(), ..Division::remainder(&exact.shifted(-low), high - low + 1, false) }
        .outcome()
}

impl Division {
    fn quotient(dividend: &Linear, divisor: i128, truncates: bool) -> Self {
        Self {
            dividend: dividend.clone(),
            divisor: divisor.abs(),
            truncates,
            quotient_factor: divisor.signum(),
            rest: Linear::default(),
        }
    }

    fn remainder(dividend: &Linear, divisor: i128, truncates: bool) -> Self {
        Self {
            quotient_factor: -divisor,
            rest: dividend.clone(),
            ..Self::quotient(dividend, divisor, truncates)
        }
    }

    pub(super) fn quotient_of(&self, dividend: i128) -> i128 {
        if self.truncates { dividend / self.divisor } else { Integer::div_floor(&dividend, &self.divisor) }
    }

    /// The node's value for a quotient.
    pub(super) fn value(&self, quotient: &Linear) -> Done<Linear> {
        self.rest.plus(self.quotient_factor, quotient)
    }

    fn outcome(self) -> Done<Outcome> {
        match self.dividend.as_constant() {
            Some(dividend) => self.value(&Linear::constant(self.quotient_of(dividend))).map(Outcome::Value),
            None => Ok(Outcome::Pieces(Piecewise::Divided(self))),
        }
    }
}
