//! Least and greatest solutions of equations with sums, minima and maxima, by strategy iteration.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::linear::{Row, add_term, least_solution};
use crate::error::Result;
use crate::evaluate::operate;
use crate::{Budget, Direction, Error, Op, Type, Value};

/// The value of an unknown, from those of others.
#[derive(Clone)]
pub(super) enum Equation {
    /// A constant, and unknowns with positive weights.
    Sum(Value, Vec<(Value, usize)>),
    /// The minimum for `Lower`, and the maximum for `Upper`.
    Extremum(Direction, Vec<usize>),
    /// An operation on perhaps a constant, and an unknown.
    Apply(Op, Option<Value>, usize),
}

impl Equation {
    pub(super) fn constant(value: Value) -> Self {
        Self::Sum(value, Vec::new())
    }

    fn uses(&self) -> Vec<usize> {
        match self {
            Self::Sum(_, terms) => terms.iter().map(|term| term.1).collect(),
            Self::Extremum(_, options) => options.clone(),
            Self::Apply(.., unknown) => vec![*unknown],
        }
    }

    fn value(&self, values: &[Value]) -> Result<Value> {
        Ok(match self {
            Self::Sum(constant, terms) => terms
                .iter()
                .fold(constant.clone(), |sum, (weight, unknown)| sum.plus(&weight.times(&values[*unknown]))),
            Self::Extremum(direction, options) => {
                values[best(*direction, options[0], options, values)].clone()
            }
            Self::Apply(op, constant, unknown) => operate(
                *op,
                &Type::EUReal,
                &Vec::from_iter(constant.iter().chain([&values[*unknown]]).cloned()),
            )?,
        })
    }
}

/// The extreme option. A tie keeps the current one, or iteration could close a cycle that gains nothing.
fn best(direction: Direction, current: usize, options: &[usize], values: &[Value]) -> usize {
    let is_better = |a: usize, b: usize| direction.pick(values[a] < values[b], values[a] > values[b]);
    options.iter().fold(current, |best, &option| if is_better(option, best) { option } else { best })
}

#[derive(Default)]
pub(super) struct System {
    pub(super) equations: Vec<Equation>,
    /// The unknowns at the heads of loops, each with whether its least solution is meant.
    pub(super) heads: FxHashMap<usize, bool>,
}

impl System {
    pub(super) fn add(&mut self, equation: Equation) -> usize {
        self.equations.push(equation);
        self.equations.len() - 1
    }

    pub(super) fn solve(&self, budget: &Budget) -> Result<Vec<Value>> {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = Vec::from_iter(self.equations.iter().map(|_| graph.add_node(())));
        for (&user, equation) in nodes.iter().zip(&self.equations) {
            graph.extend_with_edges(equation.uses().into_iter().map(|used| (user, nodes[used])));
        }
        let mut values = vec![Value::zero(); nodes.len()];
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let mut members = Vec::from_iter(component.iter().copied().map(NodeIndex::index));
            if members.len() == 1 && !graph.contains_edge(component[0], component[0]) {
                values[members[0]] = self.equations[members[0]].value(&values)?;
                continue;
            }
            members.sort_unstable();
            let has = |is_least| members.iter().any(|member| self.heads.get(member) == Some(&is_least));
            let mut game = self.game(&members, &values, budget)?;
            let solution = match (has(true), has(false)) {
                (true, true) => {
                    return Err(Error::limitation("a least and a greatest fixed point are nested"));
                }
                (true, false) => game.least()?,
                (false, _) => game.greatest()?,
            };
            members.iter().zip(solution).for_each(|(&member, value)| values[member] = value);
        }
        Ok(values)
    }

    /// The equations of a cycle, numbered by their positions in it, with the known values as constants.
    fn game<'a>(&self, members: &[usize], values: &[Value], budget: &'a Budget) -> Result<Game<'a>> {
        let mut outside = Vec::new();
        let mut localise = |&member: &usize| match &self.equations[member] {
            Equation::Sum(constant, terms) => {
                let (inner, known): (Vec<_>, _) =
                    terms.iter().cloned().partition(|term| members.binary_search(&term.1).is_ok());
                if total(&inner) > 1.into() {
                    return Err(Error::limitation("the weights on a cycle of states add up to more than 1"));
                }
                let inner = inner
                    .into_iter()
                    .map(|(weight, used)| (weight, members.partition_point(|&own| own < used)));
                Ok(Equation::Sum(Equation::Sum(constant.clone(), known).value(values)?, inner.collect()))
            }
            Equation::Extremum(direction, options) => {
                let position = |option: &usize| {
                    members.binary_search(option).unwrap_or_else(|_| {
                        outside.push(Equation::constant(values[*option].clone()));
                        members.len() + outside.len() - 1
                    })
                };
                Ok(Equation::Extremum(*direction, options.iter().map(position).collect()))
            }
            Equation::Apply(..) => {
                Err(Error::limitation("a cycle of states compares or negates expectations"))
            }
        };
        let mut equations: Vec<_> = members.iter().map(&mut localise).collect::<Result<_>>()?;
        equations.append(&mut outside);
        let choices =
            equations.iter().map(|equation| equation.uses().first().copied().unwrap_or(0)).collect();
        Ok(Game { equations, choices, budget })
    }
}

