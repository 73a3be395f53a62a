//! Questions about what one system can reach, and the confirmation of each proof.

use std::collections::BTreeSet;
use std::sync::Arc;

use certes_base::Budget;
use certes_smt_bridge::{Solver, Term};

use super::line::{Line, takes};
use super::link::{GaveUp, Solved, switch};
use super::machine::{Machine, Outline, Target};
use super::prover::Method;
use super::team::{Ending, Limits, Team};
use crate::system::legs::Legs;
use crate::system::replay::{Problem, Row};
use crate::system::terms::{FALSE, Id};

pub(super) struct Inquiry {
    pub(super) machine: Arc<Machine>,
    pub(super) team: Team,
    /// Another solver, in which no search takes place.
    referee: Line,
    assumptions: usize,
    /// How many of the team's lemmas the referee has confirmed.
    confirmed: usize,
}

/// Why a target cannot be reached.
pub(super) struct Proof {
    pub(super) method: Method,
    /// Their conjunction is an inductive invariant.
    pub(super) lemmas: Vec<Term>,
    /// Given them, a state that follows this many good ones is good. So are that many from the start.
    pub(super) steps: usize,
    /// The positions of the assumptions that it needs.
    pub(super) used: BTreeSet<usize>,
}

pub(super) enum Reach {
    /// A run of the machine's cone.
    By(Vec<Row>),
    Never(Proof),
}

impl Inquiry {
    pub(super) fn new(
        problem: &Problem,
        outline: Outline<'_>,
        solver: &Solver,
        budget: &Budget,
    ) -> Solved<Self> {
        let machine = Arc::new(Machine::new(problem, outline)?);
        let switched = match outline.assumed {
            [] => machine.clone(),
            _ => Arc::new(Machine::new(problem, Outline { has_switches: true, ..outline })?),
        };
        Ok(Self {
            team: Team::new(&machine, solver, budget)?,
            referee: Line::new(&switched, solver, budget)?,
            assumptions: outline.assumed.len(),
            // The first is evident.
            confirmed: 1,
            machine,
        })
    }

    /// That one of the conditions holds of a state or a step, or that a step fails.
    pub(super) fn target(machine: &Machine, problem: &Problem, conditions: &[Id]) -> Solved<Target> {
        let terms = &problem.system.terms;
        let any = |of_steps: bool| {
            let picked = conditions.iter().copied().filter(|&id| terms.uses(id).step() == of_steps);
            let all = picked.chain([if of_steps { problem.relations.step.fails } else { FALSE }]);
            Term::any(all.map(|id| machine.encode(terms, id)).collect::<Result<Vec<_>, _>>()?)
        };
        Ok(Target::new(any(false)?, any(true)?))
    }

    pub(super) fn reach(&mut self, target: &Target, limits: Limits, budget: &Budget) -> Solved<Reach> {
        let (method, steps, offered) = match self.team.solve(target, limits, budget)? {
            Ending::Reached(rows) => return Ok(Reach::By(rows)),
            Ending::Proved(method, steps) => (method, steps, Vec::new()),
            Ending::Offered(method, clauses) => (method, 0, clauses),
        };
        let is_shared = offered.is_empty();
        let lemmas = [self.team.lemmas(), offered].concat();
        let mut proof = Proof { method, lemmas, steps, used: BTreeSet::new() };
        let confirmation = self.confirm(&mut proof, target, budget);
        // Z3 sometimes gives a solution that is none. The others then go on from what they have learnt.
        if confirmation.is_err() && matches!(proof.method, Method::Horn) {
            return self.reach(target, Limits { asks_horn: false, ..limits }, budget);
        }
        confirmation?;
        if is_shared {
            self.confirmed = proof.lemmas.len();
        }
        Ok(Reach::Never(proof))
    }

    /// Checks with nothing from the search that the lemmas hold at the start, are kept by every step, and rule the
    /// target out. Induction has asked that last question itself, so it is only repeated to learn what it assumes.
    fn confirm(&mut self, proof: &mut Proof, target: &Target, budget: &Budget) -> Solved<()> {
        self.referee.session.set_budget(budget);
        let invariant = Term::all(proof.lemmas.iter().cloned())?;
        let mut failures = Vec::new();
        if proof.lemmas.len() > self.confirmed || self.assumptions > 0 {
            let later = self.referee.machine.shift(1)?.apply(&invariant);
            self.referee.extend(1)?;
            failures.push(vec![switch("start", 0), invariant.not()?]);
            failures.push(vec![invariant.clone(), takes(0), later.not()?]);
        }
        if !matches!(proof.method, Method::Induction(_)) || self.assumptions > 0 {
            let bad = (0..=proof.steps)
                .map(|position| self.referee.is_bad(target, position))
                .collect::<Solved<Vec<_>>>()?;
            let early = Term::any(bad[..proof.steps].iter().cloned())?;
            failures.push(vec![invariant, early.not()?, bad[proof.steps].clone()]);
            failures.extend((proof.steps > 0).then(|| vec![switch("start", 0), early]));
        }
        for failure in failures {
            let assumed = (0..self.assumptions).map(|position| switch("assumed", position));
            let asked = Vec::from_iter(assumed.chain([Term::all(failure)?]));
            if self.referee.is_satisfiable(&asked)? {
                return Err(GaveUp::because("an invariant that the search found was not confirmed"));
            } else if self.assumptions > 0 {
                let core = self.referee.session.core()?;
                proof.used.extend(core.assumptions().iter().filter(|&&position| position < self.assumptions));
            }
        }
        Ok(())
    }

    pub(super) fn solver(&self) -> String {
        self.team.induction.line.solver()
    }
}

impl Machine {
    /// Rows of this machine as a run of a problem, which has the same first variables.
    pub(super) fn completed(&self, problem: &Problem, rows: &[Row], loop_start: Option<usize>) -> Legs {
        let terms = &problem.system.terms;
        let own = rows.iter().map(|row| row[..terms.variables.len()].to_vec());
        self.cone.completed(problem, Legs::listed(terms, own, loop_start))
    }
}
