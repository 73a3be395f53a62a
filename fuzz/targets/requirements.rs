//! Requirement files, and FRET's export.

#![no_main]

use certes_lang_requirements::{Document, Options, Signals, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Document::parse(&Source::new("fuzz", text), &Options::new().with_definitions()) {
        Ok(document) => {
            let stated = document.requirements().iter().filter_map(|each| each.formula().ok());
            Signals::new(
                document.declarations(),
                stated.flat_map(|(template, _)| template.formula().atoms()),
            );
        }
        Err(error) => drop(error.render(false)),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
