//! A configuration, and what its constants and overrides put in place of a specification's names.

use certes_syntax::{Diagnostic, Source, with_stack};
use indexmap::{IndexMap, IndexSet};

use crate::compile::{Replacement, Replacements};
use crate::parser::ast::{Name, Place};
use crate::parser::config::{self, Literal, Setting, parse_literal};
use crate::resolve::{Body, DefinitionId, Resolved, Symbol, Term, TermKind};
use crate::value::{Heap, Interner, Shape, Value, Vocabulary};

/// A TLC configuration: the text of a `.cfg` file, and constants that take precedence over its own.
#[derive(Clone, Debug)]
pub struct Config {
    source: Source,
    constants: IndexMap<String, String>,
}

impl Config {
    /// A configuration with this text. Its errors are found when an [`Instance`](crate::Instance) uses it.
    pub fn new(source: &Source) -> Self {
        Self { source: source.clone(), constants: IndexMap::new() }
    }

    /// Gives a constant a value, written as in a `.cfg` file: `3`, `"red"`, `{r1, r2}`.
    #[must_use]
    pub fn with_constant(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.constants.insert(name.into(), value.to_string());
        self
    }

    /// Parses it, and gives the strings and model values of it and of the specification, in TLC's order.
    pub(crate) fn parse(&self, resolved: &mut Resolved) -> Result<(config::Config, Vocabulary), Diagnostic> {
        let parsed = config::Config::parse(&self.source, resolved.add_source(&self.source))?;
        let (mut config, mut vocabulary) = (parsed.tree, Vocabulary::default());
        for (name, value) in &self.constants {
            let source = Source::new(format!("{name}={value}"), value);
            let place = Place { file: resolved.add_source(&source), start: 0, end: value.len() as u32 };
            let replacement = config::Replacement::Value(parse_literal(&source, place.file)?.tree);
            let setting = Setting {
                name: Name { text: name.clone(), place },
                arguments: Vec::new(),
                module: None,
                replacement,
            };
            match config.settings.iter_mut().rfind(|known| known.name.text == *name && known.module.is_none())
            {
                Some(known) => *known = setting,
                None => config.settings.push(setting),
            }
        }
        let mut open = Vec::new();
        for setting in config.settings.iter().rev() {
            if let config::Replacement::Value(literal) = &setting.replacement {
                open.extend(setting.arguments.iter().chain([literal]).rev());
            }
        }
        while let Some(literal) = open.pop() {
            match literal {
                Literal::Set(items, _) => open.extend(items.iter().rev()),
                Literal::Text(text) => drop(vocabulary.texts.insert(text.clone())),
                Literal::ModelValue(name) => {
                    vocabulary.model_values.insert(name.clone());
                    vocabulary.texts.insert(name.clone());
                }
                Literal::Number(_) | Literal::Boolean(_) => {}
            }
        }
        vocabulary.texts.extend(resolved.spellings.iter().cloned());
        Ok((config, vocabulary))
    }
}

/// The definition that the root module knows by a name.
pub(crate) fn named(resolved: &Resolved, name: &Name) -> Result<DefinitionId, Diagnostic> {
    let qualified = || {
        let (instance, own) = name.text.split_once('!')?;
        let Symbol::Instance(instance) = resolved.names.get(instance)? else { return None };
        instance.names.get(own)
    };
    match resolved.names.get(&name.text).or(resolved.core.get(&name.text)).or_else(qualified) {
        Some(&Symbol::Definition(id)) => Ok(id),
        _ => Err(resolved
            .error(name.place, format!("the specification has no `{}`", name.text))
            .suggest(&name.text, resolved.names.keys())),
    }
}

