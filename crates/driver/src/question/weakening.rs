//! The strongest bound that holds, its margin, and each of several bounds alone.

use certes_lasso::mtl::{Atom, Context, Direction, Interval};
use certes_lasso::{Outcome, Reason};
use certes_report::{
    Answer, Bound, Explanation, Keeping, Moved, NamedBound, Phase, Row, Run, Scene, Verdict, Words,
};

use super::asking::{Asking, Draft};
use crate::certificate::Certified;
use crate::findings::Failure;
use crate::subject::{Doubt, Weakened};

/// The weakest interval that the run of this outcome refutes, with what it shows there.
pub(super) fn evidence(context: &Context<Atom>, found: &Weakened) -> Option<(Interval, Explanation)> {
    let refuted = found.outcome.refuted(context)?;
    Some((refuted, Explanation::of(found.run.as_ref()?, &context.fill(refuted))))
}

/// How far apart two intervals end.
pub(super) fn distance(a: Interval, b: Interval) -> Option<u64> {
    if a == b { Some(0) } else { Some(a.upper()?.abs_diff(b.upper()?)) }
}

pub(super) fn verdict(outcome: &Outcome) -> Verdict {
    match outcome {
        Outcome::Holds | Outcome::Weakened(_) | Outcome::Unbounded(_) => Verdict::Holds,
        Outcome::Impossible => Verdict::Refuted,
        Outcome::Unknown { .. } => Verdict::Unknown,
    }
}

/// A row whose parts are still being filled in.
pub(super) struct Parts {
    pub(super) row: Row,
    pub(super) words: Words,
    pub(super) bound: Bound,
}

impl Parts {
    pub(super) fn into_row(mut self) -> Row {
        self.row.words = Some(self.words);
        self.row.answer = Some(Answer::Bound(Box::new(self.bound)));
        self.row
    }
}