fn total(terms: &[(Value, usize)]) -> Value {
    terms.iter().fold(Value::zero(), |sum, term| sum.plus(&term.0))
}

/// Sums and extrema, with the option that each extremum takes for now.
struct Game<'a> {
    equations: Vec<Equation>,
    choices: Vec<usize>,
    budget: &'a Budget,
}

impl Game<'_> {
    /// The least solution with the choices as they are.
    fn values(&mut self) -> Result<Vec<Value>> {
        let row = |(equation, &choice): (&Equation, &usize)| -> Row {
            let Equation::Sum(constant, terms) = equation else {
                return (Value::zero(), [(choice, 1.into())].into());
            };
            let mut gathered = BTreeMap::new();
            terms.iter().for_each(|(weight, used)| add_term(&mut gathered, *used, weight));
            (constant.clone(), gathered)
        };
        least_solution(self.equations.iter().zip(&self.choices).map(row).collect(), self.budget)
    }

    /// Changes the choices of one direction until none can do better against `reply`.
    fn improve(
        &mut self,
        mover: Direction,
        reply: fn(&mut Self) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        loop {
            let (values, before) = (reply(self)?, self.choices.clone());
            for (equation, choice) in self.equations.iter().zip(&mut self.choices) {
                if let Equation::Extremum(direction, options) = equation
                    && *direction == mover
                {
                    *choice = best(mover, *choice, options, &values);
                }
            }
            if self.choices == before {
                return Ok(values);
            }
        }
    }

    /// Flips the marks of the unknowns that pass the test, until none is left. It may set their choices.
    fn settle(
        &mut self,
        marks: &mut [bool],
        to: bool,
        flips: impl Fn(usize, &Equation, &mut usize, &[bool]) -> bool,
    ) -> Result<()> {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.budget.check()?;
            for at in (0..marks.len()).rev() {
                if marks[at] != to && flips(at, &self.equations[at], &mut self.choices[at], marks) {
                    (marks[at], has_changed) = (to, true);
                }
            }
        }
        Ok(())
    }

    /// A maximiser only gains by strict improvements, so its iteration can start anywhere.
    fn least(&mut self) -> Result<Vec<Value>> {
        self.improve(Direction::Upper, |game| {
            game.start_minimiser()?;
            game.improve(Direction::Lower, Self::values)
        })
    }

    /// A minimiser could get stuck above the least solution. So it starts with choices that stay for ever where
    /// that costs nothing, and elsewhere leave almost surely if they can.
    fn start_minimiser(&mut self) -> Result<()> {
        let mut is_free = vec![true; self.equations.len()];
        self.settle(&mut is_free, false, |_, equation, choice, is_free| match equation {
            Equation::Sum(constant, terms) => {
                !constant.is_bottom() || terms.iter().any(|term| !is_free[term.1])
            }
            Equation::Extremum(Direction::Lower, options) => !choose(choice, options, is_free),
            _ => !is_free[*choice],
        })?;
        let mut may_be_finite = vec![true; self.equations.len()];
        loop {
            let mut leaves = is_free.clone();
            self.settle(&mut leaves, true, |at, equation, choice, leaves| {
                may_be_finite[at]
                    && match equation {
                        Equation::Sum(constant, terms) => {
                            let can_leave =
                                total(terms) < 1.into() || terms.iter().any(|term| leaves[term.1]);
                            can_leave && !constant.is_top() && terms.iter().all(|term| may_be_finite[term.1])
                        }
                        Equation::Extremum(Direction::Lower, options) => choose(choice, options, leaves),
                        _ => leaves[*choice],
                    }
            })?;
            if std::mem::replace(&mut may_be_finite, leaves) == may_be_finite {
                return Ok(());
            }
        }
    }

    /// An unknown is infinite unless the minimiser can avoid every cycle from it. From such choices, strict
    /// improvements only close cycles that are left almost surely, on which the finite solution is unique.
    fn greatest(&mut self) -> Result<Vec<Value>> {
        let mut is_finite = vec![false; self.equations.len()];
        self.settle(&mut is_finite, true, |_, equation, choice, is_finite| match equation {
            Equation::Sum(Value::Infinity, _) => false,
            Equation::Extremum(Direction::Lower, options) => choose(choice, options, is_finite),
            _ => equation.uses().iter().all(|&used| is_finite[used]),
        })?;
        for (equation, _) in self.equations.iter_mut().zip(is_finite).filter(|(_, is_finite)| !is_finite) {
            *equation = Equation::constant(Value::Infinity);
        }
        self.improve(Direction::Lower, |game| game.improve(Direction::Upper, Self::values))
    }
}

/// Takes a marked option, if there is one.
fn choose(choice: &mut usize, options: &[usize], marks: &[bool]) -> bool {
    options.iter().find(|&&option| marks[option]).map(|&option| *choice = option).is_some()
}
