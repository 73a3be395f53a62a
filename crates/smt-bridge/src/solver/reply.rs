//! Reads replies. Values are read by the sort that was asked for, since solvers spell them differently.

use std::sync::Arc;

use num_traits::Zero;
use rustc_hash::FxHashMap;
use smtlib_lowlevel::Storage;
use smtlib_lowlevel::ast::{SExpr, SpecConstant};

use super::frame::Frame;
use super::process::excerpt;
use crate::term::symbol;
use crate::{
    ArrayValue, BigInt, BigRational, BitVector, DataValue, Float, FloatFormat, SolverError, Sort, Term,
    Value, deeper,
};

/// The parser takes a little over 4 KiB where it is not optimised.
const STACK_PER_LEVEL: usize = 6 << 10;

pub(super) fn nonsense(text: &str) -> SolverError {
    SolverError::Nonsense(excerpt(text.as_bytes()))
}

/// Parses a list and hands its items to `read`.
pub(super) fn list<T>(text: &str, read: impl FnOnce(&[SExpr<'_>]) -> Option<T>) -> Result<T, SolverError> {
    // The parser and its printer recurse, so the stack is sized by the nesting.
    let mut frame = Frame::default();
    frame.scan(text.as_bytes());
    let stack = (128 << 10) + STACK_PER_LEVEL * frame.deepest;
    stacker::maybe_grow(stack, stack, || match SExpr::parse(&Storage::new(), text) {
        Ok(SExpr::Paren(items)) => read(items).ok_or_else(|| nonsense(text)),
        _ => Err(nonsense(text)),
    })
}

/// The value in a reply such as `(:version "4.8.12")`.
pub(super) fn info(text: &str) -> Result<String, SolverError> {
    list(text, |items| match items {
        [SExpr::Keyword(_), value] => Some(value.to_string().trim_matches('"').to_owned()),
        _ => None,
    })
}

/// The items of a core, as text.
pub(super) fn names(text: &str) -> Result<Vec<String>, SolverError> {
    list(text, |items| Some(items.iter().map(|item| item.to_string().replace('|', "")).collect()))
}

/// The values in a reply to `get-value`, matched to the terms by position.
pub(super) fn values(text: &str, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
    list(text, |pairs| {
        let read = |(pair, term): (&SExpr<'_>, &Term)| match pair {
            SExpr::Paren([_, value]) => Reader::default().value(value, term.sort()),
            _ => None,
        };
        (pairs.len() == terms.len()).then(|| pairs.iter().zip(terms).map(read).collect())?
    })
}

pub(super) fn word<'a>(expression: &SExpr<'a>) -> Option<&'a str> {
    match expression {
        SExpr::Symbol(symbol) => Some(symbol.0.trim_matches('|')),
        SExpr::Reserved(reserved) => Some(reserved.0),
        _ => None,
    }
}

/// The head and operands of an application. An atom has no operands, and `(as f S)` is `f`.
fn application<'a>(expression: &SExpr<'a>) -> Option<(&'a str, &'a [SExpr<'a>])> {
    match expression {
        SExpr::Paren([head, name, _]) if word(head) == Some("as") => Some((word(name)?, &[])),
        SExpr::Paren([head, operands @ ..]) => Some((application(head)?.0, operands)),
        atom => Some((word(atom)?, &[])),
    }
}

pub(super) fn number(expression: &SExpr<'_>) -> Option<BigRational> {
    if let SExpr::SpecConstant(SpecConstant::Numeral(_) | SpecConstant::Decimal(_)) = expression {
        let text = expression.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let scale = BigInt::from(10).pow(fraction.len().try_into().ok()?);
        return Some(BigRational::new([whole, fraction].concat().parse().ok()?, scale));
    }
    match application(expression)? {
        ("-", [operand]) => Some(-number(operand)?),
        ("/", [above, below]) => Some(number(above)? / number(below).filter(|below| !below.is_zero())?),
        _ => None,
    }
}

fn bits(expression: &SExpr<'_>, width: u32) -> Option<BigInt> {
    let (digits, radix, found) = match expression {
        SExpr::SpecConstant(SpecConstant::Binary(text)) => (&text.0[2..], 2, text.0.len() - 2),
        SExpr::SpecConstant(SpecConstant::Hexadecimal(text)) => (&text.0[2..], 16, 4 * (text.0.len() - 2)),
        SExpr::Paren([_, name, found]) => {
            (word(name)?.strip_prefix("bv")?, 10, found.to_string().parse().ok()?)
        }
        _ => return None,
    };
    BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| found == width as usize)
}

