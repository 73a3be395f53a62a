use crate::{Source, Span};

/// A piece of a source, for results that may point into any of several files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file.
    pub source: Source,
    /// The piece.
    pub span: Span,
}

impl Location {
    /// The line where it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line(self.span)
    }

    /// Its text, on one line.
    pub fn text(&self) -> String {
        self.source.one_line(self.span)
    }
}
