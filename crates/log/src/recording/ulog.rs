//! PX4's ULog. Its messages have fixed layouts, so each wanted field is read straight from its offset.

use std::collections::HashMap;
use std::io::{self, Read};

use super::Ending;
use super::builder::{Builder, Column, Source, Value};
use super::scalar::{Scalar, little_endian};
use crate::Error;

const HEADER_BYTES: usize = 16;
const MICROSECOND: u128 = 1_000_000_000;
/// A message's size has 16 bits.
const LARGEST_MESSAGE: usize = 1 << 16;
const DEEPEST: usize = 32;
/// What the logger writes now and then, so that a reader can find its place again.
const SYNC: [u8; 8] = [0x2f, 0x73, 0x13, 0x20, 0x25, 0x0c, 0xbb, 0x12];

/// A field of a format, as in `float[3] position`.
struct Field {
    kind: String,
    length: Option<usize>,
    name: String,
}

/// One instance of a topic.
struct Subscription {
    /// The first instance is known both as `topic` and as `topic[0]`.
    sources: Vec<Source>,
    timestamp: usize,
    size: usize,
    picks: Vec<Pick>,
}

/// A wanted field, and where it lies.
struct Pick {
    column: Column,
    offset: usize,
    size: usize,
    /// `None` for text.
    scalar: Option<Scalar>,
}

#[derive(Default)]
struct Decoder {
    formats: HashMap<String, Vec<Field>>,
    sizes: HashMap<String, usize>,
    subscriptions: HashMap<u16, Subscription>,
    /// The offsets at which data was appended, last first.
    appended: Vec<u64>,
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::recording(format!("this ULog is damaged: {why}"))
}

/// Fills the buffer, unless the input ends first. Gives how many bytes there were.
fn fill(input: &mut impl Read, buffer: &mut Vec<u8>, length: u64) -> io::Result<u64> {
    buffer.clear();
    Ok(input.take(length).read_to_end(buffer)? as u64)
}

pub(super) fn read(mut input: impl Read, builder: &mut Builder<'_>) -> Result<Ending, Error> {
    builder.count_in(MICROSECOND);
    let mut bytes = Vec::new();
    let mut offset = fill(&mut input, &mut bytes, HEADER_BYTES as u64)?;
    let start = bytes.get(8..HEADER_BYTES).ok_or_else(|| damaged("it ends within its header"))?;
    // The logger begins with each topic's latest message, however old.
    builder.start_at(little_endian(start));
    let mut decoder = Decoder::default();
    let mut ending = Ending::Whole;
    loop {
        // Data is appended after a crash, which may have left a part of a message before it.
        let room = decoder.appended.last().map_or(u64::MAX, |next| next.saturating_sub(offset));
        let mut taken = fill(&mut input, &mut bytes, room.min(3))?;
        let mut is_whole = false;
        if let [low, high, kind] = bytes[..] {
            let size = u16::from_le_bytes([low, high]).into();
            taken += fill(&mut input, &mut bytes, (room - 3).min(size))?;
            is_whole = taken == 3 + size;
            decoder.check_frame(kind, size, &bytes)?;
            if is_whole {
                decoder.take(kind, &bytes, builder)?;
            }
        }
        offset += taken;
        if !is_whole && taken > 0 {
            ending = Ending::CutOff;
        }
        if !is_whole && (taken < room || decoder.appended.pop().is_none()) {
            return Ok(ending);
        }
    }
}

impl Decoder {
    /// A damaged size swallows the messages that follow, and must not pass for a long message or for a cut.
    fn check_frame(&self, kind: u8, size: u64, start: &[u8]) -> Result<(), Error> {
        let subscription = match (kind, start) {
            (b'D', [low, high, ..]) => self.subscriptions.get(&u16::from_le_bytes([*low, *high])),
            _ => None,
        };
        let swallows_others = match subscription {
            Some(subscription) => size > 2 + subscription.size as u64,
            None => kind != b'S' && start.windows(SYNC.len()).any(|bytes| bytes == SYNC),
        };
        if swallows_others || !kind.is_ascii_uppercase() {
            return Err(damaged("something that is no message stands among its messages"));
        }
        Ok(())
    }

    fn take(&mut self, kind: u8, body: &[u8], builder: &mut Builder<'_>) -> Result<(), Error> {
        match (kind, body) {
            (b'D', [low, high, data @ ..]) => self.data(u16::from_le_bytes([*low, *high]), data, builder),
            (b'A', [instance, low, high, topic @ ..]) => {
                let subscription = self.subscribe(&String::from_utf8_lossy(topic), *instance, builder)?;
                self.subscriptions.insert(u16::from_le_bytes([*low, *high]), subscription);
                Ok(())
            }
            (b'F', _) => self.define(&String::from_utf8_lossy(body)),
            (b'B', _) if body.len() >= 40 => {
                let incompatible = little_endian(&body[8..16]);
                if incompatible > 1 {
                    return Err(Error::unsupported(format!(
                        "ULog with the incompatible flags {incompatible:#x}"
                    )));
                }
                let offsets = body[16..40].chunks(8).map(little_endian).rev();
                self.appended = offsets.filter(|&offset| offset > 0 && incompatible == 1).collect();
                Ok(())
            }
            (b'O', _) => {
                builder.lose();
                Ok(())
            }
            (b'D' | b'A' | b'B', _) => Err(damaged("a message is too short")),
            // Readers are to skip the kinds that they do not know.
            _ => Ok(()),
        }
    }

