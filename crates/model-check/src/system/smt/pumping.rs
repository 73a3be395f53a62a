//! Shows that a wait can be made as long as we like, so that no finite deadline holds.
//!
//! The runs around a given one that take the same steps form a polyhedron. So a direction in which all rows can move
//! without leaving it gives a run for every n. A stretch that changes the state by the same amount on each lap can
//! also be given a multiple of n more laps: by convexity it is enough that its first and its last lap stay inside. If
//! the width of the deadline that is missed grows with n, it has no bound.

use certes_base::Budget;
use certes_smt_bridge::{Session, Solver, Sort, Term};
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

use super::encode::Encoded;
use super::linear::{Constraint, Sign, Sum};
use super::link::{Solved, is_satisfiable};
use super::machine::Machine;
use super::projection::{Piece, is_number};
use crate::system::replay::Row;
use crate::system::terms::Number;

const LONGEST_LAP: usize = 4;

/// How each variable of a row moves with n. It is empty for one that is no number.
type Direction = Vec<Sum>;

/// Whether runs like this one make the variable `width` as large as we like. With `ends_alike`, they must all end
/// in the same state of the variables below it, which are the system's own.
pub(super) fn has_no_bound(
    machine: &Machine,
    rows: &[Row],
    (width, ends_alike): (usize, Option<usize>),
    solver: &Solver,
    budget: &Budget,
) -> Solved<bool> {
    let states = machine.states().len();
    let direction = |role: &str, position: usize| -> Direction {
        let unknown = |(index, term): (usize, &Term)| match is_number(term) {
            true => Sum::variable(&Term::var(&format!("{role}{index}_{position}"), term.sort().clone())),
            false => Sum::default(),
        };
        machine.at(0).iter().enumerate().map(unknown).collect()
    };
    // A position is entered in one direction and left in another, if further laps end there.
    let entering = Vec::from_iter((0..rows.len()).map(|position| direction("enters", position)));
    let leaving = Vec::from_iter((0..rows.len()).map(|position| direction("leaves", position)));
    let variables = [machine.at(0), machine.states_at(1)].concat();
    let stays_inside = |piece: &Piece, from: &Direction, to: &Direction| -> Encoded {
        let moves = FxHashMap::from_iter(variables.iter().zip(from.iter().chain(to)));
        let each = piece.constraints.iter().map(|constraint| {
            let slope = constraint
                .sum
                .terms
                .iter()
                .fold(Sum::default(), |sum, (variable, factor)| sum.plus(factor, moves[variable]));
            Constraint::new(slope, constraint.sign.min(Sign::AtMost)).term()
        });
        Term::all(each.collect::<Encoded<Vec<_>>>()?)
    };
    let are_equal = |left: &[Sum], right: &[Sum]| -> Encoded {
        let each = left
            .iter()
            .zip(right)
            .map(|(left, right)| Constraint::new(left.clone().minus(right), Sign::Zero).term());
        Term::all(each.collect::<Encoded<Vec<_>>>()?)
    };

    let mut pieces = Vec::new();
    for step in rows.windows(2) {
        let Some(piece) =
            Piece::around(&mut machine.point(step)?, vec![machine.step.clone()], &FxHashMap::default())
        else {
            return Ok(false);
        };
        pieces.push(piece);
    }
    let Some(start) = Piece::around(
        &mut machine.point(&rows[..1])?,
        vec![machine.start.and(&machine.domain)?],
        &FxHashMap::default(),
    ) else {
        return Ok(false);
    };
    let mut session = Session::new(solver);
    session.set_budget(budget);
    session.assert(&stays_inside(&start, &leaving[0], &leaving[0])?)?;
    let mut next_free = 0;
    for end in 1..rows.len() {
        session.assert(&stays_inside(&pieces[end - 1], &leaving[end - 1], &entering[end])?)?;
        let mut options = vec![are_equal(&entering[end][..states], &leaving[end][..states])?];
        let begins = (end.saturating_sub(LONGEST_LAP).max(next_free)..end)
            .rev()
            .find(|&begin| is_lap(machine, &rows[begin], &rows[end]));
        if let Some(begin) = begins {
            // Laps do not overlap, so the directions within this one are those of its first round.
            next_free = end;
            let laps = Sum::variable(&Term::var(&format!("laps{end}"), Sort::Int));
            let last_round = |direction: &Direction| -> Direction {
                let changes = machine.variables[..states]
                    .iter()
                    .map(|&(variable, _)| &rows[end][variable] - &rows[begin][variable]);
                let changes = changes.chain(std::iter::repeat(Number::zero()));
                direction.iter().zip(changes).map(|(sum, change)| sum.clone().plus(&change, &laps)).collect()
            };
            let mut parts = vec![
                Constraint::new(laps.negated(), Sign::AtMost).term()?,
                are_equal(&entering[end][..states], &leaving[begin][..states])?,
                are_equal(&last_round(&entering[end])[..states], &leaving[end][..states])?,
            ];
            for position in begin..end {
                parts.push(stays_inside(
                    &pieces[position],
                    &last_round(&leaving[position]),
                    &last_round(&entering[position + 1]),
                )?);
            }
            options.push(Term::all(parts)?);
        }
        session.assert(&Term::any(options)?)?;
    }
    for (&(variable, _), moved) in machine.variables[..states].iter().zip(&leaving[rows.len() - 1]) {
        if variable == width {
            session.assert(&Constraint::at_most(moved.negated(), &-Number::one()).term()?)?;
        } else if ends_alike.is_some_and(|own| variable < own) {
            session.assert(&Constraint::new(moved.clone(), Sign::Zero).term()?)?;
        }
    }
    is_satisfiable(&mut session, &[])
}

/// Whether two states differ only in numbers, of which none is a symbol.
fn is_lap(machine: &Machine, first: &Row, last: &Row) -> bool {
    let mut states = machine.variables.iter().zip(machine.states());
    states.all(|(&(variable, ty), term)| {
        first[variable] == last[variable]
            || is_number(term) && matches!(ty, crate::system::Type::Int | crate::system::Type::Real)
    })
}
