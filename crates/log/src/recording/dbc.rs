//! The named signals in CAN frames, as a DBC file lays them out.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use can_dbc::{
    AttributeValue, ByteOrder, Dbc, Message, MessageId, MultiplexIndicator, SignalExtendedValueType,
    ValueType,
};
use rust_decimal::Decimal;

use super::builder::{Builder, Column, Source, Value};
use super::can::Frame;
use super::scalar::{Scalar, sign_extended};
use crate::{Error, Setting};

/// Multiplexers may select one another this deep.
const DEEPEST: usize = 16;

/// By each frame's identifier, and whether that is an extended one.
pub(super) struct Database(HashMap<(u32, bool), Layout>);

struct Layout {
    source: Source,
    signals: Vec<Signal>,
    /// Its name, if it or one of its signals is wanted.
    wanted: Option<String>,
    /// The channel that it has come on.
    channel: Option<String>,
}

struct Signal {
    column: Option<Column>,
    start: usize,
    width: u32,
    is_big_endian: bool,
    is_signed: bool,
    float: Option<Scalar>,
    factor: f64,
    offset: f64,
    names: HashMap<i64, String>,
    /// The signal that says whether a frame has this one, and its values for which it does.
    multiplexer: Option<(usize, Vec<RangeInclusive<u64>>)>,
}

impl Database {
    pub(super) fn read(file: &Path, builder: &mut Builder<'_>) -> Result<Self, Error> {
        let about_file = |why: &dyn std::fmt::Display| {
            let why = Vec::from_iter(why.to_string().split_whitespace().map(str::to_owned)).join(" ");
            Error::recording(format!("cannot read {} as DBC: {why}", file.display()))
        };
        let bytes = std::fs::read(file).map_err(|why| about_file(&why))?;
        let dbc =
            Dbc::try_from(&*encoding_rs::WINDOWS_1252.decode(&bytes).0).map_err(|why| about_file(&why))?;
        let mut layouts = HashMap::new();
        for message in &dbc.messages {
            let name = message_name(&dbc, message);
            let source = builder.source(name)?;
            let signals =
                message.signals.iter().map(|signal| Signal::new(&dbc, message, signal, source, builder));
            let signals: Vec<_> = signals.collect::<Result<_, _>>()?;
            let is_wanted = builder.wants(name) || signals.iter().any(|signal| signal.column.is_some());
            let layout =
                Layout { source, signals, wanted: is_wanted.then(|| name.to_owned()), channel: None };
            let key = match message.id {
                MessageId::Standard(id) => (id.into(), id > 0x7ff),
                MessageId::Extended(id) => (id & 0x1fff_ffff, true),
            };
            layouts.insert(key, layout);
        }
        Ok(Self(layouts))
    }

    pub(super) fn decode(
        &mut self,
        frame: &Frame,
        line: usize,
        builder: &mut Builder<'_>,
    ) -> Result<(), Error> {
        let chosen = &builder.options.channels;
        let is_chosen = chosen.is_empty() || chosen.contains(&frame.channel);
        let Some(layout) = self.0.get_mut(&(frame.id, frame.is_extended)).filter(|_| is_chosen) else {
            return Ok(());
        };
        // An identifier means something else on another bus.
        let channel = layout.channel.get_or_insert_with(|| frame.channel.clone());
        if let Some(name) = layout.wanted.as_ref().filter(|_| *channel != frame.channel) {
            let message =
                format!("`{name}` comes on the channels {channel} and {}: say which is meant", frame.channel);
            return Err(Error::unsettled(line, message, Setting::Channel));
        }
        builder.also_from(layout.source);
        for signal in &layout.signals {
            let Some(column) = signal.column else { continue };
            // A frame that is too short says neither what a signal is, nor that it is as before.
            match (layout.has(signal, &frame.data, 0), signal.raw(&frame.data)) {
                (Some(false), _) => {}
                (Some(true), Some(raw)) => builder.put(column, signal.value(raw)),
                _ => builder.put(column, Value::Unknown),
            }
        }
        Ok(())
    }
}

impl Layout {
    /// Whether the multiplexers select a signal in this frame.
    fn has(&self, signal: &Signal, data: &[u8], depth: usize) -> Option<bool> {
        let Some((multiplexer, ranges)) = &signal.multiplexer else { return Some(true) };
        let multiplexer = self.signals.get(*multiplexer).filter(|_| depth < DEEPEST)?;
        if !self.has(multiplexer, data, depth + 1)? {
            return Some(false);
        }
        let selector = multiplexer.raw(data)?;
        Some(ranges.iter().any(|range| range.contains(&selector)))
    }
}

