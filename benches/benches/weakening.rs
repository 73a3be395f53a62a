//! Weakening on traces and on models.
//!
//! The baselines are the same job at a tenth of the length, and at a narrow width: the cost should be
//! linear in the first, and should not depend on the second.

use std::hint::black_box;
use std::time::Duration;

use certes_lang_smv::model_check::system::EngineKind;
use certes_lang_smv::{Model, Source};
use certes_lasso::mtl::{Atom, Context, Formula, Interval, parse};
use certes_lasso::{Budget, Outcome, Trace};
use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode, Throughput};

/// Measures CPU time, which other work on the machine disturbs less than it does the clock.
fn in_cpu_time<T>(bench: &mut Bencher<'_>, mut work: impl FnMut() -> T) {
    bench.iter_custom(|iterations| {
        let started = cpu_time::ProcessTime::now();
        (0..iterations).for_each(|_| drop(black_box(work())));
        started.elapsed()
    });
}

/// Whether a signal that holds about once in `period` steps holds at `step`.
fn pulse(signal: u64, period: u64, step: usize) -> bool {
    let mixed = (step as u64 ^ signal << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32).is_multiple_of(period)
}

/// `q` is so rare that no `r` follows any of them within 5 steps.
fn lasso(formula: &Formula<Atom>, steps: usize) -> Trace<Atom> {
    let values = |name: String| {
        (0..steps).map(move |step| match name.as_str() {
            "p" => pulse(1, 10, step),
            "q" => step % 1000 == 0,
            _ => step % 1000 > 40 && pulse(2, 50, step),
        })
    };
    let empty = Trace::lasso(steps, steps / 2).expect("the loop starts inside");
    formula.atoms().fold(empty, |trace, atom| {
        trace.with(atom.clone(), values(atom.to_string())).expect("the lengths agree")
    })
}

fn traces(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("trace");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    let nested = "G(p -> F(q & F[0,5] r))".to_owned();
    let windowed = |width: u64| format!("G(q -> F[0,{width}](q & F[0,5] r))");
    for (name, size, text, path, steps) in [
        ("steps", 1_000_000, nested.clone(), "0,1,0,1", 1_000_000),
        ("steps", 10_000_000, nested, "0,1,0,1", 10_000_000),
        ("width", 10, windowed(10), "0,1,0,1", 10_000_000),
        ("width", 1_000_000, windowed(1_000_000), "0,1,0,1", 10_000_000),
    ] {
        let context =
            Context::new(parse(&text).expect("it is a formula"), &path.parse().expect("it is a path"))
                .expect("it is a hole");
        let trace = lasso(context.formula(), steps);
        assert!(matches!(trace.weaken(&context), Ok(Outcome::Weakened(_))), "{text}");
        group.throughput(Throughput::Elements(steps as u64));
        group.bench_function(BenchmarkId::new(name, size), |bench| {
            in_cpu_time(bench, || trace.weaken(black_box(&context)))
        });
    }
}

fn models(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("conveyor");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(300));
    let (file, text) = (
        Source::new("conveyor.smv", include_str!("../models/conveyor.smv")),
        Source::new("mtl", "G(loaded -> F[0,60] delivered)"),
    );
    for engine in [EngineKind::Explicit, EngineKind::Bdd, EngineKind::Auto] {
        group.bench_function(engine.to_string(), |bench| {
            in_cpu_time(bench, || {
                let mut model = Model::parse(&file).expect("it is a model").with_engine(engine);
                let formula =
                    parse(text.text()).expect("it is a formula").try_map(|atom| model.atom(atom, &text));
                let context =
                    Context::only_candidate(formula.expect("the names exist")).expect("it has one bound");
                let found =
                    model.checker().weaken(&context, &Budget::unlimited()).expect("the model has no fault");
                assert_eq!(Ok(found.outcome().clone()), Interval::new(0, 200).map(Outcome::Weakened));
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    traces(&mut criterion);
    models(&mut criterion);
    criterion.final_summary();
}
