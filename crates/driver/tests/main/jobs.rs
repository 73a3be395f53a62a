use std::fs;

use certes_driver::report::Outcome;
use certes_driver::{
    Budget, Diagnostic, Driver, Failure, Job, Language, Options, Reading, Report, Source, Verdict, assurance,
    report,
};

const COUNTER: &str = "MODULE main DEFINE top := 3; VAR n : 0..9;
    ASSIGN init(n) := 0; next(n) := n < top ? n + 1 : 0;
    INVARSPEC n < 3";

fn with_constants(constants: &str) -> Options {
    let mut options = Options::default();
    options.constants.push(constants.into());
    options
}

fn outcomes(report: &Report) -> Vec<Outcome> {
    report.sweep.iter().flat_map(|sweep| &sweep.instances).map(|instance| instance.verdict).collect()
}

#[test]
fn smv_and_tla_sweep_alike() {
    let folder = tempfile::tempdir().unwrap();
    let [smv, tla, cfg] = ["c.smv", "c.tla", "c.cfg"].map(|name| folder.path().join(name));
    fs::write(&smv, COUNTER).unwrap();
    let module = "---- MODULE c ----\nEXTENDS Naturals\nCONSTANT top\nVARIABLE n\nInit == n = 0\n\
        Next == n' = IF n < top THEN n + 1 ELSE 0\nLow == n < 3\n====";
    fs::write(&tla, module).unwrap();
    fs::write(cfg, "INIT Init NEXT Next INVARIANT Low").unwrap();
    for model in [&smv, &tla] {
        let mut options = with_constants("top=1..4");
        let report = Driver::new().check(model, &options, &Budget::unlimited());
        assert_eq!(outcomes(&report), [Outcome::Holds, Outcome::Holds, Outcome::Refuted]);
        let sweep = report.sweep.unwrap();
        assert_eq!(sweep.smallest_failing.unwrap()["top"], "3");
        assert_eq!(sweep.instances[1].distinct_states, Some(3));
        assert_eq!(sweep.left, 1);

        options.model.keep_going = true;
        let report = Driver::new().check(model, &options, &Budget::unlimited());
        assert_eq!(outcomes(&report)[2..], [Outcome::Refuted; 2]);
    }
}

#[test]
fn a_sweep_that_is_cut_short_does_not_hold() {
    let token = certes_driver::CancelToken::new();
    token.cancel();
    let budget = Budget::unlimited().with_cancel(token);
    let report = Driver::new().check(Source::new("c.smv", COUNTER), &with_constants("top=1,2"), &budget);
    assert_eq!(report.verdict, Verdict::Unknown);
    assert_eq!(report.sweep.unwrap().left, 1);
}

#[test]
fn an_instance_that_checks_nothing_is_unknown() {
    let model = Source::new("c.smv", "MODULE main DEFINE k := 0; VAR n : 0..1; INIT n = k; INVARSPEC n < 2");
    let report = Driver::new().check(model, &with_constants("k=1,2"), &Budget::unlimited());
    assert_eq!(outcomes(&report), [Outcome::Holds, Outcome::Unknown]);
    assert_eq!(report.verdict, Verdict::Unknown);
}

#[test]
fn a_text_never_passes_for_the_file_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let [model, requirements] = ["c.smv", "c.req"].map(|name| folder.path().join(name));
    fs::write(&model, COUNTER).unwrap();
    fs::write(&requirements, "R1: G n <= 3").unwrap();
    let mut options = Options::default();
    options.requirements.file = Some(requirements);
    let artifacts = |report: Report| {
        assert_eq!(report.verdict, Verdict::Holds);
        report.assurance.unwrap().case().get("R1").unwrap().claim().artifacts().len()
    };
    assert_eq!(artifacts(Driver::new().check(&model, &options, &Budget::unlimited())), 2);
    let text = Source::new(model.display().to_string(), COUNTER);
    assert_eq!(artifacts(Driver::new().check(text, &options, &Budget::unlimited())), 0);
}

