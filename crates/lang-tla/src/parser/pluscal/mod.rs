//! Holds a PlusCal algorithm against its translation, which is what gets checked.
//!
//! The translator's own `chksum(pcal)` cannot serve. It hashes a half-translated tree of that program's, is the same
//! for every `--fair algorithm`, and most modules have none. So the two texts are compared: each statement must stand
//! in its label's action, and an action may hold nothing else but what the translator writes around statements.

mod algorithm;
mod phrase;
mod reader;
mod stretch;
mod translation;

use std::ops::Range;

use certes_syntax::{Diagnostic, Severity, Source, Span};

use phrase::words;
use stretch::Difference;
use translation::Translation;

const TRANSLATE: &str = "translate it with `java -cp tla2tools.jar pcal.trans FILE`, or from the editor";
const WAIVER: &str = r"(chksum(pcal) \in STRING /\ chksum(tla) \in STRING)";

/// What is amiss between a module's algorithm and its translation, if it has an algorithm.
///
/// With `stands_alone`, the module makes a specification without one, so its algorithm may be an illustration.
pub(crate) fn review(source: &Source, stands_alone: bool) -> Option<Diagnostic> {
    let text = source.text();
    let heading = heading(text)?;
    let at_heading = |diagnostic: Diagnostic| diagnostic.at(source, Span::new(heading.start, heading.end));
    let translated = markers(text).map(|markers| (words(source, markers.between.clone()), markers));
    let Some((translated, markers)) = translated.filter(|(words, _)| !words.is_empty()) else {
        let severity = if stands_alone { Severity::Warning } else { Severity::Error };
        let missing =
            Diagnostic::new(severity, "this PlusCal algorithm has no translation, so it is not checked");
        return Some(at_heading(missing.with_help(TRANSLATE)));
    };
    // An error of syntax is told already, and would look like a difference here.
    super::parse_module(source, 0).ok()?;
    let marker = &text[markers.begin.clone()];
    let written = words(source, heading.end..text.len());
    let Some(algorithm) = reader::read(written, text[heading.clone()].starts_with("--fair")) else {
        let unread = "this PlusCal algorithm cannot be read, so its translation may be out of date";
        return Some(at_heading(Diagnostic::new(severity_given(marker), unread).with_help(advice())));
    };
    let translation = Translation::new(&translated);
    if let Err(Difference { what, place }) = translation.compare(&algorithm) {
        let message = format!("the PlusCal translation is out of date: {what}");
        return Some(
            Diagnostic::new(severity_given(marker), message).at(source, place.span()).with_help(advice()),
        );
    }
    // Neither is a reason to refuse: the translator takes options outside the text, and claims name their fairness.
    let remark = if translation.has_further_fairness(&algorithm) && !text.contains("PlusCal options") {
        "this translation has fairness that its PlusCal algorithm lacks; it is checked as it stands"
    } else if is_edited(marker, &text[markers.between]) {
        "by its checksum, this translation was edited; it is checked as it stands"
    } else {
        return None;
    };
    Some(Diagnostic::warning(remark).at(source, Span::new(markers.begin.start, markers.begin.end)))
}

fn advice() -> String {
    format!("{TRANSLATE}. To check the translation as it stands, write `{WAIVER}` after BEGIN TRANSLATION")
}

/// `\in STRING` in the place of a checksum is how a module tells TLC that the two differ on purpose.
fn severity_given(marker: &str) -> Severity {
    if marker.contains("STRING") { Severity::Warning } else { Severity::Error }
}

/// Where `--algorithm` or `--fair algorithm` first stands.
fn heading(text: &str) -> Option<Range<usize>> {
    text.match_indices("algorithm").find_map(|(start, word)| {
        let (before, end) = (&text[..start], start + word.len());
        let before = before.strip_suffix("--").or_else(|| before.trim_end().strip_suffix("--fair"))?;
        text[end..].starts_with(char::is_whitespace).then_some(before.len()..end)
    })
}

/// The line `\* BEGIN TRANSLATION`, and the text from there to the line `\* END TRANSLATION`.
struct Markers {
    begin: Range<usize>,
    between: Range<usize>,
}

fn markers(text: &str) -> Option<Markers> {
    let begin = line_with(text, 0, "BEGIN")?;
    let end = line_with(text, begin.end, "END")?;
    Some(Markers { between: begin.end..end.start, begin })
}

/// The first line from an offset on in which `TRANSLATION` follows a word.
fn line_with(text: &str, from: usize, word: &str) -> Option<Range<usize>> {
    let mut found = text[from..].match_indices("TRANSLATION").map(|(offset, _)| from + offset);
    let at = found.find(|&at| text[..at].trim_end_matches(' ').ends_with(word))?;
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    Some(start.max(from)..text[at..].find('\n').map_or(text.len(), |length| at + length))
}

/// Whether the marker has a `chksum(tla)` that is not the CRC-32 of the translation's lines, joined with nothing.
fn is_edited(marker: &str, translation: &str) -> bool {
    let recorded = marker.rsplit_once("sum(tla)").and_then(|(_, rest)| rest.split('"').nth(1));
    let actual = || crc32fast::hash(String::from_iter(translation.lines()).as_bytes());
    recorded.is_some_and(|recorded| u32::from_str_radix(recorded, 16) != Ok(actual()))
}
