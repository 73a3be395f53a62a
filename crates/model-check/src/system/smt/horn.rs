//! Z3's solver for Horn clauses, as one more source of an invariant. That is confirmed like any other.

use std::sync::Arc;
use std::time::Duration;

use certes_smt_bridge::{Function, Solver, Sort, Term};

use super::link::Solved;
use super::machine::{Machine, conjuncts};
use super::prover::Method;
use super::team::{Ending, Member, Round, Turn, rest};

/// It has no count of queries, so it gets the time that this many of IC3's take.
const TIME_OF_A_QUERY: Duration = Duration::from_micros(400);
/// The others settle many questions before a process would have started.
const HEAD_START: Duration = Duration::from_millis(20);
const HEAD_START_ON_A_DEADLINE: Duration = Duration::from_secs(2);

pub(super) struct Horn {
    machine: Arc<Machine>,
    solver: Solver,
}

impl Horn {
    pub(super) fn new(machine: &Arc<Machine>, solver: &Solver) -> Self {
        Self { machine: machine.clone(), solver: solver.clone() }
    }
}

impl Member for Horn {
    fn aim(&mut self, _: &Round<'_>) {}

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        let machine = &self.machine;
        if !round.limits.asks_horn || round.limits.effort == 0 || machine.states().is_empty() {
            return Ok(Turn::Spent);
        }
        rest(
            if round.limits.horizon > 0 { HEAD_START_ON_A_DEADLINE + round.delay } else { HEAD_START },
            round,
        );
        if round.is_over.is_cancelled() {
            return Ok(Turn::Spent);
        }
        let reachable =
            Function::new("reachable", machine.states().iter().map(|state| state.sort().clone()), Sort::Bool);
        let now = Term::all([reachable.apply(machine.states().to_vec())?, machine.domain.clone()])?;
        let now = Term::all([now].into_iter().chain(round.lemmas().iter().cloned()))?;
        let never = Term::bool(false);
        let rules = [
            (machine.start.and(&machine.domain)?, reachable.apply(machine.states().to_vec())?),
            (now.and(&machine.step)?, reachable.apply(machine.states_at(1))?),
            (now.and(&round.target.state)?, never.clone()),
            (Term::all([now, machine.step.clone(), round.target.step.clone()])?, never),
        ];
        let clauses = rules.iter().map(|(body, head)| body.implies(head)).collect::<Result<Vec<_>, _>>()?;
        let allowed = TIME_OF_A_QUERY * u32::try_from(round.limits.effort).unwrap_or(u32::MAX);
        let budget = round
            .budget
            .clone()
            .with_time(round.budget.remaining_time().map_or(allowed, |left| left.min(allowed)));
        // If it finds that there is no invariant, the bounded search will find the run. If it fails, the others go on.
        let Ok(Some(invariant)) =
            self.solver.solve_horn((&reachable, machine.states()), &clauses, &round.is_over, &budget)
        else {
            return Ok(Turn::Spent);
        };
        Ok(Turn::Done(Ending::Offered(Method::Horn, conjuncts(&invariant))))
    }

    fn work(&self) -> usize {
        0
    }
}
