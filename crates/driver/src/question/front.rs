//! The minimal joint weakenings of several bounds.

use certes_assurance as assurance;
use certes_lasso::mtl::{Atom, Context, Direction, Interval};
use certes_lasso::{Reason, Tradeoff};
use certes_report::{
    Amounts, Answer, Explanation, Front, Keeping, Margin, Outcome, Point, Refutation, Row, TradedBound,
    Verdict, Words,
};

use super::asking::{Asking, Draft};
use super::margin::Tightest;
use super::weakening::evidence;
use crate::findings::Failure;

type Found = certes_lasso::Point<Option<Refutation>>;

fn listed(words: impl Iterator<Item = String>) -> Option<String> {
    Some(Vec::from_iter(words).join(", "))
}

impl Asking<'_> {
    pub(super) fn front(&mut self, tradeoff: &Tradeoff<Atom>, wants_margins: bool) -> Result<(), Failure> {
        let mut tradeoff = tradeoff.clone();
        let is_time = tradeoff.bounds().iter().any(|bound| bound.interval().is_time());
        if is_time && let Some(tick) = self.requirements.tick {
            tradeoff = tradeoff.with_resolution(tick.as_nanos() as u64);
        }
        let front = tradeoff.front(|context| {
            let found = self.judge.weaken(context)?;
            let refutation = evidence(context, &found).map(|(refuted, explanation)| Refutation {
                refutes: context.fill(refuted).to_string(),
                explanation: explanation.with_open_of(&Explanation::default()),
            });
            Ok::<_, Failure>((found.outcome, refutation))
        })?;

        let mut points = Vec::new();
        for point in &front.points {
            points.extend(self.point(&tradeoff, point, wants_margins)?);
        }
        points.iter().for_each(|row| self.findings.add_row(row.clone()));
        let first = &tradeoff.bounds()[0];
        let ending = match front.cut_short.clone() {
            Some(reason) => Some(certes_lasso::Outcome::Unknown { reached: first.interval(), reason }),
            None => front.points.is_empty().then_some(certes_lasso::Outcome::Impossible),
        };
        let reason = front.cut_short.map(|reason| reason.to_string());
        if let Some(outcome) = ending {
            let mut row = self.new_row((&outcome).into());
            row.notes.extend(reason.iter().map(|reason| format!("there may be more points: {reason}")));
            self.claim(first, &outcome, None, &mut row)?;
            self.findings.add_row(row);
        }
        if self.is_alone {
            self.findings.report.front = Some(Front {
                bounds: tradeoff.bounds().iter().map(|bound| self.traded(bound)).collect(),
                points,
                complete: reason.is_none(),
                reason,
                resolution: is_time.then_some(front.resolution),
            });
        }
        Ok(())
    }

    fn traded(&self, bound: &Context<Atom>) -> TradedBound {
        let amounts = self.amounts(bound);
        TradedBound {
            name: amounts.label(),
            path: bound.path().to_string(),
            written: amounts.interval(bound.interval(), Keeping::True),
            nanoseconds: amounts.nanoseconds(bound.interval()),
        }
    }

    /// The margin of each bound that is as written at a point, and in words how strong each bound can be there.
    fn margins(
        &mut self,
        tradeoff: &Tradeoff<Atom>,
        point: &Found,
    ) -> Result<Vec<(Option<Margin>, String)>, Failure> {
        let mut all = Vec::new();
        for (index, (bound, &interval)) in tradeoff.bounds().iter().zip(&point.intervals).enumerate() {
            let context = tradeoff.context(index, &point.intervals).filter(|_| interval == bound.interval());
            let tightest = context.map(|context| self.tighten(&context)).transpose()?.and_then(Result::ok);
            all.push(match tightest {
                // A front is long enough without a run for each margin.
                Some(Tightest { margin, achieved, .. }) => {
                    (Some(Margin { explanation: Explanation::default(), ..margin }), achieved)
                }
                None => (None, self.amounts(bound).spelt(interval)),
            });
        }
        Ok(all)
    }

    /// Claims the formula at a point, and gives its row.
    fn point(
        &mut self,
        tradeoff: &Tradeoff<Atom>,
        point: &Found,
        wants_margins: bool,
    ) -> Result<Option<Row>, Failure> {
        let Some(context) = tradeoff.context(0, &point.intervals) else { return Ok(None) };
        let formula = &context.fill(point.intervals[0]);
        let written = tradeoff.bounds()[0].formula();
        let (margins, alone): (Vec<_>, Vec<_>) =
            if wants_margins { self.margins(tradeoff, point)? } else { Vec::new() }.into_iter().unzip();
        let amounts = tradeoff.bounds().iter().map(|bound| self.amounts(bound));
        let moved = Vec::from_iter(amounts.zip(point.intervals.iter().copied()));
        let lost_its_end = |&(amounts, found): &(Amounts<'_>, Interval)| {
            found.upper().is_none() && found != amounts.context.interval()
        };
        let mut row = self.new_row(if !point.holds {
            Outcome::Unknown
        } else if formula == written {
            Outcome::Holds
        } else if moved.iter().any(lost_its_end) {
            Outcome::Unbounded
        } else {
            Outcome::Weakened
        });
        let each = || moved.iter().copied();
        row.words = Some(Words {
            bound: listed(each().map(|(amounts, _)| amounts.label())),
            asked: listed(each().map(|(amounts, _)| amounts.spelt(amounts.context.interval()))),
            achieved: listed(each().map(|(amounts, found)| amounts.spelt(found))),
            alone: listed(alone.into_iter()).filter(|_| margins.iter().any(Option::is_some)),
            ..Words::default()
        });
        row.answer = Some(Answer::Point(Point {
            intervals: each().map(|(amounts, found)| amounts.interval(found, Keeping::True)).collect(),
            nanoseconds: each().map(|(amounts, found)| amounts.nanoseconds(found)).collect(),
            values: each().map(|(amounts, found)| amounts.value(found)).collect(),
            narrows: each().map(|(amounts, _)| amounts.context.direction() == Direction::Contract).collect(),
            formula: formula.to_string(),
            evidence: point.evidence.clone(),
            margins,
        }));

        let mut basis = self.judge.basis();
        if formula != written {
            basis.scope = basis.scope.not_claiming(format!("the original requirement {written}"));
        }
        let (verdict, found) = if point.holds {
            (Verdict::Holds, basis.evidence.into())
        } else {
            (Verdict::Unknown, assurance::Verdict::unknown(Reason::Unrecorded.to_string()))
        };
        let shown = self.heading(formula, verdict);
        let claim = assurance::Claim::new(&shown.name, formula.to_string(), found).with_scope(basis.scope);
        self.add(Draft { formula, shown, claim, is_proposal: false }, &mut row)?;
        Ok(Some(row))
    }
}
