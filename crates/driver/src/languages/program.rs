//! What the languages of procedures share.

use certes_syntax::{Diagnostic, Outline, Source, Span, SymbolKind};
use indexmap::IndexMap;

/// Where each function or procedure is named.
pub(super) fn procedures(outline: &Outline) -> IndexMap<&str, Span> {
    let callable = outline.symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Function);
    callable.map(|symbol| (&*symbol.name, symbol.span)).collect()
}

pub(super) fn line_span(source: &Source, line: usize) -> Result<Span, Diagnostic> {
    source.line_span(line).ok_or_else(|| Diagnostic::error(format!("{} has no line {line}", source.name())))
}
