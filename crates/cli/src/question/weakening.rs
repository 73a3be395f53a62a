//! The strongest bound that holds, its margin, and each of several bounds alone.

use certes_lasso::mtl::{Atom, Context, Direction, Interval};
use certes_lasso::{Outcome, Reason};
use serde_json::{Map, json};

use super::amount::Keeping;
use super::explain::{Explanation, explain};
use super::{Asking, Row};
use crate::export::Moved;
use crate::report::Verdict;
use crate::subject::{Asked, Doubt, Failure, Run, Weakened};

/// A bound's name, or else its path.
pub(super) fn label(context: &Context<Atom>) -> String {
    context
        .name()
        .map_or_else(|| format!("{} at '{}'", context.operator().symbol(), context.path()), str::to_owned)
}

/// The weakest interval that the run of this outcome refutes, with what it shows there.
pub(super) fn evidence(context: &Context<Atom>, found: &Weakened) -> Option<(Interval, Explanation)> {
    let refuted = found.outcome.refuted(context)?;
    Some((refuted, explain(found.run.as_ref()?, &context.fill(refuted))))
}

/// How far apart two intervals end.
fn distance(a: Interval, b: Interval) -> Option<u64> {
    if a == b { Some(0) } else { Some(a.upper()?.abs_diff(b.upper()?)) }
}

fn verdict(outcome: &Outcome) -> Verdict {
    match outcome {
        Outcome::Holds | Outcome::Weakened(_) | Outcome::Unbounded(_) => Verdict::Holds,
        Outcome::Impossible => Verdict::Refuted,
        Outcome::Unknown { .. } => Verdict::Unknown,
    }
}

