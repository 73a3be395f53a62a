//! Only a test that ran and passed earns a label.

use certes_assurance::{Gate, ReadError};

use crate::manifest::read;

fn verdict(xml: &str, cases: &[&str]) -> Result<String, ReadError> {
    let manifest = format!("[[test]]\nid = 't'\nstatement = 'P'\nresults = 'r.xml'\ncases = {cases:?}");
    let case = read(manifest, &[("r.xml", xml)])?.into_case();
    assert_eq!(case.gate(Gate::G1).reasons(), ["no claim is about the model"]);
    Ok(case.get("t").unwrap().claim().verdict().to_string())
}

#[test]
fn each_way_of_not_passing_is_told_apart() {
    for (testcase, expected) in [
        ("name='t'/>", "tested: on t"),
        (
            "name='t' status='run' result='completed'><system-out><![CDATA[<failure/>]]></system-out></testcase>",
            "tested: on t",
        ),
        ("name='other'/>", "unknown: t is not in the results (r.xml)"),
        ("name='t'><skipped/></testcase>", "unknown: t was skipped (r.xml)"),
        ("name='t' status='notrun'/>", "unknown: t was skipped (r.xml)"),
        ("name='t' status='run' result='skipped'/>", "unknown: t was skipped (r.xml)"),
        ("name='t'><flakyFailure/></testcase>", "unknown: t passed only when run again (r.xml)"),
        ("name='t'><error message='crash'/></testcase>", "unknown: t ended in an error (r.xml)"),
        ("name='t'><failure>1 != 2</failure></testcase>", "refuted: t failed (r.xml)"),
        ("name='t'><rerun/></testcase>", "unknown: t passed only when run again (r.xml)"),
        ("name='t'><skip/></testcase>", "unknown: t was skipped (r.xml)"),
        ("name='t'><failures><failure/></failures></testcase>", "refuted: t failed (r.xml)"),
        ("name='t'><testcase name='part'><failure/></testcase></testcase>", "refuted: t failed (r.xml)"),
        ("name='t' status='fail'/>", "refuted: t failed (r.xml)"),
        ("name='t' failures='0' errors='0'/>", "tested: on t"),
        ("name='t' failures='1'/>", "refuted: t failed (r.xml)"),
        ("name='t' errors='2'/>", "unknown: t ended in an error (r.xml)"),
        ("name='t'/><error/>", "unknown: t is in a run with an error outside its tests (r.xml)"),
        ("name='t'/><testcase name='other'><error/></testcase>", "tested: on t"),
        ("name='t'/><testcase name='t/section'><failure/></testcase>", "refuted: t failed (r.xml)"),
        (
            "name='t'/><testcase classname='pytest' name='internal'><error/></testcase>",
            "unknown: t is in a run with an error outside its tests (r.xml)",
        ),
    ] {
        assert_eq!(
            verdict(&format!("<testsuite><testcase {testcase}</testsuite>"), &["t"]).unwrap(),
            expected
        );
    }
}

#[test]
fn a_name_with_several_results_gets_the_worst() {
    let xml = "<?xml version='1.0'?><testsuites><testsuite name='outer'><testsuite name='inner'>
        <testcase name='t'/><testcase classname='b' name='t'><failure/></testcase>
        <testcase classname='b' name='x &lt; 3'/></testsuite></testsuite></testsuites>";
    assert_eq!(verdict(xml, &["inner.t", "b::x < 3"]).unwrap(), "tested: on inner.t, b::x < 3");
    assert_eq!(verdict(xml, &["t"]).unwrap(), "refuted: t failed (r.xml)");
    assert_eq!(verdict(xml, &["inner.t", "c.t"]).unwrap(), "unknown: c.t is not in the results (r.xml)");
}

