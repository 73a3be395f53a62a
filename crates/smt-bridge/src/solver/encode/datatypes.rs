//! A datatype as an uninterpreted sort, with a function for each constructor, tester and selector.

use super::{Encoded, Encoding, own};
use crate::hash::FxHashMap;
use crate::term::symbol;
use crate::{Constructor, Datatype, Sort, SortError, Term, deeper};

pub(super) fn tester(constructor: &Constructor, value: &Term) -> Encoded {
    if constructor.datatype().constructor(1).is_none() {
        return Ok(Term::bool(true));
    }
    own(&format!("is {}", symbol::constructor(constructor)), std::slice::from_ref(value), Sort::Bool)
}

/// Whether a field of this sort belongs to the datatype's own recursion.
pub(super) fn is_member(sort: &Sort, datatype: &Datatype) -> bool {
    datatype.siblings().any(|member| member.sort() == *sort)
}

/// It may say no of a sort that is.
pub(super) fn is_infinite(sort: &Sort) -> bool {
    /// A datatype that is met inside itself is infinite. One that was left was not, so it is not visited again.
    fn search(sort: &Sort, inside: &mut FxHashMap<Sort, bool>) -> bool {
        match sort {
            Sort::Int | Sort::Real | Sort::String | Sort::Seq { .. } => true,
            Sort::Array { element, .. } => search(element, inside),
            Sort::Datatype(_) if let Some(&is_inside) = inside.get(sort) => is_inside,
            Sort::Datatype(datatype) => {
                inside.insert(sort.clone(), true);
                let found = datatype
                    .constructors()
                    .any(|each| each.fields().any(|(_, field)| deeper(|| search(&field, inside))));
                inside.insert(sort.clone(), false);
                found
            }
            _ => false,
        }
    }
    search(sort, &mut FxHashMap::default())
}

pub(super) fn encoded_sort(sort: &Sort) -> Result<Sort, SortError> {
    match sort {
        Sort::Datatype(_) => Ok(Sort::declared(&sort.to_string())),
        Sort::Array { index, element } => Sort::array(encoded_sort(index)?, encoded_sort(element)?),
        _ => Ok(sort.clone()),
    }
}

pub(super) fn selected(constructor: &Constructor, index: usize, value: &Term) -> Encoded {
    let sort = constructor.field(index).map_or(Sort::Bool, |(_, sort)| sort);
    own(&symbol::field(constructor, index), std::slice::from_ref(value), encoded_sort(&sort)?)
}

fn built(constructor: &Constructor, fields: &[Term]) -> Encoded {
    own(&symbol::constructor(constructor), fields, encoded_sort(&constructor.datatype().sort())?)
}

/// A recursive field has a lower rank than its value, which rules out cycles.
fn rank(value: &Term) -> Encoded {
    own("rank", std::slice::from_ref(value), Sort::Int)
}

impl Encoding {
    pub(super) fn sort(&mut self, sort: &Sort) -> Result<Sort, SortError> {
        match sort {
            _ if !self.lacks.datatypes => return Ok(sort.clone()),
            Sort::Array { index, element } => {
                self.sort(index)?;
                self.sort(element)?;
            }
            Sort::Datatype(datatype)
                if self.datatypes.entry(datatype.name().to_owned()).or_insert_with(|| datatype.clone())
                    != datatype =>
            {
                return Err(SortError(format!("two different datatypes are both called {sort}")));
            }
            _ => {}
        }
        encoded_sort(sort)
    }

    pub(super) fn field(&mut self, constructor: &Constructor, index: usize, value: &Term) -> Encoded {
        if let Some((_, sort)) = constructor.field(index) {
            self.sort(&sort)?;
        }
        selected(constructor, index, value)
    }

    pub(super) fn construct(&mut self, constructor: &Constructor, fields: &[Term]) -> Encoded {
        let value = built(constructor, fields)?;
        self.axioms.push(tester(constructor, &value)?);
        for (index, field) in fields.iter().enumerate() {
            self.axioms.push(selected(constructor, index, &value)?.equals(field)?);
        }
        Ok(value)
    }

    /// Says that an encoded term is a value of its real sort.
    pub(super) fn constrain(&mut self, value: &Term, sort: &Sort) -> Result<(), SortError> {
        match sort {
            Sort::Datatype(datatype) if self.described.insert(value.clone()) => {
                self.describe(value, datatype)
            }
            // Nothing bounds the values at the indices that are never read.
            Sort::Array { index, element } => {
                let is_finite_datatype =
                    |sort: &Sort| matches!(sort, Sort::Datatype(_)) && !is_infinite(sort);
                self.loose += usize::from(
                    is_finite_datatype(index) || (is_finite_datatype(element) && !is_infinite(index)),
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Exactly one constructor has built the value, from its fields.
    fn describe(&mut self, value: &Term, datatype: &Datatype) -> Result<(), SortError> {
        let mut earlier = Term::bool(false);
        for constructor in datatype.constructors() {
            let chosen = tester(&constructor, value)?;
            self.axioms.push(chosen.and(&earlier)?.not()?);
            earlier = earlier.or(&chosen)?;
            let mut fields = Vec::new();
            for (index, (_, sort)) in constructor.fields().enumerate() {
                let field = self.field(&constructor, index, value)?;
                if is_member(&sort, datatype) {
                    self.axioms.push(chosen.implies(&rank(&field)?.lt(&rank(value)?)?)?);
                    self.loose += usize::from(!is_infinite(&sort));
                } else {
                    self.constrain(&field, &sort)?;
                }
                fields.push(field);
            }
            self.axioms.push(chosen.implies(&value.equals(&built(&constructor, &fields)?)?)?);
        }
        self.axioms.push(earlier);
        Ok(())
    }
}
