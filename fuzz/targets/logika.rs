//! Logika scripts, up to their conditions.

#![no_main]

use certes_lang_logika::{Script, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Script::parse(&Source::new("fuzz.sc", text))
        .and_then(|script| script.conditions())
        .map_err(|error| error.render(false));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
