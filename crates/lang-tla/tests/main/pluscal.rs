//! A PlusCal algorithm against its translation.

use certes_lang_tla::{Budget, Severity, Source, Specification};

use super::{check, error, instance};

const MARKER: &str = r"\* BEGIN TRANSLATION";
const WAIVER: &str = r"(chksum(pcal) \in STRING /\ chksum(tla) \in STRING)";
const ONLY_TRANSLATION_WAIVED: &str = r#"(chksum(pcal) = "7c28162a" /\ chksum(tla) \in STRING)"#;

const ALGORITHM: &str = r#"
(* --algorithm Till {
  variables cash = 0, open \in BOOLEAN;
  define { Sound == cash >= 0 }
  macro add(account, amount) { account := account + amount }
  fair process (Clerk \in 1..2) variables sold = 0; {
    serve: while (sold < 2) {
      await open;
      either { add(cash, 2 * self); sold := sold + 1 } or { goto leave };
      count: assert cash < 20;
    };
    leave: with (tip \in {0, 1}) { if (tip > 0) { cash := cash - tip || open := FALSE } }
  }
} *)"#;

const TRANSLATION: &str = r#"
VARIABLES pc, cash, open
Sound == cash >= 0
VARIABLE sold
vars == << pc, cash, open, sold >>
ProcSet == (1..2)
Init == /\ cash = 0
        /\ open \in BOOLEAN
        /\ sold = [self \in 1..2 |-> 0]
        /\ pc = [self \in ProcSet |-> "serve"]
serve(self) == /\ pc[self] = "serve"
               /\ IF sold[self] < 2
                     THEN /\ open
                          /\ \/ /\ cash' = cash + (2 * self)
                                /\ sold' = [sold EXCEPT ![self] = sold[self] + 1]
                                /\ pc' = [pc EXCEPT ![self] = "count"]
                             \/ /\ pc' = [pc EXCEPT ![self] = "leave"]
                                /\ UNCHANGED <<cash, sold>>
                     ELSE /\ pc' = [pc EXCEPT ![self] = "leave"]
                          /\ UNCHANGED << cash, sold >>
               /\ open' = open
count(self) == /\ pc[self] = "count"
               /\ Assert(cash < 20,
                         "Failure of assertion at line 11, column 14.")
               /\ pc' = [pc EXCEPT ![self] = "serve"]
               /\ UNCHANGED << cash, open, sold >>
leave(self) == /\ pc[self] = "leave"
               /\ \E tip \in {0, 1}:
                    IF tip > 0
                       THEN /\ /\ cash' = cash - tip
                               /\ open' = FALSE
                       ELSE /\ TRUE
                            /\ UNCHANGED << cash, open >>
               /\ pc' = [pc EXCEPT ![self] = "Done"]
               /\ sold' = sold
Clerk(self) == serve(self) \/ count(self) \/ leave(self)
Terminating == /\ \A self \in ProcSet: pc[self] = "Done"
               /\ UNCHANGED vars
Next == (\E self \in 1..2: Clerk(self))
           \/ Terminating
Spec == /\ Init /\ [][Next]_vars
        /\ \A self \in 1..2 : WF_vars(Clerk(self))"#;

/// In the other syntax, and with no labels.
const COUNT: &str = "(* --fair algorithm Count variables n = 0; begin while n < 3 do n := n + 1; end while; end algorithm; *)";

const COUNT_TRANSLATION: &str = r#"
VARIABLES pc, n
vars == << pc, n >>
Init == /\ n = 0
        /\ pc = "Lbl_1"
Lbl_1 == /\ pc = "Lbl_1"
         /\ IF n < 3
               THEN /\ n' = n + 1
                    /\ pc' = "Lbl_1"
               ELSE /\ pc' = "Done"
                    /\ n' = n
Terminating == pc = "Done" /\ UNCHANGED vars
Next == Lbl_1
           \/ Terminating
Spec == /\ Init /\ [][Next]_vars
        /\ WF_vars(Next)"#;

