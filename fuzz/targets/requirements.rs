//! Requirement files, and FRET's export.

#![no_main]

use certes_lang_requirements::{Document, Options, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Document::parse(&Source::new("fuzz", text), &Options::new()).map_err(|error| error.render(false));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
