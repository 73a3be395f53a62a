//! What one pass over a text found, in the editor's terms.

use certes_driver::assurance::Provenance;
use certes_driver::report::{self, Claim, Level, Message, Site, Tally};
use certes_driver::syntax::Severity;
use certes_driver::{Diagnostic, Report, Source, Verdict};

use crate::check::{Basis, Check, Standing};

#[derive(Default)]
pub(crate) struct Pass {
    pub(crate) checks: Vec<Check>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How many warnings say that the checks may hold for an empty reason, without naming one.
    pub(crate) doubts: usize,
}

impl From<Diagnostic> for Pass {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], ..Self::default() }
    }
}

impl Pass {
    pub(crate) fn of(report: &Report, source: &Source) -> Self {
        let case = report.assurance.as_ref().map(|assurance| assurance.case());
        let basis = |claim: &Claim| case?.get(claim.id.as_ref()?);
        let mut checks = Vec::from_iter(report.claims.iter().map(|claim| check(claim, basis(claim), source)));

        // A warning with no place is about the whole run, which the status tells of.
        let is_general = |message: &&Message| message.severity == Level::Warning && message.line.is_none();
        let (general, placed): (Vec<_>, Vec<_>) = report.diagnostics.iter().partition(is_general);
        if report.verdict == Verdict::Unknown
            && checks.iter().all(|check| check.standing != Standing::Unknown)
        {
            let site = Site::new("the model's properties", source.line_span(1).unwrap_or_default());
            let reason = Vec::from_iter(general.iter().map(|message| &*message.message)).join("\n");
            checks.push(Check { standing: Standing::Unknown, reason, ..Check::open(site) });
        }
        let mut diagnostics = Vec::from_iter(placed.into_iter().map(Message::diagnostic));
        // A check that is unsupported says why itself.
        if checks.iter().any(|check| check.standing == Standing::Unsupported) {
            diagnostics.retain(|diagnostic| diagnostic.severity() != Severity::Unsupported);
        }
        let doubts = match report.files.first().and_then(|file| file.tally.as_ref()) {
            Some(Tally::Controller { doubts, .. }) => *doubts,
            _ => 0,
        };
        Self { checks, diagnostics, doubts }
    }
}

/// What a claim in another file says is shown on the first line.
fn site(claim: &Claim, source: &Source) -> Site {
    claim.site.clone().unwrap_or_else(|| {
        let (name, line) = match &claim.file {
            Some(other) if other != source.name() => (format!("{} (in {other})", claim.name), 1),
            _ => (claim.name.clone(), claim.line.unwrap_or(1)),
        };
        Site::new(name, source.line_span(line).unwrap_or_default())
    })
}

fn check(claim: &Claim, basis: Option<Provenance<'_>>, source: &Source) -> Check {
    let mut check = Check::open(site(claim, source));
    check.standing = match claim.verdict {
        Verdict::Holds => Standing::Holds,
        Verdict::Unsupported => Standing::Unsupported,
        Verdict::Unknown => Standing::Unknown,
        Verdict::Refuted if !claim.is_unproved() => Standing::Refuted,
        Verdict::Refuted | Verdict::Rejected => Standing::Unproved,
    };
    match basis {
        _ if claim.verdict != Verdict::Holds => {
            check.reason = claim.reason.clone().or(claim.detail.clone()).unwrap_or_default();
            check.trace = report::evidence(claim);
        }
        Some(basis) if !basis.claim().checks_nothing() => check.basis = Some(rests_on(basis)),
        _ => {
            check.standing = Standing::Unknown;
            check.reason =
                format!("nothing was checked: {}", claim.vacuous.as_deref().unwrap_or("it has no evidence"));
        }
    }
    check
}

fn rests_on(basis: Provenance<'_>) -> Basis {
    let claim = basis.claim();
    let vacuous = claim.vacuous().map(|why| format!("\nit may say nothing: {why}"));
    let limits = claim.scope().not_claimed().iter().map(|limit| format!("\nnot claimed: {limit}"));
    Basis {
        own: claim.label().into(),
        weakest: basis.weakest(),
        is_vacuous: vacuous.is_some(),
        chain: [basis.summary()].into_iter().chain(vacuous).chain(limits).collect(),
    }
}
