//! Random cases, held against the definitions.

use std::collections::BTreeSet;

use certes_assurance::{Case, CaseError, Claim, Freshness, Gate, Label, Profile, Role, Scope, Verdict};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{about_itself, claim, evidence, ids, refreshed};

#[derive(Clone, Debug)]
struct Node {
    verdict: Verdict,
    role: Role,
    depth: Option<u64>,
    vacuous: bool,
    edited: bool,
    /// All lower than the node's own number.
    premises: Vec<usize>,
}

fn nodes() -> impl Strategy<Value = Vec<Node>> {
    let verdict = prop_oneof![
        8 => Just(Verdict::from(evidence(Label::Proved))),
        14 => select(&Label::ALL[..]).prop_map(|label| evidence(label).into()),
        1 => Just(Verdict::refuted("x = 1")),
        1 => Just(Verdict::unknown("time-out")),
    ];
    let role = select(&[Role::Model, Role::Support, Role::Assumption, Role::Warrant, Role::Backend][..]);
    let rarely = || prop::bool::weighted(0.1);
    let premises = prop::collection::vec(any::<Index>(), 0..3);
    let node = (verdict, role, prop::option::weighted(0.1, 0..3u64), rarely(), rarely(), premises);
    prop::collection::vec(node, 2..12).prop_map(|nodes| {
        let node = |(number, (verdict, role, depth, vacuous, edited, picks)): (
            usize,
            (_, _, _, _, _, Vec<Index>),
        )| {
            let premises = picks.iter().filter(|_| number > 0).map(|pick| pick.index(number)).collect();
            Node { verdict, role, depth, vacuous, edited, premises }
        };
        nodes.into_iter().enumerate().map(node).collect()
    })
}

fn build(nodes: &[Node]) -> Case {
    // Every claim has the slice that validation brings, so that only depths decide on scope.
    let claims = nodes.iter().enumerate().rev().map(|(number, node)| {
        let claim = about_itself(&number.to_string(), node.verdict.clone())
            .with_role(node.role)
            .with_scope(node.depth.into_iter().fold(Scope::new().with_slice("seed 1"), Scope::with_depth))
            .resting_on_all(node.premises.iter().map(usize::to_string));
        node.vacuous.then_some("no trigger").into_iter().fold(claim, Claim::vacuous_because)
    });
    let edited: Vec<_> =
        (0..nodes.len()).filter(|&number| nodes[number].edited).map(|n| n.to_string()).collect();
    refreshed(Case::new(claims).unwrap(), &edited.iter().map(String::as_str).collect::<Vec<_>>())
}

fn at_or_beneath(nodes: &[Node], number: usize) -> BTreeSet<usize> {
    nodes[number].premises.iter().flat_map(|&premise| at_or_beneath(nodes, premise)).chain([number]).collect()
}

fn label(node: &Node) -> Option<Label> {
    if let Verdict::Evidence(evidence) = &node.verdict { Some(evidence.label()) } else { None }
}

fn weakest_by_definition(nodes: &[Node], number: usize) -> Vec<Label> {
    let involved: Vec<_> = at_or_beneath(nodes, number).into_iter().map(|number| &nodes[number]).collect();
    let reach = |node: &Node| node.depth.unwrap_or(u64::MAX);
    let misuses = |node: &Node| node.premises.iter().any(|&premise| reach(&nodes[premise]) < reach(node));
    if involved.iter().any(|node| label(node).is_none() || misuses(node)) {
        return Vec::new();
    }
    let labels: Vec<_> = involved.into_iter().filter_map(label).collect();
    Label::ALL
        .into_iter()
        .filter(|own| labels.contains(own) && !labels.iter().any(|other| other < own))
        .collect()
}

