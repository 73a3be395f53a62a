//! Simplification of numbers. Sums are flat and ordered, so `x + 1 + 1` and `x + 2` are one node.

use num_traits::{One, Signed, Zero};

use super::Dag;
use super::logic::embedded;
use crate::program::expr::Kind;
use crate::rational::{Fraction, plus, times};
use crate::{BigRational, Expr, Op, Type, Value};

/// A step function of at most this size is multiplied out, which keeps the product linear.
const MAX_STEP_FUNCTION_SIZE: u32 = 200;

/// A constant plus weighted terms, none of which is a sum or a literal.
#[derive(Default)]
struct Sum {
    terms: Vec<(Expr, BigRational)>,
    constant: BigRational,
    is_infinite: bool,
}

impl Sum {
    /// A weight may be negative only if its operand is finite.
    fn of<'a>(
        operands: impl IntoIterator<Item = (&'a BigRational, &'a Expr)>,
        constant: BigRational,
    ) -> Self {
        let mut sum = Self { constant, ..Self::default() };
        for (weight, operand) in operands.into_iter().filter(|(weight, _)| !weight.is_zero()) {
            match operand.kind() {
                Kind::Literal(Value::Real(number)) => {
                    sum.constant = plus(&sum.constant, &times(weight, number))
                }
                Kind::Literal(_) => sum.is_infinite = true,
                Kind::Linear(weights) => {
                    let mut scaled = weights.iter().map(|own| times(weight, &own.0));
                    sum.terms.extend(operand.operands().iter().cloned().zip(&mut scaled));
                    sum.constant = scaled.fold(sum.constant, |constant, own| plus(&constant, &own));
                }
                _ => sum.terms.push((operand.clone(), weight.clone())),
            }
        }
        sum.terms.sort_by_key(|(term, _)| term.stamp().rank);
        sum.terms.dedup_by(|(term, weight), (kept, total)| {
            if term == kept {
                *total = plus(total, weight);
            }
            term == kept
        });
        sum.terms.retain(|(_, weight)| !weight.is_zero());
        sum
    }

    /// `a - b`, for finite operands.
    fn difference(a: &Expr, b: &Expr) -> Self {
        Self::of([(&BigRational::one(), a), (&-BigRational::one(), b)], BigRational::zero())
    }

    /// Whether each term has the sign that the test accepts, whatever the variables are.
    fn terms_are(&self, sign: fn(&BigRational) -> bool) -> bool {
        self.terms.iter().all(|(term, weight)| sign(weight) && term.sort().is_unsigned())
    }

    fn is_never_positive(&self) -> bool {
        !self.constant.is_positive() && self.terms_are(Signed::is_negative)
    }

    /// `a` and `b` with positive weights, such that this is `a - b`.
    fn split(self) -> [Self; 2] {
        let (left, right): (Vec<_>, Vec<_>) =
            self.terms.into_iter().partition(|(_, weight)| weight.is_positive());
        let right = right.into_iter().map(|(term, weight)| (term, -weight)).collect();
        let mut sides = [left, right].map(|terms| Self { terms, ..Self::default() });
        sides[usize::from(self.constant.is_negative())].constant = self.constant.abs();
        sides
    }
}

/// Whether the number is built from literals by conditions and sums alone.
fn is_step_function(expr: &Expr) -> bool {
    expr.size() <= MAX_STEP_FUNCTION_SIZE
        && match expr.kind() {
            Kind::Literal(_) => true,
            Kind::Apply(Op::Ite) => expr.operands()[1..].iter().all(is_step_function),
            Kind::Linear(_) => expr.operands().iter().all(is_step_function),
            _ => false,
        }
}

