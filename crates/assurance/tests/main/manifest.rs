//! Joining a manifest, and refusing a wrong one at the right place.

use std::fs;

use certes_assurance::{
    Case, ContentHash, Freshness, Gate, Label, Manifest, Profile, ReadError, Role, Scope,
};

use crate::{claim, ids};

/// Reads `case/case.toml` among `files`.
pub(crate) fn read(manifest: impl AsRef<[u8]>, files: &[(&str, &str)]) -> Result<Manifest, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    let case = folder.path().join("case");
    fs::create_dir(&case).unwrap();
    files.iter().for_each(|(name, text)| fs::write(case.join(name), text).unwrap());
    fs::write(case.join("case.toml"), manifest).unwrap();
    Manifest::read(case.join("case.toml"))
}

const ASSUMPTION: &str = "[[assumption]]\nid = 'a'\nstatement = 'P'\nreason = 'why'\n";
const REPORT: &str = "[[report]]\nid = 'run'\nfile = 'run.json'\n";

/// A run about the files `given`, `one` and `two`.
fn saved() -> String {
    let proofs = ["one", "two"].map(|id| claim(id, Label::Proved).resting_on("given"));
    Case::builder().claim(claim("given", Label::Assumed)).claims(proofs).build().unwrap().to_json()
}

#[test]
fn a_report_is_joined_whole_or_claim_by_claim() {
    let manifest = format!(
        "requirement = [{{ id = 'R', text = 'safe' }}]\n{REPORT}supports = ['R']\n{ASSUMPTION}\
         [[link]]\nclaim = 'run/two'\npremises = ['a']\n\
         [[audit]]\nid = 'top'\nstatement = 'Q'\nreviewer = 'Reviewer'\nconditions = 'none'\npremises = ['run']"
    );
    let files = [("run.json", &*saved()), ("given", "given"), ("one", "one"), ("two", "edited")];
    let case = read(manifest, &files).unwrap().into_case();
    assert_eq!(ids(case.requirement("R").unwrap().supporting()), ["run/one"]);
    assert_eq!(ids(case.get("run/two").unwrap().premises()), ["run/given", "a"]);
    assert_eq!(ids(case.get("top").unwrap().premises()), ["run/given", "run/one", "run/two"]);
    assert_eq!(ids(case.claims().filter(|claim| claim.stale_by().is_some())), ["run/two", "top"]);
}

#[test]
fn what_a_run_took_as_given_supports_no_requirement() {
    let warrant = |label| claim("given", label).with_role(Role::Warrant);
    let proof =
        || claim("one", Label::Proved).with_scope(Scope::new().with_constant("N", 8)).resting_on("given");
    for (claims, width, supporting) in [
        (vec![warrant(Label::Assumed), proof()], 32, &[][..]),
        (vec![warrant(Label::Proved), proof()], 32, &[]),
        (vec![warrant(Label::Proved), proof()], 8, &["run/one"]),
        (vec![warrant(Label::Proved)], 32, &["run/given"]),
    ] {
        let manifest = format!(
            "requirement = [{{ id = 'R', text = 'safe', scope.constants.N = {width} }}]\n{REPORT}supports = ['R']"
        );
        let files =
            [("run.json", &*Case::new(claims).unwrap().to_json()), ("given", "given"), ("one", "one")];
        let case = read(manifest, &files).unwrap().into_case();
        assert_eq!(ids(case.requirement("R").unwrap().supporting()), supporting);
    }
}

#[test]
fn a_reports_files_are_found_from_its_root() {
    let files = [("run.json", &*saved()), ("../given", "given"), ("../one", "one"), ("../two", "two")];
    assert!(read(REPORT, &files).unwrap_err().message().ends_with("did you mean `root = \"..\"`?"));
    let case = read(format!("{REPORT}root = '..'"), &files).unwrap().into_case();
    assert_eq!(case.get("run/one").unwrap().claim().artifacts()[0].path(), "../one");
    assert!(case.judge(&Profile::pilot()).passes());
}

#[test]
fn another_tools_claim_has_a_scope_a_role_and_files() {
    let hash = ContentHash::of("model").to_string();
    let manifest = format!(
        "[[claim]]\nid = 'tlc'\nstatement = 'P'\nlabel = 'Proved'\ntool = 'TLC'\nmethod = 'search'\n\
         role = 'warrant'\nscope = {{ constants = {{ W = 3 }} }}\nchecksums = 'sums'\n\
         {ASSUMPTION}about = {{ './m.tla' = '{hash}' }}\npremises = ['tlc']\nuses.tlc.constants.W = '3'"
    );
    let sums = format!("# made in CI\r\n\r\n{} *m.tla\r\n", hash["sha256:".len()..].to_uppercase());
    let case = read(manifest, &[("m.tla", "model"), ("sums", &sums)]).unwrap().into_case();
    assert_eq!(case.get("tlc").unwrap().claim().role(), Role::Warrant);
    assert_eq!(case.get("a").unwrap().summary(), "assumed via EXTERN tlc [tlc: proved]");
    assert_eq!(case.get("a").unwrap().freshness(), Freshness::Fresh);
    assert_eq!(case.get("a").unwrap().claim().origin(), Some("case.toml:11"));
}

