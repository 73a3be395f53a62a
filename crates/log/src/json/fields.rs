//! Takes a JSON row apart into cells, as it is parsed.

use std::collections::HashMap;
use std::fmt::Write;

use jiter::{Jiter, JiterError, JsonValue, Peek};

use crate::{Cell, Options, Row};

pub(super) const DEEPEST: usize = 128;
/// Columns that nobody wants are listed for messages only, and a file may have new keys in every row.
const MOST_UNWANTED: usize = 4096;

pub(super) enum Fault {
    Syntax(JiterError),
    Meaning(String),
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl Fault {
    pub(super) fn too_deep() -> Self {
        Self::Meaning(format!("this row is nested more deeply than the limit of {DEEPEST} levels"))
    }

    fn repeated(key: &str) -> Self {
        Self::Meaning(format!("this row gives `{key}` two different values: keep the one that is meant"))
    }
}

pub(super) struct Fields {
    options: Options,
    columns: Vec<String>,
    indices: HashMap<String, usize>,
    slots: Vec<Slot>,
    /// The cells of the present row, in the order of the text.
    cells: Row,
    cell_count: usize,
    row: u64,
    /// The name of the value that is being read.
    path: String,
    /// Rows mostly have their keys in one order, so this column is tried before the table.
    expected: usize,
}

struct Slot {
    is_wanted: bool,
    /// The latest row that had this column, and which of its cells that was.
    filled: Option<(u64, usize)>,
}

impl Fields {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            columns: Vec::new(),
            indices: HashMap::new(),
            slots: Vec::new(),
            cells: Row::default(),
            cell_count: 0,
            row: 0,
            path: String::new(),
            expected: 0,
        }
    }

    pub(super) fn columns(&self) -> &[String] {
        &self.columns
    }

    pub(super) fn start_row(&mut self) {
        self.row += 1;
        self.cells.clear();
        self.cell_count = 0;
        self.expected = 0;
    }

    #[inline]
    pub(super) fn cell(&self, column: usize) -> Cell<'_> {
        match self.slots.get(column).and_then(|slot| slot.filled) {
            Some((row, index)) if row == self.row => self.cells.get(index),
            _ => Cell::Empty,
        }
    }

    /// Lists a column whose values are not read.
    pub(super) fn declare(&mut self, name: &str) {
        name.clone_into(&mut self.path);
        self.wanted_column();
    }

    /// Adds the next value to the row under `name`, which is empty for the row itself.
    pub(super) fn read(&mut self, name: &str, parser: &mut Jiter<'_>) -> Result<(), Fault> {
        name.clone_into(&mut self.path);
        let kind = parser.peek()?;
        self.value(kind, parser, usize::from(!name.is_empty()))
    }

    fn value(&mut self, kind: Peek, parser: &mut Jiter<'_>, depth: usize) -> Result<(), Fault> {
        let is_nested = kind == Peek::Object || kind == Peek::Array;
        if !is_nested || self.options.keeps_values_whole && depth > 0 {
            return self.leaf(kind, parser);
        }
        if depth == DEEPEST {
            return Err(Fault::too_deep());
        }
        let length = self.path.len();
        if kind == Peek::Array {
            let mut item = parser.known_array()?;
            for index in 0.. {
                let Some(kind) = item else { break };
                let _ = write!(self.path, "[{index}]");
                self.value(kind, parser, depth + 1)?;
                self.path.truncate(length);
                item = parser.array_step()?;
            }
            return Ok(());
        }
        let mut key = parser.known_object()?;
        while let Some(name) = key {
            if length > 0 {
                self.path.push('.');
            }
            self.path.push_str(name.trim());
            let kind = parser.peek()?;
            self.value(kind, parser, depth + 1)?;
            self.path.truncate(length);
            key = parser.next_key()?;
        }
        Ok(())
    }

    fn leaf(&mut self, kind: Peek, parser: &mut Jiter<'_>) -> Result<(), Fault> {
        let Some(column) = self.wanted_column() else { return Ok(parser.known_skip(kind)?) };
        let start = parser.current_index();
        // The parser has checked that what it passed is UTF-8.
        let passed = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
        let cell = match (kind, self.options.keeps_values_whole) {
            (Peek::Null, _) => parser.known_null().map(|()| Cell::Unknown(""))?,
            (Peek::String, true) => Cell::Name(parser.known_str()?),
            (Peek::String, false) => Cell::parse(parser.known_str()?.trim()),
            (_, true) => {
                if let Some(key) = repeated_key(&parser.known_value(kind)?) {
                    return Err(Fault::repeated(&key));
                }
                Cell::Json(passed(parser.slice_to_current(start)))
            }
            (Peek::True | Peek::False, false) => parser.known_bool(kind)?.into(),
            (_, false) => Cell::parse(passed(parser.known_number_bytes(kind)?)),
        };
        if self.slots[column].filled.is_some_and(|(row, _)| row == self.row) {
            return if self.cell(column) == cell { Ok(()) } else { Err(Fault::repeated(&self.path)) };
        }
        self.cells.push(cell);
        self.slots[column].filled = Some((self.row, self.cell_count));
        self.cell_count += 1;
        Ok(())
    }

    /// The column that the path names, which is added if it is new.
    fn wanted_column(&mut self) -> Option<usize> {
        let column = if self.columns.get(self.expected) == Some(&self.path) {
            self.expected
        } else if let Some(&known) = self.indices.get(&self.path) {
            known
        } else {
            let is_full = self.columns.len() >= MOST_UNWANTED;
            let is_wanted =
                if is_full { self.options.asks_for(&self.path) } else { self.options.wants(&self.path) };
            if is_full && !is_wanted {
                return None;
            }
            self.indices.insert(self.path.clone(), self.columns.len());
            self.columns.push(self.path.clone());
            self.slots.push(Slot { is_wanted, filled: None });
            self.columns.len() - 1
        };
        self.expected = column + 1;
        self.slots[column].is_wanted.then_some(column)
    }
}

/// A key to which an object somewhere in the value gives two different values.
fn repeated_key(value: &JsonValue<'_>) -> Option<String> {
    match value {
        JsonValue::Array(items) => items.iter().find_map(repeated_key),
        JsonValue::Object(members) => {
            let mut seen = HashMap::new();
            members.iter().find_map(|(key, member)| match seen.insert(key, member) {
                Some(earlier) if earlier != member => Some(key.to_string()),
                _ => repeated_key(member),
            })
        }
        _ => None,
    }
}
