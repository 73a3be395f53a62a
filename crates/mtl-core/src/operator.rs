use std::ops::Not;

use crate::{Direction, Interval, Side};

/// One node of a formula, without its operands.
///
/// The list is closed on purpose: an engine that matches on it should fail to compile, not fall into
/// a catch-all arm, if the logic ever changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<A> {
    /// `TRUE` or `FALSE`.
    Constant(bool),
    /// A predicate of the user's.
    Atom(A),
    /// `first()`: the first state or row. In time, it holds until the second row, whatever the tick.
    First,
    /// `last()`: the last row of a log. A run that never ends has none.
    Last,
    /// `!p`.
    Not,
    /// `p & q`.
    And,
    /// `p | q`.
    Or,
    /// `p -> q`.
    Implies,
    /// `p <-> q`.
    Iff,
    /// `X p`: `p` at the next position.
    Next,
    /// `Y p`: there is a previous position, and `p` held there.
    Previous,
    /// `Z p`: if there is a previous position, `p` held there.
    WeakPrevious,
    /// `rise(p)`: `p` has just become true. In steps that is `p & Y !p`, and in time the instant of the change.
    Rise,
    /// `fall(p)`, which is `rise(!p)`.
    Fall,
    /// An operator with an interval.
    Timed(Temporal, Interval),
}

/// An operator that has an interval `[a,b]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Temporal {
    /// `F q`: `q` at some offset in the interval.
    Eventually,
    /// `G q`: `q` at every offset in the interval.
    Always,
    /// `p U q`: `q` at some offset `i` in the interval, and `p` from offset `a` until just before `i`.
    Until,
    /// `p R q`, which is `!(!p U !q)`: the releaser is on the left.
    Release,
    /// `p U0 q`, the textbook until: as [`Until`](Self::Until), but `p` is needed from offset 0.
    UntilFromZero,
    /// `p R0 q`, which is `!(!p U0 !q)`.
    ReleaseFromZero,
    /// `O q`: `F` into the past.
    Once,
    /// `H q`: `G` into the past. Offsets before position 0 do not count.
    Historically,
    /// `p S q`: `U` into the past.
    Since,
    /// `p T q`, which is `!(!p S !q)`.
    Trigger,
    /// `p W q`: `p U q`, or else `p` at every offset in the interval. It is `q R (p | q)`.
    WeakUntil,
    /// `p M q`, which is `!(!p W !q)` and `q U (p & q)`.
    StrongRelease,
}

/// Whether a subformula stands under an even or an odd number of negations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polarity {
    /// Making the subformula true more often can only help the formula.
    Positive,
    /// Making the subformula true more often can only harm the formula.
    Negative,
}

impl Not for Polarity {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Positive => Self::Negative,
            Self::Negative => Self::Positive,
        }
    }
}

