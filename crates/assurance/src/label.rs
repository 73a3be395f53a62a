//! The closed vocabulary and its partial order.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::words::{self, ParseError, stored_as_text};

/// The basis of a claim. The vocabulary is closed, and "verified" is not in it.
///
/// ```text
/// unsupported < experimental < assumed < tested < validated < proved
///                              assumed <       audited      < proved
/// ```
///
/// `Audited` is comparable with neither `Tested` nor `Validated`, so `!(a < b)` does not give `a >= b`.
///
/// The list is fixed on purpose: a new label would change what a stored floor accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// Outside what the tool can handle. No profile accepts it.
    Unsupported,
    /// Obtained with a feature that no gate covers.
    Experimental,
    /// Declared as an engineering fact.
    Assumed,
    /// Seen to hold on some inputs, and silent on all others.
    Tested,
    /// Checked against a reference on a declared slice of the inputs.
    Validated,
    /// Reviewed by a named person under stated conditions.
    Audited,
    /// Established mechanically, for everything in its scope.
    Proved,
}

impl Label {
    /// Every label, none before a weaker one.
    pub const ALL: [Label; 7] = [
        Self::Unsupported,
        Self::Experimental,
        Self::Assumed,
        Self::Tested,
        Self::Validated,
        Self::Audited,
        Self::Proved,
    ];

    /// The label as reports spell it.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Unsupported => "unsupported",
            Self::Experimental => "experimental",
            Self::Assumed => "assumed",
            Self::Tested => "tested",
            Self::Validated => "validated",
            Self::Audited => "audited",
            Self::Proved => "proved",
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The bits of this label and of every stronger one.
    const fn and_above(self) -> u8 {
        self.bit()
            | match self {
                Self::Unsupported => Self::Experimental.and_above(),
                Self::Experimental => Self::Assumed.and_above(),
                Self::Assumed => Self::Tested.and_above() | Self::Audited.and_above(),
                Self::Tested => Self::Validated.and_above(),
                Self::Validated | Self::Audited => Self::Proved.bit(),
                Self::Proved => 0,
            }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Weakest::from(*self).partial_cmp(&Weakest::from(*other))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Label {
    type Err = ParseError;

    fn from_str(word: &str) -> Result<Self, ParseError> {
        words::parse("label", word, &Self::ALL)
    }
}

stored_as_text!(Label);

/// The weakest labels among some claims: a set, since labels are only partially ordered.
///
/// One set is at least as strong as another when each of its labels is at least as strong as one of the
/// other's. The empty set, [`Weakest::UNFOUNDED`], is weaker than all.
///
/// ```
/// use certes_assurance::{Label, Weakest};
///
/// let both = Weakest::from(Label::Tested).and(Label::Audited).and(Label::Proved);
/// assert_eq!(both.to_string(), "tested, audited");
/// assert!(both >= Label::Assumed.into() && both < Label::Tested.into());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Weakest {
    /// Closed upwards, which makes combining a union and comparing an inclusion.
    bits: u8,
}

impl Weakest {
    /// No label at all: something is refuted, unknown or used outside its scope.
    pub const UNFOUNDED: Weakest = Weakest { bits: u8::MAX };

    /// The weakest labels of both.
    #[must_use]
    pub fn and(self, other: impl Into<Weakest>) -> Weakest {
        Weakest { bits: self.bits | other.into().bits }
    }

    /// The labels, of which none is weaker than another.
    pub fn labels(self) -> impl Iterator<Item = Label> {
        let mut implied = if self == Self::UNFOUNDED { u8::MAX } else { 0 };
        Label::ALL.into_iter().filter(move |label| {
            let minimal = self.bits & !implied & label.bit() != 0;
            if minimal {
                implied |= label.and_above();
            }
            minimal
        })
    }

    /// Whether `label` is one of the weakest.
    pub fn contains(self, label: Label) -> bool {
        self.labels().any(|weakest| weakest == label)
    }
}

impl From<Label> for Weakest {
    fn from(label: Label) -> Self {
        Self { bits: label.and_above() }
    }
}

impl From<Option<Label>> for Weakest {
    fn from(label: Option<Label>) -> Self {
        label.map_or(Self::UNFOUNDED, Self::from)
    }
}

impl PartialOrd for Weakest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let both = self.and(*other);
        match (both == *self, both == *other) {
            (true, true) => Some(Ordering::Equal),
            (true, false) => Some(Ordering::Less),
            (false, true) => Some(Ordering::Greater),
            (false, false) => None,
        }
    }
}

impl fmt::Display for Weakest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::UNFOUNDED { f.pad("unfounded") } else { f.pad(&words::join(self.labels(), ", ")) }
    }
}

impl fmt::Debug for Weakest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.labels()).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Weakest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.labels())
    }
}
