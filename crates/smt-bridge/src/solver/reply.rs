//! Reads replies. Values are read by the sort that was asked for, since solvers spell them differently.

use std::sync::Arc;

use num_traits::Zero;

use super::process::excerpt;
use crate::hash::FxHashMap;
use crate::parse::float_constant;
use crate::parse::sexp::Sexp;
use crate::term::symbol;
use crate::value::canonical;
use crate::{
    ArrayValue, BigInt, BigRational, DataValue, Float, FloatFormat, SeqValue, SolverError, Sort, Term, Value,
    deeper,
};

/// Parses a list and hands its items to `read`.
fn list<T>(text: &str, read: impl FnOnce(&[Sexp<'_>]) -> Option<T>) -> Result<T, SolverError> {
    let read = Sexp::one(text).ok().and_then(|reply| read(reply.as_list()?));
    read.ok_or_else(|| SolverError::Nonsense(excerpt(text.as_bytes())))
}

/// The value in a reply such as `(:version "4.8.12")`.
pub(super) fn info(text: &str) -> Result<String, SolverError> {
    list(text, |items| match items {
        [keyword, value] if keyword.text.starts_with(':') => Some(value.text.trim_matches('"').to_owned()),
        _ => None,
    })
}

/// The items of a core, as text.
pub(super) fn names(text: &str) -> Result<Vec<String>, SolverError> {
    list(text, |items| items.iter().map(|item| Some(item.on_one_line()?.replace('|', ""))).collect())
}

/// The values in a reply to `get-value`, matched to the terms by position.
pub(super) fn values(text: &str, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
    list(text, |pairs| {
        let read = |(pair, term): (&Sexp<'_>, &Term)| match pair.as_list()? {
            [_, value] => Reader::default().value(value, term.sort()),
            _ => None,
        };
        (pairs.len() == terms.len()).then(|| pairs.iter().zip(terms).map(read).collect())?
    })
}

/// The head and operands of an application. An atom has no operands, and `(as f S)` is `f`.
fn application<'a>(expression: &'a Sexp<'a>) -> Option<(&'a str, &'a [Sexp<'a>])> {
    let name = |head: &Sexp<'a>| match head.as_form() {
        Some(("as", [name, _])) => name.as_word(),
        _ => head.as_word(),
    };
    match (name(expression), expression.as_list()) {
        (Some(name), _) => Some((name, &[])),
        (None, Some([head, operands @ ..])) => Some((name(head)?, operands)),
        _ => None,
    }
}

fn number(expression: &Sexp<'_>) -> Option<BigRational> {
    deeper(|| match expression.as_form() {
        Some(("-", [operand])) => Some(-number(operand)?),
        Some(("/", [above, below])) => Some(number(above)? / number(below).filter(|below| !below.is_zero())?),
        _ => expression.as_numeral().map(BigRational::from).or_else(|| expression.as_decimal()),
    })
}

fn bits(expression: &Sexp<'_>, width: u32) -> Option<BigInt> {
    expression.as_bits().filter(|bits| bits.width() == width).map(|bits| bits.unsigned().clone())
}

