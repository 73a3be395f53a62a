//! SMV models, and the start of their check.

#![no_main]

use certes_lang_smv::model_check::system::EngineKind;
use certes_lang_smv::{Model, Source, outline};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.smv", text);
    let _ = outline(&source);
    if let Ok(model) = Model::parse(&source).map_err(|error| error.render(false)) {
        let mut model = model.with_engine(EngineKind::Explicit);
        let _ = model.check(&certes_fuzz::budget()).map_err(|error| model.explain(&error).render(false));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
