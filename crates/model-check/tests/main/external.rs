//! Other checkers as oracles. NuSMV is played by scripts, since no registry offers it.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use certes_model_check::external::{ExternalError, NuSmv, Spin};
use certes_model_check::lasso::{Answer, Weakener};
use certes_model_check::mtl::{Context, Interval, parse};
use certes_model_check::{Budget, Oracle, Outcome, Reason, StopReason, Vacuity};
use tempfile::TempDir;

fn file(text: &str) -> (TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("the file");
    std::fs::write(&path, text).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    (folder, path)
}

fn scripted(
    model: &str,
    script: &str,
    budget: &Budget,
) -> Result<Answer<certes_model_check::mtl::Atom, String>, ExternalError> {
    NuSmv::new(model)
        .with_command("sh", ["-c", script, "sh"])
        .check(&parse("G F[0,1] x = 1").unwrap(), budget)
}

#[test]
fn nusmv_gets_the_model_with_one_specification_in_main() {
    let model = "MODULE main -- SPEC\nVAR x : 0..1;\nSPEC AG\n x = 1 /-- VAR --/ JUSTICE x = 0\nMODULE other LTLSPEC F y";
    let Err(error) = scripted(model, r#"tr -s ' \n' ' ' < "$1"; exit 1"#, &Budget::unlimited()) else {
        panic!("it failed")
    };
    let sent = "MODULE main -- SPEC VAR x : 0..1; JUSTICE x = 0 DEFINE certes_atom_0 := (x = 1); \
                LTLSPEC G (certes_atom_0 | (X certes_atom_0)); MODULE other";
    assert_eq!(error.to_string(), format!("`sh` says: {sent}"));
}

#[test]
fn only_a_trace_that_violates_the_formula_refutes_it() {
    let trace = |second| {
        format!(
            "echo '-- specification f is false\n-- Loop starts here\n-> State: 1.1 <-\ncertes_atom_0 = FALSE\n-> State: 1.2 <-\ncertes_atom_0 = {second}\n-> State: 1.3 <-\ncertes_atom_0 = FALSE'"
        )
    };
    let answer = |script: &str| scripted("MODULE main", script, &Budget::unlimited());
    assert!(matches!(answer(&trace("FALSE")), Ok(Answer::Refuted(_))));
    assert!(matches!(answer(&trace("TRUE")), Ok(Answer::Unknown(Reason::GaveUp(_)))));
    assert!(matches!(answer("echo '-- specification f  is true'"), Ok(Answer::Holds)));
    for script in ["echo '-- specification f is true'; exit 1", "echo nonsense", "kill -9 $$"] {
        assert!(matches!(answer(script), Err(ExternalError::Refused { .. })), "{script}");
    }
}

#[test]
fn a_checker_that_hangs_is_killed_with_its_children() {
    let (_folder, path) = file("");
    let script = format!("sleep 600 & echo $! > '{}'; wait", path.display());
    let answer = scripted("MODULE main", &script, &Budget::unlimited().with_time(Duration::from_secs(2)));
    assert!(matches!(answer, Ok(Answer::Unknown(Reason::Stopped(StopReason::Time(_))))));
    let status = format!("/proc/{}/status", std::fs::read_to_string(path).unwrap().trim());
    let is_alive = || std::fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"));
    assert!((0..100).any(|_| !is_alive() || {
        std::thread::sleep(Duration::from_millis(50));
        false
    }));
}

#[test]
fn a_search_of_spin_that_was_cut_short_is_no_proof() {
    let (_folder, model) = file("");
    for words in
        ["error: max search depth too small", "pan: reached -DMEMLIM bound", "Warning: Search not completed"]
    {
        let (_folder, compiler) = file(&format!(
            "#!/bin/sh\nprintf '#!/bin/sh\\necho {words}; echo depth 9, errors: 0' > pan; chmod +x pan"
        ));
        let mut spin = Spin::new(&model).with_command("true", [""; 0]).with_compiler(compiler);
        let answer = spin.check(&parse("G p").unwrap(), &Budget::unlimited());
        assert!(
            matches!(answer, Ok(Answer::Unknown(_)) | Err(ExternalError::Refused { .. })),
            "{words}: {answer:?}"
        );
    }
}

