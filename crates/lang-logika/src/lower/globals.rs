//! Top-level definitions and variables, and which of the variables each definition depends on.

use std::collections::{HashMap, HashSet};

use certes_syntax::{Source, Span, with_stack};
use indexmap::{IndexMap, IndexSet};

use super::Lowerer;
use crate::ast::{Def, Form, Node, Parameter, Role};
use crate::mentions::Mentions;
use crate::{Result, unsupported};

pub(super) struct Outline<'t, 'a> {
    pub(super) defs: IndexMap<&'a str, (&'t Def<'a>, Mentions<'a>)>,
    invariants: Vec<&'a str>,
    /// The top-level `val`s that are made of literals. Methods know their values.
    constants: HashSet<&'a str>,
    /// The other top-level variables that some definition mentions, in order.
    shared: IndexSet<&'a str>,
    /// For each definition, those that it mentions itself or through others.
    reached: HashMap<&'a str, Vec<&'a str>>,
}

impl<'t, 'a> Outline<'t, 'a> {
    pub(super) fn of(source: &Source, statements: &'t [Node<'a>]) -> Result<Self> {
        let (defs, invariants, constants, shared, reached) = Default::default();
        let mut outline = Self { defs, invariants, constants, shared, reached };
        for statement in statements {
            if let Form::Def(def) = &*statement.form
                && outline.defs.insert(def.name.text, (def, Mentions::of_def(def))).is_some()
            {
                return unsupported(
                    source,
                    def.name.span,
                    format!("a second definition of `{}`", def.name.text),
                );
            }
        }
        // A `val` that a call may read before its declaration does not have its value yet.
        let mut used = HashSet::new();
        for statement in statements {
            let mut pending = Vec::from_iter(Mentions::of_statements(std::slice::from_ref(statement)).free);
            while let Some(name) = pending.pop() {
                if let (true, Some((_, mentions))) = (used.insert(name), outline.defs.get(name)) {
                    pending.extend(&mentions.free);
                }
            }
            let Form::Declare { variable, is_var, value } = &*statement.form else { continue };
            let name = variable.name.text;
            if !is_var && !used.contains(name) && outline.is_constant(value) {
                outline.constants.insert(name);
            } else {
                outline.shared.insert(name);
            }
        }
        let invariants = outline.defs.iter().filter(|(_, (def, _))| def.role() == Role::Invariant);
        outline.invariants = invariants.map(|(name, _)| *name).collect();
        let mentioned: HashSet<_> =
            outline.defs.values().flat_map(|(_, mentions)| &mentions.free).copied().collect();
        outline.shared.retain(|name| mentioned.contains(name));
        if !outline.shared.is_empty() {
            outline.reach();
        }
        Ok(outline)
    }

    fn is_constant(&self, node: &Node<'a>) -> bool {
        let is_builtin = |name: &str| !self.shared.contains(name) && !self.defs.contains_key(name);
        with_stack(|| match &*node.form {
            Form::Number(_) | Form::Text(..) => true,
            Form::Name(name) => {
                self.constants.contains(name)
                    || (matches!(*name, "T" | "F" | "true" | "false") && is_builtin(name))
            }
            Form::Prefix(_, operand) => self.is_constant(operand),
            Form::Infix(_, left, right) => self.is_constant(left) && self.is_constant(right),
            _ => node.arguments_of("ISZ").is_some_and(|items| {
                is_builtin("ISZ") && items.iter().all(|item| self.is_constant(&item.value))
            }),
        })
    }

    /// A pure method also depends on the invariants of its variables, which it assumes.
    fn reach(&mut self) {
        let mut users = HashMap::<&str, Vec<&'a str>>::new();
        for (&name, (_, mentions)) in &self.defs {
            mentions.free.iter().for_each(|used| users.entry(used).or_default().push(name));
        }
        for with_invariants in [false, true] {
            let mut reached = HashMap::<_, Vec<_>>::new();
            for &variable in &self.shared {
                let (mut pending, mut seen) = (vec![variable], HashSet::from([variable]));
                while let Some(name) = pending.pop() {
                    pending.extend(users.get(name).into_iter().flatten().filter(|&&user| seen.insert(user)));
                    reached.entry(name).or_default().push(variable);
                }
            }
            self.reached = reached;
            for &name in self.defs.keys().filter(|_| !with_invariants) {
                self.invariants_of(name).for_each(|invariant| users.entry(invariant).or_default().push(name));
            }
        }
    }

    pub(super) fn variables_of(&self, def: &str) -> &[&'a str] {
        self.reached.get(def).map_or(&[], Vec::as_slice)
    }

    /// The invariants that a definition assumes. Only a method that can break them has to restore them.
    pub(super) fn invariants_of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let (def, own) = (self.defs[name].0, self.variables_of(name));
        let applies = move |invariant: &&str| match def.role() {
            _ if def.has("helper") => false,
            Role::Method => true,
            Role::PureMethod => self.variables_of(invariant).iter().any(|variable| own.contains(variable)),
            _ => false,
        };
        self.invariants.iter().copied().filter(applies)
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn declare_global(
        &mut self,
        variable: &Parameter<'a>,
        is_var: bool,
        value: &Node<'a>,
        span: Span,
    ) -> Result<()> {
        let name = variable.name;
        if self.globals.contains_key(name.text) || self.outline.defs.contains_key(name.text) {
            return self.error(name.span, format!("`{}` is declared twice", name.text));
        }
        let binding = self.initialise(variable, is_var, value, span)?;
        let mut constant = None;
        if self.outline.constants.contains(name.text) {
            // As a function's body, it has the values of earlier constants in place of their names.
            let top_level = self.frame.role.replace(Role::Function);
            constant = Some(self.specifying(|this| this.typed(value, &binding.ty))?.expr);
            self.frame.role = top_level;
        } else if let (true, Some(var)) = (self.outline.shared.contains(name.text), binding.value.as_var()) {
            self.add(|program| program.global(var));
        }
        self.globals.insert(name.text, (binding, constant));
        Ok(())
    }
}
