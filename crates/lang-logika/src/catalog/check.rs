//! What the declaration of a class must meet.

use std::collections::HashSet;

use super::Catalog;
use crate::ast::{Class, ClassKind, TypeName};
use crate::{Result, error, unsupported};

impl<'a> Catalog<'_, 'a> {
    pub(super) fn check(&self, class: &Class<'a>) -> Result<()> {
        let mut seen = HashSet::new();
        for field in &class.fields {
            let name = field.parameter.name;
            if !seen.insert(name.text) {
                return error(self.source, name.span, format!("`{}` is declared twice", name.text));
            }
            match class.kind {
                ClassKind::Trait => return error(self.source, name.span, "a trait takes no parameters"),
                ClassKind::Datatype if field.is_var => {
                    return error(self.source, name.span, "only a `@record` can have a `var`");
                }
                _ => {}
            }
        }
        class.parents.iter().try_for_each(|parent| self.check_parent(class, parent))
    }

    fn check_parent(&self, class: &Class<'a>, parent: &TypeName<'a>) -> Result<()> {
        let (name, span) = (parent.name.text, parent.name.span);
        let Some(declared) = self.class(name).filter(|_| !self.is_from_library(name)) else {
            return unsupported(
                self.source,
                span,
                format!("extending `{name}`, which this file does not define,"),
            );
        };
        if !matches!(declared.kind, ClassKind::Trait) {
            return error(self.source, span, format!("`{name}` is not a trait, so it cannot be extended"));
        }
        if self.extends(name, class.name.text) {
            return error(self.source, span, format!("`{}` extends itself", class.name.text));
        }
        if declared.type_parameters.len() != parent.arguments.len() {
            return error(self.source, span, format!("wrong number of type arguments for `{name}`"));
        }
        if matches!(class.kind, ClassKind::Record) {
            return unsupported(self.source, span, "a `@record` that extends a trait");
        }
        let own = class.type_parameters.iter().map(|(parameter, _)| parameter.text);
        if !own.eq(parent.arguments.iter().map(|argument| argument.name.text)) {
            return unsupported(
                self.source,
                span,
                "extending a trait at other types than the class's own parameters",
            );
        }
        Ok(())
    }
}
