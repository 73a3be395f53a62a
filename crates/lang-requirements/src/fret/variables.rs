//! What an export's table of variables says of the signals.

use std::collections::HashMap;

use certes_syntax::{Diagnostic, Source};
use serde_json::Value;

use super::entry::Entry;
use super::names::{Meanings, unescaped, unquoted};
use super::text;
use super::translate::Names;
use crate::{Declaration, Options, Requirement, SignalType};

fn variables(export: &Value) -> impl Iterator<Item = (String, &Value)> {
    let all = export["variables"].as_array().into_iter().flatten();
    let named = all.map(|variable| (unquoted(&unescaped(text(variable, "variable_name"))), variable));
    named.filter(|(name, _)| !name.is_empty())
}

fn type_of(variable: &Value) -> Option<SignalType> {
    SignalType::parse(text(variable, "dataType"))
}

/// Writes the whole number that a real variable is assigned as a real, so that a division by it does not truncate.
pub(super) fn spell_reals(export: &mut Value) {
    for variable in export.get_mut("variables").and_then(Value::as_array_mut).into_iter().flatten() {
        let is_real = type_of(variable) == Some(SignalType::Real);
        for field in ["assignment", "smvAssignment"] {
            if let Some(whole) = text(variable, field).trim().parse::<i64>().ok().filter(|_| is_real) {
                variable[field] = format!("{whole}.0").into();
            }
        }
    }
}

/// A name that several components have is listed for each.
pub(super) fn declarations(export: &Value) -> Vec<Declaration> {
    variables(export)
        .filter_map(|(name, variable)| Some(Declaration { name, ty: type_of(variable)? }))
        .collect()
}

pub(super) fn definitions(
    export: &Value,
    (mapped, assignments): (&Meanings<'_>, &HashMap<[&str; 2], Meanings<'_>>),
    source: &Source,
    options: &Options,
) -> Vec<Requirement> {
    let mut definitions = Vec::<Requirement>::new();
    let mut first_of = HashMap::new();
    for (name, variable) in variables(export) {
        let assigned = assignments.get(&[text(variable, "project"), text(variable, "component_name")]);
        let Some((assignment, _)) = assigned.and_then(|assigned| assigned.get(&name)) else { continue };
        let refusal = |why: &str| {
            Diagnostic::unsupported(format!("`{name}` of {} cannot be used: {why}", source.name()))
        };
        let first = *first_of.entry(name.clone()).or_insert(definitions.len());
        if let Some(earlier) = definitions.get_mut(first) {
            if earlier.text != assignment {
                earlier.formula = Err(refusal("two components assign it differently"));
            }
            continue;
        }
        let entry = Entry { fields: variable, names: Names { mapped, assigned }, options };
        let formula = match entry.definition(&name, type_of(variable) == Some(SignalType::Boolean)) {
            Ok((template, text)) => Ok((template, Source::new(format!("{} ({name})", source.name()), text))),
            Err(why) => Err(refusal(&why.message)),
        };
        let text = assignment.to_owned();
        definitions.push(Requirement {
            id: name,
            text,
            line: 1,
            is_overridden: false,
            missing: None,
            formula,
        });
    }
    definitions
}
