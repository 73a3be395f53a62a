//! Text files of `ID "words": formula`, `bound name = value` and `signal name : type`.

use std::collections::HashSet;

use certes_mtl_core::Template;
use certes_syntax::{Diagnostic, Source, Span};

use crate::{Declaration, Document, Options, Requirement, SignalType};

/// Each line, trimmed, with its place. A comment is as an empty line.
pub(crate) fn lines(source: &Source) -> impl Iterator<Item = (&str, Span)> {
    (1..).map_while(|line| source.line_span(line)).map(|span| {
        let line = source.slice(span).trim();
        (if ["#", "--", "//"].iter().any(|mark| line.starts_with(mark)) { "" } else { line }, span)
    })
}

/// The identifier, the words, and what follows the colon.
fn heading(line: &str) -> Option<(&str, &str, &str)> {
    let rest = line.trim_start_matches(|c: char| c.is_alphanumeric() || "_-./#".contains(c));
    let (words, after) = match rest.trim_start().strip_prefix(['"', '“']) {
        Some(quoted) => quoted.split_once(['"', '”'])?,
        None => ("", rest),
    };
    Some((&line[..line.len() - rest.len()], words, after.trim_start().strip_prefix(':')?))
        .filter(|(id, ..)| !id.is_empty())
}

fn bound(line: &str) -> Option<(&str, &str)> {
    let (keyword, rest) = line.split_once(char::is_whitespace)?;
    let (name, value) = rest.split_once('=').map(|(name, value)| (name.trim(), value))?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (keyword.eq_ignore_ascii_case("bound") && is_name).then_some((name, value))
}

/// The names, and what follows the colon.
fn signals(line: &str) -> Option<(&str, &str)> {
    let (keyword, rest) = line.split_once(char::is_whitespace)?;
    rest.rsplit_once(':').filter(|_| keyword.eq_ignore_ascii_case("signal") && heading(line).is_none())
}

pub(crate) fn parse(source: &Source, options: &Options) -> Result<Document, Diagnostic> {
    let mut requirements = Vec::new();
    let mut declarations = Vec::<Declaration>::new();
    let mut bindings = options.bindings.clone();
    let mut ids = HashSet::new();
    if !options.names.is_empty() {
        let message = format!("names are mapped only in FRET's export, and {} is not one", source.name());
        return Err(Diagnostic::error(message));
    }
    let mut overridden = HashSet::new();
    let mut lines = lines(source).filter(|(line, _)| !line.is_empty()).peekable();
    while let Some((line, span)) = lines.next() {
        let error = |message: String| Diagnostic::error(message).at(source, span);
        if let Some((name, value)) = bound(line) {
            let (given, written) = (options.bindings.get(name), bindings.steps(value));
            if given.is_some_and(|given| written.as_ref().ok() != Some(&given)) {
                overridden.insert(name);
            } else {
                overridden.remove(name);
            }
            let steps = given.map_or(written, Ok);
            bindings = bindings.with(name, steps.map_err(|cause| error(cause.to_string()))?);
            continue;
        }
        if let Some((names, written)) = signals(line) {
            let ty = SignalType::parse(written).ok_or_else(|| {
                error(format!("`{}` is no type", written.trim()))
                    .with_help("write boolean, integer, real, or a range such as 0..10")
            })?;
            for name in names.split(',').map(|name| name.trim().trim_start_matches('{').trim_end_matches('}'))
            {
                if name.is_empty() || declarations.iter().any(|other| other.name == name) {
                    return Err(error(format!("expected the name of a new signal, and found `{name}`")));
                }
                declarations.push(Declaration { name: name.to_owned(), ty });
            }
            continue;
        }
        let (id, words, formula) = heading(line).ok_or_else(|| {
            error("expected `ID: formula` or `bound name = value`".into())
                .with_help("a comment starts with `#`")
        })?;
        if !ids.insert(id) {
            return Err(error(format!("`{id}` names two requirements")));
        }
        let start = span.start() + source.slice(span).trim_end().len() - formula.len();
        let mut text = source.slice(Span::new(start, span.end())).to_owned();
        while let Some((_, more)) = lines
            .next_if(|(line, _)| heading(line).is_none() && bound(line).is_none() && signals(line).is_none())
        {
            // Blanks stand for the comments between, so that offsets stay those of the file.
            text.extend(std::iter::repeat_n(' ', more.start() - start - text.len()));
            text += source.slice(more);
        }
        let template = Template::parse(&text, &bindings)
            .map_err(|cause| Diagnostic::error(cause.to_string()).at(source, cause.span().shifted(start)))?;
        let is_overridden = template.names().into_iter().any(|name| overridden.contains(name));
        requirements.push(Requirement {
            id: id.to_owned(),
            text: words.to_owned(),
            line: source.line(span),
            is_overridden,
            missing: None,
            formula: Ok((template.shifted(start), source.clone())),
        });
    }
    Ok(Document { requirements, declarations, definitions: Vec::new() })
}
