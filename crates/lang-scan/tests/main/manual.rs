//! The examples of the language's page in the manual.

use certes_lang_scan::controller::Budget;
use certes_lang_scan::{Script, Source};

#[test]
fn each_example_holds() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scan.md")).unwrap();
    let examples = Vec::from_iter(page.split("```scan").skip(1).filter_map(|rest| rest.split("```").next()));
    assert_eq!(examples.len(), 3);
    for text in examples {
        let script = Script::parse(&Source::new("scan.md", text)).unwrap();
        let report = script.controller().prove(&crate::solver(), &Budget::unlimited());
        assert!(report.holds() && !report.findings().is_empty(), "{text}");
    }
}
