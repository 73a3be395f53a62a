//! What the gates ask of some instants, whose times are unknowns.
//!
//! "At some time" gets a new unknown. "At all times" becomes a [`Span`], which is only asked at the instants that are
//! given to it. All that is asserted follows from the formulas, so if it cannot be met they cannot.

use std::rc::Rc;

use certes_base::deeper;
use certes_smt_bridge::{Function, Op, Session, Sort, Term, Value};
use indexmap::{IndexMap, IndexSet};
use num_traits::ToPrimitive;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::sketch::Sketch;
use super::{Circuit, restart};
use crate::system::smt::encode::{Encoder, Vectors};
use crate::system::smt::link::{GaveUp, Solved, is_satisfiable, switch};
use crate::tableau::{Gate, Width};

/// A question that needs more facts than this is left to the other engines.
const MOST_FACTS: usize = 200_000;

/// An unknown, plus so many steps, plus so many widths of the hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Time {
    /// Unknown 0 is the first position.
    pub(super) base: usize,
    pub(super) steps: i128,
    pub(super) holes: i128,
}

impl Time {
    pub(super) const START: Self = Self { base: 0, steps: 0, holes: 0 };

    pub(super) fn plus(self, steps: impl Into<i128>) -> Self {
        Self { steps: self.steps + steps.into(), ..self }
    }

    /// A width later, or with the `sign` -1 earlier. There is no such time if the width is infinite.
    pub(super) fn moved(self, width: Width, sign: i128) -> Option<Self> {
        match width {
            Width::Steps(steps) => Some(self.plus(sign * i128::from(steps))),
            Width::Hole => Some(Self { holes: self.holes + sign, ..self }),
            Width::Infinite => None,
        }
    }
}

/// That an atom has a value at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Literal {
    pub(super) atom: usize,
    pub(super) positive: bool,
    pub(super) time: Time,
}

/// Operands are indices of earlier facts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    NotAfter(Time, Time),
    Literal(Literal),
    All(Vec<usize>),
    /// What asks least comes first.
    Any(Vec<usize>),
    Span(usize),
}

/// That a gate holds at each position from one time to another, or for ever.
pub(super) struct Span {
    pub(super) gate: usize,
    pub(super) from: Time,
    pub(super) to: Option<Time>,
    /// The times at which it has been asked, each with the fact that it holds there or that the time lies outside.
    pub(super) asked: IndexMap<Time, usize, FxBuildHasher>,
}

pub(super) struct Instants<'a> {
    pub(super) circuit: Rc<Circuit<'a>>,
    pub(super) session: &'a mut Session,
    encoder: Encoder<'a>,
    /// Each with its term, and a measure of how much it asks.
    pub(super) facts: IndexMap<Fact, (Term, u32), FxBuildHasher>,
    pub(super) spans: Vec<Span>,
    /// The facts that must hold.
    pub(super) roots: Vec<usize>,
    unknowns: Vec<Term>,
    of_gates: FxHashMap<(usize, Time), usize>,
    /// The encoder's position for each time.
    positions: IndexSet<Time, FxBuildHasher>,
    /// The variables at positions that are tied to their signals.
    tied: FxHashSet<(usize, usize)>,
    /// What is still to be asserted.
    pending: Vec<Term>,
    /// So many of the facts have had their symbols declared.
    declared: usize,
}

impl<'a> Instants<'a> {
    pub(super) fn new(circuit: Rc<Circuit<'a>>, session: &'a mut Session) -> Solved<Self> {
        let part = circuit.part;
        restart(session);
        Ok(Self {
            encoder: Encoder::with(&part.problem.system.terms, Vectors::None),
            circuit,
            session,
            facts: IndexMap::default(),
            spans: Vec::new(),
            roots: Vec::new(),
            unknowns: vec![Term::int(0)],
            of_gates: FxHashMap::default(),
            positions: IndexSet::default(),
            tied: FxHashSet::default(),
            pending: Vec::new(),
            declared: 0,
        })
    }

