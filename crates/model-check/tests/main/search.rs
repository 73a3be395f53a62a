//! The explicit search on a model large enough to share among threads, and following a log through it.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::num::NonZeroUsize;

use certes_model_check::{
    Axis, Budget, Checker, Conformance, Follower, Model, Property, Sink, Sweep, SweepError, Verdict,
};

const SIZE: u32 = 30_011;

/// An atom says that the state is not that number.
struct Scramble;

fn targets(state: u32) -> [u32; 3] {
    [state * 3 + 1, state * state, state / 2].map(|next| next % SIZE)
}

impl Model for Scramble {
    type State = u32;
    type Label = usize;
    type Atom = u32;
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<u32>) -> Result<(), Infallible> {
        out.push(0);
        Ok(())
    }

    fn successors(&self, &state: &u32, out: &mut Sink<(usize, u32)>) -> Result<(), Infallible> {
        out.extend(targets(state).into_iter().enumerate());
        Ok(())
    }

    fn holds(&self, atom: &u32, state: &u32) -> Result<bool, Infallible> {
        Ok(atom != state)
    }

    /// Storing is slow now and then, so that other threads get ahead of it.
    fn heap_bytes(&self, state: &u32) -> usize {
        if state.is_multiple_of(256) {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        0
    }
}

#[test]
fn any_number_of_threads_gives_the_runs_of_a_plain_search() {
    let (mut parents, mut queue) = (HashMap::from([(0, None)]), VecDeque::from([0]));
    while let Some(state) = queue.pop_front() {
        for next in targets(state) {
            parents.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(state)
            });
        }
    }
    let avoided = [17, 9_999, 30_000, SIZE];
    let run_to = |&last: &u32| {
        let back = std::iter::successors(parents.contains_key(&last).then_some(last), |state| parents[state]);
        Vec::from_iter(Vec::from_iter(back).into_iter().rev())
    };
    for (jobs, fingerprints) in [(1, false), (2, false), (7, false), (3, true)] {
        let mut checker =
            if fingerprints { Checker::new(Scramble).with_fingerprints() } else { Checker::new(Scramble) };
        let budget = Budget::unlimited().with_jobs(NonZeroUsize::new(jobs).unwrap());
        let verdicts = checker.check_all(&avoided.map(Property::Invariant), &budget).unwrap();
        let runs = verdicts.iter().map(|verdict| {
            if let Verdict::Refuted(Some(run)) = verdict { run.states().to_vec() } else { vec![] }
        });
        assert_eq!(Vec::from_iter(runs), avoided.each_ref().map(run_to));
        assert_eq!(
            (checker.stats().states, checker.collision_odds().is_some()),
            (parents.len().into(), fingerprints)
        );
    }
}

#[test]
fn a_log_of_part_of_the_state_is_followed_down_every_branch() {
    let follow = |last_digits: &[u32]| {
        let fits = |row: usize, state: &u32| Ok(state % 10 == last_digits[row]);
        Follower::new(&Scramble)
            .follow(last_digits.len(), fits, &Budget::unlimited())
            .unwrap()
            .map(|run| run.states().to_vec())
    };
    assert_eq!(follow(&[0, 1, 4, 6, 8]), Conformance::Conforms(vec![0, 1, 4, 16, 8]));
    assert_eq!(follow(&[0, 1, 4, 5, 8]), Conformance::Departs { row: 3, run: vec![0, 1, 4] });
}

#[test]
fn a_sweep_splits_its_values_outside_brackets_and_strings() {
    let sweep = Sweep::new([r#" S = {a, b}, "x,y", -1..0"#.parse().unwrap()]).unwrap();
    assert_eq!(
        Vec::from_iter(sweep.instances().flatten()),
        ["{a, b}", "\"x,y\"", "-1", "0"].map(|value| ("S", value))
    );
    let values =
        ["x < 3", "a -> max(x, 1) > 2", "[a |-> 1, b |-> 2]", "<<<<1, 2>>, 3>>", r#""\\""#, r#""\",""#];
    let sweep = Sweep::new([format!("S={}", values.join(",")).parse().unwrap()]).unwrap();
    assert_eq!(Vec::from_iter(sweep.instances().flatten()), values.map(|value| ("S", value)));
    for (text, error) in [
        ("3", SweepError::Malformed),
        ("N=1,", SweepError::Malformed),
        ("N=0..9999999999", SweepError::TooLarge),
    ] {
        assert_eq!(text.parse::<Axis>(), Err(error));
    }
}
