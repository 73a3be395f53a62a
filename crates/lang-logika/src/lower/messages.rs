//! What is printed, or given as a prompt.

use certes_syntax::lex::run;

use super::Lowerer;
use crate::Result;
use crate::ast::{Form, Node, OF_CLASS};

/// The library's members that take no arguments, and can fail.
const PARTIAL_MEMBERS: [&str; 3] = ["get", "firstIndex", "lastIndex"];

/// A name without its object or its class.
fn simple_name(qualified: &str) -> &str {
    qualified.rsplit(['.', OF_CLASS]).next().unwrap_or(qualified)
}

impl<'a> Lowerer<'_, 'a> {
    /// Whether the text of `s"…"` has an expression or a call in it, and not only variables, their fields and sizes.
    /// Names within a string are not resolved, so one that any definition has counts as a call.
    fn interpolates_code(&self, text: &str) -> bool {
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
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
            let mut names = path.trim().split('.');
            names.next().is_some_and(is_variable) && names.all(is_stored)
        };
        text.split('$').skip(1).any(|rest| match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}').is_none_or(|(code, _)| !only_reads(code)),
            None => !is_variable(&rest[..run(rest, is_letter)]),
        })
    }

    /// What is printed is still evaluated.
    pub(super) fn messages(&mut self, nodes: &[&Node<'a>]) -> Result<()> {
        nodes.iter().try_for_each(|node| match *node.form {
            Form::Text("s", text) if self.interpolates_code(text) => {
                self.unsupported(node.span, "an expression within a string")
            }
            Form::Text("" | "s", _) => Ok(()),
            _ => self.effect(node).map(drop),
        })
    }
}
