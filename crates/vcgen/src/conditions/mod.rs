//! What must be proved about a program, and what is known where.

pub(crate) mod ledger;
mod obligation;
pub(crate) mod sequent;

use std::sync::Arc;

use ledger::Ledger;
pub(crate) use obligation::{Context, Site};
pub use obligation::{Kind, Obligation, Place};
pub use sequent::{Fact, Origin, Sequent};

use crate::execute::{Settings, generate};
use crate::{Error, Program, Span};

/// A program's obligations and the facts at each of its statements. Its size is linear in the program's.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub(crate) program: Program,
    pub(crate) ledgers: Vec<Arc<Ledger>>,
    obligations: Vec<Obligation>,
}

impl Program {
    /// Generates the obligations. No solver is involved.
    pub fn conditions(&self) -> Result<Conditions, Error> {
        let owners = [None].into_iter().chain(self.parts().items().map(Some));
        let ledgers = owners.map(|owner| generate(self, owner, Settings::FIRST).map(Arc::new));
        let ledgers = ledgers.collect::<Result<Vec<_>, _>>()?;
        let of_ledger = |ledger| {
            (0..Arc::<Ledger>::as_ref(ledger).goals.len()).map(move |at| Obligation::new(ledger, at))
        };
        let obligations = ledgers.iter().flat_map(of_ledger).collect();
        Ok(Conditions { program: self.clone(), ledgers, obligations })
    }
}

impl Conditions {
    /// Every obligation: those of functions, then of procedures, each in the order of execution.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }

    /// The obligations that start within a span, such as a line.
    pub fn obligations_in(&self, span: Span) -> impl Iterator<Item = &Obligation> {
        self.obligations.iter().filter(move |obligation| starts_in(obligation.span(), span))
    }

    /// The facts known before the first statement that starts within a span, such as a line.
    /// `None` if there is no such statement, or if it follows a jump and so is never run.
    pub fn facts_in(&self, span: Span) -> Option<Vec<Fact>> {
        let points =
            self.ledgers.iter().flat_map(|ledger| ledger.statements.iter().map(move |at| (ledger, at)));
        let (ledger, (_, point)) =
            points.filter(|(_, (at, _))| starts_in(Some(*at), span)).min_by_key(|(_, (at, _))| at.start())?;
        Some(sequent::View::new(ledger, point).facts(|_| true))
    }
}

fn starts_in(inner: Option<Span>, outer: Span) -> bool {
    inner.is_some_and(|inner| inner.start() == outer.start() || outer.range().contains(&inner.start()))
}
