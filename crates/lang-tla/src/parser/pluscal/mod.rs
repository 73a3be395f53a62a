//! Holds a PlusCal algorithm against its translation, which is what gets checked.
//!
//! The translator's own `chksum(pcal)` cannot serve. It hashes a half-translated tree of that program's, is the same
//! for every `--fair algorithm`, and most modules have none. So the two texts are compared: each statement must stand
//! in its label's action, and an action may hold nothing else but what the translator writes around statements.

mod algorithm;
mod fairness;
mod phrase;
mod reader;
mod stretch;
mod translation;

use std::ops::Range;

use certes_syntax::{Diagnostic, Location, Severity, Source, Span};

use fairness::Fairness;
use phrase::words;
use stretch::Difference;
use translation::Translation;

const TRANSLATE: &str = "translate it with `java -cp tla2tools.jar pcal.trans FILE`, or from the editor";
const WAIVER: &str = r"(chksum(pcal) \in STRING /\ chksum(tla) \in STRING)";

/// What is amiss between an algorithm and its translation.
#[derive(Clone, Debug)]
pub(crate) enum Remark {
    Plain(Diagnostic),
    /// The translation has more fairness. An option of the translator may have added it, so only what would rest on
    /// it is refused.
    FurtherFairness(FurtherFairness),
}

/// Fairness that a translation has and its algorithm lacks.
#[derive(Clone, Debug)]
pub(crate) struct FurtherFairness {
    translation: Location,
}

impl FurtherFairness {
    /// The error for a claim that would rest on this conjunct of a specification.
    pub(crate) fn forbids(&self, conjunct: &Location) -> Option<Diagnostic> {
        let Location { source, span } = &self.translation;
        let is_translated = conjunct.source == *source && span.range().contains(&conjunct.span.start());
        let message = "the PlusCal translation is out of date: it has fairness that its algorithm lacks";
        let help = format!(
            "{}. If an option added the fairness, write `PlusCal options (-wf)` or the like in a comment",
            advice()
        );
        is_translated.then(|| Diagnostic::error(message).at(source, conjunct.span).with_help(help))
    }
}

/// Reviews a module's algorithm, if it has one.
///
/// With `stands_alone`, the module makes a specification without one, so its algorithm may be an illustration.
pub(crate) fn review(source: &Source, stands_alone: bool) -> Option<Remark> {
    let text = source.text();
    let heading = heading(text)?;
    let span = |range: &Range<usize>| Span::new(range.start, range.end);
    let translated = markers(text).map(|markers| (words(source, markers.between.clone()), markers));
    let Some((translated, markers)) = translated.filter(|(words, _)| !words.is_empty()) else {
        let severity = if stands_alone { Severity::Warning } else { Severity::Error };
        let missing =
            Diagnostic::new(severity, "this PlusCal algorithm has no translation, so it is not checked");
        return Some(Remark::Plain(missing.at(source, span(&heading)).with_help(TRANSLATE)));
    };
    let marker = &text[markers.begin.clone()];
    let outdated = |message: String, place: Span| {
        // An error of syntax is told already, and looks like a difference here.
        super::parse_module(source, 0).ok()?;
        let severity = if is_waived(marker) { Severity::Warning } else { Severity::Error };
        Some(Remark::Plain(Diagnostic::new(severity, message).at(source, place).with_help(advice())))
    };
    let written = words(source, heading.end..text.len());
    let Some(algorithm) = reader::read(written, text[heading.clone()].starts_with("--fair")) else {
        let unread = "this PlusCal algorithm cannot be read, so its translation may be out of date";
        return outdated(unread.into(), span(&heading));
    };
    let translation = Translation::new(&translated);
    if let Err(Difference { what, place }) = translation.compare(&algorithm) {
        return outdated(format!("the PlusCal translation is out of date: {what}"), place.span());
    }
    let fairness = fairness::compare(&algorithm, &translation, text);
    if let Fairness::Lacking(place) = fairness {
        let message = "the PlusCal translation is out of date: its fairness is not the algorithm's";
        return outdated(message.into(), place.map_or(span(&heading), |word| word.place.span()));
    }
    if matches!(fairness, Fairness::Further) && !is_waived(marker) {
        let translation = Location { source: source.clone(), span: span(&markers.between) };
        return Some(Remark::FurtherFairness(FurtherFairness { translation }));
    }
    let edited =
        Diagnostic::warning("by its checksum, this translation was edited; it is checked as it stands");
    is_edited(marker, &text[markers.between]).then(|| Remark::Plain(edited.at(source, span(&markers.begin))))
}

fn advice() -> String {
    format!("{TRANSLATE}. To check the translation as it stands, write `{WAIVER}` after BEGIN TRANSLATION")
}

/// `\in STRING` in the place of the algorithm's checksum is how a module tells TLC that it differs on purpose. In the
/// place of the translation's alone, it does not allow for a change to the algorithm.
fn is_waived(marker: &str) -> bool {
    marker.split_once(r"/\").is_some_and(|(of_algorithm, _)| of_algorithm.contains("STRING"))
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
