use crate::hash::FxHashMap;
use indexmap::IndexMap;
use thiserror::Error;

use crate::term::Kind;
use crate::value::{canonical, operate};
use crate::{Function, Op, SortError, Term, Value, deeper};

/// Why a [`Model`] gives a term no value.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Undetermined {
    /// The model has no value for this variable, or for this function at these arguments.
    #[error("the model has no value for `{}`", .0.name())]
    Missing(Function),
    /// The term has a quantifier.
    #[error("a quantifier cannot be evaluated")]
    Quantifier,
    /// SMT-LIB leaves the result open, as for a division by zero.
    #[error("the result is unspecified, as for a division by zero")]
    Unspecified,
    /// A value has no exact or no unique form here.
    #[error("a value has no exact form")]
    Unreadable,
    /// A number or a datatype value would be enormous.
    #[error("a value is too large")]
    TooLarge,
}

/// Values for variables, and for functions at some arguments, with an evaluator that needs no solver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    table: IndexMap<(Function, Vec<Value>), Value>,
    /// What the solver said of other terms, for where evaluation leaves them open.
    reported: IndexMap<Term, Value>,
}

type Memo<'a> = FxHashMap<&'a Term, Result<Value, Undetermined>>;

impl Model {
    /// A model with no values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a value to a variable, or to a function at arguments that the model can already evaluate.
    pub fn set(&mut self, term: &Term, value: Value) -> Result<(), SortError> {
        if Term::from_value(&value).is_some_and(|literal| literal.sort() != term.sort()) {
            return Err(SortError(format!("{value} is not of sort {}", term.sort())));
        }
        let Kind::Call(function) = term.kind() else {
            return Err(SortError(format!("{term} is not a variable or a function's application")));
        };
        let arguments =
            self.arguments(term, &mut Memo::default()).map_err(|why| SortError(why.to_string()))?;
        self.table.insert((function.clone(), arguments), value);
        Ok(())
    }

    /// The model that a solver reported. A term's own applications come before it.
    pub(crate) fn from_reported(terms: &[Term], values: Vec<Value>) -> Self {
        let mut model = Self::new();
        let mut memo = Memo::default();
        for (term, value) in terms.iter().zip(values) {
            if let Kind::Call(function) = term.kind()
                && !function.is_defined()
                && let Ok(arguments) = model.arguments(term, &mut memo)
            {
                model.table.entry((function.clone(), arguments)).or_insert(value);
            } else {
                model.reported.insert(term.clone(), value);
            }
        }
        model
    }

    /// The variables with their values.
    pub fn vars(&self) -> impl Iterator<Item = (&Function, &Value)> {
        self.table.iter().filter(|(key, _)| key.1.is_empty()).map(|(key, value)| (&key.0, value))
    }

    /// The value of a term. An operand that cannot matter, as in `false and …`, needs no value.
    pub fn eval(&self, term: &Term) -> Result<Value, Undetermined> {
        self.value(term, &mut Memo::default())
    }

    /// The values of several terms, visiting each shared node once.
    pub fn eval_all<'a>(
        &self,
        terms: impl IntoIterator<Item = &'a Term>,
    ) -> Vec<Result<Value, Undetermined>> {
        let mut memo = Memo::default();
        terms.into_iter().map(|term| self.value(term, &mut memo)).collect()
    }

    fn value<'a>(&self, term: &'a Term, memo: &mut Memo<'a>) -> Result<Value, Undetermined> {
        if let Some(known) = memo.get(term) {
            return known.clone();
        }
        let result =
            deeper(|| self.compute(term, memo)).or_else(|why| self.reported.get(term).cloned().ok_or(why));
        memo.insert(term, result.clone());
        result
    }

    fn arguments<'a>(&self, term: &'a Term, memo: &mut Memo<'a>) -> Result<Vec<Value>, Undetermined> {
        let values =
            term.arguments().iter().map(|part| self.value(part, memo)).collect::<Result<Vec<_>, _>>()?;
        values.iter().try_for_each(canonical).map(|()| values)
    }

    fn compute<'a>(&self, term: &'a Term, memo: &mut Memo<'a>) -> Result<Value, Undetermined> {
        match (term.kind(), term.arguments()) {
            (Kind::Literal(value), _) => Ok(value.clone()),
            (Kind::Quantifier(_) | Kind::Bound { .. }, _) => Err(Undetermined::Quantifier),
            (Kind::Call(_), _) if let Some(body) = term.unfolded() => self.eval(&body),
            (Kind::Call(function), _) => {
                let key = (function.clone(), self.arguments(term, memo)?);
                self.table.get(&key).cloned().ok_or(Undetermined::Missing(key.0))
            }
            (Kind::Apply(Op::Ite), [test, then, otherwise]) => {
                let test = self.value(test, memo)?.as_bool().ok_or(Undetermined::Unreadable)?;
                self.value(if test { then } else { otherwise }, memo)
            }
            (Kind::Apply(op), operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.value(operand, memo)).collect();
                let is = |value: &Result<Value, _>, wanted| *value == Ok(Value::Bool(wanted));
                match op {
                    Op::And if values.iter().any(|value| is(value, false)) => Ok(Value::Bool(false)),
                    Op::Or if values.iter().any(|value| is(value, true)) => Ok(Value::Bool(true)),
                    Op::Implies if is(&values[0], false) || is(&values[1], true) => Ok(Value::Bool(true)),
                    _ => {
                        let values: Result<Vec<_>, _> = values.iter().map(Result::as_ref).collect();
                        operate(op, &values.map_err(Clone::clone)?)
                    }
                }
            }
        }
    }
}