    fn define(&mut self, text: &str) -> Result<(), Error> {
        let field = |text: &str| {
            let (kind, name) = text.trim().split_once(' ')?;
            let (kind, length) = match kind.split_once('[') {
                Some((kind, length)) => (kind, Some(length.strip_suffix(']')?.parse().ok()?)),
                None => (kind, None),
            };
            Some(Field { kind: kind.to_owned(), length, name: name.to_owned() })
        };
        let parsed = text.split_once(':').and_then(|(name, fields)| {
            let fields = fields.split(';').filter(|each| !each.trim().is_empty()).map(field);
            Some((name.to_owned(), fields.collect::<Option<_>>()?))
        });
        let (name, fields) = parsed.ok_or_else(|| damaged(format_args!("`{text}` is no format")))?;
        self.formats.entry(name).or_insert(fields);
        Ok(())
    }

    fn fields(&self, format: &str) -> Result<&[Field], Error> {
        self.formats
            .get(format)
            .map(Vec::as_slice)
            .ok_or_else(|| damaged(format_args!("it does not define `{format}`")))
    }

    /// Notes the size of a type, and of all that it has in it.
    fn measure(&mut self, kind: &str, depth: usize) -> Result<usize, Error> {
        if let Some(size) = self.size(kind) {
            return Ok(size);
        } else if depth > DEEPEST {
            return Err(damaged(format_args!("its formats nest more than {DEEPEST} deep")));
        }
        let parts = Vec::from_iter(self.fields(kind)?.iter().map(|field| (field.kind.clone(), field.length)));
        let mut size = 0_usize;
        for (part, length) in parts {
            size = size.saturating_add(self.measure(&part, depth + 1)?.saturating_mul(length.unwrap_or(1)));
        }
        if !(1..=LARGEST_MESSAGE).contains(&size) {
            return Err(damaged(format_args!("no message can have the size of `{kind}`")));
        }
        self.sizes.insert(kind.to_owned(), size);
        Ok(size)
    }

    fn size(&self, kind: &str) -> Option<usize> {
        Scalar::named(kind).map(Scalar::size).or_else(|| self.sizes.get(kind).copied())
    }

    /// Each field of a format that was measured, with its offset and the size of one element.
    fn laid_out(&self, format: &str) -> Result<impl Iterator<Item = (&Field, usize, usize)>, Error> {
        Ok(self.fields(format)?.iter().scan(0, |offset, field| {
            let size = self.size(&field.kind)?;
            let own = *offset;
            *offset += size * field.length.unwrap_or(1);
            Some((field, own, size))
        }))
    }

    fn subscribe(
        &mut self,
        topic: &str,
        instance: u8,
        builder: &mut Builder<'_>,
    ) -> Result<Subscription, Error> {
        let size = self.measure(topic, 0)?;
        let timestamp =
            self.laid_out(topic)?.find(|(field, _, size)| field.name == "timestamp" && *size == 8);
        let (_, timestamp, _) =
            timestamp.ok_or_else(|| damaged(format_args!("`{topic}` has no timestamp")))?;
        let numbered = format!("{topic}[{instance}]");
        let mut names = Vec::new();
        if instance == 0 {
            names.push(topic);
        }
        if instance > 0 || !builder.wanted_after(&numbered).is_empty() {
            names.push(&numbered);
        }
        let mut subscription = Subscription { sources: Vec::new(), timestamp, size, picks: Vec::new() };
        for name in names {
            let source = builder.source(name)?;
            subscription.sources.push(source);
            self.declare(topic, (name, 0), source, &mut subscription.picks, builder)?;
        }
        Ok(subscription)
    }

    /// Declares the fields of a format that lies at `base`, under the name `prefix`.
    fn declare(
        &self,
        format: &str,
        (prefix, base): (&str, usize),
        source: Source,
        picks: &mut Vec<Pick>,
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        for (field, offset, size) in
            self.laid_out(format)?.filter(|(field, ..)| !field.name.starts_with("_padding"))
        {
            let name = format!("{prefix}.{}", field.name);
            let offset = base + offset;
            let elements = match field.length {
                Some(size) if field.kind == "char" => {
                    let column = builder.declare(source, &name, "text")?;
                    picks.extend(column.map(|column| Pick { column, offset, size, scalar: None }));
                    continue;
                }
                Some(length) => {
                    let element = |index| (format!("{name}[{index}]"), offset + index * size);
                    builder.elements(&name, Some(length)).into_iter().map(element).collect()
                }
                None => vec![(name, offset)],
            };
            for (name, offset) in elements {
                match Scalar::named(&field.kind) {
                    None => self.declare(&field.kind, (&name, offset), source, picks, builder)?,
                    scalar => {
                        let column = builder.declare(source, &name, field.kind.trim_end_matches("_t"))?;
                        picks.extend(column.map(|column| Pick { column, offset, size, scalar }));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn data(&self, id: u16, data: &[u8], builder: &mut Builder<'_>) -> Result<(), Error> {
        let Some(subscription) = self.subscriptions.get(&id) else {
            // A subscription that a dropout swallowed leaves its messages without a meaning.
            builder.lose();
            return Ok(());
        };
        let bytes = |offset: usize, size: usize| {
            data.get(offset..offset + size).ok_or_else(|| damaged("a message is too short"))
        };
        let time = match little_endian(bytes(subscription.timestamp, 8)?) {
            // A message that was never stamped has only its place in the file.
            0 => builder.latest(),
            time => time,
        };
        builder.message(subscription.sources[0], time)?;
        subscription.sources[1..].iter().for_each(|&source| builder.also_from(source));
        for pick in &subscription.picks {
            let bytes = bytes(pick.offset, pick.size)?;
            match pick.scalar {
                Some(scalar) => builder.put(pick.column, scalar.value(little_endian(bytes))),
                None => {
                    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
                    builder.put(pick.column, Value::Text(&String::from_utf8_lossy(text)));
                }
            }
        }
        Ok(())
    }
}
