//! Tables as spreadsheets and loggers save them.

mod layout;
mod units;

use std::io::{Cursor, Read, Take};

use csv::ByteRecord;

use self::layout::{Layout, column_names, unquoted};
use crate::cell::groups_thousands;
use crate::names::{Likeness, likeness_to_clock};
use crate::open::{START_BYTES, read_start};
use crate::{Cell, Error, Habits, Options, Rows};

const SECOND_HEADER: &str = "this is a second header: keep one table in each file";
/// Without this, a quote that is never closed would hold the rest of the file in memory.
const LONGEST_ROW: u64 = 64 << 20;
/// A line added after the last. It ends up inside a cell only if that cell's quote is never closed.
const END_MARK: &[u8] = b"\xff\xfe\xff";
/// A column of one of these names numbers the rows.
const COUNTERS: [&str; 7] = ["step", "tick", "scan", "index", "row", "cycle", "sample"];

struct CsvRows<R> {
    reader: csv::Reader<Take<R>>,
    record: ByteRecord,
    columns: Vec<String>,
    units: Vec<String>,
    /// The columns whose first rows show a decimal comma, in which `1.250` may be a thousand and more.
    has_commas: Vec<bool>,
    layout: Layout,
    /// Counted from the header on.
    lines_read: usize,
    line: usize,
    has_rows: bool,
    /// Where each row has its time or its number, an empty one cannot be a step.
    has_stamps: bool,
    /// With a clock, the times show whether a header that is repeated starts another run.
    has_clock: bool,
}

pub(crate) fn open<R: Read>(mut text: R, options: &Options) -> Result<impl Rows + use<R>, Error> {
    let mut start = read_start(&mut text, options)?;
    let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
    if start.len() == START_BYTES && !start.contains(&line_end) {
        return Err(Error::line(
            1,
            format!("the first line is longer than the limit of {} MiB", START_BYTES >> 20),
        ));
    }
    let layout = Layout::find(&start, line_end, options)?;
    start.drain(..layout.offset);
    let units = units::under_header(layout.records(&start), options);
    let has_commas = layout.columns_with_decimal_commas(&start);
    // The added line end makes every record count as at least one line.
    let end = [&[line_end], END_MARK, &[line_end]].concat();
    let mut rows = CsvRows {
        reader: layout.reader(Cursor::new(start).chain(text).chain(Cursor::new(end)).take(LONGEST_ROW)),
        record: ByteRecord::new(),
        columns: Vec::new(),
        units: Vec::new(),
        has_commas,
        layout,
        lines_read: 0,
        line: layout.line,
        has_rows: false,
        has_stamps: false,
        has_clock: options.clock.is_some(),
    };
    rows.lines_read = rows.read_record()?.ok_or(Error::Empty)?.max(1);
    rows.columns = column_names(&rows.record);
    if let Some(units) = units {
        rows.units = units;
        rows.lines_read = rows.read_record()?.ok_or(Error::Empty)?;
    }
    let is_stamp = |name: &String| {
        likeness_to_clock(name) == Likeness::Plain || COUNTERS.contains(&name.to_lowercase().as_str())
    };
    rows.has_stamps = rows.has_clock || rows.columns.iter().any(is_stamp);
    Ok(rows)
}

impl<R: Read> CsvRows<R> {
    /// Gives the number of lines read so far.
    #[inline]
    fn read_record(&mut self) -> Result<Option<usize>, Error> {
        self.reader.get_mut().set_limit(LONGEST_ROW);
        let has_more = self.reader.read_byte_record(&mut self.record).map_err(std::io::Error::from)?;
        let line = self.layout.line + self.lines_read;
        if self.reader.get_ref().limit() == 0 {
            let limit = LONGEST_ROW >> 20;
            let message =
                format!("this row is longer than the limit of {limit} MiB: is a quote never closed?");
            return Err(Error::line(line, message));
        }
        let all = self.record.as_slice();
        if all.strip_suffix(&[self.layout.line_end]).is_some_and(|all| all.ends_with(END_MARK)) {
            return Err(Error::line(line, "a quote in this row is never closed"));
        }
        if !has_more || all == END_MARK {
            return Ok(None);
        }
        self.layout.tidy(&mut self.record);
        Ok(Some(self.reader.position().line() as usize - 1))
    }
}

impl<R: Read> Rows for CsvRows<R> {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn advance(&mut self) -> Result<bool, Error> {
        let width = self.columns.len();
        let mut empty_row = None;
        while let Some(lines) = self.read_record()? {
            let record = &self.record;
            let before = self.lines_read;
            self.lines_read = lines.max(before + 1);
            self.line = self.layout.line + self.lines_read - 1;
            // In a table of one column, a blank line is a row with an empty cell.
            let inner_lines = || record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            if width == 1 && self.lines_read - before > 1 + inner_lines() {
                empty_row = empty_row.or(Some(self.layout.line + before));
            }
            let is_empty = |field: &[u8]| field.trim_ascii().is_empty();
            if record.iter().all(is_empty) {
                empty_row = empty_row.or((record.len() >= width).then_some(self.line));
                continue;
            }
            if record[0].starts_with(b"#") && (record.len() < width || self.layout.is_spaced()) {
                continue;
            }
            if let Some(line) = empty_row
                && self.has_rows
                && !self.has_stamps
            {
                let message =
                    "this row is empty: delete it, or write NaN in it if it is a step with nothing recorded";
                return Err(Error::line(line, message));
            }
            if record.len() < width || record.len() > width && !record.iter().skip(width).all(is_empty) {
                let message = format!("this row has {} cells, but the header has {width}", record.len());
                return Err(Error::line(self.line, message));
            }
            if record[0].trim_ascii() == self.columns[0].as_bytes() && column_names(record) == self.columns {
                if self.has_clock {
                    continue;
                }
                return Err(Error::line(self.line, SECOND_HEADER));
            }
            self.has_rows = true;
            return Ok(true);
        }
        Ok(false)
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<'_> {
        let bytes = self.record.get(column).unwrap_or_default();
        if let Some(cell) = Cell::of_digits(bytes) {
            return cell;
        }
        // The text was decoded, and is cut at ASCII characters only.
        let text = unquoted(std::str::from_utf8(bytes).unwrap_or_default().trim());
        if self.has_commas.get(column) == Some(&true) && groups_thousands(text, '.') {
            return Cell::Name(text);
        }
        Cell::parse_with(text, self.habits())
    }

    #[inline]
    fn digit(&self, column: usize) -> Option<u8> {
        let &[digit @ b'0'..=b'9'] = self.record.get(column)? else { return None };
        Some(digit - b'0')
    }

    fn line(&self) -> usize {
        self.line
    }

    fn unit(&self, column: usize) -> Option<&str> {
        self.units.get(column).map(String::as_str)
    }

    fn habits(&self) -> Habits {
        Habits { has_decimal_comma: self.layout.separator != b',', ..Habits::default() }
    }
}
