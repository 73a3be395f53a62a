//! Modules, instances, proofs, and what an editor can ask.

use certes_lang_tla::{Budget, Config, Instance, Options, Source, Specification};
use certes_syntax::SymbolKind;

use crate::{check, counterexample, error, specification, states};

const CLOCK: &str = r"
    ---- MODULE Clock ----
    CONSTANT Size
    VARIABLE time
    LOCAL Hidden == 1
    Tick == time' = (time + Hidden) % Size
    Spec == time = 0 /\ [][Tick]_time /\ WF_time(Tick)
    Can(A) == ENABLED A
    Ready == Can(Tick)
    ====
    VARIABLE x
    Init == x = 0
    Next == x' = (x + 1) % 6
    Lazy == Init /\ [][Next]_x
    Spec == Lazy /\ WF_x(Next)
    ";

#[test]
fn refinement_follows_the_mapping_and_its_fairness() {
    let body = format!(
        "{CLOCK}C(size) == INSTANCE Clock WITH Size <- size, time <- x \\div 2\nGood == C(3)!Spec\nBad == C(4)!Spec"
    );
    assert_eq!(states(&body, "SPECIFICATION Spec PROPERTY Good"), 6);
    assert_eq!(counterexample(&check(&body, "SPECIFICATION Spec PROPERTY Bad")).states.len(), 7);
    assert!(counterexample(&check(&body, "SPECIFICATION Lazy PROPERTY Good")).loop_start.is_some());
}

#[test]
fn enabled_is_about_the_variables_of_the_module_that_says_it() {
    let body = format!(
        "{CLOCK}C == INSTANCE Clock WITH Size <- 3, time <- 0\nInv == C!Ready /\\ ~ENABLED C!Tick /\\ ~C!Can(C!Tick)"
    );
    assert_eq!(states(&body, "SPECIFICATION Spec INVARIANT Inv"), 6);
}

#[test]
fn an_extended_assumption_is_checked_once_wherever_else_its_module_is_named() {
    for (extended, assumptions) in [("Uses, Base", 1), ("Base, Uses", 1), ("Base, Wider", 1), ("Uses", 0)] {
        let text = format!(
            "---- MODULE M ---- EXTENDS {extended}\nASSUME TRUE\n====
             ---- MODULE Uses ---- B == INSTANCE Base\n====
             ---- MODULE Wider ---- EXTENDS Base\n====
             ---- MODULE Base ---- ASSUME TRUE\n===="
        );
        let (config, budget) = (Config::new(&Source::new("M.cfg", "")), Budget::unlimited());
        let specification = Specification::parse(&Source::new("M.tla", text), &[]);
        let report =
            Instance::new(&specification, &config, &budget).unwrap().check(&Options::default(), &budget);
        assert_eq!(report.unwrap().findings().len(), 1 + assumptions, "{extended}");
    }
}

#[test]
fn instances_are_checked_for_their_names() {
    let with = |rest| error(&format!("{CLOCK}{rest}"), "");
    assert!(with("INSTANCE Clock WITH Size <- 2").contains("nothing stands for `time`"));
    assert!(
        with("C == INSTANCE Clock WITH Size <- 2, time <- x, other <- 1")
            .contains("no constant or variable `other`")
    );
    assert!(
        with("C == INSTANCE Clock WITH Size <- 2, time <- x  H == C!Hidden")
            .contains("unknown name `Hidden`")
    );
    assert!(with("INSTANCE Missing").contains("cannot find the module"));
    assert!(with("Init == 1").contains("already defined"));
    assert!(with("A == Len(1, 2)").contains("takes 1 argument"));
}

#[test]
fn modules_come_from_the_folder_the_search_path_or_the_same_file() {
    let (own, library) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let write = |folder: &tempfile::TempDir, name: &str, body: &str| {
        std::fs::write(
            folder.path().join(format!("{name}.tla")),
            format!("notes\n---- MODULE {name} ----\n{body}\n===="),
        )
        .unwrap();
    };
    write(&library, "Far", "CONSTANT K  Two == 2");
    write(&own, "Near", "EXTENDS Far");
    write(&own, "Loop", "EXTENDS Loop");
    write(
        &own,
        "Root",
        "EXTENDS Near, Far, Later, TLAPS\nF == INSTANCE Far\nASSUME F!Two = One /\\ K = 1\n====\n---- MODULE Later ----\nOne == 1",
    );
    let read = |name| Specification::read(own.path().join(name), &[library.path().into()]).unwrap();
    assert!(read("Loop.tla").diagnostics()[0].message().contains("depends on itself"));
    assert_eq!(read("Root.tla").sources().count(), 3);

    let config = Config::new(&Source::new("cfg", "CONSTANTS K = 5 Two <- [Far] One")).with_constant("K", 1);
    let mut instance = Instance::new(&read("Root.tla"), &config, &Budget::unlimited()).unwrap();
    assert!(instance.check(&Options::default(), &Budget::unlimited()).unwrap().holds());
}

#[test]
fn proofs_and_pluscal_are_skipped() {
    let body = r"
        (* --algorithm Nothing { variables x = 0; { skip; } } *)
        One == 1
        THEOREM Big == ASSUME NEW n \in Nat, n > One PROVE n > 0
        <1>1. CASE n = 2
          BY <1>1, SMT DEF One
        <1> DEFINE m == n + 1
        <1>a. PICK k \in Nat : k = m
          <2> SUFFICES ASSUME NEW j PROVE j = j OBVIOUS
          <2> QED OMITTED
        <1> QED BY <1>1, PTL
        USE DEF One
        ASSUME One = 2";
    assert_eq!(check(body, "").refuted().unwrap().statement(), "One = 2");
}

#[test]
fn an_editor_gets_every_name_error_and_where_names_are_defined() {
    let read = specification("CONSTANT Size\nTwice(n) == n + n + sise\nFour == Twice(Size) + missing");
    let lines = Vec::from_iter(read.diagnostics().iter().map(|each| each.position().unwrap().line));
    assert_eq!(lines, [3, 4]);

    let root = read.sources().next().unwrap();
    let (outline, used) = (read.outline(), root.text().find("Twice(Size)").unwrap() + 2);
    let twice = outline.symbols().iter().find(|each| each.name == "Twice").unwrap();
    assert_eq!((twice.kind, root.slice(twice.extent)), (SymbolKind::Function, "Twice(n) == n + n + sise"));
    assert_eq!(outline.definition_at(used), Some(twice.span));
    assert_eq!(read.definition_at(used).map(|found| found.span), Some(twice.span));
}
