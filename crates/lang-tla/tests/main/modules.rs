//! Modules, instances, proofs, and what an editor can ask.

use certes_lang_tla::{Budget, Config, Failure, Instance, Options, Report, Source, Specification};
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

/// Checks the first module of a file that may have more.
fn check_file(text: &str, config: &str) -> Result<Report, Failure> {
    let (specification, budget) =
        (Specification::parse(&Source::new("M.tla", text), &[]), Budget::unlimited());
    Instance::new(&specification, &Config::new(&Source::new("M.cfg", config)), &budget)?
        .check(&Options::default(), &budget)
}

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
        assert_eq!(check_file(&text, "").unwrap().findings().len(), 1 + assumptions, "{extended}");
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
fn proofs_are_skipped() {
    let body = r"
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

#[test]
fn enabled_in_a_library_is_about_the_variables_of_the_module_that_uses_it() {
    let modules = r"
        ---- MODULE Lib ----
        Can(A) == ENABLED A
        Fair(v, A) == WF_v(A)
        WithOne(A(_)) == A(1)
        ====
        ---- MODULE Sized ---- CONSTANT Size
        Can(A) == ENABLED A
        ====
        ---- MODULE Clock ---- EXTENDS Integers, Lib  VARIABLE time
        Tick == time' = time + 1
        S == INSTANCE Sized WITH Size <- 1
        Ready == Can(Tick) /\ S!Can(Tick) /\ ENABLED WithOne(LAMBDA n : time' = time + n)
        Live == Fair(time, Tick)
        ====";
    let root = r"---- MODULE M ---- EXTENDS Lib  VARIABLE x
        Init == x = 0  Next == x' = x
        C == INSTANCE Clock WITH time <- 0
        Inv == C!Ready /\ ~Can(C!Tick)
        Live == C!Live
        ====";
    assert!(check_file(&format!("{root}{modules}"), "INIT Init NEXT Next INVARIANT Inv").unwrap().holds());
    let live = check_file(&format!("{root}{modules}"), "INIT Init NEXT Next PROPERTY Live").unwrap();
    assert_eq!(live.refuted().unwrap().name(), "Live");
}

#[test]
fn an_override_reaches_into_instances_but_spares_a_qualified_name() {
    let with = |fact: &str, setting: &str| {
        let text = format!(
            r"---- MODULE M ---- EXTENDS Base
            Same == INSTANCE Base
            Other == INSTANCE Base WITH N <- 5
            One == 1  Less == Same!Most - 1  Own == N
            ASSUME {fact}
            ====
            ---- MODULE Base ---- EXTENDS Integers  CONSTANT N
            Most == 9  Twice == 2 * Most
            ===="
        );
        check_file(&text, &format!("CONSTANTS N = 3 Most {setting}"))
    };
    for (fact, setting) in [
        (r"Twice = 2 /\ Same!Twice = 2 /\ Other!Twice = 2 /\ Same!Most = 9", "<- One"),
        (r"Same!Twice = 2 /\ Same!Most = 9", "= 1"),
        (r"Same!Twice = 2 /\ Same!Most = 1", "<- [Base] One"),
        (r"Twice = 16 /\ Same!Twice = 16", "<- Less"),
        ("Same!Twice = 6", "<- Own"),
    ] {
        assert!(with(fact, setting).unwrap().holds(), "{fact} with {setting}");
    }
    for setting in ["<- Own", "<- [Base] Own"] {
        assert!(
            with("Other!Twice = 6", setting).unwrap_err().to_string().contains("this instance substitutes")
        );
    }
}

#[test]
fn an_operator_of_an_instance_with_arguments_can_stand_for_a_constant() {
    let text = r"---- MODULE M ----
        Add(n) == INSTANCE Adder
        A == INSTANCE User WITH Op <- Add(2)!Plus
        B == INSTANCE User WITH Op <- Add(2)!Head
        ASSUME A!On(3) = 5 /\ B!On(<<7>>) = 7
        ====
        ---- MODULE Adder ---- EXTENDS Integers, Sequences  CONSTANT n  Plus(m) == m + n
        ====
        ---- MODULE User ---- CONSTANT Op(_)  On(v) == Op(v)
        ====";
    assert!(check_file(text, "").unwrap().holds());
}

#[test]
fn a_variable_that_stands_for_a_primed_one_is_read_in_the_next_state() {
    let body = format!(
        r"{CLOCK}---- MODULE Show ---- VARIABLE v  Now == v ====
        S == INSTANCE Show WITH v <- x'  Checked == Next /\ S!Now = (x + 1) % 6"
    );
    assert_eq!(states(&body, "INIT Init NEXT Checked"), 6);
}

#[test]
fn a_definition_that_holds_the_place_of_java_code_is_not_evaluated() {
    for (module, name) in [("Statistics", "ChiSquare"), ("SVG", "NodeOfRingNetwork"), ("IOUtils", "IOExec")] {
        let text = format!(
            "---- MODULE M ---- EXTENDS {module}  ASSUME {name}(1)\n====
        ---- MODULE {module} ---- {name}(a) == TRUE\n===="
        );
        assert!(check_file(&text, "").unwrap_err().to_string().contains("cannot evaluate"), "{name}");
    }
}

#[test]
fn many_warnings_hide_no_error() {
    let names = String::from_iter((0..120).map(|n| format!("D{n} == 1\n")));
    let text = format!(
        "---- MODULE M ----\n{names}INSTANCE N\nINSTANCE Missing\n====\n---- MODULE N ----\n{names}===="
    );
    assert!(check_file(&text, "").unwrap_err().to_string().contains("cannot find the module"));
}

#[test]
fn an_action_from_outside_an_instance_shares_its_variables_under_enabled() {
    let text = r"---- MODULE M ---- EXTENDS Integers  VARIABLE x
        INSTANCE Base
        Start == x = 0  Rest == x' = x  Low == x < 2  Jump == x' = 5
        Passed == x = 0 /\ [][Rest]_x /\ Fair(Rest)
        Moves == <>(x = 1)
        Bounded == Fits <=> x = 0
        Composed == [][Twice]_x
        ====
        ---- MODULE Base ---- EXTENDS Integers  VARIABLE x
        Step == x' = x + 1  Good == TRUE
        Fair(A) == WF_x(A)
        Spec == x = 0 /\ [][Step]_x /\ WF_x(Step)
        Fits == ENABLED (Step /\ Good')
        Twice == Step \cdot (x' = x + 1)
        ====";
    // An action that changes nothing is never owed a step, so the run that rests for ever is fair.
    for config in ["SPECIFICATION Spec CONSTANT Step <- Rest", "SPECIFICATION Passed"] {
        let report = check_file(text, &format!("{config} PROPERTY Moves")).unwrap();
        assert_eq!(counterexample(&report).loop_start, Some(0), "{config}");
    }
    for config in [
        "SPECIFICATION Spec CONSTANT Good <- Low CONSTRAINT Low INVARIANT Bounded",
        "INIT Start NEXT Twice CONSTANT Step <- Jump PROPERTY Composed",
    ] {
        assert!(check_file(text, config).unwrap().holds(), "{config}");
    }
}

#[test]
fn an_override_reaches_a_library_that_an_instance_was_the_first_to_name() {
    for extended in ["Maker, Lib", "Lib, Maker"] {
        let text = format!(
            "---- MODULE M ---- EXTENDS {extended}  Two == 2  ASSUME With(1)!Pair = <<1, 2>>\n====
             ---- MODULE Maker ---- With(n) == INSTANCE User\n====
             ---- MODULE User ---- EXTENDS Lib  CONSTANT n  Pair == <<n, Most>>\n====
             ---- MODULE Lib ---- Most == 9\n===="
        );
        assert!(check_file(&text, "CONSTANT Most <- Two").unwrap().holds(), "{extended}");
    }
}

#[test]
fn a_smaller_nat_does_not_change_what_a_bag_is() {
    let body = r"Few == 0..2  ASSUME IsABag(<<5>>) /\ ~IsABag(<<5, 0>>)";
    assert!(check(body, "CONSTANT Nat <- Few").holds());
}

#[test]
fn a_subscript_can_have_arguments() {
    let body = format!(
        r"{CLOCK}---- MODULE Part ---- EXTENDS Integers  CONSTANT n  VARIABLE x  own == x \div n ====
        P(n) == INSTANCE Part  Share(n) == x \div n
        Fine == Lazy /\ WF_Share(1)(Next)  Named == Lazy /\ SF_P(1)!own(Next)  Coarse == Lazy /\ WF_P(2)!own(Next)
        Cycles == []<><<x' = 0>>_P(3)!own"
    );
    for (name, holds) in [("Fine", true), ("Named", true), ("Coarse", false)] {
        assert_eq!(check(&body, &format!("SPECIFICATION {name} PROPERTY Cycles")).holds(), holds, "{name}");
    }
}

#[test]
fn real_time_can_be_named_and_its_clock_replaced() {
    let text = r"---- MODULE M ---- EXTENDS RealTime
        Ticks(v) == now = 0 /\ [][now' = (now + 1) % 3]_now  Spec == RTnow(<< >>)
        ====";
    assert!(check_file(text, "SPECIFICATION Spec CONSTANT RTnow <- Ticks").unwrap().holds());
    assert!(check_file(text, "SPECIFICATION Spec").is_err());
}

#[test]
fn a_choice_that_java_code_makes_is_made_in_the_same_way() {
    let text = r"---- MODULE M ---- EXTENDS Integers, Sequences, FiniteSetsExt, SequencesExt
        Push(item, stack) == Append(stack, item)
        ASSUME FoldSet(Push, << >>, {3, 1, 2}) = <<1, 2, 3>> /\ Other(Push, {3, 1, 2}) = <<3, 1>>
        ASSUME SetToSeq({2 * n : n \in 1..40}) = [n \in 1..40 |-> 2 * n] /\ SetToSeq({}) = << >>
        ====
        ---- MODULE FiniteSetsExt ----
        FoldSet(Add(_, _), start, all) ==
            LET RECURSIVE Of(_)
                Of(rest) == IF rest = {} THEN start ELSE LET e == CHOOSE e \in rest : TRUE IN Add(e, Of(rest \ {e}))
            IN Of(all)
        Other(Add(_, _), all) == Add(CHOOSE e \in all : TRUE, <<3>>)
        ====
        ---- MODULE SequencesExt ---- EXTENDS Integers, FiniteSets
        SetToSeq(all) == CHOOSE s \in [1..Cardinality(all) -> all] : {s[i] : i \in DOMAIN s} = all
        ====";
    assert!(check_file(text, "").unwrap().holds());
}

#[test]
fn a_random_choice_needs_no_list_of_its_set() {
    for set in
        ["[1..30 -> BOOLEAN]", "SUBSET (1..70)", "-2000000000..2000000000", "[a : 1..9999, b : 1..9999]"]
    {
        let body = format!(
            r"INSTANCE Randomization  All == {set}  Some == RandomSubset(20, All)
            ASSUME Cardinality(Some) = 20 /\ Some \subseteq All /\ RandomElement(All) \in All"
        );
        assert!(check(&body, "").holds(), "{set}");
    }
    assert!(error("ASSUME RandomElement(Nat) = 0", "").contains("infinite"));
}

#[test]
fn a_nested_module_is_known_only_where_it_is_in_scope() {
    let (one, two) = ("---- MODULE Part ---- N == 1 ====", "---- MODULE Part ---- N == 2 ====");
    let text = format!(
        r"---- MODULE M ---- EXTENDS Base
        Has == INSTANCE Own  Later == INSTANCE Plain  Mine == INSTANCE Part
        ASSUME <<Mine!N, Has!N, Later!N>> = <<1, 2, 3>>
        ====
        ---- MODULE Part ---- N == 3 ====
        ---- MODULE Base ---- {one} ====
        ---- MODULE Own ---- {two} INSTANCE Part ====
        ---- MODULE Plain ---- INSTANCE Part ===="
    );
    assert!(check_file(&text, "").unwrap().holds());
}
