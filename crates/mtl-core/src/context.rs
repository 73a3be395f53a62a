use crate::{Direction, Formula, Interval, Node, Path, Polarity, Subformula, Temporal, TooLarge, nnf};

/// A formula with a hole: one operator whose right bound may move, perhaps with copies that move with it.
///
/// The formula gets weaker as the bound moves in [`direction`](Self::direction), whatever stands
/// around the hole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context<A> {
    formula: Formula<A>,
    hole: Hole,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Hole {
    index: usize,
    operator: Temporal,
    interval: Interval,
    polarity: Polarity,
    /// The other operators that move, each with how far its right bound lies above this one's.
    copies: Vec<(usize, i64)>,
    /// The least right bound that leaves no copy empty.
    floor: u64,
    /// The bound's name, and how far this operator's right bound lies above its value.
    name: Option<(String, i64)>,
}

/// Why a path or a name picks no hole.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ContextError {
    /// The path leaves the formula.
    #[error("the path `{0}` leads out of the formula")]
    NoSuchPath(Path),
    /// The path picks an operator that has no interval.
    #[error("the path `{0}` picks no operator with an interval, and only their bounds can be weakened")]
    NotWeakenable(Path),
    /// The hole has both polarities.
    #[error(
        "the interval at `{0}` stands under `<->`, `rise` or `fall`, where no change of its bound is a weakening"
    )]
    UnderIff(Path),
    /// No path was given, and there is no bounded interval to take.
    #[error("the formula has no bounded interval to weaken")]
    NoCandidate,
    /// No path was given, and there are several bounded intervals.
    #[error("the formula has several intervals that could be weakened")]
    SeveralCandidates,
    /// One copy of a bound gets weaker as it grows, and another as it shrinks.
    #[error(
        "the copies of the bound at `{0}` and `{1}` pull in opposite directions, so no change of it is a weakening"
    )]
    Opposed(Path, Path),
    /// An interval that should move with others has no right bound to keep in step.
    #[error("the interval at `{0}` is unbounded, so it cannot share a bound")]
    UnboundedCopy(Path),
    /// No interval has a bound of this name.
    #[error("the formula has no bound named `{0}`")]
    NoSuchBound(String),
    /// A named bound is a lower bound somewhere.
    #[error("`{0}` is used as a lower bound, and only right bounds can be weakened")]
    LowerBound(String),
    /// Bounds that should move apart are in different formulas, or share an operator.
    #[error("the bounds must be different intervals of one formula")]
    NotIndependent,
}

impl<A> Context<A> {
    /// Makes a hole of the operator that `path` picks.
    pub fn new(formula: Formula<A>, path: &Path) -> Result<Self, ContextError> {
        Self::shared(formula, std::slice::from_ref(path))
    }

    /// Makes one hole of several operators, whose right bounds keep their distances as they move.
    /// Intervals are then given and reported for the first of them.
    ///
    /// ```
    /// use certes_mtl_core::{Context, Interval, parse};
    ///
    /// let context = Context::shared(parse("F[0,3] p | F[0,2] q")?, &["0".parse()?, "1".parse()?])?;
    /// assert_eq!(context.fill(Interval::new(0, 9)?).to_string(), "F[0,9] p | F[0,8] q");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shared(formula: Formula<A>, paths: &[Path]) -> Result<Self, ContextError> {
        let index = |path: &Path| {
            formula.at(path).map(Subformula::index).ok_or_else(|| ContextError::NoSuchPath(path.clone()))
        };
        let indices: Vec<usize> = paths.iter().map(index).collect::<Result<_, _>>()?;
        Self::at_indices(formula, &indices)
    }

    pub(crate) fn at_indices(formula: Formula<A>, indices: &[usize]) -> Result<Self, ContextError> {
        let (polarities, path) = (formula.polarities(), |index| Subformula::new(&formula, index).path());
        let single = |index: usize| match (&formula.entries[index].node, polarities[index]) {
            (&Node::Timed(operator, interval), Some(polarity)) => Ok(Hole {
                index,
                operator,
                interval,
                polarity,
                copies: vec![],
                floor: interval.lower(),
                name: None,
            }),
            (Node::Timed(..), None) => Err(ContextError::UnderIff(path(index))),
            _ => Err(ContextError::NotWeakenable(path(index))),
        };
        let mut hole = single(*indices.first().ok_or(ContextError::NoCandidate)?)?;
        for &index in indices.iter().filter(|&&index| index != indices[0]) {
            let copy = single(index)?;
            if copy.direction() != hole.direction() {
                return Err(ContextError::Opposed(path(hole.index), path(index)));
            }
            let upper = |hole: &Hole| {
                hole.interval.upper().ok_or_else(|| ContextError::UnboundedCopy(path(hole.index)))
            };
            let offset = upper(&copy)? as i64 - upper(&hole)? as i64;
            hole.floor = hole.floor.max(copy.floor.saturating_add_signed(-offset));
            hole.copies.push((index, offset));
        }
        hole.copies.sort_unstable();
        hole.copies.dedup();
        Ok(Self { formula, hole })
    }

    pub(crate) fn named(mut self, name: &str, offset: i64) -> Self {
        self.hole.floor = self.hole.floor.max(offset.try_into().unwrap_or(0));
        self.hole.name = Some((name.to_owned(), offset));
        self
    }

    /// Makes a hole of the formula's one [candidate](Formula::candidates).
    pub fn only_candidate(formula: Formula<A>) -> Result<Self, ContextError> {
        let index = match formula.candidates()[..] {
            [only] => only.index(),
            // An interval under `<->` earns a more exact error.
            [] => formula.subformulas().find(is_bounded).ok_or(ContextError::NoCandidate)?.index(),
            _ => return Err(ContextError::SeveralCandidates),
        };
        Self::at_indices(formula, &[index])
    }

    /// The formula as written.
    pub fn formula(&self) -> &Formula<A> {
        &self.formula
    }

    /// The operator in the hole, with its operands.
    pub fn hole(&self) -> Subformula<'_, A> {
        Subformula::new(&self.formula, self.hole.index)
    }

    /// The hole and then its copies, each with how far its right bound lies above the hole's.
    pub fn holes(&self) -> impl Iterator<Item = (Subformula<'_, A>, i64)> {
        let all = [(self.hole.index, 0)].into_iter().chain(self.hole.copies.iter().copied());
        all.map(|(index, offset)| (Subformula::new(&self.formula, index), offset))
    }

    /// The path to the hole.
    pub fn path(&self) -> Path {
        self.hole().path()
    }

    /// The bound's name, if it came from a [`Template`](crate::Template).
    pub fn name(&self) -> Option<&str> {
        self.hole.name.as_ref().map(|(name, _)| name.as_str())
    }

    /// The value that the named bound has with `interval` in the hole, or else the right bound.
    pub fn value(&self, interval: Interval) -> Option<u64> {
        Some(
            interval
                .upper()?
                .saturating_add_signed(-self.hole.name.as_ref().map_or(0, |(_, offset)| *offset)),
        )
    }

    /// The operator in the hole, as written.
    pub fn operator(&self) -> Temporal {
        self.hole.operator
    }

    /// The hole's interval, as written.
    pub fn interval(&self) -> Interval {
        self.hole.interval
    }

    /// The hole's polarity.
    pub fn polarity(&self) -> Polarity {
        self.hole.polarity
    }

    /// How the bound moves to weaken the whole formula.
    pub fn direction(&self) -> Direction {
        self.hole.direction()
    }

    /// The interval past which the hole cannot be weakened.
    pub fn weakest(&self) -> Interval {
        self.end(self.direction())
    }

    fn end(&self, direction: Direction) -> Interval {
        let upper = (direction == Direction::Contract).then_some(self.hole.floor);
        self.interval().with_upper(upper).unwrap_or(self.interval())
    }

    /// The same context over other atoms, or the first error.
    pub fn try_map<'a, B, E>(&'a self, map: impl FnMut(&'a A) -> Result<B, E>) -> Result<Context<B>, E> {
        Ok(Context { formula: self.formula.try_map(map)?, hole: self.hole.clone() })
    }
}

