//! Random controllers, on which the simulator, the engines and the generated code must agree.

use std::collections::{HashMap, HashSet};

use certes_lang_scan::controller::model_check::system::EngineKind;
use certes_lang_scan::controller::model_check::{Property, Verdict as Checked};
use certes_lang_scan::controller::{
    Agreement, Budget, CheckError, Controller, Kind, Simulator, Validation, Value, Verdict,
};
use certes_testkit::seeds;
use fastrand::Rng;

use crate::{controller, of_kind, solver};

/// Writes text over a fixed set of declarations.
struct Writer {
    rng: Rng,
    numbers: &'static [&'static str],
    truths: &'static [&'static str],
    is_wide: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    /// A `SINT`.
    fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.pick(self.numbers) };
        let (a, b) = (self.number(depth), self.number(depth));
        match self.rng.u8(..if self.is_wide { 14 } else { 8 }) {
            0 | 1 => format!("({a} {} {b})", self.pick(&["+", "-", "*"])),
            2 if self.rng.u8(..3) == 0 => format!("({a} {} {b})", self.pick(&["/", "MOD"])),
            2 => format!("{}({a}, {b})", self.pick(&["MIN", "MAX", "mix"])),
            3 => format!("SEL({}, {a}, {b})", self.truth(depth)),
            4 => format!("{}({a})", self.pick(&["ABS", "-"])),
            5 => format!("table[{}]", if self.rng.u8(..4) == 0 { a } else { format!("LIMIT(-1, {a}, 0)") }),
            6 => format!("TO_SINT({}(TO_USINT({a}), {b}))", self.pick(&["SHL", "SHR"])),
            7 => format!("TO_SINT(NOT TO_USINT({a}) {} TO_USINT({b}))", self.pick(&["AND", "OR", "XOR"])),
            8 => format!("TO_SINT(wide {} {a})", self.pick(&["+", "-", "/", "MOD"])),
            9 => format!("TO_SINT({}(huge, {a}))", self.pick(&["SHL", "SHR"])),
            10 => format!(
                "{}(level {} 3.0)",
                self.pick(&["TO_SINT", "REAL_TO_SINT"]),
                self.pick(&["+", "*", "/"])
            ),
            11 => format!("outside({a}, {b})"),
            12 => format!("TO_SINT(TRUNC(TO_REAL({a}) / 2.0))"),
            _ => format!("({a} {} {b})", self.pick(&["/", "MOD"])),
        }
    }

    fn truth(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.pick(self.truths) };
        match self.rng.u8(..5) {
            0 | 1 => format!(
                "({} {} {})",
                self.number(depth),
                self.pick(&["<", "<=", "=", "<>", ">", ">="]),
                self.number(depth)
            ),
            2 => format!("NOT {}", self.truth(depth)),
            _ => format!(
                "({} {} {})",
                self.truth(depth),
                self.pick(&["AND", "OR", "XOR", "AND_THEN", "OR_ELSE", "=>"]),
                self.truth(depth)
            ),
        }
    }

    fn assignment(&mut self) -> String {
        let number =
            |this: &mut Self| if this.is_wide { this.number(2) } else { format!("{} MOD 3", this.number(2)) };
        match self.rng.u8(..if self.is_wide { 7 } else { 5 }) {
            0 | 1 => format!("x := {};", number(self)),
            2 => {
                format!("table[{}] := {};", self.pick(&["0", "-1", "MIN(x, 0)", "-TO_SINT(a)"]), number(self))
            }
            3 => format!("flag := {};", self.truth(2)),
            4 => format!("mode := SEL({}, {}, mode);", self.truth(1), self.pick(&["Off", "Low", "High"])),
            5 => format!("wide := wide {} {};", self.pick(&["+", "*", "-"]), self.number(1)),
            _ => format!("level := LIMIT(-900.0, level * 0.3 {} gain, 900.0);", self.pick(&["+", "-"])),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.assignment() };
        let [one, two, three] = [(); 3].map(|()| self.statement(depth));
        match self.rng.u8(..6) {
            0 => format!(
                "IF {} THEN {one} ELSIF {} THEN {two} ELSE {three} END_IF;",
                self.truth(1),
                self.truth(1)
            ),
            1 => format!("IF {} THEN {one} {two} END_IF;", self.truth(2)),
            2 => format!("CASE {} OF -2..0: {one} 1, 5: {two} END_CASE;", self.number(1)),
            3 => format!("FOR i{depth} := 0 TO -1 BY -1 DO table[i{depth}] := x; {one} END_FOR;"),
            _ => one,
        }
    }

    fn controller(&mut self) -> String {
        let mut text = format!(
            "PERIOD T#10ms; TYPE Speed : (Off, Low, High); END_TYPE
             VAR_INPUT a, b : BOOL; END_VAR
             VAR_OUTPUT x : SINT; flag : BOOL; mode : Speed; table : ARRAY[-1..0] OF SINT := [1]; END_VAR
             VAR t : {}; e : {}; END_VAR
             FUNCTION mix(p, q : SINT) : SINT VAR k : SINT := 1; END_VAR IF p > q THEN k := p - q; END_IF; mix := k; END_FUNCTION\n",
            self.pick(&["TON", "TOF", "TP"]),
            self.pick(&["R_TRIG", "F_TRIG"]),
        );
        if self.is_wide {
            text += "VAR_INPUT n : SINT; huge : ULINT; gain : REAL; END_VAR VAR_OUTPUT wide : LINT; level : REAL; END_VAR
                     EXTERN FUNCTION outside(p, q : SINT) : SINT BY anything; END_FUNCTION\n";
        }
        text += &format!("t({}, T#20ms); e({});\n", self.truth(1), self.truth(0));
        for _ in 0..if self.is_wide { 6 } else { 2 } {
            text += &(self.statement(2) + "\n");
        }
        for name in ["r1", "r2", "r3"] {
            text += &format!(
                "RULE {name} PRIORITY {} WHEN {} THEN {} END_RULE\n",
                self.rng.u8(..12),
                self.truth(2),
                self.assignment()
            );
        }
        if !self.is_wide {
            text += &(0..3)
                .map(|_| format!("INVARIANT {} OR {};\n", self.truth(2), self.truth(2)))
                .collect::<String>();
            text += &self.pick(&["", "ASSUME a OR b;", "ASSUME a => flag;"]);
        }
        text
    }
}

