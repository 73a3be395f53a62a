//! An open file. Whatever is known of it is about its present text, since an edit drops the rest.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use certes_syntax::{Diagnostic, Severity, Source};

use crate::check::{Check, Verified};
use crate::dependency::Dependency;
use crate::job::Job;
use crate::languages::{Language, Reading};
use crate::settings::Settings;

pub(crate) struct Document {
    pub(crate) language: &'static Language,
    pub(crate) source: Source,
    pub(crate) version: i64,
    pub(crate) settings: Settings,
    /// Put off until it is wanted, so that a burst of edits is read once.
    reading: OnceCell<Reading>,
    pub(crate) job: Option<Job>,
    /// The latest pass. It is the last one unless there is a job.
    pub(crate) verified: Option<Verified>,
    /// An unsaved file that it depends on, and that keeps it from being verified.
    pub(crate) waits_for: Option<String>,
    /// Whether the client has yet to hear of a change.
    pub(crate) has_news: bool,
}

impl Document {
    pub(crate) fn new(language: &'static Language, source: Source, version: i64, settings: Settings) -> Self {
        Self {
            language,
            source,
            version,
            settings,
            reading: OnceCell::new(),
            job: None,
            verified: None,
            waits_for: None,
            has_news: true,
        }
    }

    /// Forgets all that was found, and cancels the search for more.
    pub(crate) fn reset(&mut self) {
        (self.reading, self.job, self.verified, self.has_news) = (OnceCell::new(), None, None, true);
        self.waits_for = None;
    }

    pub(crate) fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            catch_unwind(AssertUnwindSafe(|| (self.language.read)(&self.source, &self.settings)))
                .unwrap_or_else(|_| {
                    Err(Diagnostic::error("the file could not be read, which is a fault of Certes"))
                })
                .unwrap_or_else(|error| Reading { diagnostics: vec![error], ..Reading::default() })
        })
    }

    /// Whether what is known of it depends on another file.
    pub(crate) fn depends_on(&self, file: &Path) -> bool {
        self.dependencies().any(|each| each.is(file))
    }

    /// Whether a file that it depends on has changed on disk since it was read.
    pub(crate) fn is_outdated(&self) -> bool {
        self.dependencies().any(Dependency::has_changed)
    }

    fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.reading.get().into_iter().flat_map(|reading| &reading.dependencies)
    }

    /// Whether the disk has another text. Editors differ on line ends.
    pub(crate) fn is_unsaved(&self) -> bool {
        !Source::read(self.source.name())
            .is_ok_and(|saved| saved.text().lines().eq(self.source.text().lines()))
    }

    /// With their verdicts if there are any, and else as the text states them.
    pub(crate) fn checks(&self) -> &[Check] {
        match &self.verified {
            Some(verified) if !verified.checks.is_empty() => &verified.checks,
            _ => &self.reading().checks,
        }
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.reading()
            .diagnostics
            .iter()
            .chain(self.verified.iter().flat_map(|verified| &verified.diagnostics))
    }

    pub(crate) fn is_readable(&self) -> bool {
        self.reading()
            .diagnostics
            .iter()
            .all(|each| matches!(each.severity(), Severity::Warning | Severity::Note))
    }
}