    /// A way to meet all that has been asked, or else requirements that rule it out.
    pub(super) fn check(&mut self) -> Solved<Result<Sketch, Vec<usize>>> {
        let circuit = self.circuit.clone();
        let switches =
            Vec::from_iter((0..circuit.requirements.len()).map(|each| switch("requirement", each)));
        if self.roots.is_empty() {
            let violation = self.holds(circuit.gates.root, Time::START)?;
            self.demand(violation);
            for (&gate, switch) in circuit.requirements.iter().zip(&switches) {
                let fact = self.holds(gate, Time::START)?;
                self.roots.push(fact);
                self.pending.push(switch.implies(self.term(fact))?);
            }
        }
        self.session.assert(&Term::all(std::mem::take(&mut self.pending))?)?;
        let is_leaf = |(fact, _): &(&Fact, _)| matches!(fact, Fact::Literal(_) | Fact::Span(_));
        let new_leaves = self.facts[self.declared..].iter().filter(is_leaf).map(|(_, (term, _))| term);
        self.session.declare(new_leaves.chain(&self.unknowns))?;
        self.declared = self.facts.len();
        if !is_satisfiable(self.session, &switches)? {
            return Ok(Err(self.session.core()?.assumptions().to_vec()));
        }

        let leaves = self.facts.iter().filter(is_leaf).map(|(_, (term, _))| term);
        let asked = Vec::from_iter(self.unknowns.iter().chain(leaves).cloned());
        let values = self.session.values(&asked)?;
        let (times, truths) = values.split_at(self.unknowns.len());
        let time =
            |value: &Value| if let Value::Int(time) = value { time.to_i64().map(i128::from) } else { None };
        let times = times.iter().map(time).collect::<Option<_>>();
        let times = times.ok_or_else(|| GaveUp::because("the solver's run is too long"))?;
        let truths = truths.iter().map(|value| *value == Value::Bool(true));
        Ok(Ok(Sketch::new(self, times, truths)))
    }

    /// Asks a span at a time. Gives whether that is new.
    pub(super) fn ask(&mut self, span: usize, time: Time) -> Solved<bool> {
        let Span { gate, from, to, ref asked } = self.spans[span];
        if asked.contains_key(&time) {
            return Ok(false);
        }
        let mut ways = vec![self.not_after(time.plus(1), Time::START)?, self.not_after(time.plus(1), from)?];
        if let Some(to) = to {
            ways.push(self.not_after(to.plus(1), time)?);
        }
        ways.push(self.holds(gate, time)?);
        let fact = self.any(ways)?;
        self.spans[span].asked.insert(time, fact);
        self.pending.push(switch("span", span).implies(self.term(fact))?);
        Ok(true)
    }

    /// Says that an atom which has one value and later the other changes for a first time between them. That
    /// is a step of induction. `gate` is the earlier literal's.
    pub(super) fn add_change(&mut self, earlier: Literal, gate: usize, later: Time) -> Solved<()> {
        let last = self.unknown();
        let changed = |time| Literal { positive: !earlier.positive, time, ..earlier };
        let change = vec![
            self.not_after(earlier.time, last)?,
            self.not_after(last.plus(1), later)?,
            self.literal(Literal { time: last, ..earlier })?,
            self.literal(changed(last.plus(1)))?,
            self.span(gate, earlier.time, Some(last))?,
        ];
        let ways = vec![
            self.not_after(later, earlier.time)?,
            self.not_after(earlier.time.plus(1), Time::START)?,
            self.literal(changed(earlier.time))?,
            self.literal(Literal { time: later, ..earlier })?,
            self.all(change)?,
        ];
        let fact = self.any(ways)?;
        self.demand(fact);
        Ok(())
    }

