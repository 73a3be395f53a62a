//! Tables as spreadsheets and loggers save them.

use std::io::{Cursor, Read, SeekFrom, Take};

use csv::{ByteRecord, Position, ReaderBuilder, Terminator};

use super::cell::{Dialect, same_ignoring_case};
use super::sampler::required_names;
use super::table::{Table, sample};
use super::{ReadError, Reading, Request, decoded};
use crate::Budget;

const SECOND_HEADER: &str = "this is a second header: keep one table in each file";
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const HEADER_WITHIN_LINES: usize = 100;
const HEADER_WITHIN_BYTES: u64 = 1 << 20;
/// Without this, a quote that is never closed would hold the rest of the file in memory.
const LONGEST_ROW: u64 = 64 << 20;
/// A line added after the last. It ends up inside a cell only if that cell's quote is never closed.
const END_MARK: &[u8] = b"\xff\xfe\xff";

/// Reads a table with one row for each step.
///
/// The header is the line that names most of the requested columns, so a title may stand above it.
/// The separator may be `,`, `;`, a tab or `|`. Blank lines are skipped. A row of empty cells between
/// data rows is an error, since it may be either spacing or a step at which nothing was recorded.
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("G(level > 2.5 -> valve)")?;
/// let file = "Tank 4\r\nLevel;Valve\r\n1,5;off\r\n2,75;on\r\n";
/// let reading = read::csv(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn csv(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let request = &request.within(budget);
    sample(open(input, request)?, request)
}

struct Rows<R> {
    reader: csv::Reader<Take<R>>,
    record: ByteRecord,
    columns: Vec<String>,
    layout: Layout,
    lines_read: usize,
    has_rows: bool,
    /// With a clock, an empty row cannot be a step.
    is_timed: bool,
}

pub(super) fn open<R: Read>(input: R, request: &Request) -> Result<impl Table + use<R>, ReadError> {
    let mut input = decoded(input);
    let mut start = Vec::new();
    input.by_ref().take(HEADER_WITHIN_BYTES).read_to_end(&mut start)?;
    let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
    if start.len() as u64 == HEADER_WITHIN_BYTES && !start.contains(&line_end) {
        let limit = HEADER_WITHIN_BYTES >> 20;
        return Err(ReadError::line(1, format!("the first line is longer than the limit of {limit} MiB")));
    }
    let layout = Layout::find(&start, line_end, request)?;
    start.drain(..layout.offset);
    // The added line end makes every record count as at least one line.
    let end = [&[line_end], END_MARK, &[line_end]].concat();
    let reader = layout.reader(Cursor::new(start).chain(input).chain(Cursor::new(end)).take(LONGEST_ROW));
    let mut rows = Rows {
        reader,
        record: ByteRecord::new(),
        columns: Vec::new(),
        layout,
        lines_read: 0,
        has_rows: false,
        is_timed: request.clock.is_some(),
    };
    rows.lines_read = rows.read_record()?.ok_or(crate::TraceError::Empty)?.max(1);
    rows.columns = column_names(&rows.record);
    Ok(rows)
}

impl<R: Read> Rows<R> {
    /// Gives the number of lines read so far.
    fn read_record(&mut self) -> Result<Option<usize>, ReadError> {
        self.reader.get_mut().set_limit(LONGEST_ROW);
        let more = self.reader.read_byte_record(&mut self.record).map_err(std::io::Error::from)?;
        if self.reader.get_ref().limit() == 0 {
            let limit = LONGEST_ROW >> 20;
            let message =
                format!("this row is longer than the limit of {limit} MiB: is a quote never closed?");
            return Err(ReadError::line(self.layout.line + self.lines_read, message));
        }
        if self
            .record
            .as_slice()
            .strip_suffix(&[self.layout.line_end])
            .is_some_and(|all| all.ends_with(END_MARK))
        {
            let line = self.layout.line + self.lines_read;
            return Err(ReadError::line(line, "a quote in this row is never closed"));
        }
        Ok((more && self.record.as_slice() != END_MARK).then(|| self.reader.position().line() as usize - 1))
    }
}

impl<R: Read> Table for Rows<R> {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn header_line(&self) -> usize {
        self.layout.line
    }

    fn dialect(&self) -> Dialect {
        Dialect { symbolic: false, decimal_comma: self.layout.separator != b',' }
    }

