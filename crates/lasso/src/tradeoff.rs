//! The Pareto front of several bounds that trade against each other.
//!
//! What is not yet explored is kept as its weakest corners. A corner that holds is strengthened, one
//! bound at a time, into a new point, and every corner that the point covers is split around it.

use certes_mtl_core::{Context, ContextError, Direction, Interval};

use crate::{Outcome, Reason};

/// How weak an interval is, on a scale on which the next stronger one is one less.
type Rank = u64;

/// The rank just below an infinite deadline: some finite one, however late.
const ANY_FINITE: Rank = Rank::MAX - 1;

/// A front in time with more points than this is taken to be a line, unless a resolution was given.
const MOST_EXACT: usize = 24;
/// Such a line is drawn with at least so many points.
const FEWEST_ON_A_LINE: usize = 6;

/// Several independent bounds of one formula.
///
/// ```
/// use certes_lasso::mtl::{Bindings, Template};
/// use certes_lasso::{Trace, Tradeoff};
///
/// let template = Template::parse("F[0,n] p | F[0,m] q", &Bindings::new().with("n", 0).with("m", 0))?;
/// let mut trace = Trace::lasso(6, 0)?;
/// for (atom, at) in template.formula().atoms().zip([5, 2]) {
///     trace = trace.with(atom.clone(), (0..6).map(|time| time == at))?;
/// }
/// let front = Tradeoff::new(template.contexts())?.front(|context| trace.weaken(context).map(|found| (found, ())))?;
/// let uppers = |point: &certes_lasso::Point<()>| [0, 1].map(|bound| point.intervals[bound].upper());
/// assert_eq!(Vec::from_iter(front.points.iter().map(uppers)), [[Some(0), Some(2)], [Some(5), Some(0)]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tradeoff<A> {
    bounds: Vec<Context<A>>,
    most_points: usize,
    resolution: Option<u64>,
}

/// The joint weakenings that hold and that no other improves on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Front<E> {
    /// The points, by their first bound from strong to weak. None, in a complete front, means impossible.
    pub points: Vec<Point<E>>,
    /// Why there may be more points.
    pub cut_short: Option<Reason>,
    /// Points that are nearer than this to another in each bound are left out. With 1, none is.
    pub resolution: u64,
}

/// One minimal joint weakening.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point<E> {
    /// An interval for each bound.
    pub intervals: Vec<Interval>,
    /// For each bound, what came with the weakening that fixed it, such as the run that refutes the next
    /// stronger interval. The last was found with every other bound as it is here.
    pub evidence: Vec<E>,
    /// Whether it holds. Otherwise a log only fails to refute it.
    pub holds: bool,
}

impl<A: Clone> Tradeoff<A> {
    /// Fails unless there is a bound, and all are different holes of one formula.
    pub fn new(bounds: impl IntoIterator<Item = Context<A>>) -> Result<Self, ContextError> {
        let bounds = Vec::from_iter(bounds);
        bounds.first().ok_or(ContextError::NoCandidate)?;
        for (index, bound) in bounds.iter().enumerate() {
            bounds[..index].iter().try_for_each(|other| bound.beside(other, other.interval()).map(drop))?;
        }
        Ok(Self { bounds, most_points: 1000, resolution: None })
    }

    /// How many points to find at most, since a front can be endless. The default is 1,000.
    #[must_use]
    pub fn with_most_points(self, most_points: usize) -> Self {
        Self { most_points, ..self }
    }

    /// Looks for one point in each cell of a grid of this size, such as a tick. Each point is still exact.
    ///
    /// In time, bounds can trade against each other nanosecond by nanosecond. Where that gives too many points, the
    /// grid is made coarser by powers of ten.
    #[must_use]
    pub fn with_resolution(self, resolution: u64) -> Self {
        Self { resolution: Some(resolution.max(1)), ..self }
    }

    /// The bounds.
    pub fn bounds(&self) -> &[Context<A>] {
        &self.bounds
    }

    /// One of the bounds, with `intervals` in the others.
    pub fn context(&self, bound: usize, intervals: &[Interval]) -> Option<Context<A>> {
        let mut others = self.bounds.iter().zip(intervals).enumerate().filter(|(index, _)| *index != bound);
        others.try_fold(self.bounds.get(bound)?.clone(), |context, (_, (other, &interval))| {
            context.beside(other, interval).ok()
        })
    }

