//! Times one formula on our monitor and on R2U2's, over the same steps in memory.
//!
//! The arguments are the body of a `G` over `p` and `q`, and a file with that body as R2U2's compiler writes it. It
//! prints the nanoseconds that a step takes on each.

use std::error::Error;

use certes_lasso::Monitor;
use certes_lasso::mtl::{Interval, parse};
use cpu_time::ProcessTime;

const STEPS: usize = 10_000_000;

/// The nanoseconds of CPU time for each step, and whether a violation was seen.
fn timed(steps: &[[bool; 2]], mut take: impl FnMut([bool; 2]) -> bool) -> (f64, bool) {
    let started = ProcessTime::now();
    let violations = steps.iter().filter(|&&step| take(step)).count();
    (started.elapsed().as_nanos() as f64 / steps.len() as f64, violations > 0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, body, compiled] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a formula and its file".into());
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let steps = Vec::from_iter((0..STEPS).map(|_| [rng.f64() < 0.25, rng.f64() < 0.02]));

    let formula = parse(body)?.map(|atom| usize::from(atom.to_string() == "q")).always(Interval::ALL);
    let mut ours = Monitor::in_steps(&formula)?;
    let (own_time, own_verdict) =
        timed(&steps, |step| ours.step(|&atom| step[atom].into()).is_ok() && !ours.violations().is_empty());

    let mut theirs = r2u2_core::get_monitor(&std::fs::read(compiled)?);
    let (peer_time, peer_verdict) = timed(&steps, |[p, q]| {
        r2u2_core::load_bool_signal(&mut theirs, 0, p);
        r2u2_core::load_bool_signal(&mut theirs, 1, q);
        r2u2_core::monitor_step(&mut theirs);
        r2u2_core::get_output_buffer(&theirs).iter().any(|output| !output.verdict.truth)
    });
    if own_verdict != peer_verdict || r2u2_core::get_overflow_error(&theirs) {
        return Err("the monitors disagree".into());
    }
    println!("{own_time} {peer_time}");
    Ok(())
}
