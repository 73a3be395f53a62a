//! CAN frames in the text of `candump` and of Vector's ASC.

use std::collections::HashMap;
use std::io::BufRead;

use super::builder::{Builder, Column, EVENT, Source, Value};
use super::dbc::Database;
use super::scalar::big_endian;
use super::{Ending, Kind};
use crate::Error;

const LONGEST_LINE: usize = 1 << 20;
const SECOND: u64 = 1_000_000_000;
/// SocketCAN marks an error frame with this bit of its identifier.
const ERROR_FLAG: u32 = 1 << 29;
const LARGEST_PAYLOAD: usize = 64;

#[derive(Default)]
pub(super) struct Frame {
    time: u64,
    pub(super) channel: String,
    pub(super) id: u32,
    pub(super) is_extended: bool,
    is_remote: bool,
    is_error: bool,
    pub(super) data: Vec<u8>,
}

/// What a line of text is.
enum Line {
    Frame,
    /// A header, a comment, or an event that is no frame.
    Other,
}

/// The wanted columns that every frame has.
struct Columns {
    source: Source,
    /// `id`, `data`, `length`, `channel`, `extended`, `remote` and `error`.
    whole: [Option<Column>; 7],
    bytes: Vec<(usize, Column)>,
}

pub(super) fn read(mut input: impl BufRead, kind: Kind, builder: &mut Builder<'_>) -> Result<Ending, Error> {
    let columns = Columns::declare(builder)?;
    let mut database = builder.options.dbc.clone().map(|file| Database::read(&file, builder)).transpose()?;
    let mut asc = Asc { radix: 16, is_relative: false, latest: 0 };
    let mut frame = Frame::default();
    let mut lengths = HashMap::new();
    let mut order = Order::default();
    let mut bytes = Vec::new();
    for number in 1.. {
        let is_last = !next_line(&mut input, &mut bytes)?;
        if is_last && bytes.is_empty() {
            break;
        }
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        let parsed = if kind == Kind::Asc { asc.line(text, &mut frame) } else { candump(text, &mut frame) };
        // A last line with no end may have lost some of its data, unless it is as long as its like.
        match parsed {
            Some(Line::Other) => continue,
            Some(Line::Frame) => {
                let usual = lengths.insert(frame.id, frame.data.len());
                if is_last && usual.is_some_and(|usual| usual > frame.data.len()) {
                    return Ok(Ending::CutOff);
                }
            }
            None if is_last => return Ok(Ending::CutOff),
            None => return Err(Error::line(number, format!("`{text}` is not a CAN frame with its time"))),
        }
        order.see(&frame, kind).ok_or_else(|| {
            Error::line(number, "the clock jumps back: split the runs into files, and record absolute times")
        })?;
        builder.message(columns.source, frame.time)?;
        columns.put(&frame, builder);
        if let Some(database) = &mut database
            && !frame.is_remote
            && !frame.is_error
        {
            database.decode(&frame, number, builder)?;
        }
    }
    Ok(Ending::Whole)
}

/// Reads a line without its end, which is LF, CR or both. Says whether it had one, or was too long to tell.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> std::io::Result<bool> {
    line.clear();
    while line.len() < LONGEST_LINE {
        let buffered = input.fill_buf()?;
        let length = buffered.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(buffered.len());
        let end = buffered.get(length).copied();
        line.extend_from_slice(&buffered[..length]);
        input.consume(length + usize::from(end.is_some()));
        if end == Some(b'\r') && input.fill_buf()?.starts_with(b"\n") {
            input.consume(1);
        }
        if end.is_some() || length == 0 {
            return Ok(end.is_some());
        }
    }
    Ok(true)
}

/// Frames of several interfaces may be written a little out of order.
#[derive(Default)]
struct Order {
    latest: u64,
    latest_channel: String,
    starts_at_zero: bool,
    frames: u64,
    late: u64,
}

