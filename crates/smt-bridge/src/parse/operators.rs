//! The theories' operators by their names. Those that [`Op`] lacks are written with those that it has.

use super::sorts::regular_language;
use crate::term::SEQ_NAMES;
use crate::{
    BigInt, BitOp, Float, FloatFormat, FloatOp, Function, Op, Rounding, SeqOp, Sort, SortError, Term, Value,
};

/// `None` if no operator has the name and takes so many operands.
type Applied = Option<Result<Term, SortError>>;

const BIT_OPS: [BitOp; 22] = {
    use BitOp::*;
    [
        Not, Neg, And, Or, Xor, Add, Sub, Mul, UDiv, URem, SDiv, SRem, SMod, Shl, LShr, AShr, ULt, ULe, SLt,
        SLe, Concat, ToNat,
    ]
};

const FLOAT_OPS: [FloatOp; 10] = {
    use FloatOp::*;
    [Abs, Neg, Eq, Lt, Le, IsNan, IsInfinite, IsZero, IsNegative, ToReal]
};

/// Each name with the one that means the same of the operands in reverse.
const MIRRORED: [(&str, &str); 8] = [
    (">", "<"),
    (">=", "<="),
    ("bvugt", "bvult"),
    ("bvuge", "bvule"),
    ("bvsgt", "bvslt"),
    ("bvsge", "bvsle"),
    ("fp.gt", "fp.lt"),
    ("fp.geq", "fp.leq"),
];

const REGULAR: &str =
    "str.to_re re.none re.all re.allchar re.++ re.union re.inter re.* re.+ re.opt re.comp re.diff re.range";

/// An integer as a real, if that is the sort wanted.
pub(super) fn widened(term: Term, wanted: &Sort) -> Term {
    if *wanted == Sort::Real { Term::apply(Op::ToReal, [term.clone()]).unwrap_or(term) } else { term }
}

/// Solvers let integers stand for reals, and the logics of reals read every numeral as one.
fn mixed(name: &str, operands: Vec<Term>) -> Vec<Term> {
    let has_real =
        matches!(name, "/" | "to_int" | "is_int") || operands.iter().any(|each| *each.sort() == Sort::Real);
    let wanted = |position: usize| match (name, position, operands[0].sort()) {
        ("select" | "store", 1, Sort::Array { index, .. }) => index,
        ("store", 2, Sort::Array { element, .. }) => element,
        _ if has_real => &Sort::Real,
        _ => &Sort::Int,
    };
    operands
        .iter()
        .enumerate()
        .map(|(position, operand)| widened(operand.clone(), wanted(position)))
        .collect()
}

fn named(name: &str) -> Option<Op> {
    Some(match name {
        "not" => Op::Not,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "=>" => Op::Implies,
        "ite" => Op::Ite,
        "=" => Op::Eq,
        "distinct" => Op::Distinct,
        "+" => Op::Add,
        "-" => Op::Sub,
        "*" => Op::Mul,
        "/" => Op::Div,
        "div" => Op::IntDiv,
        "mod" => Op::Mod,
        "<" => Op::Lt,
        "<=" => Op::Le,
        "to_real" => Op::ToReal,
        "to_int" => Op::ToInt,
        "select" => Op::Select,
        "store" => Op::Store,
        "bv2int" | "ubv_to_int" => Op::Bits(BitOp::ToNat),
        "" => return None,
        _ if name.starts_with("fp.") => Op::Float(FLOAT_OPS.into_iter().find(|op| op.head() == name)?),
        _ => match SEQ_NAMES
            .into_iter()
            .find(|(_, on_strings, on_sequences)| [*on_strings, on_sequences].contains(&name))
        {
            Some((op, ..)) => Op::Seq(op),
            None => Op::Bits(BIT_OPS.into_iter().find(|op| op.head() == name)?),
        },
    })
}

/// An operator applied to any number of operands that SMT-LIB's attributes let it take.
fn spread(op: Op, operands: Vec<Term>) -> Result<Term, SortError> {
    use BitOp as B;
    let pair = |left: &Term, right: &Term| Term::apply(op.clone(), [left.clone(), right.clone()]);
    match (&op, &operands[..]) {
        (_, [] | [_] | [_, _]) => Term::apply(op, operands),
        (Op::Implies, [premises @ .., last]) => {
            premises.iter().try_rfold(last.clone(), |rest, first| pair(first, &rest))
        }
        (
            Op::Eq
            | Op::Lt
            | Op::Le
            | Op::Float(FloatOp::Eq | FloatOp::Lt | FloatOp::Le)
            | Op::Seq(SeqOp::Lt),
            _,
        ) => Term::all(operands.windows(2).map(|two| pair(&two[0], &two[1])).collect::<Result<Vec<_>, _>>()?),
        (
            Op::Xor
            | Op::Sub
            | Op::Div
            | Op::IntDiv
            | Op::Bits(B::And | B::Or | B::Xor | B::Add | B::Mul | B::Concat),
            [first, rest @ ..],
        ) => rest.iter().try_fold(first.clone(), |left, right| pair(&left, right)),
        _ => Term::apply(op, operands),
    }
}

