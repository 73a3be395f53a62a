//! Definitions that are evaluated once and read later. They are taken as functions, which is right only if the moment
//! of their evaluation does not matter.

use indexmap::IndexSet;

use super::Lowerer;
use super::items::Instance;
use crate::Result;
use crate::ast::{Class, DEFAULT, Def};
use crate::types::Ty;

impl<'t, 'a> Lowerer<'t, 'a> {
    /// The members of `this` that a method may use at any distance, when `this` is of this class.
    fn members_used(&self, class: &Class<'a>, method: &Def<'a>) -> IndexSet<&'a str> {
        let mut used = IndexSet::new();
        let mut pending = vec![method.name.text];
        while let Some(name) = pending.pop() {
            let code = &self.outline.defs[name].1;
            if code.shares_this {
                // Any value may now be `this`.
                return self.outline.members_reached(method.name.text);
            }
            for &member in code.own_members.iter().filter(|member| used.insert(**member)) {
                pending.extend(self.bodies_of(class.name.text, member).iter().map(|def| def.name.text));
            }
        }
        used
    }

    /// If a definition is a `val` in a body, the class that has it, and its position among the `val`s there.
    fn as_val(&self, def: &Def<'a>) -> Option<(&'a str, usize)> {
        let (owner, _) = def.as_member().filter(|_| !def.is_abstract())?;
        let name = def.name.text.trim_end_matches(DEFAULT);
        let position = self.catalog.class(owner)?.derived.iter().position(|val| *val == name)?;
        Some((owner, position))
    }

    /// The `val`s of a body get their values in order, after those of the traits that it extends.
    pub(super) fn check_order_of_vals(&self, class: &Class<'a>) -> Result<()> {
        let name = class.name.text;
        for (def, _) in self.outline.defs.values() {
            let inherited = self.as_val(def).filter(|(owner, _)| self.catalog.extends(name, owner));
            let Some((owner, position)) = inherited else { continue };
            let is_later = |(other, at): (&str, usize)| {
                if other == owner { at >= position } else { !self.catalog.extends(owner, other) }
            };
            for member in self.members_used(class, def) {
                if self.bodies_of(name, member).iter().filter_map(|body| self.as_val(body)).any(is_later) {
                    let what = format!("a `val` that may read `{member}` before that has its value");
                    return self.unsupported(def.name.span, what);
                }
            }
        }
        Ok(())
    }

    /// A `@memoize` method gives the result of its first call with equal arguments.
    pub(super) fn check_memoized(&self, instance: &Instance<'t, 'a>) -> Result<()> {
        let def = instance.def;
        let refuse =
            |what: &str| self.unsupported(def.name.span, format!("`@memoize` on a method that {what}"));
        let reads = |name: &str| refuse(&format!("reads `{name}`, which can change,"));
        for name in self.outline.variables_of(def.name.text) {
            if self.globals.get(name).is_none_or(|(global, _)| global.is_var || global.ty.holds_mutable()) {
                return reads(name);
            }
        }
        let (receiver, keys) = instance.parameters.split_at(usize::from(def.as_member().is_some()));
        if let [Ty::Data(data)] = receiver
            && let Some(class) = self.catalog.class(&data.class)
        {
            let used = self.members_used(class, def);
            let is_shared = self.outline.may_share_this(def.name.text);
            for (field, ty) in self.catalog.fields(&data.class, &data.arguments)? {
                let name = field.parameter.name.text;
                if (field.is_var || ty.holds_mutable()) && (is_shared || used.contains(name)) {
                    return reads(name);
                }
            }
        }
        if keys.iter().chain([&instance.result]).any(Ty::holds_mutable) {
            return refuse("takes or returns a mutable value");
        }
        if keys.iter().any(Ty::has_own_equality) {
            return refuse("takes a value with its own `==`");
        }
        Ok(())
    }
}
