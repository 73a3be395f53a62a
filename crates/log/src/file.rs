//! Opens a file or a bag's folder in whatever format its first bytes show.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use certes_base::Budget;

use crate::recording::{Builder, Kind};
use crate::{Cell, Error, Number, Options, Rows, Time, Timed};

/// A kind of file is told within this many bytes.
const TELLING_BYTES: u64 = 4096;

/// One entry of [`signals`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signal {
    /// What a requirement calls it.
    pub name: String,
    /// Its type, as its format names it, or `event`.
    pub kind: String,
    /// How many values it has.
    pub count: u64,
    /// How many of them come in a second, on average, if that is known.
    pub rate: Option<f64>,
}

/// When a signal or a source had its values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    first: f64,
    last: f64,
}

impl Tally {
    #[inline]
    pub(crate) fn see(&mut self, seconds: f64) {
        self.first = if self.count == 0 { seconds } else { self.first.min(seconds) };
        self.last = self.last.max(seconds);
        self.count += 1;
    }

    pub(crate) fn signal(self, name: &str, kind: &str) -> Signal {
        let rate = (self.last > self.first).then(|| (self.count - 1) as f64 / (self.last - self.first));
        Signal { name: name.to_owned(), kind: kind.to_owned(), count: self.count, rate }
    }
}

/// A pipe gives nothing, since looking at it would use it up.
fn first_bytes(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // The reader reports a file that cannot be read.
        let _ = File::open(path).and_then(|file| file.take(TELLING_BYTES).read_to_end(&mut start));
    }
    start
}

/// Whether a file or a folder is a recording, which has [times of its own](Rows::recorded).
pub fn is_recording(path: &Path) -> bool {
    path.is_dir() || Kind::of(&first_bytes(path)).is_some()
}

/// The files of a bag's folder in order, or else the file itself.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    let ends_in =
        |file: &PathBuf, ending: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    if files.iter().any(|file| ends_in(file, "db3")) {
        return Err(Error::unsupported("a bag in sqlite3 storage"));
    } else if files.iter().any(|file| ends_in(file, "zstd")) {
        return Err(Error::unsupported("a bag whose whole files are compressed with zstd"));
    }
    files.retain(|file| ends_in(file, "mcap"));
    files.sort();
    // A part that is missing would pass for a pause.
    let metadata = fs::read_to_string(path.join("metadata.yaml")).unwrap_or_default();
    let listed =
        metadata.lines().filter_map(|line| line.trim().strip_prefix("- ")?.rsplit([' ', '/']).next());
    match listed.filter(|name| name.ends_with(".mcap")).find(|name| !path.join(name).is_file()) {
        Some(lacking) => {
            Err(Error::recording(format!("the bag's metadata lists {lacking}, which is not there")))
        }
        None if files.is_empty() => {
            Err(Error::recording("this folder is no bag, since it has no .mcap file"))
        }
        None => Ok(files),
    }
}

/// Starts to read a recording, a bag's folder, a Parquet file, or whatever [`open`](crate::open) reads.
///
/// Of a recording only the [wanted](Options::with_wanted) signals are decoded, and those are held in memory.
pub fn open_file(path: &Path, options: &Options, budget: &Budget) -> Result<Box<dyn Rows>, Error> {
    if is_recording(path) {
        return Ok(Box::new(record(path, Builder::new(options, budget))?.finish()?));
    }
    if first_bytes(path).starts_with(b"PAR1") {
        #[cfg(feature = "parquet")]
        return Ok(Box::new(crate::parquet::open(File::open(path)?, options)?));
        #[cfg(not(feature = "parquet"))]
        return Err(Error::unsupported("in this build, Parquet"));
    }
    crate::open(File::open(path)?, options, budget)
}

fn record<'a>(path: &Path, mut builder: Builder<'a>) -> Result<Builder<'a>, Error> {
    for file in files_of(path)? {
        let name = file.display().to_string();
        let kind = Kind::of(&first_bytes(&file));
        let kind = kind.ok_or_else(|| Error::recording(format!("{name} is not an MCAP file")))?;
        builder.read(kind, File::open(&file)?, name)?;
    }
    Ok(builder)
}

/// The names, types and rates of all that a file has. A table has rates if the options have a clock.
pub fn signals(path: &Path, options: &Options, budget: &Budget) -> Result<Vec<Signal>, Error> {
    if is_recording(path) {
        return Ok(record(path, Builder::for_listing(options, budget))?.signals());
    }
    let mut rows = open_file(path, options, budget)?;
    if options.clock().is_some() {
        rows = Box::new(Timed::new(rows, options, budget)?);
    }
    let mut columns: Vec<(Tally, Content)> = Vec::new();
    let mut origin: Option<Time> = None;
    while rows.advance()? {
        budget.check()?;
        let elapsed = rows.time().and_then(|time| time.since(*origin.get_or_insert(time)));
        columns.resize(rows.columns().len(), Default::default());
        for (column, (tally, content)) in columns.iter_mut().enumerate() {
            let cell = rows.cell(column);
            if cell != Cell::Empty {
                tally.see(elapsed.unwrap_or(0) as f64 / 1e9);
                *content = Content::of(cell).max(*content);
            }
        }
    }
    let signal = |(name, (tally, content)): (&String, _)| Tally::signal(tally, name, Content::word(content));
    Ok(rows.columns().iter().zip(columns).map(signal).collect())
}

/// What the cells of a table's column are, ordered so that each kind takes in those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    #[default]
    Nothing,
    Truths,
    Integers,
    Reals,
    Text,
}

impl Content {
    fn of(cell: Cell<'_>) -> Self {
        match cell.number() {
            _ if cell.is_missing() => Self::Nothing,
            _ if cell.truth().is_some() => Self::Truths,
            Some(Number::Whole(_)) => Self::Integers,
            Some(Number::Real(_)) => Self::Reals,
            None => Self::Text,
        }
    }

    fn word(self) -> &'static str {
        ["empty", "bool", "integer", "real", "text"][self as usize]
    }
}