    /// Says that a literal which holds has done so since the start or since a change, and gives the time of that.
    /// `gate` is the literal's.
    pub(super) fn add_onset(&mut self, literal: Literal, gate: usize) -> Solved<Time> {
        let onset = self.unknown();
        let opposite = |time| Literal { positive: !literal.positive, time, ..literal };
        let begins = vec![self.not_after(onset, Time::START)?, self.literal(opposite(onset.plus(-1)))?];
        let mut since = self.held_earlier(gate, onset, literal.time)?;
        since.extend([self.any(begins)?, self.span(gate, onset, Some(literal.time))?]);
        let ways = vec![
            self.not_after(literal.time.plus(1), Time::START)?,
            self.literal(opposite(literal.time))?,
            self.all(since)?,
        ];
        let fact = self.any(ways)?;
        self.demand(fact);
        Ok(onset)
    }

    fn demand(&mut self, fact: usize) {
        self.roots.push(fact);
        self.pending.push(self.term(fact).clone());
    }

    fn term(&self, fact: usize) -> &Term {
        &self.facts[fact].0
    }

    fn unknown(&mut self) -> Time {
        let base = self.unknowns.len();
        self.unknowns.push(Term::var(&format!("time{base}"), Sort::Int));
        Time { base, ..Time::START }
    }

    fn offset(&self, time: Time) -> i128 {
        time.steps + time.holes * i128::from(self.circuit.written_width())
    }

    fn instant(&self, time: Time) -> Solved<Term> {
        Ok(match self.offset(time) {
            0 => self.unknowns[time.base].clone(),
            offset => self.unknowns[time.base].plus(&Term::int(offset))?,
        })
    }

    fn add(&mut self, fact: Fact, term: Term, weight: u32) -> Solved<usize> {
        if self.facts.len() >= MOST_FACTS {
            return Err(GaveUp::because("the formulas are needed at too many instants for the solver"));
        }
        let entry = self.facts.entry(fact);
        let index = entry.index();
        entry.or_insert((term, weight));
        Ok(index)
    }

    fn not_after(&mut self, first: Time, second: Time) -> Solved<usize> {
        let term = if first.base == second.base {
            Term::bool(self.offset(first) <= self.offset(second))
        } else {
            self.instant(first)?.le(&self.instant(second)?)?
        };
        self.add(Fact::NotAfter(first, second), term, 0)
    }

    fn junction(&mut self, op: Op, operands: Vec<usize>, fact: fn(Vec<usize>) -> Fact) -> Solved<usize> {
        let term = Term::apply(op, operands.iter().map(|&operand| self.term(operand).clone()))?;
        let weight = operands.iter().fold(0_u32, |sum, &operand| sum.saturating_add(self.facts[operand].1));
        self.add(fact(operands), term, weight)
    }

    fn all(&mut self, operands: Vec<usize>) -> Solved<usize> {
        self.junction(Op::And, operands, Fact::All)
    }

    fn any(&mut self, mut operands: Vec<usize>) -> Solved<usize> {
        operands.sort_by_key(|&operand| self.facts[operand].1);
        self.junction(Op::Or, operands, Fact::Any)
    }

    fn span(&mut self, gate: usize, from: Time, to: Option<Time>) -> Solved<usize> {
        if self.circuit.gate(gate) == Gate::Constant(true) {
            return self.all(Vec::new());
        }
        let span = self.spans.len();
        self.spans.push(Span { gate, from, to, asked: IndexMap::default() });
        self.add(Fact::Span(span), switch("span", span), 16)
    }

    fn literal(&mut self, literal: Literal) -> Solved<usize> {
        let atom = self.value(self.circuit.gates.atoms[literal.atom].index(), literal.time)?;
        // A response is seldom negated, so of two that hold a negated atom is the safer to go by.
        let weight = 1 + u32::from(literal.positive);
        self.add(Fact::Literal(literal), if literal.positive { atom } else { atom.not()? }, weight)
    }

