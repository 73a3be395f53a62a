//! Invariants and deadlock, judged ring by ring so that a refutation need not wait for the rest.

use certes_base::StopReason;

use super::encode::Encoder;
use super::manager::Bdd;
use super::space::{Found, Space};
use crate::system::replay::Problem;
use crate::system::terms::Id;
use crate::system::{Expr, SystemRun};
use crate::{Property, Vacuity, Verdict};

pub(super) struct Safety<'a> {
    properties: &'a [&'a Property<Expr>],
    verdicts: Vec<Option<Verdict<SystemRun>>>,
}

impl<'a> Safety<'a> {
    pub(super) fn new(properties: &'a [&'a Property<Expr>]) -> Self {
        Self { properties, verdicts: vec![None; properties.len()] }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.verdicts.contains(&None)
    }

    pub(super) fn is_all_refuted(&self) -> bool {
        !self.verdicts.is_empty()
            && self.verdicts.iter().all(|verdict| matches!(verdict, Some(Verdict::Refuted(_))))
    }

    /// Looks at the last ring, or at all of them. In a complete space, what is not refuted then holds.
    pub(super) fn judge(
        &mut self,
        encoder: &mut Encoder,
        problem: &mut Problem,
        space: &Space,
        at_all: bool,
    ) -> Found<()> {
        let set = space.rings.last().filter(|_| !at_all).unwrap_or(&space.reached);
        for (verdict, property) in
            self.verdicts.iter_mut().zip(self.properties).filter(|(verdict, _)| verdict.is_none())
        {
            let Some((&invariant, trigger)) = property.invariant() else {
                let stuck = !&space.graph.pre(&encoder.manager, &Bdd::True, &Bdd::True)?;
                *verdict = match space.shortest(&encoder.manager, set, &stuck, false)? {
                    Some(walk) => {
                        Some(Verdict::Refuted(Some(problem.run(&space.finite(encoder, problem, walk))?)))
                    }
                    None => space
                        .is_complete
                        .then(|| Verdict::Holds(space.rings.is_empty().then_some(Vacuity::NoInitialState))),
                };
                continue;
            };
            let (holds, is_step) = condition(encoder, problem, space, set, invariant.index())?;
            if let Some(walk) = space.shortest(&encoder.manager, set, &!&holds, is_step)? {
                *verdict = Some(Verdict::Refuted(Some(
                    problem.breaking(&space.finite(encoder, problem, walk), invariant)?,
                )));
            } else if space.is_complete {
                let mut fires = true;
                if let Some(trigger) = trigger {
                    let (holds, is_step) =
                        condition(encoder, problem, space, &space.reached, trigger.index())?;
                    let manager = &encoder.manager;
                    let firing = if is_step { space.graph.pre(manager, &Bdd::True, &holds)? } else { holds };
                    fires = manager.meets(&firing, &space.reached)?;
                }
                let silent = (!fires).then_some(Vacuity::TriggerNeverFires(0));
                *verdict = Some(Verdict::Holds(if space.rings.is_empty() {
                    Some(Vacuity::NoInitialState)
                } else {
                    silent
                }));
            }
        }
        Ok(())
    }

    pub(super) fn give_up(&mut self, reason: StopReason) {
        for verdict in &mut self.verdicts {
            verdict.get_or_insert(Verdict::Unknown(reason.into()));
        }
    }

    /// Each property must have been judged in a complete space, or given up.
    pub(super) fn verdicts(self) -> Vec<Verdict<SystemRun>> {
        self.verdicts.into_iter().map(|verdict| verdict.expect("no property is left waiting")).collect()
    }
}

/// An atom that does not fail in `set`, and whether it is about steps.
fn condition(
    encoder: &mut Encoder,
    problem: &mut Problem,
    space: &Space,
    set: &Bdd,
    atom: Id,
) -> Found<(Bdd, bool)> {
    let fails = problem.system.terms.fails(atom);
    let cause = encoder.condition(&problem.system.terms, fails)?;
    space.rule_out_atom(encoder, problem, set, &cause, atom)?;
    Ok((encoder.condition(&problem.system.terms, atom)?, problem.system.terms.uses(atom).step()))
}
