//! Traces and logs, in every format.

#![no_main]

use certes_fuzz::budget;
use certes_lasso::log::{self, Clock, Options, Table};
use certes_lasso::mtl::{Bindings, Context, Template, parse};
use certes_lasso::read::{self, Request};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formula = parse("G(call -> F[0,3] floor >= 2 | {floor / 2 < prev(floor)})").expect("it is a formula");
    let request = Request::new(formula.atoms());
    if let Ok(rows) = log::open(bytes, &request.options(), &budget())
        && let Ok(reading) = read::steps(rows, &request, &budget())
    {
        reading.trace.mark(&formula).expect("the trace has every atom");
    }

    let template = Template::parse("G(rise(call) -> F[0,3s] floor >= 2)", &Bindings::new().in_time());
    let context = Context::only_candidate(template.expect("it is a formula").formula().clone())
        .expect("it has a bound");
    let request = Request::new(context.formula().atoms()).with_time(Some(Clock::new("time")));
    if let Ok(rows) = log::open(bytes, &request.options(), &budget())
        && let Ok(reading) = read::timed([("log", rows)], &request, &budget())
    {
        let _ = reading.trace.weaken(&context, &budget());
    }

    let whole = Options::new().with_values_whole();
    if let Ok(table) =
        log::open(bytes, &whole, &budget()).and_then(|rows| Table::read(rows, &whole, &budget()))
    {
        table.cells(0).for_each(|(_, cell)| drop(cell.to_json()));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
