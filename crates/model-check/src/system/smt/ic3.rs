//! Property-directed reachability (IC3), after Bradley, and Eén, Mishchenko and Brayton.
//!
//! Predecessors come from model-based projection, so that a cube relates variables and need not fix them. Cubes that
//! differ only in constants are joined, as in the global guidance of Krishnan, Chen, Shoham and Gurfinkel. No frame
//! assumes the target to be false, so all serve for the next target too.

use certes_base::Progress;
use certes_smt_bridge::Term;

use super::cube::Cube;
use super::line::{Line, takes};
use super::link::{Solved, switch};
use super::prover::Method;
use super::stepper::Stepper;
use super::team::{Ending, Member, Round, Turn};

/// Each query leaves something behind in the solver, which is emptied after this many.
const QUERIES_PER_SESSION: usize = 1500;
/// How many of the latest cubes a new one is compared with.
const RECENT_CUBES: usize = 64;
const MOST_DOUBLINGS: u32 = 24;

pub(super) struct Frames {
    stepper: Stepper,
    /// The cubes that are known to be unreachable in 1, 2, ... steps, each at its greatest number.
    blocked: Vec<Vec<Cube>>,
    recent: Vec<Cube>,
    /// The frame that is being cleared of bad states. Those before it have none.
    level: usize,
    /// The first frame to have gained a cube since cubes were last moved on.
    touched: usize,
    /// Cubes that lead to something bad, each a step before the one below it. The first is in the frame `level`.
    obligations: Vec<Cube>,
    /// The queries since the solver was emptied.
    wear: usize,
}

impl Frames {
    pub(super) fn new(line: Line) -> Solved<Self> {
        Ok(Self {
            stepper: Stepper::new(line)?,
            blocked: vec![Vec::new()],
            recent: Vec::new(),
            level: 1,
            touched: 1,
            obligations: Vec::new(),
            wear: 0,
        })
    }

    fn refresh(&mut self) -> Solved<()> {
        self.wear = 0;
        self.stepper.restart()?;
        for (frame, cubes) in (1..).zip(&self.blocked) {
            self.stepper
                .line
                .session
                .assert(&switch("frame", frame).implies(&switch("frame", frame + 1))?)?;
            for cube in cubes {
                self.stepper.line.session.assert(&switch("frame", frame).implies(&cube.clause()?)?)?;
            }
        }
        Ok(())
    }

    /// The switch that confines the first state to what is reachable in this many steps.
    fn frame(frame: usize) -> Term {
        if frame == 0 { switch("start", 0) } else { switch("frame", frame) }
    }

    fn is_satisfiable(&mut self, with: &[Term]) -> Solved<bool> {
        self.wear += 1;
        self.stepper.line.is_satisfiable(with)
    }

    /// If no state of the frame before, outside the cube, steps into it: the facts that showed that. Otherwise the
    /// model has such a step. The cube must have no initial state.
    fn unreachable_part(&mut self, cube: &Cube, frame: usize) -> Solved<Option<Cube>> {
        let mut asked = self.stepper.in_next_state(cube);
        asked.extend([cube.clause()?, takes(0), Self::frame(frame - 1)]);
        if self.is_satisfiable(&asked)? {
            return Ok(None);
        }
        let core = self.stepper.line.session.core()?;
        let mut kept =
            Vec::from_iter(core.assumptions().iter().copied().filter(|&position| position < cube.0.len()));
        let part = |kept: &[usize]| Cube(kept.iter().map(|&position| cube.0[position].clone()).collect());
        if kept.len() < cube.0.len() && self.stepper.has_start(&part(&kept))? {
            let Some(apart) = cube.terms().position(|term| self.stepper.not_at_start.contains(&term)) else {
                return Ok(Some(cube.clone()));
            };
            kept.push(apart);
            kept.sort_unstable();
        }
        Ok(Some(part(&kept)))
    }

    fn if_unreachable(&mut self, cube: &Cube, frame: usize) -> Solved<Option<Cube>> {
        if self.stepper.has_start(cube)? { Ok(None) } else { self.unreachable_part(cube, frame) }
    }

    /// Drops each fact that is not needed. `whole` is what the cube was before the solver's core cut it down.
    fn widened(&mut self, mut cube: Cube, whole: &Cube, frame: usize) -> Solved<Cube> {
        // The core may have lost the system's comparisons, which say more than the values that it kept.
        let predicates = self.stepper.line.machine.predicates.clone();
        let is_comparison =
            |term: &Term| predicates.iter().any(|each| each == term || each.not().as_ref() == Ok(term));
        let comparisons =
            Vec::from_iter(whole.0.iter().filter(|fact| !fact.is_linear() && is_comparison(&fact.term)));
        for dropped in whole.terms() {
            if cube.terms().any(|term| term == dropped) {
                let mut wider = cube.without(&dropped);
                if comparisons.iter().all(|fact| fact.term != dropped) {
                    let lost = comparisons.iter().filter(|fact| cube.terms().all(|term| term != fact.term));
                    wider.0.extend(lost.map(|&fact| fact.clone()));
                }
                cube = self.if_unreachable(&wider, frame)?.unwrap_or(cube);
            }
        }
        Ok(cube)
    }

    /// A larger cube that is unreachable too, if this one continues a series.
    fn guessed(&mut self, cube: &Cube, frame: usize) -> Solved<Option<Cube>> {
        for position in (0..self.recent.len()).rev() {
            let earlier = self.recent[position].clone();
            let guesses = cube.extrapolated(&earlier)?;
            for guess in &guesses {
                if let Some(part) = self.if_unreachable(guess, frame)? {
                    return self.widened(part, guess, frame).map(Some);
                }
            }
            let mut loosest = None;
            let mut is_series = !guesses.is_empty();
            for doublings in 0..MOST_DOUBLINGS {
                let Some(looser) = cube.loosened(&earlier, 1 << doublings)? else { break };
                is_series = true;
                let Some(part) = self.if_unreachable(&looser, frame)? else { break };
                loosest = Some(part);
            }
            if is_series {
                return Ok(loosest);
            }
        }
        Ok(None)
    }

