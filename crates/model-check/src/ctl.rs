mod algebra;

use std::collections::VecDeque;
use std::ops::Not;

use certes_mtl_core::{Formula, Interval, Node, Polarity, Subformula, Temporal};

pub(crate) use self::algebra::CtlAlgebra;
#[cfg(feature = "bdd")]
pub(crate) use self::algebra::next;

/// Which runs a CTL operator speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// `A`: every fair run from here.
    All,
    /// `E`: some fair run from here.
    Exists,
}

impl Not for Quantifier {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::All { Self::Exists } else { Self::All }
    }
}

/// A CTL formula whose operators may have intervals.
///
/// ```
/// use certes_model_check::mtl::Interval;
/// use certes_model_check::{Ctl, Quantifier::{All, Exists}};
///
/// // AG EF home: the machine can always get back.
/// let resettable = Ctl::atom("home").eventually(Exists, Interval::ALL).always(All, Interval::ALL);
/// assert_eq!(resettable.atoms().count(), 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ctl<A> {
    formula: Formula<A>,
    /// One for each node of `formula`. Those of Boolean nodes mean nothing.
    quantifiers: VecDeque<Quantifier>,
}

impl<A> Ctl<A> {
    /// `TRUE` or `FALSE`.
    pub fn constant(value: bool) -> Self {
        Self { formula: Formula::constant(value), quantifiers: [Quantifier::All].into() }
    }

    /// A predicate on states.
    pub fn atom(atom: A) -> Self {
        Self { formula: Formula::atom(atom), quantifiers: [Quantifier::All].into() }
    }

    fn unary(mut self, quantifier: Quantifier, build: impl FnOnce(Formula<A>) -> Formula<A>) -> Self {
        self.quantifiers.push_back(quantifier);
        Self { formula: build(self.formula), ..self }
    }

    fn binary(
        mut self,
        quantifier: Quantifier,
        mut right: Self,
        build: impl FnOnce(Formula<A>, Formula<A>) -> Formula<A>,
    ) -> Self {
        // The shorter list moves, or a chain that grows to the right would take quadratic time.
        if self.quantifiers.len() < right.quantifiers.len() {
            self.quantifiers.drain(..).rev().for_each(|own| right.quantifiers.push_front(own));
            self.quantifiers = right.quantifiers;
        } else {
            self.quantifiers.append(&mut right.quantifiers);
        }
        self.unary(quantifier, |left| build(left, right.formula))
    }

    /// `self & right`.
    #[must_use]
    pub fn and(self, right: Self) -> Self {
        self.binary(Quantifier::All, right, Formula::and)
    }

    /// `self | right`.
    #[must_use]
    pub fn or(self, right: Self) -> Self {
        self.binary(Quantifier::All, right, Formula::or)
    }

    /// `self -> right`.
    #[must_use]
    pub fn implies(self, right: Self) -> Self {
        self.binary(Quantifier::All, right, Formula::implies)
    }

    /// `self <-> right`.
    #[must_use]
    pub fn iff(self, right: Self) -> Self {
        self.binary(Quantifier::All, right, Formula::iff)
    }

    /// `AX self` or `EX self`.
    #[must_use]
    pub fn next(self, quantifier: Quantifier) -> Self {
        self.unary(quantifier, Formula::next)
    }

    /// `AF self` or `EF self`.
    #[must_use]
    pub fn eventually(self, quantifier: Quantifier, interval: Interval) -> Self {
        self.unary(quantifier, |operand| operand.eventually(interval))
    }

    /// `AG self` or `EG self`.
    #[must_use]
    pub fn always(self, quantifier: Quantifier, interval: Interval) -> Self {
        self.unary(quantifier, |operand| operand.always(interval))
    }

    /// `A[self U right]` or `E[self U right]`, which needs `self` from offset 0.
    #[must_use]
    pub fn until(self, quantifier: Quantifier, interval: Interval, right: Self) -> Self {
        self.binary(quantifier, right, |left, right| left.until_from_zero(interval, right))
    }

    /// Every occurrence of an atom, from left to right.
    pub fn atoms(&self) -> impl Iterator<Item = &A> {
        self.formula.atoms()
    }
}