fn float(expression: &SExpr<'_>, format: FloatFormat) -> Option<Float> {
    match application(expression)? {
        ("fp", [sign, exponent, significand]) => {
            let stored = format.significand() - 1;
            let top = (bits(sign, 1)? << format.exponent()) + bits(exponent, format.exponent())?;
            Some(Float::from_bits(format, (top << stored) + bits(significand, stored)?))
        }
        ("_", [name, _, _]) => match word(name)? {
            "NaN" => Some(Float::nan(format)),
            name @ ("+oo" | "-oo") => Some(Float::infinite(format, name == "-oo")),
            name @ ("+zero" | "-zero") => Some(Float::zero(format, name == "-zero")),
            _ => None,
        },
        _ => None,
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// A binding is removed while it is being read, so a circular one ends.
    lets: FxHashMap<&'a str, &'a SExpr<'a>>,
    known: FxHashMap<(&'a str, Sort), Value>,
}

impl<'a> Reader<'a> {
    /// `None` if the text cannot be a value of the sort.
    fn value(&mut self, expression: &'a SExpr<'a>, sort: &Sort) -> Option<Value> {
        deeper(|| match application(expression) {
            Some(("let", [SExpr::Paren(bindings), body])) => {
                for binding in *bindings {
                    let SExpr::Paren([name, bound]) = binding else { return None };
                    self.lets.insert(word(name)?, bound);
                }
                self.value(body, sort)
            }
            Some((name, [])) if self.lets.contains_key(name) => {
                let bound = self.lets.remove(name)?;
                let value = self.value(bound, sort)?;
                self.known.insert((name, sort.clone()), value.clone());
                Some(value)
            }
            Some((name, [])) if self.known.contains_key(&(name, sort.clone())) => {
                self.known.get(&(name, sort.clone())).cloned()
            }
            _ => self.exact(expression, sort).or_else(|| {
                // Roots, lambdas and terms left unevaluated are legitimate; a stray atom is not.
                let plausible =
                    matches!(expression, SExpr::Paren([_, ..])) || matches!(sort, Sort::Builtin { .. });
                plausible.then(|| Value::Unreadable(expression.to_string().into()))
            }),
        })
    }

    fn exact(&mut self, expression: &'a SExpr<'a>, sort: &Sort) -> Option<Value> {
        Some(match sort {
            Sort::Bool => Value::Bool(word(expression)?.parse().ok()?),
            Sort::Int => Value::Int(number(expression).filter(BigRational::is_integer)?.to_integer()),
            Sort::Real => Value::Real(number(expression)?),
            Sort::BitVec { width } => Value::BitVec(BitVector::wrap(*width, bits(expression, *width)?)),
            Sort::Float(format) => Value::Float(float(expression, *format)?),
            Sort::Declared(_) => {
                Value::Element(application(expression).filter(|call| call.1.is_empty())?.0.into())
            }
            Sort::Array { index, element } => match application(expression)? {
                ("const", [default]) => {
                    Value::Array(Arc::new(ArrayValue::constant(sort.clone(), self.value(default, element)?)))
                }
                ("store", [older, at, new]) => {
                    let Value::Array(mut array) = self.value(older, sort)? else { return None };
                    let at = self.value(at, index).filter(|at| crate::value::canonical(at).is_ok())?;
                    Arc::make_mut(&mut array).set(at, self.value(new, element)?);
                    Value::Array(array)
                }
                _ => return None,
            },
            Sort::Datatype(datatype) => {
                let (head, operands) = application(expression)?;
                let constructor = datatype.constructors().find(|c| symbol::constructor(c) == head)?;
                if constructor.fields().count() != operands.len() {
                    return None;
                }
                let fields =
                    constructor.fields().zip(operands).map(|((_, sort), field)| self.value(field, &sort));
                let fields = fields.collect::<Option<_>>()?;
                DataValue::build(constructor, fields)?
            }
            Sort::Builtin { .. } => return None,
        })
    }
}

/// Reads a text as each kind of reply, and as a value of each sort. It exists only for fuzzing.
#[cfg(fuzzing)]
pub fn read_as_every_reply(text: &str) {
    let list = crate::Datatype::builder("List")
        .constructor("nil")
        .constructor("cons")
        .recursive_field("rest", "List");
    let format = FloatFormat::new(8, 24).map(Sort::Float);
    let built =
        [Sort::bit_vec(8), Sort::array(Sort::Int, Sort::Real), list.build().map(|list| list.sort()), format];
    for sort in [Sort::Bool, Sort::Int, Sort::Real, Sort::declared("U")]
        .into_iter()
        .chain(built.into_iter().flatten())
    {
        let _ = values(text, &[Term::var("x", sort)]);
    }
    let _ = (info(text), names(text));
}
