//! MTL formulas, in both dialects. One that is printed must read back as itself.

#![no_main]

use certes_lang_smv::{Source, parse_ltl};
use certes_lasso::mtl::parse;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(formula) = parse(text) {
        assert_eq!(parse(&formula.to_string()).ok(), Some(formula));
    }
    let _ = parse_ltl(&Source::new("formula", text)).map_err(|error| error.render(false));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
