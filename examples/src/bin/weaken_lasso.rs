//! Weakens a requirement on a run that is built by hand, and shows where it failed.

use std::error::Error;

use certes_lasso::mtl::{Context, Formula, Interval};
use certes_lasso::{Outcome, Trace};

fn weaken() -> Result<(Outcome, String), Box<dyn Error>> {
    let signal = |wave: &'static str| wave.chars().map(|level| level == '#');
    // After the last position, the run goes on from position 3.
    let run =
        Trace::lasso(12, 3)?.with("call", signal("#.......#..."))?.with("served", signal("..#..#......"))?;
    let soon = Formula::atom("served").eventually(Interval::new(0, 3)?);
    let context = Context::only_candidate(Formula::atom("call").implies(soon).always(Interval::ALL))?;
    Ok((run.weaken(&context)?, run.mark(context.formula())?.timeline().to_string()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (outcome, timeline) = weaken()?;
    println!("{timeline}\n{outcome:?}");
    Ok(())
}

#[test]
fn the_last_call_waits_round_the_loop() {
    assert_eq!(weaken().unwrap().0, Outcome::Weakened(Interval::new(0, 6).unwrap()));
}
