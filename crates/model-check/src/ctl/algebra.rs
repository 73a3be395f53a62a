//! The meaning of CTL, over any representation of sets of states.

use certes_mtl_core::{Interval, Node, Temporal};

use super::{Ctl, Quantifier};

/// A CTL formula in terms of the few operators that an engine implements on sets of states.
pub(crate) trait CtlAlgebra<A> {
    type Set: Clone;
    type Error;

    fn constant(&mut self, value: bool) -> Result<Self::Set, Self::Error>;
    fn atom(&mut self, atom: &A) -> Result<Self::Set, Self::Error>;
    fn not(&mut self, set: &Self::Set) -> Result<Self::Set, Self::Error>;
    fn and(&mut self, left: &Self::Set, right: &Self::Set) -> Result<Self::Set, Self::Error>;
    /// `EX`, over fair successors.
    fn some_next(&mut self, set: &Self::Set) -> Result<Self::Set, Self::Error>;
    /// `EG`, over fair runs.
    fn some_always(&mut self, set: &Self::Set) -> Result<Self::Set, Self::Error>;
    /// `p U[0,width] q`. The width is finite for [`Quantifier::All`].
    fn until(
        &mut self,
        quantifier: Quantifier,
        p: &Self::Set,
        q: &Self::Set,
        width: Option<u64>,
    ) -> Result<Self::Set, Self::Error>;
    fn same(left: &Self::Set, right: &Self::Set) -> bool;
}

impl<A> Ctl<A> {
    /// The states that satisfy the formula.
    pub(crate) fn evaluate<G: CtlAlgebra<A>>(&self, algebra: &mut G) -> Result<G::Set, G::Error> {
        let everywhere = algebra.constant(true)?;
        let mut stack: Vec<G::Set> = Vec::new();
        for (at, &quantifier) in self.formula.subformulas().zip(&self.quantifiers) {
            let operands = stack.split_off(stack.len() - at.node().arity());
            let (p, q) = (operands.first().unwrap_or(&everywhere), operands.last().unwrap_or(&everywhere));
            stack.push(match *at.node() {
                Node::Constant(value) => algebra.constant(value)?,
                Node::Atom(ref atom) => algebra.atom(atom)?,
                Node::Not => algebra.not(p)?,
                Node::And => algebra.and(p, q)?,
                Node::Or => algebra.not(p).and_then(|not_p| implies(algebra, &not_p, q))?,
                Node::Implies => implies(algebra, p, q)?,
                Node::Iff => {
                    let (forward, back) = (implies(algebra, p, q)?, implies(algebra, q, p)?);
                    algebra.and(&forward, &back)?
                }
                Node::Timed(Temporal::Eventually, interval) => {
                    until(algebra, quantifier, interval, &everywhere, q)?
                }
                Node::Timed(Temporal::Always, interval) => {
                    let broken = algebra.not(q)?;
                    until(algebra, !quantifier, interval, &everywhere, &broken)
                        .and_then(|set| algebra.not(&set))?
                }
                // The constructors build no other timed operator, and no past one.
                Node::Timed(_, interval) => until(algebra, quantifier, interval, p, q)?,
                Node::Next
                | Node::First
                | Node::Last
                | Node::Previous
                | Node::WeakPrevious
                | Node::Rise
                | Node::Fall => next(algebra, quantifier, q)?,
            });
        }
        Ok(stack.pop().unwrap_or(everywhere))
    }
}

fn implies<A, G: CtlAlgebra<A>>(algebra: &mut G, p: &G::Set, q: &G::Set) -> Result<G::Set, G::Error> {
    let not_q = algebra.not(q)?;
    algebra.and(p, &not_q).and_then(|broken| algebra.not(&broken))
}

pub(crate) fn next<A, G: CtlAlgebra<A>>(
    algebra: &mut G,
    quantifier: Quantifier,
    set: &G::Set,
) -> Result<G::Set, G::Error> {
    if quantifier == Quantifier::Exists {
        return algebra.some_next(set);
    }
    let outside = algebra.not(set)?;
    algebra.some_next(&outside).and_then(|escapes| algebra.not(&escapes))
}

fn until<A, G: CtlAlgebra<A>>(
    algebra: &mut G,
    quantifier: Quantifier,
    interval: Interval,
    p: &G::Set,
    q: &G::Set,
) -> Result<G::Set, G::Error> {
    let mut set = match (quantifier, interval.width()) {
        (Quantifier::All, None) => {
            let (not_p, not_q) = (algebra.not(p)?, algebra.not(q)?);
            let neither = algebra.and(&not_p, &not_q)?;
            let (stuck, never) =
                (algebra.until(Quantifier::Exists, &not_q, &neither, None)?, algebra.some_always(&not_q)?);
            let (not_stuck, sometime) = (algebra.not(&stuck)?, algebra.not(&never)?);
            algebra.and(&not_stuck, &sometime)?
        }
        (_, width) => algebra.until(quantifier, p, q, width)?,
    };
    // The sets repeat sooner or later, and Brent's method sees when, so a huge lower bound is cheap.
    let (mut remaining, mut saved, mut since_saved, mut window) = (interval.lower(), set.clone(), 0, 1);
    while remaining > 0 {
        set = next(algebra, quantifier, &set).and_then(|later| algebra.and(p, &later))?;
        (remaining, since_saved) = (remaining - 1, since_saved + 1);
        if G::same(&set, &saved) {
            remaining %= since_saved;
        } else if since_saved == window {
            (saved, since_saved, window) = (set.clone(), 0, 2 * window);
        }
    }
    Ok(set)
}
