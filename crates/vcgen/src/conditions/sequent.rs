//! Facts as text, in the names that variables have at one point.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use certes_smt_bridge::Term;
use rustc_hash::FxHashSet;

use super::ledger::{Content, Ledger, Point, Scope, Version};
use crate::program::notation::render;
use crate::{Expr, Span, Var};

/// Where a fact comes from. It displays as a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// An axiom.
    Axiom,
    /// A precondition of the procedure or function being proved.
    Precondition,
    /// An assumption.
    Assumption,
    /// A declaration, an assignment, or an argument passed.
    Assignment,
    /// The condition of an `if` or a short circuit, or its negation.
    Branch,
    /// Paths that meet.
    Join,
    /// A loop's invariant.
    Invariant,
    /// A loop's guard, in its body.
    Guard,
    /// The negation of a loop's guard, after the loop.
    NegatedGuard,
    /// An earlier obligation.
    Checked,
    /// The contract of a procedure that was called.
    Contract,
    /// A function's definition or contract.
    Definition,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Axiom => "axiom",
            Self::Precondition => "precondition",
            Self::Assumption => "assumption",
            Self::Assignment => "assignment",
            Self::Branch => "branch",
            Self::Join => "join",
            Self::Invariant => "invariant",
            Self::Guard => "loop guard",
            Self::NegatedGuard => "negated loop guard",
            Self::Checked => "earlier obligation",
            Self::Contract => "callee's contract",
            Self::Definition => "definition",
        })
    }
}

/// Something that is known at a point. A variable's present value has its plain name, and its others
/// are numbered from 0, as in `x@0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    text: String,
    branch: Option<String>,
    origin: Origin,
    span: Option<Span>,
}

impl Fact {
    /// What is known, in the program's [`Notation`](crate::Notation).
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For a fact that holds only if an earlier branch was taken, that branch's own condition.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// The kind of thing that it comes from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The place that it comes from.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.branch.iter().try_for_each(|branch| write!(f, ", in the branch where {branch}"))
    }
}

/// Facts, and the goal that must follow from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequent {
    facts: Vec<Fact>,
    goal: String,
}

impl Sequent {
    /// The facts, oldest first. Those about values that nothing refers to any more are left out.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// The goal.
    pub fn goal(&self) -> &str {
        &self.goal
    }
}

impl fmt::Display for Sequent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.facts.iter().try_for_each(|fact| writeln!(f, "  {fact}  [{}]", fact.origin))?;
        write!(f, "⊢ {}", self.goal)
    }
}

/// A ledger as seen from one point.
pub(crate) struct View<'a> {
    ledger: &'a Ledger,
    point: &'a Point,
    present: FxHashSet<&'a Term>,
    /// The versions that are present or were named so far. Other versions' definitions say nothing.
    live: RefCell<FxHashSet<Term>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(ledger: &'a Ledger, point: &'a Point) -> Self {
        let versions = point.scope.now.values().chain(point.scope.bound.values());
        let mut names = FxHashSet::<&Arc<str>>::default();
        let mut versions: Vec<_> = versions.collect();
        // Of variables that share a name, the latest gets it.
        versions.reverse();
        versions.retain(|version| names.insert(&version.name));
        let live = point.scope.now.values().map(|version| version.term.clone()).collect();
        Self {
            ledger,
            point,
            present: versions.iter().map(|version| &version.term).collect(),
            live: RefCell::new(live),
        }
    }

    pub(crate) fn name(&self, version: &Version) -> String {
        self.live.borrow_mut().insert(version.term.clone());
        match self.present.contains(&version.term) {
            true => version.name.to_string(),
            false => format!("{}@{}", version.name, version.number),
        }
    }

    fn text(&self, expr: &Expr, scope: &Scope) -> String {
        let namer = |var: &Var, old| scope.get(var, old).map(|version| self.name(version));
        render(expr, &*self.ledger.program.parts().notation, Some(&namer))
    }

    fn condition(&self, region: usize) -> Option<String> {
        match &self.ledger.entries[self.ledger.regions[region].condition?].content {
            Content::Holds(expr, scope) => Some(self.text(expr, scope)),
            _ => None,
        }
    }

    pub(crate) fn sequent(&self, goal: &(Expr, Scope), keep: impl Fn(usize) -> bool) -> Sequent {
        Sequent { goal: self.text(&goal.0, &goal.1), facts: self.facts(keep) }
    }

    /// The facts of the entries that are kept, if their regions lead to the point.
    pub(crate) fn facts(&self, keep: impl Fn(usize) -> bool) -> Vec<Fact> {
        let regions = &self.ledger.regions[..=self.point.region];
        let (mut leads, mut dominates) = (vec![false; self.ledger.regions.len()], vec![false; regions.len()]);
        (leads[self.point.region], dominates[self.point.region]) = (true, true);
        for (at, region) in regions.iter().enumerate().rev() {
            let (leads_here, dominates_here) = (leads[at], dominates[at]);
            region.parents.iter().for_each(|&parent| leads[parent] |= leads_here);
            dominates[region.dominator] |= dominates_here;
        }
        let mut functions = FxHashSet::default();
        let is_live = |version: &Version| self.live.borrow().contains(&version.term);
        let describe = |at: usize| {
            let entry = &self.ledger.entries[at];
            let is_function = matches!(entry.content, Content::Function(_));
            if !keep(at) || !(leads[entry.region] || is_function) {
                return None;
            }
            let certain = is_function || dominates[entry.region];
            let text = match &entry.content {
                _ if !certain && self.ledger.regions[entry.region].condition == Some(at) => return None,
                Content::Holds(expr, scope) => self.text(expr, scope),
                Content::Defines(version, expr, scope) if is_live(version) => {
                    let defined = Var::new("", version.ty.clone());
                    self.text(&defined.equals(expr), &scope.binding(&defined, version.clone()))
                }
                Content::Merges(version, sources) if is_live(version) => {
                    let source = |(source, region): &(Version, usize)| match self.condition(*region) {
                        Some(condition) => format!("{} where {condition}", self.name(source)),
                        None => self.name(source),
                    };
                    format!(
                        "{} is {}",
                        self.name(version),
                        sources.iter().map(source).collect::<Vec<_>>().join(", or ")
                    )
                }
                Content::Function(at) if functions.insert(*at) => {
                    format!("the meaning of `{}`", self.ledger.program.parts().functions[*at].function.name())
                }
                _ => return None,
            };
            let guarded = !certain && matches!(entry.content, Content::Holds(..));
            let branch = guarded.then(|| self.condition(entry.region)).flatten();
            Some(Fact { text, branch, origin: entry.origin, span: entry.span })
        };
        let mut facts: Vec<_> = self.ledger.chain(self.point).filter_map(describe).collect();
        facts.reverse();
        let mut seen = FxHashSet::default();
        facts.retain(|fact| seen.insert(fact.clone()));
        facts
    }
}