pub(super) fn theory(name: &str, operands: Vec<Term>) -> Applied {
    let mut operands = mixed(name, operands);
    if let Some((_, mirrored)) = MIRRORED.iter().find(|(own, _)| *own == name) {
        operands.reverse();
        return theory(mirrored, operands);
    }
    let apply = |op, operand: &Term| Term::apply(op, [operand.clone()]);
    let drafted = match (name, &operands[..]) {
        ("true" | "false", []) => (name == "true").into(),
        ("-", [number]) => apply(Op::Neg, number).into(),
        ("abs", [number]) => number.draft().lt(0).ite(-number, number),
        ("is_int", [number]) => {
            number.draft().equals(apply(Op::ToInt, number).and_then(|whole| apply(Op::ToReal, &whole)))
        }
        ("bvnand", [left, right]) => !(left & right),
        ("bvnor", [left, right]) => !(left | right),
        ("bvxnor", [left, right]) => !(left ^ right),
        ("bvcomp", [left, right]) => left.draft().equals(right).ite(Term::bits(1, 1), Term::bits(1, 0)),
        ("fp.isPositive", [number]) => {
            let is = |op| crate::Draft::from(apply(Op::Float(op), number));
            !(is(FloatOp::IsNan) | is(FloatOp::IsNegative))
        }
        ("fp", [sign, exponent, significand]) => return float_of_fields([sign, exponent, significand]),
        ("str.<=", [left, right]) => {
            left.draft().equals(right) | Term::apply(Op::Seq(SeqOp::Lt), operands.clone())
        }
        ("str.in_re", [_, _]) => return Some(builtin(name, &[], operands, Sort::Bool)),
        _ if REGULAR.split(' ').any(|each| each == name) => {
            return Some(builtin(name, &[], operands, regular_language()));
        }
        _ => return Some(spread(named(name)?, operands)),
    };
    Some(drafted.build())
}

/// The solver checks the sorts of its operands.
fn builtin(name: &str, indices: &[u32], operands: Vec<Term>, result: Sort) -> Result<Term, SortError> {
    Function::builtin(name, indices, operands.iter().map(|operand| operand.sort().clone()), result)?
        .apply(operands)
}

fn float_of_fields(fields: [&Term; 3]) -> Applied {
    let [Some(Value::BitVec(sign)), Some(Value::BitVec(exponent)), Some(Value::BitVec(stored))] =
        fields.map(Term::as_literal)
    else {
        return None;
    };
    let bits: BigInt =
        (((sign.unsigned() << exponent.width()) + exponent.unsigned()) << stored.width()) + stored.unsigned();
    let format = FloatFormat::new(exponent.width(), stored.width() + 1);
    (sign.width() == 1).then(|| Ok(Term::float(Float::from_bits(format?, bits))))
}

pub(super) fn indexed(name: &str, indices: &[u32], operands: Vec<Term>) -> Applied {
    let [operand] = &operands[..] else { return None };
    let bits = |op| Term::apply(Op::Bits(op), [operand.clone()]);
    Some(match (name, indices, operand.sort()) {
        ("extract", &[high, low], _) => bits(BitOp::Extract(high, low)),
        ("zero_extend", &[count], _) => bits(BitOp::ZeroExtend(count)),
        ("sign_extend", &[count], _) => bits(BitOp::SignExtend(count)),
        ("int2bv" | "int_to_bv", &[width], _) => bits(BitOp::FromInt(width)),
        ("repeat", &[count @ (1..)], Sort::BitVec { .. }) => {
            let join = |whole, _| Term::apply(Op::Bits(BitOp::Concat), [whole, operand.clone()]);
            (1..count).try_fold(operand.clone(), join)
        }
        ("rotate_left" | "rotate_right", &[count], &Sort::BitVec { width }) => {
            let kept = if name == "rotate_left" { width - count % width } else { count % width };
            if kept % width == 0 {
                return Some(Ok(operand.clone()));
            }
            let parts =
                [bits(BitOp::Extract(kept - 1, 0)).ok()?, bits(BitOp::Extract(width - 1, kept)).ok()?];
            Term::apply(Op::Bits(BitOp::Concat), parts)
        }
        ("divisible", &[divisor @ (1..)], _) => (operand % i64::from(divisor)).equals(0).build(),
        ("re.loop" | "re.^", ..) => builtin(name, indices, operands, regular_language()),
        ("to_fp", &[exponent, significand], _) => {
            let Value::BitVec(pattern) = operand.as_literal()? else { return None };
            let format = FloatFormat::new(exponent, significand).ok()?;
            let fits = pattern.width() == exponent + significand;
            Ok(fits.then(|| Term::float(Float::from_bits(format, pattern.unsigned().clone())))?)
        }
        _ => return None,
    })
}

/// An operator whose first operand was a rounding mode.
pub(super) fn rounded(name: &str, indices: &[u32], mode: Rounding, mut operands: Vec<Term>) -> Applied {
    let op = match (name, indices) {
        ("fp.add", []) => FloatOp::Add(mode),
        ("fp.sub", []) => FloatOp::Sub(mode),
        ("fp.mul", []) => FloatOp::Mul(mode),
        ("fp.div", []) => FloatOp::Div(mode),
        ("fp.sqrt", []) => FloatOp::Sqrt(mode),
        ("fp.roundToIntegral", []) => FloatOp::Round(mode),
        ("fp.to_sbv", &[width]) => FloatOp::ToSigned(width, mode),
        ("to_fp" | "to_fp_unsigned", &[exponent, significand]) => {
            let source = widened(operands.pop()?, &Sort::Real);
            let extended = || Term::apply(Op::Bits(BitOp::ZeroExtend(1)), [source.clone()]).ok();
            operands.push(if name == "to_fp" { source } else { extended()? });
            FloatOp::Convert(FloatFormat::new(exponent, significand).ok()?, mode)
        }
        _ => return None,
    };
    Some(Term::apply(Op::Float(op), operands))
}
