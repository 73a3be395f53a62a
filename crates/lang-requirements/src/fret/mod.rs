//! FRET's JSON export: a list of requirements, or an object with `requirements` and `variables`.

mod lexer;
mod piece;
mod translate;

use std::collections::{HashMap, HashSet};

use certes_mtl_core::{Bindings, Template};
use certes_syntax::{Diagnostic, Source, Span};
use serde_json::Value;

use self::translate::{Names, translate};
use crate::{Document, Options, Requirement};

/// The `assignment` of each internal variable, by project and component.
type Table<'j> = HashMap<[&'j str; 2], HashMap<&'j str, &'j str>>;

fn text<'j>(object: &'j Value, field: &str) -> &'j str {
    object[field].as_str().unwrap_or("").trim()
}

pub(crate) fn parse(source: &Source, options: &Options) -> Result<Document, Diagnostic> {
    if options.bindings.get("n").is_some() {
        return Err(Diagnostic::error("`n` cannot be given: each FRET requirement has its own duration"));
    }
    let export: Value = serde_json::from_str(source.text()).map_err(|error| {
        let at =
            source.line_span(error.line()).map_or(0, |line| line.start() + error.column().saturating_sub(1));
        Diagnostic::error(format!("this is not JSON: {error}")).at(source, Span::new(at, at + 1))
    })?;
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
    let mut table = Table::new();
    for variable in
        export["variables"].as_array().into_iter().flatten().filter(|each| text(each, "idType") == "Internal")
    {
        let assignment = [text(variable, "assignment"), text(variable, "smvAssignment")]
            .into_iter()
            .find(|each| !each.is_empty());
        let of_component =
            table.entry([text(variable, "project"), text(variable, "component_name")]).or_default();
        of_component.extend(assignment.map(|assignment| (text(variable, "variable_name"), assignment)));
    }
    let (mut document, mut uses, mut taken) =
        (Document::empty(), HashMap::<&str, usize>::new(), HashSet::new());
    let mut places = source.text().match_indices("\"reqid\"").map(|(at, key)| Span::new(at, at + key.len()));
    for entry in listed {
        let span = entry.get("reqid").and_then(|_| places.next()).unwrap_or_default();
        let written = [text(entry, "reqid"), text(entry, "_id")]
            .into_iter()
            .find(|id| !id.is_empty())
            .unwrap_or("unnamed");
        let (mut id, number) = (written.to_owned(), uses.entry(written).or_insert(1));
        while !taken.insert(id.clone()) {
            *number += 1;
            id = format!("{written}#{number}");
        }
        let mut warn = |message: String| {
            document.warnings.push(Diagnostic::warning(format!("{id}: {message}")).at(source, span))
        };
        let formula = formula(entry, &table, options, &mut warn).and_then(|(formula, bindings)| {
            let template = Template::parse(&formula, &bindings).map_err(|error| error.to_string())?;
            Ok((template, Source::new(format!("{} ({id})", source.name()), formula)))
        });
        let formula = formula.map_err(|why| Diagnostic::unsupported(why).at(source, span));
        let text = text(entry, "fulltext").split_whitespace().collect::<Vec<_>>().join(" ");
        document.requirements.push(Requirement {
            id,
            text,
            line: source.line(span),
            is_overridden: false,
            formula,
        });
    }
    Ok(document)
}

/// The requirement in our syntax, or why it cannot be.
fn formula(
    entry: &Value,
    table: &Table<'_>,
    options: &Options,
    warn: &mut impl FnMut(String),
) -> Result<(String, Bindings), String> {
    let semantics = &entry["semantics"];
    if !["", "null"].contains(&text(semantics, "probability")) {
        return Err("it is probabilistic".into());
    }
    let written = ["ftExpanded", "ftInfAUExpanded", "ft"]
        .into_iter()
        .map(|field| text(semantics, field))
        .find(|each| !each.is_empty());
    let written = written.ok_or("FRET has given it no future-time formula")?;
    // Older exports list the duration, and some mark names up for display.
    let written =
        ["<b>", "</b>", "<i>", "</i>"].iter().fold(written.to_owned(), |text, tag| text.replace(tag, ""));
    let duration = semantics["duration"].get(0).unwrap_or(&semantics["duration"]);
    let duration = duration.as_u64().or_else(|| duration.as_str()?.trim().parse().ok());
    let sentence = text(entry, "fulltext").to_lowercase();
    let duration = duration.or_else(|| timings(&sentence).next().map(|(number, _)| number));
    let mut bindings = Bindings::new();
    if let Some(duration) = duration {
        let unit =
            timings(&sentence).find(|&(number, _)| number == duration).map_or("ticks", |(_, unit)| unit);
        let time = format!("{duration} {unit}");
        let steps = options.bindings.steps(&time).or_else(|error| {
            let is_a_time = certes_mtl_core::parse_duration(&time).is_ok();
            if options.bindings.tick().is_some() || !is_a_time {
                return Err(error.to_string());
            }
            warn(format!("`{time}` is taken as {duration} steps, as FRET takes it, since no tick says how long a step lasts"));
            Ok(duration)
        })?;
        bindings = bindings.with("n", steps);
    }
    let is_mistakable = |name: &str| {
        let mut counts = sentence.split(name).skip(1).filter_map(|rest| {
            rest.trim_start().strip_prefix('(')?.split(',').next()?.trim().parse::<u64>().ok()
        });
        counts.any(|count| duration.is_some_and(|duration| count.abs_diff(duration) <= 2))
    };
    if is_mistakable("persists") || is_mistakable("occurs") {
        return Err("its timing bound cannot be told from the bound of its `persists` or `occurs`".into());
    }
    let component = [text(semantics, "component_name"), text(semantics, "component")]
        .into_iter()
        .find(|each| !each.is_empty());
    let names = Names {
        mapped: &options.names,
        assigned: table.get(&[text(entry, "project"), component.unwrap_or("")]),
    };
    let formula = translate(&written, duration, names)?;
    if written.contains("LAST") && ["TRUE", "FALSE"].contains(&formula.as_str()) {
        return Err("it says nothing of a run that has no last step".into());
    }
    Ok((formula, bindings))
}

/// Each number after "within", "for" or "after", with the word that follows it.
fn timings(sentence: &str) -> impl Iterator<Item = (u64, &str)> {
    let ends = ["within", "for", "after"]
        .into_iter()
        .flat_map(|timing| sentence.match_indices(timing).map(|(at, word)| at + word.len()));
    ends.filter_map(|end| {
        let number = sentence[end..].trim_start();
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let word =
            rest.trim_start().split(|c: char| !c.is_alphabetic()).next().filter(|word| !word.is_empty())?;
        Some((number[..number.len() - rest.len()].parse().ok()?, word))
    })
}
