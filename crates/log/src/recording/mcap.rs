//! MCAP, read from its start, so that a file with no index or no end is read like any other.

use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek, SeekFrom};

use mcap::records::{Channel, Record, SchemaHeader, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use serde_json::Value as Json;

use super::Ending;
use super::builder::{Builder, Column, Source, Value};
use super::ros::Plan;
use crate::Error;

/// A record is held whole, so a damaged length must not be believed.
const LARGEST_RECORD: usize = 1 << 30;

struct Topic {
    name: String,
    source: Source,
    decoding: Decoding,
}

enum Decoding {
    /// No field of it is wanted.
    None,
    Ros(Plan),
    Json(JsonFields),
}

#[derive(Default)]
struct Decoder {
    schemas: HashMap<u16, (SchemaHeader, String)>,
    topics: HashMap<u16, Topic>,
}

pub(super) fn read(mut input: impl Read + Seek, builder: &mut Builder<'_>) -> Result<Ending, Error> {
    let options = LinearReaderOptions::default()
        .with_validate_chunk_crcs(true)
        .with_record_length_limit(LARGEST_RECORD);
    let mut reader = LinearReader::new_with_options(options);
    let mut decoder = Decoder::default();
    let mut is_exhausted = false;
    while let Some(event) = reader.next_event() {
        match event {
            Ok(LinearReadEvent::ReadRequest(wanted)) => {
                let length = input.read(reader.insert(wanted.min(1 << 20)))?;
                is_exhausted = length == 0;
                reader.notify_read(length);
            }
            Ok(LinearReadEvent::Record { opcode: op::DATA_END | op::FOOTER, .. }) => {
                return Ok(Ending::Whole);
            }
            Ok(LinearReadEvent::Record {
                opcode: opcode @ (op::SCHEMA | op::CHANNEL | op::MESSAGE),
                data,
            }) => {
                decoder.take(mcap::parse_record(opcode, data).map_err(damaged)?, builder)?;
            }
            Ok(LinearReadEvent::Record { .. }) => builder.pace()?,
            Err(mcap::McapError::UnsupportedCompression(name)) => {
                return Err(Error::unsupported(format!("the compression `{name}`")));
            }
            Err(_) if is_exhausted => break,
            Err(error) => return Err(damaged(error)),
        }
    }
    // A damaged length runs past the end too, but a file that was cut off has no closing magic.
    let mut last = [0; mcap::MAGIC.len()];
    let has_end = input.seek(SeekFrom::End(-(last.len() as i64))).is_ok_and(|place| place > 0);
    if has_end && input.read_exact(&mut last).is_ok() && last == mcap::MAGIC {
        return Err(damaged("a record runs past its end"));
    }
    Ok(Ending::CutOff)
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::recording(format!("this MCAP is damaged: {why}"))
}

impl Decoder {
    fn take(&mut self, record: Record<'_>, builder: &mut Builder<'_>) -> Result<(), Error> {
        match record {
            Record::Message { header, data } => {
                let topic = self
                    .topics
                    .get_mut(&header.channel_id)
                    .ok_or_else(|| damaged("a message has no channel"))?;
                builder.message(topic.source, header.log_time)?;
                let decoded = match &mut topic.decoding {
                    Decoding::None => Ok(()),
                    Decoding::Ros(plan) => plan.decode(&data, builder),
                    Decoding::Json(fields) => fields.decode(&topic.name, topic.source, &data, builder),
                };
                decoded.map_err(|error| match error {
                    Error::Recording(why) => {
                        Error::recording(format!("on {} at {} ns: {why}", topic.name, header.log_time))
                    }
                    other => other,
                })
            }
            Record::Schema { header, data } => {
                self.schemas.insert(header.id, (header, String::from_utf8_lossy(&data).into_owned()));
                Ok(())
            }
            Record::Channel(channel) if !self.topics.contains_key(&channel.id) => {
                let source = builder.source(&channel.topic)?;
                let decoding = self.decoding(&channel, source, builder)?;
                self.topics.insert(channel.id, Topic { name: channel.topic, source, decoding });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// What is wrong with a topic matters only if one of its fields is wanted.
    fn decoding(
        &self,
        channel: &Channel,
        source: Source,
        builder: &mut Builder<'_>,
    ) -> Result<Decoding, Error> {
        let topic = &channel.topic;
        let is_named = !builder.wanted_after(&format!("{topic}.")).is_empty();
        let found = match (&*channel.message_encoding, self.schemas.get(&channel.schema_id)) {
            ("json", _) => {
                let may_be_wanted = is_named || builder.is_listing() || builder.options.variables.is_some();
                let is_followed = may_be_wanted || builder.wants(&format!("{topic}.any"));
                Ok(Decoding::Json(JsonFields { is_followed, ..JsonFields::default() }))
            }
            ("cdr", Some((schema, text))) if schema.encoding == "ros2msg" && !text.trim().is_empty() => {
                Plan::new(&schema.name, text, topic, source, builder)
                    .map(|plan| plan.map_or(Decoding::None, Decoding::Ros))
            }
            ("cdr", Some((schema, text))) if !text.trim().is_empty() => {
                Err(Error::unsupported(format!("the schema encoding `{}` of {topic}", schema.encoding)))
            }
            ("cdr", _) => {
                Err(Error::unsupported(format!("decoding {topic}, whose schema is not in the file,")))
            }
            (other, _) => Err(Error::unsupported(format!("the message encoding `{other}` of {topic}"))),
        };
        if is_named { found } else { found.or(Ok(Decoding::None)) }
    }
}

/// The fields of a topic in JSON, which only its messages show.
#[derive(Default)]
struct JsonFields {
    /// Whether every message is read. If not, the first is read for its names.
    is_followed: bool,
    known: HashSet<String>,
    /// The wanted ones, each with whether the present message has it.
    wanted: indexmap::IndexMap<String, (Column, bool)>,
    has_begun: bool,
}

impl JsonFields {
    fn decode(
        &mut self,
        topic: &str,
        source: Source,
        data: &[u8],
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_begun, true) && !self.is_followed {
            return Ok(());
        }
        match serde_json::from_slice(data) {
            Ok(message) => self.walk(&message, &mut topic.to_owned(), source, builder)?,
            Err(why) if self.is_followed && !builder.is_listing() => {
                return Err(Error::recording(format!("this is not JSON: {why}")));
            }
            Err(_) => {}
        }
        for (column, is_present) in self.wanted.values_mut() {
            if !std::mem::take(is_present) {
                builder.put(*column, Value::Unknown);
            }
        }
        Ok(())
    }

    fn walk(
        &mut self,
        json: &Json,
        name: &mut String,
        source: Source,
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        let own_length = name.len();
        let (kind, value) = match json {
            Json::Object(fields) => {
                return fields.iter().try_for_each(|(key, field)| {
                    name.replace_range(own_length.., &format!(".{key}"));
                    self.walk(field, name, source, builder)
                });
            }
            Json::Array(items) => {
                return builder.elements(name, Some(items.len())).into_iter().try_for_each(|index| {
                    name.replace_range(own_length.., &format!("[{index}]"));
                    self.walk(&items[index], name, source, builder)
                });
            }
            Json::Null => ("null", Value::Unknown),
            Json::Bool(truth) => ("bool", Value::Truth(*truth)),
            Json::String(text) => ("text", Value::Text(text)),
            Json::Number(number) => {
                let whole = number.as_i64().map(Value::Signed).or(number.as_u64().map(Value::Unsigned));
                ("number", whole.or(number.as_f64().map(Value::Real)).unwrap_or(Value::Unknown))
            }
        };
        if !self.known.contains(&**name) {
            self.known.insert(name.clone());
            let column = builder.declare(source, name, kind)?;
            self.wanted.extend(column.map(|column| (name.clone(), (column, false))));
        }
        if let Some((column, is_present)) = self.wanted.get_mut(&**name) {
            *is_present = true;
            builder.put(*column, value);
        }
        Ok(())
    }
}
