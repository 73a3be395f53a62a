//! Logs in JSON: an object for each row, or an array for each signal.

mod fields;
mod series;

use std::io::Read;

use certes_base::Budget;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, JsonValue};

use self::fields::{Fault, Fields};
use self::series::Series;
use crate::open::read_some;
use crate::{Cell, Error, Habits, Options, Rows};

const CHUNK: usize = 1 << 18;
/// A row is held whole, and so is a file with an array for each signal.
const LONGEST_VALUE: usize = 1 << 30;

struct JsonRows<R> {
    text: Text<R>,
    fields: Fields,
    /// Where the values are, if the file is one object with an array for each signal.
    series: Option<Series>,
    line: usize,
}

/// The part of the input that is in memory.
struct Text<R> {
    input: R,
    bytes: Vec<u8>,
    /// How many of the bytes are done with.
    used: usize,
    /// The line of the first byte that is not.
    line: usize,
    /// Arrays of rows that are open.
    depth: usize,
    budget: Budget,
    is_live: bool,
}

pub(crate) fn open<R: Read>(
    input: R,
    options: &Options,
    budget: &Budget,
) -> Result<impl Rows + use<R>, Error> {
    let mut text = Text {
        input,
        bytes: Vec::new(),
        used: 0,
        line: 1,
        depth: 0,
        budget: budget.clone(),
        is_live: options.is_live,
    };
    let mut fields = Fields::new(options);
    if !text.skip_to_row()? {
        return Err(Error::Empty);
    }
    let mut series = None;
    if text.depth == 0 && !options.is_live {
        // An error here is met again, and reported, when the row is read.
        let length = text.parse(|parser| Ok(parser.next_skip()?));
        match length {
            Ok(length) if text.ends_after(length)? => {
                series =
                    Series::find(text.rest(), options, &mut fields).map_err(|fault| text.explain(fault))?;
            }
            Err(stopped @ (Error::Stopped(_) | Error::Io(_))) => return Err(stopped),
            _ => {}
        }
    }
    Ok(JsonRows { line: text.line, text, fields, series })
}

/// Python writes a bare `NaN` or `Infinity`, which strict JSON lacks.
fn parser(bytes: &[u8]) -> Jiter<'_> {
    Jiter::new(bytes).with_allow_inf_nan()
}

fn is_cut_off(error: &JiterError) -> bool {
    use JsonErrorType::{
        EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
    };
    matches!(
        error.error_type,
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue
        )
    )
}

fn lines_in(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

impl<R: Read> Text<R> {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.used..]
    }

    fn consume(&mut self, length: usize) {
        self.line += lines_in(&self.rest()[..length]);
        self.used += length;
    }

    /// Reads more, and says whether there was any. It doubles what is held, so a long value is parsed in linear time.
    fn fill(&mut self) -> Result<bool, Error> {
        self.bytes.drain(..self.used);
        self.used = 0;
        let held = self.bytes.len();
        if held >= LONGEST_VALUE {
            let message = format!("this value is longer than the limit of {} GiB", LONGEST_VALUE >> 30);
            return Err(Error::line(self.line, message));
        }
        self.budget.check()?;
        self.budget.check_memory(2 * held)?;
        if self.is_live {
            return Ok(read_some(&mut self.input, &mut self.bytes)? > 0);
        }
        Ok(self.input.by_ref().take(held.max(CHUNK) as u64).read_to_end(&mut self.bytes)? > 0)
    }

    /// Skips what may stand between rows: blanks, an array's punctuation, and lines of comment.
    fn skip_to_row(&mut self) -> Result<bool, Error> {
        let mut is_in_comment = false;
        loop {
            let Some(&byte) = self.rest().first() else {
                if self.fill()? {
                    continue;
                }
                if self.depth > 0 {
                    return Err(Error::line(
                        self.line,
                        "this is not JSON: the array of rows is never closed",
                    ));
                }
                return Ok(false);
            };
            match byte {
                b'\n' | b'\r' => is_in_comment = false,
                _ if is_in_comment => {}
                b'#' | b'/' => is_in_comment = true,
                b' ' | b'\t' | b',' => {}
                b'[' if self.depth == 0 => self.depth = 1,
                b']' if self.depth == 1 => self.depth = 0,
                b'{' => return Ok(true),
                _ => return Err(Error::line(self.line, "each row must be a JSON object")),
            }
            self.consume(1);
        }
    }

    /// Runs `read` on the next value, again with more text if that ends inside it. Gives the value's length.
    fn parse(&mut self, mut read: impl FnMut(&mut Jiter<'_>) -> Result<(), Fault>) -> Result<usize, Error> {
        loop {
            let mut parser = parser(self.rest());
            match read(&mut parser) {
                Ok(()) => return Ok(parser.current_index()),
                Err(Fault::Syntax(error)) if is_cut_off(&error) && self.fill()? => {}
                Err(fault) => return Err(self.explain(fault)),
            }
        }
    }

    /// Whether only blanks follow the next `length` bytes.
    fn ends_after(&mut self, length: usize) -> Result<bool, Error> {
        while self.rest()[length..].trim_ascii().is_empty() {
            if !self.fill()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Syntax(error) => {
                let before = self.rest()[..error.index.min(self.rest().len())].trim_ascii_end();
                Error::line(self.line + lines_in(before), format!("this is not JSON: {}", error.error_type))
            }
            Fault::Meaning(message) => Error::line(self.line, message),
        }
    }
}

impl<R: Read> Rows for JsonRows<R> {
    fn columns(&self) -> &[String] {
        self.fields.columns()
    }

    fn advance(&mut self) -> Result<bool, Error> {
        if let Some(series) = &mut self.series {
            return series
                .advance(self.text.rest(), &mut self.fields)
                .map_err(|fault| self.text.explain(fault));
        }
        if !self.text.skip_to_row()? {
            return Ok(false);
        }
        self.line = self.text.line;
        let length = self.text.parse(|parser| {
            self.fields.start_row();
            self.fields.read("", parser)
        })?;
        self.text.consume(length);
        Ok(true)
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.fields.cell(column)
    }

    fn line(&self) -> usize {
        self.line
    }

    fn habits(&self) -> Habits {
        Habits { may_grow: true, ..Habits::default() }
    }
}

impl Cell<'_> {
    /// The cell as JSON: a string unless it was [kept whole](Options::with_values_whole). A NaN inside it is null.
    pub fn to_json(self) -> serde_json::Value {
        match self {
            Self::Empty | Self::Unknown("") => serde_json::Value::Null,
            Self::Json(text) if let Ok(value) = JsonValue::parse(text.as_bytes(), true) => converted(&value),
            _ => self.text().into(),
        }
    }
}

/// The parser limits nesting, which bounds this recursion.
fn converted(value: &JsonValue<'_>) -> serde_json::Value {
    match value {
        JsonValue::Null => serde_json::Value::Null,
        JsonValue::Bool(truth) => (*truth).into(),
        JsonValue::Int(whole) => (*whole).into(),
        JsonValue::BigInt(whole) => whole.to_string().into(),
        JsonValue::Float(real) if real.is_infinite() => real.to_string().into(),
        JsonValue::Float(real) => (*real).into(),
        JsonValue::Str(text) => text.as_ref().into(),
        JsonValue::Array(items) => items.iter().map(converted).collect(),
        JsonValue::Object(members) => {
            members.iter().map(|(key, member)| (key.as_ref(), converted(member))).collect()
        }
    }
}
