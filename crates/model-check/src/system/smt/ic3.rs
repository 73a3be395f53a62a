//! Property-directed reachability (IC3), after Bradley, and Eén, Mishchenko and Brayton.
//!
//! A cube is one state: bounds on its numbers, the bits of its words, and the truth of the system's own
//! comparisons. Dropping literals then finds ranges and relations as well as bit patterns.

use certes_base::Progress;
use certes_smt_bridge::{BitOp, Op as Smt, Term};
use indexmap::IndexSet;

use super::encode::{Encoded, Encoder};
use super::link::{Goal, Link, Solved, switch};
use crate::system::Type;
use crate::system::evaluate::Evaluator;
use crate::system::replay::Row;
use crate::system::terms::{Id, Node, Number, Primitive};

/// More comparisons than this slow every query more than they help.
const MOST_PREDICATES: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Fact {
    Bit(usize, u32),
    Is(usize, Number),
    Below(usize, Number),
    Above(usize, Number),
    Holds(Id),
}

/// Facts by their numbers, each with its truth. The most telling come last, and are dropped last.
type Cube = Vec<(usize, bool)>;

pub(super) struct Frames<'a> {
    pub(super) link: Link<'a>,
    predicates: Vec<Id>,
    facts: IndexSet<Fact>,
    /// The cubes that are known to be unreachable in 1, 2, ... steps, each at its greatest number.
    blocked: Vec<Vec<Cube>>,
    /// A run that ends in something bad, from its last state back, with the frame of each.
    obligations: Vec<(Row, usize)>,
}

pub(super) enum Ending {
    /// A shortest run.
    Reached(Vec<Row>),
    /// An inductive invariant, at positions 0 and 1, with its number of clauses.
    Invariant([Term; 2], usize),
}

impl<'a> Frames<'a> {
    /// The goal must be known not to be met at position 0.
    pub(super) fn new(goal: Goal<'a>) -> Solved<Self> {
        let (mut link, terms) = (Link::new(goal, &[])?, &goal.problem.system.terms);
        let is_predicate = |&id: &Id| {
            matches!(terms.node(id), Node::Binary(Primitive::Eq | Primitive::Lt, a, _) if !matches!(terms.ty(a), Type::Bool | Type::Symbol))
                && !terms.uses(id).step()
                && !terms.uses(id).guard
        };
        let nodes = terms
            .cone([goal.bad_state, goal.bad_step].into_iter().chain(goal.assumed.iter().copied()), |_| false)
            .into_iter()
            .chain(terms.cone(goal.problem.roots(), |_| false));
        let predicates = IndexSet::<Id>::from_iter(nodes.filter(is_predicate))
            .into_iter()
            .take(MOST_PREDICATES)
            .rev()
            .collect();
        link.extend(0)?;
        Ok(Self {
            link,
            predicates,
            facts: IndexSet::new(),
            blocked: vec![Vec::new()],
            obligations: Vec::new(),
        })
    }

    /// Does one piece of work: finds a bad state, blocks one or follows it back, or opens a frame.
    pub(super) fn advance(&mut self) -> Solved<Option<Ending>> {
        let Some((row, frame)) = self.obligations.last().cloned() else {
            let frame = self.blocked.len();
            if !self.link.is_satisfiable(&[self.frame(frame), vec![switch("bad", 0)]].concat())? {
                return self.propagate();
            }
            let rows = self.link.bad_run(0, 0)?;
            self.obligations =
                rows.into_iter().enumerate().map(|(later, row)| (row, frame + later)).rev().collect();
            return Ok(None);
        };
        if frame == 0 {
            return Ok(Some(Ending::Reached(self.obligations.drain(..).rev().map(|(row, _)| row).collect())));
        }
        let cube = self.cube(&row)?;
        match self.unreachable_part(&cube, frame)? {
            Some(part) => {
                self.block(part, frame)?;
                self.obligations.pop();
                // The state after a bad step is only there to be shown.
                self.obligations.pop_if(|(_, frame)| *frame > self.blocked.len());
            }
            None => self.obligations.push((self.link.rows(0..=1)?.swap_remove(0), frame - 1)),
        }
        Ok(None)
    }

