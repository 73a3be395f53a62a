//! What a word means, the obligations at a place, and what is known there.

use certes_driver::{Span, report};
use gen_lsp_types::{Hover, MarkupContent, MarkupKind, Position};

use super::glossary::Glossary;
use super::lens::verdict;
use crate::document::Document;
use crate::protocol::locate;

const MOST_CHECKS: usize = 12;
const MOST_LINES: usize = 120;
const LONGEST_LINE: usize = 2_000;

pub(crate) fn hover(document: &Document, position: Position) -> Option<Hover> {
    let source = &document.source;
    let reading = document.reading();
    let (line, offset) = locate(source, position)?;
    let mut parts = Vec::new();

    // A name of the user's may be spelt like a built-in one.
    if let Some(glossary) = Glossary::of(&document.language)
        && let Some(entry) = glossary.entry_at(source.text(), offset)
        && !(entry.is_word && reading.outline.definition_at(offset).is_some())
    {
        parts.push(entry.markdown(document.settings.docs.as_deref()));
    }

    // The obligations under the cursor, or else those of its line. The worst come first.
    let those = |picks: &dyn Fn(Span) -> bool| {
        Vec::from_iter(document.checks().iter().filter(|check| picks(check.site.span)))
    };
    let mut checks = those(&|span| span.range().contains(&offset));
    if checks.is_empty() {
        checks = those(&|span| (line.start()..=line.end()).contains(&span.start()));
    }
    checks.sort_by_key(|check| std::cmp::Reverse(check.standing));
    for check in checks.iter().take(MOST_CHECKS) {
        let sequent = check.site.sequent.as_ref().map(|sequent| spelt(&sequent())).unwrap_or_default();
        let basis = check.basis.as_ref().map_or("", |basis| &basis.chain);
        let texts = [&check.site.statement, &sequent, &check.reason, &check.trace, basis];
        let text =
            Vec::from_iter(texts.into_iter().filter(|text| !text.is_empty()).map(str::trim_end)).join("\n");
        parts.push(format!("**{}**\n{}", verdict(&[check], document.job.is_some()), fenced(&text)));
    }
    if checks.len() > MOST_CHECKS {
        parts.push(format!("… and {} more", checks.len() - MOST_CHECKS));
    }

    let known = reading.explain.as_ref().and_then(|explain| explain(line, offset));
    parts.extend(known.map(|(heading, text)| format!("**{heading}**\n{}", fenced(&text))));
    let contents = MarkupContent::new(MarkupKind::Markdown, parts.join("\n\n---\n\n"));
    (!parts.is_empty()).then(|| Hover::new(contents.into(), None))
}

fn spelt(sequent: &report::Sequent) -> String {
    let mut lines = report::facts(&sequent.facts);
    lines.push(format!("⊢ {}", sequent.goal));
    if sequent.facts.iter().any(|fact| fact.used == Some(true)) {
        lines.push("the proof needs the facts marked *".to_owned());
    }
    lines.join("\n")
}

/// Text from a user's file, in a block that nothing in it can close. Of a long one, both ends are kept.
fn fenced(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines().map(|line| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }));
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, ["…".to_owned()]);
    }
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}text\n{}\n{fence}", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_close_its_block() {
        assert_eq!(super::fenced("a\n````\n[b](c)"), "`````text\na\n````\n[b](c)\n`````");
    }
}
