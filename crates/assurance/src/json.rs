//! The versioned JSON report.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Case, Claim, ContentHash, ReadError, Requirement, standing};

/// The version of the JSON report and of the manifest. Files of a newer version are refused.
pub const FORMAT_VERSION: u32 = 1;

const FORMAT: &str = "certes-assurance";

/// Unknown fields are refused, since a misspelt `premises` would strengthen a claim.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document<'a, J> {
    format: Cow<'a, str>,
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    requirements: Vec<Cow<'a, Requirement>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    generated: Vec<Cow<'a, str>>,
    claims: Vec<Cow<'a, Claim>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: Cow<'a, BTreeMap<String, Option<ContentHash>>>,
    /// Derived from the rest, so it is written for other programs and never trusted on reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    judgement: Option<J>,
}

impl<'a, J> Document<'a, J> {
    pub(crate) fn of(case: &'a Case, judgement: Option<J>) -> Self {
        Self {
            format: FORMAT.into(),
            version: FORMAT_VERSION,
            title: case.title().map(Cow::from),
            requirements: case.coverage().map(|row| Cow::Borrowed(row.requirement())).collect(),
            generated: case.generated().map(Cow::from).collect(),
            claims: case.claims().map(|claim| Cow::Borrowed(claim.claim())).collect(),
            files: Cow::Borrowed(&case.files),
            judgement,
        }
    }
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::<()>::of(self, None).serialize(serializer)
    }
}

impl Case {
    /// The case as a JSON report.
    pub fn to_json(&self) -> String {
        pretty(self)
    }

    /// Reads a JSON report, or the output of any `certes --json` command, which holds one under `assurance`.
    ///
    /// Freshness is as it was when the report was written, until [`Case::refresh`] looks again.
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        let document: Document<'_, IgnoredAny> = parse(text)?;
        let mut builder = Case::builder().claims(document.claims.into_iter().map(Cow::into_owned));
        builder = document.title.into_iter().fold(builder, |builder, title| builder.title(title));
        builder = document.generated.into_iter().fold(builder, |builder, target| builder.generates(target));
        for requirement in document.requirements {
            builder = builder.requirement(requirement.into_owned());
        }
        let mut case = builder.build().map_err(ReadError::new)?;
        case.files = document.files.into_owned();
        case.standings = standing::of_all(&case);
        Ok(case)
    }
}

pub(crate) fn pretty(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("every key of a report is a string") + "\n"
}

fn parse<T: for<'de> Deserialize<'de>>(text: &str) -> Result<T, ReadError> {
    #[derive(Deserialize)]
    struct Wrapped {
        assurance: Option<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Inner<T> {
        assurance: T,
    }
    let wrapped: Wrapped =
        serde_json::from_str(text).map_err(|error| ReadError::new(error).at(text, 0..0))?;
    if wrapped.assurance.is_some() {
        serde_json::from_str::<Inner<T>>(text).map(|inner| inner.assurance).map_err(ReadError::new)
    } else {
        serde_json::from_str(text).map_err(ReadError::new)
    }
}