/// A setting of a name that the specification lacks is ignored, as in TLC, unless `config` added it.
pub(crate) fn replacements(
    resolved: &Resolved,
    (config, parsed): (&Config, &config::Config),
    heap: &Heap,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Replacements, Diagnostic> {
    let (mut replacements, mut interner) = (Replacements::default(), Interner::default());
    for setting @ Setting { name, .. } in &parsed.settings {
        let (replacement, parameters) = match &setting.replacement {
            config::Replacement::Value(literal) => {
                (Replacement::Value(value(resolved, heap, &mut interner, literal, name.place)?), None)
            }
            config::Replacement::Definition(other) => {
                let id = named(resolved, other)?;
                let is_core = resolved.core.contains_key(&other.text);
                // As in TLC, a value stands for an operator whatever its arguments are.
                match (&*other.text, replacements.get(&id)) {
                    (truth @ ("TRUE" | "FALSE"), _) if is_core => {
                        (Replacement::Value(Value::boolean(truth == "TRUE")), None)
                    }
                    (_, Some(&value @ Replacement::Value(_))) => (value, None),
                    _ => (Replacement::Definition(id), Some(&resolved.definitions[id].parameters)),
                }
            }
        };
        let targets = match (targets(resolved, setting), &setting.replacement) {
            // `r1 = r1` only introduces a model value.
            (Err(_), config::Replacement::Value(Literal::ModelValue(own))) if *own == name.text => continue,
            (Err(error), config::Replacement::Value(_)) if !config.constants.contains_key(&name.text) => {
                let warning = Diagnostic::warning(format!("{}, so this is ignored", error.message()));
                warnings.push(resolved.at(name.place, warning).suggest(&name.text, resolved.names.keys()));
                continue;
            }
            (targets, _) => targets?,
        };
        for id in targets {
            let target = &resolved.definitions[id];
            if matches!(target.body, Body::Variable(_)) {
                return Err(resolved
                    .error(name.place, format!("`{}` is a variable, and cannot be replaced", name.text)));
            } else if parameters.is_some_and(|parameters| *parameters != target.parameters) {
                return Err(resolved.error(
                    name.place,
                    format!("`{}` and its replacement take different arguments", name.text),
                ));
            }
            let mut chain = std::iter::successors(Some(replacement), |replacement| match replacement {
                Replacement::Definition(next) => replacements.get(next).copied(),
                _ => None,
            });
            if chain.any(|link| matches!(link, Replacement::Definition(other) if other == id)) {
                return Err(resolved.error(name.place, format!("`{}` is replaced by itself", name.text)));
            }
            let replacement = match replacement {
                Replacement::Value(result) if !setting.arguments.is_empty() => {
                    if target.parameters != vec![0; setting.arguments.len()] {
                        return Err(
                            resolved.error(name.place, format!("`{}` takes other arguments", name.text))
                        );
                    }
                    let arguments = setting
                        .arguments
                        .iter()
                        .map(|each| value(resolved, heap, &mut interner, each, name.place));
                    let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
                    let table = with_row(heap, &mut interner, replacements.get(&id), &arguments, result);
                    Replacement::Table(
                        table.ok_or_else(|| resolved.error(name.place, "this value is too large"))?,
                    )
                }
                other => other,
            };
            replacements.insert(id, replacement);
        }
    }
    let substituted = Vec::from_iter(
        replacements.keys().copied().filter(|&id| meets_substitution(resolved, &replacements, id)),
    );
    replacements.extend(substituted.into_iter().map(|id| (id, Replacement::Substituted)));
    let Some(&unset) = resolved.constants.iter().find(|id| !replacements.contains_key(id)) else {
        return Ok(replacements);
    };
    let Name { text, place } = &resolved.definitions[unset].name;
    Err(resolved
        .error(*place, format!("the constant `{text}` has no value"))
        .with_help(format!("add `CONSTANT {text} = ...` to the configuration")))
}

/// An operator's table with one more row. As in TLC, the first row for some arguments counts.
fn with_row(
    heap: &Heap,
    interner: &mut Interner,
    known: Option<&Replacement>,
    arguments: &[Value],
    result: Value,
) -> Option<Value> {
    let mut rows = match known {
        Some(&Replacement::Table(table)) => Vec::from_iter(heap.pairs(table)?),
        _ => Vec::new(),
    };
    let key = heap.intern(interner, Shape::Sequence, arguments)?;
    if let Err(at) = rows.binary_search_by(|row| heap.compare(row.0, key)) {
        rows.insert(at, (key, result));
    }
    let (keys, mut words): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    words.insert(0, heap.intern(interner, Shape::Set, &keys)?);
    heap.intern(interner, Shape::Function, &words)
}

fn body(resolved: &Resolved, id: DefinitionId) -> Option<&Term> {
    if let Body::Term(body) = resolved.definitions[id].body { Some(&resolved.terms[body]) } else { None }
}

/// Whether what replaces a definition of an instance uses a constant or a variable that means something else there.
fn meets_substitution(resolved: &Resolved, replacements: &Replacements, target: DefinitionId) -> bool {
    let (Some(own @ 1..), Replacement::Definition(first)) =
        (body(resolved, target).and_then(|body| body.instance), replacements[&target])
    else {
        return false;
    };
    let is_substituted = |id: DefinitionId| {
        let declared = resolved.definitions[id].name.place;
        resolved
            .substituted
            .iter()
            .any(|&(instance, place)| place == declared && resolved.around(instance, own) == instance)
    };
    let (mut used, mut terms, mut next) = (IndexSet::from([first]), Vec::new(), 0);
    while let Some(&id) = used.get_index(next) {
        next += 1;
        match (resolved.definitions[id].body, replacements.get(&id)) {
            (Body::Constant | Body::Variable(_), _) if is_substituted(id) => return true,
            (_, Some(&Replacement::Definition(other))) => used.extend([other]),
            (Body::Term(body) | Body::Mapped(_, body), None) => terms.push(body),
            _ => {}
        }
        while let Some(term) = terms.pop() {
            let kind = &resolved.terms[term].kind;
            if let TermKind::Apply(id, _) | TermKind::Operator(id) = *kind {
                used.insert(id);
            }
            terms.extend(kind.parts());
        }
    }
    false
}

/// As in TLC, a definition that the root extends is also replaced within each instance of its module, but is so
/// as `I!Name` only if the setting names that module. A setting of `I!Name` replaces nothing else.
fn targets(
    resolved: &Resolved,
    Setting { name, module, .. }: &Setting,
) -> Result<Vec<DefinitionId>, Diagnostic> {
    let Some(module) = module else {
        let id = named(resolved, name)?;
        let is_qualified = resolved.aliases.contains_key(&id);
        let Some(own) = body(resolved, id).filter(|own| own.instance <= Some(0) && !is_qualified) else {
            return Ok(vec![id]);
        };
        let copies = (0..resolved.definitions.len()).filter(|other| {
            body(resolved, *other).is_some_and(|copy| copy.place == own.place && copy.instance > own.instance)
                && !resolved.aliases.contains_key(other)
        });
        return Ok(copies.chain([id]).collect());
    };
    let instances = resolved.modules.iter().filter(|(each, _)| *each == module.text);
    let found = Vec::from_iter(instances.filter_map(|(_, names)| match names.get(&name.text)? {
        Symbol::Definition(id) => Some(*id),
        _ => None,
    }));
    if found.is_empty() {
        return Err(resolved.error(
            name.place,
            format!("the specification uses no module `{}` that has `{}`", module.text, name.text),
        ));
    }
    let aliases = resolved.aliases.iter().filter(|(_, original)| found.contains(original));
    Ok(aliases.map(|(&alias, _)| alias).chain(found.iter().copied()).collect())
}

fn value(
    resolved: &Resolved,
    heap: &Heap,
    interner: &mut Interner,
    literal: &Literal,
    place: Place,
) -> Result<Value, Diagnostic> {
    let value = match literal {
        Literal::Number(number) => heap.integer(interner, *number),
        Literal::Text(text) => heap.text(interner, text),
        Literal::Boolean(truth) => Some(Value::boolean(*truth)),
        Literal::ModelValue(name) => heap.model_value(name),
        Literal::Set(items, place) => {
            let items = items.iter().map(|item| with_stack(|| value(resolved, heap, interner, item, *place)));
            let mut elements = items.collect::<Result<Vec<_>, _>>()?;
            elements.sort_by(|&a, &b| heap.compare(a, b));
            elements.dedup();
            heap.intern(interner, Shape::Set, &elements)
        }
    };
    value.ok_or_else(|| resolved.error(place, "this value is too large"))
}
