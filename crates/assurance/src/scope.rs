//! What a claim covers, and what it leaves out.

use std::collections::BTreeMap;
use std::fmt;

use crate::words;

/// The limits within which a claim holds. A new scope has none.
///
/// ```
/// use certes_assurance::Scope;
///
/// let searched = Scope::new().with_constant("W", 3);
/// assert!(searched.covers(&Scope::new().with_constant("W", 3).with_depth(20)));
/// assert!(!searched.covers(&Scope::new().with_constant("W", 32)));
/// assert!(!searched.covers(&Scope::new()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Scope {
    #[cfg_attr(
        feature = "serde",
        serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "values")
    )]
    constants: BTreeMap<String, String>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    depth: Option<u64>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    log: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    slice: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    reals: bool,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    not_claimed: Vec<String>,
}

/// How to read a limit that the scope of a use does not mention.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unstated {
    /// A claim that names no `W` speaks of every `W`.
    NeedsAll,
    /// A requirement that names no `W` leaves it to the evidence.
    AcceptsAny,
}

impl Scope {
    /// No limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds only for this value of a constant. Values are compared as text.
    #[must_use]
    pub fn with_constant(mut self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.constants.insert(name.into(), value.to_string());
        self
    }

    /// Holds only for runs of up to this many steps.
    #[must_use]
    pub fn with_depth(self, depth: u64) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Holds only on this log.
    #[must_use]
    pub fn with_log(self, log: impl Into<String>) -> Self {
        Self { log: Some(log.into()), ..self }
    }

    /// Holds only on this slice of the inputs.
    #[must_use]
    pub fn with_slice(self, slice: impl Into<String>) -> Self {
        Self { slice: Some(slice.into()), ..self }
    }

    /// Holds over ℝ. The `float64` profile then asks for the step to doubles.
    #[must_use]
    pub fn over_reals(self) -> Self {
        Self { reals: true, ..self }
    }

    /// Names something that a reader might take the claim to say, and it does not.
    #[must_use]
    pub fn not_claiming(mut self, what: impl Into<String>) -> Self {
        self.not_claimed.push(what.into());
        self
    }

    /// The fixed constants with their values, by name.
    pub fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.constants.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The fixed constants that `other` does not name.
    pub(crate) fn constants_beyond<'a>(
        &'a self,
        other: &'a Scope,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.constants().filter(|(name, _)| !other.constants.contains_key(*name))
    }

    /// The longest run covered.
    pub fn depth(&self) -> Option<u64> {
        self.depth
    }

    /// The only log covered.
    pub fn log(&self) -> Option<&str> {
        self.log.as_deref()
    }

    /// The only inputs covered.
    pub fn slice(&self) -> Option<&str> {
        self.slice.as_deref()
    }

    /// Whether arithmetic is that of ℝ.
    pub fn is_over_reals(&self) -> bool {
        self.reals
    }

    /// What is expressly not claimed.
    pub fn not_claimed(&self) -> &[String] {
        &self.not_claimed
    }

    /// Whether a claim with this scope may be used wherever `used` reaches.
    pub fn covers(&self, used: &Scope) -> bool {
        self.gap(used, Unstated::NeedsAll).is_none()
    }

    /// The first limit that `used` exceeds, in words.
    pub(crate) fn gap(&self, used: &Scope, unstated: Unstated) -> Option<String> {
        let strict = unstated == Unstated::NeedsAll;
        for (name, value) in &self.constants {
            match used.constants.get(name) {
                Some(other) if other != value => {
                    return Some(format!("{name} = {value}, not {name} = {other}"));
                }
                None if strict => return Some(format!("{name} = {value}, not every {name}")),
                _ => {}
            }
        }
        match (self.depth, used.depth) {
            (Some(depth), Some(other)) if other > depth => {
                return Some(format!("depth {depth}, not {other}"));
            }
            (Some(depth), None) if strict => return Some(format!("depth {depth}, not every depth")),
            _ => {}
        }
        [("log", &self.log, &used.log), ("slice", &self.slice, &used.slice)].into_iter().find_map(
            |(what, own, other)| match (own.as_ref()?, other) {
                (own, Some(other)) if other != own => Some(format!("the {what} {own}, not {other}")),
                (own, None) if strict => Some(format!("the {what} {own}, not every input")),
                _ => None,
            },
        )
    }

    /// Each limit in words.
    pub(crate) fn limits(&self) -> Vec<String> {
        (self.constants().map(|(name, value)| format!("{name} = {value}")))
            .chain(self.depth.map(|depth| format!("to depth {depth}")))
            .chain(self.log.iter().map(|log| format!("on the log {log}")))
            .chain(self.slice.iter().map(|slice| format!("on the slice {slice}")))
            .chain(self.reals.then(|| "over ℝ".to_owned()))
            .collect()
    }
}

/// The limits, such as `W = 3, to depth 20`, or `unrestricted`.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limits = self.limits();
        f.write_str(&if limits.is_empty() { "unrestricted".to_owned() } else { words::join(limits, ", ") })
    }
}

/// Lets people write `W = 3` as well as `W = "3"`.
#[cfg(feature = "serde")]
fn values<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "a constant's value is an integer or a string")]
    enum Value {
        Integer(i64),
        Text(String),
    }
    let values: BTreeMap<String, Value> = serde::Deserialize::deserialize(deserializer)?;
    let text = |value| match value {
        Value::Integer(integer) => integer.to_string(),
        Value::Text(text) => text,
    };
    Ok(values.into_iter().map(|(name, value)| (name, text(value))).collect())
}
