//! Looks for a lasso on a grid.
//!
//! A gate counts as true in a stretch only if it holds at each of its positions, in every lap. That may miss a
//! lasso of this shape, but admits no false one.

use certes_base::deeper;
use certes_smt_bridge::{Session, Status, Term};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::{Circuit, restart};
use crate::system::legs::{Leg, Legs};
use crate::system::smt::encode::{Encoded, Encoder, Vectors};
use crate::system::smt::link::Solved;
use crate::system::terms::Number;
use crate::tableau::{Gate, Width};

/// A lasso that meets the requirements and violates the claim, with this width in its hole.
pub(super) fn find(
    circuit: &Circuit<'_>,
    grid: &Grid,
    hole: u64,
    session: &mut Session,
) -> Solved<Option<Legs>> {
    let terms = &circuit.part.problem.system.terms;
    let encoder = Encoder::with(terms, Vectors::None);
    let mut cells =
        Cells { circuit, grid, hole, encoder, known: FxHashMap::default(), scans: FxHashMap::default() };
    let mut parts = cells.steps()?;
    for &root in circuit.requirements.iter().chain([&circuit.gates.root]) {
        parts.push(cells.cell(root, 0)?);
    }
    let stretches = 0..grid.stretches() as usize;
    let places = Vec::from_iter(
        stretches.flat_map(|at| (0..terms.variables.len()).map(move |variable| (variable, at))),
    );
    let unknowns: Vec<_> =
        places.iter().map(|&(variable, at)| cells.encoder.variable(variable, at)).collect::<Encoded<_>>()?;
    restart(session);
    session.declare(&unknowns)?;
    session.assert(&Term::all(parts)?)?;

    // Products are easier, and their roots rational, where their factors are small whole numbers.
    let mut attempts = vec![Vec::new()];
    if !circuit.factors.is_empty() {
        let factors =
            places.iter().zip(&unknowns).filter(|((variable, _), _)| circuit.factors.contains(variable));
        let small = factors.map(|(&(variable, _), unknown)| {
            let value = |value: i8| {
                Encoder::literal(
                    &BigInt::from(value).into(),
                    terms.variables[variable].members.ty,
                    unknown.sort(),
                )
            };
            Term::any([
                unknown.equals(&value(0)?)?,
                unknown.equals(&value(1)?)?,
                unknown.equals(&value(-1)?)?,
            ])
        });
        attempts.insert(0, vec![Term::all(small.collect::<Encoded<Vec<_>>>()?)?]);
    }
    for assumed in attempts {
        if session.check_assuming(&assumed)? != Status::Sat {
            continue;
        }
        let values = session.values(&unknowns)?;
        let numbers = places
            .iter()
            .zip(&values)
            .map(|(&(variable, _), value)| Encoder::number(terms.variables[variable].members.ty, value));
        let Some(numbers) = numbers.collect::<Option<Vec<Number>>>() else { continue };
        let leg = |stretch: u64| Leg {
            length: grid.first_position(stretch + 1) - grid.first_position(stretch),
            ..Leg::single(
                numbers[stretch as usize * terms.variables.len()..][..terms.variables.len()].to_vec(),
            )
        };
        let legs = (0..grid.stretches()).map(leg).collect();
        return Ok(Some(Legs { legs, loop_start: Some(grid.loop_start), ..Legs::default() }));
    }
    Ok(None)
}

struct Cells<'a> {
    circuit: &'a Circuit<'a>,
    grid: &'a Grid,
    hole: u64,
    encoder: Encoder<'a>,
    /// For a gate and a stretch of the prefix or the first lap, that it holds there.
    known: FxHashMap<(usize, usize), Term>,
    /// For a gate with a window and two stretches, that it holds if the window goes from one to the other.
    scans: FxHashMap<(usize, u64, u64), Term>,
}

