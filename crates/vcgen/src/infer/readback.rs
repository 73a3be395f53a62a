//! A solver's solution for a predicate, as clauses in the program's terms.

use certes_smt_bridge::parse::Interpretation;
use certes_smt_bridge::{Op as Smt, Term, Value, View};

use super::guess::linear;
use crate::{Expr, Op, deeper};

/// A term is a graph and an expression a tree, so one that shares much is given up.
const MAX_PARTS: usize = 5_000;

/// Its conjuncts, without any that the program cannot say.
pub(super) fn clauses(meaning: &Interpretation, arguments: &[Expr]) -> Vec<Expr> {
    let mut pending = vec![meaning.body()];
    let mut reader = Reader { parameters: meaning.parameters(), arguments, parts_left: MAX_PARTS };
    let mut clauses = Vec::new();
    while let Some(part) = pending.pop().filter(|_| reader.parts_left > 0) {
        match part.view() {
            View::Apply(Smt::And, parts) => pending.extend(parts.iter().rev()),
            _ => clauses.extend(
                reader.expr(part).filter(|clause| clause.ty().is_ok()).as_ref().map(linear::simplified),
            ),
        }
    }
    clauses
}

struct Reader<'a> {
    parameters: &'a [Term],
    arguments: &'a [Expr],
    parts_left: usize,
}

impl Reader<'_> {
    fn expr(&mut self, term: &Term) -> Option<Expr> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        let (op, operands) = match term.view() {
            View::Literal(Value::Bool(truth)) => return Some((*truth).into()),
            View::Literal(Value::Int(number)) => return Some(number.clone().into()),
            View::Literal(Value::Real(number)) => return Some(number.clone().into()),
            View::Apply(op, operands) => (op, operands),
            _ => return Some(self.arguments[self.parameters.iter().position(|each| each == term)?].clone()),
        };
        let operands: Vec<_> =
            deeper(|| operands.iter().map(|operand| self.expr(operand)).collect::<Option<_>>())?;
        let joined =
            |op: Op| operands.iter().cloned().reduce(|left, right| Expr::apply(op.clone(), [left, right]));
        Some(match (op, &operands[..]) {
            (Smt::Not, [operand]) => operand.negated(),
            (Smt::Neg, [operand]) => -operand,
            (Smt::Ite, [test, then, otherwise]) => test.ite(then, otherwise),
            (Smt::ToReal, [operand]) => operand.cast(crate::Type::Real),
            // Not every language has Euclid's remainder, and all have the one that truncates.
            (Smt::Mod, [dividend, divisor]) => (dividend % divisor + divisor) % divisor,
            (Smt::And, _) => joined(Op::And)?,
            (Smt::Or, _) => joined(Op::Or)?,
            (Smt::Xor, _) => joined(Op::Ne)?,
            (Smt::Implies, _) => joined(Op::Implies)?,
            (Smt::Add, _) => joined(Op::Add)?,
            (Smt::Sub, _) => joined(Op::Sub)?,
            (Smt::Mul, _) => joined(Op::Mul)?,
            (Smt::Eq, _) => joined(Op::Eq)?,
            (Smt::Lt, _) => joined(Op::Lt)?,
            (Smt::Le, _) => joined(Op::Le)?,
            _ => return None,
        })
    }
}
