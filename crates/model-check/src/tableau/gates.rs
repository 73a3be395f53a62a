//! A formula's negation as a shared circuit in negation normal form, with every interval split into a
//! delay and a width.
//!
//! This lowering is the engines' own. Counterexamples are replayed by `certes-lasso`, which does not
//! use it.

use std::hash::Hash;

use certes_mtl_core::{Context, Formula, Node, Polarity, Side, Subformula, Temporal};
use indexmap::IndexSet;

/// Operands are indices of earlier gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    Constant(bool),
    Literal {
        atom: usize,
        positive: bool,
    },
    And(usize, usize),
    Or(usize, usize),
    /// The operand holds this many steps later, at least one.
    Later(u64, usize),
    Until(usize, usize, Width),
    Release(usize, usize, Width),
    /// The operand held this many steps earlier. Before position 0 the value is `weak`.
    Earlier {
        steps: u64,
        operand: usize,
        weak: bool,
    },
    Since(usize, usize, Width),
    Trigger(usize, usize, Width),
    /// In a model's own time: an until or a release starts at the first position that is this much later, with
    /// what is then left of its width.
    Delayed(u64, usize),
    /// Its mirror image, over a since or a trigger.
    Aged(u64, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Width {
    Steps(u64),
    Infinite,
    /// The hole, whose width the [`Mode`] stands in for.
    Hole,
}

/// How the automaton treats the hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// There is none: every interval is counted.
    Counted,
    /// The hole [arises once](arises_once). It may last any number of steps, and a
    /// longest or shortest path then finds the extreme with no counter at all.
    Measured,
    /// Each copy of the hole lasts to the end of the next block, where the run is cut into blocks that
    /// can each be made as long as we like. This is the alternating-colour technique of Kupferman,
    /// Piterman and Vardi ("From Liveness to Promptness").
    Coloured,
}

#[derive(Debug)]
pub(crate) struct Gates<A> {
    pub(crate) gates: IndexSet<Gate>,
    pub(crate) atoms: IndexSet<A>,
    pub(crate) root: usize,
    pub(crate) mode: Mode,
    /// Whether intervals count the durations of steps, and not steps.
    pub(crate) is_clocked: bool,
    /// The indices of the subformulas that the mode is about, in order.
    holes: Vec<usize>,
}

const FALSE: usize = 0;
const TRUE: usize = 1;

impl Gate {
    pub(crate) fn operands(self) -> impl Iterator<Item = usize> {
        let pair = match self {
            Self::Constant(_) | Self::Literal { .. } => [None, None],
            Self::Later(_, operand)
            | Self::Earlier { operand, .. }
            | Self::Delayed(_, operand)
            | Self::Aged(_, operand) => [Some(operand), None],
            Self::And(p, q)
            | Self::Or(p, q)
            | Self::Until(p, q, _)
            | Self::Release(p, q, _)
            | Self::Since(p, q, _)
            | Self::Trigger(p, q, _) => [Some(p), Some(q)],
        };
        pair.into_iter().flatten()
    }

    pub(crate) fn is_past(self) -> bool {
        matches!(self, Self::Earlier { .. } | Self::Since(..) | Self::Trigger(..) | Self::Aged(..))
    }
}

impl<A: Clone + Eq + Hash> Gates<A> {
    /// Every interval is counted, in steps.
    pub(crate) fn violating(formula: &Formula<A>) -> Self {
        Self::violating_in(formula, false)
    }

    pub(crate) fn violating_in(formula: &Formula<A>, is_clocked: bool) -> Self {
        Self::new(formula, Mode::Counted, Vec::new(), is_clocked)
    }

    pub(crate) fn around(context: &Context<A>, mode: Mode) -> Self {
        Self::around_in(context, mode, false)
    }

    pub(crate) fn around_in(context: &Context<A>, mode: Mode, is_clocked: bool) -> Self {
        let mut holes = Vec::from_iter(context.holes().map(|(at, _)| at.index()));
        holes.sort_unstable();
        Self::new(context.formula(), mode, holes, is_clocked)
    }

    fn new(formula: &Formula<A>, mode: Mode, holes: Vec<usize>, is_clocked: bool) -> Self {
        let gates = IndexSet::from([Gate::Constant(false), Gate::Constant(true)]);
        let mut circuit = Self { gates, atoms: IndexSet::new(), root: FALSE, mode, is_clocked, holes };
        circuit.root = circuit.violation_of(formula);
        circuit
    }

    /// Adds the gate which says that another formula holds. That has no hole.
    #[cfg(feature = "smt")]
    pub(crate) fn add_holding(&mut self, formula: &Formula<A>) -> usize {
        self.holes.clear();
        self.violation_of(&!formula.clone())
    }

