//! FRET's temporal conditions, such as `occurred(3, p)`. They see no further than the scope they stand in.

use super::piece::Piece;

/// How far temporal conditions may look.
#[derive(Clone, Debug)]
pub(super) enum Reach {
    /// Over the whole run, as they do in the mode of a scope.
    Mode,
    /// Over the stretch in which `inside` holds.
    Scope {
        inside: Piece,
        /// Under `preBool`, they are also judged at the position before a stretch.
        is_delayed: bool,
    },
    /// The sentence has a scope, but it could not be read.
    Unknown,
}

/// The steps from `lower` to `upper` away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) lower: u64,
    pub(super) upper: u64,
}

impl Window {
    fn text(self) -> String {
        format!("[{},{}]", self.lower, self.upper)
    }
}

type Built = Result<Piece, String>;

impl Reach {
    pub(super) fn within(inside: Piece) -> Self {
        Self::Scope { inside, is_delayed: false }
    }

    /// The reach of what stands under `preBool`.
    pub(super) fn delayed(&self) -> Self {
        match self {
            Self::Scope { inside, .. } => {
                Self::Scope { inside: inside.clone(), is_delayed: *inside != Piece::Truth(true) }
            }
            other => other.clone(),
        }
    }

    fn is_delayed(&self) -> bool {
        matches!(self, Self::Scope { is_delayed: true, .. })
    }

    /// For a formula that is right at any position.
    fn inside(&self) -> Built {
        match self {
            Self::Mode => Ok(Piece::Truth(true)),
            Self::Scope { inside, .. } => Ok(inside.clone()),
            Self::Unknown => Err("it has a temporal condition, and its scope cannot be read".into()),
        }
    }

    /// For a formula that is right only where it is judged inside the scope.
    fn still_inside(&self) -> Built {
        if self.is_delayed() {
            return Err("under `preBool`, it looks ahead from outside its scope".into());
        }
        self.inside()
    }

    /// Whether the scope was entered by the latest step. Unlike an edge, that lasts for the whole step.
    fn is_at_first_step(&self) -> Built {
        Ok(self.inside()?.and((!self.inside()?).unary("Y", "")))
    }

    /// Whether the scope began at least `steps` ago.
    fn has_lasted(&self, steps: u64, is_in_time: bool) -> Built {
        if steps == 0 {
            return Ok(Piece::Truth(true));
        }
        // A model checker counts this window, where it would have to store each step of `O[n,n]`.
        let starts = Piece::Truth(false).unary("Z", "").or(self.is_at_first_step()?);
        let by_steps = (!starts).unary("H", &format!("[0,{}]", steps - 1));
        if !is_in_time {
            return Ok(by_steps);
        }
        let is_that_late = Piece::Truth(true).unary("O", &format!("[{steps},{steps}]"));
        let exactly = self.inside()?.unary("H", &format!("[0,{steps}]")).and(is_that_late);
        Ok(if self.is_delayed() { choose(self.inside()?, exactly, by_steps) } else { exactly })
    }

    pub(super) fn persisted(&self, window: Window, held: Piece, is_in_time: bool) -> Built {
        Ok(held.unary("H", &window.text()).and(self.has_lasted(window.upper, is_in_time)?))
    }

    pub(super) fn occurred(&self, window: Window, event: Piece, is_in_time: bool) -> Built {
        let since_the_start = (!self.inside()?.rise()).binary("S", &window.text(), event);
        Ok(since_the_start.and(self.has_lasted(window.lower, is_in_time)?))
    }

    pub(super) fn persists(&self, window: Window, held: Piece) -> Built {
        let goes_on = self.still_inside()?.unary("G", &Window { lower: 0, ..window }.text());
        Ok(held.unary("G", &window.text()).and(goes_on))
    }

    pub(super) fn occurs(&self, window: Window, event: Piece) -> Built {
        Ok(self.still_inside()?.binary("U0", &window.text(), event.and(self.inside()?)))
    }

    /// Whether `held` was true at the latest `event` before now.
    ///
    /// In dense time an event that lasts has no last instant, so this asks for a bad one with no good one
    /// since. A step is taken only off an event, as it could pass over one that is less than a tick away.
    pub(super) fn at_previous(&self, event: Piece, held: Piece) -> Built {
        let good = event.clone().and(held.clone());
        let bad = event.clone().and(!held);
        if matches!(self, Self::Mode) {
            // In a mode, FRET asks that there be one.
            let latest = (!bad).binary("S", "", good);
            return Ok(choose(event, latest.clone().unary("Y", ""), latest));
        }
        let latest = !(!self.inside()?.rise()).and(!good).binary("S", "", bad);
        let before_now = choose(event, self.is_at_first_step()?.or(latest.clone().unary("Z", "")), latest);
        if self.is_delayed() {
            // FRET takes it as false at a first position that lies outside the scope.
            return Ok(before_now.and(self.inside()?.or(Piece::Truth(true).unary("Y", ""))));
        }
        Ok(before_now)
    }

    /// Whether `held` is true at the first `event` after now. `last` marks the end of the run.
    pub(super) fn at_next(&self, event: Piece, held: Piece, last: Piece) -> Built {
        let good = event.clone().and(held);
        if matches!(self, Self::Mode) {
            let first = (!event.clone()).binary("U", "", good);
            return Ok(choose(event, first.clone().unary("X", ""), first));
        }
        let first = (!event.clone()).binary("W", "", good.or(!self.still_inside()?));
        Ok(choose(event, last.or(first.clone().unary("X", "")), first))
    }
}

pub(super) fn choose(test: Piece, then: Piece, otherwise: Piece) -> Piece {
    test.clone().and(then).or((!test).and(otherwise))
}
