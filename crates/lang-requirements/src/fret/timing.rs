//! What a sentence demands, from its scope, its trigger and its timing.
//!
//! Every scope is a test of whether a position lies inside it. A demand starts at a trigger and lapses at
//! the first position outside. Nothing here counts on a next position but `at the next timepoint`, so one
//! formula is exact in steps and in dense time.

use super::piece::Piece;
use super::sentence::{ScopeKind, Timing};

/// A sentence whose expressions have been translated.
pub(super) struct Demand {
    pub(super) scope: Option<ScopeKind>,
    /// Whether a position lies in the scope.
    pub(super) inside: Piece,
    pub(super) trigger: Trigger,
    pub(super) timing: Timing<Piece>,
    pub(super) response: Piece,
    pub(super) is_in_time: bool,
}

pub(super) enum Trigger {
    /// The start of each stretch of the scope.
    Entry,
    /// Each position at which this becomes true, or is true as the scope starts.
    Onset(Piece),
    /// Each position at which this is true.
    Holding(Piece),
}

impl ScopeKind {
    /// Whether a position lies where the sentence demands something. For `only`, that is the rest of the run.
    pub(super) fn inside(self, mode: Piece) -> Piece {
        match self {
            Self::In => mode,
            Self::NotIn | Self::OnlyIn => !mode,
            Self::Before => (!mode).unary("H", ""),
            Self::OnlyBefore => mode.unary("O", ""),
            Self::After => mode.fall().unary("O", ""),
            Self::OnlyAfter => (!mode.fall()).unary("H", ""),
        }
    }
}

impl Demand {
    /// Whether it says nothing of a run that never ends.
    pub(super) fn needs_an_end(&self) -> bool {
        matches!(self.timing, Timing::Finally) && self.lasts_to_the_end()
    }

    fn lasts_to_the_end(&self) -> bool {
        matches!(self.scope, None | Some(ScopeKind::After | ScopeKind::OnlyBefore))
    }

    /// The formula, in which the duration is `n`.
    pub(super) fn formula(&self) -> Piece {
        let response = self.response.clone();
        let is_only = self.scope.is_some_and(ScopeKind::is_only);
        let asked = if is_only { !response.clone() } else { response.clone() };
        // An `only` scope asks for the dual timing of the negated response.
        let obligation = match (&self.timing, is_only) {
            (Timing::Finally, _) => return self.finally(asked),
            (Timing::Always, false) | (Timing::Eventually, true) => return self.always(asked),
            (Timing::Never, false) => return self.always(!response),
            (Timing::Immediately, _) => asked,
            (Timing::Next, _) => asked.or(self.outside()).unary("X", ""),
            (Timing::Eventually, false) | (Timing::Always, true) => self.eventually(asked),
            (Timing::Never, true) => self.eventually(response),
            (Timing::Within, false) | (Timing::For, true) => self.within("[0,n]", asked),
            (Timing::For, false) | (Timing::Within, true) => self.throughout("[0,n]", asked),
            (Timing::After, false) => self.throughout("[0,n]", !response).and(self.within("[0,n+1]", asked)),
            (Timing::After, true) => self.within("[0,n]", response).or(self.throughout("[0,n+1]", asked)),
            (Timing::Until(stop), false) | (Timing::Before(stop), true) => {
                asked.binary("W", "", stop.clone().or(self.outside()))
            }
            (Timing::Before(stop), false) | (Timing::Until(stop), true) => {
                asked.or(self.outside()).binary("R", "", (!stop.clone()).or(self.outside()))
            }
        };
        self.at_each_trigger(obligation)
    }

    /// Whether a position after a trigger lies outside the scope.
    fn outside(&self) -> Piece {
        let outside = !self.inside.clone();
        match (self.scope, &self.inside) {
            _ if self.lasts_to_the_end() => Piece::Truth(false),
            (Some(ScopeKind::Before | ScopeKind::OnlyAfter), _) | (_, Piece::Name(_)) => outside,
            // A scope such as `while !occurred(3, event)` starts just after an instant. Its edge, and so its
            // trigger, lies at that instant, where the demand must not lapse at once.
            _ if self.is_in_time => outside.and(!self.inside.clone().rise()),
            _ => outside,
        }
    }

    /// Whether a position lies in the scope and meets the condition.
    fn is_active(&self) -> Piece {
        match &self.trigger {
            Trigger::Entry => self.inside.clone(),
            Trigger::Onset(condition) | Trigger::Holding(condition) => {
                self.inside.clone().and(condition.clone())
            }
        }
    }

    fn at_each_trigger(&self, obligation: Piece) -> Piece {
        let here = self.is_active().implies(obligation.clone());
        match (&self.trigger, self.scope) {
            (Trigger::Holding(_), _) => here.always(),
            (Trigger::Entry, Some(ScopeKind::Before | ScopeKind::OnlyAfter)) => here,
            // Nothing rises at the first position, so that is a case of its own.
            _ => here.and(self.is_active().rise().implies(obligation).always()),
        }
    }

    fn always(&self, asked: Piece) -> Piece {
        match self.trigger {
            Trigger::Entry => self.inside.clone().implies(asked).always(),
            // A later trigger in the same stretch adds nothing, so no edge is needed.
            _ => self.is_active().implies(self.throughout("", asked)).always(),
        }
    }

    fn eventually(&self, asked: Piece) -> Piece {
        (!self.outside()).binary("U", "", asked.and(!self.outside()))
    }

    fn within(&self, interval: &str, asked: Piece) -> Piece {
        asked.or(self.outside()).unary("F", interval)
    }

    fn throughout(&self, interval: &str, asked: Piece) -> Piece {
        asked.binary("W", interval, self.outside())
    }

    /// One implication, whose left side is the end of a triggered stretch: if none ends, it is seen to be vacuous.
    fn finally(&self, asked: Piece) -> Piece {
        let triggered = match self.trigger {
            Trigger::Entry => self.inside.clone(),
            _ => self.inside.clone().binary("S", "", self.is_active()),
        };
        let ends = triggered.clone().fall().or(Piece::last().and(triggered.clone()));
        let met_here = triggered.clone().and(asked.clone());
        let met_just_before = (!triggered.clone()).and(!triggered.and(!asked).fall());
        ends.implies(met_here.or(met_just_before)).always()
    }
}
