//! A file that is one JSON object, with an array for each signal or with one array of rows.

use jiter::{Jiter, JsonValue, Peek};

use super::fields::{DEEPEST, Fault, Fields};
use super::parser;
use crate::Options;

pub(super) struct Series {
    members: Vec<Member>,
    rows: usize,
    taken: usize,
}

struct Member {
    name: String,
    /// Where each of its values starts.
    offsets: Vec<usize>,
    /// The kind of its first element, unless it is a single value.
    element: Option<Peek>,
}

impl Series {
    /// `None` if the object is itself the log's only row.
    pub(super) fn find(text: &[u8], options: &Options, fields: &mut Fields) -> Result<Option<Self>, Fault> {
        let mut members = Vec::new();
        let mut parser = parser(text);
        let first_key = parser.next_object()?.map(str::to_owned);
        list("", first_key, &mut parser, 0, &mut members)?;

        let (mut arrays, single): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|each| each.element.is_some());
        let is_indexed =
            |array: &Member| array.element != Some(Peek::Array) && options.names_an_element_of(&array.name);
        let is_named =
            |member: &Member| options.names(&member.name) || options.names_an_element_of(&member.name);
        // Where values are kept whole, an array beside a single value is a value like any other.
        // An envelope, as in `{"ok": true, "data": [{"ok": false}]}`, may share a name with its rows.
        let has_named_rows = |array: &Member| {
            let first = array.offsets.first().filter(|_| array.element == Some(Peek::Object));
            let first = first.and_then(|&offset| super::parser(&text[offset..]).next_value_owned().ok());
            matches!(first, Some(JsonValue::Object(row)) if row.iter().any(|(key, _)| options.names(key)))
        };
        let is_one_row = single.iter().any(is_named)
            && (options.keeps_values_whole || !arrays.iter().any(is_named))
            && !arrays.iter().any(|array| !is_named(array) && has_named_rows(array));
        if arrays.is_empty() || arrays.iter().any(is_indexed) || is_one_row {
            return Ok(None);
        }
        if !arrays.iter().any(is_named)
            && let Some(longest) = arrays.iter_mut().max_by_key(|array| array.offsets.len())
            && longest.element == Some(Peek::Object)
        {
            let rows =
                Member { name: String::new(), offsets: std::mem::take(&mut longest.offsets), ..*longest };
            return Ok(Some(Self { rows: rows.offsets.len(), members: vec![rows], taken: 0 }));
        }

        let mut members = Vec::new();
        let mut length: Option<(String, usize)> = None;
        for member in arrays.into_iter().chain(single) {
            if !is_named(&member) && !options.wants(&member.name) && member.element != Some(Peek::Object) {
                fields.declare(&member.name);
                continue;
            }
            let own = member.offsets.len();
            match &length {
                Some((first, rows)) if member.element.is_some() && own != *rows => {
                    return Err(Fault::Meaning(format!(
                        "`{}` has {own} values, but `{first}` has {rows}",
                        member.name
                    )));
                }
                None => length = Some((member.name.clone(), own)),
                _ => {}
            }
            members.push(member);
        }
        Ok(Some(Self { members, rows: length.map_or(1, |(_, rows)| rows), taken: 0 }))
    }

    pub(super) fn advance(&mut self, text: &[u8], fields: &mut Fields) -> Result<bool, Fault> {
        if self.taken == self.rows {
            return Ok(false);
        }
        fields.start_row();
        for member in &self.members {
            let index = if member.element.is_some() { self.taken } else { 0 };
            fields.read(&member.name, &mut parser(&text[member.offsets[index]..]))?;
        }
        self.taken += 1;
        Ok(true)
    }
}

/// Lists the members of an object whose first key has been read, and those of the objects in it.
fn list(
    path: &str,
    mut key: Option<String>,
    parser: &mut Jiter<'_>,
    depth: usize,
    members: &mut Vec<Member>,
) -> Result<(), Fault> {
    if depth == DEEPEST {
        return Err(Fault::too_deep());
    }
    while let Some(own) = key {
        let name = if path.is_empty() { own } else { format!("{path}.{own}") };
        let mut member = Member { name, offsets: Vec::new(), element: None };
        match parser.peek()? {
            Peek::Array => {
                let mut item = parser.known_array()?;
                while let Some(kind) = item {
                    member.add(kind, parser)?;
                    item = parser.array_step()?;
                }
            }
            Peek::Object => match parser.known_object()?.map(str::to_owned) {
                // pandas writes a column as an object whose keys count the rows.
                Some(first) if first == "0" => loop {
                    member.add(parser.peek()?, parser)?;
                    match parser.next_key()? {
                        None => break,
                        Some(key) if key.parse() == Ok(member.offsets.len()) => {}
                        Some(key) => {
                            let expected = member.offsets.len();
                            return Err(Fault::Meaning(format!(
                                "`{}` has row {key} in place of {expected}",
                                member.name
                            )));
                        }
                    }
                },
                first => list(&member.name, first, parser, depth + 1, members)?,
            },
            kind => {
                member.offsets.push(parser.current_index());
                parser.known_skip(kind)?;
            }
        }
        if !member.offsets.is_empty() {
            members.push(member);
        }
        key = parser.next_key()?.map(str::to_owned);
    }
    Ok(())
}

impl Member {
    fn add(&mut self, kind: Peek, parser: &mut Jiter<'_>) -> Result<(), Fault> {
        self.element.get_or_insert(kind);
        self.offsets.push(parser.current_index());
        Ok(parser.known_skip(kind)?)
    }
}
