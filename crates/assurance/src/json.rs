//! The versioned JSON report.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Case, CaseError, Claim, ContentHash, Finding, Freshness, GateStatus, Judgement, Label, Profile,
    Provenance, ReadError, Requirement, Weakest, standing,
};

/// The version of the JSON report and of the manifest. Files of a newer version are refused.
pub const FORMAT_VERSION: u32 = 1;

/// A version that this release can read.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            0 => Err("format versions start at 1".to_owned()),
            1..=FORMAT_VERSION => Ok(Self(version)),
            _ => Err(format!(
                "format version {version} is newer than {FORMAT_VERSION}, the last that this release reads"
            )),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "certes-assurance")]
    Assurance,
}

/// Unknown fields are refused, since a misspelt `premises` would strengthen a claim.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a, J> {
    format: Format,
    version: Version,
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

#[derive(Serialize)]
struct Derived<'a> {
    profile: &'a Profile,
    passes: bool,
    findings: &'a [Finding],
    gates: &'a [GateStatus],
    claims: Vec<DerivedClaim<'a>>,
    requirements: Vec<DerivedRequirement<'a>>,
}

#[derive(Serialize)]
struct DerivedClaim<'a> {
    id: &'a str,
    label: Option<Label>,
    weakest: Weakest,
    freshness: Freshness,
    provenance: String,
    blocked_by: Option<&'a str>,
}

#[derive(Serialize)]
struct DerivedRequirement<'a> {
    id: &'a str,
    supported_by: Vec<&'a str>,
}

impl<'a, J> Document<'a, J> {
    fn of(case: &'a Case, judgement: Option<J>) -> Self {
        Self {
            format: Format::Assurance,
            version: Version(FORMAT_VERSION),
            title: case.title().map(Cow::from),
            requirements: case.coverage().map(|row| Cow::Borrowed(row.requirement())).collect(),
            generated: case.generated().map(Cow::from).collect(),
            claims: case.claims().map(|claim| Cow::Borrowed(claim.claim())).collect(),
            files: Cow::Borrowed(&case.files),
            judgement,
        }
    }

    fn into_case(self) -> Result<Case, CaseError> {
        let mut builder = Case::builder().claims(self.claims.into_iter().map(Cow::into_owned));
        builder = self.title.into_iter().fold(builder, |builder, title| builder.with_title(title));
        builder = self.generated.into_iter().fold(builder, |builder, target| builder.generates(target));
        for requirement in self.requirements {
            builder = builder.requirement(requirement.into_owned());
        }
        let mut case = builder.build()?;
        if !self.files.is_empty() {
            case.files = self.files.into_owned();
            case.standings = standing::of_all(&case);
        }
        Ok(case)
    }
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::<()>::of(self, None).serialize(serializer)
    }
}

impl Serialize for Judgement<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let claims = self.case().claims().map(|claim| DerivedClaim {
            id: claim.id(),
            label: claim.claim().label(),
            weakest: claim.weakest(),
            freshness: claim.freshness(),
            provenance: claim.summary(),
            blocked_by: self.blocker(claim).map(Provenance::id),
        });
        let requirements = self.case().coverage().map(|row| DerivedRequirement {
            id: row.requirement().id(),
            supported_by: row.supporting().map(Provenance::id).collect(),
        });
        let derived = Derived {
            profile: self.profile(),
            passes: self.passes(),
            findings: self.findings(),
            gates: self.gates(),
            claims: claims.collect(),
            requirements: requirements.collect(),
        };
        Document::of(self.case(), Some(derived)).serialize(serializer)
    }
}

impl Judgement<'_> {
    /// The case as a JSON report, with this judgement of it. [`Case::from_json`] reads the case back.
    pub fn to_json(&self) -> String {
        pretty(self)
    }
}

impl Case {
    /// The case as a JSON report.
    pub fn to_json(&self) -> String {
        pretty(self)
    }

    /// Reads a JSON report, or the output of any `certes --json` command, which holds one under `assurance`.
    ///
    /// Freshness is as it was when the report was written, until [`Case::refresh`] looks again. If a command's
    /// verdict was not `holds` and none of its claims shows why, the case gets an unknown claim that says so.
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        // Versions are read first, since a newer file may have fields that would be refused with less sense.
        let outline: Outline = parse(text)?;
        let document: Document<'_, IgnoredAny> = match (&outline.assurance, &outline.verdict) {
            (Some(_), _) => parse::<CommandOutput<'_>>(text)?.assurance,
            (None, None) => parse(text)?,
            (None, Some(verdict)) => {
                return Err(ReadError::new(format!("this run ended as `{verdict}` and recorded no claims")));
            }
        };
        let document = match outline.verdict {
            // A case that fell short of one profile is judged afresh.
            Some(verdict) if verdict == "refuted" && document.judgement.is_some() => document,
            Some(verdict) if verdict != "holds" => document.cut_short(&verdict),
            _ => document,
        };
        document.into_case().map_err(|error| place(&error, text))
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a report, which is a JSON object")]
struct Outline {
    #[serde(rename = "schema")]
    _schema: Option<Version>,
    #[serde(rename = "version")]
    _version: Option<Version>,
    verdict: Option<String>,
    assurance: Option<Box<Outline>>,
}

#[derive(Deserialize)]
struct CommandOutput<'a> {
    assurance: Document<'a, IgnoredAny>,
}

impl<J> Document<'_, J> {
    fn cut_short(mut self, verdict: &str) -> Self {
        if self.claims.iter().all(|claim| claim.label() > Some(Label::Unsupported)) {
            self.claims.push(Cow::Owned(Claim::cut_short(verdict)));
        }
        self
    }
}

fn pretty(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("every key of a report is a string") + "\n"
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    serde_json::from_str(text).map_err(|error| {
        let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let cause = if error.is_data() { "" } else { "this is not JSON: " };
        ReadError::new(format!("{cause}{message}")).at(text, offset..offset + 1)
    })
}

/// Points at a name that refers to nothing. Such a name occurs only where it is used.
fn place(error: &CaseError, text: &str) -> ReadError {
    let unplaced = ReadError::new(error);
    let (CaseError::DanglingPremise { premise: name, .. }
    | CaseError::UnknownRequirement { requirement: name, .. }) = error
    else {
        return unplaced;
    };
    let quoted = serde_json::Value::from(name.as_str()).to_string();
    match text.rfind(&quoted) {
        Some(start) => unplaced.at(text, start..start + quoted.len()),
        None => unplaced,
    }
}
