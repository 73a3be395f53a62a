//! Each operation against the plain set of a zone's points.

use std::collections::BTreeSet;

use certes_testkit::{Rng, seeds};

use self::zone::{Linear, Shadow, Wish, Zone};

// Zones are private, and the library is built without tests of its own.
#[path = "../../src/system/timer/zone/mod.rs"]
#[expect(dead_code, reason = "the engine uses more than is compared here")]
mod zone;

/// All that zones use of the engine.
mod effort {
    #[derive(Debug)]
    pub(super) enum Stuck {
        Unable(#[expect(dead_code, reason = "it is only printed")] &'static str),
    }

    pub(super) type Done<T> = Result<T, Stuck>;

    pub(super) const TOO_LARGE: Stuck = Stuck::Unable("too large");
}

const DIMENSIONS: usize = 3;
const SIDE: i128 = 4;

type Points = BTreeSet<Vec<i128>>;

fn grid() -> impl Iterator<Item = Vec<i128>> {
    (0..SIDE.pow(3)).map(|index| vec![index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE])
}

fn points(zone: &Zone) -> Points {
    let constraints = zone.constraints();
    grid().filter(|point| constraints.iter().all(|each| each.at(point).unwrap() <= 0)).collect()
}

fn linear(rng: &mut Rng) -> Linear {
    let largest = 1 + i128::from(rng.u8(0..8) == 0);
    let term = |sum: Linear, at| sum.plus(rng.i128(-largest..=largest), &Linear::term(at, 1)).unwrap();
    (0..DIMENSIONS).fold(Linear::default(), term).shifted(rng.i128(-3..3))
}

fn zone(rng: &mut Rng) -> (Zone, Points) {
    loop {
        let sides = (0..DIMENSIONS).flat_map(|at| Linear::term(at, 1).between(0, SIDE - 1));
        let constraints = Vec::from_iter(sides.chain((0..rng.usize(0..4)).map(|_| linear(rng))));
        let is_inside = |point: &Vec<i128>| constraints.iter().all(|each| each.at(point).unwrap() <= 0);
        let expected = Points::from_iter(grid().filter(is_inside));
        match Zone::new(DIMENSIONS).meeting(&constraints).unwrap().and_then(|zone| zone.settled().unwrap()) {
            Some(zone) => return (zone, expected),
            None => assert!(expected.is_empty(), "{constraints:?}"),
        }
    }
}

fn assert_shadow(shadow: Shadow, mut expected: Points) {
    expected.retain(|point| point.iter().all(|value| (0..SIDE).contains(value)));
    let found = shadow.zone.as_ref().map(points).unwrap_or_default();
    assert!(found.is_superset(&expected) && (found == expected || !shadow.is_exact), "{:?}", shadow.zone);
}

#[test]
fn sets_and_their_comparisons() {
    let mut unions = 0;
    for mut rng in seeds(3000) {
        let [(a, in_a), (b, in_b)] = [zone(&mut rng), zone(&mut rng)];
        assert_eq!(points(&a), in_a);
        assert!(!a.includes(&b).unwrap() || in_a.is_superset(&in_b));
        assert_eq!(Points::from_iter(a.without(&b).unwrap().iter().flat_map(points)), &in_a - &in_b);
        if let Some(union) = a.union(&b).unwrap() {
            assert_eq!(points(&union), &in_a | &in_b, "{a:?} {b:?}");
            unions += usize::from(!in_a.is_superset(&in_b) && !in_b.is_superset(&in_a));
        }
        let least = a.point(&[0, 1, 2].map(|at| (at, Wish::Least))).unwrap();
        assert_eq!(least.as_ref(), in_a.first());
    }
    assert!(unions > 10, "{unions}");
}

#[test]
fn images_and_rays() {
    for mut rng in seeds(3000) {
        let (zone, inside) = zone(&mut rng);
        let value = |at| match rng.u8(0..4) {
            0 => linear(&mut rng),
            1 => Linear::constant(1),
            _ => Linear::term(at, 1).shifted(rng.i128(-1..2)),
        };
        let values = [0, 1, 2].map(value);
        let mapped = inside.iter().map(|point| values.iter().map(|value| value.at(point).unwrap()).collect());
        assert_shadow(zone.image(&values).unwrap(), mapped.collect());

        let slowest = rng.i128(-2..=0);
        let rates = [(); DIMENSIONS].map(|()| rng.i128(slowest..=1));
        let moved =
            |point: &Vec<i128>, times| point.iter().zip(rates).map(|(at, rate)| at + times * rate).collect();
        let swept = inside.iter().flat_map(|point| (0..SIDE).map(move |times| moved(point, times)));
        assert_shadow(zone.extended(&rates).unwrap(), swept.collect());
    }
}