    fn advance(&mut self) -> Result<Option<usize>, ReadError> {
        let (width, mut empty_row) = (self.columns.len(), None);
        while let Some(lines) = self.read_record()? {
            let (record, before) = (&self.record, self.lines_read);
            let inner_lines = || record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            self.lines_read = lines.max(before + 1);
            let line = self.layout.line + self.lines_read - 1;
            if width == 1 && self.lines_read - before > 1 + inner_lines() {
                empty_row = empty_row.or(Some(self.layout.line + before));
            }
            let is_empty = |field: &[u8]| field.trim_ascii().is_empty();
            if record.iter().all(is_empty) {
                empty_row = empty_row.or((record.len() >= width).then_some(line));
                continue;
            }
            if record.len() < width && record[0].starts_with(b"#") {
                continue;
            }
            if let Some(line) = empty_row.filter(|_| self.has_rows && !self.is_timed) {
                let message =
                    "this row is empty: delete it, or write NaN in it if it is a step with nothing recorded";
                return Err(ReadError::line(line, message));
            }
            if record.len() < width || record.len() > width && !record.iter().skip(width).all(is_empty) {
                return Err(ReadError::line(
                    line,
                    format!("this row has {} cells, but the header has {width}", record.len()),
                ));
            }
            if record[0].trim_ascii() == self.columns[0].as_bytes() && column_names(record) == self.columns {
                return Err(ReadError::line(line, SECOND_HEADER));
            }
            self.has_rows = true;
            return Ok(Some(line));
        }
        Ok(None)
    }

    #[inline]
    fn cell(&self, column: usize) -> &str {
        match &self.record[column] {
            b"0" => "0",
            b"1" => "1",
            bytes => std::str::from_utf8(bytes).map_or("\u{fffd}", str::trim),
        }
    }
}

fn column_names(header: &ByteRecord) -> Vec<String> {
    let mut names: Vec<String> =
        header.iter().map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect();
    // NumPy writes its header as a comment.
    names.iter_mut().take(1).for_each(|first| *first = first.trim_start_matches("# ").to_owned());
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1));
    names
}

#[derive(Clone, Copy)]
struct Layout {
    offset: usize,
    line: usize,
    separator: u8,
    line_end: u8,
}

impl Layout {
    /// The earliest line that names most of the wanted columns, and among those has most columns.
    ///
    /// A narrower table above it, with the same wanted columns, is an error and not a title.
    fn find(start: &[u8], line_end: u8, request: &Request) -> Result<Self, ReadError> {
        let wanted: Vec<&str> = required_names(request).collect();
        let mut best = (Self { offset: 0, line: 1, separator: b',', line_end }, (0, 0));
        let (mut offset, mut follows_table) = (0, false);
        // A reader costs far more to build than a line does to read.
        let mut readers = SEPARATORS
            .map(|separator| (separator, Self { separator, ..best.0 }.reader(Cursor::new(&[][..]))));
        let mut record = ByteRecord::new();
        for (index, text) in
            start.split_inclusive(|&byte| byte == line_end).take(HEADER_WITHIN_LINES).enumerate()
        {
            for &mut (separator, ref mut reader) in &mut readers {
                let layout = Self { offset, line: index + 1, separator, line_end };
                *reader.get_mut() = Cursor::new(text);
                let restarted = reader.seek_raw(SeekFrom::Start(0), Position::new());
                let Ok(true) = restarted.and_then(|()| reader.read_byte_record(&mut record)) else {
                    continue;
                };
                let names = column_names(&record);
                let found =
                    wanted.iter().filter(|name| names.iter().any(|column| same_ignoring_case(column, name)));
                let score =
                    (found.count(), names.iter().filter(|name| name.contains(char::is_alphabetic)).count());
                if score > best.1 {
                    let (earlier, (named, _)) = best;
                    follows_table = named > 0
                        && named == score.0
                        && (follows_table || earlier.heads_rows(&start[earlier.offset..offset]));
                    best = (layout, score);
                }
            }
            offset += text.len();
        }
        if follows_table { Err(ReadError::line(best.0.line, SECOND_HEADER)) } else { Ok(best.0) }
    }

    /// Whether `text` starts with a line of names and a row as wide.
    fn heads_rows(self, text: &[u8]) -> bool {
        let mut records = self.reader(text).into_byte_records().flatten();
        records.next().zip(records.next()).is_some_and(|(header, row)| {
            header.len() == row.len() && !row.as_slice().trim_ascii().is_empty() && !row[0].starts_with(b"#")
        })
    }

    fn reader<R: Read>(self, input: R) -> csv::Reader<R> {
        ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .terminator(Terminator::Any(self.line_end))
            .from_reader(input)
    }
}
