//! Holds the compiler, with its folding, caches and guards, equal to the definition of each construct.
//!
//! A random expression is made together with a closure that gives its value.

use std::collections::BTreeSet;
use std::rc::Rc;

use certes_lang_tla::model_check::{Model, Sink, Step};
use certes_lang_tla::{Budget, Source};
use fastrand::Rng;

use crate::instance;

/// The values of `x`, `y`, `x'` and `y'`, and then of the bound names.
type Env = Vec<i32>;
type Made<T> = (String, Rc<dyn Fn(&Env) -> T>);

const SIZE: i32 = 4;
const PRELUDE: &str = r"VARIABLES x, y
    Init == x \in 0..3 /\ y \in 0..3
    RECURSIVE Sum(_)
    Sum(set) == IF set = {} THEN 0 ELSE LET n == CHOOSE n \in set : TRUE IN n + Sum(set \ {n})
    Both(F(_), a) == F(a) + F(a + 1)";

fn made<T>(text: String, value: impl Fn(&Env) -> T + 'static) -> Made<T> {
    (format!("({text})"), Rc::new(value))
}

fn with(env: &Env, value: i32) -> Env {
    [&env[..], &[value]].concat()
}

#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    bound: usize,
    may_prime: bool,
}

impl Scope {
    fn below(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    fn binding(self) -> (String, Self) {
        (format!("b{}", self.bound), Self { bound: self.bound + 1, ..self.below() })
    }
}

fn number(rng: &mut Rng, scope: Scope) -> Made<i32> {
    let (below, (name, inner)) = (scope.below(), scope.binding());
    match if scope.depth == 0 { rng.u8(0..3) } else { rng.u8(0..11) } {
        0 => {
            let constant = rng.i32(0..SIZE);
            made(constant.to_string(), move |_| constant)
        }
        1 if scope.bound > 0 => {
            let at = rng.usize(0..scope.bound);
            made(format!("b{at}"), move |env| env[4 + at])
        }
        1 | 2 => {
            let at = rng.usize(0..if scope.may_prime { 4 } else { 2 });
            made(["x", "y", "x'", "y'"][at].into(), move |env| env[at])
        }
        3 => {
            let ((a, f), (b, g)) = (number(rng, below), number(rng, below));
            made(format!("({a} - {b}) % {SIZE}"), move |env| (f(env) - g(env)).rem_euclid(SIZE))
        }
        4 => {
            let ((c, p), (a, f), (b, g)) = (truth(rng, below), number(rng, below), number(rng, below));
            made(format!("IF {c} THEN {a} ELSE {b}"), move |env| if p(env) { f(env) } else { g(env) })
        }
        5 => {
            let ((a, f), (b, g)) = (number(rng, below), number(rng, inner));
            made(format!("LET {name} == {a} IN {b}"), move |env| g(&with(env, f(env))))
        }
        6 => {
            let (s, f) = set(rng, below);
            made(format!("Sum({s}) + Cardinality({s})"), move |env| f(env).iter().map(|n| n + 1).sum())
        }
        7 => {
            let ((a, f), (b, g)) = (number(rng, inner), number(rng, below));
            made(format!("Both(LAMBDA {name} : {a}, {b})"), move |env| {
                f(&with(env, g(env))) + f(&with(env, g(env) + 1))
            })
        }
        8 => {
            let ((a, f), (i, g), (j, h)) = (number(rng, inner), number(rng, below), number(rng, below));
            let text = format!("[[{name} \\in 0..2 |-> {a}] EXCEPT ![{i}] = @ + 1][{j} % 3]");
            made(text, move |env| f(&with(env, h(env) % 3)) + i32::from(g(env) == h(env) % 3))
        }
        9 => {
            let ((a, f), (b, g)) = (number(rng, inner), number(rng, below));
            let text = format!(
                "LET f{name}[{name} \\in Nat] == IF {name} = 0 THEN 0 ELSE f{name}[{name} - 1] + {a} IN f{name}[{b} % 3]"
            );
            made(text, move |env| (1..=g(env) % 3).map(|n| f(&with(env, n))).sum())
        }
        _ => {
            let ((a, f), (b, g)) = (number(rng, below), number(rng, below));
            let is_first = rng.bool();
            made(format!("[p |-> {a}, q |-> {b}].{}", if is_first { "p" } else { "q" }), move |env| {
                if is_first { f(env) } else { g(env) }
            })
        }
    }
}

fn set(rng: &mut Rng, scope: Scope) -> Made<BTreeSet<i32>> {
    let (below, (name, inner)) = (scope.below(), scope.binding());
    let choice = if scope.depth == 0 { rng.usize(0..2) } else { rng.usize(0..8) };
    match choice {
        0 | 1 => {
            let ((a, f), (b, g)) = (number(rng, below), number(rng, below));
            match choice {
                0 => made(format!("{{{a}, {b}}}"), move |env| [f(env), g(env)].into()),
                _ => made(format!("{a}..({b} % 5)"), move |env| (f(env)..=g(env) % 5).collect()),
            }
        }
        2..=4 => {
            let ((a, f), (b, g)) = (set(rng, below), set(rng, below));
            let text = format!("{a} {} {b}", ["\\cup", "\\cap", "\\"][choice - 2]);
            made(text, move |env| {
                [&f(env) | &g(env), &f(env) & &g(env), &f(env) - &g(env)][choice - 2].clone()
            })
        }
        5 => {
            let ((s, f), (c, p)) = (set(rng, below), truth(rng, inner));
            made(format!("{{{name} \\in {s} : {c}}}"), move |env| {
                f(env).into_iter().filter(|&n| p(&with(env, n))).collect()
            })
        }
        6 => {
            let ((s, f), (a, g)) = (set(rng, below), number(rng, inner));
            made(format!("{{{a} : {name} \\in {s}}}"), move |env| {
                f(env).into_iter().map(|n| g(&with(env, n))).collect()
            })
        }
        _ => {
            let ((s, f), (t, g)) = (set(rng, below), set(rng, inner));
            made(format!("UNION {{{t} : {name} \\in {s}}}"), move |env| {
                f(env).into_iter().flat_map(|n| g(&with(env, n))).collect()
            })
        }
    }
}

fn truth(rng: &mut Rng, scope: Scope) -> Made<bool> {
    let below = scope.below();
    match if scope.depth == 0 { 0 } else { rng.u8(0..5) } {
        0 => {
            let ((a, f), (b, g), at) = (number(rng, below), number(rng, below), rng.usize(0..3));
            made(format!("{a} {} {b}", ["<", "#", ">="][at]), move |env| {
                [f(env) < g(env), f(env) != g(env), f(env) >= g(env)][at]
            })
        }
        1 => {
            let ((a, f), (s, g)) = (number(rng, below), set(rng, below));
            made(format!("{a} \\in {s}"), move |env| g(env).contains(&f(env)))
        }
        2 => {
            let ((s, f), (t, g)) = (set(rng, below), set(rng, below));
            made(format!("{s} {} {t}", if rng.bool() { "\\subseteq" } else { "\\in SUBSET" }), move |env| {
                f(env).is_subset(&g(env))
            })
        }
        _ => combined(rng, scope, truth),
    }
}

/// A connective or a quantifier over what `part` makes.
fn combined(rng: &mut Rng, scope: Scope, part: fn(&mut Rng, Scope) -> Made<bool>) -> Made<bool> {
    let (below, (name, inner)) = (scope.below(), scope.binding());
    match rng.u8(0..6) {
        0 | 1 => {
            let ((a, p), (b, q)) = (part(rng, below), part(rng, below));
            made(format!("{a} \\/ {b}"), move |env| p(env) || q(env))
        }
        2 => {
            let ((a, p), (b, q), (c, r)) = (truth(rng, below), part(rng, below), part(rng, below));
            made(format!("{a} /\\ {b} /\\ {c}"), move |env| p(env) && q(env) && r(env))
        }
        3 => {
            let ((s, f), (a, p)) = (set(rng, below), part(rng, inner));
            made(format!("\\E {name} \\in {s} : {a}"), move |env| {
                f(env).into_iter().any(|n| p(&with(env, n)))
            })
        }
        4 => {
            let ((b, f), (a, p)) = (number(rng, below), part(rng, inner));
            made(format!("\\A {name} \\in {{1, {b}}} : {a}"), move |env| {
                [1, f(env)].into_iter().all(|n| p(&with(env, n)))
            })
        }
        _ => {
            let ((a, f), (b, p)) = (number(rng, below), part(rng, inner));
            made(format!("LET {name} == {a} IN {b}"), move |env| p(&with(env, f(env))))
        }
    }
}

/// An action that gives both variables a value below `SIZE` on every branch.
fn action(rng: &mut Rng, scope: Scope) -> Made<bool> {
    if scope.depth > 0 {
        return combined(rng, scope, action);
    }
    let ((s, f), (a, g)) = (set(rng, Scope { depth: 1, ..scope }), number(rng, Scope { depth: 1, ..scope }));
    let (c, p) = truth(rng, Scope { depth: 2, may_prime: true, ..scope });
    let text = format!("x' \\in {s} \\cap 0..3 /\\ (UNCHANGED y \\/ y' = ({a} + x') % {SIZE}) /\\ {c}");
    made(text, move |env| {
        f(env).contains(&env[2]) && (env[3] == env[1] || env[3] == (g(env) + env[2]) % SIZE) && p(env)
    })
}

#[test]
fn actions_generate_test_and_enable_exactly_the_steps_that_satisfy_them() {
    let (budget, mut steps_seen) = (Budget::unlimited(), 0);
    for seed in 0..300 {
        let (text, holds) =
            action(&mut Rng::with_seed(seed), Scope { depth: seed as u32 % 4, bound: 0, may_prime: false });
        let mut instance = instance(&format!("{PRELUDE}\nNext == {text}"), "INIT Init NEXT Next").unwrap();
        let [as_test, enabled] =
            ["Next", "ENABLED Next"].map(|text| instance.predicate(&Source::new("", text)).unwrap());
        let (model, mut initial, mut successors) =
            (instance.model(&budget).unwrap(), Sink::new(&budget), Sink::new(&budget));
        model.initial(&mut initial).unwrap();
        let states = Vec::from_iter(initial.take().unwrap().zip(0..));
        for (from, at) in &states {
            model.successors(from, &mut successors).unwrap();
            let generated = Vec::from_iter(successors.take().unwrap().map(|(_, state)| state));
            for (to, next) in &states {
                let expected = holds(&vec![at / SIZE, at % SIZE, next / SIZE, next % SIZE]);
                let tested = model.holds_on_step(&as_test, Step::new(from, None, to)).unwrap();
                assert_eq!(
                    (generated.contains(to), tested),
                    (expected, expected),
                    "seed {seed}, from {at} to {next}: {text}"
                );
                steps_seen += usize::from(expected);
            }
            assert_eq!(
                model.holds(&enabled, from).unwrap(),
                !generated.is_empty(),
                "seed {seed}, in {at}: {text}"
            );
        }
    }
    assert!(steps_seen > 2_000, "{steps_seen}");
}
