//! Seeded generators that the workspace's property tests share.
//!
//! ```
//! for mut rng in certes_testkit::seeds(10) {
//!     let word = certes_testkit::Word::lasso(&mut rng, 6);
//!     let formula = certes_testkit::formula(&mut rng, 3);
//!     assert_eq!(word.truth(&!formula.clone()), !word.truth(&formula));
//! }
//! ```

use std::num::NonZeroUsize;

use certes_mtl_core::{Context, Formula, Interval, Node, Temporal, Truth, semantics};
pub use fastrand::Rng;

/// Atoms are numbers below this.
pub const ATOMS: usize = 3;

/// One generator for each seed below `count`, which `CERTES_TEST_SCALE` multiplies for longer runs.
pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let scale = std::env::var("CERTES_TEST_SCALE").ok().and_then(|scale| scale.parse().ok()).unwrap_or(1);
    (0..count * scale).map(Rng::with_seed)
}

/// A small interval, unbounded one time in three.
pub fn interval(rng: &mut Rng) -> Interval {
    let lower = if rng.bool() { 0 } else { rng.u64(0..4) };
    let upper = (rng.u8(0..3) > 0).then(|| lower + rng.u64(0..4));
    Interval::starting_at(lower)
        .and_then(|interval| interval.with_upper(upper))
        .expect("the bounds are in order")
}

/// A formula with any operators, at most `depth` deep.
pub fn formula(rng: &mut Rng, depth: usize) -> Formula<usize> {
    let node = match if depth == 0 { rng.u8(0..12) / 11 } else { rng.u8(0..24) } {
        1 => Node::Constant(rng.bool()),
        0 | 2 | 3 => Node::Atom(rng.usize(0..ATOMS)),
        4 | 5 => Node::Not,
        6 | 7 => Node::And,
        8 => Node::Or,
        9 | 10 => Node::Implies,
        11 => Node::Iff,
        12 => Node::Next,
        13 => [Node::Previous, Node::WeakPrevious, Node::Rise, Node::Fall][rng.usize(0..4)],
        14..=17 => Node::Timed(Temporal::ALL[rng.usize(0..2)], interval(rng)),
        _ => Node::Timed(Temporal::ALL[rng.usize(0..Temporal::ALL.len())], interval(rng)),
    };
    let operands: Vec<_> = (0..node.arity()).map(|_| formula(rng, depth - 1)).collect();
    Formula::apply(node, operands).expect("the arity is right")
}

/// A formula at most `depth` deep, with one future operator as its hole.
pub fn context(rng: &mut Rng, depth: usize) -> Context<usize> {
    loop {
        let formula = formula(rng, depth);
        let holes = formula.subformulas().filter_map(|at| Context::new(formula.clone(), &at.path()).ok());
        let holes = holes.filter(|context| !context.operator().is_past());
        if let Some(context) = rng.choice(holes.collect::<Vec<_>>()) {
            return context;
        }
    }
}

/// A formula with `count` independent bounds, each in one or more operators of the future or the past.
pub fn bounds(rng: &mut Rng, depth: usize, count: usize) -> Vec<Context<usize>> {
    loop {
        let (formula, mut paths) = (formula(rng, depth), vec![Vec::new(); count]);
        formula.candidates().iter().for_each(|at| paths[rng.usize(0..count)].push(at.path()));
        paths.iter_mut().for_each(|paths| rng.shuffle(paths));
        let contexts = paths.iter().map(|paths| Context::shared(formula.clone(), paths));
        match contexts.collect::<Result<Vec<_>, _>>() {
            Ok(contexts) if count > 1 || paths[0].len() > 1 || rng.u8(0..8) == 0 => return contexts,
            _ => {}
        }
    }
}

/// The intervals of a hole from the one written to the weakest, with finite widths up to `widest`.
pub fn weakenings(context: &Context<usize>, widest: u64) -> Vec<Interval> {
    let (written, weakest) = (context.interval(), context.weakest());
    let widths: Vec<u64> = match (written.width(), weakest.width()) {
        (None, None) => vec![],
        (Some(width), None) => (width..=widest).collect(),
        (width, Some(least)) => (least..=width.unwrap_or(widest)).rev().collect(),
    };
    let finite =
        widths.into_iter().filter_map(|width| written.with_upper(Some(written.lower() + width)).ok());
    let mut all = Vec::from_iter([written].into_iter().chain(finite).chain([weakest]));
    all.dedup();
    all
}

/// The least joint weakenings that hold, by trying all of their [`weakenings`].
pub fn front(
    bounds: &[Context<usize>],
    widest: u64,
    mut holds: impl FnMut(&Formula<usize>) -> bool,
) -> Vec<Vec<Interval>> {
    let options = Vec::from_iter(bounds.iter().map(|bound| weakenings(bound, widest)));
    let grid = options.iter().fold(vec![vec![]], |points: Vec<Vec<usize>>, options| {
        points
            .iter()
            .flat_map(|point| (0..options.len()).map(move |option| [&point[..], &[option]].concat()))
            .collect()
    });
    let intervals = |point: &[usize]| {
        Vec::from_iter(point.iter().zip(&options).map(|(&option, options)| options[option]))
    };
    let mut least: Vec<Vec<usize>> = Vec::new();
    for point in grid {
        if !least.iter().any(|other| other.iter().zip(&point).all(|(a, b)| a <= b)) {
            let at = intervals(&point);
            let beside = |context: Context<usize>, (other, &interval)| {
                context.beside(other, interval).expect("they are independent")
            };
            let context = bounds.iter().zip(&at).skip(1).fold(bounds[0].clone(), beside);
            least.extend(holds(&context.fill(at[0])).then_some(point));
        }
    }
    least.iter().map(|point| intervals(point)).collect()
}

/// A lasso or a log in its plainest form.
#[derive(Clone, Debug)]
pub struct Word {
    /// The atoms' values at each position.
    pub rows: Vec<[Truth; ATOMS]>,
    /// The position that follows the last, if it is a lasso.
    pub loop_start: Option<usize>,
}

impl Word {
    /// A lasso of up to `longest` positions, all known.
    pub fn lasso(rng: &mut Rng, longest: usize) -> Self {
        // Skewed atoms give the long runs that wide intervals are about.
        let odds = [(); ATOMS].map(|()| [0.03, 0.3, 0.5, 0.7, 0.97][rng.usize(0..5)]);
        let rows: Vec<_> =
            (0..rng.usize(1..=longest)).map(|_| odds.map(|odds| (rng.f64() < odds).into())).collect();
        Self { loop_start: Some(rng.usize(0..rows.len())), rows }
    }

    /// A lasso or a log, sometimes with unknown cells.
    pub fn any(rng: &mut Rng, longest: usize) -> Self {
        let mut word = Self::lasso(rng, longest);
        word.loop_start = word.loop_start.filter(|_| rng.bool());
        if rng.u8(0..3) == 0 {
            word.rows
                .iter_mut()
                .flatten()
                .filter(|_| rng.u8(0..8) == 0)
                .for_each(|cell| *cell = Truth::Unknown);
        }
        word
    }

    /// The formula's value by the defining semantics.
    pub fn truth(&self, formula: &Formula<usize>) -> Truth {
        let value = |&atom: &usize, position: usize| self.rows[position][atom];
        match self.loop_start {
            Some(start) => {
                let period = NonZeroUsize::new(self.rows.len() - start).expect("the loop is not empty");
                semantics::on_lasso(formula, start, period, value)
            }
            None => semantics::on_log(formula, self.rows.len(), value),
        }
        .expect("test formulas are small")
    }
}
