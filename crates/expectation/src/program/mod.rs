//! Programs, as they are built and checked.

pub(crate) mod calculus;
pub(crate) mod check;
mod display;
mod distribution;
pub(crate) mod effects;
pub(crate) mod expr;
mod function;
mod op;
mod operators;
mod procedure;
pub(crate) mod stmt;
pub(crate) mod symbols;
mod types;
pub(crate) mod var;

use std::hash::Hash;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

pub use calculus::{Calculus, Direction};
pub use distribution::Distribution;
pub use expr::Expr;
pub use function::{Axiom, Definition, Function};
pub use op::{Op, Quantifier};
pub use procedure::{Clause, Procedure};
pub use stmt::{Choice, Stmt};
pub use types::Type;
pub use var::Var;

use crate::Error;
use crate::error::Result;
use expr::{Kind, parts};
use stmt::Action;
use symbols::Symbols;

/// Procedures, definitions and axioms whose types, scopes, calls and rules have been checked.
#[derive(Clone, Debug)]
pub struct Program(pub(crate) Arc<Items>);

#[derive(Debug)]
pub(crate) struct Items {
    pub(crate) procedures: IndexMap<String, Procedure>,
    pub(crate) definitions: IndexMap<Function, Definition>,
    /// Each with the symbols that it names.
    pub(crate) axioms: Vec<(Axiom, Symbols)>,
    /// For each recursive function, a number that it shares with those on a cycle with it.
    pub(crate) function_cycles: FxHashMap<Function, usize>,
    pub(crate) procedure_cycles: FxHashMap<String, usize>,
    /// Defined functions that no recursion, axiom or trigger needs by name.
    pub(crate) inlined: FxHashSet<Function>,
}

/// Collects the parts of a [`Program`], in any order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ProgramBuilder {
    procedures: Vec<Procedure>,
    definitions: Vec<Definition>,
    axioms: Vec<Axiom>,
}

impl ProgramBuilder {
    /// Adds a procedure.
    pub fn procedure(mut self, procedure: Procedure) -> Self {
        self.procedures.push(procedure);
        self
    }

    /// Defines a function.
    pub fn function(mut self, definition: Definition) -> Self {
        self.definitions.push(definition);
        self
    }

    /// Adds an axiom. It is used for the procedures that share a function or a domain with it.
    pub fn axiom(mut self, axiom: Axiom) -> Self {
        self.axioms.push(axiom);
        self
    }

    /// Checks the program, and reports the first error.
    pub fn build(self) -> Result<Program> {
        let twice = |name: &str, span| Error::invalid(format!("`{name}` is defined twice")).at(span);
        let (mut procedures, mut definitions) = (IndexMap::new(), IndexMap::new());
        for procedure in self.procedures {
            let span = procedure.span;
            if let Some(earlier) = procedures.insert(procedure.name.clone(), procedure) {
                return Err(twice(&earlier.name, span));
            }
        }
        for definition in self.definitions {
            let span = definition.span;
            if let Some(earlier) = definitions.insert(definition.function.clone(), definition) {
                return Err(twice(earlier.function.name(), span));
            }
        }
        let with_symbols = |axiom: Axiom| {
            let symbols = Symbols::of([&axiom.formula]);
            (axiom, symbols)
        };
        let mut items = Items {
            function_cycles: cycles(&definitions, |definition| Symbols::of([&definition.body]).functions),
            procedure_cycles: cycles(&procedures, |procedure| {
                callees(procedure).map(str::to_owned).collect()
            }),
            axioms: self.axioms.into_iter().map(with_symbols).collect(),
            procedures,
            definitions,
            inlined: FxHashSet::default(),
        };
        items.inlined = items.inlinable();
        let program = Program(items.into());
        check::program(&program).map(|()| program)
    }
}

impl Items {
    fn inlinable(&self) -> FxHashSet<Function> {
        let bodies = self.definitions.values().map(|definition| &definition.body);
        let all = parts(self.procedures.values().flat_map(symbols::expressions).chain(bodies));
        let binders = all.into_iter().filter(|part| matches!(part.kind(), Kind::Bind(_)));
        let triggers = binders.flat_map(|binder| &binder.operands()[1..]);
        let named =
            Symbols::of(triggers.chain(self.axioms.iter().map(|(axiom, _)| &axiom.formula))).functions;
        let is_needed =
            |function: &&Function| named.contains(*function) || self.function_cycles.contains_key(function);
        self.definitions.keys().filter(|function| !is_needed(function)).cloned().collect()
    }
}

/// The names of the procedures that one calls.
pub(crate) fn callees(procedure: &Procedure) -> impl Iterator<Item = &str> {
    effects::statements(procedure.statements()).filter_map(|statement| {
        if let Action::Call(call) = &statement.action { Some(&*call.callee) } else { None }
    })
}

/// The keys that lie on a cycle of uses, each with the number of its component.
fn cycles<K: Clone + Hash + Eq, V>(
    items: &IndexMap<K, V>,
    uses: impl Fn(&V) -> IndexSet<K>,
) -> FxHashMap<K, usize> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes = Vec::from_iter(items.keys().map(|_| graph.add_node(())));
    for (&user, item) in nodes.iter().zip(items.values()) {
        graph.extend_with_edges(
            uses(item).iter().filter_map(|key| Some((user, nodes[items.get_index_of(key)?]))),
        );
    }
    let mut components = petgraph::algo::kosaraju_scc(&graph);
    components.retain(|members| members.len() > 1 || graph.contains_edge(members[0], members[0]));
    let key = |node: NodeIndex| items.keys()[node.index()].clone();
    let numbered = components.into_iter().enumerate();
    numbered.flat_map(|(number, members)| members.into_iter().map(move |node| (key(node), number))).collect()
}

impl Program {
    /// An empty builder.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }

    /// The procedures, in the order given.
    pub fn procedures(&self) -> impl Iterator<Item = &Procedure> {
        self.0.procedures.values()
    }

    pub(crate) fn procedure(&self, name: &str) -> Result<&Procedure> {
        self.0.procedures.get(name).ok_or_else(|| Error::invalid(format!("there is no procedure `{name}`")))
    }

    pub(crate) fn definition(&self, function: &Function) -> Option<&Definition> {
        self.0.definitions.get(function)
    }

    /// A procedure, then all that it calls, directly or not.
    pub(crate) fn reachable_from<'a>(&'a self, procedure: &'a Procedure) -> Vec<&'a Procedure> {
        let mut names = IndexSet::from([procedure.name()]);
        let mut found = Vec::new();
        while let Some(next) = names.get_index(found.len()).and_then(|name| self.0.procedures.get(*name)) {
            found.push(next);
            names.extend(callees(next));
        }
        found
    }
}
