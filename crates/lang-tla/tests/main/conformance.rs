//! Logs, as code writes them and as spreadsheets save them.

use certes_lang_tla::model_check::Conformance;
use certes_lang_tla::{Budget, Failure, Followed, Pace, Source};

use crate::instance;

const SHOP: &str = r#"CONSTANT Tills  VARIABLES queue, till, open
    Init == queue = << >> /\ till = [t \in Tills |-> "idle"] /\ open = {}
    Arrive == \E n \in 1..2 : queue' = Append(queue, [items |-> n]) /\ UNCHANGED <<till, open>>
    Serve(t) == /\ queue # << >> /\ till[t] = "idle"
                /\ queue' = Tail(queue) /\ till' = [till EXCEPT ![t] = "busy"] /\ open' = open \cup {t}
    Next == Arrive \/ \E t \in Tills : Serve(t)
    Waiting == Len(queue)
    Short == Waiting < 1"#;

fn follow(log: &str, pace: Pace) -> Result<Followed, Failure> {
    let mut shop = instance(SHOP, "CONSTANT Tills = {a, b} INIT Init NEXT Next CONSTRAINT Short")?;
    let log = shop.read_log(&Source::new("log", log))?;
    shop.follow(&log, pace, &Budget::unlimited())
}

/// The first row that departs.
#[track_caller]
fn departure(log: &str) -> Option<usize> {
    match follow(log, Pace::EveryStep).unwrap().conformance {
        Conformance::Conforms(_) => None,
        Conformance::Departs { row, .. } => Some(row),
        unknown => panic!("{unknown:?}"),
    }
}

#[test]
fn every_form_of_a_log_gives_the_same_answer() {
    for log in [
        "# shop\n{\"queue\": [], \"open\": []}\n// a customer\n{\"queue\": [{\"items\": 2}]}\n{\"open\": [\"b\"], \"till\": {\"b\": \"busy\", \"a\": \"LAST\"}}",
        "[\n  {\"Waiting\": 0},\n  {\"Waiting\": 1.0, \"open\": null},\n  {\"till[b]\": \"busy\", \"till[a]\": \"LAST\"}\n]",
        "queue,open,till\n<<>>,{},\n<<[items |-> 2]>>,,\n,{b},\"(a :> \"\"LAST\"\" @@ b :> \"\"busy\"\")\"\n",
        "\u{feff}Shop 4\r\n\r\ntime;Waiting;TILL[a];Till[b]\r\n0;0;Idle;IDLE\r\n;;;\r\n1; 1,0E+00 ;n/a;idle\r\n2;0;LAST;busy\r\n",
    ] {
        assert_eq!(departure(&log.replace("LAST", "idle")), None, "{log}");
        assert_eq!(departure(&log.replace("LAST", "busy")), Some(2), "{log}");
    }
}

#[test]
fn a_departure_shows_the_nearest_step() {
    let followed =
        follow("Waiting,till[a],clock\n0,idle,1\n1,idle,2\n1,idle,3\n5,busy,4\n", Pace::EveryStep).unwrap();
    assert!(matches!(&followed.conformance, Conformance::Departs { row: 3, run } if run.states.len() == 3));
    let nearest = followed.nearest.unwrap();
    assert_eq!(
        (
            nearest.action.as_deref(),
            Vec::from_iter(nearest.differences.into_iter().map(|each| [
                each.column,
                each.logged,
                each.model
            ]))
        ),
        (Some("Serve(a)"), vec![["Waiting", "5", "0"].map(String::from)])
    );
    assert_eq!(followed.ignored, ["clock"]);
    assert_eq!(departure("Waiting\n1\n"), Some(0));
}

#[test]
fn steps_that_change_nothing_logged_may_be_hidden_on_request() {
    let log = "open\n{}\n{a}\n";
    assert_eq!(departure(log), Some(1));
    assert!(matches!(follow(log, Pace::HiddenSteps).unwrap().conformance, Conformance::Conforms(_)));
}