fn profiles() -> impl Strategy<Value = Profile> {
    let own =
        (prop::sample::subsequence(&Label::ALL[..], 0..3), any::<[bool; 4]>()).prop_map(|(floor, flags)| {
            Profile::default()
                .with_floor(floor)
                .with_fresh(flags[0])
                .with_non_vacuous(flags[1])
                .with_proved_warrants(flags[2])
                .with_gates(flags[3].then_some(Gate::G1))
        });
    prop_oneof![select(Profile::built_in().collect::<Vec<_>>()), own]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn provenance_agrees_with_its_definition(nodes in nodes()) {
        let case = build(&nodes);
        let numbers = |ids: Vec<&str>| ids.iter().map(|id| id.parse().unwrap()).collect::<BTreeSet<usize>>();
        for number in 0..nodes.len() {
            let claim = case.get(&number.to_string()).unwrap();
            let involved = at_or_beneath(&nodes, number);
            let above = (number + 1..nodes.len()).filter(|&user| at_or_beneath(&nodes, user).contains(&number));
            prop_assert_eq!(claim.weakest().labels().collect::<Vec<_>>(), weakest_by_definition(&nodes, number));
            prop_assert_eq!(claim.freshness() == Freshness::Stale, involved.iter().any(|&n| nodes[n].edited));
            prop_assert_eq!(claim.vacuous_by().is_some(), involved.iter().any(|&n| nodes[n].vacuous));
            prop_assert_eq!(numbers(ids(claim.dependents())), above.collect());
            prop_assert_eq!(numbers(ids(claim.dependencies().into_iter().chain([claim]))), involved);
        }
    }

    #[test]
    fn adding_a_premise_never_strengthens_a_claim(
        mut nodes in nodes(), user: Index, premise: Index, profile in profiles()
    ) {
        let before = build(&nodes);
        let user = 1 + user.index(nodes.len() - 1);
        nodes[user].premises.push(premise.index(user));
        let after = build(&nodes);
        let (then, now) = (before.judge(&profile), after.judge(&profile));
        let named: Vec<_> = after.regressions_since(&before).iter().map(|one| one.subject().to_string()).collect();
        for (old, new) in before.claims().zip(after.claims()) {
            prop_assert!(new.weakest() <= old.weakest() && new.freshness() >= old.freshness());
            prop_assert!(then.passes_claim(old.id()) || !now.passes_claim(new.id()));
            let is_named = named.contains(&format!("claim `{}`", new.id()));
            prop_assert!(new.weakest() == old.weakest() || is_named);
        }
        prop_assert!(then.passes() || !now.passes());
        prop_assert!(Gate::ALL.iter().all(|&gate| before.gate(gate).is_closed() || !after.gate(gate).is_closed()));
    }

    #[test]
    fn no_profile_passes_a_claim_with_a_bad_premise_beneath_it(nodes in nodes(), profile in profiles()) {
        let case = build(&nodes);
        let judgement = case.judge(&profile);
        let bad = |node: &Node| {
            matches!(label(node), None | Some(Label::Unsupported)) || node.edited
        };
        for number in 0..nodes.len() {
            let passes = judgement.passes_claim(&number.to_string());
            if at_or_beneath(&nodes, number).iter().any(|&n| bad(&nodes[n])) {
                prop_assert!(!passes && !judgement.passes());
            } else if profile == Profile::default() {
                prop_assert_eq!(passes, !weakest_by_definition(&nodes, number).is_empty());
            }
        }
    }

    #[test]
    fn reports_round_trip(nodes in nodes(), profile in profiles()) {
        let case = build(&nodes);
        let json = case.judge(&profile).to_json();
        let read = Case::from_json(&json).unwrap();
        prop_assert_eq!(read.judge(&profile).to_json(), json);
        prop_assert!(read == case && read.regressions_since(&case).is_empty());
    }

    #[test]
    fn exactly_the_circular_cases_are_refused(edges in prop::collection::vec((0..6usize, 0..6usize), 0..8)) {
        let premises = |from| edges.iter().filter(move |edge| edge.0 == from).map(|edge| edge.1);
        let step = |ends: BTreeSet<usize>, _| ends.into_iter().flat_map(premises).collect();
        let has_endless_path = !(0..6).fold((0..6).collect(), step).is_empty();
        let node = |n: usize| claim(&n.to_string(), Label::Proved).resting_on_all(premises(n).map(|p| p.to_string()));
        let result = Case::new((0..6).map(node));
        prop_assert_eq!(result.is_err(), has_endless_path);
        if let Err(CaseError::Circular { cycle, .. }) = result {
            let cycle: Vec<usize> = cycle.iter().map(|id| id.parse().unwrap()).collect();
            prop_assert!((0..cycle.len()).all(|at| edges.contains(&(cycle[at], cycle[(at + 1) % cycle.len()]))));
        }
    }
}
