//! Claims that keep their two sides, and the marks by which a counterexample finds them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::dag::Dag;
use crate::error::Result;
use crate::{Blame, Direction, Expr, Op, Var};

/// What a mark in a condition stands for. Only clones are equal.
#[derive(Clone)]
pub(crate) struct Note(Arc<Noted>);

pub(crate) enum Noted {
    /// An expectation that limits bounds of this direction.
    Assertion(Direction, Blame),
    /// The mark's operands are the claim, its two sides, and the values of `vars`.
    Inequality { names: [String; 2], relation: Op, vars: Vec<Var>, side: Option<(usize, Blame)> },
}

impl Note {
    pub(crate) fn new(noted: Noted) -> Self {
        Self(noted.into())
    }

    pub(crate) fn noted(&self) -> &Noted {
        &self.0
    }
}

impl PartialEq for Note {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Note {}

impl Hash for Note {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// An expression, with what a counterexample calls it.
type Named<'a> = (&'a str, &'a Expr);

pub(crate) struct Inequality {
    given: Expr,
    names: [String; 2],
    sides: [Expr; 2],
    relation: Op,
    /// Variables that are no part of the state.
    hidden: Vec<Var>,
}

impl Inequality {
    pub(crate) fn new(left: Named<'_>, relation: Op, right: Named<'_>) -> Self {
        let (names, sides) = ([left.0, right.0].map(str::to_owned), [left.1, right.1].map(Expr::clone));
        Self { given: true.into(), names, sides, relation, hidden: Vec::new() }
    }

    pub(crate) fn finite(value: Named<'_>) -> Self {
        Self::new(value, Op::Lt, ("infinity", &Expr::infinity()))
    }

    /// A condition that has no two sides worth showing.
    pub(crate) fn holds(condition: &Expr) -> Self {
        Self::new(("the condition", condition), Op::Eq, ("", &true.into()))
    }

    /// Claims it only where a condition holds.
    pub(crate) fn given(self, condition: &Expr) -> Self {
        Self { given: condition.clone(), ..self }
    }

    /// Keeps the switches of side conditions out of the state that a counterexample shows.
    pub(super) fn hiding<'a>(self, sides: impl Iterator<Item = &'a super::Side>) -> Self {
        Self { hidden: sides.filter_map(|side| side.switch.clone()).collect(), ..self }
    }

    pub(crate) fn claim(&self) -> Expr {
        self.given.implies(Expr::apply(self.relation, self.sides.clone()))
    }

    /// The simplified claim, with its sides and its state. `side` is its number and description as a side condition.
    pub(crate) fn marked(&self, dag: &mut Dag<'_>, side: Option<(usize, Blame)>) -> Result<Expr> {
        let [claim, left, right] =
            [&self.claim(), &self.sides[0], &self.sides[1]].map(|part| dag.simplify(part));
        let mut operands = vec![claim?, left?, right?];
        let mut vars = Vec::from_iter(operands.iter().flat_map(Expr::free).cloned());
        vars.sort();
        vars.dedup();
        vars.retain(|var| !self.hidden.contains(var));
        operands.extend(vars.iter().map(|var| dag.var(var)));
        let note =
            Note::new(Noted::Inequality { names: self.names.clone(), relation: self.relation, vars, side });
        Ok(dag.mark(&note, operands))
    }
}
