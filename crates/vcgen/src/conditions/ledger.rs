//! The record of one procedure's or function's symbolic execution.
//!
//! Each write makes a new version of a variable, and each fact is guarded by the path that leads to it.
//! So one chain of facts serves all branches, and every obligation is a prefix of it with one goal.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use certes_smt_bridge::{Query, Term};
use rpds::RedBlackTreeMapSync;

use super::Site;
use crate::program::Item;
use crate::{Expr, Kind, Origin, Place, Program, Span, Type, Var};

/// One value that a variable takes.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub(crate) name: Arc<str>,
    pub(crate) number: usize,
    pub(crate) ty: Type,
    pub(crate) term: Term,
}

/// Versions by [`Var::id`]. Snapshots are free.
pub(crate) type Versions = RedBlackTreeMapSync<u64, Version>;

/// What the variables of an expression stand for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub(crate) now: Versions,
    pub(crate) entry: Versions,
    /// Variables of enclosing quantifiers and `let`s, which `old` leaves alone.
    pub(crate) bound: Versions,
}

impl Scope {
    pub(crate) fn get(&self, var: &Var, old: bool) -> Option<&Version> {
        self.bound.get(&var.id()).or_else(|| if old { &self.entry } else { &self.now }.get(&var.id()))
    }

    pub(crate) fn binding(&self, var: &Var, version: Version) -> Self {
        Self { bound: self.bound.insert(var.id(), version), ..self.clone() }
    }

    /// The scope inside `old`.
    pub(crate) fn on_entry(&self) -> Self {
        Self { now: self.entry.clone(), ..self.clone() }
    }
}

/// A fact in the program's terms.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Holds(Expr, Scope),
    Defines(Version, Expr, Scope),
    /// A version that is one of several, each with the region it comes from.
    Merges(Version, Vec<(Version, usize)>),
    /// An instance of the definition or contract of the function at this position.
    Function(usize),
}

/// What makes a fact true.
#[derive(Clone, Debug)]
pub(crate) enum Support {
    /// The meaning of the program, or a precondition.
    Given,
    /// The goal at this position in the same ledger.
    Goal(usize),
    /// The goals that establish the invariant or postcondition at this address.
    Clause(usize),
    /// Nothing: the clause, which may have a label, is taken on trust.
    Trust(Option<Arc<str>>),
    /// That the function at this position is well defined.
    Function(usize),
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) previous: Option<usize>,
    pub(crate) region: usize,
    pub(crate) origin: Origin,
    pub(crate) span: Option<Span>,
    pub(crate) content: Content,
    pub(crate) support: Support,
    /// For part of a callee's contract, the goals of the call's preconditions, without which it promises nothing.
    pub(crate) provisos: Range<usize>,
}

/// A stretch of code between branches and joins. Those that lead to it have lower positions.
#[derive(Debug, Default)]
pub(crate) struct Region {
    pub(crate) parents: Vec<usize>,
    /// The nearest region that every path to this one goes through. The first region is its own.
    pub(crate) dominator: usize,
    /// The entry of the nearest branch condition that holds here.
    pub(crate) condition: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Point {
    /// The end of the chain of facts.
    pub(crate) last: Option<usize>,
    pub(crate) region: usize,
    pub(crate) scope: Scope,
}

/// A query about a point. Its tracked assertions are the chain's entries, and then any goal.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub(crate) point: Point,
    pub(crate) query: Query,
    /// How many entries the chain has.
    pub(crate) length: usize,
    /// Whether calls were left to unfold, so that a model is genuine only within the fence.
    pub(crate) fenced: bool,
    /// The latest of the ledger's heads whose invariant is among the facts.
    pub(crate) head: Option<usize>,
}

/// Where a loop's invariant is assumed or required, for inference to add to it.
#[derive(Debug)]
pub(crate) struct Station {
    /// The address of the loop.
    pub(crate) statement: usize,
    pub(crate) question: Question,
    pub(crate) path: Term,
}

/// Where branches have met, so that a long proof can be cut there.
#[derive(Debug)]
pub(crate) struct Joint {
    /// How many assertions the chain's query has.
    pub(crate) assertions: usize,
    pub(crate) point: Point,
    pub(crate) path: Term,
}

