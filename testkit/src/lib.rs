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
        13 => [Node::Previous, Node::WeakPrevious][rng.usize(0..2)],
        14..=17 => Node::Timed(Temporal::ALL[rng.usize(0..2)], interval(rng)),
        _ => Node::Timed(Temporal::ALL[rng.usize(0..Temporal::ALL.len())], interval(rng)),
    };
    let operands: Vec<_> = (0..node.arity()).map(|_| formula(rng, depth - 1)).collect();
    Formula::apply(node, operands).expect("the arity is right")
}

/// A formula at most `depth` deep, with a hole anywhere that one can be.
pub fn context(rng: &mut Rng, depth: usize) -> Context<usize> {
    loop {
        let formula = formula(rng, depth);
        let holes = formula.subformulas().filter_map(|at| Context::new(formula.clone(), &at.path()).ok());
        if let Some(context) = rng.choice(holes.collect::<Vec<_>>()) {
            return context;
        }
    }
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
