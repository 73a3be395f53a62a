//! SMV models.

#![no_main]

use certes_lang_smv::{Model, Source, outline};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.smv", text);
    let _ = (outline(&source), Model::parse(&source).map_err(|error| error.render(false)));
});
