//! Conjunctions of facts about one state, which IC3 blocks.

use certes_smt_bridge::{BitOp, Op, Sort, Term};
use num_traits::{One, Signed, Zero};

use super::encode::{Encoded, Encoder};
use super::linear::{Constraint, Sum};
use super::machine::Machine;
use super::projection::{Piece, Point};
use crate::system::Type;
use crate::system::terms::Number;

#[derive(Clone)]
pub(super) struct Fact {
    pub(super) term: Term,
    /// The same as an inequality, if it is a linear one.
    bound: Option<Constraint>,
}

/// The most telling facts come last, and are dropped last.
#[derive(Clone, Default)]
pub(super) struct Cube(pub(super) Vec<Fact>);

impl Fact {
    fn plain(term: Term) -> Self {
        Self { term, bound: None }
    }

    fn linear(bound: Constraint) -> Encoded<Self> {
        Ok(Self { term: bound.term()?, bound: Some(bound) })
    }

    pub(super) fn is_linear(&self) -> bool {
        self.bound.is_some()
    }

    fn implies(&self, other: &Self) -> bool {
        self.term == other.term
            || self.bound.as_ref().zip(other.bound.as_ref()).is_some_and(|(own, other)| own.implies(other))
    }

    /// Whether they are equal but for the constant of an inequality.
    fn is_like(&self, other: &Self) -> bool {
        self.implies(other) || other.implies(self)
    }
}

impl Cube {
    /// A piece that mentions only the state. Its bit-vectors become bounds or bits, which can be dropped one by one.
    pub(super) fn new(piece: Piece, point: &mut Point, machine: &Machine) -> Encoded<Self> {
        let mut cube = Self::default();
        let mut bounds = Vec::from_iter(piece.constraints.into_iter().flat_map(Constraint::halves));
        bounds.sort_by_key(|bound| bound.sum.terms.len());
        for (&(_, ty), variable) in machine.variables.iter().zip(machine.states()) {
            if piece.fixed.contains(variable) {
                cube.0
                    .extend(value_facts(variable, &point.value(variable), ty)?.into_iter().map(Fact::plain));
            }
        }
        for bound in bounds {
            cube.add(Fact::linear(bound)?);
        }
        // Where values were kept, the system's own comparisons may say what matters about them.
        for predicate in machine.predicates.iter().filter(|_| piece.is_coarse) {
            if let Some(holds) = point.truth(predicate) {
                cube.add(Fact::plain(predicate.equals(&Term::bool(holds))?));
            }
        }
        Ok(cube)
    }

    fn add(&mut self, fact: Fact) {
        if fact.term.as_bool() != Some(true) && !self.0.iter().any(|known| known.implies(&fact)) {
            self.0.retain(|known| !fact.implies(known));
            self.0.push(fact);
        }
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().map(|fact| fact.term.clone())
    }

    /// That a state lies outside it.
    pub(super) fn clause(&self) -> Encoded {
        Term::any(self.terms().map(|term| term.not()).collect::<Encoded<Vec<_>>>()?)
    }

    /// Whether it plainly has every state of the other.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.0.iter().all(|fact| other.0.iter().any(|known| known.implies(fact)))
    }

    /// By how much a state misses its inequalities in all, with one more for each other fact that it misses.
    pub(super) fn distance(&self, state: &mut Point) -> Number {
        let mut miss = |fact: &Fact| match &fact.bound {
            _ if state.truth(&fact.term) == Some(true) => Number::zero(),
            Some(bound) => state.sum(&bound.sum).unwrap_or_default().abs(),
            None => Number::one(),
        };
        self.0.iter().map(&mut miss).sum()
    }

    /// Its states that meet a condition.
    pub(super) fn with(&self, condition: Term) -> Self {
        let mut cube = self.clone();
        cube.add(Fact::plain(condition));
        cube
    }

    pub(super) fn without(&self, dropped: &Term) -> Self {
        Self(self.0.iter().filter(|fact| fact.term != *dropped).cloned().collect())
    }

    /// If an earlier cube differs from this one only in constants, the two may be the first of endlessly many, as
    /// when a counter runs. Gives cubes that cover those: along the whole line through both, and along each half.
    pub(super) fn extrapolated(&self, earlier: &Self) -> Encoded<Vec<Self>> {
        let mut steady = Self::default();
        // Each inequality that moves, with the change of its constant.
        let mut moving: Vec<(&Constraint, Number)> = Vec::new();
        for fact in &self.0 {
            let like = earlier
                .0
                .iter()
                .find(|other| other.is_like(fact))
                .filter(|_| earlier.0.len() == self.0.len());
            let Some(like) = like else { return Ok(Vec::new()) };
            match fact
                .bound
                .as_ref()
                .zip(like.bound.as_ref())
                .map(|(own, old)| (own, &own.sum.constant - &old.sum.constant))
            {
                Some((own, change)) if !change.is_zero() => moving.push((own, change)),
                _ => steady.0.push(fact.clone()),
            }
        }
        let (tightening, loosening): (Vec<_>, Vec<_>) =
            moving.iter().partition(|(_, change)| change.is_positive());
        if tightening.is_empty() || loosening.is_empty() {
            return Ok(Vec::new());
        }
        let mut line = steady;
        for (first, rise) in &tightening {
            for (second, fall) in &loosening {
                let sum = Sum::default().plus(&-fall, &first.sum).plus(rise, &second.sum);
                line.add(Fact::linear(Constraint::new(sum, first.sign.max(second.sign)))?);
            }
        }
        let mut onward = line.clone();
        for (bound, change) in tightening {
            onward.add(Fact::linear(Constraint::new(bound.sum.clone().shifted(&-change), bound.sign))?);
        }
        let mut backward = line.clone();
        for (bound, _) in loosening {
            backward.add(Fact::linear((*bound).clone())?);
        }
        Ok(vec![line, onward, backward])
    }

    /// If an earlier cube is the same but for one tighter bound: this one, with that bound loosened by so many times
    /// as much again.
    pub(super) fn loosened(&self, earlier: &Self, times: u64) -> Encoded<Option<Self>> {
        let mut differing =
            self.0.iter().filter(|fact| earlier.0.iter().all(|other| other.term != fact.term));
        let (Some(fact), None) = (differing.next(), differing.next()) else { return Ok(None) };
        let tighter =
            earlier.0.iter().find(|other| other.implies(fact)).and_then(|other| other.bound.as_ref());
        let Some((own, tighter)) = fact.bound.as_ref().zip(tighter) else { return Ok(None) };
        let change = (&own.sum.constant - &tighter.sum.constant) * Number::from_integer(times.into());
        let mut cube = self.without(&fact.term);
        cube.add(Fact::linear(Constraint::new(own.sum.clone().shifted(&change), own.sign))?);
        Ok(Some(cube).filter(|_| !change.is_zero()))
    }
}

/// Facts that together say that a Boolean or a bit-vector has this value.
fn value_facts(variable: &Term, value: &Term, ty: Type) -> Encoded<Vec<Term>> {
    match (variable.sort(), ty) {
        (&Sort::BitVec { width, .. }, Type::Word { .. }) => {
            let bit =
                |term: &Term, place| Term::apply(Op::Bits(BitOp::Extract(place, place)), [term.clone()]);
            (0..width).map(|place| bit(variable, place)?.equals(&bit(value, place)?)).collect()
        }
        (_, Type::Int) => Ok(vec![
            Encoder::is_less(variable, value, ty)?.not()?,
            Encoder::is_less(value, variable, ty)?.not()?,
        ]),
        _ => Ok(vec![variable.equals(value)?]),
    }
}
