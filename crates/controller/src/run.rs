use std::fmt;
use std::sync::OnceLock;

use crate::{Value, Var};

/// Text for people shows this many lines from each end.
pub(crate) const SHOWN_AT_EACH_END: usize = 20;

pub(crate) type Named = Vec<(String, Value)>;

/// Some scans of a controller, or one call of a function. It prints what changed in each.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) start: Named,
    stretches: Vec<Stretch>,
    listed: OnceLock<Vec<Named>>,
    pub(crate) loop_start: Option<usize>,
    note: Option<String>,
}

/// Consecutive scans that differ only in integers which count by a fixed amount, as the time of a timer does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    start: u64,
    length: u64,
    first: Named,
    /// By their positions in `first`.
    rates: Vec<(usize, i128)>,
}

pub(crate) fn named<'a>(
    vars: impl IntoIterator<Item = &'a Var>,
    values: impl IntoIterator<Item = &'a Value>,
) -> Named {
    vars.into_iter().map(|var| var.name().to_owned()).zip(values.into_iter().cloned()).collect()
}

impl Stretch {
    /// The number of its first scan.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// How many scans it has, which is never 0.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The scan so many after its first, or its last if it has fewer.
    pub fn scan(&self, offset: u64) -> Vec<(String, Value)> {
        let mut scan = self.first.clone();
        for &(position, rate) in &self.rates {
            if let Value::Int(value) = &mut scan[position].1 {
                *value += rate * i128::from(offset.min(self.length - 1));
            }
        }
        scan
    }

    /// Each variable that counts, with its change in one scan.
    pub fn rates(&self) -> impl ExactSizeIterator<Item = (&str, i128)> {
        self.rates.iter().map(|&(position, rate)| (self.first[position].0.as_str(), rate))
    }
}

impl Run {
    /// The outputs and registers before the first scan. Those that play no part may be left out.
    pub fn start(&self) -> &[(String, Value)] {
        &self.start
    }

    /// Each scan's inputs, and the outputs and registers that it leaves. They are listed when they are first asked
    /// for, so prefer [`stretches`](Self::stretches) where timers are long.
    pub fn scans(&self) -> &[Vec<(String, Value)>] {
        self.listed.get_or_init(|| {
            let unfolded = |stretch: &Stretch| Vec::from_iter((0..stretch.length).map(|at| stretch.scan(at)));
            self.stretches.iter().flat_map(unfolded).collect()
        })
    }

    /// All its scans in stretches. A loop starts with a stretch.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// The number of its scans.
    pub fn length(&self) -> u64 {
        self.stretches.last().map_or(0, |last| last.start + last.length)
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
        Self::starting(Vec::new())
    }

    pub(crate) fn starting(start: Named) -> Self {
        Self { start, stretches: Vec::new(), listed: OnceLock::new(), loop_start: None, note: None }
    }

    pub(crate) fn push(&mut self, scan: Named) {
        self.push_stretch(scan, 1, []);
    }

    /// Adds so many scans, the first of which is given. A rate whose variable it lacks is ignored.
    pub(crate) fn push_stretch<'a>(
        &mut self,
        first: Named,
        length: u64,
        rates: impl IntoIterator<Item = (&'a str, i128)>,
    ) {
        let placed = |(counting, rate)| Some((first.iter().position(|(name, _)| name == counting)?, rate));
        let rates = rates.into_iter().filter_map(placed).collect();
        self.stretches.push(Stretch { start: self.length(), length, first, rates });
        self.listed.take();
    }

    pub(crate) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        (&self.start, self.length(), self.loop_start, &self.note)
            == (&other.start, other.length(), other.loop_start, &other.note)
            && (self.stretches == other.stretches || self.scans() == other.scans())
    }
}

impl Eq for Run {}

/// The long fractions that solvers like are rounded for people.
fn shown(value: &Value) -> String {
    match (value.to_string(), value.as_real()) {
        (exact, Some(real)) if exact.len() > 12 => format!("≈ {:?}", crate::generate::double(real) as f32),
        (exact, _) => format!("= {exact}"),
    }
}

/// What follows its first scan, as in "for 29999 scans purge.ET counts up to 30000".
impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.scan(self.length);
        let counting = Vec::from_iter(self.rates.iter().map(|&(position, rate)| {
            let way = if rate > 0 { "up" } else { "down" };
            let by = if rate.abs() == 1 { String::new() } else { format!(" by {}", rate.abs()) };
            format!("{} counts {way}{by} to {}", last[position].0, last[position].1)
        }));
        let counting = if counting.is_empty() { "nothing changes".to_owned() } else { counting.join(", ") };
        write!(f, "for {} scans {counting}", self.length - 1)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut known = rustc_hash::FxHashMap::<String, Value>::default();
        let start = (!self.start.is_empty()).then(|| ("start".to_owned(), &self.start, None));
        let scans =
            self.stretches.iter().map(|each| (format!("scan {}", each.start), &each.first, Some(each)));
        let rows = Vec::from_iter(start.into_iter().chain(scans));
        for (position, (label, row, stretch)) in rows.iter().enumerate() {
            if (SHOWN_AT_EACH_END..rows.len().saturating_sub(SHOWN_AT_EACH_END)).contains(&position) {
                if position == SHOWN_AT_EACH_END {
                    writeln!(f, "{:>10}", "…")?;
                }
                continue;
            }
            let changed = row.iter().filter(|(name, value)| known.get(name) != Some(value));
            let changes =
                Vec::from_iter(changed.map(|(name, value)| format!("{name} {}", shown(value)))).join(", ");
            writeln!(f, "{label:>10}  {}", if changes.is_empty() { "(no change)" } else { &changes })?;
            known.extend(row.iter().cloned());
            if let Some(stretch) = stretch.filter(|stretch| stretch.length > 1) {
                writeln!(f, "{:>10}  {stretch}", "")?;
                known.extend(stretch.scan(stretch.length));
            }
        }
        if let Some(start) = self.loop_start {
            writeln!(f, "{:>10}  then back to scan {start}, for ever", "")?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "{:>10}  {note}", ""))
    }
}
