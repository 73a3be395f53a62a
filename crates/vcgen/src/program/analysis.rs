//! What is known from the call graph alone: effects, recursion and termination.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Parts;
use super::calls::{Item, check_recursion};
use super::items::{Meaning, Passing};
use super::stmt::{Action, Call};
use super::unset::uses_unset;
use crate::error::{Result, ensure};
use crate::{Error, Expr, Procedure, Stmt, Var};

/// A function whose body, with what it inlines, has more parts than this is unfolded on demand instead.
const MAX_INLINED_SIZE: usize = 400;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    /// The same for items that can call each other.
    pub(crate) component: usize,
    pub(crate) recursive: bool,
    /// The globals that it or its callees mention.
    pub(crate) globals: IndexSet<Var>,
    /// The globals and references that it may write: those declared, and any others it does write.
    pub(crate) writes: IndexSet<Var>,
    chooses: bool,
    /// Whether it or a callee is a procedure with no body, or with a loop or a recursion with no measure.
    pub(crate) unmeasured: bool,
    /// Whether it or a callee has a path that stops, which leaves its contract unproved for some arguments.
    pub(crate) stops: bool,
    /// For a function that is inlined at its calls, the size that this gives.
    pub(crate) inlined_size: Option<usize>,
}

impl Summary {
    /// Whether it is plain, with no query, that a call comes back.
    pub(crate) fn plainly_returns(&self) -> bool {
        !self.unmeasured && !self.stops
    }
}

#[derive(Debug)]
pub(crate) struct Analysis {
    summaries: IndexMap<Item, Summary, FxBuildHasher>,
    /// The function that each procedure computes, if any.
    pub(crate) computes: IndexMap<usize, usize>,
    /// What the axioms call, at any distance.
    under_axioms: FxHashSet<Item>,
    /// The functions and lemmas, and what they call at any distance.
    pub(crate) must_end: FxHashSet<Item>,
}

impl std::ops::Index<Item> for Analysis {
    type Output = Summary;
    fn index(&self, item: Item) -> &Summary {
        &self.summaries[&item]
    }
}