#[derive(Debug)]
pub(crate) struct Goal {
    pub(crate) site: Site,
    pub(crate) span: Option<Span>,
    pub(crate) label: Option<Arc<str>>,
    /// What the obligation's name speaks of.
    pub(crate) subject: Expr,
    pub(crate) condition: (Expr, Scope),
    /// Whether the condition folded to true.
    pub(crate) trivial: bool,
    pub(crate) question: Question,
}

impl Goal {
    /// An unlisted write is a fault of the text, whatever the facts are.
    pub(crate) fn needs_a_solver(&self) -> bool {
        !self.trivial && self.site.kind != Kind::Modifies
    }
}

/// Asks whether a place can be reached.
#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) place: Place,
    pub(crate) span: Option<Span>,
    /// How many goals come before it.
    pub(crate) after: usize,
    /// The first of the entries that it is about, which end with its chain.
    pub(crate) since: usize,
    pub(crate) question: Question,
}

/// What could keep an item from returning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Obstacle {
    /// The recursion of this component.
    Recursion(usize),
    /// The same, from the arguments where its measure is not negative.
    ConfinedRecursion(usize),
    /// The loop or the stop at this address.
    Statement(usize),
}

/// A place where execution goes round again, or stops.
#[derive(Debug)]
pub(crate) struct Descent {
    pub(crate) obstacle: Obstacle,
    /// For each guessed measure, a query that is unsatisfiable if it falls here. The obstacle is overcome by a
    /// measure that falls at all its descents.
    pub(crate) questions: Vec<Question>,
}

pub(crate) struct Ledger {
    pub(crate) program: Program,
    /// `None` for the axioms.
    pub(crate) owner: Option<Item>,
    /// How many calls deep functions are unfolded.
    pub(crate) depth: usize,
    pub(crate) entries: Vec<Entry>,
    pub(crate) regions: Vec<Region>,
    pub(crate) goals: Vec<Goal>,
    pub(crate) probes: Vec<Probe>,
    pub(crate) statements: Vec<(Span, Point)>,
    pub(crate) descents: Vec<Descent>,
    /// Where invariants are assumed.
    pub(crate) heads: Vec<Station>,
    /// Where they are required. At the end of a body that comes with the scope at its start.
    pub(crate) arrivals: Vec<(Station, Option<Scope>)>,
    pub(crate) joints: Vec<Joint>,
}

impl Ledger {
    pub(crate) fn new(program: &Program, owner: Option<Item>, depth: usize) -> Self {
        Self {
            program: program.clone(),
            owner,
            depth,
            entries: Vec::new(),
            regions: vec![Region::default()],
            goals: Vec::new(),
            probes: Vec::new(),
            statements: Vec::new(),
            descents: Vec::new(),
            heads: Vec::new(),
            arrivals: Vec::new(),
            joints: Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self.owner {
            Some(Item::Procedure(at)) => &self.program.parts().procedures[at].name,
            Some(Item::Function(at)) => self.program.parts().functions[at].function.name(),
            None => "axioms",
        }
    }

    /// The positions of a point's entries, latest first.
    pub(crate) fn chain(&self, point: &Point) -> impl Iterator<Item = usize> {
        std::iter::successors(point.last, |&at| self.entries[at].previous)
    }

    /// The positions of the entries with these ascending numbers in a question's query.
    pub(crate) fn entries_of(&self, question: &Question, numbers: &[usize]) -> Vec<usize> {
        let mut chain = (0..question.length).rev().zip(self.chain(&question.point));
        let numbers = numbers.iter().rev().filter(|&&number| number < question.length);
        let mut found: Vec<_> =
            numbers.filter_map(|&wanted| Some(chain.find(|(number, _)| *number == wanted)?.1)).collect();
        found.reverse();
        found
    }

    pub(crate) fn common_dominator(&self, mut left: usize, mut right: usize) -> usize {
        while left != right {
            let later = if left > right { &mut left } else { &mut right };
            *later = self.regions[*later].dominator;
        }
        left
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ledger").field(&self.name()).finish()
    }
}
