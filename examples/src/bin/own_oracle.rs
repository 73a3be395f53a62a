//! Plugs a checker of one's own into the weakening loop: a simulator that tries every phasing of two
//! periodic tasks on one processor.

use std::error::Error;

use certes_lasso::mtl::{Context, Formula, Interval, Truth};
use certes_lasso::{Answer, Budget, Counterexample, Oracle, Outcome, Trace, TraceError, Weakener};

const HYPERPERIOD: usize = 60;

/// The urgent task takes 2 ticks in every 5, and the other 4 in every 12.
struct Simulator;

/// After its first hyperperiod the schedule repeats, so a run is a lasso.
fn simulate(phase: usize) -> Result<Trace<&'static str>, TraceError> {
    let (mut urgent, mut other, mut finishes) = (0, 0, Vec::new());
    for tick in 0..2 * HYPERPERIOD {
        urgent += if tick % 5 == phase { 2 } else { 0 };
        other += if tick % 12 == 0 { 4 } else { 0 };
        finishes.push(urgent == 0 && other == 1);
        let running: &mut u8 = if urgent > 0 { &mut urgent } else { &mut other };
        *running = running.saturating_sub(1);
    }
    let releases = (0..finishes.len()).map(|tick| tick % 12 == 0);
    Trace::lasso(finishes.len(), HYPERPERIOD)?.with("released", releases)?.with("finishes", finishes)
}

impl Oracle<&'static str> for Simulator {
    /// The phase of the urgent task.
    type Witness = usize;
    type Error = TraceError;

    fn check(
        &mut self,
        formula: &Formula<&'static str>,
        budget: &Budget,
    ) -> Result<Answer<&'static str, usize>, TraceError> {
        for phase in 0..5 {
            if let Err(reason) = budget.check() {
                return Ok(Answer::Unknown(reason.into()));
            }
            let run = simulate(phase)?;
            if run.mark(formula)?.verdict() == Truth::False {
                return Ok(Answer::Refuted(Counterexample::new(run, phase)));
            }
        }
        // Every run was tried. A simulator that samples would answer `NoneWithin` or `Unknown`.
        Ok(Answer::Holds)
    }
}

fn response_time() -> Result<Outcome, Box<dyn Error>> {
    let soon = Formula::atom("finishes").eventually(Interval::new(0, 4)?);
    let context = Context::only_candidate(Formula::atom("released").implies(soon).always(Interval::ALL))?;
    let found = Weakener::new(&context)
        .with_listener(|round| println!("{round}"))
        .run(&mut Simulator, &Budget::unlimited())?;
    Ok(found.outcome().clone())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:?}", response_time()?);
    Ok(())
}

#[test]
fn the_bound_is_that_of_response_time_analysis() {
    // R = 4 + 2 * ceil(R / 5) = 8 ticks, of which the last is at offset 7.
    assert_eq!(response_time().unwrap(), Outcome::Weakened(Interval::new(0, 7).unwrap()));
}
