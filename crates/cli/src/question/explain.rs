//! What a run shows about a formula: where it fails, or what it is still waiting for.

use std::fmt::Write;

use certes_base::Budget;
use certes_base::time::spelt;
use certes_lasso::mtl::{Atom, Formula, Node, Subformula};
use certes_lasso::read::TimedReading;
use certes_lasso::{GapKind, Moment, TimedGap, Trace};
use serde_json::{Map, Value, json};

use crate::subject::{Run, moment_in};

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

/// Something that a verdict of unknown hangs on.
struct Open<'a> {
    kind: GapKind,
    formula: Subformula<'a, Atom>,
    /// From where to where, in words.
    place: String,
    cause: String,
    fields: Value,
}

pub(super) fn explain(run: &Run, formula: &Formula<Atom>) -> Explanation {
    let mut found = Explanation::default();
    match run {
        Run::Counterexample { trace, witness } => {
            found.text = witness.text();
            found.fields.insert("witness".into(), json!(witness));
            found.in_steps(run, trace, None, &[], formula);
        }
        Run::Log { name, reading } => {
            found.in_steps(run, &reading.trace, Some(name), &reading.with_empty_cells, formula)
        }
        Run::Timed { files, reading } => found.in_time(reading, files, formula),
    }
    found
}

fn cause(kind: GapKind, at: Subformula<'_, Atom>, with_empty_cells: &[Atom]) -> String {
    match (kind, at.node()) {
        (GapKind::OpenObligation, _) => "is cut short by the end of the log (see --grant-open)",
        (_, Node::Atom(atom)) if with_empty_cells.contains(atom) => {
            "is not recorded (if an empty cell means \"as before\" use --sparse, and if it means \"no\" use --events)"
        }
        _ => "is not recorded",
    }
    .to_owned()
}

impl Explanation {
    fn in_steps(
        &mut self,
        run: &Run,
        trace: &Trace<Atom>,
        name: Option<&str>,
        with_empty_cells: &[Atom],
        formula: &Formula<Atom>,
    ) {
        let Ok(marking) = trace.mark(formula) else { return };
        let of_log = name.map_or(String::new(), |name| format!(" of {name}"));
        if let Some((culprit, step)) = marking.violation() {
            let fields = json!({"formula": culprit.to_string(), "step": step, "time": null, "run": name});
            self.fails(culprit, &format!("step {step}{of_log}"), name.is_some(), fields);
        }
        self.hangs_on(&marking.gaps(), |gap| {
            let (first, last) = (gap.positions.start, gap.positions.end - 1);
            let until = if first == last { String::new() } else { format!(", to step {last}") };
            Open {
                kind: gap.kind,
                formula: gap.subformula,
                place: format!("step {first}{of_log}{until}"),
                cause: cause(gap.kind, gap.subformula, with_empty_cells),
                fields: json!({"rows": [first, last]}),
            }
        });
        // The loop of a run that is cut short stands for any future, and is not the model's.
        let timeline =
            if run.is_cut_short() { marking.timeline().without_loop() } else { marking.timeline() };
        let _ = write!(self.text, "\n{timeline}");
    }

    fn in_time(&mut self, reading: &TimedReading, files: &[String], formula: &Formula<Atom>) {
        let TimedReading { trace, origin, .. } = reading;
        let Ok(marking) = trace.mark(formula, &Budget::unlimited()) else { return };
        let name = files.join(" + ");
        let time = |moment: Moment| origin.plus(moment.nanoseconds()).to_string();
        if let Some((culprit, moment)) = marking.violation() {
            let fields = json!({
                "formula": culprit.to_string(),
                "step": trace.step_at(moment),
                "row": trace.row_at(moment),
                "time": time(moment),
                "nanoseconds": moment.nanoseconds(),
                "run": name,
            });
            self.fails(culprit, &format!("{} in {name}", moment_in(*origin, moment)), true, fields);
        }
        self.hangs_on(&marking.gaps(), |gap| {
            let (start, end) = (gap.stretch.start, gap.stretch.end);
            let is_instant = start.nanoseconds() == end.nanoseconds();
            let until = if is_instant { String::new() } else { format!(", to {}", time(end)) };
            let own = || cause(gap.kind, gap.subformula, &reading.with_empty_cells);
            Open {
                kind: gap.kind,
                formula: gap.subformula,
                place: format!("{} in {name}{until}", moment_in(*origin, start)),
                cause: dropout(gap, reading, files).unwrap_or_else(own),
                fields: json!({"rows": [trace.row_at(start), trace.row_before(end)], "times": [time(start), time(end)]}),
            }
        });
        let timeline = marking.timeline().with_labels(|nanoseconds| origin.plus(nanoseconds).brief());
        let _ = write!(self.text, "\n{timeline}");
    }

    fn fails(&mut self, culprit: Subformula<'_, Atom>, place: &str, is_log: bool, fields: Value) {
        let _ = writeln!(self.text, "  `{culprit}` fails at {place}");
        self.brief = is_log.then(|| format!("at {place}"));
        self.fields.insert("violation".into(), fields);
    }

    fn hangs_on<'a, G>(&mut self, gaps: &[G], describe: impl Fn(&G) -> Open<'a>) {
        let mut listed = Vec::new();
        for Open { kind, formula, place, cause, mut fields } in gaps.iter().take(MOST_LISTED).map(describe) {
            let sentence = format!("at {place}, `{formula}` {cause}");
            if listed.len() < MOST_SHOWN {
                let _ = writeln!(self.text, "  {sentence}");
            }
            self.brief.get_or_insert(sentence);
            fields["kind"] = if kind == GapKind::OpenObligation { "obligation" } else { "value" }.into();
            fields["formula"] = formula.to_string().into();
            fields["cause"] = cause.into();
            listed.push(fields);
        }
        if gaps.len() > MOST_SHOWN {
            let _ = writeln!(self.text, "  … {} in all", gaps.len());
        }
        if !listed.is_empty() {
            self.fields.insert("open".into(), listed.into());
            self.fields.insert("open_count".into(), gaps.len().into());
        }
    }
}

/// The dropout in which a value is unknown, in words.
fn dropout(gap: &TimedGap<'_, Atom>, reading: &TimedReading, files: &[String]) -> Option<String> {
    let Node::Atom(atom) = gap.subformula.node() else { return None };
    let dropout = reading.dropout(atom, gap.stretch.clone())?;
    let file = &files[dropout.file];
    let after = reading.origin.plus(dropout.after);
    let pause = match dropout.next {
        Some(next) if reading.origin.has_unit() => {
            format!("has no row for {} after {after}", spelt(next - dropout.after))
        }
        Some(_) => format!("pauses after {after}"),
        None => format!("ends at {after}"),
    };
    Some(format!("is lost in a dropout: {file} {pause} (--gap says how long a row's values last)"))
}
