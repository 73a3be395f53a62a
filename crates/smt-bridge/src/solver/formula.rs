//! Reads a function's definition in a model back as a term, if it is of Booleans and arithmetic.

use rustc_hash::FxHashMap;
use smtlib_lowlevel::ast::{SExpr, SpecConstant};

use super::reply::{list, number, word};
use crate::{Function, Op, SolverError, Sort, Term, deeper};

/// The meanings of parameters and of the names of `let`s.
type Names<'a> = FxHashMap<&'a str, Term>;

/// The body of `function` in a reply to `get-model`, at these arguments.
pub(super) fn definition(text: &str, function: &Function, arguments: &[Term]) -> Result<Term, SolverError> {
    list(text, |items| {
        items.iter().find_map(|item| match item {
            SExpr::Paren([_, name, SExpr::Paren(parameters), _, body])
                if word(name) == Some(function.symbol()) && parameters.len() == arguments.len() =>
            {
                let name = |parameter: &SExpr<'_>| match parameter {
                    SExpr::Paren([name, _]) => word(name).map(str::to_owned),
                    _ => None,
                };
                let names: Vec<String> = parameters.iter().map(name).collect::<Option<_>>()?;
                term(body, &names.iter().map(String::as_str).zip(arguments.iter().cloned()).collect())
            }
            _ => None,
        })
    })
}

fn term<'a>(expression: &SExpr<'a>, names: &Names<'a>) -> Option<Term> {
    let SExpr::Paren([head, operands @ ..]) = expression else {
        return match (expression, word(expression)) {
            (SExpr::SpecConstant(SpecConstant::Numeral(_)), _) => {
                Some(Term::int(number(expression)?.to_integer()))
            }
            (SExpr::SpecConstant(_), _) => number(expression).map(Term::real),
            (_, Some(truth @ ("true" | "false"))) => Some(Term::bool(truth == "true")),
            (_, name) => names.get(name?).cloned(),
        };
    };
    deeper(|| match (word(head)?, operands) {
        ("!", [annotated, ..]) => term(annotated, names),
        ("let", [SExpr::Paren(bindings), body]) => {
            let mut inner = names.clone();
            for binding in *bindings {
                let SExpr::Paren([name, value]) = binding else { return None };
                inner.insert(word(name)?, term(value, names)?);
            }
            term(body, &inner)
        }
        (head, _) => {
            applied(head, operands.iter().map(|operand| term(operand, names)).collect::<Option<_>>()?)
        }
    })
}

fn applied(head: &str, mut operands: Vec<Term>) -> Option<Term> {
    if head == "/" || operands.iter().any(|operand| *operand.sort() == Sort::Real) {
        for operand in operands.iter_mut().filter(|operand| *operand.sort() == Sort::Int) {
            *operand = Term::apply(Op::ToReal, [operand.clone()]).ok()?;
        }
    }
    if [">", ">="].contains(&head) {
        operands.reverse();
    }
    let op = match head {
        "-" if operands.len() == 1 => Op::Neg,
        "-" => return operands.into_iter().map(Some).reduce(|left, right| left?.minus(&right?).ok())?,
        "not" => Op::Not,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "=>" => Op::Implies,
        "ite" => Op::Ite,
        "=" => Op::Eq,
        "<" | ">" => Op::Lt,
        "<=" | ">=" => Op::Le,
        "+" => Op::Add,
        "*" => Op::Mul,
        "/" => Op::Div,
        "div" => Op::IntDiv,
        "mod" => Op::Mod,
        "to_real" => Op::ToReal,
        "to_int" => Op::ToInt,
        _ => return None,
    };
    Term::apply(op, operands).ok()
}
