//! Small pieces of wording that several modules share.

use std::fmt::{Display, Write};

/// A word that is not in a closed vocabulary, or a malformed hash.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

/// The member of `all` that prints as `word`, in any letter case.
pub(crate) fn parse<T: Copy + Display>(what: &str, word: &str, all: &[T]) -> Result<T, ParseError> {
    let found = all.iter().find(|known| known.to_string().eq_ignore_ascii_case(word.trim()));
    found
        .copied()
        .ok_or_else(|| ParseError(format!("unknown {what} `{word}`: use one of {}", join(all, ", "))))
}

pub(crate) fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        let _ = write!(text, "{}{item}", if index == 0 { "" } else { separator });
    }
    text
}

/// Users' text with its control characters blanked, so that it cannot forge a line of a report.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Stores a type as the text that it prints as and parses from.
macro_rules! stored_as_text {
    ($type:ty) => {
        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::words::Parsed(std::marker::PhantomData))
            }
        }
    };
}
pub(crate) use stored_as_text;

/// Parses while the reader is still at the string, so that an error gets the string's place.
#[cfg(feature = "serde")]
pub(crate) struct Parsed<T>(pub(crate) std::marker::PhantomData<T>);

#[cfg(feature = "serde")]
impl<T: std::str::FromStr<Err = ParseError>> serde::de::Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}