impl Hole {
    fn direction(&self) -> Direction {
        self.operator.under(self.polarity).direction()
    }

    fn fill<A>(&self, formula: &mut Formula<A>, interval: Interval) {
        formula.entries[self.index].node = Node::Timed(self.operator, interval);
        for &(index, offset) in &self.copies {
            if let Node::Timed(_, own) = &mut formula.entries[index].node {
                let upper =
                    |upper: u64| upper.saturating_add_signed(offset).clamp(own.lower(), own.largest());
                *own = own.with_upper(interval.upper().map(upper)).unwrap_or(*own);
            }
        }
    }
}

impl<A: Clone> Context<A> {
    /// The formula with `interval` in the hole. A copy that would be empty keeps its lower bound alone.
    pub fn fill(&self, interval: Interval) -> Formula<A> {
        let mut formula = self.formula.clone();
        self.hole.fill(&mut formula, interval);
        formula
    }

    /// The context as if its strongest interval had been written. Weakening that finds the margin of a
    /// requirement that holds: the strongest bound that still does.
    #[must_use]
    pub fn strongest(&self) -> Self {
        let interval = self.end(if self.direction() == Direction::Extend {
            Direction::Contract
        } else {
            Direction::Extend
        });
        Self { formula: self.fill(interval), hole: Hole { interval, ..self.hole.clone() } }
    }

    /// This context, with `interval` in another hole of the same formula.
    pub fn beside(&self, other: &Self, interval: Interval) -> Result<Self, ContextError> {
        let shape = |entry: &crate::formula::Entry<A>| (entry.size, std::mem::discriminant(&entry.node));
        let is_same_shape =
            self.formula.entries.iter().map(shape).eq(other.formula.entries.iter().map(shape));
        if !is_same_shape
            || self.holes().any(|(own, _)| other.holes().any(|(at, _)| at.index() == own.index()))
        {
            return Err(ContextError::NotIndependent);
        }
        let mut context = self.clone();
        other.hole.fill(&mut context.formula, interval);
        Ok(context)
    }

    /// The same context in [negation normal form](Formula::nnf). Its hole is positive.
    pub fn nnf(&self) -> Result<Self, TooLarge> {
        let (formula, index) = nnf::normalise(&self.formula, self.hole.index)?;
        let moved = |&(index, offset): &(usize, i64)| Ok((nnf::normalise(&self.formula, index)?.1, offset));
        let copies = self.hole.copies.iter().map(moved).collect::<Result<_, _>>()?;
        let operator = self.operator().under(self.polarity());
        Ok(Self {
            formula,
            hole: Hole { index, operator, polarity: Polarity::Positive, copies, ..self.hole.clone() },
        })
    }
}

impl<A> Formula<A> {
    /// The bounded operators outside any `<->`: what a user is likely to want weakened.
    pub fn candidates(&self) -> Vec<Subformula<'_, A>> {
        let polarities = self.polarities();
        self.subformulas().filter(|at| is_bounded(at) && polarities[at.index()].is_some()).collect()
    }
}

fn is_bounded<A>(at: &Subformula<'_, A>) -> bool {
    matches!(at.node(), Node::Timed(_, interval) if interval.upper().is_some())
}