/// The severity and message of the first diagnostic, and the text that it points at.
fn review(body: &str) -> Option<(Severity, String, String)> {
    let source =
        Source::new("M.tla", format!("---- MODULE M ----\nEXTENDS Integers, Sequences, TLC\n{body}\n===="));
    let first = Specification::parse(&source, &[]).diagnostics().first()?.clone();
    Some((first.severity(), first.message().into(), source.one_line(first.span().unwrap())))
}

fn translated(algorithm: &str, checksums: &str, translation: &str) -> String {
    format!("{algorithm}\n{MARKER} {checksums}{translation}\n\\* END TRANSLATION")
}

#[test]
fn a_translation_that_is_up_to_date_gets_no_message() {
    assert_eq!(review(&translated(ALGORITHM, "", TRANSLATION)), None);
    assert_eq!(review(&translated(COUNT, "", COUNT_TRANSLATION)), None);
    let laid_out_anew = ALGORITHM.replace("await open;", "\\* Not before ten.\n when open ;");
    assert_eq!(review(&translated(&laid_out_anew, "", TRANSLATION).replace('\n', "\r\n")), None);
}

#[test]
fn a_change_of_the_algorithm_is_an_error_at_its_place() {
    let changes = [
        ("cash = 0,", "cash = 1,", "cash"),
        ("open \\in BOOLEAN", "open \\in BOOLEAN, spare", "spare"),
        ("cash >= 0", "cash > 0", ">"),
        ("account + amount", "account - amount", "cash"),
        ("1..2", "1..3", "1"),
        ("fair process", "fair+ process", "Clerk"),
        ("sold < 2", "sold <= 2", "while"),
        ("await open;", "", "open"),
        ("sold := sold + 1", "sold := sold", "+"),
        ("add(cash, 2 * self); sold := sold + 1", "sold := sold + 1; add(cash, 2 * self)", "+"),
        ("goto leave", "goto serve", "serve"),
        ("count: assert", "assert", "assert"),
        ("count:", "count:+", "count"),
        (" || open := FALSE", "", "open"),
        ("{0, 1}", "{0, 2}", "with"),
        ("cash - tip ||", "(cash - tip) * 1 ||", "cash"),
        ("variables sold = 0;", "", "sold"),
        ("Clerk \\in", "Clerk =", "Clerk"),
        ("--algorithm", "--fair algorithm", "--fair algorithm"),
    ];
    for (old, new, place) in changes {
        let found = review(&translated(&ALGORITHM.replace(old, new), "", TRANSLATION));
        let (severity, message, text) = found.unwrap_or_else(|| panic!("{old} became {new}"));
        assert!(severity == Severity::Error && message.contains("out of date"), "{new}: {message}");
        assert_eq!(text, place, "{old} became {new}");
    }
    for (old, new) in [("n < 3", "n < 4"), ("n + 1", "n")] {
        let found = review(&translated(&COUNT.replace(old, new), "", COUNT_TRANSLATION));
        assert_eq!(found.unwrap().0, Severity::Error, "{new}");
    }
}

const CALLS: &str = "(* --algorithm Calls { variables x = 0, y = 0;
    procedure Mix(p, q) { m: x := (p - q) * 2; y := x; return; }
    { a: if (x = 0) { goto b } else { goto a }; b: call Mix(2, 1); } } *)";

const CALLS_TRANSLATION: &str = r#"
CONSTANT defaultInitValue
VARIABLES pc, x, y, stack, p, q
vars == << pc, x, y, stack, p, q >>
Init == /\ x = 0
        /\ y = 0
        /\ p = defaultInitValue
        /\ q = defaultInitValue
        /\ stack = << >>
        /\ pc = "a"
m == /\ pc = "m"
     /\ x' = (p - q) * 2
     /\ y' = x'
     /\ pc' = Head(stack).pc
     /\ p' = Head(stack).p
     /\ q' = Head(stack).q
     /\ stack' = Tail(stack)
Mix == m
a == /\ pc = "a"
     /\ IF x = 0
           THEN /\ pc' = "b"
           ELSE /\ pc' = "a"
     /\ UNCHANGED << x, y, stack, p, q >>
