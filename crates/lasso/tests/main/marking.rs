use certes_lasso::GapKind::{OpenObligation, UnknownValue};
use certes_lasso::mtl::{Formula, Interval, Node, Temporal, Truth};
use certes_lasso::{Trace, TraceError};
use certes_testkit::{Word, formula, seeds};

use crate::{over_p_and_q, trace, word};

#[test]
fn verdicts_equal_the_defining_semantics() {
    for mut rng in seeds(20_000) {
        let (formula, word) = (formula(&mut rng, 4), Word::any(&mut rng, 9));
        let marking = trace(&word).mark(&formula).unwrap();
        assert_eq!(marking.verdict(), word.truth(&formula), "{formula} on {word:?}");
        assert_eq!(marking.gaps().is_empty(), marking.verdict() != Truth::Unknown, "{formula} on {word:?}");
    }
}

#[test]
fn the_first_and_last_positions_equal_the_defining_semantics() {
    for mut rng in seeds(3000) {
        let mut formula = formula(&mut rng, 3);
        for end in [Node::First, Node::Last] {
            let leaves = formula.subformulas().filter(|at| at.node().arity() == 0).map(|at| at.path());
            let path = rng.choice(Vec::from_iter(leaves)).unwrap();
            formula = formula.substitute(&path, Formula::apply(end, []).unwrap()).unwrap();
        }
        let word = Word::any(&mut rng, 6);
        assert_eq!(
            trace(&word).mark(&formula).unwrap().verdict(),
            word.truth(&formula),
            "{formula} on {word:?}"
        );
    }
}

#[test]
fn wide_windows_are_right_at_every_position_across_machine_words() {
    for mut rng in seeds(250) {
        let word = Word::any(&mut rng, 200);
        let operator = Temporal::ALL[rng.usize(0..Temporal::ALL.len())];
        let lower = rng.u64(0..70);
        let interval =
            Interval::starting_at(lower).unwrap().with_upper(rng.bool().then(|| lower + rng.u64(0..140)));
        let node = Node::Timed(operator, interval.unwrap());
        let formula = Formula::apply(node, (0..node.arity()).map(Formula::atom)).unwrap();
        let marking = trace(&word).mark(&formula).unwrap();
        for _ in 0..4 {
            let time = rng.u64(0..word.rows.len() as u64);
            let there = formula.clone().always(Interval::new(time, time).unwrap());
            assert_eq!(marking.truth(formula.root(), time), word.truth(&there), "{there} on {word:?}");
        }
    }
}

#[test]
fn the_largest_bounds_are_no_trouble() {
    let lasso = trace(&word("0010", "0000", Some(1)));
    let verdict = |text| lasso.mark(&over_p_and_q(text)).map(|marking| marking.verdict());
    assert_eq!(verdict("F[9007199254740989,9007199254740989] p"), Ok(Truth::True));
    assert_eq!(verdict("F[9007199254740990,9007199254740991] p"), Ok(Truth::False));
    assert_eq!(verdict("G[0,9007199254740991] !q"), Ok(Truth::True));
    assert_eq!(verdict("O[0,9007199254740991] q"), Err(TraceError::LooksBackTooFar));
}

#[test]
fn gaps_name_open_obligations_and_unknown_values() {
    let formula = over_p_and_q("G(p -> F[0,3] q)");
    let log = trace(&word("100?0011", "01000000", None));
    let gaps = |trace: &Trace<usize>| {
        let gaps = trace.mark(&formula).unwrap().gaps();
        gaps.iter()
            .map(|gap| (gap.kind, gap.subformula.to_string(), gap.positions.clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(gaps(&log), [(UnknownValue, "0".into(), 3..4), (OpenObligation, "F[0,3] 1".into(), 6..8)]);
    assert_eq!(gaps(&log.grant_open()), [(UnknownValue, "0".into(), 3..4)]);

    let granted = trace(&word("0011", "0000", None)).grant_open();
    assert_eq!(granted.mark(&formula).unwrap().verdict(), Truth::True);
}

#[test]
fn the_violation_is_the_first_missed_deadline() {
    let formula = over_p_and_q("G(p -> F[0,1] q)");
    let marking = trace(&word("1001010", "0100000", Some(0))).mark(&formula).unwrap();
    let (blamed, time) = marking.violation().unwrap();
    assert_eq!((blamed.path().to_string(), time), ("0,1".into(), 3));
}

#[test]
fn malformed_traces_are_errors() {
    assert_eq!(Trace::<u8>::log(0).unwrap_err(), TraceError::Empty);
    assert!(matches!(Trace::<u8>::lasso(3, 3), Err(TraceError::LoopStart { .. })));
    assert_eq!(
        Trace::log(2).unwrap().with('p', std::iter::repeat(true)).unwrap_err(),
        TraceError::SignalLength(2)
    );
    assert!(matches!(Trace::log(1).unwrap().mark(&Formula::atom('p')), Err(TraceError::MissingAtom(_))));
}