impl Dag<'_> {
    pub(crate) fn sum<'a>(
        &mut self,
        operands: impl IntoIterator<Item = (&'a BigRational, &'a Expr)>,
        constant: BigRational,
    ) -> Expr {
        self.gathered(Sum::of(operands, constant))
    }

    fn gathered(&mut self, mut sum: Sum) -> Expr {
        match &sum.terms[..] {
            _ if sum.is_infinite => return self.literal(Value::Infinity),
            [] => return self.literal(sum.constant),
            [(term, weight)] if weight.is_one() && sum.constant.is_zero() => return term.clone(),
            terms if sum.constant.is_zero() && terms.iter().all(|(term, _)| embedded(term).is_some()) => {
                let zero = self.literal(0);
                return terms.iter().fold(zero, |any, (term, _)| self.extremum(Op::Max, &any, term));
            }
            _ => {}
        }
        let types = sum.terms.iter().map(|(term, weight)| term.sort().join(&Type::of_number(weight)));
        let ty = types.fold(Type::of_number(&sum.constant), |ty, own| ty.join(&own));
        let (operands, mut weights): (Vec<_>, Vec<_>) =
            sum.terms.drain(..).map(|(term, weight)| (term, Fraction(weight))).unzip();
        weights.push(Fraction(sum.constant));
        self.intern(Kind::Linear(weights.into()), operands, ty)
    }

    /// Whether `a ≤ b` shows without looking at any variable.
    pub(super) fn is_plainly_at_most(&self, a: &Expr, b: &Expr) -> bool {
        if a.sort().is_finite() && b.sort().is_finite() {
            return Sum::difference(a, b).is_never_positive();
        }
        a == b || a.is_zero() || b.is_infinity()
    }

    /// `Le` or `Eq` of finite numbers, with each term on one side only.
    pub(super) fn compare(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        let difference = Sum::difference(a, b);
        let is_positive = difference.constant.is_positive() && difference.terms_are(Signed::is_positive);
        let is_negative = difference.constant.is_negative() && difference.terms_are(Signed::is_negative);
        if is_positive || (op == Op::Eq && is_negative) {
            return self.literal(false);
        }
        if difference.terms.is_empty() || (op == Op::Le && difference.is_never_positive()) {
            return self.literal(true);
        }
        let [a, b] = difference.split().map(|side| self.gathered(side));
        if op == Op::Eq {
            self.symmetric(op, &a, &b, Type::Bool)
        } else {
            self.node(op, &[&a, &b], Type::Bool)
        }
    }

    /// The difference that stops at zero.
    pub(super) fn monus(&mut self, a: &Expr, b: &Expr) -> Expr {
        if self.is_plainly_at_most(a, b) {
            return self.literal(0);
        }
        if b.is_zero() || (a.is_infinity() && b.sort().is_finite()) {
            return a.clone();
        }
        if !a.sort().is_finite() || !b.sort().is_finite() {
            return self.node(Op::Sub, &[a, b], Type::EUReal);
        }
        if let Some([whole, taken]) = a.operands_of(Op::Sub) {
            let taken = self.apply(Op::Add, &Type::UReal, &[taken.clone(), b.clone()]);
            return crate::deeper(|| self.monus(whole, &taken));
        }
        let [left, right] = Sum::difference(a, b).split().map(|side| self.gathered(side));
        if right.is_zero() {
            return left;
        }
        self.node(Op::Sub, &[&left, &right], left.sort().join(right.sort()))
    }

    pub(super) fn product(&mut self, a: &Expr, b: &Expr) -> Expr {
        for (factor, other) in [(a, b), (b, a)] {
            if let Some(weight) = factor.as_real() {
                // A weight of zero drops its operand, even an infinite one.
                return self.sum([(weight, other)], BigRational::zero());
            }
        }
        for (factor, other) in [(a, b), (b, a)] {
            match (factor.kind(), factor.operands()) {
                (Kind::Literal(_infinity), _) => {
                    let zero = self.literal(0);
                    return self.apply(Op::CoCompare, &Type::EUReal, &[zero, other.clone()]);
                }
                (Kind::Apply(Op::Ite), [condition, then, otherwise])
                    if otherwise.is_zero() || is_step_function(factor) =>
                {
                    let [then, otherwise] =
                        [then, otherwise].map(|arm| crate::deeper(|| self.product(arm, other)));
                    return self.ite(condition, &then, &otherwise);
                }
                (Kind::Linear(weights), terms)
                    if is_step_function(factor) || (terms.len() == 1 && weights[1].0.is_zero()) =>
                {
                    let mut products =
                        Vec::from_iter(terms.iter().map(|term| crate::deeper(|| self.product(term, other))));
                    products.push(other.clone());
                    return self
                        .sum(weights.iter().map(|weight| &weight.0).zip(&products), BigRational::zero());
                }
                _ => {}
            }
        }
        self.symmetric(Op::Mul, a, b, a.sort().join(b.sort()))
    }

    /// `Div` or `Mod`.
    pub(super) fn division(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        match (a.as_real(), b.as_real().filter(|divisor| !divisor.is_zero())) {
            (_, Some(divisor)) if op == Op::Div => self.sum([(&divisor.recip(), a)], BigRational::zero()),
            (Some(dividend), Some(divisor)) => {
                self.literal(dividend - (dividend / divisor.abs()).floor() * divisor.abs())
            }
            _ => {
                let least = if op == Op::Div { Type::UReal } else { Type::UInt };
                self.node(op, &[a, b], least.join(a.sort()).join(b.sort()))
            }
        }
    }
}