fn writer(rng: Rng, is_wide: bool) -> Writer {
    let numbers: &[&str] = if is_wide {
        &["x", "n", "table[0]", "SINT#-128", "SINT#-1", "SINT#7"]
    } else {
        &["x", "table[0]", "SINT#1", "SINT#-2", "TO_SINT(a)"]
    };
    Writer { rng, numbers, truths: &["a", "b", "flag", "t.Q", "e.Q", "(mode = High)"], is_wide }
}

/// The number of states, and how many scans it takes to break each thing that can be broken.
fn search(controller: &Controller) -> (usize, HashMap<(Kind, usize), usize>) {
    let run = |inputs: &[[Value; 2]]| {
        let mut simulator = Simulator::new(controller);
        let breaches = inputs.iter().map(|each| simulator.scan(each).unwrap()).last().unwrap_or_default();
        (simulator.state().to_vec(), breaches)
    };
    let (mut seen, mut broken, mut runs) =
        (HashSet::from([run(&[]).0]), HashMap::new(), std::collections::VecDeque::from([vec![]]));
    while let Some(before) = runs.pop_front() {
        for bits in 0..4 {
            let inputs = [&before[..], &[[1, 2].map(|bit| Value::Bool(bits & bit > 0))]].concat();
            let (state, breaches) = run(&inputs);
            if breaches.iter().all(|breach| breach.kind.is_some()) {
                for breach in breaches {
                    broken.entry((breach.kind.unwrap(), breach.span.unwrap().end())).or_insert(inputs.len());
                }
                runs.extend(seen.insert(state).then_some(inputs));
            }
        }
    }
    (seen.len(), broken)
}

#[test]
fn the_solver_the_explicit_engine_and_the_simulator_agree() {
    let (budget, mut seen) = (Budget::unlimited(), HashSet::new());
    for rng in seeds(12) {
        let text = writer(rng, false).controller();
        let controller = controller(&text);
        let (states, broken) = search(&controller);
        let report = controller.prove(&solver(), &budget);
        let is_broken = |kind, end| broken.get(&(kind, end)).copied();
        for finding in report
            .findings()
            .iter()
            .filter(|finding| !matches!(finding.obligation().kind(), Kind::Initial | Kind::Conflict))
        {
            let shortest = match finding.verdict() {
                Verdict::Holds(_) => None,
                Verdict::Refuted(trace) => Some(trace.scans().len()),
                other => panic!("{other:?} for {} in {text}", finding.obligation().name()),
            };
            assert_eq!(
                shortest,
                is_broken(finding.obligation().kind(), finding.obligation().span().unwrap().end()),
                "{} in {text}",
                finding.obligation().name()
            );
            seen.insert((finding.obligation().kind(), shortest.is_some()));
        }
        for &(kind, end) in broken.keys() {
            let mut same = report.findings().iter().filter(|finding| {
                (finding.obligation().kind(), finding.obligation().span().unwrap().end()) == (kind, end)
            });
            assert!(same.any(|finding| !finding.verdict().holds()), "a {kind} is missed in {text}");
        }

        let mut checker = controller
            .invariant_checker()
            .unwrap()
            .with_system(|system| system.with_engine(EngineKind::Explicit));
        let properties = Vec::from_iter(checker.atoms().iter().copied().map(Property::Invariant));
        match checker.check_all(&[], &budget) {
            Err(CheckError::Fault { .. }) => {
                assert!(broken.keys().any(|(kind, _)| *kind != Kind::Step), "{text}")
            }
            counted => {
                counted.unwrap();
                assert!(broken.keys().all(|(kind, _)| *kind == Kind::Step), "{text}");
                assert_eq!(checker.stats().states, states.into(), "{text}");
                for (verdict, step) in
                    checker.check_all(&properties, &budget).unwrap().iter().zip(of_kind(&report, Kind::Step))
                {
                    let holds = report
                        .findings()
                        .iter()
                        .filter(|each| each.obligation().span() == step.obligation().span())
                        .all(|each| each.verdict().holds());
                    assert_eq!(
                        matches!(verdict, Checked::Holds(_)),
                        holds,
                        "{} in {text}",
                        step.obligation().name()
                    );
                    seen.insert((Kind::Initial, holds));
                }
            }
        }
    }
    let wanted = [Kind::Step, Kind::Index, Kind::Initial].map(|kind| [(kind, true), (kind, false)]).concat();
    assert!(wanted.iter().all(|case| seen.contains(case)), "{seen:?}");
}

#[test]
fn the_compiled_rust_and_the_model_agree_with_the_simulator() {
    for (number, rng) in seeds(3).enumerate() {
        let text = writer(rng, number > 0).controller();
        let (controller, budget) = (controller(&text), Budget::unlimited());
        let validation = Validation::new(&controller, number as u64, &Budget::unlimited());
        assert_eq!(validation.rust(&controller.to_rust(), &budget).agreement(), &Agreement::Agrees, "{text}");
        assert_eq!(validation.model(&solver(), &budget).agreement(), &Agreement::Agrees, "{text}");
    }
}