    fn block(&mut self, part: Cube, whole: &Cube, frame: usize) -> Solved<()> {
        let cube = self.widened(part, whole, frame)?;
        let guess = self.guessed(&cube, frame)?;
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(RECENT_CUBES));
        self.recent.push(cube.clone());
        // A guess that holds only for a few steps must not take the place of what holds for longer.
        for cube in guess.into_iter().chain([cube]) {
            let mut last = frame;
            while last < self.level && self.unreachable_part(&cube, last + 1)?.is_some() {
                last += 1;
            }
            self.add(cube, last)?;
        }
        Ok(())
    }

    fn is_blocked(&self, cube: &Cube, frame: usize) -> bool {
        self.blocked[frame - 1..].iter().flatten().any(|known| known.covers(cube))
    }

    fn add(&mut self, cube: Cube, frame: usize) -> Solved<()> {
        for earlier in &mut self.blocked[..frame - 1] {
            earlier.retain(|other| !cube.covers(other));
        }
        if !self.is_blocked(&cube, frame) {
            self.stepper.line.session.assert(&Self::frame(frame).implies(&cube.clause()?)?)?;
            self.blocked[frame - 1].retain(|other| !cube.covers(other));
            self.blocked[frame - 1].push(cube);
            self.touched = self.touched.min(frame);
        }
        Ok(())
    }

    /// Moves each cube as far on as it stays blocked, and goes to the next frame. Two equal frames are an invariant.
    fn propagate(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if self.blocked.len() == self.level {
            self.blocked.push(Vec::new());
            self.stepper
                .line
                .session
                .assert(&Self::frame(self.level).implies(&Self::frame(self.level + 1))?)?;
        }
        round.budget.report(Progress::new("frames of IC3", self.level as u64));
        let first = if self.level.is_power_of_two() { 1 } else { self.touched.min(self.level) };
        for frame in 1..=self.level {
            for cube in if frame < first { Vec::new() } else { self.blocked[frame - 1].clone() } {
                if let Some(part) = self.unreachable_part(&cube, frame + 1)? {
                    self.add(part, frame + 1)?;
                }
            }
            if self.blocked[frame - 1].is_empty() {
                let cubes = Vec::from_iter(self.blocked[frame..].iter_mut().flat_map(std::mem::take));
                round.lemmas().extend(cubes.iter().map(Cube::clause).collect::<Result<Vec<_>, _>>()?);
                return Ok(Turn::Done(Ending::Proved(Method::Ic3(cubes.len() as u64), 0)));
            }
        }
        self.level += 1;
        self.touched = self.level;
        if self.level.is_power_of_two() {
            self.share(round)?;
        }
        Ok(Turn::Busy)
    }

    /// Gives the others the largest part of the last frame that is inductive by itself.
    fn share(&mut self, round: &Round<'_>) -> Solved<()> {
        let mut cubes = self.blocked[self.level - 1].clone();
        let next_states = self.stepper.line.machine.states_at(1);
        while !cubes.is_empty() {
            let clauses = cubes.iter().map(Cube::clause).collect::<Result<Vec<_>, _>>()?;
            let all = Term::all(clauses.iter().cloned())?;
            let is_left = self.stepper.shift.apply(&all).not()?;
            if !self.is_satisfiable(&[all, takes(0), is_left])? {
                round.lemmas().extend(clauses);
                self.blocked[self.level - 1].retain(|other| !cubes.iter().any(|cube| cube.covers(other)));
                break;
            }
            let mut point = self.stepper.line.point(&next_states)?;
            let mut kept =
                clauses.iter().map(|clause| point.truth(&self.stepper.shift.apply(clause)) == Some(true));
            cubes.retain(|_| kept.next() == Some(true));
        }
        Ok(())
    }
}

impl Member for Frames {
    /// The target must be known not to be met at position 0.
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.stepper.line);
        self.obligations.clear();
        self.level = 1;
        self.touched = 1;
    }

    /// Finds a bad state, blocks one or follows it back, or opens a frame.
    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if self.stepper.line.queries >= round.limits.effort {
            return Ok(Turn::Spent);
        } else if self.wear > QUERIES_PER_SESSION {
            self.refresh()?;
        }
        round.teach(&mut self.stepper.line)?;
        let Some(cube) = self.obligations.last().cloned() else {
            let Some(cube) = self.stepper.bad_cube(round.target, &[Self::frame(self.level)])? else {
                return self.propagate(round);
            };
            self.obligations.push(cube);
            return Ok(Turn::Busy);
        };
        let frame = self.level + 1 - self.obligations.len();
        if frame == 0 || self.stepper.has_start(&cube)? {
            let rows = self.stepper.run_through(self.obligations.iter().rev(), round.target)?;
            return Ok(Turn::Done(Ending::Reached(rows)));
        }
        match self.unreachable_part(&cube, frame)? {
            Some(part) => {
                self.block(part, &cube, frame)?;
                self.obligations.pop();
            }
            None => {
                let earlier = self.stepper.predecessor_in_model(&cube)?;
                self.obligations.push(earlier);
            }
        }
        Ok(Turn::Busy)
    }

    fn makes_room(&self, is_deadline: bool) -> bool {
        is_deadline
    }

    fn work(&self) -> usize {
        self.stepper.line.queries
    }
}
