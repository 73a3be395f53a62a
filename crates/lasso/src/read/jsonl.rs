//! One JSON object for each step.

use std::io::Read;

use indexmap::IndexSet;
use serde_json::Value;

use super::cell::Dialect;
use super::sampler::Sampler;
use super::{ReadError, Reading, Request, decoded};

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
/// let reading = read::json_lines(file.as_bytes(), &read::Request::new(formula.atoms()))?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn json_lines(input: impl Read, request: &Request) -> Result<Reading, ReadError> {
    let mut bytes = Vec::new();
    decoded(input).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);

    let mut columns = IndexSet::new();
    for_each_row(&text, |_, fields| {
        columns.extend(fields.into_iter().map(|(name, _)| name));
        Ok(request.budget.check()?)
    })?;
    if columns.is_empty() {
        return Err(crate::TraceError::Empty.into());
    }
    let mut sampler = Sampler::new(request, Dialect::default(), &Vec::from_iter(&columns), 1)?;
    for_each_row(&text, |line, fields| {
        let cell = |index: usize| fields.iter().find(|(name, _)| *name == columns[index]);
        sampler.row(line, |index| cell(index).map_or("", |(_, text)| text.trim()))
    })?;
    sampler.finish(request.loop_start)
}

type Fields = Vec<(String, String)>;

fn for_each_row(
    text: &str,
    mut visit: impl FnMut(usize, Fields) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let text = without_nan(text);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let (mut line, mut counted) = (1, 0);
    while let Some(value) = values.next() {
        let value =
            value.map_err(|error| ReadError::line(error.line(), format!("this is not JSON: {error}")))?;
        line += text[counted..values.byte_offset()].matches('\n').count();
        counted = values.byte_offset();
        for row in if let Value::Array(rows) = value { rows } else { vec![value] } {
            if !row.is_object() {
                return Err(ReadError::line(line, "each step must be a JSON object"));
            }
            let mut fields = Vec::new();
            flatten(String::new(), row, &mut fields);
            visit(line, fields)?;
        }
    }
    Ok(())
}

/// Python's `json` writes a bare `NaN`, which is not JSON.
fn without_nan(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let mut in_string = false;
    let pieces = text.split_inclusive('"').map(|piece| {
        let cleaned = if in_string { piece.to_owned() } else { piece.replace("NaN", "null") };
        let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
        cleaned
    });
    pieces.collect::<String>().into()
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
