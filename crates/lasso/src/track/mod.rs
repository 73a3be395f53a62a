//! Temporal operators on whole rows of values at once.
//!
//! A row holds either truth values or the bounds that a hole needs. Both are chains with an "and" and
//! an "or", so one set of operators serves markings and weakening alike.

mod bits;
mod needs;
mod packed;
mod runs;

use std::ops::Range;

pub(crate) use bits::Bits;
use certes_mtl_core::{Interval, Node, Temporal};
pub(crate) use needs::Needs;
pub(crate) use runs::Runs;

/// How many positions are stored, and what follows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) len: usize,
    pub(crate) loop_start: Option<usize>,
}

impl Shape {
    /// The stored position that a time is, if any.
    pub(crate) fn position(self, time: u64) -> Option<usize> {
        match self.loop_start {
            _ if time < self.len as u64 => Some(time as usize),
            Some(start) => Some(start + ((time - start as u64) % (self.len - start) as u64) as usize),
            None => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Junction {
    And,
    Or,
}

impl Junction {
    pub(crate) fn of(operator: Temporal) -> Self {
        if operator.is_existential() { Self::Or } else { Self::And }
    }

    /// What a Boolean connective, or its negation, is in negation normal form.
    pub(crate) fn of_node<A>(node: &Node<A>, negated: bool) -> Option<Self> {
        let junction = match node {
            Node::And => Self::And,
            Node::Or | Node::Implies => Self::Or,
            _ => return None,
        };
        Some(if negated { junction.dual() } else { junction })
    }

    pub(crate) fn dual(self) -> Self {
        if self == Self::And { Self::Or } else { Self::And }
    }
}

/// A value for each position.
pub(crate) trait Track: Clone {
    type Value: Copy + PartialEq;

    fn value(truth: bool) -> Self::Value;
    fn filled(len: usize, value: Self::Value) -> Self;
    fn len(&self) -> usize;
    fn get(&self, position: usize) -> Self::Value;
    fn slice(&self, range: Range<usize>) -> Self;
    fn append(&mut self, other: &Self);
    fn truncate(&mut self, len: usize);
    fn reverse(&mut self);
    fn combine(&mut self, other: &Self, junction: Junction);
    /// Joins each value with the `width` after it, as far as there are any.
    fn window(&mut self, width: usize, junction: Junction);
    /// Turns `q` into `p U q` for `Or` and `p R q` for `And`, given the value past the end.
    fn sweep(&mut self, p: Option<&Self>, junction: Junction, after: Self::Value);
}

/// The `count` values from time `from` on. `tail` lies past the end of a log.
pub(crate) fn read<T: Track>(track: &T, shape: Shape, from: u64, count: usize, tail: bool) -> T {
    let first = shape.position(from).unwrap_or(shape.len);
    let mut values = track.slice(first..shape.len.min(first + count));
    let missing = count - values.len();
    if missing > 0 {
        let mut rest = match shape.loop_start {
            Some(start) => track.slice(start..shape.len.min(start + missing)),
            None => T::filled(missing, T::value(tail)),
        };
        // The loop is repeated by doubling.
        while rest.len() < missing {
            rest.append(&rest.slice(0..rest.len().min(missing - rest.len())));
        }
        values.append(&rest);
    }
    values
}

pub(crate) fn shift<T: Track>(track: T, shape: Shape, steps: u64, tail: bool) -> T {
    if steps == 0 { track } else { read(&track, shape, steps, shape.len, tail) }
}

/// `F[0,width]` for `Or` and `G[0,width]` for `And`.
pub(crate) fn window<T: Track>(mut track: T, shape: Shape, width: u64, junction: Junction, tail: bool) -> T {
    // One turn of the loop, or one position past a log's end, shows all that a wider window would.
    let beyond = width.min(shape.loop_start.map_or(1, |start| shape.len - start) as u64) as usize;
    track.append(&read(&track, shape, shape.len as u64, beyond, tail));
    track.window(width.min(track.len() as u64) as usize, junction);
    track.truncate(shape.len);
    track
}

fn sweep<T: Track>(mut q: T, p: Option<&T>, shape: Shape, junction: Junction, tail: bool) -> T {
    let Some(start) = shape.loop_start else {
        q.sweep(p, junction, T::value(tail));
        return q;
    };
    // The first pass is exact at the loop's start. Sweeping is monotone and idempotent, so the second
    // can run on the first's result.
    let neutral = T::value(junction == Junction::And);
    q.sweep(p, junction, neutral);
    let at_start = q.get(start);
    if at_start != neutral {
        q.sweep(p, junction, at_start);
    }
    q
}

/// Moves a result for `[0,b-a]` to `[a,b]`.
pub(crate) fn delay<T: Track>(
    operator: Temporal,
    lower: u64,
    p: Option<T>,
    result: T,
    shape: Shape,
    tail: bool,
) -> T {
    let mut result = shift(result, shape, lower, tail);
    if let Some(p) = p
        && operator.counts_from_zero()
        && lower > 0
    {
        let junction = Junction::of(operator).dual();
        result.combine(&window(p, shape, lower - 1, junction, tail), junction);
    }
    result
}

/// The operands of the `R` or `U` that a `W` or an `M` is. Those of other operators stay as they are.
pub(crate) fn plain_operands<T: Track>(operator: Temporal, p: Option<T>, q: T) -> (Option<T>, T) {
    match p {
        Some(mut both) if operator.joins_operands() => {
            both.combine(&q, Junction::of(operator).dual());
            (Some(q), both)
        }
        p => (p, q),
    }
}

fn future<T: Track>(
    operator: Temporal,
    interval: Interval,
    p: Option<T>,
    q: T,
    shape: Shape,
    tail: bool,
) -> T {
    let junction = Junction::of(operator);
    let (p, q) = plain_operands(operator, p, q);
    let result = match (interval.width(), &p) {
        (None, _) => sweep(q, p.as_ref(), shape, junction, tail),
        (Some(width), None) => window(q, shape, width, junction, tail),
        (Some(width), Some(p)) => {
            // `p U[0,w] q` is `p U q` with `F[0,w] q`, since the first `q` serves both. `R` is the dual.
            let mut unbounded = sweep(q.clone(), Some(p), shape, junction, tail);
            unbounded.combine(&window(q, shape, width, junction, tail), junction.dual());
            unbounded
        }
    };
    delay(operator, interval.lower(), p, result, shape, tail)
}

/// The past is the future of the reversed row, with nothing beyond position 0.
fn past<T: Track>(operator: Temporal, interval: Interval, mut p: Option<T>, mut q: T) -> T {
    p.iter_mut().chain([&mut q]).for_each(T::reverse);
    let shape = Shape { len: q.len(), loop_start: None };
    let mut result = future(operator, interval, p, q, shape, !operator.is_existential());
    result.reverse();
    result
}

/// Applies a node, or its dual if `negated`, to operands that are in negation normal form already.
///
/// `open` is the value of an obligation that the end of a log cuts short. `p` is the left one of two
/// operands. Leaves, edges and `<->` are the caller's job.
pub(crate) fn apply<A, T: Track>(
    node: &Node<A>,
    negated: bool,
    p: Option<T>,
    mut q: T,
    shape: Shape,
    open: bool,
) -> T {
    match *node {
        Node::And | Node::Or | Node::Implies => {
            if let (Some(p), Some(junction)) = (p, Junction::of_node(node, negated)) {
                q.combine(&p, junction);
            }
            q
        }
        Node::Next => shift(q, shape, 1, open),
        Node::Previous | Node::WeakPrevious => {
            let mut result = T::filled(1, T::value(matches!(node, Node::WeakPrevious) != negated));
            result.append(&q);
            result.truncate(shape.len);
            result
        }
        Node::Timed(operator, interval) => match if negated { operator.dual() } else { operator } {
            operator if operator.is_past() => past(operator, interval, p, q),
            operator => future(operator, interval, p, q, shape, open || ends_with_log(operator, interval)),
        },
        Node::Not
        | Node::Iff
        | Node::Rise
        | Node::Fall
        | Node::Constant(_)
        | Node::Atom(_)
        | Node::First
        | Node::Last => q,
    }
}

/// Whether an operator of a normal form is an unbounded `G` or `R`.
pub(crate) fn ends_with_log(operator: Temporal, interval: Interval) -> bool {
    interval.upper().is_none() && !operator.is_existential()
}
