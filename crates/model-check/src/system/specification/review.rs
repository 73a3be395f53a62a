//! Whether requirements are consistent, where they conflict, and which of them say nothing new.

use certes_base::Budget;
use certes_lasso::{Answer, Oracle, Reason, WeakenError};
use certes_mtl_core::{Context, Formula, Path};

use super::Specification;
use super::decide::{Effort, Found};
use super::selection::{Grounds, Selection, invalid};
use crate::assuming::why_open;
use crate::system::legs::Legs;
use crate::system::replay::Error;
use crate::system::{Expr, SystemRun};
use crate::{Assuming, BestCase, Satisfiability};

/// What [`Specification::review`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// Whether some run meets all the requirements.
    pub together: Satisfiability<SystemRun>,
    /// If none does, one conflict in each group of requirements that share signals and cannot be met.
    pub conflicts: Vec<Conflict>,
    /// If one does, every trigger of every requirement.
    pub triggers: Vec<Trigger>,
    /// If one does, each requirement that others imply. Of two that imply each other, both are listed.
    pub implied: Vec<(usize, Grounds)>,
    /// The requirements of which a short search did not tell that.
    pub perhaps_implied: Vec<usize>,
}

/// Requirements that no run meets together, or none on which a trigger fires.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The requirements.
    pub grounds: Grounds,
    /// That the trigger fires.
    fires: Option<Formula<Expr>>,
}

/// The left side of one of a requirement's [conditions](Formula::conditions).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trigger {
    /// The requirement.
    pub requirement: usize,
    /// Where it stands in that.
    pub path: Path,
    /// What keeps it from firing on any run that meets the requirements: nothing, a conflict, or it is not known.
    pub obstacle: Result<Option<Conflict>, Reason>,
}

impl Specification {
    /// Decides whether the requirements can be met together and whether each trigger can then fire, and looks for
    /// requirements that the others imply.
    ///
    /// ```
    /// use certes_model_check::mtl::{Context, Formula, Interval};
    /// use certes_model_check::system::{Domain, Specification, System, Type};
    /// use certes_model_check::{Budget, Outcome};
    ///
    /// let mut signals = System::new();
    /// let stopped = Formula::atom(signals.state("stopped", Domain::All(Type::Bool))?);
    /// let stop = stopped.clone().eventually(Interval::new(0, 3)?);
    /// let coast = (!stopped).always(Interval::new(0, 5)?);
    /// let (mut both, budget) = (Specification::new(signals, [stop.clone(), coast])?, Budget::unlimited());
    ///
    /// let conflict = both.review(&budget)?.conflicts.remove(0);
    /// assert_eq!(conflict.grounds.requirements, [0, 1]);
    /// let repair = both.repair(&conflict, 0, &Context::only_candidate(stop)?, &budget)?;
    /// assert_eq!(*repair.outcome(), Outcome::Weakened(Interval::new(0, 6)?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn review(&mut self, budget: &Budget) -> Result<Review, Error> {
        let never = Formula::constant(false);
        let mut review = Review {
            together: Satisfiability::Unsatisfiable,
            conflicts: Vec::new(),
            triggers: Vec::new(),
            implied: Vec::new(),
            perhaps_implied: Vec::new(),
        };
        let groups = self.groups((0..self.requirements.len()).collect());

        // 1. Each group by itself. A conflict settles the matter, so a hard group must not keep the others waiting.
        let mut open = Vec::from_iter(&groups);
        let mut doubt = None;
        for effort in [Effort::Brief, Effort::Full] {
            doubt = None;
            for group in std::mem::take(&mut open) {
                match self.decide(group, (&never, None), effort, budget)? {
                    Ok(Found::Run(_)) => {}
                    Ok(Found::Proof(needed)) => {
                        review
                            .conflicts
                            .push(Conflict { grounds: self.pared(needed, &never, budget)?, fires: None });
                    }
                    Err(reason) => {
                        open.push(group);
                        doubt = Some(reason);
                    }
                }
            }
            if !review.conflicts.is_empty() {
                return Ok(review);
            }
        }
        let together = match doubt {
            Some(reason) => Answer::Unknown(reason),
            None => self.check(&never, budget)?,
        };
        review.together = match together {
            Answer::Refuted(run) => Satisfiability::Satisfiable(run.into_parts().1),
            open => return Ok(Review { together: Satisfiability::Unknown(why_open(open)), ..review }),
        };

