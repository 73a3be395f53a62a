//! Go to definition, and the outline.

use std::path::Path;

use certes_syntax::{Source, Symbol, SymbolKind};
use serde_json::{Value, json};

use crate::document::Document;
use crate::protocol::{self, Position, Range};

pub(crate) fn definition(uri: &str, (document, position): (&Document, Position)) -> Option<Value> {
    let (source, reading) = (&document.source, document.reading());
    let (_, offset) = position.locate(source)?;
    if let Some(span) = reading.outline.definition_at(offset) {
        return Some(json!({"uri": uri, "range": Range::of(source, span)}));
    }
    let (other, span) = reading.imported.as_ref()?(offset)?;
    Some(json!({"uri": protocol::uri(Path::new(other.name())), "range": Range::of(&other, span)}))
}

pub(crate) fn symbols(document: &Document) -> Vec<Value> {
    let mut symbols = Vec::from_iter(document.reading().outline.symbols());
    symbols.sort_by_key(|symbol| (symbol.extent.start(), std::cmp::Reverse(symbol.extent.end())));
    nested(&document.source, &symbols)
}

/// A symbol's children are those that follow it within its extent.
fn nested(source: &Source, mut rest: &[&Symbol]) -> Vec<Value> {
    let mut level = Vec::new();
    while let [symbol, others @ ..] = rest {
        let is_inside =
            |other: &&&Symbol| other.extent != symbol.extent && other.extent.end() <= symbol.extent.end();
        let (inside, after) = others.split_at(others.iter().take_while(is_inside).count());
        let kind = match symbol.kind {
            SymbolKind::Module => 2,
            SymbolKind::Type => 5,
            SymbolKind::Claim => 7,
            SymbolKind::Function => 12,
            SymbolKind::Constant => 14,
            _ => 13,
        };
        level.push(json!({
            "name": symbol.name,
            "kind": kind,
            "range": Range::of(source, symbol.extent),
            "selectionRange": Range::of(source, symbol.span),
            "children": nested(source, inside),
        }));
        rest = after;
    }
    level
}
