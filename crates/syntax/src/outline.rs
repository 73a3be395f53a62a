use crate::Span;

/// What an editor needs to find its way in a file: the declarations, and what each use of a name refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    symbols: Vec<Symbol>,
    references: Vec<(Span, Span)>,
}

/// A declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// What it is called.
    pub name: String,
    /// What it declares.
    pub kind: SymbolKind,
    /// Where its name stands.
    pub span: Span,
    /// The whole declaration, or the name where that is all that is known. It covers `span`.
    pub extent: Span,
}

/// What a [`Symbol`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A module, a controller or a chart.
    Module,
    /// A type.
    Type,
    /// A constant.
    Constant,
    /// A variable.
    Variable,
    /// A function, an operator or a procedure.
    Function,
    /// Something promised or assumed.
    Claim,
}

impl Outline {
    /// Lists a declaration.
    pub fn declare(&mut self, name: impl Into<String>, kind: SymbolKind, span: Span) {
        self.declare_with_extent(name, kind, span, span);
    }

    /// Lists a declaration that reaches over `extent`, and holds those that lie within it.
    pub fn declare_with_extent(
        &mut self,
        name: impl Into<String>,
        kind: SymbolKind,
        span: Span,
        extent: Span,
    ) {
        self.symbols.push(Symbol { name: name.into(), kind, span, extent: extent.to(span) });
    }

    /// Notes that the name at `used` is the one declared at `declared`.
    pub fn refer(&mut self, used: Span, declared: Span) {
        self.references.push((used, declared));
    }

    /// The declarations, in the order in which they were listed.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Where the name at a byte offset is declared.
    pub fn definition_at(&self, offset: usize) -> Option<Span> {
        let declarations = self.symbols.iter().map(|symbol| (symbol.span, symbol.span));
        let mut all = self.references.iter().copied().chain(declarations);
        all.find(|(used, _)| (used.start()..=used.end()).contains(&offset)).map(|(_, declared)| declared)
    }
}
