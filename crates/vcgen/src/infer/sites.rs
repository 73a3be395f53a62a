//! The places at which invariants are assumed and required, as the while rule has recorded them.

use certes_smt_bridge::Term;
use rustc_hash::FxHashMap;

use super::loops::LoopInfo;
use crate::conditions::ledger::{Goal, Ledger, Question, Scope};
use crate::encode::Encoder;
use crate::error::Result;
use crate::execute::Settings;
use crate::program::address;
use crate::{Conditions, Expr};

/// Where a loop's variables have certain versions.
pub(super) struct Moment<'c> {
    pub(super) ledger: &'c Ledger,
    /// The loop's position among all.
    pub(super) looping: usize,
    pub(super) scope: &'c Scope,
    pub(super) path: &'c Term,
    pub(super) region: usize,
}

/// An expression's term at a moment, with the facts that give its symbols their meaning.
#[derive(Clone)]
pub(super) struct Encoded {
    pub(super) term: Term,
    pub(super) background: Term,
}

impl Moment<'_> {
    pub(super) fn encode(&self, expr: &Expr) -> Result<Encoded> {
        self.encode_in(self.scope, expr)
    }

    pub(super) fn encode_in(&self, scope: &Scope, expr: &Expr) -> Result<Encoded> {
        let program = &self.ledger.program;
        let mut encoder = Encoder::new(
            program,
            self.ledger.owner.map_or(0..0, |owner| program.analysis().hidden_from(owner)),
        );
        let term = encoder.term_on(self.path, expr, &|var, old| Some(scope.get(var, old)?.term.clone()))?;
        encoder.unfold(Settings::FIRST.depth)?;
        Ok(Encoded {
            term,
            background: Term::all(encoder.take_background().into_iter().map(|fact| fact.term))?,
        })
    }
}

pub(super) enum Duty<'c> {
    /// An obligation of the program. Its negation is among the site's facts.
    Goal(&'c Goal),
    /// A loop's invariant must hold at this moment. At the end of its body, the scope is that of the iteration's start.
    Invariant(usize, Option<&'c Scope>),
}

pub(super) struct Site<'c> {
    pub(super) question: &'c Question,
    /// The moments at which the facts assume an invariant.
    pub(super) heads: Vec<usize>,
    pub(super) duty: Duty<'c>,
}

pub(super) struct Sites<'c> {
    pub(super) moments: Vec<Moment<'c>>,
    pub(super) all: Vec<Site<'c>>,
}

impl<'c> Sites<'c> {
    pub(super) fn of(conditions: &'c Conditions, loops: &[LoopInfo<'_>]) -> Self {
        let positions: FxHashMap<_, _> = loops.iter().map(|info| address(info.statement)).zip(0..).collect();
        let mut sites = Self { moments: Vec::new(), all: Vec::new() };
        for ledger in &conditions.ledgers {
            let first = sites.moments.len();
            let stations = ledger.heads.iter().chain(ledger.arrivals.iter().map(|(station, _)| station));
            sites.moments.extend(stations.map(|station| Moment {
                ledger,
                looping: positions[&station.statement],
                scope: &station.question.point.scope,
                path: &station.path,
                region: station.question.point.region,
            }));
            let site = |question: &'c Question, duty| {
                let heads = std::iter::successors(question.head, |&at| ledger.heads[at].question.head);
                Site { question, heads: heads.map(|at| first + at).collect(), duty }
            };
            for (moment, (station, start)) in (first + ledger.heads.len()..).zip(&ledger.arrivals) {
                sites.all.push(site(&station.question, Duty::Invariant(moment, start.as_ref())));
            }
            let goals = ledger.goals.iter().filter(|goal| goal.needs_a_solver());
            sites.all.extend(goals.map(|goal| site(&goal.question, Duty::Goal(goal))));
        }
        sites
    }

    /// The loops whose invariants a site's facts assume.
    pub(super) fn loops_before(&self, site: usize) -> impl Iterator<Item = usize> {
        self.all[site].heads.iter().map(|&head| self.moments[head].looping)
    }

    /// The sites at which a loop's invariant must hold, each with its moment.
    pub(super) fn arrivals(&self, looping: usize) -> impl Iterator<Item = (usize, usize)> {
        self.all.iter().enumerate().filter_map(move |(at, site)| match site.duty {
            Duty::Invariant(moment, _) if self.moments[moment].looping == looping => Some((at, moment)),
            _ => None,
        })
    }
}
