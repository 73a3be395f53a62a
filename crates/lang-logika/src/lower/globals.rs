//! Top-level definitions and variables, and which of the variables each definition depends on.

use std::collections::{BTreeSet, HashMap, HashSet};

use certes_syntax::{Source, Span, with_stack};
use indexmap::{IndexMap, IndexSet};

use super::Lowerer;
use crate::ast::{Def, Form, Node, Parameter, Role};
use crate::mentions::Mentions;
use crate::{Result, unsupported};

pub(super) struct Outline<'t, 'a> {
    pub(super) defs: IndexMap<&'a str, (&'t Def<'a>, Mentions<'a>)>,
    /// For each definition, the invariants that it assumes.
    assumed: HashMap<&'a str, Vec<&'a str>>,
    /// The top-level `val`s that are made of literals. Methods know their values.
    constants: HashSet<&'a str>,
    /// The other top-level variables that some definition mentions, in order.
    shared: IndexSet<&'a str>,
    /// For each definition, those that it mentions itself or through others.
    reached: HashMap<&'a str, Vec<&'a str>>,
}

impl<'t, 'a> Outline<'t, 'a> {
    pub(super) fn of(source: &Source, statements: &'t [Node<'a>]) -> Result<Self> {
        let (defs, assumed, constants, shared, reached) = Default::default();
        let mut outline = Self { defs, assumed, constants, shared, reached };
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
        let (mut used, mut declared) = (IndexSet::new(), HashMap::new());
        for statement in statements {
            let mut pending = Vec::from_iter(Mentions::of_statements(std::slice::from_ref(statement)).free);
            while let Some(name) = pending.pop() {
                if let (true, Some((_, mentions))) = (used.insert(name), outline.defs.get(name)) {
                    pending.extend(&mentions.free);
                }
            }
            let Form::Declare { variable, is_var, value } = &*statement.form else { continue };
            let name = variable.name.text;
            declared.insert(name, used.len());
            if !is_var && !used.contains(name) && outline.is_constant(value) {
                outline.constants.insert(name);
            } else {
                outline.shared.insert(name);
            }
        }
        let mentioned: HashSet<_> =
            outline.defs.values().flat_map(|(_, mentions)| &mentions.free).copied().collect();
        outline.shared.retain(|name| mentioned.contains(name));
        outline.reach();
        outline.share_invariants(|def, variable| {
            used.get_index_of(def).is_some_and(|at| at < declared[variable])
        });
        outline.reach();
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

    /// A definition also depends on the variables of the invariants that it assumes.
    fn reach(&mut self) {
        let mut users = HashMap::<&str, Vec<&'a str>>::new();
        for (&name, (_, mentions)) in &self.defs {
            for used in mentions.free.iter().copied().chain(self.invariants_of(name)) {
                users.entry(used).or_default().push(name);
            }
        }
        self.reached.clear();
        for &variable in &self.shared {
            let (mut pending, mut seen) = (vec![variable], HashSet::from([variable]));
            while let Some(name) = pending.pop() {
                pending.extend(users.get(name).into_iter().flatten().filter(|&&user| seen.insert(user)));
                self.reached.entry(name).or_default().push(variable);
            }
        }
    }

    /// Gives each method the invariants that are linked to its variables, directly or by other invariants.
    ///
    /// One that is not pure gets the rest too, except those about a variable that does not exist yet at its first
    /// call. `precedes` says whether the script may call a definition before it has declared a variable.
    fn share_invariants(&mut self, precedes: impl Fn(&str, &str) -> bool) {
        let invariants = self.defs.iter().filter(|(_, (def, _))| def.role() == Role::Invariant);
        let invariants: Vec<_> = invariants.map(|(&name, _)| name).collect();
        // Linked variables form a group, which is named after the one that is declared last.
        let mut groups: HashMap<_, _> = self.shared.iter().copied().zip(0..).collect();
        for invariant in &invariants {
            let linked: BTreeSet<usize> =
                self.variables_of(invariant).iter().map(|name| groups[name]).collect();
            let Some(&last) = linked.last() else { continue };
            groups.values_mut().filter(|group| linked.contains(group)).for_each(|group| *group = last);
        }
        for (&name, (def, _)) in &self.defs {
            if def.has("helper") || !matches!(def.role(), Role::Method | Role::PureMethod) {
                continue;
            }
            let own: HashSet<_> = self.variables_of(name).iter().map(|name| groups[name]).collect();
            let applies = |invariant: &&str| {
                let group = self.variables_of(invariant).first().map(|name| groups[name]);
                let exists = group.is_none_or(|last| !precedes(name, self.shared[last]));
                group.is_some_and(|group| own.contains(&group)) || (def.role() == Role::Method && exists)
            };
            let assumed = invariants.iter().copied().filter(applies).collect();
            self.assumed.insert(name, assumed);
        }
    }

    /// The top-level variables, constants included, that an invariant cannot be stated without.
    pub(super) fn needed_by(&self, invariant: &str) -> impl Iterator<Item = &&'a str> {
        let constants = self.defs[invariant].1.free.iter().filter(|name| self.constants.contains(*name));
        self.variables_of(invariant).iter().chain(constants)
    }

    pub(super) fn variables_of(&self, def: &str) -> &[&'a str] {
        self.reached.get(def).map_or(&[], Vec::as_slice)
    }

    /// The invariants that a definition assumes. Only a method that can break them has to restore them.
    pub(super) fn invariants_of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.assumed.get(name).into_iter().flatten().copied()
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
