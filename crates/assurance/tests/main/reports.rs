//! The JSON, Markdown, Graphviz and CSV reports.

use certes_assurance::{
    Case, Claim, ContentHash, Evidence, Label, Profile, Requirement, Role, Scope, Verdict, write_atomically,
};
use serde_json::{Value, json};

use crate::{about_itself, claim, refreshed};

/// Uses every field of the format.
fn full_case() -> Case {
    let scope =
        Scope::new().with_constant("W", 3).with_depth(9).with_log("a.csv").over_reals().not_claiming("speed");
    let top =
        claim("top", Label::Proved).with_kind("INVARIANT").with_origin("a.smv:3").with_scope(scope.clone());
    let case = Case::builder()
        .with_title("Pump")
        .generates("st")
        .requirement(Requirement::new("R1", "safe").with_scope(scope.clone()))
        .requirement(Requirement::new("R2", "live"))
        .claims(Label::ALL.map(|label| claim(label.as_str(), label)))
        .claim(
            top.resting_on("assumed").resting_on_at("tested", scope).supporting("R1").vacuous_because("idle"),
        )
        .claim(about_itself("false", Verdict::refuted("x = 1")).with_role(Role::Backend).covering("rust"))
        .claim(about_itself("open", Verdict::unknown("time-out")).with_role(Role::ErrorBound));
    refreshed(case.build().unwrap(), &["tested"])
}

fn hostile_case() -> Case {
    let assumed =
        Claim::new("a\"];\nb", "<b>x</b> | [y](z) \\N &lt;", Evidence::assumed("=1+1")).supporting("@R");
    Case::builder().requirement(Requirement::new("@R", "=cmd(), \"q\"")).claim(assumed).build().unwrap()
}

#[test]
fn json_round_trips_and_matches_the_published_schema() {
    let schema =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/assurance.schema.json"));
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:schema", serde_json::from_str(&schema.unwrap()).unwrap()).unwrap();
    let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
    let check = |json: &str| {
        schemas.validate(&serde_json::from_str(json).unwrap(), schema).map_err(|e| format!("{e:#}"))
    };
    for case in [full_case(), hostile_case(), Case::new([]).unwrap()] {
        for json in Profile::built_in().map(|profile| case.judge(&profile).to_json()).chain([case.to_json()])
        {
            assert_eq!(check(&json), Ok(()));
            assert_eq!(Case::from_json(&json).unwrap(), case);
        }
    }
    assert!(check(&full_case().to_json().replace(r#""label": "proved""#, r#""label": "verified""#)).is_err());
}

#[test]
fn bad_json_is_refused_at_its_place() {
    let good = full_case().to_json();
    for (from, to, message) in [
        (r#""version": 1"#, r#""version": 2, "novel": 0"#, "format version 2 is newer than 1"),
        (r#""label": "proved""#, r#""label": "verified""#, "unknown variant `verified`"),
        (r#""premises""#, r#""premisses""#, "unknown field `premisses`"),
        (r#"          "id": "assumed""#, r#"          "id": "gone""#, "`top` rests on `gone`"),
        (r#""sha256:"#, r#""sha256:0"#, "is not a SHA-256 hash"),
    ] {
        let line = good[..good.find(from).unwrap()].matches('\n').count() + 1;
        let error = Case::from_json(&good.replacen(from, to, 1)).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(error.position().unwrap().0, line, "{error}");
    }
    for text in [
        "",
        "[]",
        "{}",
        "∞",
        &good[..good.len() / 2],
        &"[".repeat(100_000),
        &r#"{"assurance":"#.repeat(100_000),
    ] {
        assert!(Case::from_json(text).is_err());
    }
}

#[test]
fn a_saved_judgement_is_not_believed() {
    let mut saved: Value = json!(full_case().judge(&Profile::default()));
    saved["judgement"]["passes"] = true.into();
    assert!(!Case::from_json(&saved.to_string()).unwrap().judge(&Profile::default()).passes());
}

#[test]
fn a_run_that_was_cut_short_does_not_pass_on_the_claims_it_reached() {
    let case = Case::new([claim("first", Label::Proved)]).unwrap();
    let read =
        |verdict| Case::from_json(&json!({"schema": 1, "verdict": verdict, "assurance": case}).to_string());
    assert_eq!(read("holds").unwrap(), case);
    assert_eq!(read("rejected").unwrap().get("(run)").unwrap().summary(), "unknown: it ended as `rejected`");
    let judged = case.judge(&Profile::pilot());
    for (verdict, is_cut_short) in [("unsupported", true), ("unknown", true), ("refuted", false)] {
        let output = json!({"schema": 1, "verdict": verdict, "assurance": judged}).to_string();
        assert_eq!(Case::from_json(&output).unwrap().get("(run)").is_some(), is_cut_short, "{verdict}");
    }
}

#[test]
fn markdown_lists_every_assumption_and_what_is_not_claimed() {
    let markdown = full_case().judge(&Profile::default()).to_markdown();
    for row in ["| assumed | assumed holds | data sheet | top |", "| top | speed |", "| R2 | live | NO |  |"]
    {
        assert!(markdown.lines().any(|line| line == row), "{row} in {markdown}");
    }
}

#[test]
fn the_matrix_has_a_row_for_a_requirement_with_no_claim() {
    let csv = full_case().to_csv();
    let rows: Vec<_> = csv.lines().collect();
    assert!(
        rows[1].starts_with("R1,safe,no,top,INVARIANT top holds,no,proved,assumed,stale,\"W = 3,"),
        "{csv}"
    );
    assert_eq!(rows[2..], ["R2,live,no,,,,,,,,"]);
}

#[test]
fn users_text_stays_text() {
    let case = hostile_case();
    let judgement = case.judge(&Profile::default());
    assert!(judgement.to_markdown().contains(r"| \<b\>x\</b\> \| \[y\](z) \\N \&lt; |"));
    assert!(judgement.to_dot().contains(r#"c0 [label="a\"]; b\n<b>x</b> | [y](z) \\N &amp;lt;\nassumed","#));
    assert!(case.to_csv().contains("\n'@R,\"'=cmd(), \"\"q\"\"\",yes,"));
    assert!(judgement.to_string().contains("\n  a\"]; b\n"));
}

#[test]
fn hashes_are_those_of_sha256sum() {
    let abc = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";
    assert_eq!(abc.parse(), Ok(ContentHash::of("abc")));
    assert_eq!(ContentHash::of("abc").to_string(), format!("sha256:{}", abc.to_lowercase()));
}

#[test]
fn writing_replaces_the_file_and_leaves_the_old_one_whole() {
    let folder = tempfile::tempdir().unwrap();
    let [report, held] = ["report.md", "held"].map(|name| folder.path().join(name));
    write_atomically(&report, "old").unwrap();
    std::fs::hard_link(&report, &held).unwrap();
    write_atomically(&report, "new").unwrap();
    assert_eq!([report, held].map(|path| std::fs::read_to_string(path).unwrap()), ["new", "old"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}
