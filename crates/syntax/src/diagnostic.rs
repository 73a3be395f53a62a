use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::{Position, Source, Span};

/// What a [`Diagnostic`] means for the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is wrong.
    Error,
    /// The input is valid, but uses a construct that the front end lacks.
    Unsupported,
    /// The result stands, but may not mean what the user thinks.
    Warning,
    /// Something worth knowing.
    Note,
}

/// A message about an input, with its place where it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    place: Option<(Source, Span)>,
    help: Option<String>,
}

impl Diagnostic {
    /// A message with no place yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), place: None, help: None }
    }

    /// The input is wrong.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// The input is valid, but uses a construct that the front end lacks.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Severity::Unsupported, message)
    }

    /// The result stands, but may not mean what the user thinks.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// The error when `what` should come next, but `found` does, or with `None` the text ends.
    pub fn expected(what: &str, found: Option<&str>) -> Self {
        const LONGEST_SHOWN: usize = 40;
        Self::error(match found {
            None => format!("expected {what}, but the text ends"),
            Some(found) => {
                let shown = found.chars().take(LONGEST_SHOWN).map(|character| match character.is_control() {
                    true => character.escape_debug().to_string(),
                    false => character.to_string(),
                });
                format!("expected {what}, found `{}`", String::from_iter(shown))
            }
        })
    }

    /// Points the message at a span of a source.
    #[must_use]
    pub fn at(self, source: &Source, span: Span) -> Self {
        Self { place: Some((source.clone(), source.clamp(span))), ..self }
    }

    /// Adds advice on what to do.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Advises the known name nearest to `unknown`, if any is near enough to be a slip.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, unknown: &str, known: impl IntoIterator<Item = S>) -> Self {
        const LONGEST_COMPARED: usize = 200;
        if unknown.len() > LONGEST_COMPARED {
            return self;
        }
        let wanted = unknown.to_lowercase();
        let distance = |name: &str| {
            let name = name.to_lowercase();
            // A name that lacks only its qualifier, as `busy` for `robot.busy`, is one slip away.
            let unqualified = name.rsplit_once('.').is_some_and(|(_, last)| last == wanted);
            if unqualified { 1 } else { strsim::osa_distance(&wanted, &name) }
        };
        let nearest = known
            .into_iter()
            .filter(|name| name.as_ref().len() <= LONGEST_COMPARED)
            .map(|name| (distance(name.as_ref()), name))
            .filter(|(distance, _)| *distance <= wanted.chars().count().div_ceil(3))
            .min_by_key(|(distance, _)| *distance);
        match nearest {
            Some((_, name)) => self.with_help(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }

    /// What the message means for the input.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The message, without place or help.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The advice, if any.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The source pointed into.
    pub fn source(&self) -> Option<&Source> {
        self.place.as_ref().map(|(source, _)| source)
    }

    /// The span pointed at.
    pub fn span(&self) -> Option<Span> {
        self.place.as_ref().map(|&(_, span)| span)
    }

    /// Where the span starts.
    pub fn position(&self) -> Option<Position> {
        self.place.as_ref().map(|(source, span)| source.position(span.start()))
    }

    /// The message for a terminal, with the text it points at underlined.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Unsupported => Level::ERROR.with_name("unsupported"),
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let group = Group::with_title(level.primary_title(&self.message))
            .elements(self.place.iter().map(|(source, span)| excerpt(source, *span)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The lines of a span, or only its place if they are so long that laying them out would be slow.
fn excerpt(source: &Source, span: Span) -> Element<'_> {
    const LONGEST_QUOTED: usize = 1 << 16;
    let (text, Position { line, column }) = (source.text(), source.position(span.start()));
    let start = text[..span.start()].rfind('\n').map_or(0, |at| at + 1);
    let end = text[span.end()..].find('\n').map_or(text.len(), |at| span.end() + at + 1);
    if end - start > LONGEST_QUOTED || start == end {
        return Origin::path(source.name()).line(line).char_column(column).into();
    }
    let underline = AnnotationKind::Primary.span(span.start() - start..span.end() - start);
    Snippet::source(&text[start..end]).line_start(line).path(source.name()).annotation(underline).into()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(source), Some(Position { line, column })) = (self.source(), self.position()) {
            write!(f, "{}:{line}:{column}: ", source.name())?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_names_are_suggested() {
        let help = |name| Diagnostic::error("").suggest(name, ["robot.busy", "Served"]).help;
        assert_eq!(help("busy").as_deref(), Some("did you mean `robot.busy`?"));
        assert_eq!(help("sevred").as_deref(), Some("did you mean `Served`?"));
        assert_eq!(help("pressure"), None);
    }

    #[test]
    fn rendering_underlines_the_span() {
        let source = Source::new("a.smv", "VAR\n  x : bool;\n");
        let text = Diagnostic::error("unknown type").at(&source, Span::new(10, 14)).render(false);
        assert!(text.contains("a.smv:2:7") && text.contains("      ^^^^"), "{text}");
    }

    #[test]
    fn a_huge_line_and_the_end_of_the_text_are_only_named() {
        let source = Source::new("a.smv", format!("VAR\n{}\n", "x".repeat(1 << 20)));
        for (at, place) in [(1003, "a.smv:2:1000"), (source.text().len(), "a.smv:3:1")] {
            let text = Diagnostic::error("no").at(&source, Span::new(at, at)).render(false);
            assert!(text.contains(place) && !text.contains("xx"), "{text}");
        }
    }
}