    /// Finds the front with `weaken`, which weakens one bound on a trace or a model and gives its evidence.
    pub fn front<E, X>(
        &self,
        mut weaken: impl FnMut(&Context<A>) -> Result<(Outcome, E), X>,
    ) -> Result<Front<E>, X> {
        let finest = self.resolution.unwrap_or(1);
        let is_time = self.bounds.iter().any(|bound| bound.interval().is_time());
        let most = if is_time && self.resolution.is_none() {
            MOST_EXACT.min(self.most_points)
        } else {
            self.most_points
        };
        let exact = self.front_on_grid(finest, most, &mut weaken)?;
        if !is_time || !matches!(exact.cut_short, Some(Reason::GaveUp(_))) {
            return Ok(exact);
        }
        // The front is a line. Start from the largest power of ten in its bounds, and refine until it has a shape.
        let largest = exact
            .points
            .iter()
            .flat_map(|point| &point.intervals)
            .filter_map(|interval| interval.upper())
            .max();
        let mut resolution =
            finest * 10_u64.pow((largest.unwrap_or(0) / finest).checked_ilog10().unwrap_or(0));
        loop {
            let front = self.front_on_grid(resolution, self.most_points, &mut weaken)?;
            if front.points.len() >= FEWEST_ON_A_LINE || front.cut_short.is_some() || resolution == finest {
                return Ok(front);
            }
            resolution /= 10;
        }
    }

    fn front_on_grid<E, X>(
        &self,
        resolution: u64,
        most_points: usize,
        weaken: &mut impl FnMut(&Context<A>) -> Result<(Outcome, E), X>,
    ) -> Result<Front<E>, X> {
        let mut front = Front { points: Vec::new(), cut_short: None, resolution };
        let weakest = self.ranks(&Vec::from_iter(self.bounds.iter().map(Context::weakest)));
        let mut corners = vec![weakest];
        let mut refuted = Vec::new();
        while let Some(corner) = corners.last().cloned() {
            let point = match self.minimal(&corner, resolution, weaken)? {
                Ok(Some(point)) => point,
                Ok(None) => {
                    refuted.extend(corners.pop());
                    continue;
                }
                Err(reason) => {
                    front.cut_short = Some(reason);
                    break;
                }
            };
            if front.points.len() == most_points {
                front.cut_short =
                    Some(Reason::GaveUp(format!("the front passes the limit of {most_points} points")));
                break;
            }
            let ranks = self.ranks(&point.intervals);
            // A point of the grid stands for the exact one that lies in its cell.
            let exact = if resolution == 1 { Ok(None) } else { self.minimal(&ranks, 1, weaken)? };
            front.points.push(exact.ok().flatten().unwrap_or(point));
            self.split_around(&ranks, resolution, &mut corners, &refuted);
        }
        front.points.sort_by_cached_key(|point| self.ranks(&point.intervals));
        Ok(front)
    }

    /// Replaces each corner that a new point covers by those that are stronger than the point in one bound.
    fn split_around(
        &self,
        point: &[Rank],
        resolution: u64,
        corners: &mut Vec<Vec<Rank>>,
        refuted: &[Vec<Rank>],
    ) {
        let written = self.ranks(&Vec::from_iter(self.bounds.iter().map(Context::interval)));
        let covered = Vec::from_iter(corners.extract_if(.., |corner| is_within(point, corner)));
        for corner in covered {
            // No bound is made stronger than it was written.
            for bound in (0..point.len()).filter(|&bound| point[bound] > written[bound]) {
                let mut split = corner.clone();
                split[bound] =
                    next_stronger(&self.bounds[bound], point[bound], resolution).max(written[bound]);
                let is_new = !corners.iter().chain(refuted).any(|other| is_within(&split, other));
                if is_new {
                    corners.retain(|other| !is_within(other, &split));
                    corners.push(split);
                }
            }
        }
    }

