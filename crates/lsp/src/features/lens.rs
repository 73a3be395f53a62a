//! A verdict above each procedure, invariant clause and property.

use std::collections::{BTreeMap, HashMap};

use certes_driver::Span;
use certes_driver::assurance::{Label, Weakest};
use certes_driver::report::Site;
use gen_lsp_types::{CodeLens, Command};

use crate::check::{Check, Standing};
use crate::document::Document;
use crate::protocol::range;

/// Each command takes a document's URI.
pub(crate) const VERIFY: &str = "certes.verify";
pub(crate) const CANCEL: &str = "certes.cancel";
const LONGEST_QUOTE: usize = 24;

pub(crate) fn lenses(uri: &str, document: &Document) -> Vec<CodeLens> {
    let source = &document.source;
    let is_running = document.job.is_some();
    let mut groups =
        BTreeMap::from_iter(document.reading().procedures.iter().map(|&span| (span, Vec::new())));
    for check in document.checks() {
        let Site { span, procedure, is_clause, .. } = check.site;
        let own = (is_clause && procedure != Some(span)).then_some(span);
        own.into_iter().chain(procedure).for_each(|span| groups.entry(span).or_default().push(check));
    }
    let line = |span: Span| source.line(span);
    let mut sharing = HashMap::new();
    groups.keys().for_each(|&span| *sharing.entry(line(span)).or_insert(0) += 1);
    let lens = |(&span, checks): (&Span, &Vec<&Check>)| {
        let mut title = verdict(checks, is_running);
        if sharing[&line(span)] > 1 {
            let mut text = source.slice(span).lines().next().unwrap_or_default().chars();
            let quote = String::from_iter(text.by_ref().take(LONGEST_QUOTE));
            title = format!("{quote}{}: {title}", if text.next().is_some() { "…" } else { "" });
        }
        let command = if is_running { CANCEL } else { VERIFY }.to_owned();
        let command = Command { title, command, arguments: Some(vec![uri.into()]), tooltip: None };
        CodeLens::new(range(source, Span::new(span.start(), span.start())), Some(command), None)
    };
    groups.iter().map(lens).collect()
}

/// How some checks stand together, with their label if they hold.
pub(super) fn verdict(checks: &[&Check], is_running: bool) -> String {
    let Some(worst) = checks.iter().map(|check| check.standing).max() else {
        return "nothing to prove".to_owned();
    };
    let bases = || checks.iter().filter_map(|check| check.basis.as_ref());
    let share = match (checks.iter().filter(|check| check.standing == worst).count(), checks.len()) {
        (some, all) if some < all => format!(" ({some} of {all} obligations)"),
        _ => String::new(),
    };
    match worst {
        Standing::Open if is_running => "… verifying".to_owned(),
        Standing::Open => worst.word().to_owned(),
        Standing::Unknown | Standing::Unsupported => format!("? {}{share}", worst.word()),
        Standing::Unproved | Standing::Refuted => format!("✗ {}{share}", worst.word()),
        Standing::Holds => {
            let own = bases().map(|basis| basis.own).reduce(Weakest::and);
            let weakest =
                bases().map(|basis| basis.weakest).reduce(Weakest::and).filter(|&all| Some(all) != own);
            let is_vacuous = bases().any(|basis| basis.is_vacuous);
            let is_doubtful = is_vacuous || own.is_some_and(|own| own.contains(Label::Assumed));
            let parts = [
                Some(if is_doubtful { "! holds" } else { "✓ holds" }.to_owned()),
                own.map(|own| own.to_string()),
                weakest.map(|weakest| format!("rests on what is {weakest}")),
                is_vacuous.then(|| "may be vacuous".to_owned()),
            ];
            Vec::from_iter(parts.into_iter().flatten()).join(" · ")
        }
    }
}