impl Order {
    /// `None` where the times are those of a second run, or are the pauses that `candump -td` prints from 0.
    fn see(&mut self, frame: &Frame, kind: Kind) -> Option<()> {
        self.starts_at_zero |= self.frames == 0 && frame.time == 0 && kind == Kind::Candump;
        self.frames += 1;
        if frame.time >= self.latest {
            self.latest = frame.time;
            self.latest_channel.clone_from(&frame.channel);
            return Some(());
        }
        self.late += 1;
        let is_mostly_late = self.late >= 3 && 2 * self.late > self.frames;
        let is_a_pause = self.starts_at_zero && frame.channel == self.latest_channel;
        (self.latest - frame.time <= SECOND / 10 && !is_mostly_late && !is_a_pause).then_some(())
    }
}

impl Columns {
    fn declare(builder: &mut Builder<'_>) -> Result<Self, Error> {
        let source = builder.silent_source("frames");
        let mut whole = [None; 7];
        for (column, name) in
            whole.iter_mut().zip(["id", "data", "length", "channel", "extended", "remote", "error"])
        {
            *column = builder.declare(source, name, EVENT)?;
        }
        let mut bytes = Vec::new();
        for index in builder.wanted_elements("data").into_iter().filter(|&index| index < LARGEST_PAYLOAD) {
            bytes.extend(
                builder.declare(source, &format!("data[{index}]"), EVENT)?.map(|column| (index, column)),
            );
        }
        Ok(Self { source, whole, bytes })
    }

    fn put(&self, frame: &Frame, builder: &mut Builder<'_>) {
        let [id, data, length, channel, extended, remote, error] = self.whole;
        let mut put =
            |column: Option<Column>, value| column.into_iter().for_each(|column| builder.put(column, value));
        put(channel, Value::Text(&frame.channel));
        put(error, Value::Truth(frame.is_error));
        if frame.is_error {
            return;
        }
        put(id, Value::Unsigned(frame.id.into()));
        put(length, Value::Unsigned(frame.data.len() as u64));
        put(extended, Value::Truth(frame.is_extended));
        put(remote, Value::Truth(frame.is_remote));
        for &(index, column) in &self.bytes {
            put(
                frame.data.get(index).map(|_| column),
                Value::Unsigned(frame.data.get(index).copied().unwrap_or(0).into()),
            );
        }
        match (data, frame.data.len()) {
            (Some(column), 1..=8) => builder.put(column, Value::Unsigned(big_endian(&frame.data))),
            // No number that a requirement can write is as long.
            (Some(column), 9..) => builder.put(column, Value::Unknown),
            _ => {}
        }
    }
}

/// Seconds with up to nine decimals, exactly.
fn nanoseconds(text: &str) -> Option<u64> {
    let (seconds, decimals) = text.split_once('.')?;
    let scale = 10_u64.pow(9_u32.checked_sub(decimals.len().try_into().ok()?)?);
    seconds.parse::<u64>().ok()?.checked_mul(SECOND)?.checked_add(decimals.parse::<u64>().ok()? * scale)
}

/// Takes `length` bytes, each of which is a word.
fn take_bytes<'w>(
    words: impl Iterator<Item = &'w str>,
    length: usize,
    radix: u32,
    frame: &mut Frame,
) -> Option<Line> {
    frame.data.extend(words.take(length).map_while(|word| u8::from_str_radix(word, radix).ok()));
    (frame.data.len() == length).then_some(Line::Frame)
}

impl Frame {
    fn start(&mut self, time: u64, channel: &str) {
        self.time = time;
        channel.clone_into(&mut self.channel);
        self.data.clear();
        self.is_remote = false;
        self.is_error = false;
    }
}

