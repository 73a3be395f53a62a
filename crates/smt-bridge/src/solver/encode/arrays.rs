//! A constant array as one that has its element at every index that occurs, and at one that stands for the rest.
//!
//! This is the index set of Bradley, Manna and Sipma's procedure for array properties.

use super::{Encoded, Encoding, own};
use crate::{Op, Sort, SortError, Term};

/// The index that differs from all that occur. Only an infinite sort is sure to have one.
pub(super) fn elsewhere(index: &Sort) -> Option<Term> {
    matches!(index, Sort::Int | Sort::Real).then(|| own("elsewhere", &[], index.clone()).ok())?
}

pub(super) fn index_sort(array: &Term) -> Option<&Sort> {
    if let Sort::Array { index, .. } = array.sort() { Some(index) } else { None }
}

impl Encoding {
    pub(super) fn has_constants_over(&self, index: &Sort) -> bool {
        self.constants.iter().any(|(array, _)| index_sort(array) == Some(index))
    }

    pub(super) fn indices_of(&self, sort: &Sort) -> Vec<Term> {
        self.indices.iter().filter(|index| index.sort() == sort).cloned().collect()
    }

    pub(super) fn constant_array(&mut self, element: &Term, sort: Sort) -> Encoded {
        let array = own("constant", std::slice::from_ref(element), sort)?;
        let Some(index) = index_sort(&array) else { return Ok(array) };
        let mut indices = self.indices_of(index);
        match elsewhere(index) {
            Some(other) => {
                if !self.has_constants_over(index) {
                    indices.iter().try_for_each(|index| {
                        other.equals(index)?.not().map(|apart| self.axioms.push(apart))
                    })?;
                }
                indices.push(other);
            }
            None => self.loose += 1,
        }
        for index in &indices {
            self.axioms.push(array.select(index)?.equals(element)?);
        }
        self.constants.push((array.clone(), element.clone()));
        Ok(array)
    }

    pub(super) fn note_indices(&mut self, op: &Op, operands: &[Term]) -> Result<(), SortError> {
        match (op, operands) {
            (Op::Select | Op::Store, [_, index, ..]) => self.note_index(index),
            // Arrays that differ do so at an index that occurs.
            (Op::Eq, [left, right]) if let Some(sort) = index_sort(left) => {
                let witness = own("difference", operands, sort.clone())?;
                let agree = left.select(&witness)?.equals(&right.select(&witness)?)?;
                self.axioms.push(agree.implies(&left.equals(right)?)?);
                self.note_index(&witness)
            }
            _ => Ok(()),
        }
    }

    fn note_index(&mut self, index: &Term) -> Result<(), SortError> {
        if !self.indices.insert(index.clone()) || !self.has_constants_over(index.sort()) {
            return Ok(());
        }
        if let Some(other) = elsewhere(index.sort()) {
            self.axioms.push(other.equals(index)?.not()?);
        }
        for (array, element) in
            self.constants.iter().filter(|(array, _)| index_sort(array) == Some(index.sort()))
        {
            self.axioms.push(array.select(index)?.equals(element)?);
        }
        Ok(())
    }
}