    /// A point that is no weaker than the corner, if there is one.
    fn minimal<E, X>(
        &self,
        corner: &[Rank],
        resolution: u64,
        weaken: &mut impl FnMut(&Context<A>) -> Result<(Outcome, E), X>,
    ) -> Result<Result<Option<Point<E>>, Reason>, X> {
        let mut intervals =
            Vec::from_iter(self.bounds.iter().zip(corner).map(|(bound, &rank)| interval(bound, rank)));

        // 1. The deadlines that may be any finite one are extended together, which gives each a number.
        let is_open = |&bound: &usize| {
            self.bounds[bound].direction() == Direction::Extend && corner[bound] == ANY_FINITE
        };
        let open = Vec::from_iter((0..corner.len()).filter(is_open));
        if let Some(together) = self.together(&open, &intervals) {
            let (outcome, _) = weaken(&together)?;
            let found = match reached(&together, &outcome, resolution) {
                Ok(found) => found,
                Err(reason) => return Ok(Err(reason)),
            };
            let Some(upper) = found.and_then(Interval::upper) else { return Ok(Ok(None)) };
            let moved = upper - together.interval().upper().unwrap_or(upper);
            for &bound in &open {
                let extended = intervals[bound].extend(moved).unwrap_or(intervals[bound]);
                intervals[bound] = on_grid(&self.bounds[bound], extended, resolution);
            }
        }

        // 2. Each bound in turn is made as strong as the others then allow.
        let mut point = Point { intervals, evidence: Vec::new(), holds: false };
        for bound in 0..self.bounds.len() {
            let context = self.context(bound, &point.intervals).expect("the bounds are independent");
            let (outcome, evidence) = weaken(&context)?;
            point.intervals[bound] = match reached(&context, &outcome, resolution) {
                Ok(Some(found)) if context.direction().weakens(found, point.intervals[bound]) => found,
                Ok(_) => return Ok(Ok(None)),
                Err(reason) => return Ok(Err(reason)),
            };
            point.holds = !matches!(outcome, Outcome::Unknown { .. });
            point.evidence.push(evidence);
        }
        Ok(Ok(Some(point)))
    }

    /// One hole made of some deadlines, which are as written in `intervals`.
    fn together(&self, deadlines: &[usize], intervals: &[Interval]) -> Option<Context<A>> {
        let formula = self.context(*deadlines.first()?, intervals)?.formula().clone();
        let holes = deadlines.iter().flat_map(|&bound| self.bounds[bound].holes());
        Context::shared(formula, &Vec::from_iter(holes.map(|(at, _)| at.path()))).ok()
    }

    fn ranks(&self, intervals: &[Interval]) -> Vec<Rank> {
        let rank = |(bound, interval): (&Context<A>, &Interval)| {
            let upper = interval.upper().unwrap_or(Rank::MAX);
            if bound.direction() == Direction::Extend { upper } else { Rank::MAX - upper }
        };
        self.bounds.iter().zip(intervals).map(rank).collect()
    }
}

/// Whether `inner` is at least as strong in every bound.
fn is_within(inner: &[Rank], outer: &[Rank]) -> bool {
    inner.iter().zip(outer).all(|(inner, outer)| inner <= outer)
}

/// The interval on the grid that an outcome leaves standing. What a log only fails to refute stands too.
fn reached<A>(context: &Context<A>, outcome: &Outcome, resolution: u64) -> Result<Option<Interval>, Reason> {
    match outcome {
        Outcome::Unknown { reason, .. } if *reason != Reason::Unrecorded => Err(reason.clone()),
        _ => Ok(outcome.interval(context.interval()).map(|found| on_grid(context, found, resolution))),
    }
}

/// The interval of a rank, or the one written for [`ANY_FINITE`].
fn interval<A>(bound: &Context<A>, rank: Rank) -> Interval {
    let upper = if bound.direction() == Direction::Extend { rank } else { Rank::MAX - rank };
    bound.interval().with_upper(Some(upper).filter(|&upper| upper != Rank::MAX)).unwrap_or(bound.interval())
}

/// The strongest interval that is no stronger than `found`, and ends on the grid or where the bound's range does.
fn on_grid<A>(bound: &Context<A>, found: Interval, resolution: u64) -> Interval {
    let Some(upper) = found.upper().filter(|_| found != bound.interval()) else { return found };
    let rounded = match bound.direction() {
        Direction::Extend => upper.next_multiple_of(resolution),
        Direction::Contract => (upper - upper % resolution).max(bound.weakest().upper().unwrap_or(0)),
    };
    found.with_upper(Some(rounded)).unwrap_or(found)
}

/// The next stronger rank on the grid.
fn next_stronger<A>(bound: &Context<A>, rank: Rank, resolution: u64) -> Rank {
    match bound.direction() {
        Direction::Extend if rank == Rank::MAX => ANY_FINITE,
        Direction::Extend => rank.saturating_sub(1) / resolution * resolution,
        Direction::Contract => {
            Rank::MAX - ((Rank::MAX - rank) / resolution).saturating_add(1).saturating_mul(resolution)
        }
    }
}
