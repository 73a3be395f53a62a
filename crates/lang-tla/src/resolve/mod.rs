//! From syntax trees to terms, in which every name is resolved and every instance is spelt out.

mod community;
mod expression;
mod library;
mod module;

use std::sync::Arc;

use certes_syntax::{Diagnostic, Source};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use library::Library;
pub(crate) use module::Resolver;

use crate::parser::ast::{Binder, DefinitionForm, Form, Name, Place};

pub(crate) type TermId = usize;
pub(crate) type DefinitionId = usize;
/// A construct that binds names: an operator, a quantifier, a `LET`, an instance with parameters.
pub(crate) type ScopeId = usize;
/// An instance of a module. The root module is number 0.
pub(crate) type InstanceId = usize;

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) kind: TermKind,
    pub(crate) place: Place,
    /// The instance whose text it is part of, and so whose variables its `ENABLED` is about. A module with
    /// no parameters is shared between instances, and its text has none.
    pub(crate) instance: Option<InstanceId>,
}

#[derive(Clone, Debug)]
pub(crate) enum TermKind {
    Number(i64),
    Text(String),
    /// A scope's name by its position, with arguments if it is an operator.
    Local(ScopeId, usize, Vec<TermId>),
    Apply(DefinitionId, Vec<TermId>),
    /// An operator that is passed to another.
    Operator(DefinitionId),
    Form(Form, Vec<TermId>),
    /// Binds one name. Several are nested, or are the components of one that ranges over a product.
    Bind {
        binder: Binder,
        scope: ScopeId,
        set: Option<TermId>,
        body: TermId,
    },
    Component {
        tuple: TermId,
        index: usize,
        size: usize,
    },
    /// A `LET`, or a definition of an instance with these arguments.
    Within(ScopeId, Vec<TermId>, TermId),
    Except(TermId, Vec<Update>),
    /// Valid TLA+ that has no value here. The text names it.
    Opaque(&'static str),
}

impl TermKind {
    /// The terms directly under it.
    pub(crate) fn parts(&self) -> Vec<TermId> {
        match self {
            Self::Number(_) | Self::Text(_) | Self::Operator(_) | Self::Opaque(_) => Vec::new(),
            Self::Local(.., parts) | Self::Apply(_, parts) | Self::Form(_, parts) => parts.clone(),
            Self::Bind { set, body, .. } => set.iter().copied().chain([*body]).collect(),
            Self::Component { tuple, .. } => vec![*tuple],
            Self::Within(_, arguments, inner) => [&arguments[..], &[*inner]].concat(),
            Self::Except(function, updates) => {
                let parts =
                    updates.iter().flat_map(|update| update.path.iter().copied().chain([update.value]));
                parts.chain([*function]).collect()
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Update {
    pub(crate) path: Vec<TermId>,
    /// Binds `@`.
    pub(crate) scope: ScopeId,
    pub(crate) value: TermId,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub(crate) name: Name,
    /// How many arguments each parameter takes.
    pub(crate) parameters: Vec<usize>,
    /// Binds the parameters.
    pub(crate) scope: ScopeId,
    /// The innermost scope around it.
    pub(crate) home: Option<ScopeId>,
    pub(crate) body: Body,
    pub(crate) form: DefinitionForm,
    pub(crate) is_recursive: bool,
    /// The labelled parts of its body that lie under no other scope.
    pub(crate) labels: Vec<(String, TermId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Term(TermId),
    /// The compiler knows it by its name.
    Native,
    Constant,
    /// A variable of the root module, by its position.
    Variable(usize),
    /// A variable of an instance, and what stands for it.
    Mapped(InstanceId, TermId),
    /// Declared `RECURSIVE`, and not yet defined.
    Promised,
}

#[derive(Clone, Debug)]
pub(crate) enum Symbol {
    Definition(DefinitionId),
    Local {
        scope: ScopeId,
        index: usize,
        arity: usize,
    },
    /// A bound name: the element itself, or a component of it.
    Bound(TermId),
    Instance(Arc<NamedInstance>),
    /// A nested module, by its position among those that the resolver has met.
    Module(usize),
}

#[derive(Debug)]
pub(crate) struct NamedInstance {
    pub(crate) name: Name,
    pub(crate) parameters: Vec<usize>,
    pub(crate) scope: ScopeId,
    pub(crate) names: Names,
}

pub(crate) type Names = IndexMap<String, Symbol, FxBuildHasher>;

/// A specification with its names resolved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resolved {
    pub(crate) sources: Vec<Source>,
    pub(crate) terms: Vec<Term>,
    /// The terms that are written as bullet lists.
    pub(crate) lists: FxHashSet<TermId>,
    pub(crate) definitions: Vec<Definition>,
    /// Each definition that is written `I!Name`, with the one that it is a copy of.
    pub(crate) aliases: FxHashMap<DefinitionId, DefinitionId>,
    /// The declarations that an instance puts something else in the place of.
    pub(crate) substituted: Vec<(InstanceId, Place)>,
    pub(crate) scopes: usize,
    /// For each instance but the root, the one whose text makes it. That one has a lower number.
    pub(crate) makers: Vec<InstanceId>,
    pub(crate) variables: Vec<DefinitionId>,
    pub(crate) constants: Vec<DefinitionId>,
    pub(crate) assumptions: Vec<(Option<Name>, TermId)>,
    /// The operators that need no module.
    pub(crate) core: Names,
    /// What the root module can see.
    pub(crate) names: Names,
    /// What each module can see, once for each instance of it.
    pub(crate) modules: Vec<(String, Names)>,
    /// Each use of a name, and where that name is defined.
    pub(crate) uses: Vec<(Place, Place)>,
    /// Every word and then every string, in the order that TLC meets them.
    pub(crate) spellings: Vec<String>,
}

impl Resolved {
    pub(crate) fn source(&self, place: Place) -> &Source {
        &self.sources[place.file as usize]
    }

    pub(crate) fn add_source(&mut self, source: &Source) -> u32 {
        self.sources.push(source.clone());
        self.sources.len() as u32 - 1
    }

    pub(crate) fn at(&self, place: Place, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source(place), place.span())
    }

    pub(crate) fn error(&self, place: Place, message: impl Into<String>) -> Diagnostic {
        self.at(place, Diagnostic::error(message))
    }

    /// The text at a place, on one line.
    pub(crate) fn quote(&self, place: Place) -> String {
        self.source(place).one_line(place.span())
    }

    pub(crate) fn is_built_in(&self, place: Place) -> bool {
        self.source(place).name().starts_with(library::BUILT_IN)
    }

    /// The innermost instance that is, or lies around, both of two.
    pub(crate) fn around(&self, mut one: InstanceId, mut other: InstanceId) -> InstanceId {
        while one != other {
            (one, other) = (one.min(other), self.makers[one.max(other) - 1]);
        }
        one
    }

    pub(crate) fn has_string(&self, wanted: &str) -> bool {
        self.terms.iter().any(|term| matches!(&term.kind, TermKind::Text(text) if text == wanted))
    }

    pub(crate) fn add_term(&mut self, kind: TermKind, place: Place, instance: InstanceId) -> TermId {
        self.terms.push(Term { kind, place, instance: Some(instance) });
        self.terms.len() - 1
    }
}