    fn violation_of(&mut self, formula: &Formula<A>) -> usize {
        // For each subformula, the gates that say it holds and that it fails.
        let mut built: Vec<[usize; 2]> = Vec::with_capacity(formula.size());
        for (at, polarity) in formula.subformulas().zip(formula.polarities()) {
            let p = at.operands().next().map_or([TRUE, FALSE], |operand| built[operand.index()]);
            let q = at.operands().next_back().map_or([TRUE, FALSE], |operand| built[operand.index()]);
            // A violation shows a positive subformula to fail and a negative one to hold. The other gate is never read.
            let holds = if polarity == Some(Polarity::Positive) { FALSE } else { self.lower(at, true, p, q) };
            let fails =
                if polarity == Some(Polarity::Negative) { FALSE } else { self.lower(at, false, p, q) };
            built.push([holds, fails]);
        }
        built[formula.root().index()][1]
    }

    /// The gate which says that a subformula holds, or that it fails. `p` and `q` are both gates of each operand.
    fn lower(&mut self, at: Subformula<'_, A>, holds: bool, p: [usize; 2], q: [usize; 2]) -> usize {
        let same = usize::from(!holds);
        let opposite = usize::from(holds);
        match *at.node() {
            Node::Constant(value) => usize::from(value == holds),
            Node::Atom(ref atom) => {
                let atom = self.atoms.insert_full(atom.clone()).0;
                self.gate(Gate::Literal { atom, positive: holds })
            }
            Node::First => self.gate(Gate::Earlier { steps: 1, operand: usize::from(!holds), weak: holds }),
            Node::Last => usize::from(!holds),
            Node::Not => p[opposite],
            Node::And => self.junction(holds, p[same], q[same]),
            Node::Or => self.junction(!holds, p[same], q[same]),
            Node::Implies => self.junction(!holds, p[opposite], q[same]),
            Node::Iff => {
                let with = self.junction(true, p[0], q[same]);
                let without = self.junction(true, p[1], q[opposite]);
                self.junction(false, with, without)
            }
            Node::Next => self.later(1, p[same]),
            Node::Previous => self.gate(Gate::Earlier { steps: 1, operand: p[same], weak: !holds }),
            Node::WeakPrevious => self.gate(Gate::Earlier { steps: 1, operand: p[same], weak: holds }),
            Node::Rise | Node::Fall => {
                let (now, before) =
                    if matches!(at.node(), Node::Rise) { (same, opposite) } else { (opposite, same) };
                let before = self.gate(Gate::Earlier { steps: 1, operand: p[before], weak: !holds });
                self.junction(holds, p[now], before)
            }
            Node::Timed(operator, interval) => {
                let operator = if holds { operator } else { operator.dual() };
                // `F q` is `TRUE U q`, and `G q` is `FALSE R q`.
                let p = if operator.is_binary() { p[same] } else { usize::from(operator.is_existential()) };
                let width = match self.holes.binary_search(&at.index()) {
                    Ok(_) => Width::Hole,
                    Err(_) => interval.width().map_or(Width::Infinite, Width::Steps),
                };
                if operator.joins_operands() {
                    let both = self.junction(operator.is_existential(), p, q[same]);
                    return self.timed(operator, interval.lower(), width, q[same], both);
                }
                self.timed(operator, interval.lower(), width, p, q[same])
            }
        }
    }

    fn timed(&mut self, operator: Temporal, lower: u64, width: Width, p: usize, q: usize) -> usize {
        let existential = operator.is_existential();
        let window = match (operator.is_past(), existential) {
            // With a clock, several positions may share a time, and a later interval may have none.
            _ if !self.is_clocked && width == Width::Steps(0) => q,
            _ if q <= TRUE && (!self.is_clocked || lower == 0) => q,
            (false, true) => self.gate(Gate::Until(p, q, width)),
            (false, false) => self.gate(Gate::Release(p, q, width)),
            (true, true) => self.gate(Gate::Since(p, q, width)),
            (true, false) => self.gate(Gate::Trigger(p, q, width)),
        };
        if lower == 0 {
            return window;
        }
        if operator.is_past() {
            let earlier = Gate::Earlier { steps: lower, operand: window, weak: !existential };
            return self.gate(if self.is_clocked { Gate::Aged(lower, window) } else { earlier });
        }
        let delayed =
            if self.is_clocked { self.gate(Gate::Delayed(lower, window)) } else { self.later(lower, window) };
        if !operator.counts_from_zero() {
            return delayed;
        }
        // The textbook until also needs its left operand during the delay.
        let (meanwhile, absent) =
            if existential { (Temporal::Always, FALSE) } else { (Temporal::Eventually, TRUE) };
        let meanwhile = self.timed(meanwhile, 0, Width::Steps(lower - 1), absent, p);
        self.junction(existential, meanwhile, delayed)
    }

