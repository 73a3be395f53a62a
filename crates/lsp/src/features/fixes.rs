//! Inferred invariants, offered where a proof fails.

use certes_driver::Span;
use certes_driver::report::Completion;
use gen_lsp_types::CodeActionParams;
use serde_json::{Value, json};

use crate::check::Standing;
use crate::document::Document;
use crate::protocol::range;

const QUICK_FIX: &str = "quickfix";

pub(crate) fn asks_for_fixes(params: &CodeActionParams) -> bool {
    params.context.only.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| json!(kind) == QUICK_FIX))
}

/// A proof needs its invariants together, so one action adds them all. It is offered at each loop that it completes,
/// and at each proof that fails.
pub(crate) fn fixes(uri: &str, document: &Document, params: &CodeActionParams) -> Vec<Value> {
    let source = &document.source;
    let edit = |completion: &Completion| {
        let edit = completion.edit.as_ref()?;
        Some(json!({"range": range(source, Span::new(edit.start, edit.end)), "newText": edit.text}))
    };
    let edits = Vec::from_iter(document.completions.iter().filter_map(edit));
    let unproved = document.checks().iter().filter(|check| check.standing == Standing::Unproved);
    let mut lines = unproved
        .map(|check| source.line(check.site.span))
        .chain(document.completions.iter().map(|each| each.line));
    let asked = params.range.start.line as usize + 1..=params.range.end.line as usize + 1;
    if edits.is_empty() || !asks_for_fixes(params) || !lines.any(|line| asked.contains(&line)) {
        return Vec::new();
    }
    let title = match &document.completions[..] {
        [only] => format!("Add the inferred invariant: {}", only.arguments.join(", ")),
        _ => format!("Add the inferred invariants of {} loops", edits.len()),
    };
    vec![json!({"title": title, "kind": QUICK_FIX, "edit": {"changes": {uri: edits}}})]
}
