//! What names stand for while a term is compiled.

use super::level::Level;
use super::{Compiler, LayerId, Replacement};
use crate::parser::ast::DefinitionForm;
use crate::program::{FunctionId, NodeId, Slot};
use crate::resolve::{Body, DefinitionId, InstanceId, ScopeId, TermId, TermKind};
use crate::value::Value;

/// A frame, and through it those around it.
pub(super) type Env = usize;
pub(super) type ThunkId = usize;

/// A term, and what its names stand for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(super) term: TermId,
    pub(super) env: Env,
}

impl Site {
    pub(super) fn root(term: TermId) -> Self {
        Self { term, env: 0 }
    }

    pub(super) fn at(self, term: TermId) -> Self {
        Self { term, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binding {
    /// A value that priming does not change.
    Node(NodeId),
    /// The slot of a function's parameter, whose argument was evaluated in this state.
    Parameter(FunctionId, Slot, LayerId),
    /// The `@` of an `EXCEPT` that is evaluated in this state.
    Old(NodeId, LayerId),
    Thunk(ThunkId),
    Operator(DefinitionId, Env),
}

/// How long the values of a frame's thunks stay good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// No node enters the frame, so only what depends on the present state or step can be kept.
    Static,
    /// Part of an action, which may change what is assigned while the frame lasts.
    Action,
    /// Part of an expression, during which this state's variables stay as they are.
    Value(Option<LayerId>),
}

pub(super) struct Frame {
    scope: Option<ScopeId>,
    parent: Env,
    /// The instance whose text gave the latest arguments.
    pub(super) caller: InstanceId,
    pub(super) bindings: Vec<Binding>,
    pub(super) extent: Extent,
    /// The slots that hold its thunks' values.
    pub(super) caches: Vec<Slot>,
}

impl Frame {
    pub(super) fn root() -> Self {
        Self {
            scope: None,
            parent: 0,
            caller: 0,
            bindings: Vec::new(),
            extent: Extent::Static,
            caches: Vec::new(),
        }
    }
}

/// An argument, or a definition with no parameters. It is compiled when used, once for each context.
#[derive(Clone, Copy)]
pub(super) struct Thunk {
    pub(super) source: Suspension,
    pub(super) owner: Env,
    pub(super) level: Option<Level>,
}

#[derive(Clone, Copy)]
pub(super) enum Suspension {
    Argument(Site),
    Definition(DefinitionId),
}

/// An operator, with any replacement made, and the arguments that it is applied to.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub(super) id: DefinitionId,
    pub(super) home: Env,
    pub(super) arguments: &'a [TermId],
}

/// What a name or a `LET` stands for.
pub(super) struct Unfolded {
    pub(super) site: Site,
    /// Whether the site's frame is new, and so is to be closed.
    pub(super) is_opened: bool,
    pub(super) definition: Option<DefinitionId>,
}

impl<'a> Compiler<'a> {
    pub(super) fn kind(&self, site: Site) -> &'a TermKind {
        &self.resolved.terms[site.term].kind
    }

    /// The instance that a term is part of. The text of a shared module is part of the one that uses it.
    pub(super) fn instance_of(&self, site: Site) -> InstanceId {
        self.resolved.terms[site.term].instance.unwrap_or(self.frames[site.env].caller)
    }

    pub(super) fn open(
        &mut self,
        scope: ScopeId,
        parent: Env,
        bindings: Vec<Binding>,
        extent: Extent,
    ) -> Env {
        let caller = self.frames[parent].caller;
        self.frames.push(Frame { scope: Some(scope), parent, caller, bindings, extent, caches: Vec::new() });
        self.frames.len() - 1
    }

    /// Opens a frame for a call. The arguments' terms stand in `env`.
    pub(super) fn open_with(
        &mut self,
        scope: ScopeId,
        parent: Env,
        arguments: &[TermId],
        env: Env,
        extent: Extent,
    ) -> Env {
        let frame = self.open(scope, parent, Vec::new(), extent);
        if let Some(&term) = arguments.first() {
            self.frames[frame].caller = self.instance_of(Site { term, env });
        }
        self.frames[frame].bindings =
            arguments.iter().map(|&term| self.binding(Site { term, env }, frame)).collect();
        frame
    }

    pub(super) fn frame_of(&self, scope: Option<ScopeId>, mut env: Env) -> Option<Env> {
        while scope.is_some() && env != 0 && self.frames[env].scope != scope {
            env = self.frames[env].parent;
        }
        if scope.is_none() { Some(0) } else { Some(env).filter(|&env| env != 0) }
    }

    pub(super) fn local(&self, scope: ScopeId, index: usize, env: Env) -> Option<Binding> {
        self.frames[self.frame_of(Some(scope), env)?].bindings.get(index).copied()
    }

    fn home(&self, id: DefinitionId, env: Env) -> Env {
        self.frame_of(self.resolved.definitions[id].home, env).unwrap_or(env)
    }

