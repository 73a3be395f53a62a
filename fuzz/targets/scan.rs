//! Controllers, up to their generated code and their transition system. A log may follow a form feed.

#![no_main]

use certes_lang_scan::{Script, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (text, log) = text.split_once('\u{c}').unwrap_or((text, ""));
    if let Ok(program) = Script::parse(&Source::new("fuzz.scan", text)).map_err(|error| error.render(false))
    {
        let controller = program.controller();
        let _ = (
            controller.to_rust(),
            controller.to_structured_text(),
            program.read_log(&Source::new("log", log)),
        );
        controller.invariant_checker().expect("whatever is built can be encoded");
    }
});
