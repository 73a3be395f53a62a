//! Reads a recorded run for a [`Follower`](crate::Follower): a row for each state, and a column for each
//! thing observed. What a cell means is for the model's language to say.
//!
//! ```
//! use certes_model_check::log::Log;
//!
//! let log = Log::parse("Tank 4\ntime;level\n0;3\n1;\n", |column| column == "level")?;
//! assert_eq!(log.columns(), ["time", "level"]);
//! assert_eq!(log.cells(0).last(), Some((1, &"3".into())));
//! assert_eq!((log.line(1), log.cells(1).count()), (4, 1));
//! # Ok::<(), certes_model_check::log::LogError>(())
//! ```

use indexmap::IndexSet;
use serde_json::Value;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const HEADER_WITHIN_LINES: usize = 100;

/// A recorded run, which has at least one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    columns: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Row {
    line: usize,
    cells: Box<[(usize, Value)]>,
}

/// Why a text is not a log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct LogError {
    line: usize,
    message: String,
}

impl LogError {
    fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// Tells the lines of offsets that are asked about in order.
struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl Lines<'_> {
    /// The line of the first character from `offset` on that is not a line end.
    fn at(&mut self, offset: usize) -> usize {
        let start = offset + self.text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.line += self.text[self.offset..start].iter().filter(|&&byte| byte == b'\n').count();
        self.offset = start;
        self.line
    }
}

/// Skips what may stand between rows of JSON: blanks, an array's punctuation, and lines of comment.
fn next_row(mut text: &str) -> &str {
    loop {
        text =
            text.trim_start_matches(|character: char| character.is_whitespace() || "[,]".contains(character));
        if !text.starts_with('#') && !text.starts_with("//") {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

/// Python's `json` writes a bare `NaN`, which is not JSON, for a value that is missing.
fn with_null_for_nan(text: &str) -> String {
    let line = |line: &str| {
        let (mut in_string, mut is_escaped) = (false, false);
        let pieces = line.split_inclusive(|character| {
            in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            !in_string && ",:[".contains(character)
        });
        let mend = |piece: &str| piece.replacen("NaN", "null", piece.trim_start().starts_with("NaN").into());
        String::from_iter(pieces.map(mend))
    };
    text.split_inclusive('\n')
        .map(|each| if each.contains("NaN") { line(each) } else { each.to_owned() })
        .collect()
}

impl Log {
    /// Reads JSON objects, one after another or in an array, or else a table.
    ///
    /// A table's header is the line with most columns that `is_known`, so a title may stand above it. Its
    /// separator may be `,`, `;`, a tab or `|`, and its cells are strings. Empty rows are skipped.
    pub fn parse(text: &str, is_known: impl Fn(&str) -> bool) -> Result<Self, LogError> {
        let text = text.trim_start_matches('\u{feff}');
        let start = next_row(text);
        let is_json = start.starts_with('{');
        let log = if is_json { Self::json(&with_null_for_nan(text))? } else { Self::table(text, is_known)? };
        if log.rows.is_empty() { Err(LogError::new(1, "the log has no rows")) } else { Ok(log) }
    }

    fn json(text: &str) -> Result<Self, LogError> {
        let (mut columns, mut rows) = (IndexSet::new(), Vec::new());
        let mut lines = Lines { text: text.as_bytes(), offset: 0, line: 1 };
        let mut rest = next_row(text);
        while !rest.is_empty() {
            let line = lines.at(text.len() - rest.len());
            let mut values = serde_json::Deserializer::from_str(rest).into_iter();
            let fields = match values.next() {
                Some(Ok(Value::Object(fields))) => fields,
                Some(Err(error)) => {
                    let message = error.to_string();
                    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                    return Err(LogError::new(line, format!("this row is not JSON: {cause}")));
                }
                _ => return Err(LogError::new(line, "a row must be a JSON object")),
            };
            let cells = fields.into_iter().map(|(name, value)| (columns.insert_full(name).0, value));
            rows.push(Row { line, cells: cells.filter(|(_, value)| !value.is_null()).collect() });
            rest = next_row(&rest[values.byte_offset()..]);
        }
        Ok(Self { columns: columns.into_iter().collect(), rows })
    }

    fn table(text: &str, is_known: impl Fn(&str) -> bool) -> Result<Self, LogError> {
        let records = |text, separator| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator);
            builder.from_reader(str::as_bytes(text)).into_records()
        };
        let (mut best, mut offset) = (None::<(usize, usize, u8)>, 0);
        for line in text.split_inclusive('\n').take(HEADER_WITHIN_LINES) {
            for separator in SEPARATORS {
                let header = records(line, separator).flatten().next().unwrap_or_default();
                let known = header.iter().filter(|name| is_known(name)).count();
                if known > best.map_or(0, |(most, ..)| most) {
                    best = Some((known, offset, separator));
                }
            }
            offset += line.len();
        }
        let (_, offset, separator) =
            best.ok_or_else(|| LogError::new(1, "no line is a header that names part of the model's state"))?;
        let (mut log, mut lines) = (
            Self { columns: Vec::new(), rows: Vec::new() },
            Lines { text: text.as_bytes(), offset: 0, line: 1 },
        );
        for record in records(&text[offset..], separator) {
            let record = record.map_err(|error| LogError::new(lines.line, error.to_string()))?;
            let line = lines.at(offset + record.position().map_or(0, |position| position.byte() as usize));
            let width = record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count();
            let is_comment = record.len() < log.columns.len() && record[0].starts_with('#');
            if log.columns.is_empty() {
                log.columns = record.iter().take(width).map(String::from).collect();
            } else if width == 0 || is_comment || record.iter().take(width).eq(&log.columns) {
                continue;
            } else if width > log.columns.len() || record.len() < log.columns.len() {
                let message =
                    format!("this row has {} cells, but the header has {}", record.len(), log.columns.len());
                return Err(LogError::new(line, message));
            } else {
                let cells = record.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
                log.rows
                    .push(Row { line, cells: cells.map(|(column, cell)| (column, cell.into())).collect() });
            }
        }
        Ok(log)
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The line of the text on which a row starts, counted from 1. It is 0 for a row that the log lacks.
    pub fn line(&self, row: usize) -> usize {
        self.rows.get(row).map_or(0, |row| row.line)
    }

    /// What a row records, each with its column's position. Empty cells and nulls are left out.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = (usize, &Value)> {
        self.rows.get(row).into_iter().flat_map(|row| &row.cells).map(|(column, value)| (*column, value))
    }
}
