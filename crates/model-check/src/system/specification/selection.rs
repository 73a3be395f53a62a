//! Some of a specification's requirements, as an oracle.

use certes_base::Budget;
use certes_lasso::{Answer, Counterexample, Oracle, Reason};
use certes_mtl_core::{Context, Direction, Formula, Interval, Node};
use fixedbitset::FixedBitSet;

use super::decide::{Effort, Found};
use super::part::{Part, conjunction};
use super::{Specification, runs};
use crate::system::legs::Legs;
use crate::system::replay::Error;
use crate::system::{Expr, SystemError, SystemRun};
use crate::tableau::is_measurable;
use crate::{CheckError, Run};

/// A width that the constants of no requirements are likely to add up to.
const VERY_WIDE: u64 = 1 << 46;

/// Requirements that imply something.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grounds {
    /// Their numbers, in order.
    pub requirements: Vec<usize>,
    /// Whether each of them was shown to be needed.
    pub is_minimal: bool,
}

pub(super) struct Selection<'a> {
    pub(super) specification: &'a mut Specification,
    /// In order.
    pub(super) given: Vec<usize>,
    pub(super) effort: Effort,
}

pub(super) type Decided = Result<Found, Reason>;

pub(super) fn invalid(error: SystemError) -> Error {
    CheckError::Model { error: error.into(), run: Run::empty() }
}

impl Specification {
    /// Takes out of `rest` the requirements that a chain of shared signals links to these variables.
    pub(super) fn linked(&self, variables: &[usize], rest: &mut Vec<usize>) -> Vec<usize> {
        let mut reached = FixedBitSet::with_capacity(self.problem.system.terms.variables.len());
        reached.extend(variables.iter().copied());
        let mut linked = Vec::new();
        loop {
            let before = linked.len();
            linked.extend(rest.extract_if(.., |&mut each| {
                let is_linked = self.supports[each].iter().any(|&variable| reached[variable]);
                if is_linked {
                    reached.extend(self.supports[each].iter().copied());
                }
                is_linked
            }));
            if linked.len() == before {
                linked.sort_unstable();
                return linked;
            }
        }
    }

    /// Requirements in groups that share no signal.
    pub(super) fn groups(&self, mut rest: Vec<usize>) -> Vec<Vec<usize>> {
        let mut groups = Vec::new();
        while !rest.is_empty() {
            let first = rest.remove(0);
            groups.push([vec![first], self.linked(&self.supports[first], &mut rest)].concat());
        }
        groups
    }

    /// Whether these requirements imply a claim, which is the formula of `context` if there is one.
    pub(super) fn decide(
        &mut self,
        given: &[usize],
        (claim, context): (&Formula<Expr>, Option<&Context<Expr>>),
        effort: Effort,
        budget: &Budget,
    ) -> Result<Decided, Error> {
        let question = (given.to_vec(), claim.clone());
        if let Some(known) = self.known.get(&question) {
            return Ok(Ok(known.clone()));
        }
        let part = Part::new(self, given, claim, context).map_err(invalid)?;
        let found = match self.deciders.decide(&part, effort, budget) {
            Ok(Found::Proof(needed)) => Found::Proof(needed.into_iter().map(|at| given[at]).collect()),
            Ok(Found::Run(run)) => {
                let run = runs::widened(run, &part.variables, &self.problem.system);
                match self.replayed(&run, given, claim) {
                    Ok(_) => Found::Run(run),
                    Err(CheckError::Trace(limit)) => return Ok(Err(Reason::GaveUp(limit.to_string()))),
                    Err(error) => return Err(error),
                }
            }
            Err(reason) => return Ok(Err(reason)),
        };
        self.known.insert(question, found.clone());
        Ok(Ok(found))
    }

    /// The run, if it meets these requirements and violates the claim.
    pub(super) fn replayed(
        &self,
        run: &Legs,
        given: &[usize],
        claim: &Formula<Expr>,
    ) -> Result<Counterexample<Expr, SystemRun>, Error> {
        let requirements = conjunction(given.iter().map(|&each| &self.requirements[each]));
        self.problem.violating(run, &requirements.implies(claim.clone()))
    }

