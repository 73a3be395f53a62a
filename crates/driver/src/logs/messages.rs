//! What a reader finds wrong, with its place and the flag that settles it.

use std::path::Path;

use certes_lasso::log::{self, Setting};
use certes_lasso::mtl::Atom;
use certes_lasso::read::{ReadError, Warning};
use certes_syntax::{Diagnostic, Source};

use crate::requirement::Requirements;

const MOST_LISTED: usize = 20;
const LONGEST_NAME: usize = 80;

/// A name or a value from a file, which a terminal must not take as a command.
pub(super) fn printable(name: &str) -> String {
    name.chars().take(LONGEST_NAME).map(|each| if each.is_control() { '\u{fffd}' } else { each }).collect()
}

fn with_columns(diagnostic: Diagnostic, wanted: &str, known: &[String]) -> Diagnostic {
    let known = Vec::from_iter(known.iter().map(|name| printable(name)));
    let more = if known.len() > MOST_LISTED { ", …" } else { "" };
    let listing = format!("it has: {}{more}", known[..known.len().min(MOST_LISTED)].join(", "));
    diagnostic.with_help(listing).suggest(wanted, known)
}

fn at_line(path: &Path, line: usize, message: &str) -> Diagnostic {
    if log::is_recording(path) {
        return Diagnostic::error(format!("{}: {message}", path.display()));
    }
    // A pipe cannot be read again, and a huge log is not held whole.
    let source = path.is_file().then(|| Source::read(path).ok()).flatten();
    match source.and_then(|source| Some((source.line_span(line)?, source))) {
        Some((span, source)) => Diagnostic::error(message).at(&source, span),
        None => Diagnostic::error(format!("{}:{line}: {message}", path.display())),
    }
}

fn at_atom(diagnostic: Diagnostic, atom: &Atom, requirements: &Requirements) -> Diagnostic {
    let first = requirements.atoms().find(|(other, _)| *other == atom);
    first.into_iter().fold(diagnostic, |diagnostic, (atom, source)| diagnostic.at(source, atom.span()))
}

fn misspelt(message: String, value: &str, near: &str) -> Diagnostic {
    let help = format!("did you mean `{}`? If not, write \"{value}\" in quotes", printable(near));
    Diagnostic::error(message.replace(char::is_control, " ")).with_help(help)
}

pub(super) fn about_log(error: &log::Error, path: &Path) -> Diagnostic {
    let about_file = Diagnostic::error(format!("{}: {error}", path.display()));
    match error {
        log::Error::Io(_) => Diagnostic::error(format!("cannot read {}: {error}", path.display())),
        log::Error::Line { line, message, setting, .. } => {
            let help = match setting {
                Some(Setting::Clock(column)) => {
                    &format!("use --time '{}' to go by it, or --steps to go by the rows", printable(column))
                }
                Some(Setting::TimeUnit) => "say which with --time-unit s, ms, us, ns or days",
                Some(Setting::DateOrder) => "say which with --dates dmy, mdy or ymd",
                Some(Setting::Sorting) => "if it is one run whose rows are out of order, use --sort",
                Some(Setting::Channel) => "say which with --channel",
                _ => return at_line(path, *line, message),
            };
            at_line(path, *line, message).with_help(help)
        }
        log::Error::Unsupported(_) => Diagnostic::unsupported(format!("{}: {error}", path.display())),
        log::Error::NoTimeColumn { name, known, .. } => with_columns(about_file, name, known),
        log::Error::WhichLoop(_) => about_file.with_help("use --loop-start"),
        log::Error::WhichTrace(_) => about_file.with_help("use --trace-number"),
        _ => about_file,
    }
}

/// `files` are those of one run, and `has_other_runs` says whether more were given.
pub(super) fn about_reading(
    error: ReadError,
    files: &[&Path],
    has_other_runs: bool,
    requirements: &Requirements,
) -> Diagnostic {
    let (error, path) = match error {
        ReadError::InFile { file, error } => (*error, files[file]),
        other => (other, files[0]),
    };
    let said = error.to_string();
    let about_file = Diagnostic::error(format!("{}: {said}", path.display()));
    match error {
        ReadError::Log(error) => about_log(&error, path),
        ReadError::Io(error) => about_log(&error.into(), path),
        ReadError::WhichLoop { rows } => about_log(&log::Error::WhichLoop(rows), path),
        ReadError::WhichTrace { numbers } => about_log(&log::Error::WhichTrace(numbers), path),
        ReadError::Line { line, message } => at_line(path, line, &message),
        ReadError::UnknownName { atom, .. } if has_other_runs => at_atom(about_file, &atom, requirements)
            .with_help("each file is a run of its own, unless --merge joins them"),
        ReadError::UnknownName { atom, name, known } => {
            with_columns(at_atom(Diagnostic::error(said), &atom, requirements), &name, &known)
        }
        ReadError::UnknownEvent { name, known } | ReadError::UnknownKey { name, known } => {
            with_columns(about_file, &name, &known)
        }
        ReadError::Misspelt { atom, value, near } => {
            at_atom(misspelt(said, &value, &near), &atom, requirements)
        }
        ReadError::InSeveralFiles { choices, .. } => {
            let choices = Vec::from_iter(choices.iter().take(MOST_LISTED).map(|name| printable(name)));
            Diagnostic::error(said).with_help(format!("write one of: {}", choices.join(", ")))
        }
        _ => about_file,
    }
}

/// It is an error where its atom was left out.
pub(super) fn about_warning(warning: &Warning, run: &str, requirements: &Requirements) -> Diagnostic {
    let said = format!("{run}: {warning}");
    match warning {
        Warning::NoSignal { atom, .. } => at_atom(Diagnostic::error(said), atom, requirements),
        Warning::Misspelt { atom, value, near } => at_atom(misspelt(said, value, near), atom, requirements),
        Warning::ValueNeverOccurs { atom, value, values } => {
            at_atom(Diagnostic::warning(said), atom, requirements)
                .suggest(value, values.iter().map(|each| printable(each)))
        }
        Warning::MixedCase { atom, .. } => at_atom(Diagnostic::warning(said), atom, requirements),
        _ => Diagnostic::warning(said),
    }
}