/// `(1.5) can0 1A0#F07A`, as `candump -l` writes it, or `(1.5) can0 1A0 [2] F0 7A`, as `candump -ta` prints it.
fn candump(text: &str, frame: &mut Frame) -> Option<Line> {
    if text.is_empty() {
        return Some(Line::Other);
    }
    let (time, rest) = text.strip_prefix('(')?.split_once(')')?;
    let time = nanoseconds(time).or_else(|| {
        let civil = time.parse::<jiff::civil::DateTime>().ok()?;
        jiff::tz::Offset::UTC.to_timestamp(civil).ok()?.as_nanosecond().try_into().ok()
    })?;
    let mut words = rest.split_whitespace();
    frame.start(time, words.next()?);
    // With `-x`, the direction and two flags stand before the identifier.
    let first =
        words.next().and_then(|word| if matches!(word, "RX" | "TX") { words.nth(2) } else { Some(word) })?;
    let (id, data) = first.split_once('#').map_or((first, None), |(id, data)| (id, Some(data)));
    frame.id = u32::from_str_radix(id, 16).ok()?;
    frame.is_extended = id.len() > 3;
    frame.is_error = frame.id & ERROR_FLAG != 0;
    let Some(data) = data else {
        let length = words.next()?.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
        frame.is_remote = rest.ends_with("remote request");
        return take_bytes(words, if frame.is_remote { 0 } else { length }, 16, frame);
    };
    // A second frame on the line would be lost.
    if words.any(|word| word.contains('#')) {
        return None;
    }
    frame.is_remote = data.starts_with(['R', 'r']);
    let digits = match data.strip_prefix('#') {
        _ if frame.is_remote => "",
        // CAN FD has a digit of flags first.
        Some(flagged) => flagged.get(1..)?,
        None => data.split('_').next()?,
    };
    let pairs = (0..digits.len()).step_by(2).map_while(|at| digits.get(at..at + 2));
    take_bytes(pairs, digits.len().div_ceil(2), 16, frame)
}

/// What an ASC file's header has said.
struct Asc {
    radix: u32,
    /// Whether each time counts from the event before.
    is_relative: bool,
    latest: u64,
}

impl Asc {
    fn line(&mut self, text: &str, frame: &mut Frame) -> Option<Line> {
        let words = Vec::from_iter(text.split_whitespace());
        if let ["base", base, rest @ ..] = &words[..] {
            self.radix = if *base == "dec" { 10 } else { 16 };
            self.is_relative = rest.contains(&"relative");
        }
        let is_direction = |word: &str| word.eq_ignore_ascii_case("rx") || word.eq_ignore_ascii_case("tx");
        let Some(time) = words.first().and_then(|word| nanoseconds(word)) else {
            return (text.starts_with("//") || !words.iter().any(|word| is_direction(word)))
                .then_some(Line::Other);
        };
        self.latest = if self.is_relative { self.latest.checked_add(time)? } else { time };
        let is_channel = |word: &str| word.parse::<u8>().is_ok();
        match words[1..] {
            [channel, word, ..] | ["CANFD", channel, _, word, ..]
                if word.eq_ignore_ascii_case("ErrorFrame") =>
            {
                frame.start(self.latest, channel);
                frame.is_error = true;
                Some(Line::Frame)
            }
            ["CANFD", channel, direction, id, ref rest @ ..] if is_direction(direction) => {
                frame.start(self.latest, channel);
                self.identify(id, &words, frame)?;
                // The message's name may stand before its two flags and its DLC.
                let is_named = !matches!(*rest.first()?, "0" | "1");
                let mut rest = rest.iter().copied().skip(3 + usize::from(is_named));
                let length = rest.next()?.parse().ok()?;
                take_bytes(rest, length, self.radix, frame)
            }
            [channel, id, direction, ref rest @ ..] if is_channel(channel) && is_direction(direction) => {
                frame.start(self.latest, channel);
                self.identify(id, &words, frame)?;
                frame.is_remote = rest.first()?.eq_ignore_ascii_case("r");
                let length = if frame.is_remote {
                    0
                } else {
                    usize::from_str_radix(rest.get(1)?, self.radix).ok()?.min(8)
                };
                take_bytes(rest.iter().copied().skip(2), length, self.radix, frame)
            }
            _ => Some(Line::Other),
        }
    }

    /// A frame that is logged by its name has its number at the end, as `ID = 416`.
    fn identify(&self, word: &str, all: &[&str], frame: &mut Frame) -> Option<()> {
        let stated = all.windows(3).find(|three| three[..2] == ["ID", "="]).map(|three| (three[2], 10));
        let (word, radix) = stated.unwrap_or((word, self.radix));
        frame.is_extended = word.ends_with(['x', 'X']);
        frame.id = u32::from_str_radix(word.trim_end_matches(['x', 'X']), radix).ok()?;
        Some(())
    }
}