    pub(super) fn binding(&mut self, site: Site, owner: Env) -> Binding {
        match *self.kind(site) {
            TermKind::Operator(id) => return Binding::Operator(id, self.home(id, site.env)),
            TermKind::Local(scope, index, ref arguments) if arguments.is_empty() => {
                if let Some(binding) = self.local(scope, index, site.env) {
                    return binding;
                }
            }
            // Two uses of an operator on the same names can then share a node.
            TermKind::Apply(id, ref arguments) if arguments.is_empty() => {
                let (owner, instance) = (self.home(id, site.env), self.instance_of(site));
                return Binding::Thunk(*self.name_thunks.entry((id, owner, instance)).or_insert_with(|| {
                    self.thunks.push(Thunk {
                        source: Suspension::Argument(Site { env: owner, ..site }),
                        owner,
                        level: None,
                    });
                    self.thunks.len() - 1
                }));
            }
            TermKind::Number(number) if let Some(value) = Value::small(number) => {
                return Binding::Node(self.constant(value));
            }
            TermKind::Within(scope, ref arguments, inner) if self.is_operator(site.at(inner)) => {
                let env = self.open_with(scope, site.env, arguments, site.env, Extent::Static);
                return self.binding(Site { term: inner, env }, owner);
            }
            _ => {}
        }
        self.thunks.push(Thunk { source: Suspension::Argument(site), owner, level: None });
        Binding::Thunk(self.thunks.len() - 1)
    }

    fn is_operator(&self, mut site: Site) -> bool {
        while let TermKind::Within(.., inner) = self.kind(site) {
            site = site.at(*inner);
        }
        matches!(self.kind(site), TermKind::Operator(_))
    }

    pub(super) fn definition_thunk(&mut self, callee: Callee<'_>) -> ThunkId {
        *self.definition_thunks.entry((callee.id, callee.home)).or_insert_with(|| {
            self.thunks.push(Thunk {
                source: Suspension::Definition(callee.id),
                owner: callee.home,
                level: None,
            });
            self.thunks.len() - 1
        })
    }

    pub(super) fn callee(&self, site: Site) -> Option<Callee<'a>> {
        let (mut id, mut home, arguments) = match *self.kind(site) {
            TermKind::Apply(id, ref arguments) => (id, self.home(id, site.env), &arguments[..]),
            TermKind::Operator(id) => (id, self.home(id, site.env), &[][..]),
            TermKind::Local(scope, index, ref arguments) => match self.local(scope, index, site.env)? {
                Binding::Operator(id, home) => (id, home, &arguments[..]),
                _ => return None,
            },
            _ => return None,
        };
        // A configuration has no circle of replacements.
        while let Some(&Replacement::Definition(other)) = self.replacements.get(&id) {
            (id, home) = (other, 0);
        }
        Some(Callee { id, home, arguments })
    }

    /// A definition's body, unless the configuration gives it a value.
    pub(super) fn body(&self, id: DefinitionId) -> Body {
        if self.replacements.contains_key(&id) { Body::Constant } else { self.resolved.definitions[id].body }
    }

    /// The name and the arguments of an operator that the compiler implements.
    pub(super) fn native(&self, site: Site) -> Option<(&'a str, &'a [TermId])> {
        let callee = self.callee(site).filter(|callee| self.body(callee.id) == Body::Native)?;
        Some((&self.resolved.definitions[callee.id].name.text, callee.arguments))
    }

    /// The term that a parameter was given.
    pub(super) fn given(&self, site: Site) -> Option<Site> {
        let TermKind::Local(scope, index, _) = *self.kind(site) else { return None };
        let Binding::Thunk(thunk) = self.local(scope, index, site.env)? else { return None };
        if let Suspension::Argument(given) = self.thunks[thunk].source { Some(given) } else { None }
    }

    /// Goes through one parameter, `LET` or use of a definition that is neither a function nor recursive.
    pub(super) fn unfold(&mut self, site: Site, extent: Extent) -> Option<Unfolded> {
        if let Some(given) = self.given(site) {
            return Some(Unfolded { site: given, is_opened: false, definition: None });
        } else if let TermKind::Within(scope, ref arguments, term) = *self.kind(site) {
            let env = self.open_with(scope, site.env, arguments, site.env, extent);
            return Some(Unfolded { site: Site { term, env }, is_opened: true, definition: None });
        }
        let Callee { id, home, arguments } = self.callee(site)?;
        let definition = &self.resolved.definitions[id];
        let Body::Term(term) = self.body(id) else { return None };
        // No call can be temporal, so there recursion is unfolded until its constants end it.
        if definition.form == DefinitionForm::Function
            || (definition.is_recursive && extent != Extent::Static)
        {
            return None;
        }
        let is_opened = !arguments.is_empty();
        let env = if is_opened {
            self.open_with(definition.scope, home, arguments, site.env, extent)
        } else {
            home
        };
        Some(Unfolded { site: Site { term, env }, is_opened, definition: Some(id) })
    }
}
