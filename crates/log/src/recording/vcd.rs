//! Value change dumps, as Verilog's and VHDL's simulators write them.

use std::collections::HashMap;
use std::io::BufRead;

use super::Ending;
use super::builder::Builder;
use super::waveform::{Sort, Wire};
use crate::Error;

const LONGEST_WORD: usize = 1 << 24;
const UNITS: [&str; 6] = ["fs", "ps", "ns", "us", "ms", "s"];

/// A dump is words with blanks between them, and its lines mean nothing.
struct Words<R> {
    input: R,
    line: usize,
    /// Whether the input ended within a word, which is then not given.
    is_cut_off: bool,
}

impl<R: BufRead> Words<R> {
    /// Reads the next word, or says that there is none.
    fn next(&mut self, word: &mut Vec<u8>) -> Result<bool, Error> {
        word.clear();
        loop {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() {
                // A word that is whole as it stands needs no blank after it.
                self.is_cut_off = !word.is_empty() && word != b"$end";
                return Ok(word == b"$end");
            }
            let blanks = if word.is_empty() {
                bytes.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
            } else {
                0
            };
            self.line += bytes[..blanks].iter().filter(|&&byte| byte == b'\n').count();
            let length = bytes[blanks..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            word.extend_from_slice(&bytes[blanks..blanks + length]);
            let is_whole = blanks + length < bytes.len();
            self.input.consume(blanks + length);
            if is_whole {
                return Ok(true);
            } else if word.len() > LONGEST_WORD {
                return Err(self.error("this word is longer than the limit of 16 MiB"));
            }
        }
    }

    /// The words of a command, up to its `$end`. `None` if the input ends first.
    fn arguments(&mut self) -> Result<Option<Vec<String>>, Error> {
        let mut all = Vec::new();
        let mut word = Vec::new();
        while self.next(&mut word)? {
            if word == b"$end" {
                return Ok(Some(all));
            }
            all.push(String::from_utf8_lossy(&word).into_owned());
        }
        Ok(None)
    }

    fn error(&self, message: impl AsRef<str>) -> Error {
        Error::line(self.line, message)
    }
}

pub(super) fn read(input: impl BufRead, builder: &mut Builder<'_>) -> Result<Ending, Error> {
    builder.expect_only_changes();
    let mut words = Words { input, line: 1, is_cut_off: false };
    let mut wires = definitions(&mut words, builder)?;
    wires.values_mut().for_each(|wire| drop(wire.take_if(|wire| !wire.is_needed(builder))));

    let mut time = None;
    let mut word = Vec::new();
    let mut identifier = Vec::new();
    let mut is_dumping_all = false;
    while words.next(&mut word)? {
        builder.pace()?;
        let (&first, rest) = word.split_first().unwrap_or((&b'?', &[]));
        let (identifier, value) = match first.to_ascii_lowercase() {
            b'#' => {
                let next = str::from_utf8(rest).ok().and_then(|digits| digits.parse().ok());
                time = Some(
                    next.filter(|&next| Some(next) >= time)
                        .ok_or_else(|| words.error("this is no time after the last"))?,
                );
                time.into_iter().for_each(|time| builder.reach(time));
                continue;
            }
            b'$' if word == b"$comment" => {
                words.is_cut_off |= words.arguments()?.is_none();
                continue;
            }
            b'$' => {
                is_dumping_all = word.starts_with(b"$dump");
                // Simulators dump every variable as `x` here, but for the reals, and a dump may be written by hand.
                if word == b"$dumpoff" {
                    let mut all = wires.values().flatten().filter(|wire| !wire.is_event());
                    all.try_for_each(|wire| wire.change(time.unwrap_or(0), b"x", None, builder))?;
                }
                continue;
            }
            b'b' | b'r' | b's' if !words.next(&mut identifier)? => return Ok(Ending::CutOff),
            b'b' | b'r' | b's' => (&identifier[..], rest),
            b'0' | b'1' | b'x' | b'z' | b'u' | b'w' | b'l' | b'h' | b'-' => (rest, &word[..1]),
            b'p' => return Err(Error::unsupported("the extended VCD of `$dumpports`")),
            _ => return Err(words.error("this is no change of a value")),
        };
        let wire = wires
            .get(identifier)
            .ok_or_else(|| words.error("this changes a variable that was not declared"))?;
        // Where all variables are dumped, so are the events, which did not happen then.
        if let Some(wire) = wire.as_ref().filter(|wire| !(is_dumping_all && wire.is_event())) {
            let real = first
                .eq_ignore_ascii_case(&b'r')
                .then(|| String::from_utf8_lossy(value).parse().unwrap_or(f64::NAN));
            wire.change(time.unwrap_or(0), value, real, builder)?;
        }
    }
    Ok(if words.is_cut_off { Ending::CutOff } else { Ending::Whole })
}

/// Reads the header, and gives each identifier's variables.
fn definitions(
    words: &mut Words<impl BufRead>,
    builder: &mut Builder<'_>,
) -> Result<HashMap<Vec<u8>, Option<Wire>>, Error> {
    let mut wires: HashMap<_, Option<Wire>> = HashMap::new();
    let mut scopes = Vec::new();
    let mut has_timescale = false;
    let mut command = Vec::new();
    while words.next(&mut command)?
        && let Some(arguments) = words.arguments()?
    {
        builder.pace()?;
        match (command.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&command), &arguments[..]) {
            (b"$enddefinitions", _) if has_timescale || builder.is_listing() => return Ok(wires),
            (b"$enddefinitions", _) => {
                return Err(words.error("the dump has no $timescale, so its times have no unit"));
            }
            (b"$timescale", _) => {
                builder.count_in(
                    femtoseconds(&arguments.concat()).ok_or_else(|| words.error("this is no timescale"))?,
                );
                has_timescale = true;
            }
            (b"$scope", [_, name @ ..]) => scopes.push(name.concat().replace('\\', "")),
            (b"$upscope", _) => drop(scopes.pop()),
            (b"$var", [kind, width, identifier, reference @ ..]) if let Ok(width) = width.parse::<u32>() => {
                let sort = match &**kind {
                    "real" | "realtime" | "shortreal" | "real_parameter" => Sort::Real,
                    "string" => Sort::Text,
                    "event" => Sort::Event,
                    kind => Sort::Bits {
                        is_signed: ["integer", "int", "shortint", "longint", "byte"].contains(&kind),
                    },
                };
                let wire = wires.entry(identifier.clone().into_bytes()).or_default().get_or_insert_default();
                wire.declare(&scopes, &reference.concat(), (sort, width as usize), builder)?;
            }
            (b"$var", _) => {
                return Err(words.error("a variable needs a type, a width, an identifier and a name"));
            }
            ([b'$', ..], _) => {}
            _ => return Err(words.error("this is no command of a VCD's header")),
        }
    }
    Err(words.error("the dump ends within its header"))
}

/// The length of a timescale such as `10ps`.
fn femtoseconds(text: &str) -> Option<u128> {
    let (factor, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let thousands = UNITS.iter().position(|own| own.eq_ignore_ascii_case(unit))?;
    let factor = factor
        .strip_suffix(".0")
        .unwrap_or(factor)
        .parse::<u16>()
        .ok()
        .filter(|&factor| (1..=1000).contains(&factor))?;
    Some(u128::from(factor) * 1000_u128.pow(thousands as u32))
}
