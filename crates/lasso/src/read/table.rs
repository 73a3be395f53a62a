//! Turns the rows of one or more tables into a trace.

use std::io::Read;

use super::cell::Dialect;
use super::clock::Unevenness;
use super::resample::resample;
use super::sampler::Sampler;
use super::{ReadError, Reading, Request};
use crate::Budget;

/// A file with named columns, read a row at a time.
pub(super) trait Table {
    fn columns(&self) -> &[String];
    /// The line that names the columns.
    fn header_line(&self) -> usize;
    fn dialect(&self) -> Dialect;
    /// Moves to the next row, and gives its line.
    fn advance(&mut self) -> Result<Option<usize>, ReadError>;
    /// A cell of the present row, which is empty if the row lacks it.
    fn cell(&self, column: usize) -> &str;
}

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As for [`csv`](super::csv()).
    #[cfg(feature = "csv")]
    Csv,
    /// As for [`json_lines`](super::json_lines).
    #[cfg(feature = "jsonl")]
    JsonLines,
}

/// Reads several logs of one run, perhaps at different rates, as one trace. The request needs a
/// [clock](Request::with_clock), and each file its column.
///
/// An error in one of the files is a [`ReadError::InFile`].
pub fn merge<R: Read>(
    files: impl IntoIterator<Item = (Format, R)>,
    request: &Request,
    budget: &Budget,
) -> Result<Reading, ReadError> {
    let request = &request.within(budget);
    let clock = request.clock.as_ref().ok_or(ReadError::NoClock)?;
    let open = |(file, (format, input)): (usize, (Format, R))| {
        let table = match format {
            #[cfg(feature = "csv")]
            Format::Csv => super::csv::open(input, request).map(|table| Box::new(table) as Box<dyn Table>),
            #[cfg(feature = "jsonl")]
            Format::JsonLines => {
                super::jsonl::open(input, request).map(|table| Box::new(table) as Box<dyn Table>)
            }
        };
        table.map_err(|error| error.in_file(file))
    };
    let mut tables: Vec<_> = files.into_iter().enumerate().map(open).collect::<Result<_, _>>()?;
    resample(tables.iter_mut().map(|table| &mut **table).collect(), clock, request)
}

/// One step for each row, unless there is a clock.
pub(super) fn sample(mut table: impl Table, request: &Request) -> Result<Reading, ReadError> {
    if let Some(clock) = &request.clock {
        return resample(vec![&mut table], clock, request).map_err(|error| match error {
            ReadError::InFile { error, .. } => *error,
            other => other,
        });
    }
    let mut sampler = Sampler::new(
        request,
        &vec![table.dialect(); table.columns().len()],
        table.columns(),
        table.header_line(),
    )?;
    let mut unevenness = Unevenness::new(table.columns(), |column| sampler.reads(column));
    while let Some(line) = table.advance()? {
        sampler.rows(1, |column| table.cell(column)).map_err(|fault| fault.at(line))?;
        unevenness.see(table.dialect(), |column| table.cell(column));
    }
    let mut reading = sampler.finish(request.loop_start)?;
    reading.warnings.extend(unevenness.warning(table.columns(), request.row_length));
    Ok(reading)
}