/// Run with `--include-ignored`, as CI does.
#[test]
#[ignore = "needs spin and a C compiler on PATH"]
fn spin_counts_every_step() {
    // Each loop has five statements. Merging or reduction would hide the three on the local variable.
    let (_folder, model) = file(
        "bool on; active proctype p() { byte n; do :: on = true; on = false; n = 1; n = 2; n = 3 od }\nltl own { [] on }",
    );
    let (mut spin, budget) = (Spin::new(&model), Budget::unlimited());
    let context = Context::only_candidate(parse("G F[0,1] on").unwrap()).unwrap();
    let found = Weakener::new(&context).run(&mut spin, &budget).unwrap();
    assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 4).unwrap()));
    let silent = parse("G(on & Y on -> X on)").unwrap();
    assert_eq!(spin.vacuity(&silent, &budget).unwrap(), Some(Vacuity::TriggerNeverFires(0)));

    let (_folder, deep) = file("int n; active proctype p() { do :: n < 5000 -> n++ od }");
    let answer = Spin::new(&deep).with_depth(100).check(&parse("G n < 5000").unwrap(), &budget);
    assert!(matches!(answer, Ok(Answer::Unknown(Reason::GaveUp(_)))), "{answer:?}");
    let answer = Spin::new(&deep).check(&parse("G F n < 5000").unwrap(), &budget);
    assert!(matches!(answer, Ok(Answer::Refuted(_))), "{answer:?}");
}

#[test]
fn nusmv_is_asked_whether_a_run_can_end() {
    let lasso =
        "-- specification f is false\n-- Loop starts here\n-> State: 1.1 <-\nx = 1\n-> State: 1.2 <-\nx = 1";
    let vacuity = |model: &str, totality: &str| {
        let script = format!("if [ \"$1\" = -ctt ]; then echo '{totality}'; else echo '{lasso}'; fi");
        let mut nusmv = NuSmv::new(model).with_command("sh", ["-c", &script, "sh"]);
        nusmv.vacuity(&parse("G x = 1").unwrap(), &Budget::unlimited()).unwrap()
    };
    let (constrained, stuck) = ("MODULE main TRANS x = 1", "The transition relation is not deadlock-free.");
    assert!(matches!(vacuity(constrained, stuck), Some(Vacuity::RunsInDoubt(_))));
    assert_eq!(vacuity(constrained, "The transition relation is total: No deadlock state exists"), None);
    assert_eq!(vacuity(constrained, "non-reachable, so the machine is deadlock-free."), None);
    assert_eq!(vacuity("MODULE main ASSIGN x := 1;", stuck), None);
}

#[test]
#[ignore = "needs spin and a C compiler on PATH"]
fn spin_keeps_what_a_model_would_hide_from_it() {
    let check = |model: &str, formula: &str| {
        let (_folder, model) = file(model);
        Spin::new(&model).check(&parse(formula).unwrap(), &Budget::unlimited()).unwrap()
    };
    let counter =
        "hidden byte n; bool brimming; active proctype p() { do :: n = (n + 1) % 9; brimming = n == 8 od }";
    for formula in ["G n < 7", "G !brimming"] {
        assert!(matches!(check(counter, formula), Answer::Refuted(_)), "{formula}");
    }
    assert!(matches!(check(counter, "G n < 9"), Answer::Holds));
    let embedded = "c_decl { int n; }\nc_track \"&n\" \"sizeof(int)\" \"UnMatched\"
        bool brimming; active proctype p() { do :: c_code { now.brimming = ++n > 8; } od }";
    assert!(matches!(check(embedded, "G !brimming"), Answer::Unknown(_)));
}

#[test]
#[ignore = "needs spin and a C compiler on PATH"]
fn atoms_look_into_processes_and_channels_whatever_the_model_accepts() {
    let (_folder, model) = file(
        "chan box = [1] of { bit };
         active proctype p() { byte n; accept: do :: box!1; sent: n = 1; box?_; n = 0 od }",
    );
    for (formula, holds) in [
        ("G({p@sent} -> {full(box) && p:n == 0} & X {p:n == 1})", true),
        ("G({empty(box) || (nfull(box))} -> F[0,1] {nempty(box)})", false),
    ] {
        let answer = Spin::new(&model).check(&parse(formula).unwrap(), &Budget::unlimited()).unwrap();
        assert!(
            if holds { matches!(answer, Answer::Holds) } else { matches!(answer, Answer::Refuted(_)) },
            "{answer:?}"
        );
    }
}

#[test]
#[ignore = "needs spin and a C compiler on PATH"]
fn spin_checks_what_a_model_states() {
    let words = |text: &str| {
        let (_folder, model) = file(text);
        let found = Spin::new(&model).check_own(&Budget::unlimited()).unwrap();
        Vec::from_iter(
            found.iter().map(|(stated, verdict)| format!("{stated:?} {}", &format!("{verdict:?}")[..5])),
        )
    };
    assert_eq!(
        words(
            "byte n; active proctype p() { accept: do :: n = 1 - n od } ltl small { [] (n < 2) } ltl zero { [] (n == 0) }"
        ),
        ["Assertions Holds", "AcceptLabels Refut", "Claim(\"small\") Holds", "Claim(\"zero\") Refut"]
    );
    assert_eq!(
        words("active proctype p() { assert(false); false }"),
        ["Assertions Refut", "EndStates Refut"]
    );
}
