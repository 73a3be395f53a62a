//! Small queries through the bridge, beside `rsmt2` and beside writing to Z3's pipe by hand.
//!
//! Each query is a push, two assertions, a check and a pop. Terms and text are built inside the timed loop.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use certes_smt_bridge::{Session, Solver, Sort, SortError, Status, Term};
use criterion::{Criterion, criterion_group, criterion_main};

/// Asks one query, with a bound in it.
type Driver = Box<dyn FnMut(u32)>;

fn assertions(x: &Term, y: &Term, bound: u32) -> Result<[Term; 2], SortError> {
    Ok([x.plus(y)?.lt(&Term::int(bound))?, y.lt(x)?])
}

fn text(bound: u32) -> [String; 2] {
    [format!("(< (+ x y) {bound})"), "(< y x)".to_owned()]
}

fn bridge() -> impl FnMut(u32) {
    let (x, y) = (Term::var("x", Sort::Int), Term::var("y", Sort::Int));
    let mut session = Session::new(&Solver::z3());
    session.declare([&x, &y]).unwrap();
    move |bound| {
        session.push();
        assertions(&x, &y, bound).unwrap().iter().for_each(|term| session.assert(term).unwrap());
        assert_eq!(session.check().unwrap(), Status::Sat);
        session.pop().unwrap();
    }
}

/// One write for each query. Without acknowledgements it is also one read.
fn pipe(acknowledged: bool) -> impl FnMut(u32) {
    #[expect(clippy::zombie_processes, reason = "Z3 ends when its input is closed, just before we do")]
    let mut z3 = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (z3.stdin.take().unwrap(), BufReader::new(z3.stdout.take().unwrap()).lines());
    writeln!(
        input,
        "(set-option :print-success {acknowledged})(declare-const x Int)(declare-const y Int)(push 1)"
    )
    .unwrap();
    move |bound| {
        let [first, second] = text(bound);
        let query = format!("(pop 1)\n(push 1)\n(assert {first})\n(assert {second})\n(check-sat)\n");
        input.write_all(query.as_bytes()).unwrap();
        assert_eq!(output.by_ref().map(Result::unwrap).find(|line| line != "success").unwrap(), "sat");
    }
}

fn through_rsmt2(acknowledged: bool) -> impl FnMut(u32) {
    let mut configuration = rsmt2::SmtConf::default_z3();
    if acknowledged {
        configuration.check_success();
    }
    let mut solver = configuration.spawn(()).unwrap();
    ["x", "y"].iter().for_each(|name| solver.declare_const(name, "Int").unwrap());
    move |bound| {
        solver.push(1).unwrap();
        text(bound).iter().for_each(|term| solver.assert(term).unwrap());
        assert!(solver.check_sat().unwrap());
        solver.pop(1).unwrap();
    }
}

fn small_queries(criterion: &mut Criterion) {
    let drivers: [(&str, Driver); 5] = [
        ("bridge", Box::new(bridge())),
        ("pipe", Box::new(pipe(false))),
        ("pipe, acknowledged", Box::new(pipe(true))),
        ("rsmt2", Box::new(through_rsmt2(false))),
        ("rsmt2, acknowledged", Box::new(through_rsmt2(true))),
    ];
    let mut group = criterion.benchmark_group("small query");
    for (name, mut query) in drivers {
        let mut bounds = (0..1000).cycle();
        group.bench_function(name, |bencher| bencher.iter(|| bounds.next().map(&mut query)));
    }
}

criterion_group!(benches, small_queries);
criterion_main!(benches);
