//! Traces and logs, in every format.

#![no_main]

use std::time::Duration;

use certes_fuzz::budget;
use certes_lasso::mtl::parse;
use certes_lasso::read::{Clock, Request, csv, json_lines, nusmv_text, nusmv_xml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formula = parse("G(call -> F[0,3] floor >= 2 | {floor / 2 < 1})").expect("it is a formula");
    let request = Request::new(formula.atoms());
    let timed = request.clone().with_clock(Some(Clock::new("time", Duration::from_secs(1))));
    let readings = [
        csv(bytes, &request, &budget()),
        csv(bytes, &timed, &budget()),
        json_lines(bytes, &request, &budget()),
        json_lines(bytes, &timed, &budget()),
        nusmv_text(bytes, &request, &budget()),
        nusmv_xml(bytes, &request, &budget()),
    ];
    for reading in readings.iter().flatten().filter(|reading| reading.trace.length() < 10_000) {
        reading.trace.mark(&formula).expect("the trace has every atom");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
