//! A TLA+ module, its configuration and a log, and the start of their check.

#![no_main]

use certes_fuzz::{budget, files};
use certes_lang_tla::{Config, Instance, Options, Pace, Source, Specification};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [module, config, log] = files(text);
    let specification = Specification::parse(&Source::new("Fuzz.tla", module), &[]);
    let _ = specification.outline();
    let config = Config::new(&Source::new("Fuzz.cfg", config));
    let Ok(mut instance) = Instance::new(&specification, &config, &budget()) else { return };
    match instance.read_log(&Source::new("log", log)) {
        Ok(log) => drop(instance.follow(&log, Pace::EveryStep, &budget())),
        Err(_) => drop(instance.check(&Options::default(), &budget())),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