fn float(expression: &Sexp<'_>, format: FloatFormat) -> Option<Float> {
    match expression.as_form()? {
        ("fp", [sign, exponent, significand]) => {
            let stored = format.significand() - 1;
            let top = (bits(sign, 1)? << format.exponent()) + bits(exponent, format.exponent())?;
            Some(Float::from_bits(format, (top << stored) + bits(significand, stored)?))
        }
        ("_", [name, _, _]) => float_constant(name.text, format),
        _ => None,
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// A binding is removed while it is being read, so a circular one ends.
    lets: FxHashMap<&'a str, &'a Sexp<'a>>,
    known: FxHashMap<(&'a str, Sort), Value>,
}

impl<'a> Reader<'a> {
    /// `None` if the text cannot be a value of the sort.
    fn value(&mut self, expression: &'a Sexp<'a>, sort: &Sort) -> Option<Value> {
        deeper(|| match application(expression) {
            Some(("let", [bindings, body])) => {
                self.lets.extend(bindings.bindings().ok()?);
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
                let plausible = expression.as_form().is_some()
                    || matches!(sort, Sort::Builtin { .. } | Sort::String)
                    || expression.text.starts_with('@');
                plausible.then(|| Value::Unreadable(expression.on_one_line().unwrap_or_default().into()))
            }),
        })
    }

    fn exact(&mut self, expression: &'a Sexp<'a>, sort: &Sort) -> Option<Value> {
        Some(match sort {
            Sort::Bool => Value::Bool(expression.text.parse().ok()?),
            Sort::Int => Value::Int(number(expression).filter(BigRational::is_integer)?.to_integer()),
            Sort::Real => Value::Real(number(expression)?),
            Sort::BitVec { width } => {
                Value::BitVec(expression.as_bits().filter(|bits| bits.width() == *width)?)
            }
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
                    let at = self.value(at, index).filter(|at| canonical(at).is_ok())?;
                    Arc::make_mut(&mut array).set(at, self.value(new, element)?);
                    Value::Array(array)
                }
                ("lambda", [parameters, body]) => {
                    let [(parameter, _)] = parameters.bindings().ok()?[..] else { return None };
                    Value::Array(Arc::new(self.table(parameter, body, sort)?))
                }
                _ => return None,
            },
            Sort::String => Value::String(expression.as_string()?.into()),
            Sort::Seq { element } => {
                let mut items = Vec::new();
                match application(expression)? {
                    ("seq.empty", []) => {}
                    ("seq.unit", [item]) => items.push(self.value(item, element)?),
                    // Old versions of cvc5 join sequences as strings.
                    ("seq.++" | "str.++", parts) => {
                        for part in parts {
                            let Value::Seq(part) = self.value(part, sort)? else { return None };
                            items.extend_from_slice(part.items());
                        }
                    }
                    _ => return None,
                }
                SeqValue::build((**element).clone(), items)
            }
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

    /// The array that the body of a `lambda` is, if that only tests its parameter for equality with values.
    fn table(&mut self, parameter: &str, mut body: &'a Sexp<'a>, sort: &Sort) -> Option<ArrayValue> {
        let Sort::Array { index, element } = sort else { return None };
        let tested = |test: &'a Sexp<'a>| match test.as_form()? {
            ("=", [left, right]) if left.as_word() == Some(parameter) => Some(right),
            ("=", [left, right]) if right.as_word() == Some(parameter) => Some(left),
            _ => None,
        };
        let mut exact = |part, sort| {
            self.value(part, sort)
                .filter(|value| canonical(value).is_ok() && part.as_word() != Some(parameter))
        };
        let mut entries = Vec::new();
        while let Some(("ite", [test, then, otherwise])) = body.as_form() {
            entries.push((exact(tested(test)?, index)?, exact(then, element)?));
            body = otherwise;
        }
        let default = match tested(body) {
            Some(only) => {
                entries.push((exact(only, index)?, Value::Bool(true)));
                Value::Bool(false)
            }
            None => exact(body, element)?,
        };
        let mut array = ArrayValue::constant(sort.clone(), default);
        entries.into_iter().rev().for_each(|(index, element)| array.set(index, element));
        Some(array)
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
    let built = [
        Sort::seq(Sort::String),
        Sort::bit_vec(8),
        Sort::array(Sort::Int, Sort::Real),
        list.build().map(|list| list.sort()),
        format,
    ];
    for sort in [Sort::Bool, Sort::Int, Sort::Real, Sort::declared("U")]
        .into_iter()
        .chain(built.into_iter().flatten())
    {
        let _ = values(text, &[Term::var("x", sort)]);
    }
    let _ = (info(text), names(text));
    let _ = crate::parse::Parser::interpretation(text, &crate::Function::new("f", [Sort::Int], Sort::Int));
}
