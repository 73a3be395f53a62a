//! The real values of encoded terms, from a model of the encoding.

use std::sync::Arc;

use super::Encoding;
use super::arrays::elsewhere;
use super::datatypes::{encoded_sort, is_member, selected, tester};
use crate::{ArrayValue, Constructor, DataValue, Datatype, SolverError, Sort, Term, Value, deeper};

/// A model may share its parts, and so be enormous as a tree.
const MAX_PARTS: usize = 10_000;

type Decoded<T> = Result<T, SolverError>;
/// Gives the solver's values of encoded terms, or `None` if it has not been told of their symbols.
type Ask<'a> = &'a mut (dyn FnMut(&[Term]) -> Decoded<Option<Vec<Value>>> + Send);

pub(in crate::solver) struct Decoder<'a> {
    encoding: &'a Encoding,
    ask: Ask<'a>,
    parts: usize,
}

fn unreadable() -> Value {
    Value::Unreadable("a value that the solver has only in an encoding".into())
}

impl<'a> Decoder<'a> {
    pub(in crate::solver) fn new(encoding: &'a Encoding, ask: Ask<'a>) -> Self {
        Self { encoding, ask, parts: 0 }
    }

    /// `reported` is the solver's value of `encoded`, which stands for a term of `sort`.
    pub(in crate::solver) fn value(
        &mut self,
        encoded: &Term,
        reported: Value,
        sort: &Sort,
    ) -> Decoded<Value> {
        self.parts = 0;
        self.part(encoded, reported, sort)
    }

    fn part(&mut self, encoded: &Term, reported: Value, sort: &Sort) -> Decoded<Value> {
        self.parts += 1;
        let value = match (sort, reported) {
            _ if self.parts > MAX_PARTS => None,
            (Sort::Datatype(datatype), _) if encoded.sort() != sort => {
                deeper(|| self.data(encoded, datatype))?
            }
            _ if encoded.sort() != sort => None,
            (Sort::Array { .. }, Value::Array(array)) => self.array(&array, sort)?,
            (_, reported) => Some(reported),
        };
        Ok(value.unwrap_or_else(unreadable))
    }

    fn first_true(&mut self, conditions: &[Term]) -> Decoded<Option<usize>> {
        Ok((self.ask)(conditions)?
            .and_then(|truths| truths.iter().position(|truth| *truth == Value::Bool(true))))
    }

    /// The constructor of a value, and a term for that value whose fields the axioms cover.
    fn origin(&mut self, value: &Term, datatype: &Datatype) -> Decoded<Option<(Constructor, Term)>> {
        let mut described = value.clone();
        if !self.encoding.described.contains(value) {
            let sort = encoded_sort(&datatype.sort())?;
            let peers = Vec::from_iter(self.encoding.described.iter().filter(|peer| *peer.sort() == sort));
            let equalities: Vec<_> = peers.iter().map(|peer| peer.equals(value)).collect::<Result<_, _>>()?;
            match self.first_true(&equalities)? {
                Some(position) => described = peers[position].clone(),
                // No assertion looks inside it.
                None => {
                    let is_leaf =
                        |each: &Constructor| !each.fields().any(|(_, sort)| is_member(&sort, datatype));
                    return Ok(datatype.constructors().find(is_leaf).map(|leaf| (leaf, described)));
                }
            }
        }
        let testers: Vec<_> =
            datatype.constructors().map(|each| tester(&each, &described)).collect::<Result<_, _>>()?;
        Ok(self.first_true(&testers)?.and_then(|position| Some((datatype.constructor(position)?, described))))
    }

    fn data(&mut self, value: &Term, datatype: &Datatype) -> Decoded<Option<Value>> {
        let Some((constructor, value)) = self.origin(value, datatype)? else { return Ok(None) };
        let sorts = Vec::from_iter(constructor.fields().map(|(_, sort)| sort));
        let fields: Vec<_> =
            (0..sorts.len()).map(|at| selected(&constructor, at, &value)).collect::<Result<_, _>>()?;
        let Some(reported) = (self.ask)(&fields)? else { return Ok(None) };
        let mut values = Vec::new();
        for ((field, reported), sort) in fields.iter().zip(reported).zip(&sorts) {
            values.push(self.part(field, reported, sort)?);
        }
        Ok(DataValue::build(constructor, values))
    }

    /// Beside constant arrays, what an array holds at the indices that do not occur is what it holds elsewhere.
    fn array(&mut self, reported: &ArrayValue, sort: &Sort) -> Decoded<Option<Value>> {
        let index = reported.index_sort();
        let Some(other) = elsewhere(index).filter(|_| self.encoding.has_constants_over(index)) else {
            return Ok(Some(Value::Array(Arc::new(reported.clone()))));
        };
        let Some(indices) = (self.ask)(&[vec![other], self.encoding.indices_of(index)].concat())? else {
            return Ok(None);
        };
        let mut array = ArrayValue::constant(sort.clone(), reported.get(&indices[0]).clone());
        for index in indices {
            let element = reported.get(&index).clone();
            array.set(index, element);
        }
        Ok(Some(Value::Array(Arc::new(array))))
    }
}