impl<A: Clone> Ctl<A> {
    /// A formula such that any fair run that violates it shows this one false. An operator whose
    /// failure takes more than one run to show is taken to hold.
    pub(crate) fn shown_by_one_run(&self) -> Formula<A> {
        let polarities = self.formula.polarities();
        let mut stack: Vec<Formula<A>> = Vec::new();
        for at in self.formula.subformulas() {
            let operands = stack.split_off(stack.len() - at.node().arity());
            let polarity = polarities[at.index()];
            let is_shown = match at.node() {
                Node::Iff => {
                    polarity.is_none() || operands.iter().all(|operand| operand.temporal_depth() == 0)
                }
                node if node.is_temporal() => polarity.is_none_or(|polarity| {
                    (polarity == Polarity::Positive) == (self.quantifiers[at.index()] == Quantifier::All)
                }),
                _ => true,
            };
            let kept = Formula::apply(at.node().clone(), operands).filter(|_| is_shown);
            stack.push(kept.unwrap_or(Formula::constant(polarity == Some(Polarity::Positive))));
        }
        stack.pop().unwrap_or(Formula::constant(true))
    }

    /// The same property as a formula about all fair runs, if its form shows that it is one.
    pub(crate) fn as_linear(&self) -> Option<Formula<A>> {
        /// What a subformula amounts to.
        #[derive(Clone, Copy, PartialEq)]
        enum Reading {
            State,
            AllRuns,
            SomeRun,
            Branching,
        }
        use Reading::{AllRuns, Branching, SomeRun, State};
        let mut readings = Vec::with_capacity(self.formula.size());
        for at in self.formula.subformulas() {
            let operands = Vec::from_iter(at.operands().map(|operand| readings[operand.index()]));
            let own = if self.quantifiers[at.index()] == Quantifier::All { AllRuns } else { SomeRun };
            let are_states = operands.iter().all(|&operand| operand == State);
            readings.push(match (at.node(), &operands[..]) {
                (node, _) if are_states && node.is_temporal() => own,
                _ if are_states => State,
                (Node::Not, [SomeRun]) | (Node::And, [State | AllRuns, State | AllRuns]) => AllRuns,
                (Node::Or | Node::Implies, [State, AllRuns]) | (Node::Or, [AllRuns, State]) => AllRuns,
                (Node::Next | Node::Timed(Temporal::Always, _), [AllRuns]) if own == AllRuns => AllRuns,
                _ => Branching,
            });
        }
        matches!(readings.last(), Some(State | AllRuns)).then(|| self.formula.clone())
    }

    /// Changes the last operand of each temporal operator, from the inside out.
    pub(crate) fn map_targets(&self, change: impl Fn(Quantifier, Self) -> Self) -> Self {
        let mut stack: Vec<Self> = Vec::new();
        for at in self.formula.subformulas() {
            let quantifier = self.quantifiers[at.index()];
            let mut operands = stack.split_off(stack.len() - at.node().arity());
            if at.node().is_temporal() {
                let target = operands.pop();
                operands.extend(target.map(|target| change(quantifier, target)));
            }
            let mut quantifiers =
                VecDeque::from_iter(operands.iter().flat_map(|each| &each.quantifiers).copied());
            quantifiers.push_back(quantifier);
            let formula = Formula::apply(at.node().clone(), operands.into_iter().map(|each| each.formula));
            stack.extend(formula.map(|formula| Self { formula, quantifiers }));
        }
        stack.pop().expect("a formula has a root")
    }

    /// For each implication that the formula demands of all runs, the formula that its left side
    /// never holds there.
    pub(crate) fn silent_triggers(&self) -> impl Iterator<Item = Self> {
        self.formula.conditions().into_iter().filter_map(|condition| {
            let mut silent = !self.part(condition.operands().next()?);
            for (above, _) in condition.ancestors().into_iter().rev() {
                silent = match *above.node() {
                    _ if self.quantifiers[above.index()] == Quantifier::Exists => return None,
                    Node::Next => silent.next(Quantifier::All),
                    Node::Timed(_, interval) => silent.always(Quantifier::All, interval),
                    _ => silent,
                };
            }
            Some(silent)
        })
    }

    /// `p`, if this is `AG p`.
    #[cfg(any(feature = "bdd", feature = "smt"))]
    pub(crate) fn under_always(&self) -> Option<Self> {
        let root = self.formula.root();
        let is_always = matches!(root.node(), Node::Timed(Temporal::Always, Interval::ALL));
        let operand =
            root.operands().next().filter(|_| is_always && self.quantifiers[root.index()] == Quantifier::All);
        operand.map(|operand| self.part(operand))
    }

    /// Whether this is `AG p`, with no temporal operator in `p`.
    #[cfg(feature = "smt")]
    pub(crate) fn is_invariant(&self) -> bool {
        self.under_always().is_some() && self.formula.temporal_depth() == 1
    }

    fn part(&self, at: Subformula<'_, A>) -> Self {
        let formula = at.to_formula();
        Self {
            quantifiers: self
                .quantifiers
                .range(at.index() + 1 - formula.size()..=at.index())
                .copied()
                .collect(),
            formula,
        }
    }
}

impl<A> Not for Ctl<A> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Quantifier::All, Not::not)
    }
}