#[test]
fn a_broken_file_is_an_error_and_not_a_pass() {
    for xml in [
        "",
        "t passed",
        "<html/>",
        "<testsuite>\n<testcase name='t'/>",
        "<testsuite><testcase name='t'></testsuite>",
    ] {
        let error = verdict(xml, &["t"]).unwrap_err();
        assert!(
            error.message().starts_with("not JUnit XML") && error.file().unwrap().ends_with("r.xml"),
            "{error}"
        );
    }
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let xml =
        format!("{}<testcase name='t'/>{}", "<testsuite>".repeat(100_000), "</testsuite>".repeat(100_000));
    assert_eq!(verdict(&xml, &["t"]).unwrap(), "tested: on t");
}

#[test]
fn a_test_that_is_listed_again_was_retried() {
    let xml = "<testsuite tests='2' failures='0'><testcase classname='c' name='shaky'/>
        <testcase classname='c' name='shaky'/><testcase classname='c' name='steady'/></testsuite>";
    assert_eq!(
        verdict(xml, &["shaky"]).unwrap(),
        "unknown: shaky is listed more than once, as a test is that was run again (r.xml)"
    );
    assert_eq!(verdict(xml, &["steady"]).unwrap(), "tested: on steady");
    let suite = "<testsuite tests='1'><testcase classname='c' name='t'/></testsuite>";
    let on_two_platforms = format!("<testsuites tests='2'>{suite}{suite}</testsuites>");
    assert_eq!(verdict(&on_two_platforms, &["t"]).unwrap(), "tested: on t");
}

#[test]
fn a_suites_counts_must_cover_what_it_lists() {
    let unfinished = "unknown: t is in a run that lists more tests than it finished (r.xml)";
    let broken = "unknown: t is in a run with an error outside its tests (r.xml)";
    for (counts, others, expected) in [
        ("tests='0'", "", unfinished),
        ("tests='1'", "<testcase name='u'/>", unfinished),
        ("tests='1'", "<testcase name='u'><skipped/></testcase>", "tested: on t"),
        ("tests='1' errors='1'", "", broken),
        ("tests='2' failures='2'", "<testcase name='u'><failure/></testcase>", broken),
        ("tests='2' failures='2'", "<testcase name='u'><failure/><failure/></testcase>", "tested: on t"),
    ] {
        let xml = format!("<testsuite {counts}><testcase name='t'/>{others}</testsuite>");
        assert_eq!(verdict(&xml, &["t"]).unwrap(), expected, "{xml}");
    }
    let nested = "<testsuites tests='0'><testsuite><testcase name='t'/></testsuite></testsuites>";
    assert_eq!(verdict(nested, &["t"]).unwrap(), unfinished);
}

#[test]
fn a_fixtures_failure_is_the_whole_runs() {
    for made_up in [
        "classname='c' name='executionError'><error/>",
        "classname='c' name='initializationError'><failure/>",
        "classname='c' name='c'><failure/>",
        "classname='' name=''><failure/>",
        "name='tearDownClass (m.C)'><error/>",
        "name='Pump \"after all\" hook for \"t\"'><failure/>",
        "name='last'><error message='failed on teardown with \"leak\"'/>",
    ] {
        let xml = format!(
            "<testsuites><testsuite><testcase name='t'/></testsuite>
             <testsuite name='NonTestSuiteFailure'><testcase {made_up}</testcase></testsuite></testsuites>"
        );
        assert_eq!(
            verdict(&xml, &["t"]).unwrap(),
            "unknown: t is in a run with an error outside its tests (r.xml)",
            "{made_up}"
        );
    }
}

#[test]
fn a_skip_that_is_counted_and_not_named_may_be_any_tests() {
    let counted = |cases: &str| {
        verdict(&format!("<testsuite skipped='1'><testcase name='t'/>{cases}</testsuite>"), &["t"]).unwrap()
    };
    assert!(counted("").starts_with("unknown"));
    assert_eq!(counted("<testcase name='u'><skipped/></testcase>"), "tested: on t");
}