impl Analysis {
    pub(super) fn of(parts: &Parts) -> Result<Self> {
        let is_logical = |item: &Item| match *item {
            Item::Function(_) => true,
            Item::Procedure(at) => parts.procedures[at].is_lemma,
        };
        let mut analysis = Self {
            must_end: parts.reach(parts.items().filter(is_logical).collect()),
            summaries: parts.items().map(|item| (item, Summary::default())).collect(),
            computes: IndexMap::new(),
            under_axioms: parts.reach(parts.functions_in(parts.axioms.iter().map(|axiom| &axiom.condition))),
        };
        let mut graph = DiGraphMap::<Item, ()>::new();
        for &item in analysis.summaries.keys() {
            graph.add_node(item);
            graph.extend(parts.callees(item).into_iter().map(|callee| (item, callee)));
        }
        // Callees come before their callers.
        for (component, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            let recursive = members.len() > 1 || graph.contains_edge(members[0], members[0]);
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &item in &members {
                    let summary = Summary { component, recursive, ..Summary::default() };
                    let summary = analysis.summarise(parts, item, summary);
                    changed |= recursive && summary != analysis[item];
                    analysis.summaries[&item] = summary;
                }
            }
            check_recursion(parts, &members, recursive)?;
        }
        for (at, definition) in parts.functions.values().enumerate() {
            if let (Meaning::Procedure(name), &[item @ Item::Procedure(procedure)]) =
                (&definition.meaning, &parts.callees(Item::Function(at))[..])
            {
                let summary = &analysis[item];
                let is_lemma = parts.procedures[procedure].results.is_empty();
                if !summary.writes.is_empty() || !summary.globals.is_empty() || (summary.chooses && !is_lemma)
                {
                    let message =
                        format!("`{name}` is no function: it writes, reads a global or chooses freely");
                    return Err(Error::limitation(message).or_at(definition.span));
                }
                analysis.computes.extend((!is_lemma).then_some((procedure, at)));
            }
        }
        for procedure in parts.procedures.values() {
            for statement in procedure.statements() {
                analysis
                    .check_aliasing(parts, procedure, statement)
                    .map_err(|error| error.or_at(statement.span))?;
            }
        }
        Ok(analysis)
    }

    /// The components whose definitions and contracts an item's own proof may not use.
    ///
    /// Calls lead only to earlier components. An axiom can bring in any function, so what the axioms call is
    /// also kept from the later ones, or two false definitions could prove each other.
    pub(crate) fn hidden_from(&self, item: Item) -> Range<usize> {
        let own = self[item].component;
        own..if self.under_axioms.contains(&item) { usize::MAX } else { own + 1 }
    }

    fn summarise(&self, parts: &Parts, item: Item, mut summary: Summary) -> Summary {
        let callees = parts.callees(item);
        summary.stops = callees.iter().any(|&callee| self[callee].stops);
        summary.unmeasured = callees.iter().any(|&callee| self[callee].unmeasured);
        match item {
            Item::Function(at) => {
                let size = parts.functions[at].expressions().map(Expr::size).sum::<usize>()
                    + callees.iter().filter_map(|&callee| self[callee].inlined_size).sum::<usize>();
                let inlined =
                    parts.functions[at].body().is_some() && !summary.recursive && size <= MAX_INLINED_SIZE;
                summary.inlined_size = inlined.then_some(size);
            }
            Item::Procedure(at) => {
                let procedure = &parts.procedures[at];
                let is_shared = |var: &Var| {
                    parts.globals.contains(var) || procedure.parameter_vars().any(|own| own == var)
                };
                summary.writes.extend(procedure.modifies.iter().flatten().cloned());
                summary.unmeasured |=
                    procedure.body.is_none() || (summary.recursive && procedure.measure.is_empty());
                summary.chooses =
                    parts.is_arbitrary(item) || callees.iter().any(|&callee| self[callee].chooses);
                let mut mentioned: Vec<&Var> =
                    procedure.expressions().flat_map(Expr::parts).filter_map(Expr::as_var).collect();
                for statement in procedure.statements() {
                    summary.writes.extend(
                        self.writes(parts, statement).into_iter().filter(|var| is_shared(var)).cloned(),
                    );
                    match &statement.action {
                        Action::While(looping) => {
                            summary.unmeasured |= looping.measure.is_empty();
                            mentioned.extend(looping.modifies.iter().flatten());
                        }
                        Action::Assign { value: None, .. } => summary.chooses = true,
                        Action::Stop | Action::Assume(_) => summary.stops = true,
                        _ => {}
                    }
                }
                summary.chooses |=
                    procedure.body.as_ref().is_some_and(|body| uses_unset(body, &procedure.results));
                mentioned.extend(&summary.writes);
                mentioned.extend(callees.iter().flat_map(|&callee| &self[callee].globals));
                summary.globals =
                    mentioned.into_iter().filter(|var| parts.globals.contains(*var)).cloned().collect();
                summary.globals.sort_by_key(Var::id);
            }
        }
        summary
    }

    /// The variables that a statement writes, not counting its blocks or what it brings into scope.
    pub(crate) fn writes<'a>(&'a self, parts: &'a Parts, statement: &'a Stmt) -> Vec<&'a Var> {
        match &statement.action {
            Action::Assign { var, .. } => vec![var],
            Action::Declare(var, _) if parts.globals.contains(var) => vec![var],
            Action::Call(call) => {
                self.shared_writes(parts, call).map(|(_, ours)| ours).chain(&call.results).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What a call writes through globals and references: the callee's variable, and the caller's.
    pub(crate) fn shared_writes<'a>(
        &'a self,
        parts: &'a Parts,
        call: &'a Call,
    ) -> impl Iterator<Item = (&'a Var, &'a Var)> {
        let (at, callee) = parts.callee(call);
        self[Item::Procedure(at)].writes.iter().filter_map(move |theirs| {
            match callee.parameter_vars().position(|parameter| parameter == theirs) {
                Some(position) => Some((theirs, call.arguments[position].as_var()?)),
                None => Some((theirs, theirs)),
            }
        })
    }

    /// Copying in and out is the same as passing references only if a written variable has one name.
    fn check_aliasing(&self, parts: &Parts, caller: &Procedure, statement: &Stmt) -> Result<()> {
        let Action::Call(call) = &statement.action else { return Ok(()) };
        let (at, callee) = parts.callee(call);
        let passing = |procedure: &Procedure, var: &Var| {
            procedure.parameters.iter().find(|(own, _)| own == var).map(|found| found.1)
        };
        for (theirs, ours) in self.shared_writes(parts, call) {
            let passed = callee.parameters.iter().zip(&call.arguments);
            let names = passed
                .filter(|((_, passing), argument)| {
                    *passing != Passing::Value && argument.as_var() == Some(ours)
                })
                .count()
                + usize::from(self[Item::Procedure(at)].globals.contains(ours));
            ensure!(
                names <= 1,
                "`{}` would reach `{}` under two names, and modifies it",
                callee.name,
                ours.name()
            );
            let allowed = match passing(caller, ours) {
                Some(Passing::Value) => false,
                Some(Passing::FixedLength) => passing(callee, theirs) == Some(Passing::FixedLength),
                _ => true,
            };
            ensure!(allowed, "`{}` may overwrite the parameter `{}`", callee.name, ours.name());
        }
        Ok(())
    }
}
