//! Go to definition, and the outline.

use std::path::Path;

use certes_driver::Source;
use certes_driver::syntax::{Symbol, SymbolKind};
use gen_lsp_types::{self as lsp, DocumentSymbol, Location, Position};

use crate::document::Document;
use crate::protocol::{self, locate, range};

pub(crate) fn definition(uri: &str, document: &Document, position: Position) -> Option<Location> {
    let reading = document.reading();
    let (_, offset) = locate(&document.source, position)?;
    if let Some(span) = reading.outline.definition_at(offset) {
        return Some(Location::new(uri.into(), range(&document.source, span)));
    }
    let (other, span) = reading.imported.as_ref()?(offset)?;
    Some(Location::new(protocol::uri(Path::new(other.name())).into(), range(&other, span)))
}

pub(crate) fn symbols(document: &Document) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::from_iter(document.reading().outline.symbols());
    symbols.sort_by_key(|symbol| (symbol.extent.start(), std::cmp::Reverse(symbol.extent.end())));
    nested(&document.source, &symbols)
}

/// A symbol's children are those that follow it within its extent.
fn nested(source: &Source, mut rest: &[&Symbol]) -> Vec<DocumentSymbol> {
    let mut level = Vec::new();
    while let [symbol, others @ ..] = rest {
        let is_inside =
            |other: &&&Symbol| other.extent != symbol.extent && other.extent.end() <= symbol.extent.end();
        let (inside, after) = others.split_at(others.iter().take_while(is_inside).count());
        let kind = match symbol.kind {
            SymbolKind::Module => lsp::SymbolKind::Module,
            SymbolKind::Type => lsp::SymbolKind::Class,
            SymbolKind::Claim => lsp::SymbolKind::Property,
            SymbolKind::Function => lsp::SymbolKind::Function,
            SymbolKind::Constant => lsp::SymbolKind::Constant,
            _ => lsp::SymbolKind::Variable,
        };
        let [extent, name] = [symbol.extent, symbol.span].map(|span| range(source, span));
        let children = Some(nested(source, inside));
        level.push(DocumentSymbol::new(symbol.name.clone(), None, kind, None, None, extent, name, children));
        rest = after;
    }
    level
}
