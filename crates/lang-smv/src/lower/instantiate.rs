//! Unfolds the tree of instances and enters every name. Nothing is evaluated yet, since a type may
//! depend on a definition further down.

use certes_model_check::system::Value;
use certes_syntax::{Nesting, with_stack};
use rustc_hash::FxHashMap;

use super::census::Census;
use super::names::{Entry, Scope, join};
use super::{Lowered, Lowering};
use crate::ast::{Element, Id, Item, Module, Name};

pub(crate) const MAIN: Scope = 0;

/// An item in one instance of its module.
pub(super) struct Placed<'m> {
    pub(super) item: &'m Item,
    pub(super) scope: Scope,
    /// The scope of the process that it runs in.
    pub(super) process: Scope,
}

pub(super) struct Hierarchy<'m> {
    modules: FxHashMap<&'m str, &'m Module>,
    /// The modules being unfolded, outermost first.
    path: Vec<&'m str>,
    nesting: Nesting,
    pub(super) placed: Vec<Placed<'m>>,
    pub(super) processes: Vec<Scope>,
}

impl Lowering<'_> {
    pub(super) fn instantiate<'m>(&mut self, modules: &'m [Module]) -> Lowered<Hierarchy<'m>> {
        let mut hierarchy = Hierarchy {
            modules: FxHashMap::default(),
            path: Vec::new(),
            nesting: Nesting::default(),
            placed: Vec::new(),
            processes: vec![MAIN],
        };
        for module @ Module { name, .. } in modules {
            if hierarchy.modules.insert(&name.text, module).is_some() {
                return Err(self
                    .places
                    .error(name.span, format!("the module `{}` is declared twice", name.text)));
            }
        }
        let main = *hierarchy
            .modules
            .get("main")
            .ok_or_else(|| self.places.error(modules[0].name.span, "the file has no `MODULE main`"))?;
        let size = Census::new(&hierarchy.modules).size("main", 0);
        self.count_names(size.names, main.name.span)?;
        self.count_expressions(size.expressions, main.name.span)?;
        self.names.scopes.push(String::new());
        self.unfold(&mut hierarchy, &main.name, &[], [MAIN; 3])?;
        // A definition may add a member to a parameter, so parameters must be known first.
        for &Placed { item, scope, .. } in &hierarchy.placed {
            if let &Item::Define { name, value } = item {
                self.enter_written(name, scope, Entry::Define(value, scope))?;
            }
        }
        Ok(hierarchy)
    }

    fn enter_written(&mut self, name: Id, scope: Scope, entry: Entry) -> Lowered<String> {
        let span = self.tree.span(name);
        let name = self.full_name(name, scope)?.ok_or_else(|| self.places.error(span, "expected a name"))?;
        self.enter(name.clone(), entry, span).map(|_| name)
    }

    /// Puts the items of the module `used` into `scope`. The arguments are read in `outer`.
    fn unfold<'m>(
        &mut self,
        hierarchy: &mut Hierarchy<'m>,
        used: &'m Name,
        arguments: &[Id],
        [scope, outer, process]: [Scope; 3],
    ) -> Lowered<()> {
        let Name { text, span } = used;
        let Some(&module) = hierarchy.modules.get(text.as_str()) else {
            if text == "clock" {
                return Err(self.places.unsupported(*span, "a clock"));
            }
            let mut known = Vec::from_iter(hierarchy.modules.keys().copied().chain(["boolean", "integer"]));
            known.sort_unstable();
            return Err(self
                .places
                .error(*span, format!("unknown module or type `{text}`"))
                .suggest(text, known));
        };
        if hierarchy.path.contains(&text.as_str()) {
            return Err(self.places.error(*span, format!("the module `{text}` contains itself")));
        }
        if let (wanted, given) = (module.parameters.len(), arguments.len())
            && wanted != given
        {
            return Err(self
                .places
                .error(*span, format!("`{text}` has {wanted} parameters, but is given {given}")));
        }
        for (parameter, &argument) in module.parameters.iter().zip(arguments) {
            self.enter(
                join(&self.names.scopes[scope], &parameter.text),
                Entry::Parameter(argument, outer),
                parameter.span,
            )?;
        }
        hierarchy.nesting.enter().map_err(|error| self.places.point(error, *span))?;
        hierarchy.path.push(text);
        self.spend(module.items.len(), *span)?;
        for item in &module.items {
            with_stack(|| self.place(hierarchy, Placed { item, scope, process }))?;
        }
        hierarchy.path.pop();
        hierarchy.nesting.leave();
        Ok(())
    }

    fn place<'m>(&mut self, hierarchy: &mut Hierarchy<'m>, placed: Placed<'m>) -> Lowered<()> {
        let Placed { item, scope, process } = placed;
        match item {
            Item::Variable { name, role, ty } => {
                if let Element::Enumeration(values) = &ty.element {
                    self.spend(values.len(), self.tree.span(*name))?;
                    let symbols = values.iter().filter(|value| matches!(value, Value::Symbol(_)));
                    self.names.symbols.extend(symbols.map(Value::to_string));
                }
                self.enter_written(*name, scope, Entry::Variable(*role, ty.clone(), scope))?;
            }
            Item::Instance { name, module, arguments, is_process } => {
                let (name, inner) =
                    (self.enter_written(*name, scope, Entry::Instance)?, self.names.scopes.len());
                self.names.scopes.push(name);
                hierarchy.processes.extend(is_process.then_some(inner));
                self.unfold(
                    hierarchy,
                    module,
                    arguments,
                    [inner, scope, if *is_process { inner } else { process }],
                )?;
            }
            Item::Isa(module) => self.unfold(hierarchy, module, &[], [scope, scope, process])?,
            Item::Constants(symbols) => self.names.symbols.extend(symbols.iter().cloned()),
            _ => hierarchy.placed.push(placed),
        }
        Ok(())
    }
}