    /// An expression at a time. Each signal is a function of time, so instants that coincide agree.
    fn value(&mut self, id: usize, time: Time) -> Solved<Term> {
        let system = &self.circuit.part.problem.system;
        let position = self.positions.insert_full(time).0;
        for variable in system.terms.variables_under([id]) {
            if !self.tied.insert((variable, position)) {
                continue;
            }
            let own = self.encoder.variable(variable, position)?;
            let signal = Function::new(&format!("signal{variable}"), [Sort::Int], own.sort().clone());
            let instant = self.instant(time)?;
            self.pending.push(own.equals(&signal.apply([instant.clone()])?)?);
            self.pending.push(self.encoder.domain(variable, position)?);
            if let Some(remembered) = system.remembered_by(variable) {
                let before = deeper(|| self.value(remembered, time.plus(-1)))?;
                self.pending.push(instant.gt(&Term::int(0))?.implies(&own.equals(&before)?)?);
            }
        }
        Ok(self.encoder.at(id, position)?)
    }

    /// That a gate holds at a time, which is taken to be a position.
    fn holds(&mut self, gate: usize, time: Time) -> Solved<usize> {
        if let Some(&known) = self.of_gates.get(&(gate, time)) {
            return Ok(known);
        }
        let fact = deeper(|| self.expand(gate, time))?;
        self.of_gates.insert((gate, time), fact);
        Ok(fact)
    }

    fn expand(&mut self, gate: usize, now: Time) -> Solved<usize> {
        match self.circuit.gate(gate) {
            Gate::Constant(true) => self.all(Vec::new()),
            Gate::Constant(false) => self.any(Vec::new()),
            Gate::Literal { atom, positive } => self.literal(Literal { atom, positive, time: now }),
            Gate::And(p, q) => {
                let both = vec![self.holds(p, now)?, self.holds(q, now)?];
                self.all(both)
            }
            Gate::Or(p, q) => {
                let either = vec![self.holds(p, now)?, self.holds(q, now)?];
                self.any(either)
            }
            Gate::Later(steps, p) => self.holds(p, now.plus(steps)),
            Gate::Earlier { steps, operand, weak } => {
                let then = now.plus(-i128::from(steps));
                let held = self.holds(operand, then)?;
                if weak {
                    let is_too_early = self.not_after(then.plus(1), Time::START)?;
                    self.any(vec![is_too_early, held])
                } else {
                    let exists = self.not_after(Time::START, then)?;
                    self.all(vec![exists, held])
                }
            }
            Gate::Until(p, q, width) => {
                let then = self.unknown();
                let mut parts = vec![self.not_after(now, then)?, self.holds(q, then)?];
                parts.push(self.span(p, now, Some(then.plus(-1)))?);
                parts.extend(now.moved(width, 1).map(|end| self.not_after(then, end)).transpose()?);
                self.all(parts)
            }
            Gate::Since(p, q, width) => {
                let then = self.unknown();
                let mut parts = self.held_earlier(q, then, now)?;
                parts.push(self.span(p, then.plus(1), Some(now))?);
                parts.extend(now.moved(width, -1).map(|start| self.not_after(start, then)).transpose()?);
                self.all(parts)
            }
            Gate::Release(p, q, width) => {
                let mut ways = vec![self.span(q, now, now.moved(width, 1))?];
                if self.circuit.gate(p) != Gate::Constant(false) {
                    let then = self.unknown();
                    let released = vec![
                        self.not_after(now, then)?,
                        self.holds(p, then)?,
                        self.span(q, now, Some(then))?,
                    ];
                    ways.push(self.all(released)?);
                }
                self.any(ways)
            }
            Gate::Trigger(p, q, width) => {
                let mut ways = vec![self.span(q, now.moved(width, -1).unwrap_or(Time::START), Some(now))?];
                if self.circuit.gate(p) != Gate::Constant(false) {
                    let then = self.unknown();
                    let mut released = self.held_earlier(p, then, now)?;
                    released.push(self.span(q, then, Some(now))?);
                    ways.push(self.all(released)?);
                }
                self.any(ways)
            }
            Gate::Delayed(..) | Gate::Aged(..) => unreachable!("a specification counts steps"),
        }
    }

    fn held_earlier(&mut self, gate: usize, then: Time, now: Time) -> Solved<Vec<usize>> {
        Ok(vec![self.not_after(Time::START, then)?, self.not_after(then, now)?, self.holds(gate, then)?])
    }
}
