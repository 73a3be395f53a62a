//! One JSON object for each step.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::Read;

use indexmap::IndexSet;
use serde_json::Value;

use super::cell::Dialect;
use super::table::{Table, sample};
use super::{ReadError, Reading, Request, decoded};
use crate::Budget;

/// Reads JSON Lines, or objects laid out in any other way, or one array of them.
///
/// Nested fields are named as in `robot.busy` and `req[2]`. A field that a row lacks is unknown
/// there. The whole text is held in memory, since any row may bring a new field.
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("robot.mode = idle U req[1]")?;
/// let file = r#"{"robot": {"mode": "idle"}, "req": [0, 0]}
///               {"robot": {"mode": "busy"}, "req": [0, 1]}"#;
/// let reading = read::json_lines(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn json_lines(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let request = &request.within(budget);
    sample(open(input, request)?, request)
}

type Fields = Vec<(String, String)>;

#[derive(Default)]
struct Rows {
    text: String,
    offset: usize,
    lines_read: usize,
    /// The rest of an array of rows.
    queued: VecDeque<Value>,
    fields: Fields,
    columns: Vec<String>,
}

pub(super) fn open<R: Read>(input: R, request: &Request) -> Result<impl Table + use<R>, ReadError> {
    let mut bytes = Vec::new();
    decoded(input).read_to_end(&mut bytes)?;
    let mut rows =
        Rows { text: with_exact_numbers(&String::from_utf8_lossy(&bytes)).into_owned(), ..Rows::default() };
    let mut columns = IndexSet::new();
    while rows.advance()?.is_some() {
        columns.extend(rows.fields.drain(..).map(|(name, _)| name));
        request.budget.check()?;
    }
    if columns.is_empty() {
        return Err(crate::TraceError::Empty.into());
    }
    Ok(Rows { text: rows.text, columns: columns.into_iter().collect(), ..Rows::default() })
}

impl Table for Rows {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn header_line(&self) -> usize {
        1
    }

    fn dialect(&self) -> Dialect {
        Dialect::default()
    }

    fn advance(&mut self) -> Result<Option<usize>, ReadError> {
        while self.queued.is_empty() {
            let rest = &self.text[self.offset..];
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            let value = values.next().transpose().map_err(|error| {
                let reason = error.to_string();
                let reason = reason.split(" at line ").next().unwrap_or_default();
                ReadError::line(self.lines_read + error.line(), format!("this is not JSON: {reason}"))
            })?;
            let Some(value) = value else { return Ok(None) };
            self.lines_read += rest[..values.byte_offset()].matches('\n').count();
            self.offset += values.byte_offset();
            self.queued = if let Value::Array(rows) = value { rows } else { vec![value] }.into();
        }
        let row = self.queued.pop_front().filter(Value::is_object);
        let row =
            row.ok_or_else(|| ReadError::line(self.lines_read + 1, "each step must be a JSON object"))?;
        self.fields.clear();
        flatten(String::new(), row, &mut self.fields);
        Ok(Some(self.lines_read + 1))
    }

    fn cell(&self, column: usize) -> &str {
        self.fields.iter().find(|(name, _)| *name == self.columns[column]).map_or("", |(_, text)| text.trim())
    }
}

/// Puts in quotes what `serde_json` would round or refuse, so that it is read as a cell of a table is.
fn with_exact_numbers(text: &str) -> Cow<'_, str> {
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let (mut quoted, mut copied, mut at, mut in_string) = (String::new(), 0, 0, false);
    while let Some(&byte) = text.as_bytes().get(at) {
        let length = if in_string { 0 } else { text.as_bytes()[at..].iter().take_while(is_word).count() };
        if length > 0 && needs_quotes(&text[at..at + length]) {
            quoted.extend([&text[copied..at], "\"", &text[at..at + length], "\""]);
            copied = at + length;
        }
        in_string ^= byte == b'"';
        at += if in_string && byte == b'\\' { 2 } else { length.max(1) };
    }
    if copied == 0 { text.into() } else { (quoted + &text[copied..]).into() }
}

/// A number of up to 15 digits with no exponent comes through a double unchanged. Python's `json` writes a bare
/// `NaN` or `Infinity`, which is not JSON.
fn needs_quotes(word: &str) -> bool {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let may_round = unsigned.len() > 15 || unsigned.contains(['e', 'E']);
    matches!(unsigned, "NaN" | "Infinity")
        || may_round && unsigned.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok()
}

/// `serde_json` limits nesting to 128, which bounds this recursion.
fn flatten(name: String, value: Value, fields: &mut Fields) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                flatten(if name.is_empty() { key } else { format!("{name}.{key}") }, member, fields);
            }
        }
        Value::Array(items) => {
            items
                .into_iter()
                .enumerate()
                .for_each(|(index, item)| flatten(format!("{name}[{index}]"), item, fields));
        }
        Value::String(text) => fields.push((name, text)),
        other => fields.push((name, other.to_string())),
    }
}
