//! Scripted solvers that misbehave. None may yield a verdict, or outlive its session.

use std::process::Command;
use std::time::Duration;

use certes_smt_bridge::*;
use tempfile::TempDir;

use crate::{Tested, int};

const LIMIT: Duration = Duration::from_millis(100);

struct Scripted {
    solver: Solver,
    folder: TempDir,
}

impl Scripted {
    /// `cases` are arms of a shell `case` over each command. Any other command is acknowledged.
    fn new(cases: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = format!(
            r#"cd "$0"; echo $$ >> pids
            while read -r line; do case "$line" in
                {cases}
                "(get-info"*) echo '(:info "scripted")';;
                *) echo success;;
            esac; done"#
        );
        Self { solver: Solver::new("sh", ["-c", &script, folder.path().to_str().unwrap()]), folder }
    }

    fn on_check(action: &str) -> Self {
        Self::new(&format!(r#""(check-sat)") {action};;"#))
    }

    fn session(&self, limit: Duration) -> Session {
        let mut session = Session::new(&self.solver);
        session.set_limits(QueryLimits::new().with_time(limit));
        session.assert_tracked(&int("x").gt(&Term::int(0)).unwrap()).unwrap();
        session
    }

    /// Our children must be reaped. Theirs, listed in `orphans`, pass to `init` and need only be dead.
    fn assert_none_left(&self) {
        let exists =
            |pid: &str| Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success();
        let is_zombie = |pid: &str| {
            std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
        };
        let pids = |file| std::fs::read_to_string(self.folder.path().join(file)).unwrap_or_default();
        assert!(!pids("pids").is_empty() && pids("pids").lines().all(|pid| !exists(pid)));
        for pid in pids("orphans").lines() {
            let dead = || !exists(pid) || is_zombie(pid);
            assert!((0..2000).any(|_| dead()), "{pid} still runs");
        }
    }
}

#[test]
fn a_solver_that_never_answers_is_killed_at_the_deadline() {
    for action in [
        "sleep 100 & echo $! >> orphans; wait",
        "trap '' TERM; while :; do :; done",
        "yes flood >&2",
        "printf '(un'; sleep 100",
        "printf unsat; sleep 100",
    ] {
        let scripted = Scripted::on_check(action);
        let mut session = scripted.session(LIMIT);
        assert_eq!(session.check(), Ok(Status::Unknown(Reason::Timeout(LIMIT))), "{action}");
        scripted.assert_none_left();
    }
}

#[test]
fn a_solver_that_stops_reading_cannot_block_a_large_write() -> Tested {
    let scripted = Scripted::new(r#""(declare-fun"*) sleep 100;;"#);
    let mut session = scripted.session(LIMIT);
    session.assert(&Term::apply(Op::Distinct, (0..20_000).map(|at| int(&format!("v{at}"))))?)?;
    assert_eq!(session.check()?, Status::Unknown(Reason::Timeout(LIMIT)));
    scripted.assert_none_left();
    Ok(())
}

#[test]
fn death_errors_and_nonsense_are_errors() {
    for (action, expected) in [
        ("echo 'out of memory' >&2; exit 3", "ended without an answer: exit status: 3; out of memory"),
        ("kill -9 $$", "ended without an answer"),
        ("echo 'unsatisfactory'", "is not a verdict"),
        (r"printf '\377\376\n'", "is not a verdict"),
        ("echo ')'", "is not a verdict"),
        (r"printf 'unsat\nsat\n'", "more than it was asked"),
        ("yes '(((((((((((((((('", "too deeply nested"),
        (r#"printf '(error "odd \\" ( é\n line")\nunsat\n'"#, "refused a command: odd"),
        (r#"printf '(error "never closed'; sleep 100"#, "refused a command: never closed"),
    ] {
        let scripted = Scripted::on_check(action);
        let mut session = scripted.session(Duration::from_secs(20));
        let error = session.check().expect_err(action).to_string();
        assert!(error.contains(expected), "{action}: {error}");
        scripted.assert_none_left();
    }
}

#[test]
fn an_assertion_that_is_dropped_spoils_the_verdict() {
    for reply in ["echo '(error \"no\")'", "echo unsupported", ":"] {
        let scripted = Scripted::new(&format!(r#""(assert"*) {reply};; "(check-sat)") echo sat;;"#));
        assert!(scripted.session(Duration::from_secs(20)).check().is_err(), "{reply}");
    }
    assert!(Session::new(&Solver::new("yes", ["unsat"])).check().is_err());
}

#[test]
fn the_next_query_replays_the_stack_in_a_new_process() -> Tested {
    let scripted = Scripted::new(
        r#""(assert"*) told=unsat; echo success;;
        "(check-sat)") if [ -e second ]; then head -c 300000 /dev/zero >&2; echo ${told:-sat}; else : > second; exit; fi;;"#,
    );
    let mut session = scripted.session(Duration::from_secs(20));
    assert!(matches!(session.check(), Err(SolverError::Died(_))));
    assert_eq!(session.check()?, Status::Unsat);
    drop(session);
    scripted.assert_none_left();
    Ok(())
}

#[test]
fn cancellation_ends_a_wait() {
    let (scripted, cancel) = (Scripted::on_check(": > waiting; sleep 100"), CancelToken::new());
    let mut session = scripted.session(Duration::MAX);
    session.set_budget(&Budget::unlimited().with_cancel(cancel.clone()));
    std::thread::scope(|scope| {
        let check = scope.spawn(|| session.check());
        while !scripted.folder.path().join("waiting").exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
        cancel.cancel();
        assert_eq!(check.join().unwrap(), Ok(Status::Unknown(Reason::Stopped(StopReason::Cancelled))));
    });
    scripted.assert_none_left();
}

#[test]
fn a_pool_catches_lies() -> Tested {
    let query = Query::new().assert_tracked(int("x").gt(&Term::int(0))?).with_model([]);
    let solve = |pool: Pool| pool.solve(&query, &Budget::unlimited()).answer;
    let liar = |verdict, reply| {
        Scripted::new(&format!(
            r#""(check-sat)") echo {verdict};; "(get-value"*|"(get-unsat"*) echo '{reply}';;"#
        ))
    };

    assert_eq!(
        solve(Pool::new(liar("sat", "((x (- 1)))").solver.clone())),
        Answer::Unknown(Reason::WrongModel)
    );
    for (verdict, reply) in [("sat", "((x true))"), ("sat", "()"), ("sat", "((x é))"), ("unsat", "(!n7)")] {
        let answer = solve(Pool::new(liar(verdict, reply).solver.clone()));
        assert!(matches!(answer, Answer::Unknown(Reason::Failed(_))), "{reply}: {answer:?}");
    }
    let (unsound, silent) = (liar("unsat", "()"), liar("unknown", "()"));
    assert_eq!(
        solve(Pool::cross_check(unsound.solver.clone(), Solver::discover()?)),
        Answer::Unknown(Reason::Disagreement)
    );
    assert!(matches!(
        solve(Pool::cross_check(Solver::discover()?, silent.solver.clone())),
        Answer::Unknown(_)
    ));
    unsound.assert_none_left();
    Ok(())
}

#[test]
fn a_race_does_not_wait_for_a_hung_solver() -> Tested {
    let hung = Scripted::on_check("sleep 100");
    let queries = [1, 2].map(|bound| Query::new().assert(int("x").gt(&Term::int(bound)).unwrap()));
    let responses =
        Pool::race([hung.solver.clone(), Solver::discover()?]).solve_all(&queries, &Budget::unlimited());
    assert!(responses.iter().all(|response| matches!(response.answer, Answer::Sat { .. })));
    Ok(())
}

#[test]
fn a_deep_value_needs_no_deep_stack() -> Tested {
    const DEPTH: usize = 20_000;
    let array = Term::var("a", Sort::array(Sort::Int, Sort::Int)?);
    let read = |value: String| {
        let scripted = Scripted::new(r#""(check-sat)") echo sat;; "(get-value"*) cat reply;;"#);
        std::fs::write(scripted.folder.path().join("reply"), format!("((a {value}))\n")).unwrap();
        let mut session = scripted.session(Duration::from_secs(60));
        session.declare([&array])?;
        session.check().and_then(|_| session.value(&array))
    };
    let entries = String::from_iter((0..DEPTH).map(|index| format!(" {index} 1)")));
    let stores = read(format!("{}((as const (Array Int Int)) 0){entries}", "(store ".repeat(DEPTH)))?;
    assert!(matches!(stores, Value::Array(array) if array.entries().count() == DEPTH));
    // A quoted parenthesis closes nothing.
    assert!(matches!(read("(f |)| ".repeat(DEPTH) + &")".repeat(DEPTH))?, Value::Unreadable(_)));
    Ok(())
}

#[test]
fn a_solver_with_the_smallest_subset_gets_no_more() -> Tested {
    let scripted = Scripted::new(
        r#""(set-logic QF_LIA)"|"(set-option :print-success"*|"(declare-fun"*) echo success;;
        "(assert (!"*) echo '(error "no names")';;
        "(assert"*) echo success;;
        "(check-sat)") echo ${checked:-unsat}; checked='(error "only once")';;
        "(get-info"*) exit 1;;
        "(set-option"*) echo unsupported;;
        *) echo '(error "no such command")';;"#,
    );
    let mut session = scripted.session(Duration::from_secs(20));
    for _ in 0..2 {
        session.push();
        assert_eq!(session.check_assuming(&[int("x").lt(&Term::int(0))?])?, Status::Unsat);
        let core = session.core()?;
        assert_eq!((core.tracked(), core.assumptions()), (&[0][..], &[0][..]));
        session.pop()?;
    }
    assert_eq!(session.run().map(SolverRun::solver), Some("sh"));
    Ok(())
}

#[test]
fn cores_and_models_are_asked_for_only_when_needed() -> Tested {
    let scripted = Scripted::new(r#""(set-option :produce"*) echo nonsense;; "(check-sat)") echo sat;;"#);
    let query = Query::new().assert(int("x").gt(&Term::int(0))?);
    let answer = Pool::new(scripted.solver.clone()).solve(&query, &Budget::unlimited()).answer;
    assert!(matches!(answer, Answer::Sat { .. }), "{answer:?}");
    Ok(())
}
