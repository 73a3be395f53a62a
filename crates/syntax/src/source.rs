use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::{Diagnostic, Span};

/// The largest file that [`Source::read`] accepts.
pub const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// A named text that spans point into. Clones share the text.
#[derive(Clone, PartialEq, Eq)]
pub struct Source(Arc<Contents>);

#[derive(PartialEq, Eq)]
struct Contents {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

/// A place in a [`Source`], counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line. `\n`, `\r\n` and a lone `\r` each end one.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl Source {
    /// A source held in memory. `name` is what diagnostics call it.
    ///
    /// A lone `\r` becomes `\n`, which moves no offset, so lexers need to know only one line end.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.contains('\r') {
            text = text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
        }
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self(Arc::new(Contents { name: name.into(), text, line_starts }))
    }

    /// Reads a file as UTF-8, or as its byte order mark says. Other bytes become U+FFFD.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let name = path.as_ref().display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::error(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            return Err(Diagnostic::error(format!("{name} is larger than the limit of {limit} MiB")));
        }
        Ok(Self::new(name, encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// The name given, or the path read.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The text that `span` covers, cut to what exists.
    pub fn slice(&self, span: Span) -> &str {
        &self.text()[self.clamp(span).range()]
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.0.line_starts.partition_point(|&start| start <= offset);
        Position { line, column: self.text()[self.0.line_starts[line - 1]..offset].chars().count() + 1 }
    }

    /// The line on which a span starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.0.line_starts.partition_point(|&start| start <= span.start())
    }

    /// The text that `span` covers, with one space for each run of blanks and line ends.
    pub fn one_line(&self, span: Span) -> String {
        Vec::from_iter(self.slice(span).split_whitespace()).join(" ")
    }

    /// The span of a line, counted from 1, without its line end.
    pub fn line_span(&self, line: usize) -> Option<Span> {
        let start = *self.0.line_starts.get(line.checked_sub(1)?)?;
        Some(Span::new(start, start + self.text()[start..].lines().next().map_or(0, str::len)))
    }

    pub(crate) fn clamp(&self, span: Span) -> Span {
        Span::new(self.text().floor_char_boundary(span.start()), self.text().ceil_char_boundary(span.end()))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once() {
        let source = Source::new("t", "a\r\nb\rc\n∞d");
        let place = |offset| (source.position(offset).line, source.position(offset).column);
        assert_eq!([place(3), place(5), place(10)], [(2, 1), (3, 1), (4, 2)]);
        assert_eq!(source.slice(source.line_span(1).unwrap()), "a");
    }

    #[test]
    fn spans_past_the_end_or_inside_a_character_are_cut() {
        let source = Source::new("t", "∞");
        assert_eq!(source.slice(Span::new(1, 99)), "∞");
        assert_eq!(source.position(99), Position { line: 1, column: 2 });
    }
}
