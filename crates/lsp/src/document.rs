//! An open file. Whatever is known of it is about its present text, since an edit drops the rest.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use certes_driver::report::Completion;
use certes_driver::syntax::Severity;
use certes_driver::{Diagnostic, Driver, Options, Reading, Source};

use crate::check::Check;
use crate::dependency::Dependency;
use crate::job::{Job, Task};
use crate::pass::Pass;
use crate::settings::Settings;

/// What is known of a text without verifying it.
struct Known {
    reading: Reading,
    /// All are open.
    checks: Vec<Check>,
    dependencies: Vec<Dependency>,
}

pub(crate) struct Document {
    driver: Arc<Driver>,
    /// The first of its language's names.
    pub(crate) language: String,
    pub(crate) source: Source,
    pub(crate) version: i32,
    pub(crate) settings: Settings,
    /// Put off until it is wanted, so that a burst of edits is read once.
    known: OnceCell<Known>,
    pub(crate) job: Option<Job>,
    /// The latest pass. It is the last one unless there is a job.
    pub(crate) verified: Option<Pass>,
    /// The search for invariants that follows a proof which fails, and what it found.
    pub(crate) inference: Option<Job>,
    pub(crate) completions: Vec<Completion>,
    /// An unsaved file that it depends on, and that keeps it from being verified.
    pub(crate) waits_for: Option<String>,
    /// Whether the client has yet to hear of a change.
    pub(crate) has_news: bool,
}

impl Document {
    /// `None` if neither the file's extension nor the client's name for its language is known.
    pub(crate) fn new(
        driver: &Arc<Driver>,
        source: Source,
        language_id: &str,
        settings: &Settings,
    ) -> Option<Self> {
        let file = Path::new(source.name());
        let by_extension = driver.language(file, &Options::default());
        let language =
            by_extension.or_else(|_| driver.language(file, &settings.options(language_id))).ok()?;
        Some(Self {
            driver: driver.clone(),
            language: (*language.names().first()?).to_owned(),
            source,
            version: 0,
            settings: settings.clone(),
            known: OnceCell::new(),
            job: None,
            verified: None,
            inference: None,
            completions: Vec::new(),
            waits_for: None,
            has_news: true,
        })
    }

    /// Forgets all that was found, and cancels the search for more.
    pub(crate) fn reset(&mut self) {
        self.known.take();
        self.job = None;
        self.verified = None;
        self.inference = None;
        self.completions.clear();
        self.waits_for = None;
        self.has_news = true;
    }

    pub(crate) fn task(&self) -> Task {
        let options = self.settings.options(&self.language);
        Task { driver: self.driver.clone(), source: self.source.clone(), options }
    }

    pub(crate) fn reading(&self) -> &Reading {
        &self.known().reading
    }

    fn known(&self) -> &Known {
        self.known.get_or_init(|| {
            let Task { driver, source, options } = self.task();
            let read = || driver.language(Path::new(source.name()), &options)?.read(&source, &options);
            let reading = catch_unwind(AssertUnwindSafe(read))
                .unwrap_or_else(|_| {
                    Err(Diagnostic::error("the file could not be read, which is a fault of Certes"))
                })
                .unwrap_or_else(Reading::from);
            Known {
                checks: reading.sites.iter().cloned().map(Check::open).collect(),
                dependencies: reading.dependencies.iter().cloned().map(Dependency::new).collect(),
                reading,
            }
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
        self.known.get().into_iter().flat_map(|known| &known.dependencies)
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
            _ => &self.known().checks,
        }
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let read = &self.reading().diagnostics;
        // A pass reads the text again, and so repeats its warnings.
        let found =
            self.verified.iter().flat_map(|pass| &pass.diagnostics).filter(|each| !read.contains(each));
        read.iter().chain(found)
    }

    pub(crate) fn is_readable(&self) -> bool {
        self.reading()
            .diagnostics
            .iter()
            .all(|each| matches!(each.severity(), Severity::Warning | Severity::Note))
    }
}
