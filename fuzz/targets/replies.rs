//! A solver's replies.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| certes_smt_bridge::read_as_every_reply(text));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
