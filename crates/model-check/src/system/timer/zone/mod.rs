//! Convex sets of integer points.
//!
//! A zone is a difference bound matrix, which is all that running timers need. A timer that pauses ties three or more
//! clocks together, so a zone may have further linear constraints, and only then is linear programming used.

mod linear;
mod matrix;
mod project;
mod simplex;

pub(super) use self::linear::Linear;
use self::matrix::{INFINITE, Matrix, as_difference, difference};
use self::project::{project, prune};
use self::simplex::Simplex;
use super::effort::Done;

/// Fixing one dimension after another can strand a search between integers. It may back up this often.
const MOST_RETRIES: usize = 64;
/// What linear programming costs beside an operation on a matrix.
const WORK_WITH_EXTRAS: usize = 24;

/// It has a rational point at least, and without `extras` an integer one.
#[derive(Clone, Debug)]
pub(super) struct Zone {
    matrix: Matrix,
    extras: Vec<Linear>,
}

/// What an operation that hides dimensions leaves.
pub(super) struct Shadow {
    /// `None` if it turned out to have no integer point.
    pub(super) zone: Option<Zone>,
    /// Otherwise it may have too many points, and never too few.
    pub(super) is_exact: bool,
}

/// Which value of a dimension is wanted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wish {
    Least,
    Greatest,
    NearestZero,
}

impl Zone {
    /// All points.
    pub(super) fn new(dimensions: usize) -> Self {
        Self { matrix: Matrix::new(dimensions), extras: Vec::new() }
    }

    pub(super) fn of_point(point: &[i128]) -> Self {
        let constants = Vec::from_iter(point.iter().map(|&value| (0, value)));
        Self { matrix: Matrix::new(0).image(&constants), extras: Vec::new() }
    }

    pub(super) fn dimensions(&self) -> usize {
        self.matrix.size() - 1
    }

    pub(super) fn bytes(&self) -> usize {
        16 * self.matrix.size().pow(2) + 2 * size_of_val(&self.extras[..]) + size_of::<Self>()
    }

    /// About what one operation on it costs.
    pub(super) fn work(&self) -> usize {
        (1 + self.matrix.size().pow(2) / 32) * if self.extras.is_empty() { 1 } else { WORK_WITH_EXTRAS }
    }

    /// With so many dimensions in all. Nothing bounds the new ones.
    pub(super) fn grown(&self, dimensions: usize) -> Self {
        Self { matrix: self.matrix.grown(dimensions), extras: self.extras.clone() }
    }

    pub(super) fn constraints(&self) -> Vec<Linear> {
        let mut constraints = self.matrix.constraints();
        constraints.extend_from_slice(&self.extras);
        constraints
    }

    fn simplex(&self) -> Done<Option<Simplex>> {
        Simplex::new(self.dimensions(), &self.constraints())
    }

    /// A bound on an expression that the matrix alone gives. It is the least one for a difference in a zone that has
    /// no extras or is [settled](Self::settled).
    pub(super) fn ceiling(&self, linear: &Linear) -> Option<i128> {
        let finite = |plus, minus| Some(self.matrix.get(plus, minus)).filter(|&bound| bound < INFINITE);
        if let Some((plus, minus)) = as_difference(linear) {
            return Some(finite(plus, minus)? + linear.constant);
        }
        linear.terms.iter().try_fold(linear.constant, |sum, &(dimension, coefficient)| {
            let bound = if coefficient > 0 { finite(dimension + 1, 0) } else { finite(0, dimension + 1) };
            bound?.checked_mul(coefficient.abs())?.checked_add(sum)
        })
    }

    /// Whether the matrix alone shows that a constraint holds.
    pub(super) fn plainly_meets(&self, constraint: &Linear) -> bool {
        self.ceiling(constraint).is_some_and(|most| most <= 0)
    }

    /// The least and the greatest value of an expression, where it has them.
    pub(super) fn range(&self, linear: &Linear) -> Done<[Option<i128>; 2]> {
        let is_plain = self.extras.is_empty() && (linear.terms.len() == 1 || as_difference(linear).is_some());
        let [fall, rise] = match if is_plain { None } else { self.simplex()? } {
            Some(mut simplex) => [simplex.maximum(&linear.negated())?, simplex.maximum(linear)?],
            None => [self.ceiling(&linear.negated()), self.ceiling(linear)],
        };
        Ok([fall.map(|fall| -fall), rise])
    }