    /// The switches that confine the first state to what is reachable in this many steps.
    fn frame(&self, frame: usize) -> Vec<Term> {
        if frame == 0 {
            vec![switch("start", 0)]
        } else {
            (frame..=self.blocked.len()).map(|frame| switch("frame", frame)).collect()
        }
    }

    fn cube(&mut self, row: &Row) -> Solved<Cube> {
        let (terms, mut literals) = (self.link.encoder.terms, Vec::new());
        for variable in self.link.encoder.variables(false) {
            let value = &row[variable];
            match terms.variables[variable].members.ty {
                Type::Bool => {
                    literals.push((Fact::Is(variable, Number::default()), *value == Number::default()))
                }
                Type::Symbol | Type::IntOrSymbol => literals.push((Fact::Is(variable, value.clone()), true)),
                Type::Word { width, .. } => literals
                    .extend((0..width).map(|bit| (Fact::Bit(variable, bit), value.numer().bit(bit.into())))),
                Type::Int | Type::Real => {
                    literals.extend(
                        [Fact::Below, Fact::Above].map(|fact| (fact(variable, value.clone()), false)),
                    );
                }
            }
        }
        let mut evaluator = Evaluator::new(terms, row, row);
        literals.extend(self.predicates.iter().map(|&id| (Fact::Holds(id), evaluator.holds(id) == Ok(true))));
        let numbered = literals.into_iter().map(|(fact, truth)| {
            let (number, is_new) = self.facts.insert_full(fact);
            for position in (0..2).filter(|_| is_new) {
                let meaning = self.facts[number].at(&mut self.link.encoder, position)?;
                self.link.session.assert(&literal((number, true), position)?.equals(&meaning)?)?;
            }
            Ok((number, truth))
        });
        numbered.collect()
    }

    /// If no state of the frame before, outside the cube, steps into it: the literals that showed that.
    fn unreachable_part(&mut self, cube: &Cube, frame: usize) -> Solved<Option<Cube>> {
        let outside = switch("outside", self.link.queries);
        self.link.session.assert(&outside.implies(&conjunction(cube, 0)?.not()?)?)?;
        let mut asked = cube.iter().map(|&each| literal(each, 1)).collect::<Encoded<Vec<_>>>()?;
        asked.extend([outside, switch("step", 0)].into_iter().chain(self.frame(frame - 1)));
        if self.link.is_satisfiable(&asked)? {
            return Ok(None);
        }
        let core = self.link.session.core()?;
        let part =
            Vec::from_iter(core.assumptions().iter().filter_map(|&position| cube.get(position).copied()));
        Ok(Some(if part.len() < cube.len() && !self.has_start(&part)? { part } else { cube.clone() }))
    }

    fn has_start(&mut self, cube: &Cube) -> Solved<bool> {
        let asked = cube.iter().map(|&each| literal(each, 0)).chain([Ok(switch("start", 0))]);
        self.link.is_satisfiable(&asked.collect::<Encoded<Vec<_>>>()?)
    }

    /// Widens the cube of the latest obligation as far as it stays unreachable, and blocks it.
    fn block(&mut self, mut cube: Cube, mut frame: usize) -> Solved<()> {
        // The solver's core may have lost the comparisons, which say more than the values that it kept.
        let whole = self.obligations.last().cloned().map_or(Ok(Vec::new()), |(row, _)| self.cube(&row))?;
        let is_comparison = |frames: &Self, number: usize| matches!(frames.facts[number], Fact::Holds(_));
        let restored = |frames: &Self, cube: &Cube| {
            Vec::from_iter(
                whole.iter().copied().filter(|each| cube.contains(each) || is_comparison(frames, each.0)),
            )
        };
        for &dropped in &whole {
            if cube.contains(&dropped) {
                let mut wider =
                    if is_comparison(self, dropped.0) { cube.clone() } else { restored(self, &cube) };
                wider.retain(|&each| each != dropped);
                if !self.has_start(&wider)? {
                    cube = self.unreachable_part(&wider, frame)?.unwrap_or(cube);
                }
            }
        }
        while frame < self.blocked.len() && self.unreachable_part(&cube, frame + 1)?.is_some() {
            frame += 1;
        }
        self.add(cube, frame)
    }

