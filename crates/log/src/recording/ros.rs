//! ROS 2 messages in CDR, decoded by the definitions that a bag carries.

use std::collections::{BTreeMap, HashMap};

use super::builder::{Builder, Column, Source, Value};
use super::scalar::{Scalar, big_endian, little_endian};
use crate::Error;

const DEEPEST: usize = 32;
/// Older bags leave out the definitions of these.
const BUILT_IN: &str = "===
MSG: builtin_interfaces/Time
int32 sec
uint32 nanosec
===
MSG: builtin_interfaces/Duration
int32 sec
uint32 nanosec";

/// A type, with each message by its place among the schema's.
#[derive(Clone, Copy)]
enum Shape {
    Scalar(Scalar),
    Text,
    /// Writers disagree on how wide its characters are.
    WideText,
    Message(usize),
}

#[derive(Clone, Copy)]
enum Repeat {
    Once,
    Fixed(usize),
    Sequence,
}

struct Field {
    name: String,
    kind: String,
    shape: Shape,
    repeat: Repeat,
}

/// What is wanted of a value.
#[derive(Default)]
struct Pick {
    /// That of a scalar or a text, or of a sequence's length.
    column: Option<Column>,
    /// By the position of the field, or the index of the element.
    parts: BTreeMap<usize, Pick>,
}

impl Pick {
    fn add(&mut self, position: usize, part: Self) {
        if part.column.is_some() || !part.parts.is_empty() {
            self.parts.insert(position, part);
        }
    }

    /// An element past the end of its sequence has no value.
    fn give_unknown(&self, builder: &mut Builder<'_>) {
        self.column.into_iter().for_each(|column| builder.put(column, Value::Unknown));
        self.parts.values().for_each(|part| part.give_unknown(builder));
    }
}

/// The messages of one schema, the topic's own first.
struct Schema(Vec<Vec<Field>>);

/// How to get the wanted fields out of a topic's messages.
pub(super) struct Plan {
    schema: Schema,
    pick: Pick,
}

impl Plan {
    /// Declares the topic's fields. `None` if none of them is wanted.
    pub(super) fn new(
        name: &str,
        text: &str,
        topic: &str,
        source: Source,
        builder: &mut Builder<'_>,
    ) -> Result<Option<Self>, Error> {
        let schema = Schema::parse(name, text)?;
        let pick = schema.declare_fields(0, topic, 0, source, builder)?;
        Ok((!pick.parts.is_empty()).then_some(Self { schema, pick }))
    }

    pub(super) fn decode(&self, message: &[u8], builder: &mut Builder<'_>) -> Result<(), Error> {
        let (head, bytes) = message.split_at_checked(4).ok_or_else(too_short)?;
        let (is_little, widest) = match big_endian(&head[..2]) {
            kind @ (0 | 1) => (kind == 1, 8),
            // The second version of plain CDR aligns nothing to more than four bytes.
            kind @ (6 | 7) => (kind == 7, 4),
            0x28b5 => return Err(Error::unsupported("a bag whose single messages are compressed with zstd")),
            kind => return Err(Error::unsupported(format!("the CDR encapsulation {kind:#06x}"))),
        };
        let mut reader = Reader { schema: &self.schema, bytes, at: 0, is_little, widest };
        // What follows the last wanted field need not be walked.
        for (position, field) in self.schema.0[0].iter().enumerate() {
            if self.pick.parts.last_key_value().is_some_and(|(&last, _)| position <= last) {
                reader.field(field, self.pick.parts.get(&position), builder)?;
            }
        }
        Ok(())
    }
}

/// `pkg/msg/Name` and `pkg/Name` are one type.
fn plain_name(name: &str) -> String {
    name.trim().replace("/msg/", "/")
}

impl Schema {
    fn parse(own_name: &str, text: &str) -> Result<Self, Error> {
        let mut sections = vec![(plain_name(own_name), Vec::new())];
        for line in text.lines().chain(BUILT_IN.lines()).map(str::trim) {
            match (line.strip_prefix("MSG:"), sections.last_mut()) {
                (Some(name), _) => sections.push((plain_name(name), Vec::new())),
                (None, Some((_, lines))) if !line.starts_with("===") => lines.push(line),
                _ => {}
            }
        }
        // Where a name stands twice, the first counts.
        let places =
            HashMap::from_iter(sections.iter().enumerate().rev().map(|(place, (name, _))| (&**name, place)));
        let fields = |(name, lines): &(String, Vec<&str>)| {
            let package = name.split('/').next().unwrap_or_default();
            lines.iter().filter_map(|line| Field::parse(line, package, &places).transpose()).collect()
        };
        sections.iter().map(fields).collect::<Result<_, _>>().map(Self)
    }

    fn declare_fields(
        &self,
        message: usize,
        prefix: &str,
        depth: usize,
        source: Source,
        builder: &mut Builder<'_>,
    ) -> Result<Pick, Error> {
        if depth > DEEPEST {
            return Err(Error::recording(format!("its messages nest more than {DEEPEST} deep")));
        }
        let mut pick = Pick::default();
        for (position, field) in self.0[message].iter().enumerate() {
            let name = format!("{prefix}.{}", field.name);
            let one = |name: &str, builder: &mut Builder<'_>| match field.shape {
                Shape::Message(inner) => self.declare_fields(inner, name, depth + 1, source, builder),
                _ => Ok(Pick { column: builder.declare(source, name, &field.kind)?, ..Pick::default() }),
            };
            let mut whole = Pick::default();
            let length = match field.repeat {
                Repeat::Once => {
                    pick.add(position, one(&name, builder)?);
                    continue;
                }
                Repeat::Fixed(length) => Some(length),
                Repeat::Sequence => {
                    whole.column = builder.declare(source, &format!("{name}.length"), "uint32")?;
                    None
                }
            };
            for index in builder.elements(&name, length) {
                whole.add(index, one(&format!("{name}[{index}]"), builder)?);
            }
            pick.add(position, whole);
        }
        Ok(pick)
    }
}