b == /\ pc = "b"
     /\ /\ p' = 2
        /\ q' = 1
        /\ stack' = << [ procedure |->  "Mix",
                         pc        |->  "Done",
                         p         |->  p,
                         q         |->  q ] >>
                     \o stack
     /\ pc' = "m"
     /\ UNCHANGED << x, y >>
Terminating == pc = "Done" /\ UNCHANGED vars
Next == Mix \/ a \/ b
           \/ Terminating
Spec == Init /\ [][Next]_vars"#;

#[test]
fn the_same_words_in_another_arrangement_are_a_difference() {
    assert_eq!(review(&translated(CALLS, "", CALLS_TRANSLATION)), None);
    for (old, new) in [
        ("Mix(2, 1)", "Mix(1, 2)"),
        ("; y := x", " || y := x"),
        ("(p - q) * 2", "p - q * 2"),
        ("{ goto b } else { goto a }", "{ goto a } else { goto b }"),
        ("x := (p - q) * 2; y := x", "y := x; x := (p - q) * 2"),
    ] {
        let found = review(&translated(&CALLS.replace(old, new), "", CALLS_TRANSLATION));
        assert_eq!(found.map(|found| found.0), Some(Severity::Error), "{new}");
    }
}

#[test]
fn nothing_rests_on_fairness_that_is_taken_out_of_the_algorithm() {
    let unfair = COUNT.replace("--fair ", "--");
    let module = |algorithm: &str, checksums: &str| {
        format!("{}\nEnds == <>(n = 3)\nSmall == n < 4", translated(algorithm, checksums, COUNT_TRANSLATION))
    };
    let (safety, liveness) = ("SPECIFICATION Spec INVARIANT Small", "SPECIFICATION Spec PROPERTY Ends");
    let with_options = |options: &str| module(&format!("\\* PlusCal options ({options})\n{unfair}"), "");
    for body in [module(&unfair, ""), with_options("-label"), module(&unfair, ONLY_TRANSLATION_WAIVED)] {
        assert!(check(&body, safety).holds());
        assert!(error(&body, liveness).contains("fairness that its algorithm lacks"));
        assert!(instance(&body, safety).unwrap().timed_model(&Budget::unlimited()).is_err());
    }
    for body in [module(COUNT, ""), with_options("-wfNext"), module(&unfair, WAIVER)] {
        assert!(check(&body, liveness).holds());
    }
}

/// Its processes share a label, which the translation renames.
const SHIFTS: &str = r#"(* --algorithm Shifts { variables n = 0;
  procedure Rest() { nap:+ return }
  fair process (One = "one") { work:+ n := 1; pause:- call Rest() }
  fair process (Two = "two") { work:+ n := 2 }
} *)"#;

const SHIFTS_TRANSLATION: &str = r#"
VARIABLES pc, n, stack
vars == << pc, n, stack >>
ProcSet == {"one"} \cup {"two"}
Init == /\ n = 0
        /\ stack = [self \in ProcSet |-> << >>]
        /\ pc = [self \in ProcSet |-> CASE self = "one" -> "work_" [] self = "two" -> "work"]
nap(self) == /\ pc[self] = "nap"
             /\ pc' = [pc EXCEPT ![self] = Head(stack[self]).pc]
             /\ stack' = [stack EXCEPT ![self] = Tail(stack[self])]
             /\ n' = n
Rest(self) == nap(self)
work_ == /\ pc["one"] = "work_"
         /\ n' = 1
         /\ pc' = [pc EXCEPT !["one"] = "pause"]
         /\ stack' = stack
pause == /\ pc["one"] = "pause"
         /\ stack' = [stack EXCEPT !["one"] = << [procedure |-> "Rest", pc |-> "Done"] >> \o stack["one"]]
         /\ pc' = [pc EXCEPT !["one"] = "nap"]
         /\ n' = n
One == work_ \/ pause
work == /\ pc["two"] = "work"
        /\ n' = 2
        /\ pc' = [pc EXCEPT !["two"] = "Done"]
        /\ stack' = stack
