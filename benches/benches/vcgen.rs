//! A run of branches that depend on each other: the time to generate and print its conditions, and to prove them.
//!
//! The baseline is linear growth. `benches/figures.py` times whole runs beside Why3.

use certes_vcgen::{Budget, Conditions, Pool, Procedure, Program, Solver, Stmt, Type, Var};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// Builds and checks the program, and generates its conditions.
fn conditions(branches: u32) -> Conditions {
    let [x, y] = ["x", "y"].map(|name| Var::new(name, Type::Int));
    let branch = |at: i64| Stmt::if_else(x.gt(at), [Stmt::assign(&y, &y + at)], [Stmt::assign(&y, &y * 2)]);
    let body = [Stmt::declare(&y, 0)]
        .into_iter()
        .chain((0..branches.into()).map(branch))
        .chain([Stmt::assert(y.ge(0))]);
    let program =
        Program::builder().procedure(Procedure::new("main").parameter(&x).body(body)).build().unwrap();
    program.conditions().unwrap()
}

fn query_text(branches: u32) -> String {
    conditions(branches).obligations()[0].query().to_smtlib().unwrap()
}

fn proof(criterion: &mut Criterion) {
    let prove = || assert!(conditions(1_000).prove(&Pool::new(Solver::z3()), &Budget::unlimited()).holds());
    criterion.benchmark_group("proof").sample_size(10).bench_function("1000", |bencher| bencher.iter(prove));
}

fn sequential_branches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sequential branches");
    group.sample_size(20);
    for branches in [100, 1_000, 10_000] {
        println!("{branches} branches: {} bytes of SMT-LIB", query_text(branches).len());
        group.throughput(Throughput::Elements(branches.into()));
        group.bench_function(BenchmarkId::from_parameter(branches), |bencher| {
            bencher.iter(|| query_text(branches))
        });
    }
}

criterion_group!(benches, sequential_branches, proof);
criterion_main!(benches);
