//! A report joined with its assurance case, as both formats read it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use certes_assurance::{Case, Judgement, Provenance, Scope};
use serde_json::Value;

use crate::report::{Claim, Report, Verdict};

const MOST_BLAMED: usize = 5;

pub(super) struct Results<'a> {
    pub(super) report: &'a Report,
    pub(super) command: &'a str,
    /// The models, programs or logs on the command line.
    pub(super) subjects: Vec<String>,
    pub(super) case: Option<Cow<'a, Case>>,
}

impl<'a> Results<'a> {
    pub(super) fn new(report: &'a Report, command: &'a str, subjects: Vec<String>) -> Self {
        let saved = || {
            let mut case = Case::from_json(&report.fields.get("assurance")?.to_string()).ok()?;
            case.refresh_from(".");
            Some(Cow::Owned(case))
        };
        let case = report.exhibits.judged.as_ref().map(|(case, _)| Cow::Borrowed(case)).or_else(saved);
        Self { report, command, subjects, case }
    }

    /// There is one only if a profile was asked for.
    pub(super) fn judgement(&self) -> Option<Judgement<'a>> {
        self.report.exhibits.judged.as_ref().map(|(case, profile)| case.judge(profile))
    }

    /// A top-level field of the JSON, or null.
    pub(super) fn field(&self, name: &str) -> &'a Value {
        self.report.fields.get(name).unwrap_or(&Value::Null)
    }

    /// Asked against achieved, whether one question was put or many.
    pub(super) fn rows(&self) -> &'a [Value] {
        match (self.field("table"), &self.field("front")["points"], self.field("weakening")) {
            (Value::Array(rows), ..) | (_, Value::Array(rows), _) => rows,
            (.., only @ Value::Object(_)) => std::slice::from_ref(only),
            _ => &[],
        }
    }

    /// What is weaker than in the baseline, each in a sentence.
    pub(super) fn regressions(&self) -> impl Iterator<Item = String> {
        items(self.field("regressions")).iter().map(|each| {
            let reasons = Vec::from_iter(items(&each["reasons"]).iter().map(plain)).join("; ");
            format!("{} `{}` {reasons}", plain(&each["subject"]["kind"]), plain(&each["subject"]["id"]))
        })
    }

    pub(super) fn basis(&self, claim: &Claim) -> Option<Provenance<'_>> {
        self.case.as_ref()?.get(text(claim, "id")?)
    }

    /// The file and the line of a claim.
    pub(super) fn place<'s>(&'s self, claim: &'s Claim) -> Option<(&'s str, usize)> {
        let origin = || self.basis(claim)?.claim().origin().and_then(place);
        text(claim, "file").zip(claim.line).or_else(origin)
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.case.iter().flat_map(|case| case.claims()).map(|each| each.claim().scope())
    }

    /// The instances, depths and inputs that claims are limited to.
    pub(super) fn limits(&self) -> BTreeSet<String> {
        BTreeSet::from_iter(self.scopes().filter_map(|scope| {
            let constants = scope.constants().map(|(name, value)| format!("{name} = {value}"));
            let depth = scope.depth().map(|depth| format!("runs of up to {depth} steps"));
            let reals = scope.is_over_reals().then(|| "real numbers, not floating point".to_owned());
            let inputs = scope.log().into_iter().chain(scope.slice()).map(str::to_owned);
            Some(Vec::from_iter(constants.chain(depth).chain(reals).chain(inputs)).join(", "))
                .filter(|all| !all.is_empty())
        }))
    }

    pub(super) fn not_claimed(&self) -> BTreeSet<&String> {
        self.scopes().flat_map(Scope::not_claimed).collect()
    }

    pub(super) fn inputs(&self) -> BTreeSet<&Path> {
        let claims = self.case.iter().flat_map(|case| case.claims());
        let hashed = claims.flat_map(|each| each.claim().artifacts()).map(|artifact| artifact.path());
        let blamed = self.report.diagnostics.iter().filter_map(|each| Some(each.source()?.name()));
        hashed
            .chain(blamed)
            .map(Path::new)
            .chain(self.report.exhibits.inputs.iter().map(AsRef::as_ref))
            .collect()
    }
}

/// Reads an origin of the form `file:line`.
pub(super) fn place(origin: &str) -> Option<(&str, usize)> {
    let (file, line) = origin.rsplit_once(':')?;
    Some((file, line.parse().ok().filter(|&line| line > 0)?))
}

pub(super) fn text<'a>(claim: &'a Claim, field: &str) -> Option<&'a str> {
    claim.fields.get(field)?.as_str()
}

/// Why a claim has its verdict, in a few sentences.
pub(super) fn reasons(claim: &Claim) -> Vec<String> {
    let get = |field| claim.fields.get(field).unwrap_or(&Value::Null);
    let told = [get("detail"), get("reason"), &get("failure")["note"]];
    let mut reasons = Vec::from_iter(told.into_iter().filter_map(Value::as_str).map(str::to_owned));
    reasons.dedup();
    // That of a weakened claim is about a stronger bound.
    if let Value::Object(violation) = get("violation")
        && claim.verdict == Verdict::Refuted
    {
        let log = violation["run"].as_str().map(|log| format!(" of {log}")).unwrap_or_default();
        let place =
            violation["time"].as_str().map_or_else(|| format!("step {}", violation["step"]), str::to_owned);
        reasons.push(format!("`{}` fails at {place}{log}", plain(&violation["formula"])));
    }
    if let Value::Object(departure) = get("departure") {
        reasons.push(format!("the log leaves the model on its line {}", departure["line"]));
    }
    let blamed = items(&get("failure")["blame"]).iter().take(MOST_BLAMED);
    reasons.extend(
        blamed.map(|part| format!("line {}: it runs into {}", part["line"], plain(&part["description"]))),
    );
    if get("failure")["checked"] == false {
        reasons.push("these values are the solver's, and could not be checked by evaluation".to_owned());
    }
    reasons.extend(claim.fields.get("value").map(|value| format!("its value is {}", plain(value))));
    reasons.extend(text(claim, "vacuous").map(|why| format!("it may say nothing: {why}")));
    reasons
}

/// Whether a row of [`Results::rows`] holds only with another bound than was asked.
pub(super) fn is_weakened(row: &Value) -> bool {
    row["outcome"] == "weakened" || row["outcome"] == "unbounded"
}

/// A value without the quotes of JSON.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(plain)).join(", ")),
        Value::Object(_) => format!("{{{}}}", settings(value)),
        other => other.to_string(),
    }
}

/// An object as `a = 1, b = 2`.
pub(super) fn settings(object: &Value) -> String {
    let pairs = object.as_object().into_iter().flatten();
    Vec::from_iter(pairs.map(|(name, value)| format!("{name} = {}", plain(value)))).join(", ")
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
