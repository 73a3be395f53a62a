//! Declarations and uses of names, from the syntax alone.

use std::collections::HashMap;

use certes_syntax::{Diagnostic, Outline, Source, Span, SymbolKind};

use crate::ast::{Form, Item, Tree};
use crate::parser::Parser;
use crate::places::Places;

/// Where a name is declared, and the module that it is an instance of.
type Meaning = (Span, Option<usize>);

/// The modules, variables, definitions and named specifications of a file, which need only parse.
///
/// A name reached through a parameter or through `ISA` refers to nothing, since that depends on the instance.
///
/// ```
/// use certes_lang_smv::{Source, Span, outline};
///
/// let outline = outline(&Source::new("a.smv", "MODULE main VAR on : boolean; INVAR on"))?;
/// assert_eq!(outline.definition_at(37), Some(Span::new(16, 18)));
/// # Ok::<(), certes_lang_smv::Diagnostic>(())
/// ```
pub fn outline(source: &Source) -> Result<Outline, Diagnostic> {
    let (mut places, mut tree, mut outline) = (Places::default(), Tree::default(), Outline::default());
    places.add(source);
    let modules = Parser::new(&places, &mut tree, Span::new(0, source.text().len())).modules()?;
    let numbers =
        HashMap::<_, _>::from_iter(modules.iter().enumerate().map(|(at, each)| (&*each.name.text, at)));

    let mut names: HashMap<(usize, &str), Meaning> = HashMap::new();
    for (number, module) in modules.iter().enumerate() {
        outline.declare_with_extent(&module.name.text, SymbolKind::Module, module.name.span, module.span);
        names.extend(module.parameters.iter().map(|each| ((number, &*each.text), (each.span, None))));
        for item in &module.items {
            let (span, kind, instance_of) = match item {
                Item::Variable { name, .. } => (tree.span(*name), SymbolKind::Variable, None),
                Item::Instance { name, module, .. } => (tree.span(*name), SymbolKind::Variable, Some(module)),
                Item::Define { name, .. } => (tree.span(*name), SymbolKind::Function, None),
                Item::Specification(each) => {
                    each.name.iter().for_each(|name| outline.declare(name, SymbolKind::Claim, each.keyword));
                    continue;
                }
                _ => continue,
            };
            outline.declare(source.slice(span), kind, span);
            let instance_of = instance_of.and_then(|name| Some((name, *numbers.get(&*name.text)?)));
            if let Some((name, other)) = instance_of {
                let start = name.span.start();
                outline.refer(Span::new(start, start + name.text.len()), modules[other].name.span);
            }
            names.insert((number, source.slice(span)), (span, instance_of.map(|(_, other)| other)));
        }
    }

    // An operand comes before its node, so the instance before a dot is known.
    let mut meanings: Vec<Option<Meaning>> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let own = modules.partition_point(|module| module.span.start() <= node.span.start()).checked_sub(1);
        let named = match &node.form {
            Form::Name(name) => own.zip(Some(name)),
            Form::Member(name) => meanings[node.operands[0]].and_then(|(_, module)| module).zip(Some(name)),
            _ => None,
        };
        let meaning = named.and_then(|(module, name)| names.get(&(module, name.as_str())).copied());
        if let Some(((_, name), (declared, _))) = named.zip(meaning) {
            let at = source
                .slice(node.span)
                .rfind(name.as_str())
                .map_or(node.span.start(), |at| node.span.start() + at);
            outline.refer(Span::new(at, at + name.len()), declared);
        }
        meanings.push(meaning);
    }
    Ok(outline)
}
