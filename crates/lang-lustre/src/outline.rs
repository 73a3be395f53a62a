//! Declarations and uses of names, from the syntax alone.

use certes_syntax::{Diagnostic, Outline, Source, SymbolKind};

use crate::ast::{Form, Tree, Type};
use crate::parser::Parser;

/// The types, constants, nodes, variables and named properties of a file, which need only parse.
///
/// ```
/// use certes_lang_lustre::{Source, Span, outline};
///
/// let outline = outline(&Source::new("a.lus", "node id(x: int) returns (y: int); let y = x; tel"))?;
/// assert_eq!(outline.definition_at(42), Some(Span::new(8, 9)));
/// # Ok::<(), certes_lang_lustre::Diagnostic>(())
/// ```
pub fn outline(source: &Source) -> Result<Outline, Diagnostic> {
    let tree = Parser::file(source)?;
    let mut outline = Outline::default();
    for (name, (span, ty)) in &tree.types {
        outline.declare(name, SymbolKind::Type, *span);
        refer_to_types(&tree, ty, &mut outline);
    }
    for (name, constant) in &tree.constants {
        outline.declare(name, SymbolKind::Constant, constant.span);
        constant.ty.iter().for_each(|ty| refer_to_types(&tree, ty, &mut outline));
    }
    tree.members.iter().for_each(|(name, (span, _))| outline.declare(name, SymbolKind::Constant, *span));
    for node in tree.nodes.values() {
        outline.declare_with_extent(&node.name.text, SymbolKind::Module, node.name.span, node.extent);
        // The modes of an imported contract are declared there.
        for (name, variable) in node.variables.iter().filter(|(name, _)| name.matches("::").count() < 2) {
            outline.declare(name.trim_start_matches(':'), SymbolKind::Variable, variable.span);
            variable.ty.iter().for_each(|ty| refer_to_types(&tree, ty, &mut outline));
        }
        for name in node
            .equations
            .iter()
            .flat_map(|equation| &equation.left)
            .filter(|name| !name.text.starts_with(':'))
        {
            outline.refer(name.span, node.variables[&name.text].span);
        }
        for check in &node.checks {
            check.name.iter().for_each(|name| outline.declare(name, SymbolKind::Claim, check.span));
        }
    }
    let nodes = tree.nodes.as_slice();
    for expression in &tree.expressions {
        let start = expression.span.start();
        let before = nodes.partition_point(|_, node| node.extent.start() <= start).checked_sub(1);
        let node = before.map(|position| &nodes[position]).filter(|node| start < node.extent.end());
        let (used, declared) = match &expression.form {
            Form::Name(name) if source.slice(expression.span) == name => {
                let local = node.and_then(|node| node.variables.get(name)).map(|variable| variable.span);
                let constant = tree.constants.get(name).map(|constant| constant.span);
                (expression.span, local.or(constant).or(tree.members.get(name).map(|member| member.0)))
            }
            Form::Call(call) => (call.node.span, tree.nodes.get(&call.node.text).map(|node| node.name.span)),
            Form::Record(name, _) => (name.span, tree.types.get(&name.text).map(|ty| ty.0)),
            _ => continue,
        };
        if let Some(declared) = declared {
            outline.refer(used, declared);
        }
    }
    Ok(outline)
}

fn refer_to_types(tree: &Tree, ty: &Type, outline: &mut Outline) {
    match ty {
        Type::Named(name) if let Some((declared, _)) = tree.types.get(&name.text) => {
            outline.refer(name.span, *declared)
        }
        Type::Array(element, _) => refer_to_types(tree, element, outline),
        Type::Tuple(parts) => parts.iter().for_each(|part| refer_to_types(tree, part, outline)),
        Type::Record(fields) => fields.iter().for_each(|(_, field)| refer_to_types(tree, field, outline)),
        _ => {}
    }
}
