//! A body as a graph of points, for running it forwards.

use crate::program::stmt::Action;
use crate::{Stmt, deeper};

/// The point after the last statement.
pub(crate) const END: usize = 0;

pub(crate) struct Point<'a> {
    /// None at the end. Never a plain block.
    pub(crate) statement: Option<&'a Stmt>,
    /// The two branches, or the body of a loop and what follows it. Otherwise the next point, twice.
    pub(crate) next: [usize; 2],
}

pub(crate) struct Flow<'a> {
    pub(crate) points: Vec<Point<'a>>,
    pub(crate) entry: usize,
}

impl<'a> Flow<'a> {
    pub(crate) fn of(body: &'a [Stmt]) -> Self {
        let mut flow = Self { points: vec![Point { statement: None, next: [END; 2] }], entry: END };
        flow.entry = flow.add(body, END);
        flow
    }

    /// Gives the first point of a block that `after` follows.
    fn add(&mut self, block: &'a [Stmt], after: usize) -> usize {
        block.iter().rev().fold(after, |after, statement| {
            if let Action::Block(inner) = &statement.action {
                return deeper(|| self.add(inner, after));
            }
            let here = self.points.len();
            self.points.push(Point { statement: Some(statement), next: [after; 2] });
            let rejoins = if matches!(statement.action, Action::While(_)) { here } else { after };
            for (position, inner) in statement.blocks().iter().enumerate() {
                self.points[here].next[position] = deeper(|| self.add(inner, rejoins));
            }
            here
        })
    }
}