    /// Leaves out each of some requirements that imply a claim, if the rest still do.
    pub(super) fn pared(
        &mut self,
        mut requirements: Vec<usize>,
        claim: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Grounds, Error> {
        let mut is_minimal = true;
        for candidate in requirements.clone().into_iter().rev() {
            if requirements.contains(&candidate) {
                let rest = Vec::from_iter(requirements.iter().copied().filter(|&each| each != candidate));
                match self.decide(&rest, (claim, None), Effort::Brief, budget)? {
                    Ok(Found::Proof(needed)) => requirements = needed,
                    Ok(Found::Run(_)) => {}
                    Err(_) => is_minimal = false,
                }
            }
        }
        Ok(Grounds { requirements, is_minimal })
    }
}

impl Selection<'_> {
    /// Decides the claim's own group, and then whether each other can be met. With a run come the requirements
    /// whose signals it shows.
    fn decide(
        &mut self,
        claim: &Formula<Expr>,
        context: Option<&Context<Expr>>,
        budget: &Budget,
    ) -> Result<(Decided, Vec<usize>), Error> {
        let specification = &mut *self.specification;
        specification.admit(claim).map_err(invalid)?;
        let mut rest = self.given.clone();
        let mut shown = specification.linked(&specification.support(claim), &mut rest);
        let mut found = specification.decide(&shown, (claim, context), self.effort, budget)?;
        for group in specification.groups(rest) {
            if matches!(found, Ok(Found::Proof(_))) {
                break;
            }
            let other =
                specification.decide(&group, (&Formula::constant(false), None), self.effort, budget)?;
            match (&mut found, other) {
                (Ok(Found::Run(run)), Ok(Found::Run(other))) => {
                    // Runs of unlike periods may be too long to show together. Each has been replayed by itself.
                    if let Some(both) = runs::joined(run, &other) {
                        *run = both;
                        shown.extend(group);
                    }
                }
                (Err(_), Ok(Found::Run(_)) | Err(_)) => {}
                (_, other) => found = other,
            }
        }
        Ok((found, shown))
    }

    fn answer(
        &mut self,
        claim: &Formula<Expr>,
        context: Option<&Context<Expr>>,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        Ok(match self.decide(claim, context, budget)? {
            (Ok(Found::Proof(_)), _) => Answer::Holds,
            (Ok(Found::Run(run)), shown) => {
                Answer::Refuted(self.specification.replayed(&run, &shown, claim)?)
            }
            (Err(reason), _) => Answer::Unknown(reason),
        })
    }

    pub(super) fn grounds(
        &mut self,
        claim: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Grounds>, Error> {
        match self.decide(claim, None, budget)?.0 {
            Ok(Found::Proof(needed)) => self.specification.pared(needed, claim, budget).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether a run that violates a [very wide](VERY_WIDE) bound shows that every finite one is violated.
    ///
    /// Each copy of the hole is needed at one position only. Within so wide a window the run either goes round its
    /// loop until all subformulas repeat, or stands still for longer than any other interval can see. There it
    /// can be made to wait as long as we like.
    fn can_wait_longer(&self, context: &Context<Expr>, run: &Legs) -> bool {
        let alone = context.holes().map(|(at, _)| Context::new(context.formula().clone(), &at.path()));
        let arises_once = alone.into_iter().all(|alone| alone.is_ok_and(|alone| is_measurable(&alone)));
        let requirements = self.given.iter().map(|&each| &self.specification.requirements[each]);
        let nodes = Vec::from_iter(requirements.chain([context.formula()]).flat_map(Formula::subformulas));
        let reach = nodes.iter().map(|at| match at.node() {
            Node::Timed(_, interval) => u128::from(interval.upper().unwrap_or(interval.lower())) + 1,
            _ => 1,
        });
        let longest_leg = 2 * reach.sum::<u128>() + 4;
        let legs = run.legs.len() as u128 * (nodes.len() as u128 + 3);
        arises_once && longest_leg.saturating_mul(2 * legs) < VERY_WIDE.into()
    }
}

impl Oracle<Expr> for Selection<'_> {
    type Witness = SystemRun;
    type Error = Error;

    fn check(&mut self, formula: &Formula<Expr>, budget: &Budget) -> Result<Answer<Expr, SystemRun>, Error> {
        self.answer(formula, None, budget)
    }

    fn check_hole(
        &mut self,
        context: &Context<Expr>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        let claim = context.fill(interval);
        let paths = Vec::from_iter(context.holes().map(|(at, _)| at.path()));
        self.answer(&claim, Context::shared(claim.clone(), &paths).ok().as_ref(), budget)
    }

    fn has_finite_bound(&mut self, context: &Context<Expr>, budget: &Budget) -> Result<Option<bool>, Error> {
        let written = context.interval();
        let (Direction::Extend, Ok(wide)) =
            (context.direction(), written.with_upper(Some(written.lower() + VERY_WIDE)))
        else {
            return Ok(None);
        };
        let mut briefly =
            Selection { specification: self.specification, given: self.given.clone(), effort: Effort::Brief };
        match briefly.decide(&context.fill(wide), None, budget)?.0 {
            Ok(Found::Proof(_)) => return Ok(Some(true)),
            Ok(Found::Run(run)) if self.can_wait_longer(context, &run) => return Ok(Some(false)),
            _ => {}
        }
        // Some finite bound has been refuted by now, so the other groups can be met.
        let specification = &*self.specification;
        let group = specification.linked(&specification.support(context.formula()), &mut self.given.clone());
        let part = Part::new(specification, &group, context.formula(), Some(context)).map_err(invalid)?;
        Ok(part
            .context
            .as_ref()
            .and_then(|context| specification.deciders.has_finite_bound(&part, context, budget)))
    }
}
