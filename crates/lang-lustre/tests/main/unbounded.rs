//! Deadlines over integers and reals, and their certificates.

use certes_lang_lustre::model_check::lasso::{Weakener, Weakening};
use certes_lang_lustre::model_check::mtl::{Context, Interval, parse};
use certes_lang_lustre::model_check::smt::{Solver, Status};
use certes_lang_lustre::model_check::system::{EngineKind, Uncertified};
use certes_lang_lustre::model_check::{Oracle, Outcome};
use certes_lang_lustre::{Budget, Condition, Instants, Kind, Model, Source};

use crate::{findings, length, lengths, model};

/// A stock that is refilled to 20 when it is gone, and sells from 2 to 5 in a step. The totals only grow.
const STOCK: &str = "node stock(demand: int) returns (bought, sold: int; gone: bool); let
    assert 2 <= demand and demand <= 5;
    bought = 20 -> if pre gone then pre sold + 20 else pre bought;
    sold = 0 -> pre sold + demand;
    gone = sold >= bought;
  tel";

fn context(model: &mut Model, formula: &str) -> Context<Condition> {
    let source = Source::new("formula", formula);
    Context::only_candidate(parse(formula).unwrap().try_map(|atom| model.atom(atom, &source)).unwrap())
        .unwrap()
}

fn weakened(text: &str, formula: &str) -> Weakening<Condition, Instants> {
    let mut model = model(text).unwrap().with_engine(EngineKind::Smt);
    let context = context(&mut model, formula);
    Weakener::new(&context).run(&mut model, &Budget::unlimited()).unwrap()
}

fn up_to(bound: u64) -> Interval {
    Interval::new(0, bound).unwrap()
}

fn is_accepted(script: &str) -> bool {
    let answers = Solver::discover().unwrap().run_script(script, &Budget::unlimited()).unwrap();
    answers.len() >= 3 && answers.iter().all(|answer| *answer == Status::Unsat)
}

#[test]
fn a_late_answer_is_found_although_no_state_repeats() {
    let found = weakened(STOCK, "G F[0,3] gone");
    assert_eq!(*found.outcome(), Outcome::Weakened(up_to(10)));
    assert_eq!(found.counterexample().unwrap().witness().loop_start(), None);
    assert_eq!(
        *weakened(STOCK, "G({false -> pre gone} -> G[0,9] !gone)").outcome(),
        Outcome::Weakened(up_to(2))
    );
}

#[test]
fn a_wait_that_never_ends_needs_no_state_to_repeat() {
    let halving = "node lag() returns (error: real); let error = 8.0 -> pre error / 2.0; tel";
    assert_eq!(*weakened(halving, "F[0,2] error <= 0").outcome(), Outcome::Impossible);
    assert_eq!(*weakened(halving, "F[0,2] error <= 0.1").outcome(), Outcome::Weakened(up_to(7)));
}

#[test]
fn a_wait_that_ends_but_can_be_of_any_length_is_unbounded() {
    let countdown = "node n(size: int) returns (left: int); let left = size -> if pre left > 0 then pre left - 1 else size; tel";
    let backlog = "node n(more: bool) returns (jobs: int; open: bool); let
        open = true -> pre open and more;
        jobs = 0 -> if open then pre jobs + 3 else if pre jobs > 1 then pre jobs - 2 else 0;
      tel";
    assert_eq!(*weakened(countdown, "G F[0,2] left <= 0").outcome(), Outcome::Unbounded(Interval::ALL));
    assert_eq!(
        *weakened(backlog, "G(!open -> F[0,2] jobs = 0)").outcome(),
        Outcome::Unbounded(Interval::ALL)
    );
    let capped = countdown.replace("let", "let assert size <= 20;");
    assert_eq!(*weakened(&capped, "G F[0,2] left <= 0").outcome(), Outcome::Weakened(up_to(20)));
}

#[test]
fn a_run_that_cannot_go_on_refutes_nothing() {
    let text = "node n(slow: bool) returns (t: int; doomed: bool); let
        t = 0 -> pre t + 1;
        doomed = slow -> pre doomed;
        assert not (doomed and t = 9);
      tel";
    let mut model = model(text).unwrap().with_checker(|checker| checker.with_depth(16));
    let context = context(&mut model, "F[0,2] !doomed");
    let answer = model.check(context.formula(), &Budget::unlimited()).unwrap();
    assert!(matches!(answer, certes_lang_lustre::model_check::lasso::Answer::NoneWithin(_)), "{answer:?}");
}

#[test]
fn an_invariant_may_need_a_sum_that_no_one_wrote() {
    let text = "node n(total: int; start, finish: bool) returns (idle, busy, done: int); var size: int; let
        assert total >= 0;
        size = total -> pre size;
        idle = size -> pre idle - (if start and pre idle > 0 then 1 else 0);
        done = 0 -> pre done + (if finish and pre busy > 0 then 1 else 0);
        busy = 0 -> pre busy + (pre idle - idle) - (done - pre done);
        check done <= size; check done < 3;
      tel";
    assert_eq!(lengths(text), [None, Some(5)]);
}

#[test]
fn a_variable_that_leaves_its_subrange_keeps_its_true_value() {
    let found =
        findings("node n() returns (t: subrange [0, 2] of int); let t = 0 -> pre t + 1; check t <> 5; tel");
    let summary =
        Vec::from_iter(found.iter().map(|finding| (finding.specification().kind(), length(finding))));
    assert_eq!(summary, [(Kind::Subrange, Some(4)), (Kind::Property, Some(6))]);
}

#[test]
fn a_certificate_fails_with_a_tighter_bound_or_without_its_lemmas() {
    let budget = Budget::unlimited();
    let mut model = model(STOCK).unwrap();
    let context = context(&mut model, "G F[0,3] gone");
    let script = model.certify_bound(&context, up_to(10), up_to(9), &budget).unwrap().to_string();
    assert!(is_accepted(&script));
    assert!(!is_accepted(&script.replace("(define-fun width () Int 10)", "(define-fun width () Int 9)")));
    assert_eq!(
        model.certify_bound(&context, up_to(9), up_to(8), &budget),
        Err(Uncertified::NeedsInfiniteRuns)
    );
    assert_eq!(model.certify_bound(&context, up_to(11), up_to(10), &budget), Err(Uncertified::NotStrongest));
    assert_eq!(model.certify_formula(&context.fill(Interval::ALL), &budget), Err(Uncertified::Liveness));

    let twins = "node n(go: bool) returns (x, y: int); let
        x = 0 -> pre x + (if go then 1 else 0); y = 0 -> pre y + (if go then 2 else 0); check x = 500 => y = 1000; tel";
    let mut model = crate::model(twins).unwrap();
    let specification = model.specifications().next().unwrap().clone();
    let script = model.certify(&[&specification], &budget).unwrap().to_string();
    let without = |lemma: usize| {
        let is_used = |line: &&str| !line.trim_start().starts_with(&format!("(lemma-{lemma} "));
        let line = |line: &str| {
            if is_used(&line) {
                line.to_owned()
            } else {
                "true".to_owned() + &line[line.find(')').unwrap() + 1..]
            }
        };
        Vec::from_iter(script.lines().map(line)).join("\n")
    };
    assert!(is_accepted(&script));
    assert!((1..=4).any(|lemma| !is_accepted(&without(lemma))));
}
