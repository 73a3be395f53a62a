//! A file, followed by the declarations that it borrows from others, so that one span can point into any of them.

use certes_syntax::{Diagnostic, Source, Span};

/// Where a file declares a global name.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    /// In lower case.
    pub(crate) name: String,
    pub(crate) span: Span,
    /// The keywords that it must stand between.
    pub(crate) frame: [&'static str; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Joined {
    pub(crate) whole: Source,
    pub(crate) main: Source,
    /// Each with where it starts in the whole, and where it stands in its own file.
    pieces: Vec<(usize, Source, Span)>,
}

impl Joined {
    pub(crate) fn new(main: &Source) -> Self {
        Self { whole: main.clone(), main: main.clone(), pieces: Vec::new() }
    }

    /// It does nothing, and says so, if the declaration is there already.
    pub(crate) fn borrow(&mut self, from: &Source, extent: &Extent) -> bool {
        if self.pieces.iter().any(|(_, source, span)| source.name() == from.name() && *span == extent.span) {
            return false;
        }
        let [opening, closing] = extent.frame;
        let head = format!("{}\n{opening} ", self.whole.text());
        self.pieces.push((head.len(), from.clone(), extent.span));
        self.whole = Source::new(self.main.name(), format!("{head}{} {closing}", from.slice(extent.span)));
        true
    }

    pub(crate) fn lenders(&self) -> impl Iterator<Item = &Source> {
        self.pieces.iter().map(|(_, source, _)| source)
    }

    pub(crate) fn locate(&self, span: Span) -> (&Source, Span) {
        let Some((start, source, own)) = self.pieces.iter().rfind(|(start, ..)| *start <= span.start())
        else {
            return (&self.main, span);
        };
        let moved = |offset: usize| (offset - start + own.start()).min(own.end());
        (source, Span::new(moved(span.start()), moved(span.end())))
    }

    /// The span of the whole that a diagnostic points at, if it does.
    pub(crate) fn span_of(&self, diagnostic: &Diagnostic) -> Option<Span> {
        diagnostic
            .span()
            .filter(|_| diagnostic.source().is_some_and(|source| source.name() == self.main.name()))
    }

    /// Points a diagnostic about the whole into the right file.
    pub(crate) fn placed(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some((source, span)) = self.span_of(&diagnostic).map(|span| self.locate(span)) else {
            return diagnostic;
        };
        diagnostic.at(source, span)
    }
}
