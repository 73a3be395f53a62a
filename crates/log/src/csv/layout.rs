//! Finds a table's header and its separator.

use std::io::{Cursor, Read, SeekFrom};

use csv::{ByteRecord, Position, ReaderBuilder, Terminator};

use super::SECOND_HEADER;
use crate::{Error, Options};

const MARKS: [u8; 4] = [b',', b';', b'\t', b'|'];
const HEADER_WITHIN_LINES: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Where the header starts.
    pub(super) offset: usize,
    pub(super) line: usize,
    pub(super) separator: u8,
    pub(super) line_end: u8,
}

/// How much a line looks like the header.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Score {
    wanted_names: usize,
    names: usize,
}

/// The reader keeps double quotes that follow a blank, and single ones.
#[inline]
pub(super) fn unquoted(text: &str) -> &str {
    match text.as_bytes() {
        [open @ (b'"' | b'\''), .., close] if open == close => text[1..text.len() - 1].trim(),
        _ => text,
    }
}

pub(super) fn column_names(header: &ByteRecord) -> Vec<String> {
    let mut names =
        Vec::from_iter(header.iter().map(|name| unquoted(String::from_utf8_lossy(name).trim()).to_owned()));
    // NumPy writes its header as a comment.
    if let Some(first) = names.first_mut() {
        *first = first.trim_start_matches("# ").to_owned();
    }
    names.resize(names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1), String::new());
    names
}

impl Layout {
    /// The earliest line that names most of the wanted columns, and among those has most columns.
    ///
    /// A narrower table above it, with the same wanted columns, is an error and not a title.
    pub(super) fn find(start: &[u8], line_end: u8, options: &Options) -> Result<Self, Error> {
        let first = Self { offset: 0, line: 1, separator: b',', line_end };
        let mut best = (first, Score::default());
        let mut follows_table = false;
        for (layout, score) in first.candidates(start, &MARKS, options) {
            let (earlier, so_far) = best;
            if score > so_far {
                follows_table = so_far.wanted_names > 0
                    && so_far.wanted_names == score.wanted_names
                    && (follows_table || earlier.heads_rows(&start[earlier.offset..layout.offset]));
                best = (layout, score);
            }
        }
        // Any title is words set apart by spaces, so those must do better than every mark, and have rows to show.
        let is_one_column = best.1.wanted_names == 0 && best.1.names <= 1;
        let mut spaced: Option<(Self, Score)> = None;
        for (layout, score) in first.candidates(start, b" ", options) {
            let beats_marks = score.wanted_names > best.1.wanted_names || is_one_column && score.names > 1;
            let beats_earlier = spaced.is_none_or(|(earlier, so_far)| {
                let is_under_title = earlier.line + 1 == layout.line && score.wanted_names > 0;
                score.wanted_names + usize::from(is_under_title) > so_far.wanted_names
            });
            if beats_marks && beats_earlier && layout.heads_rows(&start[layout.offset..]) {
                spaced = Some((layout, score));
            }
        }
        match spaced {
            Some((layout, _)) => Ok(layout),
            None if follows_table => Err(Error::line(best.0.line, SECOND_HEADER)),
            None => Ok(best.0),
        }
    }

    /// Each of the first lines, with each separator.
    fn candidates(self, start: &[u8], separators: &[u8], options: &Options) -> Vec<(Self, Score)> {
        // A reader costs far more to build than a line does to read.
        let reader = |&separator: &u8| (separator, Self { separator, ..self }.reader(Cursor::new(&[][..])));
        let mut readers = Vec::from_iter(separators.iter().map(reader));
        let mut found = Vec::new();
        let mut offset = 0;
        let lines = start.split_inclusive(|&byte| byte == self.line_end).take(HEADER_WITHIN_LINES);
        for (text, line) in lines.zip(1..) {
            for (separator, reader) in &mut readers {
                let layout = Self { offset, line, separator: *separator, ..self };
                let mut record = ByteRecord::new();
                *reader.get_mut() = Cursor::new(text);
                let restarted = reader.seek_raw(SeekFrom::Start(0), Position::new());
                if let Ok(true) = restarted.and_then(|()| reader.read_byte_record(&mut record)) {
                    layout.tidy(&mut record);
                    found.push((layout, Score::of(&record, options)));
                }
            }
            offset += text.len();
        }
        found
    }

    /// Whether `text` starts with a line of names and a row as wide.
    fn heads_rows(self, text: &[u8]) -> bool {
        let mut records = self.records(text).filter(|record| !record.as_slice().trim_ascii().is_empty());
        let Some((header, row)) = records.next().zip(records.next()) else { return false };
        header.len() == row.len() && !row[0].starts_with(b"#")
    }

    /// For each column, whether some row of `text` has a number with a comma in it.
    pub(super) fn columns_with_decimal_commas(self, text: &[u8]) -> Vec<bool> {
        let mut found = Vec::new();
        if self.separator == b',' {
            return found;
        }
        let is_number =
            |field: &[u8]| field.iter().all(|byte| byte.is_ascii_digit() || b",.+- ".contains(byte));
        for record in self.records(text) {
            found.resize(found.len().max(record.len()), false);
            for (has_comma, field) in found.iter_mut().zip(&record) {
                *has_comma |= field.contains(&b',') && is_number(field);
            }
        }
        found
    }

    pub(super) fn is_spaced(self) -> bool {
        self.separator == b' '
    }

    /// Several spaces are one separator. The mark of a comment stays with its first word.
    #[inline]
    pub(super) fn tidy(self, record: &mut ByteRecord) {
        if self.is_spaced() {
            let mut fields = record.iter().filter(|field| !field.trim_ascii().is_empty()).peekable();
            let marked =
                fields.next_if_eq(&&b"#"[..]).map(|_| [b"# ", fields.next().unwrap_or_default()].concat());
            *record =
                ByteRecord::from(Vec::from_iter(marked.as_deref().into_iter().chain(Vec::from_iter(fields))));
        }
    }

    pub(super) fn records(self, text: &[u8]) -> impl Iterator<Item = ByteRecord> {
        self.reader(text).into_byte_records().flatten().map(move |mut record| {
            self.tidy(&mut record);
            record
        })
    }

    pub(super) fn reader<R: Read>(self, input: R) -> csv::Reader<R> {
        ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .delimiter(self.separator)
            .terminator(Terminator::Any(self.line_end))
            .from_reader(input)
    }
}

impl Score {
    fn of(header: &ByteRecord, options: &Options) -> Self {
        let mut names = column_names(header);
        let all = names.iter().filter(|name| name.contains(char::is_alphabetic)).count();
        // A row may have one value many times, and that value may be a column's name too.
        names.sort_unstable();
        names.dedup();
        Self { wanted_names: names.iter().filter(|name| options.names(name)).count(), names: all }
    }
}
