//! What a run shows about a formula: where it fails, or what it is still waiting for.

use std::fmt::Write;

use certes_lasso::GapKind;
use certes_lasso::mtl::{Atom, Formula};
use serde_json::{Map, Value, json};

use crate::subject::{Run, RunKind};

/// Text for people lists this many gaps.
const MOST_SHOWN: usize = 8;
/// The JSON lists this many, since a log can have a gap in every other row.
const MOST_LISTED: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Explanation {
    pub(super) text: String,
    /// A few words for a table.
    pub(super) brief: Option<String>,
    /// `witness`, `violation` and `open`, where there are any.
    pub(super) fields: Map<String, Value>,
}

pub(super) fn explain(run: &Run, formula: &Formula<Atom>) -> Explanation {
    let mut found = Explanation::default();
    let (name, timing) = match &run.kind {
        RunKind::Log { name, timing } => (Some(name), *timing),
        RunKind::Counterexample(witness) => {
            found.text = witness.text();
            found.fields.insert("witness".into(), json!(witness));
            (None, None)
        }
    };
    let Ok(marking) = run.trace.mark(formula) else { return found };
    let place = |step: u64| {
        let time = timing.map_or(String::new(), |timing| format!(" ({})", timing.at(step)));
        format!("step {step}{time}{}", name.map_or(String::new(), |name| format!(" of {name}")))
    };
    if let Some((culprit, step)) = marking.violation() {
        let _ = writeln!(found.text, "  `{culprit}` fails at {}", place(step));
        found.brief = name.map(|_| format!("at {}", place(step)));
        let time = timing.map(|timing| timing.at(step));
        found.fields.insert(
            "violation".into(),
            json!({"formula": culprit.to_string(), "step": step, "time": time, "run": name}),
        );
    }
    let (gaps, mut open) = (marking.gaps(), Vec::new());
    for gap in gaps.iter().take(MOST_LISTED) {
        let (formula, first, last) = (gap.subformula, gap.positions.start as u64, gap.positions.end - 1);
        let (kind, what) = match gap.kind {
            GapKind::OpenObligation => {
                ("obligation", "is cut short by the end of the log (see --grant-open)")
            }
            _ => ("value", "is not recorded"),
        };
        if open.len() < MOST_SHOWN {
            let until = if first == last as u64 { String::new() } else { format!(", to step {last}") };
            let _ = writeln!(found.text, "  at {}{until}, `{formula}` {what}", place(first));
        }
        found.brief.get_or_insert_with(|| format!("at {}, `{formula}` {what}", place(first)));
        open.push(json!({"kind": kind, "formula": formula.to_string(), "rows": [first, last]}));
    }
    if gaps.len() > MOST_SHOWN {
        let _ = writeln!(found.text, "  … {} in all", gaps.len());
    }
    if !open.is_empty() {
        found.fields.extend([("open".to_owned(), open.into()), ("open_count".to_owned(), gaps.len().into())]);
    }
    let timeline = marking.timeline().to_string();
    let mut rows = Vec::from_iter(timeline.lines());
    if run.is_cut_short() && run.trace.loop_start().is_some() {
        // The last row draws a loop that stands for any future, and is not the model's.
        rows.pop();
    }
    let _ = writeln!(found.text, "\n{}", rows.join("\n"));
    found
}
