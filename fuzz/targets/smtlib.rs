//! An SMT-LIB script. What it asserts is printed, and must be read back and printed alike.

#![no_main]

use certes_smt_bridge::Query;
use certes_smt_bridge::parse::{Command, ParseError, Parser};

/// `None` if the assertions make no script, as when two datatypes of one name meet.
fn reprinted(text: &str) -> Result<Option<String>, ParseError> {
    let assertion = |command| if let Command::Assert(term, _) = command { Some(term) } else { None };
    let assertions = Parser::new().script(text)?.into_iter().filter_map(assertion);
    Ok(assertions.fold(Query::new(), Query::assert).to_smtlib().ok())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(Some(printed)) = reprinted(text) {
        let again = reprinted(&printed).expect("what is printed can be read").expect("it was a script");
        assert_eq!(reprinted(&again), Ok(Some(again.clone())));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
