//! Constant folding, and identities that look only a bounded way down.

use crate::hash::FxHashSet;
use num_traits::One;

use super::Kind;
use crate::value::operate;
use crate::{Op, Sort, Term, Value};

/// How many stores a read looks through. More would make a run of reads quadratic.
const STORES_SEARCHED: usize = 64;

/// The operands are well sorted, and `sort` is the result's.
pub(super) fn apply(op: Op, operands: Vec<Term>, sort: Sort) -> Term {
    match op {
        Op::And | Op::Or => junction(op, operands),
        _ => match evaluate(&op, &operands, &sort).or_else(|| identity(&op, &operands, &sort)) {
            Some(term) => term,
            None if matches!(op, Op::Add | Op::Mul) => gather(op, operands, sort),
            None => Term::intern(Kind::Apply(op), operands, sort),
        },
    }
}

fn evaluate(op: &Op, operands: &[Term], sort: &Sort) -> Option<Term> {
    if matches!(sort, Sort::Array { .. } | Sort::Seq { .. } | Sort::Datatype(_)) {
        return None;
    }
    let values: Option<Vec<_>> = operands.iter().map(Term::as_literal).collect();
    Term::from_value(&operate(op, &values?).ok()?)
}

fn not(term: &Term) -> Term {
    apply(Op::Not, vec![term.clone()], Sort::Bool)
}

fn parts(term: &Term) -> Option<(&Op, &[Term])> {
    if let Kind::Apply(op) = term.kind() { Some((op, term.arguments())) } else { None }
}

fn is_zero(term: &Term) -> bool {
    term.as_literal().is_some_and(crate::theory::is_zero)
}

fn is_one(term: &Term) -> bool {
    term.as_literal().is_some_and(|value| match value {
        Value::Real(value) => value.is_one(),
        _ => value.as_int().is_some_and(One::is_one),
    })
}

fn junction(op: Op, mut operands: Vec<Term>) -> Term {
    let neutral = op == Op::And;
    let mut seen = FxHashSet::default();
    operands.retain(|operand| operand.as_bool() != Some(neutral) && seen.insert(operand.clone()));
    let decides = |operand: &Term| {
        operand.as_bool().is_some()
            || matches!(parts(operand), Some((Op::Not, [inner])) if seen.contains(inner))
    };
    match &operands[..] {
        _ if operands.iter().any(decides) => Term::bool(!neutral),
        [] => Term::bool(neutral),
        [only] => only.clone(),
        _ => Term::intern(Kind::Apply(op), operands, Sort::Bool),
    }
}

/// Joins the literals of a sum or product into one last operand, so `x + 1 + 1` is `x + 2`.
fn gather(op: Op, operands: Vec<Term>, sort: Sort) -> Term {
    let (mut literals, mut rest): (Vec<_>, Vec<_>) =
        operands.into_iter().partition(|t| t.as_literal().is_some());
    if let [only] = &rest[..]
        && let Some((inner_op, [inner, literal])) = parts(only)
        && *inner_op == op
        && literal.as_literal().is_some()
    {
        literals.push(literal.clone());
        rest = vec![inner.clone()];
    }
    if !literals.is_empty() {
        match evaluate(&op, &literals, &sort) {
            Some(zero) if op == Op::Mul && is_zero(&zero) => return zero,
            Some(unit) if if op == Op::Mul { is_one(&unit) } else { is_zero(&unit) } => {}
            Some(literal) => rest.push(literal),
            None => rest.extend(literals),
        }
    }
    if rest.len() == 1 { rest.remove(0) } else { Term::intern(Kind::Apply(op), rest, sort) }
}

fn identity(op: &Op, operands: &[Term], sort: &Sort) -> Option<Term> {
    Some(match (op, operands) {
        (Op::Not | Op::Neg, [operand]) => parts(operand).filter(|(inner, _)| *inner == op)?.1[0].clone(),
        (Op::Implies | Op::Eq | Op::Le, [left, right]) if left == right => Term::bool(true),
        (Op::Lt | Op::Xor, [left, right]) if left == right => Term::bool(false),
        (Op::Implies, [left, right]) if left.as_bool().or(right.as_bool()).is_some() => {
            junction(Op::Or, vec![not(left), right.clone()])
        }
        (Op::Eq, [left, right]) => match (left.as_bool(), right.as_bool()) {
            (Some(true), _) => right.clone(),
            (Some(false), _) => not(right),
            (_, Some(true)) => left.clone(),
            (_, Some(false)) => not(left),
            _ => return None,
        },
        (Op::Ite, [test, then, otherwise]) => match (test.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(true), ..) => then.clone(),
            (Some(false), ..) => otherwise.clone(),
            _ if then == otherwise => then.clone(),
            (_, Some(true), _) => junction(Op::Or, vec![test.clone(), otherwise.clone()]),
            (_, Some(false), _) => junction(Op::And, vec![not(test), otherwise.clone()]),
            (_, _, Some(true)) => junction(Op::Or, vec![not(test), then.clone()]),
            (_, _, Some(false)) => junction(Op::And, vec![test.clone(), then.clone()]),
            _ => return None,
        },
        (Op::Sub, [left, right]) => {
            let opposite = evaluate(&Op::Neg, std::slice::from_ref(right), sort)?;
            gather(Op::Add, vec![left.clone(), opposite], sort.clone())
        }
        (Op::Div | Op::IntDiv, [left, right]) if is_one(right) => left.clone(),
        (Op::Select, [array, index]) => read(array, index)?,
        (Op::Is(wanted), [_]) if wanted.datatype().constructor(1).is_none() => Term::bool(true),
        (Op::Is(wanted), [value]) => match parts(value)? {
            (Op::Construct(built), _) => Term::bool(built == wanted),
            _ => return None,
        },
        (Op::Field(wanted, index), [value]) => match parts(value)? {
            (Op::Construct(built), fields) if built == wanted => fields[*index].clone(),
            _ => return None,
        },
        _ => return None,
    })
}

fn read(mut array: &Term, index: &Term) -> Option<Term> {
    for _ in 0..STORES_SEARCHED {
        match parts(array)? {
            (Op::ConstArray(_), [element]) => return Some(element.clone()),
            (Op::Store, [_, at, element]) if at == index => return Some(element.clone()),
            (Op::Store, [older, at, _]) if at.as_literal().and(index.as_literal()).is_some() => array = older,
            _ => break,
        }
    }
    None
}
