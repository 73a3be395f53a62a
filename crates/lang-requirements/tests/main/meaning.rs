//! Every scope, condition and timing, against FRET's meaning worked out by walking along a log.

use std::ops::Range;

use certes_lang_requirements::Options;
use certes_lang_requirements::mtl::Truth::{self, False, True, Unknown};
use certes_lang_requirements::mtl::semantics;
use certes_testkit::{Rng, seeds};
use serde_json::json;

use crate::parse;

const SCOPES: [&str; 8] =
    ["", "in m", "except in m", "before m", "after m", "only in m", "only before m", "only after m"];
const CONDITIONS: [&str; 3] = ["", "when c", "whenever c"];
const TIMINGS: [&str; 11] = [
    "immediately",
    "at the next timepoint",
    "finally",
    "eventually",
    "always",
    "never",
    "within 2 ticks",
    "for 2 ticks",
    "after 2 ticks",
    "until s",
    "before s",
];
const RESPONSES: [&str; 12] = [
    "r",
    "persisted(2, r)",
    "persisted(1, 2, r)",
    "occurred(2, r)",
    "occurred(1, 2, r)",
    "prevOcc(s, r)",
    "preBool(true, r)",
    "persists(2, r)",
    "persists(1, 2, r)",
    "occurs(2, r)",
    "occurs(1, 2, r)",
    "nextOcc(s, r)",
];

#[derive(Debug)]
struct Log {
    m: Vec<bool>,
    c: Vec<bool>,
    s: Vec<bool>,
    r: Vec<bool>,
}

/// One stretch of a scope. If it reaches the end of the log, it may go on.
struct Stretch<'a> {
    log: &'a Log,
    rows: Range<usize>,
}

fn all(values: impl IntoIterator<Item = Truth>) -> Truth {
    values.into_iter().min().unwrap_or(True)
}

fn any(values: impl IntoIterator<Item = Truth>) -> Truth {
    values.into_iter().max().unwrap_or(False)
}

impl Log {
    fn random(rng: &mut Rng) -> Self {
        let length = rng.usize(1..12);
        let mut signal = || {
            let density = rng.u8(1..5);
            Vec::from_iter((0..length).map(|_| rng.u8(0..5) < density))
        };
        Self { m: signal(), c: signal(), s: signal(), r: signal() }
    }

    fn stretches(&self, scope: &str) -> Vec<Stretch<'_>> {
        let length = self.m.len();
        let entry = self.m.iter().position(|&m| m).unwrap_or(length);
        let exit = (1..length).find(|&row| self.m[row - 1] && !self.m[row]).unwrap_or(length);
        let is_inside = |row: usize| match scope {
            "" => true,
            "in m" => self.m[row],
            "except in m" | "only in m" => !self.m[row],
            "before m" => row < entry,
            "only before m" => row >= entry,
            "after m" => row >= exit,
            _ => row < exit,
        };
        let starts = (0..length).filter(|&row| is_inside(row) && (row == 0 || !is_inside(row - 1)));
        let end = |start| (start..length).find(|&row| !is_inside(row)).unwrap_or(length);
        starts.map(|start| Stretch { log: self, rows: start..end(start) }).collect()
    }
}

