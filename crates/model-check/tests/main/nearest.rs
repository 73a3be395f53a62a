//! The search for a constant's nearest value, against trying every value.

use certes_model_check::{Certainty, Nearest, Trial};
use certes_testkit::seeds;

fn find(present: i64, trial: impl Fn(i64) -> Trial) -> Nearest {
    Nearest::find(present, |value| Ok::<_, ()>(trial(value))).unwrap()
}

fn by_trying_all(present: i64, trial: impl Fn(i64) -> Trial) -> Option<i64> {
    let outwards = (0..5000).flat_map(|distance| [present - distance, present + distance]);
    outwards.into_iter().find(|&value| trial(value) == Trial::Holds)
}

#[test]
fn a_bound_that_moves_one_way_gives_the_nearest_value_in_few_trials() {
    for mut rng in seeds(500) {
        let (slope, limit, least) = ([-3, -1, 1, 4][rng.usize(0..4)], rng.i64(0..2000), rng.i64(0..50));
        let trial = |value: i64| match slope * (value - limit) {
            _ if value < least => Trial::Invalid,
            ..=0 => Trial::Holds,
            excess => Trial::Misses(Some(excess as u64)),
        };
        let present = rng.i64(50..2000);
        let found = find(present, trial);
        assert_eq!(found.value(), by_trying_all(present, trial), "{found:?}");
        assert!(found.certainty() != Certainty::NotMonotone && found.trials().len() < 50, "{found:?}");
    }
}

#[test]
fn any_value_that_is_given_holds_and_only_the_nearest_is_called_certain() {
    let mut doubted = 0;
    for mut rng in seeds(500) {
        let table = Vec::from_iter((0..200).map(|_| rng.u64(0..12)));
        let trial = |value: i64| match usize::try_from(value).ok().and_then(|at| table.get(at)) {
            None => Trial::Invalid,
            Some(0) => Trial::Holds,
            Some(&excess) => Trial::Misses(Some(excess)),
        };
        let found = find(100, trial);
        assert!(found.value().is_none_or(|value| trial(value) == Trial::Holds));
        if found.certainty() == Certainty::Exhaustive {
            let distance = |value: Option<i64>| value.map(|value| value.abs_diff(100));
            assert_eq!(distance(found.value()), distance(by_trying_all(100, trial)), "{found:?}");
        }
        doubted += usize::from(found.certainty() == Certainty::NotMonotone);
    }
    assert!(doubted > 100);
}