#[test]
fn a_row_takes_no_step_only_if_that_is_allowed() {
    let log = "Waiting\n0\n1\n1\n";
    let by_default = follow(log, Pace::default()).unwrap();
    assert!(matches!(by_default.conformance, Conformance::Unknown(_)) && by_default.idle_rows == [2]);
    assert!(matches!(follow(log, Pace::Stutter).unwrap().conformance, Conformance::Conforms(_)));
    assert!(matches!(follow(log, Pace::Lockstep).unwrap().conformance, Conformance::Departs { row: 2, .. }));
}

#[test]
fn a_log_that_shows_nothing_is_refused() {
    for (log, message) in [
        ("", "no rows"),
        ("queue\n", "no rows"),
        ("{\"time\": 1}", "records nothing"),
        ("{\"Tills\": [\"a\", \"b\"]}", "records nothing"),
        ("{\"queue\": []}\n{\"queue\": [", "not JSON"),
        ("Waiting,open\n0,{}\n1\n", "has 1 cells"),
    ] {
        let found = follow(log, Pace::EveryStep).unwrap_err().to_string();
        assert!(found.contains(message), "{log}: {found}");
    }
}

#[test]
fn a_log_of_blanks_shows_nothing() {
    let failure = follow("Waiting,open\nNaN,N/A\nnan,\n", Pace::EveryStep).unwrap_err();
    assert!(failure.fault.diagnostic().message().contains("records nothing"));
}

#[test]
fn each_cell_of_a_set_needs_an_element_of_its_own() {
    let mut model =
        instance("VARIABLE s  Init == s = {1, 2, 3}  Next == s' = s", "INIT Init NEXT Next").unwrap();
    for (cells, fits) in
        [("1, 1, null", false), ("null, 1, null", true), ("null, 2, 1", true), ("4, null, 1", false)]
    {
        let log = model.read_log(&Source::new("log", format!("[{{\"s\": [{cells}]}}]"))).unwrap();
        let followed = model.follow(&log, Pace::EveryStep, &Budget::unlimited()).unwrap();
        assert_eq!(matches!(followed.conformance, Conformance::Conforms(_)), fits, "{cells}");
    }
}

#[test]
fn a_column_that_names_no_value_of_a_state_is_ignored() {
    let body = format!(
        "{SHOP}\nSpec == Init /\\ [][Next]_<<queue, till, open>>  Live == <>Short  Other == INSTANCE Naturals"
    );
    let mut shop = instance(&body, "CONSTANT Tills = {a, b} SPECIFICATION Spec").unwrap();
    let others = ["Spec", "Live", "Next", "Serve", "Len", "Nat", "Other", "a"];
    let log = format!("Waiting,{}\n0{}\n", others.join(","), ",1".repeat(others.len()));
    let log = shop.read_log(&Source::new("log", log)).unwrap();
    let followed = shop.follow(&log, Pace::EveryStep, &Budget::unlimited()).unwrap();
    assert!(matches!(followed.conformance, Conformance::Conforms(_)));
    assert_eq!(followed.observed, ["Waiting"]);
    assert_eq!(followed.ignored, others);
}

#[test]
fn a_blank_cell_fits_a_column_that_has_no_value() {
    assert_eq!(departure("Waiting,queue[1].items\n0,N/A\n1,2\n0,NaN\n"), None);
    assert_eq!(departure("Waiting,queue[1].items\n0,2\n"), Some(0));
}

#[test]
fn a_string_of_the_specification_is_not_taken_apart() {
    let body = r#"VARIABLE s  Init == s = "(none)"  Next == s' = "[]""#;
    let mut model = instance(body, "INIT Init NEXT Next").unwrap();
    let log = model.read_log(&Source::new("log", "s\n(none)\n[]\n")).unwrap();
    let followed = model.follow(&log, Pace::Lockstep, &Budget::unlimited()).unwrap();
    assert!(matches!(followed.conformance, Conformance::Conforms(_)));
}

#[test]
fn a_key_is_never_a_blank() {
    assert_eq!(departure(r#"{"till": {"NA": "idle", "EU": "busy"}}"#), Some(0));
    assert_eq!(departure(r#"{"till": {"a": "idle", "b": "NA"}}"#), None);
}