    fn add(&mut self, cube: Cube, frame: usize) -> Solved<()> {
        self.link.session.assert(&switch("frame", frame).implies(&conjunction(&cube, 0)?.not()?)?)?;
        for earlier in &mut self.blocked[..frame] {
            earlier.retain(|other| !cube.iter().all(|each| other.contains(each)));
        }
        self.blocked[frame - 1].push(cube);
        Ok(())
    }

    /// Opens a frame, and moves each cube as far on as it stays blocked. Two equal frames are an invariant.
    fn propagate(&mut self) -> Solved<Option<Ending>> {
        self.blocked.push(Vec::new());
        self.link.goal.budget.report(Progress::new("frames of IC3", self.blocked.len() as u64));
        for frame in 1..self.blocked.len() {
            for cube in self.blocked[frame - 1].clone() {
                if let Some(part) = self.unreachable_part(&cube, frame + 1)? {
                    self.add(part, frame + 1)?;
                }
            }
            if self.blocked[frame - 1].is_empty() {
                let cubes = self.blocked[frame..].concat();
                return Ok(Some(Ending::Invariant(
                    [self.excluding(&cubes, 0)?, self.excluding(&cubes, 1)?],
                    cubes.len(),
                )));
            }
        }
        Ok(None)
    }

    /// That a state is in none of the cubes, in the system's own variables.
    fn excluding(&mut self, cubes: &[Cube], position: usize) -> Encoded {
        let mut clause = |cube: &Cube| {
            let literals = cube.iter().map(|&(number, truth)| {
                self.facts[number].at(&mut self.link.encoder, position)?.equals(&Term::bool(!truth))
            });
            Term::any(literals.collect::<Encoded<Vec<_>>>()?)
        };
        Term::all(cubes.iter().map(&mut clause).collect::<Encoded<Vec<_>>>()?)
    }
}

impl Fact {
    fn at(&self, encoder: &mut Encoder<'_>, position: usize) -> Encoded {
        let sides = |variable: usize, number: &Number| {
            let (term, ty) =
                (encoder.variable(variable, position)?, encoder.terms.variables[variable].members.ty);
            Ok((Encoder::literal(number, ty, term.sort())?, term, ty))
        };
        match self {
            &Self::Bit(variable, bit) => {
                Term::apply(Smt::Bits(BitOp::Extract(bit, bit)), [encoder.variable(variable, position)?])?
                    .equals(&Term::bits(1, 1)?)
            }
            Self::Is(variable, number) => {
                sides(*variable, number).and_then(|(number, term, _)| term.equals(&number))
            }
            Self::Below(variable, number) => {
                sides(*variable, number).and_then(|(number, term, ty)| Encoder::is_less(&term, &number, ty))
            }
            Self::Above(variable, number) => {
                sides(*variable, number).and_then(|(number, term, ty)| Encoder::is_less(&number, &term, ty))
            }
            &Self::Holds(id) => encoder.at(id, position),
        }
    }
}

fn literal((number, truth): (usize, bool), position: usize) -> Encoded {
    let fact = switch(["now", "next"][position], number);
    if truth { Ok(fact) } else { fact.not() }
}

fn conjunction(cube: &Cube, position: usize) -> Encoded {
    Term::all(cube.iter().map(|&each| literal(each, position)).collect::<Encoded<Vec<_>>>()?)
}

/// Checks in a new solver, with nothing from the search, that an invariant holds at the start, is kept
/// by every step, and rules the goal out. The link knows which assumptions that needed.
pub(super) fn confirm<'a>(goal: Goal<'a>, [now, next]: &[Term; 2]) -> Solved<Option<Link<'a>>> {
    let mut link = Link::new(goal, &[])?;
    let bad = link.extend(0)?;
    for failure in [
        vec![switch("start", 0), now.not()?],
        vec![now.clone(), switch("step", 0), next.not()?],
        vec![now.clone(), bad],
    ] {
        if link.is_possible(&[Term::all(failure)?])? {
            return Ok(None);
        }
    }
    Ok(Some(link))
}
