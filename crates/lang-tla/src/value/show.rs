//! Values as TLA+ text and as JSON.

use std::fmt::Write;

use certes_syntax::with_stack;
use serde_json::Value as Json;

use super::{Heap, Shape, Value};

/// Shared parts let a small value have a huge text.
const LONGEST: usize = 1 << 20;
const LONGEST_IN_MESSAGE: usize = 200;
/// JSON readers commonly refuse more than 128 levels.
const DEEPEST_JSON: usize = 48;
const UNLISTED: &str = "(too large to list)";

impl Heap {
    pub(crate) fn show(&self, value: Value) -> String {
        self.cut(value, LONGEST)
    }

    /// The text for a message, which may be cut short.
    pub(crate) fn brief(&self, value: Value) -> String {
        self.cut(value, LONGEST_IN_MESSAGE)
    }

    /// The text for a message, unless another value could have the same.
    pub(crate) fn brief_and_exact(&self, value: Value) -> Option<String> {
        Some(self.brief(value)).filter(|text| !text.ends_with('…') && !text.contains(UNLISTED))
    }

    /// The whole text, unless it is too long.
    pub(crate) fn whole(&self, value: Value) -> Option<String> {
        let mut text = String::new();
        self.write(value, &mut text, LONGEST).map(|()| text)
    }

    fn cut(&self, value: Value, limit: usize) -> String {
        let mut text = String::new();
        if self.write(value, &mut text, limit).is_none() {
            text.push('…');
        }
        text
    }

    /// A string or a model value as its bare name, and anything else as TLA+.
    pub(crate) fn key_text(&self, key: Value) -> String {
        self.as_text(key).map_or_else(|| self.show(key), String::from)
    }

    fn write(&self, value: Value, out: &mut String, limit: usize) -> Option<()> {
        if out.len() > limit {
            return None;
        } else if let Some(text) = self.as_text(value) {
            let escapes =
                [("\\", r"\\"), ("\"", "\\\""), ("\n", r"\n"), ("\t", r"\t"), ("\r", r"\r"), ("\x0c", r"\f")];
            let escaped =
                escapes.iter().fold(text.into_owned(), |text, (raw, escape)| text.replace(raw, escape));
            return write!(out, "\"{escaped}\"").ok();
        } else if let Some(number) = self.as_integer(value) {
            return write!(out, "{number}").ok();
        }
        let (shape, items) = self.open(value);
        let is_field = |key| {
            let is_word = |name: &str| name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
            self.as_text(key).is_some_and(|name| is_word(&name) && name.contains(char::is_alphabetic))
        };
        let keys = self.as_function(value).and_then(|(keys, _)| keys);
        let is_record = keys.is_some_and(|keys| keys.iter().all(is_field));
        let (open, separator, close) = match shape {
            Shape::Set => ("{", ", ", "}"),
            Shape::Sequence => ("<<", ", ", ">>"),
            Shape::Function if is_record => ("[", ", ", "]"),
            Shape::Function => ("(", " @@ ", ")"),
            _ => {
                let truth = value.as_boolean().map(|truth| if truth { "TRUE" } else { "FALSE" });
                out.push_str(truth.or(self.as_model_value(value)).unwrap_or(UNLISTED));
                return Some(());
            }
        };
        out.push_str(open);
        for (index, item) in if keys.is_some() { items.rest() } else { items }.iter().enumerate() {
            out.push_str(if index > 0 { separator } else { "" });
            match keys.map(|keys| keys.at(index)) {
                Some(key) if is_record => write!(out, "{} |-> ", self.key_text(key)).ok()?,
                Some(key) => {
                    with_stack(|| self.write(key, out, limit))?;
                    out.push_str(" :> ");
                }
                None => {}
            }
            with_stack(|| self.write(item, out, limit))?;
        }
        out.push_str(close);
        Some(())
    }

    /// Sets and sequences are arrays, other functions are objects, and model values are strings.
    pub(crate) fn json(&self, value: Value) -> Json {
        match self.whole(value) {
            Some(_) => self.json_within(value, DEEPEST_JSON),
            None => self.show(value).into(),
        }
    }

    fn json_within(&self, value: Value, depth: usize) -> Json {
        let inner = |item| self.json_within(item, depth - 1);
        match self.open(value) {
            (Shape::Set | Shape::Sequence, items) if depth > 0 => items.iter().map(inner).collect(),
            (Shape::Function, _) if depth > 0 => self
                .pairs(value)
                .into_iter()
                .flatten()
                .map(|(key, item)| (self.key_text(key), inner(item)))
                .collect(),
            _ => (value.as_boolean().map(Json::from))
                .or(self.as_integer(value).map(Json::from))
                .unwrap_or_else(|| self.key_text(value).into()),
        }
    }
}
