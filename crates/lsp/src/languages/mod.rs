//! Each language's public results, in the server's terms.

mod heyvl;
mod logika;
mod models;
mod scan;

use certes_syntax::{Diagnostic, Outline, Source, Span};

use crate::check::{Check, Verified};
use crate::dependency::Dependency;
use crate::features::Glossary;
use crate::job::Effort;
use crate::settings::Settings;

pub(crate) struct Language {
    /// What clients call it, and then the extensions of its files.
    names: &'static [&'static str],
    /// Must be quick, and starts no solver.
    pub(crate) read: fn(&Source, &Settings) -> Result<Reading, Diagnostic>,
    pub(crate) verify: fn(&Source, &Effort<'_>) -> Result<Verified, Diagnostic>,
    pub(crate) glossary: Option<&'static Glossary>,
}

/// Gives a heading and a text for a line and an offset in it.
type Explain = Box<dyn Fn(Span, usize) -> Option<(&'static str, String)>>;
/// Gives the declaration, in another file, of the name at an offset.
type Imported = Box<dyn Fn(usize) -> Option<(Source, Span)>>;

/// What is known of a text without verifying it.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) outline: Outline,
    /// Where the names of procedures stand.
    pub(crate) procedures: Vec<Span>,
    /// Those that can be told before verifying. All are open.
    pub(crate) checks: Vec<Check>,
    pub(crate) explain: Option<Explain>,
    pub(crate) imported: Option<Imported>,
    /// The other files that are read from disk, or would be if they were there.
    pub(crate) dependencies: Vec<Dependency>,
}

static ALL: [&Language; 5] =
    [&heyvl::LANGUAGE, &logika::LANGUAGE, &scan::LANGUAGE, &models::SMV, &models::TLA];

impl Language {
    /// By the file's extension, or else by the client's name for its language.
    pub(crate) fn of(uri: &str, id: Option<&str>) -> Option<&'static Self> {
        let named = |name: &str| {
            ALL.into_iter().find(|each| each.names.iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        uri.rsplit_once('.').and_then(|(_, extension)| named(extension)).or_else(|| named(id?))
    }
}

fn pointing(diagnostic: Diagnostic, source: &Source, span: Option<Span>) -> Diagnostic {
    span.into_iter().fold(diagnostic, |diagnostic, span| diagnostic.at(source, span))
}

/// Where each function or procedure is named.
fn procedures(outline: &Outline) -> indexmap::IndexMap<&str, Span> {
    let callable =
        outline.symbols().iter().filter(|symbol| symbol.kind == certes_syntax::SymbolKind::Function);
    callable.map(|symbol| (&*symbol.name, symbol.span)).collect()
}
