//! HeyVL programs.

#![no_main]

use certes_lang_heyvl::{Script, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Script::parse(&Source::new("fuzz.heyvl", text)).map_err(|error| error.render(false));
});
