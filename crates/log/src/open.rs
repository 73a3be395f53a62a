//! Turns bytes into text, and picks the reader that the text calls for.

use std::io::{self, Cursor, Read};

use certes_base::Budget;

use crate::{Error, Options, Rows};

/// A format is told, and a header found, within this many bytes.
pub(crate) const START_BYTES: usize = 1 << 20;

/// How a log is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A header, and rows whose cells are set apart by `,`, `;`, a tab, `|` or spaces. It needs the feature `csv`.
    ///
    /// A title may stand above the header, and a row of units under it.
    Csv,
    /// One object for each row, in lines or in an array, or one array for each signal. It needs the feature `json`.
    Json,
    /// What NuSMV prints, with all values or changes only. It needs the feature `nusmv`.
    ///
    /// An input belongs to the state that it leaves. Where a loop is marked, the last state repeats the loop's
    /// first and is dropped.
    NusmvText,
    /// What NuSMV's XML plugin writes, with the same conventions.
    NusmvXml,
}

/// Starts to read a log in UTF-8, or in the encoding that its byte order mark names.
pub fn open<'a>(
    input: impl Read + 'a,
    options: &Options,
    budget: &Budget,
) -> Result<Box<dyn Rows + 'a>, Error> {
    budget.check()?;
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build_with_buffer(input, vec![0; 1 << 16])?;
    let start = read_start(&mut text, options)?;
    if is_binary(&start) {
        return Err(Error::Binary);
    }
    let format = options.format.unwrap_or_else(|| Format::of(&String::from_utf8_lossy(&start)));
    #[cfg_attr(not(any(feature = "csv", feature = "json", feature = "nusmv")), expect(unused_variables))]
    let text = Cursor::new(start).chain(text);
    match format {
        #[cfg(feature = "csv")]
        Format::Csv => Ok(Box::new(crate::csv::open(text, options)?)),
        #[cfg(feature = "json")]
        Format::Json => Ok(Box::new(crate::json::open(text, options, budget)?)),
        #[cfg(feature = "nusmv")]
        Format::NusmvText => Ok(Box::new(crate::nusmv::text(text, options, budget)?)),
        #[cfg(feature = "nusmv")]
        Format::NusmvXml => Ok(Box::new(crate::nusmv::xml(text, options, budget)?)),
        #[allow(unreachable_patterns, reason = "it is reached where a feature is off")]
        other => {
            Err(Error::line(1, format!("the reader for the format {other:?} was left out of this build")))
        }
    }
}

/// Enough text to tell how it is written. From a live log that is its first row, since more would be waited for.
pub(crate) fn read_start(text: &mut impl Read, options: &Options) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if !options.is_live {
        text.take(START_BYTES as u64).read_to_end(&mut start)?;
        return Ok(start);
    }
    while start.len() < START_BYTES && !has_a_row(&String::from_utf8_lossy(&start), options) {
        if read_some(text, &mut start)? == 0 {
            break;
        }
    }
    Ok(start)
}

/// Whether some whole line is a JSON object, or is more than units and follows a line that names a wanted column.
fn has_a_row(start: &str, options: &Options) -> bool {
    let mut lines = start.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    if without_comments(start).starts_with(['{', '[']) {
        return lines.any(|line| line.contains('}'));
    }
    let is_header = |line: &str| {
        line.split([',', ';', '\t', '|', ' ']).any(|name| options.names(name.trim().trim_matches('"')))
    };
    let mut below = lines.skip_while(|line| !is_header(line)).skip(1);
    let has_values = |line: &str| line.contains(|c: char| c.is_ascii_digit());
    below.next().is_some_and(|first| has_values(first) || below.next().is_some())
}

/// Adds what one read gives, and so waits for no more than is there.
pub(crate) fn read_some(input: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut chunk = [0; 1 << 14];
    let length = input.read(&mut chunk)?;
    bytes.extend_from_slice(&chunk[..length]);
    Ok(length)
}

/// Text has no zero byte, and few control characters beside those of its layout and colours.
fn is_binary(start: &[u8]) -> bool {
    let sample = &start[..start.len().min(4096)];
    let is_foreign = |byte: &&u8| byte.is_ascii_control() && !b"\t\n\r\x0c\x1a\x1b".contains(byte);
    sample.contains(&0) || sample.iter().filter(is_foreign).count() * 50 > sample.len()
}

impl Format {
    fn of(start: &str) -> Self {
        let first = without_comments(start);
        let is_array = |inside: &str| inside.trim_start().starts_with(['{', '[', ']']);
        if first.starts_with('{') || first.strip_prefix('[').is_some_and(is_array) {
            Self::Json
        } else if first.starts_with("<?xml") || first.starts_with("<counter-example") {
            Self::NusmvXml
        } else if start.contains("-> State:") {
            Self::NusmvText
        } else {
            Self::Csv
        }
    }
}

fn without_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !text.starts_with('#') && !text.starts_with("//") {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}
