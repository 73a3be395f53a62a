//! FRET's JSON export: a list of requirements, or an object with `requirements` and `variables`.

mod entry;
pub(crate) mod expression;
mod lexer;
mod names;
mod piece;
mod sentence;
mod temporal;
mod timing;
mod translate;
mod variables;

use std::collections::{HashMap, HashSet};

use certes_syntax::{Diagnostic, Severity, Source, Span};
use serde_json::Value;

use self::entry::Entry;
use self::expression::Dialect;
use self::names::Meanings;
use self::translate::Names;
use crate::{Document, Options, Requirement};

fn text<'j>(object: &'j Value, field: &str) -> &'j str {
    object[field].as_str().unwrap_or("").trim()
}

/// The first of these fields that is not empty.
fn first_text<'j, const N: usize>(object: &'j Value, fields: [&str; N]) -> Option<&'j str> {
    fields.into_iter().map(|field| text(object, field)).find(|each| !each.is_empty())
}

pub(crate) fn parse(source: &Source, options: &Options) -> Result<Document, Diagnostic> {
    if options.bindings.get("n").is_some() {
        return Err(Diagnostic::error("`n` cannot be given: each FRET requirement has its own duration"));
    }
    let mut export: Value = serde_json::from_str(source.text()).map_err(|error| {
        let at =
            source.line_span(error.line()).map_or(0, |line| line.start() + error.column().saturating_sub(1));
        Diagnostic::error(format!("this is not JSON: {error}")).at(source, Span::new(at, at + 1))
    })?;
    variables::spell_reals(&mut export);
    let listed = export
        .as_array()
        .or(export["requirements"].as_array())
        .filter(|all| all.iter().all(Value::is_object));
    let listed = listed.ok_or_else(|| {
        Diagnostic::error(format!(
            "{} is not an export of FRET: it has no list of requirements",
            source.name()
        ))
    })?;
    let assignments = assignments(&export);
    let mut mapped = Meanings::default();
    for (name, meaning) in &options.names {
        mapped.insert(name, meaning, Dialect::Formula);
    }
    let mut requirements = Vec::new();
    let mut identifiers = Identifiers::default();
    let mut places = source.text().match_indices("\"reqid\"").map(|(at, key)| Span::new(at, at + key.len()));
    for fields in listed {
        let span = fields.get("reqid").and_then(|_| places.next()).unwrap_or_default();
        let id = identifiers.unique(first_text(fields, ["reqid", "_id"]).unwrap_or("unnamed"));
        let component = first_text(&fields["semantics"], ["component_name", "component"]).unwrap_or("");
        let names =
            Names { mapped: &mapped, assigned: assignments.get(&[text(fields, "project"), component]) };
        let stated = Entry { fields, names, options }.formula();
        let missing = stated.as_ref().err().and_then(|refusal| refusal.missing);
        let formula = match stated {
            Ok((template, text)) => Ok((template, Source::new(format!("{} ({id})", source.name()), text))),
            Err(refusal) => {
                let severity = if missing.is_some() { Severity::Error } else { Severity::Unsupported };
                Err(Diagnostic::new(severity, refusal.message).at(source, span))
            }
        };
        let text = text(fields, "fulltext").split_whitespace().collect::<Vec<_>>().join(" ");
        requirements.push(Requirement {
            id,
            text,
            line: source.line(span),
            is_overridden: false,
            missing,
            formula,
        });
    }
    let definitions = if options.defines {
        variables::definitions(&export, (&mapped, &assignments), source, options)
    } else {
        Vec::new()
    };
    Ok(Document { requirements, declarations: variables::declarations(&export), definitions })
}

/// The assignment of each internal variable, by project and component.
fn assignments(export: &Value) -> HashMap<[&str; 2], Meanings<'_>> {
    let mut assignments = HashMap::<_, Meanings<'_>>::new();
    let variables = export["variables"].as_array().into_iter().flatten();
    for variable in variables.filter(|variable| text(variable, "idType") == "Internal") {
        if let Some(assignment) = first_text(variable, ["assignment", "smvAssignment"]) {
            let dialect =
                if text(variable, "assignment").is_empty() { Dialect::Formula } else { Dialect::Lustre };
            let component = [text(variable, "project"), text(variable, "component_name")];
            assignments.entry(component).or_default().insert(
                text(variable, "variable_name"),
                assignment,
                dialect,
            );
        }
    }
    assignments
}

#[derive(Default)]
struct Identifiers<'a> {
    uses: HashMap<&'a str, usize>,
    taken: HashSet<String>,
}

impl<'a> Identifiers<'a> {
    /// `written`, with a number if it has been used.
    fn unique(&mut self, written: &'a str) -> String {
        let number = self.uses.entry(written).or_insert(1);
        let mut id = written.to_owned();
        while !self.taken.insert(id.clone()) {
            *number += 1;
            id = format!("{written}#{number}");
        }
        id
    }
}