#[test]
fn a_profile_extends_an_earlier_one() {
    let text = "[profile.z]\nextends = 'pilot'\nfresh = false\n[profile.a]\nextends = 'z'\ngates = ['g2']\nfloor = ['tested']";
    let manifest = read(text, &[]).unwrap();
    let expected = Profile::pilot().with_name("a").with_fresh(false).with_gates([Gate::G2]);
    assert_eq!(manifest.profile("a").unwrap(), &expected.with_floor([Label::Tested]));
    assert!(manifest.profile("b").unwrap_err().message().ends_with("default, pilot, float64, z, a"));
}

#[test]
fn windows_encodings_read_the_same() {
    let text = format!("\u{feff}title = 'Pumpe für Öl'\n{ASSUMPTION}").replace('\n', "\r\n");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(read(bytes, &[]).unwrap().case().title(), Some("Pumpe für Öl"));
    }
}

#[test]
fn each_error_has_its_place() {
    // `^` marks the place.
    let after_assumption = [
        ("premises = [^'b']", "`b` is neither a claim nor a report"),
        ("premises = [^'a']", "circular justification: `a` rests on `a`"),
        ("^premisses = []", "unknown field `premisses`"),
        ("supports = [^'R']", "not a requirement of the case"),
        ("covers = [^'R']", "only the roles"),
        ("label = ^'proved'", "label is always `assumed`"),
        ("role = ^'boss'", "unknown role `boss`"),
        ("tool = ^'Z3'", "evidence for another label"),
        ("about = { ^'gone.smv' = '' }", "cannot read gone.smv"),
        ("about = { empty = ^'' }", "the file now has sha256:e3b0c442"),
        ("checksums = ^'empty'", "lists no file"),
        ("[[assumption]]\nid = ^'a'\nstatement = 'Q'\nreason = 'why'", "`a` is used twice"),
    ];
    let alone = [
        ("novel = 1\nversion = ^2", "format version 2 is newer than 1"),
        ("[[claim]]\nid = 'a'\nstatement = 'P'\nlabel = ^'verified'", "unknown label `verified`"),
        ("[[claim]]\nid = ^'a'\nstatement = 'P'", "needs a `label`"),
        ("[[audit]]\nid = ^'a'\nstatement = 'P'\nconditions = 'c'", "needs `reviewer`"),
        ("[[assumption]]\nid = 'a'\nstatement = 'P'\nreason = ^' '", "`reason` is blank"),
        ("[[assumption]]\nid = ^'a'\nstatement = ''\nreason = 'why'", "blank `statement`"),
        ("[[test]]\nid = 'a'\nstatement = 'P'\nresults = 'r.xml'\ncases = ^[]", "at least one test case"),
        ("[[test]]\nid = 'a'\nstatement = 'P'\nresults = ^'r.xml'\ncases = ['t']", "cannot read"),
        ("[[report]]\nid = 'r'\nfile = ^'gone.json'", "cannot read"),
        ("[[report]]\nid = 'r'\nfile = ^'rejected.json'", "ended as `rejected`"),
        ("[[report]]\nid = 'r'\nfile = ^'none.json'", "holds no claims"),
        ("[[link]]\nclaim = ^'r/x'", "neither a claim nor a report"),
        ("requirement = [{ id = 'R', text = '' }, ^{ id = 'R', text = '' }]", "two requirements"),
        ("[profile.^pilot]\nfresh = false", "already a profile"),
        ("[profile.a]\nextends = ^'a'", "unknown profile `a`"),
    ];
    let none = Case::new([]).unwrap().to_json();
    let files =
        [("empty", ""), ("rejected.json", r#"{"schema": 1, "verdict": "rejected"}"#), ("none.json", &none)];
    let cases = after_assumption.map(|(text, message)| (format!("{ASSUMPTION}{text}"), message));
    for (marked, message) in cases.into_iter().chain(alone.map(|(text, message)| (text.to_owned(), message)))
    {
        let error = read(marked.replace('^', ""), &files).unwrap_err();
        assert!(error.message().contains(message), "{marked}: {error}");
        assert_eq!(error.span().map(|span| span.start()), marked.find('^'), "{marked}: {error}");
        assert!(error.file().unwrap().ends_with("case.toml"));
    }
}

#[test]
fn a_newer_report_is_refused_at_its_own_place() {
    let newer = "{\n\"schema\": 1,\n\"assurance\": {\"novel\": 0, \"version\": 2}}";
    let error = read(REPORT, &[("run.json", newer)]).unwrap_err();
    assert!(error.to_string().contains("run.json:3:") && error.message().contains("newer"), "{error}");
}
