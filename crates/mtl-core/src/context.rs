use crate::{Direction, Formula, Interval, Node, Path, Polarity, Subformula, Temporal, TooLarge, nnf};

/// A formula with a hole: one future operator whose right bound may move.
///
/// The formula gets weaker as the bound moves in [`direction`](Self::direction), whatever stands
/// around the hole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context<A> {
    formula: Formula<A>,
    hole: usize,
    operator: Temporal,
    interval: Interval,
    polarity: Polarity,
}

/// Why a path picks no hole.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ContextError {
    /// The path leaves the formula.
    #[error("the path `{0}` leads out of the formula")]
    NoSuchPath(Path),
    /// The path picks something other than `F`, `G`, `U` or `R`.
    #[error("the path `{0}` picks no F, G, U or R, and only their bounds can be weakened")]
    NotWeakenable(Path),
    /// The hole has both polarities.
    #[error("the interval at `{0}` stands under `<->`, where no change of its bound is a weakening")]
    UnderIff(Path),
    /// No path was given, and there is no bounded interval to take.
    #[error("the formula has no bounded F, G, U or R to weaken")]
    NoCandidate,
    /// No path was given, and there are several bounded intervals.
    #[error("the formula has several intervals that could be weakened")]
    SeveralCandidates,
}

impl<A> Context<A> {
    /// Makes a hole of the operator that `path` picks.
    pub fn new(formula: Formula<A>, path: &Path) -> Result<Self, ContextError> {
        let hole = formula.at(path).ok_or_else(|| ContextError::NoSuchPath(path.clone()))?.index();
        let (operator, interval) = match formula.entries[hole].node {
            Node::Timed(operator, interval) if !operator.is_past() => (operator, interval),
            _ => return Err(ContextError::NotWeakenable(path.clone())),
        };
        let polarity = formula.polarities()[hole].ok_or_else(|| ContextError::UnderIff(path.clone()))?;
        Ok(Self { formula, hole, operator, interval, polarity })
    }

    /// Makes a hole of the formula's one [candidate](Formula::candidates).
    pub fn only_candidate(formula: Formula<A>) -> Result<Self, ContextError> {
        let path = match formula.candidates()[..] {
            [only] => only.path(),
            // An interval under `<->` earns the more exact error that `new` gives.
            [] => formula.subformulas().find(is_bounded_future).ok_or(ContextError::NoCandidate)?.path(),
            _ => return Err(ContextError::SeveralCandidates),
        };
        Self::new(formula, &path)
    }

    /// The formula as written.
    pub fn formula(&self) -> &Formula<A> {
        &self.formula
    }

    /// The operator in the hole, with its operands.
    pub fn hole(&self) -> Subformula<'_, A> {
        Subformula::new(&self.formula, self.hole)
    }

    /// The path to the hole.
    pub fn path(&self) -> Path {
        self.hole().path()
    }

    /// The operator in the hole, as written.
    pub fn operator(&self) -> Temporal {
        self.operator
    }

    /// The hole's interval, as written.
    pub fn interval(&self) -> Interval {
        self.interval
    }

    /// The hole's polarity.
    pub fn polarity(&self) -> Polarity {
        self.polarity
    }

    /// How the bound moves to weaken the whole formula.
    pub fn direction(&self) -> Direction {
        self.operator.under(self.polarity).direction()
    }

    /// The same context over other atoms, or the first error.
    pub fn try_map<'a, B, E>(&'a self, map: impl FnMut(&'a A) -> Result<B, E>) -> Result<Context<B>, E> {
        let Self { hole, operator, interval, polarity, .. } = *self;
        Ok(Context { formula: self.formula.try_map(map)?, hole, operator, interval, polarity })
    }
}

impl<A: Clone> Context<A> {
    /// The formula with `interval` in the hole.
    pub fn fill(&self, interval: Interval) -> Formula<A> {
        let mut formula = self.formula.clone();
        formula.entries[self.hole].node = Node::Timed(self.operator, interval);
        formula
    }

    /// The same context in [negation normal form](Formula::nnf). Its hole is positive.
    pub fn nnf(&self) -> Result<Self, TooLarge> {
        let (formula, hole) = nnf::normalise(&self.formula, self.hole)?;
        let operator = self.operator.under(self.polarity);
        Ok(Self { formula, hole, operator, interval: self.interval, polarity: Polarity::Positive })
    }
}

impl<A> Formula<A> {
    /// The bounded future operators outside any `<->`: what a user is likely to want weakened.
    pub fn candidates(&self) -> Vec<Subformula<'_, A>> {
        let polarities = self.polarities();
        self.subformulas().filter(|at| is_bounded_future(at) && polarities[at.index()].is_some()).collect()
    }
}

fn is_bounded_future<A>(at: &Subformula<'_, A>) -> bool {
    matches!(at.node(), Node::Timed(operator, interval) if !operator.is_past() && interval.upper().is_some())
}
