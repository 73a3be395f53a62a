//! What is wrong with a report or a manifest, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use certes_base::Span;

/// A report, a manifest or a file that it names cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    message: String,
    pub(crate) file: Option<PathBuf>,
    place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    span: Span,
    line: usize,
    column: usize,
}

impl ReadError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), file: None, place: None }
    }

    pub(crate) fn at(self, text: &str, span: impl Into<Span>) -> Self {
        let span = span.into();
        let before = &text[..text.floor_char_boundary(span.start())];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        Self { place: Some(Place { span, line, column }), ..self }
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file at fault, if the text came from one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The bytes at fault, counted in the text as UTF-8 with no byte order mark.
    pub fn span(&self) -> Option<Span> {
        self.place.map(|place| place.span)
    }

    /// The line and the column where the span starts, counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.place.map(|place| (place.line, place.column))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.iter().map(|file| file.display().to_string());
        let place: Vec<_> =
            file.chain(self.place.map(|place| format!("{}:{}", place.line, place.column))).collect();
        if place.is_empty() {
            f.write_str(&self.message)
        } else {
            write!(f, "{}: {}", place.join(":"), self.message)
        }
    }
}
