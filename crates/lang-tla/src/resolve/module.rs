//! Modules, their units, and instances.

use std::rc::Rc;
use std::sync::Arc;

use certes_syntax::{Diagnostic, Severity, Source, with_stack};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::community;
use super::library::{BUILT_IN, Origin};
use super::{
    Body, Definition, DefinitionId, InstanceId, Library, NamedInstance, Names, Resolved, ScopeId, Symbol,
    Term, TermId, TermKind,
};
use crate::parser::ast::{self, DefinitionForm, Expr, ExprKind, Module, Name, Parameter, Place, Unit};

/// The operators that need no module, by how many arguments they take.
const CORE: [&str; 3] = [
    "TRUE FALSE BOOLEAN STRING",
    "~ ' [] <> ENABLED UNCHANGED SUBSET UNION DOMAIN",
    r"= # \in \notin \subseteq \cup \cap \ => <=> ~> -+-> \cdot /\ \/ \X",
];
/// Each instance is spelt out, so a few modules can stand for very many terms.
const MOST_TERMS: usize = 1 << 22;
const DEEPEST_IMPORT: usize = 200;
const MOST_DIAGNOSTICS: usize = 100;

pub(crate) struct Resolver<'a> {
    pub(super) out: &'a mut Resolved,
    pub(super) diagnostics: Vec<Diagnostic>,
    library: Library,
    /// The names in scope, innermost last.
    pub(super) layers: Vec<Names>,
    pub(super) home: Option<ScopeId>,
    pub(super) instance: InstanceId,
    /// The labels seen so far in the definition whose parameters this scope binds.
    pub(super) labels: (Option<ScopeId>, Vec<(String, TermId)>),
    open_modules: Vec<String>,
    /// Modules with no parameter, which are the same in every instance.
    fixed: FxHashMap<String, Rc<Exports>>,
    /// What the built-in community modules export. Releases of those differ in it, so these names give way to a
    /// specification's own.
    yielding: FxHashSet<String>,
    /// The nested modules, each with what it can see of the one around it.
    nested: Vec<(Rc<Module>, Vec<Names>)>,
}

#[derive(Default)]
struct Exports {
    definitions: Names,
    /// Constants, variables and nested modules, which `EXTENDS` passes on and `INSTANCE` does not.
    parameters: Names,
    /// These are passed on in the same way, even from a module that an instance was the first to name.
    assumptions: IndexMap<TermId, Option<Name>>,
}

/// What the modules of one instance share.
#[derive(Default)]
struct Instantiation<'i> {
    /// Unless it is the root: its text, and the scope that the text stands in.
    site: Option<(&'i ast::Instance, Vec<Names>, InstanceId)>,
    extended: FxHashMap<String, Rc<Exports>>,
}

/// What a nested module is bound to, which no other name can spell.
fn nested_key(name: &Name) -> String {
    format!("MODULE {}", name.text)
}

impl<'a> Resolver<'a> {
    fn new(out: &'a mut Resolved, library: Library) -> Self {
        Self {
            layers: vec![out.names.clone()],
            out,
            diagnostics: Vec::new(),
            library,
            home: None,
            instance: 0,
            labels: (None, Vec::new()),
            open_modules: Vec::new(),
            fixed: FxHashMap::default(),
            yielding: FxHashSet::default(),
            nested: Vec::new(),
        }
    }

