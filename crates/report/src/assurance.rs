//! The assurance case that a report carries.

use certes_assurance::{Case, Freshness, Judgement, Profile};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

/// What a run's claims rest on.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Assurance {
    case: Case,
    profile: Option<Profile>,
    /// What was read. It is written back as it was, since its judgement is about the files as they then were.
    saved: Option<Value>,
}

impl Assurance {
    /// A case, and the profile that it is judged under, if any.
    pub fn new(case: Case, profile: Option<Profile>) -> Self {
        Self { case, profile, saved: None }
    }

    /// The claims, with their premises.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// How the case stands under its profile.
    pub fn judgement(&self) -> Option<Judgement<'_>> {
        self.profile.as_ref().map(|profile| self.case.judge(profile))
    }
}

impl Serialize for Assurance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(saved) = &self.saved {
            return saved.serialize(serializer);
        }
        match self.judgement() {
            Some(judgement) => judgement.serialize(serializer),
            None => self.case.serialize(serializer),
        }
    }
}

impl TryFrom<Value> for Assurance {
    type Error = String;

    fn try_from(saved: Value) -> Result<Self, String> {
        let case = Case::from_json(&saved.to_string()).map_err(|error| error.to_string())?;
        let profile =
            Option::deserialize(&saved["judgement"]["profile"]).map_err(|error| error.to_string())?;
        Ok(Self { case, profile, saved: Some(saved) })
    }
}

/// How a claim of an assurance case stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    /// Where it was made.
    pub origin: Option<String>,
    /// Whether its files are as they were.
    pub freshness: Freshness,
    /// Whether it reaches the profile.
    pub passes: bool,
}

/// What one claim rests on, and what falls with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dependencies {
    /// The claim's identifier.
    pub id: String,
    /// Its premises, as a tree.
    pub chain: String,
    /// The claims in it that have the weakest labels.
    pub weakest_dependencies: Vec<String>,
    /// The claims that rest on it.
    pub dependents: Vec<String>,
}
