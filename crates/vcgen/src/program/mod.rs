//! The program representation, and the checks that make it safe to work on.

mod analysis;
mod bounds;
mod calls;
mod check;
pub(crate) mod expr;
mod graph;
pub(crate) mod guesses;
pub(crate) mod items;
mod looping;
pub(crate) mod notation;
mod op;
mod operators;
mod rewrite;
pub(crate) mod stmt;
mod types;
mod unset;
mod var;
pub mod view;

use std::fmt;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

pub(crate) use analysis::Analysis;
pub(crate) use calls::Item;
pub use expr::Expr;
pub use graph::{BlockId, Graph};
pub use items::{Definition, Function, Procedure};
pub use looping::Loop;
pub use notation::Notation;
pub use op::Op;
pub use stmt::{Clause, Label, Stmt};
pub use types::{DataType, Type};
pub use var::Var;

use self::items::Meaning;
use crate::Error;
use crate::error::ensure;
use crate::interpret::trials::Run;

/// Collects the parts of a [`Program`], in any order.
#[derive(Default)]
#[must_use]
pub struct ProgramBuilder {
    globals: IndexSet<Var>,
    axioms: Vec<Clause>,
    functions: Vec<Definition>,
    procedures: Vec<Procedure>,
    notation: Option<Arc<dyn Notation>>,
}

impl ProgramBuilder {
    /// Adds a variable that all procedures share. Each is proved for any value of it.
    pub fn global(mut self, var: &Var) -> Self {
        self.globals.insert(var.clone());
        self
    }

    /// Adds a fact about functions. It is a premise of each proof that uses it.
    pub fn axiom(mut self, axiom: impl Into<Clause>) -> Self {
        self.axioms.push(axiom.into());
        self
    }

    /// Adds a function.
    pub fn function(mut self, definition: Definition) -> Self {
        self.functions.push(definition);
        self
    }

    /// Adds a procedure.
    pub fn procedure(mut self, procedure: Procedure) -> Self {
        self.procedures.push(procedure);
        self
    }

    /// Sets how facts and sequents are spelled.
    pub fn notation(self, notation: impl Notation + 'static) -> Self {
        Self { notation: Some(Arc::new(notation)), ..self }
    }

    /// Checks types, scopes, calls and jumps, and reports the first error.
    pub fn build(self) -> Result<Program, Error> {
        let mut parts = Parts {
            globals: self.globals,
            axioms: self.axioms,
            functions: by_name(self.functions, |f| (f.function.name(), f.span))?,
            procedures: by_name(self.procedures, |procedure| (&procedure.name, procedure.span))?,
            notation: self.notation.unwrap_or_else(|| Arc::new(notation::Neutral)),
        };
        check::check(&mut parts)?;
        let analysis = Analysis::of(&parts)?;
        Ok(Program {
            checked: Arc::new((parts, analysis)),
            domains: Arc::default(),
            suspects: Arc::default(),
        })
    }
}

fn by_name<T>(
    items: Vec<T>,
    describe: impl Fn(&T) -> (&str, Option<crate::Span>),
) -> Result<IndexMap<String, T>, Error> {
    let mut named = IndexMap::new();
    for item in items {
        let (name, span) = describe(&item);
        let unique = || {
            ensure!(!named.contains_key(name), "`{name}` is defined twice");
            Ok(name.to_owned())
        };
        named.insert(unique().map_err(|error| error.or_at(span))?, item);
    }
    Ok(named)
}

pub(crate) struct Parts {
    pub(crate) globals: IndexSet<Var>,
    pub(crate) axioms: Vec<Clause>,
    pub(crate) functions: IndexMap<String, Definition>,
    pub(crate) procedures: IndexMap<String, Procedure>,
    pub(crate) notation: Arc<dyn Notation>,
}

/// A well-formed program. Clones share it.
#[derive(Clone)]
pub struct Program {
    checked: Arc<(Parts, Analysis)>,
    domains: Arc<Domains>,
    /// Executions that were seen to fail. The prover repeats them, since its own search may not reach so far.
    pub(crate) suspects: Arc<[Run]>,
}

/// For a component of recursive functions, the position of a guessed measure. Their definitions are then used only
/// where that is not negative.
pub(crate) type Domains = rustc_hash::FxHashMap<usize, usize>;

impl Program {
    /// Starts an empty program.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }

    /// An expression as text, in the program's notation.
    pub fn show(&self, expr: &Expr) -> String {
        notation::render(expr, &*self.parts().notation, None)
    }

    /// Whether any of its expressions holds a real number.
    #[cfg(feature = "assurance")]
    pub(crate) fn has_reals(&self) -> bool {
        let parts = self.parts();
        let definitions = parts.functions.values().flat_map(Definition::expressions);
        let exprs = parts.procedures.values().flat_map(Procedure::expressions).chain(definitions);
        exprs.flat_map(Expr::parts).any(|part| part.checked_ty().contains(|ty| *ty == Type::Real))
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.checked.0
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        &self.checked.1
    }

    /// The same program, with these functions confined too.
    pub(crate) fn confined(&self, mut domains: Domains) -> Self {
        domains.extend(self.domains.iter());
        Self { domains: domains.into(), ..self.clone() }
    }

    /// The same program with each loop edited, in the order of the text, and with these suspects.
    pub(crate) fn with_loops(
        &self,
        suspects: Vec<Run>,
        edit: &mut dyn FnMut(&mut Loop),
    ) -> Result<Self, Error> {
        let mut builder = self.reopened();
        let bodies = builder.procedures.iter_mut().filter_map(|procedure| procedure.body.as_mut());
        bodies.for_each(|body| body.edit_loops(edit));
        Ok(Self { suspects: suspects.into(), ..builder.build()? })
    }

    /// The same program with these bodies for uninterpreted functions, unless there is none.
    pub(crate) fn with_meanings(&self, body: impl Fn(&Function) -> Option<Expr>) -> Option<Self> {
        let mut builder = self.reopened();
        let mut is_changed = false;
        for definition in &mut builder.functions {
            if let (Meaning::Uninterpreted, Some(body)) = (&definition.meaning, body(&definition.function)) {
                definition.meaning = Meaning::Body(body);
                is_changed = true;
            }
        }
        if is_changed { builder.build().ok() } else { None }
    }

    fn reopened(&self) -> ProgramBuilder {
        let parts = self.parts();
        ProgramBuilder {
            globals: parts.globals.clone(),
            axioms: parts.axioms.clone(),
            functions: parts.functions.values().cloned().collect(),
            procedures: parts.procedures.values().cloned().collect(),
            notation: Some(parts.notation.clone()),
        }
    }

    /// The measure that a function is confined by.
    pub(crate) fn confining_measure(&self, function: usize) -> Option<guesses::Measure> {
        let position = *self.domains.get(&self.analysis()[Item::Function(function)].component)?;
        guesses::of_recursion(self.parts().functions[function].function.parameters())
            .into_iter()
            .nth(position)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("procedures", &self.parts().procedures.keys()).finish_non_exhaustive()
    }
}

impl fmt::Debug for ProgramBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProgramBuilder").finish_non_exhaustive()
    }
}

/// Identifies a statement, clause or definition. A built program never moves or changes its parts.
pub(crate) fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}
