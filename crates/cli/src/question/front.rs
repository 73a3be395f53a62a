//! The minimal joint weakenings of several bounds.

use certes_base::time::spelt;
use certes_lasso::mtl::Atom;
use certes_lasso::{Outcome, Point, Reason, Tradeoff};
use serde_json::{Value, json};

use super::amount::Keeping;
use super::weakening::{evidence, label};
use super::{Asking, Row};
use crate::report::Verdict;
use crate::subject::Asked;

impl Asking<'_> {
    pub(super) fn front(&mut self, tradeoff: &Tradeoff<Atom>) -> Asked<()> {
        let mut tradeoff = tradeoff.clone();
        let is_time = tradeoff.bounds().iter().any(|bound| bound.interval().is_time());
        if is_time && let Some(tick) = self.requirements.tick {
            tradeoff = tradeoff.with_resolution(tick.as_nanos() as u64);
        }
        let tradeoff = &tradeoff;
        let front = tradeoff.front(|context| {
            let found = self.subject.weaken(context)?;
            let shown = evidence(context, &found).map(|(refuted, mut explanation)| {
                explanation.fields.retain(|field, _| !field.starts_with("open"));
                explanation.fields.insert("refutes".into(), context.fill(refuted).to_string().into());
                explanation.fields
            });
            Asked::Ok((found.outcome, json!(shown)))
        })?;
        let (all, first_row) = (tradeoff.bounds(), self.rows.len());
        self.say(match front.points.len() {
            0 if front.cut_short.is_none() => {
                "impossible: no bounds hold, not even the weakest of each".to_owned()
            }
            1 => "1 minimal joint weakening".to_owned(),
            points => format!("{points} minimal joint weakenings"),
        });
        if front.resolution > 1 && front.points.len() > 1 {
            self.say(format!(
                "  Each is exact. Those within {} of another are left out.",
                spelt(front.resolution)
            ));
        }
        front.points.iter().try_for_each(|point| self.point(tradeoff, point))?;
        if front.points.is_empty() || front.cut_short.is_some() {
            let outcome = front.cut_short.clone().map_or(Outcome::Impossible, |reason| Outcome::Unknown {
                reached: all[0].interval(),
                reason,
            });
            let mut row = Row::new(Some(self.requirement), outcome.name());
            if let Some(reason) = &front.cut_short {
                self.say(format!("unknown: there may be more, since {reason}"));
                row.note(format!("there may be more points: {reason}"));
            }
            self.claim(&all[0], &outcome, &mut row)?;
            self.rows.push(row);
        }
        if self.is_alone {
            let bound = |context| {
                let amounts = self.amounts(context);
                let written = context.interval();
                let mut bound = json!({
                    "name": label(context),
                    "path": context.path().to_string(),
                    "written": amounts.interval(written, Keeping::True),
                });
                if let Some(nanoseconds) = amounts.nanoseconds(written) {
                    bound["nanoseconds"] = nanoseconds;
                }
                bound
            };
            let points = self.rows[first_row..].iter().take(front.points.len()).map(|row| row.fields.clone());
            let (bounds, points) = (Vec::from_iter(all.iter().map(bound)), Vec::from_iter(points));
            let mut fields =
                json!({"bounds": bounds, "points": points, "complete": front.cut_short.is_none()});
            if is_time {
                fields["resolution"] = front.resolution.into();
            }
            self.findings.report.set("front", fields);
            front
                .points
                .iter()
                .filter(|_| front.points.len() == 1)
                .for_each(|_| self.say(format!("  {}", points[0]["formula"].as_str().unwrap_or_default())));
        }
        Ok(())
    }

    fn point(&mut self, tradeoff: &Tradeoff<Atom>, point: &Point<Value>) -> Asked<()> {
        let all = tradeoff.bounds();
        let Some(formula) =
            tradeoff.context(0, &point.intervals).map(|context| context.fill(point.intervals[0]))
        else {
            return Ok(());
        };
        let is_as_written = formula == *all[0].formula();
        let word = match () {
            () if !point.holds => "unknown",
            () if is_as_written => "holds",
            () if all
                .iter()
                .zip(&point.intervals)
                .any(|(bound, found)| found.upper().is_none() && *found != bound.interval()) =>
            {
                "unbounded"
            }
            () => "weakened",
        };
        let mut row = Row::new(Some(self.requirement), word);
        let found =
            Vec::from_iter(all.iter().map(|bound| self.amounts(bound)).zip(point.intervals.iter().copied()));
        let asked =
            Vec::from_iter(found.iter().map(|(amounts, _)| amounts.spelt(amounts.context.interval())))
                .join(", ");
        let achieved =
            Vec::from_iter(found.iter().map(|&(amounts, interval)| amounts.spelt(interval))).join(", ");
        row.set_bound(
            Vec::from_iter(all.iter().map(label)).join(", "),
            [Some((asked, None)), Some((achieved, None))],
        );
        let values = Vec::from_iter(found.iter().map(|&(amounts, interval)| amounts.value(interval)));
        let nanoseconds: Option<Value> =
            found.iter().map(|&(amounts, interval)| amounts.nanoseconds(interval)).collect();
        row.fields.extend(nanoseconds.map(|all| ("nanoseconds".to_owned(), all)));
        row.fields.extend([
            (
                "intervals".to_owned(),
                found.iter().map(|&(amounts, interval)| amounts.interval(interval, Keeping::True)).collect(),
            ),
            ("values".to_owned(), json!(values)),
            ("formula".to_owned(), formula.to_string().into()),
            ("evidence".to_owned(), point.evidence.iter().cloned().collect()),
        ]);
        let (heading, (mut basis, evidence)) =
            (self.requirement.heading(formula.to_string()), self.subject.basis());
        if !is_as_written {
            basis.scope = basis.scope.not_claiming(format!("the original requirement {}", all[0].formula()));
        }
        let (verdict, outcome) = match point.holds {
            true => (Verdict::Holds, evidence.into()),
            false => (Verdict::Unknown, certes_assurance::Verdict::unknown(Reason::Unrecorded.to_string())),
        };
        let claim =
            certes_assurance::Claim::new(&heading.name, &heading.statement, outcome).with_scope(basis.scope);
        self.add(heading.claim(verdict), claim, &formula, &mut row)?;
        self.rows.push(row);
        Ok(())
    }
}
