//! A solver's replies.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| certes_smt_bridge::read_as_every_reply(text));