Two == work
Next == One \/ Two \/ (\E self \in ProcSet: Rest(self))
Spec == /\ Init /\ [][Next]_vars
        /\ /\ WF_vars((pc["one"] # "pause") /\ One) /\ SF_vars(work_)
           /\ WF_vars(Rest("one")) /\ SF_vars(nap("one"))
        /\ WF_vars(Two) /\ SF_vars(work)"#;

#[test]
fn each_fairness_condition_is_held_against_the_algorithm_and_its_options() {
    let config = "SPECIFICATION Spec PROPERTY Works CHECK_DEADLOCK FALSE";
    let module = |options: &str, algorithm: &str| {
        let translated = translated(algorithm, "", SHIFTS_TRANSLATION);
        format!("\\* PlusCal options ({options})\n{translated}\nWorks == <>(n > 0)")
    };
    let edits = [
        ("work:+ n := 1", "work: n := 1"),
        ("work:+ n := 2", "work:- n := 2"),
        ("nap:+", "nap:"),
        ("nap:+", "nap:-"),
        ("pause:-", "pause:"),
        ("fair process (Two", "fair+ process (Two"),
    ];
    for options in ["-label", "-wf", "-termination"] {
        assert!(check(&module(options, SHIFTS), config).holds(), "{options}");
        for (old, new) in edits {
            assert!(error(&module(options, &SHIFTS.replace(old, new)), config).contains("fairness"), "{new}");
        }
    }
    let unfair = SHIFTS.replace("fair process", "process");
    assert!(check(&module("-wf", &unfair), config).holds());
    for (options, algorithm) in [("-sf", &*unfair), ("-wfNext", &unfair), ("-nof", SHIFTS)] {
        assert!(error(&module(options, algorithm), config).contains("fairness"), "{options}");
    }
}

#[test]
fn an_option_can_take_all_fairness_away() {
    let unfair = &SHIFTS_TRANSLATION[..SHIFTS_TRANSLATION.find(r"/\ /\ WF_").unwrap()];
    assert_eq!(review(&translated(&format!("\\* PlusCal options (-nof)\n{SHIFTS}"), "", unfair)), None);
    assert_eq!(review(&translated(SHIFTS, "", unfair)).unwrap().0, Severity::Error);
}

#[test]
fn a_stray_character_in_the_translation_is_told_as_such() {
    let found = review(&translated(COUNT, "", &COUNT_TRANSLATION.replace("n < 3", "n < §")));
    assert_eq!(found.unwrap().2, "§");
}

#[test]
fn a_difference_on_purpose_is_a_warning() {
    let other = COUNT_TRANSLATION.replace("n < 3", "n < 4");
    assert_eq!(review(&translated(COUNT, WAIVER, &other)).unwrap().0, Severity::Warning);
    assert_eq!(review(&translated(COUNT, ONLY_TRANSLATION_WAIVED, &other)).unwrap().0, Severity::Error);

    let checksums = r#"(chksum(pcal) = "7c28162a" /\ chksum(tla) = "25882c51")"#;
    let (severity, message, _) =
        review(&translated(COUNT, checksums, &COUNT_TRANSLATION.replace("Terminating", "Idle"))).unwrap();
    assert!(severity == Severity::Warning && message.contains("was edited"), "{message}");
}

#[test]
fn an_algorithm_with_no_translation_is_the_first_error() {
    for body in [COUNT.to_owned(), format!("{COUNT}\nSmall == n < 4"), translated(COUNT, "", "")] {
        let (severity, message, text) = review(&body).unwrap();
        assert!(severity == Severity::Error && message.contains("no translation"), "{message}");
        assert_eq!(text, "--fair algorithm");
    }
    assert_eq!(review(&format!("{COUNT}\nVARIABLE byHand")).unwrap().0, Severity::Warning);
}

#[test]
fn an_algorithm_that_cannot_be_read_is_not_taken_for_translated() {
    let doubling = String::from_iter((1..40).map(|n| format!("macro m{n}() {{ m{0}(); m{0}() }} ", n - 1)));
    let bodies =
        ["{ n := }".to_owned(), "{".repeat(100_000), format!("macro m0() {{ skip }} {doubling} {{ m39() }}")];
    for body in bodies {
        let found = review(&translated(&format!("(* --algorithm A {{ {body} }} *)"), "", COUNT_TRANSLATION));
        assert!(found.unwrap().1.contains("cannot be read"));
    }
}
