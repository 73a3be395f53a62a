//! Looks for a fair lasso that violates a formula, to a depth.
//!
//! The run guesses where its loop starts and saves that state, so each further step adds only its own
//! constraints. A lasso can be unrolled to any greater length, so not every length needs a query.

use certes_base::Progress;
use certes_lasso::Reason;
use certes_mtl_core::Formula;
use certes_smt_bridge::{Sort, Term};

use super::encode::{Encoded, Encoder};
use super::link::{GaveUp, Goal, Link, Solved, switch};
use crate::Fairness;
use crate::run::tighten;
use crate::system::Expr;
use crate::system::bits::Logic;
use crate::system::replay::Row;
use crate::tableau::{Built, Counters, Gates, Plan, Tester};

pub(super) struct Lasso {
    pub(super) rows: Vec<Row>,
    pub(super) loop_start: usize,
}

/// Boolean terms, with the tester's bits at one position.
struct At(usize);

impl Logic for At {
    type Bit = Term;

    fn constant(&self, value: bool) -> Term {
        Term::bool(value)
    }

    fn not(&self, a: &Term) -> Term {
        a.not().expect("it is a Boolean")
    }

    fn ite(&self, condition: &Term, then: &Term, otherwise: &Term) -> Built<Self> {
        Ok(condition.ite(then, otherwise).expect("all are Booleans"))
    }
}

impl Counters for At {
    fn memory(&self, index: u32) -> [Term; 2] {
        [self.0, self.0 + 1].map(|position| Term::var(&format!("t{index}_{position}"), Sort::Bool))
    }
}

/// A violation of at most `depth` steps, counting those that the formula's counters need to repeat.
/// It starts in an initial state, or else in the state of the row `from`.
pub(super) fn violation(
    goal: Goal<'_>,
    formula: &Formula<Expr>,
    from: Option<&Row>,
    depth: usize,
) -> Solved<Option<Lasso>> {
    let gates = Gates::violating(formula);
    let plan = Plan::new(&gates, false)
        .ok_or(GaveUp(Reason::GaveUp("the formula passes the limit of 256 bits of memory".into())))?;
    let atoms = Vec::from_iter(gates.atoms.iter().map(|atom| atom.index()));
    let (mut link, mut next_query) = (Link::new(goal, &atoms)?, 1);
    match from {
        None => link.session.assert(&switch("start", 0))?,
        Some(row) => {
            for variable in link.encoder.variables(false) {
                let term = link.encoder.variable(variable, 0)?;
                let ty = link.encoder.terms.variables[variable].members.ty;
                link.session.assert(&term.equals(&Encoder::literal(&row[variable], ty, term.sort())?)?)?;
            }
        }
    }
    for position in 0..depth {
        let values =
            atoms.iter().map(|&atom| link.encoder.at(atom, position)).collect::<Encoded<Vec<_>>>()?;
        let tester = Tester::new(&At(position), &gates, &plan, &values)?;
        let mut conditions = tester.promises;
        for fairness in &goal.problem.system.fairness {
            conditions.push(fairness.try_map(|atom| link.encoder.at(atom.index(), position))?);
        }
        let is_saved = |link: &Link<'_>, position: usize| {
            let variables =
                link.encoder.variables(false).map(|variable| link.encoder.variable(variable, position));
            let state = variables.chain((0..tester.bits).map(|bit| Ok(At(position).memory(bit)[0].clone())));
            let equal = state.enumerate().map(|(index, term)| {
                term.and_then(|term| term.equals(&Term::var(&format!("saved{index}"), term.sort().clone())))
            });
            Term::all(equal.collect::<Encoded<Vec<_>>>()?)
        };
        let before =
            |name: &str| position.checked_sub(1).map_or(Term::bool(false), |before| switch(name, before));
        let looping = switch("looping", position);
        let mut parts = [tester.parts, vec![link.step(position)?]].concat();
        parts.extend((position == 0).then_some(tester.initial));
        parts.extend([
            before("looping").implies(&looping)?,
            looping.implies(&before("looping").or(&is_saved(&link, position)?)?)?,
        ]);
        let mut closing = vec![looping.clone(), is_saved(&link, position + 1)?];
        for (index, condition) in conditions.iter().enumerate() {
            let mut recurs = |role: &str, holds: &Term| {
                let name = format!("{role}{index}_");
                parts.push(switch(&name, position).equals(&before(&name).or(&looping.and(holds)?)?)?);
                Encoded::Ok(switch(&name, position))
            };
            closing.push(match condition {
                Fairness::Justice(response) => recurs("response", response)?,
                Fairness::Compassion(trigger, response) => {
                    recurs("trigger", trigger)?.implies(&recurs("response", response)?)?
                }
            });
        }
        link.session.assert(&Term::all(parts)?)?;
        if position + 1 < next_query.min(depth) {
            continue;
        }
        next_query += 1 + next_query / 3;
        goal.budget.report(Progress::new("steps of bounded search", position as u64));
        if link.is_satisfiable(&[Term::all(closing)?])? {
            let flags = link
                .session
                .values(&Vec::from_iter((0..=position).map(|position| switch("looping", position))))?;
            let mut rows = link.rows(0..=position + 1)?;
            rows.pop();
            let start = flags.iter().position(|flag| flag.as_bool() == Some(true)).unwrap_or(position);
            let loop_start = tighten(&mut rows, start, PartialEq::eq);
            return Ok(Some(Lasso { rows, loop_start }));
        }
    }
    Ok(None)
}