        // 2. The other groups can be met whatever happens in one.
        for group in &groups {
            review.triggers.extend(self.triggers(group, budget)?);
        }
        for (group, &requirement) in
            groups.iter().flat_map(|group| group.iter().map(move |each| (group, each)))
        {
            let others = Vec::from_iter(group.iter().copied().filter(|&each| each != requirement));
            let claim = self.requirements[requirement].clone();
            match self.decide(&others, (&claim, None), Effort::Brief, budget)? {
                Ok(Found::Run(_)) => {}
                Ok(Found::Proof(needed)) => {
                    review.implied.push((requirement, self.pared(needed, &claim, budget)?))
                }
                Err(_) => review.perhaps_implied.push(requirement),
            }
        }
        review.triggers.sort_by_key(|trigger| trigger.requirement);
        review.implied.sort_by_key(|&(requirement, _)| requirement);
        review.perhaps_implied.sort_unstable();
        Ok(review)
    }

    /// The least weakening of a bound that ends a conflict. `context` is about the formula of `requirement`, and
    /// stands in for it. Requirements outside the conflict are not asked.
    pub fn repair(
        &mut self,
        conflict: &Conflict,
        requirement: usize,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Result<BestCase<Expr, SystemRun>, WeakenError<Error>> {
        self.admit(context.formula()).map_err(|error| WeakenError::Oracle(invalid(error)))?;
        let is_other = |&each: &usize| each != requirement && each < self.requirements.len();
        let given = conflict.grounds.requirements.iter().copied().filter(is_other).collect();
        let mut others = Selection { specification: self, given, effort: Effort::Brief };
        BestCase::find(&mut Assuming::new(&mut others, conflict.fires.as_ref()), context, budget)
    }

    fn triggers(&mut self, group: &[usize], budget: &Budget) -> Result<Vec<Trigger>, Error> {
        let mut triggers = Vec::new();
        // A run on which one trigger fires often shows many others to.
        let mut runs = Vec::<Legs>::new();
        for &requirement in group {
            let formula = self.requirements[requirement].clone();
            let mut asked = Vec::new();
            for (at, silent) in formula.silent_triggers() {
                if is_among(&silent, &asked) {
                    continue;
                }
                let obstacle = if runs.iter().any(|run| self.replayed(run, &[], &silent).is_ok()) {
                    Ok(None)
                } else {
                    match self.decide(group, (&silent, None), Effort::Full, budget)? {
                        Ok(Found::Run(run)) => {
                            runs.push(run);
                            Ok(None)
                        }
                        Ok(Found::Proof(needed)) => {
                            let grounds = self.pared(needed, &silent, budget)?;
                            Ok(Some(Conflict { grounds, fires: Some(!silent.clone()) }))
                        }
                        Err(reason) => Err(reason),
                    }
                };
                triggers.push(Trigger { requirement, path: at.path(), obstacle });
                asked.push(silent);
            }
        }
        Ok(triggers)
    }
}

/// Whether a trigger has been asked about. An edge and its case for the first position are one, in either order.
fn is_among(silent: &Formula<Expr>, asked: &[Formula<Expr>]) -> bool {
    let is_pair = *silent.root().node() == certes_mtl_core::Node::And;
    let swapped = silent.root().operands().rev().map(|operand| operand.to_formula()).reduce(Formula::and);
    asked.iter().any(|other| other == silent || is_pair && Some(other) == swapped.as_ref())
}
