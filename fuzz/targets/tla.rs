//! TLA+ modules. What follows a form feed is the configuration.

#![no_main]

use std::time::Duration;

use certes_lang_tla::{Budget, Config, Instance, Source, Specification};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (module, config) = text.split_once('\u{c}').unwrap_or((text, "INIT Init NEXT Next"));
    let specification = Specification::parse(&Source::new("Fuzz.tla", module), &[]);
    let budget = Budget::unlimited().with_time(Duration::from_millis(100)).with_memory(64 << 20);
    let _ = (
        specification.outline(),
        Instance::new(&specification, &Config::new(&Source::new("Fuzz.cfg", config)), &budget),
    );
});