impl Stretch<'_> {
    /// A value at a row that may lie past the stretch, where it is `outside`, or past the log.
    fn at(&self, row: usize, outside: Truth, value: impl Fn(usize) -> Truth) -> Truth {
        match row < self.rows.end {
            true => value(row),
            false if self.rows.end == self.log.m.len() => Unknown,
            false => outside,
        }
    }

    fn triggers(&self, condition: &str) -> Vec<usize> {
        let c = &self.log.c;
        let triggers = |&row: &usize| match condition {
            "" => row == self.rows.start,
            "when c" => c[row] && (row == self.rows.start || !c[row - 1]),
            _ => c[row],
        };
        self.rows.clone().filter(triggers).collect()
    }

    fn response(&self, response: &str, row: usize) -> Truth {
        let Log { s, r, .. } = self.log;
        let back = |steps: usize| Truth::from(row >= self.rows.start + steps && r[row - steps]);
        let ahead = |steps: usize| self.at(row + steps, False, |row| r[row].into());
        match response {
            "r" => r[row].into(),
            "persisted(2, r)" => all((0..=2).map(back)),
            "persisted(1, 2, r)" => all((1..=2).map(back)),
            "occurred(2, r)" => any((0..=2).map(back)),
            "occurred(1, 2, r)" => any((1..=2).map(back)),
            "prevOcc(s, r)" => (self.rows.start..row).rfind(|&row| s[row]).is_none_or(|row| r[row]).into(),
            "preBool(true, r)" => (row == 0 || r[row - 1]).into(),
            "persists(2, r)" => all((0..=2).map(ahead)),
            "persists(1, 2, r)" => all((1..=2).map(ahead)),
            "occurs(2, r)" => any((0..=2).map(ahead)),
            "occurs(1, 2, r)" => any((1..=2).map(ahead)),
            _ => (row + 1..self.rows.end).find(|&row| s[row]).is_none_or(|row| r[row]).into(),
        }
    }

    fn timing(
        &self,
        timing: &str,
        is_only: bool,
        trigger: usize,
        response: impl Fn(usize) -> Truth,
    ) -> Truth {
        let rest = trigger..self.rows.end;
        let stop = rest.clone().find(|&row| self.log.s[row]);
        let asked = |row| if is_only { !response(row) } else { response(row) };
        let opposite = |row| !asked(row);
        type Test<'t> = &'t dyn Fn(usize) -> Truth;
        let within =
            |steps, test: Test<'_>| any((trigger..=trigger + steps).map(|row| self.at(row, True, test)));
        let during =
            |steps, test: Test<'_>| all((trigger..=trigger + steps).map(|row| self.at(row, True, test)));
        let eventually = |test: Test<'_>| any((trigger..=self.rows.end).map(|row| self.at(row, False, test)));
        match (timing, is_only) {
            ("immediately", _) => asked(trigger),
            ("at the next timepoint", _) => self.at(trigger + 1, True, asked),
            ("finally", _) => asked(self.rows.end - 1),
            ("eventually", false) | ("always", true) => eventually(&asked),
            ("always", false) | ("eventually", true) => all(rest.map(asked)),
            ("never", false) => all(rest.map(opposite)),
            ("never", true) => eventually(&opposite),
            ("within 2 ticks", false) | ("for 2 ticks", true) => within(2, &asked),
            ("for 2 ticks", false) | ("within 2 ticks", true) => during(2, &asked),
            ("after 2 ticks", false) => during(2, &opposite).min(within(3, &asked)),
            ("after 2 ticks", true) => within(2, &opposite).max(during(3, &asked)),
            ("until s", false) | ("before s", true) => all((trigger..stop.unwrap_or(rest.end)).map(asked)),
            _ => stop.map_or(True, |stop| any((trigger..stop).map(asked))),
        }
    }
}

fn expected(log: &Log, [scope, condition, timing, response]: [&str; 4]) -> Truth {
    all(log.stretches(scope).iter().flat_map(|stretch| {
        stretch.triggers(condition).into_iter().map(move |trigger| {
            stretch.timing(timing, scope.starts_with("only"), trigger, |row| stretch.response(response, row))
        })
    }))
}

#[test]
fn every_scope_condition_and_timing_has_its_meaning_on_logs() {
    let mut verdicts = std::collections::BTreeMap::<Truth, usize>::new();
    let mut judge = |parts: [&str; 4], rng: &mut Rng| {
        let [scope, condition, timing, response] = parts;
        let sentence = format!("{scope} {condition} the pump shall {timing} satisfy {response}");
        let document = parse(&json!([{"fulltext": sentence}]).to_string(), &Options::new().for_logs());
        let formula = document.requirements()[0].formula().unwrap().0.formula().map(ToString::to_string);
        // A look ahead that the log cuts short may stay unknown where more thought would settle it.
        let is_exact = !response.starts_with("persists")
            && !response.starts_with("occurs")
            && !response.starts_with("next");
        for _ in 0..6 {
            let log = Log::random(rng);
            let value = |name: &String, row: usize| {
                let signals = [("m", &log.m), ("c", &log.c), ("s", &log.s), ("r", &log.r)];
                signals.iter().find(|(each, _)| each == name).unwrap().1[row].into()
            };
            let found = semantics::on_log(&formula, log.m.len(), value).unwrap();
            if is_exact || found != Unknown {
                assert_eq!(found, expected(&log, parts), "{sentence} on {log:?}");
            }
            *verdicts.entry(found).or_default() += 1;
        }
    };
    for mut rng in seeds(4) {
        for scope in SCOPES {
            for condition in CONDITIONS {
                for timing in TIMINGS {
                    judge([scope, condition, timing, "r"], &mut rng);
                    judge([scope, condition, timing, RESPONSES[rng.usize(1..RESPONSES.len())]], &mut rng);
                }
            }
        }
    }
    assert!(verdicts[&Unknown] * 3 < verdicts[&True].min(verdicts[&False]), "{verdicts:?}");
}
