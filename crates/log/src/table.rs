//! Rows that are kept.

use std::ops::Range;

use certes_base::Budget;

use crate::{Cell, Error, Options, Rows, Spacing};

/// A copy of some of a row's cells, whose memory can be used again for the next row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    cells: Vec<Kept>,
    text: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Kept {
    Digit(u8),
    /// A cell with no text, and where the row has that.
    Other(Cell<'static>, Range<usize>),
}

impl Row {
    /// Forgets every cell.
    pub fn clear(&mut self) {
        self.cells.clear();
        self.text.clear();
    }

    /// Adds a cell.
    #[inline]
    pub fn push(&mut self, cell: Cell<'_>) {
        if let Some(digit) = cell.as_digit() {
            return self.cells.push(Kept::Digit(digit));
        }
        let start = self.text.len();
        self.text.push_str(cell.written());
        self.cells.push(Kept::Other(cell.with_text(""), start..self.text.len()));
    }

    /// Adds a cell of the present row of a log.
    #[inline]
    pub(crate) fn copy(&mut self, rows: &impl Rows, column: usize) {
        match rows.digit(column) {
            Some(digit @ 0..=9) => self.cells.push(Kept::Digit(digit)),
            _ => self.push(rows.cell(column)),
        }
    }

    /// The cell that was added after `index` others. It is empty if there are not so many.
    #[inline]
    pub fn get(&self, index: usize) -> Cell<'_> {
        match self.cells.get(index) {
            Some(&Kept::Digit(digit)) => Cell::digit(digit),
            Some(Kept::Other(cell, place)) => cell.with_text(&self.text[place.clone()]),
            None => Cell::Empty,
        }
    }

    #[inline]
    pub(crate) fn digit(&self, index: usize) -> Option<u8> {
        if let &Kept::Digit(digit) = self.cells.get(index)? { Some(digit) } else { None }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Kept>() + self.text.capacity()
    }
}

/// A whole log in memory, for work that goes back and forth in it. It has at least one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<String>,
    /// The cells that are not empty, of all rows.
    cells: Row,
    /// The column of each of those.
    places: Vec<usize>,
    /// For each row, its line and where its cells end.
    rows: Vec<(usize, usize)>,
}

impl Table {
    /// Reads to the end, and keeps the cells that `options` ask for. Rows that have no times of their own must not
    /// have a time column that runs backwards.
    pub fn read(mut rows: impl Rows, options: &Options, budget: &Budget) -> Result<Self, Error> {
        let mut table =
            Self { columns: Vec::new(), cells: Row::default(), places: Vec::new(), rows: Vec::new() };
        let mut kept = Vec::new();
        let mut spacing = None;
        while rows.advance()? {
            for name in &rows.columns()[table.columns.len()..] {
                kept.extend(options.asks_for(name).then_some(table.columns.len()));
                table.columns.push(name.clone());
            }
            if rows.time().is_none() {
                spacing
                    .get_or_insert_with(|| Spacing::new(&rows, |column| kept.contains(&column), None))
                    .see(&rows)?;
            }
            for &column in &kept {
                let cell = rows.cell(column);
                if cell != Cell::Empty {
                    table.cells.push(cell);
                    table.places.push(column);
                }
            }
            table.rows.push((rows.line(), table.places.len()));
            if table.rows.len().is_multiple_of(1024) {
                budget.check()?;
                budget.check_memory(
                    table.cells.heap_bytes() + 8 * table.places.len() + 16 * table.rows.len(),
                )?;
            }
        }
        if table.rows.is_empty() { Err(Error::Empty) } else { Ok(table) }
    }

    /// The names of the columns, kept or not.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The line on which a row stands, counted from 1. It is 0 for a row that the log lacks.
    pub fn line(&self, row: usize) -> usize {
        self.rows.get(row).map_or(0, |&(line, _)| line)
    }

    /// The cells of a row that are not empty, each with its column's index.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = (usize, Cell<'_>)> {
        let end_of = |row: usize| self.rows.get(row).map_or(self.places.len(), |&(_, end)| end);
        let start = row.checked_sub(1).map_or(0, end_of);
        (start..end_of(row)).map(|index| (self.places[index], self.cells.get(index)))
    }
}