impl Signal {
    fn new(
        dbc: &Dbc,
        message: &Message,
        own: &can_dbc::Signal,
        source: Source,
        builder: &mut Builder<'_>,
    ) -> Result<Self, Error> {
        let long = || dbc.signal_attribute(message.id, &own.name, "SystemSignalLongSymbol");
        let name = format!("{}.{}", message_name(dbc, message), in_full(&own.name, long));
        let column =
            builder.declare(source, &name, if own.unit.is_empty() { "number" } else { &own.unit })?;
        if column.is_some() && !(1..=64).contains(&own.size) {
            return Err(Error::unsupported(format!("the signal {name} of {} bits", own.size)));
        }
        // The tables of a large database are not worth searching for the signals that are not wanted.
        let names =
            column.and_then(|_| dbc.value_descriptions_for_signal(message.id, &own.name)).unwrap_or_default();
        Ok(Self {
            column,
            start: own.start_bit.min(u32::MAX.into()) as usize,
            width: own.size.clamp(1, 64) as u32,
            is_big_endian: own.byte_order == ByteOrder::BigEndian,
            is_signed: own.value_type == ValueType::Signed,
            float: match column.and_then(|_| dbc.extended_value_type_for_signal(message.id, &own.name)) {
                Some(SignalExtendedValueType::IEEEfloat32Bit) => Some(Scalar::Single),
                Some(SignalExtendedValueType::IEEEdouble64bit) => Some(Scalar::Double),
                _ => None,
            },
            factor: own.factor,
            offset: own.offset,
            names: names.iter().map(|entry| (entry.id, entry.description.clone())).collect(),
            multiplexer: multiplexer(dbc, message, own),
        })
    }

    /// Its bits, unless the frame ends before them.
    fn raw(&self, data: &[u8]) -> Option<u64> {
        let mut bits = 0;
        for step in 0..self.width as usize {
            // A big-endian signal starts at its highest bit, and runs down each byte into the top of the next.
            let position = if self.is_big_endian {
                ((self.start ^ 7) + step) ^ 7
            } else {
                self.start + self.width as usize - 1 - step
            };
            bits = bits << 1 | u64::from(data.get(position / 8)? >> (position % 8) & 1);
        }
        Some(bits)
    }

    fn value(&self, raw: u64) -> Value<'_> {
        if let Some(Value::Real(real)) = self.float.map(|float| float.value(raw)) {
            return Value::Real(real * self.factor + self.offset);
        }
        let whole = if self.is_signed { sign_extended(raw, self.width).into() } else { i128::from(raw) };
        // In doubles, three times 0.1 would be above the 0.3 of a requirement.
        let exact = || {
            let [factor, offset] =
                [self.factor, self.offset].map(|number| number.to_string().parse::<Decimal>().ok());
            Decimal::try_from_i128_with_scale(whole, 0).ok()?.checked_mul(factor?)?.checked_add(offset?)
        };
        let Some(scaled) = exact() else { return Value::Real(whole as f64 * self.factor + self.offset) };
        let name = i64::try_from(whole).ok().and_then(|whole| self.names.get(&whole));
        let real = || scaled.to_string().parse().unwrap_or(f64::NAN);
        match (name, scaled.is_integer(), i64::try_from(scaled), u64::try_from(scaled)) {
            (Some(name), ..) => Value::Named(real(), name),
            (_, true, Ok(number), _) => Value::Signed(number),
            (_, true, _, Ok(number)) => Value::Unsigned(number),
            _ => Value::Real(real()),
        }
    }
}

/// A name of more than 32 characters is cut short, and stands whole in an attribute.
fn in_full<'a>(short: &'a str, long: impl FnOnce() -> Option<&'a AttributeValue>) -> &'a str {
    // Looking for one takes as long as the database is large.
    match (short.len() >= 32).then(long).flatten() {
        Some(AttributeValue::String(long)) if !long.is_empty() => long,
        _ => short,
    }
}

fn message_name<'a>(dbc: &'a Dbc, message: &'a Message) -> &'a str {
    in_full(&message.name, || dbc.message_attribute(message.id, "SystemMessageLongSymbol"))
}

fn multiplexer(
    dbc: &Dbc,
    message: &Message,
    own: &can_dbc::Signal,
) -> Option<(usize, Vec<RangeInclusive<u64>>)> {
    use MultiplexIndicator::{MultiplexedSignal, Multiplexor, MultiplexorAndMultiplexedSignal};
    // A multiplexer that is not there selects nothing that can be known.
    let position = |is_it: &dyn Fn(&can_dbc::Signal) -> bool| {
        message.signals.iter().position(is_it).unwrap_or(usize::MAX)
    };
    let stated = dbc
        .extended_multiplex
        .iter()
        .find(|each| each.message_id == message.id && each.signal_name == own.name);
    Some(match (stated, own.multiplexer_indicator) {
        (Some(stated), _) => {
            let ranges = stated.mappings.iter().map(|range| range.min_value..=range.max_value);
            (position(&|signal| signal.name == stated.multiplexor_signal_name), ranges.collect())
        }
        (None, MultiplexedSignal(value) | MultiplexorAndMultiplexedSignal(value)) => {
            (position(&|signal| signal.multiplexer_indicator == Multiplexor), vec![value..=value])
        }
        (None, _) => return None,
    })
}