impl Asking<'_> {
    pub(super) fn weaken(&mut self, context: &Context<Atom>, wants_margin: bool) -> Asked<()> {
        let found = self.subject.weaken(context)?;
        let mut row = self.row(context, &found);
        self.say(self.summary(context, &found.outcome));
        self.claim(context, &found.outcome, &mut row)?;
        self.show(context, context, &found);
        let is_unrefuted =
            matches!(found.outcome, Outcome::Holds | Outcome::Unknown { reason: Reason::Unrecorded, .. });
        if wants_margin
            && is_unrefuted
            && found.outcome.interval(context.interval()) == Some(context.interval())
        {
            self.margin(context, &mut row)?;
        }
        if self.is_alone {
            self.details(context, &found)?;
            self.findings.report.set("weakening", row.fields.clone());
        }
        self.rows.push(row);
        Ok(())
    }

    /// The smallest change comes first. Only the bounds that can be made to hold are claimed, if any can.
    pub(super) fn each(&mut self, contexts: &[Context<Atom>]) -> Asked<()> {
        let mut all: Vec<_> = contexts
            .iter()
            .map(|context| Ok((context, self.subject.weaken(context)?)))
            .collect::<Asked<_>>()?;
        all.sort_by_key(|(context, found)| {
            let moved = found
                .outcome
                .interval(context.interval())
                .and_then(|interval| distance(interval, context.interval()));
            (
                verdict(&found.outcome),
                matches!(found.outcome, Outcome::Unbounded(_)),
                moved.unwrap_or(u64::MAX),
            )
        });
        for (rank, (context, found)) in all.iter().enumerate() {
            let mut row = self.row(context, found);
            if rank == 0 && self.is_alone {
                self.say(self.summary(context, &found.outcome));
                self.findings.report.set("weakening", row.fields.clone());
            }
            if rank == 0 || matches!(found.outcome, Outcome::Weakened(_) | Outcome::Unbounded(_)) {
                self.claim(context, &found.outcome, &mut row)?;
                self.show(context, context, found);
            }
            self.rows.push(row);
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, context: &Context<Atom>, outcome: &Outcome, row: &mut Row) -> Asked<()> {
        let formula = context.fill(outcome.interval(context.interval()).unwrap_or(context.interval()));
        let (heading, (basis, evidence)) =
            (self.requirement.heading(formula.to_string()), self.subject.basis());
        let mut shown = heading.claim(verdict(outcome));
        let told = ["reason", "violation", "open"]
            .into_iter()
            .chain((*outcome == Outcome::Impossible).then_some("witness"));
        shown
            .fields
            .extend(told.filter_map(|field| Some((field.to_owned(), row.fields.get(field)?.clone()))));
        if matches!(outcome, Outcome::Weakened(_)) && context.direction() == Direction::Extend {
            let with_no_deadline = self.subject.vacuity(&context.fill(context.weakest()))?;
            shown.is_proposal = !matches!(with_no_deadline, Some(Doubt::Unchecked(_)));
        }
        let id = if self.requirement.listed.is_some() { &heading.name } else { "weakened" };
        self.add(shown, outcome.claim(id, context, evidence, basis.scope), &formula, row)
    }

    /// Notes for a page the run that was found by weakening `searched`, which for a margin is not `context`.
    fn show(&mut self, context: &Context<Atom>, searched: &Context<Atom>, found: &Weakened) {
        let achieved = found.outcome.interval(searched.interval());
        let moved = found.outcome.refuted(searched).map(|refuted| Moved {
            context: context.clone(),
            achieved,
            refuted,
        });
        if let Some(run) = &found.run {
            self.findings.report.show_run(run, context.formula(), moved);
        }
    }

    fn summary(&self, context: &Context<Atom>, outcome: &Outcome) -> String {
        let (written, spelt) = (context.interval(), |interval| self.amounts(context).spelt(interval));
        let summary = match outcome {
            Outcome::Holds => "holds as written".to_owned(),
            Outcome::Weakened(found) => format!(
                "weakened: {} fails, and {} is the strongest bound that holds",
                spelt(written),
                spelt(*found)
            ),
            Outcome::Unbounded(found) => {
                format!("unbounded: no finite bound holds, but {} does", spelt(*found))
            }
            Outcome::Impossible => {
                format!("impossible: no bound holds, not even {}", spelt(context.weakest()))
            }
            Outcome::Unknown { reached, reason } => format!(
                "unknown: {} is the strongest bound that is not refuted, but {reason}",
                spelt(*reached)
            ),
        };
        format!("{summary}\n  {}", context.fill(outcome.interval(written).unwrap_or(written)))
    }

    fn row(&self, context: &Context<Atom>, found: &Weakened) -> Row {
        let (written, interval) = (context.interval(), found.outcome.interval(context.interval()));
        let amounts = self.amounts(context);
        let mut row = Row::new(Some(self.requirement), found.outcome.name());
        let shown = |interval| (amounts.spelt(interval), amounts.value(interval));
        row.set_bound(label(context), [Some(shown(written)), interval.map(shown)]);
        row.fields.extend(Map::from_iter(
            [
                ("interval", json!(interval.map(|interval| amounts.interval(interval, Keeping::True)))),
                ("written", amounts.interval(written, Keeping::True)),
                ("path", context.path().to_string().into()),
                ("formula", json!(interval.map(|interval| context.fill(interval).to_string()))),
                ("rounds", json!(found.rounds)),
            ]
            .map(|(field, value)| (field.to_owned(), value)),
        ));
        if amounts.nanoseconds(written).is_some() {
            row.fields.insert(
                "nanoseconds".into(),
                json!(interval.and_then(|interval| amounts.nanoseconds(interval))),
            );
        }
        if let Some(name) = context.name() {
            let value = interval.and_then(|interval| amounts.value(interval));
            row.fields.insert(
                "bound".into(),
                json!({"name": name, "written": amounts.value(written), "value": value}),
            );
        }
        if let Outcome::Unknown { reached, reason } = &found.outcome {
            row.fields.insert("reason".into(), reason.to_string().into());
            let open = found
                .run
                .as_ref()
                .filter(|_| *reason == Reason::Unrecorded)
                .map(|run| explain(run, &context.fill(*reached)))
                .unwrap_or_default();
            row.note(open.brief.unwrap_or(reason.to_string()));
            row.fields.extend(open.fields);
        }
        if let Some((refuted, explanation)) = evidence(context, found) {
            explanation.brief.iter().for_each(|brief| row.note(format!("forced {brief}")));
            row.fields.insert("refutes".into(), amounts.interval(refuted, Keeping::False));
            row.fields.extend(explanation.fields.into_iter().filter(|(field, _)| !field.starts_with("open")));
        }
        row
    }

    fn margin(&mut self, context: &Context<Atom>, row: &mut Row) -> Asked<()> {
        let strongest = context.strongest();
        let found = match self.subject.weaken(&strongest).map_err(|failure| *failure) {
            Ok(found) => found,
            Err(Failure::Formula(why)) => return self.no_margin(why.message(), row),
            Err(Failure::Unfinished(why)) => return self.no_margin(&why, row),
            Err(other) => return Err(other.into()),
        };
        let holds = match &found.outcome {
            Outcome::Unknown { reason: Reason::Unrecorded, .. } => false,
            Outcome::Unknown { reason, .. } => return self.no_margin(&reason.to_string(), row),
            _ => true,
        };
        let interval = found.outcome.interval(strongest.interval()).unwrap_or(context.interval());
        self.show(context, &strongest, &found);
        let amounts = self.amounts(context);
        let slack = distance(interval, context.interval());
        let slack_words = slack.map_or("unlimited".to_owned(), |slack| amounts.words(slack));
        self.say(format!(
            "margin: {} is the strongest bound that {}, so the slack{} is {slack_words}",
            amounts.spelt(interval),
            if holds { "still holds" } else { "is not refuted" },
            if context.interval().is_time() { "" } else { " in steps" },
        ));
        let mut margin =
            evidence(&strongest, &found).map(|(_, explanation)| explanation.fields).unwrap_or_default();
        margin.insert("interval".into(), amounts.interval(interval, Keeping::True));
        margin.insert("value".into(), json!(amounts.value(interval)));
        margin.insert("slack".into(), json!(slack.map(|slack| amounts.slack(slack))));
        margin.insert("holds".into(), holds.into());
        margin
            .extend(amounts.nanoseconds(interval).map(|nanoseconds| ("nanoseconds".to_owned(), nanoseconds)));
        let shown = (amounts.spelt(interval), amounts.value(interval));
        row.set_margin(shown, (slack_words, slack.map(|slack| amounts.slack(slack))));
        row.fields.insert("margin".into(), margin.into());
        Ok(())
    }

    fn no_margin(&mut self, why: &str, row: &mut Row) -> Asked<()> {
        self.say(format!("margin: unknown, since {why}"));
        row.note(format!("the margin is unknown: {why}"));
        Ok(())
    }

    fn details(&mut self, context: &Context<Atom>, found: &Weakened) -> Asked<()> {
        if !found.rounds.is_empty() {
            self.say(format!("\nRounds:\n  {}", found.rounds.join("\n  ")));
        }
        let is_log = found.run.as_ref().is_some_and(|run| !matches!(**run, Run::Counterexample { .. }));
        if let Some((refuted, explanation)) = evidence(context, found) {
            let lead = if is_log { "With" } else { "This run refutes" };
            self.say(format!(
                "\n{lead} {}:\n{}",
                self.amounts(context).spelt(refuted),
                explanation.text.trim_end()
            ));
        }
        // On a log, what is open or has held is shown too.
        if let Some(interval) = found
            .outcome
            .interval(context.interval())
            .filter(|_| is_log && matches!(found.outcome, Outcome::Holds | Outcome::Unknown { .. }))
        {
            let formula = context.fill(interval);
            let text =
                self.subject.check(&formula)?.1.map(|run| explain(&run, &formula).text).unwrap_or_default();
            self.say(format!("\nWith {}:\n{}", self.amounts(context).spelt(interval), text.trim_end()));
        }
        Ok(())
    }
}
