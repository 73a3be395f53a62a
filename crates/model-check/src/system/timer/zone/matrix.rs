//! Difference bound matrices over the integers.
//!
//! Index 0 stands for the number 0, and index `d + 1` for dimension `d`.

use super::Linear;

/// No bound.
pub(super) const INFINITE: i128 = 1 << 124;

/// The greatest value of each difference. It is always closed, so no entry could be smaller, and never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Matrix {
    size: usize,
    bounds: Vec<i128>,
}

#[inline]
fn sum(a: i128, b: i128) -> i128 {
    if a == INFINITE || b == INFINITE { INFINITE } else { a + b }
}

/// The indices whose difference an expression is, apart from its constant.
pub(super) fn as_difference(linear: &Linear) -> Option<(usize, usize)> {
    match linear.terms[..] {
        [] => Some((0, 0)),
        [(plus, 1)] => Some((plus + 1, 0)),
        [(minus, -1)] => Some((0, minus + 1)),
        [(plus, 1), (minus, -1)] | [(minus, -1), (plus, 1)] => Some((plus + 1, minus + 1)),
        _ => None,
    }
}

/// The difference between two distinct indices.
pub(super) fn difference(plus: usize, minus: usize) -> Linear {
    let terms = [(plus, 1), (minus, -1)].into_iter().filter(|term| term.0 > 0);
    let mut linear = Linear { terms: terms.map(|(index, sign)| (index - 1, sign)).collect(), constant: 0 };
    linear.terms.sort_unstable();
    linear
}

impl Matrix {
    fn from_fn(size: usize, bound: impl Fn(usize, usize) -> i128) -> Self {
        let mut bounds = Vec::with_capacity(size * size);
        for plus in 0..size {
            bounds.extend((0..size).map(|minus| if plus == minus { 0 } else { bound(plus, minus) }));
        }
        Self { size, bounds }
    }

    /// All points.
    pub(super) fn new(dimensions: usize) -> Self {
        Self::from_fn(dimensions + 1, |_, _| INFINITE)
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// Every pair of distinct indices.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let size = self.size;
        (0..size).flat_map(move |plus| {
            (0..size).filter(move |&minus| minus != plus).map(move |minus| (plus, minus))
        })
    }

    #[inline]
    pub(super) fn get(&self, plus: usize, minus: usize) -> i128 {
        self.bounds[plus * self.size + minus]
    }

    /// With more dimensions, which nothing bounds.
    pub(super) fn grown(&self, dimensions: usize) -> Self {
        Self::from_fn(dimensions + 1, |a, b| if a.max(b) < self.size { self.get(a, b) } else { INFINITE })
    }

    /// Bounds a difference. It is false, with nothing changed, if that would leave no point.
    pub(super) fn bound(&mut self, plus: usize, minus: usize, most: i128) -> bool {
        if most >= self.get(plus, minus) {
            return true;
        }
        if sum(self.get(minus, plus), most) < 0 {
            return false;
        }
        for from in 0..self.size {
            let to_minus = sum(self.get(from, plus), most);
            if to_minus >= self.get(from, minus) {
                continue;
            }
            for to in 0..self.size {
                let through = sum(to_minus, self.get(minus, to));
                let known = &mut self.bounds[from * self.size + to];
                *known = through.min(*known);
            }
        }
        true
    }

    /// The matrix whose dimensions are each an index of this one plus a constant.
    pub(super) fn image(&self, sources: &[(usize, i128)]) -> Self {
        let source = |index: usize| index.checked_sub(1).map_or((0, 0), |dimension| sources[dimension]);
        Self::from_fn(sources.len() + 1, |plus, minus| {
            let [(plus, added), (minus, taken)] = [plus, minus].map(source);
            sum(self.get(plus, minus), added - taken)
        })
    }

    /// Lets the `ahead` indices grow together against the others, unless the result is no such matrix.
    ///
    /// A bound on `a - s` and one on `t - b`, with `a` and `b` ahead, leave one on their sum, which has four
    /// variables. It must follow from the bounds that remain, as it does where no paused timer is tied to a
    /// running one.
    pub(super) fn extend(&mut self, ahead: impl Fn(usize) -> bool) -> bool {
        let (ahead, behind): (Vec<_>, Vec<_>) = (0..self.size).partition(|&index| ahead(index));
        let [ahead_leaders, behind_leaders] = [&ahead, &behind].map(|side| self.leaders(side));
        for (&a, &s) in ahead_leaders.iter().flat_map(|a| behind_leaders.iter().map(move |s| (a, s))) {
            for (&b, &t) in ahead_leaders.iter().flat_map(|b| behind_leaders.iter().map(move |t| (b, t))) {
                if sum(self.get(a, s), self.get(t, b)) < sum(self.get(a, b), self.get(t, s)) {
                    return false;
                }
            }
        }
        for &a in &ahead {
            for &s in &behind {
                self.bounds[a * self.size + s] = INFINITE;
            }
        }
        true
    }

    fn is_tied(&self, a: usize, b: usize) -> bool {
        sum(self.get(a, b), self.get(b, a)) == 0
    }

    /// The first of each group of these indices whose differences are fixed.
    fn leaders(&self, indices: &[usize]) -> Vec<usize> {
        let mut leaders = Vec::new();
        for &index in indices {
            if !leaders.iter().any(|&leader| self.is_tied(index, leader)) {
                leaders.push(index);
            }
        }
        leaders
    }

    /// As few constraints as say the same (Larsen, Larsson, Pettersson and Yi).
    pub(super) fn constraints(&self) -> Vec<Linear> {
        let leaders = self.leaders(&Vec::from_iter(0..self.size));
        let is_needed = |&(a, b): &(usize, usize)| match (leaders.contains(&a), leaders.contains(&b)) {
            (true, true) => {
                let mut others = leaders.iter().filter(|&&via| via != a && via != b);
                self.get(a, b) < INFINITE
                    && others.all(|&via| sum(self.get(a, via), self.get(via, b)) > self.get(a, b))
            }
            (false, false) => false,
            _ => self.is_tied(a, b),
        };
        self.pairs().filter(is_needed).map(|(a, b)| difference(a, b).at_most(self.get(a, b))).collect()
    }

    pub(super) fn includes(&self, other: &Self) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    /// Whether no difference has a gap between its values in the two.
    pub(super) fn touches(&self, other: &Self) -> bool {
        self.pairs().all(|(a, b)| sum(self.get(a, b), other.get(b, a)) >= -1)
    }

    pub(super) fn hull(&self, other: &Self) -> Self {
        Self::from_fn(self.size, |a, b| self.get(a, b).max(other.get(a, b)))
    }

    /// Whether the hull has no point outside both (Bagnara, Hill and Zaffanella). Such a point breaks a bound of
    /// each, and the hull allows that unless the two breaches close a negative cycle.
    pub(super) fn is_hull_exact(&self, other: &Self, hull: &Self) -> bool {
        let breaches = |part: &Self| {
            let tighter = self.pairs().filter(|&(a, b)| part.get(a, b) < hull.get(a, b));
            Vec::from_iter(tighter.map(|(a, b)| (a, b, part.get(a, b) + 1)))
        };
        let theirs = breaches(other);
        breaches(self).into_iter().all(|(a, b, own)| {
            theirs.iter().all(|&(c, d, their)| own + their > sum(hull.get(a, d), hull.get(c, b)))
        })
    }
}
