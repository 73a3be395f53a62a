//! Questions about cubes and one step, which IC3 and backward reachability both ask.

use certes_smt_bridge::{Substitution, Term};
use rustc_hash::FxHashSet;

use super::cube::Cube;
use super::line::{Line, takes};
use super::link::{GaveUp, Solved, switch};
use super::machine::{Target, conjuncts};
use super::projection::{Piece, Point};
use crate::system::replay::Row;

pub(super) struct Stepper {
    pub(super) line: Line,
    /// Moves a fact to the next state.
    pub(super) shift: Substitution,
    /// The variables of a step.
    variables: Vec<Term>,
    /// The facts that no initial state meets, as far as that is plain.
    pub(super) not_at_start: FxHashSet<Term>,
    /// Some initial state.
    sample: Option<Point>,
}

impl Stepper {
    pub(super) fn new(mut line: Line) -> Solved<Self> {
        line.extend(1)?;
        let machine = line.machine.clone();
        Ok(Self {
            shift: machine.shift(1)?,
            variables: [machine.at(0), machine.states_at(1)].concat(),
            not_at_start: conjuncts(&machine.start).iter().map(Term::not).collect::<Result<_, _>>()?,
            sample: None,
            line,
        })
    }

    pub(super) fn restart(&mut self) -> Solved<()> {
        self.line.restart()?;
        self.line.extend(1)
    }

    pub(super) fn in_next_state(&mut self, cube: &Cube) -> Vec<Term> {
        cube.terms().map(|term| self.shift.apply(&term)).collect()
    }

    /// States around the model's, from each of which the conditions can be met.
    fn cube_of_model(&mut self, conditions: Vec<Term>) -> Solved<Cube> {
        let machine = self.line.machine.clone();
        let mut point = self.line.point(&self.variables)?;
        let states = FxHashSet::from_iter(machine.states());
        let piece = Piece::around(&mut point, conditions, &machine.definitions)
            .and_then(|piece| piece.onto(&mut point, |variable| states.contains(variable)))
            .unwrap_or_else(|| Piece::only(&mut point, machine.states()));
        Ok(Cube::new(piece, &mut point, &machine)?)
    }

    /// Bad states, one of which meets some conditions.
    pub(super) fn bad_cube(&mut self, target: &Target, conditions: &[Term]) -> Solved<Option<Cube>> {
        let is_bad = self.line.is_bad(target, 0)?;
        if !self.line.is_satisfiable(&[conditions, &[is_bad]].concat())? {
            return Ok(None);
        }
        let conditions = match self.line.holds(&target.state)? {
            true => vec![target.state.clone()],
            false => vec![target.step.clone(), self.line.machine.constraints.clone()],
        };
        self.cube_of_model(conditions).map(Some)
    }

    /// States that step into a cube, one of which meets some conditions.
    pub(super) fn predecessor(&mut self, cube: &Cube, conditions: &[Term]) -> Solved<Option<Cube>> {
        let mut asked = self.in_next_state(cube);
        asked.extend(conditions.iter().cloned().chain([takes(0)]));
        self.line.is_satisfiable(&asked)?.then(|| self.predecessor_in_model(cube)).transpose()
    }

    /// The same, when the model has a step into the cube.
    pub(super) fn predecessor_in_model(&mut self, cube: &Cube) -> Solved<Cube> {
        let conditions = [vec![self.line.machine.constraints.clone()], self.in_next_state(cube)].concat();
        self.cube_of_model(conditions)
    }

    pub(super) fn has_start(&mut self, cube: &Cube) -> Solved<bool> {
        let is_inside = |sample: &mut Point| cube.terms().all(|term| sample.truth(&term) == Some(true));
        if cube.terms().any(|term| self.not_at_start.contains(&term)) {
            return Ok(false);
        } else if self.sample.as_mut().is_some_and(is_inside) {
            return Ok(true);
        }
        let has_start =
            self.line.is_satisfiable(&Vec::from_iter(cube.terms().chain([switch("start", 0)])))?;
        if has_start && self.sample.is_none() {
            self.sample = Some(self.line.point(self.line.machine.clone().states())?);
        }
        Ok(has_start)
    }

    /// A run from an initial state in the first cube, through the others, the last of which is bad.
    pub(super) fn run_through<'a>(
        &mut self,
        mut cubes: impl Iterator<Item = &'a Cube>,
        target: &Target,
    ) -> Solved<Vec<Row>> {
        let lost = || GaveUp::because("the search could not follow its own cubes");
        let mut here = Term::all(cubes.next().ok_or_else(lost)?.terms().chain([switch("start", 0)]))?;
        let mut rows = Vec::new();
        for cube in cubes {
            let mut asked = self.in_next_state(cube);
            asked.extend([here, takes(0)]);
            if !self.line.is_satisfiable(&asked)? {
                return Err(lost());
            }
            let step = self.line.rows(0..=1)?;
            here = self.line.machine.is_state(&step[1])?;
            rows.extend(step.into_iter().take(1));
        }
        let is_bad = self.line.is_bad(target, 0)?;
        if !self.line.is_satisfiable(&[here, is_bad])? {
            return Err(lost());
        }
        rows.extend(self.line.bad_run(target, 0)?);
        Ok(rows)
    }
}