impl Cells<'_> {
    /// That each variable lies in its domain, and that previous values are so.
    fn steps(&mut self) -> Encoded<Vec<Term>> {
        let (system, grid) = (&self.circuit.part.problem.system, self.grid);
        let mut parts = Vec::new();
        for stretch in 0..grid.stretches() {
            let here = stretch as usize;
            parts.push(self.encoder.domains(false, here)?);
            for variable in 0..system.terms.variables.len() {
                let Some(remembered) = system.remembered_by(variable) else { continue };
                let value = self.encoder.at(remembered, here)?;
                parts.push(self.encoder.variable(variable, grid.original(stretch + 1))?.equals(&value)?);
                if grid.last_position(stretch) > grid.first_position(stretch) {
                    parts.push(self.encoder.variable(variable, here)?.equals(&value)?);
                }
            }
        }
        Ok(parts)
    }

    fn cell(&mut self, gate: usize, stretch: u64) -> Encoded {
        let original = self.grid.original(stretch);
        if let Some(known) = self.known.get(&(gate, original)) {
            return Ok(known.clone());
        }
        let term = deeper(|| self.define(gate, original as u64))?;
        self.known.insert((gate, original), term.clone());
        Ok(term)
    }

    /// That a gate holds at all of some positions.
    fn throughout(&mut self, gate: usize, first: u64, last: Option<u64>) -> Encoded {
        let start = self.grid.stretch_at(first);
        let end = last.map_or(u64::MAX, |last| self.grid.stretch_at(last)).min(self.grid.horizon(start));
        Term::all((start..=end).map(|stretch| self.cell(gate, stretch)).collect::<Encoded<Vec<_>>>()?)
    }

    fn steps_of(&self, width: Width) -> Option<u64> {
        match width {
            Width::Steps(steps) => Some(steps),
            Width::Hole => Some(self.hole),
            Width::Infinite => None,
        }
    }

    fn define(&mut self, gate: usize, stretch: u64) -> Encoded {
        let grid = self.grid;
        let first = grid.first_position(stretch);
        let last = grid.last_position(stretch);
        match self.circuit.gate(gate) {
            Gate::Constant(value) => Ok(Term::bool(value)),
            Gate::Literal { atom, positive } => {
                let atom = self.encoder.at(self.circuit.gates.atoms[atom].index(), stretch as usize)?;
                if positive { Ok(atom) } else { atom.not() }
            }
            Gate::And(p, q) => self.cell(p, stretch)?.and(&self.cell(q, stretch)?),
            Gate::Or(p, q) => self.cell(p, stretch)?.or(&self.cell(q, stretch)?),
            Gate::Later(steps, p) => self.throughout(p, first + steps, Some(last + steps)),
            Gate::Earlier { steps, weak: false, .. } if first < steps => Ok(Term::bool(false)),
            Gate::Earlier { steps, operand, .. } => self.earlier(operand, stretch, steps),
            // A deadline is hardest from the first position, and a window from the last.
            own @ (Gate::Until(.., width) | Gate::Release(.., width)) => {
                let from = if matches!(own, Gate::Until(..)) { first } else { last };
                let end = self.steps_of(width).map_or(u64::MAX, |width| grid.stretch_at(from + width));
                self.scan(gate, stretch, end.min(grid.horizon(stretch)))
            }
            Gate::Since(..) | Gate::Trigger(..) => {
                let in_first_lap = self.look_back(gate, stretch)?;
                if grid.is_in_loop(stretch) {
                    in_first_lap.and(&self.look_back(gate, stretch + grid.lap())?)
                } else {
                    Ok(in_first_lap)
                }
            }
            Gate::Delayed(..) | Gate::Aged(..) => unreachable!("a specification counts steps"),
        }
    }

    /// That a gate held so many steps before each position of a stretch, in any lap, that is so late.
    fn earlier(&mut self, gate: usize, stretch: u64, steps: u64) -> Encoded {
        let grid = self.grid;
        let laps = if grid.is_in_loop(stretch) { 2 } else { 1 };
        let second_lap_sees = grid.first_position(stretch + grid.lap()).checked_sub(steps);
        if laps == 2 && second_lap_sees.is_none_or(|position| !grid.is_in_loop(grid.stretch_at(position))) {
            // Many laps look into the prefix.
            return self.throughout(gate, grid.first_position(stretch).saturating_sub(steps), None);
        }
        let mut parts = Vec::new();
        for stretch in (0..laps).map(|lap| stretch + lap * grid.lap()) {
            if let Some(last) = grid.last_position(stretch).checked_sub(steps) {
                parts.push(self.throughout(
                    gate,
                    grid.first_position(stretch).saturating_sub(steps),
                    Some(last),
                )?);
            }
        }
        Term::all(parts)
    }

    /// A past operator in the prefix, the first lap or the second. What holds in both laps holds in all later ones.
    fn look_back(&mut self, gate: usize, stretch: u64) -> Encoded {
        let grid = self.grid;
        let start = match self.circuit.gate(gate) {
            Gate::Since(.., width) if let Some(width) = self.steps_of(width) => {
                let start = grid.stretch_at(grid.last_position(stretch).saturating_sub(width));
                // What the prefix has shown is forgotten some day.
                if stretch >= grid.stretches() { start.max(grid.loop_start as u64) } else { start }
            }
            Gate::Trigger(.., width) if let Some(width) = self.steps_of(width) => {
                grid.stretch_at(grid.first_position(stretch).saturating_sub(width))
            }
            _ => 0,
        };
        self.scan(gate, stretch, start.min(stretch))
    }

    /// A gate whose window goes from one stretch to another, forwards or backwards.
    fn scan(&mut self, gate: usize, near: u64, far: u64) -> Encoded {
        if let Some(known) = self.scans.get(&(gate, near, far)) {
            return Ok(known.clone());
        }
        let (p, q, is_existential) = match self.circuit.gate(gate) {
            Gate::Until(p, q, _) | Gate::Since(p, q, _) => (p, q, true),
            Gate::Release(p, q, _) | Gate::Trigger(p, q, _) => (p, q, false),
            _ => unreachable!("only these gates have windows"),
        };
        let mut term = self.cell(q, near)?;
        if near != far {
            let onwards = deeper(|| self.scan(gate, if near < far { near + 1 } else { near - 1 }, far))?;
            let p = self.cell(p, near)?;
            term = if is_existential { term.or(&p.and(&onwards)?)? } else { term.and(&p.or(&onwards)?)? };
        }
        self.scans.insert((gate, near, far), term.clone());
        Ok(term)
    }
}
