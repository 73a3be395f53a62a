//! Linear programming over the rationals, with exact integer pivots (Bareiss) and Bland's rule.

use num_integer::Integer;

use super::super::effort::{Done, TOO_LARGE};
use super::Linear;

/// A feasible dictionary. Each dimension, and then each constraint's slack, is a row that gives it in terms of
/// the columns, all over one denominator. Column 0 is the constant.
pub(super) struct Simplex {
    cells: Vec<i128>,
    dimensions: usize,
    denominator: i128,
    /// The slack that each column stands for. A column with none is a direction that nothing bounds.
    owners: Vec<Option<usize>>,
}

fn product(a: i128, b: i128) -> Done<i128> {
    // A checked product of 128 bits is far slower than a widening one of 64.
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Ok(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b).ok_or(TOO_LARGE),
    }
}

impl Simplex {
    /// `None` if no rational point meets the constraints.
    pub(super) fn new(dimensions: usize, constraints: &[Linear]) -> Done<Option<Self>> {
        let width = dimensions + 1;
        let mut cells = vec![0; (dimensions + constraints.len()) * width];
        let (own, slacks) = cells.split_at_mut(dimensions * width);
        for (dimension, row) in own.chunks_mut(width).enumerate() {
            row[dimension + 1] = 1;
        }
        for (constraint, row) in constraints.iter().zip(slacks.chunks_mut(width)) {
            row[0] = -constraint.constant;
            for &(dimension, coefficient) in &constraint.terms {
                row[dimension + 1] = -coefficient;
            }
        }
        let mut simplex = Self { cells, dimensions, denominator: 1, owners: vec![None; width] };
        // The dimensions have no sign, so each is first replaced by a slack, which has.
        for column in 1..width {
            if let Some(row) = simplex.slacks().find(|&row| simplex.row(row)[column] != 0) {
                simplex.pivot(row, column)?;
            }
        }
        while let Some(broken) = simplex.slacks().find(|&row| simplex.row(row)[0] < 0) {
            let Some(column) = simplex.rising(simplex.row(broken)) else { return Ok(None) };
            simplex.pivot(broken, column)?;
        }
        Ok(Some(simplex))
    }

    /// The greatest value, rounded down, or `None` if there is none.
    pub(super) fn maximum(&mut self, objective: &Linear) -> Done<Option<i128>> {
        let mut goal = vec![0_i128; self.dimensions + 1];
        loop {
            goal.fill(0);
            for &(dimension, coefficient) in &objective.terms {
                for (sum, &cell) in goal.iter_mut().zip(self.row(dimension)) {
                    *sum = sum.checked_add(product(coefficient, cell)?).ok_or(TOO_LARGE)?;
                }
            }
            if (1..goal.len()).any(|column| goal[column] != 0 && self.owners[column].is_none()) {
                return Ok(None);
            }
            let Some(column) = self.rising(&goal) else {
                let value = Integer::div_floor(&goal[0], &self.denominator);
                return Linear::constant(value).plus(1, objective).map(|sum| Some(sum.constant));
            };
            let Some(row) = self.first_to_vanish(column)? else { return Ok(None) };
            self.pivot(row, column)?;
        }
    }

    fn row(&self, row: usize) -> &[i128] {
        let width = self.dimensions + 1;
        &self.cells[row * width..][..width]
    }

    fn slacks(&self) -> std::ops::Range<usize> {
        self.dimensions..self.cells.len() / (self.dimensions + 1)
    }

    /// The column of the first slack that makes this row grow.
    fn rising(&self, row: &[i128]) -> Option<usize> {
        (1..row.len()).filter(|&column| row[column] > 0).min_by_key(|&column| self.owners[column])
    }

    /// The first slack to reach 0 as a column grows.
    fn first_to_vanish(&self, column: usize) -> Done<Option<usize>> {
        let mut first: Option<usize> = None;
        for row in self.slacks().filter(|&row| self.row(row)[column] < 0) {
            let own = self.row(row);
            let is_sooner = match first.map(|first| self.row(first)) {
                Some(best) => product(own[0], -best[column])? < product(best[0], -own[column])?,
                None => true,
            };
            if is_sooner {
                first = Some(row);
            }
        }
        Ok(first)
    }

    fn pivot(&mut self, row: usize, column: usize) -> Done<()> {
        let source = self.row(row).to_vec();
        let sign = source[column].signum();
        let denominator = source[column].abs();
        for cells in self.cells.chunks_mut(source.len()) {
            let factor = sign * cells[column];
            if factor == 0 && denominator == self.denominator {
                continue;
            }
            for (cell, &from) in cells.iter_mut().zip(&source) {
                let scaled =
                    product(*cell, denominator)?.checked_sub(product(factor, from)?).ok_or(TOO_LARGE)?;
                *cell = if self.denominator == 1 { scaled } else { scaled / self.denominator };
            }
            cells[column] = factor;
        }
        self.denominator = denominator;
        self.owners[column] = Some(row);
        Ok(())
    }
}
