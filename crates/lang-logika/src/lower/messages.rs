//! What is printed, or given as a prompt.

use std::collections::HashSet;

use certes_syntax::Span;
use certes_syntax::lex::run;

use super::Lowerer;
use crate::Result;
use crate::ast::{ClassKind, Def, Form, Node, OF_CLASS, THIS};
use crate::contract::Contract;
use crate::types::Ty;

/// The library's members that take no arguments, and can fail.
const PARTIAL_MEMBERS: [&str; 3] = ["get", "firstIndex", "lastIndex"];

/// The methods that give the text of a value.
const RENDERERS: [&str; 2] = ["string", "toString"];

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// What each `$name` and `${…}` in the text of `s"…"` holds, or `None` if its brace is not closed.
fn splices(text: &str) -> impl Iterator<Item = Option<&str>> {
    text.split('$').skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(braced) => braced.split_once('}').map(|(code, _)| code.trim()),
        None => Some(&rest[..run(rest, is_letter)]),
    })
}

/// A name without its object or its class.
fn simple_name(qualified: &str) -> &str {
    qualified.rsplit(['.', OF_CLASS]).next().unwrap_or(qualified)
}

impl<'t, 'a> Lowerer<'t, 'a> {
    /// Whether the text of `s"…"` has an expression or a call in it, and not only variables, their fields and sizes.
    /// Names within a string are not resolved, so one that any definition has counts as a call.
    fn interpolates_code(&self, text: &str) -> bool {
        let is_defined = |name: &str| self.outline.defs.keys().any(|def| simple_name(def) == name);
        let is_own = |name: &str| {
            self.find(name).is_some() && (self.frame.role.is_none() || self.global(name).is_none())
        };
        let is_variable = |name: &str| name.chars().all(is_letter) && (is_own(name) || !is_defined(name));
        let is_stored = |name: &str| {
            let mut fields = self.catalog.own_classes().flat_map(|class| &class.fields);
            let is_part = name == "size"
                || name.starts_with('_')
                || fields.any(|field| field.parameter.name.text == name);
            let is_global =
                self.globals.keys().any(|global| global.contains('.') && simple_name(global) == name);
            name.chars().all(is_letter)
                && (is_part || is_global)
                && !is_defined(name)
                && !PARTIAL_MEMBERS.contains(&name)
        };
        let only_reads = |path: &str| {
            let mut names = path.split('.');
            names.next().is_some_and(is_variable) && names.all(is_stored)
        };
        splices(text).any(|code| !code.is_some_and(only_reads))
    }

    /// The types that a path within a string may have. Its names are not resolved, so each reading of them counts.
    fn types_of_path(&self, path: &str) -> Result<Vec<Ty>> {
        let mut types = Vec::from_iter(self.find(THIS).map(|this| this.ty));
        for (at, name) in path.split('.').enumerate() {
            for owner in std::mem::take(&mut types) {
                types.extend(self.field(&self.value(true, owner), name)?.map(|(field, _)| field.ty));
            }
            if at == 0 {
                types.extend(self.find(name).map(|binding| binding.ty));
            }
            let members =
                self.globals.iter().filter(|(global, _)| global.contains('.') && simple_name(global) == name);
            types.extend(members.map(|(_, (binding, _))| binding.ty.clone()));
        }
        Ok(types)
    }

    /// The classes' own ways of giving their text whose calls cannot be left out: they write, or rely on something
    /// that may be false here.
    fn demanding_renderers(&self) -> Result<Vec<&'t Def<'a>>> {
        let receiver = self.find(THIS).map(|this| this.ty).filter(Ty::is_record);
        let may_be_broken = receiver.is_some_and(|ty| ty.has_invariants());
        let mut demanding = Vec::new();
        for def in RENDERERS.iter().flat_map(|name| self.outline.methods_named(name)) {
            let name = def.name.text;
            let contract = Contract::of(self.source, def)?;
            let requires =
                contract.cases.iter().chain([&contract.common]).any(|case| !case.requires.is_empty());
            let assumes =
                self.outline.invariants_of(name).next().is_some() && self.outline.uses_variables(name);
            let class = def.as_member().and_then(|(class, _)| self.catalog.class(class));
            let is_record = class.is_some_and(|class| matches!(class.kind, ClassKind::Record));
            if self.may_write(def)? || requires || assumes || (may_be_broken && is_record) {
                demanding.push(def);
            }
        }
        Ok(demanding)
    }

    /// Refuses to print a value whose text, or that of a part, one of these methods may give.
    fn refuse_rendering(&self, mut pending: Vec<Ty>, renderers: &[&Def<'a>], span: Span) -> Result<()> {
        let mut seen = HashSet::new();
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty.clone()) {
                continue;
            }
            let Ty::Data(data) = &ty else {
                pending.extend(ty.parts().into_iter().cloned());
                continue;
            };
            for leaf in self.catalog.leaves(&data.class) {
                let class = leaf.name.text;
                let has = |def: &&&Def<'a>| {
                    def.as_member().is_some_and(|(owner, _)| self.catalog.extends(class, owner))
                };
                if let Some(def) = renderers.iter().find(has) {
                    let what = format!(
                        "printing that calls `{}`, which writes or has a condition to meet,",
                        def.name.text
                    );
                    return self.unsupported(span, what);
                }
                pending.extend(self.catalog.fields(class, &data.arguments)?.into_iter().map(|(_, ty)| ty));
            }
        }
        Ok(())
    }

    /// What is printed is still evaluated.
    pub(super) fn messages(&mut self, nodes: &[&Node<'a>]) -> Result<()> {
        let renderers = self.demanding_renderers()?;
        nodes.iter().try_for_each(|node| match *node.form {
            Form::Text("s", text) if self.interpolates_code(text) => {
                self.unsupported(node.span, "an expression within a string")
            }
            Form::Text("s", text) => splices(text)
                .flatten()
                .try_for_each(|path| self.refuse_rendering(self.types_of_path(path)?, &renderers, node.span)),
            Form::Text("", _) => Ok(()),
            // Its type does not matter, so its branches need not agree on one.
            _ if renderers.is_empty() => self.effect(node).map(drop),
            _ => {
                let value = self.expression(node, None)?;
                self.refuse_rendering(vec![value.ty.clone()], &renderers, node.span)?;
                self.discard(value, node.span);
                Ok(())
            }
        })
    }
}