    /// The part that meets these constraints, unless there is none.
    pub(super) fn meeting<'a>(
        mut self,
        constraints: impl IntoIterator<Item = &'a Linear>,
    ) -> Done<Option<Self>> {
        let mut has_changed = false;
        for constraint in constraints {
            if self.plainly_meets(constraint) {
                continue;
            }
            has_changed = true;
            if !self.add(constraint.clone().tightened()) {
                return Ok(None);
            }
        }
        let is_empty = has_changed && !self.extras.is_empty() && self.simplex()?.is_none();
        Ok((!is_empty).then_some(self))
    }

    /// False if the matrix alone shows that no point is left.
    fn add(&mut self, constraint: Linear) -> bool {
        match as_difference(&constraint) {
            Some((plus, minus)) => self.matrix.bound(plus, minus, -constraint.constant),
            None if self.extras.contains(&constraint) => true,
            None => {
                self.extras.push(constraint);
                true
            }
        }
    }

    /// The same points, with the matrix as tight and the extras as few as can be. Zones are compared in this form.
    pub(super) fn settled(mut self) -> Done<Option<Self>> {
        if self.extras.is_empty() {
            return Ok(Some(self));
        }
        let Some(mut simplex) = self.simplex()? else { return Ok(None) };
        for (plus, minus) in self.matrix.pairs() {
            if let Some(most) = simplex.maximum(&difference(plus, minus))?
                && !self.matrix.bound(plus, minus, most)
            {
                return Ok(None);
            }
        }
        let mut constraints = self.matrix.constraints();
        let differences = constraints.len();
        constraints.extend(self.extras.iter().filter(|extra| !self.plainly_meets(extra)).cloned());
        prune(&mut constraints, self.dimensions(), differences)?;
        self.extras = constraints.split_off(differences);
        Ok(Some(self))
    }

    /// The values that these expressions take together.
    pub(super) fn image(&self, values: &[Linear]) -> Done<Shadow> {
        let source = |value: &Linear| match as_difference(value)? {
            (index, 0) => Some((index, value.constant)),
            _ => None,
        };
        if let Some(sources) = values.iter().map(source).collect::<Option<Vec<_>>>()
            && self.extras.is_empty()
        {
            return Ok(Shadow::exact(Self { matrix: self.matrix.image(&sources), extras: Vec::new() }));
        }
        let old = self.dimensions();
        let mut constraints = self.constraints();
        for (new, value) in (old..).zip(values) {
            constraints.extend(value.plus(-1, &Linear::term(new, 1))?.between(0, 0));
        }
        let is_exact = project(&mut constraints, old + values.len(), 0..old)?;
        for term in constraints.iter_mut().flat_map(|constraint| &mut constraint.terms) {
            term.0 -= old;
        }
        Ok(Shadow { zone: Self::new(values.len()).meeting(&constraints)?, is_exact })
    }

    /// Its points plus any number of times `rates`. Dimensions past the end of those stay.
    pub(super) fn extended(mut self, rates: &[i128]) -> Done<Shadow> {
        let rate = |index: usize| index.checked_sub(1).and_then(|at| rates.get(at)).copied().unwrap_or(0);
        let fastest = rates.iter().copied().fold(0, i128::max);
        let slowest = rates.iter().copied().fold(0, i128::min);
        if self.extras.is_empty()
            && fastest - slowest == 1
            && self.matrix.extend(|index| rate(index) == fastest)
        {
            return Ok(Shadow::exact(self));
        }
        let dimensions = self.dimensions();
        let times = Linear::term(dimensions, 1);
        let mut constraints = vec![times.at_least(0)];
        for constraint in self.constraints() {
            constraints.push(constraint.plus(-constraint.slope(rates)?, &times)?);
        }
        let is_exact = project(&mut constraints, dimensions + 1, dimensions..dimensions + 1)?;
        Ok(Shadow { zone: Self::new(dimensions).meeting(&constraints)?, is_exact })
    }

    fn meets_all(&self, constraints: &[Linear]) -> Done<bool> {
        let mut doubtful = constraints.iter().filter(|constraint| !self.plainly_meets(constraint)).peekable();
        if doubtful.peek().is_none() {
            return Ok(true);
        }
        let Some(mut simplex) = self.simplex()? else { return Ok(true) };
        for constraint in doubtful {
            if simplex.maximum(constraint)?.is_none_or(|most| most > 0) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether it has every point of a settled zone. A "no" may be wrong where there are extras.
    pub(super) fn includes(&self, other: &Self) -> Done<bool> {
        Ok(self.matrix.includes(&other.matrix) && other.meets_all(&self.extras)?)
    }

    /// The union of two settled zones, if that is seen to be a zone.
    pub(super) fn union(&self, other: &Self) -> Done<Option<Self>> {
        if !self.matrix.touches(&other.matrix) {
            return Ok(None);
        }
        let mut hull = Self { matrix: self.matrix.hull(&other.matrix), extras: Vec::new() };
        if self.extras.is_empty() && other.extras.is_empty() {
            return Ok(self.matrix.is_hull_exact(&other.matrix, &hull.matrix).then_some(hull));
        }
        for (part, rest) in [(self, other), (other, self)] {
            for extra in &part.extras {
                if rest.meets_all(std::slice::from_ref(extra))? {
                    hull.add(extra.clone());
                }
            }
        }
        let theirs = other.constraints();
        for constraint in self.constraints().iter().filter(|constraint| !hull.plainly_meets(constraint)) {
            if let Some(beyond) = hull.clone().meeting([&constraint.complement()])?
                && !beyond.meets_all(&theirs)?
            {
                return Ok(None);
            }
        }
        hull.settled()
    }

    /// Its points outside another zone, in parts.
    pub(super) fn without(&self, other: &Self) -> Done<Vec<Self>> {
        let mut parts = Vec::new();
        let mut rest = self.clone();
        for constraint in other.constraints() {
            parts.extend(rest.clone().meeting([&constraint.complement()])?);
            match rest.meeting([&constraint])? {
                Some(within) => rest = within,
                None => return Ok(vec![self.clone()]),
            }
        }
        Ok(parts)
    }

    pub(super) fn contains(&self, point: &[i128]) -> Done<bool> {
        self.includes(&Self::of_point(point))
    }

    /// An integer point, chosen by these wishes in their order. They cover every dimension.
    pub(super) fn point(&self, wishes: &[(usize, Wish)]) -> Done<Option<Vec<i128>>> {
        let mut point = vec![0; self.dimensions()];
        Ok(self.fix(wishes, &mut point, &mut { MOST_RETRIES })?.then_some(point))
    }

    fn fix(&self, wishes: &[(usize, Wish)], point: &mut [i128], retries: &mut usize) -> Done<bool> {
        let Some((&(dimension, wish), others)) = wishes.split_first() else { return Ok(true) };
        let value = Linear::term(dimension, 1);
        let [least, most] = self.range(&value)?;
        let allowed = least.unwrap_or(i128::MIN)..=most.unwrap_or(i128::MAX);
        let best = match wish {
            Wish::Least if let Some(least) = least => least,
            Wish::Greatest if let Some(most) = most => most,
            _ => 0.max(*allowed.start()).min(*allowed.end()),
        };
        let nearby = (1..=MOST_RETRIES as i128).flat_map(|distance| [best + distance, best - distance]);
        for candidate in [best].into_iter().chain(nearby).filter(|candidate| allowed.contains(candidate)) {
            point[dimension] = candidate;
            if let Some(fixed) = self.clone().meeting(&value.between(candidate, candidate))?
                && fixed.fix(others, point, retries)?
            {
                return Ok(true);
            }
            let Some(left) = retries.checked_sub(1) else { break };
            *retries = left;
        }
        Ok(false)
    }
}

impl Shadow {
    fn exact(zone: Zone) -> Self {
        Self { zone: Some(zone), is_exact: true }
    }
}
