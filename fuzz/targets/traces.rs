//! Traces and logs, in every format.

#![no_main]

use std::time::Duration;

use certes_lasso::mtl::parse;
use certes_lasso::read::{Clock, Request, csv, json_lines, nusmv_text, nusmv_xml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formula = parse("G(call -> F[0,3] floor >= 2)").expect("it is a formula");
    let (request, budget) =
        (Request::new(formula.atoms()), certes_lasso::Budget::unlimited().with_memory(64 << 20));
    let _ = (
        csv(bytes, &request, &budget),
        json_lines(bytes, &request, &budget),
        nusmv_text(bytes, &request, &budget),
        nusmv_xml(bytes, &request, &budget),
    );
    let _ = csv(bytes, &request.with_clock(Some(Clock::new("time", Duration::from_secs(1)))), &budget);
});