#[test]
fn options_that_the_command_would_refuse_are_rejected() {
    let folder = tempfile::tempdir().unwrap();
    let logs = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    fs::write(&logs[0], "p\n1\n").unwrap();
    fs::write(&logs[1], "p\n0\n").unwrap();
    let eval = |logs: &[_], change: fn(&mut Options)| {
        let mut options = Options::default();
        options.requirements.formula = Some("G p".into());
        change(&mut options);
        Driver::new().eval(logs, &options, &Budget::unlimited()).verdict
    };
    assert_eq!(eval(&logs, |_| {}), Verdict::Refuted);
    assert_eq!(eval(&[], |_| {}), Verdict::Rejected);
    assert_eq!(eval(&logs, |options| options.log.merge = true), Verdict::Rejected);
    assert_eq!(eval(&logs, |options| options.requirements.file = Some("a.req".into())), Verdict::Rejected);
    assert_eq!(eval(&logs, |options| options.requirements.formula = None), Verdict::Rejected);
    assert_eq!(eval(&logs[..1], |options| options.constants.push("n=1".into())), Verdict::Rejected);
    let none = Driver::new().verify([] as [Source; 0], &Options::default(), &Budget::unlimited());
    assert_eq!(none.verdict, Verdict::Rejected);
}

#[test]
fn each_program_has_its_own_verdict_and_identifiers() {
    let program = |name: &str, claim: &str| {
        Source::new(name, format!("// #Sireum #Logika\nimport org.sireum._\nassert({claim})"))
    };
    let programs = [program("a.sc", "1 < 0"), program("b.sc", "0 < 1"), program("b.sc", "0 < 1")];
    let report = Driver::new().verify(programs, &Options::default(), &Budget::unlimited());
    let verdicts = Vec::from_iter(report.files.iter().map(|file| file.verdict));
    assert_eq!(verdicts, [Verdict::Refuted, Verdict::Holds, Verdict::Holds]);
    assert_eq!(report.verdict, Verdict::Refuted);
    let prefixes = report.claims.iter().map(|claim| claim.id.as_ref().unwrap().split(':').next().unwrap());
    assert_eq!(Vec::from_iter(prefixes), ["a.sc", "b.sc", "b.sc#3"]);
    assert_eq!(Vec::from_iter(report.claims.iter().map(|claim| claim.label.is_some())), [false, true, true]);
}

#[test]
fn values_can_cross_threads() {
    fn shareable<T: Send + Sync>(_: &T) {}
    let driver = Driver::new();
    shareable(&driver);
    let work = || driver.check(Source::new("c.smv", COUNTER), &Options::default(), &Budget::unlimited());
    let report = std::thread::scope(|scope| scope.spawn(work).join().unwrap());
    shareable(&report);
    assert_eq!(report.verdict, Verdict::Refuted);
}

/// A language that forgets all that it can: with no constant it makes no claim, and with one a claim of no scope.
struct Careless;

impl Language for Careless {
    fn names(&self) -> &[&str] {
        &["careless"]
    }

    fn read(&self, _: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        Ok(Reading::default())
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        for _ in job.constants {
            let basis = assurance::Claim::new("p", "p", assurance::Evidence::proved("a tool", "a search"));
            job.findings.add(report::Claim::new("p", "invariant", None, Verdict::Holds), basis);
        }
        Ok(())
    }
}

#[test]
fn a_careless_language_claims_no_more_than_it_checked() {
    let check = |options: &Options| {
        Driver::new().with_language(Careless).check(
            Source::new("a.careless", ""),
            options,
            &Budget::unlimited(),
        )
    };
    assert_eq!(check(&Options::default()).verdict, Verdict::Unknown);
    let scope = check(&with_constants("n=2")).claims.remove(0).scope.unwrap();
    assert_eq!(Vec::from_iter(scope.constants()), [("n", "2")]);
}