impl Asking<'_> {
    pub(super) fn weaken(&mut self, context: &Context<Atom>, wants_margin: bool) -> Result<(), Failure> {
        let found = self.judge.weaken(context)?;
        let mut parts = self.parts(context, &found);
        self.claim(context, &found.outcome, Some(&parts.bound), &mut parts.row)?;
        self.show(context, context, &found);

        let reached = found.outcome.interval(context.interval());
        let is_unrefuted =
            matches!(found.outcome, Outcome::Holds | Outcome::Unknown { reason: Reason::Unrecorded, .. });
        if wants_margin && is_unrefuted && reached == Some(context.interval()) {
            self.add_margin(context, &mut parts)?;
        }
        // On a log, what has held or is open is shown too.
        let is_log = found.run.as_ref().is_some_and(|run| !matches!(**run, Run::Counterexample { .. }));
        if self.is_alone
            && is_log
            && matches!(found.outcome, Outcome::Holds | Outcome::Unknown { .. })
            && let Some(formula) = reached.map(|interval| context.fill(interval))
        {
            parts.bound.as_achieved =
                self.judge.check(&formula)?.1.map(|run| Explanation::of(&run, &formula));
        }
        self.add_answer(parts.into_row(), true);
        Ok(())
    }

    /// The smallest change comes first. Only the bounds that can be made to hold are claimed, if any can.
    pub(super) fn each(&mut self, contexts: &[Context<Atom>]) -> Result<(), Failure> {
        let all = contexts.iter().map(|context| Ok((context, self.judge.weaken(context)?)));
        let mut all = all.collect::<Result<Vec<_>, Failure>>()?;
        all.sort_by_key(|(context, Weakened { outcome, .. })| {
            let written = context.interval();
            let moved = outcome.interval(written).and_then(|interval| distance(interval, written));
            (verdict(outcome), matches!(outcome, Outcome::Unbounded(_)), moved.unwrap_or(u64::MAX))
        });
        for (rank, (context, found)) in all.iter().enumerate() {
            let mut parts = self.parts(context, found);
            if rank == 0 || parts.row.outcome.is_weakened() {
                self.claim(context, &found.outcome, Some(&parts.bound), &mut parts.row)?;
                self.show(context, context, found);
            }
            self.add_answer(parts.into_row(), rank == 0);
        }
        Ok(())
    }

    pub(super) fn add_answer(&mut self, row: Row, is_best: bool) {
        if self.is_alone && is_best {
            self.findings.report.weakening = Some(row.clone());
        }
        self.findings.add_row(row);
    }

    /// Claims the formula with the interval that was found, or if there is none as it is written.
    pub(super) fn claim(
        &mut self,
        context: &Context<Atom>,
        outcome: &Outcome,
        bound: Option<&Bound>,
        row: &mut Row,
    ) -> Result<(), Failure> {
        let formula = &context.fill(outcome.interval(context.interval()).unwrap_or(context.interval()));
        let basis = self.judge.basis();
        let mut shown = self.heading(formula, verdict(outcome));
        if let Some(Bound { reason, explanation, .. }) = bound {
            shown.reason.clone_from(reason);
            shown.explanation.violation.clone_from(&explanation.violation);
            shown.explanation.open.clone_from(&explanation.open);
            if *outcome == Outcome::Impossible {
                shown.explanation.witness.clone_from(&explanation.witness);
            }
        }
        let is_later_deadline =
            matches!(outcome, Outcome::Weakened(_)) && context.direction() == Direction::Extend;
        let is_proposal = is_later_deadline
            && !matches!(self.judge.vacuity(&context.fill(context.weakest()))?, Some(Doubt::Unchecked(_)));
        if let (&Outcome::Weakened(interval), Some(refuted)) = (outcome, outcome.refuted(context)) {
            let statement = format!("{formula}, but not with {refuted}");
            shown.certificate = self.judge.certify(
                &statement,
                Certified::Bound { context, interval, refuted },
                self.findings,
            );
        }
        let id = if self.requirement.listed.is_some() { &shown.name } else { "weakened" };
        let claim = outcome.claim(id, context, basis.evidence, basis.scope);
        self.add(Draft { formula, shown, claim, is_proposal }, row)
    }

    /// Has a page draw, beside the latest claim, the run that was found by weakening `searched`. For a margin that
    /// is not `context`.
    fn show(&mut self, context: &Context<Atom>, searched: &Context<Atom>, found: &Weakened) {
        let achieved = found.outcome.interval(searched.interval());
        let moved = found.outcome.refuted(searched).map(|refuted| Moved {
            context: context.clone(),
            achieved,
            refuted,
        });
        if let Some((claim, run)) = self.findings.report.claims.last_mut().zip(found.run.clone()) {
            claim.scene = Some(Scene { run, formula: context.formula().clone(), moved });
        }
    }

    pub(super) fn parts(&self, context: &Context<Atom>, found: &Weakened) -> Parts {
        let amounts = self.amounts(context);
        let written = context.interval();
        let interval = found.outcome.interval(written);
        let words = Words {
            bound: Some(amounts.label()),
            asked: Some(amounts.spelt(written)),
            achieved: interval.map(|interval| amounts.spelt(interval)),
            refuted: found.outcome.refuted(context).map(|refuted| amounts.spelt(refuted)),
            ..Words::default()
        };
        let written_nanoseconds = amounts.nanoseconds(written);
        let written_value = amounts.value(written);
        let value = interval.and_then(|interval| amounts.value(interval));
        let mut bound = Bound {
            interval: interval.map(|interval| amounts.interval(interval, Keeping::True)),
            written: amounts.interval(written, Keeping::True),
            narrows: context.direction() == Direction::Contract,
            path: context.path().to_string(),
            formula: interval.map(|interval| context.fill(interval).to_string()),
            rounds: found.rounds.clone(),
            phases: self.phases(found),
            timed: written.is_time(),
            nanoseconds: written_nanoseconds
                .map(|_| interval.and_then(|interval| amounts.nanoseconds(interval))),
            written_nanoseconds,
            written_value,
            value,
            bound: context.name().map(|name| NamedBound {
                name: name.to_owned(),
                written: written_value,
                value,
            }),
            ..Bound::default()
        };

        let mut row = self.new_row((&found.outcome).into());
        if let Outcome::Unknown { reached, reason } = &found.outcome {
            if let (Reason::Unrecorded, Some(run)) = (reason, &found.run) {
                bound.explanation = Explanation::of(run, &context.fill(*reached));
            }
            let proved = found.proved.map(|proved| format!("; {} is known to hold", amounts.spelt(proved)));
            bound.reason = Some(format!("{reason}{}", proved.unwrap_or_default()));
            bound.proved = found.proved.map(|proved| amounts.interval(proved, Keeping::True));
            row.notes.extend(bound.explanation.brief().or(bound.reason.clone()));
        }
        if let Some((refuted, explanation)) = evidence(context, found) {
            row.notes.extend(explanation.brief().map(|brief| format!("forced {brief}")));
            bound.refutes = Some(amounts.interval(refuted, Keeping::False));
            bound.explanation = explanation.with_open_of(&bound.explanation);
        }
        Parts { row, words, bound }
    }

    fn add_margin(&mut self, context: &Context<Atom>, parts: &mut Parts) -> Result<(), Failure> {
        match self.tighten(context)? {
            Ok(tightest) => {
                self.show(context, &tightest.searched, &tightest.found);
                parts.bound.phases = self.phases(&tightest.found);
                parts.words.achieved = Some(tightest.achieved);
                parts.words.slack = Some(tightest.slack);
                parts.bound.margin = Some(tightest.margin);
            }
            Err(why) => {
                parts.row.notes.push(format!("the margin is unknown: {why}"));
                parts.bound.no_margin = Some(why);
            }
        }
        Ok(())
    }

    fn phases(&self, found: &Weakened) -> Vec<Phase> {
        let tick = self.requirements.tick.and_then(|tick| u64::try_from(tick.as_nanos()).ok());
        let timed = |phase: &Phase| Phase {
            nanoseconds: tick.and_then(|tick| tick.checked_mul(phase.length)),
            ..phase.clone()
        };
        found.phases.iter().map(timed).collect()
    }
}