impl Temporal {
    /// Every operator.
    pub const ALL: [Temporal; 12] = [
        Self::Eventually,
        Self::Always,
        Self::Until,
        Self::Release,
        Self::UntilFromZero,
        Self::ReleaseFromZero,
        Self::Once,
        Self::Historically,
        Self::Since,
        Self::Trigger,
        Self::WeakUntil,
        Self::StrongRelease,
    ];

    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eventually => "F",
            Self::Always => "G",
            Self::Until => "U",
            Self::Release => "R",
            Self::UntilFromZero => "U0",
            Self::ReleaseFromZero => "R0",
            Self::Once => "O",
            Self::Historically => "H",
            Self::Since => "S",
            Self::Trigger => "T",
            Self::WeakUntil => "W",
            Self::StrongRelease => "M",
        }
    }

    /// The operator that a negation leaves behind when it is pushed through this one.
    #[must_use]
    pub fn dual(self) -> Self {
        match self {
            Self::Eventually => Self::Always,
            Self::Always => Self::Eventually,
            Self::Until => Self::Release,
            Self::Release => Self::Until,
            Self::UntilFromZero => Self::ReleaseFromZero,
            Self::ReleaseFromZero => Self::UntilFromZero,
            Self::Once => Self::Historically,
            Self::Historically => Self::Once,
            Self::Since => Self::Trigger,
            Self::Trigger => Self::Since,
            Self::WeakUntil => Self::StrongRelease,
            Self::StrongRelease => Self::WeakUntil,
        }
    }

    /// What the operator is in negation normal form, where it has this polarity.
    #[must_use]
    pub fn under(self, polarity: Polarity) -> Self {
        if polarity == Polarity::Positive { self } else { self.dual() }
    }

    /// Whether it has two operands.
    pub fn is_binary(self) -> bool {
        !matches!(self, Self::Eventually | Self::Always | Self::Once | Self::Historically)
    }

    /// Whether it looks back.
    pub fn is_past(self) -> bool {
        matches!(self, Self::Once | Self::Historically | Self::Since | Self::Trigger)
    }

    /// Whether it asks for some offset in its interval, not for all of them.
    pub fn is_existential(self) -> bool {
        matches!(
            self,
            Self::Eventually
                | Self::Until
                | Self::UntilFromZero
                | Self::Once
                | Self::Since
                | Self::StrongRelease
        )
    }

    /// Whether it is `W` or `M`. They are `R` and `U` with the right operand on the left, and both on the right.
    pub fn joins_operands(self) -> bool {
        matches!(self, Self::WeakUntil | Self::StrongRelease)
    }

    /// Whether its left operand counts from offset 0, not from the lower bound.
    pub fn counts_from_zero(self) -> bool {
        matches!(self, Self::UntilFromZero | Self::ReleaseFromZero)
    }

    /// How its right bound moves to make it weaker.
    pub fn direction(self) -> Direction {
        if self.is_existential() { Direction::Extend } else { Direction::Contract }
    }
}

impl<A> Node<A> {
    /// The number of operands.
    pub fn arity(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Atom(_) | Self::First | Self::Last => 0,
            Self::Not | Self::Next | Self::Previous | Self::WeakPrevious | Self::Rise | Self::Fall => 1,
            Self::And | Self::Or | Self::Implies | Self::Iff => 2,
            Self::Timed(operator, _) => 1 + usize::from(operator.is_binary()),
        }
    }

    /// Whether it speaks of other positions than the present one.
    pub fn is_temporal(&self) -> bool {
        matches!(
            self,
            Self::First
                | Self::Last
                | Self::Next
                | Self::Previous
                | Self::WeakPrevious
                | Self::Rise
                | Self::Fall
                | Self::Timed(..)
        )
    }

    /// The polarity of an operand when this node has `polarity`. Operands of `<->` and of edges have both: `None`.
    pub fn operand_polarity(&self, side: Side, polarity: Polarity) -> Option<Polarity> {
        match (self, side) {
            (Self::Iff | Self::Rise | Self::Fall, _) => None,
            (Self::Not, _) | (Self::Implies, Side::Left) => Some(!polarity),
            _ => Some(polarity),
        }
    }

    pub(crate) fn try_map<'a, B, E>(&'a self, map: impl FnOnce(&'a A) -> Result<B, E>) -> Result<Node<B>, E> {
        Ok(match self {
            Self::Atom(atom) => Node::Atom(map(atom)?),
            Self::Constant(value) => Node::Constant(*value),
            Self::First => Node::First,
            Self::Last => Node::Last,
            Self::Not => Node::Not,
            Self::And => Node::And,
            Self::Or => Node::Or,
            Self::Implies => Node::Implies,
            Self::Iff => Node::Iff,
            Self::Next => Node::Next,
            Self::Previous => Node::Previous,
            Self::WeakPrevious => Node::WeakPrevious,
            Self::Rise => Node::Rise,
            Self::Fall => Node::Fall,
            Self::Timed(operator, interval) => Node::Timed(*operator, *interval),
        })
    }
}