    fn later(&mut self, steps: u64, operand: usize) -> usize {
        if operand <= TRUE { operand } else { self.gate(Gate::Later(steps, operand)) }
    }

    fn junction(&mut self, is_and: bool, p: usize, q: usize) -> usize {
        let low = p.min(q);
        let high = p.max(q);
        match low {
            _ if low == high => low,
            TRUE if is_and => high,
            FALSE if !is_and => high,
            FALSE | TRUE => low,
            _ => self.gate(if is_and { Gate::And(low, high) } else { Gate::Or(low, high) }),
        }
    }

    fn gate(&mut self, gate: Gate) -> usize {
        self.gates.insert_full(gate).0
    }
}

impl<A> Gates<A> {
    /// For each gate, whether a run must show it at no position, at one, or perhaps at more, to show `root` once.
    pub(crate) fn demands(&self, root: usize) -> Vec<u8> {
        /// The demand for a gate that a run may have to show at more than one position.
        const MANY: u8 = 2;
        // Demands flow from the root down. A gate that holds over a stretch asks for its operand many times.
        let mut demands = vec![0_u8; self.gates.len()];
        demands[root] = 1;
        for (index, &gate) in self.gates.iter().enumerate().rev() {
            for (side, operand) in gate.operands().enumerate() {
                let is_once = matches!(
                    (gate, side),
                    (Gate::And(..) | Gate::Or(..) | Gate::Later(..), _) | (Gate::Until(..), 1)
                );
                let passed_down = if is_once { demands[index] } else { demands[index] * MANY };
                demands[operand] = (demands[operand] + passed_down).min(MANY);
            }
        }
        demands
    }

    /// For each gate, whether it is a release with no end or lies under one, and so may be owed for ever.
    #[cfg(feature = "smt")]
    pub(crate) fn standing(&self) -> Vec<bool> {
        let mut standing = vec![false; self.gates.len()];
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if standing[index] || matches!(gate, Gate::Release(.., Width::Infinite)) {
                gate.operands().chain([index]).for_each(|each| standing[each] = true);
            }
        }
        standing
    }

    /// Whether the root is a conjunction with a release that has no end, as that of `G p -> q` is.
    #[cfg(feature = "smt")]
    pub(crate) fn has_assumption(&self) -> bool {
        let mut is_conjunct = vec![false; self.gates.len()];
        for (index, gate) in self.gates.iter().enumerate().rev() {
            match gate {
                Gate::And(..) if index == self.root || is_conjunct[index] => {
                    gate.operands().for_each(|operand| is_conjunct[operand] = true);
                }
                Gate::Release(.., Width::Infinite) if is_conjunct[index] => return true,
                _ => {}
            }
        }
        false
    }

    /// Which gates the root depends on.
    pub(crate) fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.gates.len()];
        used[self.root] = true;
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if used[index] {
                gate.operands().for_each(|operand| used[operand] = true);
            }
        }
        used
    }
}

/// For each subformula, whether a violation of the formula has to show its value at one position only.
fn arises_once<A>(formula: &Formula<A>) -> Vec<bool> {
    let polarities = formula.polarities();
    let mut once = vec![true; formula.size()];
    for at in formula.subformulas().rev() {
        for (side, operand) in [Side::Left, Side::Right].into_iter().zip(at.operands()) {
            once[operand.index()] = once[at.index()]
                && match (at.node(), polarities[at.index()]) {
                    (Node::Not | Node::And | Node::Or | Node::Implies | Node::Next, _) => true,
                    (Node::Timed(operator, _), Some(polarity)) => {
                        let shown = operator.under(!polarity);
                        shown.is_existential()
                            && !shown.is_past()
                            && !shown.joins_operands()
                            && (side == Side::Right || !shown.is_binary())
                    }
                    _ => false,
                };
        }
    }
    once
}

/// The operator to measure: the `preferred` one if it arises once, and otherwise the widest that does.
pub(crate) fn measured_hole<A: Clone>(formula: &Formula<A>, preferred: Option<usize>) -> Option<Context<A>> {
    let once = arises_once(formula);
    let worth = |at: &Subformula<'_, A>| match *at.node() {
        Node::Timed(operator, _) if operator.is_past() => None,
        Node::Timed(..) if Some(at.index()) == preferred => Some(u64::MAX),
        Node::Timed(_, interval) => interval.width().filter(|&width| width > 1),
        _ => None,
    };
    let best =
        formula.subformulas().filter(|at| once[at.index()] && worth(at).is_some()).max_by_key(worth)?;
    Context::new(formula.clone(), &best.path()).ok()
}

/// Whether measuring the context's hole tells of every width at once.
pub(crate) fn is_measurable<A: Clone>(context: &Context<A>) -> bool {
    context.holes().count() == 1
        && !context.operator().is_past()
        && arises_once(context.formula())[context.hole().index()]
}
