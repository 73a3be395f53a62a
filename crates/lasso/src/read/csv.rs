//! Tables as spreadsheets and loggers save them.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::cell::{Dialect, same_ignoring_case};
use super::sampler::{Sampler, required_names};
use super::{ReadError, Reading, Request, decoded};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const HEADER_WITHIN_LINES: usize = 100;
const HEADER_WITHIN_BYTES: u64 = 1 << 20;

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
/// let reading = read::csv(file.as_bytes(), &read::Request::new(formula.atoms()))?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn csv(input: impl Read, request: &Request) -> Result<Reading, ReadError> {
    let mut input = decoded(input);
    let mut start = Vec::new();
    input.by_ref().take(HEADER_WITHIN_BYTES).read_to_end(&mut start)?;
    let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
    let layout = Layout::find(&start, line_end, request);
    // The added line end makes every record count as at least one line.
    let mut reader =
        layout.reader(start[layout.offset..].chain(input).chain(std::slice::from_ref(&line_end)));

    let mut record = ByteRecord::new();
    let mut next = |record: &mut ByteRecord| match reader.read_byte_record(record) {
        Ok(more) => Ok(more.then(|| reader.position().line() as usize - 1)),
        Err(error) => Err(ReadError::Io(error.into())),
    };
    let Some(mut lines_read) = next(&mut record)? else { return Err(crate::TraceError::Empty.into()) };
    let columns = column_names(&record);
    let dialect = Dialect { symbolic: false, decimal_comma: layout.separator != b',' };
    let mut sampler = Sampler::new(request, dialect, &columns, layout.line)?;

    let (mut has_rows, mut empty_row) = (false, None);
    while let Some(lines) = next(&mut record)? {
        let (before, inner_lines) =
            (lines_read, || record.as_slice().iter().filter(|&&byte| byte == b'\n').count());
        lines_read = lines.max(lines_read + 1);
        let line = layout.line + lines_read - 1;
        if columns.len() == 1 && lines_read - before > 1 + inner_lines() {
            empty_row = empty_row.or(Some(layout.line + before));
        }
        let is_empty = |field: &[u8]| field.trim_ascii().is_empty();
        if record.iter().all(is_empty) {
            empty_row = empty_row.or((record.len() >= columns.len()).then_some(line));
            continue;
        }
        if record.len() < columns.len() && record[0].starts_with(b"#") {
            continue;
        }
        if let Some(line) = empty_row.take().filter(|_| has_rows) {
            let message =
                "this row is empty: delete it, or write NaN in it if it is a step with nothing recorded";
            return Err(ReadError::line(line, message));
        }
        if record.len() < columns.len() || !record.iter().skip(columns.len()).all(is_empty) {
            let message =
                format!("this row has {} cells, but the header has {}", record.len(), columns.len());
            return Err(ReadError::line(line, message));
        }
        sampler.row(line, |index| std::str::from_utf8(&record[index]).map_or("\u{fffd}", str::trim))?;
        has_rows = true;
    }
    sampler.finish(request.loop_start)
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
    fn find(start: &[u8], line_end: u8, request: &Request) -> Self {
        let wanted: Vec<&str> = required_names(request).collect();
        let mut best = (Self { offset: 0, line: 1, separator: b',', line_end }, (0, 0));
        let mut offset = 0;
        for (index, text) in
            start.split_inclusive(|&byte| byte == line_end).take(HEADER_WITHIN_LINES).enumerate()
        {
            for separator in SEPARATORS {
                let layout = Self { offset, line: index + 1, separator, line_end };
                let Some(Ok(record)) = layout.reader(text).into_byte_records().next() else { continue };
                let names = column_names(&record);
                let found =
                    wanted.iter().filter(|name| names.iter().any(|column| same_ignoring_case(column, name)));
                let score =
                    (found.count(), names.iter().filter(|name| name.contains(char::is_alphabetic)).count());
                if score > best.1 {
                    best = (layout, score);
                }
            }
            offset += text.len();
        }
        best.0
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
