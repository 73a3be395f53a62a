//! How far a bound that holds could be tightened.

use certes_lasso::mtl::{Atom, Context};
use certes_lasso::{Outcome, Reason};
use certes_report::{Keeping, Margin};

use super::asking::Asking;
use super::weakening::{distance, evidence};
use crate::findings::Failure;
use crate::subject::Weakened;

pub(super) struct Tightest {
    /// The context with the strongest interval there is.
    pub(super) searched: Context<Atom>,
    /// What weakening that gave.
    pub(super) found: Weakened,
    pub(super) margin: Margin,
    /// The margin's interval and its slack, for people.
    pub(super) achieved: String,
    pub(super) slack: String,
}

impl Asking<'_> {
    /// Weakens from the strongest bound there is. The inner error says why the margin is unknown.
    pub(super) fn tighten(&mut self, context: &Context<Atom>) -> Result<Result<Tightest, String>, Failure> {
        let searched = context.strongest();
        let found = match self.judge.weaken(&searched) {
            Ok(Weakened { outcome: Outcome::Unknown { reason, .. }, .. }) if reason != Reason::Unrecorded => {
                return Ok(Err(reason.to_string()));
            }
            Ok(found) => found,
            Err(Failure::Formula(why)) => return Ok(Err(why.message().to_owned())),
            Err(Failure::Unfinished(why)) => return Ok(Err(why)),
            Err(other) => return Err(other),
        };
        // The `n` of `F[0,n+20]` stops at 0, where its interval may still have room.
        let alone = Context::new(context.formula().clone(), &context.path()).ok();
        let has_room = |alone: &Context<Atom>| alone.strongest().interval() != searched.interval();
        if found.outcome == Outcome::Holds
            && context.holes().count() == 1
            && let Some(alone) = alone.filter(has_room)
        {
            return self.tighten(&alone);
        }

        let amounts = self.amounts(context);
        let interval = found.outcome.interval(searched.interval()).unwrap_or(context.interval());
        let slack = distance(interval, context.interval());
        let margin = Margin {
            interval: amounts.interval(interval, Keeping::True),
            value: amounts.value(interval),
            slack: slack.map(|slack| amounts.slack(slack)),
            holds: !matches!(found.outcome, Outcome::Unknown { .. }),
            nanoseconds: amounts.nanoseconds(interval),
            explanation: evidence(&searched, &found).map(|(_, explanation)| explanation).unwrap_or_default(),
        };
        let slack = slack.map_or("unlimited".to_owned(), |slack| amounts.words(slack));
        Ok(Ok(Tightest { achieved: amounts.spelt(interval), slack, searched, found, margin }))
    }
}
