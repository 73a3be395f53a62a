//! One range of offsets over a model's file and the formulas asked of it, so that a bare span is a place.

use certes_syntax::{Diagnostic, Source, Span};

#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// Each source, after the offset at which it begins.
    sources: Vec<(usize, Source)>,
}

impl Places {
    /// The offset at which `source` begins.
    pub(crate) fn add(&mut self, source: &Source) -> usize {
        match self.sources.last() {
            Some((start, last)) if last == source => *start,
            last => {
                let start = last.map_or(0, |(start, last)| start + last.text().len() + 1);
                self.sources.push((start, source.clone()));
                start
            }
        }
    }

    pub(crate) fn first(&self) -> &Source {
        &self.sources[0].1
    }

    fn find(&self, span: Span) -> (&Source, Span) {
        let (start, source) =
            &self.sources[self.sources.partition_point(|(start, _)| *start <= span.start()) - 1];
        (source, Span::new(span.start() - start, span.end() - start))
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        let (source, span) = self.find(span);
        source.slice(span)
    }

    pub(crate) fn point(&self, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        let (source, span) = self.find(span);
        diagnostic.at(source, span)
    }

    pub(crate) fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.point(Diagnostic::error(message), span)
    }

    pub(crate) fn unsupported(&self, span: Span, what: impl std::fmt::Display) -> Diagnostic {
        self.point(Diagnostic::unsupported(format!("{what} is not supported")), span)
    }
}
