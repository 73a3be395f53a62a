//! A controller in either language, up to its generated code and its transition system, and a log.

#![no_main]

use std::time::Duration;

use certes_lang_scan::{Script, Settings, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [text, log] = certes_fuzz::files(text);
    let source = Source::new("fuzz", text);
    let settings = Settings::new().with_period(Duration::from_millis(100));
    let read = Script::parse(&source).or_else(|error| {
        error.render(false);
        Script::parse_structured_text(&source, &settings)
    });
    let Ok(script) = read.map_err(|error| error.render(false)) else { return };
    let controller = script.controller();
    let _ = (controller.to_rust(), controller.to_structured_text());
    controller.invariant_checker().expect("whatever is built can be encoded");
    if let Ok(log) = script.read_log(&Source::new("log", log)) {
        let _ = controller.follow(log.rows, &Default::default(), &certes_fuzz::budget());
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
