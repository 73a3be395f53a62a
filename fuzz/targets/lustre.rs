//! Lustre programs, and the start of their check, whose counterexamples the interpreter must confirm.

#![no_main]

use certes_lang_lustre::model_check::system::EngineKind;
use certes_lang_lustre::{Error, Program, Source, outline};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.lus", text);
    let _ = outline(&source);
    let model = Program::parse(&source).and_then(|program| program.main_model());
    if let Ok(model) = model.map_err(|error| error.render(false))
        && let Err(Error::Unfinished(why)) =
            model.with_engine(EngineKind::Explicit).check_all(&certes_fuzz::budget())
    {
        assert!(!why.contains("interpreter"), "{why}");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