impl Field {
    /// `None` for a comment or a constant.
    fn parse(line: &str, package: &str, places: &HashMap<&str, usize>) -> Result<Option<Self>, Error> {
        let line = line.split('#').next().unwrap_or_default().trim();
        let wrong =
            || Error::recording(format!("`{line}` is no field of a ROS message that the bag defines"));
        if line.is_empty() {
            return Ok(None);
        }
        let (written, rest) = line.split_once(char::is_whitespace).ok_or_else(wrong)?;
        let rest = rest.trim_start();
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        if after.trim_start().starts_with('=') {
            return Ok(None);
        }
        let (kind, repeat) = match written.strip_suffix(']').and_then(|open| open.split_once('[')) {
            None => (written, Repeat::Once),
            Some((kind, length)) if length.is_empty() || length.starts_with("<=") => (kind, Repeat::Sequence),
            Some((kind, length)) => {
                (kind, Repeat::Fixed(length.parse().ok().filter(|&length| length > 0).ok_or_else(wrong)?))
            }
        };
        let kind = kind.split("<=").next().unwrap_or_default();
        let shape = match (kind, Scalar::named(kind)) {
            (_, Some(scalar)) => Shape::Scalar(scalar),
            ("string", _) => Shape::Text,
            ("wstring", _) => Shape::WideText,
            _ => {
                let candidates = [plain_name(kind), format!("{package}/{kind}"), format!("std_msgs/{kind}")];
                Shape::Message(*candidates.iter().find_map(|name| places.get(&**name)).ok_or_else(wrong)?)
            }
        };
        Ok(Some(Self { name: name.to_owned(), kind: kind.to_owned(), shape, repeat }))
    }
}

fn too_short() -> Error {
    Error::recording("the message is shorter than its definition says")
}

/// Every value takes at least a byte, so a message is walked in as many steps as it has bytes, for each level.
struct Reader<'a> {
    schema: &'a Schema,
    bytes: &'a [u8],
    at: usize,
    is_little: bool,
    /// No value is aligned to more bytes than this.
    widest: usize,
}

impl<'a> Reader<'a> {
    #[inline]
    fn take(&mut self, size: usize, count: usize) -> Result<&'a [u8], Error> {
        let start = self.at.next_multiple_of(size.min(self.widest));
        let end =
            size.checked_mul(count).and_then(|length| length.checked_add(start)).ok_or_else(too_short)?;
        self.at = end;
        self.bytes.get(start..end).ok_or_else(too_short)
    }

    #[inline]
    fn bits(&self, bytes: &[u8]) -> u64 {
        if self.is_little { little_endian(bytes) } else { big_endian(bytes) }
    }

    fn length(&mut self) -> Result<usize, Error> {
        let bytes = self.take(4, 1)?;
        Ok(self.bits(bytes) as usize)
    }

    fn field(&mut self, field: &Field, pick: Option<&Pick>, builder: &mut Builder<'_>) -> Result<(), Error> {
        let count = match field.repeat {
            Repeat::Once => return self.value(field.shape, pick, builder),
            Repeat::Fixed(length) => length,
            Repeat::Sequence => self.length()?,
        };
        let element = |index| pick?.parts.get(&index);
        match field.shape {
            // No padding precedes the elements of an empty sequence.
            _ if count == 0 => {}
            Shape::Scalar(scalar) => {
                let all = self.take(scalar.size(), count)?;
                for (&index, part) in pick.iter().flat_map(|pick| pick.parts.range(..count)) {
                    let bits = self.bits(&all[index * scalar.size()..][..scalar.size()]);
                    part.column.into_iter().for_each(|column| builder.put(column, scalar.value(bits)));
                }
            }
            shape => (0..count).try_for_each(|index| self.value(shape, element(index), builder))?,
        }
        if let Some(pick) = pick {
            pick.column.into_iter().for_each(|length| builder.put(length, Value::Unsigned(count as u64)));
            pick.parts.range(count..).for_each(|(_, absent)| absent.give_unknown(builder));
        }
        Ok(())
    }

    fn value(&mut self, shape: Shape, pick: Option<&Pick>, builder: &mut Builder<'_>) -> Result<(), Error> {
        let column = pick.and_then(|pick| pick.column);
        match shape {
            Shape::Scalar(scalar) => {
                let bytes = self.take(scalar.size(), 1)?;
                column.into_iter().for_each(|column| builder.put(column, scalar.value(self.bits(bytes))));
            }
            Shape::Text => {
                let length = self.length()?;
                let bytes = self.take(1, length)?;
                if let Some(column) = column {
                    builder.put(
                        column,
                        Value::Text(&String::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(bytes))),
                    );
                }
            }
            Shape::WideText => return Err(Error::unsupported("a field at or after a `wstring`")),
            // A message with no field is sent as one byte.
            Shape::Message(message) if self.schema.0[message].is_empty() => drop(self.take(1, 1)?),
            Shape::Message(message) => {
                for (position, field) in self.schema.0[message].iter().enumerate() {
                    self.field(field, pick.and_then(|pick| pick.parts.get(&position)), builder)?;
                }
            }
        }
        Ok(())
    }
}
