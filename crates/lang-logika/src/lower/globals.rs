//! Top-level definitions and variables, and which of the variables each definition depends on.

use std::collections::{BTreeSet, HashMap, HashSet};

use certes_syntax::{Source, Span, with_stack};
use indexmap::{IndexMap, IndexSet};

use super::Lowerer;
use crate::ast::{ClassKind, Def, Form, Name, Node, Parameter, Role};
use crate::catalog::Catalog;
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
    /// For each name of a member, the methods of all classes that have it.
    methods: HashMap<&'a str, Vec<&'a str>>,
    /// For each class, the functions that are evaluated when it makes a value.
    class_functions: HashMap<&'a str, Vec<&'a str>>,
    /// The invariants of classes, and what they call at any distance.
    below_invariants: IndexSet<&'a str>,
}

/// The object that a variable is a member of. One that is named after a pattern has no dots but those of the object.
fn object_of(variable: &str) -> Option<&str> {
    let name = variable.split('(').next().unwrap_or(variable);
    name.rsplit_once('.').map(|(object, _)| object)
}

impl<'t, 'a> Outline<'t, 'a> {
    pub(super) fn of(source: &Source, statements: &'t [Node<'a>], catalog: &Catalog<'t, 'a>) -> Result<Self> {
        let (defs, assumed, constants, shared, reached, methods, below_invariants) = Default::default();
        let class_functions =
            catalog.own_classes().map(|class| (class.name.text, class.functions().collect())).collect();
        let mut outline =
            Self { defs, assumed, constants, shared, reached, methods, class_functions, below_invariants };
        outline.add_definitions(source, statements)?;
        let invariants = catalog.own_classes().flat_map(|class| class.invariants.iter().copied());
        outline.below_invariants = outline.closure(invariants.collect(), IndexSet::new());
        // A `val` that a call may read before its declaration does not have its value yet.
        let (mut used, mut declared) = (IndexSet::new(), HashMap::new());
        for statement in statements {
            let free = outline.mentions(std::slice::from_ref(statement)).free;
            used = outline.closure(free.into_iter().collect(), used);
            let Form::Declare { variable, is_var, value } = &*statement.form else { continue };
            let name = variable.name.text;
            declared.insert(name, used.len());
            outline.check_member_of_object(source, variable.name, value, used.contains(name))?;
            if !is_var && !used.contains(name) && outline.is_constant(value, catalog) {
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

    fn add_definitions(&mut self, source: &Source, statements: &'t [Node<'a>]) -> Result<()> {
        let defs = || {
            statements.iter().filter_map(|statement| match &*statement.form {
                Form::Def(def) => Some(&**def),
                _ => None,
            })
        };
        for def in defs() {
            if let Some((_, member)) = def.as_member() {
                self.methods.entry(member).or_default().push(def.name.text);
            }
        }
        for def in defs() {
            let mut mentions = self.with_implicit_calls(Mentions::of_def(def));
            // An abstract method calls its namesakes, but not itself.
            if def.is_abstract() {
                mentions.free.shift_remove(def.name.text);
            }
            if self.defs.insert(def.name.text, (def, mentions)).is_some() {
                return unsupported(
                    source,
                    def.name.span,
                    format!("a second definition of `{}`", def.name.text),
                );
            }
        }
        Ok(())
    }

    /// What some code mentions. Types are not known yet, so a member counts as a use of every method of that name.
    pub(super) fn mentions(&self, statements: &[Node<'a>]) -> Mentions<'a> {
        self.with_implicit_calls(Mentions::of_statements(statements))
    }

    fn with_implicit_calls(&self, mut mentions: Mentions<'a>) -> Mentions<'a> {
        let methods = mentions.members.iter().filter_map(|member| self.methods.get(member));
        let functions = mentions.free.iter().filter_map(|name| self.class_functions.get(name));
        let called: Vec<_> = methods.chain(functions).flatten().copied().collect();
        mentions.free.extend(called);
        mentions
    }

    /// Adds some names to others, with all that their definitions mention.
    fn closure(&self, mut pending: Vec<&'a str>, mut found: IndexSet<&'a str>) -> IndexSet<&'a str> {
        while let Some(name) = pending.pop() {
            if let (true, Some((_, mentions))) = (found.insert(name), self.defs.get(name)) {
                pending.extend(&mentions.free);
            }
        }
        found
    }

    /// An object gets its variables when it is first used, and here where it is declared. That is the same if it is not
    /// used before, and their first values neither depend on the rest of the script nor do anything.
    fn check_member_of_object(
        &self,
        source: &Source,
        name: Name<'a>,
        value: &Node<'a>,
        is_used: bool,
    ) -> Result<()> {
        let Some(object) = object_of(name.text) else { return Ok(()) };
        let code = self.mentions(std::slice::from_ref(value));
        let reached = self.closure(code.free.into_iter().collect(), IndexSet::new());
        let is_foreign = |used: &&str| match self.defs.get(used) {
            Some((def, _)) => matches!(def.role(), Role::Method | Role::PureMethod),
            None if self.shared.contains(used) => object_of(used) != Some(object),
            None => ["assume", "halt"].contains(used),
        };
        let what = match reached.into_iter().find(is_foreign) {
            _ if is_used => format!("using `{}` before its declaration", name.text),
            Some(used) => format!("`{used}` in the first value of an object's variable"),
            None if code.loops => "a loop in the first value of an object's variable".to_owned(),
            None => return Ok(()),
        };
        unsupported(source, name.span, what)
    }

    /// The code of a definition, and of all that it may call.
    fn code_below(&self, def: &'a str) -> impl Iterator<Item = &Mentions<'a>> {
        let reached = self.closure(vec![def], IndexSet::new());
        reached.into_iter().filter_map(|name| Some(&self.defs.get(name)?.1))
    }

    /// The members, of any value, that a definition may use at any distance.
    pub(super) fn members_reached(&self, def: &'a str) -> IndexSet<&'a str> {
        self.code_below(def).flat_map(|code| &code.members).copied().collect()
    }

    pub(super) fn may_share_this(&self, def: &'a str) -> bool {
        self.code_below(def).any(|code| code.shares_this)
    }

    /// Whether its code uses a top-level variable. That of the invariants it assumes does not count.
    pub(super) fn uses_variables(&self, def: &'a str) -> bool {
        self.code_below(def).flat_map(|code| &code.free).any(|name| self.shared.contains(name))
    }

    pub(super) fn methods_named(&self, member: &str) -> impl Iterator<Item = &'t Def<'a>> {
        self.methods.get(member).into_iter().flatten().map(|name| self.defs[name].0)
    }

    pub(super) fn is_method(&self, member: &str) -> bool {
        self.methods.contains_key(member)
    }

    pub(super) fn is_below_invariants(&self, def: &str) -> bool {
        self.below_invariants.contains(def)
    }

    fn is_constant(&self, node: &Node<'a>, catalog: &Catalog<'t, 'a>) -> bool {
        let constant = |node: &Node<'a>| self.is_constant(node, catalog);
        let is_builtin = |name: &str| !self.shared.contains(name) && !self.defs.contains_key(name);
        with_stack(|| match &*node.form {
            Form::Number(_) | Form::Text(..) => true,
            Form::Name(name) => {
                self.constants.contains(name)
                    || catalog.enum_of(name).is_some()
                    || (matches!(*name, "T" | "F" | "true" | "false") && is_builtin(name))
            }
            Form::Prefix(_, operand) => constant(operand),
            Form::Infix(operator, left, right) => {
                !self.is_method(operator.text) && constant(left) && constant(right)
            }
            Form::Tuple(items) => items.iter().all(constant),
            _ => node.as_call().is_some_and(|(callee, items)| {
                let is_datatype =
                    catalog.class(callee).is_some_and(|class| matches!(class.kind, ClassKind::Datatype));
                (callee == "ISZ" || is_datatype)
                    && is_builtin(callee)
                    && items.iter().all(|item| constant(&item.value))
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
