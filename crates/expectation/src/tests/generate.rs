//! Random programs over `x` in 0..3 and a truth value `b`.

use crate::Direction::{Lower, Upper};
use crate::*;
use certes_testkit::Rng;

/// Which statements a body may have.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Dialect {
    /// Assignments, coins and demonic choice.
    Plain,
    /// Also costs, angelic choice and Boolean assertions.
    Costs,
    /// Also assertions of any expectation.
    Assertions,
    /// Also what the evaluator cannot solve on a cycle.
    Everything,
}

pub(crate) struct Generator {
    pub(crate) rng: Rng,
    pub(crate) x: Var,
    pub(crate) b: Var,
}

pub(crate) fn states() -> impl Iterator<Item = [Value; 2]> {
    (0..3).flat_map(|x| [false, true].map(|b| [x.into(), b.into()]))
}

pub(crate) fn literal(value: &Value) -> Expr {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Real(number) if number.is_integer() => Expr::int(number.to_integer()),
        Value::Real(number) => Expr::real(number.clone()),
        _ => Expr::infinity(),
    }
}

/// The expectation with these values in the [`states`], and `outside` elsewhere.
pub(crate) fn table(x: &Var, b: &Var, values: &[Value], outside: Expr) -> Expr {
    states().zip(values).fold(outside, |rest, ([at_x, at_b], value)| {
        x.expr().equals(literal(&at_x)).and(b.expr().equals(literal(&at_b))).ite(literal(value), rest)
    })
}

impl Generator {
    pub(crate) fn new(rng: Rng) -> Self {
        Self { rng, x: Var::new("x", Type::UInt), b: Var::new("b", Type::Bool) }
    }

    pub(crate) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub(crate) fn direction(&mut self) -> Direction {
        self.pick(&[Lower, Upper])
    }

    fn integer(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 0 { 3 } else { 10 }) {
            0 => self.rng.i32(0..3).into(),
            1 | 2 => self.x.expr(),
            3 => self.condition(depth - 1).ite(self.integer(depth - 1), self.integer(depth - 1)),
            4 => {
                let signed = Var::new("i", Type::Int);
                Expr::let_in(&signed, self.integer(depth - 1), (&signed - self.integer(depth - 1)) % 3)
                    .lt(1)
                    .ite(2, 0)
            }
            _ => {
                let op = self.pick(&[Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::Min, Op::Max]);
                Expr::apply(op, [self.integer(depth - 1), self.integer(depth - 1)])
            }
        }
    }

    pub(crate) fn condition(&mut self, depth: u32) -> Expr {
        let relation = self.pick(&[Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne]);
        match self.rng.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => self.b.expr(),
            1 => !&self.b,
            2 | 3 => Expr::apply(relation, [self.x.expr(), self.rng.i32(0..3).into()]),
            4 => Expr::apply(relation, [self.integer(depth - 1), self.integer(depth - 1)]),
            5 => Expr::apply(relation, [self.expectation(depth - 1), self.expectation(depth - 1)]),
            6 => self.quantified(depth, [Quantifier::Forall, Quantifier::Exists], Self::condition),
            _ => {
                let op = self.pick(&[
                    Op::And,
                    Op::Or,
                    Op::Implies,
                    Op::CoImplies,
                    Op::Compare,
                    Op::CoCompare,
                    Op::Eq,
                ]);
                Expr::apply(op, [self.condition(depth - 1), self.condition(depth - 1)])
            }
        }
    }

    /// It binds the program's own variable, so that substitution has to avoid capture.
    fn quantified(
        &mut self,
        depth: u32,
        quantifiers: [Quantifier; 2],
        body: fn(&mut Self, u32) -> Expr,
    ) -> Expr {
        Expr::bind(self.pick(&quantifiers), [&self.b.clone()], body(self, depth - 1))
    }

    pub(crate) fn expectation(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 0 { 5 } else { 16 }) {
            0 => self.pick(&[0.into(), 1.into(), Expr::ratio(1, 2), Expr::ratio(7, 3), Expr::infinity()]),
            1 => self.condition(depth.saturating_sub(1)).iverson(),
            2 => self.condition(depth.saturating_sub(1)).embed(),
            3 | 4 => self.integer(depth),
            5 => self.integer(depth - 1) / (self.integer(depth - 1) + 1),
            6 => self.condition(depth - 1).ite(self.expectation(depth - 1), self.expectation(depth - 1)),
            7 => Expr::apply(self.pick(&[Op::Not, Op::CoNot]), [self.expectation(depth - 1)]),
            8 => self.quantified(depth, [Quantifier::Inf, Quantifier::Sup], Self::expectation),
            _ => {
                use Op::*;
                let op =
                    self.pick(&[Add, Add, Sub, Mul, Mul, Min, Max, Implies, CoImplies, Compare, CoCompare]);
                Expr::apply(op, [self.expectation(depth - 1), self.expectation(depth - 1)])
            }
        }
    }

    /// An expectation of at most 1.
    pub(crate) fn event(&mut self) -> Expr {
        if self.rng.bool() { 1.into() } else { self.condition(1).iverson() }
    }

    pub(crate) fn block(&mut self, dialect: Dialect, depth: u32) -> Vec<Stmt> {
        (0..self.rng.u8(1..4)).map(|_| self.statement(dialect, depth)).collect()
    }

    fn statement(&mut self, dialect: Dialect, depth: u32) -> Stmt {
        let (x, b, direction) = (self.x.clone(), self.b.clone(), self.direction());
        let chooser = if dialect == Dialect::Plain { Lower } else { direction };
        let kinds = [11, 15, 16, 22][dialect as usize];
        match self.rng.u8(..kinds) {
            0 | 1 => Stmt::assign(&x, &x - 1),
            2 => Stmt::assign(&x, self.integer(1) % 3),
            3 => Stmt::assign(&b, self.condition(1)),
            4 | 5 => Stmt::sample(
                &b,
                Distribution::flip(self.pick(&[Expr::ratio(1, 2), Expr::ratio(1, 3), x.expr().min(2) / 2])),
            ),
            6 => Stmt::sample(&x, self.pick(&[Distribution::uniform(0, 2), Distribution::binomial(2, 1, 2)])),
            7 => Stmt::havoc(chooser, [&b]),
            8 | 9 if depth > 0 => Stmt::if_else(
                self.condition(1),
                self.block(dialect, depth - 1),
                self.block(dialect, depth - 1),
            ),
            10 if depth > 0 => {
                let choice = if chooser == Lower { Choice::Demonic } else { Choice::Angelic };
                Stmt::choose(choice, self.block(dialect, depth - 1), self.block(dialect, depth - 1))
            }
            11 | 12 => Stmt::tick(self.pick(&[1.into(), Expr::ratio(1, 2), b.expr().iverson()])),
            13 => Stmt::assert(direction, self.condition(0).embed()),
            14 => Stmt::assume(direction, self.condition(0).embed()),
            15 => Stmt::assert(direction, self.expectation(1)),
            16 => Stmt::assume(direction, self.expectation(1)),
            17 => Stmt::compare(direction, self.expectation(1)),
            18 => Stmt::validate(direction),
            19 => Stmt::weigh(self.expectation(1)),
            20 => Stmt::assign(&x, self.integer(2)),
            21 if depth > 0 => {
                Stmt::choose(Choice::Additive, self.block(dialect, depth - 1), self.block(dialect, depth - 1))
            }
            _ => Stmt::assign(&b, false),
        }
    }
}
