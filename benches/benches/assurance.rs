//! The cost of building and judging a case, per claim. Linear cost shows as the same throughput at each size.
//!
//! The baseline searches beneath every claim in turn, as the definition of "weakest" does.

use std::hint::black_box;
use std::time::Duration;

use certes_assurance::{Artifact, Case, Claim, ContentHash, Evidence, Profile, Weakest};
use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};

const DEPTH: usize = 100_000;
const HASH: ContentHash = ContentHash::from_sha256([7; 32]);

/// Chains of up to `DEPTH` claims that each start at an assumption. Every other claim rests on its
/// predecessor and on a scattered earlier one, so the number of paths grows exponentially.
fn claims(count: usize) -> Vec<Claim> {
    let claim = |index: usize| {
        let (id, statement) = (format!("c{index}"), format!("x{index} >= 0"));
        let step = index % DEPTH;
        if step == 0 {
            return Claim::new(id, statement, Evidence::assumed("data sheet"));
        }
        let scattered = index - 1 - (index.wrapping_mul(0x9e37_79b9) >> 7) % step;
        Claim::new(id, statement, Evidence::proved("Z3", "induction"))
            .resting_on_all([format!("c{}", index - 1), format!("c{scattered}")])
            .about(Artifact::new("model.smv", HASH))
    };
    // Conclusions come first, so that the search has to go down each chain to its end.
    (0..count).rev().map(claim).collect()
}

fn checked_case(claims: Vec<Claim>) -> Case {
    let mut case = Case::new(claims).expect("the claims form no cycle");
    case.refresh(|_| Some(HASH));
    case
}

fn search_beneath_each(case: &Case) -> Vec<Weakest> {
    let label = |claim: certes_assurance::Provenance<'_>| Weakest::from(claim.claim().label());
    case.claims()
        .map(|claim| claim.dependencies().into_iter().map(label).fold(label(claim), Weakest::and))
        .collect()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("assurance");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    let pilot = Profile::pilot();
    for count in [10_000, 100_000, 1_000_000] {
        group.throughput(Throughput::Elements(count as u64));
        let id = |name| BenchmarkId::new(name, count);
        group.bench_function(id("build"), |bench| {
            bench.iter_batched(|| claims(count), checked_case, BatchSize::PerIteration);
        });
        let case = checked_case(claims(count));
        assert!(case.judge(&pilot).passes());
        group.bench_function(id("judge"), |bench| bench.iter(|| black_box(&case).judge(&pilot).passes()));
    }
    for count in [1_000, 10_000] {
        group.throughput(Throughput::Elements(count as u64));
        let case = checked_case(claims(count));
        group.bench_function(BenchmarkId::new("baseline", count), |bench| {
            bench.iter(|| search_beneath_each(&case))
        });
    }
    group.finish();
    criterion.final_summary();
}
