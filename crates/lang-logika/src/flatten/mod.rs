//! Hoists the members of objects and classes to the top level, under qualified names.
//!
//! `f` of `object O` becomes `O.f`. The method `m` of the class `C` becomes `C#m`, with a first parameter `this`.
//! Each use of a name is rewritten to match, so that the lowering sees a script with one scope.

mod inheritance;
mod members;
mod names;
mod resolve;

use std::rc::Rc;

use certes_syntax::{Source, with_stack};

pub(crate) use names::Declared;
use names::{Opening, Surroundings, qualified};
use resolve::Resolver;

use crate::ast::{ClassKind, Form, Node};
use crate::{Result, error, unsupported};

/// A statement of the flat script, with the names that are in scope where it is written.
struct Hoisted<'a> {
    node: Node<'a>,
    surroundings: Surroundings<'a>,
}

pub(crate) fn flatten<'a>(
    source: &'a Source,
    statements: Vec<Node<'a>>,
    declared: &'a Declared,
) -> Result<Vec<Node<'a>>> {
    let mut flattener = Flattener { source, declared, hoisted: Vec::new() };
    flattener.hoist(statements, "", Surroundings::default())?;
    let mut hoisted = flattener.hoisted;
    let mut classes = inheritance::Classes::of(&hoisted);
    classes.split_defaults(&mut hoisted, declared);
    classes.inherit(&mut hoisted);
    let resolve = |Hoisted { mut node, surroundings }| {
        let members = classes.members_in_scope(&node);
        Resolver::new(declared, surroundings, members).statement(&mut node);
        node
    };
    Ok(hoisted.into_iter().map(resolve).collect())
}

struct Flattener<'a> {
    source: &'a Source,
    declared: &'a Declared,
    hoisted: Vec<Hoisted<'a>>,
}

impl<'a> Flattener<'a> {
    /// `owner` is the object that the statements are members of, or empty at the top level.
    fn hoist(
        &mut self,
        statements: Vec<Node<'a>>,
        owner: &'a str,
        mut around: Surroundings<'a>,
    ) -> Result<()> {
        let declared = self.declared;
        for mut node in statements {
            match &mut *node.form {
                Form::Import(from, member) => {
                    around.import(declared, from, member);
                    continue;
                }
                Form::Object(name, members) => {
                    let object = declared.term(&qualified(owner, name.text));
                    let inside = around.with(Opening::All(object));
                    with_stack(|| self.hoist(std::mem::take(members), object, inside))?;
                    continue;
                }
                Form::Class(_) => {
                    self.hoist_type(node, owner, &around)?;
                    continue;
                }
                Form::Def(def) if def.is_abstract() => {
                    return error(self.source, def.name.span, format!("`{}` needs a body", def.name.text));
                }
                Form::Def(def) if def.name.text == "apply" && !owner.is_empty() => {
                    return unsupported(self.source, def.name.span, "defining `apply`");
                }
                Form::Def(def) => def.name.text = declared.term(&qualified(owner, def.name.text)),
                Form::Declare { variable, .. } => {
                    variable.name.text = declared.term(&qualified(owner, variable.name.text));
                }
                _ if owner.is_empty() => {}
                _ => return unsupported(self.source, node.span, "a statement in the body of an object"),
            }
            self.hoisted.push(Hoisted { node, surroundings: around.clone() });
        }
        Ok(())
    }

    fn hoist_type(&mut self, mut node: Node<'a>, owner: &str, around: &Surroundings<'a>) -> Result<()> {
        let Form::Class(class) = &mut *node.form else { return Ok(()) };
        // Types are told apart by how they are written.
        if !class.name.text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$')) {
            return unsupported(self.source, class.name.span, "this name for a type");
        }
        let name = qualified(owner, class.name.text);
        class.name.text = self.declared.ty(&names::type_name(&name, &class.kind));
        if let ClassKind::Enum(elements) = &mut class.kind {
            for element in elements {
                element.text = self.declared.term(&qualified(&name, element.text));
            }
        }
        // What a class inherits is in scope in its members, so its parents are resolved before them.
        let resolver = Resolver::new(self.declared, around.clone(), Rc::default());
        class.parents.iter_mut().for_each(|parent| parent.name.text = resolver.type_named(parent.name.text));
        let members = self.hoist_members(class, around.clone())?;
        self.hoisted.push(Hoisted { node, surroundings: around.clone() });
        self.hoisted.extend(members);
        Ok(())
    }
}