    /// Resolves a root module and all that it names, as far as its errors allow.
    pub(crate) fn specification(source: &Source, library: Library) -> (Resolved, Vec<Diagnostic>) {
        let mut resolved = Resolved::default();
        let mut resolver = Resolver::new(&mut resolved, library);
        let root = resolver.library.parse(source, resolver.out);
        let file = resolver.out.add_source(&Source::new(format!("{BUILT_IN}TLA+"), ""));
        for (arity, names) in CORE.iter().enumerate() {
            for text in names.split(' ') {
                let name = Name { text: text.into(), place: Place { file, ..Place::default() } };
                let id = resolver.declare(&Parameter { name, arity }, Body::Native);
                resolver.out.core.insert(text.into(), Symbol::Definition(id));
            }
        }
        match root {
            Ok(root) => {
                let Exports { assumptions, .. } =
                    resolver.module(&root, Vec::new(), &mut Instantiation::default());
                resolver.out.assumptions = assumptions.into_iter().map(|(term, name)| (name, term)).collect();
                resolver.out.names =
                    resolver.out.modules.last().map(|(_, names)| names.clone()).unwrap_or_default();
            }
            Err(error) => resolver.diagnostics.push(error),
        }
        let diagnostics = resolver.diagnostics;
        (resolved, diagnostics)
    }

