//! A file, followed by the declarations that it borrows from others, so that one span can point into any of them.

use std::collections::{HashMap, HashSet};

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

/// A declaration in another file.
pub(crate) type Offer<'f> = (&'f Source, Extent);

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

    /// Appends those declarations that are not there yet, and gives where each of their names is declared.
    pub(crate) fn borrow<'f>(
        &mut self,
        wanted: impl IntoIterator<Item = &'f Offer<'f>>,
    ) -> HashMap<String, usize> {
        let place = |file: &Source, span: Span| (file.name().to_owned(), span);
        let had = HashSet::<_>::from_iter(self.pieces.iter().map(|(_, file, span)| place(file, *span)));
        let mut text = self.whole.text().to_owned();
        // One declaration may have several names.
        let mut added = HashMap::new();
        let mut starts = HashMap::new();
        for (file, extent) in wanted {
            let place = place(file, extent.span);
            if had.contains(&place) {
                continue;
            }
            let start = *added.entry(place).or_insert_with(|| {
                let [opening, closing] = extent.frame;
                let start = text.len();
                text.extend(["\n", opening, " "]);
                self.pieces.push((text.len(), (*file).clone(), extent.span));
                text.extend([file.slice(extent.span), " ", closing]);
                start
            });
            starts.insert(extent.name.clone(), start);
        }
        self.whole = Source::new(self.main.name(), text);
        starts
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
