//! Saved reports and manifests. What follows a form feed is the JUnit file `results.xml`.

#![no_main]

use certes_assurance::{Case, Manifest, Profile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (text, results) = text.split_once('\u{c}').unwrap_or((text, ""));
    let folder = tempfile::tempdir().expect("a folder can be made");
    for (name, text) in [("case.toml", text), ("results.xml", results)] {
        std::fs::write(folder.path().join(name), text).expect("a file can be written");
    }
    let manifest = Manifest::read(folder.path().join("case.toml")).map(Manifest::into_case);
    for case in [Case::from_json(text), manifest].into_iter().flatten() {
        let _ = case.judge(&Profile::pilot()).to_markdown();
        assert_eq!(
            Case::from_json(&case.to_json()).map(|read| read.claims().len()).ok(),
            Some(case.claims().len())
        );
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    certes_fuzz::mutate(data, size, max_size, seed)
});