    /// Resolves one more expression in the root module.
    pub(crate) fn extra(out: &mut Resolved, expr: &Expr) -> Result<TermId, Diagnostic> {
        let mut resolver = Resolver::new(out, Library::default());
        let term = resolver.term(expr);
        resolver
            .diagnostics
            .into_iter()
            .find(|each| each.severity() != Severity::Warning)
            .map_or(Ok(term), Err)
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        // Warnings must leave room for an error, without which the specification would be checked.
        let most =
            if diagnostic.severity() == Severity::Warning { MOST_DIAGNOSTICS / 2 } else { MOST_DIAGNOSTICS };
        // A module's errors recur in each instance of it.
        if self.diagnostics.len() < most && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn complain(&mut self, place: Place, message: impl Into<String>) {
        self.report(self.out.error(place, message));
    }

    pub(super) fn new_scope(&mut self) -> ScopeId {
        self.out.scopes += 1;
        self.out.scopes
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.layers.iter().rev().chain([&self.out.core]).find_map(|layer| layer.get(name))
    }

    fn innermost(&mut self) -> &mut Names {
        let last = self.layers.len() - 1;
        &mut self.layers[last]
    }

    pub(super) fn place_of(&self, symbol: &Symbol) -> Option<Place> {
        match symbol {
            Symbol::Definition(id) => Some(self.out.definitions[*id].name.place),
            Symbol::Instance(instance) => Some(instance.name.place),
            Symbol::Local { .. } | Symbol::Bound(_) | Symbol::Module(_) => None,
        }
    }

    fn gives_way(&self, name: &str, symbol: &Symbol) -> bool {
        self.yielding.contains(name) && self.place_of(symbol).is_some_and(|place| self.out.is_built_in(place))
    }

    fn bind(&mut self, name: &Name, symbol: Symbol) {
        let known = self.innermost().insert(name.text.clone(), symbol);
        if known.is_some_and(|known| !self.gives_way(&name.text, &known))
            || self.out.core.contains_key(&name.text)
        {
            self.complain(name.place, format!("`{}` is already defined", name.text));
        }
    }

    fn import(&mut self, names: &Names, from: &Name) {
        for (name, symbol) in names {
            let known = self.innermost().entry(name.clone()).or_insert_with(|| symbol.clone()).clone();
            if self.place_of(&known) == self.place_of(symbol) || self.gives_way(name, symbol) {
                continue;
            }
            if self.gives_way(name, &known) {
                self.innermost().insert(name.clone(), symbol.clone());
            } else {
                let message = format!("`{name}` is already defined, so that of `{}` is ignored", from.text);
                self.report(self.out.at(from.place, Diagnostic::warning(message)));
            }
        }
    }

    fn declare(&mut self, declared: &Parameter, body: Body) -> DefinitionId {
        let definition = Definition {
            name: declared.name.clone(),
            parameters: vec![0; declared.arity],
            scope: self.new_scope(),
            home: self.home,
            body,
            form: DefinitionForm::Operator,
            is_recursive: body == Body::Promised,
            labels: Vec::new(),
        };
        self.out.definitions.push(definition);
        self.out.definitions.len() - 1
    }

    fn named_module(&mut self, name: &Name, instantiation: &mut Instantiation<'_>) -> Rc<Exports> {
        self.try_named_module(name, instantiation).unwrap_or_else(|error| {
            self.report(error);
            Rc::default()
        })
    }

    fn try_named_module(
        &mut self,
        name: &Name,
        instantiation: &mut Instantiation<'_>,
    ) -> Result<Rc<Exports>, Diagnostic> {
        let nested = match self.lookup(&nested_key(name)) {
            Some(&Symbol::Module(index)) if !self.out.is_built_in(name.place) => Some(index),
            _ => None,
        };
        let (key, (module, around)) = match nested {
            Some(index) => (index.to_string(), self.nested[index].clone()),
            None => match self.library.locate(name, self.out)? {
                Origin::Users(module) => (name.text.clone(), (module, Vec::new())),
                Origin::BuiltIn(text) => {
                    let key = format!("{BUILT_IN}{}", name.text);
                    let module = self.library.built_in(&key, &text, self.out)?;
                    (key, (module, Vec::new()))
                }
            },
        };
        if let Some(known) = self.fixed.get(&key).or(instantiation.extended.get(&key)) {
            return Ok(known.clone());
        }
        let is_built_in = self.out.is_built_in(module.name.place);
        if !is_built_in && self.open_modules.contains(&name.text) {
            return Err(self.out.error(name.place, format!("the module `{}` depends on itself", name.text)));
        }
        if self.open_modules.len() > DEEPEST_IMPORT
            || self.out.terms.len() + self.out.definitions.len() > MOST_TERMS
        {
            let limits = format!("{DEEPEST_IMPORT} levels or {MOST_TERMS} terms");
            return Err(self
                .out
                .error(name.place, format!("the modules and their instances pass the limit of {limits}")));
        }
        let first_term = self.out.terms.len();
        let exports = Rc::new(with_stack(|| self.module(&module, around, instantiation)));
        if is_built_in && community::is_module(&name.text) {
            self.yielding.extend(exports.definitions.keys().cloned());
        }
        let is_closed = self.home.is_none() || is_built_in;
        let is_fixed = exports.parameters.is_empty() && is_closed && nested.is_none();
        for term in self.out.terms[first_term..].iter_mut().filter(|_| is_fixed) {
            term.instance.take_if(|instance| *instance == self.instance);
        }
        if is_fixed { &mut self.fixed } else { &mut instantiation.extended }.insert(key, exports.clone());
        Ok(exports)
    }

    fn module(
        &mut self,
        module: &Module,
        mut layers: Vec<Names>,
        instantiation: &mut Instantiation<'_>,
    ) -> Exports {
        layers.push(Names::default());
        let (outer, home) = (std::mem::replace(&mut self.layers, layers), self.home);
        let is_built_in = self.out.is_built_in(module.name.place);
        self.home = home.filter(|_| !is_built_in);
        self.open_modules.push(module.name.text.clone());
        let mut exports = Exports::default();
        for name in &module.extends {
            let extended = self.named_module(name, instantiation);
            exports.assumptions.extend(extended.assumptions.clone());
            for (names, own) in [
                (&extended.definitions, &mut exports.definitions),
                (&extended.parameters, &mut exports.parameters),
            ] {
                self.import(names, name);
                own.extend(names.keys().map(|name| (name.clone(), self.innermost()[name].clone())));
            }
        }
        for unit in &module.units {
            let (declared, is_variable) = match unit {
                Unit::Constant(declared) if is_built_in => {
                    let symbol = Symbol::Definition(self.declare(declared, Body::Native));
                    self.bind(&declared.name, symbol.clone());
                    exports.definitions.insert(declared.name.text.clone(), symbol);
                    continue;
                }
                Unit::Constant(declared) => (declared.clone(), false),
                Unit::Variable(name) => (Parameter { name: name.clone(), arity: 0 }, true),
                Unit::Assumption(name, body) => {
                    exports.assumptions.insert(self.term(body), name.clone());
                    continue;
                }
                Unit::Module(nested) => {
                    let (key, symbol) = (nested_key(&nested.name), Symbol::Module(self.nested.len()));
                    self.nested.push((Rc::new(nested.clone()), self.layers.clone()));
                    self.innermost().insert(key.clone(), symbol.clone());
                    exports.parameters.insert(key, symbol);
                    continue;
                }
                _ => {
                    let exported = self.local_unit(unit);
                    exports.definitions.extend(exported);
                    continue;
                }
            };
            let symbol = self.parameter(&declared, is_variable, instantiation);
            self.bind(&declared.name, symbol.clone());
            exports.parameters.insert(declared.name.text, symbol);
        }
        self.check_promises();
        self.out.spellings.extend(self.library.texts.remove(&module.name.place.file).into_iter().flatten());
        let names = std::mem::take(self.innermost());
        self.out.modules.push((module.name.text.clone(), names));
        self.open_modules.pop();
        (self.layers, self.home) = (outer, home);
        exports
    }

    /// Declares a constant or a variable of the root, or finds what stands for one in an instance.
    fn parameter(
        &mut self,
        declared: &Parameter,
        is_variable: bool,
        instantiation: &mut Instantiation<'_>,
    ) -> Symbol {
        let Some((site, layers, outer)) = &mut instantiation.site else {
            let body = if is_variable { Body::Variable(self.out.variables.len()) } else { Body::Constant };
            let id = self.declare(declared, body);
            if is_variable { &mut self.out.variables } else { &mut self.out.constants }.push(id);
            return Symbol::Definition(id);
        };
        std::mem::swap(&mut self.layers, layers);
        let inner = std::mem::replace(&mut self.instance, *outer);
        let (text, place) = (&declared.name.text, site.module.place);
        let term = match site.substitutions.iter().find(|(name, _)| name.text == *text) {
            Some((_, given)) => self.argument(given, declared.arity),
            None if self.lookup(text).is_some() => {
                let kind = ExprKind::Apply(Name { text: text.clone(), place }, Vec::new());
                self.argument(&Expr { kind, place }, declared.arity)
            }
            None => self.invalid(
                place,
                format!("nothing stands for `{text}`: define it, or add `WITH {text} <- ...`"),
            ),
        };
        self.instance = inner;
        std::mem::swap(&mut self.layers, layers);
        if !matches!(self.out.terms[term].kind, TermKind::Apply(id, _) | TermKind::Operator(id)
            if self.out.definitions[id].name.place == declared.name.place)
        {
            self.out.substituted.push((inner, declared.name.place));
        }
        match self.out.terms[term].kind {
            TermKind::Operator(id) => Symbol::Definition(id),
            TermKind::Local(scope, index, _) if declared.arity > 0 => {
                Symbol::Local { scope, index, arity: declared.arity }
            }
            TermKind::Within(..) if declared.arity > 0 => {
                let id = self.declare(declared, Body::Constant);
                self.out.definitions[id].body = Body::Term(self.applied_to_parameters(term, id));
                Symbol::Definition(id)
            }
            _ => {
                Symbol::Definition(self.declare(
                    declared,
                    if is_variable { Body::Mapped(inner, term) } else { Body::Term(term) },
                ))
            }
        }
    }

    /// An operator that is written as `I(a)!F`, applied to the parameters of a definition.
    fn applied_to_parameters(&mut self, operator: TermId, id: DefinitionId) -> TermId {
        let Term { kind, place, .. } = self.out.terms[operator].clone();
        let kind = match kind {
            TermKind::Within(scope, arguments, inner) => {
                TermKind::Within(scope, arguments, with_stack(|| self.applied_to_parameters(inner, id)))
            }
            TermKind::Operator(applied) => {
                let Definition { scope, ref parameters, .. } = self.out.definitions[id];
                let parameters = (0..parameters.len()).map(|index| TermKind::Local(scope, index, Vec::new()));
                TermKind::Apply(applied, parameters.map(|kind| self.add(kind, place)).collect())
            }
            _ => TermKind::Opaque("this operator"),
        };
        self.add(kind, place)
    }

    /// Binds what a unit of a module or a `LET` defines, and gives what it exports.
    pub(super) fn local_unit(&mut self, unit: &Unit) -> Names {
        let (name, symbol, is_local) = match unit {
            Unit::Recursive(declared) => {
                let id = self.declare(declared, Body::Promised);
                self.bind(&declared.name, Symbol::Definition(id));
                return Names::default();
            }
            Unit::Definition(definition) => {
                (&definition.name, Symbol::Definition(self.named_definition(definition)), definition.is_local)
            }
            Unit::Instance(instance @ ast::Instance { name: Some(name), .. }) => {
                let scope = self.new_scope();
                let names = match &instance.parameters[..] {
                    [] => self.instantiate(instance),
                    parameters => self.within(scope, parameters, |resolver| resolver.instantiate(instance)),
                };
                let names = names.into_iter().map(|(name, symbol)| (name, self.alias(symbol))).collect();
                let parameters = instance.parameters.iter().map(|parameter| parameter.arity).collect();
                let symbol = Symbol::Instance(Arc::new(NamedInstance {
                    name: name.clone(),
                    parameters,
                    scope,
                    names,
                }));
                self.bind(name, symbol.clone());
                (name, symbol, instance.is_local)
            }
            Unit::Instance(instance) => {
                let names = self.instantiate(instance);
                self.import(&names, &instance.module);
                let exported = names.into_keys().filter(|_| !instance.is_local);
                return exported.map(|name| (name.clone(), self.innermost()[&name].clone())).collect();
            }
            _ => return Names::default(),
        };
        (!is_local).then(|| (name.text.clone(), symbol)).into_iter().collect()
    }

    /// What `I!Name` stands for. It is a definition of its own, so that it outlasts an override of `Name`.
    fn alias(&mut self, symbol: Symbol) -> Symbol {
        let Symbol::Definition(id) = symbol else { return symbol };
        self.out.aliases.insert(self.out.definitions.len(), id);
        self.out.definitions.push(self.out.definitions[id].clone());
        Symbol::Definition(self.out.definitions.len() - 1)
    }

    pub(super) fn check_promises(&mut self) {
        for symbol in self.innermost().clone().values() {
            if let Symbol::Definition(id) = *symbol
                && let Definition { body: Body::Promised, name, home, .. } = self.out.definitions[id].clone()
                && home == self.home
            {
                self.complain(name.place, format!("`{}` is declared RECURSIVE but never defined", name.text));
            }
        }
    }

    fn instantiate(&mut self, site: &ast::Instance) -> Names {
        self.out.makers.push(self.instance);
        let outer = std::mem::replace(&mut self.instance, self.out.makers.len());
        let mut instantiation =
            Instantiation { site: Some((site, self.layers.clone(), outer)), ..Default::default() };
        let errors = self.diagnostics.len();
        let exports = self.named_module(&site.module, &mut instantiation);
        self.instance = outer;
        for (name, _) in &site.substitutions {
            if !exports.parameters.contains_key(&name.text) && self.diagnostics.len() == errors {
                let message = format!("`{}` has no constant or variable `{}`", site.module.text, name.text);
                self.report(
                    self.out.error(name.place, message).suggest(&name.text, exports.parameters.keys()),
                );
            }
        }
        exports.definitions.clone()
    }

    /// Resolves something in a scope that binds these parameters.
    pub(super) fn within<T>(
        &mut self,
        scope: ScopeId,
        parameters: &[Parameter],
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let home = self.home.replace(scope);
        self.layers.push(Names::default());
        for (index, parameter) in parameters.iter().enumerate() {
            self.bind(&parameter.name, Symbol::Local { scope, index, arity: parameter.arity });
        }
        let resolved = inner(self);
        self.layers.pop();
        self.home = home;
        resolved
    }

    fn named_definition(&mut self, text: &ast::Definition) -> DefinitionId {
        if let Some(&Symbol::Definition(id)) = self.innermost().get(&text.name.text)
            && self.out.definitions[id].body == Body::Promised
        {
            if self.out.definitions[id].parameters.len() != text.parameters.len() {
                self.complain(
                    text.name.place,
                    "the parameters differ from those of the RECURSIVE declaration",
                );
            }
            // The declaration cannot say which parameters are operators, and the body's own calls must know.
            self.out.definitions[id].parameters = text.parameters.iter().map(|each| each.arity).collect();
            self.define(id, text);
            return id;
        }
        let id = self.declare(&Parameter { name: text.name.clone(), arity: 0 }, Body::Constant);
        if text.form == DefinitionForm::Function {
            self.bind(&text.name, Symbol::Definition(id));
            self.define(id, text);
        } else {
            self.define(id, text);
            self.bind(&text.name, Symbol::Definition(id));
        }
        id
    }

    pub(super) fn lambda(&mut self, text: &ast::Definition) -> DefinitionId {
        let id = self.declare(&Parameter { name: text.name.clone(), arity: 0 }, Body::Constant);
        self.define(id, text);
        id
    }

    fn define(&mut self, id: DefinitionId, text: &ast::Definition) {
        let errors = self.diagnostics.len();
        let scope = if text.parameters.is_empty() { self.home } else { Some(self.out.definitions[id].scope) };
        let outer_labels = std::mem::replace(&mut self.labels, (scope, Vec::new()));
        let mut body = match scope.filter(|_| !text.parameters.is_empty()) {
            Some(scope) => self.within(scope, &text.parameters, |resolver| resolver.term(&text.body)),
            None => self.term(&text.body),
        };
        // A theorem may use names from the prover's library, which is not read.
        if text.form == DefinitionForm::Fact && self.diagnostics.len() > errors {
            self.diagnostics.truncate(errors);
            body =
                self.add(TermKind::Opaque("a theorem about names that only the prover has"), text.body.place);
        }
        let definition = &mut self.out.definitions[id];
        definition.labels = std::mem::replace(&mut self.labels, outer_labels).1;
        definition.parameters = text.parameters.iter().map(|parameter| parameter.arity).collect();
        (definition.name, definition.body, definition.form) =
            (text.name.clone(), Body::Term(body), text.form);
        let Some(built_in) = self.overriding(id) else { return };
        let [own, other] = [id, built_in].map(|each| &self.out.definitions[each]);
        let body = if own.parameters == other.parameters {
            let operator = self.add(TermKind::Operator(built_in), text.name.place);
            self.applied_to_parameters(operator, id)
        } else if other.body == Body::Native {
            // The text of such an operator only holds the place, whichever release it is from.
            self.add(TermKind::Opaque("an operator that TLC has in Java"), text.body.place)
        } else {
            return;
        };
        self.out.definitions[id].body = Body::Term(body);
    }

    /// The built-in operator that takes the place of one in a user's copy of a community module, as Java does in TLC.
    fn overriding(&mut self, id: DefinitionId) -> Option<DefinitionId> {
        let Definition { name, home, .. } = self.out.definitions[id].clone();
        let module = self.open_modules.last()?.clone();
        if home.is_some()
            || self.out.is_built_in(name.place)
            || !community::is_overridden(&module, &name.text)
        {
            return None;
        }
        // A name that stands in a built-in text finds the built-in module.
        let Symbol::Definition(core) = *self.out.core.first()?.1 else { return None };
        let place = self.out.definitions[core].name.place;
        let labels = std::mem::take(&mut self.labels);
        let exports = self.named_module(&Name { text: module, place }, &mut Instantiation::default());
        self.labels = labels;
        match *exports.definitions.get(&name.text)? {
            Symbol::Definition(built_in) => Some(built_in),
            _ => None,
        }
    }
}
