use std::fmt;

use crate::{Value, Var};

/// Text for people shows this many scans from each end.
const SHOWN_AT_EACH_END: usize = 20;

pub(crate) type Named = Vec<(String, Value)>;

/// Some scans of a controller, or one call of a function. It prints what changed in each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub(crate) start: Named,
    pub(crate) scans: Vec<Named>,
    pub(crate) loop_start: Option<usize>,
    pub(crate) note: Option<String>,
}

pub(crate) fn named<'a>(
    vars: impl IntoIterator<Item = &'a Var>,
    values: impl IntoIterator<Item = &'a Value>,
) -> Named {
    vars.into_iter().map(|var| var.name().to_owned()).zip(values.into_iter().cloned()).collect()
}

impl Run {
    /// The outputs and registers before the first scan. Those that play no part may be left out.
    pub fn start(&self) -> &[(String, Value)] {
        &self.start
    }

    /// Each scan's inputs, and the outputs and registers that it leaves.
    pub fn scans(&self) -> &[Vec<(String, Value)>] {
        &self.scans
    }

    /// The scan that follows the last, if the run goes on for ever.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    /// What goes wrong, where the values do not show it.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    pub(crate) fn empty() -> Self {
        Self { start: Vec::new(), scans: Vec::new(), loop_start: None, note: None }
    }

    pub(crate) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

/// The long fractions that solvers like are rounded for people.
fn shown(value: &Value) -> String {
    match (value.to_string(), value.as_real()) {
        (exact, Some(real)) if exact.len() > 12 => format!("≈ {:?}", crate::generate::double(real) as f32),
        (exact, _) => format!("= {exact}"),
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut known = rustc_hash::FxHashMap::default();
        let labels = (0..self.scans.len()).map(|scan| format!("scan {scan}"));
        let start = (!self.start.is_empty()).then(|| ("start".to_owned(), &self.start));
        let rows = Vec::from_iter(start.into_iter().chain(labels.zip(&self.scans)));
        for (position, (label, row)) in rows.iter().enumerate() {
            if (SHOWN_AT_EACH_END..rows.len().saturating_sub(SHOWN_AT_EACH_END)).contains(&position) {
                if position == SHOWN_AT_EACH_END {
                    writeln!(f, "{:>10}", "…")?;
                }
                continue;
            }
            let changed = row.iter().filter(|(name, value)| known.insert(name, value) != Some(value));
            let changes =
                Vec::from_iter(changed.map(|(name, value)| format!("{name} {}", shown(value)))).join(", ");
            writeln!(f, "{label:>10}  {}", if changes.is_empty() { "(no change)" } else { &changes })?;
        }
        if let Some(start) = self.loop_start {
            writeln!(f, "{:>10}  then back to scan {start}, for ever", "")?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "{:>10}  {note}", ""))
    }
}
