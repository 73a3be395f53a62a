//! A controller, up to its generated code and its transition system, and a log.

#![no_main]

use certes_lang_scan::{Script, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [text, log] = certes_fuzz::files(text);
    let Ok(script) = Script::parse(&Source::new("fuzz.scan", text)).map_err(|error| error.render(false))
    else {
        return;
    };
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
