//! HeyVL programs, up to their queries.

#![no_main]

use certes_lang_heyvl::{Script, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(script) = Script::parse(&Source::new("fuzz.heyvl", text)).map_err(|error| error.render(false)) {
        let queries = script.program().queries(&certes_fuzz::budget());
        let _ = queries.map_err(|error| script.diagnostic(&error).render(false));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
